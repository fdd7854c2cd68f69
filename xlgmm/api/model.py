"""A fitted mixture with what is needed to use it on new values."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xlgmm.api.columns import are_unnamed, points_in
from xlgmm.errors import XlgmmError
from xlgmm.mixture import (
    ANOMALY_RATE,
    Mixture,
    Rule,
    anomaly_threshold,
    cutoffs,
    grey_zones,
    log_likelihood_ratio,
)
from xlgmm.tables import name_key


class Record(dict[str, Any]):
    """A JSON object whose fields are also attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@dataclass(frozen=True)
class Model:
    """Methods take and give values in the data's own units. Clusters are numbered from 1.

    From a frame or a dict they take the model's columns by name.
    """

    mixture: Mixture
    columns: list[str]
    log: bool
    rule: Rule
    grey: float
    anomaly_rate: float = ANOMALY_RATE

    def to_units(self, fitted: Any) -> Any:
        with np.errstate(over="ignore"):
            return np.exp(fitted) if self.log else fitted

    @cached_property
    def cutoffs(self) -> list[Record]:
        """One for each two neighbouring clusters, if there is one column."""
        if self.mixture.d > 1 or self.mixture.k == 1:
            return []
        found = cutoffs(self.mixture, self.rule, self.to_units)
        zones = grey_zones(self.mixture, self.grey, self.to_units)
        return [
            Record(vars(cutoff), between=list(cutoff.between), grey_zone=list(zone))
            for cutoff, zone in zip(found, zones, strict=True)
        ]

    def predict_proba(self, values: ArrayLike) -> NDArray[np.float64]:
        """Shape (n, k)."""
        return self.mixture.probabilities(self._fitted(values))

    def predict(self, values: ArrayLike) -> NDArray[np.intp]:
        """The most probable cluster."""
        return self.mixture.labels(self._fitted(values)) + 1

    def call(self, values: ArrayLike) -> NDArray[np.intp]:
        """The cluster by the cutoffs, or the most probable one where they cannot be used."""
        edges = np.array([cutoff.value for cutoff in self.cutoffs], dtype=float)
        if not len(edges) or np.isnan(edges).any() or (np.diff(edges) <= 0).any():
            return self.predict(values)
        return np.searchsorted(edges, points_in(values, self.columns)[:, 0]) + 1

    def log_density(self, values: ArrayLike) -> NDArray[np.float64]:
        """On the scale of the fit: for a log model, the density of the logarithms."""
        return self.mixture.log_density(self._fitted(values))

    def log_likelihood_ratio(self, values: ArrayLike, against: "Model") -> NDArray[np.float64]:
        """How much better this model explains each value than the other does."""
        ours, theirs = self.columns, against.columns
        is_same = sorted(map(name_key, ours)) == sorted(map(name_key, theirs))
        is_unnamed = len(ours) == len(theirs) and (are_unnamed(ours) or are_unnamed(theirs))
        if self.log != against.log or not (is_same or is_unnamed):
            shown = (f"{', '.join(m.columns)}{' (log)' * m.log}" for m in (self, against))
            raise XlgmmError(
                "Two models must have the same columns and scale to be compared, and these have "
                f"{' against '.join(shown)}."
            )
        return log_likelihood_ratio(self.mixture, against.in_order(ours), self._fitted(values))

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

    def is_anomaly(self, values: ArrayLike) -> NDArray[np.bool_]:
        return self.log_density(values) < anomaly_threshold(self.mixture, self.anomaly_rate)

    def sample(self, n: int, seed: int = 0) -> NDArray[np.float64]:
        """Shape (n,) for one column, and otherwise (n, d)."""
        drawn = self.to_units(self.mixture.sample(n, seed))
        return drawn[:, 0] if self.mixture.d == 1 else drawn

    def parameters(self) -> dict[str, Any]:
        """As the JSON output has them."""
        mixture = self.mixture
        shown = {"weights": mixture.weights, "means": mixture.means, "sds": mixture.sds}
        if mixture.d == 1:
            return {name: values.ravel().tolist() for name, values in shown.items()}
        shown["covariances"] = mixture.covariances
        return {name: values.tolist() for name, values in shown.items()}

    def _fitted(self, values: ArrayLike) -> NDArray[np.float64]:
        x = points_in(values, self.columns)
        if self.log and (x <= 0).any():
            raise XlgmmError("This model is on a log scale, so every value must be above 0.")
        return np.log(x) if self.log else x


@dataclass(frozen=True)
class GroupModels:
    by: str
    groups: dict[str, Model]
