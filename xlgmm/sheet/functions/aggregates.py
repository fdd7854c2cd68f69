"""Functions that reduce ranges to one value, and matrix algebra."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import (
    DIV0,
    NA,
    NUM,
    VALUE,
    Array,
    flattened,
    is_number,
    keep_errors,
    only_numbers,
)
from xlgmm.sheet.functions.logic import spelled_logicals
from xlgmm.sheet.functions.table import FUNCTIONS, define, function

_OWN_AXES = (2, 3)
_SUBTOTALS = "AVERAGE COUNT COUNTA MAX MIN PRODUCT STDEV STDEVP SUM VAR VARP"


def first_error(*ranges: Array) -> Array:
    """For each formula the first error in its ranges, or some other value if there is none."""
    values = flattened(*ranges)
    return np.take_along_axis(values, arrays.is_error(values).argmax(3, keepdims=True), 3)


def _settled(result: Array, *sources: Array) -> Array:
    """A result that is not finite becomes its sources' first error, or else #NUM!."""
    if np.isfinite(result).all():
        return result
    return keep_errors(np.where(np.isinf(result), NUM, result), first_error(*sources))


def _total(array: Array) -> Array:
    return array.sum(_OWN_AXES, keepdims=True, dtype=np.float64)


@function("SUM", "r*r", coerces=True)
def _sum(*ranges: Array) -> Array:
    return _settled(reduce(np.add, (_total(only_numbers(part, 0)) for part in ranges)), *ranges)


@function("COUNT", "r*r", coerces=True)
def count_numbers(*ranges: Array) -> Array:
    return _total(is_number(flattened(*ranges)))


def _ratio(total: Array, count: Array) -> Array:
    return keep_errors(np.where(count > 0, total / count, DIV0), total)


def _extreme(pick: np.ufunc, neutral: float) -> Callable[..., Array]:
    def compute(*ranges: Array) -> Array:
        values = flattened(*ranges)
        best = pick.reduce(only_numbers(values, neutral), 3, keepdims=True, initial=neutral)
        return _settled(np.where(best == neutral, 0.0, best), values)

    return compute


@function("PRODUCT", "r*r", coerces=True)
def _product(*ranges: Array) -> Array:
    values = flattened(*ranges)
    product = _settled(only_numbers(values, 1).prod(3, keepdims=True), values)
    return keep_errors(np.where(count_numbers(values) > 0, product, 0.0), product)


def _deviations(values: Array) -> Array:
    return np.where(
        is_number(values), only_numbers(values, 0) - _sum(values) / count_numbers(values), 0
    )


@function("DEVSQ", "r*r", coerces=True)
def _squared_deviations(*ranges: Array) -> Array:
    values = flattened(*ranges)
    return keep_errors(_sum(_deviations(values) ** 2), _sum(values))


def _spread(lost: int, power: float) -> Callable[..., Array]:
    def compute(*ranges: Array) -> Array:
        variance = _ratio(_squared_deviations(*ranges), count_numbers(*ranges) - lost)
        return keep_errors(variance**power, variance)

    return compute


