"""Rows that summarise the data, and would pass for one more measurement."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import as_text, quoted
from xlgmm.tables.numbers import cell_error
from xlgmm.tables.table import Table, as_list

_WORDS = (
    r"(?:sub-?)?total[es]?|sum|summe|gesamt\w*|somme|suma|totaal|summa|итого|合計|合计|总计"
    r"|mean|average|avg|median|mittelwert|moyenne|promedio|gemiddelde|平均"
)
_SUMMARY = re.compile(rf"[\s*]*(?:grand |overall )?({_WORDS})(?: \(.*\))?[\s*:.=]*", re.IGNORECASE)
_MENTION = re.compile(rf"\b({_WORDS})\b", re.IGNORECASE)
# These are also names and initials, so they count only below an empty row or another summary.
_LESSER = re.compile(
    r"\W*(n|count|min|minimum|max|maximum|sd|s\.d|std|std?\.? ?dev|standard deviation|se|sem|cv"
    r"|var|variance)\W*",
    re.IGNORECASE,
)
_LAST_ROWS = 10
_MOST_SUSPECTS = 30
_FEWEST_ADDENDS = 5
_ROUNDING = 1e-3

Mask = NDArray[np.bool_]


def declared_summaries(table: Table, missing: Sequence[str]) -> Mask:
    """The rows labelled with a word such as Total that the user has declared skippable."""
    rows = np.zeros(table.rows, bool)
    for word in missing:
        if _MENTION.search(word) or _LESSER.fullmatch(word):
            around = ".*" if _MENTION.search(word) else r"\W*"
            pattern = re.compile(rf"{around}(?<!\w){re.escape(word.strip())}(?!\w){around}", re.I)
            for name in table.names:
                rows |= np.fromiter(map(bool, map(pattern.fullmatch, table.text(name))), bool)
    return rows


def refuse_labelled(table: Table, name: str, used: Mask, declared: Mask) -> None:
    """Summaries by their labels: at the foot of the table, or below a declared one."""
    for row in (np.flatnonzero(declared[:-1] & used[1:])[:_MOST_SUSPECTS] + 1).tolist():
        for label in _labels(table, row).values():
            if match := _SUMMARY.fullmatch(label) or _LESSER.fullmatch(label):
                raise _labelled_error(table, name, row, match)
    is_footer = False
    for row in range(max(0, table.rows - _LAST_ROWS), table.rows):
        labels = _labels(table, row)
        is_footer |= not any(labels.values())
        for column, label in labels.items():
            match = _SUMMARY.fullmatch(label) or (_LESSER.fullmatch(label) if is_footer else None)
            # A word that also labels other rows is a category, such as a rating of Average.
            if match and table.text(column).count(label) == 1:
                is_footer = True
                if used[row]:
                    raise _labelled_error(table, name, row, match)


def refuse_calculated(table: Table, name: str, values: NDArray[np.float64], used: Mask) -> None:
    """Summaries by their figures: the sum or the mean of the rows above."""
    rows = np.flatnonzero(used)
    figures = values[rows]
    with np.errstate(all="ignore"):
        above, slack = np.cumsum(figures) - figures, _ROUNDING * np.abs(figures)
        is_sum = np.abs(figures - above) < slack
        is_sum[0] = abs(figures[0] - figures[1:].sum()) < slack[0]
        slack = np.minimum(slack, 0.02 * figures.std())
        is_mean = np.abs(figures - above / np.arange(len(rows))) < slack
    for at in np.flatnonzero(is_sum | is_mean)[:_MOST_SUSPECTS].tolist():
        for column, label in _labels(table, rows[at]).items():
            match = _MENTION.search(label) if is_sum[at] else _SUMMARY.fullmatch(label)
            if match and at != 1 and table.text(column).index(label) == rows[at]:
                raise _labelled_error(table, name, rows[at], match)
    for at in range(max(_FEWEST_ADDENDS, len(rows) - 3), len(rows)):
        if is_sum[at] and abs(figures[at]) / 2 > np.abs(figures[:at]).max():
            what = "sum"
        elif is_mean[at] and figures[at] not in figures[:at] and _stands_apart(table, rows[at]):
            what = "mean"
        else:
            continue
        advice = "delete that row or, if it is a measurement, move it higher up"
        raise cell_error(table, name, rows[at], f"which is the {what} of the rows above; {advice}")


def _stands_apart(table: Table, row: int) -> bool:
    """Whether a row follows an empty one, or holds one figure below fuller rows."""
    before, filled = (sum(map(bool, _labels(table, index).values())) for index in (row - 1, row))
    return before == 0 or filled == 1 < before


def _labels(table: Table, row: int) -> dict[str, str]:
    cells = {name: as_list(table.column(name, slice(row, row + 1)))[0] for name in table.names}
    return {name: as_text(cell) for name, cell in cells.items()}


def _labelled_error(table: Table, name: str, row: int, label: re.Match[str]) -> XlgmmError:
    advice = f"delete that row, or skip it with --missing {quoted(label[1])}"
    return cell_error(table, name, row, f"but it is labelled {quoted(label.string)}; {advice}")
