"""One piece of a filled block, worked out for all its cells at once."""

from itertools import compress

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xlgmm.sheet import arrays
from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS, Area
from xlgmm.sheet.arrays import NA, VALUE, Array
from xlgmm.sheet.formula import (
    ArrayLiteral,
    Call,
    FormulaError,
    Literal,
    Node,
    Operation,
    Reference,
)
from xlgmm.sheet.functions import FUNCTIONS, Takes
from xlgmm.sheet.functions.logic import truth
from xlgmm.sheet.schedule import POSITIONAL, Piece
from xlgmm.sheet.store import Store

MAX_RANGE = 20_000_000
_AT_ONCE = 4_000_000
_MEMO_BYTES = 96_000_000
_MEMO_ENTRIES = 4_000
_ZERO = np.zeros((1, 1, 1, 1))
_BLANK = np.full((1, 1, 1, 1), arrays.EMPTY)
_COUNT_BLANKS = ("COUNTBLANK", "COUNTIF", "COUNTIFS")


class _SplitNeededError(Exception):
    """The piece's cells differ in the shape of a value, or together they are too large."""


class Evaluator:
    """Results are remembered by the identity of their arguments, so that a subexpression
    which several formulas share is worked out once."""

    def __init__(self, stores: dict[str, Store]) -> None:
        self._stores = stores
        self._last_row = max(
            (max(store.rows[-1:], default=0) for store in stores.values()), default=0
        )
        self._last_column = max((max(s.columns, default=0) for s in stores.values()), default=0)
        self._memo: dict[object, tuple[Array, tuple[Array, ...]]] = {}
        self._held = 0

    def fill(self, piece: Piece) -> None:
        """Calculate the piece and put its values in the store."""
        filled = piece.filled
        assert filled.tree
        height, width = self._tile = filled.tile
        self._piece, self._entered = piece, filled.block.array is not None
        down, across = self._tiles = piece.area.shape[0] // height, piece.area.shape[1] // width
        self._shift = (
            piece.area.top - filled.block.area.top,
            piece.area.left - filled.block.area.left,
        )
        try:
            result = self._value(filled.tree, self._entered)
        except _SplitNeededError:
            top, left, bottom, right = piece.area
            row, column = top + down // 2 * height, left + across // 2 * width
            halves = [Area(top, left, row - 1, right), Area(row, left, bottom, right)]
            if across > down:
                halves = [Area(top, left, bottom, column - 1), Area(top, column, bottom, right)]
            for half in halves:
                self.fill(Piece(filled, half))
            return
        result = _resized(result[:, :, :height, :width], height, width)
        if result.dtype == np.int64:
            result = np.where(arrays.is_empty(result), 0, result)
        if result.size > 1:
            result = np.broadcast_to(result, (down, across, height, width))
            result = result.swapaxes(1, 2).reshape(piece.area.shape)
        store = self._stores[filled.sheet]
        store.bits[store.window(piece.area)] = arrays.boxed(result)

    def _remember(self, key: object, result: Array, arguments: tuple[Array, ...] = ()) -> Array:
        self._held += result.nbytes
        if self._held > _MEMO_BYTES or len(self._memo) > _MEMO_ENTRIES:
            self._memo.clear()
            self._held = result.nbytes
        self._memo[key] = result, arguments  # holding the arguments keeps their ids unique
        return result

    def _value(self, node: Node, whole: bool) -> Array:
        """With `whole` false, a range is cut to the cell in line with the formula."""
        if isinstance(node, Reference):
            return self._range(node) if whole else self._intersection(node)
        if isinstance(node, Operation):
            result = self._value(node.arguments[0], whole)
            for sign, argument in zip(node.operators, node.arguments[1:], strict=True):
                result = self._apply(sign, result, self._value(argument, whole))
            return result
        if isinstance(node, Call):
            return self._call(node, whole)
        if isinstance(node, Literal):
            key = type(node.value), node.value
            if known := self._memo.get(key):
                return known[0]
            return self._remember(key, arrays.narrowed(np.array([[[[arrays.bits_of(key[1])]]]])))
        assert isinstance(node, ArrayLiteral)
        if known := self._memo.get(content := repr(node.rows)):
            return known[0]
        grid = arrays.from_grid(np.array(node.rows, object))
        return self._remember(content, arrays.narrowed(grid)[None, None])

    def _call(self, node: Call, whole: bool) -> Array:
        name, given = node.name, node.arguments
        function = FUNCTIONS[name]
        if name in POSITIONAL:
            return self._position(node, whole)
        if name == "SINGLE":
            return self._value(given[0], False)[:, :, :1, :1]
        arguments: list[Array] = []
        for position, argument in enumerate(given):
            takes = function.takes(position)
            is_range = isinstance(argument, Reference)
            if name == "IF" and position and arguments[0].size == 1:
                # With one condition, only the branch that is taken needs working out.
                condition = truth(arguments[0]).item()
                if condition == condition and bool(condition) != (position == 1):
                    arguments.append(_ZERO)
                    continue
            if takes is Takes.CONDITIONAL:
                value = self._value(argument, self._entered or (whole and position > 0))
            elif function.coerces and isinstance(argument, Reference) and all(argument.fixed):
                value = self._content(argument)
            else:
                is_whole = takes is Takes.ARRAY or (takes is Takes.RANGE and is_range)
                value = self._value(argument, whole or is_whole)
            is_typed = not is_range and not (
                isinstance(argument, Call) and argument.name == "INDEX"
            )
            if function.coerces and is_typed and value.shape[2:] == (1, 1):
                value = arrays.numbers(value)
            arguments.append(value)
        result = self._apply(name, *arguments)
        if name in _COUNT_BLANKS and isinstance(given[0], Reference):
            # A whole column was read only as far as its content, but its other cells count too.
            unread = max(given[0].area.size - arguments[0][0, 0].size, 0)
            if MAX_ROWS in given[0].area.shape or MAX_COLUMNS in given[0].area.shape:
                blanks = [item if n % 2 else _BLANK for n, item in enumerate(arguments)]
                return result + unread * self._apply(name, *blanks)
        return result

    def _apply(self, name: str, *arguments: Array) -> Array:
        key = (name, *map(id, arguments))
        if known := self._memo.get(key):
            return known[0]
        compute = FUNCTIONS[name].compute
        assert compute
        alike = len({argument.shape for argument in arguments if argument.size > 1}) < 2
        fitted = arguments if alike and name != "MMULT" else self._fitted(name, arguments)
        return self._remember(key, compute(*fitted), arguments)

    def _fitted(self, name: str, arguments: tuple[Array, ...]) -> tuple[Array, ...]:
        """Arguments that stand for one value brought to one shape, if the result is affordable."""
        takes = FUNCTIONS[name].takes
        single = [takes(n) in (Takes.VALUE, Takes.CONDITIONAL) for n in range(len(arguments))]
        down, across, *_ = map(max, *(argument.shape for argument in arguments))
        shapes = [argument.shape[2:] for argument in compress(arguments, single)]
        height, width = map(max, (1, 1), (1, 1), *shapes)
        size = height * width
        if name == "MMULT":
            size = arguments[0].shape[2] * arguments[1].shape[3]
        elif name == "MATCH" or name.endswith("LOOKUP"):
            size *= arguments[1][0, 0].size
        elif not any(single):
            size = sum(argument[0, 0].size for argument in arguments)
        self._afford(down * across, size)
        return tuple(
            _resized(argument, height, width) if is_single else argument
            for argument, is_single in zip(arguments, single, strict=True)
        )

    def _afford(self, formulas: int, size: int) -> None:
        if formulas > 1 and formulas * size > _AT_ONCE:
            raise _SplitNeededError
        if size > MAX_RANGE:
            raise FormulaError(f"a range or an array spans more than {MAX_RANGE:,} cells")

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
            raise _SplitNeededError
        down, across = 1 if fixed[0] else down, 1 if fixed[1] else across
        key = node.sheet, first, down, across, self._tile if down * across > 1 else None
        if known := self._memo.get(key):
            return known[0]
        height, width = first.shape
        height = self._last_row + 1 if height == MAX_ROWS else height
        width = self._last_column + 1 if width == MAX_COLUMNS else width
        self._afford(down * across, height * width)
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
            raise _SplitNeededError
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
        if not isinstance(target, Reference):
            if node.name in ("ROW", "COLUMN"):
                raise FormulaError(f"{node.name} of anything but a plain range is not supported")
            return _ZERO + self._value(target, True).shape[2 + axis]
        steps = self._shift[axis] + np.arange(self._tiles[axis]) * self._tile[axis]
        first, last = (
            target.area[edge] + steps * (not target.fixed[edge]) for edge in (axis, axis + 2)
        )
        lengths = np.abs(last - first) + 1.0
        if node.name.endswith("S"):
            result = lengths[:, None]
        elif whole and np.ptp(lengths):
            raise _SplitNeededError
        else:
            self._afford(len(steps), int(lengths[0]) if whole else 1)
            result = np.minimum(first, last)[:, None] + np.arange(lengths[0] if whole else 1) + 1.0
        return result[None, :, None, :] if axis else result[:, None, :, None]


def _resized(array: Array, height: int, width: int) -> Array:
    """Excel repeats a single row or column, and pads any other short array with #N/A."""
    rows, columns = array.shape[2:]
    if rows in (1, height) and columns in (1, width):
        return array
    padding = (0, 0 if rows == 1 else height - rows), (0, 0 if columns == 1 else width - columns)
    padded = np.pad(
        arrays.boxed(array), ((0, 0), (0, 0), *padding), constant_values=NA.view(np.int64)
    )
    return arrays.narrowed(padded)
