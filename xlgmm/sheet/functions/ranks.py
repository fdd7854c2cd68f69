"""Functions of the order of numbers."""

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import NA, NUM, Array, flattened, is_number, keep_errors, numbers
from xlgmm.sheet.functions.aggregates import count_numbers, first_error
from xlgmm.sheet.functions.keys import count_below
from xlgmm.sheet.functions.table import SplitNeededError, as_number, define, function

_ZERO = np.zeros((1, 1, 1, 1))


def _ordered(values: Array) -> Array:
    """The numbers in rising order, followed by a filler for each other value."""
    return np.sort(arrays.only_numbers(flattened(values), np.inf), axis=3)


def _ranked(values: Array, position: Array, between: bool = False) -> Array:
    """The number at a position from 0 in rising order; `between` interpolates."""
    ordered = _ordered(values)
    valid = (position >= 0) & (position <= count_numbers(values) - 1)
    place = np.where(valid, position, 0)
    low, high = (
        np.take_along_axis(ordered, whole(flattened(place)).astype(int), 3).reshape(place.shape)
        for whole in (np.floor, np.ceil)
    )
    result = np.where(valid, low + (high - low) * (place % 1) if between else low, NUM)
    return keep_errors(result, first_error(values), position)


@function("PERCENTILE _xlfn.PERCENTILE.INC", "rv")
def _percentile(values: Array, share: Array) -> Array:
    return _ranked(values, numbers(share) * (count_numbers(values) - 1), between=True)


@function("_xlfn.PERCENTILE.EXC", "rv")
def _exclusive_percentile(values: Array, share: Array) -> Array:
    return _ranked(values, numbers(share) * (count_numbers(values) + 1) - 1, between=True)


def _quarters(quartile: Array) -> Array:
    return np.floor(numbers(quartile)) / 4


def _below_and_equal(values: Array, limits: Array) -> tuple[Array, Array]:
    ordered, flat = _ordered(values), flattened(limits)
    below, up_to = (count_below(ordered, limit) for limit in (flat, np.nextafter(flat, np.inf)))
    shape = *below.shape[:2], *limits.shape[2:]
    return below.reshape(shape) + 0.0, (up_to - below).reshape(shape) + 0.0


def _rank(share_of_ties: float, number: Array, values: Array, rising: Array = _ZERO) -> Array:
    number, rising = numbers(number), numbers(rising)
    below, equal = _below_and_equal(values, number)
    ahead = np.where(rising != 0, below, count_numbers(values) - below - equal)
    rank = np.where(equal > 0, ahead + 1 + share_of_ties * (equal - 1), NA)
    return keep_errors(rank, number, first_error(values), rising)


@function("FREQUENCY", "aa", spills=True)
def _frequency(values: Array, bins: Array) -> Array:
    if arrays.is_error(failed := keep_errors(_ZERO, first_error(values), first_error(bins))).all():
        return failed
    usable = is_number(flattened(bins))
    if (usable != usable[:1, :1]).any() or arrays.is_error(failed).any():
        raise SplitNeededError
    limits = numbers(flattened(bins)[..., usable[0, 0, 0]]) if usable.any() else _ZERO
    order = limits.argsort(3, kind="stable")
    up_to = np.add(*_below_and_equal(values, np.take_along_axis(limits, order, 3)))
    counts = np.take_along_axis(np.diff(up_to, prepend=0), order.argsort(3), 3)
    return arrays.joined([counts, count_numbers(values) - up_to[..., -1:]], 3).swapaxes(2, 3)


define("MEDIAN", "r*r", lambda *parts: _percentile(flattened(*parts), _ZERO + 0.5), coerces=True)
define("QUARTILE _xlfn.QUARTILE.INC", "rv", lambda values, n: _percentile(values, _quarters(n)))
define("_xlfn.QUARTILE.EXC", "rv", lambda values, n: _exclusive_percentile(values, _quarters(n)))
define("SMALL", "rv", lambda values, n: _ranked(values, np.ceil(numbers(n)) - 1), typed=as_number)
define(
    "LARGE",
    "rv",
    lambda values, n: _ranked(values, count_numbers(values) - np.ceil(numbers(n))),
    typed=as_number,
)
define("RANK _xlfn.RANK.EQ", "vr?v", lambda *given: _rank(0, *given))
define("_xlfn.RANK.AVG", "vr?v", lambda *given: _rank(0.5, *given))
