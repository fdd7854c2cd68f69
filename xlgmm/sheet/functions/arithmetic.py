"""Operators and functions from numbers to a number."""

import math
import sys
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from xlgmm.sheet.arrays import (
    DIV0,
    NA,
    NUM,
    VALUE,
    Array,
    choose,
    is_empty,
    is_logical,
    keep_errors,
    numbers,
)
from xlgmm.sheet.functions.logic import truth
from xlgmm.sheet.functions.table import define
from xlgmm.special import beta_with_share_below, chi_square_tail, chi_square_with_tail, normal_tail

_SMALLEST = 2.2250738585072014e-308
_TELLS_OF_UNDERFLOW = sys.platform != "emscripten"  # WebAssembly has no floating-point flags
_MOST_FREEDOM = 10_000  # each costs a term of a sum
_ROOT_TWO_PI = math.sqrt(2 * math.pi)


def _flushed(result: Array) -> Array:
    return np.where(np.abs(result) < _SMALLEST, 0.0, result)


def _numeric(
    compute: Callable[..., Array], divides_by_zero: Callable[..., Array] | None = None
) -> Callable[..., Array]:
    """Excel has no infinities and no denormals: they become errors and zeros."""

    def checked(*arguments: Array) -> Array:
        floats = [numbers(argument) for argument in arguments]
        try:
            with np.errstate(all="raise"):
                result = compute(*floats) if _TELLS_OF_UNDERFLOW else _flushed(compute(*floats))
                if math.isfinite(result.item() if result.size == 1 else result.sum()):
                    return result
        except FloatingPointError:
            with np.errstate(all="ignore"):
                result = _flushed(compute(*floats))
        result = np.where(np.isfinite(result), result, NUM)
        if divides_by_zero:
            result = np.where(divides_by_zero(*floats), DIV0, result)
        return keep_errors(result, *floats)

    return checked


def _strict(compute: Callable[..., Array]) -> Callable[..., Array]:
    """For functions that could turn a NaN into a number, and so lose an error."""
    checked = _numeric(compute)
    return lambda *arguments: keep_errors(checked(*arguments), *map(numbers, arguments))


def _power(base: Array, exponent: Array) -> Array:
    if exponent.size == 1 and exponent.item() == 2:
        return base * base
    undefined = ((base == 0) & (exponent == 0)) | np.isnan(base) | np.isnan(exponent)
    return np.where(undefined, np.nan, base**exponent)


def _rounding(to_whole: Callable[[Array], Array]) -> Callable[..., Array]:
    def rounded(number: Array, digits: Array | float = 0.0) -> Array:
        places = np.clip(np.trunc(digits), -300, 300)
        up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
        scaled = np.abs(number) * up / down
        return np.where(scaled < 1e15, np.sign(number) * to_whole(scaled) * down / up + 0.0, number)

    return rounded


# 2.675 is stored a hair low, yet Excel rounds it as it is written.
_HAIR = 1 + 4e-16
round_half_up = _rounding(lambda scaled: np.floor(scaled * _HAIR + 0.5))


def _each(compute: Callable[[float], float], array: Array) -> Array:
    return np.array([compute(item) for item in array.ravel().tolist()]).reshape(array.shape)


def _standard_normal(z: Array, cumulative: Array) -> Array:
    density = np.exp(-0.5 * z * z) / _ROOT_TWO_PI
    if not cumulative.any():
        return density + cumulative
    return np.where(cumulative != 0, normal_tail(-z), density)


def _normal(x: Array, mean: Array, sd: Array, cumulative: Array) -> Array:
    sd = np.where(sd > 0, sd, np.nan)
    return _standard_normal((x - mean) / sd, cumulative) / np.where(cumulative != 0, 1.0, sd)


def _normal_quantile(p: Array, mean: Array | float = 0.0, sd: Array | float = 1.0) -> Array:
    quantile = NormalDist().inv_cdf
    z = _each(lambda item: quantile(item) if 0 < item < 1 else math.nan, p)
    return mean + np.where(sd > 0, sd, np.nan) * z


@np.vectorize(otypes=[float])
def _chi_square_quantile(tail: float, freedom: float) -> float:
    is_valid = 0 < tail <= 1 and 1 <= freedom <= _MOST_FREEDOM
    return chi_square_with_tail(tail, int(freedom)) * (tail < 1) if is_valid else math.nan


@np.vectorize(otypes=[float])
def _chi_square_tail(x: float, freedom: float) -> float:
    is_valid = x >= 0 and 1 <= freedom <= _MOST_FREEDOM
    return chi_square_tail(x, int(freedom)) if is_valid else math.nan


@np.vectorize(otypes=[float])
def _beta_quantile(share: float, a: float, b: float) -> float:
    return beta_with_share_below(share, a, b) if 0 < share < 1 and a > 0 < b else math.nan


def _log_normal(x: Array, mean: Array, sd: Array, cumulative: Array) -> Array:
    x = np.where(x > 0, x, np.nan)
    return _normal(np.log(x), mean, sd, cumulative) / np.where(cumulative != 0, 1.0, x)


def _error_function(lower: Array, upper: Array | None = None) -> Array:
    return (
        _each(math.erf, lower) if upper is None else _each(math.erf, upper) - _error_function(lower)
    )


