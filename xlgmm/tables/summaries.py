"""Rows that may summarise others, by a word in their labels or by their value, and the question."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from xlgmm.advice import advise, choice
from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import CODE, kind_of, quoted
from xlgmm.tables.table import SAMPLE_ROWS, Floats, Mask, Table

FOOT_ROWS = 10  # the most that a footer has, unless a blank row sets it off
_CATEGORY = 0.3  # a word on this share of the rows is a category, as Total is beside Dissolved
_FEWEST = 5  # different values; fewer add up by chance
_LONGEST = 20_000  # rows in which subtotals are sought, as that takes a step for each
_ROUNDING = 1e-3  # of a sum; or of the deviation, for a mean

_TOTALS = (
    r"(?:sub-?)?total[es]?|sum|summe|gesamt\w*|somme|suma|totaal|summa|итого|合計|合计|总计"
    r"|mean|avg|median|mittelwert|moyenne|promedio|gemiddelde|平均"
)
TOTAL = re.compile(rf"^[\s*]*(grand |overall )?({_TOTALS})( \(.*\))?[\s*:.=]*$", re.I)
MENTION = re.compile(rf"\b({_TOTALS}|average|count)\b", re.I)
# These are also ratings, names and initials, so they never count alone.
_OTHERS = r"n|min(imum)?|max(imum)?|s\.?d|std?\.? ?dev|std|deviation|sem?|cv|var(iance)?"
STATISTIC = re.compile(rf"{MENTION.pattern}|\b({_OTHERS})\b", re.I)


def labelled(table: Table, pattern: re.Pattern[str], share: float = _CATEGORY) -> Mask:
    """The rows with a label that has the pattern. A long column that has any has some at an end."""
    rows = np.zeros(table.rows, bool)
    for name in table.names:
        sample = [cell for cell in table.sample(name, SAMPLE_ROWS) if type(cell) is str]
        if "".join(sample).strip("0123456789.,-") and any(map(pattern.search, sample)):
            uses, most = Counter(texts := table.text(name)), max(1, share * table.rows)
            found = {text for text, count in uses.items() if count <= most and pattern.search(text)}
            rows |= np.fromiter(map(found.__contains__, texts), bool)
    return rows


def declared_summaries(table: Table, missing: Sequence[str]) -> Mask:
    """The rows labelled with a word such as Total that the user has declared skippable."""
    labels = (word.strip() for word in missing if kind_of(word) >= CODE)  # and not n.d. or n/a
    words = [re.escape(word) for word in labels if STATISTIC.search(word)]
    forms = [rf"(?<!\w){w}(?!\w)" if MENTION.search(w) else rf"^\W*{w}\W*$" for w in words]
    pattern = re.compile("|".join(forms), re.I)
    return labelled(table, pattern, share=1) if forms else np.zeros(table.rows, bool)


def refuse_doubtful(table: Table, values: Floats, used: Mask) -> None:
    """Ask about the rows that are about to be fitted, but may not be data."""
    rows, is_low = table.row_array, np.arange(table.rows) >= table.rows - FOOT_ROWS
    doubtful = np.zeros(table.rows, bool)
    if table.in_memory:
        doubtful[is_low] = labelled(table.only(is_low), TOTAL, share=0)
    elif table.doubtful is not None and used.any():
        odd, doubtful = np.isin(rows, table.odd), np.isin(rows, table.doubtful)
        with np.errstate(all="ignore"):
            doubtful[used] |= _by_value(values[used], [odd[used], labelled(table, MENTION)[used]])
        if is_low[first := doubtful.argmax()] and 2 * first > table.rows:  # a footer goes on
            doubtful[first:] = True
            doubtful |= odd & is_low
    if (doubtful := doubtful & used).any():
        example = quoted(" ".join(filter(None, table.grid.row(rows[doubtful.argmax()]))))
        others, them = table.only(~doubtful), "them" if doubtful.sum() > 1 else "it"
        advice = advise(
            f"if not, {others.rows_advice()}; if so, {table.rows_advice()}",
            f"say whether to use {them}",
            choice(f"Leave {them} out", data_rows=others.spans()),
            choice(f"Use {them} as data", data_rows=table.spans()),
            rows=lambda: table.grid.excerpt(rows[doubtful]),
        )
        if table.in_memory:
            advice = "drop such a row, or skip it by its label, as with --missing Total"
        where = f"In {table.source_name}, {table.row_list(doubtful)} ({example})"
        raise XlgmmError(f"{where} may not be data; {advice}.")


def _by_value(x: Floats, groups: list[Mask]) -> Mask:
    """Totals; a mean in the last three rows; and each group that starts with a sum or mean."""
    at, found = np.arange(len(x)), np.zeros(len(x), bool)
    # Totals may also stand above their runs, and then a grand total may end the table.
    for order in (at, at[::-1], np.roll(at[::-1], -1)) if len(x) <= _LONGEST else ():
        found[order[_totals(x[order])]] = True
    # A row that stands out already may be rounded more coarsely.
    suspects = [(group, 10 * _ROUNDING) for group in groups]
    for rows, tolerance in suspects + [(at == row, _ROUNDING) for row in at[_FEWEST:][-3:]]:
        above, value = x[: rows.argmax()], x[rows.argmax()]
        if len(above) > 2 and value not in above:
            is_sum = abs(value - above.sum()) < _ROUNDING * abs(value)
            found |= rows & (is_sum or abs(value - above.mean()) < tolerance * above.std())
    return found


def _totals(x: Floats) -> list[int]:
    """The sums, and up to two rows left over, if the values fall into runs that end in theirs."""
    sums, total = [-1], 0.0
    for row, value in enumerate(x.tolist()):
        if row - sums[-1] > 3 and abs(total - value) < _ROUNDING * abs(value):
            sums, total = [*sums, row], -value
        total += value
    is_whole = len(x) - sums[-1] <= 3 and len(np.unique(x)) > 2 * _FEWEST
    return [*sums[1:], *range(sums[-1] + 1, len(x))] if is_whole else []
