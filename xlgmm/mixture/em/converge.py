"""Running mixtures to their optima: plain EM, and EM with leaps along its path."""

from dataclasses import dataclass, replace

import numpy as np

from xlgmm import progress
from xlgmm.mixture.arrays import Flags, Floats, Indexes
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.em.priors import SLIVER
from xlgmm.mixture.em.step import Stepper
from xlgmm.mixture.model.batch import Batch

FIXED_POINT = 5e-11  # the largest move, in deviations, of a model that has converged
COMPARABLE = 1e-5  # the same, of one that is near enough its optimum to be ranked
EPSILON = float(np.finfo(float).eps)
_LONG_STEP = 1 << 20  # rows times clusters from which one step is worth reporting


@dataclass(frozen=True)
class Run:
    """Where each member of a batch ended. A member that broke down has log-likelihood -inf."""

    batch: Batch
    likelihoods: Floats
    converged: Flags
    steps: int

    def __getitem__(self, members: Indexes | Flags) -> "Run":
        ends = self.batch[members], self.likelihoods[members], self.converged[members]
        return Run(*ends, self.steps)

    def continued(self, members: Flags, further: "Run") -> "Run":
        likelihoods, converged = self.likelihoods.copy(), self.converged.copy()
        likelihoods[members], converged[members] = further.likelihoods, further.converged
        batch = self.batch.replaced(members, further.batch)
        return Run(batch, likelihoods, converged, self.steps + further.steps)

    def sorted(self) -> "Run":
        return replace(self, batch=self.batch.sorted())


def iterate(step: Stepper, points: Points, batch: Batch, most_steps: int) -> Run:
    """Plain EM, until every member has converged."""
    steps = 0
    while True:
        _report(points, batch)
        following, likelihoods = step(points, batch)
        done = _settled(batch, following.vectors - batch.vectors, FIXED_POINT)
        broken = np.isnan(likelihoods)
        if steps == most_steps or (done | broken).all():
            return Run(batch, np.where(broken, -np.inf, likelihoods), done, steps)
        batch, steps = following, steps + 1


def accelerate(step: Stepper, points: Points, batch: Batch, tolerance: float, most: int) -> Run:
    """EM with SQUAREM's extrapolation (Varadhan and Roland 2008), for about `most` steps."""
    ends, likelihoods = batch.vectors.copy(), np.empty(len(batch))
    converged = np.zeros(len(batch), dtype=bool)
    active, reach, steps = np.arange(len(batch)), np.full(len(batch), 2.0), 0
    with np.errstate(all="ignore"):
        while True:
            _report(points, batch)
            once, before = step(points, batch)
            here, units = batch.vectors, batch.units
            change = once.vectors - here
            done = _settled(batch, change, tolerance)
            ends[active], likelihoods[active], converged[active] = here, before, done
            going = ~done & np.isfinite(before)
            if steps >= most or not going.any():
                break
            if not going.all():
                active, once, points = active[going], once[going], points.for_members(going)
                here, change, units, reach = here[going], change[going], units[going], reach[going]
            twice, between = step(points, once)
            bend = twice.vectors - here - 2 * change
            ideal = np.sqrt(_squares(change / units) / _squares(bend / units))
            length = np.fmin(np.fmax(ideal, 1), reach)
            leap = batch.like(here + length[:, None] * (2 * change + length[:, None] * bend))
            invalid = leap.invalid
            batch, landed = step(points, leap.mixed(invalid, twice))
            worse = ~(landed >= between - noise(between, points))
            batch = batch.mixed(worse, twice)
            reach = np.where(worse | invalid, np.fmax(length / 3, 2), np.fmax(reach, 3 * length))
            steps += 3
    likelihoods[np.isnan(likelihoods)] = -np.inf
    return Run(batch.like(ends), likelihoods, converged, steps)


def _settled(batch: Batch, change: Floats, tolerance: float) -> Flags:
    """Members that moved less than the tolerance, or than a float can resolve at their size."""
    grain = (4 * EPSILON * np.abs(batch.means) / batch.sds).max(axis=2)
    moves = np.abs(change) / batch.units
    moves[:, batch.k : batch.k * (1 + batch.d)] -= grain.repeat(batch.d, axis=1)
    return moves.max(axis=1) <= tolerance + grain.min(axis=1)


def noise(likelihoods: Floats, points: Points) -> Floats:
    """A difference in log-likelihood that rounding could explain, or the strata's slivers."""
    return 1e-13 * (np.abs(likelihoods) + points.total) + (SLIVER if points.strata else 0)


def _squares(vectors: Floats) -> Floats:
    return np.vecdot(vectors, vectors)


def _report(points: Points, batch: Batch) -> None:
    if points.n * batch.k * batch.d >= _LONG_STEP:
        progress.report(f"Fitting k = {batch.k} to every row")
