"""Many mixtures of one size in stacked arrays, so that starts and resamples advance together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlgmm.mixture.arrays import Flags, Floats, Indexes
from xlgmm.special import LOG_TWO_PI


@dataclass(frozen=True, eq=False)
class Batch:
    """Weights (b, k), means (b, k, d) and covariances (b, k, d, d) of b mixtures.

    For rows in strata, `priors` (b, k, strata) are each stratum's own weights.
    """

    weights: Floats
    means: Floats
    covariances: Floats
    priors: Floats | None = None

    @classmethod
    def joined(cls, batches: Sequence["Batch"], axis: int = 0) -> "Batch":
        parts = zip(*(batch.parts for batch in batches), strict=True)
        return cls(*(np.concatenate(part, axis=axis) for part in parts))

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, members: Indexes | Flags | slice) -> "Batch":
        return Batch(*[part[members] for part in self.parts])

    @property
    def parts(self) -> tuple[Floats, ...]:
        curves = self.weights, self.means, self.covariances
        return curves if self.priors is None else (*curves, self.priors)

    @property
    def k(self) -> int:
        return self.means.shape[1]

    @property
    def d(self) -> int:
        return self.means.shape[2]

    @cached_property
    def sds(self) -> Floats:
        return np.sqrt(diagonal(self.covariances))

    @property
    def invalid(self) -> Flags:
        """The members whose parameters describe no density."""
        return np.isnan(self.factors[1].sum(axis=1))

    @cached_property
    def vectors(self) -> Floats:
        """Each member's parameters in one row, (b, p)."""
        return np.concatenate([part.reshape(len(self), -1) for part in self.parts], axis=1)

    @cached_property
    def units(self) -> Floats:
        """What a change in each entry of `vectors` is measured against, in any units of data."""
        priors = None if self.priors is None else np.ones_like(self.priors)
        least = 1e-6 if priors is None else 0.1  # known samples hold a cluster that has no weight
        return Batch(np.maximum(self.weights, least), self.sds, outer(self.sds), priors).vectors

    def like(self, vectors: Floats) -> "Batch":
        """Mixtures of this size from rows of parameters (..., p)."""
        k, d = self.k, self.d
        rows = vectors.reshape(-1, vectors.shape[-1])
        weights, end = rows[:, :k], k * (1 + d + d * d)
        means = rows[:, k : k + k * d].reshape(-1, k, d)
        covariances, priors = rows[:, k + k * d : end].reshape(-1, k, d, d), None
        if self.priors is not None:
            # Some group's weight is nearly always on its way to 0, and must not spoil every leap.
            weights, priors = np.abs(weights), np.abs(rows[:, end:].reshape(len(rows), k, -1))
            priors /= priors.sum(axis=1, keepdims=True)
        return Batch(weights / weights.sum(axis=1, keepdims=True), means, covariances, priors)

    def replaced(self, members: Indexes | Flags, others: "Batch") -> "Batch":
        parts = [part.copy() for part in self.parts]
        for part, new in zip(parts, others.parts, strict=True):
            part[members] = new
        return Batch(*parts)

    def mixed(self, members: Flags, others: "Batch") -> "Batch":
        """With those members taken from a batch of the same length."""
        return self.replaced(members, others[members]) if members.any() else self

    def clusters(self, chosen: Indexes) -> "Batch":
        """Each member's clusters at the positions `chosen` (b, any)."""
        members = np.arange(len(self))[:, None]
        return Batch(*(part[members, chosen] for part in self.parts))

    def without(self, dropped: Indexes) -> "Batch":
        """Each member less one of its clusters, `dropped` (b,), with the weights rescaled."""
        places = np.arange(self.k - 1)
        rest = self.clusters(places + (places >= dropped[:, None]))
        weights = rest.weights / rest.weights.sum(axis=1, keepdims=True)
        return Batch(weights, rest.means, rest.covariances)

    def sorted(self) -> "Batch":
        return self.clusters(np.argsort(self.means[..., 0], axis=1, kind="stable"))

    def separations(self) -> Floats:
        """How far each two clusters (b, k, k) differ in mean and deviation, in deviations."""
        means, sds = self.means[:, None], self.sds[:, None]
        apart = np.abs(means - means.swapaxes(1, 2)) + np.abs(sds - sds.swapaxes(1, 2))
        return (apart / sds).max(axis=-1)

    @cached_property
    def factors(self) -> tuple[Floats, Floats]:
        """Matrices that whiten each cluster, and log(weight * peak density) (b, k)."""
        roots, log_determinants = whiten(self.covariances)
        with np.errstate(divide="ignore", invalid="ignore"):
            return roots, np.log(self.weights) - 0.5 * (log_determinants + self.d * LOG_TWO_PI)

    def log_joint(self, x: Floats) -> Floats:
        """log(weight * density) (b, k, n) at the points x (d, n), free of cancellation."""
        return self.factors[1][..., None] - 0.5 * self.squared_distances(x)

    def squared_distances(self, x: Floats) -> Floats:
        roots, offsets = self.factors[0], x - self.means[..., None]
        z = roots * offsets if self.d == 1 else roots @ offsets
        return np.einsum("bkdn,bkdn->bkn", z, z)


def normalize(log_joint: Floats) -> Floats:
    """Turn log(weight * density) (b, k, n) into probabilities in place; return log density."""
    top = log_joint.max(axis=1, keepdims=True)
    log_joint -= top
    np.exp(log_joint, out=log_joint)
    total = log_joint.sum(axis=1, keepdims=True)
    log_joint /= total
    return (top + np.log(total))[:, 0]


def whiten(covariances: Floats) -> tuple[Floats, Floats]:
    """Inverse Cholesky factors and log determinants; NaN where a matrix is not positive."""
    d = covariances.shape[-1]
    if d == 1:
        variances = np.where(covariances > 0, covariances, np.nan)
        return 1 / np.sqrt(variances), np.log(variances[..., 0, 0])
    # Eliminating by hand keeps one singular member from failing the whole batch, as LAPACK would.
    work = np.zeros((d, 2 * d, covariances.size // d**2))
    work[:, :d] = covariances.reshape(-1, d, d).transpose(1, 2, 0)
    work[range(d), range(d, 2 * d)] = 1
    with np.errstate(all="ignore"):
        for i in range(d - 1):
            live = slice(i + 1, d + i + 1)
            work[i + 1 :, live] -= work[i + 1 :, i, None] * (work[i, live] / work[i, i])
        pivots = work[range(d), range(d)]
        pivots[~(pivots > 0)] = np.nan
        roots = (work[:, d:] / np.sqrt(pivots)[:, None]).transpose(2, 0, 1)
    log_determinants = np.log(pivots).sum(axis=0).reshape(covariances.shape[:-2])
    return np.ascontiguousarray(roots).reshape(covariances.shape), log_determinants


def diagonal(matrices: Floats) -> Floats:
    return matrices.diagonal(axis1=-2, axis2=-1)


def diagonal_matrices(entries: Floats) -> Floats:
    return entries[..., None] * np.eye(entries.shape[-1])


def outer(vectors: Floats) -> Floats:
    return vectors[..., :, None] * vectors[..., None, :]
