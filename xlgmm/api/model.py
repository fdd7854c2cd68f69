"""A fitted mixture with what is needed to use it on new values."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xlgmm.api.columns import are_unnamed, bounds_in, points_in
from xlgmm.errors import XlgmmError
from xlgmm.mixture import (
    ANOMALY_RATE,
    Cutoff,
    Mixture,
    Population,
    Rule,
    Sample,
    anomaly_threshold,
    calls,
    cutoffs,
    places_of,
)
from xlgmm.tables import RangeOptions, name_key


class Record(dict[str, Any]):
    """A JSON object whose fields are also attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class Scores(NamedTuple):
    """For each row: its probabilities by cluster and by class, its log density, and its call."""

    clusters: NDArray[np.float64]
    classes: NDArray[np.float64]
    log_density: NDArray[np.float64]
    calls: NDArray[np.intp]


@dataclass(frozen=True)
class Model:
    """Methods take and give values in the data's own units. Numbers run from 1.

    From a frame or a dict they take the model's columns by name. A value of one column may be a
    limit or a bin, such as "<3", and `limits` are the numbers that stand for limits. In a group
    of a shared model, the cutoffs are those of the `shared` population.
    """

    population: Population
    columns: list[str]
    rule: Rule
    grey: float
    anomaly_rate: float = ANOMALY_RATE
    limits: RangeOptions = field(default_factory=RangeOptions)
    shared: Population | None = None

    @property
    def mixture(self) -> Mixture:
        """The curves, without any piles."""
        return self.population.curves

    @property
    def log(self) -> bool:
        return self.population.scale.log

    def to_units(self, fitted: Any) -> Any:
        return self.population.scale.to_units(fitted)

    @property
    def names(self) -> list[str]:
        """Of the classes, in order."""
        return [self.population.name(j) for j in range(len(self.population.classes))]

    def with_weights(self, weights: NDArray[np.float64]) -> "Model":
        """For a group that has those weights, and the same clusters and cutoffs."""
        own = replace(self, population=self.population.reweighted(weights), shared=self.population)
        vars(own)["_cutoffs"] = self._cutoffs  # found once, for any number of groups
        return own

    @cached_property
    def _cutoffs(self) -> list[Cutoff]:
        population = self.shared or self.population
        return cutoffs(population, self.rule, self.grey) if self.mixture.d == 1 else []

    @cached_property
    def cutoffs(self) -> list[Record]:
        """One for each two neighbouring classes, if there is one column."""
        return [
            Record(vars(cutoff), between=list(cutoff.between), grey_zone=list(cutoff.grey_zone))
            for cutoff in self._cutoffs
        ]

    def scores(self, observed: Sample) -> Scores:
        clusters, log_density = self.population.scored(observed)
        classes = self.population.by_class(clusters)
        called = calls(self.population, self._cutoffs, observed, classes.argmax(axis=1))
        return Scores(clusters, classes, log_density, called + 1)

    def predict_proba(self, values: ArrayLike) -> NDArray[np.float64]:
        """Shape (n, k)."""
        return self.population.scored(self._observed(values))[0]

    def predict(self, values: ArrayLike) -> NDArray[np.intp]:
        """The most probable cluster."""
        return self.predict_proba(values).argmax(axis=1) + 1

    def call(self, values: ArrayLike) -> NDArray[np.intp]:
        """The class by the cutoffs, or the most probable one where they cannot be used."""
        return self.scores(self._observed(values)).calls

    def log_density(self, values: ArrayLike) -> NDArray[np.float64]:
        """On the scale of the fit: for a log model, the density of the logarithms."""
        return self.population.scored(self._observed(values))[1]

    def log_likelihood_ratio(
        self, values: ArrayLike | Sample, against: "Model"
    ) -> NDArray[np.float64]:
        """How much better this model explains each value than the other does."""
        ours, theirs = self.columns, against.columns
        is_same = sorted(map(name_key, ours)) == sorted(map(name_key, theirs))
        is_unnamed = len(ours) == len(theirs) and (are_unnamed(ours) or are_unnamed(theirs))
        if self.log != against.log or not (is_same or is_unnamed):
            shown = (f"{', '.join(m.columns)}{' (log)' * m.log}" for m in (self, against))
            raise XlgmmError(
                "Two models must have the same columns and scale to be compared, and these have "
                f"{' against '.join(shown)}. --log or --no-log sets the scale of a fit."
            )
        observed = self._observed(values)
        other = replace(against.population, curves=against.in_order(ours))
        return self.population.scored(observed)[1] - other.scored(observed)[1]

    def in_order(self, columns: list[str]) -> Mixture:
        """The mixture with its columns in that order, if those are its names."""
        own, keys = list(map(name_key, self.columns)), list(map(name_key, columns))
        if own == keys or sorted(own) != sorted(keys):
            return self.mixture
        order, mixture = list(map(own.index, keys)), self.mixture
        return replace(
            mixture,
            means=mixture.means[:, order],
            covariances=mixture.covariances[:, order][:, :, order],
            scales=None if mixture.scales is None else mixture.scales[order],
        )

    def is_outlier(self, values: ArrayLike) -> NDArray[np.bool_]:
        """Whether the fit would have set each value aside."""
        return self.population.is_outlier(self._observed(values))

    def is_anomaly(self, values: ArrayLike) -> NDArray[np.bool_]:
        observed = self._observed(values)
        unusual = self.is_unusual(observed, self.population.scored(observed)[1])
        return unusual | self.population.is_outlier(observed)

    def is_unusual(self, observed: Sample, log_density: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Whether an exact value off the piles has a lower density than ordinary ones have."""
        population = self.population
        if self.shared:  # a value of a class that the group seldom has is no anomaly
            population, log_density = self.shared, self.shared.scored(observed)[1]
        lowest = anomaly_threshold(population.curves, self.anomaly_rate)
        is_low = log_density < lowest + np.log(population.share_of_curves)
        is_range = population.scale.applied(observed).is_range
        return is_low & ~is_range & ~population.is_piled(observed)

    def sample(self, n: int, seed: int = 0) -> NDArray[np.float64]:
        """Shape (n,) for one column, and otherwise (n, d)."""
        drawn = self.population.sample(n, seed)
        return drawn[:, 0] if self.mixture.d == 1 else drawn

    def parameters(self) -> dict[str, Any]:
        """As the JSON output has them. A pile has no spread, and at 0 no logarithm."""
        population, mixture = self.population, self.mixture
        if mixture.d > 1:
            names = ("weights", "means", "sds", "covariances")
            return {name: getattr(mixture, name).tolist() for name in names}
        piles = np.array([pile.value for pile in population.pile_places.values()])
        means = population.by_cluster(mixture.means[:, 0], population.scale.to_fitted(piles))
        return {
            "weights": population.weights.tolist(),
            "means": finite(means.tolist()),
            "sds": population.by_cluster(mixture.sds[:, 0], 0).tolist(),
        }

    def _observed(self, values: ArrayLike | Sample) -> Sample:
        if isinstance(values, Sample):
            return values
        if self.mixture.d > 1:
            return Sample.of_any_rows(points_in(values, self.columns))
        bounds = self.limits.applied(bounds_in(values, self.columns))
        return Sample.of_any_rows(places_of(bounds)[:, None], bounds)


def finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, list):
        return [finite(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value


def whole(count: float) -> float:
    return int(count) if count.is_integer() else count


@dataclass(frozen=True)
class GroupModels:
    """If the groups share their clusters, `overall` serves rows of no known group."""

    by: str
    groups: dict[str, Model]
    overall: Model | None = None


@dataclass(frozen=True)
class ColumnModels:
    """A separate model for each of some columns."""

    models: list[Model | GroupModels]


StoredModel = Model | GroupModels | ColumnModels
