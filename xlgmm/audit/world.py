"""The program's values on some points: the sheet's own, or ones chosen to test it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from xlgmm.audit import program
from xlgmm.audit.cells import Cells
from xlgmm.audit.program import CELL, COLUMN, INPUT, LITERAL, SUM, Node
from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.formula import FormulaError
from xlgmm.sheet.functions import FUNCTIONS

_ROOT = np.sqrt(2 * np.pi)
_FAMOUS = np.array([np.e, np.pi, 2 * np.pi, _ROOT, 1 / _ROOT, np.log(_ROOT), np.log(2 * np.pi)])
_TINY = 1.001e-5


class Layout(NamedTuple):
    """How a node's arguments form a function's arrays, and which cell of the result it is.

    Each array is (rows, columns, axis); `axis`, unless None, runs over all the points.
    """

    arrays: tuple[tuple[int, int, int | None], ...]
    row: int = 0
    column: int = 0
    mask: int | None = None


def flags(mask: int, n: int) -> Array:
    data = np.frombuffer(mask.to_bytes(n // 8 + 2, "little"), np.uint8)
    return np.unpackbits(data, bitorder="little")[:n].astype(bool)


def mask_of(points: Array) -> int:
    chosen = np.zeros(points.max(initial=0) + 1, bool)
    chosen[points] = True
    return int.from_bytes(np.packbits(chosen, bitorder="little").tobytes(), "little")


def _single(bits: int) -> Array:
    return arrays.narrowed(np.array([[[[bits]]]]))


class World:
    """The sheet as it is. Values have the calculator's four axes, with the points on the first."""

    def __init__(self, cells: Cells, columns: list[Array]) -> None:
        self.cells = cells
        self.columns = [arrays.narrowed(bits).reshape(-1, 1, 1, 1) for bits in columns]
        self.size = len(columns[0])
        self.work = 0
        self._values: dict[Node, Array] = {}
        self._set: dict[Node, Array] = {}
        self._forgotten: set[Node] = set()

    def value(self, node: Node) -> Array:
        values = self._values
        stack = [node]
        while node not in values:
            top = stack[-1]
            if top not in values:
                given = self._set[top] if top in self._set else self._given(top)
                if given is None:
                    if missing := [argument for argument in top.args if argument not in values]:
                        stack += missing
                        continue
                    given = self._computed(top, [values[argument] for argument in top.args])
                    self.work += 1
                values[top] = given
            stack.pop()
        return values[node]

    def floats(self, node: Node) -> Array:
        """One number, or one for each point; NaN for what is not a number."""
        return arrays.only_numbers(self.value(node), np.nan).ravel()

    def number(self, node: Node) -> float:
        return float(self.floats(node)[0])

    def set(self, node: Node, value: Array | float | None) -> None:
        """Give a node a value of our choosing, or with None its own again."""
        if value is None:
            self._set.pop(node, None)
        else:
            self._set[node] = np.asarray(value, float).reshape(-1, 1, 1, 1)
        stale = [node]
        while stale:
            node = stale.pop()
            if self._values.pop(node, None) is not None or node in self._forgotten:
                self._forgotten.discard(node)
                stale += node.users

    @contextmanager
    def trying(self, node: Node, value: Array) -> Iterator[None]:
        before = self._set.get(node)
        self.set(node, value)
        try:
            yield
        finally:
            self.set(node, before)

    def forget(self, nodes: list[Node]) -> None:
        """Free the room of vectors that are done with."""
        for node in nodes:
            if node.vector and self._values.pop(node, None) is not None:
                self._forgotten.add(node)

    def _given(self, node: Node) -> Array | None:
        if node.op == LITERAL:
            return _single(node.data)
        if node.op == COLUMN:
            return self.columns[node.data]
        if node.op in (program.MIXED, program.UNKNOWN):
            return np.full((1, 1, 1, 1), arrays.UNKNOWN)
        if node.op == INPUT or (node.op == CELL and self._is_taken_as_found(node)):
            return _single(self.cells.bits(node.places[0]))
        return None

    def _is_taken_as_found(self, node: Node) -> bool:
        return not node.vector

    def _computed(self, node: Node, values: list[Array]) -> Array:
        if node.op == CELL:
            return values[0]
        if node.op == SUM:
            terms = np.broadcast_to(arrays.only_numbers(values[0], 0).ravel(), self.size)
            return np.reshape(self._total(node, terms), (1, 1, 1, 1))
        compute = FUNCTIONS[node.op].compute
        assert compute
        if node.data is None:
            return compute(*values)
        layout: Layout = node.data
        given = iter(values)
        packed = [
            self._packed([next(given) for _ in range(rows * columns)], rows, axis, layout.mask)
            for rows, columns, axis in layout.arrays
        ]
        try:
            result = compute(*packed)
        except FormulaError:
            return np.full((1, 1, 1, 1), arrays.UNKNOWN)
        row, column = min(layout.row, result.shape[2] - 1), min(layout.column, result.shape[3] - 1)
        return result[:, :, row : row + 1, column : column + 1]

    def _total(self, node: Node, terms: Array) -> float:
        return float(terms.sum() if node.data is None else terms[flags(node.data, self.size)].sum())

    def _packed(self, items: list[Array], rows: int, axis: int | None, mask: int | None) -> Array:
        if len(items) == 1 and axis is None:
            return items[0]
        size = self.size if axis is not None else max(len(item) for item in items)
        table = np.empty((size, len(items)), np.int64)
        for position, item in enumerate(items):
            table[:, position] = arrays.boxed(item).ravel()
        table = arrays.narrowed(table)
        if axis is None:
            return table.reshape(size, 1, rows, -1)
        table = table if mask is None else table[flags(mask, self.size)]
        return (table.T if axis else table)[None, None]


