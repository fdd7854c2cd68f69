"""The values that decide where a block's calculated references point, tile by tile."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from xlgmm.sheet import arrays, trees
from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS, Area
from xlgmm.sheet.arrays import REF, Array
from xlgmm.sheet.binding import ETA, Binder
from xlgmm.sheet.evaluator import Evaluator
from xlgmm.sheet.formula import Call, FormulaError, Name, Node, Reference, Span, walk
from xlgmm.sheet.functions.table import SplitNeededError
from xlgmm.sheet.schedule import Filled, Piece, whole
from xlgmm.sheet.store import Overlay


@dataclass
class Knowledge:
    """`unknown` marks the cells that have no value yet, and `looping` those in a loop.

    `targets` keeps, by `trees.fixed_form`, each calculated reference with what steered it.
    """

    binder: Binder
    evaluator: Evaluator
    unknown: Overlay
    looping: Overlay
    targets: dict[object, tuple[Reference, list[Reference]]] = field(default_factory=dict)


class WaitingError(Exception):
    """A cell that steers a reference has no value yet."""


class NoCellsError(Exception):
    """The reference is an error value, such as #REF!."""

    def __init__(self, error: np.float64) -> None:
        self.value = arrays.value_of(int(error.view(np.int64)))


class Steering:
    """Arrays here have the block's tiles as their last two axes. Edges have one more in front:
    top, left, bottom, right. SplitNeededError says that no one reference suits every tile.

    `read` lists the references that were consulted, and `definitions` the variables of each LET.
    It `is_partly_known` if it had to wait, and its first or last tile alone would not have.
    """

    def __init__(self, filled: Filled, knowledge: Knowledge) -> None:
        self.piece, self._knowledge = whole(filled), knowledge
        self.read: list[Reference] = []
        self.definitions: dict[str, Node] = {}
        self.is_partly_known = False
        steps = np.indices(self.piece.tiles) * np.reshape(filled.tile, (2, 1, 1))
        self.steps: Array = np.concatenate([steps, steps])

    def places(
        self, references: list[Reference], piece: Piece | None = None
    ) -> list[tuple[str, Area]]:
        return [(str(one.sheet), (piece or self.piece).reach(one)) for one in references]

    def _results(self, node: Node, bare: bool = False) -> list[tuple[Piece, Array]]:
        tree = self._with_variables(node)
        references = trees.survey(tree)[0]
        self.read += references
        unknown = self._knowledge.unknown
        if unknown.touches(self.places(references)):
            filled, (top, left, bottom, right) = self.piece.filled, self.piece.area
            height, width = filled.tile
            for corner in ((top, left), (bottom + 1 - height, right + 1 - width)):
                tile = Piece(filled, Area.at(*corner, height, width))
                self.is_partly_known |= not unknown.touches(self.places(references, tile))
            raise WaitingError
        return list(self._knowledge.evaluator.results(self.piece, tree, bare))

    def together(self, node: Node, bare: bool) -> Array:
        """As the evaluator gives it for the whole block. A `bare` range is not cut to one cell."""
        (_, result), *rest = self._results(node, bare)
        if rest:
            raise SplitNeededError
        return result

    def values(self, node: Node) -> Array:
        """Boxed, one for each tile."""
        values, (height, width) = np.empty(self.piece.tiles, np.int64), self.piece.filled.tile
        for part, result in self._results(node):
            if result.shape[2:] != (1, 1):
                raise FormulaError("an array of references is not supported")
            down = (part.area.top - self.piece.area.top) // height
            across = (part.area.left - self.piece.area.left) // width
            values[down:, across:][: part.tiles[0], : part.tiles[1]] = arrays.boxed(
                result[..., 0, 0]
            )
        return values

    def numbers(self, node: Node) -> Array:
        return sound(arrays.numbers(self.values(node)))

    def _with_variables(self, node: Node) -> Node:
        """The node inside a LET of the variables that it needs."""
        needed, pairs = _free_variables(node), list[Node]()
        for name, definition in reversed(self.definitions.items()):
            if name in needed:
                pairs[:0] = Name(None, name, None, node.span), definition
                needed = (needed | _free_variables(definition)) - {name}
        if needed:
            raise FormulaError("a reference calculated from a LAMBDA's argument is not supported")
        return Call("LET", [*pairs, node], node.span) if pairs else node

    def edges(self, reference: Reference) -> Array:
        moves = ~np.reshape(reference.fixed, (4, 1, 1))
        edges = np.reshape(reference.area, (4, 1, 1)) + self.steps * moves
        return between(edges[:2], edges[2:])

    def reference(self, sheet: str | None, edges: Array, span: Span) -> Reference:
        """The reference that has those edges once it is filled."""
        limits = np.reshape((MAX_ROWS, MAX_COLUMNS) * 2, (4, 1, 1))
        refuse(((edges < 0) | (edges >= limits)).any(0), REF)
        moved = edges - edges[:, :1, :1]
        fixed: Array = (moved == 0).reshape(4, -1).min(axis=1)
        if not (fixed | (moved == self.steps).all((1, 2))).all():
            raise SplitNeededError
        return Reference(
            sheet, Area(*edges[:, 0, 0].astype(int).tolist()), tuple(fixed.tolist()), span
        )


def between(first: Array, second: Array) -> Array:
    """The edges of the rectangles that have those corners."""
    return np.concatenate([np.minimum(first, second), np.maximum(first, second)])


def common(values: Array) -> Any:
    """The one value that every tile has."""
    if (values != values.flat[0]).any():
        raise SplitNeededError
    return values.flat[0]


def sound(values: Array) -> Array:
    if arrays.is_error(values).any():
        raise NoCellsError(common(arrays.boxed(values)).view(np.float64))
    return values


def refuse(where: ArrayLike, error: np.float64) -> None:
    if common(np.asarray(where)):
        raise NoCellsError(error)


def _free_variables(tree: Node) -> set[str]:
    used, declared = set(), set()
    for node in walk(tree):
        if isinstance(node, Name) and not node.name.startswith(ETA):
            used.add(node.name)
        elif isinstance(node, Call) and node.name in ("LET", "LAMBDA"):
            names = node.arguments[: -1 : 2 if node.name == "LET" else 1]
            declared |= {name.name for name in names if isinstance(name, Name)}
    return used - declared
