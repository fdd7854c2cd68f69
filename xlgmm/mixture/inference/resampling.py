"""Percentile-bootstrap intervals."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from xlgmm import progress
from xlgmm.mixture.arrays import Flags, Floats, Indexes
from xlgmm.mixture.em.condense import subsample
from xlgmm.mixture.em.converge import iterate
from xlgmm.mixture.em.newton import Linearization, parameter_count, settle
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.em.step import Stepper
from xlgmm.mixture.inference.boundaries import boundaries, cutoffs_of
from xlgmm.mixture.inference.rule import Rule
from xlgmm.mixture.model.batch import Batch, outer
from xlgmm.mixture.model.population import Population
from xlgmm.mixture.model.sample import whole_number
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

    Weights are (clusters, 2) and (classes, 2), the curves' means and deviations (curves, d, 2),
    and each rule's cutoffs (classes - 1, 2), on the scale of the fit. A resample has `failed`,
    and is left out, if it lost a cluster.
    """

    weights: Floats
    class_weights: Floats
    means: Floats
    sds: Floats
    cutoffs: dict[str, Floats]
    without_cutoff: dict[str, Indexes]
    resamples: int
    failed: int


def bootstrap(
    solution: Solution,
    rules: list[Rule],
    resamples: int = 1000,
    seed: int = 0,
    population: Population | None = None,
) -> Intervals:
    """Refit the solution to rows drawn with replacement, each time starting from the solution.

    The `population` gives its curves' piles and classes, if there are any.
    """
    population = population or Population(solution.model)
    resamples = whole_number(resamples, "The number of resamples", 1, MOST_RESAMPLES)
    random = np.random.default_rng(whole_number(seed, "The seed", 0))
    survey, model = solution.survey, solution.model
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

    rules = rules if model.d == 1 else []
    weights = _with_piles(population, fits.weights, rows, random)
    class_weights = population.by_class(weights).copy()
    values = {str(rule): np.empty((len(fits), len(population.classes) - 1)) for rule in rules}
    for members, alike in _regrouped(population, in_order := fits.sorted()):
        if alike.noun == "class":
            shares = weights[members][:, population.curve_places].sum(axis=1, keepdims=True)
            piled = weights[members][:, list(population.pile_places)]
            own = alike.by_cluster(shares * in_order.weights[members], piled)
            class_weights[members] = alike.by_class(own)
        for rule in rules:
            values[str(rule)][members] = cutoffs_of(alike, in_order[members], rule)
    of_curves = [not boundary.pile for boundary in boundaries(population)] if rules else []
    return Intervals(
        weights=_limits(weights),
        class_weights=_limits(class_weights),
        means=_limits(fits.means),
        sds=_limits(fits.sds),
        cutoffs={name: _limits(found) for name, found in values.items()},
        without_cutoff={name: np.isnan(x).sum(axis=0) * of_curves for name, x in values.items()},
        resamples=resamples,
        failed=resamples - len(fits),
    )


def _regrouped(population: Population, fits: Batch) -> Iterator[tuple[Flags, Population]]:
    """The resamples, by how their curves fall into classes: a curve may drift across a gap."""
    ends = np.cumsum(population.joined, dtype=np.intp)[:-1]
    means = population.curves.means[:, 0]
    below = (fits.means[..., :1] < (means[ends - 1] + means[ends]) / 2).sum(axis=1)
    joined = np.diff(below, prepend=0, append=fits.k)
    if population.noun == "cluster" or not len(ends):
        yield np.ones(len(fits), dtype=bool), population
        return
    joined[(joined == 0).any(axis=1)] = population.joined
    for pattern in np.unique(joined, axis=0):
        yield (joined == pattern).all(axis=1), replace(population, joined=tuple(pattern.tolist()))


def _with_piles(
    population: Population, weights: Floats, rows: int, random: np.random.Generator
) -> Floats:
    """Every cluster's weight (b, k), from the curves' own and a draw of the piles' shares."""
    if not population.piles:
        return weights
    shares = [population.share_of_curves, *(p.weight for p in population.pile_places.values())]
    total = round(rows / shares[0])
    drawn = random.multinomial(total, shares, len(weights)) / total
    return population.by_cluster(weights * drawn[:, :1], drawn[:, 1:])


def _method(
    survey: Survey, step: Stepper, model: Batch, random: np.random.Generator
) -> tuple[Points, Callable[[Points], Batch]]:
    """The points to draw from, and what turns a lot of resamples of them into mixtures.

    Where a subsample stands in for the rows, resamples of the full size are drawn from it, as in
    the bag of little bootstraps.
    """
    points, size = survey.coarse, max(_SUBSAMPLE, 30 * model.k * model.d)
    if points.n > size and model.d > 1:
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
