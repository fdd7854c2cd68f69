"""Columns that a workbook carries along unchanged, such as IDs and dates."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from xlgmm.errors import XlgmmError
from xlgmm.layouts import theme
from xlgmm.layouts.page import PageTable, Region
from xlgmm.sheet.model import DAY_ZERO, MAX_TEXT

# Excel counts a 29 February 1900 that never was, so earlier dates are kept as text.
_FIRST_DATE = datetime(1900, 3, 1)


def add_user_column(table: PageTable, name: str, cells: list[Any]) -> Region:
    """The column may be shorter than the table."""
    longest = max((len(cell) for cell in cells if isinstance(cell, str)), default=0)
    if longest > MAX_TEXT:
        raise XlgmmError(
            f"Column {name!r} holds a text of {longest:,} characters, and a cell of Excel takes "
            f"{MAX_TEXT:,}; shorten it or remove the column."
        )
    style, align = theme.CELL, "right"
    present = [cell for cell in cells if cell is not None]
    if present and all(map(_is_excel_date, present)):
        cells = [cell and (_moment(cell) - DAY_ZERO) / timedelta(days=1) for cell in cells]
        timed = any(cell and cell % 1 for cell in cells)
        style = theme.number("yyyy-mm-dd hh:mm:ss" if timed else "yyyy-mm-dd")
        longest = len(style.number_format)
    else:
        cells = [_storable(cell) for cell in cells]
        numbers = (len(f"{cell:.11g}") for cell in cells[:1000] if isinstance(cell, int | float))
        if longest or not present:
            style, align = theme.LABEL, "left"
            style = replace(style, indent=int(table.next_column > 0))
        longest = max(longest, max(numbers, default=0))
    column = table.add(name, width=min(40, max(longest + 3, header_width(name))), align=align)
    return column.put(cells + [None] * (table.rows - len(cells)), style)


def header_width(name: str) -> int:
    """Room for a header on two lines."""
    longest_word = max(map(len, name.split()), default=0)
    return min(40, max(12, longest_word + 4, len(name) // 2 + 6))


def _moment(day: date) -> datetime:
    return day if isinstance(day, datetime) else datetime(day.year, day.month, day.day)


def _is_excel_date(cell: Any) -> bool:
    return isinstance(cell, date) and not _moment(cell).tzinfo and _moment(cell) >= _FIRST_DATE


def _storable(cell: Any) -> Any:
    """Whatever a cell cannot hold exactly as a number goes in as its text."""
    if cell is None or isinstance(cell, str | bool):
        return cell
    if isinstance(cell, int | float) and abs(cell) < (1e15 if isinstance(cell, int) else 1e308):
        return cell
    return None if cell != cell else str(cell)
