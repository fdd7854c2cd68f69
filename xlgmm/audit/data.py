"""Which typed cells could be the data: lines of numbers that flow into a density."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from xlgmm.audit.cells import Cells, Place
from xlgmm.sheet import arrays
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.formula import Call, Literal, Operation, walk
from xlgmm.sheet.schedule import Filled, Piece

NORMALS = frozenset({"NORM.DIST", "NORMDIST"})
KERNELS = NORMALS | {"EXP", "NORM.S.DIST", "NORMSDIST", "PHI"}
FEWEST_POINTS = 4
_MOST_LINES = 1_000
_UNALIGNED = 10  # from this length on, a line as long as the data is not so by chance


class Line(NamedTuple):
    """Cells that hold a value for each point. `rows` and `columns` index the sheet's store."""

    sheet: str
    rows: Array
    columns: Array

    @property
    def upright(self) -> bool:
        return bool(self.columns[0] == self.columns[-1])

    def place(self, cells: Cells, point: int) -> Place:
        store = cells.stores[self.sheet]
        return Place(self.sheet, store.rows[self.rows[point]], store.columns[self.columns[point]])

    def area(self, cells: Cells) -> Area:
        store = cells.stores[self.sheet]
        top, bottom = (store.rows[end(self.rows)] for end in (np.min, np.max))
        left, right = (store.columns[end(self.columns)] for end in (np.min, np.max))
        return Area(top, left, bottom, right)

    def bits(self, cells: Cells) -> Array:
        return cells.stores[self.sheet].bits[self.rows, self.columns]


@dataclass
class Table:
    """`columns[c]` lists the lines that hold column c: the first, then any typed copies of it."""

    columns: list[list[Line]]
    readers: set[Filled] = field(default_factory=set)
    following: set[Filled] = field(default_factory=set)

    @property
    def n(self) -> int:
        return len(self.columns[0][0].rows)


def has_kernel(filled: Filled) -> bool:
    for node in walk(filled.tree) if filled.tree else ():
        if isinstance(node, Call) and node.name in KERNELS:
            return True
        raised = node.operators[0] == "^" if isinstance(node, Operation) else False
        if isinstance(node, Call | Operation) and (raised or getattr(node, "name", "") == "POWER"):
            base = node.arguments[0]
            if isinstance(base, Literal) and not isinstance(node.arguments[1], Literal):
                return True
    return False


def read_as_numbers(bits: Array) -> Array:
    """Floats for numbers and for text that spells one; NaN for the rest."""
    readable = arrays.is_number(bits) | arrays.is_text(bits)
    return np.where(readable, arrays.numbers(bits), np.nan)


def find_tables(cells: Cells, kernels: set[Filled], hint: tuple[str, Area] | None) -> list[Table]:
    """The candidates: first those that the most densities depend on, then the longest."""
    related = cells.upstream(cells.downstream(kernels))
    reaches = [
        (filled, str(node.sheet), Piece(filled, filled.block.area).reach(node), node.area.size == 1)
        for filled in cells.blocks
        if filled in related
        for node in filled.references
    ]
    reads = {sheet: cells.grid(sheet, 0) for sheet in cells.stores}
    swept = {sheet: cells.grid(sheet, 0) for sheet in cells.stores}
    for _, sheet, area, single in reaches:
        window = cells.stores[sheet].window(area)
        reads[sheet][window] += 1
        swept[sheet][window] |= single
    lines = [line for sheet in reads for line in _lines(cells, sheet, reads[sheet], swept[sheet])]
    lines.sort(key=lambda line: -len(line.rows))
    tables: list[Table] = []
    if hint:
        given = hinted_lines(cells, *hint)
        tables.append(Table([[line] for line in given]))
        taken = {cell for line in given for cell in _cells_of(line)}
        lines = [line for line in lines if taken.isdisjoint(_cells_of(line))]
    for line in lines[:_MOST_LINES]:
        if not any(_join(cells, table, line) for table in tables) and not hint:
            tables.append(Table([[line]]))
    if not hint:
        tables += [grid for table in tables if (grid := _as_one_column(table))]
        tables = [table for table in tables if not _is_counter(cells, table)]
    readers: dict[str, list[tuple[Filled, Area]]] = defaultdict(list)
    for filled, sheet, area, _ in reaches:
        readers[sheet].append((filled, area))
    edges = {sheet: np.array([area for _, area in found]) for sheet, found in readers.items()}
    for table in tables:
        for line in (line for held in table.columns for line in held if line.sheet in edges):
            area, read = line.area(cells), edges[line.sheet]
            touching = (read[:, :2] <= area[2:]).all(axis=1) & (read[:, 2:] >= area[:2]).all(axis=1)
            table.readers.update(readers[line.sheet][n][0] for n in np.flatnonzero(touching))
        table.following = cells.downstream(table.readers)
    return sorted(tables, key=lambda table: -len(table.following & kernels))


def _is_counter(cells: Cells, table: Table) -> bool:
    """Evenly spaced numbers with no counts beside them number the rows or span a chart."""
    steps = np.diff(read_as_numbers(table.columns[0][0].bits(cells)))
    return len(table.columns) == 1 and table.n > 12 and bool(np.allclose(steps, steps[0]))