def _to_multiple(to_whole: Callable[[Array], Array]) -> Callable[[Array, Array], Array]:
    def rounded(number: Array, step: Array) -> Array:
        steps = number / np.where(step == 0, 1.0, step)
        # 0.3 is three steps of 0.1, though their quotient is a hair below 3.
        steps = np.where(
            np.abs(steps - np.rint(steps)) < np.abs(steps) * 4e-16, np.rint(steps), steps
        )
        return np.where((number > 0) & (step < 0), np.nan, to_whole(steps) * step + 0.0)

    return rounded


def _floor(number: Array, step: Array) -> Array:
    return _to_multiple(np.floor)(number, np.where((step == 0) & (number != 0), np.nan, step))


def _nearest_multiple(number: Array, step: Array) -> Array:
    return np.where(number * step < 0, np.nan, _to_multiple(round_half_up)(number, step))


def _without_logicals(compute: Callable[..., Array]) -> Callable[..., Array]:
    """The functions that came from the Analysis ToolPak do not take TRUE for 1."""
    return lambda *given: compute(*(np.where(is_logical(a), VALUE, numbers(a)) for a in given))


def _required(value: Array, _: int) -> Array:
    return choose(is_empty(value), np.array(NA), value)


def _distribution(compute: Callable[..., Array]) -> Callable[..., Array]:
    """Its last argument is a logical, which asks for the cumulative form."""
    checked = _strict(compute)
    return lambda *given: checked(*given[:-1], truth(given[-1]))


def _has_parity(remainder: int) -> Callable[..., Array]:
    return _without_logicals(lambda number: keep_errors(np.trunc(number) % 2 == remainder, number))


def _logarithm(number: Array, base: Array | None = None) -> Array:
    return np.log10(number) if base is None else np.log(number) / np.log(np.where(base, base, -1))


define("+", "vv", _numeric(np.add))
define("-", "vv", _numeric(np.subtract))
define("*", "vv", _numeric(np.multiply))
define("/", "vv", _numeric(np.divide, lambda _, divisor: divisor == 0))
define("^ POWER", "vv", _numeric(_power, lambda base, exponent: (base == 0) & (exponent < 0)))
define("NEG", "v", _numeric(lambda number: 0.0 - number))
define("%", "v", _numeric(lambda number: number / 100))
define("MOD", "vv", _numeric(np.mod, lambda _, divisor: divisor == 0))
define("PI", "", lambda: np.full((1, 1, 1, 1), math.pi))
define("ABS", "v", _numeric(np.abs))
define("SIGN", "v", _numeric(np.sign))
define("SQRT", "v", _numeric(np.sqrt))
define("SQRTPI", "v", _numeric(lambda number: np.sqrt(number * math.pi)))
define("EXP", "v", _numeric(np.exp))
define("LN", "v", _numeric(np.log))
define("LOG10", "v", _numeric(np.log10))
define("LOG", "v?v", _numeric(_logarithm, lambda _, base=10: np.equal(base, 1)))
define("COS", "v", _numeric(np.cos))
define("SIN", "v", _numeric(np.sin))
define("INT", "v", _numeric(np.floor))
define("FLOOR", "vv", _numeric(_floor, lambda number, step: (step == 0) & (number != 0)))
define("CEILING", "vv", _strict(_to_multiple(np.ceil)))
define("MROUND", "vv", _without_logicals(_strict(_nearest_multiple)), typed=_required)
define(
    "QUOTIENT",
    "vv",
    _without_logicals(_numeric(lambda a, b: np.trunc(a / b) + 0.0, lambda _, b: b == 0)),
)
define("ISEVEN", "v", _has_parity(0))
define("ISODD", "v", _has_parity(1))
define("ERF", "v?v", _without_logicals(_numeric(_error_function)))
define("_xlfn.GAUSS", "v", _numeric(lambda z: _error_function(z / math.sqrt(2)) / 2))
define("_xlfn.LOGNORM.DIST", "vvvv", _distribution(_log_normal))
define("ROUND", "vv", _strict(round_half_up))
define("ROUNDUP", "vv", _strict(_rounding(lambda scaled: np.ceil(scaled / _HAIR))))
define("ROUNDDOWN", "vv", _strict(_rounding(lambda scaled: np.floor(scaled * _HAIR))))
define("TRUNC", "v?v", _strict(_rounding(lambda scaled: np.floor(scaled * _HAIR))))
define(
    "STANDARDIZE", "vvv", _numeric(lambda x, mean, sd: (x - mean) / np.where(sd > 0, sd, np.nan))
)
define("_xlfn.NORM.DIST NORMDIST", "vvvv", _distribution(_normal))
define("_xlfn.NORM.S.DIST", "vv", _distribution(_standard_normal))
define("NORMSDIST", "v", _numeric(lambda z: _standard_normal(z, np.ones(1))))
define("_xlfn.PHI", "v", _numeric(lambda z: _standard_normal(z, np.zeros(1))))
define("_xlfn.NORM.INV NORMINV", "vvv", _numeric(_normal_quantile))
define("_xlfn.NORM.S.INV NORMSINV", "v", _numeric(_normal_quantile))
define("_xlfn.CHISQ.INV.RT CHIINV", "vv", _numeric(_chi_square_quantile))
define("_xlfn.CHISQ.DIST.RT CHIDIST", "vv", _numeric(_chi_square_tail))
define("_xlfn.BETA.INV BETAINV", "vvv", _numeric(_beta_quantile))
