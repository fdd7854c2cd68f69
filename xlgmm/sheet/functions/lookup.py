"""Functions that pick values out of a range."""

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import NA, REF, VALUE, Array, choose, keep_errors, numbers
from xlgmm.sheet.formula import FormulaError
from xlgmm.sheet.functions.aggregates import flattened, wildcard
from xlgmm.sheet.functions.logic import order
from xlgmm.sheet.functions.table import define, function

_ONE = np.ones((1, 1, 1, 1))


def _positions(index: Array, length: int, axis: int, alone: bool) -> Array:
    """Positions from 0, where an index of 0 stands for all of them."""
    if length == 1 or index.all():
        return np.where(index == 0, 0, index - 1)
    if index.any() or not alone:
        raise FormulaError("INDEX gives a whole row or column for only some of its indexes")
    return np.arange(length).reshape((-1, 1) if axis == 2 else (1, -1)) + index


@function("INDEX", "av?v")
def _index(table: Array, row: Array, column: Array | None = None) -> Array:
    height, width = table.shape[2:]
    if column is None:
        row, column = (_ONE, row) if height == 1 else (row, _ONE * (width == 1))
    row, column = numbers(row), numbers(column)
    alone = row.shape[2:] == column.shape[2:] == (1, 1)
    rows = _positions(np.trunc(row), height, 2, alone)
    columns = _positions(np.trunc(column), width, 3, alone)
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    picked = table[
        np.arange(table.shape[0]).reshape(-1, 1, 1, 1),
        np.arange(table.shape[1]).reshape(1, -1, 1, 1),
        np.where(inside, rows, 0).astype(int),
        np.where(inside, columns, 0).astype(int),
    ]
    outside = np.where((rows < 0) | (columns < 0), VALUE, REF)
    return keep_errors(choose(inside, picked, outside), row, column)


@function("MATCH", "va?v")
def _match(wanted: Array, line: Array, kind: Array = _ONE) -> Array:
    if min(line.shape[2:]) > 1:
        return _ONE * NA
    items, sought = flattened(line), flattened(wanted).swapaxes(2, 3)
    direction = np.sign(numbers(kind[:, :, :1, :1]))
    alike = arrays.is_number(items) & arrays.is_number(sought)
    alike |= arrays.is_logical(items) & arrays.is_logical(sought)
    textual = arrays.is_text(items) & arrays.is_text(sought)
    ranking = order(items, sought)
    equal = alike & (ranking == 0)
    if textual.any():
        pairs = (np.broadcast_to(side, textual.shape)[textual] for side in (sought, items))
        found = arrays.map_values(lambda a, b: float(bool(wildcard(a).fullmatch(b))), *pairs)
        equal[textual] = found > 0
    hits = np.where(direction == 0, equal, (alike | textual) & (ranking * direction <= 0))
    first = hits.argmax(3, keepdims=True) + 1.0
    last = hits.shape[3] - hits[..., ::-1].argmax(3, keepdims=True)
    place = np.where(hits.any(3, keepdims=True), np.where(direction == 0, first, last), NA)
    return keep_errors(place.reshape(*place.shape[:2], *wanted.shape[2:]), wanted, direction)


@function("VLOOKUP", "vav?v")
def _vertical_lookup(wanted: Array, table: Array, column: Array, ordered: Array = _ONE) -> Array:
    column = numbers(column)
    row = _match(wanted, table[..., :1], np.abs(numbers(ordered)))
    return _index(table, row, np.where(column < 1, VALUE, column))


define(
    "HLOOKUP", "vav?v", lambda key, table, *rest: _vertical_lookup(key, table.swapaxes(2, 3), *rest)
)


@function(":", "rv")
def _first_rows(table: Array, rows: Array) -> Array:
    if (count := numbers(rows)).size > 1:
        raise FormulaError(
            "a range whose calculated end differs from cell to cell is not supported"
        )
    return table[:, :, : int(count.item())] if 1 <= count.item() <= table.shape[2] else _ONE * VALUE


define("ROW COLUMN", "?r", None)
define("ROWS COLUMNS", "a", None)
