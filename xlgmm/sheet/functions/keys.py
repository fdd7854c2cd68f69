"""Values as integers that compare as Excel's values do, for sorting and searching."""

import re

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.deadline import check_time

NUMBER, TEXT, LOGICAL, ERROR, BLANK = range(5)
_INFINITY = 0x7FF0 << 48
_BAND = 40  # bits; each kind but numbers has a band of keys above those of all numbers
_WILD = re.compile(r"[*?~]")


def first_key(kind: int) -> int:
    return _INFINITY + (kind << _BAND) if kind else -_INFINITY


def kind_of(keys: Array) -> Array:
    return np.maximum(keys >> _BAND, _INFINITY >> _BAND) - (_INFINITY >> _BAND)


def equality_keys(values: Array) -> Array:
    """Equal where the values are, whatever their case. Only the numbers are in order."""
    bits = arrays.lower_case(values)
    keys = np.where(bits < 0, -(bits & np.int64(2**63 - 1)), bits)
    if (other := ~arrays.is_number(values)).any():
        rest = bits[other]
        tests = arrays.is_text(rest), arrays.is_logical(rest), arrays.is_empty(rest)
        kinds = np.select(tests, (TEXT, LOGICAL, BLANK), ERROR).astype(np.int64)
        keys[other] = _INFINITY + (kinds << _BAND) + (rest & np.int64((1 << _BAND) - 1))
    return keys


def sort_keys(*several: Array) -> list[Array]:
    """In Excel's order throughout: numbers, text, logicals, errors, blanks."""
    keys = [equality_keys(values) for values in several]
    masks = [arrays.is_text(values) for values in several]
    found = [arrays.lower_case(values[mask]) for values, mask in zip(several, masks, strict=True)]
    if any(texts.size for texts in found):
        distinct = np.unique(np.concatenate(found))
        ranks = arrays.to_grid(distinct).argsort().argsort().astype(np.int64)
        for key, mask, texts in zip(keys, masks, found, strict=True):
            key[mask] = first_key(TEXT) + ranks[distinct.searchsorted(texts)]
    return keys


def bisect(keys: Array, sought: Array, start: Array | int, end: Array | int) -> Array:
    """By halving between `start` and `end`, the first place whose key is not below the sought.

    Both have a last axis of their own, and their other axes broadcast.
    """
    shape = (*np.broadcast_shapes(keys.shape[:-1], sought.shape[:-1]), sought.shape[-1])
    low, high = np.broadcast_to(start, shape), np.broadcast_to(end, shape)
    while (is_open := low < high).any():
        middle = np.maximum(low + high - 1, 0) // 2
        is_below = np.take_along_axis(keys, middle, -1) < sought
        low = np.where(is_open & is_below, middle + 1, low)
        high = np.where(is_open & ~is_below, middle, high)
    return low


def count_below(ordered: Array, sought: Array) -> Array:
    """How many of the sorted keys are below each that is sought."""
    if ordered.size == ordered.shape[-1]:
        return ordered.ravel().searchsorted(sought)
    return bisect(ordered, sought, 0, ordered.shape[-1])


def has_wildcards(value: object) -> bool:
    return isinstance(value, str) and bool(_WILD.search(value))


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


def fits_pattern(values: Array, pattern: str) -> Array:
    check_time()
    fits, matches = arrays.is_text(values), wildcard(pattern).fullmatch
    fits[fits.copy()] = [bool(matches(text)) for text in arrays.to_grid(values[fits]).tolist()]
    return fits
