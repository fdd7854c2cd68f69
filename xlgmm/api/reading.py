"""From whatever the caller gave to selected columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlgmm.api.options import Settings
from xlgmm.errors import XlgmmError
from xlgmm.mixture import Sample, places_of
from xlgmm.tables import Selection, Table, read_table, select, with_column

MAX_GROUPS = 1000
_NUMBER_IN_LABEL = re.compile(r"((?:^-)?\d+(?:\.\d+)?)")


def is_file(data: Any) -> bool:
    return isinstance(data, str | PathLike)


def listed(names: str | Sequence[str] | None) -> list[str]:
    return (
        []
        if names is None
        else [str(names)]
        if isinstance(names, str | int | float)
        else list(map(str, names))
    )


def table_of(data: Any, settings: Settings, wanted: Sequence[str]) -> Table:
    return read_table(
        data,
        sheet=settings.sheet,
        encoding=settings.encoding,
        decimal=settings.decimal,
        delimiter=settings.delimiter,
        header=settings.header,
        data_rows=settings.data_rows,
        wanted=[*wanted, *listed(settings.keep)] if wanted else [],
    )


def selection_of(data: Any, settings: Settings) -> Selection:
    columns = listed(settings.column)
    roles = {"count": settings.counts, "group": settings.by}
    table = table_of(data, settings, columns + [n for n in roles.values() if isinstance(n, str)])
    if not columns and not is_file(data):
        taken = [table.find(name) for name in roles.values() if isinstance(name, str)]
        free = [name for name in table.names if name not in taken]
        # An array or frame of nothing but numbers is one table of points, as in scikit-learn.
        if len(free) > 1 and all(_holds_numbers(table.cells(name)) for name in free):
            columns = free
    for role, given in roles.items():
        if given is not None and not isinstance(given, str):
            table = with_column(table, role, given)
            roles[role] = table.names[-1]
    counts, by = roles.values()
    scale = {"log": bool(settings.log), "zeros": not settings.plain}
    return select_in(
        table, columns, settings, counts=counts, by=by, ranges=settings.ranges, **scale
    )


def select_in(table: Table, columns: Sequence[str], settings: Settings, **roles: Any) -> Selection:
    keep = None if settings.keep is None else listed(settings.keep)
    return select(table, columns, missing=listed(settings.missing), keep=keep, **roles)


def observed(
    selection: Selection, rows: NDArray[np.bool_], counts: NDArray[np.float64] | None = None
) -> Sample:
    """Those rows, in the data's own units."""
    if selection.bounds is not None:
        bounds = selection.bounds[rows]
        return Sample(places_of(bounds), counts, selection.columns, bounds)
    values = selection.values if rows.all() else selection.values[rows]
    return Sample(values, counts, selection.columns)


class Groups(Mapping[str, NDArray[np.bool_]]):
    """Each group's rows, in the labels' natural order. A mask is made only when asked for."""

    def __init__(self, selection: Selection) -> None:
        numbers: dict[str, int] = {}
        codes = [numbers.setdefault(label, len(numbers)) for label in selection.groups or []]
        numbers.pop("", None)  # rows with no label are skipped, and belong to no group
        if len(numbers) > MAX_GROUPS:
            raise XlgmmError(
                f"Column {selection.by_column!r} has {len(numbers):,} different values, and --by "
                f"takes up to {MAX_GROUPS:,}; check that it names groups and not single rows."
            )
        self._numbers, self._codes = numbers, np.array(codes, dtype=np.int16)

    def __getitem__(self, label: str) -> NDArray[np.bool_]:
        return self._codes == self._numbers[label]

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._numbers, key=_natural_order))

    def __len__(self) -> int:
        return len(self._numbers)


def _natural_order(label: str) -> tuple[list[str | float], str]:
    """Numbers in a label count by value, so plate 2 precedes plate 10, and <1 precedes 1-4."""
    parts: list[Any] = _NUMBER_IN_LABEL.split(label.lstrip("<>≤≥=[( ").casefold())
    parts[1::2] = map(float, parts[1::2])
    if label.startswith((">", "≥")):
        parts[-1] += "~"  # after a range that starts at the same number
    return parts, label


def _holds_numbers(cells: list[Any]) -> bool:
    return all(cell is None or type(cell) in (int, float) for cell in cells)
