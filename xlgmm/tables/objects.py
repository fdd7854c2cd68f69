"""Lists, arrays and data frames as tables."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import Cell, as_text
from xlgmm.tables.table import Column, Grid, Table, as_list, name_columns

_NAME = "the data"


def table_from(source: Any, decimal: str | None) -> Table:
    labelled = _labelled_columns(source)
    indexes = [values.index for _, values in labelled if _is_series(values)]
    index = indexes[0] if indexes else None
    for other in indexes:
        index = index if other.equals(index) else other.union(index)
    columns = [_column(aligned(values, index, str(name), whole=False)) for name, values in labelled]
    heights = {len(column) for column in columns}
    if len(heights) > 1:
        raise XlgmmError("The columns differ in length; give each a value or None in every row.")
    grid = Grid(_NAME, max(heights, default=0), len(columns), lambda c, a, b: columns[c][a:b])
    labels = ["" if label is None else str(label) for label, _ in labelled]
    positions = name_columns(labels, range(grid.width))
    return Table(grid, positions, range(grid.height), _NAME, decimal, in_memory=True, index=index)


def with_column(table: Table, name: str, values: Any) -> Table:
    """The table with one more column, which was given beside it."""
    column = _column(aligned(values, table.index, name))
    if len(column) != table.rows:
        raise XlgmmError(
            f"There are {table.rows} rows, so give as many {name}s, not {len(column)}."
        )
    if table.grid.delimiter is not None:
        column = [as_text(cell, table.decimal) for cell in as_list(column)]
    name = name if name not in table.names else f"{name} (given)"
    return replace(table, added=table.added | {name: column})


def aligned(values: Any, index: Any, name: str, whole: bool = True) -> Any:
    """A Series in the order of an index, which it must cover if `whole`. Others go by position."""
    if index is None or not _is_series(values) or values.index.equals(index):
        return values
    if not values.index.is_unique or (whole and not index.isin(values.index).all()):
        raise XlgmmError(
            f"The index of the {name} Series repeats or lacks labels of the data's index; give it "
            "the same index, or pair the rows by position with .to_numpy()."
        )
    return values.reindex(index)


def _is_series(values: Any) -> bool:
    return hasattr(values, "reindex") and values.ndim == 1


def _labelled_columns(source: Any) -> list[tuple[Any, Any]]:
    if isinstance(source, Mapping):
        return list(source.items())
    if hasattr(source, "to_numpy"):
        if not hasattr(type(source), "columns"):
            return [(getattr(source, "name", None), source)]
        if hasattr(type(source), "items"):
            return list(source.items())
        return [(name, source[name]) for name in source.columns]
    array = _array(source)
    if array.dtype.names:
        return [(name, array[name]) for name in array.dtype.names]
    if array.ndim == 2:
        return [(None, column) for column in array.T]
    if array.ndim == 1 and array.size and all(isinstance(row, Mapping) for row in array):
        names = dict.fromkeys(name for row in array for name in row)
        return [(name, [row.get(name) for row in array]) for name in names]
    return [(None, array)]


def _array(values: Any) -> np.ndarray[Any, Any]:
    if hasattr(values, "to_numpy"):
        return values.to_numpy()
    if np.ma.isMaskedArray(values):
        return np.where(np.ma.getmaskarray(values), np.nan, values.data)
    if hasattr(values, "__array__"):
        return np.asarray(values)
    if not isinstance(values, Iterable) or isinstance(values, str | bytes):
        raise _wrong_shape()
    values = list(values)
    try:
        # Left to infer a type, NumPy would turn True into 1, and numbers beside text into text.
        return np.array(values, float if set(map(type, values)) == {float} else object)
    except ValueError as error:
        raise _wrong_shape() from error


def _column(values: Any) -> Column:
    array = _array(values)
    if array.ndim != 1:
        raise _wrong_shape()
    if array.dtype.kind in "fiu":
        return array
    if array.dtype.kind in "Mm":
        array = array.astype(f"{array.dtype.kind}8[us]")
    cells = array.tolist()
    return cells if set(map(type, cells)) <= {str, int} else [_cell(value) for value in cells]


def _cell(value: Any) -> Cell:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, bool | date):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, Real | Decimal):
        return None if value != value else float(value)
    if isinstance(value, list | tuple | np.ndarray):
        raise _wrong_shape()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _wrong_shape() -> XlgmmError:
    return XlgmmError(
        "The data must be a file's path, a list of numbers, rows of equal length, "
        "a dict of columns or a data frame."
    )
