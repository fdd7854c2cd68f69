"""Percentile-bootstrap intervals."""

from dataclasses import dataclass

import numpy as np

from xlgmm.mixture.arrays import Floats, Indexes
from xlgmm.mixture.condense import quadrature
from xlgmm.mixture.converge import accelerate
from xlgmm.mixture.cutoff import Rule, crossings
from xlgmm.mixture.em import Stepper
from xlgmm.mixture.points import Points
from xlgmm.mixture.sample import Sample
from xlgmm.mixture.solution import Solution


@dataclass(frozen=True, eq=False)
class Intervals:
    weights: Floats
    means: Floats
    sds: Floats
    cutoffs: dict[str, Floats]
    without_cutoff: dict[str, Indexes]
    resamples: int
    failed: int


def bootstrap(
    sample: Sample, solution: Solution, rules: list[Rule], resamples: int = 1000, seed: int = 0
) -> Intervals:
    points = Points.distinct(sample)
    if points.d == 1:
        points = quadrature(points, 256)
    random = np.random.default_rng(seed)
    counts = random.multinomial(round(points.total), points.masses / points.total, resamples)
    starts = solution.model.batch[np.zeros(resamples, dtype=np.intp)]
    step = Stepper(solution.model.shape(solution.floors), cancellation=1e8)
    run = accelerate(step, points.recounted(counts.astype(float)), starts, 1e-6, 300)
    fits = run.batch[np.isfinite(run.likelihoods)].sorted()
    values = {str(rule): crossings(fits, rule)[0] for rule in rules}
    return Intervals(
        _limits(fits.weights),
        _limits(fits.means),
        _limits(fits.sds),
        {name: _limits(found) for name, found in values.items()},
        {name: np.isnan(found).sum(axis=0) for name, found in values.items()},
        resamples,
        resamples - len(fits),
    )


def _limits(estimates: Floats) -> Floats:
    """The middle 95% (..., 2) of the estimates (b, ...) that exist; NaN where none does."""
    limits = np.full((*estimates.shape[1:], 2), np.nan)
    for place in np.ndindex(estimates.shape[1:]):
        column = estimates[:, *place]
        if (present := column[~np.isnan(column)]).size:
            limits[place] = np.percentile(present, [2.5, 97.5])
    return limits
