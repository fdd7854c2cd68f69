"""The bootstrap likelihood-ratio test of k clusters against k + 1 (McLachlan 1987).

The data and every sample drawn from the smaller mixture go through the very same short search. So
the test keeps its size, although that search may stop short of an optimum.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, takewhile
from typing import NamedTuple

import numpy as np

from xlgmm import progress
from xlgmm.mixture.arrays import Floats
from xlgmm.mixture.em.converge import Run, accelerate
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.em.step import Stepper
from xlgmm.mixture.inference.boundaries import share_beyond
from xlgmm.mixture.model.batch import Batch
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.model.ranges import Ranges
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.model.scale import places_of
from xlgmm.mixture.search.fitting import LARGEST_AUTOMATIC_K
from xlgmm.mixture.search.growth import splits
from xlgmm.mixture.search.search import Search
from xlgmm.mixture.search.solution import Solution
from xlgmm.mixture.search.spikes import resolvable
from xlgmm.mixture.search.survey import Survey

RESAMPLES, LEVEL = 999, 0.05
_CELLS_IN_A_DEVIATION, _EVEN_UP_TO, _REACH = 5, 3, 6  # the last two in deviations
_HEAT_STEPS, _FINAL_STEPS, _STEPS_TO_FINISH = 9, 30, 600
_TOLERANCE, _USUAL_N = 1e-4, 10_000
_AT_ONCE = 250


class SizeTest(NamedTuple):
    """`statistic` is twice the gain in log-likelihood from one cluster more than k."""

    k: int
    statistic: float
    p: float


def size_tests(solution: Solution, is_k_given: bool, seed: int) -> list[SizeTest]:
    """From k = 1 up to the solution's own, if that was given, or else until one is not rejected."""
    survey, model, tests = solution.survey, solution.model, []
    shape = survey.shape(model.covariance, model.scales is not None)
    search, step = Search(survey, shape, seed=seed), _ResolvingStepper(shape, rough=True)
    last = model.k if is_k_given else LARGEST_AUTOMATIC_K - 1
    for k in takewhile(lambda k: k <= last and k < survey.most_clusters(shape), count(1)):
        if k != model.k and not search.reaches(k):
            break
        start = model.batch if k == model.k else search.best(k)
        smaller = accelerate(step, survey.fine, start, 1e-7, _STEPS_TO_FINISH)
        tests.append(_test(survey, step, smaller, np.random.default_rng([seed, k])))
        if tests[-1].p > LEVEL and not is_k_given:
            break
    return tests


def size_kept(tests: list[SizeTest]) -> int:
    return next((test.k for test in tests if test.p > LEVEL), len(tests) + 1)


@dataclass(frozen=True)
class _ResolvingStepper(Stepper):
    """No cluster may shrink below what the points can resolve, where its likelihood has no end."""

    def __call__(self, points: Points, batch: Batch) -> tuple[Batch, Floats]:
        with np.errstate(all="ignore"):
            return super().__call__(points, resolvable(batch, points))


def _test(survey: Survey, step: Stepper, smaller: Run, random: np.random.Generator) -> SizeTest:
    model, gains = smaller.batch, list[float]()
    starts = splits(model, np.arange(model.k), step.shape, survey.units(step.shape))
    lots = _in_cells if model.d == 1 else _row_by_row
    for points in lots(survey, Mixture.from_batch(model, step.shape), random):
        progress.report(f"Testing k = {model.k} against {model.k + 1}", len(gains), RESAMPLES)
        less, more = (_best_of(step, points, batch) for batch in (model, starts))
        if not gains:
            larger = accelerate(step, survey.fine, more.batch[:1], 1e-7, _STEPS_TO_FINISH)
        gains += np.fmax(more.likelihoods - less.likelihoods, 0).tolist()
    as_large = sum(gain >= gains[0] for gain in gains)
    statistic = max(0.0, 2 * float(larger.likelihoods[0] - smaller.likelihoods[0]))
    return SizeTest(model.k, statistic, as_large / len(gains))


