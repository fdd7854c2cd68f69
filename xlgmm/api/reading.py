"""From whatever the caller gave to selected columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlgmm.advice import advise
from xlgmm.api.options import Settings, as_list
from xlgmm.errors import XlgmmError
from xlgmm.mixture import Sample, Strata, places_of
from xlgmm.tables import Selection, Table, read_table, with_column

MAX_GROUPS, MAX_LABELS = 1000, 20
_NUMBER_IN_LABEL = re.compile(r"((?:^-)?\d+(?:\.\d+)?)")


def is_file(data: Any) -> bool:
    return isinstance(data, str | PathLike)


def table_of(data: Any, settings: Settings, wanted: Sequence[str]) -> Table:
    return read_table(
        data,
        sheet=settings.sheet,
        encoding=settings.encoding,
        decimal=settings.decimal,
        delimiter=settings.delimiter,
        header=settings.header,
        data_rows=settings.data_rows,
        wanted=[*wanted, *as_list(settings.keep)] if wanted else [],
    )


def selection_of(data: Any, settings: Settings) -> Selection:
    table, columns = _table_and_columns(data, settings, [settings.known])
    return _selection(table, columns, settings)


def selections_of_each(data: Any, settings: Settings) -> Iterator[tuple[Selection, Settings]]:
    """For --each. A cutoff or a column of known samples serves all, or each has its own."""
    given, count = settings.known, len(as_list(settings.column))
    are_names = isinstance(given, list | tuple) and 0 < len(given) <= max(1, count)
    knowns, cutoffs = list(given) if are_names else [given], as_list(settings.cutoff)
    table, columns = _table_and_columns(data, settings, knowns)
    if not columns:
        raise XlgmmError("--each fits the columns that -c names, one at a time; name them.")
    if len(set(map(table.find, columns))) < len(columns):
        raise XlgmmError("A column is named twice; give each once.")
    for option, values in (("--known", knowns), ("--cutoff", cutoffs)):
        if len(values) not in (1, len(columns)):
            raise XlgmmError(f"With --each, give {option} once, or once for each column in order.")
    for j, column in enumerate(columns):
        own = replace(settings, known=knowns[j % len(knowns)], cutoff=cutoffs[j % len(cutoffs)])
        yield _selection(table, [column], own), own


def _table_and_columns(data: Any, settings: Settings, knowns: list[Any]) -> tuple[Table, list[str]]:
    columns = as_list(settings.column)
    named = [name for name in (settings.counts, settings.by, *knowns) if isinstance(name, str)]
    table = table_of(data, settings, columns + named)
    if not columns and not is_file(data):
        taken = list(map(table.find, named))
        free = [name for name in table.names if name not in taken]
        # An array or frame of nothing but numbers is one table of points, as in scikit-learn.
        if len(free) > 1 and all(_holds_numbers(table, name) for name in free):
            columns = free
    return table, columns


def _selection(table: Table, columns: list[str], settings: Settings) -> Selection:
    roles = {"count": settings.counts, "group": settings.by, "known label": settings.known}
    for role, given in roles.items():
        if given is not None and not isinstance(given, str):
            table = with_column(table, role, given)
            roles[role] = table.names[-1]
    named = dict(zip(("counts", "by", "known"), roles.values(), strict=True))
    how = {"log": bool(settings.log), "zeros": not settings.plain, "shared": settings.shared}
    return select_in(table, columns, settings, ranges=settings.ranges, **named, **how)


def select_in(table: Table, columns: Sequence[str], settings: Settings, **roles: Any) -> Selection:
    keep = None if settings.keep is None else as_list(settings.keep)
    return Selection(table, columns, missing=as_list(settings.missing), keep=keep, **roles)


def observed(
    selection: Selection, rows: NDArray[np.bool_], counts: NDArray[np.float64] | None = None
) -> Sample:
    """Those rows, in the data's own units."""
    if selection.bounds is not None:
        bounds = selection.bounds[rows]
        return Sample(places_of(bounds), counts, selection.columns, bounds)
    values = selection.values if rows.all() else selection.values[rows]
    return Sample(values, counts, selection.columns)


def strata_of(selection: Selection, rows: NDArray[np.bool_], shared: bool) -> Strata | None:
    """Of those rows. None if they all have the same weights."""
    counted = rows & selection.used
    labels = np.array(selection.labels or [""], dtype=object)
    is_known = np.broadcast_to(labels != "", rows.shape)
    if not (shared or (is_known & counted).any()):
        return None
    groups = np.array(selection.groups if shared else [""], dtype=object)
    groups, labels = np.broadcast_to(groups, rows.shape), np.broadcast_to(labels, rows.shape)
    names = sorted(set(groups[counted & ~is_known]), key=_natural_order) or [""]
    known = sorted(set(labels[counted & is_known]), key=_natural_order)
    if len(known) > MAX_LABELS:
        option = advise("and --known", "and a column of known samples")
        raise XlgmmError(
            f"Column {selection.known_column!r} has {len(known):,} different labels, {option} "
            f"takes up to {MAX_LABELS}; check that it names classes and not single rows."
        )
    codes = np.zeros(len(rows), dtype=np.intp)
    for texts, own, first in ((groups, ~is_known, 0), (labels, is_known, len(names))):
        numbers = {name: code for code, name in enumerate(known if first else names, first)}
        codes[own & rows] = [numbers.get(text, 0) for text in texts[own & rows].tolist()]
    return Strata(codes[rows], tuple(names), tuple(known))


class Groups(Mapping[str, NDArray[np.bool_]]):
    """Each group's rows, in the labels' natural order. A mask is made only when asked for."""

    def __init__(self, selection: Selection) -> None:
        numbers: dict[str, int] = {}
        codes = [numbers.setdefault(label, len(numbers)) for label in selection.groups or []]
        numbers.pop("", None)  # rows with no label are skipped, and belong to no group
        if len(numbers) > MAX_GROUPS:
            option = advise("and --by", "and a column of groups")
            raise XlgmmError(
                f"Column {selection.by_column!r} has {len(numbers):,} different values, {option} "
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


def _holds_numbers(table: Table, name: str) -> bool:
    if isinstance(table.column(name), np.ndarray):
        return True
    return all(cell is None or type(cell) in (int, float) for cell in table.cells(name))
