"""One piece of a filled block, worked out for all its cells at once."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.deadline import Deadline, check_time
from xlgmm.sheet.formula import ArrayLiteral, Call, Literal, Name, Node, Operation, Reference
from xlgmm.sheet.functions import FUNCTIONS, Takes
from xlgmm.sheet.functions.logic import branches, chosen_positions
from xlgmm.sheet.functions.table import ELEMENTWISE, SplitNeededError, afford
from xlgmm.sheet.model import Value
from xlgmm.sheet.ranges import RangeReader
from xlgmm.sheet.schedule import Piece
from xlgmm.sheet.scopes import SCOPED, Scopes
from xlgmm.sheet.store import Store
from xlgmm.sheet.trees import POSITIONAL

_BLANK = arrays.single(None)
_COUNT_BLANKS = ("COUNTBLANK", "COUNTIF", "COUNTIFS")


class Evaluator(RangeReader):
    """Results are remembered by the identity of their arguments, so that a subexpression
    which several formulas share is worked out once."""

    def __init__(self, stores: dict[str, Store], deadline: float | None = None) -> None:
        super().__init__(stores)
        self._deadline = deadline

    def fill(self, piece: Piece) -> None:
        """Calculate the piece and put its values in the store.

        One that has no tree or is circular gets its stand-ins. FormulaError says that the values
        ask for something that is not supported.
        """
        filled, store = piece.filled, self._stores[piece.filled.sheet]
        if not filled.tree or filled.is_pending or piece.circular:
            self.stand_in(piece)
            return
        height, width = filled.tile
        with Deadline(self._deadline), np.errstate(all="ignore"):
            check_time()
            for part, result in self.results(piece, filled.tree):
                if result.dtype == np.int64 and not filled.is_copy:
                    result = np.where(arrays.is_empty(result), 0, result)
                if result.size > 1:
                    result = arrays.resized(result[:, :, :height, :width], height, width)
                    result = np.broadcast_to(result, (*part.tiles, height, width))
                    result = result.swapaxes(1, 2).reshape(part.area.shape)
                store.bits[store.window(part.area)] = arrays.boxed(result)

    def stand_in(self, piece: Piece) -> bool:
        """Give a refused piece its stored results, or else #UNKNOWN!. Says if all were stored."""
        stored = None if piece.circular or piece.filled.is_pending else piece.stored
        bits = _BLANK[0, 0] if stored is None else arrays.from_grid(stored)
        is_missing, store = arrays.is_empty(bits), self._stores[piece.filled.sheet]
        unknown = arrays.UNKNOWN.view(np.int64)
        store.bits[store.window(piece.area)] = np.where(is_missing, unknown, bits)
        return not is_missing.any()

    def results(
        self, piece: Piece, tree: Node, bare: bool = False
    ) -> Iterator[tuple[Piece, Array]]:
        """The value of a tree in the piece's cells, in parts as large as can go together."""
        self._stand_at(piece)
        self._entered = piece.filled.block.array is not None
        self._scopes: Scopes | None = None
        try:
            result = self._value(tree, self._entered, bare)
        except SplitNeededError:
            result = None
        if result is not None:
            yield piece, result
        else:
            for half in piece.halves():
                yield from self.results(half, tree, bare)

    def _value(self, node: Node, whole: bool, bare: bool = False) -> Array:
        """With `whole` false, a range is cut to the cell in line with the formula, unless it is
        itself the value of the node and may stand `bare`."""
        if isinstance(node, Reference):
            return self._range(node) if whole or bare else self._intersection(node)
        if isinstance(node, Operation):
            result = self._value(node.arguments[0], whole)
            for sign, argument in zip(node.operators, node.arguments[1:], strict=True):
                result = self._apply(sign, result, self._value(argument, whole))
            return result
        if isinstance(node, Literal):
            return self._constant(node.value)
        if isinstance(node, ArrayLiteral):
            if known := self._memo.get(content := repr(node.rows)):
                return known[0]
            grid = arrays.from_grid(np.array(node.rows, object))
            return self._remember(content, arrays.narrowed(grid)[None, None])
        if isinstance(node, Name) or node.name in SCOPED:
            return self._scoped(node)
        if positions := branches(node.name, len(node.arguments)):
            return self._choice(node, positions, whole, bare)
        return self._call(node, whole)

    def _constant(self, value: Value) -> Array:
        known = self._memo.get(key := (type(value), value))
        return known[0] if known else self._remember(key, arrays.single(value))

    def _scoped(self, node: Node) -> Array:
        """Inside LET and LAMBDA, everything is evaluated as in an array formula."""
        self._scopes = self._scopes or Scopes(self._value, self._apply, self._tiles)
        entered, self._entered = self._entered, True
        try:
            return self._scopes.value(node)
        finally:
            self._entered = entered

    def _choice(self, node: Call, positions: tuple[int, ...], whole: bool, bare: bool) -> Array:
        """IF and its like. A formula that makes one choice takes the shape of that branch."""
        arguments = [
            self._constant(float(n)) if n in positions else self._value(argument, self._entered)
            for n, argument in enumerate(node.arguments)
        ]
        is_one_choice = all(argument.shape[2:] == (1, 1) for argument in arguments)
        taken = self._taken(node.name, arguments) if is_one_choice else positions
        if len(taken) == 1 and is_one_choice and taken[0] in positions:  # every cell takes it
            return self._value(node.arguments[taken[0]], whole or self._entered, bare)
        shapes = set()
        for n in taken:
            if n in positions:
                arguments[n] = self._value(node.arguments[n], whole or self._entered, bare)
            shapes.add(arguments[n].shape[2:])
        if is_one_choice and len(shapes) > 1:
            raise SplitNeededError
        return self._apply(node.name, *arguments)

    def _taken(self, name: str, arguments: list[Array]) -> list[int]:
        key = ("taken", name, *map(id, arguments))
        if known := self._memo.get(key):
            return known[0].tolist()
        taken = np.flatnonzero(np.bincount(chosen_positions(name, arguments).ravel()))
        return self._remember(key, taken, tuple(arguments)).tolist()

    def _call(self, node: Call, whole: bool) -> Array:
        name, given = node.name, node.arguments
        function = FUNCTIONS[name]
        if name in POSITIONAL:
            if not given or isinstance(given[0], Reference):
                return self._position(node, whole)
            value = self._value(given[0], True)
            length = self._constant(float(value.shape[2 if name == "ROWS" else 3]))
            return arrays.keep_errors(length, value) if value.shape[2:] == (1, 1) else length
        if name == "SINGLE":
            return self._value(given[0], False)[:, :, :1, :1]
        arguments: list[Array] = []
        for position, argument in enumerate(given):
            takes = function.takes(position)
            if takes is Takes.CONDITIONAL:
                value = self._value(argument, self._entered or (whole and position > 0))
            elif function.coerces and isinstance(argument, Reference) and all(argument.fixed):
                value = self._content(argument)
            else:
                value = self._value(argument, whole or takes is Takes.ARRAY, takes is Takes.RANGE)
            if function.typed and value.shape[2:] == (1, 1) and not _may_be_cells(argument):
                value = function.typed(value, position)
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
        check_time()
        compute = FUNCTIONS[name].compute
        assert compute
        alike = len({argument.shape for argument in arguments if argument.size > 1}) < 2
        fitted = arguments if alike and name != "MMULT" else _fitted(name, arguments)
        return self._remember(key, compute(*fitted), arguments)


def _may_be_cells(node: Node) -> bool:
    """SUM and its like skip text in cells, but convert text that is typed or calculated."""
    if not isinstance(node, Call):
        return isinstance(node, Reference | Name | ArrayLiteral)
    chosen = (node.arguments[n] for n in branches(node.name, len(node.arguments)))
    return FUNCTIONS[node.name].spills or any(map(_may_be_cells, chosen))


def _fitted(name: str, arguments: tuple[Array, ...]) -> tuple[Array, ...]:
    """Arguments that stand for one value brought to one shape, if the result is affordable."""
    takes = FUNCTIONS[name].takes
    single = [takes(n) in ELEMENTWISE for n in range(len(arguments))]
    down, across, *_ = map(max, *(argument.shape for argument in arguments))
    shapes = [argument.shape[2:] for argument in compress(arguments, single)]
    height, width = map(max, (1, 1), (1, 1), *shapes)
    size = height * width
    if name == "MMULT":
        size = arguments[0].shape[2] * arguments[1].shape[3]
    elif not any(single):
        size = sum(argument[0, 0].size for argument in arguments)
    afford(down * across, size)
    return tuple(
        arrays.resized(argument, height, width) if is_single else argument
        for argument, is_single in zip(arguments, single, strict=True)
    )
