"""What one cell holds: a number however it is spelled, a gap, or text."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

from xlgmm.errors import printable

Cell = float | int | str | bool | date | None
# The kinds of cell. A result stands in for a measurement, as <0.5 does. The last three are labels,
# such as "S12", "Total" and "Gain:".
EMPTY, MISSING, NUMBER, RESULT, CODE, WORD, CAPTION = range(7)

UNCALCULATED = "#UNCALCULATED!"
NA_MARKERS = frozenset(
    {"", ".", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "null", "none", "missing"}
)

_RESULT = re.compile(
    r"[<>≤≥~≈]=?\s*(?:[-+.,\d].*|[lu]?lo[dq])|#[a-z/0]+[!?]|[-–—]|[?*#]+|[-+]?(?:inf|infinity|∞)"
    r"|n\.?d\.?|n/d|bdl|bql|blq|undetermined|undetected|not detected|(?:below|above) .*"
    r"|[-+]?\d+[.,]\d+\W*[^\d]{0,12}|[-+]?\d+ [^\d\s]{1,8}",
    re.IGNORECASE,
)
_PLAIN_FORMS = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width characters
    | dict.fromkeys("\u2212\u2013", "-")
    | dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
    | dict.fromkeys("\u200b\u200e\u200f\ufeff", "")
    | {"\u2019": "'"}
)
_CURRENCY = r"[A-Z]{0,2}\$|[£¥￥₠-₿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|kr\.?|zł|Kč"


@cache
def _spelling(decimal: str) -> re.Pattern[str]:
    group, lakhs = (",", r"|[1-9]\d?(?:,\d\d)+,\d{3}") if decimal == "." else (".", "")
    return re.compile(
        rf"""(?P<sign>[-+]?) (?:(?P<before>{_CURRENCY})\ *(?P<late_sign>-?))?
        (?=[{decimal}]?\d)
        (?P<whole> \d* {lakhs}
          | [1-9]\d{{0,2}} (?P<group>[{group}\ ']) \d{{3}} (?:(?P=group)\d{{3}})* )
        (?:[{decimal}](?P<fraction>\d*))? (?P<exponent>[eE][-+]?\d+)?
        \ * (?P<after>%|{_CURRENCY})?""",
        re.VERBOSE,
    )


class Spelled(NamedTuple):
    value: float
    unit: str
    grouped: bool


def plain_form(text: str) -> str:
    return (text if text.isascii() else text.translate(_PLAIN_FORMS)).strip()


def read_number(text: str, decimal: str) -> Spelled | None:
    """The number that the text spells with this decimal mark, such as -$1,234.50 or 12,5 %."""
    text = plain_form(text)
    bracketed = text.startswith("(") and text.endswith(")")
    match = _spelling(decimal).fullmatch(f"-{text[1:-1]}" if bracketed else text)
    if not match:
        return None
    sign, before, late_sign, whole, _, fraction, exponent, after = match.groups("")
    unit = before or after
    # Brackets mean a negative amount of money, but around a measurement they can mean anything.
    if (before and after) or (sign and late_sign) or (bracketed and unit in ("", "%")):
        return None
    grouped = bool(whole) and not whole.isdigit()
    digits = "".join(filter(str.isdigit, whole)) if grouped else whole
    return Spelled(float(f"{sign}{late_sign}{digits}.{fraction}{exponent}"), unit, grouped)


def decimal_marks(text: str) -> str:
    """The decimal marks with which the text is a number: neither, one or both."""
    return "".join(mark for mark in ".," if read_number(text, mark))


def any_number(text: str) -> Spelled | None:
    return read_number(text, ".") or read_number(text, ",")


def kind_of(cell: Cell) -> int:
    text = as_text(cell).strip()
    if text.lower() in NA_MARKERS:
        return MISSING if text else EMPTY
    if any_number(text):
        return NUMBER
    if _RESULT.fullmatch(text):
        return RESULT
    if text.endswith((":", "=")) or text.startswith(("# ", "##")):
        return CAPTION
    return CODE if re.search(r"\d", text) else WORD


def as_text(cell: Cell, decimal: str = ".") -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(float(cell)).removesuffix(".0").replace(".", decimal)
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spaces or the coding of their accents."""
    return "".join(unicodedata.normalize("NFKC", name).translate(_PLAIN_FORMS).casefold().split())


def quoted(text: str) -> str:
    """A user's text, short and harmless enough for a message."""
    shown = printable(text[:61]).strip()
    return f'"{shown[:57]}..."' if len(shown) > 60 else f'"{shown}"'


def listed(items: Sequence[str], most: int = 30) -> str:
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
