"""The sheets of an Excel or OpenDocument file as grids of cells."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import time, timedelta
from typing import Any

import python_calamine as calamine

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.package import ZIP_FILE, Package, damaged, encrypted, has_password, open_package
from xlgmm.tables import unseen
from xlgmm.tables.cells import UNCALCULATED, Cell, listed, name_key, quoted
from xlgmm.tables.table import Grid, check_size

MAX_CELLS = 20_000_000


class Spreadsheet:
    def __init__(self, content: bytes, name: str) -> None:
        self._content, self._name = content, name
        if content.startswith(ZIP_FILE):
            with open_package(io.BytesIO(content), name) as package:
                content = _with_strings_in_place(package, content)
        elif has_password(content):
            raise encrypted(name)
        with self._refusing_damage():
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        worksheet = calamine.SheetTypeEnum.WorkSheet
        tabs = [tab for tab in self._book.sheets_metadata if tab.typ == worksheet]
        self.sheets = [tab.name for tab in tabs]
        self.visible = [t.name for t in tabs if t.visible == calamine.SheetVisibleEnum.Visible]

    def find(self, sheet: str | int) -> str:
        """A sheet by its name, or else by its number from 1."""
        numbered = {str(number): name for number, name in enumerate(self.sheets, 1)}
        known = numbered | {name_key(name): name for name in self.sheets}
        if sheet in self.sheets:
            return str(sheet)
        if name_key(str(sheet)) in known:
            return known[name_key(str(sheet))]
        raise XlgmmError(
            f"{self._name} has no sheet {quoted(str(sheet))}; "
            f"choose from {listed([quoted(name) for name in self.sheets])}."
        )

    def grid(self, sheet: str) -> Grid:
        name = f"sheet {quoted(sheet)} of {self._name}" if len(self.sheets) > 1 else self._name
        details = self._unseen(sheet, name)
        progress.report(f"Reading {name}")
        with self._refusing_damage():
            cells = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
            check_size(name, cells.height, cells.width, MAX_CELLS)
            rows: list[list[Any]] = cells.to_python(preserve_errors=True, empty_as_none=True)
        top, left = cells.start or (0, 0)
        pending = details.uncalculated if details else []
        height = max([top + len(rows), *(row + 1 for row, _ in pending)])
        width = max([left + cells.width, *(column + 1 for _, column in pending)])
        check_size(name, height, width, MAX_CELLS)
        found = dict(enumerate(zip(*rows, strict=True), left))
        columns = [[None] * top + _plain(list(found.pop(c, ()))) for c in range(width)]
        for cells_of_column in columns:
            cells_of_column += [None] * (height - len(cells_of_column))
        for row, column in pending:
            columns[column][row] = UNCALCULATED
        grid = Grid(name, height, width, lambda c, a, b: columns[c][a:b], hidden_columns=None)
        if details:
            grid.hidden_columns, grid.hidden_rows = details.hidden_columns, details.hidden_rows
            grid.codes = {c: _codes(columns[c], f) for c, f in details.formats.items() if c < width}
        return grid

    def _unseen(self, sheet: str, name: str) -> unseen.Unseen | None:
        """None for an .xlsb file, and for an .xls file that only calamine can read."""
        if not self._content.startswith(ZIP_FILE):
            with suppress(Exception):  # xlrd has no one error for a file that it cannot follow
                return unseen.in_xls(self._content, sheet)
            return None
        with open_package(io.BytesIO(self._content), self._name) as package:
            if "content.xml" in package:
                return unseen.in_ods(package, self.sheets.index(sheet))
            is_xml = package.workbook_part.endswith("l")
            return unseen.in_xlsx(package, sheet, name, MAX_CELLS) if is_xml else None

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except (XlgmmError, KeyboardInterrupt, MemoryError):
            raise
        except calamine.PasswordError as error:
            raise encrypted(self._name) from error
        except BaseException as error:  # a panic in calamine is not an Exception
            if "limit exceeded" in str(error):
                check_size(self._name, MAX_CELLS + 1, 1, MAX_CELLS)
            raise damaged(self._name) from error


def _with_strings_in_place(package: Package, content: bytes) -> bytes:
    """calamine looks for a workbook's texts only where Excel puts them."""
    usual, copy = "xl/sharedStrings.xml", io.BytesIO(content)
    if "content.xml" not in package and usual not in package:
        for part in package.linked(package.workbook_part, "sharedStrings")[:1]:
            if part.endswith(".xml") and part in package:
                with zipfile.ZipFile(copy, "a") as archive, package.open(part) as strings:
                    archive.writestr(usual, strings.read())
    return copy.getvalue()


def _codes(cells: list[Any], formats: dict[int, str]) -> dict[int, str]:
    numbers = ((row, cell) for row, cell in enumerate(cells) if type(cell) in (int, float))
    whole = ((row, n) for row, n in numbers if row in formats and n >= 0 and n % 1 == 0)
    return {row: unseen.as_code(number, formats[row]) for row, number in whole}


def _plain(cells: list[Any]) -> list[Cell]:
    """Errors and times of day become their text."""
    if {calamine.CellError, time, timedelta}.isdisjoint(map(type, cells)):
        return cells
    cells = [cell.value if isinstance(cell, calamine.CellError) else cell for cell in cells]
    return [str(cell) if isinstance(cell, time | timedelta) else cell for cell in cells]
