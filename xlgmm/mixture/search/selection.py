"""Scoring fits of different sizes and shapes, and presenting the best as a solution."""

import math
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.mixture.em.converge import Run
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.em.priors import Priors
from xlgmm.mixture.em.step import Stepper
from xlgmm.mixture.model.batch import Batch, normalize
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.search.solution import Candidate, Solution
from xlgmm.mixture.search.spikes import judge
from xlgmm.mixture.search.survey import Survey

_SAME_BIC = 1e-6


@dataclass(frozen=True)
class Entry:
    """One size and shape, run far enough to be compared with the others."""

    step: Stepper
    start: Batch
    run: Run
    row: Candidate
    fair_bic: float  # without what collapse, rounding and a lack of rows lend to the likelihood
    doubtful: tuple[int, ...]

    @classmethod
    def scored(cls, survey: Survey, step: Stepper, start: Batch, run: Run) -> "Entry":
        run, soft = run.sorted(), Stepper(step.shape)
        if step.hard:
            run = replace(run, likelihoods=soft(survey.points, run.batch)[1])
        k, likelihood = run.batch.k, float(run.likelihoods[0])
        if not math.isfinite(likelihood):
            raise XlgmmError(f"EM broke down from this start with k = {k}. Use another start.")
        count = step.shape.parameter_count(k)
        bic, aic = count * math.log(survey.sample.total) - 2 * likelihood, 2 * (count - likelihood)
        in_cells = survey.fine.source is not None
        judged = replace(run, likelihoods=soft(survey.fine, run.batch)[1]) if in_cells else run
        verdict = judge(replace(soft, rough=True), survey.fine, judged)
        icl = bic + 2 * ambiguity(run.batch, survey.points if in_cells else survey.fine)
        row = Candidate(k, step.shape.name, likelihood, bic, aic, icl, not verdict.spikes.any())
        fair_bic = bic + 2 * float(judged.likelihoods[0] - (verdict.merits[0] - verdict.luck[0]))
        if step.shape.shared and step.shape.correlated:
            fair_bic += _small_sample_penalty(survey.sample.total, k, run.batch.d)
        return cls(step, start, run, row, fair_bic, tuple(verdict.doubts[0].nonzero()[0].tolist()))


@np.errstate(all="ignore")
def ambiguity(model: Batch, points: Points) -> float:
    """Minus the log of the probability that every row belongs to its likeliest cluster."""
    priors, total = Priors.of(points, model), 0.0
    blocks = [block for _, block, _ in points.blocks(1, model.k * model.d, 0)]
    joints = ((block, model.log_joint(points.x[:, block])) for block in blocks)
    ranged = []
    if points.ranges:
        joint = points.ranges.under(model.means, model.sds)[0] + np.log(model.weights)[..., None]
        ranged = [(slice(points.exact, None), joint)]
    for block, joint in chain(joints, ranged):
        if (offsets := priors.offsets(slice(None), block)) is not None:
            joint += offsets
        normalize(joint)
        total -= np.log(joint[0].max(axis=0)) @ points.masses[block]
    return float(total)


def _small_sample_penalty(n: float, k: int, d: int) -> float:
    """What k means and one shared matrix gain by chance on few rows, beyond what AIC allows for.

    No cluster of such a mixture is narrower than another, so none is ever judged a spike. This
    correction, that of AICc for a multivariate regression, vanishes as n grows.
    """
    return (2 * k * d + d * (d + 1)) * (k + d + 1) / max(n - k - d - 1, 0.5)


def winner(entries: list[Entry]) -> int:
    """The index of the usable entry of lowest BIC; of two that only rounding parts, the earlier."""
    usable = [i for i, entry in enumerate(entries) if entry.row.usable] or range(len(entries))
    lowest = min(entries[i].fair_bic for i in usable)
    return next(i for i in usable if entries[i].fair_bic <= lowest + _SAME_BIC)


def table(entries: list[Entry]) -> list[Candidate]:
    """The entries' rows. One whose lead in BIC over the winner is not fair is not usable."""
    lowest = entries[winner(entries)].row.bic - _SAME_BIC
    return [replace(e.row, usable=e.row.usable and e.row.bic >= lowest) for e in entries]


def solution_of(survey: Survey, entries: list[Entry]) -> Solution:
    entry = entries[winner(entries)]
    shape, run = entry.step.shape, entry.run
    return Solution(
        model=Mixture.from_batch(run.batch, shape),
        log_likelihood=entry.row.log_likelihood,
        bic=entry.row.bic,
        aic=entry.row.aic,
        icl=entry.row.icl,
        converged=bool(run.converged[0]),
        iterations=run.steps,
        floors=shape.floors,
        start=Mixture.from_batch(entry.start, shape),
        parameter_count=shape.parameter_count(entry.row.k),
        survey=survey,
        hard=entry.step.hard,
        collapsed=tuple(np.flatnonzero(shape.at_floor(run.batch)[0]).tolist()),
        spikes=entry.doubtful,
        candidates=table(entries),
    )
