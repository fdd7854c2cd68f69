"""Fitting a mixture: from the options to a solution."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from xlgmm.errors import XlgmmError
from xlgmm.mixture.batch import Batch
from xlgmm.mixture.converge import FIXED_POINT, Run, accelerate, iterate
from xlgmm.mixture.em import Stepper
from xlgmm.mixture.model import Mixture
from xlgmm.mixture.newton import settle
from xlgmm.mixture.points import Points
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
_STEPS_TO_CONVERGE = 6000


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
    feasible = [shape for shape in shapes if survey.most_clusters(shape) >= (size or 1)]
    return plan.choose([fit for shape in feasible or shapes for fit in plan.fits(shape, size)])


def compare_k(sample: Sample, solution: Solution, seed: int = 0) -> list[Candidate]:
    """The solution's candidates, with the sizes around its k added if it tried no others."""
    model, rows = solution.model, solution.candidates
    if len({row.k for row in rows}) > 1:
        return rows
    survey = Survey.of(sample)
    shape = survey.shape(model.covariance, model.scales is not None, solution.hard)
    plan = _Plan(survey, seed=seed, hard=solution.hard)
    largest = min(max(model.k + 2, 5), survey.most_clusters(shape))
    fits = plan.searched(shape, range(1, largest + 1))
    others = [row for row in _candidates(fits) if row.k != model.k]
    return sorted(rows + others, key=lambda row: row.k)


def best_size(sample: Sample, covariance: str, largest: int) -> tuple[int, float]:
    """The best k up to the largest, and its BIC with nothing owed to collapse or rounding."""
    survey = Survey.of(sample)
    shape = survey.shape(covariance)
    sizes = range(1, min(largest, survey.most_clusters(shape)) + 1)
    fits = _Plan(survey).searched(shape, sizes)
    best = fits[_best(fits)]
    return best.row.k, best.fair_bic


@dataclass(frozen=True)
class _Fit:
    """One size and shape, run far enough to be compared with the others."""

    shape: Shape
    start: Batch
    run: Run
    row: Candidate
    fair_bic: float  # without what collapse and rounding lend to the likelihood
    doubtful: tuple[int, ...]


