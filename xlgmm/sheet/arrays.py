"""Excel's values in NumPy arrays, and its rules for turning one type into another.

The dtype says what an array may hold. bool: logicals. float64: numbers, and errors as NaNs whose
spare bits carry the code, so that arithmetic passes them on. int64 ("boxed"): the same bits, with
further NaN patterns for empty cells, logicals and text. Text is an index into `strings`.
"""

import re
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlgmm.sheet import strings
from xlgmm.sheet.deadline import check_time
from xlgmm.sheet.model import CellError, Grid, Value

Array = NDArray[Any]

_NAN = 0x7FF8 << 48
_ERROR, _EMPTY, _LOGICAL, _TEXT = (_NAN + (tag << 40) for tag in (1, 2, 3, 4))
_INDEX = (1 << 40) - 1
_NUMERAL = re.compile(
    r" *([-+]?)[$€£]?((?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+)"
    r"([Ee][-+]?[0-9]{1,3})?([%€]?) *"
)


def bits_of(value: Value) -> int:
    if value is None:
        return _EMPTY
    if isinstance(value, str):
        return _TEXT + strings.index_of(value)
    if isinstance(value, bool | np.bool_):
        return _LOGICAL + int(value)
    if isinstance(value, CellError):
        return _ERROR + strings.index_of(value.code)
    return struct.unpack("q", struct.pack("d", value))[0] if value == value else _EMPTY


def value_of(bits: int) -> Value:
    tag = bits & ~_INDEX
    if tag == _TEXT:
        return strings.text_at(bits & _INDEX)
    if tag == _EMPTY:
        return None
    if tag == _LOGICAL:
        return bool(bits & 1)
    number: float = struct.unpack("d", struct.pack("q", bits))[0]
    if number == number:
        return number
    is_coded = tag & ~(-1 << 63) == _ERROR
    return CellError(strings.text_at(bits & _INDEX) if is_coded else "#NUM!")


def _error(code: str) -> np.float64:
    return np.int64(bits_of(CellError(code))).view(np.float64)


EMPTY = np.int64(_EMPTY)
DIV0, NA, NUM, REF, VALUE = map(_error, ("#DIV/0!", "#N/A", "#NUM!", "#REF!", "#VALUE!"))
UNKNOWN = _error("#UNKNOWN!")
"""The result of a cell that could not be calculated."""


def single(value: Value | np.float64) -> Array:
    """One value for every formula."""
    bits = value.view(np.int64) if isinstance(value, np.float64) else bits_of(value)
    return narrowed(np.array(bits, np.int64, ndmin=4))


def from_grid(grid: Grid) -> Array:
    if grid.dtype != object:
        floats = grid.astype(np.float64)
        return np.where(np.isnan(floats), EMPTY, floats.view(np.int64))
    return np.array([bits_of(value) for value in grid.flat], np.int64).reshape(grid.shape)


def to_grid(array: Array) -> Grid:
    bits = boxed(array)
    floats = bits.view(np.float64)
    grid = floats.astype(object)
    special = np.isnan(floats)
    if special.any():
        grid[special] = _each_distinct(bits[special], lambda value: value, object)
    return grid


def _each_distinct(bits: Array, convert: Callable[[Value], Any], dtype: type) -> Array:
    distinct, inverse = np.unique(bits, return_inverse=True)
    converted: Array = np.array([convert(value_of(item)) for item in distinct.tolist()], dtype)
    return converted[inverse].reshape(bits.shape)


def map_values(convert: Callable[..., Value], *arrays: Array) -> Array:
    """Apply a Python function once to each distinct combination. Errors pass through."""

    def apply(*values: Value) -> int:
        check_time()
        failed = [value for value in values if isinstance(value, CellError)]
        return bits_of(failed[0] if failed else convert(*values))

    columns = np.broadcast_arrays(*map(boxed, arrays))
    keys = list(zip(*(column.ravel().tolist() for column in columns), strict=True))
    results = {key: apply(*map(value_of, key)) for key in set(keys)}
    return narrowed(np.array([results[key] for key in keys], np.int64).reshape(columns[0].shape))


def boxed(array: Array) -> Array:
    return array + np.int64(_LOGICAL) if array.dtype == bool else array.view(np.int64)


def narrowed(bits: Array) -> Array:
    """Boxed values as plain floats, if they are all numbers or errors."""
    highest = bits.item() if bits.size == 1 else bits.max(initial=0)
    return bits.view(np.float64) if highest < _EMPTY else bits


