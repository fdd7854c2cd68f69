"""Lists, arrays and data frames as tables."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import reduce
from numbers import Real
from typing import Any

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import Cell, as_text
from xlgmm.tables.table import Column, Grid, Table, as_list, name_columns

_WRONG_SHAPE = (
    "The data must be a file's path, a list of numbers, rows of equal length, "
    "a dict of columns or a data frame."
)


def table_from(source: Any, decimal: str | None) -> Table:
    labelled = _labelled_columns(source)
    indexes = [values.index for _, values in labelled if _is_series(values)]
    index = reduce(lambda a, b: a if b.equals(a) else b.union(a), indexes) if indexes else None
    columns = [_column(aligned(values, index, str(name), whole=False)) for name, values in labelled]
    if len(heights := set(map(len, columns))) > 1:
        raise XlgmmError("The columns differ in length; give each a value or None in every row.")
    grid = Grid("the data", max(heights, default=0), len(columns), lambda c, a, b: columns[c][a:b])
    grid.stated_decimal = decimal
    names = name_columns(["" if n is None else str(n) for n, _ in labelled], range(grid.width))
    return Table(grid, names, range(grid.height), in_memory=True, index=index)


def with_column(table: Table, name: str, values: Any) -> Table:
    """The table with one more column, which was given beside it."""
    grid, column = table.grid, _column(aligned(values, table.index, name))
    if len(column) != table.rows:
        raise XlgmmError(f"There are {table.rows} rows; give as many {name}s, not {len(column)}.")
    if not table.in_memory:  # the file's other rows need cells too
        by_row = dict(zip(table.grid_rows, as_list(column), strict=True))
        column = [as_text(by_row.get(row), table.decimal) for row in range(grid.height)]
    at = max([grid.width, *table.positions.values()]) + 1
    wider = replace(grid, read=lambda c, a, b: column[a:b] if c == at else grid.read(c, a, b))
    name = name if name not in table.names else f"{name} (given)"
    return replace(table, grid=wider, positions=table.positions | {name: at})


def aligned(values: Any, index: Any, name: str, whole: bool = True) -> Any:
    """A Series in the order of an index, which it must cover if `whole`. Others go by position."""
    if index is None or not _is_series(values) or values.index.equals(index):
        return values
    if not values.index.is_unique or (whole and not index.isin(values.index).all()):
        advice = "give it the same index, or pair the rows by position with .to_numpy()"
        raise XlgmmError(f"The index of the {name} Series repeats or lacks labels; {advice}.")
    return values.reindex(index)


def _is_series(values: Any) -> bool:
    return hasattr(values, "reindex") and values.ndim == 1


def _labelled_columns(source: Any) -> list[tuple[Any, Any]]:
    is_frame = hasattr(type(source), "columns")
    if isinstance(source, Mapping) or (is_frame and hasattr(type(source), "items")):
        return list(source.items())
    if is_frame:
        return [(name, source[name]) for name in source.columns]
    if hasattr(source, "to_numpy"):
        return [(getattr(source, "name", None), source)]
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
    values = values.to_numpy() if hasattr(values, "to_numpy") else values
    if np.ma.isMaskedArray(values):
        return np.where(np.ma.getmaskarray(values), np.nan, values.data)
    if hasattr(values, "__array__"):
        return np.asarray(values)
    if not isinstance(values, Iterable) or isinstance(values, str | bytes):
        raise XlgmmError(_WRONG_SHAPE)
    values = list(values)
    try:
        # Left to infer a type, NumPy would turn True into 1, and numbers beside text into text.
        return np.array(values, float if set(map(type, values)) == {float} else object)
    except ValueError as error:
        raise XlgmmError(_WRONG_SHAPE) from error


def _column(values: Any) -> Column:
    array = _array(values)
    if array.ndim != 1:
        raise XlgmmError(_WRONG_SHAPE)
    if array.dtype.kind in "fiu":
        return array
    if array.dtype.kind in "Mm":
        array = array.astype(f"{array.dtype.kind}8[us]")
    cells = array.tolist()
    return cells if set(map(type, cells)) <= {str, int} else [_cell(value) for value in cells]


def _cell(value: Any) -> Cell:
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, int | date):
        return value if isinstance(value, bool | date) else int(value)
    if isinstance(value, Real | Decimal):
        return None if value != value else float(value)
    if isinstance(value, list | tuple | np.ndarray):
        raise XlgmmError(_WRONG_SHAPE)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
