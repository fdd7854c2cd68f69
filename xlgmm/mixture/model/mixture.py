"""A Gaussian mixture, and what it says about a point."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Floats, Indexes
from xlgmm.mixture.model.batch import Batch, diagonal, normalize
from xlgmm.mixture.model.sample import Sample, as_numbers
from xlgmm.mixture.model.shapes import Shape
from xlgmm.mixture.model.strata import Freedom

_CELLS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class Mixture:
    """Weights (k,), means (k, d) and covariances (k, d, d), whatever the covariance's shape.

    `scales` (d,) is set on a spherical mixture that is round only once each column has been
    divided by its scale. For a sample in strata, `priors` (k, strata) are each one's own weights,
    and curves with one number in `classes` (k,) have the same proportions in all of them.
    """

    weights: Floats
    means: Floats
    covariances: Floats
    covariance: str = "full"
    scales: Floats | None = None
    priors: Floats | None = None
    classes: Floats | None = None

    def __post_init__(self) -> None:
        for name in ("weights", "means", "covariances", "scales", "priors"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, as_numbers(getattr(self, name), name).copy())
        if not (
            self.means.ndim == 2
            and self.means.size
            and self.weights.shape == (self.k,)
            and self.covariances.shape == (self.k, self.d, self.d)
            and (self.scales is None or self.scales.shape == (self.d,))
        ):
            raise XlgmmError("Give one weight, one mean and one spread for each cluster.")
        self.shape()

    @classmethod
    def univariate(
        cls, weights: ArrayLike, means: ArrayLike, sds: ArrayLike, covariance: str = "full"
    ) -> "Mixture":
        return cls(
            as_numbers(weights, "weights"),
            as_numbers(means, "means").reshape(-1, 1),
            as_numbers(sds, "deviations").reshape(-1, 1, 1) ** 2,
            covariance,
        )

    @classmethod
    def from_batch(cls, batch: Batch, shape: Shape) -> "Mixture":
        """The batch's first member."""
        scales = None if (shape.scales == 1).all() else shape.scales
        weights, means, covariances, *priors = (part[0] for part in batch.parts)
        return cls(weights, means, covariances, shape.name, scales, *priors)

    @property
    def k(self) -> int:
        return self.means.shape[0]

    @property
    def d(self) -> int:
        return self.means.shape[1]

    @property
    def sds(self) -> Floats:
        return np.sqrt(diagonal(self.covariances))

    @property
    def parameter_count(self) -> int:
        return self.shape().parameter_count(self.k)

    def shape(self, floors: Floats | None = None) -> Shape:
        return Shape.named(self.covariance, self.d, floors, self.scales)

    @cached_property
    def batch(self) -> Batch:
        """This mixture as a batch of one. It fails if the parameters describe no density."""
        priors = None if self.priors is None else self.priors[None]
        batch = Batch(self.weights[None], self.means[None], self.covariances[None], priors)
        finite = all(np.isfinite(part).all() for part in batch.parts)
        if not finite or self.weights.min() < 0 or not self.weights.any():
            raise XlgmmError("Give a mixture finite parameters, and weights above 0.")
        flat = np.flatnonzero(np.isnan(batch.factors[1][0]))
        if flat.size:
            raise XlgmmError(
                f"Cluster {flat[0] + 1} has no spread, so it has no density. "
                "Give it a deviation above 0 in every direction."
            )
        return batch

    @property
    def freedom(self) -> Freedom | None:
        if self.priors is None:
            return None
        return Freedom(
            self.priors > 0, np.arange(1.0, self.k + 1) if self.classes is None else self.classes
        )

    def of_all_rows(self, sample: Sample) -> "Mixture":
        """With the weights that the sample's rows have together, known samples too."""
        if self.priors is None or sample.strata is None:
            return self
        shares = sample.strata.totals(sample.masses) / sample.total
        return replace(self, weights=self.priors @ shares, priors=None)

    def log_density(self, x: ArrayLike) -> Floats:
        return np.concatenate([normalize(joint)[0] for joint in self._log_joints(x)])

    def probabilities(self, x: ArrayLike) -> Floats:
        """Each point's probability of belonging to each cluster, (n, k)."""
        return self.scored(x)[0]

    def scored(self, x: ArrayLike) -> tuple[Floats, Floats]:
        """The probabilities and the log densities."""
        blocks = list(self._log_joints(x))
        log_density = np.concatenate([normalize(block)[0] for block in blocks])
        return np.concatenate([block[0].T for block in blocks]), log_density

    def distances(self, x: ArrayLike) -> Floats:
        """Each point's distance from each cluster's mean (n, k), in that cluster's deviations."""
        squares = np.hstack([self.batch.squared_distances(part)[0] for part in self._blocks(x)])
        return np.sqrt(squares, out=squares).T

    def labels(self, x: ArrayLike) -> Indexes:
        return np.concatenate([joint[0].argmax(axis=0) for joint in self._log_joints(x)])

    def sample(self, n: int, seed: int = 0) -> Floats:
        """Random draws, (n, d)."""
        return self.labelled_sample(n, seed)[0]

    def labelled_sample(self, n: int, seed: int = 0) -> tuple[Floats, Indexes]:
        """Random draws (n, d), and the cluster that each came from."""
        random = np.random.default_rng(seed)
        labels = random.choice(self.k, size=n, p=self.weights / self.weights.sum())
        draws = random.standard_normal((n, self.d))
        for j, root in enumerate(np.linalg.cholesky(self.batch.covariances[0])):
            draws[labels == j] = self.means[j] + draws[labels == j] @ root.T
        return draws, labels

    def sorted(self) -> "Mixture":
        """The same mixture, its clusters in order of rising mean of the first column."""
        order = np.argsort(self.means[:, 0], kind="stable")
        return replace(
            self,
            weights=self.weights[order],
            means=self.means[order],
            covariances=self.covariances[order],
            priors=None if self.priors is None else self.priors[order],
            classes=None if self.classes is None else self.classes[order],
        )

    def _log_joints(self, x: ArrayLike) -> Iterator[Floats]:
        return map(self.batch.log_joint, self._blocks(x))

    def _blocks(self, x: ArrayLike) -> Iterator[Floats]:
        rows = as_numbers(x, "values")
        if rows.ndim < 2:
            rows = rows.reshape(-1, 1) if self.d == 1 else rows.reshape(1, -1)
        if rows.shape[1:] != (self.d,):
            raise XlgmmError(
                f"The model has {self.d} column(s) and the data have {rows.shape[-1]}. "
                "Give the columns that it was fitted to."
            )
        step = max(1, _CELLS_AT_ONCE // (self.k * self.d))
        for begin in range(0, max(1, len(rows)), step):
            yield np.ascontiguousarray(rows[begin : begin + step].T)
