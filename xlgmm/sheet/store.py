"""One sheet's values. Only rows and columns that hold something take up room."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import EMPTY, Array, from_grid
from xlgmm.sheet.model import Constants, Sheet
from xlgmm.sheet.strings import Lease

MAX_GRID = 60_000_000


def _covered(spans: Iterable[tuple[int, int]]) -> list[int]:
    lines: list[int] = []
    for first, last in sorted(set(spans)):
        lines.extend(range(max(first, lines[-1] + 1) if lines else first, last + 1))
    return lines


class Store:
    """`bits` holds boxed values, with one more row and column that stand for all empty ones."""

    def __init__(self, sheet: Sheet) -> None:
        self._lease = Lease()
        self.rows = _covered((block.area.top, block.area.bottom) for block in sheet.blocks)
        self.columns = _covered((block.area.left, block.area.right) for block in sheet.blocks)
        if len(self.rows) * len(self.columns) > MAX_GRID:
            raise XlgmmError(
                f"The rows and columns in use on sheet {sheet.name} cross in more than "
                f"{MAX_GRID:,} cells; move unrelated work to another sheet."
            )
        self.bits = np.full((len(self.rows) + 1, len(self.columns) + 1), EMPTY, np.int64, "F")
        for block in sheet.blocks:
            if isinstance(block, Constants):
                self.bits[self.window(block.area)] = from_grid(block.values)

    def window(self, area: Area) -> tuple[slice, slice]:
        """Where the used rows and columns of an area lie, in `bits` or a grid of its shape."""
        top, left, bottom, right = area
        return (
            slice(bisect_left(self.rows, top), bisect_right(self.rows, bottom)),
            slice(bisect_left(self.columns, left), bisect_right(self.columns, right)),
        )

    def read(self, area: Area, grid: Array | None = None) -> Array:
        """An area of `bits`, or of another grid that is laid out like it."""
        grid = self.bits if grid is None else grid
        rows, columns = self.window(area)
        content = grid[rows, columns]
        if content.shape == area.shape:
            return content
        whole = np.full(area.shape, grid[-1, -1], order="F")
        down = np.array(self.rows[rows], int) - area.top
        whole[down[:, None], np.array(self.columns[columns], int) - area.left] = content
        return whole


class Overlay:
    """A mark for each cell of the stores. A sheet takes up room only once it is asked about."""

    def __init__(self, stores: dict[str, Store], initial: np.generic = np.False_) -> None:
        self._stores, self._initial = stores, initial
        self._grids: dict[str, Array] = {}

    def _grid(self, sheet: str) -> Array:
        if sheet not in self._grids:
            self._grids[sheet] = np.full_like(
                self._stores[sheet].bits, self._initial, self._initial.dtype
            )
        return self._grids[sheet]

    def cells(self, sheet: str, area: Area) -> Array:
        """A view of the marks of the area's used rows and columns."""
        return self._grid(sheet)[self._stores[sheet].window(area)]

    def read(self, sheet: str, area: Area) -> Array:
        return self._stores[sheet].read(area, self._grid(sheet))

    def mark(self, places: Iterable[tuple[str, Area]], value: bool = True) -> None:
        for place in places:
            self.cells(*place)[...] = value

    def column_runs(self, sheet: str) -> Iterator[Area]:
        """The marked cells, as runs of neighbours down each column."""
        store, grid = self._stores[sheet], self._grid(sheet)
        for place, column in enumerate(store.columns):
            rows = np.array(store.rows)[grid[:-1, place]]
            for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if rows.size else ():
                yield Area(int(run[0]), column, int(run[-1]), column)

    def touches(self, places: Iterable[tuple[str, Area]]) -> bool:
        return any(self.cells(*place).any() for place in places)
