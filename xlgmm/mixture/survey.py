"""What is known of a sample before any fit: its moments, its resolution, and whether it will do."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Floats
from xlgmm.mixture.batch import Batch, diagonal, whiten
from xlgmm.mixture.em import Stepper
from xlgmm.mixture.points import Points
from xlgmm.mixture.sample import Sample
from xlgmm.mixture.shapes import Shape

MOST_CLUSTERS = 50
MOST_COLUMNS = 50
MOST_CELLS = 100_000_000
MOST_COUNTED = 1e15
_LEAST_RANGE = 1e-100
_GAPS_SEEN = 1 << 16


@dataclass(frozen=True, eq=False)
class Survey:
    """A sample's distinct rows, with each column's least and typical gap between values."""

    sample: Sample
    points: Points
    least_gaps: Floats
    typical_gaps: Floats
    floors: Floats

    @classmethod
    def of(cls, sample: Sample) -> "Survey":
        _check_size(sample)
        points = Points.distinct(sample)
        columns = [_gaps(sample, points, index) for index in range(sample.d)]
        least, typical, spread = np.array(columns).T
        # A matrix with a floor far below its other axes could not be inverted accurately.
        floors = np.maximum(least / 10, spread * (1e-8 if sample.d == 1 else 1e-5))
        return cls(sample, points, least, typical, floors)

    @cached_property
    def whole(self) -> Batch:
        """The one cluster that fits all the rows."""
        d, ranges = self.points.d, np.ptp(self.points.x, axis=1)
        guess = Batch(
            np.ones((1, 1)), self.points.centre[None, None], np.diag(ranges**2)[None, None]
        )
        return Stepper(Shape.named("full", d), cancellation=0)(self.points, guess)[0]

    @property
    def variances(self) -> Floats:
        """Each column's variance with the n - 1 divisor."""
        total = self.points.total
        return diagonal(self.whole.covariances[0, 0]) * total / (total - 1)

    def shape(self, name: str, standardize: bool = False) -> Shape:
        scaled = standardize and name == "spherical" and self.points.d > 1
        return Shape.named(
            name, self.points.d, self.floors, self.whole.sds[0, 0] if scaled else None
        )

    def rows_needed(self, k: int, shape: Shape) -> int:
        spanned = self.points.d if shape.correlated else 1
        return k + spanned if shape.shared else k * (spanned + 1)

    def most_clusters(self, shape: Shape) -> int:
        sizes = range(1, min(MOST_CLUSTERS, self.points.n) + 1)
        return sum(self.rows_needed(k, shape) <= self.points.total for k in sizes)

    def check(self, k: int, shape: Shape) -> None:
        """Refuse a model that these data cannot determine."""
        if k > MOST_CLUSTERS:
            raise XlgmmError(f"k = {k} is above the limit of {MOST_CLUSTERS}. Use a smaller k.")
        if k > (most := self.most_clusters(shape)):
            remedy = f"Use k = {most} or less" if most else "Use fewer columns"
            lack = (
                f"{k} different rows, and the data have {self.points.n}"
                if k > self.points.n
                else f"{self.rows_needed(k, shape)} rows, and the data have {self.points.total:g}"
            )
            raise XlgmmError(f"k = {k} needs at least {lack}. {remedy}, or give more data.")
        if shape.correlated and self.points.d > 1:
            self._check_independent()

    def _check_independent(self) -> None:
        # Clipping would break a linear relation, so wild rows are scaled down whole instead.
        x = self.points.x[:, :: max(1, self.points.n // _GAPS_SEEN)]
        if _dependent_column(self.whole.covariances[0, 0]) is None:
            return
        offsets = (x - x[:, [x.shape[1] // 2]]) / self.floors[:, None]
        offsets /= np.maximum(np.abs(offsets).max(axis=0), 1e5)
        column = _dependent_column(offsets @ offsets.T)
        if column is not None:
            raise XlgmmError(
                f"The values in {self.sample.column_name(column)} follow exactly from the columns "
                "before it (they are collinear). Leave that column out."
            )


def _dependent_column(scatter: Floats) -> int | None:
    roots, _ = whiten(scatter)
    dependent = ~(diagonal(roots) ** 2 * diagonal(scatter) < 1e11)
    return int(dependent.argmax()) if dependent.any() else None


def _check_size(sample: Sample) -> None:
    if sample.d > MOST_COLUMNS:
        raise XlgmmError(f"{sample.d} columns are above the limit of {MOST_COLUMNS}. Use fewer.")
    if sample.values.size > MOST_CELLS:
        raise XlgmmError(
            f"{sample.values.size:,} values are above the limit of {MOST_CELLS:,}. "
            "Fit a sample of the rows, or a frequency table."
        )
    if not 2 <= sample.total <= MOST_COUNTED:
        remedy = "Give more data." if sample.counts is None else "Give counts, not shares."
        raise XlgmmError(
            f"A fit needs from 2 to {MOST_COUNTED:g} rows, and the data have {sample.total:g}. "
            + remedy
        )


def _gaps(sample: Sample, points: Points, index: int) -> tuple[float, float, float]:
    """A column's least and median gap, and a spread that outliers and separation leave alone."""
    values = points.x[0] if points.d == 1 else np.unique(points.x[index])
    place = f" in {sample.column_name(index)}" if sample.names or sample.d > 1 else ""
    if values[-1] - values[0] <= 8 * np.spacing(abs(values[0])):
        remedy = "Leave that constant column out" if sample.d > 1 else "Give data that vary"
        raise XlgmmError(f"All the values{place} are equal ({values[0]:g}). {remedy}.")
    if values[-1] - values[0] < _LEAST_RANGE:
        raise XlgmmError(f"The values{place} span less than {_LEAST_RANGE:g}. Use smaller units.")
    gaps = np.diff(values)
    some = np.sort(gaps[:: max(1, len(gaps) // _GAPS_SEEN)])
    typical = float(some[(len(some) - 1) // 2])
    return float(gaps.min()), typical, max(typical * len(gaps), _LEAST_RANGE)
