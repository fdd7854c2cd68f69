"""Functions that reduce ranges to one value, and matrix algebra."""

import re
from collections.abc import Callable
from functools import reduce

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import DIV0, NUM, VALUE, Array, is_number, keep_errors, only_numbers
from xlgmm.sheet.functions.logic import COMPARISONS, order
from xlgmm.sheet.functions.table import define, function
from xlgmm.sheet.model import Value

_OWN_AXES = (2, 3)
_CRITERION = re.compile("(<=|>=|<>|=|<|>|)(.*)", re.DOTALL)


def flattened(*ranges: Array) -> Array:
    """All the arguments' values in one row for each formula."""
    rows = [array.reshape(*array.shape[:2], 1, -1) for array in ranges]
    if len(rows) == 1:
        return rows[0]
    cells = np.broadcast_shapes(*(row.shape[:3] for row in rows))
    whole = [np.broadcast_to(arrays.boxed(row), (*cells, row.shape[3])) for row in rows]
    return arrays.narrowed(np.concatenate(whole, axis=3))


def _settled(result: Array, *sources: Array) -> Array:
    """A result that is not finite becomes its sources' first error, or else #NUM!."""
    if np.isfinite(result).all():
        return result
    values = flattened(*sources)
    first = np.take_along_axis(values, arrays.is_error(values).argmax(3, keepdims=True), 3)
    return keep_errors(np.where(np.isinf(result), NUM, result), first)


def _total(array: Array) -> Array:
    return array.sum(_OWN_AXES, keepdims=True, dtype=np.float64)


@function("SUM", "r*r", coerces=True)
def _sum(*ranges: Array) -> Array:
    return _settled(reduce(np.add, (_total(only_numbers(part, 0)) for part in ranges)), *ranges)


@function("COUNT", "r*r", coerces=True)
def _count(*ranges: Array) -> Array:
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
    return keep_errors(np.where(_count(values) > 0, product, 0.0), product)


def _deviations(values: Array) -> Array:
    return np.where(is_number(values), only_numbers(values, 0) - _sum(values) / _count(values), 0)


@function("DEVSQ", "r*r", coerces=True)
def _squared_deviations(*ranges: Array) -> Array:
    values = flattened(*ranges)
    return keep_errors(_sum(_deviations(values) ** 2), _sum(values))


def _spread(lost: int, power: float) -> Callable[..., Array]:
    def compute(*ranges: Array) -> Array:
        variance = _ratio(_squared_deviations(*ranges), _count(*ranges) - lost)
        return keep_errors(variance**power, variance)

    return compute