class Probe(World):
    """Other points, each counted `times(level)` in the sums of a level.

    Since those counts differ from step to step, EM never settles here, and no two quantities are
    equal by luck. Safeguards such as floors and rounding are left out, and noted in `guards`.
    """

    def __init__(self, actual: World, columns: list[Array], times: Callable[[int], Array]) -> None:
        super().__init__(actual.cells, columns)
        self.actual, self.times = actual, times
        self.guards: set[Node] = set()

    def _is_taken_as_found(self, node: Node) -> bool:
        return False

    def _given(self, node: Node) -> Array | None:
        if node.op in (LITERAL, INPUT):
            value = super()._given(node)
            assert value is not None
            if value.dtype == np.float64:
                near = _FAMOUS[np.abs(abs(value.item()) / _FAMOUS - 1) < 6e-4]
                if near.size and near[0] != abs(value.item()):
                    self.guards.add(node)
                    return np.sign(value) * near[0]
            return value
        if node.data is not None and node.level == 0 and not node.vector:
            is_whole = isinstance(node.data, Layout) and any(
                a[2] is not None for a in node.data.arrays
            )
            if is_whole or (node.op == SUM and not self.is_nearly_whole(node)):
                return self.actual.value(node)
        return super()._given(node)

    def is_nearly_whole(self, total: Node) -> bool:
        """A sum of the data that lacks only a few points is taken to be meant for all."""
        present = ~arrays.is_empty(self.actual.columns[0].ravel())
        return bool(flags(total.data, len(present))[present].mean() > 0.7)

    def _total(self, node: Node, terms: Array) -> float:
        return float(terms @ self.times(node.level))

    def _packed(self, items: list[Array], rows: int, axis: int | None, mask: int | None) -> Array:
        return super()._packed(items, rows, axis, None)

    def _computed(self, node: Node, values: list[Array]) -> Array:
        if len(values) == 2 and node.op in ("MAX", "+", "ROUND"):
            for kept, other in ((0, 1), (1, 0)):
                if self._is_guard(node.op, node.args[kept], node.args[other], other):
                    self.guards.add(node)
                    return values[kept]
        return super()._computed(node, values)

    def _is_guard(self, op: str, kept: Node, other: Node, position: int) -> bool:
        if other.level or other.vector:
            return False
        if op == "ROUND":
            return position == 1 and (kept.vector or kept.level > 0) and self.number(other) >= 2
        if op == "MAX":
            return kept.level > 0
        is_typed = other.core.op in (LITERAL, INPUT)
        return kept.level > 0 and is_typed and 0 < self.number(other) < _TINY
