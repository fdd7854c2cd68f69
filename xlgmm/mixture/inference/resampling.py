"""Percentile-bootstrap intervals."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from xlgmm import progress
from xlgmm.mixture.arrays import Flags, Floats, Indexes
from xlgmm.mixture.em.condense import quadrature_in_strata, subsample
from xlgmm.mixture.em.converge import accelerate, iterate
from xlgmm.mixture.em.newton import Linearization, parameter_count, settle
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.em.step import Stepper
from xlgmm.mixture.inference.boundaries import boundaries, cutoffs_of
from xlgmm.mixture.inference.proportions import wilson
from xlgmm.mixture.inference.rule import Rule
from xlgmm.mixture.model.batch import Batch, outer
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.model.population import Population
from xlgmm.mixture.model.sample import whole_number
from xlgmm.mixture.search.growth import surprise
from xlgmm.mixture.search.solution import Solution
from xlgmm.mixture.search.survey import Survey

MOST_RESAMPLES = 100_000
_SUBSAMPLE, _STAND_INS_FOR_STRATA = 6000, 512
_MOST_LINEARIZED = 600  # parameters
_CELLS_AT_ONCE = 1 << 21
_MOST_STEPS, _STEPS_BEFORE_NEWTON = 600, 12


@dataclass(frozen=True, eq=False)
class Intervals:
    """95% intervals, low and high along the last axis; NaN where no resample gave a value.

    Weights are (clusters, 2) and (classes, 2), the curves' means and deviations (curves, d, 2),
    and each rule's cutoffs (classes - 1, 2), on the scale of the fit. A resample has `failed`,
    and is left out, if it lost a cluster. Rows in strata also give each group's weights.
    """

    weights: Floats
    class_weights: Floats
    means: Floats
    sds: Floats
    cutoffs: dict[str, Floats]
    without_cutoff: dict[str, Indexes]
    resamples: int
    failed: int
    group_weights: Floats
    group_class_weights: Floats

    def of_group(self, group: int) -> "Intervals":
        own = self.group_weights[group], self.group_class_weights[group]
        return replace(self, weights=own[0], class_weights=own[1])


def bootstrap(
    solution: Solution,
    rules: list[Rule],
    resamples: int = 1000,
    seed: int = 0,
    population: Population | None = None,
    sizes: Floats | None = None,
) -> Intervals:
    """Refit the solution to rows drawn with replacement, each time starting from the solution.

    The `population` gives its curves' piles and classes, if there are any. Rows in strata are
    drawn within them, and `sizes` (groups, clusters) has how many each group has in each cluster.
    """
    population = population or Population(solution.model)
    resamples = whole_number(resamples, "The number of resamples", 1, MOST_RESAMPLES)
    random = np.random.default_rng(whole_number(seed, "The seed", 0))
    survey, model = solution.survey, solution.model
    shape = survey.shape(model.covariance, model.scales is not None, solution.hard)
    step = Stepper(replace(shape, floors=solution.floors), solution.hard, rough=True)

    points, refit = _method(survey, step, model, random)
    rows, size = round(points.total), parameter_count(model.batch)
    at_once = max(1, _CELLS_AT_ONCE // ((points.n + 8 * min(size, 200)) * min(size, 30)))
    lots = []
    for done in range(0, resamples, at_once):
        progress.report("Bootstrap", done, resamples)
        lots.append(refit(_drawn(points, min(at_once, resamples - done), random)))
    fits = Batch.joined(lots)
    held, before = (_sizes(batch, points) for batch in (fits, model.batch))
    fits = fits[~(fits.invalid | (held < np.minimum(0.5, before / 2)).any(axis=1))]

    rules = rules if model.d == 1 else []
    # The first row of each table is for all the unknown rows, and any others for the groups.
    whole = population.weights[None] * rows / population.share_of_curves
    sizes = whole if sizes is None else np.vstack([sizes.sum(axis=0), sizes])
    of_curves, of_piles = _shares_with_piles(population, sizes, len(fits), random)
    weights = population.by_cluster(of_curves * _tables(fits, len(sizes)), of_piles)
    class_weights = population.by_class(weights).copy()
    values = {str(rule): np.empty((len(fits), len(population.classes) - 1)) for rule in rules}
    # In strata a curve stays in its class, wherever it drifts.
    in_order = fits if points.strata and population.noun == "class" else fits.sorted()
    for members, alike in _regrouped(population, in_order):
        if alike.noun == "class":
            own = of_curves[members] * _tables(in_order[members], len(sizes))
            class_weights[members] = alike.by_class(alike.by_cluster(own, of_piles[members]))
        for rule in rules:
            values[str(rule)][members] = cutoffs_of(alike, in_order[members], rule)
    has_curves = [not boundary.pile for boundary in boundaries(population)] if rules else []
    ends, class_ends = _limits(weights), _limits(class_weights)
    if points.strata:
        ends, class_ends = _widened(ends, sizes), _widened(class_ends, population.by_class(sizes))
    return Intervals(
        weights=ends[0],
        class_weights=class_ends[0],
        group_weights=ends[1:],
        group_class_weights=class_ends[1:],
        means=_limits(fits.means),
        sds=_limits(fits.sds),
        cutoffs={name: _limits(found) for name, found in values.items()},
        without_cutoff={name: np.isnan(x).sum(axis=0) * has_curves for name, x in values.items()},
        resamples=resamples,
        failed=resamples - len(fits),
    )


def _regrouped(population: Population, fits: Batch) -> Iterator[tuple[Flags, Population]]:
    """The resamples, by how their curves fall into classes: a curve may drift across a gap."""
    ends = np.cumsum(population.joined, dtype=np.intp)[:-1]
    means = population.curves.means[:, 0]
    below = (fits.means[..., :1] < (means[ends - 1] + means[ends]) / 2).sum(axis=1)
    joined = np.diff(below, prepend=0, append=fits.k)
    if population.noun == "cluster" or not len(ends) or fits.priors is not None:
        yield np.ones(len(fits), dtype=bool), population
        return
    joined[(joined == 0).any(axis=1)] = population.joined
    for pattern in np.unique(joined, axis=0):
        yield (joined == pattern).all(axis=1), replace(population, joined=tuple(pattern.tolist()))


def _drawn(points: Points, resamples: int, random: np.random.Generator) -> Points:
    """Each stratum keeps its size."""
    codes = points.strata.codes if points.strata else np.zeros(points.n, dtype=np.intp)
    counts = np.empty((resamples, points.n))
    for code in np.unique(codes):
        masses = points.masses[own := codes == code]
        counts[:, own] = random.multinomial(round(masses.sum()), masses / masses.sum(), resamples)
    return points.recounted(counts)


def _sizes(fits: Batch, points: Points) -> Floats:
    """How many rows (b, k) each curve holds."""
    if fits.priors is None or points.strata is None:
        return fits.weights * points.total
    return fits.priors @ points.strata.totals(points.masses)


def _tables(fits: Batch, rows: int) -> Floats:
    """The curves' weights (b, rows, k): overall, and then in each group."""
    own = [] if fits.priors is None else [fits.priors.mT[:, : rows - 1]]
    return np.concatenate([fits.weights[:, None], *own], axis=1)


