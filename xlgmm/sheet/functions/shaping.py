"""Functions that make, cut, join, filter and sort arrays."""

from collections.abc import Callable

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import VALUE, Array
from xlgmm.sheet.deadline import check_time
from xlgmm.sheet.functions import keys
from xlgmm.sheet.functions.logic import truth
from xlgmm.sheet.functions.table import SplitNeededError, afford, define

Compute = Callable[..., Array]


class _NoResultError(Exception):
    """The result is one error. A file keeps #CALC!, that of an empty array, as #VALUE!."""

    def __init__(self, error: float = VALUE) -> None:
        self.error = error


def _for_one_formula(names: str, arguments: str) -> Callable[[Compute], Compute]:
    """Defines a function on two-dimensional arrays, whose result's shape depends on values."""

    def register(compute: Compute) -> Compute:
        define(names, arguments, lambda *given: _in_turn(compute, given), spills=True)
        return compute

    return register


def _in_turn(compute: Compute, given: tuple[Array, ...]) -> Array:
    formulas = np.broadcast_shapes(*(one.shape[:2] for one in given))
    results: list[Array] = []
    for down, across in np.ndindex(formulas):
        check_time()
        try:
            result = compute(*(one[down % one.shape[0], across % one.shape[1]] for one in given))
            if not result.size:
                raise _NoResultError
        except _NoResultError as failure:
            result = np.full((1, 1), failure.error)
        results.append(arrays.boxed(result))
        if result.shape != results[0].shape:
            raise SplitNeededError
        afford(formulas[0] * formulas[1], result.size)
    return arrays.narrowed(np.array(results).reshape(*formulas, *results[0].shape))


def _sound(floats: Array) -> Array:
    if (failed := arrays.is_error(floats)).any():
        raise _NoResultError(floats[failed][0])
    return floats


def _number(argument: Array | None, default: float = 0) -> float:
    return default if argument is None else _sound(arrays.or_default(argument, default)).item(0)


def _whole(argument: Array | None, default: int = 0) -> int:
    return int(min(max(_number(argument, default), -1e9), 1e9))


@_for_one_formula("_xlfn.SEQUENCE", "a?aaa")
def _sequence(
    rows: Array, columns: Array | None = None, start: Array | None = None, step: Array | None = None
) -> Array:
    height, width = max(_whole(rows, 1), 0), max(_whole(columns, 1), 0)
    afford(1, height * width)
    terms = np.full(height * width, _number(step, 1), np.float64)
    terms[:1] = _number(start, 1)
    return np.nan_to_num(terms.cumsum(), posinf=arrays.NUM, neginf=arrays.NUM).reshape(
        height, width
    )


@_for_one_formula("_xlfn.MUNIT", "a")
def _unit_matrix(size: Array) -> Array:
    afford(1, (side := max(_whole(size), 0)) ** 2)
    return np.eye(side)


@_for_one_formula("_xlfn.TAKE", "aa?a")
def _take(array: Array, rows: Array, columns: Array | None = None) -> Array:
    counts = map(_whole, (rows, columns), array.shape)
    return array[tuple(slice(n) if n >= 0 else slice(n, None) for n in counts)]


@_for_one_formula("_xlfn.DROP", "aa?a")
def _drop(array: Array, rows: Array, columns: Array | None = None) -> Array:
    counts = map(_whole, (rows, columns))
    return array[tuple(slice(n, None) if n >= 0 else slice(n) for n in counts)]


@_for_one_formula("_xlfn.CHOOSEROWS", "aa*a")
def _choose_rows(array: Array, *indexes: Array) -> Array:
    rows = np.trunc(np.concatenate([_sound(arrays.numbers(one)).ravel() for one in indexes]))
    if not rows.all() or np.abs(rows).max() > len(array):
        raise _NoResultError
    afford(1, rows.size * array.shape[1])
    return array[(rows - (rows > 0)).astype(int)]


