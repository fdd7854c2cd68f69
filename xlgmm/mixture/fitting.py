"""Fitting a mixture: from the options to a solution."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from xlgmm.errors import XlgmmError
from xlgmm.mixture.batch import Batch
from xlgmm.mixture.converge import FIXED_POINT, Run, iterate, settle
from xlgmm.mixture.em import Stepper
from xlgmm.mixture.model import Mixture
from xlgmm.mixture.sample import Sample, whole_number
from xlgmm.mixture.search import DEFAULT_STARTS, Search
from xlgmm.mixture.shapes import COVARIANCES, Shape
from xlgmm.mixture.solution import Candidate, Solution, describe
from xlgmm.mixture.spikes import judge
from xlgmm.mixture.starts import check_separable, given_start, labelled_start, named_start
from xlgmm.mixture.survey import MOST_CLUSTERS, Survey

LARGEST_AUTOMATIC_K = 9
MOST_STARTS = 1000
MOST_ITERATIONS = 100_000
_STEPS_TO_COMPARE = 30
_STEPS_TO_CONVERGE = 3000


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
    """The best mixture for the sample, by BIC where k or the covariance is "auto".

    `init` is "auto", a start's name, a mixture, or a label for each row. `starts` is the number
    of random starts. `iterations` asks for at most that many plain EM updates from the start.
    """
    if starts is not None:
        starts = whole_number(starts, "The number of starts", 1, MOST_STARTS)
    if iterations is not None:
        iterations = whole_number(iterations, "The number of iterations", 0, MOST_ITERATIONS)
    size = None if k == "auto" else whole_number(k, "k", 1, MOST_CLUSTERS)
    survey = Survey.of(sample)
    names = COVARIANCES[: 2 if sample.d == 1 else None] if covariance == "auto" else [covariance]
    shapes = [survey.shape(name, standardize, hard) for name in names]
    plan = _Plan(survey, init, starts, iterations, whole_number(seed, "The seed", 0), hard)
    return plan.choose(
        [fit for shape in plan.feasible(shapes, size) for fit in plan.fits(shape, size)]
    )


def compare_k(sample: Sample, solution: Solution, seed: int = 0) -> list[Candidate]:
    """The solution's candidates, with the sizes around its k added if it tried no others."""
    model, rows = solution.model, solution.candidates
    if len({row.k for row in rows}) > 1:
        return rows
    survey = Survey.of(sample)
    shape = survey.shape(model.covariance, model.scales is not None, solution.hard)
    plan = _Plan(survey, "auto", None, None, seed, solution.hard)
    largest = min(max(model.k + 2, 5), survey.most_clusters(shape))
    others = plan.searched(shape, [k for k in range(1, largest + 1) if k != model.k])
    return sorted(rows + _candidates(others), key=lambda row: row.k)


@dataclass(frozen=True)
class _Fit:
    """One size and shape, run far enough on all the rows to be compared with the others."""

    shape: Shape
    start: Batch
    run: Run
    row: Candidate
    fair_bic: float  # without what collapsed clusters lend to the likelihood
    spikes: tuple[int, ...]


