"""The scale on which the curves are normal: the values as measured, or their logarithms."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Flags, Floats
from xlgmm.mixture.model.sample import Sample


@dataclass(frozen=True)
class Scale:
    """The values as measured."""

    log: ClassVar[bool] = False

    def to_units(self, fitted: Any) -> Any:
        return fitted

    def to_fitted(self, values: Floats) -> Floats:
        return values

    def applied(self, observed: Sample) -> Sample:
        return observed

    def is_off(self, observed: Sample) -> Flags:
        """The rows that this scale has no place for."""
        return np.zeros(observed.n, dtype=bool)

    def log_slope(self, observed: Sample) -> float:
        """What turns a log-likelihood on this scale into one in the data's own units."""
        return 0.0


@dataclass(frozen=True)
class LogScale(Scale):
    """Natural logarithms. With `least_positive`, a value from `most_negative` to 0 counts as one
    that lies somewhere below it. Without, every value must be above 0."""

    least_positive: float | None = None
    most_negative: float = -np.inf
    log: ClassVar[bool] = True

    @classmethod
    def for_values(cls, observed: Sample) -> "LogScale":
        """Subtracting a blank leaves small negatives. One larger than the median is a code."""
        present = observed.only(observed.masses > 0)
        ends = present.values if present.bounds is None else present.bounds
        positive = ends[(ends > 0) & (ends < np.inf)]
        if not positive.size:
            raise XlgmmError("No value is above 0, so there are no logarithms to fit.")
        return cls(float(positive.min()), -float(np.median(positive)))

    def to_units(self, fitted: Any) -> Any:
        with np.errstate(over="ignore"):
            return np.exp(fitted)

    def to_fitted(self, values: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(values, 0))

    def applied(self, observed: Sample) -> Sample:
        if observed.bounds is None and observed.values.min(initial=1) > 0:
            return observed.with_values(np.log(observed.values))
        is_nil = observed.ends[:, 1] <= 0
        if observed.d > 1 or (self.least_positive is None and is_nil.any()):
            raise XlgmmError("This model is on a log scale, so every value must be above 0.")
        ends = self.to_fitted(observed.ends)
        ends[is_nil, 1] = np.log(self.least_positive or 1)
        if np.isinf(ends).all(axis=1).any():
            raise XlgmmError("A limit such as >0 says nothing on a log scale. Leave its rows out.")
        return observed.with_values(places_of(ends)[:, None], ends)

    def is_off(self, observed: Sample) -> Flags:
        return (observed.values[:, 0] < self.most_negative) & ~observed.is_range

    def log_slope(self, observed: Sample) -> float:
        is_point = ~observed.is_range & (observed.values[:, 0] > 0)
        return -float(np.log(np.where(is_point, observed.values[:, 0], 1)) @ observed.masses)

    def censored(self, observed: Sample) -> Sample:
        """The rows as this scale sees them, in the data's units, for a fair comparison with it."""
        least = self.least_positive or 0
        if not (is_below := observed.ends[:, 1] < least).any():
            return observed
        ends = np.where(is_below[:, None], [-np.inf, least], observed.ends)
        return observed.with_values(places_of(ends)[:, None], ends)


def places_of(bounds: Floats) -> Floats:
    """Where rows (n, 2) are shown: a bin at its middle, and a limit at the limit."""
    lower, upper = np.where(np.isinf(bounds), bounds[:, ::-1], bounds).T
    return lower + (upper - lower) / 2
