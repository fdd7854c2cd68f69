"""The reference that INDIRECT reads from a text."""

import re

from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS, Area, column_letters
from xlgmm.sheet.binding import Binder
from xlgmm.sheet.formula import FormulaError, Name, Reference, parse
from xlgmm.sheet.model import Formulas

_R1C1 = re.compile(
    r"(R(?:\[[-+]?\d{1,7}\]|\d{1,7})?)?(C(?:\[[-+]?\d{1,5}\]|\d{1,5})?)?", re.IGNORECASE
)


def reference_in(
    text: str, is_a1: bool, binder: Binder, sheet: str, cell: Area
) -> Reference | None:
    """As seen from a cell. None if the text is not a reference, or a name for a plain one."""
    if re.match(r"'?[^'![]*\[[^]]*\][^!]*!", text):
        raise FormulaError("it links to another workbook")
    text = text.strip() if is_a1 else _as_a1(text.strip(), cell)
    try:
        if not isinstance(parse(text), Reference | Name):
            return None
        tree = binder.bind(binder.sheet(sheet), Formulas(cell, text))
    except FormulaError:
        return None
    return tree if isinstance(tree, Reference) else None


def _as_a1(text: str, cell: Area) -> str:
    sheet, mark, address = text.rpartition("!")
    corners = [_R1C1.fullmatch(corner) for corner in address.split(":")]
    spelled = [_corner(match, cell) for match in corners if match and match[0]]
    if len(spelled) < len(corners):  # a name is still a name, but A1 is nothing
        return "" if re.fullmatch(r"[$A-Za-z]{1,5}[$\d]+(:.*)?", address) else text
    return sheet + mark + ":".join((spelled * 2)[:2])


def _corner(match: re.Match[str], cell: Area) -> str:
    row = match[1] and str(_coordinate(match[1][1:], cell.top, MAX_ROWS) + 1)
    column = match[2] and _coordinate(match[2][1:], cell.left, MAX_COLUMNS)
    letters = "" if column is None else column_letters(int(column)) if int(column) >= 0 else "?"
    return letters + (row or "")


def _coordinate(text: str, own: int, limit: int) -> int:
    return int(text) - 1 if text.isdigit() else (own + int(text.strip("[]") or 0)) % limit
