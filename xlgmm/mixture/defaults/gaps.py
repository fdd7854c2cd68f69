"""Which dips between the curves' peaks are gaps in the data."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xlgmm.mixture.arrays import Floats
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.search.fitting import sketched
from xlgmm.mixture.search.solution import Solution
from xlgmm.mixture.search.spikes import resolvable
from xlgmm.special import normal_tail

_OFFSETS = np.linspace(-6, 6, 97)  # deviations
_LEVELS = np.geomspace(1e-12, 1, 400)  # as shares of a peak's height


_LEAST_EVIDENCE = 0.6  # times the depth, so that a shallow dip needs more
_LEAST_DEPTH = 0.2
# In deviations of each of two curves, from its mean to where they meet.
_APART = 2.33  # 1% of each lies beyond
_FAIRLY_APART = 1.5
_MORE_CURVES = 3
_MOST_FOREIGN = 0.2


class _Dip(NamedTuple):
    """`evidence` is how much lower the log-likelihood is if the lesser peak, or both, are levelled
    into it, and `depth` the share of that peak's height by which the density falls."""

    place: float
    evidence: float
    depth: float

    @property
    def is_gap(self) -> bool:
        return self.evidence * self.depth > _LEAST_EVIDENCE and self.depth > _LEAST_DEPTH


def gaps(curves: Mixture, points: Points) -> list[float]:
    """Where the density dips between two peaks, and the data dip with it.

    Curves that trace a flat or a skewed peak ripple, and so do those on single steps of a score.
    """
    curves = Mixture.from_batch(resolvable(curves.batch, points), curves.shape())
    if _is_flat(curves, points):
        return []
    x = np.unique(curves.means + curves.sds * _OFFSETS)
    density = np.exp(curves.log_density(x))
    peaks = [*np.flatnonzero((density[1:-1] > density[:-2]) & (density[1:-1] >= density[2:])) + 1]
    while True:
        valleys = [a + int(density[a:b].argmin()) for a, b in pairwise(peaks)]
        dips = [_dip(x, density, peaks, valleys, j, points) for j in range(len(valleys))]
        if all(dip.is_gap for dip in dips):
            return sorted([*(dip.place for dip in dips), *_between_distant_curves(curves)])
        j = min(range(len(dips)), key=lambda j: (dips[j].is_gap, dips[j].depth))
        del peaks[j + int(density[peaks[j + 1]] < density[peaks[j]])]


def has_hidden_gap(solution: Solution) -> bool:
    """Too few curves can run across a gap that more would show, as two do for skewed titres."""
    curves, survey = solution.model, solution.survey
    if not (separations(curves) > _FAIRLY_APART).any():
        return False
    return bool(gaps(sketched(survey.sample, curves.k + _MORE_CURVES).model, survey.fine))


def separations(curves: Mixture) -> Floats:
    """For each two neighbours, how many deviations of each it takes for them to meet."""
    return np.diff(curves.means[:, 0]) / (curves.sds[:-1, 0] + curves.sds[1:, 0])


def _between_distant_curves(curves: Mixture) -> list[float]:
    """A rare group has too few rows to show a dip, but its curve stands clear of all the rest."""
    means, reach = curves.means[:, 0], _APART * curves.sds[:, 0]
    ends = np.maximum.accumulate(means + reach)[:-1]
    starts = np.minimum.accumulate((means - reach)[::-1])[::-1][1:]
    return ((ends + starts) / 2)[ends < starts].tolist()


def is_straddled(curves: Mixture, places: list[float]) -> bool:
    """Whether curves from across a gap explain much of what lies on one side of it."""
    means, sds, at = curves.means, curves.sds, np.array(places)
    is_below = means < at
    for side, is_foreign in ((1, is_below), (-1, ~is_below)):
        masses = curves.weights[:, None] * normal_tail(side * (at - means) / sds)
        if ((masses * is_foreign).sum(axis=0) > _MOST_FOREIGN * masses.sum(axis=0)).any():
            return True
    return False


def joined_at(curves: Mixture, places: list[float]) -> tuple[int, ...]:
    """How many curves lie between each two gaps."""
    cuts = np.unique([0, *np.searchsorted(curves.means[:, 0], places), curves.k])
    return tuple(np.diff(cuts).tolist())


def _is_flat(curves: Mixture, points: Points) -> bool:
    """Whether an even spread over the data's range fits better than the curves do."""
    if points.ranges:
        return False
    (levels,) = points.levels
    width = np.ptp(levels) + np.median(np.diff(levels))
    return bool(curves.log_density(points.x.T) @ points.masses < -np.log(width) * points.total)


def _dip(
    x: Floats, density: Floats, peaks: list[int], valleys: list[int], j: int, points: Points
) -> _Dip:
    lesser = j + int(density[peaks[j + 1]] < density[peaks[j]])
    ends = [0, *valleys, len(x)]
    hollow = slice(*peaks[j : j + 2])
    hills = slice(*ends[lesser : lesser + 2]), slice(ends[j], ends[j + 2])
    levelled = (_levelled(x, density, hill, hollow) for hill in hills)
    evidence = min(_loss(x, density, other, points) for other in levelled)
    depth = 1 - density[valleys[j]] / density[peaks[lesser]]
    return _Dip(float(x[valleys[j]]), evidence, float(depth))


def _levelled(x: Floats, density: Floats, hill: slice, hollow: slice) -> Floats:
    """The density with the top of the hill moved into the hollow, until the two are level."""
    widths, levels = np.gradient(x), density[hill].max() * _LEVELS[:, None]
    cut = np.maximum(density[hill] - levels, 0) @ widths[hill]
    filled = np.maximum(levels - density[hollow], 0) @ widths[hollow]
    level = np.interp(0, filled - cut, levels[:, 0])
    levelled = density.copy()
    levelled[hill] = np.minimum(density[hill], level)
    levelled[hollow] = np.maximum(levelled[hollow], level)
    return levelled


def _loss(x: Floats, density: Floats, levelled: Floats, points: Points) -> float:
    widths = np.gradient(x)
    exact = points.x[0, : points.exact]
    ratios = np.interp(exact, x, (levelled + 1e-300) / (density + 1e-300))
    if points.ranges:
        before, after = (
            np.diff(np.interp(points.ranges.bounds, x, np.cumsum(f * widths) - f * widths / 2))
            for f in (density, levelled)
        )
        ratios = np.append(ratios, (after + 1e-300) / (before + 1e-300))
    return float(-np.log(ratios) @ points.masses)
