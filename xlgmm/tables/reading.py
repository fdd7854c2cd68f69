"""Any source of data as a table."""

import sys
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from xlgmm.errors import XlgmmError
from xlgmm.package import COMPOUND_FILE, ZIP_FILE, damaged, first_bytes, read_up_to
from xlgmm.tables.cells import kind_of, listed, name_key, quoted
from xlgmm.tables.delimited import TextFile
from xlgmm.tables.header import find_table
from xlgmm.tables.objects import table_from
from xlgmm.tables.table import Table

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
    wanted: Sequence[str] = (),
) -> Table:
    """Read a path, "-" for standard input, or a list, array, dict of columns or data frame.

    `header` is the number of the row of names, 0 for none, or None to find it. `wanted` lists
    columns that the caller will ask for, which helps to find the sheet and the header.
    """
    if decimal not in _DECIMAL_MARKS:
        raise XlgmmError('--decimal must be "." or ",".')
    decimal = _DECIMAL_MARKS[decimal]
    if isinstance(source, Table):
        return source
    if not isinstance(source, str | PathLike):
        return table_from(source, decimal)
    wanted = [wanted] if isinstance(wanted, str) else [str(name) for name in wanted]
    path = None if str(source) == "-" else Path(source)
    name = path.name if path else "standard input"
    content = _content(path, name)
    if content.startswith((ZIP_FILE, COMPOUND_FILE)):
        table = _from_workbook(content, name, sheet, header, wanted, decimal)
    elif path and path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".ods"):
        raise damaged(name)
    elif content[:200].lstrip().lower().startswith(_NOT_TABLES):
        raise XlgmmError(f"{name} is a document, not a table; save its data as CSV or .xlsx.")
    elif sheet is not None:
        raise XlgmmError(f"{name} is text and has no sheets; leave out --sheet.")
    else:
        file = TextFile(content, name, encoding, delimiter, decimal)
        table, first_row = find_table(file.grid, header, wanted, decimal)
        file.check_alignment(table, first_row)
    table.path = path
    return table


def _content(path: Path | None, name: str) -> bytes:
    if path is None and sys.stdin.isatty():
        raise XlgmmError("Nothing is piped to standard input; give a file's name in place of -.")
    if not (path and path.is_file() and path.stat().st_size > MAX_FILE_BYTES):
        count = MAX_FILE_BYTES + 1
        content = first_bytes(path, count) if path else read_up_to(sys.stdin.buffer, count)
        if len(content) <= MAX_FILE_BYTES:
            return content
    raise XlgmmError(
        f"{name} is over {MAX_FILE_BYTES / 1e9:g} GB, which is the limit; "
        "save only the columns that you need, or pass an array from Python."
    )


def _from_workbook(
    content: bytes,
    name: str,
    sheet: str | int | None,
    header: int | None,
    wanted: Sequence[str],
    decimal: str | None,
) -> Table:
    from xlgmm.tables.spreadsheets import Spreadsheet

    book = Spreadsheet(content, name)
    tables: dict[str, Table] = {}
    refusals: dict[str, XlgmmError] = {}
    for title in book.visible if sheet is None else [book.find(sheet)]:
        grid = book.grid(title)
        try:
            tables[title] = find_table(grid, header, wanted, decimal)[0]
        except XlgmmError as error:
            if grid.height:
                refusals[title] = error
    if not tables:
        empty = XlgmmError(f"{name} has no data on {'that' if sheet else 'any visible'} sheet.")
        raise next(iter(refusals.values()), empty)
    merits = {title: _merit(table, wanted) for title, table in tables.items()}
    best = [title for title, merit in merits.items() if merit == max(merits.values())]
    rivals = best if wanted or header else best + list(refusals)
    if len(rivals) > 1 and (refusals or merits[best[0]] >= (True, 1)):
        raise XlgmmError(
            f"{name} has data on the sheets {listed([quoted(title) for title in rivals])}; "
            "choose one with --sheet."
        )
    table = tables[best[0]]
    if len(tables) > 1:
        table.notes.insert(0, f"The data come from {table.source_name}.")
    return table


def _merit(table: Table, wanted: Sequence[str]) -> tuple[bool, int]:
    """Whether a sheet has the columns, and whether its numbers are none, a stray few, or data."""
    has_names = set(map(name_key, wanted)) <= set(map(name_key, table.names))
    numbers = max(
        (sum(kind_of(cell) == "number" for cell in table.sample(name)) for name in table.names),
        default=0,
    )
    return has_names, (numbers > 0) + (numbers > 2 and not wanted)
