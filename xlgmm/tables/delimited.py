"""Delimited text as a grid of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import Cell, quoted
from xlgmm.tables.delimiters import detect_delimiter, named_delimiter, split
from xlgmm.tables.table import SAMPLE_ROWS, Grid, Table, check_size

MAX_CELLS = 100_000_000

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*')
_BATCH = 512  # rows; few enough to stay in the processor's cache
_JOINT = "\0"


class TextFile:
    """A file's cells, each column kept as a few long strings at about a byte a character."""

    def __init__(
        self,
        content: bytes,
        name: str,
        encoding: str | None,
        delimiter: str | None,
        decimal: str | None,
    ) -> None:
        self._name = name
        self._batches: list[list[str]] = []
        self._lengths: list[int] = []
        self._width = 0
        self._notes: list[str] = []
        encoding = encoding or _detect_encoding(content, name)
        stream = io.BytesIO(content)
        try:
            lines = io.TextIOWrapper(stream, encoding, newline="")
            head = list(islice(lines, SAMPLE_ROWS)) or [""]
            head[0] = head[0].removeprefix("\ufeff")
            if stated := _SEPARATOR_LINE.fullmatch(head[0]):
                delimiter, head[0] = delimiter or stated[1], "\n"
            self._delimiter = (
                named_delimiter(delimiter) if delimiter else detect_delimiter(head, name, decimal)
            )
            for rows in self._split(chain(head, lines)):
                self._keep(rows)
                progress.report(f"Reading {name}", stream.tell(), len(content))
        except (UnicodeError, LookupError) as error:
            raise XlgmmError(
                f"{name} cannot be read as {quoted(encoding)} text; "
                "name its encoding with --encoding, such as utf-8, cp1252 or utf-16."
            ) from error
        if encoding == "Windows-1252" and not content.isascii():
            self._notes.append(
                f"{name} was read as Western European text; --encoding changes that."
            )

    @property
    def grid(self) -> Grid:
        size = len(self._lengths), self._width
        return Grid(self._name, *size, self._read, 1, self._delimiter, tuple(self._notes))

    def check_alignment(self, table: Table, first_row: int) -> None:
        """Refuse rows whose cells cannot be matched to the columns of `first_row`."""
        expected = self._lengths[first_row]
        lengths: NDArray[np.int32] = np.array(self._lengths[: table.span.stop], np.int32)
        # Between spaces an empty cell leaves no trace, so a short row is as doubtful as a long one.
        odd = lengths != expected if self._delimiter == " " else lengths > expected
        start = table.span.start
        for batch in np.unique((np.flatnonzero(odd[start:]) + start) // _BATCH).tolist():
            top = max(start, batch * _BATCH)
            for row, cells in enumerate(table.grid.rows(top, (batch + 1) * _BATCH), top):
                beyond = cells if self._delimiter == " " else cells[expected:]
                if row in table.span and odd[row] and any(str(cell).strip() for cell in beyond):
                    raise XlgmmError(
                        f"Row {row + 1} of {self._name} has {lengths[row]} cells where row "
                        f"{first_row + 1} has {expected}; put quotes around any value with "
                        f'"{self._delimiter}" in it and name every column, or set --delimiter or '
                        "--header."
                    )

    def _split(self, lines: Iterable[str]) -> Iterator[list[list[str]]]:
        reader = split(lines, self._delimiter, strict=True)
        try:
            while rows := list(islice(reader, _BATCH)):
                yield rows
        except csv.Error as error:
            raise XlgmmError(
                f"{self._name} has an unmatched quotation mark or an overlong cell at or before "
                f"line {reader.line_num}; mend it, or save the file again from a spreadsheet."
            ) from error
        if reader.line_num > len(self._lengths):
            self._notes.append(
                f"Quoted cells run over several lines, so the {reader.line_num:,} lines of "
                f"{self._name} make {len(self._lengths):,} rows."
            )

    def _keep(self, rows: list[list[str]]) -> None:
        self._lengths += map(len, rows)
        self._width = max(self._width, *self._lengths[-len(rows) :])
        check_size(self._name, len(self._lengths), self._width, MAX_CELLS)
        columns = [_JOINT.join(cells) for cells in zip_longest(*rows, fillvalue="")]
        if any(column.count(_JOINT) != len(rows) - 1 for column in columns):
            raise _not_text(self._name)
        self._batches.append(columns)

    def _read(self, column: int, start: int, stop: int) -> list[Cell]:
        stop = min(stop, len(self._lengths))
        first, last = start // _BATCH, -(-stop // _BATCH)
        cells: list[Cell] = []
        for batch in self._batches[first:last]:
            cells += batch[column].split(_JOINT) if column < len(batch) else [""] * _BATCH
        del cells[max(0, stop - first * _BATCH) :], cells[: start - first * _BATCH]
        return cells


def _detect_encoding(content: bytes, name: str) -> str:
    import chardet

    # Offered every code page, a detector takes short Western files for Thai or Urdu.
    found = chardet.detect(
        content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1, prefer_superset=True
    )
    if not found["encoding"]:
        raise _not_text(name)
    return found["encoding"]


def _not_text(name: str) -> XlgmmError:
    return XlgmmError(
        f"{name} is not a workbook and holds bytes that are not text; "
        "save it as CSV or .xlsx, or name its encoding with --encoding."
    )
