"""The sheets of an Excel or OpenDocument file as grids of cells."""

import io
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from datetime import time, timedelta
from typing import Any

import python_calamine as calamine

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.package import (
    COMPOUND_FILE,
    ZIP_FILE,
    Package,
    damaged,
    encrypted,
    has_password,
    open_package,
)
from xlgmm.tables.cells import Cell, as_text, listed, name_key, quoted
from xlgmm.tables.table import BATCH, Grid, check_size
from xlgmm.tables.unseen import unseen_in

MAX_CELLS = 20_000_000


def sheet_grids(content: bytes, name: str, sheet: str | int | None) -> dict[str, Grid]:
    """By their titles, the visible sheets, or the one with that title or number from 1."""
    is_zip = content.startswith(ZIP_FILE)
    if not is_zip and has_password(content):
        raise encrypted(name)
    try:
        with open_package(io.BytesIO(content), name) if is_zip else nullcontext() as package:
            book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
            tabs, titles = _tabs(book)
            titles = titles if sheet is None else [_find(str(sheet), tabs, name)]
            names = {t: f"sheet {quoted(t)} of {name}" if tabs[1:] else name for t in titles}
            return {title: _grid(book, package, title, names[title]) for title in titles}
    except (XlgmmError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        if "limit exceeded" in str(error):
            check_size(name, MAX_CELLS + 1, 1, MAX_CELLS)
        raise (encrypted if isinstance(error, calamine.PasswordError) else damaged)(name) from error


def visible_sheets(content: bytes) -> list[str]:
    """The titles in a file that has been read as a table before. A text file has none."""
    if not content.startswith((ZIP_FILE, COMPOUND_FILE)):
        return []
    return _tabs(calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)))[1]


def _tabs(book: Any) -> tuple[list[str], list[str]]:
    """The titles of all the worksheets, and of the visible ones."""
    tabs = [tab for tab in book.sheets_metadata if tab.typ == calamine.SheetTypeEnum.WorkSheet]
    visible = (tab for tab in tabs if tab.visible == calamine.SheetVisibleEnum.Visible)
    return [tab.name for tab in tabs], [tab.name for tab in visible]


def _find(sheet: str, titles: list[str], name: str) -> str:
    known = {str(n): title for n, title in enumerate(titles, 1)} | {name_key(t): t for t in titles}
    if found := sheet if sheet in titles else known.get(name_key(sheet)):
        return found
    choices = listed(list(map(quoted, titles)))
    raise XlgmmError(f"{name} has no sheet {quoted(sheet)}; choose from {choices}.")


def _grid(book: Any, package: Package | None, title: str, name: str) -> Grid:
    columns: list[list[Cell]] = []

    def batches(at: int) -> Iterator[str]:
        texts = ["1" if type(c) is float else as_text(c).replace("\0", "") for c in columns[at]]
        return ("\0".join(texts[row : row + BATCH]) for row in range(0, len(texts), BATCH))

    grid = Grid(name, 0, 0, lambda c, a, b: columns[c][a:b], batches, hidden_columns=None)
    # What other formats hide stays unknown, as each would need a reader of its own.
    is_xlsx = package and "content.xml" not in package and package.workbook_part.endswith(".xml")
    texts = unseen_in(package, title, grid, MAX_CELLS) if package and is_xlsx else {}
    progress.report(f"Reading {name}")
    cells = book.get_sheet_by_name(title, load_merged_cells=False)
    top, left = cells.start or (0, 0)
    grid.height = max([top + cells.height, *(row + 1 for row, _ in texts)])
    grid.width = max([left + cells.width, *(column + 1 for _, column in texts)])
    check_size(name, grid.height, grid.width, MAX_CELLS)
    columns += ([None] * grid.height for _ in range(grid.width))
    rows = cells.to_python(preserve_errors=True, empty_as_none=True)
    for column, found in zip(columns[left:], zip(*rows, strict=True), strict=False):
        column[top : top + len(rows)] = _plain(found)
    for (row, at), text in texts.items():
        columns[at][row] = text
    return grid


def _plain(cells: Sequence[Any]) -> Sequence[Cell]:
    """Errors and times of day become their text."""
    cells = [cell.value if type(cell) is calamine.CellError else cell for cell in cells]
    return [str(cell) if type(cell) in (time, timedelta) else cell for cell in cells]
