"""Fits on the other scale, and with the other kind of spread, on the same BIC as the one made."""

from dataclasses import replace

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.mixture.defaults.scales import can_be_logged
from xlgmm.mixture.em.converge import accelerate
from xlgmm.mixture.em.step import Stepper, em_step
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.model.scale import LogScale, Scale
from xlgmm.mixture.model.shapes import Shape
from xlgmm.mixture.search.selection import Entry
from xlgmm.mixture.search.solution import NEGLIGIBLE_BIC, Candidate, Solution
from xlgmm.mixture.search.starts import partition_starts
from xlgmm.mixture.search.survey import Survey

_STEPS = 21


def rivals(observed: Sample, scale: Scale, solution: Solution, sizes: range) -> list[Candidate]:
    """Rough fits to one column, of each size, for each scale and spread that was not searched."""
    searched = {row.covariance == "tied" for row in solution.candidates}
    rows = _rows(solution.survey, [tied for tied in (False, True) if tied not in searched], sizes)
    rows = [replace(row, log=scale.log) for row in rows]
    if not can_be_logged(observed):
        return rows
    try:
        logs = scale if isinstance(scale, LogScale) else LogScale.for_values(observed)
        other, alike = Scale() if scale.log else logs, logs.censored(observed)
        survey = Survey.of(other.applied(alike), solution.survey.ties is not None)
    except XlgmmError:
        return rows
    change = other.log_slope(observed) - scale.log_slope(observed)
    if alike is not observed and not scale.log:  # the fit made knew more about those rows
        change += solution.log_likelihood - em_step(alike, solution.model)[1]
    return rows + [
        replace(row.shifted(change), log=other.log) for row in _rows(survey, [False, True], sizes)
    ]


def _rows(survey: Survey, ties: list[bool], sizes: range) -> list[Candidate]:
    rows = []
    for tied in ties:
        shape = survey.shape("tied" if tied else "full")
        # One cluster has no other to share its spread with.
        feasible = [k for k in sizes if tied < k <= survey.most_clusters(shape)]
        entries = [entry for k in feasible if (entry := _entry(survey, shape, k))]
        rows += [replace(e.row, usable=e.row.usable and _is_fair(e)) for e in entries]
    return rows


def _is_fair(entry: Entry) -> bool:
    """Whether it owes next to nothing to collapse or rounding."""
    return entry.fair_bic - entry.row.bic < NEGLIGIBLE_BIC


def _entry(survey: Survey, shape: Shape, k: int) -> Entry | None:
    """The best of three starts: slices of equal width, of equal count, and between the two."""
    points, step = survey.coarse, Stepper(shape, rough=True)
    x = points.x[0]
    by_count = (x[:, None] > x) @ points.masses / points.total
    by_width = (x - x.min()) / np.ptp(x)
    places = np.array([by_width, by_count, (by_width + by_count) / 2])
    starts = partition_starts(points, np.minimum(places * k, k - 1).astype(np.intp), k, shape)
    run = accelerate(step, points, starts, 1e-3, _STEPS)
    scores = np.where(run.batch.weights.all(axis=1), run.likelihoods, -np.inf)
    if not np.isfinite(scores.max()):
        return None
    best = run.batch[np.array([scores.argmax()])]
    return Entry.scored(survey, step, best, accelerate(step, survey.fine, best, 1e-3, 0))
