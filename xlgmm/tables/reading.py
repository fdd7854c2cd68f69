"""Any source of data as a table."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from xlgmm.advice import advise, choice
from xlgmm.errors import XlgmmError
from xlgmm.package import COMPOUND_FILE, ZIP_FILE, damaged, first_bytes, read_up_to
from xlgmm.tables.cells import NUMBER, kind_of, listed, quoted
from xlgmm.tables.delimited import text_grid
from xlgmm.tables.finding import find_table
from xlgmm.tables.headers import FEW_ROWS
from xlgmm.tables.objects import table_from
from xlgmm.tables.spreadsheets import sheet_grids
from xlgmm.tables.table import Grid, Table

MAX_FILE_BYTES = 1_000_000_000

_DECIMAL_MARKS = {None: None, ".": ".", ",": ",", "point": ".", "comma": ","}
_NOT_TABLES = (b"<!doctype", b"<html", b"<table", b"<?xml", b"%pdf", b"{\\rtf", b'{"', b"[{")


def read_table(
    source: Any,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    delimiter: str | None = None,
    header: int | None = None,
    data_rows: str | None = None,
    wanted: Sequence[str] = (),
) -> Table:
    """Read a path, "-" for standard input, or a list, array, dict of columns or data frame.

    `header` is the number of the row of names, or 0 for none, and `data_rows` is as "3-20,23-52".
    `wanted` lists columns that the caller will ask for, which helps to find the table.
    """
    if decimal not in _DECIMAL_MARKS:
        raise XlgmmError('--decimal must be "." or ",".')
    decimal = _DECIMAL_MARKS[decimal]
    if isinstance(source, Table):
        return source
    if not isinstance(source, str | PathLike):
        return table_from(source, decimal)
    path = None if str(source) == "-" else Path(source)
    name = path.name if path else "standard input"
    spans = [] if data_rows is None else list(map(_span, str(data_rows).split(",")))
    content = _content(path, name)

    def table_in(grid: Grid) -> Table:
        return find_table(replace(grid, stated_decimal=decimal), header, spans, wanted)

    if content.startswith((ZIP_FILE, COMPOUND_FILE)):
        return _from_sheets(sheet_grids(content, name, sheet), name, wanted, table_in)
    if path and path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".ods"):
        raise damaged(name)
    if content[:200].lstrip().lower().startswith(_NOT_TABLES):
        raise XlgmmError(f"{name} is a document, not a table; save its data as CSV or .xlsx.")
    if sheet is not None:
        raise XlgmmError(f"{name} is text and has no sheets; leave out --sheet.")
    return table_in(text_grid(content, name, encoding, delimiter, decimal))


def _span(text: str) -> slice:
    match = re.fullmatch(r"([1-9]\d{0,9})[-:](\d{1,10})", text.strip())
    if not match or int(match[1]) > int(match[2]):
        raise XlgmmError(
            advise("--data-rows takes", "Give") + " the rows of data, as in 3-52 or 3-20,23-52."
        )
    return slice(int(match[1]) - 1, int(match[2]))


def _content(path: Path | None, name: str) -> bytes:
    if path is None and sys.stdin.isatty():
        raise XlgmmError("Nothing is piped to standard input; give a file's name in place of -.")
    count = MAX_FILE_BYTES + 1
    content = first_bytes(path, count) if path else read_up_to(sys.stdin.buffer, count)
    if len(content) == count:
        raise XlgmmError(f"{name} is over {count / 1e9:g} GB, which is the limit; save less of it.")
    return content


def _from_sheets(
    sheets: dict[str, Grid], name: str, wanted: Sequence[str], table_in: Callable[[Grid], Table]
) -> Table:
    tables, refusals = dict[str, Table](), dict[str, XlgmmError]()
    for title in (title for title, grid in sheets.items() if grid.height):
        try:
            tables[title] = table_in(sheets[title])
        except XlgmmError as error:
            refusals[title] = error
    merits = {title: _merit(table, wanted) for title, table in tables.items()}
    best = max(merits.values(), default=(False, 0))
    # A sheet that raises a question may be the one that is meant.
    rivals = [title for title, merit in merits.items() if merit == best >= (True, 1)] + [*refusals]
    if len(rivals) > 1:
        titles = listed(list(map(quoted, rivals)))
        ways = (choice(title, sheet=title) for title in rivals)
        advice = advise("choose one with --sheet", "choose one", *ways)
        raise XlgmmError(f"{name} has data on the sheets {titles}; {advice}.")
    if refusals or not tables:
        advice = advise("; check --sheet", " on the sheets that were read")
        raise next(iter(refusals.values()), XlgmmError(f"{name} has no data{advice}."))
    table = tables[max(merits, key=merits.__getitem__)]
    if len(tables) > 1:
        table.notes.insert(0, f"The data come from {table.source_name}.")
    return table


def _merit(table: Table, wanted: Sequence[str]) -> tuple[bool, int]:
    """Whether a sheet has the columns, and whether its numbers are none, a stray few, or data."""
    kinds = (list(map(kind_of, table.sample(name))) for name in table.names)
    numbers = max((column.count(NUMBER) for column in kinds), default=0)
    return table.has(wanted), (numbers > 0) + (numbers > FEW_ROWS and not wanted)
