"""Structured references, such as Table1[[#This Row],[x]]."""

import re

from xlgmm.sheet.address import Area
from xlgmm.sheet.formula import FormulaError, Literal, Name, Node, Reference, Span
from xlgmm.sheet.model import CellError, SheetTable

_SELECTOR_PART = re.compile(r"\[((?:'.|[^]['])*)\]")


def table_cells(node: Name, sheet: str, table: SheetTable, row: int, span: Span) -> Node:
    """The cells that are meant by a formula in that row."""
    selector = node.selector or ""
    parts = [part.lower() for part in _SELECTOR_PART.findall(selector)]
    names = [name.lower() for name in table.columns]
    wanted = [re.sub("'(.)", r"\1", part.lstrip("@")) for part in parts if part[:1] != "#"]
    if missing := [name for name in wanted if name and name not in names]:
        raise FormulaError(f"the table {table.name} has no column {missing[0]}")
    columns = [names.index(name) for name in wanted if name] or [0, len(names) - 1]
    top, left, bottom, _ = table.body
    this_row = "#this row" in parts or selector.startswith("[@")
    bands = {
        "#all": (top - table.header_rows, bottom + table.totals_rows),
        "#headers": (top - table.header_rows, top - 1),
        "#data": (top, bottom),
        "#totals": (bottom + 1, bottom + table.totals_rows),
    }
    rows = [bands[part] for part in parts if part in bands] or [(top, bottom)]
    first, last = (row,) * 2 if this_row else (min(rows)[0], max(rows)[1])
    if first > last:
        return Literal(CellError("#REF!"), span)
    area = Area(first, left + min(columns), last, left + max(columns))
    return Reference(sheet, area, (not this_row, True, not this_row, True), span)
