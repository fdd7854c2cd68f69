"""The sheets of an Excel or OpenDocument file as grids of cells."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import time, timedelta
from typing import Any

import python_calamine as calamine

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.package import ZIP_FILE, damaged, encrypted, has_password, open_package
from xlgmm.tables.cells import UNCALCULATED, Cell, listed, name_key, quoted
from xlgmm.tables.table import Grid, check_size
from xlgmm.tables.xlsx_survey import survey

MAX_CELLS = 20_000_000


class Spreadsheet:
    def __init__(self, content: bytes, name: str) -> None:
        self._content, self._name = content, name
        self._is_xlsx = False
        if content.startswith(ZIP_FILE):
            with open_package(io.BytesIO(content), name) as package:
                self._is_xlsx = "content.xml" not in package and package.workbook_part.endswith("l")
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
        pending: dict[int, list[int]] = {}
        if self._is_xlsx:
            with open_package(io.BytesIO(self._content), self._name) as package:
                pending = survey(package, sheet, name, MAX_CELLS)
        progress.report(f"Reading {name}")
        with self._refusing_damage():
            cells = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
            check_size(name, cells.height, cells.width, MAX_CELLS)
            rows: list[list[Any]] = cells.to_python(preserve_errors=True, empty_as_none=True)
        top, left = cells.start or (0, 0)
        columns = {left + i: _plain(list(cells)) for i, cells in enumerate(zip(*rows, strict=True))}

        positions = sorted(columns.keys() | pending.keys())
        first = min([top, *(rows[0] for rows in pending.values())])
        height = max([top + len(rows), *(rows[-1] + 1 for rows in pending.values())]) - first
        check_size(name, height, len(positions), MAX_CELLS)
        padded: list[list[Cell]] = []
        for position in positions:
            column = [None] * (top - first) + columns.pop(position, [])
            column += [None] * (height - len(column))
            for row in pending.get(position, ()):
                column[row - first] = UNCALCULATED
            padded.append(column)
        return Grid(name, height, len(padded), lambda c, a, b: padded[c][a:b], first + 1)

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


def _plain(cells: list[Any]) -> list[Cell]:
    """Errors and times of day become their text."""
    if {calamine.CellError, time, timedelta}.isdisjoint(map(type, cells)):
        return cells
    cells = [cell.value if isinstance(cell, calamine.CellError) else cell for cell in cells]
    return [str(cell) if isinstance(cell, time | timedelta) else cell for cell in cells]
