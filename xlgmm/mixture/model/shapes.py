"""The four covariance shapes: what each allows, what it costs, and how it meets its floor."""

from dataclasses import dataclass

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Flags, Floats
from xlgmm.mixture.model.batch import Batch, diagonal, diagonal_matrices, whiten


@dataclass(frozen=True, eq=False)
class Shape:
    """A constraint on covariances (..., k, d, d), with the least deviations that it allows.

    `scales` (d,) are the units in which a spherical cluster is round. `equal` makes all the
    clusters alike in weight and covariance, as k-means has them. `ties` (2, m) are values
    of one column and how often each occurs: no narrow cluster amid the data may rest on one.
    """

    name: str
    floors: Floats
    scales: Floats
    equal: bool = False
    ties: Floats | None = None

    @staticmethod
    def named(
        name: str, d: int, floors: Floats | None = None, scales: Floats | None = None
    ) -> "Shape":
        if name not in _SHAPES:
            raise XlgmmError(
                f"There is no covariance called {name!r}. Use one of {', '.join(COVARIANCES)}."
            )
        return _SHAPES[name](
            name,
            np.zeros(d) if floors is None else np.asarray(floors, dtype=float).reshape(d),
            np.ones(d) if scales is None else scales,
        )

    @property
    def d(self) -> int:
        return len(self.floors)

    @property
    def shared(self) -> bool:
        """Whether all clusters have one covariance."""
        return self.equal

    @property
    def correlated(self) -> bool:
        return self.entries > self.d

    @property
    def entries(self) -> int:
        """The free numbers in one covariance."""
        return self.d * (self.d + 1) // 2

    def parameter_count(self, k: int) -> int:
        weights = 0 if self.equal else k - 1
        return weights + k * self.d + self.entries * (1 if self.shared else k)

    def constrain(self, weights: Floats, means: Floats, covariances: Floats) -> Batch:
        """The likeliest mixtures of this shape, given each cluster's unconstrained moments."""
        k = weights.shape[-1]
        if self.shared:
            covariances = pooled(covariances, weights).repeat(k, axis=-3)
        if self.equal:
            weights = np.full_like(weights, 1 / k)
        if self.d == 1:
            return Batch(weights, means, np.maximum(covariances, self.floors**2))
        return Batch(weights, means, self._project(covariances))

    def at_floor(self, batch: Batch) -> Flags:
        """The clusters (b, k) that have no spread of their own in some direction."""
        return ~(((batch.factors[0] * self.floors) ** 2).sum(axis=(-1, -2)) < 0.9)

    def _project(self, covariances: Floats) -> Floats:
        if not self.floors.any():
            return covariances
        roots, _ = whiten(covariances)
        # An inverse's largest entry is on its diagonal. A singular matrix gives NaN: it is thin.
        thin = ~(((roots * self.floors) ** 2).sum(axis=-2).max(axis=-1) <= 1)
        return covariances + thin[..., None, None] * np.diag(self.floors**2)


class _Tied(Shape):
    @property
    def shared(self) -> bool:
        return True


class _Diagonal(Shape):
    @property
    def entries(self) -> int:
        return self.d

    def _project(self, covariances: Floats) -> Floats:
        return diagonal_matrices(np.maximum(diagonal(covariances), self.floors**2))


class _Spherical(Shape):
    @property
    def entries(self) -> int:
        return 1

    def _project(self, covariances: Floats) -> Floats:
        variances = (diagonal(covariances) / self.scales**2).mean(axis=-1, keepdims=True)
        least = np.mean((self.floors / self.scales) ** 2)
        return diagonal_matrices(np.maximum(variances, least) * self.scales**2)


_SHAPES = {"full": Shape, "tied": _Tied, "diag": _Diagonal, "spherical": _Spherical}
COVARIANCES = tuple(_SHAPES)


def pooled(covariances: Floats, weights: Floats) -> Floats:
    """The weighted mean of the clusters' covariances, (..., 1, d, d)."""
    return (weights[..., None, None] * covariances).sum(axis=-3, keepdims=True)
