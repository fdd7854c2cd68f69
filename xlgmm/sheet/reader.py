"""Reading a workbook file into blocks of constants and filled formulas."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cached_property
from os import PathLike
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.package import Package, open_package, unescape
from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS, Area, column_number
from xlgmm.sheet.blocks import BlockBuilder
from xlgmm.sheet.conversion import as_xlsx
from xlgmm.sheet.model import DAY_ZERO, CellError, Grid, Sheet, SheetTable, Value, Workbook
from xlgmm.sheet.references import relative_form

MAX_CELLS = 20_000_000

_PLAIN_RANGE = re.compile(r"(?:'((?:[^']|'')+)'|([^'!]+))!(\$[A-Z]+\$\d+(?::\$[A-Z]+\$\d+)?)")

_Cell = tuple[int, int, Value, Element | None]
"""Row, column, value and formula element."""


def read_workbook(path: str | PathLike[str]) -> Workbook:
    """Every worksheet, with its formulas as written and the results that the file stored."""
    with _opened(path) as file:
        sheets = [file.sheet(name) for name in file.worksheets]
        return Workbook(sheets, file.names.get(None, {}), file.properties(), file.iterates)


def read_properties(path: str | PathLike[str]) -> dict[str, str]:
    """The custom document properties, without reading any sheet."""
    with _opened(path) as file:
        return file.properties()


def read_names(path: str | PathLike[str], names: Iterable[str]) -> dict[str, Grid]:
    """The stored values of those names that are plain ranges. Reads no row below them."""
    with _opened(path) as file:
        defined = {name.lower(): text for name, text in file.names.get(None, {}).items()}
        areas: dict[str, dict[str, Area]] = {}
        for name in names:
            if found := plain_range(defined.get(name.lower(), "")):
                areas.setdefault(found[0], {})[name] = found[1]
        return {
            name: grid
            for sheet in file.worksheets
            if sheet in areas
            for name, grid in file.stored(sheet, areas[sheet]).items()
        }


def plain_range(definition: str) -> tuple[str, Area] | None:
    """The sheet and area of a name that is nothing more than those."""
    match = _PLAIN_RANGE.fullmatch(definition)
    return (match[2] or match[1].replace("''", "'"), Area.parse(match[3])) if match else None


@contextmanager
def _opened(path: str | PathLike[str]) -> Iterator["_File"]:
    with open_package(as_xlsx(Path(path)), Path(path).name) as package:
        yield _File(package)


class _File:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._cells_read = 0
        self._tabs = package.sheet_links()
        self.worksheets = [name for name, link in self._tabs.items() if link.kind == "worksheet"]
        if not self.worksheets:
            raise ValueError("no worksheet")

    @cached_property
    def _book(self) -> Element:
        return self._package.tree(self._package.workbook_part)

    @property
    def iterates(self) -> bool:
        return any(one.get("iterate") in ("1", "true") for one in self._book.iterfind("{*}calcPr"))

    @cached_property
    def names(self) -> dict[str | None, dict[str, str]]:
        """Defined names by the sheet that owns them; None for the workbook's own."""
        tabs = list(self._tabs)
        names: dict[str | None, dict[str, str]] = {}
        for name in self._book.iterfind("{*}definedNames/{*}definedName"):
            owner = tabs[int(index)] if (index := name.get("localSheetId")) else None
            if name.text and not name.attrib["name"].startswith("_xlnm."):
                names.setdefault(owner, {})[name.attrib["name"]] = name.text.removeprefix("=")
        return names

    def properties(self) -> dict[str, str]:
        return {
            item.attrib["name"]: unescape(item.findtext("*", ""))
            for kind in ("custom-properties", "customProperties")
            for part in self._package.linked("", kind)
            for item in self._package.tree(part)
        }

    def sheet(self, name: str) -> Sheet:
        builder = BlockBuilder()
        masters: dict[str, tuple[str, str, int, int]] = {}
        for row, column, value, formula in self._cells(name):
            if formula is None:
                builder.add_value(row, column, value)
                continue
            kind, text = formula.get("t"), formula.text
            if text:
                text = unescape(text).removeprefix("=")
            if kind == "shared":
                index = formula.attrib["si"]
                if text:
                    masters[index] = (relative_form(text, row, column), text, row, column)
                builder.add_shared(row, column, masters[index], value)
            elif kind == "dataTable" or (kind == "array" and text):
                area = Area.parse(formula.get("ref") or Area.at(row, column).a1())
                self._count(area.size - 1)
                inputs = ",".join(filter(None, (formula.get("r1"), formula.get("r2"))))
                builder.add_array(area, text or f"TABLE({inputs})")
                builder.add_value(row, column, value)
            elif text:
                builder.add_formula(row, column, text, value)
            else:  # Excel leaves an empty formula in the cells of a spill
                builder.add_value(row, column, value)
        parts = self._package.linked(self._tabs[name].part, "table")
        tables = [_table(self._package.tree(part)) for part in parts]
        return Sheet(name, builder.blocks(), self.names.get(name, {}), tables)

    def stored(self, sheet: str, areas: dict[str, Area]) -> dict[str, Grid]:
        self._count(sum(area.size for area in areas.values()))
        grids = {name: np.empty(area.shape, object) for name, area in areas.items()}
        last_row = max(area.bottom for area in areas.values())
        for row, column, value, _ in self._cells(sheet):
            if row > last_row:
                break
            for name, (top, left, bottom, right) in areas.items():
                if top <= row <= bottom and left <= column <= right:
                    grids[name][row - top, column - left] = value
        return {
            name: grid.astype(float) if set(map(type, grid.flat)) <= {float, type(None)} else grid
            for name, grid in grids.items()
        }

    def _cells(self, sheet: str) -> Iterator[_Cell]:
        row = -1
        for element in self._package.stream(self._tabs[sheet].part, "*/{*}sheetData"):
            namespace = element.tag.removesuffix("row")
            value_tag, formula_tag = namespace + "v", namespace + "f"
            row = int(element.get("r", row + 2)) - 1
            column = -1
            self._count(len(element))
            for cell in element:
                address = cell.get("r")
                column = column_number(address.rstrip("0123456789")) if address else column + 1
                if not len(cell):
                    continue
                if not (0 <= row < MAX_ROWS and 0 <= column < MAX_COLUMNS):
                    raise ValueError("a cell outside the sheet")
                kind, text = cell.get("t", "n"), cell.findtext(value_tag)
                value: Value
                if kind == "n" and text:
                    value = number if math.isfinite(number := float(text)) else CellError("#NUM!")
                else:
                    value = self._other_value(cell, kind, text)
                yield row, column, value, cell.find(formula_tag)

    def _other_value(self, cell: Element, kind: str, text: str | None) -> Value:
        if kind == "inlineStr" and (inline := cell.find("{*}is")) is not None:
            return _rich_text(inline)
        if kind in ("str", "inlineStr") and text is not None:
            return unescape(text)
        if not text:
            return None
        if kind == "s":
            return self._string(int(text))
        if kind == "b":
            return text in ("1", "true")
        if kind == "d":
            moment = text if "-" in text else f"{DAY_ZERO.date()}T{text.removeprefix('T')}"
            return (datetime.fromisoformat(moment).replace(tzinfo=None) - DAY_ZERO) / timedelta(1)
        return CellError(text)

    def _string(self, index: int) -> str:
        """A shared string. They are read only as far as needed, as most are often data."""
        known, rest = self._strings
        while len(known) <= index and (item := next(rest, None)) is not None:
            known.append(_rich_text(item))
        return known[index]

    @cached_property
    def _strings(self) -> tuple[list[str], Iterator[Element]]:
        part = self._package.linked(self._package.workbook_part, "sharedStrings")[0]
        return [], self._package.stream(part, "*")

    def _count(self, cells: int) -> None:
        self._cells_read += cells
        if self._cells_read > MAX_CELLS:
            raise XlgmmError(
                f"{self._package.name} has more than {MAX_CELLS:,} cells, which is the limit; "
                "copy the sheets that matter into a new workbook."
            )


def _rich_text(item: Element) -> str:
    """The text of a string's runs, without phonetic guides."""
    pieces = [
        (child.findtext("{*}t") if child.tag.endswith("}r") else child.text) or ""
        for child in item
        if child.tag.endswith(("}t", "}r"))
    ]
    return unescape("".join(pieces))


def _table(table: Element) -> SheetTable:
    area = Area.parse(table.attrib["ref"])
    header, totals = int(table.get("headerRowCount", 1)), int(table.get("totalsRowCount", 0))
    columns = table.iterfind("{*}tableColumns/{*}tableColumn")
    return SheetTable(
        table.get("displayName") or table.attrib["name"],
        area._replace(top=area.top + header, bottom=area.bottom - totals),
        tuple(unescape(column.attrib["name"]) for column in columns),
        header,
        totals,
    )
