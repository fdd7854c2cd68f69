"""Everything that one EM step can be expected to compute, and how to know it by its value."""

import math
from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from xlgmm.mixture.model.shapes import Shape
from xlgmm.sheet.arrays import Array

ROOT_TWO_PI = math.sqrt(2 * math.pi)
LIKELIHOODS = (
    "log-likelihood",
    "negative log-likelihood",
    "deviance",
    "mean log-likelihood",
    "log-likelihood without its constant",
)


class Quantity(NamedTuple):
    """`at` is the cluster and then the columns, as far as the kind has them."""

    kind: str
    at: tuple[int, ...] = ()


class Theta(NamedTuple):
    """Weights (k,), means (k, d) and covariances (k, d, d), which need not make a valid model."""

    weights: Array
    means: Array
    covariances: Array

    @property
    def sds(self) -> Array:
        return np.sqrt(np.diagonal(self.covariances, axis1=1, axis2=2))

    @property
    def usable(self) -> bool:
        finite = all(np.isfinite(part).all() for part in self)
        return finite and self.weights.min() > 0 and np.linalg.eigvalsh(self.covariances).min() > 0


class Points(NamedTuple):
    """Rows x (n, d) with the sheet's own counts; each stands for `times` rows of the sheet."""

    x: Array
    counts: Array
    times: Array


class Variant(NamedTuple):
    """How a sheet's model differs from the plain one. "held" keeps the value of the step before,
    and "typed" the starting value, typed again. Spreads are otherwise a covariance shape."""

    weights: str = "updated"
    spreads: str = "full"


@cache
def _keys(kind: str, shape: tuple[int, ...]) -> list[Quantity]:
    return [Quantity(kind, index) for index in np.ndindex(shape)]


class Catalogue:
    """Quantities by value. Where several are equal, the one listed first gives the name."""

    def __init__(self, kinds: dict[str, Array], tolerance: Callable[[str], float]) -> None:
        self.keys = [key for kind, values in kinds.items() for key in _keys(kind, values.shape)]
        values = np.concatenate([values.ravel() for values in kinds.values()])
        sizes = [values.size for values in kinds.values()]
        slacks = np.repeat([tolerance(kind) for kind in kinds], sizes) * np.abs(values)
        order = np.argsort(values)
        order = order[np.isfinite(values[order]) & (values[order] != 0)]
        starts = np.flatnonzero(np.diff(values[order], prepend=-np.inf) > slacks[order])
        self._first = np.minimum.reduceat(order, starts) if len(order) else np.zeros(1, int)
        self._values, self._slacks = values[self._first], slacks[self._first]
        self._borders = (self._values[1:] + self._values[:-1]) / 2

    def find(self, values: Array) -> list[Quantity | None]:
        at = np.searchsorted(self._borders, values)
        hits = np.abs(self._values[at] - values) < self._slacks[at]
        return [
            self.keys[n] if n >= 0 else None for n in np.where(hits, self._first[at], -1).tolist()
        ]


def parameter_kinds(theta: Theta, prefix: str = "") -> dict[str, Array]:
    weights, means, covariances = theta
    sds, sizes = theta.sds, np.linalg.det(covariances)
    scale = np.sqrt(sizes) * ROOT_TWO_PI ** means.shape[1]
    kinds = {"mean": means, "sd": sds, "variance": covariances, "weight": weights}
    if means.shape[1] > 1:
        correlations = covariances / (sds[:, :, None] * sds[:, None, :])
        kinds["correlation"] = np.where(np.eye(means.shape[1]), np.nan, correlations)
        kinds["determinant"] = sizes
    kinds |= {
        "precision": _inverses(covariances),
        "doubled variance": 2 * sds**2,
        "density's divisor": scale,
        "peak density": 1 / scale,
        "weighted peak density": weights / scale,
        "log of the weighted peak density": np.log(weights / scale),
        "weight in percent": 100 * weights,
        "log weight": np.log(weights),
    }
    if means.shape[1] == 1:  # the log of a weighted density, as a polynomial in x
        mean, variance = means[:, 0], covariances[:, 0, 0]
        kinds["constant coefficient"] = np.log(weights / scale) - mean**2 / (2 * variance)
        kinds["coefficient of x"] = mean / variance
        kinds["coefficient of x squared"] = -0.5 / variance
    return {prefix + kind: values for kind, values in kinds.items()}


