"""The numbers to be fitted."""

from collections.abc import Sequence
from functools import cached_property
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Flags, Floats, Indexes
from xlgmm.mixture.model.ranges import Ranges
from xlgmm.mixture.model.strata import Strata

LARGEST_VALUE = 1e100  # sums of squares stay far inside the range of a float


class Sample:
    """Values (n, d), and optionally counts (n,) that say how often each row occurs.

    With one column, `bounds` (n, 2) may give each row's lower and upper end. Equal ends are an
    exact value. Any other row is a range, and its value is only a place to show it at.
    `strata` matter only to a mixture that has priors.
    """

    def __init__(
        self,
        values: ArrayLike,
        counts: ArrayLike | None = None,
        names: Sequence[str] = (),
        bounds: Floats | None = None,
        strata: Strata | None = None,
    ) -> None:
        table = as_numbers(values, "values")
        if table.ndim not in (1, 2) or not table.size:
            raise XlgmmError("There are no rows of numbers to fit. Give a column or a table.")
        self.values: Floats = table.reshape(len(table), -1)
        self.names = tuple(names)
        self._check_values()
        self.counts = None if counts is None else _checked_counts(counts, self.n)
        self.bounds, self.strata = _if_any_range(bounds), strata

    @classmethod
    def of_any_rows(cls, values: Floats, bounds: Floats | None = None) -> "Sample":
        """Values (n, d) that need not be fit to fit: there may be none, or huge ones."""
        sample = cls.__new__(cls)
        sample.values, sample.bounds = values, _if_any_range(bounds)
        sample.counts, sample.names, sample.strata = None, (), None
        return sample

    def with_values(self, values: Floats, bounds: Floats | None = None) -> "Sample":
        """The same rows, measured in another way."""
        sample = Sample.of_any_rows(values, bounds)
        sample.counts, sample.names, sample.strata = self.counts, self.names, self.strata
        return sample

    def in_strata(self, strata: Strata | None) -> "Sample":
        sample = self.with_values(self.values, self.bounds)
        sample.strata = strata
        return sample

    def only(self, rows: Flags | slice) -> "Sample":
        if not isinstance(rows, slice) and rows.all():
            return self
        part = self.with_values(
            self.values[rows], None if self.bounds is None else self.bounds[rows]
        )
        part.counts = None if self.counts is None else self.counts[rows]
        part.strata = self.strata and self.strata.only(rows)
        return part

    @cached_property
    def is_known(self) -> Flags:
        return self.strata.is_known if self.strata else np.zeros(self.n, dtype=bool)

    @cached_property
    def total(self) -> float:
        return float(self.n if self.counts is None else self.counts.sum())

    @property
    def masses(self) -> Floats:
        """The counts (n,), given or not."""
        return np.broadcast_to(1.0, self.n) if self.counts is None else self.counts

    @property
    def ends(self) -> Floats:
        """The bounds (n, 2) of one column, given or not."""
        return self.values.repeat(2, axis=1) if self.bounds is None else self.bounds

    @cached_property
    def is_range(self) -> Flags:
        if self.bounds is None:
            return np.zeros(self.n, dtype=bool)
        return self.bounds[:, 0] < self.bounds[:, 1]

    @cached_property
    def range_numbers(self) -> tuple[Indexes, Indexes]:
        """The first row of each different range, and which of them each range's row is."""
        rows = np.flatnonzero(self.is_range)
        lower, upper = (np.unique(end[rows], return_inverse=True)[1] for end in self.ends.T)
        keys = lower.astype(np.int64) * len(rows) + upper
        _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
        return rows[firsts], numbers

    @cached_property
    def distinct_ranges(self) -> Ranges:
        return Ranges(self.ends[self.range_numbers[0]])

    @cached_property
    def range_counts(self) -> Floats:
        """How many rows each different range holds."""
        return np.bincount(self.range_numbers[1], self.masses[self.is_range]).astype(float)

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


def _if_any_range(bounds: Floats | None) -> Floats | None:
    return bounds if bounds is not None and (bounds[:, 0] < bounds[:, 1]).any() else None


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
