"""One set of curves for rows in strata, found from the fit to all of them pooled."""

import math
from dataclasses import replace

import numpy as np

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Flags, Floats, Indexes
from xlgmm.mixture.em.condense import quadrature_in_strata
from xlgmm.mixture.em.converge import COMPARABLE, FIXED_POINT, accelerate, iterate
from xlgmm.mixture.em.newton import settle
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.em.step import Stepper
from xlgmm.mixture.model.batch import Batch, normalize
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.model.strata import Freedom
from xlgmm.mixture.search.selection import ambiguity
from xlgmm.mixture.search.solution import Solution
from xlgmm.mixture.search.spikes import judge
from xlgmm.mixture.search.starts import seeded_starts
from xlgmm.mixture.search.survey import Survey

_OTHER_STARTS, _STAND_INS = 12, 2048
_STEPS_TO_COMPARE, _STEPS_BEFORE_NEWTON, _STEPS_TO_CONVERGE = 90, 60, 6000
_SAME_OPTIMUM = 1e-3  # in log-likelihood


def fit_strata(
    pooled: Solution,
    sample: Sample,
    freedom: Freedom,
    *,
    searches: bool,
    iterations: int | None = None,
    seed: int = 0,
) -> Solution:
    """The `freedom` is that of the pooled fit's curves, in their order.

    If it `searches`, other starts compete with the pooled fit: groups and labels can show curves
    that the pooled values hide. `iterations` asks for plain EM from the pooled fit's own start.
    """
    progress.report("Fitting each group's weights")
    survey = pooled.survey if sample.n == pooled.survey.sample.n else Survey.of(sample, True)
    model, points = pooled.model, Points.in_strata(sample, freedom)
    step = Stepper(survey.shape(model.covariance, model.scales is not None))
    start = with_priors((model if iterations is None else pooled.start).batch, freedom.allowed)
    if iterations is not None:
        run = iterate(step, points, start, iterations)
    else:
        few = quadrature_in_strata(points, _STAND_INS)
        batch = _best_start(survey, step, few, start, seed) if searches and model.k > 1 else start
        for stage in dict.fromkeys([few, points]):
            run = settle(step, stage, batch, FIXED_POINT, _STEPS_TO_CONVERGE, _STEPS_BEFORE_NEWTON)
            batch = run.batch
    if not math.isfinite(likelihood := float(run.likelihoods[0])):
        raise XlgmmError("EM broke down with these groups or known samples. Use a smaller k.")

    assert sample.strata
    is_present = sample.strata.totals(sample.masses) > 0
    own_weights = freedom.weight_count(is_present)
    count = step.shape.parameter_count(model.k) - (model.k - 1) + own_weights
    bic, found = count * math.log(sample.total) - 2 * likelihood, run.batch.sorted()

    def mixture(batch: Batch) -> Mixture:
        return replace(Mixture.from_batch(batch, step.shape), classes=freedom.classes)

    return replace(
        pooled,
        model=mixture(run.batch).sorted(),
        log_likelihood=likelihood,
        bic=bic,
        aic=2 * (count - likelihood),
        icl=bic + 2 * ambiguity(run.batch, points),
        converged=bool(run.converged[0]),
        iterations=run.steps,
        floors=step.shape.floors,
        start=mixture(start),
        parameter_count=count,
        survey=replace(survey, sample=sample),
        collapsed=tuple(np.flatnonzero(step.shape.at_floor(found)[0]).tolist()),
        spikes=() if sample.is_known.any() else pooled.spikes,
    )


def with_priors(batch: Batch, allowed: Flags) -> Batch:
    """Each stratum with the mixture's own weights, as far as it is allowed them."""
    priors = batch.weights[..., None] * allowed
    return replace(batch, priors=priors / priors.sum(axis=1, keepdims=True))


def matched(affinities: Floats) -> Indexes:
    """A different column for each row, the closest pairs first."""
    left, columns = affinities.copy(), np.empty(len(affinities), dtype=np.intp)
    for _ in columns:
        row, column = np.unravel_index(left.argmax(), left.shape)
        columns[row], left[row], left[:, column] = column, -np.inf, -np.inf
    return columns


def _best_start(survey: Survey, step: Stepper, points: Points, first: Batch, seed: int) -> Batch:
    assert points.freedom
    random, rough = np.random.default_rng(seed), replace(step, rough=True)
    units = survey.units(step.shape)
    seeded = seeded_starts(survey.coarse, first.k, _OTHER_STARTS, step.shape, units, random)
    seeded = _facing_labels(seeded[seeded.weights.all(axis=1) & ~seeded.invalid], points)
    starts = Batch.joined([first, with_priors(seeded, points.freedom.allowed)])
    run = accelerate(rough, points, starts, COMPARABLE, _STEPS_TO_COMPARE)
    run = run[np.isfinite(run.likelihoods)]
    if not len(run.batch):
        return first
    # What narrow clusters lend to the pooled likelihood, they lend to this one too.
    assert points.strata and run.batch.priors is not None
    weights = run.batch.priors @ points.strata.totals(points.masses) / points.total
    together = accelerate(
        rough, survey.fine, replace(run.batch, weights=weights, priors=None), 1, 0
    )
    lent = together.likelihoods - judge(rough, survey.fine, together, for_ranking=True).scores
    scores = run.likelihoods - np.nan_to_num(lent)
    return run.batch[np.array([(scores >= scores.max() - _SAME_OPTIMUM).argmax()])]


def _facing_labels(starts: Batch, points: Points) -> Batch:
    """With each start's clusters in such an order that known samples are allowed their own."""
    assert points.strata and points.freedom
    held = np.flatnonzero(~points.freedom.allowed.all(axis=0))
    homes = points.freedom.allowed[:, held].argmax(axis=0)
    order = np.empty(starts.weights.shape, np.intp)
    members = (points.strata.codes[:, None] == held) * points.masses[:, None]
    shares = starts.log_joint(points.x) - np.log(starts.weights)[..., None]
    normalize(shares)
    for own, affinities in zip(order, shares @ members / (members.sum(axis=0) + 1), strict=True):
        own[homes] = matched(affinities.T)
        own[np.setdiff1d(range(starts.k), homes)] = np.setdiff1d(range(starts.k), own[homes])
    return starts.clusters(order)
