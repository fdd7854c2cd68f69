"""Columns as a CSV file that a spreadsheet opens without running or mangling anything."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from xlgmm.tables.cells import as_text, decimal_marks
from xlgmm.tables.table import Table

_BATCH = 50_000
_FORMULA = re.compile(r"\s*(?:[=＝].|[-+@＋－＠].*[^-+/\s])", re.DOTALL)
_MAY_HOLD_FORMULA = re.compile(r"\0\s*(?:[+=@＝＋－＠]|-(?![\d.,]+(?:[eE][-+]?\d+)?\0))")


def csv_text(names: Sequence[str], columns: Sequence[Any], like: Table | None = None) -> bytes:
    """Columns are lists of cells or arrays. The delimiter and decimal mark are those of `like`."""
    decimal = like.decimal if like else "."
    delimiter = like.grid.delimiter if like else None
    if not delimiter or delimiter == " ":
        delimiter = ";" if decimal == "," else ","
    header = _fields(list(names), delimiter, decimal)
    if header and header[0].startswith("ID"):  # Excel would take the file for the SYLK format
        header[0] = f'"{header[0]}"'
    lines = [delimiter.join(header)]
    for start in range(0, max(map(len, columns), default=0), _BATCH):
        fields = [_fields(column[start : start + _BATCH], delimiter, decimal) for column in columns]
        lines.append("\r\n".join(map(delimiter.join, zip(*fields, strict=True))))
    text = "\r\n".join([*lines, ""])
    # Excel reads UTF-8 only after a byte-order mark, which other programs are better without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")


def _fields(cells: Any, delimiter: str, decimal: str) -> list[str]:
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
    joined = "\0".join(["", *texts, ""])
    if _MAY_HOLD_FORMULA.search(joined):
        texts = [f"'{t}" if _FORMULA.match(t) and not decimal_marks(t) else t for t in texts]
    # Another locale's Excel splits at the other marks, which could start a cell with a formula.
    marks = {delimiter, '"', "\r", "\n", "\t", *{",", ";"} - {decimal}}
    if any(mark in joined for mark in marks):
        texts = [t if marks.isdisjoint(t) else '"' + t.replace('"', '""') + '"' for t in texts]
    return texts
