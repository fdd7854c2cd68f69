"""Functions that make or measure text."""

import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS, Area
from xlgmm.sheet.arrays import Array, map_values, numbers, numeral, text_of
from xlgmm.sheet.formula import FormulaError
from xlgmm.sheet.functions.keys import wildcard
from xlgmm.sheet.functions.table import define, function
from xlgmm.sheet.model import MAX_TEXT, CellError, Value

_INVALID = CellError("#VALUE!")
_FORMAT = re.compile(r"(#,##0|#,###|#|0+)(?:\.(0*)(#*))?(%|E\+0+)?", re.IGNORECASE)
_PLAIN_SHEET = re.compile(r"(?![A-Za-z]{1,3}\d+$)(?:[^\W\d][\w.]*)?")
_DATE = re.compile(r" *(?:\d\d?[-/](?:\d\d?|[A-Za-z]{3})[-/]\d{4}|\d{4}-\d\d-\d\d) *")
_DECIMALS = Context(prec=500, rounding=ROUND_HALF_UP)


def _rounded(number: Decimal, places: int) -> Decimal:
    return _DECIMALS.plus(number.quantize(Decimal(1).scaleb(-places), context=_DECIMALS))


def _formatted(value: Value, pattern: Value) -> Value:
    number = numeral(value) if isinstance(value, str) else value or 0.0
    if number is None or isinstance(value, bool):
        return text_of(value)
    code = text_of(pattern)
    if code.lower() == "general":
        return text_of(number)
    match = _FORMAT.fullmatch(code)
    if not match or len(code) > 40:
        raise FormulaError(f'the TEXT format "{code[:40]}" is not supported')
    whole, needed, optional, suffix = match.groups("")
    exact, places = Decimal(f"{number:.15g}"), len(needed + optional)
    if suffix == "%":
        exact *= 100
    elif suffix:
        power = _rounded(exact, places - exact.adjusted()).adjusted() if exact else 0
        exact, suffix = exact.scaleb(-power), f"E{power:+0{len(suffix) - 1}d}"
    rounded = _rounded(exact, places)
    digits, _, fraction = format(abs(rounded), ",f" if "," in whole else "f").partition(".")
    digits = digits.lstrip("0").rjust(whole.count("0"), "0")
    fraction = fraction.rstrip("0").ljust(len(needed), "0")
    return "-" * (rounded < 0) + digits + "." * ("." in code) + fraction + suffix


def _fixed(number: float, places: float = 2, no_commas: float = 0) -> Value:
    if abs(places) > 127:
        return _INVALID
    return format(_rounded(Decimal(f"{number:.15g}"), int(places)), "f" if no_commas else ",f")


def _joined(*values: Value) -> Value:
    text = "".join(map(text_of, values))
    return text if len(text) <= MAX_TEXT else _INVALID


def _repeated(text: str, times: float) -> Value:
    fits = times >= 0 and max(len(text), 1) * times <= MAX_TEXT
    return text * int(times) if fits else _INVALID


def _middle(text: str, start: float, length: float) -> Value:
    return text[int(start) - 1 :][: int(length)] if start >= 1 and length >= 0 else _INVALID


def _found(wanted: Value, within: Value, start: float = 1) -> Value:
    place = text_of(within).find(text_of(wanted), int(start) - 1) if start >= 1 else -1
    return _INVALID if place < 0 else place + 1.0


def _searched(wanted: Value, within: Value, start: float = 1) -> Value:
    text = text_of(within)
    pattern = wildcard(text_of(wanted) + "*")
    match = pattern.search(text, int(start) - 1) if 1 <= start <= len(text) else None
    return match.start() + 1.0 if match else _INVALID


def _right(text: str, length: float = 1) -> Value:
    return text[max(len(text) - int(length), 0) :] if length >= 0 else _INVALID


def _substituted(text: Value, old: Value, new: Value, instance: float | None = None) -> Value:
    whole, part = text_of(text), text_of(old)
    pieces = whole.split(part) if part else [whole]
    if instance is not None:
        if (count := int(instance)) < 1:
            return _INVALID
        pieces = [part.join(side) for side in (pieces[:count], pieces[count:]) if side]
    length = sum(map(len, pieces)) + (len(pieces) - 1) * len(text_of(new))
    return text_of(new).join(pieces) if length <= MAX_TEXT else _INVALID


