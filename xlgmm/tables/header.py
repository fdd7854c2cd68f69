"""Finding a table in a grid: its header, and the rows and columns that hold something."""

from collections import Counter
from collections.abc import Sequence
from statistics import median_high

from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import (
    Cell,
    as_text,
    counted,
    kind_of,
    name_key,
    quoted,
    read_number,
)
from xlgmm.tables.table import SAMPLE_ROWS, Grid, Table, as_list, name_columns

_SAMPLE_CELLS = 20_000


def find_table(
    grid: Grid, header: int | None, wanted: Sequence[str], decimal: str | None
) -> tuple[Table, int]:
    """The table, and the index of its header or, without one, of its first row."""
    top = _first_filled(grid, range(grid.height)) if grid.width else None
    if top is None:
        raise XlgmmError(f"{grid.name} is empty; give a file with a column of numbers.")
    bottom = _first_filled(grid, range(grid.height)[::-1]) or 0
    notes = list(grid.notes)
    rows = grid.rows(top, top + max(12, min(SAMPLE_ROWS, _SAMPLE_CELLS // grid.width)))
    head = _Head(rows)
    if header is None:
        found = head.header(wanted)
        at = None if found is None else top + found
    else:
        at = header - grid.first_row if header else None
    if at is not None and not top <= at <= bottom:
        raise XlgmmError(
            f"--header must be 0 for none, or a row of {grid.name} from "
            f"{grid.first_row + top} to {grid.first_row + bottom}."
        )
    first = top + head.title_rows() if at is None else at
    if at is None and header is None:
        _refuse_numeric_header(rows[first - top :], grid.name, grid.first_row + first)
        notes.append(f"{grid.name} has no header, so row {grid.first_row + first} is data.")
    if first > top:
        title = next(as_text(cell) for cell in rows[0] if kind_of(cell) != "empty")
        notes.append(
            f"The table starts at row {grid.first_row + first}; passed over "
            f"{counted(first - top, 'row')} above it, starting with {quoted(title)}."
        )

    start = first if at is None else _first_filled(grid, range(at + 1, bottom + 1)) or bottom + 1
    labels = [""] * grid.width if at is None else list(map(as_text, grid.rows(at, at + 1)[0]))
    positions = [
        column
        for column, label in enumerate(labels)
        if label.strip()
        or _is_filled(as_list(grid.read(column, start, start + 1)))
        or _is_filled(as_list(grid.read(column, start, bottom + 1)))
    ]
    names = name_columns([labels[column] for column in positions], positions)
    table = Table(grid, names, range(start, bottom + 1), grid.name, decimal, notes)
    return table, first


def _is_filled(cells: Sequence[Cell]) -> bool:
    return any(cell is not None and (not isinstance(cell, str) or cell.strip()) for cell in cells)


def _first_filled(grid: Grid, rows: range) -> int | None:
    size = 1
    while rows:
        part, rows, size = rows[:size], rows[size:], min(4 * size, 4096)
        cells = grid.rows(min(part), max(part) + 1)[:: part.step]
        for index, row in zip(part, cells, strict=True):
            if _is_filled(row):
                return index
    return None


class _Head:
    """The first rows of a grid, by the kinds of their cells."""

    def __init__(self, rows: list[tuple[Cell, ...]]) -> None:
        self.rows = rows
        kinds = [list(map(kind_of, row)) for row in rows]
        self.filled = [{i for i, kind in enumerate(row) if kind != "empty"} for row in kinds]
        self.labels = [{i for i, kind in enumerate(row) if kind == "label"} for row in kinds]
        self.numbers = [{i for i, kind in enumerate(row) if kind == "number"} for row in kinds]
        self.values = [
            {i for i, kind in enumerate(row) if kind in ("number", "result")} for row in kinds
        ]
        body = [i for i, values in enumerate(self.values) if values]
        body = body[len(body) // 2 :] or [i for i, filled in enumerate(self.filled) if filled]
        uses = Counter(column for i in body for column in self.filled[i])
        value_uses = Counter(column for i in body for column in self.values[i])
        self.columns = {column for column, count in uses.items() if 2 * count >= len(body)}
        self.numeric = {column for column, count in value_uses.items() if 2 * count > uses[column]}
        self.usual_width = median_high(len(self.filled[i]) for i in body)

    def header(self, wanted: Sequence[str]) -> int | None:
        """The row above the data that names the most columns. It passes over no data."""
        best = None
        records: list[int] = []
        for row in range(len(self.rows)):
            if self._could_be_header(row) and self._are_details(records, row):
                gain = self._coverage(row) - (0 if best is None else self._coverage(best))
                if gain > 0 or (gain == 0 and best is not None and self._starts_anew(best, row)):
                    best = row
            elif self._is_record(row):
                records.append(row)
        keys = set(map(name_key, wanted))
        if keys and (best is None or not self._has_names(best, keys)):
            named = (row for row in range(len(self.rows)) if self._has_names(row, keys))
            # A number is a name only on top of its column, and never further down in the data.
            first = records[0] if records else len(self.rows)
            return next((r for r in named if r <= first or self._is_below_details(r)), best)
        return best

    def title_rows(self) -> int:
        """Without a header: the lone labels on top, set off by an empty row, beside no value."""
        count = 0
        for row, (filled, labels) in enumerate(zip(self.filled, self.labels, strict=True)):
            if len(filled) > 1 or filled != labels or filled & self.numeric:
                return count
            if not filled:
                count = row + 1
        return 0

    def _has_names(self, row: int, keys: set[str]) -> bool:
        names = [name_key(as_text(cell)) for cell in self.rows[row]]
        return keys <= set(names) and any(names[column] in keys for column in self.numeric)

    def _could_be_header(self, row: int) -> bool:
        if not self.values[row]:
            return bool(self.labels[row] & (self.numeric or self.columns))
        are_names = all(as_text(self.rows[row][i]).strip().isdigit() for i in self.numbers[row])
        if self.numbers[row] and not are_names:
            return False
        named = self.labels[row] & self.numeric
        # Years, wavelengths and size classes can be names, beside a label over other numbers.
        return bool(named) and (min(named) < min(self.values[row]) or not self.numbers[row])

    def _coverage(self, row: int) -> int:
        unnamed = self.columns - self.labels[row]
        is_index = unnamed == {min(self.columns, default=0)} and not unnamed & self.filled[row]
        return 2 * len(self.columns) - (0 if is_index else 2 * len(unnamed)) + (not self.columns)

    def _is_record(self, row: int) -> bool:
        filled = self.filled[row]
        is_full = len(filled) >= self.usual_width or min(filled, default=-1) in self.values[row]
        return is_full and 2 * len(self.values[row] & self.numeric) > len(self.numeric)

    def _are_details(self, records: list[int], header: int) -> bool:
        """Whether rows that look like data are only lines such as "Plate, 3" above a header."""
        if not records:
            return True
        if len(records) > 20 or not all(min(self.filled[r]) in self.labels[r] for r in records):
            return False
        if not any(self.values[header + 1 : header + 3]):
            return False
        above = sum(map(bool, self.filled[:header]))
        are_few = len(records) == 1 or 2 * len(records) <= above
        return all(map(self._is_caption, records)) or (are_few and not self.filled[header - 1])

    def _is_below_details(self, header: int) -> bool:
        """Whether every row above starts with a label, as rows of export details do."""
        return not self.numbers[header] and all(
            min(filled) in labels
            for filled, labels in zip(self.filled[:header], self.labels, strict=False)
            if filled
        )

    def _starts_anew(self, earlier: int, row: int) -> bool:
        if self.rows[earlier] == self.rows[row] or not any(self.values[row + 1 : row + 3]):
            return False
        return self._is_caption(earlier) or not all(self.filled[earlier:row])

    def _is_caption(self, row: int) -> bool:
        text = as_text(self.rows[row][min(self.filled[row])]).strip()
        return text.endswith(":") or text.startswith(("# ", "##"))


def _refuse_numeric_header(rows: list[tuple[Cell, ...]], name: str, row_number: int) -> None:
    """Stop at a whole number, such as a year, that stands far from the measurements below it."""
    for first, *rest in zip(*rows, strict=True):
        text = as_text(first).strip()
        if not text.isdecimal():
            continue
        spelled = (read_number(as_text(c), ".") or read_number(as_text(c), ",") for c in rest)
        below = [number.value for number in spelled if number]
        if len(below) >= 4 and float(text) > max(below) + 3 * (max(below) - min(below)):
            raise XlgmmError(
                f"Row {row_number} of {name} has {quoted(text)}, which could be a column's name or "
                f"a value; pass --header {row_number} if it is a name, or --header 0 if not."
            )
