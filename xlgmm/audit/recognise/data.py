"""Which cells could be the data: lines of numbers that formulas read on the way to a bell."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xlgmm.audit.calculate.graph import Graph
from xlgmm.audit.calculate.world import World
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.textbook import Points
from xlgmm.sheet import arrays
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.schedule import Piece

FEWEST_POINTS = 4
_MOST_LINES, _LONG_ROW = 2_000, 40
_MOST_MISCOPIED = 2
_FAINT = 4  # a cell that is read so many times less than its line's most read is not in the line

Transform = Callable[[Array], Array]
TRANSFORMS: tuple[Transform, ...] = (np.positive, np.log, np.log10, np.log2)


@dataclass(frozen=True, eq=False)
class Line:
    """Cells down a column or along a row, without those that are blank."""

    places: list[Place]
    values: Array

    @property
    def is_upright(self) -> bool:
        return self.places[0].column == self.places[-1].column

    @property
    def area(self) -> Area:
        rows, columns = zip(self.places[0][1:], self.places[-1][1:], strict=True)
        return Area(min(rows), min(columns), max(rows), max(columns))


@dataclass(eq=False)
class Column:
    """One variable: its first line, and the lines that repeat it, in any order."""

    line: Line
    copies: list[Line] = field(default_factory=list)

    @property
    def lines(self) -> list[Line]:
        return [self.line, *self.copies]

    @property
    def ranges(self) -> list[tuple[str, Area]]:
        return [(line.places[0].sheet, line.area) for line in self.lines]

    @cached_property
    def places(self) -> list[Place]:
        """A cell for each point. A long table may repeat all the points for each cluster."""
        values = self.line.values
        distinct, firsts, counts = np.unique(values, return_index=True, return_counts=True)
        if (times := math.gcd(*counts.tolist())) == 1 or len(distinct) < FEWEST_POINTS:
            return self.line.places
        return [self.line.places[at] for at in np.sort(firsts.repeat(counts // times)).tolist()]

    @cached_property
    def sorted(self) -> Array:
        by_place = dict(zip(self.line.places, self.line.values.tolist(), strict=True))
        return np.sort([by_place[place] for place in self.places])


class Table(NamedTuple):
    """One way to read the data. Formulas may take the logarithm of a cell as they use it."""

    columns: tuple[Column, ...]
    counts: Column | None = None
    transform: Transform = np.positive
    bin: tuple[float, float] | None = None

    @property
    def n(self) -> int:
        return len(self.columns[0].places)

    def points(self, world: World) -> Points:
        x = np.column_stack([_read(world, column.places) for column in self.columns])
        counts = _read(world, self.counts.places) if self.counts else np.ones(len(x))
        return Points(self.transform(x), counts, self.bin)


def _read(world: World, places: list[Place]) -> Array:
    return as_numbers(world.numbers(places).view(np.int64))


def as_numbers(bits: Array) -> Array:
    """Floats for numbers and for text that spells one, and NaN for the rest."""
    readable = arrays.is_number(bits) | arrays.is_text(bits)
    return np.where(readable, arrays.numbers(bits), np.nan)


def columns_in(graph: Graph, related: set[int], early: set[int]) -> list[Column]:
    """Typed lines that the `related` pieces read, and such lines as `early` pieces calculate."""
    lines = [line for sheet in graph.cells.sheets for line in _lines(graph, sheet, related, early)]
    owners = {line: graph.cells.owner(line.places[len(line.places) // 2]) for line in lines}
    depths = {line: 0 if at is None else graph.depth[at] for line, at in owners.items()}
    columns: list[Column] = []
    for line in sorted(lines, key=lambda line: (depths[line], -len(line.places)))[:_MOST_LINES]:
        own = Column(line)
        same = next((column for column in columns if _is_copy(own, column)), None)
        if same and not _is_cleaned(graph, same, owners[line]):
            same.copies.append(line)
        else:
            columns = [column for column in columns if column is not same] + [own]
    return columns


def _is_cleaned(graph: Graph, column: Column, by: int | None) -> bool:
    has_text = np.isnan(graph.cells.actual.numbers(column.line.places)).any()
    return bool(has_text and by is not None and not graph.is_link(by))


def _is_copy(one: Column, other: Column) -> bool:
    """A few values may differ, since that is a slip to be found."""
    ours, theirs = one.line.values, other.sorted
    first = other.line.values
    if any(np.array_equal(a[1:], b[:-1]) for a, b in ((ours, first), (first, ours))):
        return False  # the two edges of a histogram's bins
    few = min(_MOST_MISCOPIED, len(theirs) // 5)
    times = max(1, round(len(ours) / len(theirs)))
    if abs(len(ours) - times * len(theirs)) > few or not theirs[0] <= np.median(ours) <= theirs[-1]:
        return False
    if (
        np.count_nonzero(~np.isin(ours, theirs)) > few
        or np.count_nonzero(~np.isin(theirs, ours)) > few
    ):
        return False
    both = np.unique(np.r_[ours, theirs])
    counts = [
        np.bincount(np.searchsorted(both, own), minlength=len(both)) for own in (ours, theirs)
    ]
    return bool(np.abs(counts[0] - times * counts[1]).sum() <= 2 * few)


def _lines(graph: Graph, sheet: str, related: set[int], early: set[int]) -> Iterator[Line]:
    cells, store = graph.cells, graph.cells.actual.stores[sheet]
    read, sweeps = cells.grid(sheet, 0), [cells.grid(sheet, 0), cells.grid(sheet, 0)]
    for filled in {graph.pieces[number].filled for number in related}:
        for node in (node for node in filled.references if node.sheet == sheet):
            area = Piece(filled, filled.block.area).reach(node)
            read[window := store.window(area)] += 1
            for axis, length in enumerate(area.shape):
                sweeps[axis][window] += length >= FEWEST_POINTS - 1
    is_early = np.zeros(len(graph.pieces) + 1, bool)
    is_early[[*early, -1]] = True
    owners, values = cells.owners[sheet], np.full(read.shape, np.nan)
    wanted = is_early[owners] & (read > 0)
    values[wanted] = as_numbers(store.bits[wanted])
    is_number = ~np.isnan(values)
    # The rows of a tall table are not lines of their own.
    fewest = FEWEST_POINTS, np.clip(is_number.sum(axis=0).max() / 4, FEWEST_POINTS, _LONG_ROW)
    # A cell that lies in a line both ways belongs to the longer.
    runs = [
        (axis, across, along)
        for axis in (0, 1)
        for across in np.flatnonzero(is_number.sum(axis=axis) >= fewest[axis]).tolist()
        for along in _runs(
            store.columns if axis else store.rows,
            *(
                np.asarray(grid.take(across, 1 - axis))
                for grid in (is_number, wanted, read, sweeps[axis], owners < 0)
            ),
        )
    ]
    for axis, across, along in sorted(runs, key=lambda run: -len(run[2])):
        at = (across, along) if axis else (along, across)
        if is_number[at].all() and len(np.unique(values[at])) > 1:
            is_number[at] = False
            rows, columns = (np.broadcast_to(part, along.shape).tolist() for part in at)
            spots = zip(rows, columns, strict=True)
            yield Line(
                [Place(sheet, store.rows[r], store.columns[c]) for r, c in spots], values[at]
            )


def _runs(
    positions: list[int],
    is_number: Array,
    is_early: Array,
    read: Array,
    swept: Array,
    is_typed: Array,
) -> Iterator[Array]:
    """Along one row or column. A run goes on across blanks that are read as its numbers are."""
    strength = swept if swept[is_number].any() else read
    is_open = is_early & (_FAINT * strength >= strength[is_number].max()) | (
        is_number & (strength > 0)
    )
    is_open[1:-1] |= is_number[1:-1] & is_open[:-2] & is_open[2:]
    at = np.flatnonzero(is_open[:-1])
    is_break = (np.diff(at) > 1) | (
        (np.diff(np.take(positions, at)) > 1) & (swept[at[1:]] != swept[at[:-1]])
    )
    is_break |= np.diff(np.take(positions, at)) > 3
    for first, end in pairwise([0, *(np.flatnonzero(is_break) + 1).tolist(), len(at)]):
        run = at[first:end][is_number[at[first:end]]]
        if len(run) >= FEWEST_POINTS:
            is_usual = _FAINT * strength[run] >= np.median(strength[run])
            # Formulas may count on from a typed first value. Those under typed values sum them up.
            is_usual &= (is_typed[run] == (is_typed[run].mean() > 0.5)) | (
                is_typed[run]
                & (run == run[0])
                & (swept[run] >= swept[run[1]] - 1)
                & (swept[run] > 0)
            )
            ends = np.flatnonzero(is_usual)
            if len(ends) >= FEWEST_POINTS:
                yield run[ends[0] : ends[-1] + 1]


def hinted(world: World, sheet: str, area: Area) -> list[Column]:
    """The columns of a rectangle, or its rows if it is wider than tall."""
    store = world.stores[sheet]
    rows, columns = (
        used[span]
        for used, span in zip((store.rows, store.columns), store.window(area), strict=True)
    )
    grid = [[Place(sheet, row, column) for column in columns] for row in rows]
    lines = map(list, zip(*grid, strict=True)) if len(rows) >= len(columns) else grid
    numbered = (
        [p for p, v in zip(line, _read(world, line), strict=True) if v == v] for line in lines
    )
    return [
        Column(Line(line, _read(world, line))) for line in numbered if len(line) >= FEWEST_POINTS
    ]


def as_grid(columns: list[Column]) -> Column:
    """Neighbouring lines may be one variable, typed as a grid to save room."""
    lines = sorted((column.line for column in columns), key=lambda line: line.places[0])
    places = [place for line in lines for place in line.places]
    return Column(Line(places, np.concatenate([line.values for line in lines])))
