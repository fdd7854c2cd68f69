"""A fitted mixture with what is needed to use it on new values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xlgmm.errors import XlgmmError
from xlgmm.mixture import ANOMALY_RATE, Cutoff, Mixture, Rule, anomaly_threshold, cutoffs


@dataclass(frozen=True)
class Model:
    """Methods take and give values in the data's own units. Clusters are numbered from 1."""

    mixture: Mixture
    columns: list[str]
    log: bool
    rule: Rule
    grey: float
    anomaly_rate: float = ANOMALY_RATE

    def to_units(self, fitted: Any) -> Any:
        with np.errstate(over="ignore"):
            return np.exp(fitted) if self.log else fitted

    def cutoffs(self) -> list[Cutoff]:
        return cutoffs(self.mixture, self.rule, self.to_units) if self.mixture.d == 1 else []

    def predict_proba(self, values: ArrayLike) -> NDArray[np.float64]:
        """Shape (n, k)."""
        return self.mixture.probabilities(self._fitted(values))

    def predict(self, values: ArrayLike) -> NDArray[np.intp]:
        """The most probable cluster."""
        return self.mixture.labels(self._fitted(values)) + 1

    def call(self, values: ArrayLike) -> NDArray[np.intp]:
        """The cluster by the cutoffs, or the most probable one where they cannot be used."""
        edges = np.array([cutoff.value for cutoff in self.cutoffs()], dtype=float)
        if not len(edges) or np.isnan(edges).any() or (np.diff(edges) <= 0).any():
            return self.predict(values)
        return np.searchsorted(edges, np.ravel(values)) + 1

    def log_density(self, values: ArrayLike) -> NDArray[np.float64]:
        """On the scale of the fit: for a log model, the density of the logarithms."""
        return self.mixture.log_density(self._fitted(values))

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
        if hasattr(values, "columns") and set(self.columns) <= set(values.columns):
            values = values[self.columns]  # type: ignore[index]
        x, d = np.asarray(values, dtype=float), self.mixture.d
        x = x.reshape(-1, 1) if d == 1 and x.ndim < 2 else np.atleast_2d(x)
        if x.shape[1:] != (d,) or not np.isfinite(x).all():
            raise XlgmmError(
                f"Give a finite number for each of {', '.join(self.columns)} in every row."
            )
        if self.log and (x <= 0).any():
            raise XlgmmError("This model is on a log scale, so every value must be above 0.")
        return np.log(x) if self.log else x


@dataclass(frozen=True)
class GroupModels:
    by: str
    groups: dict[str, Model]