def _cells_of(line: Line) -> set[tuple[str, int, int]]:
    return {(line.sheet, *at) for at in zip(line.rows.tolist(), line.columns.tolist(), strict=True)}


def hinted_lines(cells: Cells, sheet: str, area: Area) -> list[Line]:
    rows, columns = np.mgrid[cells.stores[sheet].window(area)]
    if rows.shape[0] >= rows.shape[1]:
        rows, columns = rows.T, columns.T
    return [Line(sheet, *line) for line in zip(rows, columns, strict=True)]


def _as_one_column(table: Table) -> Table | None:
    """Neighbouring lines may be one variable, typed as a grid to save room."""
    lines = [held[0] for held in table.columns]
    beside = [line for line in lines if _aligned(line, lines[0])]
    if len(beside) < 2:
        return None
    rows, columns = (
        np.concatenate(part) for part in zip(*(line[1:] for line in beside), strict=True)
    )
    order = np.lexsort((rows, columns))
    return Table([[Line(lines[0].sheet, rows[order], columns[order])]])


def _aligned(line: Line, other: Line) -> bool:
    along = 1 if line.upright else 2
    same_way = line.sheet == other.sheet and line.upright == other.upright
    return same_way and bool(np.isin(other[along], line[along]).mean() > 0.75)


def _join(cells: Cells, table: Table, line: Line) -> bool:
    """Add the line to the table if it is a copy of a column, or another column."""
    first = table.columns[0][0]
    if _aligned(line, first):
        across = np.full(table.n, line.columns[0] if line.upright else line.rows[0])
        line = Line(
            line.sheet, *((first.rows, across) if line.upright else (across, first.columns))
        )
    if len(line.rows) != table.n:
        return False
    values = read_as_numbers(line.bits(cells))
    for held in table.columns:
        original = read_as_numbers(held[0].bits(cells))
        differing = np.count_nonzero((values != original) & ~np.isnan(values + original))
        if differing <= min(2, table.n // 5):
            held.append(line)
            return True
        if np.array_equal(np.sort(values), np.sort(original)):
            order = np.argsort(values)[np.argsort(np.argsort(original))]
            held.append(Line(line.sheet, line.rows[order], line.columns[order]))
            return True
    if _aligned(line, first) or (table.n >= _UNALIGNED and line.upright == first.upright):
        table.columns.append([line])
        return True
    return False


def _lines(cells: Cells, sheet: str, reads: Array, swept: Array) -> list[Line]:
    """Runs of typed numbers that formulas read. A cell belongs to the longer of its two runs."""
    bits, owners = cells.stores[sheet].bits, cells.owners[sheet]
    typed = np.array([not filled.references for filled in cells.blocks] + [True])[owners]
    numeric = typed & (reads > 0)
    numeric[numeric] = ~np.isnan(read_as_numbers(bits[numeric]))
    runs: list[Line] = []
    store, laid_out = cells.stores[sheet], (numeric, typed, reads, swept)
    for upright, grids in enumerate((laid_out, [grid.T for grid in laid_out])):
        # The store leaves out unused rows and columns, so neighbours in it may lie apart.
        skips = np.diff(store.rows if upright else store.columns) > 1
        counts = grids[0].sum(axis=1)
        crossing = grids[0].sum(axis=0).max(initial=0)
        for line in np.flatnonzero(counts >= FEWEST_POINTS).tolist():
            if len(runs) > 64 and counts[line] < crossing:
                continue  # the rows of a long table
            for first, last in _runs(skips, *(grid[line] for grid in grids)):
                along, across = np.arange(first, last + 1), np.full(last - first + 1, line)
                runs.append(Line(sheet, *((along, across) if upright else (across, along))))
    lines = []
    free = np.ones(bits.shape, bool)
    for run in sorted(runs, key=lambda run: (-len(run.rows), not run.upright)):
        if free[run.rows, run.columns].all():
            free[run.rows, run.columns] = False
            lines.append(run)
    return lines


def _runs(
    skips: Array, numeric: Array, typed: Array, reads: Array, swept: Array
) -> list[tuple[int, int]]:
    """A run goes on across blanks that the formulas read as they read its numbers."""
    at = np.flatnonzero(numeric)
    breaks = np.flatnonzero((np.diff(at) > 1) | skips[at[:-1]])
    runs: list[tuple[int, int]] = []
    for first, last in zip(at[np.r_[0, breaks + 1]], at[np.r_[breaks, -1]], strict=True):
        if runs:
            gap = slice(runs[-1][1], first + 1)
            likeness = 1.2 if skips[gap.start : first].any() else 2
            if typed[gap].all() and likeness * reads[gap].min() > reads[gap].max():
                first = runs.pop()[0]
        runs.append((int(first), int(last)))
    spare = typed & ~numeric & (reads > 0)
    spare[-1] = False
    extended = []
    for first, last in runs:
        if numeric[first : last + 1].sum() >= FEWEST_POINTS:
            like = spare & (2 * reads > reads[last])
            end = last + int(np.argmin(like[last + 1 :]))
            start = first - int(np.argmin(np.r_[(like & (swept > 0))[:first][::-1], False]))
            extended.append((start, end))
    return extended