@function("VALUE", "v")
def _value(values: Array) -> Array:
    result = np.where(arrays.is_logical(values), arrays.VALUE, numbers(values))
    unread = arrays.to_grid(values[arrays.is_text(values) & np.isnan(result)])
    if any(_DATE.fullmatch(text) for text in set(unread.tolist())):
        raise FormulaError("VALUE of a date, whose meaning depends on the region, is not supported")
    return result


def _number_value(value: Value, decimal: Value = ".", group: Value = None) -> Value:
    point = text_of(decimal)[:1]
    separator = "," * (point != ",") if group is None else text_of(group)[:1]
    if not point or point == separator:
        return _INVALID
    whole, _, fraction = "".join(text_of(value).split()).partition(point)
    text = whole.replace(separator, "") + "." * bool(fraction) + fraction
    number = None if "," in text else numeral(text or "0")
    return _INVALID if number is None else number


def _address(row: float, column: float, kind: float, is_a1: float, sheet: Value = None) -> Value:
    if not (1 <= row < MAX_ROWS + 1 and 1 <= column < MAX_COLUMNS + 1 and 1 <= kind < 5):
        return _INVALID
    row, column, fix_row, fix_column = int(row), int(column), kind < 3, int(kind) % 2 == 1
    text = Area.at(row - 1, column - 1).a1(fix_row, fix_column)
    if not is_a1:
        text = f"R{row if fix_row else [row]}C{column if fix_column else [column]}"
    if sheet is None:
        return text
    name = text_of(sheet)
    return (
        (name if _PLAIN_SHEET.fullmatch(name) else "'" + name.replace("'", "''") + "'") + "!" + text
    )


@function("ADDRESS", "vv?vvv")
def _addresses(row: Array, column: Array, *rest: Array) -> Array:
    kind, is_a1 = (arrays.or_default(one, 1) for one in (*rest, *[arrays.single(None)] * 2)[:2])
    return map_values(_address, numbers(row), numbers(column), kind, is_a1, *rest[2:])


@function("_xlfn.CONCAT", "r*r")
def _concatenated(*ranges: Array) -> Array:
    values = arrays.flattened(*ranges)
    used = np.flatnonzero(~arrays.is_empty(values).all((0, 1, 2)))
    return map_values(_joined, arrays.single(None), *(values[..., n : n + 1] for n in used))


def _counts_last(compute: Callable[..., Value], texts: int) -> Callable[..., Array]:
    """For functions whose arguments are numbers after the first few."""
    return lambda *given: map_values(compute, *given[:texts], *map(numbers, given[texts:]))


def _of_text(compute: Callable[..., Value]) -> Callable[..., Array]:
    """For functions whose first argument is text and whose others are numbers."""
    return _counts_last(lambda value, *counts: compute(text_of(value), *counts), 1)


define("&", "vv", partial(map_values, _joined))
define("CONCATENATE", "v*v", partial(map_values, _joined))
define("TEXT", "vv", partial(map_values, _formatted))
define("FIXED", "v?vv", _counts_last(_fixed, 0))
define("LEN", "v", _of_text(lambda text: float(len(text))))
define("TRIM", "v", _of_text(lambda text: re.sub(" +", " ", text).strip(" ")))
define("UPPER", "v", _of_text(str.upper))
define("LOWER", "v", _of_text(str.lower))
define("REPT", "vv", _of_text(_repeated))
define("LEFT", "v?v", _of_text(lambda text, n=1: text[: int(n)] if n >= 0 else _INVALID))
define("MID", "vvv", _of_text(_middle))
define("RIGHT", "v?v", _of_text(_right))
define("FIND", "vv?v", _counts_last(_found, 2))
define("SEARCH", "vv?v", _counts_last(_searched, 2))
define("SUBSTITUTE", "vvv?v", _counts_last(_substituted, 3))
define("_xlfn.NUMBERVALUE", "v?vv", partial(map_values, _number_value))
