"""Which of the caller's columns a model means."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlgmm.errors import XlgmmError
from xlgmm.tables import Table, read_range, read_table


def matching(names: Sequence[str], table: Table) -> list[str]:
    """The table's column for each name. Where either side has no names, they go by position."""
    is_unnamed = are_unnamed(names) or are_unnamed(table.names)
    if is_unnamed and not table.has(names) and len(names) == len(table.names):
        return table.names
    return [table.find(name) for name in names]


def are_unnamed(names: Sequence[str]) -> bool:
    """Whether the names are those that we or pandas make up."""
    numbers = range(len(names))
    return list(names) in (["x"], [f"column {n + 1}" for n in numbers], list(map(str, numbers)))


def points_in(data: Any, names: Sequence[str]) -> NDArray[np.float64]:
    """Shape (n, d): the named columns of a frame or a dict, or else the numbers as they stand."""
    return _as_points(_cells_in(data, names), names)


def bounds_in(data: Any, names: Sequence[str]) -> NDArray[np.float64]:
    """Shape (n, 2): the two ends of each of one column's values, which may be limits or bins."""
    given = _cells_in(data, names)
    with suppress(XlgmmError):
        return _as_points(given, names).repeat(2, axis=1)
    cells = np.asarray(given, dtype=object)
    ranges = [None if isinstance(c, Real) else read_range(str(c), ".") for c in cells.flat]
    is_range = np.array([ends is not None for ends in ranges], dtype=bool)
    plain = np.where(is_range.reshape(cells.shape), 0, cells)
    bounds = _as_points(plain, names).repeat(2, axis=1)
    bounds[is_range] = np.reshape([ends for ends in ranges if ends], (-1, 2))
    return bounds


def _cells_in(data: Any, names: Sequence[str]) -> Any:
    if hasattr(data, "reindex") and data.ndim == 1 and set(names) <= set(data.index[: 1 << 14]):
        data = data.to_dict()  # one row of a frame
    if isinstance(data, Mapping) and not any(map(np.ndim, data.values())):
        data = [data]
    is_records = isinstance(data, list) and bool(data) and isinstance(data[0], Mapping)
    has_fields = isinstance(data, np.ndarray) and data.dtype.names
    if isinstance(data, Mapping) or hasattr(type(data), "columns") or is_records or has_fields:
        table = read_table(data)
        return np.transpose([table.column(name) for name in matching(names, table)])
    return data


def _as_points(cells: Any, names: Sequence[str]) -> NDArray[np.float64]:
    try:
        x = np.asarray(cells, dtype=float)
    except (TypeError, ValueError):
        x = np.array(np.nan)
    x = x.reshape(-1, 1) if len(names) == 1 and x.ndim < 2 else np.atleast_2d(x)
    if x.shape[1:] != (len(names),) or not np.isfinite(x).all():
        raise XlgmmError(f"Give a finite number for each of {', '.join(names)} in every row.")
    return x
