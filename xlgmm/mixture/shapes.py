"""The four covariance shapes: what each allows, what it costs, and how it meets its floor."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Floats
from xlgmm.mixture.batch import diagonal, diagonal_matrices, whiten


@dataclass(frozen=True)
class Shape:
    """A constraint on covariances (..., k, d, d), with the least deviations that it allows.

    `scales` (d,) are the units in which a spherical cluster is round.
    """

    name: str
    floors: Floats
    scales: Floats

    @classmethod
    def named(
        cls, name: str, d: int, floors: Floats | None = None, scales: Floats | None = None
    ) -> "Shape":
        if name not in COVARIANCES:
            raise XlgmmError(
                f"There is no covariance called {name!r}. Use one of {', '.join(COVARIANCES)}."
            )
        return cls(
            name,
            np.zeros(d) if floors is None else np.asarray(floors, dtype=float).reshape(d),
            np.ones(d) if scales is None else scales,
        )

    @property
    def shared(self) -> bool:
        return _KINDS[self.name].shared

    @property
    def correlated(self) -> bool:
        return _KINDS[self.name].form == "matrix"

    def parameter_count(self, k: int) -> int:
        d = len(self.floors)
        each = {"matrix": d * (d + 1) // 2, "axes": d, "round": 1}[_KINDS[self.name].form]
        return k - 1 + k * d + each * (1 if self.shared else k)

    def constrain(self, covariances: Floats, weights: Floats) -> Floats:
        """The likeliest covariances of this shape, given each cluster's unconstrained one."""
        if self.shared:
            covariances = pooled(covariances, weights).repeat(weights.shape[-1], axis=-3)
        if len(self.floors) == 1:
            return np.maximum(covariances, self.floors**2)
        return _FORMS[_KINDS[self.name].form](covariances, self)


def pooled(covariances: Floats, weights: Floats) -> Floats:
    """The weighted mean of the clusters' covariances, (..., 1, d, d)."""
    return (weights[..., None, None] * covariances).sum(axis=-3, keepdims=True)


def _matrix(covariances: Floats, shape: Shape) -> Floats:
    if not shape.floors.any():
        return covariances
    roots, _ = whiten(covariances)
    # An inverse's largest entry is on its diagonal. A singular matrix gives NaN, and so is thin.
    thin = ~(((roots * shape.floors) ** 2).sum(axis=-2).max(axis=-1) <= 1)
    return covariances + thin[..., None, None] * np.diag(shape.floors**2)


def _axes(covariances: Floats, shape: Shape) -> Floats:
    return diagonal_matrices(np.maximum(diagonal(covariances), shape.floors**2))


def _round(covariances: Floats, shape: Shape) -> Floats:
    variances = (diagonal(covariances) / shape.scales**2).mean(axis=-1, keepdims=True)
    least = np.mean((shape.floors / shape.scales) ** 2)
    return diagonal_matrices(np.maximum(variances, least) * shape.scales**2)


@dataclass(frozen=True)
class _Kind:
    form: Literal["matrix", "axes", "round"]
    shared: bool = False


_FORMS: dict[str, Callable[[Floats, Shape], Floats]] = {
    "matrix": _matrix,
    "axes": _axes,
    "round": _round,
}
_KINDS = {
    "full": _Kind("matrix"),
    "tied": _Kind("matrix", shared=True),
    "diag": _Kind("axes"),
    "spherical": _Kind("round"),
}
COVARIANCES = tuple(_KINDS)
