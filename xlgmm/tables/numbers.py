"""A column's cells as numbers. Nothing is dropped or converted without a word."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import (
    NA_MARKERS,
    UNCALCULATED,
    Cell,
    as_text,
    counted,
    decimal_marks,
    kind_of,
    listed,
    quoted,
    read_number,
)
from xlgmm.tables.table import Table, as_list

_MARK_NAMES = {".": "point", ",": "comma"}
_OTHER_MARK = {".": ",", ",": "."}
_THREE_DIGITS = re.compile(r"\D*\d{3}\D*")


@dataclass
class Numbers:
    """`values` is NaN where a cell is missing; `gaps` counts those cells by what they held."""

    values: NDArray[np.float64]
    gaps: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


def read_numbers(table: Table, name: str, missing: Sequence[str] = ()) -> Numbers:
    return _ColumnReader(table, name, missing).read()


def plain_figures(table: Table, name: str, rows: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The numbers in some rows and NaN elsewhere, with no checks: enough to tell a total by."""
    figures = _plain_floats(table, name, table.decimal)
    if len(spelled := np.flatnonzero(rows & np.isnan(figures))):
        texts = table.text(name)
        numbers = (read_number(texts[at], table.decimal) for at in spelled.tolist())
        figures[spelled] = [number.value if number else np.nan for number in numbers]
    return np.where(rows, figures, np.nan)


def cell_error(table: Table, name: str, index: int, complaint: str) -> XlgmmError:
    text = as_text(cast(Cell, table.column(name, slice(index, index + 1))[0]))
    return XlgmmError(
        f"Row {table.row_number(index)} of {table.source_name} has {quoted(text)} "
        f"in column {quoted(name)}, {complaint}."
    )


