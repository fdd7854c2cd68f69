"""What is known of a sample before any fit: its moments, its resolution, and whether it will do."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Floats
from xlgmm.mixture.em.condense import quadrature
from xlgmm.mixture.em.cubature import CELLS, cubature
from xlgmm.mixture.em.points import Points, some_gaps
from xlgmm.mixture.em.step import Stepper
from xlgmm.mixture.model.batch import Batch, diagonal, whiten
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.model.shapes import Shape

MOST_CLUSTERS = 50
MOST_COLUMNS = 50
MOST_CELLS = 100_000_000
MOST_COUNTED = 1e15
_LEAST_RANGE = 1e-100
_ROWS_SEEN = 1 << 13
_COARSE = 256
_FINE = 4096
_MOST_COLUMNS_IN_CELLS = 4  # in more, a cell is as wide as a cluster
_LEAST_SAVING = 3  # rows for each stand-in; fewer do not repay the making of the cells
_COLLINEAR = 1e11  # a column's variance over what the others leave of it; the rest is rounding
MOST_RANGES = 2000
_FEWEST_TIED, _MOST_TIES = 3, 200


@dataclass(frozen=True, eq=False)
class Survey:
    """A sample's distinct rows, and the least deviations (d,)."""

    sample: Sample
    points: Points
    floors: Floats
    ties: Floats | None = None
    may_use_cells: bool = False
    """Only a search may, because it checks what they show against the rows."""

    @classmethod
    def of(cls, sample: Sample, avoid_ties: bool = False) -> "Survey":
        """With `avoid_ties`, its shapes keep narrow clusters off values that many rows share."""
        _check_size(sample)
        points = Points.distinct(sample)
        for index, values in enumerate(points.levels):
            _check_range(sample, index, values)
        floors = np.array([_floor(values, sample.d) for values in points.levels])
        return cls(sample, points, floors, _ties(points) if avoid_ties and sample.d == 1 else None)

    @cached_property
    def coarse(self) -> Points:
        """Stand-ins for one column on which many mixtures can be tried at once."""
        return quadrature(self.points, _COARSE) if self.points.d == 1 else self.points

    @cached_property
    def fine(self) -> Points:
        """Stand-ins whose optimum is all but that of the data."""
        points = self.points
        if points.d == 1:
            return quadrature(points, _FINE)
        is_large = points.n > _LEAST_SAVING * 2 * points.d * CELLS
        if not (self.may_use_cells and is_large and points.d <= _MOST_COLUMNS_IN_CELLS):
            return points
        return cubature(points, self.whole.sds[0, 0])

    def is_blurred(self, step: Stepper, batch: Batch, allowed: float) -> bool:
        """Whether these mixtures have detail that the cells of `fine` are too large to show, so
        that a step on the rows and one on the cells differ in gain by more than is `allowed`."""
        if self.fine.source is None:
            return False
        on_cells, on_rows = (_gains(step, points, batch) for points in (self.fine, self.points))
        return not (np.abs(on_cells - on_rows) <= allowed).all()

    @cached_property
    def whole(self) -> Batch:
        """The one cluster that fits all the rows, a range counting as its value."""
        d, ranges = self.points.d, np.ptp(self.points.x, axis=1)
        guess = Batch(
            np.ones((1, 1)), self.points.centre[None, None], np.diag(ranges**2)[None, None]
        )
        points = Points(self.points.x, self.points.counts) if self.points.ranges else self.points
        return Stepper(Shape.named("full", d))(points, guess)[0]

    @property
    def variances(self) -> Floats:
        """Each column's variance with the n - 1 divisor."""
        total = self.points.total
        return diagonal(self.whole.covariances[0, 0]) * total / (total - 1)

    def shape(self, name: str, standardize: bool = False, hard: bool = False) -> Shape:
        round_ = name == "spherical"
        scales = self.whole.sds[0, 0] if round_ and standardize and self.points.d > 1 else None
        shape = Shape.named(name, self.points.d, self.floors, scales)
        return replace(shape, equal=round_ and hard, ties=self.ties)

    def units(self, shape: Shape) -> Floats:
        """What to divide the columns by before measuring a distance across them."""
        return shape.scales if shape.name == "spherical" else self.whole.sds[0, 0]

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
        if _dependent_column(self.whole.covariances[0, 0]) is None:
            return
        # One wild row can make any columns look collinear, so look again with such rows drawn in.
        x = self.points.x[:, :: max(1, self.points.n // _ROWS_SEEN)]
        offsets = (x - x[:, [x.shape[1] // 2]]) / self.floors[:, None]
        offsets /= np.maximum(np.abs(offsets).max(axis=0), 1e5)
        column = _dependent_column(offsets @ offsets.T)
        if column is not None:
            raise XlgmmError(
                f"The values in {self.sample.column_name(column)} follow exactly from the columns "
                "before it (they are collinear). Leave that column out."
            )


def _gains(step: Stepper, points: Points, batch: Batch) -> Floats:
    following, before = step(points, batch)
    return step(points, following)[1] - before


def _ties(points: Points) -> Floats | None:
    """The commonest values and their counts. A range counts as one, since it hides any detail."""
    tied = np.flatnonzero(points.masses >= _FEWEST_TIED)
    tied = tied[np.argsort(-points.masses[tied], kind="stable")[:_MOST_TIES]]
    return np.array([points.x[0, tied], points.masses[tied]]) if tied.size else None


def _dependent_column(scatter: Floats) -> int | None:
    roots, _ = whiten(scatter)
    dependent = ~(diagonal(roots) ** 2 * diagonal(scatter) < _COLLINEAR)
    return int(dependent.argmax()) if dependent.any() else None


def _check_size(sample: Sample) -> None:
    if sample.d > MOST_COLUMNS:
        raise XlgmmError(f"{sample.d} columns are above the limit of {MOST_COLUMNS}. Use fewer.")
    if sample.values.size > MOST_CELLS:
        raise XlgmmError(
            f"{sample.values.size:,} values are above the limit of {MOST_CELLS:,}. "
            "Fit a sample of the rows, or a frequency table."
        )
    if sample.bounds is not None and (count := len(sample.range_numbers[0])) > MOST_RANGES:
        raise XlgmmError(
            f"{count:,} different limits and bins are above the limit of {MOST_RANGES:,}. "
            "Round their ends, so that rows share them."
        )
    if sample.total < 2:
        remedy = "Give more data" if sample.counts is None else "Give counts, not shares"
        raise XlgmmError(
            f"A fit needs at least 2 rows, and there is only {sample.total:g}. {remedy}."
        )
    if sample.total > MOST_COUNTED:
        raise XlgmmError(f"The counts add up to more than {MOST_COUNTED:g}. Scale them down.")


def _check_range(sample: Sample, index: int, values: Floats) -> None:
    place = f" in {sample.column_name(index)}" if sample.names or sample.d > 1 else ""
    if values[-1] - values[0] <= 8 * np.spacing(abs(values[0])):
        remedy = "Leave that constant column out" if sample.d > 1 else "Give data that vary"
        raise XlgmmError(f"All the values{place} are equal ({values[0] + 0.0:g}). {remedy}.")
    if values[-1] - values[0] < _LEAST_RANGE:
        raise XlgmmError(f"The values{place} span less than {_LEAST_RANGE:g}. Use smaller units.")


def _floor(values: Floats, d: int) -> float:
    """A deviation well below what a column of these sorted, distinct values can resolve."""
    gaps, some = np.diff(values), some_gaps(values)
    spread = max(some[len(some) // 2] * len(gaps), _LEAST_RANGE)  # no outlier can stretch this
    if d == 1 and len(gaps) == 1:  # two values say nothing of how finely they were measured
        return max(spread * 1e-4, 8 * np.spacing(np.abs(values).max()))
    if d == 1:
        return max(gaps.min() / 10, spread * 1e-8)
    # Given the others, a column may vary less than its step; but the matrix must stay invertible.
    return max(gaps.min() / 1000, spread * 1e-5)
