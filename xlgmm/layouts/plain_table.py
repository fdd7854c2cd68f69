"""A table of values, with no formulas."""

from typing import Any

from xlgmm.errors import XlgmmError
from xlgmm.layouts.page import Page
from xlgmm.layouts.user_columns import add_user_column
from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS
from xlgmm.sheet.calculator import calculate
from xlgmm.sheet.model import Workbook
from xlgmm.sheet.writer import workbook_bytes


def lay_out(name: str, columns: dict[str, list[Any]]) -> Page:
    rows = len(next(iter(columns.values())))
    if rows >= MAX_ROWS or len(columns) > MAX_COLUMNS:
        raise XlgmmError("This table is too large for a sheet of Excel; write a .csv file instead.")
    page = Page(name)
    table = page.table(rows, header_lines=2)
    for header, cells in columns.items():
        add_user_column(table, header, cells)
    page.look.frozen = (1, 0)
    page.look.landscape = True
    return page


def workbook(name: str, columns: dict[str, list[Any]]) -> bytes:
    book = Workbook([lay_out(name, columns).sheet])
    return workbook_bytes(book, calculate(book))
