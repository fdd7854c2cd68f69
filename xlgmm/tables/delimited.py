"""Delimited text as a grid of cells."""

import csv
import io
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, takewhile, zip_longest
from typing import Any

import numpy as np

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import Cell, kind_of, quoted
from xlgmm.tables.delimiters import detect_delimiter, named_delimiter, split
from xlgmm.tables.table import SAMPLE_ROWS, Grid, check_size

MAX_CELLS = 100_000_000

# Offered more code pages, the detector takes a fifth of short Western files for Russian.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*')
_BATCH = 512  # rows; few enough to stay in the processor's cache


def text_grid(
    content: bytes, name: str, encoding: str | None, delimiter: str | None, decimal: str | None
) -> Grid:
    """Each column is kept as a few long strings, at about a byte a character."""
    import chardet

    encoding = (
        encoding
        or chardet.detect(
            content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1, prefer_superset=True
        )["encoding"]
    )
    batches: list[list[str]] = []
    lengths = [np.zeros(0, np.int32)]
    stream, height, width = io.BytesIO(content), 0, 0
    try:
        lines = io.TextIOWrapper(stream, encoding or "utf-8", newline="")
        head = list(islice(lines, SAMPLE_ROWS)) or [""]
        head[0] = head[0].removeprefix("\ufeff")
        if stated := _SEPARATOR_LINE.fullmatch(head[0]):
            delimiter, head[0] = delimiter or stated[1], "\n"
        mark = named_delimiter(delimiter) if delimiter else detect_delimiter(head, name, decimal)
        if _has_row_names(head, mark):
            head[0] = f'""{mark}{head[0]}'
        for rows in _batches(chain(head, lines), mark, name, b'"' in content):
            try:
                columns = list(map("\0".join, zip(*rows, strict=True)))
                lengths.append(np.full(len(rows), len(columns), np.int32))
            except ValueError:  # the rows differ in length
                columns = list(map("\0".join, zip_longest(*rows, fillvalue="")))
                lengths.append(np.fromiter(map(len, rows), np.int32))
            batches.append(columns)
            height, width = height + len(rows), max(width, len(columns))
            check_size(name, height, width, MAX_CELLS)
            if any(column.count("\0") >= len(rows) for column in columns):
                raise UnicodeError
            progress.report(f"Reading {name}", stream.tell(), len(content))
    except (UnicodeError, LookupError) as error:
        raise XlgmmError(
            f"{name} is not a workbook, and is not text in {quoted(encoding or 'utf-8')}; save it "
            "as CSV or .xlsx, or name its encoding with --encoding, such as cp1251 or utf-16."
        ) from error

    def text(column: int, part: slice = slice(None)) -> str:
        empty = "\0" * (_BATCH - 1)
        return "\0".join(b[column] if column < len(b) else empty for b in batches[part])

    @lru_cache(1)
    def whole(column: int) -> list[Any]:
        return text(column).split("\0")

    def read(column: int, start: int, stop: int) -> list[Cell]:
        first, stop = start // _BATCH, min(stop, height)
        if 2 * (stop - start) > height:
            return whole(column)[start:stop]
        cells: list[Any] = text(column, slice(first, -(-stop // _BATCH))).split("\0")
        return cells[start - first * _BATCH : max(0, stop - first * _BATCH)]

    grid = Grid(name, height, width, read, 1, mark, text, np.concatenate(lengths))
    if encoding == "Windows-1252" and not content.isascii():
        grid.encoding_note = (
            f"{name} was read as Western European text; if its letters look wrong, name its "
            "encoding, as in --encoding cp1251."
        )
    return grid


def _has_row_names(head: list[str], delimiter: str) -> bool:
    """R's write.table starts each row with a quoted name, and gives that column no heading."""
    if delimiter not in (" ", "\t") or not all(line.startswith('"') for line in head):
        return False
    first, *others = (len(next(split([line[:20_000]], delimiter))) for line in head)
    return set(others) == {first + 1}


def _batches(
    lines: Iterator[str], delimiter: str, name: str, has_quotes: bool
) -> Iterator[list[list[str]]]:
    done, previous, ahead = 0, list[str](), list[str]()
    while batch := [*ahead, *islice(lines, _BATCH - len(ahead))]:
        ahead.clear()
        try:
            rows = list(split(batch, delimiter, strict=True))
        except csv.Error:
            rows = []
        # A lone quotation mark joins lines, or with another it takes in the delimiter between.
        if len(rows) < len(batch) or (has_quotes and any(delimiter in r for r in rows)):
            ahead, rows = batch, []
            while len(rows) < _BATCH and _has_lines(ahead, lines):
                plain = list(takewhile(lambda line: '"' not in line, ahead))
                del ahead[: len(plain)]
                try:
                    rows += (
                        split(plain, delimiter)
                        if plain
                        else [_next_row(ahead, lines, delimiter, previous)]
                    )
                except csv.Error as error:
                    raise XlgmmError(
                        f"Row {done + len(rows) + 1} of {name} has an unmatched quotation mark or "
                        "an overlong cell; mend it, or save the file again from a spreadsheet."
                    ) from error
                previous = rows[-1] or previous
        done, previous = done + len(rows), rows[-1] or previous
        yield rows


def _has_lines(ahead: list[str], lines: Iterator[str]) -> bool:
    ahead += islice(lines, 0 if ahead else 1)
    return bool(ahead)


def _next_row(
    ahead: list[str], lines: Iterator[str], delimiter: str, model: list[str]
) -> list[str]:
    """A mark alone in a cell is a ditto mark, if its line and the next are then like the model."""
    edge = re.escape(delimiter or "\n")

    def with_dittos(line: str) -> list[str]:
        return next(
            split([re.sub(rf'(?<![^{edge}])"(?![^{edge}\r\n])', '""""', line)], delimiter), []
        )

    def numbers(row: list[str]) -> list[bool]:
        return [kind_of(cell) == "number" for cell in row]

    def lines_of_row() -> Iterator[str]:
        yield first
        while _has_lines(ahead, lines):
            line = ahead.pop(0)
            if (
                '"' not in line
                and any(like := numbers(model))
                and numbers(with_dittos(line)) == like
            ):
                raise csv.Error  # no quoted cell holds a whole row of the table
            yield line

    first = ahead.pop(0)
    if '"' in first and '"' in (row := with_dittos(first)) and len(row) == len(model):
        following = with_dittos(ahead[0]) if _has_lines(ahead, lines) else []
        if len(following) in (0, len(row)) or any(numbers(following)):
            return row
    return next(split(lines_of_row(), delimiter, strict=bool(delimiter)), [])
