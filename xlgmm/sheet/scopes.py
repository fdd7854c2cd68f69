"""The variables of LET, and calls of a LAMBDA."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import VALUE, Array
from xlgmm.sheet.binding import ETA
from xlgmm.sheet.deadline import check_time
from xlgmm.sheet.formula import Call, FormulaError, Name, Node
from xlgmm.sheet.functions import FUNCTIONS
from xlgmm.sheet.functions.lambdas import HELPERS, Lambda, one_value
from xlgmm.sheet.functions.table import SplitNeededError

SCOPED = frozenset({"LET", "LAMBDA", "()", *HELPERS})
_MAX_CALLS = 1024  # deep, as in Excel
_FRAMES_PER_CALL = 24


class _Closure(NamedTuple):
    definition: Call
    variables: dict[str, "_Held"]


_Held = Array | _Closure | str
"""A value, a LAMBDA, or the name of a built-in function."""


class Scopes:
    """Evaluates the nodes that involve variables, and hands all others back to `evaluate`.

    `formulas` is the shape of the two leading axes. MAP and its like lay their items along one
    that is not in use, so that the LAMBDA is evaluated once for all of them.
    """

    def __init__(
        self,
        evaluate: Callable[[Node, bool], Array],
        apply: Callable[..., Array],
        formulas: tuple[int, int],
    ) -> None:
        self._evaluate, self._apply, self._formulas = evaluate, apply, formulas
        self._variables: dict[str, _Held] = {}
        self._running: list[Call] = []

    def value(self, node: Node) -> Array:
        return _as_value(self._held(node))

    def _held(self, node: Node) -> _Held:
        if isinstance(node, Name):
            is_function = node.name.startswith(ETA)
            return node.name.removeprefix(ETA) if is_function else self._variables[node.name]
        if not isinstance(node, Call) or node.name not in SCOPED:
            return self._evaluate(node, True)
        if node.name == "LAMBDA":
            return _Closure(node, self._variables)
        if node.name == "LET":
            # One dictionary serves all its variables, so that a LAMBDA among them can see itself.
            with self._seeing(dict(self._variables)):
                for name, definition in zip(
                    node.arguments[::2], node.arguments[1::2], strict=False
                ):
                    self._variables[_name(name)] = self._held(definition)
                return self._held(node.arguments[-1])
        given = [self._held(argument) for argument in node.arguments]
        if node.name == "()":
            return self._called(given[0], given[1:])
        function = Lambda(partial(self._once, given[-1]), partial(self._each, given[-1]))
        return HELPERS[node.name](function, *map(_as_value, given[:-1]))

    @contextmanager
    def _seeing(self, variables: dict[str, _Held]) -> Iterator[None]:
        outer, self._variables = self._variables, variables
        try:
            yield
        finally:
            self._variables = outer

    def _called(self, function: _Held, given: list[_Held]) -> _Held:
        check_time()
        if isinstance(function, str):
            if FUNCTIONS[function].least <= len(given) <= FUNCTIONS[function].most:
                return self._apply(function, *map(_as_value, given))
        elif isinstance(function, _Closure):
            *parameters, body = function.definition.arguments
            if len(parameters) == len(given):
                own = dict(zip(map(_name, parameters), given, strict=True))
                with self._inside(function.definition), self._seeing(function.variables | own):
                    return self._held(body)
        return arrays.single(VALUE)

    @contextmanager
    def _inside(self, definition: Call) -> Iterator[None]:
        recurs = definition in self._running
        if recurs and self._formulas != (1, 1):  # each would end at a depth of its own
            raise SplitNeededError
        if len(self._running) >= _MAX_CALLS:
            raise FormulaError(f"a LAMBDA calls itself more than {_MAX_CALLS:,} times over")
        self._running.append(definition)
        sys.setrecursionlimit(sys.getrecursionlimit() + _FRAMES_PER_CALL * recurs)
        try:
            yield
        finally:
            self._running.pop()
            sys.setrecursionlimit(sys.getrecursionlimit() - _FRAMES_PER_CALL * recurs)

    def _once(self, function: _Held, given: list[Array]) -> Array:
        return _as_value(self._called(function, list(given)))

    def _each(self, function: _Held, items: list[Array]) -> Array:
        outer = down, across = self._formulas
        if down > 1 and across > 1:
            raise SplitNeededError
        count = items[0].shape[2]
        self._formulas = (down, count) if across == 1 else (count, across)
        try:
            laid = [one[:, 0] if across == 1 else one[0].swapaxes(0, 1) for one in items]
            results = one_value(self._once(function, laid))[:, :, 0, 0]
            results = np.broadcast_to(results, self._formulas)
            return results[:, None] if across == 1 else results.T[None]
        except SplitNeededError:
            if outer != (1, 1) or count == 1:
                raise
        finally:
            self._formulas = outer
        halves = slice(count // 2), slice(count // 2, None)
        return arrays.joined(
            [self._each(function, [one[:, :, half] for one in items]) for half in halves], 2
        )


def _name(variable: Node) -> str:
    assert isinstance(variable, Name)
    return variable.name


def _as_value(held: _Held) -> Array:
    if isinstance(held, str | _Closure):
        raise FormulaError("a LAMBDA stands where a value is needed")
    return held