def _best_of(step: Stepper, points: Points, starts: Batch) -> Run:
    """For each row of the points' counts: every start a little way, and the best one further."""
    samples, each = 1 if points.counts is None else len(points.counts), len(starts)
    batch = starts[np.tile(np.arange(each), samples)]
    if each > 1:
        theirs = points.for_members(np.arange(samples).repeat(each))
        heat = accelerate(step, theirs, batch, _TOLERANCE, _HEAT_STEPS)
        best = heat.likelihoods.reshape(samples, each).argmax(axis=1)
        batch = heat.batch[np.arange(samples) * each + best]
    finer = max(1, (points.total / _USUAL_N) ** 0.5)  # with more rows, a smaller miss costs as much
    return accelerate(step, points, batch, _TOLERANCE / finer, int(_FINAL_STEPS * min(finer, 10)))


def _row_by_row(survey: Survey, model: Mixture, random: np.random.Generator) -> Iterator[Points]:
    """The data, and then each drawn sample."""
    yield survey.points
    for seed in random.integers(1 << 62, size=RESAMPLES, dtype=np.int64).tolist():
        yield Points(model.sample(round(survey.points.total), seed).T.copy())


def _in_cells(survey: Survey, model: Mixture, random: np.random.Generator) -> Iterator[Points]:
    """The same for one column, as counts in narrow cells, which cost the same at any n."""
    points = survey.points
    edges = np.r_[-np.inf, _cell_edges(survey.sample, points, model), np.inf]
    bounds = np.column_stack([edges[:-1], edges[1:]])
    places = points.x[0].copy()
    if points.ranges:  # a limit is shown on its own end, and belongs just beyond it
        places[points.exact :] += np.isinf(points.ranges.bounds) @ [-1e-9, 1e-9] * model.sds.min()
    cells = np.searchsorted(edges, places, side="right") - 1
    is_range = np.isin(np.arange(len(bounds)), cells[points.exact :]) | (not points.exact)
    order = np.argsort(is_range, kind="stable")
    ranges = Ranges(bounds[is_range]) if is_range.any() else None
    observed = np.bincount(cells, points.masses, len(bounds)).astype(float)
    binned = Points(places_of(bounds)[None, order], observed[None, order], ranges=ranges)
    yield binned
    chances = np.diff(share_beyond(model.batch, range(model.k), -1, edges[None])[0]).clip(0)
    chances = chances[order] / chances.sum()
    for done in range(0, RESAMPLES, _AT_ONCE):
        drawn = random.multinomial(round(points.total), chances, min(_AT_ONCE, RESAMPLES - done))
        yield replace(binned, counts=drawn.astype(float))


def _cell_edges(sample: Sample, points: Points, model: Mixture) -> Floats:
    """Even steps near each curve that widen far out. None parts the rows of a rounded value from
    its surroundings, or cuts a range."""
    means, sds, x = model.means, model.sds, points.x[0, : points.exact]
    edges = np.empty(0)
    if len(x):
        edges = _steps_along(
            model, min(x[0], (means - _REACH * sds).min()), max(x[-1], (means + _REACH * sds).max())
        )
        above = np.searchsorted(x, edges).clip(1, max(1, len(x) - 1)) % len(x)
        is_rounded = (points.masses[above - 1] > 1) & (points.masses[above] > 1)
        is_rounded &= (x[above - 1] < edges) & (edges <= x[above])
        edges = np.where(is_rounded, (x[above - 1] + x[above]) / 2, edges)
    return sample.distinct_ranges.cell_edges(edges)


def _steps_along(model: Mixture, first: float, last: float) -> Floats:
    places = [first]
    while (here := places[-1]) < last:
        widths = np.maximum(model.sds, np.abs(here - model.means) / _EVEN_UP_TO)
        places.append(max(here + widths.min() / _CELLS_IN_A_DEVIATION, np.nextafter(here, last)))
    return np.array(places)
