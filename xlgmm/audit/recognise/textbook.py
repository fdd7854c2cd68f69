"""EM as a textbook has it, with nothing clever. Every sheet is held against this."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlgmm.audit.tolerances import COLLAPSED, LOOSEST, RAW_MOMENTS, SAME, SETTLED
from xlgmm.sheet.arrays import Array
from xlgmm.special import normal_tail

LOG_TAU = math.log(2 * math.pi)


class Theta(NamedTuple):
    """Weights (k,), means (k, d) and covariances (k, d, d)."""

    weights: Array
    means: Array
    covariances: Array

    @property
    def sds(self) -> Array:
        return np.sqrt(np.einsum("kaa->ka", self.covariances))

    @property
    def is_usable(self) -> bool:
        if not all(np.isfinite(part).all() for part in self):
            return False
        return bool((self.weights > 0).all() and (np.linalg.eigvalsh(self.covariances) > 0).all())

    def sorted(self) -> "Theta":
        return Theta(*(part[np.argsort(self.means[:, 0], kind="stable")] for part in self))


def distance(first: Theta, second: Theta) -> float:
    """The largest change of a weight, or of a mean or a deviation in units of the deviation."""
    one, other = first.sorted(), second.sorted()
    gaps = (
        one.weights - other.weights,
        (one.means - other.means) / other.sds,
        one.sds / other.sds - 1,
    )
    return float(np.max([np.abs(gap).max() for gap in gaps]))


@dataclass(frozen=True, eq=False)
class Points:
    """`x` (n, d) and how often each occurs. `bin` is the ends of each one's bin, less x, if the
    sheet gives a point its bin's probability in place of a density."""

    x: Array
    counts: Array
    bin: tuple[float, float] | None = None

    @cached_property
    def total(self) -> float:
        return float(self.counts.sum())

    @cached_property
    def spread(self) -> Array:
        return self.x.std(axis=0)


class Variant(NamedTuple):
    """`shape` is one of the engine's. The rest are the clusters that keep their start's value."""

    shape: str = "full"
    fixed_weights: bool = False
    fixed_means: tuple[int, ...] = ()
    fixed_spreads: tuple[int, ...] = ()


class Expectation:
    """The E step. Its arrays are (k, n)."""

    def __init__(self, points: Points, theta: Theta) -> None:
        self.points, self.theta, self.deviations = points, theta, points.x - theta.means[:, None]
        solved = self.deviations @ np.linalg.inv(theta.covariances)
        self.distances = (solved * self.deviations).sum(axis=2)
        self.log_widths = np.linalg.slogdet(theta.covariances)[1][:, None] / 2
        self.log_densities = -self.distances / 2 - self.log_widths - points.x.shape[1] * LOG_TAU / 2
        if points.bin:
            low, high = (normal_tail((self.deviations[..., 0] + e) / theta.sds) for e in points.bin)
            self.log_densities = np.log(low - high)
        self.log_joints = np.log(theta.weights)[:, None] + self.log_densities
        self.log_totals = np.logaddexp.reduce(self.log_joints)
        self.shares = np.exp(self.log_joints - self.log_totals)
        self.log_likelihood = float(points.counts @ self.log_totals)


def shares_of(log_joints: Array) -> Array:
    return np.exp(log_joints - np.logaddexp.reduce(log_joints))


class Maximisation:
    """The M step. `free` is what it gives where nothing is fixed or pooled."""

    def __init__(self, points: Points, shares: Array, old: Theta | None, variant: Variant) -> None:
        self.shares, self.masses = shares, shares * points.counts
        self.sizes, self.sums = self.masses.sum(axis=1), self.masses @ points.x
        means = self.sums / self.sizes[:, None]
        kept_means = means.copy()
        if old:
            kept_means[[*variant.fixed_means]] = old.means[[*variant.fixed_means]]
        self.deviations = points.x - kept_means[:, None]
        self.scatters = (self.masses[..., None] * self.deviations).swapaxes(1, 2) @ self.deviations
        weights = self.sizes / points.total
        self.free = Theta(weights, means, self.scatters / self.sizes[:, None, None])
        covariances = _shaped(self.free, variant.shape)
        if old:
            covariances[[*variant.fixed_spreads]] = old.covariances[[*variant.fixed_spreads]]
        if variant.fixed_weights:
            weights = old.weights if old else np.full(len(shares), 1 / len(shares))
        self.theta = Theta(weights, kept_means, covariances)


def _shaped(free: Theta, shape: str) -> Array:
    own, identity = free.covariances, np.eye(free.means.shape[1])
    if shape == "tied":
        return np.repeat(np.tensordot(free.weights, own, 1)[None], len(own), axis=0)
    if shape == "spherical":
        return np.einsum("kaa->k", own)[:, None, None] / len(identity) * identity
    return own * identity if shape == "diag" else own.copy()


class Course:
    """The run of EM from a start, which is parameters or else shares. `thetas[t]` are the
    parameters after t steps, and step t is `e_steps[t]` and then `m_steps[t]`."""

    def __init__(self, points: Points, start: Theta | Array, variant: Variant) -> None:
        self.points, self.start, self.variant = points, start, variant
        self.thetas: dict[int, Theta] = {}
        self.e_steps: dict[int, Expectation] = {}
        self.m_steps: dict[int, Maximisation] = {}
        if isinstance(start, Theta):
            self._arrive(0, start)
        self.k = len(start.weights if isinstance(start, Theta) else start)

    def _arrive(self, step: int, theta: Theta) -> None:
        self.thetas[step], self.e_steps[step + 1] = theta, Expectation(self.points, theta)

    def reaches(self, step: int) -> bool:
        """Go on to that step, unless a cluster collapses first."""
        while (last := len(self.m_steps)) < step:
            old = self.thetas.get(last)
            shares = self.e_steps[last + 1].shares if old else np.asarray(self.start)
            taken = Maximisation(self.points, shares, old, self.variant)
            if is_collapsed(taken.theta, self.points):
                return False
            self.m_steps[last + 1] = taken
            self._arrive(last + 1, taken.theta)
        return True

    def has_settled_by(self, step: int) -> bool:
        both = [self.thetas.get(step - 1), self.thetas[step]]
        return bool(both[0] and both[1] and distance(both[0], both[1]) < SETTLED * self.tolerance)

    @cached_property
    def tolerance(self) -> float:
        ratio = np.abs(self.points.x).max(axis=0) / self.points.spread
        return min(SAME + RAW_MOMENTS * float(5 * ratio.max()) ** 2, LOOSEST)


def is_collapsed(theta: Theta, points: Points) -> bool:
    scaled = theta.covariances / np.outer(points.spread, points.spread)
    is_sound = np.isfinite(scaled).all() and np.linalg.eigvalsh(scaled).min() > COLLAPSED**2
    return not (is_sound and theta.weights.min() > 0)