class _ColumnReader:
    def __init__(self, table: Table, name: str, missing: Sequence[str]) -> None:
        self.table, self.name = table, name
        self.declared = [marker.strip() for marker in missing]
        self.markers = NA_MARKERS | {marker.lower() for marker in self.declared}
        self.gaps: Counter[str] = Counter()
        self.notes: list[str] = []

    def read(self) -> Numbers:
        column = self.table.column(self.name)
        if not isinstance(column, list):
            values = np.asarray(column, np.float64)
            self.gaps["NaN"] = int(np.count_nonzero(np.isnan(values)))
        elif self.table.grid.delimiter is not None:
            values = self._from_text(cast(list[str], column), range(len(column)))
        else:
            values = self._from_cells(column)
        for marker in self.declared:
            code = read_number(marker, ".") or read_number(marker, ",")
            if code and (coded := values == code.value).any():
                values = np.where(coded, np.nan, values)
                self.gaps[marker] += int(coded.sum())
        if (infinite := np.isinf(values)).any():
            raise self._error(int(infinite.argmax()), "which is not finite; correct or clear it")
        return Numbers(values, +self.gaps, self.notes)

    def _from_cells(self, cells: list[Cell]) -> NDArray[np.float64]:
        others = [i for i, cell in enumerate(cells) if type(cell) is not float]
        texts = {}
        for index in others:
            cell = cells[index]
            if type(cell) is int and abs(cell) < 1e308:
                continue
            if isinstance(cell, date) and as_text(cell) not in self.markers:
                raise self._error(
                    index,
                    "which is a date; if the spreadsheet made it from a number, format the "
                    "column as numbers and type it again",
                )
            texts[index], cells[index] = as_text(cell), None
        values = np.array(cells, np.float64)
        parsed = values[list(texts)] = self._from_text(list(texts.values()), list(texts))
        if count := np.count_nonzero(~np.isnan(parsed)):
            self._note(f"has {counted(int(count), 'number')} stored as text, read as numbers")
        return values

    def _from_text(self, texts: list[str], indices: Sequence[int]) -> NDArray[np.float64]:
        decimal = self.table.stated_decimal or self._decimal_mark(texts, indices)
        is_whole_column = self.table.grid.text and self.name in self.table.positions
        values = (
            _plain_floats(self.table, self.name, decimal)
            if is_whole_column
            else _floats(texts, decimal)
        )

        units: dict[str, int] = {}
        has_unit = np.zeros(len(texts), bool)
        grouped = None
        for at in np.flatnonzero(~np.isfinite(values)).tolist():
            text = texts[at].strip()
            if text.lower() in self.markers:
                self.gaps[text] += 1
                values[at] = np.nan
            elif number := read_number(text, decimal):
                values[at] = number.value
                grouped = grouped or (number.grouped and (text, number.value))
                if number.unit:
                    units.setdefault(number.unit, at)
                    has_unit[at] = True
            elif not np.isinf(values[at]):
                raise self._not_a_number(indices[at], text, decimal)
        if grouped:
            self._note(f"has thousands separators: {quoted(grouped[0])} is {grouped[1]:.15g}")
        if units:
            bare = np.count_nonzero(np.nan_to_num(values[~has_unit]))
            beside_cells = len(texts) < self.table.rows
            self._check_units(
                {u: indices[at] for u, at in units.items()}, bool(bare or beside_cells)
            )
        return values

    def _check_units(self, first_rows: dict[str, int], has_bare_numbers: bool) -> None:
        unit, *others = first_rows
        if others:
            advice = f"but rows above are in {unit}; put every value in one unit"
            raise self._error(first_rows[others[0]], advice)
        if unit == "%" and has_bare_numbers:
            advice = "but other rows have no percent sign; write every value in the same way"
            raise self._error(first_rows[unit], advice)
        self._note("is in percent: 50% is read as 50" if unit == "%" else f"is in {unit}")

    def _decimal_mark(self, texts: list[str], indices: Sequence[int]) -> str:
        if not any(re.search("[.,]", "".join(part)) for part in (texts[:99], texts)):
            return "."
        marked = (text for text in texts if "," in text or "." in text)
        telling = (marks for marks in map(decimal_marks, marked) if len(marks) == 1)
        votes = Counter(islice(telling, 25))
        if votes:
            decimal = votes.most_common(1)[0][0]
            if decimal == ",":
                self._note("has decimal commas")
            return decimal
        doubtful = (
            at for at, text in enumerate(texts) if re.search("[.,]", text) and decimal_marks(text)
        )
        at = next(doubtful, None)
        return "." if at is None else self._settle(texts, at, indices[at])

    def _settle(self, texts: list[str], at: int, index: int) -> str:
        """The decimal mark of a column in which every separator has three digits after it."""
        mark = "," if "," in texts[at] else "."
        evident, usual = self.table.evident_decimal, self.table.usual_decimal
        bare = [text for text in texts[:5000] if mark not in text and decimal_marks(text)]
        # 987 beside 1.234 is what grouping looks like; 2 beside 1.234 is not.
        looks_grouped = 2 * sum(bool(_THREE_DIGITS.fullmatch(text)) for text in bare) > len(bare)
        number = read_number(texts[at], mark)
        looks_grouped |= number is not None and number.unit not in ("", "%")  # money has 2 places
        if evident == mark or (mark == usual and not evident and not looks_grouped):
            if not evident and (mark == "," or self.table.grid.delimiter != ","):
                self._note(
                    f"has {quoted(texts[at])}, read with a decimal {_MARK_NAMES[mark]}; "
                    f"pass --decimal {_MARK_NAMES[_OTHER_MARK[mark]]} if it marks thousands"
                )
            return mark
        if mark != usual and (
            evident or (looks_grouped and self.table.grid.delimiter in (",", ";"))
        ):
            return usual
        raise self._error(
            index,
            f"where the {_MARK_NAMES[mark]} could mark decimals or thousands; pass --decimal "
            f"{_MARK_NAMES[mark]} for decimals or --decimal {_MARK_NAMES[_OTHER_MARK[mark]]} for "
            "thousands",
        )

    def _not_a_number(self, index: int, text: str, decimal: str) -> XlgmmError:
        if text == UNCALCULATED:
            return XlgmmError(
                f"Row {self.table.row_number(index)} of {self.table.source_name} has a formula "
                f"with no stored result in column {quoted(self.name)}; open the file in Excel or "
                "LibreOffice, recalculate it and save it."
            )
        if decimal_marks(text):
            return self._error(
                index,
                f"which is read with a decimal {_MARK_NAMES[decimal]}; "
                "write every value with the same mark, and check --decimal",
            )
        advice = f"correct or clear it, or skip such rows with --missing {quoted(text)}"
        if re.match("[<>≤≥]", text):
            advice = (
                "a limit is not a measurement, so put a value in its place, or skip such rows "
                f"with --missing {quoted(text)} (which biases the fit)"
            )
        elif kind_of(text) == "label" and self._could_be_header(index):
            # Skipping a header would pool two tables, so that reading is offered first.
            first, last, row = map(self.table.row_number, (0, index - 1, index))
            above = f" for the table below it or --data-rows {first}-{last} for the one above"
            naming = f"pass --header {row}{above * (index > 0)}"
            advice = f"if it is a column's name, {naming}; if not, {advice}"
        return self._error(index, f"which is not a number; {advice}")

    def _could_be_header(self, index: int) -> bool:
        """Not if the row starts with a number or a code such as S12, as a record does."""
        table = self.table
        if table.in_memory or index + 1 == table.rows:
            return False
        others = [column for name, column in table.positions.items() if name != self.name]
        return not re.search(
            r"\d", "".join(table.grid.row_texts(table.grid_rows[index], others[:1]))
        )

    def _error(self, index: int, complaint: str) -> XlgmmError:
        return cell_error(self.table, self.name, index, complaint)

    def _note(self, predicate: str) -> None:
        self.notes.append(f"Column {quoted(self.name)} {predicate}.")


def describe_gaps(gaps: Counter[str]) -> str:
    kinds = [f"{n:,} {quoted(text) if text else 'blank'}" for text, n in gaps.most_common()]
    return listed(kinds, 5)


def _plain_floats(table: Table, name: str, decimal: str) -> NDArray[np.float64]:
    """A column is converted once, both to find the table's end and to fit it."""
    grid, key = table.grid, (table.positions[name], decimal)
    if key not in grid.floats:
        cells: list[Any] = as_list(grid.read(key[0], 0, grid.height))
        grid.floats[key] = (
            _floats(cells, decimal)
            if grid.text
            else np.array([cell if type(cell) in (float, int) else None for cell in cells], float)
        )
    return grid.floats[key][table.grid_rows]


def _floats(texts: list[str], decimal: str) -> NDArray[np.float64]:
    """NaN where float() refuses, with no Python code run between the refusals."""
    joined = "\0".join(texts)
    if decimal == "," or "_" in joined:  # float() takes 1_0 for 10
        joined = joined.replace("_", "!")
        plain = (joined.replace(".", "!").replace(",", ".") if decimal == "," else joined).split(
            "\0"
        )
        texts = plain if len(plain) == len(texts) else ["!"] * len(texts)
    values: list[float] = []
    remaining = map(float, texts)
    while True:
        try:
            values.extend(remaining)
        except ValueError:
            values.append(np.nan)
        else:
            return np.fromiter(values, np.float64, len(values))
