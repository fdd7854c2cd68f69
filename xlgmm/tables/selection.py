"""The columns of a table that a fit needs, checked, with a record of what was skipped."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import Cell, as_text, counted, kind_of, listed, name_key, quoted
from xlgmm.tables.numbers import cell_error, describe_gaps, read_numbers
from xlgmm.tables.summaries import MENTION, TOTAL
from xlgmm.tables.table import SAMPLE_ROWS, Table, as_list

_NOT_MEASUREMENTS = ("id", "count", "counts", "freq", "frequency")
_CODE = re.compile(r"\s*(?:0\d+|\d{16,})\s*")


@dataclass(frozen=True, eq=False)
class Selection:
    """Arrays have a row for each of the table's. `values` is (rows, d), and NaN where missing.

    `used` leaves out the `skipped` rows, in which something is missing, and rows counted 0 times.
    `carried` names the columns that may be written out, these among them.
    """

    table: Table
    columns: list[str]
    values: NDArray[np.float64]
    counts: NDArray[np.float64] | None
    counts_column: str | None
    by_column: str | None
    groups: list[str] | None
    used: NDArray[np.bool_]
    skipped: int
    notes: list[str]
    carried: list[str]

    @property
    def has_shares(self) -> bool:
        """Whether the counts are only proportions, which leave the number of values unknown."""
        return self.counts is not None and bool((self.counts[self.used] % 1).any())


def select(
    table: Table,
    columns: Sequence[str] = (),
    *,
    counts: str | None = None,
    by: str | None = None,
    log: bool = False,
    missing: Sequence[str] = (),
    keep: Sequence[str] | None = None,
) -> Selection:
    """With no `columns`, takes the only numeric one. `missing` lists more markers to skip."""
    if not table.rows or not table.names:
        raise XlgmmError(f"There are no rows of values in {table.source_name}; check the data.")
    missing = [str(marker) for marker in _several(missing)]
    counts = None if counts is None else table.find(counts)
    by = None if by is None else table.find(by)
    roles = [name for name in (counts, by) if name is not None]
    names = [table.find(name) for name in _several(columns)] or [_only_numeric(table, roles)]
    if repeated := [name for name, uses in Counter(names + roles).items() if uses > 1]:
        raise XlgmmError(f"Column {quoted(repeated[0])} is named twice; give each column one role.")

    notes = list(table.notes)
    read = {name: read_numbers(table, name, missing) for name in [*names, *filter(None, [counts])]}
    used = np.ones(table.rows, bool)
    for name, numbers in read.items():
        notes += numbers.notes
        if numbers.gaps:
            absent = np.isnan(numbers.values)
            used &= ~absent
            notes.append(_skipped(table, absent, f"{quoted(name)} ({describe_gaps(numbers.gaps)})"))
    summaries = _declared_summaries(table, missing) & used
    if summaries.any():
        used &= ~summaries
        notes.append(f"Skipped the summary in {table.row_list(summaries)}.")
    if table.in_memory:
        _refuse_total(table, names[0], used)
    groups = None if by is None else _groups(table, by, missing, used, notes)
    skipped = table.rows - int(np.count_nonzero(used))
    if counts is not None:
        _check_counts(table, counts, read[counts].values, used)
        used &= read[counts].values > 0
    if not used.any():
        raise XlgmmError(
            f"No row of {table.source_name} has a usable value in "
            f"{listed([quoted(name) for name in [*names, *roles]])}; check the choice of columns."
        )

    arrays = [read[name].values for name in names]
    values = arrays[0][:, None] if len(names) == 1 else np.column_stack(arrays)
    unusable = summaries
    if log:
        unusable = unusable | _check_positive(table, names, values, used)
    if unusable.any():
        values = np.where(unusable[:, None], np.nan, values)
    weights = None if counts is None else read[counts].values
    if (
        table.grid.hidden_rows
        and (unseen := used & np.isin(table.grid_rows, [*table.grid.hidden_rows])).any()
    ):
        notes.append(f"Hidden or filtered rows are used too: {table.row_list(unseen)}.")
    carried = _carried(table, names + roles, keep, notes)
    return Selection(
        table, names, values, weights, counts, by, groups, used, skipped, notes, carried
    )


def _carried(
    table: Table, named: list[str], keep: Sequence[str] | None, notes: list[str]
) -> list[str]:
    if keep is not None or table.grid.hidden_columns is None:
        named = named + [table.find(name) for name in _several(keep or ())]
        carried, what = [name for name in table.names if name in named], "possibly hidden column"
    else:
        carried, what = (
            [n for n in table.names if n in named or not table.is_hidden(n)],
            "hidden column",
        )
    if keep is None and (count := len(table.names) - len(carried)):
        notes.append(f"Left out {counted(count, what)}; --keep names the columns to carry along.")
    return carried


def _declared_summaries(table: Table, missing: Sequence[str]) -> NDArray[np.bool_]:
    """The rows labelled with a word such as Total that the user has declared skippable."""
    rows = np.zeros(table.rows, bool)
    for word in filter(MENTION.search, missing):
        around = ".*" if TOTAL.search(word) else r"\W*"
        pattern = re.compile(rf"{around}(?<!\w){re.escape(word.strip())}(?!\w){around}", re.I)
        for name in table.names:
            rows |= np.fromiter(map(bool, map(pattern.fullmatch, table.text(name))), bool)
    return rows


def _refuse_total(table: Table, name: str, used: NDArray[np.bool_]) -> None:
    """Every row of a frame is meant as data, so one that ends in a total is not trimmed."""
    for column in table.names:
        for row, label in enumerate(
            table.column(column, slice(-10, None)), max(0, table.rows - 10)
        ):
            match = isinstance(label, str) and used[row] and TOTAL.fullmatch(label)
            if match and table.text(column).count(match.string) == 1:
                advice = f"delete that row, or skip it with --missing {quoted(match[1])}"
                raise cell_error(
                    table, name, row, f"but it is labelled {quoted(match.string)}; {advice}"
                )


def _several(items: Sequence[str]) -> Sequence[str]:
    return [items] if isinstance(items, str | int | float) else items


def _only_numeric(table: Table, taken: list[str]) -> str:
    free = [name for name in table.names if name not in taken and not table.is_hidden(name)]
    if len(free) == 1:
        return free[0]
    numeric = [name for name in free if _is_numeric(table, name)]
    # The row numbers that pandas and R write under an empty name are never the data.
    if numeric[:1] == ["column 1"] and _is_row_counter(table.sample("column 1")):
        del numeric[0]
    if len(numeric) == 1 and name_key(numeric[0]) not in _NOT_MEASUREMENTS:
        is_counter = not taken and _is_row_counter(table.sample(numeric[0]))
        if not is_counter:
            return numeric[0]
    if table.rows == 1 and len(numeric) > 3:
        raise XlgmmError(
            f"The values in {table.source_name} run along one row; put them down a column."
        )
    which = "several numeric columns" if len(numeric) > 1 else "no column of measurements"
    choices = numeric if len(numeric) > 1 else table.names
    raise XlgmmError(
        f"Found {which} in {table.source_name}; choose with --column from "
        f"{listed([quoted(name) for name in choices])}."
    )


def _is_numeric(table: Table, name: str) -> bool:
    """Generous, so that a column with faults is reported and not passed over for another."""
    cells = table.sample(name)
    if all(kind_of(cell) in ("empty", "missing") for cell in cells):
        cells = list(dict.fromkeys(as_list(table.column(name))))[:SAMPLE_ROWS]
    kinds = Counter(map(kind_of, cells))
    shown = list(table.grid.codes.get(table.positions.get(name, -1), {}).values())[: len(cells)]
    codes = sum(isinstance(cell, str) and bool(_CODE.fullmatch(cell)) for cell in cells + shown)
    values = kinds["number"] + kinds["result"]
    is_dashes = not kinds["number"] and not any(re.search(r"[\d#]", as_text(c)) for c in cells)
    return not is_dashes and 3 * values > kinds["label"] and 2 * codes < values


def _is_row_counter(cells: list[Cell]) -> bool:
    texts = list(filter(None, (as_text(cell).strip() for cell in cells[:50])))
    return len(texts) > 1 and any(
        texts == [str(start + offset) for offset in range(len(texts))] for start in (0, 1)
    )


def _groups(
    table: Table, name: str, missing: Sequence[str], used: NDArray[np.bool_], notes: list[str]
) -> list[str]:
    """Each row's label. Takes rows without one out of `used`."""
    texts = table.text(name)
    labels = {text: unicodedata.normalize("NFC", " ".join(text.split())) for text in set(texts)}
    groups = [labels[text] for text in texts]
    absent = {"", *missing}
    unlabelled = np.fromiter((group in absent for group in groups), bool) & used
    blank = np.fromiter((not group for group in groups), bool) & used
    if blank.any() and 2 * blank.sum() >= used.sum():
        raise XlgmmError(
            f"Row {table.row_number(int(blank.argmax()))} of {table.source_name}, like most rows, "
            f"has no {quoted(name)}; unmerge that column and fill in every row."
        )
    if unlabelled.any():
        used &= ~unlabelled
        notes.append(_skipped(table, unlabelled, quoted(name)))
    spellings: dict[str, str] = {}
    for label in sorted(set(labels.values())):
        if (other := spellings.setdefault(name_key(label), label)) != label:
            notes.append(f"{quoted(other)} and {quoted(label)} are fitted as separate groups.")
    return groups


def _check_counts(
    table: Table, name: str, counts: NDArray[np.float64], used: NDArray[np.bool_]
) -> None:
    wrong = used & ((counts < 0) | (counts > 2**53))
    if wrong.any():
        complaint = "which is not a count; use counts or shares from 0 up"
        raise cell_error(table, name, int(wrong.argmax()), complaint)


def _check_positive(
    table: Table, names: list[str], values: NDArray[np.float64], used: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Refuse used values without a logarithm, and return the unused rows that have one such."""
    wrong = values <= 0
    rows = np.asarray(wrong.any(axis=1))
    if count := int(np.count_nonzero(rows & used)):
        row = int((rows & used).argmax())
        others = f" (nor do {counted(count - 1, 'more row')})" if count > 1 else ""
        complaint = f"which has no logarithm{others}; correct or clear it, or leave out --log"
        raise cell_error(table, names[int(wrong[row].argmax())], row, complaint)
    return rows


def _skipped(table: Table, rows: NDArray[np.bool_], what: str) -> str:
    count = counted(int(np.count_nonzero(rows)), "row")
    return f"Skipped {count} with no {what}: {table.row_list(rows)}."
