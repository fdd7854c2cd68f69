"""Percentile-bootstrap intervals."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from xlgmm import progress
from xlgmm.mixture.arrays import Floats, Indexes
from xlgmm.mixture.em.condense import subsample
from xlgmm.mixture.em.converge import iterate
from xlgmm.mixture.em.newton import Linearization, parameter_count, settle
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.em.step import Stepper
from xlgmm.mixture.inference.cutoff import Rule, crossings
from xlgmm.mixture.model.batch import Batch, outer
from xlgmm.mixture.model.sample import Sample, whole_number
from xlgmm.mixture.search.growth import surprise
from xlgmm.mixture.search.solution import Solution
from xlgmm.mixture.search.survey import Survey

MOST_RESAMPLES = 100_000
_SUBSAMPLE = 6000
_MOST_LINEARIZED = 600  # parameters
_CELLS_AT_ONCE = 1 << 21
_MOST_STEPS, _STEPS_BEFORE_NEWTON = 600, 12


@dataclass(frozen=True, eq=False)
class Intervals:
    """95% intervals, low and high along the last axis; NaN where no resample gave a value.

    Weights are (k, 2), means and deviations (k, d, 2), each rule's cutoffs (k - 1, 2). A resample
    has `failed`, and is left out, if it lost a cluster.
    """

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
    """Refit the solution to rows drawn with replacement, each time starting from the solution."""
    resamples = whole_number(resamples, "The number of resamples", 1, MOST_RESAMPLES)
    random = np.random.default_rng(whole_number(seed, "The seed", 0))
    survey, model = Survey.of(sample), solution.model
    shape = survey.shape(model.covariance, model.scales is not None, solution.hard)
    step = Stepper(replace(shape, floors=solution.floors), solution.hard, rough=True)

    points, refit = _method(survey, step, model.batch, random)
    rows, size = round(points.total), parameter_count(model.batch)
    at_once = max(1, _CELLS_AT_ONCE // ((points.n + 8 * min(size, 200)) * min(size, 30)))
    lots = []
    for done in range(0, resamples, at_once):
        progress.report("Bootstrap", done, resamples)
        counts = random.multinomial(
            rows, points.masses / points.total, min(at_once, resamples - done)
        )
        lots.append(refit(points.recounted(counts.astype(float))))
    fits = Batch.joined(lots)
    lost = fits.weights * rows < np.minimum(0.5, model.weights * rows / 2)
    fits = fits[~(fits.invalid | lost.any(axis=1))]

    values = {str(rule): crossings(fits.sorted(), rule)[0] for rule in rules if model.d == 1}
    return Intervals(
        weights=_limits(fits.weights),
        means=_limits(fits.means),
        sds=_limits(fits.sds),
        cutoffs={name: _limits(found) for name, found in values.items()},
        without_cutoff={name: np.isnan(found).sum(axis=0) for name, found in values.items()},
        resamples=resamples,
        failed=resamples - len(fits),
    )


def _method(
    survey: Survey, step: Stepper, model: Batch, random: np.random.Generator
) -> tuple[Points, Callable[[Points], Batch]]:
    """The points to draw from, and what turns a lot of resamples of them into mixtures.

    Where a subsample stands in for the rows, resamples of the full size are drawn from it, as in
    the bag of little bootstraps.
    """
    points, size = survey.coarse, max(_SUBSAMPLE, 30 * model.k * model.d)
    if points.n > size:
        points = subsample(points, size, surprise(model, points), random)
        if parameter_count(model) <= _MOST_LINEARIZED and not step.hard:
            near = Linearization(replace(step, rough=False), survey.points, model)
            return points, partial(_extrapolated, step, near, model, step(points, model)[0])
    exact = points is survey.points
    centre = model if exact else _converged(step, points, model)
    return points, partial(_refitted, step, centre, model)


def _refitted(step: Stepper, centre: Batch, model: Batch, drawn: Points) -> Batch:
    return _recentred(_converged(step, drawn, _copies(centre, drawn)), centre, model)


def _extrapolated(
    step: Stepper, near: Linearization, model: Batch, undrawn: Batch, drawn: Points
) -> Batch:
    """One EM update for each resample, carried on to where EM on all the rows would take it."""
    changes = step(drawn, _copies(model, drawn))[0].vectors - undrawn.vectors
    return model.like(near.ends(changes[None], np.full((1, 1), 1e-7)))


def _copies(model: Batch, drawn: Points) -> Batch:
    return model[np.zeros(1 if drawn.counts is None else len(drawn.counts), dtype=np.intp)]


def _converged(step: Stepper, points: Points, starts: Batch) -> Batch:
    if step.hard:
        return iterate(step, points, starts, _MOST_STEPS).batch
    tolerance = 1e-3 / np.sqrt(points.total)  # sampling error shrinks with the root of n too
    return settle(step, points, starts, tolerance, _MOST_STEPS, _STEPS_BEFORE_NEWTON).batch


def _recentred(fits: Batch, centre: Batch, model: Batch) -> Batch:
    """Refits to stand-ins, moved by as much as the stand-ins' own optimum misses the data's."""
    stretch = model.sds / centre.sds
    weights = fits.weights * model.weights / np.where(centre.weights > 0, centre.weights, 1)
    return Batch(
        weights / weights.sum(axis=1, keepdims=True),
        model.means + (fits.means - centre.means) * stretch,
        fits.covariances * outer(stretch),
    )


def _limits(estimates: Floats) -> Floats:
    """The middle 95% (..., 2) of the estimates (b, ...) that exist; NaN where none does."""
    limits = np.full((*estimates.shape[1:], 2), np.nan)
    for place in np.ndindex(estimates.shape[1:]):
        column = estimates[:, *place]
        if (present := column[~np.isnan(column)]).size:
            limits[place] = np.percentile(present, [2.5, 97.5])
    return limits
