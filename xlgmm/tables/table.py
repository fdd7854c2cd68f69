"""Named columns of cells, whatever they were read from."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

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
Rows = range | NDArray[np.intp]

# Only what a spreadsheet would show again as it was typed: not 007, +44, 1E5 or 16 digits.
_PLAIN_NUMBER = re.compile(
    r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,24}(?:[eE][-+]?[0-9]{1,2})?|[eE][-+][0-9]{1,2})?"
    r"|-?[1-9]\.[0-9]+[eE][-+][12][0-9]{2}"
)
_LARGEST_EXACT = 10**15


@dataclass(eq=False)
class Grid:
    """Cells by position. `read(column, start, stop)` gives some rows of one column."""

    name: str
    height: int
    width: int
    read: Callable[[int, int, int], Column]
    first_row: int = 1
    delimiter: str | None = None
    """None unless the cells were text in a file, and "" if it had one column."""
    text: Callable[[int], str] | None = None
    """A text file's whole column, with a zero character between its cells."""
    lengths: NDArray[np.int32] | None = None
    """How many cells each line of a text file has."""
    encoding_note: str = ""
    hidden_rows: Collection[int] = ()
    hidden_columns: Collection[int] | None = ()
    """None if there is no telling."""
    codes: Mapping[int, Mapping[int, str]] = field(default_factory=dict)
    """By column and row, the numbers that a sheet shows as codes, such as 00501."""
    floats: dict[tuple[int, str], NDArray[np.float64]] = field(default_factory=dict)
    """Columns of text that have been converted already, by their decimal mark."""

    def pick(self, column: int, rows: Rows) -> Column:
        """The cells in some ascending rows."""
        start, stop = (int(rows[0]), int(rows[-1]) + 1) if len(rows) else (0, 0)
        if stop - start > 1000 * len(rows):
            return [cell for row in rows for cell in as_list(self.read(column, row, row + 1))]
        cells = self.read(column, start, stop)
        return cells if len(cells) == len(rows) else [cells[i] for i in np.subtract(rows, start)]

    def row_texts(self, row: int, columns: Iterable[int]) -> list[str]:
        return [as_text(as_list(self.read(c, row, row + 1))[0]).strip() for c in columns]

    def row_list(self, rows: NDArray[np.intp]) -> str:
        """Such as "rows 3, 5 and 8 to 20"."""
        starts = np.flatnonzero(np.diff(rows, prepend=-2) != 1)
        runs = np.split(rows + self.first_row, starts[1:9])
        shown = [
            str(name)
            for run in runs[:8]
            for name in (run if len(run) < 4 else [f"{run[0]} to {run[-1]}"])
        ]
        more = [f"{len(run):,} more" for run in runs[8:]]
        return f"row{'s' * (len(rows) > 1)} {listed(shown + more)}"


@dataclass(eq=False)
class Table:
    """Some rows of a grid. `positions` gives the grid's column for each name."""

    grid: Grid
    positions: dict[str, int]
    grid_rows: Rows
    source_name: str
    stated_decimal: str | None = None
    notes: list[str] = field(default_factory=list)
    in_memory: bool = False
    index: Any = None
    """The index of the pandas object that the table came from."""
    added: dict[str, Column] = field(default_factory=dict)
    """Columns that were given beside the source."""

    @property
    def names(self) -> list[str]:
        return [*self.positions, *self.added]

    @property
    def rows(self) -> int:
        return len(self.grid_rows)

    def row_number(self, index: int) -> int:
        """A row's number as the user sees it in their file."""
        return self.grid.first_row + int(self.grid_rows[index])

    def row_list(self, rows: NDArray[np.bool_]) -> str:
        return self.grid.row_list(np.asarray(self.grid_rows)[rows])

    def has(self, names: Sequence[str]) -> bool:
        keys = list(map(name_key, self.names))
        return all(name in self.positions or keys.count(name_key(name)) == 1 for name in names)

    def find(self, name: str) -> str:
        name = str(name)
        if name in self.positions or name in self.added:
            return name
        if self.has([name]):
            return next(known for known in self.names if name_key(known) == name_key(name))
        raise XlgmmError(
            f"{self.source_name} has no column {quoted(name)}; choose from "
            f"{listed(list(map(quoted, self.names)))}. {self.grid.encoding_note}".strip()
        )

    def is_hidden(self, name: str) -> bool:
        return self.positions.get(name) in (self.grid.hidden_columns or ())

    def column(self, name: str, part: slice = slice(None)) -> Column:
        """The cells as they were read, or an array where the source was one."""
        if name in self.added:
            return self.added[name][part]
        return self.grid.pick(self.positions[self.find(name)], self.grid_rows[part])

    def sample(self, name: str, rows: int = 60) -> list[Cell]:
        """The first and the last rows of a column."""
        last = slice(max(rows, self.rows - rows), None)
        return as_list(self.column(name, slice(rows))) + as_list(self.column(name, last))

    def text(self, name: str) -> list[str]:
        """The cells as typed."""
        if self.grid.delimiter is not None:
            return self.column(name)  # type: ignore[return-value]
        return [as_text(cell, self.decimal) for cell in self._shown(name)]

    def cells(self, name: str) -> list[Cell]:
        """The cells as a spreadsheet should hold them, so that nothing about them is lost."""
        if self.grid.delimiter is None:
            return list(map(_exact, self._shown(name)))
        texts = self.text(name)
        numbers = _plain_numbers(texts, self.decimal)
        return [numbers.get(text, text or None) for text in texts]

    def _shown(self, name: str) -> list[Cell]:
        cells = as_list(self.column(name))
        codes = self.grid.codes.get(self.positions.get(name, -1))
        return list(map(codes.get, self.grid_rows, cells)) if codes else cells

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
