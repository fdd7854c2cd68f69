"""Arrays of program nodes, and the algebra that Excel's functions do on them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from xlgmm.audit.program import LITERAL, MIXED, SUM, Node, Program
from xlgmm.audit.world import Layout, World
from xlgmm.sheet import arrays

NO_POINT, EVERY_POINT = -1, -2
MAX_ITEMS = 20_000
_ON_MATRICES = ("MMULT", "TRANSPOSE", "MINVERSE")

Item = tuple[Node, int]
"""A node, and the point whose value of it is meant."""


class TooIntricateError(Exception):
    """An array that cannot be followed point by point."""


class Matrix(NamedTuple):
    """If `axis` is not None, that axis has one entry, which stands for all the points in `mask`.

    Point p then lies at position p + offset.
    """

    rows: list[list[Item]]
    axis: int | None = None
    mask: int = 0
    offset: int = 0

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @property
    def items(self) -> list[Item]:
        return [item for row in self.rows for item in row]

    def transposed(self) -> "Matrix":
        rows = [list(column) for column in zip(*self.rows, strict=True)]
        return self._replace(rows=rows, axis=None if self.axis is None else 1 - self.axis)


Symbol = Item | Matrix


def as_matrix(symbol: Symbol) -> Matrix:
    return symbol if isinstance(symbol, Matrix) else Matrix([[symbol]])


def simplest(matrix: Matrix) -> Symbol:
    return matrix.rows[0][0] if matrix.axis is None and matrix.shape == (1, 1) else matrix


def summand(node: Node) -> Node:
    """What a term of a sum over the points adds up. It may be a subtotal, or a running one."""
    if node.core.op == SUM and node.core.data is not None:
        return node.core.args[0]
    return node.args[0] if node.vector and node.is_copy and len(node.places) == 1 else node


class Algebra:
    """A mask has a bit for each point, and one more for numbers that belong to no point."""

    def __init__(self, program: Program, actual: World, needed: int) -> None:
        self.program, self.actual = program, actual
        self.n, self.needed = actual.size, needed
        self.arrays: dict[str, Symbol] = {}
        self.stray = 1 << self.n
        self.mixings = 0
        self.subtotals: set[Node] = set()
        self._done: dict[object, tuple[Symbol, list[Symbol]]] = {}

    def operate(self, name: str, symbols: list[Symbol]) -> Symbol:
        """An operator or a matrix function, worked out once for the same arrays."""
        if name not in _ON_MATRICES and Matrix not in map(type, symbols):
            return self.apply(name, symbols)  # type: ignore[arg-type]
        key = name, *[id(symbol) if type(symbol) is Matrix else symbol for symbol in symbols]
        if key not in self._done:
            first = as_matrix(symbols[0])
            if name == "MMULT":
                result = self._product(first, as_matrix(symbols[1]))
            elif name == "TRANSPOSE":
                result = simplest(first.transposed())
            elif name == "MINVERSE":
                size = range(len(first.rows))
                result = simplest(
                    Matrix([[self.call(name, symbols, r, c) for c in size] for r in size])
                )
            else:
                result = self.each(partial(self.apply, name), symbols)
            self._done[key] = result, symbols  # holding the arrays keeps their ids unique
        return self._done[key][0]

    def constant(self, item: Item) -> Item:
        """The value that the item has on the sheet, cut loose from its point."""
        bits = arrays.boxed(self.actual.value(item[0])).ravel()
        return self.program.node(LITERAL, (), int(bits[item[1] if len(bits) > 1 else 0])), NO_POINT

    def apply(self, op: str, items: Iterable[Item], layout: Layout | None = None) -> Item:
        items = list(items)
        points = {point for _, point in items} - {NO_POINT}
        if len(points) > 1:
            if EVERY_POINT in points or not any(node.level for node, _ in items):
                self.mixings += 1
            if EVERY_POINT in points or (layout and not any(node.level for node, _ in items)):
                loose = [self.constant(i) if i[1] >= 0 and not i[0].level else i for i in items]
                if loose != items:
                    return self.apply(op, loose, layout)
            first = next(point for _, point in items if point != NO_POINT)
            node = self.program.node(MIXED, tuple(node for node, _ in items), op)
            return node, EVERY_POINT if EVERY_POINT in points else first
        node = self.program.node(op, tuple([node for node, _ in items]), layout)
        if points:
            return node, points.pop()
        if all(argument.op == LITERAL for argument in node.args):
            return self.constant((node, NO_POINT))
        return node, NO_POINT

    def spelled_out(self, matrix: Matrix) -> Matrix:
        if matrix.axis is None:
            return matrix
        if matrix.axis == 1:
            return self.spelled_out(matrix.transposed()).transposed()
        if self.n * matrix.shape[1] > MAX_ITEMS:
            raise TooIntricateError
        points = [point for point in range(self.n) if matrix.mask >> point & 1]
        return Matrix(
            [[(node, p if node.vector else NO_POINT) for node, _ in matrix.rows[0]] for p in points]
        )

    def each(self, combine: Callable[[list[Item]], Item], symbols: list[Symbol]) -> Symbol:
        """Combine arrays cell by cell, repeating single rows and columns as Excel does."""
        if not any(isinstance(symbol, Matrix) for symbol in symbols):
            return combine(symbols)  # type: ignore[arg-type]
        matrices = [as_matrix(symbol) for symbol in symbols]
        spanning = [matrix for matrix in matrices if matrix.axis is not None]
        axis, mask, offset = spanning[0][1:] if spanning else (None, 0, 0)
        if axis is not None and any(
            matrix.shape[axis] > 1 or matrix.axis == 1 - axis for matrix in matrices
        ):
            return self.each(combine, [self.spelled_out(matrix) for matrix in matrices])
        for matrix in spanning[1:]:
            mask &= matrix.mask
        height, width = (max(matrix.shape[side] for matrix in matrices) for side in (0, 1))
        if height * width > MAX_ITEMS:
            raise TooIntricateError
        rows = [
            [
                combine([self.at(matrix, row, column) for matrix in matrices])
                for column in range(width)
            ]
            for row in range(height)
        ]
        return Matrix(rows, axis, mask, offset)

    def at(self, matrix: Matrix, row: int, column: int) -> Item:
        height, width = matrix.shape
        if 1 < height <= row or 1 < width <= column:
            return self.program.node(LITERAL, (), int(arrays.NA.view("int64"))), NO_POINT
        return matrix.rows[row if height > 1 else 0][column if width > 1 else 0]

    def call(self, name: str, symbols: list[Symbol], row: int = 0, column: int = 0) -> Item:
        """Any function, as a node that works it out from its arguments' values."""
        matrices = [as_matrix(symbol) for symbol in symbols]
        masks = [matrix.mask for matrix in matrices if matrix.axis is not None]
        shapes = tuple((*matrix.shape, matrix.axis) for matrix in matrices)
        layout = Layout(shapes, row, column, masks[0] if masks else None)
        items = [item for matrix in matrices for item in matrix.items]
        if not masks:
            return self.apply(name, items, layout)
        own = [item for matrix in matrices if matrix.axis is None for item in matrix.items]
        point = max((point for _, point in own), default=NO_POINT)
        node = self.program.node(name, tuple(node for node, _ in items), layout)
        if point == NO_POINT and node.vector:
            node.vector = False
            self.program.pin(node, None)
        return node, point

    def over_points(self, node: Node, mask: int) -> Item:
        complete = mask & (self.needed | self.stray) == self.needed
        return self.program.node(SUM, (node,), None if complete else mask), NO_POINT

    def total(self, symbols: list[Symbol]) -> Item:
        """Add everything up. Terms that are one node at many points become a sum over them.

        Where a few points have something else, the sum is of the usual node and has a gap.
        """
        masks: dict[Node, int] = defaultdict(int)
        sums: list[Item] = []
        singles: list[Item] = []
        firsts: dict[Node, Node] = {}
        matrices = [as_matrix(symbol) for symbol in symbols]
        uses = Counter(summand(node) for matrix in matrices for node, _ in matrix.items)
        for matrix in matrices:
            for node, point in matrix.items:
                if matrix.axis is not None:
                    part, mask = node, matrix.mask
                elif point >= 0:
                    part = firsts.setdefault(self.program.likeness(node), summand(node))
                    mask = 1 << point
                elif summand(node) is not node and uses[summand(node)] > 1:
                    part, mask = node.core.args[0], node.core.data
                    self.subtotals.add(node)
                else:
                    singles.append((node, point))
                    continue
                if masks[part] & mask:
                    if self.over_points(part, masks[part])[0].data is None:
                        sums.append(self.over_points(part, masks.pop(part)))
                    else:
                        mask |= self.stray
                masks[part] |= mask
        most = max((mask.bit_count() for mask in masks.values()), default=0)
        usual = {node: mask for node, mask in masks.items() if 2 * mask.bit_count() > most}
        if usual and sum(mask.bit_count() for mask in usual.values()) <= self.n:
            usual = dict([max(usual.items(), key=lambda entry: entry[1].bit_count())])
        gaps = any(mask & self.needed != self.needed for mask in usual.values())
        odd = len(masks) > len(usual) and not gaps
        sums += [self.over_points(node, mask | self.stray * odd) for node, mask in usual.items()]
        if gaps and any(node.level for node in usual):
            singles = [item for item in singles if item[0].core.op == SUM]
        terms = sums + singles or [(self.program.literal(0.0), NO_POINT)]
        return terms[0] if len(terms) == 1 else self.call("SUM", [Matrix([terms])])

    def spans_points(self, symbols: Iterable[Symbol]) -> bool:
        items: list[Item] = []
        for symbol in symbols:
            matrix = as_matrix(symbol)
            if matrix.axis is not None:
                return True
            items += matrix.items
        parts = [summand(node) for node, _ in items]
        pairs = zip(items, parts, strict=True)
        if any(
            not node.vector and part is not node and parts.count(part) > 1
            for (node, _), part in pairs
        ):
            return True
        return len({point for _, point in items} - {NO_POINT}) > 1

    def summed(self, symbols: list[Symbol]) -> Item:
        return self.total(symbols) if self.spans_points(symbols) else self.call("SUM", symbols)

    def _product(self, left: Matrix, right: Matrix) -> Symbol:
        """MMULT, where the points may run along any side."""
        inner = left.axis == 1, right.axis == 0
        if inner[0] != inner[1]:
            left = self.spelled_out(left) if inner[0] else left
            right = self.spelled_out(right) if inner[1] else right
        if left.shape[1] != right.shape[0] or (left.axis == 0 and right.axis == 1):
            raise TooIntricateError
        rows: list[list[Item]] = []
        for row in left.rows:
            rows.append([])
            for column in zip(*right.rows, strict=True):
                sides: list[Symbol] = [Matrix([row]), Matrix([list(column)])]
                if all(inner):
                    term, _ = self.apply("*", (row[0], column[0]))
                    rows[-1].append(self.over_points(term, left.mask & right.mask))
                elif len({point for _, point in (*row, *column) if point >= 0}) > 1:
                    rows[-1].append(self.total([self.each(partial(self.apply, "*"), sides)]))
                else:
                    rows[-1].append(self.call("SUMPRODUCT", sides))
        outer = left if left.axis == 0 else right if right.axis == 1 else Matrix([])
        return simplest(outer._replace(rows=rows))