def _shares_with_piles(
    population: Population, sizes: Floats, resamples: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """For each row of sizes, draws of the curves' share (b, rows, 1) and of the piles'."""
    parts = population.pile_sizes(sizes)
    totals = np.maximum(parts.sum(axis=1).round(), 1).astype(np.int64)
    shares = parts / parts.sum(axis=1, keepdims=True)
    drawn = random.multinomial(totals, shares, (resamples, len(sizes))) / totals[:, None]
    return drawn[..., :1], drawn[..., 1:]


def _widened(ends: Floats, sizes: Floats) -> Floats:
    """No narrower than if every row's class were known. Every resample of a small group with no
    positive row has none, which would leave its interval no width."""
    low, high = wilson(sizes, sizes.sum(axis=1, keepdims=True))
    return np.stack([np.fmin(ends[..., 0], low), np.fmax(ends[..., 1], high)], axis=-1)


def _method(
    survey: Survey, step: Stepper, mixture: Mixture, random: np.random.Generator
) -> tuple[Points, Callable[[Points], Batch]]:
    """The points to draw from, and what turns a lot of resamples of them into mixtures.

    Where a subsample stands in for the rows, resamples of the full size are drawn from it, as in
    the bag of little bootstraps.
    """
    model = mixture.batch
    points, size = survey.coarse, max(_SUBSAMPLE, 30 * model.k * model.d)
    if mixture.freedom:
        every = Points.in_strata(survey.sample, mixture.freedom)
        points = quadrature_in_strata(every, _STAND_INS_FOR_STRATA)
    elif points.n > size and model.d > 1:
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
    if points.strata:  # Newton's method would take a step for each group's every weight
        return accelerate(step, points, starts, 10 * tolerance, _MOST_STEPS // 2).batch
    return settle(step, points, starts, tolerance, _MOST_STEPS, _STEPS_BEFORE_NEWTON).batch


def _recentred(fits: Batch, centre: Batch, model: Batch) -> Batch:
    """Refits to stand-ins, moved by as much as the stand-ins' own optimum misses the data's."""
    stretch = model.sds / centre.sds
    weights = fits.weights
    if fits.priors is None:
        weights = weights * model.weights / np.where(centre.weights > 0, centre.weights, 1)
    return Batch(
        weights / weights.sum(axis=1, keepdims=True),
        model.means + (fits.means - centre.means) * stretch,
        fits.covariances * outer(stretch),
        fits.priors,
    )


def _limits(estimates: Floats) -> Floats:
    """The middle 95% (..., 2) of the estimates (b, ...) that exist; NaN where none does."""
    limits = np.full((*estimates.shape[1:], 2), np.nan)
    for place in np.ndindex(estimates.shape[1:]):
        column = estimates[:, *place]
        if (present := column[~np.isnan(column)]).size:
            limits[place] = np.percentile(present, [2.5, 97.5])
    return limits
