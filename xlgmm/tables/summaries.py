"""Rows that summarise others, known by their figures and by a word in their labels."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from xlgmm.tables.body import Body, Floats
from xlgmm.tables.kinds import Mask
from xlgmm.tables.table import SAMPLE_ROWS

_TOTALS = r"(?:sub-?)?total[es]?|sum|summe|gesamt\w*|mean|average|avg|median|mittelwert|moyenne"
# These are names and initials too, so they never count alone.
_OTHERS = r"n|count|min(?:imum)?|max(?:imum)?|s\.?d|std?\.? ?dev|std|deviation|sem?|cv|variance"
MENTION = re.compile(rf"\b({_TOTALS}|{_OTHERS})\b", re.IGNORECASE)
_TOTAL_MENTION = re.compile(rf"\b({_TOTALS})\b", re.IGNORECASE)
TOTAL = re.compile(rf"[\s*]*(?:grand |overall )?({_TOTALS})(?: \(.*\))?[\s*:.=]*", re.IGNORECASE)

Mentions = dict[int, tuple[str, re.Match[str]]]

# These could be any record's value, so only their own names vouch for them.
_BY_NAME: dict[str, Callable[[Floats], Any]] = {
    "min": np.min,
    "max": np.max,
    "med": np.median,
    "n": len,
    "cou": len,
}
_ROUNDING = 1e-3
_FEWEST_ADDENDS, _LONGEST_RUN = 5, 10_000


def mentions_in(body: Body) -> Mentions:
    """For each row with a word such as Total in a label, the column and the match."""
    found: Mentions = {}
    for name in (body.names[column] for column in body.keys[::-1]):
        ends = body.table.sample(name, SAMPLE_ROWS)  # a long table that has any has some here
        if any(MENTION.search(cell) for cell in set(ends) if isinstance(cell, str)):
            texts = body.table.text(name)
            matches = {
                t: m for t in set(texts) if (m := _TOTAL_MENTION.search(t) or MENTION.search(t))
            }
            found |= {row: (name, matches[t]) for row, t in enumerate(texts) if t in matches}
    return found


def summaries_in(body: Body, mentions: Mentions) -> Mask:
    """The totals and means anywhere in a block, and the statistics that stand next below them."""

    def sum_up(marked: Mask, fewest: int = 2) -> Mask:
        return np.any([_sum_up(figures, marked, fewest) for figures in body.figures], axis=0)

    def with_followers(marked: Mask) -> Mask:
        """With rows such as SD, if they stand below most summaries and have their shape."""
        chained, followers = marked.copy(), defaultdict(list)
        for row, (_, match) in sorted(mentions.items()):
            is_below = row and chained[row - 1] and not body.after_gap[row]
            if is_below and (body.kinds[row] == body.kinds[row - 1]).all():
                chained[row] = True
                followers[match.string].append(row)
        runs = np.count_nonzero(np.diff(chained, prepend=False) & chained)
        for rows in followers.values():
            marked[rows] |= 2 * len(rows) > runs
        return marked

    found, mentioned = (
        np.any([_subtotals(f) for f in body.figures], axis=0),
        np.zeros_like(body.odd),
    )
    by_word = defaultdict(list)
    for row, (name, match) in mentions.items():
        by_word[name, match[1].lower(), bool(TOTAL.fullmatch(match.string))].append(row)
        mentioned[row] = match.re is _TOTAL_MENTION
    adds_up = sum_up(with_followers(mentioned) | found) if mentioned.any() else found
    for (name, word, is_bare), rows in by_word.items():
        # Among distinct names Average is a summary, and among a few ratings it is a rating.
        labels = body.table.column(name, slice(SAMPLE_ROWS))
        is_rating = len(set(labels)) < 8 or 3 * len(rows) > len(body)
        if is_bare and (body.unlike[rows].all() or not is_rating):
            found[rows] = True
        elif mentioned[rows[0]] and adds_up[rows].mean() > 0.5:
            found[rows] |= (sum_up(mentioned | found, 1) | body.odd)[rows]
        elif len(rows) > 1 and body.odd[rows].all() and body.thin[rows].all():
            at = np.arange(len(body))
            runs = ((b, ~body.odd & (at > a) & (at < b)) for a, b in pairwise([-1, *rows[:2]]))
            found[rows] |= all(statistic_in(body, row, run, word) for row, run in runs)
    # Rows that are odd in one way, and that mostly add up, need no word, nor do their spreads.
    for odd in body.unlike & ~body.thin, body.unlike & body.thin, body.nameless:
        odd = odd & body.valued & ~mentioned
        heads = np.diff(odd, prepend=False) & odd
        if heads.sum() > 1:
            adds_up = sum_up(odd | found | mentioned) & heads
            if adds_up.sum() >= max(2, 0.7 * heads.sum()):
                first = int(adds_up.argmax())
                run = ~odd & (np.cumsum(heads) == heads[:first].sum())
                has_spread = odd[first + 1] and statistic_in(body, first + 1, run)
                found |= odd & adds_up[heads][np.cumsum(heads) - 1] if has_spread else adds_up
    found[1:] |= found[:-1] & (mentioned & body.odd)[1:]  # the total of several subtotals
    return with_followers(found)


def is_total(body: Body, row: int, others: Mask) -> bool:
    """A sum so far above its addends that chance is ruled out, whatever the row looks like."""
    return any(
        _is(figure, rest.sum())
        and abs(figure) > 2 * np.abs(rest).max()
        and len(np.unique(rest)) >= _FEWEST_ADDENDS
        for figure, rest in body.compared(row, others)
    )


def statistic_in(body: Body, row: int, others: Mask, word: str = "") -> str:
    """Which statistic of the other rows a row holds, if any. `word` is the one that labels it."""
    for figure, rest in body.compared(row, others):
        sd, n = rest.std(ddof=1), len(rest)
        known = {"mean": [rest.mean()], "spread": [sd, rest.std(), sd / np.sqrt(n)]}
        if (name := word.lower()[:3]) in _BY_NAME:
            known = {name: [_BY_NAME[name](rest)]}
        elif figure in rest and not word:
            continue
        for name, exact in known.items():
            if _shows(np.array([figure]), np.array(exact), np.inf if word else sd).any():
                return name
    return ""


def _subtotals(figures: Floats) -> Mask:
    """The sums, if the rows fall into several runs that each end, or each start, with theirs."""
    found, rows = np.zeros(len(figures), bool), np.flatnonzero(~np.isnan(figures))
    for order in rows, rows[::-1], rows[-2::-1]:  # a grand total may follow
        values = figures[order[:_LONGEST_RUN]]
        if not _is(values[2:], np.cumsum(values)[1:-1]).any():
            continue
        values = figures[order]
        sums, total, addends = [], 0.0, 0
        for at, value in enumerate(values.tolist()):
            if addends >= 2 and abs(value - total) < _ROUNDING * abs(value):
                sums.append(at)
                total, addends = 0.0, 0
            else:
                total, addends = total + value, addends + 1
                if addends > _LONGEST_RUN:
                    break
        is_whole = addends == 0 or (addends == 1 and _is(total, values[sums].sum()))
        # Small whole numbers add up by chance, so there must be many different values.
        is_telling = is_whole and len(np.unique(values)) >= 2 * _FEWEST_ADDENDS
        if is_telling and 1 < len(sums) <= len(values) / 3:
            found[order[sums]] = True
            break
    return found


def _sum_up(figures: Floats, marked: Mask, fewest: int) -> Mask:
    """The marked rows that hold the sum or mean of the run above them, the run below, or all."""
    is_addend = ~marked & ~np.isnan(figures)
    addends = figures[is_addend]
    running = [np.append(0, np.cumsum(addends**power)) for power in (0, 1, 2)]
    before = np.cumsum(is_addend)[marked]
    edges = np.unique([0, *before, len(addends)])
    at, own = np.searchsorted(edges, before), figures[marked]
    found = np.zeros(len(figures), bool)
    for a, b in (np.maximum(at - 1, 0), at), (at, np.minimum(at + 1, len(edges) - 1)), (0, -1):
        count, total, square = (sums[edges[b]] - sums[edges[a]] for sums in running)
        sd = np.sqrt(square / count - (total / count) ** 2)
        found[marked] |= (count >= fewest) & (_is(own, total) | _shows(own, total / count, sd))
    if 2 * len(np.unique(addends)) < len(addends):  # among few values, some add up by chance
        found &= ~np.isin(figures, addends)
    return found


def _is(figures: Floats | float, sums: Floats | float) -> Mask:
    return np.abs(figures - sums) < _ROUNDING * np.abs(figures)


def _shows(figures: Floats, exact: Floats, sd: Floats | float) -> Mask:
    """Whether figures are the exact values as far as they are printed, and that is far enough."""
    slack = 1e-9 * np.abs(figures)
    for places in range(8, -1, -1):
        slack = np.where(figures.round(places) == figures, 0.6 / 10**places, slack)
    return (np.abs(figures - exact) <= slack) & (slack < 0.02 * sd)
