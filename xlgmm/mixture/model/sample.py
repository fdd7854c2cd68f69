"""The numbers to be fitted."""

from collections.abc import Sequence
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Floats

LARGEST_VALUE = 1e100  # sums of squares stay far inside the range of a float


class Sample:
    """Values (n, d), and optionally counts (n,) that say how often each row occurs."""

    def __init__(
        self, values: ArrayLike, counts: ArrayLike | None = None, names: Sequence[str] = ()
    ) -> None:
        table = as_numbers(values, "values")
        if table.ndim not in (1, 2) or not table.size:
            raise XlgmmError("There are no rows of numbers to fit. Give a column or a table.")
        self.values: Floats = table.reshape(len(table), -1)
        self.names = tuple(names)
        self._check_values()
        self.counts = None if counts is None else _checked_counts(counts, self.n)
        self.total = float(self.n if self.counts is None else self.counts.sum())

    @property
    def n(self) -> int:
        return self.values.shape[0]

    @property
    def d(self) -> int:
        return self.values.shape[1]

    def column_name(self, index: int) -> str:
        return f"column {self.names[index]!r}" if self.names else f"column {index + 1}"

    def _check_values(self) -> None:
        if self.values.min() >= -LARGEST_VALUE and self.values.max() <= LARGEST_VALUE:
            return
        row, column = np.argwhere(~(np.abs(self.values) <= LARGEST_VALUE))[0]
        value = self.values[row, column]
        place = f"Row {row + 1} of {self.column_name(column)}"
        if np.isfinite(value):
            raise XlgmmError(f"{place} is {value:g}, beyond {LARGEST_VALUE:g}. Use larger units.")
        fault = "missing" if np.isnan(value) else "infinite"
        raise XlgmmError(f"{place} is {fault}. Correct the value or remove the row.")


def as_numbers(values: ArrayLike, what: str) -> Floats:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise XlgmmError(f"The {what} must be numbers, in rows of equal length.") from error


def whole_number(value: object, what: str, least: int, most: float = np.inf) -> int:
    if isinstance(value, Real) and least <= float(value) <= most and float(value) % 1 == 0:
        return int(value) if isinstance(value, Integral) else int(float(value))
    span = f"of {least} or more" if most == np.inf else f"from {least} to the limit of {most:,}"
    raise XlgmmError(f"{what} cannot be {value!r}. Give a whole number {span}.")


def _checked_counts(given: ArrayLike, n: int) -> Floats:
    counts = as_numbers(given, "counts")
    if counts.shape != (n,):
        raise XlgmmError(f"There are {n} rows but {counts.size} counts. Give one count a row.")
    bad = np.flatnonzero(~(np.isfinite(counts) & (counts >= 0)))
    if bad.size:
        raise XlgmmError(
            f"The count of row {bad[0] + 1} is {counts[bad[0]]:g}. Counts must be 0 or more."
        )
    if not counts.any():
        raise XlgmmError("Every count is 0. Give at least one row a count above 0.")
    return counts
