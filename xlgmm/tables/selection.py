"""The columns of a table that a fit needs, checked, with a record of what was skipped."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.tables import cells
from xlgmm.tables.cells import as_text, counted, kind_of, listed, name_key, quoted
from xlgmm.tables.numbers import Numbers, cell_error
from xlgmm.tables.summaries import declared_summaries, refuse_doubtful
from xlgmm.tables.table import SAMPLE_ROWS, Floats, Mask, Table, as_list

_NOT_MEASUREMENTS = ("id", "count", "counts", "freq", "frequency")
_NOT_A_COUNT = "which is not a count; use counts or shares from 0 up"
_NO_LOGARITHM = "which has no logarithm; correct or clear it, or leave out --log"
_CODE = re.compile(r"\s*(?:0\d+|\d{16,})\s*")


@dataclass(frozen=True, eq=False)
class Selection:
    """Arrays have a row for each of the table's. `values` is (rows, d), and NaN where missing.

    `used` leaves out the `skipped` rows, in which something is missing, and rows counted 0 times.
    `carried` names the columns that may be written out, these among them.
    """

    table: Table
    columns: list[str]
    values: Floats
    counts: Floats | None
    counts_column: str | None
    by_column: str | None
    groups: list[str] | None
    used: Mask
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
    counts, by = (None if name is None else table.find(name) for name in (counts, by))
    roles = [name for name in (counts, by) if name is not None]
    names = list(map(table.find, columns)) or [_only_numeric(table, roles)]
    if repeated := [name for name, uses in Counter(names + roles).items() if uses > 1]:
        raise XlgmmError(f"Column {quoted(repeated[0])} is named twice; give each column one role.")

    notes, used = list(table.notes), ~(summaries := declared_summaries(table, missing))
    read = {name: Numbers(table, name, missing) for name in [*names, *filter(None, [counts])]}
    for name, numbers in read.items():
        notes += numbers.notes
        gaps = [
            f"{n:,} {quoted(text) if text else 'blank'}" for text, n in numbers.gaps.most_common()
        ]
        _skip(
            table, np.isnan(numbers.values), f"no {quoted(name)} ({listed(gaps, 5)})", used, notes
        )
    _skip(table, summaries, "the label of a summary", used, notes)
    refuse_doubtful(table, read[names[0]].values, used)
    groups = None if by is None else _groups(table, by, missing, used, notes)
    skipped, weights = int(np.count_nonzero(~used)), None
    if counts is not None:
        weights = read[counts].values
        _refuse(table, counts, used & ((weights < 0) | (weights > 2**53)), _NOT_A_COUNT)
        used &= weights > 0
    if not used.any():
        shown = listed(list(map(quoted, names + roles)))
        raise XlgmmError(f"No row of {table.source_name} has a usable value in {shown}.")

    arrays = [read[name].values for name in names]
    values = arrays[0][:, None] if len(names) == 1 else np.column_stack(arrays)
    for name in names if log else ():
        _refuse(table, name, used & (read[name].values <= 0), _NO_LOGARITHM)
    if (unusable := summaries | (log and (values <= 0).any(axis=1))).any():
        values = np.where(unusable[:, None], np.nan, values)
    if (unseen := used & np.isin(table.grid_rows, [*table.grid.hidden_rows])).any():
        notes.append(f"Hidden or filtered rows are used too: {table.row_list(unseen)}.")
    carried = _carried(table, names + roles, keep, notes)
    return Selection(
        table, names, values, weights, counts, by, groups, used, skipped, notes, carried
    )


def _carried(
    table: Table, named: list[str], keep: Sequence[str] | None, notes: list[str]
) -> list[str]:
    hidden = table.grid.hidden_columns
    if keep is None and hidden is not None:
        named = named + [name for name, column in table.positions.items() if column not in hidden]
    named = named + [table.find(name) for name in keep or ()]
    carried = [name for name in table.names if name in named]
    if keep is None and (count := len(table.names) - len(carried)):
        what = counted(count, "hidden column" if hidden else "possibly hidden column")
        notes.append(f"Left out {what}; --keep names the columns to carry along.")
    return carried


def _only_numeric(table: Table, taken: list[str]) -> str:
    hidden = table.grid.hidden_columns or ()
    free = [name for name, at in table.positions.items() if name not in taken and at not in hidden]
    if len(free) == 1:
        return free[0]
    numeric = [name for name in free if _is_numeric(table, name)]
    # The row numbers that pandas and R write under an empty name are never the data.
    numeric = [name for name in numeric if name != "column 1" or not _is_row_counter(table, name)]
    is_clear = len(numeric) == 1 and name_key(numeric[0]) not in _NOT_MEASUREMENTS
    if is_clear and (taken or not _is_row_counter(table, numeric[0])):
        return numeric[0]
    where = table.source_name
    if table.rows == 1 and len(numeric) > 3:
        raise XlgmmError(f"The values in {where} run along one row; put them down a column.")
    which = "several numeric columns" if len(numeric) > 1 else "no column of measurements"
    choices = listed(list(map(quoted, numeric if len(numeric) > 1 else table.names)))
    raise XlgmmError(f"Found {which} in {where}; choose with --column from {choices}.")


def _is_numeric(table: Table, name: str) -> bool:
    """Generous, so that a column with faults is reported and not passed over for another."""
    sample = table.sample(name)
    if all(kind_of(cell) <= cells.MISSING for cell in sample):
        sample = list(dict.fromkeys(as_list(table.column(name))))[:SAMPLE_ROWS]
    kinds = list(map(kind_of, sample))
    codes = sum(isinstance(cell, str) and bool(_CODE.fullmatch(cell)) for cell in sample)
    values = kinds.count(cells.NUMBER) + kinds.count(cells.RESULT)
    has_digits = bool(re.search(r"[\d#]", "".join(map(as_text, sample))))  # and not only dashes
    return has_digits and 3 * values > sum(k >= cells.CODE for k in kinds) and 2 * codes < values


def _is_row_counter(table: Table, name: str) -> bool:
    texts = list(filter(None, (as_text(cell).strip() for cell in table.sample(name)[:50])))
    counts = list(map(str, range(len(texts) + 1)))
    return len(texts) > 1 and texts in (counts[:-1], counts[1:])


def _groups(
    table: Table, name: str, missing: Sequence[str], used: Mask, notes: list[str]
) -> list[str]:
    """Each row's label. Takes rows without one out of `used`."""
    texts = table.text(name)
    labels = {text: unicodedata.normalize("NFC", " ".join(text.split())) for text in set(texts)}
    groups = [labels[text] for text in texts]
    blank = np.fromiter((not group for group in groups), bool) & used
    if 2 * blank.sum() >= used.sum():
        _refuse(table, name, blank, "like most rows; unmerge that column and fill in every row")
    unlabelled = np.fromiter(map({"", *missing}.__contains__, groups), bool) & used
    _skip(table, unlabelled, f"no {quoted(name)}", used, notes)
    spellings: dict[str, str] = {}
    for label in sorted(set(labels.values())):
        if (other := spellings.setdefault(name_key(label), label)) != label:
            notes.append(f"{quoted(other)} and {quoted(label)} are fitted as separate groups.")
    return groups


def _refuse(table: Table, name: str, wrong: Mask, complaint: str) -> None:
    if wrong.any():
        raise cell_error(table, name, int(wrong.argmax()), complaint)


def _skip(table: Table, rows: Mask, what: str, used: Mask, notes: list[str]) -> None:
    """Take rows out of `used`, and say so."""
    if count := int(np.count_nonzero(rows)):
        used &= ~rows
        notes.append(f"Skipped {counted(count, 'row')} with {what}: {table.row_list(rows)}.")
