import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import mixture as peer
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from xlgmm.errors import XlgmmError
from xlgmm.estimator import GaussianMixture
from xlgmm.mixture import COVARIANCES, Mixture, Sample, em_step


def draw(*clusters):
    random = np.random.default_rng(0)
    return np.concatenate([random.normal(mean, sd, (n, 2)) for mean, sd, n in clusters])


TWO_BLOBS = draw((-1, 0.5, 100), (1, 0.5, 150))


def test_one_round_on_two_blobs():
    start = Mixture([0.5, 0.5], [[-0.5, 0], [0.5, 0]], [np.eye(2)] * 2)
    model, _ = em_step(Sample(TWO_BLOBS), start)
    # From this start the log odds of the second cluster are the first column itself.
    second = 1 / (1 + np.exp(-TWO_BLOBS[:, 0]))
    assert model.weights[1] == pytest.approx(second.mean())
    assert_allclose(model.means[1], np.average(TWO_BLOBS, axis=0, weights=second))
    assert_allclose(model.covariances[1], np.cov(TWO_BLOBS.T, aweights=second, bias=True))


@pytest.mark.filterwarnings("ignore:Cluster")
def test_bic_is_lowest_at_two_blobs():
    scores = [GaussianMixture(k).fit(TWO_BLOBS).bic(TWO_BLOBS) for k in range(1, 7)]
    assert np.argmin(scores) + 1 == GaussianMixture().fit(TWO_BLOBS).n_components_ == 2


def test_the_geyser_pipeline():
    x, new = draw(([2, 55], [0.3, 6], 100), ([4.3, 80], [0.4, 6], 172)), [[2.1, 54], [4, 79]]
    ours = make_pipeline(StandardScaler(), GaussianMixture(2, random_state=0)).fit(x)
    theirs = make_pipeline(StandardScaler(), peer.GaussianMixture(2, random_state=0)).fit(x)
    assert ours.predict_proba(new).round(2).tolist() == [[1, 0], [0, 1]]
    assert ours.score(new) == pytest.approx(theirs.score(new), abs=1e-3)
    assert "GaussianMixture(n_components=2, random_state=0)" in repr(ours)


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_attributes_and_scores_are_those_of_scikit_learn(covariance):
    ours = GaussianMixture(2, covariance_type=covariance).fit(TWO_BLOBS)
    theirs = peer.GaussianMixture(
        2, covariance_type=covariance, means_init=ours.means_, tol=1e-13, reg_covar=0
    ).fit(TWO_BLOBS)
    for name in ("weights_", "means_", "covariances_", "lower_bound_", "n_features_in_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-6, strict=True)
    for name in ("predict", "predict_proba", "score_samples", "score", "bic", "aic"):
        assert_allclose(getattr(ours, name)(TWO_BLOBS), getattr(theirs, name)(TWO_BLOBS), atol=1e-5)
    assert [part.shape for part in ours.sample(7)] == [part.shape for part in theirs.sample(7)]


def test_grid_search():
    grid = {"n_components": [1, 2], "covariance_type": ["full", "diag"]}
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(GaussianMixture(), grid, cv=folds, error_score="raise").fit(TWO_BLOBS)
    assert search.best_params_["n_components"] == 2


def test_cloning_forgets_the_fit_and_pickling_keeps_it():
    fitted = GaussianMixture(2, hard=True).fit(TWO_BLOBS)
    assert pickle.loads(pickle.dumps(fitted)).score(TWO_BLOBS) == fitted.score(TWO_BLOBS)
    assert clone(fitted).get_params() == fitted.get_params()
    for error in XlgmmError, NotFittedError:
        with pytest.raises(error, match="not fitted"):
            clone(fitted).predict(TWO_BLOBS)


def test_without_scikit_learn_the_error_is_our_own(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    monkeypatch.delitem(sys.modules, "xlgmm.not_fitted", raising=False)
    with pytest.raises(XlgmmError, match="not fitted") as raised:
        GaussianMixture().predict(TWO_BLOBS)
    assert raised.type is XlgmmError


def test_columns_go_by_name_and_weights_by_index():
    frame = pd.DataFrame(TWO_BLOBS * [1, 9], columns=["a", "b"])
    weights = pd.Series(np.arange(250) % 5)
    fitted = GaussianMixture(2).fit(frame, sample_weight=weights)
    assert fitted.score(frame[["b", "a"]]) == fitted.score(frame)
    assert_allclose(clone(fitted).fit(frame, sample_weight=weights[::-1]).means_, fitted.means_)
    with pytest.raises(XlgmmError, match='no column "b"'):
        fitted.predict(frame.rename(columns={"b": "c"}))


EXPECTED_FAILURES = {
    "check_fit1d": "A flat list is taken as one column",
    "check_dtype_object": "Any bad cell gives an XlgmmError, which is not a TypeError",
    "check_sample_weight_equivalence_on_dense_data": "Its 27 rows cannot fix 30 full covariances",
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks([GaussianMixture()], expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


def test_a_collapsed_cluster_is_not_silent():
    with pytest.warns(UserWarning, match="no spread of its own"):
        GaussianMixture(2).fit([[1], [2], [3], [4], [10], [10], [10]])