@_for_one_formula("_xlfn.CHOOSECOLS", "aa*a")
def _choose_columns(array: Array, *indexes: Array) -> Array:
    return _choose_rows(array.T, *indexes).T


@_for_one_formula("_xlfn.TOCOL", "a?aa")
def _to_column(array: Array, ignore: Array | None = None, by_column: Array | None = None) -> Array:
    values, skip = (array.T if _number(by_column) else array).ravel(), _whole(ignore)
    if not 0 <= skip <= 3:
        raise _NoResultError
    skipped = (arrays.is_empty(values) & (skip in (1, 3))) | (arrays.is_error(values) & (skip > 1))
    return values[~skipped, None]


@_for_one_formula("_xlfn.TOROW", "a?aa")
def _to_row(*given: Array) -> Array:
    return _to_column(*given).T


@_for_one_formula("_xlfn._xlws.FILTER", "aa?a")
def _filter(array: Array, include: Array, otherwise: Array | None = None) -> Array:
    kept = _sound(truth(include)).ravel() != 0
    if include.shape == (len(array), 1):
        result = array[kept]
    elif include.shape == (1, array.shape[1]):
        result = array[:, kept]
    else:
        raise _NoResultError
    return result if result.size or otherwise is None else otherwise


def _sorted_rows(array: Array, columns: list[Array], directions: list[float]) -> Array:
    if len(columns) != len(directions) or any(abs(one) != 1 for one in directions):
        raise _NoResultError
    ranks = [
        np.where(arrays.is_empty(column), keys.first_key(keys.BLANK), int(way) * key)
        for column, key, way in zip(columns, keys.sort_keys(*columns), directions, strict=True)
    ]
    return array[np.lexsort(ranks[::-1])]


@_for_one_formula("_xlfn._xlws.SORT", "a?aaa")
def _sort(
    array: Array,
    index: Array | None = None,
    order: Array | None = None,
    by_column: Array | None = None,
) -> Array:
    if _number(by_column):
        return _sort(array.T, index, order).T
    indexes, directions = (
        np.ones(1) if one is None else np.trunc(_sound(arrays.or_default(one, 1))).ravel()
        for one in (index, order)
    )
    if indexes.min() < 1:
        raise _NoResultError
    columns = list(_choose_rows(array.T, indexes))
    return _sorted_rows(array, columns, directions.tolist() * (len(columns) // directions.size))


@_for_one_formula("_xlfn.SORTBY", "aa*a")
def _sort_by(array: Array, *pairs: Array) -> Array:
    lines = pairs[::2]
    directions: list[float] = [_whole(one, 1) for one in (*pairs[1::2], None)[: len(lines)]]
    columns = [line.ravel() for line in lines]
    if all(line.shape == (len(array), 1) for line in lines):
        return _sorted_rows(array, columns, directions)
    if all(line.shape == (1, array.shape[1]) for line in lines):
        return _sorted_rows(array.T, columns, directions).T
    raise _NoResultError


@_for_one_formula("_xlfn.UNIQUE", "a?aa")
def _unique(array: Array, by_column: Array | None = None, once: Array | None = None) -> Array:
    if _number(by_column):
        return _unique(array.T, None, once).T
    found = keys.equality_keys(array)
    _, first, counts = np.unique(found, return_index=True, return_counts=True, axis=0)
    return array[np.sort(first[counts == 1] if _number(once) else first)]


def _stacked(*parts: Array) -> Array:
    width = max(part.shape[3] for part in parts)
    afford(1, width * sum(part.shape[2] for part in parts))
    return arrays.joined([arrays.padded(part, part.shape[2], width) for part in parts], 2)


def _side_by_side(*parts: Array) -> Array:
    return _stacked(*(part.swapaxes(2, 3) for part in parts)).swapaxes(2, 3)


define("_xlfn.VSTACK", "a*a", _stacked, spills=True)
define("_xlfn.HSTACK", "a*a", _side_by_side, spills=True)
