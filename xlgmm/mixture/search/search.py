"""The search for the best mixture of each size."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Flags, Floats, Indexes
from xlgmm.mixture.em.condense import subsample
from xlgmm.mixture.em.converge import COMPARABLE, Run, accelerate, iterate
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.em.step import Stepper
from xlgmm.mixture.model.batch import Batch
from xlgmm.mixture.model.shapes import Shape
from xlgmm.mixture.search.growth import insertions, splits, surprise
from xlgmm.mixture.search.spikes import LAST_RESORT, judge, resolvable
from xlgmm.mixture.search.starts import seeded_starts
from xlgmm.mixture.search.survey import Survey

DEFAULT_STARTS = 30
_SUBSAMPLE = 1500
_MOST_SPLITS = 8
_STARTS_AT_ONCE = 50
_STEPS_FOR_ONE = 30  # with ranges, even a single cluster takes some
_NO_GAIN = 1e-3  # in log-likelihood, which a rough step tells no more finely
_SAME_CLUSTER = 0.1  # deviations apart, in mean and spread together
_LEAST_BLUR = 3  # in log-likelihood; where cells are used, BIC charges over 15 for a cluster
_BLUR_OF_LAG = 0.25  # a size that lags behind the best may be misjudged by this share of its lag


class _NoFit(XlgmmError):
    """Every start broke down or lost a cluster."""


@dataclass(frozen=True)
class _Effort:
    parents: int
    insertions: int
    heats: tuple[tuple[int, int], ...]  # EM steps, and how many mixtures go on after them


_LIGHT = _Effort(1, 3, ((9, 4), (15, 2)))
_USUAL = _Effort(2, 5, ((12, 10), (24, 4), (24, 2)))
_THOROUGH = _Effort(3, 5, ((18, 24), (30, 10), (90, 3)))


@dataclass(frozen=True)
class _Ranking:
    """Different optima, best first, with their scores."""

    batch: Batch
    scores: Floats

    def __getitem__(self, members: Indexes | slice) -> "_Ranking":
        return _Ranking(self.batch[members], self.scores[members])


@dataclass
class Search:
    """Builds mixtures a cluster at a time, so that each size starts from the best of the last."""

    survey: Survey
    shape: Shape
    starts: int = DEFAULT_STARTS
    seed: int = 0
    hard: bool = False
    _found: list[_Ranking] = field(default_factory=list)

    def reaches(self, k: int) -> bool:
        """Whether any start keeps k clusters. If not even one cluster does, that is an error."""
        try:
            self.good(k)
        except _NoFit:
            if k == 1:
                raise
            return False
        return True

    def good(self, k: int) -> Batch:
        """A mixture good enough to compare this k with others."""
        while len(self._found) < k:
            self._grow()
        return self._found[k - 1].batch[:1]

    def best(self, k: int) -> Batch:
        """The good mixture, challenged by random starts and by moving its weakest clusters."""
        holder = self.good(k)
        if k == 1:
            return holder
        progress.report(f"Trying more starts with k = {k}")
        random = np.random.default_rng([self.seed, k, 1])
        points = self._stand_ins(holder, random)
        reduced = holder[np.zeros(k, dtype=np.intp)].without(np.arange(k))
        parents = self._distinct(self._run(points, reduced, 6)).batch
        starts = [holder, self._seeded(points, k, self.starts, random)]
        starts += self._offspring(points, parents, _THOROUGH, random)
        finalists = self._race(points, Batch.joined(starts), _THOROUGH).batch
        best = self._final(Batch.joined([holder, finalists])).batch[:1]
        if not self.survey.is_blurred(self._step, best, _LEAST_BLUR):
            return best
        self._turn_to_rows(k)
        return self.best(k)

    def best_seeded(self, k: int) -> Batch:
        """The best optimum reached from k-means++ starts alone."""
        random = np.random.default_rng([self.seed, k])
        points = self._stand_ins(self.good(1), random)
        starts = self._seeded(points, k, self.starts, random)
        return self._race(points, starts, _THOROUGH).batch[:1]

    def _grow(self) -> None:
        """Add the next size, unless it shows that cells cannot stand in for the rows."""
        k = len(self._found) + 1
        try:
            self._found.append(self._grown(k))
        except _NoFit:
            if not self.survey.fine.source:
                raise
            self._turn_to_rows(k)  # a cluster of a few rows may have no stand-in near it
            return
        standings = self._standings()
        allowed = max(_LEAST_BLUR, _BLUR_OF_LAG * (max(standings) - standings[-1]))
        if self.survey.is_blurred(self._step, self._found[-1].batch[:1], allowed):
            self._turn_to_rows(k)

    def _turn_to_rows(self, k: int) -> None:
        """Give up the cells, and what they showed from k on. Smaller sizes are scored again."""
        smaller, self._found = self._found[: k - 1], []
        self.survey = replace(self.survey, may_use_cells=False)
        for found in smaller:
            self._found.append(self._final(found.batch))

    @cached_property
    def _step(self) -> Stepper:
        return Stepper(self.shape, self.hard, rough=True)

    def _grown(self, k: int) -> _Ranking:
        progress.report(f"Searching for the best fit with k = {k}")
        if k == 1:
            whole = self.shape.constrain(*self.survey.whole.parts)
            if self.survey.points.ranges:
                whole = self._run(self.survey.coarse, whole, _STEPS_FOR_ONE).batch
            return self._final(whole)
        effort = _USUAL if np.argmax(self._standings()) >= k - 3 else _LIGHT
        random = np.random.default_rng([self.seed, k])
        parents = self._found[-1].batch
        points = self._stand_ins(parents[:1], random)
        starts = [self._seeded(points, k, 4 * effort.parents, random)]
        starts += self._offspring(points, parents, effort, random)
        return self._race(points, Batch.joined(starts), effort)

    def _standings(self) -> list[float]:
        """Each size's score so far, less what BIC charges for it."""
        price = np.log(self.survey.points.total) / 2
        return [
            found.scores[0] - price * self.shape.parameter_count(found.batch.k)
            for found in self._found
        ]

    def _stand_ins(self, model: Batch, random: np.random.Generator) -> Points:
        points = self.survey.points
        size = max(_SUBSAMPLE, 10 * model.k * points.d, 100 * points.d)
        if points.d == 1 or points.n <= 2 * size:
            return self.survey.coarse
        return subsample(points, size, surprise(model, points), random)

    def _seeded(self, points: Points, k: int, count: int, random: np.random.Generator) -> Batch:
        units = self.survey.units(self.shape)
        lots = [min(_STARTS_AT_ONCE, count - done) for done in range(0, count, _STARTS_AT_ONCE)]
        return Batch.joined([seeded_starts(points, k, n, self.shape, units, random) for n in lots])

    def _offspring(
        self, points: Points, parents: Batch, effort: _Effort, random: np.random.Generator
    ) -> list[Batch]:
        starts = []
        for index in range(min(len(parents), effort.parents)):
            parent = parents[index : index + 1]
            heaviest = np.argsort(-parent.weights[0].round(9), kind="stable")[:_MOST_SPLITS]
            starts.append(splits(parent, heaviest, self.shape, self.survey.units(self.shape)))
            starts.append(insertions(parent, points, effort.insertions, self.shape, random))
        return starts

    def _run(self, points: Points, batch: Batch, steps: int) -> Run:
        if self.hard:
            return iterate(self._step, points, batch, steps)
        return accelerate(self._step, points, batch, COMPARABLE, steps)

    def _race(self, points: Points, batch: Batch, effort: _Effort) -> _Ranking:
        """Run every start a little way and fewer and fewer further, ending on the fine points."""
        if points.thinning is not None:
            # A subsample ranks by its own noise, so it only carries the starts most of the way.
            run = self._distinct(self._run(points, batch, effort.heats[1][0]))
            batch = resolvable(run.batch[: 3 if effort is _LIGHT else None], points)
            batch = self._final(batch, 3).batch[: effort.heats[-1][1]]
            return self._final(batch, effort.heats[0][0])
        smaller = self._smaller_score(points, batch.k)
        for steps, places in effort.heats:
            ranking = self._ranked(points, self._run(points, batch, steps), smaller)[:places]
            batch = ranking.batch
        return ranking if points is self.survey.fine else self._final(resolvable(batch, points), 9)

    def _final(self, batch: Batch, steps: int = 0) -> _Ranking:
        fine = self.survey.fine
        return self._ranked(fine, self._run(fine, batch, steps), self._smaller_score(fine, batch.k))

    def _distinct(self, run: Run) -> Run:
        """The members that did not break down, each optimum once."""
        k = run.batch.k
        run = run[np.isfinite(run.likelihoods) & run.batch.weights.all(axis=1)].sorted()
        if not len(run.batch):
            raise _NoFit(
                f"No fit with k = {k} could be computed for these data. "
                "Use a smaller k, or remove values that lie extremely far from the rest."
            )
        run = run[np.argsort(-run.likelihoods, kind="stable")]
        return run[~_repeats(run.batch)]

    def _ranked(self, points: Points, run: Run, smaller: float) -> _Ranking:
        run = self._distinct(run)
        verdict = judge(self._step, points, run, for_ranking=True)
        # One that gains nothing by its last cluster is a smaller mixture in disguise.
        scores = verdict.scores - 1.5 * LAST_RESORT * (verdict.merits < smaller + _NO_GAIN)
        return _Ranking(run.batch, verdict.scores)[np.argsort(-scores, kind="stable")]

    def _smaller_score(self, points: Points, k: int) -> float:
        """The score on these points of the mixture found for k - 1, if k is to be held to it."""
        if self.shape.shared or not 1 < k <= len(self._found) + 1:
            return -np.inf
        found = self._found[k - 2]
        if points is self.survey.fine:
            return float(found.scores[0])
        run = self._run(points, found.batch[:1], 0)
        return float(judge(self._step, points, run, for_ranking=True).scores[0])


def _repeats(batch: Batch) -> Flags:
    """Members that are much the same as an earlier one; clusters must be in order."""
    means, sds = (part.reshape(len(batch), -1) for part in (batch.means, batch.sds))
    repeats = np.zeros(len(batch), dtype=bool)
    for index in range(len(batch) - 1):
        if not repeats[index]:
            later = slice(index + 1, None)
            apart = np.abs(means[later] - means[index]) + np.abs(sds[later] - sds[index])
            repeats[later] |= (apart < _SAME_CLUSTER * sds[index]).all(axis=1)
    return repeats
