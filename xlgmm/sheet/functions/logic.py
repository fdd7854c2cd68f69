"""Comparisons, choices and tests of type."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import NA, VALUE, Array, choose, is_error, is_text, keep_errors, numbers
from xlgmm.sheet.functions.table import FUNCTIONS, Takes, define, function
from xlgmm.sheet.model import Value

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<>": operator.ne,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
FIFTEEN_DIGITS = 2.0**-48
_FALSE = np.zeros((1, 1, 1, 1), bool)


def _text_order(left: Value, right: Value) -> float:
    first, second = (value.lower() if isinstance(value, str) else "" for value in (left, right))
    return float((first > second) - (first < second))


def order(left: Array, right: Array) -> Array:
    """Negative, zero or positive. Numbers sort before text, and text before logicals."""
    if left.dtype == right.dtype == np.float64:
        difference = left - right
        return np.where(np.abs(difference) < np.abs(left) * FIFTEEN_DIGITS, 0.0, difference)
    sides = left, right
    left_type, right_type = (is_text(side) + 2.0 * arrays.is_logical(side) for side in sides)
    result = order(*(numbers(choose(is_text(side), np.array(False), side)) for side in sides))
    comparable = (left_type == right_type) | arrays.is_empty(left) | arrays.is_empty(right)
    textual = comparable & (is_text(left) | is_text(right))
    if textual.any():
        pairs = (np.broadcast_to(side, textual.shape)[textual] for side in sides)
        result[textual] = arrays.map_values(_text_order, *pairs)
    return np.where(comparable, result, left_type - right_type)


def _comparison(holds: Callable[[Any, Any], Any]) -> Callable[[Array, Array], Array]:
    return lambda left, right: keep_errors(holds(order(left, right), 0), left, right)


def spelled_logicals(values: Array) -> Array:
    """With the texts "TRUE" and "FALSE" as logicals."""
    if not is_text(values).any():
        return values
    lower = arrays.lower_case(values)
    is_true, is_false = (lower == arrays.single(word).item() for word in ("true", "false"))
    return choose(is_true | is_false, is_true, values)


def truth(condition: Array) -> Array:
    """Nonzero for true, zero for false, or an error."""
    if condition.dtype != np.int64:
        return condition
    condition = spelled_logicals(condition)
    return np.where(is_text(condition), VALUE, numbers(condition))


@function("IF", "cb?b")
def _if(condition: Array, chosen: Array, otherwise: Array = _FALSE) -> Array:
    condition = truth(condition)
    return keep_errors(choose(condition != 0, chosen, otherwise), condition)


@function("_xlfn.IFS", "cb*cb")
def _ifs(*pairs: Array) -> Array:
    result = np.full((1, 1, 1, 1), NA)
    for condition, chosen in reversed(list(zip(pairs[::2], pairs[1::2], strict=False))):
        result = _if(condition, chosen, result)
    return result


@function("CHOOSE", "cb*b")
def _choose(index: Array, *options: Array) -> Array:
    index = numbers(index)
    result = np.full(index.shape, VALUE)
    for position, option in enumerate(options, 1):
        result = choose(np.trunc(index) == position, option, result)
    return keep_errors(result, index)


@function("_xlfn.SWITCH", "ccb*cb")
def _switch(value: Array, *cases: Array) -> Array:
    result = cases[-1] if len(cases) % 2 else arrays.single(NA)
    for case, chosen in reversed(list(zip(cases[::2], cases[1::2], strict=False))):
        result = _if(_comparison(operator.eq)(value, case), chosen, result)
    return result


@cache
def branches(name: str, arguments: int) -> tuple[int, ...]:
    """The positions of the arguments among which a function chooses, if it is one that does."""
    positions = [n for n in range(arguments) if FUNCTIONS[name].takes(n) is Takes.BRANCH]
    has_default = name == "SWITCH" and arguments % 2 == 0
    return (*positions, arguments - 1) if has_default else tuple(positions)


def chosen_positions(name: str, arguments: list[Array]) -> Array:
    """With each branch given as its own position: which is chosen, or 0 for none."""
    compute = FUNCTIONS[name].compute
    assert compute
    chosen = arrays.only_numbers(compute(*arguments), 0)
    return np.where(np.isnan(chosen), 0, chosen).astype(int)


for _sign, _holds in COMPARISONS.items():
    define(_sign, "vv", _comparison(_holds))
define("IFERROR", "cc", lambda value, fallback: choose(is_error(value), fallback, value))
define("_xlfn.IFNA", "cc", lambda value, fallback: choose(arrays.is_na(value), fallback, value))
define("NOT", "v", lambda value: keep_errors(truth(value) == 0, truth(value)))
define("TRUE", "", lambda: ~_FALSE)
define("FALSE", "", lambda: _FALSE)
define("NA", "", lambda: np.full((1, 1, 1, 1), NA))
define("ISNUMBER", "v", arrays.is_number)
define("ISTEXT", "v", is_text)
define("ISLOGICAL", "v", arrays.is_logical)
define("ISBLANK", "v", arrays.is_empty)
define("ISERROR", "v", is_error)
define("ISNA", "v", arrays.is_na)
define("ISERR", "v", lambda value: is_error(value) & ~arrays.is_na(value))
define("N", "v", lambda value: numbers(choose(is_text(value), _FALSE, value)))
define("_xlfn.SINGLE", "c", None)
