"""The sheets of an Excel or OpenDocument file as grids of cells."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import time, timedelta
from typing import Any

import python_calamine as calamine

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.package import ZIP_FILE, damaged, encrypted, has_password, open_package
from xlgmm.tables.cells import Cell, as_text, listed, name_key, quoted
from xlgmm.tables.table import BATCH, Grid, check_size
from xlgmm.tables.unseen import unseen_in

MAX_CELLS = 20_000_000


class Spreadsheet:
    def __init__(self, content: bytes, name: str) -> None:
        self.name, self._content, self._is_xlsx = name, content, False
        if content.startswith(ZIP_FILE):
            with open_package(io.BytesIO(content), name) as package:
                self._is_xlsx = "content.xml" not in package and package.workbook_part[-3:] == "xml"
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
        if found := str(sheet) if sheet in self.sheets else known.get(name_key(str(sheet))):
            return found
        choices = listed(list(map(quoted, self.sheets)))
        raise XlgmmError(f"{self.name} has no sheet {quoted(str(sheet))}; choose from {choices}.")

    def grid(self, sheet: str) -> Grid:
        name = f"sheet {quoted(sheet)} of {self.name}" if len(self.sheets) > 1 else self.name
        columns: list[list[Cell]] = []

        def batches(at: int) -> Iterator[str]:
            texts = ["1" if type(c) is float else as_text(c).replace("\0", "") for c in columns[at]]
            return ("\0".join(texts[row : row + BATCH]) for row in range(0, len(texts), BATCH))

        grid = Grid(name, 0, 0, lambda c, a, b: columns[c][a:b], batches, hidden_columns=None)
        texts = {}
        if self._is_xlsx:  # other formats would each need a reader of their own
            with open_package(io.BytesIO(self._content), self.name) as package:
                texts = unseen_in(package, sheet, grid, MAX_CELLS)
        progress.report(f"Reading {name}")
        with self._refusing_damage():
            cells = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
            check_size(name, cells.height, cells.width, MAX_CELLS)
            rows: list[list[Any]] = cells.to_python(preserve_errors=True, empty_as_none=True)
        top, left = cells.start or (0, 0)
        grid.height = max([top + len(rows), *(row + 1 for row, _ in texts)])
        grid.width = max([left + cells.width, *(column + 1 for _, column in texts)])
        check_size(name, grid.height, grid.width, MAX_CELLS)
        columns += ([None] * grid.height for _ in range(grid.width))
        for column, found in zip(columns[left:], zip(*rows, strict=True), strict=False):
            column[top : top + len(rows)] = _plain(found)
        for (row, at), text in texts.items():
            columns[at][row] = text
        return grid

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except (XlgmmError, KeyboardInterrupt, MemoryError):
            raise
        except calamine.PasswordError as error:
            raise encrypted(self.name) from error
        except BaseException as error:  # a panic in calamine is not an Exception
            if "limit exceeded" in str(error):
                check_size(self.name, MAX_CELLS + 1, 1, MAX_CELLS)
            raise damaged(self.name) from error


def _plain(cells: Sequence[Any]) -> Sequence[Cell]:
    """Errors and times of day become their text."""
    cells = [cell.value if type(cell) is calamine.CellError else cell for cell in cells]
    return [str(cell) if type(cell) in (time, timedelta) else cell for cell in cells]
