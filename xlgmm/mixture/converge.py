"""Running mixtures to their optima: plain EM, and two ways of leaping along its path."""

from dataclasses import dataclass, replace

import numpy as np

from xlgmm import progress
from xlgmm.mixture.arrays import Flags, Floats, Indexes
from xlgmm.mixture.batch import Batch, outer
from xlgmm.mixture.em import Stepper
from xlgmm.mixture.points import Points, feature_count

FIXED_POINT = 5e-11  # the largest move, in deviations, of a model that has converged
_EPSILON = float(np.finfo(float).eps)
_LONG_STEP = 1 << 20  # rows times clusters from which one step is worth reporting
_NEWTON_WORK = 1e8  # multiplications in one Jacobian
_NEWTON_PARAMETERS = 300
_DAMPINGS = 10.0 ** np.arange(-2.5, 1.5, 0.5)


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

    def sorted(self) -> "Run":
        return replace(self, batch=self.batch.sorted())


def iterate(step: Stepper, points: Points, batch: Batch, most_steps: int) -> Run:
    """Plain EM, until every member has converged."""
    steps = 0
    while True:
        _report(points, batch)
        following, likelihoods = step(points, batch)
        done = _settled(batch, _flatten(following) - _flatten(batch), _units(batch), FIXED_POINT)
        broken = np.isnan(likelihoods)
        if steps == most_steps or (done | broken).all():
            return Run(batch, np.where(broken, -np.inf, likelihoods), done, steps)
        batch, steps = following, steps + 1


def accelerate(step: Stepper, points: Points, batch: Batch, tolerance: float, most: int) -> Run:
    """EM with SQUAREM's extrapolation (Varadhan and Roland 2008), for about `most` steps."""
    ends, likelihoods = _flatten(batch), np.empty(len(batch))
    converged = np.zeros(len(batch), dtype=bool)
    active, reach, steps = np.arange(len(batch)), np.full(len(batch), 2.0), 0
    with np.errstate(all="ignore"):
        while True:
            _report(points, batch)
            once, before = step(points, batch)
            here, units = _flatten(batch), _units(batch)
            change = _flatten(once) - here
            done = _settled(batch, change, units, tolerance)
            ends[active], likelihoods[active], converged[active] = here, before, done
            going = ~done & np.isfinite(before)
            if steps >= most or not going.any():
                break
            if not going.all():
                active, once, points = active[going], once[going], points.for_members(going)
                here, change, units, reach = here[going], change[going], units[going], reach[going]
            twice, between = step(points, once)
            bend = _flatten(twice) - here - 2 * change
            ideal = np.sqrt(_squares(change / units) / _squares(bend / units))
            length = np.fmin(np.fmax(ideal, 1), reach)
            leap = _unflatten(here + length[:, None] * (2 * change + length[:, None] * bend), batch)
            invalid = np.isnan(leap.factors[1]).any(axis=1)
            batch, landed = step(points, leap.replaced(invalid, twice[invalid]))
            worse = ~(landed >= between - _noise(between, points))
            batch = batch.replaced(worse, twice[worse])
            reach = np.where(worse | invalid, np.fmax(length / 3, 2), np.fmax(reach, 3 * length))
            steps += 3
    likelihoods[np.isnan(likelihoods)] = -np.inf
    return Run(_unflatten(ends, batch), likelihoods, converged, steps)


def settle(step: Stepper, points: Points, start: Batch, tolerance: float, most: int) -> Run:
    """Take one mixture to its optimum in about `most` steps, however flat the likelihood."""
    size = start.k * feature_count(start.d)
    if size > _NEWTON_PARAMETERS or size**2 * points.n > _NEWTON_WORK:
        return accelerate(step, points, start, tolerance, most)
    steps = 0
    while True:
        run = accelerate(step, points, start, tolerance, 9)
        steps += run.steps
        if run.converged[0] or steps >= most or np.isinf(run.likelihoods[0]):
            return replace(run, steps=steps)
        start, leaps = _newton(step, points, run.batch, tolerance, most - steps)
        steps += leaps