@dataclass(frozen=True)
class _Plan:
    survey: Survey
    init: str | Mixture | ArrayLike = "auto"
    starts: int | None = None
    iterations: int | None = None
    seed: int = 0
    hard: bool = False
    _searches: dict[Shape, Search] = field(default_factory=dict)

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
        sizes = [k] if k else range(1, min(LARGEST_AUTOMATIC_K, survey.most_clusters(shape)) + 1)
        if init == "auto":
            return self.searched(shape, sizes)
        if init == "kmeans++" and (self.starts or 1) > 1:
            return [self._fit(shape, self._search(shape).best_seeded(size)) for size in sizes]
        starts = [named_start(survey, size, init, shape, self.seed) for size in sizes]
        if k:
            check_separable(starts[0])
        return [self._fit(shape, start) for start in starts]

    def searched(self, shape: Shape, sizes: Sequence[int]) -> list[_Fit]:
        return [self._fit(shape, self._search(shape).good(size)) for size in sizes]

    def choose(self, fits: list[_Fit]) -> Solution:
        """Finish the best fit. Should it then prove worse than another, finish that one."""
        finished: set[int] = set()
        while (index := _best(fits)) not in finished:
            finished.add(index)
            fits[index] = self._finished(fits[index])
        fit = fits[index]
        model = Mixture.from_batch(fit.run.batch, fit.shape)
        solution = Solution(
            model=model,
            log_likelihood=fit.row.log_likelihood,
            bic=fit.row.bic,
            aic=fit.row.aic,
            converged=bool(fit.run.converged[0]),
            iterations=fit.run.steps,
            floors=fit.shape.floors,
            start=Mixture.from_batch(fit.start, fit.shape),
            parameter_count=fit.shape.parameter_count(model.k),
            hard=self.hard,
            collapsed=tuple(np.flatnonzero(fit.shape.at_floor(model.batch)[0]).tolist()),
            candidates=_candidates(fits),
        )
        return replace(solution, warnings=describe(solution, self.survey, fit.doubtful))

    @property
    def _automatic(self) -> bool:
        return isinstance(self.init, str) and self.init == "auto"

    @property
    def _plain_steps(self) -> int | None:
        """How many steps of plain EM to take at most, or None if leaps are allowed."""
        return _STEPS_TO_CONVERGE if self.iterations is None and self.hard else self.iterations

    def _search(self, shape: Shape) -> Search:
        search = Search(self.survey, shape, self.starts or DEFAULT_STARTS, self.seed, self.hard)
        return self._searches.setdefault(shape, search)

    def _fit(self, shape: Shape, start: Batch) -> _Fit:
        step, survey = Stepper(shape, self.hard), self.survey
        if self._automatic:
            run = accelerate(
                Stepper(shape, rough=True), survey.fine, start, 1e-5, 0 if self.hard else 18
            )
        elif self._plain_steps is not None:
            run = iterate(step, survey.points, start, self._plain_steps)
        else:
            run = self._descend(step, start, [survey.coarse, survey.fine], 1e-7)
        return self._assessed(shape, start, run)

    def _finished(self, fit: _Fit) -> _Fit:
        step, survey = Stepper(fit.shape, self.hard), self.survey
        start = self._search(fit.shape).best(fit.row.k) if self._automatic else fit.start
        if self._plain_steps is not None:
            if not self._automatic:
                return fit
            run = iterate(step, survey.points, start, self._plain_steps)
        else:
            begin, taken = (start, 0) if self._automatic else (fit.run.batch, fit.run.steps)
            run = self._descend(step, begin, [survey.fine, survey.points], FIXED_POINT)
            run = replace(run, steps=taken + run.steps)
        return self._assessed(fit.shape, start, run)

    def _descend(self, step: Stepper, batch: Batch, levels: list[Points], tolerance: float) -> Run:
        """Converge on ever more faithful points."""
        steps = 0
        for points in dict.fromkeys(levels):
            run = settle(step, points, batch, tolerance, _STEPS_TO_CONVERGE)
            batch, steps = run.batch, steps + run.steps
        return replace(run, steps=steps)

    def _assessed(self, shape: Shape, start: Batch, run: Run) -> _Fit:
        survey, run, step = self.survey, run.sorted(), Stepper(shape)
        if self.hard:
            run = replace(run, likelihoods=step(survey.points, run.batch)[1])
        k, likelihood = run.batch.k, float(run.likelihoods[0])
        if not math.isfinite(likelihood):
            raise XlgmmError(f"EM broke down from this start with k = {k}. Use another start.")
        count = shape.parameter_count(k)
        bic, aic = count * math.log(survey.sample.total) - 2 * likelihood, 2 * (count - likelihood)
        verdict = judge(step, survey.fine, run)
        row = Candidate(k, shape.name, likelihood, bic, aic, not verdict.spikes.any())
        fair_bic = bic + 2 * (likelihood - float(verdict.merits[0]))
        doubtful = tuple(np.flatnonzero(verdict.doubts[0]).tolist())
        return _Fit(shape, start, run, row, fair_bic, doubtful)


def _best(fits: list[_Fit]) -> int:
    """The usable fit of lowest BIC; of two that only rounding parts, the earlier."""
    usable = [index for index, fit in enumerate(fits) if fit.row.usable] or range(len(fits))
    lowest = min(fits[index].fair_bic for index in usable)
    return next(index for index in usable if fits[index].fair_bic <= lowest + 1e-6)


def _candidates(fits: list[_Fit]) -> list[Candidate]:
    """The table of fits. One that owes its lead in BIC to a collapsed cluster is not usable."""
    best = fits[_best(fits)].row
    return [
        replace(fit.row, usable=False) if fit.row.bic < best.bic - 1e-6 else fit.row for fit in fits
    ]
