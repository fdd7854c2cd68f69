"""Reading and rewriting bound trees."""

from collections.abc import Callable
from dataclasses import replace

from xlgmm.sheet.address import Area
from xlgmm.sheet.formula import Call, Node, Operation, Reference

POSITIONAL = frozenset({"ROW", "COLUMN", "ROWS", "COLUMNS"})
CALCULATED_REFERENCES = frozenset({"OFFSET", "INDIRECT", ":", "ANCHORARRAY"})


def with_arguments(node: Call | Operation, arguments: list[Node]) -> Call | Operation:
    if isinstance(node, Call):
        return Call(node.name, arguments, node.span, node.prefix)
    return Operation(node.operators, arguments, node.span)


def with_references(node: Node, change: Callable[[Reference], Reference]) -> Node:
    if isinstance(node, Reference):
        return change(node)
    if isinstance(node, Call | Operation):
        return with_arguments(node, [with_references(one, change) for one in node.arguments])
    return node


def with_positions(node: Node, positions: dict[int, int]) -> Node:
    """The tree for a text in which the tokens have moved."""
    if isinstance(node, Call | Operation):
        node = with_arguments(node, [with_positions(one, positions) for one in node.arguments])
    start, end = node.span
    return replace(node, span=(positions.get(start, start), positions.get(end, end)))


def filled_to(reference: Reference, down: int, across: int) -> Reference:
    """As it is written in the cell that far away."""
    area, (top, left, bottom, right) = reference.moved(down, across), reference.fixed
    # An edge that passes the opposite one takes its dollar sign along.
    if top != bottom and area.top != reference.area.top + down * (not top):
        top, bottom = bottom, top
    if left != right and area.left != reference.area.left + across * (not left):
        left, right = right, left
    return Reference(reference.sheet, area, (top, left, bottom, right), reference.span)


def overlap(first: Area, second: Area) -> Area | None:
    shared = Area(*map(max, first[:2], second[:2]), *map(min, first[2:], second[2:]))
    return shared if min(shared.shape) > 0 else None


def identity(reference: Reference) -> tuple[str | None, Area, tuple[bool, ...]]:
    return reference.sheet, reference.area, reference.fixed


def distinct(references: list[Reference]) -> list[Reference]:
    return list({identity(one): one for one in references}.values())


def asks_for_place(call: Call) -> bool:
    """Whether it is ROW or COLUMN of something that has yet to become a plain reference."""
    is_plain = not call.arguments or isinstance(call.arguments[0], Reference)
    return call.name in ("ROW", "COLUMN") and not is_plain


def survey(tree: Node) -> tuple[list[Reference], bool]:
    """The references whose values the tree reads, and whether others are yet to be calculated."""
    references, is_pending, stack = [], False, [tree]
    while stack:
        node = stack.pop()
        if isinstance(node, Reference):
            references.append(node)
        elif isinstance(node, Operation):
            stack += node.arguments[::-1]
        elif isinstance(node, Call):
            if node.name in POSITIONAL:  # ROW(A1) does not wait for the value of A1
                is_pending |= asks_for_place(node)
                stack += [one for one in node.arguments if not isinstance(one, Reference)]
            else:
                is_pending |= node.name in CALCULATED_REFERENCES
                stack += node.arguments[::-1]
    return distinct(references), is_pending
