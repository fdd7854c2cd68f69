"""A copy of a workbook with the corrections made and its results recalculated.

The file is edited, not rebuilt, and a part in which nothing changes is copied as it is.
"""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from xlgmm.audit.audit import TIME_LIMIT
from xlgmm.audit.changes import Change, changed
from xlgmm.audit.report.table_formulas import update_table
from xlgmm.errors import XlgmmError
from xlgmm.package import open_package
from xlgmm.sheet import arrays
from xlgmm.sheet.address import Area
from xlgmm.sheet.calculator import Values, calculate
from xlgmm.sheet.cell_editing import SheetCells
from xlgmm.sheet.conversion import as_xlsx
from xlgmm.sheet.deadline import OutOfTimeError
from xlgmm.sheet.editing import Editor, child
from xlgmm.sheet.model import Formulas, Sheet, Value, Workbook
from xlgmm.sheet.references import shift

_LAST_DIGITS = 1e-13  # a stored result this close to ours is as good, and is left alone
_AFTER_CALCULATION = (
    *("oleSize", "customWorkbookViews", "pivotCaches", "smartTagPr", "smartTagTypes"),
    *("webPublishing", "fileRecoveryPr", "webPublishObjects", "extLst"),
)
_NOT_CALCULATED = "Some results could not be recalculated here. Excel does that on opening it."
_ITERATES = (
    "The workbook iterates, and goes on from the results that it held. Restart it if it has a "
    "switch for that."
)
_CONVERTED = "LibreOffice converted the workbook to .xlsx, which can change how it looks."


class Copy(NamedTuple):
    """The file's bytes, the cells that were corrected, and what its user should know."""

    content: bytes
    cells: list[str]
    notes: list[str]


def repaired(source: Path, book: Workbook, changes: Sequence[Change], suffix: str) -> Copy:
    """`book` is the source as it was read. A change that Excel would refuse is left out."""
    made = []
    for change in changes:
        if _is_allowed(change, next(s for s in book.sheets if s.name == change.sheet)):
            book = changed(book, [change])
            made.append(change)
    values, notes = _recalculated(book, bool(made))
    workbook = as_xlsx(source)
    with open_package(workbook, source.name) as package:
        editor = Editor(package)
        links = package.links(package.workbook_part).values()
        if suffix != ".xlsm" and any("vba" in link.kind for link in links):
            raise XlgmmError(f"{source.name} has macros; end the repaired copy's name in .xlsm.")
        editor.set_format(suffix)
        parts = {name: link.part for name, link in package.sheet_links().items()}
        moved = [
            _edit(editor, parts[sheet.name], sheet, [c for c in made if c[0] == sheet.name], values)
            for sheet in book.sheets
        ]
        if any(moved):  # Excel rebuilds a missing list of formulas, and calls a wrong one damage
            editor.remove_linked(package.workbook_part, "calcChain")
        if notes:
            child(editor.workbook, "calcPr", _AFTER_CALCULATION).setAttribute("fullCalcOnLoad", "1")
        content = editor.content()
    cells = list(dict.fromkeys(f"{change.sheet}!{change.area.a1()}" for change in made))
    return Copy(content, cells, notes + [_CONVERTED] * (workbook is not source))


def _is_allowed(change: Change, sheet: Sheet) -> bool:
    """Excel changes neither a part of an array formula, nor a table's header from text."""
    for table in sheet.tables:
        header = table.body._replace(top=table.body.top - 1, bottom=table.body.top - 1)
        if table.header_rows and header.overlap(change.area):
            return False
    return change.content != "" and all(
        tile.overlap(change.area) in (None, tile)
        for block in sheet.blocks
        if isinstance(block, Formulas) and block.array and block.area.overlap(change.area)
        for tile in _tiles(block.area, block.array)
    )


def _tiles(area: Area, shape: tuple[int, int]) -> Iterator[Area]:
    for row in range(area.top, area.bottom + 1, shape[0]):
        for column in range(area.left, area.right + 1, shape[1]):
            yield Area.at(row, column, *shape)


def _recalculated(book: Workbook, is_changed: bool) -> tuple[Values | None, list[str]]:
    """The results to store, and the reasons why Excel must still calculate."""
    try:
        values = calculate(book, strict=False, deadline=time.monotonic() + TIME_LIMIT)
    except OutOfTimeError:
        return None, [_NOT_CALCULATED]
    if not is_changed:  # calculating would move an iteration on
        return None if values.passes else values, []
    return values, [_NOT_CALCULATED] * bool(values.refusals) + [_ITERATES] * bool(values.passes)


def _edit(
    editor: Editor, part: str, sheet: Sheet, changes: list[Change], values: Values | None
) -> bool:
    """Says whether the set of cells with formulas has changed."""
    results = list(_new_results(sheet, changes, values)) if values else []
    if not changes and not results:
        return False
    cells = SheetCells(editor.read(part))
    for _, area, content, array in changes:
        for tile in _tiles(area, array or (1, 1)):
            if isinstance(content, str):
                text = shift(content, tile.top - area.top, tile.left - area.left)
                cells.put_formula(tile, text, array is not None)
            else:
                cells.put_number(tile.top, tile.left, content)
    for result in results:
        cells.put_result(*result)
    editor.write(part, cells.content())
    for table, table_part in zip(sheet.tables, editor.package.linked(part, "table"), strict=True):
        update_table(editor, table_part, table, sheet, [change.area for change in changes])
    return cells.moved_formulas


def _new_results(
    sheet: Sheet, changes: list[Change], values: Values
) -> Iterator[tuple[int, int, Value]]:
    """Those of the corrected formulas, and those that the file has wrong or lacks."""
    for block in sheet.blocks:
        if not isinstance(block, Formulas):
            continue
        area = block.area
        fresh = values.stores[sheet.name].read(area)
        is_new = np.ones(area.shape, bool)
        if block.stored is not None and not any(area.overlap(one.area) for one in changes):
            stored = arrays.from_grid(block.stored)
            is_close = np.isclose(stored.view(float), fresh.view(float), _LAST_DIGITS, 0)
            is_new = (stored != fresh) & ~is_close
        grid = arrays.to_grid(fresh)
        is_known = fresh != arrays.UNKNOWN.view(np.int64)
        for row, column in np.argwhere(is_new & is_known).tolist():
            yield area.top + row, area.left + column, grid[row, column]
