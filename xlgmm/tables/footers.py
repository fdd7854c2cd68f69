"""Where the records of a block end, and its statistics, settings and remarks begin."""

from collections import Counter

import numpy as np

from xlgmm.tables.body import Body
from xlgmm.tables.kinds import CAPTION, CODE, Mask
from xlgmm.tables.summaries import TOTAL, Mentions, is_total, statistic_in
from xlgmm.tables.table import SAMPLE_ROWS

_FOOT = 12  # rows that may be a footer without each proving it
_LONG = 100_000


class Footer:
    """`start` is its first row, and `doubtful` the rows above it that may belong to it.

    A row is `apart` if it is in a short last paragraph of a block that has next to no other gaps,
    and `strange` if it and its neighbours are labelled as no record above them is.
    """

    def __init__(self, body: Body, valued: Mask, summaries: Mask, mentions: Mentions) -> None:
        self._body, self._mentions = body, mentions
        # A word that labels several rows is a category, such as N for north.
        uses = Counter(match.string for _, match in mentions.values())
        self._words = {row: m for row, (_, m) in mentions.items() if uses[m.string] == 1}
        top = self._reach(valued, summaries)
        self._above = valued & ~(summaries | body.captioned)
        self._above[top:] = False

        gaps, odd = np.flatnonzero(body.after_gap), body.unlike | body.nameless
        start = doubt = len(body)
        unproven = 0
        for row in (top + np.flatnonzero(valued[top:])).tolist():
            paragraph = int(gaps[gaps <= row].max(initial=0))
            is_rare = int(np.count_nonzero(gaps < min(paragraph, doubt))) < 2
            is_apart = is_rare and paragraph >= top and 3 * paragraph > len(body)
            is_apart &= bool(body.odd[row]) or not body.is_patterned
            run = row + 1 - int(np.argmin(odd[row::-1]))  # where the odd rows start
            is_strange = run <= row and not (odd & self._above)[:run].any()
            if summaries[row] or self._is_proven(row, is_apart, is_strange and run == row):
                start = min(start, row)
            elif row < start:
                if self._is_doubtful(row, is_apart, is_strange):
                    doubt = min(doubt, paragraph if is_apart else min(run, row))
                self._above[row] = row < doubt
            elif (unproven := unproven + 1) > _FOOT or not self._goes_on(start, row):
                start, doubt = len(body), min(doubt, start)
                break
        last = int(np.flatnonzero(valued[:start]).max(initial=0))
        below = range(last + 1, min(start, last + SAMPLE_ROWS))
        self.start, self.doubtful = (
            next(filter(self._is_remark, below), start),
            slice(doubt, last + 1),
        )

    def _reach(self, valued: Mask, summaries: Mask) -> int:
        """How far up a footer could reach: to the last row that is plainly a record."""
        body, rows = self._body, np.flatnonzero(summaries)
        top = int(np.flatnonzero(valued & ~body.odd & ~summaries).max(initial=0)) + 1
        is_grouped = (rows < top - _FOOT).any() or (np.diff(rows) > 3).any()
        if not is_grouped and (not body.is_patterned or (rows < top).any()):
            reach = _FOOT if len(body) < _LONG else 2  # each look takes a pass over all rows
            top = max(top - reach, min(top, 2))
        return max(min(top, len(body) - 1), len(body) - SAMPLE_ROWS, 1)

    def _statistic(self, row: int) -> str:
        word = self._words[row][0] if self._is_bare(row) else ""
        return statistic_in(self._body, row, self._above, word)

    def _is_bare(self, row: int) -> bool:
        """Whether the label is no more than a word such as Max."""
        return row in self._words and self._words[row][0] == self._words[row].string.strip(" .:%")

    def _is_proven(self, row: int, is_apart: bool, is_first_strange: bool) -> bool:
        body, statistic = self._body, self._statistic(row)
        is_named, is_set_off = row in self._words, is_apart and body.after_gap[row]
        is_total_word = is_named and TOTAL.fullmatch(self._words[row][0])
        return bool(
            body.captioned[row]
            or is_total(body, row, self._above)
            or (
                statistic
                and (
                    is_first_strange
                    or (is_named and body.unlike[row])
                    or (is_set_off and self._is_bare(row))
                )
            )
            or (is_set_off and (statistic == "mean" or (is_total_word and body.unlike[row])))
            or (
                statistic == "mean" and row + 1 < len(body) and self._statistic(row + 1) == "spread"
            )
            or (is_apart and body.unlike[row] and body.thin[row] and body.is_far(row, self._above))
        )

    def _is_doubtful(self, row: int, is_apart: bool, is_strange: bool) -> bool:
        body, word = self._body, self._words.get(row)
        if is_strange:
            is_named = bool(word) and CODE not in body.kinds[row, body.keys]
        else:
            is_named = self._is_bare(row) and bool(body.after_gap[row])
        is_mean = row == len(body) - 1 and any(
            abs(figure - rest.mean()) < 1e-4 * rest.std() and figure % 1 and figure not in rest
            for figure, rest in body.compared(row, self._above)
        )
        signs = is_apart + is_strange + is_named
        is_far = signs > 0 and body.is_far(row, self._above)
        return signs > 1 or is_far or is_mean or bool(word and TOTAL.fullmatch(word.string))

    def _goes_on(self, start: int, row: int) -> bool:
        """Whether a row belongs to the footer that starts above it."""
        body = self._body
        is_alike = body.odd[start] and (body.kinds[row] == body.kinds[start]).all()
        return bool(is_alike or body.unlike[row] or row in self._mentions or self._statistic(row))

    def _is_remark(self, row: int) -> bool:
        """Whether a row below the last number is other than a record that lacks its number."""
        body, kinds = self._body, self._body.kinds[row]
        is_lone = np.count_nonzero(kinds) == 1 and body.thin[row]
        is_text = is_lone or body.unlike[row] or TOTAL.fullmatch(body.texts(row)[0])
        return bool(body.after_gap[row] or kinds[0] == CAPTION or (body.worded[row] and is_text))
