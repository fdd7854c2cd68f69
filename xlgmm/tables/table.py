"""Named columns of cells, whatever they were read from."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlgmm.advice import ShownRow, advise
from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import NA_MARKERS, Cell, as_text, decimal_marks, listed, name_key, quoted

MAX_COLUMNS = 16_384
SAMPLE_ROWS = 300
BATCH = 512  # rows; few enough to stay in the processor's cache
MOST_RUNS = 100  # of rows that a message spells out
_ROWS_SHOWN, _COLUMNS_SHOWN, _LETTERS_SHOWN = 8, 40, 80

Column = list[Cell] | NDArray[np.number]
Rows = range | NDArray[np.intp]
Mask = NDArray[np.bool_]
Kinds = NDArray[np.uint8]
Floats = NDArray[np.float64]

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
    batches: Callable[[int], Iterable[str]] = lambda column: ()
    """A file's whole column as pieces of text, with a zero character between their cells."""
    delimiter: str | None = None
    """None unless the cells were text in a file, and "" if it had one column."""
    lengths: Sequence[int] = ()
    """How many cells each line of a text file has."""
    stated_decimal: str | None = None
    encoding_note: str = ""
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] | None = field(default_factory=set)
    """None if there is no telling."""

    def row(self, row: int) -> list[str]:
        """The texts of a row, and blanks for row -1."""
        cells = (as_list(self.read(column, row, row + 1))[0] for column in range(self.width))
        return [as_text(cell).strip() for cell in cells] if row >= 0 else [""] * self.width

    def excerpt(self, rows: Iterable[int]) -> list[ShownRow]:
        """The first few of some rows, each between its neighbours."""
        meant = {int(row) for row in rows}
        near = {row + step for row in sorted(meant)[:_ROWS_SHOWN] for step in (-1, 0, 1)}
        return [
            ShownRow(
                row + 1,
                [text[:_LETTERS_SHOWN] for text in self.row(row)[:_COLUMNS_SHOWN]],
                row in meant,
            )
            for row in sorted(near)
            if 0 <= row < self.height
        ]


@dataclass(eq=False)
class Table:
    """Some rows of a grid, counted from 0. `positions` gives the grid's column for each name."""

    grid: Grid
    positions: dict[str, int]
    grid_rows: Rows
    notes: list[str] = field(default_factory=list)
    odd: Rows = range(0)
    """The grid's rows whose labels break the pattern of the others."""
    doubtful: list[int] | None = None
    """The grid's rows that may not be data. None where the user has said which rows are."""
    in_memory: bool = False
    index: Any = None
    """The index of the pandas object that the table came from."""

    @property
    def source_name(self) -> str:
        return self.grid.name

    @property
    def names(self) -> list[str]:
        return list(self.positions)

    @property
    def rows(self) -> int:
        return len(self.grid_rows)

    @property
    def row_array(self) -> NDArray[np.intp]:
        """`grid_rows` as an array, which NumPy would make from a range one number at a time."""
        rows = self.grid_rows
        return np.arange(rows.start, rows.stop, rows.step) if isinstance(rows, range) else rows

    def row_number(self, index: int) -> int:
        """A row's number as the user sees it in their file."""
        return int(self.grid_rows[index]) + 1

    def row_list(self, rows: Mask) -> str:
        """Such as "rows 3, 5 and 8 to 20"."""
        ends = self.only(rows).runs()
        runs = ([f"{a} to {b}"] if b - a > 2 else range(a, b + 1) for a, b in ends)
        return f"row{'s' * int(rows.sum() > 1)} {listed([str(n) for run in runs for n in run], 12)}"

    def rows_advice(self) -> str:
        """How to have exactly these rows read."""
        spans = self.spans()
        is_long = spans.count(",") >= MOST_RUNS
        return "delete the others" if is_long else f"pass --data-rows {spans}"

    def spans(self) -> str:
        """These rows, as the option `data_rows` takes them."""
        return ",".join(f"{first}-{last}" for first, last in self.runs())

    def runs(self) -> Iterable[tuple[int, int]]:
        """The first and the last number of each run of rows."""
        numbers = np.add(self.grid_rows, 1)
        firsts, lasts = (np.setdiff1d(numbers, numbers + step, True).tolist() for step in (1, -1))
        return zip(firsts, lasts, strict=True)

    def error_at(self, name: str, index: int, complaint: str) -> XlgmmError:
        text = as_text(as_list(self.column(name, slice(index, index + 1)))[0])
        where = f"Row {self.row_number(index)} of {self.source_name}"
        found = f"{where} has {quoted(text)} in column {quoted(name)}"
        advise(found, rows=lambda: self.grid.excerpt([self.grid_rows[index]]))
        return XlgmmError(f"{found}, {complaint}.")

    def only(self, rows: Mask | slice) -> "Table":
        return replace(self, grid_rows=self.row_array[rows])

    def has(self, names: Sequence[str]) -> bool:
        keys = list(map(name_key, self.names))
        return all(name in self.positions or keys.count(name_key(name)) == 1 for name in names)

    def find(self, name: str) -> str:
        if (name := str(name)) in self.positions:
            return name
        if self.has([name]):
            return next(known for known in self.names if name_key(known) == name_key(name))
        choices = f"choose from {listed(list(map(quoted, self.names)))}. {self.grid.encoding_note}"
        raise XlgmmError(f"{self.source_name} has no column {quoted(name)}; {choices.strip()}")

    def column(self, name: str, part: slice = slice(None)) -> Column:
        """The cells as they were read, or an array where the source was one."""
        rows = self.grid_rows[part]
        start, stop = (int(rows[0]), int(rows[-1]) + 1) if len(rows) else (0, 0)
        cells = self.grid.read(self.positions[self.find(name)], start, stop)
        is_unbroken = len(cells) == len(rows)
        return cells if is_unbroken else [cells[i] for i in np.subtract(rows, start).tolist()]

    def sample(self, name: str, rows: int = 60) -> list[Cell]:
        """The first and the last rows of a column."""
        last = slice(max(rows, self.rows - rows), None)
        return as_list(self.column(name, slice(rows))) + as_list(self.column(name, last))

    def text(self, name: str, part: slice = slice(None)) -> list[str]:
        """The cells as typed."""
        if self.grid.delimiter is not None:
            return self.column(name, part)  # type: ignore[return-value]
        decimal = self.decimal
        return [as_text(cell, decimal) for cell in as_list(self.column(name, part))]

    def cells(self, name: str) -> list[Cell]:
        """The cells as a spreadsheet should hold them, so that nothing about them is lost."""
        if self.grid.delimiter is None:
            return list(map(_exact, as_list(self.column(name))))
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
    def decimal(self) -> str:
        """The decimal mark in which to write numbers beside this table's own."""
        evident = self.evident_decimal if self.grid.delimiter is not None else None
        return self.grid.stated_decimal or evident or ("," if self.grid.delimiter == ";" else ".")


def as_list(column: Column) -> list[Cell]:
    return column if isinstance(column, list) else [None if c != c else c for c in column.tolist()]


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
    if columns > MAX_COLUMNS or rows * columns > most_cells:
        limit = f"{MAX_COLUMNS:,} columns" if columns > MAX_COLUMNS else f"{most_cells:,} cells"
        advice = "save only the values that you need as CSV, one to a row"
        raise XlgmmError(f"{name} spans more than {limit}, which is the limit; {advice}.")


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