def _newton(
    step: Stepper, points: Points, batch: Batch, tolerance: float, most: int
) -> tuple[Batch, int]:
    """Damped Newton steps towards EM's fixed point, for as long as they beat plain EM.

    With damping m, a step goes about as far as 1 / m plain steps would.
    """
    damping, steps = 0.1, 0
    directions = _directions(batch)
    with np.errstate(all="ignore"):
        while steps < most:
            _report(points, batch)
            here, units = _flatten(batch), _units(batch)
            nudge = np.sqrt(_EPSILON * min(1e8, 16 + (np.abs(here) / units).max()))
            nudged = np.concatenate([here, here + nudge * directions * units])
            moved = _flatten(step(points, _unflatten(nudged, batch))[0])
            if _settled(batch, moved[:1] - here, units, tolerance)[0]:
                break
            free = directions.argmax(axis=1)
            jacobian = np.nan_to_num(((moved[1:] - moved[0]) / (nudge * units))[:, free].T)
            dampings = damping * _DAMPINGS
            systems = (1 + dampings[:, None, None]) * np.eye(len(free)) - jacobian
            leaps = np.linalg.solve(systems, ((moved[:1] - here) / units)[0, free])
            trials = np.concatenate([here + (leaps @ directions) * units, moved[:1]])
            landed, _ = step(points, _unflatten(trials, batch))
            landed, likelihoods = step(points, landed)
            likelihoods[np.isnan(likelihoods) | ~landed.weights.all(axis=1)] = -np.inf
            top = likelihoods.max()
            best = int(np.argmax(likelihoods >= top - _noise(top, points)))
            steps += 3
            if best == len(dampings) or np.isinf(top):
                break
            batch, damping = landed[best : best + 1], max(dampings[best], 1e-7)
    return batch, steps


def _directions(batch: Batch) -> Floats:
    """One flattened row for each parameter, moving a covariance's mirrored entries together."""
    k, d = batch.k, batch.d
    places = np.arange(k * (1 + d + d * d))
    mirrors = places.copy()
    mirrors[k + k * d :] = places[k + k * d :].reshape(k, d, d).mT.ravel()
    identity = np.eye(len(places))
    return np.maximum(identity, identity[mirrors])[places <= mirrors]


def _flatten(batch: Batch) -> Floats:
    return np.concatenate([part.reshape(len(batch), -1) for part in batch.parts], axis=1)


def _unflatten(vectors: Floats, like: Batch) -> Batch:
    k, d = like.k, like.d
    weights = vectors[:, :k] / vectors[:, :k].sum(axis=1, keepdims=True)
    means = vectors[:, k : k + k * d].reshape(-1, k, d)
    return Batch(weights, means, vectors[:, k + k * d :].reshape(-1, k, d, d))


def _units(batch: Batch) -> Floats:
    """What a change in each flattened parameter is measured against, whatever the data's units."""
    return _flatten(Batch(np.maximum(batch.weights, 1e-6), batch.sds, outer(batch.sds)))


def _settled(batch: Batch, change: Floats, units: Floats, tolerance: float) -> Flags:
    """Members that moved less than the tolerance, or than a float can resolve at their size."""
    grain = (4 * _EPSILON * np.abs(batch.means) / batch.sds).max(axis=2)
    moves = np.abs(change) / units
    moves[:, batch.k : batch.k * (1 + batch.d)] -= grain.repeat(batch.d, axis=1)
    return moves.max(axis=1) <= tolerance + grain.min(axis=1)


def _noise(likelihoods: Floats, points: Points) -> Floats:
    """A difference in log-likelihood that rounding could explain."""
    return 1e-13 * (np.abs(likelihoods) + points.total)


def _squares(vectors: Floats) -> Floats:
    return np.vecdot(vectors, vectors)


def _report(points: Points, batch: Batch) -> None:
    if points.n * batch.k * batch.d >= _LONG_STEP:
        progress.report(f"Fitting k = {batch.k} to every row")
