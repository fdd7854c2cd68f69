"""Columns as a CSV file that a spreadsheet opens without running or mangling anything."""

import codecs
import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from xlgmm.tables.cells import as_text, decimal_marks
from xlgmm.tables.table import Table

_ROWS_AT_ONCE = 5000
_FORMULA = re.compile(r"\s*(?:[=＝].|[-+@＋－＠].*[^-+/\s])", re.DOTALL)
_SPLIT_FORMULA = re.compile(r"[\t,;]\s*[-+=@＝＋－＠]")
_MAY_HOLD_FORMULA = re.compile(r"\0\s*(?:[+=@＝＋－＠]|-(?![\d.,]+(?:[eE][-+]?\d+)?\0))")


@dataclass(frozen=True)
class TextColumn:
    """A table's column as typed, read a slice at a time so that it is never whole in memory."""

    table: Table
    name: str

    def __len__(self) -> int:
        return self.table.rows

    def __getitem__(self, rows: slice) -> list[str]:
        return self.table.text(self.name, rows)


def csv_text(names: Sequence[str], columns: Sequence[Any], like: Table | None = None) -> bytes:
    """Columns are lists of cells, arrays or TextColumns; a masked cell is empty. The delimiter and
    decimal mark are those of `like`."""
    decimal = like.decimal if like else "."
    usual = ";" if decimal == "," else ","
    delimiter = (like.grid.delimiter or "").strip(" ") or usual if like else usual
    header = _fields(list(names), decimal)
    written = io.BytesIO()
    # Excel would take a file that starts with ID for the SYLK format.
    is_id = "".join(header).startswith("ID")
    written.write(_lines([[name] for name in header], delimiter, decimal, quote=is_id))
    for start in range(0, max(map(len, columns), default=0), _ROWS_AT_ONCE):
        fields = [_fields(column[start : start + _ROWS_AT_ONCE], decimal) for column in columns]
        written.write(_lines(fields, delimiter, decimal))
    content = written.getvalue()
    # Excel reads UTF-8 only after a byte-order mark, which other programs are better without.
    return content if content.isascii() else codecs.BOM_UTF8 + content


def _lines(columns: list[list[str]], delimiter: str, decimal: str, quote: bool = False) -> bytes:
    # Another locale's Excel splits at the other marks, which could start a cell with a formula.
    marks, text = {"\t", ",", ";"} - {delimiter, decimal}, "".join(map("".join, columns))
    quote = quote or (any(mark in text for mark in marks) and bool(_SPLIT_FORMULA.search(text)))
    rows = zip(*columns, strict=True)
    if quote or len(columns) == 1 or any(mark in text for mark in f'{delimiter}"\r\n'):
        quoting: Any = csv.QUOTE_ALL if quote else csv.QUOTE_MINIMAL
        csv.writer(file := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(rows)
        lines = file.getvalue()
    else:  # nothing needs quotation marks, and joining is several times as fast
        lines = "\r\n".join(map(delimiter.join, rows)) + "\r\n"
    return lines.encode(errors="replace")


def _fields(cells: Any, decimal: str) -> list[str]:
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
        # Excel keeps 15 digits, and reads numbers below its smallest as text.
        values = np.ma.filled(cells, np.nan)
        numbers = np.where(np.abs(values) < np.finfo(float).tiny, 0.0, values).tolist()
        joined = ("%.15g\0" * len(numbers) % tuple(numbers)).replace("nan", "")
        return joined.replace("-inf", "'-inf").replace(".", decimal).split("\0")[:-1]
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "biu":  # they have few distinct values
        values = np.ma.filled(cells, 0)
        distinct = np.unique(values)
        spelled = np.array([*map(as_text, distinct.tolist()), ""], dtype=object)
        places = np.where(np.ma.getmaskarray(cells), -1, distinct.searchsorted(values))
        return spelled[places].tolist()
    texts = cells.tolist() if isinstance(cells, np.ndarray) else list(cells)
    if set(map(type, texts)) != {str}:
        texts = [as_text(cell, decimal) for cell in texts]
    if _MAY_HOLD_FORMULA.search("\0".join(["", *texts, ""])):
        texts = [f"'{t}" if _FORMULA.match(t) and not decimal_marks(t) else t for t in texts]
    return texts
