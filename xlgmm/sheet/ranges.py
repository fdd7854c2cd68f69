"""What a formula's references hold, for all the cells of a piece at once."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xlgmm.sheet import arrays
from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS, Area
from xlgmm.sheet.arrays import VALUE, Array
from xlgmm.sheet.formula import Call, Reference
from xlgmm.sheet.functions.table import SplitNeededError, afford
from xlgmm.sheet.schedule import Piece
from xlgmm.sheet.store import Store

_MEMO_BYTES = 96_000_000
_MEMO_ENTRIES = 4_000


class RangeReader:
    """Gives the very same array for the same cells, so a cell must not change once it is read."""

    def __init__(self, stores: dict[str, Store]) -> None:
        self._stores = stores
        self._last_row = max(
            (max(store.rows[-1:], default=0) for store in stores.values()), default=0
        )
        self._last_column = max((max(s.columns, default=0) for s in stores.values()), default=0)
        self._memo: dict[object, tuple[Array, tuple[Array, ...]]] = {}
        self._held = 0

    def _stand_at(self, piece: Piece) -> None:
        origin = piece.filled.block.area
        self._piece, self._tile, self._tiles = piece, piece.filled.tile, piece.tiles
        self._shift = piece.area.top - origin.top, piece.area.left - origin.left

    def _remember(self, key: object, result: Array, arguments: tuple[Array, ...] = ()) -> Array:
        self._held += result.nbytes
        if self._held > _MEMO_BYTES or len(self._memo) > _MEMO_ENTRIES:
            self._memo.clear()
            self._held = result.nbytes
        self._memo[key] = result, arguments  # holding the arguments keeps their ids unique
        return result

    def _content(self, node: Reference) -> Array:
        """A fixed range without its empty rows and columns, for functions that skip them."""
        key = "content", node.sheet, node.area
        if known := self._memo.get(key):
            return known[0]
        store = self._stores[str(node.sheet)]
        content = store.bits[store.window(node.area)]
        content = content if content.size else store.bits[-1:, -1:]
        return self._remember(key, arrays.narrowed(content)[None, None])

    def _range(self, node: Reference) -> Array:
        first = node.moved(*self._shift)
        (down, across), fixed = self._tiles, node.fixed
        if (down > 1 and fixed[0] != fixed[2]) or (across > 1 and fixed[1] != fixed[3]):
            raise SplitNeededError
        down, across = 1 if fixed[0] else down, 1 if fixed[1] else across
        key = node.sheet, first, down, across, self._tile if down * across > 1 else None
        if known := self._memo.get(key):
            return known[0]
        height, width = first.shape
        height = self._last_row + 1 if height == MAX_ROWS else height
        width = self._last_column + 1 if width == MAX_COLUMNS else width
        afford(down * across, height * width)
        rows, columns = height + (down - 1) * self._tile[0], width + (across - 1) * self._tile[1]
        store = self._stores[str(node.sheet)]
        cells = arrays.narrowed(store.read(Area.at(first.top, first.left, rows, columns)))
        if down * across == 1:
            return self._remember(key, cells[None, None])
        if height * width == 1:
            windows = cells[:, :, None, None]
        else:
            windows = sliding_window_view(cells, (height, width))
        return self._remember(key, windows[:: self._tile[0], :: self._tile[1]])

    def _intersection(self, node: Reference) -> Array:
        top, left, bottom, right = node.area
        if top == bottom and left == right and node.fixed[:2] == node.fixed[2:]:
            return self._range(node)
        own, tiles = self._piece.area, self._tiles
        if tiles != (1, 1) and not all(node.fixed):
            raise SplitNeededError
        top, left, bottom, right = node.moved(*self._shift)
        rows = np.arange(own.top, own.top + tiles[0]) if top < bottom else np.array([top])
        columns = np.arange(own.left, own.left + tiles[1]) if left < right else np.array([left])
        line = Area(int(rows[0]), int(columns[0]), int(rows[-1]), int(columns[-1]))
        inside = (
            ((rows >= top) & (rows <= bottom))[:, None] & (columns >= left) & (columns <= right)
        )
        cells = self._stores[str(node.sheet)].read(line)
        return arrays.choose(inside, cells, np.array(VALUE))[:, :, None, None]

    def _position(self, node: Call, whole: bool) -> Array:
        axis = int(node.name.startswith("COLUMN"))
        own = Area.at(*self._piece.filled.block.area[:2], *self._tile)
        target = node.arguments[0] if node.arguments else Reference(None, own, (False,) * 4, (0, 0))
        assert isinstance(target, Reference)
        steps = self._shift[axis] + np.arange(self._tiles[axis]) * self._tile[axis]
        first, last = (
            target.area[edge] + steps * (not target.fixed[edge]) for edge in (axis, axis + 2)
        )
        lengths = np.abs(last - first) + 1.0
        if node.name.endswith("S"):
            result = lengths[:, None]
        elif whole and np.ptp(lengths):
            raise SplitNeededError
        else:
            afford(len(steps), int(lengths[0]) if whole else 1)
            result = np.minimum(first, last)[:, None] + np.arange(lengths[0] if whole else 1) + 1.0
        return result[None, :, None, :] if axis else result[:, None, :, None]