def _of_pairs(compute: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    """For functions of two arrays that skip each pair in which either is not a number."""

    def checked(first: Array, second: Array) -> Array:
        first, second = flattened(first), flattened(second)
        if first.shape[3] != second.shape[3]:
            return arrays.single(NA)
        paired = is_number(first) & is_number(second)
        x, y = (arrays.choose(paired, side, np.array(arrays.EMPTY)) for side in (first, second))
        return keep_errors(compute(x, y), first_error(first), first_error(second))

    return checked


def _co_moment(scale: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    return _of_pairs(lambda x, y: _ratio(_sum(_deviations(x) * _deviations(y)), scale(x, y)))


def _squared_differences(x: Array, y: Array) -> Array:
    return _sum((only_numbers(x, 0) - only_numbers(y, 0)) ** 2)


@function("AVEDEV", "r*r", coerces=True)
def _mean_deviation(*ranges: Array) -> Array:
    values = flattened(*ranges)
    return _settled(_sum(np.abs(_deviations(values))) / count_numbers(values), values)


@function("GEOMEAN", "r*r", coerces=True)
def _geometric_mean(*ranges: Array) -> Array:
    values = flattened(*ranges)
    mean = _total(np.log(only_numbers(values, 1))) / count_numbers(values)
    return _settled(np.where(np.isfinite(mean), np.exp(mean), NUM), values)


@function("SUBTOTAL", "vr*r")
def _subtotal(kind: Array, *ranges: Array) -> Array:
    kind, result = np.trunc(arrays.numbers(kind)), arrays.single(VALUE)
    for number, name in enumerate(_SUBTOTALS.split(), 1):
        compute, wanted = FUNCTIONS[name].compute, (kind == number) | (kind == number + 100)
        if compute and wanted.any():
            result = np.where(wanted, compute(*ranges), result)
    return keep_errors(result, kind)


def _as_logical(value: Array, _: int) -> Array:
    """An argument that is left out is false, and other text than a logical's is skipped."""
    return arrays.choose(arrays.is_empty(value), np.array(False), spelled_logicals(value))


def _logical(combine: np.ufunc, neutral: bool) -> Callable[..., Array]:
    def compute(*ranges: Array) -> Array:
        values = flattened(*ranges)
        counted = is_number(values) | arrays.is_logical(values)
        truths = np.where(counted, arrays.numbers(values) != 0, neutral)
        result = combine.reduce(truths, 3, keepdims=True)
        result = arrays.choose(_total(counted) > 0, result, np.array(VALUE))
        return keep_errors(result, _sum(values))

    return compute


@function("SUMPRODUCT", "a*a")
def _sum_product(*factors: Array) -> Array:
    if len({factor.shape[2:] for factor in factors}) > 1:
        return np.full((1, 1, 1, 1), VALUE)
    product = reduce(np.multiply, (only_numbers(factor, 0) for factor in factors))
    return _settled(_total(product), *factors)


@function("AVERAGE", "r*r", coerces=True)
def _average(*ranges: Array) -> Array:
    return _ratio(_sum(*ranges), count_numbers(*ranges))


def _matrix(compute: Callable[..., Array], fits: Callable[..., bool]) -> Callable[..., Array]:
    def checked(*matrices: Array) -> Array:
        if not fits(*(matrix.shape[2:] for matrix in matrices)):
            return np.full((1, 1, 1, 1), VALUE)
        floats = [only_numbers(matrix, VALUE) for matrix in matrices]
        result = compute(*floats)
        if np.isfinite(result).all():
            return result
        return keep_errors(np.where(np.isfinite(result), result, NUM), *map(_sum, floats))

    return checked


def _inverse(matrix: Array) -> Array:
    usable = np.isfinite(np.linalg.slogdet(matrix)[1])[..., None, None]
    return np.where(usable, np.linalg.inv(np.where(usable, matrix, np.eye(matrix.shape[3]))), NUM)


def _is_square(shape: tuple[int, int]) -> bool:
    return shape[0] == shape[1]


define("COUNTA", "r*r", lambda *ranges: _total(~arrays.is_empty(flattened(*ranges))))
define("MIN", "r*r", _extreme(np.minimum, np.inf), coerces=True)
define("MAX", "r*r", _extreme(np.maximum, -np.inf), coerces=True)
define("SUMSQ", "r*r", lambda *ranges: _sum_product(*[flattened(*ranges)] * 2), coerces=True)
define("VAR _xlfn.VAR.S", "r*r", _spread(1, 1), coerces=True)
define("VARP _xlfn.VAR.P", "r*r", _spread(0, 1), coerces=True)
define("STDEV _xlfn.STDEV.S", "r*r", _spread(1, 0.5), coerces=True)
define("STDEVP _xlfn.STDEV.P", "r*r", _spread(0, 0.5), coerces=True)
define("COVAR _xlfn.COVARIANCE.P", "aa", _co_moment(lambda x, _: count_numbers(x)))
define("_xlfn.COVARIANCE.S", "aa", _co_moment(lambda x, _: count_numbers(x) - 1))
define(
    "CORREL",
    "aa",
    _co_moment(lambda x, y: np.sqrt(_squared_deviations(x) * _squared_deviations(y))),
)
define("SUMXMY2", "aa", _of_pairs(_squared_differences))
for _name, _combine in (
    ("AND", np.logical_and),
    ("OR", np.logical_or),
    ("_xlfn.XOR", np.logical_xor),
):
    define(_name, "r*r", _logical(_combine, _name == "AND"), coerces=True, typed=_as_logical)
define("MMULT", "aa", _matrix(np.matmul, lambda left, right: left[1] == right[0]), spills=True)
define("MINVERSE", "a", _matrix(_inverse, _is_square), spills=True)
define("MDETERM", "a", _matrix(lambda matrix: np.linalg.det(matrix)[..., None, None], _is_square))
define("TRANSPOSE", "r", lambda matrix: matrix.swapaxes(2, 3), spills=True)
