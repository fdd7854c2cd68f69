"""Calculated references, such as OFFSET and A1:INDEX(...), as the plain ones that they mean."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from xlgmm.sheet import arrays, trees
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import NA, REF, VALUE, Array
from xlgmm.sheet.deadline import check_time
from xlgmm.sheet.formula import Call, FormulaError, Literal, Name, Node, Operation, Reference
from xlgmm.sheet.functions.logic import branches
from xlgmm.sheet.functions.table import SplitNeededError
from xlgmm.sheet.indirect import reference_in
from xlgmm.sheet.model import CellError, Formulas
from xlgmm.sheet.schedule import Filled
from xlgmm.sheet.steering import Knowledge, NoCellsError, Steering, between, common, refuse, sound


class Targets:
    """Rewrites one block's tree, from its leaves up."""

    def __init__(self, filled: Filled, knowledge: Knowledge) -> None:
        self._filled, self._knowledge = filled, knowledge
        self.steering = Steering(filled, knowledge)
        self.has_narrowed = False

    def rewritten(self, node: Node) -> Node:
        if isinstance(node, Name):
            definition = self.steering.definitions.get(node.name)
            return definition if isinstance(definition, Reference) else node
        if not isinstance(node, Call | Operation):
            return node
        if isinstance(node, Call) and node.name == "LET":
            return self._let(node)
        if isinstance(node, Call) and node.name in trees.CALCULATED_REFERENCES:
            return self._shared(node)
        return self._from_arguments(node)

    def _from_arguments(self, node: Call | Operation) -> Node:
        node = trees.with_arguments(node, [self.rewritten(one) for one in node.arguments])
        try:
            return self._resolved(trees.with_equal_ranges(node)) if isinstance(node, Call) else node
        except NoCellsError as error:
            return Literal(error.value, node.span)

    def _shared(self, call: Call) -> Node:
        """A dynamic named range may stand in thousands of formulas, and is resolved once."""
        form = self._filled.block.array and trees.fixed_form(call)
        if known := self._knowledge.targets.get(form):
            self.steering.read += known[1]
            return Reference(known[0].sheet, known[0].area, known[0].fixed, call.span)
        consulted = len(self.steering.read)
        target = self._from_arguments(call)
        if form and isinstance(target, Reference):
            self._knowledge.targets[form] = target, self.steering.read[consulted:]
        return target

    def _let(self, call: Call) -> Node:
        kept: list[Node] = []
        for name, definition in zip(call.arguments[::2], call.arguments[1::2], strict=False):
            assert isinstance(name, Name)
            value = self.steering.definitions[name.name] = self.rewritten(definition)
            kept += [] if isinstance(value, Reference) else [name, value]
        return trees.with_arguments(call, [*kept, self.rewritten(call.arguments[-1])])

    def _resolved(self, call: Call) -> Node:
        if trees.asks_for_place(call):
            return trees.with_arguments(call, [self._located(call.arguments[0])])
        return self._located(call) if call.name in trees.CALCULATED_REFERENCES else call

    def _located(self, node: Node) -> Reference:
        if isinstance(node, Reference):
            return node
        if isinstance(node, Name) and node.name in self.steering.definitions:
            return self._located(self.steering.definitions[node.name])
        if isinstance(node, Literal):
            is_error = isinstance(node.value, CellError)
            raise NoCellsError(arrays.single(node.value).flat[0] if is_error else VALUE)
        if isinstance(node, Call):
            if branches(node.name, len(node.arguments)):
                return self._located(self._chosen(node))
            ways: dict[str, Callable[[Call], Node]] = {
                ":": self._range,
                "OFFSET": self._offset,
                "INDIRECT": self._indirect,
                "ANCHORARRAY": self._spill,
                "INDEX": self._index,
                "XLOOKUP": self._looked_up,
                "LET": lambda call: call.arguments[-1],
            }
            if node.name in ways:
                return self._located(ways[node.name](node))
        raise FormulaError("a reference that is calculated in this way is not supported")

    def _chosen(self, call: Call) -> Node:
        positions = branches(call.name, len(call.arguments))
        numbered = [
            Literal(float(n), call.span) if n in positions else argument
            for n, argument in enumerate(call.arguments)
        ]
        position = int(common(self.steering.numbers(trees.with_arguments(call, numbered))))
        return call.arguments[position] if position else Literal(False, call.span)

    def _range(self, call: Call) -> Reference:
        first, last = map(self._located, call.arguments)
        if first.sheet != last.sheet:
            raise NoCellsError(VALUE)
        one, other = self.steering.edges(first), self.steering.edges(last)
        edges = between(np.minimum(one, other)[:2], np.maximum(one, other)[2:])
        return self.steering.reference(first.sheet, edges, call.span)

    def _offset(self, call: Call) -> Reference:
        base = self._located(call.arguments[0])
        edges = self.steering.edges(base)
        corner = edges[:2] + np.trunc([self.steering.numbers(one) for one in call.arguments[1:3]])
        size = edges[2:] - edges[:2] + 1.0
        for axis, argument in enumerate(call.arguments[3:]):
            if not is_omitted(argument):
                size[axis] = self.steering.numbers(argument)
        refuse((size == 0).any(0), REF)
        # A negative size reaches up or to the left, and a fraction of one cell counts as one.
        far = corner + np.sign(size) * np.maximum(np.trunc(np.abs(size)) - 1, 0)
        return self.steering.reference(base.sheet, between(corner, far), call.span)

    def _index(self, call: Call) -> Reference:
        table = self._located(call.arguments[0])
        given = [np.trunc(self.steering.numbers(one)) for one in call.arguments[1:]]
        if len(given) == 1:
            edges = self.steering.edges(table)
            given.insert(0 if common(edges[0] == edges[2]) else 1, given[0] * 0)
        if given[2:]:
            refuse(given[2] > 1, REF)
        return self._within(table, given[0], given[1], call)

    def _within(self, table: Reference, row: Array, column: Array, call: Call) -> Reference:
        """Positions count from 1, and 0 stands for every row or column."""
        edges, position = self.steering.edges(table), np.array([row, column])
        refuse((position < 0).any(0), VALUE)
        cell = edges[:2] + position - 1
        refuse((cell > edges[2:]).any(0), REF)
        edges = np.where(np.concatenate([position, position]), np.concatenate([cell, cell]), edges)
        return self.steering.reference(table.sheet, edges, call.span)

    def _position(self, match: Call) -> Array:
        return arrays.numbers(self.steering.values(match))

    def _looked_up(self, call: Call) -> Node:
        wanted, line, results, *rest = call.arguments
        keys, table = self._located(line), self._located(results)
        axis = int(keys.area.shape[1] > 1)
        if keys.area.shape[axis] != table.area.shape[axis]:
            raise NoCellsError(VALUE)
        sound(self.steering.values(wanted))
        position = self._position(Call("XMATCH", [wanted, keys, *rest[1:]], call.span))
        if common(arrays.is_na(position)):
            if not rest or is_omitted(rest[0]):
                raise NoCellsError(NA)
            return rest[0]
        return self._within(table, sound(position) * (1 - axis), position * axis, call)

    def _for_each_tile(
        self, find: Callable[[tuple[int, int]], Reference | None], call: Call
    ) -> Reference:
        found = []
        for down, across in np.ndindex(self.steering.piece.tiles):
            check_time()
            found.append(find((down, across)))
        if len({one and one.sheet for one in found}) > 1:
            raise SplitNeededError
        if not found[0]:
            raise NoCellsError(REF)
        edges = np.array([one.area for one in found if one]).T.reshape(self.steering.steps.shape)
        return self.steering.reference(found[0].sheet, edges, call.span)

    def _indirect(self, call: Call) -> Reference:
        texts = arrays.to_grid(sound(self.steering.values(call.arguments[0])))
        styles = [self.steering.numbers(one) for one in call.arguments[1:]]
        cells = self.steering.steps[:2] + np.reshape(self._filled.block.area[:2], (2, 1, 1))

        def find(tile: tuple[int, int]) -> Reference | None:
            text, is_a1 = arrays.text_of(texts[tile]), all(style[tile] for style in styles)
            cell = Area.at(*cells[:, *tile].tolist())
            return reference_in(text, is_a1, self._knowledge.binder, self._filled.sheet, cell)

        return self._for_each_tile(find, call)

    def _spill(self, call: Call) -> Reference:
        anchor = self._located(call.arguments[0])
        edges, sheet = self.steering.edges(anchor), self._knowledge.binder.sheet(str(anchor.sheet))

        def find(tile: tuple[int, int]) -> Reference | None:
            row, column = edges[:2, *tile].tolist()
            for block in sheet.blocks:
                top, left, bottom, right = block.area
                if top <= row <= bottom and left <= column <= right and isinstance(block, Formulas):
                    height, width = block.array or (1, 1)
                    if (row - top) % height == (column - left) % width == 0:
                        return replace(anchor, area=Area.at(row, column, height, width))
            return None

        return self._for_each_tile(find, call)


def is_omitted(argument: Node) -> bool:
    return isinstance(argument, Literal) and argument.value is None
