"""Whether to fit the logarithms without being asked.

BIC alone prefers them for many columns whose calls they make worse, so they must win by a wide
margin for each value.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.mixture.defaults.few import SHARE
from xlgmm.mixture.defaults.gaps import separations
from xlgmm.mixture.defaults.outliers import screened
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.model.population import Pile, is_piled
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.model.scale import LogScale, Scale
from xlgmm.mixture.search.fitting import sketched

OVERWHELMING = 0.2
"""The fall in BIC for each value. Columns that logarithms harm mostly gain under 0.2."""
LEAST_GAIN = 20  # in all, so that a handful of values cannot decide
_LEAST_RATIO = 3  # from the 5th to the 95th percentile; over less, a logarithm is nearly straight
_NESTED = 0.7  # deviations of each from where two curves meet; a quarter of each lies beyond
_FEWEST_VALUES = 6  # different ones; on fewer, a density says more about rounding than shape
_LOWEST = 0.005  # of the different positive values, and one more
_ROWS_SEEN = 1500
_ENOUGH_CLUSTERS = 5  # to tell a skew from normal groups that merely lie at 1, 10 and 100


def needs_logs(groups: Iterable[tuple[Sample, tuple[Pile, ...]]], k: int | None) -> bool:
    """One answer for all the groups, which must share a scale. Each comes with its piles."""
    gain = total = 0.0
    for observed, piles in groups:
        observed = observed.only(~is_piled(observed, piles))
        if not can_be_logged(observed):
            return False
        curves = k and max(1, k - len(piles))
        gain += observed.total * _gain_for_each_value(_thinned(observed), curves)
        total += observed.total
    return gain > max(OVERWHELMING * total, LEAST_GAIN)


def can_be_logged(observed: Sample) -> bool:
    """Whether no more than a small share of the values are 0 or less."""
    if observed.d > 1:
        return False
    lower, upper = observed.ends.T
    says_nothing = (lower <= 0) & (upper == np.inf)
    reaches_below = (upper <= 0) | ((lower < 0) & (lower > -np.inf))
    return not says_nothing.any() and observed.masses @ reaches_below <= SHARE * observed.total


def _thinned(observed: Sample) -> Sample:
    """Evenly spaced ranks, where there are more rows than the answer needs."""
    if observed.n <= _ROWS_SEEN:
        return observed
    points, size = Points.distinct(observed), min(_ROWS_SEEN, int(observed.total))
    ranks = (np.arange(size) + 0.5) * points.total / size
    chosen = np.searchsorted(np.cumsum(points.masses), ranks)
    ends = points.x[0, chosen, None].repeat(2, axis=1)
    if points.ranges:
        is_range = chosen >= points.exact
        ends[is_range] = points.ranges.bounds[chosen[is_range] - points.exact]
    return Sample(points.x[0, chosen], bounds=ends)


def _gain_for_each_value(observed: Sample, k: int | None) -> float:
    """Judged on two clusters if k is to be chosen, since enough of them can trace any skew."""
    order = np.argsort(observed.values[:, 0])
    shares = np.cumsum(observed.masses[order]) / observed.total
    low, high = observed.values[order[np.searchsorted(shares, [0.05, 0.95])], 0]
    if high <= _LEAST_RATIO * max(low, 0) or len(np.unique(observed.values)) < _FEWEST_VALUES:
        return 0.0
    try:
        logs = LogScale.for_values(observed)
        # The lowest values count only as low, or one that is nearly 0 would decide the matter.
        positive = np.unique(observed.values[observed.values > 0])
        least = positive[min(len(positive) - 1, 1 + int(_LOWEST * len(positive)))]
        scales = Scale(), replace(logs, least_positive=float(least))
        observed = scales[1].censored(observed.only(~scales[1].is_off(observed)))
        if _Contest(observed, scales, k or 2, matched=not k).gain < OVERWHELMING / 2:
            return 0.0
        # A value that is wild on the log scale too would otherwise decide the matter.
        wild = screened(scales[1].applied(observed), lambda rows: sketched(rows, k or 2), True).wild
        observed = observed.only(~wild)
        contest = _Contest(observed, scales, k or 2, matched=not k)
        if k:
            return contest.gain * (not contest.loses_a_cutoff)
        if contest.gain < OVERWHELMING / 2:
            return contest.gain
        return contest.gain * (_Contest(observed, scales, _ENOUGH_CLUSTERS).gain > 0)
    except XlgmmError:  # the fit itself will say what is wrong with such data
        return 0.0


class _Contest:
    """The best fit with up to so many clusters, on each scale. If `matched`, the values as
    measured may take no more clusters than their logarithms do."""

    def __init__(
        self, observed: Sample, scales: tuple[Scale, LogScale], largest: int, matched: bool = False
    ) -> None:
        logged = sketched(scales[1].applied(observed), largest)
        plain = sketched(observed, logged.model.k if matched else largest)
        self.gain = (plain.bic - logged.bic + 2 * scales[1].log_slope(observed)) / observed.total
        before, after = (separations(fit.model).min(initial=np.inf) for fit in (plain, logged))
        self.loses_a_cutoff = after < min(before, _NESTED)