def _co_moment(scale: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    def compute(first: Array, second: Array) -> Array:
        first, second = flattened(first), flattened(second)
        if first.shape[3] != second.shape[3]:
            return np.full((1, 1, 1, 1), arrays.NA)
        paired = is_number(first) & is_number(second)
        x, y = (arrays.choose(paired, side, np.array(arrays.EMPTY)) for side in (first, second))
        result = _ratio(_sum(_deviations(x) * _deviations(y)), scale(x, y))
        return keep_errors(result, _sum(first), _sum(second))

    return compute


def _ranked(values: Array, position: Array, between: bool = False) -> Array:
    """The number at a position from 0 in rising order; `between` interpolates."""
    ordered = np.sort(only_numbers(flattened(values), np.inf), axis=3)
    valid = (position >= 0) & (position <= _count(values) - 1)
    place = np.where(valid, position, 0)
    flat = flattened(place)
    low, high = (
        np.take_along_axis(ordered, whole(flat).astype(int), 3).reshape(place.shape)
        for whole in (np.floor, np.ceil)
    )
    result = np.where(valid, low + (high - low) * (place % 1) if between else low, NUM)
    return keep_errors(result, _sum(values), position)


@function("PERCENTILE _xlfn.PERCENTILE.INC", "rv")
def _percentile(values: Array, share: Array) -> Array:
    return _ranked(values, arrays.numbers(share) * (_count(values) - 1), between=True)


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


def wildcard(pattern: str) -> re.Pattern[str]:
    pieces = re.findall(r"~[*?~]|\*+|.", pattern, re.DOTALL)
    parts = [""]
    for piece in pieces:
        if piece[0] == "*":
            parts.append("")
        else:
            parts[-1] += "." if piece == "?" else re.escape(piece[-1])
    # Atomic groups keep a pattern with many stars from backtracking without end.
    middle = "".join(f"(?>.*?{part})" for part in parts[1:-1])
    last = f".*{parts[-1]}" if len(parts) > 1 else ""
    return re.compile(parts[0] + middle + last, re.IGNORECASE | re.DOTALL)


def _meets(values: Array, criterion: Value) -> Array:
    sign, target = "", 0.0 if criterion is None else criterion
    if isinstance(criterion, str) and (match := _CRITERION.fullmatch(criterion)):
        sign, text = match.groups()
        number = arrays.numeral(text)
        target = {"TRUE": True, "FALSE": False}.get(
            text.upper(), text if number is None else number
        )
    bits = np.array(arrays.bits_of(target))
    if isinstance(target, float):
        met = COMPARISONS["=" if sign in ("", "<>") else sign](
            order(only_numbers(values, np.nan), bits.view(np.float64)), 0
        )
    elif sign not in ("", "=", "<>"):
        same_type = arrays.is_text if isinstance(target, str) else arrays.is_logical
        met = same_type(values) & COMPARISONS[sign](order(values, bits), 0)
    elif target == "":
        met = arrays.is_empty(values) | ((arrays.boxed(values) == bits) & (sign == ""))
    elif isinstance(target, str):
        pattern, met = wildcard(target), arrays.is_text(values)
        found = arrays.map_values(lambda item: float(bool(pattern.fullmatch(item))), values[met])
        met[met.copy()] = found > 0
    else:
        met = arrays.boxed(values) == bits
    return ~met if sign == "<>" else met


def _where_met(summary: Callable[[Array], Array], values: Array, *tests: Array) -> Array:
    """Summarise the values that pass every (range, criterion) pair, one criterion at a time."""
    ranges, criteria = tests[::2], [arrays.boxed(criterion) for criterion in tests[1::2]]
    if len(ranges) != len(criteria) or any(part.shape[2:] != values.shape[2:] for part in ranges):
        return np.full((1, 1, 1, 1), VALUE)
    cells = [(*part.shape[:2], 1, 1) for part in (values, *ranges)]
    result = np.empty(np.broadcast_shapes(*cells, *(criterion.shape for criterion in criteria)))
    criteria = [np.broadcast_to(criterion, result.shape) for criterion in criteria]
    for index in np.ndindex(result.shape):
        own = [
            part[index[0] % part.shape[0], index[1] % part.shape[1]] for part in (values, *ranges)
        ]
        wanted = (arrays.value_of(int(criterion[index])) for criterion in criteria)
        met = reduce(np.logical_and, map(_meets, own[1:], wanted))
        result[index] = summary(own[0][met].reshape(1, 1, 1, -1)).item()
    return result


@function("AVERAGE", "r*r", coerces=True)
def _average(*ranges: Array) -> Array:
    return _ratio(_sum(*ranges), _count(*ranges))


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
define("COVAR _xlfn.COVARIANCE.P", "aa", _co_moment(lambda x, _: _count(x)))
define("_xlfn.COVARIANCE.S", "aa", _co_moment(lambda x, _: _count(x) - 1))
define(
    "CORREL",
    "aa",
    _co_moment(lambda x, y: np.sqrt(_squared_deviations(x) * _squared_deviations(y))),
)
define("MEDIAN", "r*r", lambda *parts: _percentile(flattened(*parts), np.array(0.5)), coerces=True)
define(
    "QUARTILE _xlfn.QUARTILE.INC",
    "rv",
    lambda values, quarter: _percentile(values, np.trunc(arrays.numbers(quarter)) / 4),
)
define("SMALL", "rv", lambda values, rank: _ranked(values, np.ceil(arrays.numbers(rank)) - 1))
define(
    "LARGE",
    "rv",
    lambda values, rank: _ranked(values, _count(values) - np.ceil(arrays.numbers(rank))),
)
define("AND", "r*r", _logical(np.logical_and, True), coerces=True)
define("OR", "r*r", _logical(np.logical_or, False), coerces=True)
define("COUNTIF", "rv", lambda *test: _where_met(lambda met: np.array(met.size), test[0], *test))
define(
    "COUNTIFS", "rv*rv", lambda *tests: _where_met(lambda met: np.array(met.size), tests[0], *tests)
)
define("COUNTBLANK", "r", lambda values: _total(_meets(values, "")))
define("SUMIF", "rv?r", lambda *given: _where_met(_sum, given[::2][-1], *given[:2]))
define("SUMIFS", "rrv*rv", lambda *given: _where_met(_sum, *given))
define("AVERAGEIF", "rv?r", lambda *given: _where_met(_average, given[::2][-1], *given[:2]))
define("MMULT", "aa", _matrix(np.matmul, lambda left, right: left[1] == right[0]))
define("MINVERSE", "a", _matrix(_inverse, _is_square))
define("MDETERM", "a", _matrix(lambda matrix: np.linalg.det(matrix)[..., None, None], _is_square))
define("TRANSPOSE", "r", lambda matrix: matrix.swapaxes(2, 3))
