"""What a workbook computes, free of its layout.

A column of formulas that does the same to every point is one node, and so is a sum over the
points, however it was typed. What is left is a few dozen nodes for each EM step.
"""

from collections import defaultdict
from collections.abc import Iterable
from heapq import heappop, heappush
from typing import Any

from xlgmm.audit.cells import Place, closure
from xlgmm.audit.data import KERNELS, NORMALS
from xlgmm.sheet.arrays import bits_of
from xlgmm.sheet.model import Value
from xlgmm.sheet.schedule import Filled

# Operations besides Excel's own, which are in capitals or are signs.
LITERAL = "literal"  # data: the value's bits
INPUT = "input"  # a typed or empty cell that is not data
COLUMN = "column"  # data: the column's number in the table
CELL = "cell"  # a formula cell, or a lane: one formula's cells for many points
SUM = "sum"  # over the points. data: None, or a mask of the points taken where that is not all
MIXED = "mixed"  # combines values that belong to different points
UNKNOWN = "unknown"  # a formula that could not be calculated


class Node:
    """`vector` nodes have a value for each point. `level` counts half steps of EM: a density of
    the points raises it to the next odd number, and a sum over them to the next even one."""

    __slots__ = ("args", "data", "filled", "id", "level", "op", "places", "users", "vector")

    def __init__(self, number: int, op: str, args: tuple["Node", ...], data: Any) -> None:
        self.id, self.op, self.args, self.data = number, op, args, data
        self.vector = False
        self.level = 0
        self.users: list[Node] = []
        self.places: list[Place] = []
        self.filled: Filled | None = None

    def __lt__(self, other: "Node") -> bool:
        return self.id < other.id

    @property
    def is_kernel(self) -> bool:
        if self.op in ("^", "POWER"):
            return self.args[1].vector and not self.args[0].vector
        return self.vector and self.op in KERNELS

    @property
    def is_cell(self) -> bool:
        return self.op in (CELL, INPUT, COLUMN)

    @property
    def is_copy(self) -> bool:
        return self.op == CELL and self.args[0].is_cell

    @property
    def core(self) -> "Node":
        """The expression behind any cells that only pass it on."""
        node = self
        while node.op == CELL:
            node = node.args[0]
        return node

    def centring(self) -> tuple["Node", "Node"] | None:
        """The points and the centre, where this node measures the one from the other."""
        if self.op == "-" or self.op in NORMALS or self.op == "STANDARDIZE":
            first, second = self.args[:2]
            if first.vector != second.vector:
                points, centre = (first, second) if first.vector else (second, first)
                return (points, centre) if points.level == 0 else None
        return None

    def terms(self) -> set["Node"]:
        """The nodes of a cell's own formula, down to the cells that it reads."""
        return closure(self.args, lambda node: () if node.is_cell else node.args)

    def reads(self) -> list["Node"]:
        return sorted(node for node in self.terms() if node.is_cell)


def ancestors(nodes: Iterable[Node]) -> set[Node]:
    return closure(nodes, lambda node: node.args)


def descendants(nodes: Iterable[Node]) -> set[Node]:
    return closure(nodes, lambda node: node.users)


class Program:
    """Nodes come after their arguments. Equal expressions are one node, but cells stay apart."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.levels: dict[int, set[Node]] = defaultdict(set)
        self.sealed = False
        self._known: dict[object, Node] = {}
        self._like: dict[Node, Node] = {}
        self._forms: dict[object, Node] = {}
        self._pinned: dict[Node, int] = {}

    def new(self, op: str, args: tuple[Node, ...] = (), data: Any = None) -> Node:
        node = Node(len(self.nodes), op, args, data)
        self.nodes.append(node)
        for argument in args:
            argument.users.append(node)
            node.vector |= argument.vector
        node.vector = op == COLUMN or (node.vector and op != SUM)
        node.level = self._level(node)
        if not self.sealed:
            self.levels[node.level].add(node)
        return node

    def node(self, op: str, args: tuple[Node, ...] = (), data: Any = None) -> Node:
        key = op, data, args
        if (node := self._known.get(key)) is None:
            node = self._known[key] = self.new(op, args, data)
        return node

    def likeness(self, node: Node) -> Node:
        """One node for all the vectors that differ only in which cells pass the same values on."""
        stack = [node]
        while node not in self._like:
            top = stack[-1]
            if not top.vector or not top.args:
                self._like[top] = top
            elif waiting := [argument for argument in top.args if argument not in self._like]:
                stack += waiting
                continue
            else:
                parts = tuple(self._like[argument] for argument in top.args)
                key = top.op, top.data, parts
                self._like[top] = parts[0] if top.op == CELL else self._forms.setdefault(key, top)
            stack.pop()
        return self._like[node]

    def literal(self, value: Value) -> Node:
        return self.node(LITERAL, (), bits_of(value))

    def _level(self, node: Node) -> int:
        level = max([argument.level for argument in node.args], default=0)
        if level % 2 and not node.vector:
            return level + 1
        return level | 1 if node.vector and node.is_kernel else level

    def is_pinned(self, node: Node) -> bool:
        return node in self._pinned

    def pin(self, node: Node, level: int | None) -> None:
        """Hold a repaired node at the level where it belongs, or with None let it go."""
        if level is None:
            self._pinned.pop(node, None)
        else:
            self._pinned[node] = level
        waiting = [node]
        while waiting:
            node = heappop(waiting)
            level = self._pinned[node] if node in self._pinned else self._level(node)
            if level != node.level:
                if node in self.levels[node.level]:
                    self.levels[node.level].remove(node)
                    self.levels[level].add(node)
                node.level = level
                for user in node.users:
                    heappush(waiting, user)
