"""Functions that make or measure text."""

import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial

from xlgmm.sheet.arrays import Array, map_values, numbers, numeral, text_of
from xlgmm.sheet.formula import FormulaError
from xlgmm.sheet.functions.table import define
from xlgmm.sheet.model import CellError, Value

_MAX_TEXT = 32_767
_INVALID = CellError("#VALUE!")
_FORMAT = re.compile(r"(#,##0|#,###|#|0+)(?:\.(0*)(#*))?(%|E\+0+)?", re.IGNORECASE)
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
    return text if len(text) <= _MAX_TEXT else _INVALID


def _repeated(text: str, times: float) -> Value:
    fits = times >= 0 and max(len(text), 1) * times <= _MAX_TEXT
    return text * int(times) if fits else _INVALID


def _middle(text: str, start: float, length: float) -> Value:
    return text[int(start) - 1 :][: int(length)] if start >= 1 and length >= 0 else _INVALID


def _found(wanted: Value, within: Value, start: float = 1) -> Value:
    place = text_of(within).find(text_of(wanted), int(start) - 1) if start >= 1 else -1
    return _INVALID if place < 0 else place + 1.0


def _substituted(text: Value, old: Value, new: Value) -> Value:
    whole, part = text_of(text), text_of(old)
    too_long = whole.count(part) * (len(text_of(new)) - len(part)) + len(whole) > _MAX_TEXT
    return whole if not part else _INVALID if too_long else whole.replace(part, text_of(new))


def _of_text(compute: Callable[..., Value]) -> Callable[..., Array]:
    """For functions whose first argument is text and whose others are numbers."""
    return lambda text, *rest: map_values(
        lambda value, *counts: compute(text_of(value), *counts), text, *map(numbers, rest)
    )


define("&", "vv", partial(map_values, _joined))
define("CONCATENATE", "v*v", partial(map_values, _joined))
define("TEXT", "vv", partial(map_values, _formatted))
define("FIXED", "v?vv", lambda *given: map_values(_fixed, *map(numbers, given)))
define("VALUE", "v", numbers)
define("LEN", "v", _of_text(lambda text: float(len(text))))
define("TRIM", "v", _of_text(lambda text: re.sub(" +", " ", text).strip(" ")))
define("UPPER", "v", _of_text(str.upper))
define("LOWER", "v", _of_text(str.lower))
define("REPT", "vv", _of_text(_repeated))
define("LEFT", "v?v", _of_text(lambda text, n=1: text[: int(n)] if n >= 0 else _INVALID))
define("MID", "vvv", _of_text(_middle))
define("FIND", "vv?v", lambda a, b, *start: map_values(_found, a, b, *map(numbers, start)))
define("SUBSTITUTE", "vvv", partial(map_values, _substituted))
