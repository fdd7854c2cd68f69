import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from xlgmm.errors import XlgmmError
from xlgmm.mixture import Mixture, Sample, adapt, anomaly_threshold

B_FIT = Mixture.univariate([0.5, 0.5], [2, 12], [(2 / 3) ** 0.5] * 2)
TILTED = Mixture([0.3, 0.7], [[4, 1], [0, 0]], [[[1, 0.8], [0.8, 1]], [[2, -1], [-1, 3]]])


def test_a_point_far_from_every_cluster():
    assert B_FIT.probabilities([100]).tolist() == [[0, 1]]
    assert B_FIT.log_density([100])[0] == pytest.approx(-5809.409, abs=5e-4)
    assert B_FIT.labels([-1e9, 100]).tolist() == [0, 1]


def test_densities_match_scipy():
    x = TILTED.sample(50_000)
    pairs = zip(TILTED.means, TILTED.covariances, strict=True)
    joint = TILTED.weights * np.column_stack([multivariate_normal(*pair).pdf(x) for pair in pairs])
    assert_allclose(TILTED.log_density(x), np.log(joint.sum(axis=1)), rtol=1e-12)
    assert_allclose(TILTED.probabilities(x), joint / joint.sum(axis=1)[:, None], rtol=1e-10)


def test_draws_are_seeded_and_follow_the_model():
    x, labels = TILTED.labelled_sample(100_000, seed=3)
    assert np.array_equal(x, TILTED.sample(100_000, seed=3))
    assert labels.mean() == pytest.approx(0.7, abs=0.01)
    assert_allclose(np.cov(x[labels == 1].T), TILTED.covariances[1], atol=0.05)


def test_sorting_moves_whole_clusters():
    ordered = TILTED.sorted()
    assert ordered.weights.tolist() == [0.7, 0.3]
    assert_allclose(ordered.log_density([[1, 2]]), TILTED.log_density([[1, 2]]))


def test_no_rows_give_no_scores():
    assert TILTED.probabilities(np.empty((0, 2))).shape == (0, 2)


def test_mismatched_sizes_are_refused():
    with pytest.raises(XlgmmError, match="2 column"):
        TILTED.log_density([[1, 2, 3]])
    with pytest.raises(XlgmmError, match="one weight"):
        Mixture.univariate([1], [1, 2], [1, 1])


@pytest.mark.parametrize("model", [B_FIT, TILTED])
def test_the_anomaly_threshold_flags_at_most_its_rate(model):
    flagged = model.log_density(model.sample(200_000)) < anomaly_threshold(model, 0.01)
    assert 0.005 < flagged.mean() < 0.0107


def test_adapting_moves_only_the_mean_that_the_batch_belongs_to():
    batch = np.full(16, 13.0)
    adapted = adapt(B_FIT, Sample(batch), relevance=16)
    assert_allclose(adapted.means[:, 0], [2, 12.5])
    assert np.array_equal(adapted.covariances, B_FIT.covariances)
    assert_allclose(adapted.log_density([13]) - B_FIT.log_density([13]), (1 - 0.25) / (2 * 2 / 3))