def _inverses(covariances: Array) -> Array:
    if covariances.shape[1] == 1:
        return 1 / covariances
    usable = np.isfinite(np.linalg.slogdet(covariances)[1])[:, None, None]
    return np.linalg.inv(np.where(usable, covariances, np.eye(covariances.shape[1]))) / usable


class Step:
    """The textbook step from `theta`, with every intermediate that a sheet might show.

    Arrays have the cluster first and the points last.
    """

    def __init__(self, points: Points, theta: Theta, variant: Variant, typed: Theta) -> None:
        self.points, self.theta, self.variant, self.typed = points, theta, variant, typed
        self.mass = points.counts * points.times
        self.n = float(self.mass.sum())
        self.k, self.d = theta.means.shape
        offset = 1 + np.nan_to_num(np.abs(theta.means / theta.sds), posinf=0).max()
        self._loose = min(1e-9 + 1e-14 * offset**2, 1e-6)
        self._tight = 1e-13 + 1e-8 / offset

    def tolerance(self, kind: str) -> float:
        """Far from zero, means differ only in their last digits and spreads lose theirs."""
        return self._tight if kind in ("mean", "new mean", "value") else self._loose

    @cached_property
    def deviations(self) -> Array:
        return self.points.x.T - self.theta.means[:, :, None]

    @cached_property
    def distances(self) -> Array:
        return ((_inverses(self.theta.covariances) @ self.deviations) * self.deviations).sum(axis=1)

    @cached_property
    def exponents(self) -> Array:
        return -self.distances / 2

    @cached_property
    def log_densities(self) -> Array:
        logs = np.linalg.slogdet(self.theta.covariances)[1] / 2 + self.d * math.log(ROOT_TWO_PI)
        return self.exponents - logs[:, None]

    @cached_property
    def log_weighted(self) -> Array:
        return self.log_densities + np.log(self.theta.weights)[:, None]

    @cached_property
    def log_total(self) -> Array:
        return np.logaddexp.reduce(self.log_weighted, axis=0)

    @cached_property
    def log_terms(self) -> Array:
        return self.log_total

    @cached_property
    def shares(self) -> Array:
        return np.exp(self.log_weighted - self.log_total)

    @cached_property
    def sizes(self) -> Array:
        return self.shares @ self.mass

    @cached_property
    def sums(self) -> Array:
        return (self.shares * self.mass) @ self.points.x

    @cached_property
    def new_weights(self) -> Array:
        return self.sizes / self.n

    @cached_property
    def new_means(self) -> Array:
        return self.sums / self.sizes[:, None]

    @cached_property
    def new_deviations(self) -> Array:
        return self.points.x.T - self.new_means[:, :, None]

    @cached_property
    def scatter_shares(self) -> Array:
        return self.shares

    @cached_property
    def scatters(self) -> Array:
        weighted = self.new_deviations * (self.scatter_shares * self.mass)[:, None]
        return weighted @ self.new_deviations.mT

    @cached_property
    def own_covariances(self) -> Array:
        return self.scatters / self.sizes[:, None, None]

    def following(self, variant: Variant | None = None) -> Theta:
        weights, spreads = variant or self.variant
        kept = {"held": self.theta, "typed": self.typed}
        if spreads in kept:
            covariances = kept[spreads].covariances
        elif spreads == "full":
            covariances = self.own_covariances
        else:
            shape = Shape.named(spreads, self.d, scales=self.theta.sds[0] / self.theta.sds[0, 0])
            moments = self.new_weights, self.new_means, self.own_covariances
            covariances = shape.constrain(*(part[None] for part in moments)).covariances[0]
        new_weights = kept[weights].weights if weights in kept else self.new_weights
        return Theta(new_weights, self.new_means, covariances)

    @cached_property
    def scalars(self) -> dict[str, Array]:
        x, likelihood = self.points.x, self.log_terms @ self.mass
        squares = (x.T * (self.shares * self.mass)[:, None]) @ x
        constant = self.n * self.d * math.log(ROOT_TWO_PI)
        totals = (
            likelihood,
            -likelihood,
            -2 * likelihood,
            likelihood / self.n,
            likelihood + constant,
        )
        updated = self.following(self.variant._replace(weights="updated"))
        return {
            **parameter_kinds(self.theta),
            **parameter_kinds(updated, "new "),
            "size": self.sizes,
            "weighted sum": self.sums,
            "sum of squares": self.scatters,
            "own variance": self.own_covariances,
            "pooled sum of squares": self.scatters.sum(axis=0),
            "raw sum of squares": squares,
            "mean square": squares / self.sizes[:, None, None],
            **dict(zip(LIKELIHOODS, totals, strict=True)),
            "sum of log densities": self.log_densities @ self.mass,
            "sum of log weighted densities": self.log_weighted @ self.mass,
            "classification log-likelihood": self.log_weighted.max(axis=0) @ self.mass,
            "number of points": np.array(self.n),
        }

    @cached_property
    def vectors(self) -> dict[str, Array]:
        x, theta, constant = self.points.x.T, self.theta, ROOT_TWO_PI**self.d
        scores = self.deviations / theta.sds[:, :, None]
        densities, weighted = np.exp(self.log_densities), np.exp(self.log_weighted)
        products = self.new_deviations[:, :, None] * self.new_deviations[:, None]
        counted = {
            "responsibility": self.shares,
            "weighted value": self.shares[:, None] * x,
            "weighted squared deviation": self.scatter_shares[:, None, None] * products,
            "weighted square": self.shares[:, None, None] * x[:, None] * x,
            "log density of the mixture": self.log_terms,
        }
        return {
            "value": x,
            "density": densities,
            "weighted density": weighted,
            "density of the mixture": np.exp(self.log_total),
            **counted,
            **{f"counted {kind}": values * self.points.counts for kind, values in counted.items()},
            "deviation": self.deviations,
            "z score": scores,
            "squared deviation": self.deviations[:, :, None] * self.deviations[:, None],
            "squared distance": self.distances,
            "exponent": self.exponents,
            "half squared distance": -self.exponents,
            "exponential": np.exp(self.exponents),
            "standard normal density": np.exp(self.exponents) / constant,
            "density without its constant": densities * constant,
            "weighted density without its constant": weighted * constant,
            "total without its constant": np.exp(self.log_total) * constant,
            "log density": self.log_densities,
            "log weighted density": self.log_weighted,
            "log density without its constant": self.log_densities + math.log(constant),
            "log weighted density without its constant": self.log_weighted + math.log(constant),
            "log total without its constant": self.log_total + math.log(constant),
            "largest log weighted density": self.log_weighted.max(axis=0),
            "largest responsibility": self.shares.max(axis=0),
            "density over the total": densities / np.exp(self.log_total),
            "deviation from the new mean": self.new_deviations,
            "squared deviation from the new mean": products,
        }

    def value(self, quantity: Quantity) -> Array:
        kinds = self.scalars if quantity.kind in self.scalars else self.vectors
        return np.asarray(kinds[quantity.kind])[quantity.at]

    @cached_property
    def scalar_catalogue(self) -> Catalogue:
        return Catalogue(self.scalars, self.tolerance)

    @cached_property
    def vector_catalogue(self) -> Catalogue:
        prints = {kind: fingerprints(values) for kind, values in self.vectors.items()}
        return Catalogue(prints, self.tolerance)


def fingerprints(vectors: Array) -> Array:
    """One number for each vector along the last axis, which other vectors will not share."""
    return vectors @ (1.5 + np.sin(np.arange(vectors.shape[-1]) ** 2.0))
