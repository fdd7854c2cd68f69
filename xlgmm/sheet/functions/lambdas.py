"""The functions that call a LAMBDA, which is their last argument."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import VALUE, Array
from xlgmm.sheet.functions.table import SplitNeededError, afford, define


class Lambda(NamedTuple):
    """`once` calls it. `each` calls it for every item, and gives one value for each.

    The items of an argument run along a third axis, between the formulas' and a value's own.
    """

    once: Callable[[list[Array]], Array]
    each: Callable[[list[Array]], Array]


def one_value(result: Array) -> Array:
    """Arrays do not nest. A file keeps that error, #CALC!, as #VALUE!."""
    return result if result.shape[2:] == (1, 1) else arrays.single(VALUE)


def _map(function: Lambda, *given: Array) -> Array:
    height, width = (max(one.shape[axis] for one in given) for axis in (2, 3))
    afford(1, height * width)
    whole = [arrays.padded(one, height, width) for one in given]
    results = function.each([one.reshape(*one.shape[:2], -1, 1, 1) for one in whole])
    return results.reshape(*results.shape[:2], height, width)


def _by_row(function: Lambda, array: Array) -> Array:
    return function.each([array[:, :, :, None, :]])[:, :, :, None]


def _by_column(function: Lambda, array: Array) -> Array:
    return function.each([array.swapaxes(2, 3)[..., None]])[:, :, None, :]


def _make_array(function: Lambda, rows: Array, columns: Array) -> Array:
    sizes = [np.trunc(arrays.numbers(one[:, :, :1, :1])) for one in (rows, columns)]
    if any(np.unique(size).size > 1 for size in sizes):
        raise SplitNeededError
    height, width = (size.item(0) for size in sizes)
    if not (height >= 1 and width >= 1):
        return arrays.keep_errors(arrays.single(VALUE), *sizes)
    afford(1, height * width)
    return _map(function, *(np.indices((int(height), int(width))) + 1.0)[:, None, None])


def _accumulated(function: Lambda, initial: Array, array: Array) -> Iterator[Array]:
    items = arrays.flattened(array)
    for place in range(items.shape[3]):
        initial = function.once([initial, items[..., place : place + 1]])
        yield initial


def _reduce(function: Lambda, initial: Array, array: Array) -> Array:
    return deque(_accumulated(function, initial, array), maxlen=1).pop()


def _scan(function: Lambda, initial: Array, array: Array) -> Array:
    results = arrays.joined(list(map(one_value, _accumulated(function, initial, array))), 3)
    return results.reshape(*results.shape[:2], *array.shape[2:])


HELPERS: dict[str, Callable[..., Array]] = {}
for _name, _arguments, _helper in (
    ("MAP", "aa*a", _map),
    ("BYROW", "aa", _by_row),
    ("BYCOL", "aa", _by_column),
    ("MAKEARRAY", "aaa", _make_array),
    ("REDUCE", "aaa", _reduce),
    ("SCAN", "aaa", _scan),
):
    HELPERS[_name] = _helper
    define(f"_xlfn.{_name}", _arguments, None, spills=True)
define("_xlfn.LET", "aaa*a", None)
define("_xlfn.LAMBDA ()", "a*a", None)
