"""The search for the best mixture of each size."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Flags, Floats, Indexes
from xlgmm.mixture.batch import Batch
from xlgmm.mixture.condense import subsample
from xlgmm.mixture.converge import Run, accelerate, iterate
from xlgmm.mixture.em import Stepper
from xlgmm.mixture.growth import insertions, splits, surprise
from xlgmm.mixture.points import Points
from xlgmm.mixture.shapes import Shape
from xlgmm.mixture.spikes import judge
from xlgmm.mixture.starts import seeded_starts
from xlgmm.mixture.survey import Survey

DEFAULT_STARTS = 10
_INSERTIONS = 6
_PARENTS = 2
_HEATS = ((15, 14), (30, 6), (60, 3))  # EM steps, and how many mixtures go on after them
_SUBSAMPLE = 1500
_ROUGH = 1e9  # the search can afford to keep only seven digits


@dataclass(frozen=True)
class Ranking:
    """Different optima, best first, with their merits and whether each is free of spikes."""

    batch: Batch
    merits: Floats
    sound: Flags

    def __getitem__(self, members: Indexes | slice) -> "Ranking":
        return Ranking(self.batch[members], self.merits[members], self.sound[members])


@dataclass
class Search:
    """Builds mixtures a cluster at a time, so that each size starts from the best of the last."""

    survey: Survey
    shape: Shape
    starts: int
    seed: int
    hard: bool = False
    _found: list[Ranking] = field(default_factory=list)

    def best(self, k: int) -> Batch:
        while len(self._found) < k:
            self._found.append(self._search(len(self._found) + 1))
        return self._found[k - 1].batch[:1]

    def best_seeded(self, k: int) -> Batch:
        """The optimum reached from k-means++ starts alone."""
        random = np.random.default_rng([self.seed, k])
        points = self._stand_ins(None, random)
        return self._final(self._race(points, self._seeded(points, k, random), -np.inf)).batch[:1]

    @cached_property
    def _step(self) -> Stepper:
        return Stepper(self.shape, self.hard, _ROUGH)

    def _search(self, k: int) -> Ranking:
        progress.report(f"Searching for the best fit with k = {k}")
        if k == 1:
            whole = self.shape.constrain(*self.survey.whole.parts)
            points = self.survey.fine
            return self._ranked(points, iterate(self._step, points, whole, 0), -np.inf)
        random = np.random.default_rng([self.seed, k])
        parents = self._found[-1].batch[:_PARENTS]
        points = self._stand_ins(parents[:1], random)
        to_beat = self._ranked(points, iterate(self._step, points, parents[:1], 0), -np.inf).merits[
            0
        ]
        starts = [self._seeded(points, k, random)]
        for index in range(len(parents)):
            parent = parents[index : index + 1]
            starts.append(splits(parent, self.shape, self.survey.units(self.shape)))
            starts.append(insertions(parent, points, _INSERTIONS, self.shape, random))
        ranking = self._race(points, Batch.joined(starts), to_beat)
        return self._final(ranking, self._found[-1].merits[0])

    def _stand_ins(self, parent: Batch | None, random: np.random.Generator) -> Points:
        points = self.survey.points
        size = max(_SUBSAMPLE, 100 * points.d)
        if points.d == 1 or points.n <= size:
            return self.survey.coarse
        whole = self.shape.constrain(*self.survey.whole.parts)
        return subsample(points, size, surprise(parent or whole, points), random)

    def _seeded(self, points: Points, k: int, random: np.random.Generator) -> Batch:
        units = self.survey.units(self.shape)
        return seeded_starts(points, k, self.starts, self.shape, units, random)

    def _race(self, points: Points, batch: Batch, to_beat: float) -> Ranking:
        """Run every start a little way, and fewer and fewer of them further."""
        if self.hard:
            return self._ranked(points, iterate(self._step, points, batch, 100), to_beat)[:3]
        for steps, places in _HEATS:
            run = accelerate(self._step, points, batch, 1e-5, steps)
            ranking = self._ranked(points, run, to_beat)[
                : places * max(1, self.starts // DEFAULT_STARTS)
            ]
            batch = ranking.batch
        return ranking

    def _final(self, ranking: Ranking, to_beat: float = -np.inf) -> Ranking:
        """Rank the finalists again on more faithful points, if there are any."""
        points = self.survey.fine
        if self.hard:
            return self._ranked(points, iterate(self._step, points, ranking.batch, 30), to_beat)
        return self._ranked(points, accelerate(self._step, points, ranking.batch, 1e-5, 9), to_beat)

    def _ranked(self, points: Points, run: Run, to_beat: float) -> Ranking:
        alive = np.isfinite(run.likelihoods) & run.batch.weights.all(axis=1)
        if not alive.any():
            raise XlgmmError(
                f"No fit with k = {run.batch.k} could be computed for these data. "
                "Use a smaller k, or remove values that lie extremely far from the rest."
            )
        batch = run.batch[alive].sorted()
        verdict = judge(self.survey, self._step, points, batch, run.likelihoods[alive])
        sound = ~verdict.spikes.any(axis=1)
        # A sound mixture that gains nothing from its last cluster is only a smaller one in disguise.
        order = np.lexsort([-verdict.merits, ~(sound & (verdict.merits > to_beat + 1e-3))])
        ranking = Ranking(batch, verdict.merits, sound)[order]
        return ranking[np.flatnonzero(~_repeats(ranking.batch))]


def _repeats(batch: Batch) -> Flags:
    """Members that are much the same as an earlier one; clusters must be in order."""
    sds = batch.sds
    apart = np.abs(batch.means[:, None] - batch.means) + np.abs(sds[:, None] - sds)
    alike = (apart < 0.15 * sds).all(axis=(2, 3))
    return np.tril(alike, -1).any(axis=1)
