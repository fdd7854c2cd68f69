"""What a person does to an open workbook, done to one in LibreOffice.

This runs under the Python that has LibreOffice's bridge, and takes one call a line, as JSON.
An area is [top, left, bottom, right], counted from 0.
"""

import json
import os
import subprocess
import sys
import time
import traceback
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.sheet import TableFilterField
from com.sun.star.table import TableSortField

ERROR = 4  # a kind of formula result
CONTENTS = 1 | 2 | 4 | 16  # numbers, dates, text and formulas


def settings(**values):
    return tuple(PropertyValue(name, 0, value, 0) for name, value in values.items())


def mode(kind, name):
    return uno.Enum(f"com.sun.star.sheet.{kind}", name)


class Session:
    def __init__(self, desktop):
        self.desktop, self.book = desktop, None

    def open(self, path):
        if self.book:
            self.book.close(True)
        self.book = self.desktop.loadComponentFromURL(
            Path(path).as_uri(), "_blank", 0, settings(Hidden=True)
        )

    def save(self, path):
        self.book.storeToURL(Path(path).as_uri(), settings(FilterName="Calc MS Excel 2007 XML"))

    def _cells(self, sheet, area):
        top, left, bottom, right = area
        return self.book.Sheets.getByName(sheet).getCellRangeByPosition(left, top, right, bottom)

    def _named(self, name):
        return self.book.NamedRanges.getByName(name).ReferredCells

    def named(self, *names):
        return [self._named(name).DataArray for name in names]

    def read(self, sheet):
        """Every cell from A1 on: "" for an empty one, and None for an error."""
        cursor = self.book.Sheets.getByName(sheet).createCursor()
        cursor.gotoEndOfUsedArea(False)
        end = cursor.RangeAddress
        return self._cells(sheet, [0, 0, end.EndRow, end.EndColumn]).DataArray

    def type_in(self, name, row, column, value):
        cell = self._named(name).getCellByPosition(column, row)
        cell.setString(value) if isinstance(value, str) else cell.setValue(value)

    def recalculate(self):
        self.book.calculateAll()

    def errors(self):
        found = (
            sheet.queryFormulaCells(ERROR).RangeAddressesAsString for sheet in self.book.Sheets
        )
        return list(filter(None, found))

    def timed_edit(self, name, row, value):
        """The seconds until every formula of every sheet has its new result."""
        began = time.perf_counter()
        self.type_in(name, row, 0, value)
        self.book.calculate()
        self.errors()  # asking works out any formula that still waits
        return time.perf_counter() - began

    def paste(self, sheet, top, left, rows):
        area = [top, left, top + len(rows) - 1, left + len(rows[0]) - 1]
        self._cells(sheet, area).DataArray = tuple(map(tuple, rows))

    def freeze(self, sheet, area):
        """Copy, then paste as values in the same place."""
        cells = self._cells(sheet, area)
        cells.DataArray = tuple(
            tuple(v if v is not None else "" for v in r) for r in cells.DataArray
        )

    def clear(self, sheet, area):
        self._cells(sheet, area).clearContents(CONTENTS)

    def insert(self, sheet, area, way):
        """`way` is DOWN, RIGHT, ROWS or COLUMNS."""
        cells = self._cells(sheet, area)
        cells.Spreadsheet.insertCells(cells.RangeAddress, mode("CellInsertMode", way))

    def delete(self, sheet, area, way):
        """`way` is UP, LEFT, ROWS or COLUMNS."""
        cells = self._cells(sheet, area)
        cells.Spreadsheet.removeRange(cells.RangeAddress, mode("CellDeleteMode", way))

    def move(self, sheet, area, top, left):
        """Cut and paste, or drag."""
        cells = self._cells(sheet, area)
        target = cells.Spreadsheet.getCellByPosition(left, top).CellAddress
        cells.Spreadsheet.moveRange(target, cells.RangeAddress)

    def copy(self, sheet, area, top, left):
        """Copy and paste, with formulas and formats."""
        cells = self._cells(sheet, area)
        target = cells.Spreadsheet.getCellByPosition(left, top).CellAddress
        cells.Spreadsheet.copyRange(target, cells.RangeAddress)

    def fill_down(self, sheet, area):
        self._cells(sheet, area).fillAuto(mode("FillDirection", "TO_BOTTOM"), 1)

    def sort(self, sheet, area, column, rising):
        field = TableSortField(Field=column, IsAscending=rising)
        fields = uno.Any("[]com.sun.star.table.TableSortField", (field,))
        self._cells(sheet, area).sort(settings(SortFields=fields, ContainsHeader=False))

    def filter(self, sheet, area, column, least):
        cells = self._cells(sheet, area)
        descriptor = cells.createFilterDescriptor(True)
        descriptor.ContainsHeader = True
        above = mode("FilterOperator", "GREATER")
        field = TableFilterField(Field=column, Operator=above, IsNumeric=True, NumericValue=least)
        descriptor.FilterFields = (field,)
        cells.filter(descriptor)


def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    for _ in range(600):
        try:
            remote = resolver.resolve(f"uno:{pipe}StarOffice.ComponentContext")
        except NoConnectException:
            time.sleep(0.1)
        else:
            return remote.ServiceManager.createInstance("com.sun.star.frame.Desktop")
    raise TimeoutError("LibreOffice did not start")


def main(soffice, profile):
    pipe = f"pipe,name=xlgmm{os.getpid()};urp;"
    command = [soffice, f"-env:UserInstallation={profile}", "--headless", f"--accept={pipe}"]
    office = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    session = Session(connect(pipe))
    for line in sys.stdin:
        method, arguments = json.loads(line)
        try:
            answer = None, getattr(session, method)(*arguments)
        except Exception:
            answer = traceback.format_exc(), None
        print(json.dumps(answer), flush=True)
    if session.book:
        session.book.close(True)
    session.desktop.terminate()
    office.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