def is_number(array: Array) -> Array:
    if array.dtype == bool:
        return np.zeros(array.shape, bool)
    return ~np.isnan(array.view(np.float64))


def is_na(array: Array) -> Array:
    return boxed(array) == NA.view(np.int64)


def is_error(array: Array) -> Array:
    if array.dtype == np.float64:
        return np.isnan(array)
    bits = boxed(array)
    return np.isnan(bits.view(np.float64)) & (bits < _EMPTY)


def is_empty(array: Array) -> Array:
    return boxed(array) == _EMPTY


def is_logical(array: Array) -> Array:
    return boxed(array) >> 40 == _LOGICAL >> 40


def is_text(array: Array) -> Array:
    return boxed(array) >= _TEXT


def lower_case(array: Array) -> Array:
    """Boxed, with its text in lower case."""
    bits = boxed(array)
    if (text := bits >= _TEXT).any():
        bits = bits.copy()
        bits[text] = strings.lowered(bits[text] - _TEXT) + _TEXT
    return bits


def numeral(text: str) -> float | None:
    """The number that Excel reads from text in arithmetic."""
    match = _NUMERAL.fullmatch(text)
    if not match or np.isinf(number := float("".join(match.groups("")[:3]).replace(",", ""))):
        return None
    return number / (100 if match[4] == "%" else 1)


def _text_as_number(text: Value) -> float:
    number = numeral(str(text))
    return VALUE if number is None else number


def numbers(array: Array) -> Array:
    """As arithmetic sees it: empty is 0, logicals are 0 and 1, text converts or is #VALUE!."""
    if array.dtype == np.float64:
        return array
    if array.dtype == bool:
        return array.astype(np.float64)
    result = np.where(array < _EMPTY, array.view(np.float64), array == _LOGICAL + 1)
    if (text := array >= _TEXT).any():
        result[text] = _each_distinct(array[text], _text_as_number, np.float64)
    return result


def only_numbers(array: Array, otherwise: float) -> Array:
    """As SUM sees a range: numbers and errors stay, and everything else is `otherwise`."""
    if array.dtype == np.float64:
        return array
    bits = boxed(array)
    return np.where(bits >= _EMPTY, otherwise, bits.view(np.float64))


def text_of(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        if 1e-9 <= abs(value) < 1e15:
            return np.format_float_positional(value, 15, fractional=False, trim="-")
        return f"{value + 0.0:.15G}"
    return "" if value is None else str(value)


def choose(condition: Array, chosen: Array, otherwise: Array) -> Array:
    """np.where for arrays whose dtypes may differ."""
    chosen, otherwise = np.asarray(chosen), np.asarray(otherwise)
    if chosen.dtype == otherwise.dtype != np.int64:
        return np.where(condition, chosen, otherwise)
    return narrowed(np.where(condition, boxed(chosen), boxed(otherwise)))


def or_default(array: Array, default: float) -> Array:
    """An optional argument as numbers, with its default where it is left out."""
    return np.where(is_empty(array), default, numbers(array))


def resized(array: Array, height: int, width: int) -> Array:
    """Excel repeats a single row or column, and pads any other short array with #N/A."""
    rows, columns = array.shape[2:]
    if rows in (1, height) and columns in (1, width):
        return array
    return padded(array, 1 if rows == 1 else height, 1 if columns == 1 else width)


def padded(array: Array, height: int, width: int) -> Array:
    whole = np.full((*array.shape[:2], height, width), NA).view(np.int64)
    whole[:, :, : array.shape[2], : array.shape[3]] = boxed(array)
    return narrowed(whole)


def joined(parts: Sequence[Array], axis: int) -> Array:
    """Concatenated along one axis, and broadcast along the others."""
    shape = np.broadcast_shapes(*((*p.shape[:axis], 1, *p.shape[axis + 1 :]) for p in parts))
    whole = [
        np.broadcast_to(boxed(part), (*shape[:axis], part.shape[axis], *shape[axis + 1 :]))
        for part in parts
    ]
    return narrowed(np.concatenate(whole, axis))


def flattened(*ranges: Array) -> Array:
    """All the arguments' values in one row for each formula."""
    rows = [array.reshape(*array.shape[:2], 1, -1) for array in ranges]
    return rows[0] if len(rows) == 1 else joined(rows, 3)


def keep_errors(result: Array, *arguments: Array) -> Array:
    """The result, with the leftmost argument's error wherever an argument has one."""
    for argument in reversed(arguments):
        if argument.dtype != bool and np.count_nonzero(failed := is_error(argument)):
            result = choose(failed, argument, result)
    return result
