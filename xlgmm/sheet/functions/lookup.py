"""Functions that pick values out of a range."""

from collections.abc import Callable

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import NA, REF, VALUE, Array, choose, flattened, keep_errors, numbers
from xlgmm.sheet.formula import FormulaError
from xlgmm.sheet.functions import keys
from xlgmm.sheet.functions.table import SplitNeededError, afford, define, function

_ONE = np.ones((1, 1, 1, 1))
_OMITTED = arrays.single(None)
_NOWHERE = -1


def _positions(index: Array, length: int, axis: int, alone: bool) -> Array:
    """Positions from 0, where an index of 0 stands for all of them."""
    if length == 1 or index.all() or not alone:
        return np.where(index == 0, 0, index - 1)
    if index.any():
        raise SplitNeededError
    afford(index.size, length)
    return np.arange(length).reshape((-1, 1) if axis == 2 else (1, -1)) + index


@function("INDEX", "av?vv", spills=True)
def _index(table: Array, row: Array, column: Array | None = None, area: Array = _ONE) -> Array:
    height, width = table.shape[2:]
    if column is None:
        row, column = (_ONE, row) if height == 1 else (row, _ONE * (width == 1))
    row, column = numbers(row), numbers(column)
    alone = row.shape[2:] == column.shape[2:] == (1, 1)
    rows = _positions(np.trunc(row), height, 2, alone)
    columns = _positions(np.trunc(column), width, 3, alone)
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    if area is not _ONE:
        inside = inside & (np.trunc(arrays.or_default(area[:, :, :1, :1], 1)) == 1)
    picked = table[
        np.arange(table.shape[0]).reshape(-1, 1, 1, 1),
        np.arange(table.shape[1]).reshape(1, -1, 1, 1),
        np.where(inside, rows, 0).astype(int),
        np.where(inside, columns, 0).astype(int),
    ]
    outside = np.where((rows < 0) | (columns < 0), VALUE, REF)
    return keep_errors(choose(inside, picked, outside), row, column)


def _at(items: Array, places: Array) -> Array:
    return np.take_along_axis(items, np.clip(places, 0, items.shape[3] - 1), 3)


def _scan(sought: Array, items: Array, side: int) -> Array:
    """The first equal item, or with `side` -1 or 1 the nearest one on that side."""
    if side:
        wanted, found = (side * one for one in keys.sort_keys(sought, items))
    else:
        wanted, found = keys.equality_keys(sought), keys.equality_keys(items)
    if not side and wanted.size == 1:
        places = (found == wanted).argmax(3, keepdims=True)
    else:
        order = found.argsort(3, kind="stable")
        places = _at(order, keys.count_below(_at(found, order), wanted))
    best = _at(found, places)
    is_near = (best > wanted) & (keys.kind_of(side * best) < keys.ERROR) & bool(side)
    return np.where((best == wanted) | is_near, places, _NOWHERE)


def _scan_with_wildcards(sought: Array, items: Array) -> Array:
    places = _scan(sought, items, 0)
    for bits in set(sought[arrays.is_text(sought)].tolist()):
        if keys.has_wildcards(pattern := arrays.value_of(bits)):
            fits = keys.fits_pattern(items, str(pattern))
            first = np.where(fits.any(3, keepdims=True), fits.argmax(3, keepdims=True), _NOWHERE)
            places = np.where(sought == bits, first, places)
    return places


def _last_not_past(sought: Array, items: Array, direction: int) -> Array:
    """The older lookups halve the items that are of the sought one's kind, and skip the rest."""
    wanted, found = keys.sort_keys(sought, items)
    order = keys.kind_of(found).argsort(3, kind="stable")
    found, kind = _at(found, order), keys.kind_of(wanted)
    start, end = (keys.count_below(keys.kind_of(found), one) for one in (kind, kind + 1))
    past = keys.bisect(direction * found, direction * wanted + 1, start, end)
    return np.where(past > start, _at(order, past - 1), _NOWHERE)


def _halve(sought: Array, items: Array, side: int) -> Array:
    """XMATCH's search of items in rising order."""
    wanted, found = keys.sort_keys(sought, items)
    first = keys.bisect(found, wanted, 0, found.shape[3])
    is_equal = _at(found, first) == wanted
    places = np.where(is_equal | (side > 0), first, first - 1 if side else _NOWHERE)
    return np.where(places < found.shape[3], places, _NOWHERE)


def _searched(
    wanted: Array, line: Array, mode: Array, search: Callable[[Array, Array, int], Array | None]
) -> Array:
    """Positions from 1, searching once for each distinct mode. An unknown one is #VALUE!."""
    result = _ONE * VALUE
    for number in set(mode[np.abs(mode) < 100].tolist()):
        places = search(flattened(wanted), flattened(line), int(number))
        if places is not None:
            places = places.reshape(*places.shape[:2], *wanted.shape[2:])
            result = np.where(mode == number, np.where(places < 0, NA, places + 1.0), result)
    return keep_errors(result, wanted, mode)


