"""A formula as its author means it: with no rounding, floor, epsilon or shortened constant."""

import math
from collections.abc import Callable

from xlgmm.sheet.formula import Call, Literal, Node, Operation

_TAU = 2 * math.pi
_CONSTANTS = (
    *(math.pi, _TAU, math.e, math.sqrt(_TAU), 1 / math.sqrt(_TAU), 1 / _TAU),
    *(math.log(_TAU), math.log(_TAU) / 2),
)
_THREE_DIGITS = 1.5e-3
_EPSILON = 1e-3  # at most this is added to keep a variance or a total above 0
_ROUNDINGS = ("ROUND", "ROUNDUP", "ROUNDDOWN", "TRUNC")


def idealised(
    tree: Node, constant: Callable[[Node], float | None], is_fed: Callable[[Node], bool]
) -> Node:
    """The same tree if nothing changes. `constant` gives the value of what the fit cannot move,
    and `is_fed` says whether a term depends on the fit."""

    def is_epsilon(node: Node) -> bool:
        return 0 < (constant(node) or 0) <= _EPSILON

    def ideal(node: Node) -> Node:
        if not isinstance(node, Call | Operation):
            value = constant(node) or 0
            exact = next((c for c in _CONSTANTS if 0 < abs(value / c - 1) < _THREE_DIGITS), None)
            # A typed cell may be a starting value that only happens to lie near one of them.
            is_meant = exact and (isinstance(node, Literal) or abs(value / exact - 1) < 1e-5)
            return Literal(exact, node.span) if is_meant else node
        given = node.arguments
        if isinstance(node, Call) and node.name in _ROUNDINGS and len(given) == 2:
            if constant(given[1]) != 0:  # rounding to a whole number makes a hard assignment
                return ideal(given[0])
        elif isinstance(node, Call) and node.name in ("MAX", "MIN") and len(given) == 2:
            free = [argument for argument in given if constant(argument) is None]
            if len(free) == 1 and is_fed(free[0]):
                return ideal(free[0])
        elif isinstance(node, Operation) and node.operators[-1] == "+" and is_epsilon(given[-1]):
            rest = Operation(node.operators[:-1], given[:-1], node.span)
            return ideal(rest if rest.operators else given[0])
        arguments = list(map(ideal, given))
        if all(new is old for new, old in zip(arguments, given, strict=True)):
            return node
        if isinstance(node, Call):
            return Call(node.name, arguments, node.span, node.prefix)
        return Operation(node.operators, arguments, node.span)

    return ideal(tree)
