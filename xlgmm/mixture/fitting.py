"""Fitting a mixture: from the options to a solution."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from xlgmm.mixture.arrays import Floats
from xlgmm.mixture.converge import FIXED_POINT, accelerate, iterate
from xlgmm.mixture.em import Stepper
from xlgmm.mixture.model import Mixture
from xlgmm.mixture.sample import Sample
from xlgmm.mixture.search import best_start
from xlgmm.mixture.shapes import COVARIANCES
from xlgmm.mixture.starts import check_separable, given_start, labelled_start, named_start
from xlgmm.mixture.survey import Survey


@dataclass(frozen=True)
class Candidate:
    k: int
    covariance: str
    log_likelihood: float
    bic: float
    aic: float
    usable: bool


@dataclass(frozen=True, eq=False)
class Solution:
    model: Mixture
    log_likelihood: float
    bic: float
    aic: float
    converged: bool
    iterations: int
    floors: Floats
    start: Mixture
    hard: bool = False
    collapsed: tuple[int, ...] = ()
    warnings: list[str] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)


def fit_mixture(
    sample: Sample,
    k: int | str = "auto",
    covariance: str = "full",
    init: str | Mixture | ArrayLike = "auto",
    starts: int | None = None,
    iterations: int | None = None,
    seed: int = 0,
    hard: bool = False,
    standardize: bool = False,
) -> Solution:
    survey = Survey.of(sample)
    found = []
    for name in COVARIANCES[: 2 if sample.d == 1 else 4] if covariance == "auto" else [covariance]:
        shape = survey.shape(name, standardize)
        sizes = (
            range(1, max(1, min(9, survey.most_clusters(shape))) + 1) if k == "auto" else [int(k)]
        )
        for size in sizes if isinstance(init, str) else [1]:
            survey.check(size, shape)
            if isinstance(init, Mixture):
                start = given_start(sample, init, shape)
            elif not isinstance(init, str):
                start = labelled_start(survey, init, shape)
            elif init == "auto":
                start = best_start(survey, size, shape, starts, seed)
            else:
                start = named_start(survey, size, init, shape, seed)
            check_separable(start)
            step = Stepper(shape, hard)
            if iterations is None and not hard:
                run = accelerate(step, survey.points, start, FIXED_POINT, 1500)
            else:
                run = iterate(
                    step, survey.points, start, 1000 if iterations is None else iterations
                )
            model = Mixture.from_batch(run.batch.sorted(), shape)
            ll, p = float(run.likelihoods[0]), model.parameter_count
            collapsed = tuple(
                np.flatnonzero((model.sds <= 1.5 * shape.floors).any(axis=1)).tolist()
            )
            found.append(
                Solution(
                    model,
                    ll,
                    p * math.log(sample.total) - 2 * ll,
                    2 * p - 2 * ll,
                    bool(run.converged[0]),
                    run.steps,
                    shape.floors,
                    Mixture.from_batch(start, shape),
                    hard,
                    collapsed,
                    [f"Cluster {j + 1} has no spread of its own." for j in collapsed],
                )
            )
    rows = [
        Candidate(s.model.k, s.model.covariance, s.log_likelihood, s.bic, s.aic, not s.collapsed)
        for s in found
    ]
    return replace(min(found, key=lambda s: (bool(s.collapsed), s.bic)), candidates=rows)


def compare_k(sample: Sample, solution: Solution, seed: int = 0) -> list[Candidate]:
    if len(solution.candidates) > 1:
        return solution.candidates
    others = fit_mixture(sample, covariance=solution.model.covariance, seed=seed).candidates
    rows = [row for row in others if row.k != solution.model.k] + solution.candidates
    return sorted(rows, key=lambda row: row.k)
