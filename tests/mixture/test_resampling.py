import numpy as np
import pytest
from numpy.testing import assert_allclose

from xlgmm.errors import XlgmmError
from xlgmm.mixture import Mixture, Population, Rule, Sample, bootstrap, cutoffs, fit_mixture

BAYES = [Rule("bayes")]


def test_old_faithful(load):
    sample = load("faithful.csv", "waiting")
    solution = fit_mixture(sample, 2)
    intervals = bootstrap(solution, BAYES)
    assert cutoffs(Population(solution.model), BAYES[0])[0].value == pytest.approx(66.583, abs=5e-4)
    assert_allclose(intervals.cutoffs["bayes"], [[64.1, 68.6]], atol=0.3)
    assert (intervals.resamples, intervals.failed) == (1000, 0)


def test_intervals_follow_the_seed_and_not_the_layout_of_the_rows(load):
    rows = load("faithful.csv", "waiting")
    table = Sample(*np.unique(rows.values, return_counts=True))
    solution = fit_mixture(rows, 2)
    first = bootstrap(solution, [], 50).means
    assert np.array_equal(first, bootstrap(fit_mixture(table, 2), [], 50).means)
    assert not np.array_equal(first, bootstrap(solution, [], 50, seed=1).means)


@pytest.mark.parametrize(("n", "d"), [(200_000, 1), (1000, 2), (30_000, 2)])
def test_separate_clusters_get_the_textbook_widths(n, d):
    truth = Mixture([0.8, 0.2], [[0] * d, [20] * d], [np.eye(d), 4 * np.eye(d)])
    sample = Sample(truth.sample(n))
    solution = fit_mixture(sample, init=truth)
    intervals, model = bootstrap(solution, []), solution.model
    errors = model.sds / np.sqrt(n * model.weights[:, None])
    assert_allclose(np.ptp(intervals.means, axis=2), 3.92 * errors, rtol=0.12)
    assert_allclose(np.ptp(intervals.sds, axis=2), 3.92 * errors / 2**0.5, rtol=0.2)
    assert_allclose(np.ptp(intervals.weights, axis=1), 3.92 * np.sqrt(0.16 / n), rtol=0.12)
    assert (np.abs(intervals.means.mean(axis=2) - model.means) < 0.4 * errors).all()


@pytest.mark.parametrize(("n", "d"), [(50_000, 1), (20_000, 2)])
def test_overlapping_clusters_get_the_widths_that_their_information_implies(n, d):
    truth = Mixture([0.6, 0.4], [[0] * d, [2 / d**0.5] * d], [np.eye(d)] * 2, "diag")
    x = truth.sample(n)
    solution = fit_mixture(Sample(x), covariance="diag", init=truth)
    model = solution.model
    shares, z = model.probabilities(x), (x[:, None] - model.means) / model.sds
    scores = [shares[..., None] * z / model.sds, shares[..., None] * (z**2 - 1)]
    scores = np.column_stack([*(s.reshape(n, -1) for s in scores), shares[:, 0] - model.weights[0]])
    errors = np.sqrt(np.linalg.inv(scores.T @ scores).diagonal()[: 2 * d])
    widths = np.ptp(bootstrap(solution, []).means, axis=2).ravel()
    assert_allclose(widths, 3.92 * errors, rtol=0.2)


def test_clusters_with_the_same_first_mean_are_not_mixed_up():
    truth = Mixture([0.5, 0.5], [[0, 0], [0, 10]], [np.eye(2)] * 2)
    sample = Sample(truth.sample(200))
    assert np.ptp(bootstrap(fit_mixture(sample, 2), [], 200).means, axis=2).max() < 1


def test_resamples_without_a_cutoff_are_counted():
    truth = Mixture.univariate([0.9, 0.1], [0, 1], [2, 0.3])
    sample = Sample(truth.sample(1500))
    intervals = bootstrap(fit_mixture(sample, init=truth), [*BAYES, Rule("mean+sd")], 200)
    assert 0 < intervals.without_cutoff["bayes"][0] <= 200
    assert intervals.without_cutoff["mean+3sd"][0] == 0


def test_resamples_that_lose_a_cluster_are_counted(two_humps):
    sample = Sample(np.append(two_humps, 1000))
    intervals = bootstrap(fit_mixture(sample, 3), BAYES, 400)
    assert intervals.failed == pytest.approx(400 / np.e, rel=0.2)
    assert 2 < intervals.cutoffs["bayes"][0, 0] < intervals.cutoffs["bayes"][0, 1] < 4


def test_too_many_resamples_are_refused(two_humps):
    sample = Sample(two_humps)
    with pytest.raises(XlgmmError, match="limit of 100,000"):
        bootstrap(fit_mixture(sample, 1), [], 10**6)