@dataclass(frozen=True)
class _Plan:
    survey: Survey
    init: str | Mixture | ArrayLike
    starts: int | None
    iterations: int | None
    seed: int
    hard: bool

    def feasible(self, shapes: list[Shape], k: int | None) -> list[Shape]:
        """The shapes for which there are rows enough; if none, the first, to be refused."""
        return [s for s in shapes if self.survey.most_clusters(s) >= (k or 1)] or shapes[:1]

    def fits(self, shape: Shape, k: int | None) -> list[_Fit]:
        survey, init = self.survey, self.init
        if not isinstance(init, str):
            start = (
                given_start(survey.sample, init, shape)
                if isinstance(init, Mixture)
                else labelled_start(survey, init, shape)
            )
            if k not in (None, start.k):
                raise XlgmmError(f"The start has {start.k} clusters and k is {k}. Make them agree.")
            survey.check(start.k, shape)
            check_separable(start)
            return [self._fit(shape, start)]
        survey.check(k or 1, shape)
        sizes = (
            [k] if k else list(range(1, min(LARGEST_AUTOMATIC_K, survey.most_clusters(shape)) + 1))
        )
        if init == "auto":
            return self.searched(shape, sizes)
        if init == "kmeans++" and (self.starts or 1) > 1:
            return [self._fit(shape, self._search(shape).best_seeded(size)) for size in sizes]
        starts = [named_start(survey, size, init, shape, self.seed) for size in sizes]
        if k:
            check_separable(starts[0])
        return [self._fit(shape, start) for start in starts]

    def searched(self, shape: Shape, sizes: list[int]) -> list[_Fit]:
        search = self._search(shape)
        return [self._fit(shape, search.best(size)) for size in sizes]

    def choose(self, fits: list[_Fit]) -> Solution:
        """Finish the best fit. Should it then prove worse than another, finish that one."""
        finished: set[int] = set()
        while (index := _best(fits)) not in finished:
            finished.add(index)
            fits[index] = self._finished(fits[index])
        fit = fits[index]
        model = Mixture.from_batch(fit.run.batch.sorted(), fit.shape)
        solution = Solution(
            model=model,
            log_likelihood=fit.row.log_likelihood,
            bic=fit.row.bic,
            aic=fit.row.aic,
            converged=bool(fit.run.converged[0]),
            iterations=fit.run.steps,
            floors=fit.shape.floors,
            start=Mixture.from_batch(fit.start, fit.shape),
            hard=self.hard,
            collapsed=tuple(np.flatnonzero(fit.shape.at_floor(model.batch)[0]).tolist()),
            candidates=_candidates(fits),
        )
        return replace(solution, warnings=describe(solution, self.survey, fit.spikes))

    def _search(self, shape: Shape) -> Search:
        return Search(self.survey, shape, self.starts or DEFAULT_STARTS, self.seed, self.hard)

    def _fit(self, shape: Shape, start: Batch) -> _Fit:
        step, survey = Stepper(shape, self.hard), self.survey
        if self.iterations is not None or self.hard:
            most = _STEPS_TO_CONVERGE if self.iterations is None else self.iterations
            return self._assessed(shape, start, iterate(step, survey.points, start, most))
        run = settle(
            step, survey.fine, start, 1e-6, _STEPS_TO_COMPARE if self.init == "auto" else 300
        )
        return self._assessed(shape, start, run)

    def _finished(self, fit: _Fit) -> _Fit:
        if self.iterations is not None or self.hard:
            return fit
        step, run = Stepper(fit.shape), fit.run
        for points in dict.fromkeys([self.survey.fine, self.survey.points]):
            further = settle(step, points, run.batch, FIXED_POINT, _STEPS_TO_CONVERGE)
            run = replace(further, steps=run.steps + further.steps)
        return self._assessed(fit.shape, fit.start, run)

    def _assessed(self, shape: Shape, start: Batch, run: Run) -> _Fit:
        survey, batch, step = self.survey, run.batch.sorted(), Stepper(shape)
        likelihoods = step(survey.points, batch)[1] if self.hard else run.likelihoods
        count, likelihood = shape.parameter_count(batch.k), float(likelihoods[0])
        penalty = count * math.log(survey.sample.total)
        verdict = judge(survey, step, survey.fine, batch, likelihoods)
        spikes = tuple(np.flatnonzero(verdict.spikes[0]).tolist())
        row = Candidate(
            batch.k,
            shape.name,
            likelihood,
            penalty - 2 * likelihood,
            2 * (count - likelihood),
            not spikes,
        )
        return _Fit(shape, start, run, row, penalty - 2 * float(verdict.merits[0]), spikes)


def _best(fits: list[_Fit]) -> int:
    """The usable fit of lowest BIC; of two that rounding alone parts, the earlier."""
    usable = [index for index, fit in enumerate(fits) if fit.row.usable] or range(len(fits))
    lowest = min(fits[index].fair_bic for index in usable)
    return next(index for index in usable if fits[index].fair_bic <= lowest + 1e-6)


def _candidates(fits: list[_Fit]) -> list[Candidate]:
    """The table of fits. One that owes its lead in BIC to a collapsed cluster is not usable."""
    if not fits:
        return []
    best = fits[_best(fits)].row
    return [
        replace(fit.row, usable=False) if fit.row.bic < best.bic - 1e-6 else fit.row for fit in fits
    ]