@function("MATCH", "va?v")
def _match(wanted: Array, line: Array, kind: Array = _ONE) -> Array:
    def search(sought: Array, items: Array, direction: int) -> Array:
        if direction:
            places = _last_not_past(sought, items, direction)
        else:
            places = _scan_with_wildcards(sought, items)
        return np.where(arrays.is_empty(sought), _NOWHERE, places)

    if min(line.shape[2:]) > 1:
        return _ONE * NA
    return _searched(wanted, line, np.sign(numbers(kind)), search)


@function("_xlfn.XMATCH", "va?vv")
def _extended_match(
    wanted: Array, line: Array, match: Array = _OMITTED, way: Array = _OMITTED
) -> Array:
    ways = np.trunc(arrays.or_default(way, 1))
    if ways.size > 1 and ways.shape[:2] != (1, 1):
        raise SplitNeededError
    direction = ways.flat[0]

    def search(sought: Array, items: Array, side: int) -> Array | None:
        if side == 3:
            raise FormulaError("a lookup by regular expression is not supported")
        items = items if direction > 0 else items[..., ::-1]
        if abs(side) <= 1 and abs(direction) in (1, 2):
            places = (_scan if abs(direction) == 1 else _halve)(sought, items, side)
        elif side == 2 and abs(direction) == 1:
            places = _scan_with_wildcards(sought, items)
        else:
            return None
        return np.where((places < 0) | (direction > 0), places, items.shape[3] - 1 - places)

    if min(line.shape[2:]) > 1:
        return _ONE * VALUE
    return keep_errors(_searched(wanted, line, np.trunc(numbers(match)), search), ways)


@function("_xlfn.XLOOKUP", "vaa?avv", spills=True)
def _extended_lookup(
    wanted: Array, line: Array, results: Array, fallback: Array = _OMITTED, *modes: Array
) -> Array:
    if line.shape[2] == 1 and line.shape[3] == results.shape[3] and line.shape[2:] != (1, 1):
        turned = (one.swapaxes(2, 3) for one in (wanted, line, results, fallback, *modes))
        return _extended_lookup(*turned).swapaxes(2, 3)
    if line.shape[2:] != (results.shape[2], 1):
        return _ONE * VALUE
    row = _extended_match(wanted, line, *modes)
    is_missing = arrays.is_na(row) & ~arrays.is_error(wanted)
    fallback = choose(arrays.is_empty(fallback), np.array(NA), fallback)
    if row.shape[2:] != (1, 1):
        return choose(is_missing, fallback[:, :, :1, :1], _index(results, row, _ONE))
    if is_missing.all():
        return fallback
    found = _index(results, row, _ONE * 0)
    if is_missing.any() and found.shape[2:] != fallback.shape[2:]:
        raise SplitNeededError
    return choose(is_missing, fallback, found) if is_missing.any() else found


def _no_text_for_table(value: Array, position: int) -> Array:
    return choose(arrays.is_text(value), np.array(VALUE), value) if position == 1 else value


def _vertical_lookup(wanted: Array, table: Array, column: Array, ordered: Array = _ONE) -> Array:
    column = numbers(column)
    row = _match(wanted, table[..., :1], np.abs(numbers(ordered)))
    if table.shape[2:] == (1, 1):
        row = keep_errors(row, table)
    return _index(table, keep_errors(row, wanted, column), np.where(column < 1, VALUE, column))


def _horizontal_lookup(wanted: Array, table: Array, *rest: Array) -> Array:
    return _vertical_lookup(wanted, table.swapaxes(2, 3), *rest)


@function("LOOKUP", "va?a")
def _lookup(wanted: Array, table: Array, results: Array | None = None) -> Array:
    table = table.swapaxes(2, 3) if table.shape[3] > table.shape[2] else table
    results = table[..., -1:] if results is None else results
    if min(results.shape[2:]) > 1:
        return _ONE * NA
    return _index(flattened(results), _match(wanted, table[..., :1]))


define("VLOOKUP", "vav?v", _vertical_lookup, typed=_no_text_for_table)
define("HLOOKUP", "vav?v", _horizontal_lookup, typed=_no_text_for_table)
define("ROW COLUMN", "?r", None)
define("ROWS COLUMNS", "a", None)
define(":", "rr", None)
define("OFFSET", "rvv?vv", None, spills=True)
define("INDIRECT", "v?v", None, spills=True)
define("_xlfn.ANCHORARRAY", "r", None, spills=True)
