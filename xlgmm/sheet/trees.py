"""Reading and rewriting bound trees."""

from collections.abc import Callable
from dataclasses import replace

from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS, Area
from xlgmm.sheet.formula import Call, Literal, Node, Operation, Reference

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


def identity(reference: Reference) -> tuple[str | None, Area, tuple[bool, ...]]:
    return reference.sheet, reference.area, reference.fixed


def distinct(references: list[Reference]) -> list[Reference]:
    return list({identity(one): one for one in references}.values())


def fixed_form(node: Node) -> object:
    """A key shared by trees that mean the same in any array formula; None for all others."""
    if isinstance(node, Reference):
        return identity(node) if all(node.fixed) else None
    if isinstance(node, Literal):
        return type(node.value), node.value
    if isinstance(node, Call | Operation) and node.arguments:
        head = node.name if isinstance(node, Call) else tuple(node.operators)
        form = head, *map(fixed_form, node.arguments)
        return None if None in form or head in ("INDIRECT", "SINGLE") else form
    return None


def with_equal_ranges(call: Call) -> Call:
    """SUMIF takes only the corner of its last range, and the shape from its first."""
    if call.name not in ("SUMIF", "AVERAGEIF") or len(call.arguments) < 3:
        return call
    tested, criterion, summed = call.arguments
    if not (isinstance(tested, Reference) and isinstance(summed, Reference)):
        return call
    top, left, bottom, right = Area.at(*summed.area[:2], *tested.area.shape)
    area = Area(top, left, min(bottom, MAX_ROWS - 1), min(right, MAX_COLUMNS - 1))
    # Its far edges move against its near ones as those of the first range do.
    far = [summed.fixed[axis] ^ tested.fixed[axis] ^ tested.fixed[axis + 2] for axis in (0, 1)]
    summed = Reference(summed.sheet, area, (*summed.fixed[:2], far[0], far[1]), summed.span)
    return replace(call, arguments=[tested, criterion, summed])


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
