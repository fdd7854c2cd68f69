import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from xlgmm.errors import XlgmmError
from xlgmm.mixture import COVARIANCES, Mixture, Sample, em_step, starting_point, trace

EIGHT = Sample([6.0, 2.3, 4.2, 7.3, 1.9, 3.2, 6.8, 2.8])


def textbook_step(x, model):
    pairs = zip(model.means, model.covariances, strict=True)
    logs = np.log(model.weights) + np.column_stack(
        [multivariate_normal(0 * mean, cov).logpdf(x - mean) for mean, cov in pairs]
    )
    shares = np.exp(logs - logsumexp(logs, axis=1, keepdims=True))
    means = shares.T @ x / shares.sum(axis=0)[:, None]
    covariances = [np.atleast_2d(np.cov(x.T, aweights=share, bias=True)) for share in shares.T]
    return Mixture(shares.mean(axis=0), means, covariances), logsumexp(logs, axis=1).sum()


@pytest.mark.parametrize(
    ("step", "row"),
    [
        (0, [0.5, 3.25, 2.1168963130, 0.5, 5.95, 2.1168963130, -17.2036647675]),
        (1, [0.5396408614, 3.3681757248, 1.5563989573, 0.4603591386, 5.4194530775, 1.8458728448,
             -16.5915677779]),
        (14, [0.6251419742, 2.8807330552, 0.7948451099, 0.3748580258, 6.7002242928, 0.5354582493,
              -13.6119359816]),
    ],
)  # fmt: skip
def test_the_eight_point_trace(step, row):
    steps = trace(EIGHT, starting_point(EIGHT, 2, "even"), 14)
    model = steps.models[step]
    parameters = np.column_stack([model.weights, model.means, model.sds]).ravel()
    assert len(steps.models) == len(steps.log_likelihoods) == 15
    assert_allclose([*parameters, steps.log_likelihoods[step]], row, atol=1e-10, rtol=0)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize("d", [1, 3])
def test_each_step_matches_scikit_learn(blobs, covariance, d):
    x = blobs[:, :d]
    start = starting_point(Sample(x), 3, "even", covariance)
    pack = {
        "full": lambda matrices: matrices,
        "tied": lambda matrices: matrices[0],
        "diag": lambda matrices: matrices.diagonal(axis1=1, axis2=2),
        "spherical": lambda matrices: matrices[:, 0, 0],
    }[covariance]
    peer = GaussianMixture(
        3,
        covariance_type=covariance,
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=pack(np.linalg.inv(start.covariances)),
        reg_covar=0,
        max_iter=1,
        warm_start=True,
    )
    steps = trace(Sample(x), start, 12)
    for model, likelihood in zip(steps.models[1:], steps.log_likelihoods[1:], strict=True):
        peer.fit(x)
        assert_allclose(model.weights, peer.weights_, rtol=1e-9)
        assert_allclose(model.means, peer.means_, rtol=1e-9)
        assert_allclose(pack(model.covariances), peer.covariances_, rtol=1e-9)
        assert likelihood == pytest.approx(peer.score(x) * len(x), rel=1e-9)
    assert model.parameter_count == peer._n_parameters()


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("n", [60, 40_000])
@pytest.mark.parametrize("trouble", ["none", "offset", "far cluster", "tight cluster", "outlier"])
def test_a_step_keeps_its_digits(trouble, n, d):
    centres, sds = {
        "offset": ([1e6, 1e6 + 3], [1, 1]),
        "far cluster": ([0, 1e6], [1, 1]),
        "tight cluster": ([0, 3], [1e-6, 1]),
    }.get(trouble, ([0, 3], [1, 1]))
    truth = Mixture([0.3, 0.7], np.outer(centres, np.ones(d)), [np.eye(d) * s**2 for s in sds])
    x = truth.sample(n)
    if trouble == "outlier":
        x[0] = 1e4
    ours, likelihood = em_step(Sample(x), truth)
    expected, expected_likelihood = textbook_step(x, truth)
    assert likelihood == pytest.approx(expected_likelihood, rel=1e-11)
    assert_allclose(ours.weights, expected.weights, rtol=1e-10)
    assert_allclose(ours.means, expected.means, rtol=1e-10)
    assert_allclose(ours.sds, expected.sds, rtol=1e-10)


def test_a_cluster_that_tightens_a_millionfold_in_one_step_keeps_its_digits():
    x = np.array([0, 1, 2, 3, 4, 1e8, 1e8 + 1, 1e8 + 2])
    moved, _ = em_step(Sample(x), Mixture.univariate([0.5, 0.5], [0, 1e8], [3e6, 3e6]))
    assert_allclose(moved.sds[:, 0], [x[:5].std(), x[5:].std()], rtol=1e-12)


@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(1, 4), st.sampled_from(COVARIANCES))
def test_the_likelihood_never_falls(seed, d, k, covariance):
    random = np.random.default_rng(seed)
    sample = Sample(random.normal(size=(120, d)) + random.integers(4, size=(120, 1)))
    steps = trace(sample, starting_point(sample, k, "quantiles", covariance), 8)
    assert np.diff(steps.log_likelihoods).min() > -1e-9


@pytest.mark.parametrize(
    ("covariance", "expected"),
    [
        ("diag", [[0.25, 0], [0, 4]]),
        ("spherical", [[2.005, 0], [0, 2.005]]),
        ("full", [[0.26, 0.25], [0.25, 4.25]]),
        ("tied", [[0.26, 0.25], [0.25, 4.25]]),
    ],
)
def test_floors_act_as_documented(covariance, expected):
    model = Mixture([1], [[0, 0]], [np.eye(2)], covariance)
    moved, _ = em_step(Sample([[0, 0], [1, 1]]), model, floors=np.array([0.1, 2]))
    assert_allclose(moved.covariances[0], expected)


def test_a_tied_floor_applies_after_pooling():
    sample, floors = Sample([0, 0, 99, 101]), np.array([0.5])
    for covariance, variances in [("full", [0.25, 1]), ("tied", [0.5, 0.5])]:
        model = Mixture.univariate([0.5, 0.5], [0, 100], [1, 1], covariance)
        assert_allclose(em_step(sample, model, floors)[0].covariances.ravel(), variances)


def test_a_cluster_that_loses_every_row_stays_put():
    moved, _ = em_step(EIGHT, Mixture.univariate([0.5, 0.5], [4, 1000], [1, 1]))
    assert moved.weights.tolist() == [1, 0]
    assert moved.means[1, 0] == 1000


def test_a_model_without_a_density_is_refused():
    with pytest.raises(XlgmmError, match="Cluster 2 has no spread"):
        em_step(EIGHT, Mixture.univariate([0.5, 0.5], [3, 7], [1, 0]))
