"""The mixture as an estimator that follows scikit-learn's conventions, without needing it."""

import inspect
import math
import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from xlgmm.api.columns import points_in
from xlgmm.errors import XlgmmError
from xlgmm.mixture import Mixture, Sample, faults, fit_mixture
from xlgmm.mixture.arrays import Floats, Indexes
from xlgmm.mixture.model.sample import as_numbers
from xlgmm.tables import aligned


class GaussianMixture:
    """A Gaussian mixture for pipelines and grid searches.

    `n_components` and `covariance_type` may be "auto", which leaves them to BIC. `n_init` is the
    number of random starts, and `max_iter` asks for at most that many plain EM steps from `init`.
    The fit is repeatable: a `random_state` of None means 0.
    """

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        covariance_type: str = "full",
        init: str | Mixture | ArrayLike = "auto",
        n_init: int | None = None,
        max_iter: int | None = None,
        hard: bool = False,
        standardize: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.hard = hard
        self.standardize = standardize
        self.random_state = random_state

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name].default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        for name, value in params.items():
            if name not in known:
                raise XlgmmError(f"There is no parameter {name!r}. Use one of {', '.join(known)}.")
            setattr(self, name, value)
        return self

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit rows X (n, d). `sample_weight` counts how often each row occurs."""
        index = getattr(X, "index", None) if hasattr(X, "reindex") else None
        weights = aligned(sample_weight, index, "sample_weight")
        if weights is not None and not as_numbers(weights, "weights").any():
            raise XlgmmError("Every sample weight is zero. Give at least one row a weight.")
        sample = Sample(_numbers(X), weights, _column_names(X))
        if sample.n == 1:
            raise XlgmmError("A fit needs more than 1 sample. Give more data.")
        self.solution_ = fit_mixture(
            sample,
            self.n_components,
            self.covariance_type,
            self.init,
            starts=self.n_init,
            iterations=self.max_iter,
            seed=self._seed(),
            hard=self.hard,
            standardize=self.standardize,
        )
        model = self.solution_.model
        self.n_components_, self.covariance_type_ = model.k, model.covariance
        self.weights_, self.means_ = model.weights, model.means
        self.covariances_ = _packed_covariances(model)
        self.converged_, self.n_iter_ = self.solution_.converged, self.solution_.iterations
        self.lower_bound_ = self.solution_.log_likelihood / sample.total
        self.n_features_in_ = model.d
        vars(self).pop("feature_names_in_", None)
        if sample.names:
            self.feature_names_in_ = np.array(sample.names, dtype=object)
        for sentence in faults(self.solution_):
            warnings.warn(str(sentence), stacklevel=2)
        return self

    def fit_predict(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Indexes:
        return self.fit(X, y, sample_weight).predict(X)

    def predict(self, X: ArrayLike) -> Indexes:
        """Each row's likeliest cluster, from 0."""
        return self._model.labels(self._rows(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self._model.probabilities(self._rows(X))

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each row's log density."""
        return self._model.log_density(self._rows(X))

    def score(self, X: ArrayLike, y: object = None) -> float:
        """The mean log density."""
        return float(self.score_samples(X).mean())

    def bic(self, X: ArrayLike) -> float:
        scores = self.score_samples(X)
        return self.solution_.parameter_count * math.log(len(scores)) - 2 * float(scores.sum())

    def aic(self, X: ArrayLike) -> float:
        scores = self.score_samples(X)
        return 2 * self.solution_.parameter_count - 2 * float(scores.sum())

    def sample(self, n_samples: int = 1) -> tuple[Floats, Indexes]:
        """Random rows, and the cluster that each came from."""
        return self._model.labelled_sample(n_samples, self._seed())

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type="density_estimator", target_tags=TargetTags(required=False))

    @property
    def _model(self) -> Mixture:
        if hasattr(self, "solution_"):
            return self.solution_.model
        message = "This GaussianMixture is not fitted yet. Call fit first."
        try:
            from xlgmm.not_fitted import NotFittedError
        except ImportError:
            raise XlgmmError(message) from None
        raise NotFittedError(message)

    def _seed(self) -> int:
        if isinstance(self.random_state, np.random.RandomState):
            return int(self.random_state.randint(2**31 - 1))
        return self.random_state or 0

    def _rows(self, X: ArrayLike) -> Floats:
        if hasattr(self, "feature_names_in_") and hasattr(X, "keys"):
            X = points_in(X, list(self.feature_names_in_))
        rows = Sample(_numbers(X))
        if rows.d != self.n_features_in_:
            raise XlgmmError(
                f"X has {rows.d} features, but GaussianMixture is expecting {self.n_features_in_} "
                "features as input. Reshape your data to a row for each sample."
            )
        return rows.values


def _numbers(X: ArrayLike) -> Floats:
    """Refusals are in the words that scikit-learn's users and checks look for."""
    if hasattr(X, "toarray"):
        raise XlgmmError("Sparse input is not supported. Convert it with .toarray().")
    if getattr(getattr(X, "dtype", None), "kind", "") == "c":
        raise XlgmmError("Complex data not supported. Give real numbers.")
    x = as_numbers(X, "values")
    if x.ndim == 2 and not x.shape[1]:
        raise XlgmmError(f"Found 0 feature(s) (shape={x.shape}) while a minimum of 1 is required.")
    if x.ndim and len(rows := np.nonzero(~np.isfinite(x))[0]):
        raise XlgmmError(f"Row {rows[0] + 1} holds NaN or infinity. Correct it or remove the row.")
    return x


def _column_names(X: ArrayLike) -> tuple[str, ...]:
    names = tuple(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else ()


def _packed_covariances(model: Mixture) -> Floats:
    """The covariances in the layout that scikit-learn has for this shape."""
    if model.covariance == "full":
        return model.covariances
    if model.covariance == "tied":
        return model.covariances[0]
    round_ = model.covariance == "spherical" and model.scales is None
    return model.sds[:, 0] ** 2 if round_ else model.sds**2
