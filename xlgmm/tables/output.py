"""Columns as a CSV file that a spreadsheet opens without running or mangling anything."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from xlgmm.tables.cells import as_text, decimal_marks
from xlgmm.tables.table import Table

_BATCH = 50_000
_FORMULA = re.compile(r"\s*(?:[=＝].|[-+@＋－＠].*[^-+/\s])", re.DOTALL)
_SPLIT_FORMULA = re.compile(r"[\t,;]\s*[-+=@＝＋－＠]")
_MAY_HOLD_FORMULA = re.compile(r"\0\s*(?:[+=@＝＋－＠]|-(?![\d.,]+(?:[eE][-+]?\d+)?\0))")


def csv_text(names: Sequence[str], columns: Sequence[Any], like: Table | None = None) -> bytes:
    """Columns are lists of cells or arrays. The delimiter and decimal mark are those of `like`."""
    decimal = like.decimal if like else "."
    usual = ";" if decimal == "," else ","
    delimiter = (like.grid.delimiter or "").strip(" ") or usual if like else usual
    header = _fields(list(names), decimal)
    written = io.StringIO()
    # Excel would take a file that starts with ID for the SYLK format.
    _write(written, [[name] for name in header], delimiter, decimal, "".join(header)[:2] == "ID")
    for start in range(0, max(map(len, columns), default=0), _BATCH):
        fields = [_fields(column[start : start + _BATCH], decimal) for column in columns]
        _write(written, fields, delimiter, decimal)
    text = written.getvalue()
    # Excel reads UTF-8 only after a byte-order mark, which other programs are better without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")


def _write(
    file: io.StringIO, columns: list[list[str]], delimiter: str, decimal: str, quote: bool = False
) -> None:
    # Another locale's Excel splits at the other marks, which could start a cell with a formula.
    marks, text = {"\t", ",", ";"} - {delimiter, decimal}, "".join(map("".join, columns))
    quote = quote or (any(mark in text for mark in marks) and bool(_SPLIT_FORMULA.search(text)))
    quoting: Any = csv.QUOTE_ALL if quote else csv.QUOTE_MINIMAL
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(zip(*columns, strict=True))


def _fields(cells: Any, decimal: str) -> list[str]:
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
        # Excel keeps 15 digits, and reads numbers below its smallest as text.
        numbers = np.where(np.abs(cells) < np.finfo(float).tiny, 0.0, cells).tolist()
        joined = ("%.15g\0" * len(numbers) % tuple(numbers)).replace("nan", "")
        texts = joined.replace(".", decimal).split("\0")[:-1]
    else:
        texts = cells.tolist() if isinstance(cells, np.ndarray) else list(cells)
        kinds = set(map(type, texts))
        if kinds - {type(None)} in ({bool}, {int}):  # labels and flags have few distinct values
            spelled = {cell: as_text(cell, decimal) for cell in set(texts)}
            texts = list(map(spelled.__getitem__, texts))
        elif kinds != {str}:
            texts = [as_text(cell, decimal) for cell in texts]
    if _MAY_HOLD_FORMULA.search("\0".join(["", *texts, ""])):
        texts = [f"'{t}" if _FORMULA.match(t) and not decimal_marks(t) else t for t in texts]
    return texts
