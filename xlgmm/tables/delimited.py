"""Delimited text as a grid of cells."""

import csv
import io
import re
from array import array
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import Any

from xlgmm import progress
from xlgmm.advice import Choice, advise, choice
from xlgmm.errors import XlgmmError
from xlgmm.memory import collector_paused
from xlgmm.tables.cells import NUMBER, kind_of, quoted
from xlgmm.tables.delimiters import detect_delimiter, named_delimiter, split
from xlgmm.tables.table import BATCH, SAMPLE_ROWS, Grid, check_size

MAX_CELLS = 100_000_000

# Offered more code pages, the detector takes a fifth of short Western files for Russian.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SCRIPTS = {
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*')


@collector_paused()
def text_grid(
    content: bytes, name: str, encoding: str | None, delimiter: str | None, decimal: str | None
) -> Grid:
    """Each column is kept as a few long strings, at about a byte a character."""
    import chardet

    options: dict[str, Any] = {"include_encodings": _ENCODINGS, "max_bytes": len(content) + 1}
    encoding = encoding or chardet.detect(content, prefer_superset=True, **options)["encoding"]
    stream, batches, lengths = io.BytesIO(content), list[list[str]](), array("i")
    try:
        lines = io.TextIOWrapper(stream, encoding or "utf-8", newline="")
        head = list(islice(lines, SAMPLE_ROWS)) or [""]
        head[0] = head[0].removeprefix("\ufeff")
        if stated := _SEPARATOR_LINE.fullmatch(head[0]):
            delimiter, head[0] = delimiter or stated[1], "\n"
        mark = named_delimiter(delimiter) if delimiter else detect_delimiter(head, name, decimal)
        if _has_row_names(head, mark):
            head[0] = f'""{mark}{head[0]}'
        rows = split(chain(head, lines), mark, strict=bool(mark))
        rows = _unswallowed(rows, mark, name) if b'"' in content else rows
        has_zeros = 0 in content  # as UTF-16 has, but no cell may
        while batch := list(islice(rows, BATCH)):
            batches.append(list(map("\0".join, zip_longest(*batch, fillvalue=""))))
            lengths.fromlist([*map(len, batch)])
            check_size(name, len(lengths), len(batches[-1]), MAX_CELLS)
            if has_zeros and any(text.count("\0") >= len(batch) for text in batches[-1]):
                raise UnicodeError
            progress.report(f"Reading {name}", stream.tell(), len(content))
    except (UnicodeError, LookupError, csv.Error) as error:
        scripts = _scripts_of(content)
        advice = advise(
            ", or name its encoding with --encoding, such as cp1251 or utf-16",
            ", or say which letters it is written in" * bool(scripts),
            *scripts,
        )
        raise XlgmmError(
            f"{name} is not a workbook, and is not text in {quoted(encoding or 'utf-8')}; save it "
            f"as CSV or .xlsx{advice}."
        ) from error

    check_size(name, height := len(lengths), width := max(map(len, batches)), MAX_CELLS)
    for start, texts in zip(range(0, height, BATCH), batches, strict=True):
        texts += ["\0" * (min(BATCH, height - start) - 1)] * (width - len(texts))
    columns = list(zip(*batches, strict=True))

    def read(column: int, start: int, stop: int) -> list[Any]:
        first, end = start // BATCH, -(-stop // BATCH)
        cells = "\0".join(columns[column][first:end]).split("\0")
        del cells[stop - first * BATCH :], cells[: start - first * BATCH]
        return cells

    grid = Grid(name, height, width, read, columns.__getitem__, mark, lengths)
    if encoding == "Windows-1252" and not content.isascii():
        advice = advise(
            "if its letters look wrong, name its encoding, as in --encoding cp1251",
            "if its letters look wrong, choose others",
            *_scripts_of(content),
        )
        grid.encoding_note = f"{name} was read as Western European text; {advice}."
    return grid


def _scripts_of(content: bytes) -> list[Choice]:
    """The code pages in which the start of the file is text. Its columns' names change too."""
    lines = content[:10_000].rsplit(b"\n", 1)[0]
    return [
        choice(script, encoding=encoding, column=None)
        for encoding, script in _SCRIPTS.items()
        if 0 not in lines and "\ufffd" not in lines.decode(encoding, "replace")
    ]


def _has_row_names(head: list[str], delimiter: str) -> bool:
    """R's write.table starts each row with a quoted name, and gives that column no heading."""
    if delimiter not in (" ", "\t") or not all(line.startswith('"') for line in head):
        return False
    first, *others = (len(next(split([line[:20_000]], delimiter))) for line in head)
    return set(others) == {first + 1}


def _unswallowed(rows: Iterator[list[str]], delimiter: str, name: str) -> Iterator[list[str]]:
    """A stray quotation mark, such as a ditto mark, makes one cell of all up to the next mark."""
    done, width, breaks = 0, 0, re.compile(f"[\r\n{re.escape(delimiter)}]")
    try:
        for row in rows:
            if len(row) < width and delimiter and any(c.startswith(delimiter) for c in row):
                raise csv.Error  # the cell holds those that its row lacks
            for cell in row if "\n" in (text := "".join(row)) or "\r" in text else ():
                if len(parts := breaks.split(cell)) > len(row) and NUMBER in map(kind_of, parts):
                    raise csv.Error  # the cell holds a row's worth, with a number in it
            done, width = done + 1, len(row)
            yield row
    except csv.Error as error:
        fault = "a stray quotation mark, such as a ditto mark, or an overlong cell"
        raise XlgmmError(f"Row {done + 1} of {name} has {fault}; correct or clear it.") from error
