"""Named columns of cells, whatever they were read from."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import (
    NA_MARKERS,
    Cell,
    as_text,
    decimal_marks,
    listed,
    name_key,
    quoted,
)

MAX_COLUMNS = 16_384
SAMPLE_ROWS = 300

Column = list[Cell] | NDArray[np.number]

# Only what a spreadsheet would show again as it was typed: not 007, +44, 1E5 or 16 digits.
_PLAIN_NUMBER = re.compile(
    r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,24}(?:[eE][-+]?[0-9]{1,2})?|[eE][-+][0-9]{1,2})?"
    r"|-?[1-9]\.[0-9]+[eE][-+][12][0-9]{2}"
)
_END_ROWS = 60
_LARGEST_EXACT = 10**15


@dataclass(frozen=True)
class Grid:
    """Cells by position. `read(column, start, stop)` gives some rows of one column.

    `delimiter` is None unless the cells were text in a file, and "" if it had one column.
    """

    name: str
    height: int
    width: int
    read: Callable[[int, int, int], Column]
    first_row: int = 1
    delimiter: str | None = None
    notes: tuple[str, ...] = ()

    def rows(self, start: int, stop: int) -> list[tuple[Cell, ...]]:
        columns = (self.read(column, start, stop) for column in range(self.width))
        return list(zip(*map(as_list, columns), strict=True))


@dataclass(eq=False)
class Table:
    """The rows `span` of a grid. `positions` gives the grid's column for each name."""

    grid: Grid
    positions: dict[str, int]
    span: range
    source_name: str
    stated_decimal: str | None = None
    notes: list[str] = field(default_factory=list)
    path: Path | None = None
    in_memory: bool = False

    @property
    def names(self) -> list[str]:
        return list(self.positions)

    @property
    def rows(self) -> int:
        return len(self.span)

    @cached_property
    def row_numbers(self) -> NDArray[np.int64]:
        """Each row's number as the user sees it in their file."""
        return np.arange(self.row_number(0), self.row_number(self.rows))

    def row_number(self, index: int) -> int:
        return self.grid.first_row + self.span.start + int(index)

    def find(self, name: str) -> str:
        name = str(name)
        if name in self.positions:
            return name
        matches = [known for known in self.positions if name_key(known) == name_key(name)]
        if len(matches) == 1:
            return matches[0]
        raise XlgmmError(
            f"{self.source_name} has no column {quoted(name)}; "
            f"choose from {listed([quoted(known) for known in self.positions])}."
        )

    def column(self, name: str, part: slice = slice(None)) -> Column:
        """The cells as they were read, or an array where the source was one."""
        span = self.span[part]
        return self.grid.read(self.positions[self.find(name)], span.start, span.stop)

    def sample(self, name: str) -> list[Cell]:
        """The first and the last rows of a column."""
        last = slice(max(_END_ROWS, self.rows - _END_ROWS), None)
        return as_list(self.column(name, slice(_END_ROWS))) + as_list(self.column(name, last))

    def text(self, name: str) -> list[str]:
        """The cells as typed."""
        cells = as_list(self.column(name))
        if self.grid.delimiter is not None:
            return cells  # type: ignore[return-value]
        return [as_text(cell, self.decimal) for cell in cells]

    def cells(self, name: str) -> list[Cell]:
        """The cells as a spreadsheet should hold them, so that nothing about them is lost."""
        if self.grid.delimiter is None:
            return [_exact(cell) for cell in as_list(self.column(name))]
        texts = self.text(name)
        numbers = _plain_numbers(texts, self.decimal)
        return [numbers.get(text, text or None) for text in texts]

    @cached_property
    def evident_decimal(self) -> str | None:
        """The decimal mark on which the columns of numbers in text agree, if they show one."""
        evident = set()
        for name in self.positions:
            texts = [cell for cell in self.sample(name)[:50] if isinstance(cell, str)]
            marks = Counter(decimal_marks(t) for t in texts if t.strip().lower() not in NA_MARKERS)
            if 2 * marks[""] < marks.total():
                evident |= marks.keys() & {".", ","}
        return evident.pop() if len(evident) == 1 else None

    @property
    def usual_decimal(self) -> str:
        return "," if self.grid.delimiter == ";" else "."

    @property
    def decimal(self) -> str:
        """The decimal mark in which to write numbers beside this table's own."""
        evident = self.evident_decimal if self.grid.delimiter is not None else None
        return self.stated_decimal or evident or self.usual_decimal


def as_list(column: Column) -> list[Cell]:
    if isinstance(column, list):
        return column
    return [None if cell != cell else cell for cell in column.tolist()]


def name_columns(labels: Sequence[str], positions: Sequence[int]) -> dict[str, int]:
    """Distinct names. A label that is used twice names neither column, as it could be either."""
    labels = [" ".join(label.split()) for label in labels]
    uses = Counter(labels)
    names: dict[str, int] = {}
    for number, (label, position) in enumerate(zip(labels, positions, strict=True), 1):
        name = label or ("x" if len(labels) == 1 else f"column {number}")
        while name in names or uses[name] > (name == label):
            name += f" (column {number})"
        names[name] = position
    return names


def check_size(name: str, rows: int, columns: int, most_cells: int) -> None:
    if columns > MAX_COLUMNS:
        raise XlgmmError(
            f"{name} has more than {MAX_COLUMNS:,} columns, which is the limit; "
            "put the values down a column, one to a row."
        )
    if rows * columns > most_cells:
        raise XlgmmError(
            f"{name} spans more than {most_cells:,} cells, which is the limit; "
            "save only the rows and columns that you need, as CSV."
        )


def _exact(cell: Cell) -> Cell:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _LARGEST_EXACT:
        return int(cell)
    too_long = isinstance(cell, int) and abs(cell) >= _LARGEST_EXACT
    return str(cell) if too_long or cell in (np.inf, -np.inf) else cell


def _plain_numbers(texts: list[str], decimal: str) -> dict[str, Cell]:
    """The number for each text, if the column is plainly numeric."""
    numbers: dict[str, Cell] = {}
    for text in set(texts):
        plain = text.strip() if decimal == "." else text.strip().replace(".", "_").replace(",", ".")
        if _PLAIN_NUMBER.fullmatch(plain):
            numbers[text] = int(plain) if plain.lstrip("-").isdigit() else float(plain)
        elif text.strip().lower() not in NA_MARKERS:
            return {}
    are_labels = len(set(numbers.values())) < len(numbers) == len(texts)  # 1.1 beside 1.10
    return {} if are_labels else numbers
