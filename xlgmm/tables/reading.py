"""Any source of data as a table."""

import re
import sys
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from xlgmm.errors import XlgmmError
from xlgmm.package import COMPOUND_FILE, ZIP_FILE, damaged, first_bytes, read_up_to
from xlgmm.tables.cells import kind_of, listed, name_key, quoted
from xlgmm.tables.delimited import text_grid
from xlgmm.tables.finding import find_table
from xlgmm.tables.objects import table_from
from xlgmm.tables.table import SAMPLE_ROWS, Grid, Table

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

    `header` is the number of the row of names, or 0 for none, and `data_rows` is such as "3-52".
    `wanted` lists columns that the caller will ask for, which helps to find the table.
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
    rows = None if data_rows is None else _row_range(data_rows)
    content = _content(path, name)

    def table_in(grid: Grid) -> Table:
        return find_table(grid, header, rows, wanted, decimal)

    if content.startswith((ZIP_FILE, COMPOUND_FILE)):
        return _from_workbook(content, name, sheet, wanted, table_in)
    if path and path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".ods"):
        raise damaged(name)
    if content[:200].lstrip().lower().startswith(_NOT_TABLES):
        raise XlgmmError(f"{name} is a document, not a table; save its data as CSV or .xlsx.")
    if sheet is not None:
        raise XlgmmError(f"{name} is text and has no sheets; leave out --sheet.")
    return table_in(text_grid(content, name, encoding, delimiter, decimal))


def _row_range(text: str) -> range:
    match = re.fullmatch(r"([1-9]\d{0,9})[-:](\d{1,10})", str(text))
    if not match or int(match[1]) > int(match[2]):
        raise XlgmmError("--data-rows takes the first and the last row of data, as in 3-52.")
    return range(int(match[1]), int(match[2]) + 1)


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
    wanted: Sequence[str],
    table_in: Callable[[Grid], Table],
) -> Table:
    from xlgmm.tables.spreadsheets import Spreadsheet

    book = Spreadsheet(content, name)
    tables: dict[str, Table] = {}
    refusals: dict[str, XlgmmError] = {}
    doubtful: list[str] = []
    for title in book.visible if sheet is None else [book.find(sheet)]:
        grid = book.grid(title)
        try:
            tables[title] = table_in(grid)
        except XlgmmError as error:
            top = range(min(grid.height, SAMPLE_ROWS))
            texts = {
                name_key(text) for row in top for text in grid.row_texts(row, range(grid.width))
            }
            if texts - {""}:
                refusals[title] = error
                doubtful += [title] * (set(map(name_key, wanted)) <= texts)
    merits = {title: _merit(table, wanted) for title, table in tables.items()}
    best = [title for title, merit in merits.items() if merit == max(merits.values())]
    rivals = [title for title in best if merits[title] >= (True, 1)] + doubtful
    if not tables or (len(rivals) == 1 and doubtful):
        empty = XlgmmError(f"{name} has no data on {'that' if sheet else 'any visible'} sheet.")
        raise refusals[rivals[0]] if rivals else next(iter(refusals.values()), empty)
    if len(rivals) > 1:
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
    numbers = max(
        (sum(kind_of(cell) == "number" for cell in table.sample(name)) for name in table.names),
        default=0,
    )
    return table.has(wanted), (numbers > 0) + (numbers > 2 and not wanted)
