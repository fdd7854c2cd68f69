"""Delimited text as a grid of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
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
        self._width = self._lines = 0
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
            if _has_row_names(head, self._delimiter):
                head[0] = f'""{self._delimiter}{head[0]}'
            rest = chain(head, lines)
            while batch := list(islice(rest, _BATCH)):
                self._read_batch(batch, rest)
                progress.report(f"Reading {name}", stream.tell(), len(content))
        except (UnicodeError, LookupError) as error:
            raise XlgmmError(
                f"{name} cannot be read as {quoted(encoding)} text; "
                "name its encoding with --encoding, such as utf-8, cp1252 or utf-16."
            ) from error
        if self._lines > len(self._lengths):
            self._notes.append(
                f"Quoted cells run over several lines, so the {self._lines:,} lines of {name} "
                f"make {len(self._lengths):,} rows."
            )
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

    def _read_batch(self, lines: list[str], rest: Iterator[str]) -> None:
        columns: Iterable[Sequence[str]] | None = _split_plain(lines, self._delimiter)
        if isinstance(columns, list):
            lengths = [len(columns)] * len(lines)
            self._lines += len(lines)
        else:
            reader = split(chain(lines, rest), self._delimiter, strict=bool(self._delimiter))
            try:
                rows = list(islice(reader, _BATCH))
            except csv.Error as error:
                raise XlgmmError(
                    f"{self._name} has an unmatched quotation mark or an overlong cell at or "
                    f"before line {self._lines + reader.line_num}; mend it, or save the file "
                    "again from a spreadsheet."
                ) from error
            columns, lengths = zip_longest(*rows, fillvalue=""), list(map(len, rows))
            self._lines += reader.line_num
        self._lengths += lengths
        self._width = max(self._width, max(lengths))
        check_size(self._name, len(self._lengths), self._width, MAX_CELLS)
        joined = [_JOINT.join(cells) for cells in columns]
        if any(column.count(_JOINT) != len(lengths) - 1 for column in joined):
            raise _not_text(self._name)
        self._batches.append(joined)

    def _read(self, column: int, start: int, stop: int) -> list[Cell]:
        stop = min(stop, len(self._lengths))
        first, last = start // _BATCH, -(-stop // _BATCH)
        cells: list[Cell] = []
        for batch in self._batches[first:last]:
            cells += batch[column].split(_JOINT) if column < len(batch) else [""] * _BATCH
        del cells[max(0, stop - first * _BATCH) :], cells[: start - first * _BATCH]
        return cells


def _has_row_names(head: list[str], delimiter: str) -> bool:
    """R's write.table starts each row with a quoted name, and gives that column no heading."""
    if delimiter not in (" ", "\t") or not all(line.startswith('"') for line in head):
        return False
    first, *others = (len(next(split([line[:20_000]], delimiter))) for line in head)
    return set(others) == {first + 1}


def _split_plain(lines: list[str], delimiter: str) -> list[list[str]] | None:
    """The columns of equally long lines without quotes or padding, at twice csv's speed."""
    text = "".join(lines).replace("\r\n", "\n")
    is_padded = " " in text and (delimiter + " " in text or "\n " in "\n" + text)
    if '"' in text or "\r" in text or is_padded or delimiter == " " or text[-1:] != "\n":
        return None
    if not delimiter:
        return [text.split("\n")[:-1]]
    step = lines[0].count(delimiter) + 2
    cells = text.replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)[:-1]
    if cells[step - 1 :: step] != ["\n"] * len(lines):
        return None
    return [cells[column::step] for column in range(step - 1)]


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
