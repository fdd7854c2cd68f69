"""Rows that summarise the data, and would pass for one more measurement."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xlgmm.tables.cells import as_text, quoted
from xlgmm.tables.numbers import cell_error
from xlgmm.tables.table import Table, as_list

_TOTAL = r"(?:sub-?)?total[es]?|sum|summe|gesamt\w*|somme|suma|totaal|summa|итого|合計|合计|总计"
_AVERAGE = r"mean|average|avg|median|mittelwert|moyenne|promedio|gemiddelde|平均"
_OTHER = r"n|count|min|minimum|max|maximum|sd|s\.d|std|st\.? ?dev|std\.? ?dev|standard deviation"
_OTHER += r"|se|sem|cv|%cv|var|variance"
_SUMMARY = re.compile(
    rf"\W*(?:grand |overall )?({_TOTAL}|{_AVERAGE})\W*(?:\(.*\)\W*)?", re.IGNORECASE
)
_LESSER_SUMMARY = re.compile(rf"\W*({_OTHER})\W*", re.IGNORECASE)  # also names and initials
_MENTION = re.compile(rf"\b({_TOTAL}|{_AVERAGE})\b", re.IGNORECASE)
_LAST_ROWS = 10
_ROUNDING = 1e-3
_FEWEST_ADDENDS = 5


def declared_summaries(table: Table, missing: Sequence[str]) -> NDArray[np.bool_]:
    """The rows whose label is a word such as Total that the user has declared skippable."""
    words = [word for word in missing if _MENTION.search(word) or _LESSER_SUMMARY.fullmatch(word)]
    rows = np.zeros(table.rows, bool)
    for word in words:
        around = ".*" if _MENTION.search(word) else r"\W*"
        pattern = re.compile(rf"{around}(?<!\w){re.escape(word.strip())}(?!\w){around}", re.I)
        for name in table.names:
            rows |= np.fromiter(map(bool, map(pattern.fullmatch, table.text(name))), bool)
    return rows


def refuse_summaries(
    table: Table, name: str, values: NDArray[np.float64], used: NDArray[np.bool_]
) -> None:
    if len(table.names) > 1:
        _refuse_labelled(table, name, used)
    if table.in_memory:
        return
    rows = np.flatnonzero(used)
    figures = values[rows]
    with np.errstate(all="ignore"):
        above = np.cumsum(figures) - figures
        adds_up = np.abs(figures - above) < _ROUNDING * np.abs(figures)
        adds_up[0] = abs(figures[0] - figures[1:].sum()) < _ROUNDING * abs(figures[0])
        slack = np.minimum(_ROUNDING * np.abs(figures), 0.02 * figures.std())
        is_mean = np.abs(figures - above / np.arange(len(rows))) < slack
    for at in np.flatnonzero(adds_up)[:100].tolist():
        for label in _labels(table, rows[at]) if at != 1 else ():
            if mention := _MENTION.search(label):
                raise _labelled_error(table, name, rows[at], label, mention[1])
    for at in range(max(_FEWEST_ADDENDS, len(rows) - 3), len(rows)):
        is_sum = adds_up[at] and abs(figures[at]) > 2 * np.abs(figures[:at]).max()
        is_new_mean = is_mean[at] and figures[at] not in figures[:at]
        if is_sum or (is_new_mean and _stands_apart(table, rows[at], rows[at - 1], rows[-1])):
            raise cell_error(
                table,
                name,
                rows[at],
                f"which is the {'sum' if is_sum else 'mean'} of the rows above; "
                "delete that row or, if it is a measurement, move it higher up",
            )


def _refuse_labelled(table: Table, name: str, used: NDArray[np.bool_]) -> None:
    after_summary = False
    for row in range(max(0, table.rows - _LAST_ROWS), table.rows):
        labels = _labels(table, row)
        after_summary |= not any(labels)
        for column, label in zip(table.names, labels, strict=True):
            match = _SUMMARY.fullmatch(label) or (
                after_summary and _LESSER_SUMMARY.fullmatch(label)
            )
            # A word that also labels rows further up is a category, such as a rating of Average.
            if match and table.text(column).count(label) == 1:
                after_summary = True
                if used[row]:
                    raise _labelled_error(table, name, row, label, match[1])


def _stands_apart(table: Table, row: int, previous: int, last: int) -> bool:
    """Whether a row follows an empty one, or has fewer cells than the rows before it."""
    filled = [sum(map(bool, _labels(table, index))) for index in (previous, row - 1, row)]
    return filled[1] == 0 or (row == last and filled[2] == 1 < filled[0])


def _labels(table: Table, row: int) -> list[str]:
    return [as_text(as_list(table.column(name, slice(row, row + 1)))[0]) for name in table.names]


def _labelled_error(table: Table, name: str, row: int, label: str, word: str) -> Exception:
    return cell_error(
        table,
        name,
        row,
        f"but it is labelled {quoted(label)}; delete that row, "
        f"or skip it with --missing {quoted(word)}",
    )
