"""Newton's method on EM's fixed point, for likelihoods too flat for EM to cross."""

from dataclasses import replace

import numpy as np

from xlgmm.mixture.arrays import Floats
from xlgmm.mixture.em.converge import EPSILON, Run, accelerate, noise
from xlgmm.mixture.em.points import Points, feature_count
from xlgmm.mixture.em.step import Stepper
from xlgmm.mixture.model.batch import Batch

_MOST_PARAMETERS = 300
_CHEAP_JACOBIAN = 250_000  # parameters times rows
_DAMPINGS = 10.0 ** np.array([-4, -2, -1, -0.4, 0.2, 1])
_FEW_DAMPINGS = np.array([0.1, 1])  # for rough steps, of which a bootstrap takes very many


def parameter_count(batch: Batch) -> int:
    """The side of the Jacobian: every weight, mean and distinct entry of a covariance."""
    return batch.k * feature_count(batch.d) + (0 if batch.priors is None else batch.priors[0].size)


def settle(
    step: Stepper, points: Points, batch: Batch, tolerance: float, most: int, first: int
) -> Run:
    """Take mixtures to their optima, for the work of about `most` EM steps each.

    Newton's method joins in for those that `first` accelerated steps leave unsettled.
    """
    size = parameter_count(batch)
    if size > _MOST_PARAMETERS:
        first = most
    elif size * points.n > _CHEAP_JACOBIAN:
        first = max(first, 3 * size)
    run, dampings = accelerate(step, points, batch, tolerance, first), np.full(len(batch), 0.03)
    while run.steps < most and (going := ~run.converged & np.isfinite(run.likelihoods)).any():
        theirs = points.for_members(going)
        with np.errstate(all="ignore"):
            landed, dampings[going] = _leap(step, theirs, run.batch[going], dampings[going])
        stalled = (dampings[going] == 1).any()
        run = run.continued(going, accelerate(step, theirs, landed, tolerance, 9 if stalled else 0))
        run = replace(run, steps=run.steps + size + 2 * len(_DAMPINGS))
    return run


class Linearization:
    """How one EM update responds to each parameter, near each member of a batch."""

    def __init__(self, step: Stepper, points: Points, batch: Batch) -> None:
        self._directions = _directions(batch)
        self._free = self._directions.argmax(axis=1)
        self._here, self._units = batch.vectors[:, None], batch.units[:, None]
        size = np.abs(self._here / self._units).max(axis=2, keepdims=True)
        nudges = np.sqrt(EPSILON * np.minimum(16 + size, 1e8)) * self._units
        moves = np.concatenate([np.zeros_like(self._directions[:1]), self._directions]) * nudges
        nudged = batch.like(self._here + moves)
        updated = step.nearby(points, batch, nudged) or _each(step, points, nudged, len(batch))[0]
        moved = updated.vectors.reshape(moves.shape)
        self.change: Floats = moved[:, :1] - self._here
        slopes = ((moved[:, 1:] - moved[:, :1]) / nudges)[..., self._free]
        self._jacobians = np.where(np.isfinite(slopes), slopes, 0).mT

    @property
    def instability(self) -> Floats:
        """How fast (b,) EM moves away from each member, at most; 0 near an optimum."""
        return np.maximum(np.linalg.eigvals(self._jacobians).real.max(axis=1) - 1, 0)

    def ends(self, changes: Floats, dampings: Floats) -> Floats:
        """Where EM would end (b, t, m, p) if its first update were each of the changes (b, m, p).

        A damping (b, t) of 0.01 goes about as far as 100 updates would.
        """
        systems = (1 + dampings[..., None, None]) * np.eye(len(self._free))
        wanted = (changes / self._units)[:, None][..., self._free].mT
        leaps = np.linalg.solve(systems - self._jacobians[:, None], wanted).mT
        return self._here[:, None] + leaps @ self._directions * self._units[:, None]


def _leap(step: Stepper, points: Points, batch: Batch, dampings: Floats) -> tuple[Batch, Floats]:
    """The best of several damped Newton steps and a plain one, and the damping to try next."""
    near = Linearization(step, points, batch)
    tried = dampings[:, None] * (_FEW_DAMPINGS if step.rough else _DAMPINGS)
    plain = batch.vectors[:, None] + near.change
    # Less damping than the instability would turn back, and cross to an optimum that EM avoids.
    leaps = near.ends(near.change, tried + 1.1 * near.instability[:, None])[:, :, 0]
    trials = np.concatenate([leaps, plain], axis=1)
    landed, _ = _each(step, points, batch.like(trials), len(batch))
    landed, likelihoods = _each(step, points, landed, len(batch))
    likelihoods[np.isnan(likelihoods) | ~landed.weights.all(axis=1)] = -np.inf
    likelihoods = likelihoods.reshape(len(batch), -1)
    top = likelihoods.max(axis=1, keepdims=True)
    best, members = (likelihoods >= top - noise(top, points)).argmax(axis=1), np.arange(len(batch))
    chosen = landed[members * trials.shape[1] + best]
    broken = np.isinf(top[:, 0])
    following = np.column_stack([tried, 100 * dampings])[members, best].clip(1e-6, 1)
    return chosen.mixed(broken, batch), following


def _each(step: Stepper, points: Points, trials: Batch, members: int) -> tuple[Batch, Floats]:
    """One step of trials that come in equal runs, each run on its own member's counts."""
    return step(points.for_members(np.arange(members).repeat(len(trials) // members)), trials)


def _directions(batch: Batch) -> Floats:
    """One vector for each parameter, moving a covariance's mirrored entries together."""
    k, d = batch.k, batch.d
    places, entries = np.arange(batch.vectors.shape[1]), slice(k * (1 + d), k * (1 + d + d * d))
    mirrors = places.copy()
    mirrors[entries] = places[entries].reshape(k, d, d).mT.ravel()
    identity = np.eye(len(places))
    return np.maximum(identity, identity[mirrors])[places <= mirrors]
