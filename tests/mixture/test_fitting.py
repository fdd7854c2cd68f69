import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.cluster import KMeans

from xlgmm.errors import XlgmmError
from xlgmm.mixture import (
    COVARIANCES,
    START_NAMES,
    Mixture,
    Sample,
    faults,
    fit_mixture,
    starting_point,
    trace,
)
from xlgmm.mixture.search.fitting import other_sizes

B = np.array([1.0, 2, 3, 11, 12, 13])
EIGHT = Sample([6.0, 2.3, 4.2, 7.3, 1.9, 3.2, 6.8, 2.8])
OPTIMA = json.loads((Path(__file__).parents[1] / "data" / "optima.json").read_text())


@pytest.mark.parametrize("case", OPTIMA, ids=lambda c: f"{c['file']}-{c['k']}-{c['covariance']}")
def test_the_default_fit_reaches_the_known_optimum(case, load, largest_move):
    sample = load(case["file"], *case["columns"])
    for seed in range(3):
        solution = fit_mixture(sample, case["k"], case["covariance"], seed=seed)
        assert solution.log_likelihood == pytest.approx(case["log_likelihood"], abs=0.01)
        assert solution.converged
        assert not solution.collapsed
        assert largest_move(sample, solution) < 1e-10


@pytest.mark.parametrize("scale", [1, 1e-5, 1e80, 1e-80])
def test_units_do_not_change_the_answer(scale):
    solution = fit_mixture(Sample(B * scale))
    assert_allclose(solution.model.means[:, 0] / scale, [2, 12])
    assert_allclose(solution.model.sds[:, 0] / scale, 0.816497, rtol=1e-6)
    assert solution.log_likelihood + 6 * np.log(scale) == pytest.approx(-11.4561, abs=1e-4)


def test_a_slow_fit_is_not_stopped_early():
    parts = [norm.ppf((np.arange(n) + 0.5) / n, mean) for n, mean in [(30, 0), (10, 2.5)]]
    solution = fit_mixture(Sample(np.concatenate(parts)), 2)
    assert solution.model.weights[0] == pytest.approx(0.7652, abs=1e-4)
    assert solution.log_likelihood == pytest.approx(-70.1711, abs=1e-4)


def test_counts_are_not_ignored():
    solution = fit_mixture(Sample(B, [1, 2, 1, 2, 4, 2]), 2)
    assert_allclose(solution.model.weights, [1 / 3, 2 / 3])
    assert_allclose(solution.model.sds[:, 0], 0.707107, rtol=1e-6)
    assert solution.log_likelihood == pytest.approx(-20.5065, abs=1e-4)


@pytest.mark.parametrize("init", ["auto", *START_NAMES])
@pytest.mark.parametrize("d", [1, 3])
def test_counts_equal_repeated_rows(blobs, init, d):
    x = blobs[:, :d]
    counts = np.random.default_rng(0).integers(4, size=len(x))
    counted = fit_mixture(Sample(x, counts), 3, init=init)
    repeated = fit_mixture(Sample(x.repeat(counts, axis=0)), 3, init=init)
    assert counted.bic == repeated.bic
    assert np.array_equal(counted.start.means, repeated.start.means)


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.integers(1, 2), st.floats(-1e4, 1e4), st.floats(1e-3, 1e3))
def test_shift_scale_and_row_order_change_nothing(seed, d, shift, scale):
    random = np.random.default_rng(seed)
    x = random.normal(size=(150, d)) + 3 * random.integers(3, size=(150, 1))
    plain = fit_mixture(Sample(x), 3).model
    moved = fit_mixture(Sample((random.permutation(x) + shift) * scale), 3).model
    assert_allclose(moved.weights, plain.weights, atol=1e-6)
    assert_allclose(moved.means / scale - shift, plain.means, atol=1e-6)


def test_iterations_are_plain_em_from_the_start():
    solution = fit_mixture(EIGHT, 2, init="even", iterations=14)
    assert (solution.iterations, solution.converged) == (14, False)
    assert "not converged after 14" in faults(solution)[0]
    assert_allclose(solution.model.means[:, 0], [2.8807330552, 6.7002242928], atol=1e-10, rtol=0)
    assert_allclose(trace(EIGHT, solution.start, 14).models[-1].sds, solution.model.sds, rtol=1e-12)


@pytest.mark.parametrize(
    "options",
    [
        *({"init": name} for name in ("even", "article", "quantiles")),
        {"init": "kmeans++", "starts": 60},
        {"init": Mixture.univariate([1, 1], [7, 2], [1, 1])},
        {"init": list("hllhllhl")},
    ],
)
def test_every_kind_of_start_reaches_the_eight_point_fit(options):
    solution = fit_mixture(EIGHT, 2, **options)
    assert_allclose(solution.model.means[:, 0], [2.880733, 6.700224], atol=1e-6)


def test_the_named_starts():
    assert_allclose(starting_point(EIGHT, 2, "article").means[:, 0], [4.6, 10])
    quartiles = np.quantile(EIGHT.values, [0.25, 0.75])
    assert_allclose(starting_point(EIGHT, 2, "quantiles").means[:, 0], quartiles)
    start = starting_point(Sample([[0, 0], [2, 8], [4, 4]]), 2, "even", "spherical")
    assert_allclose(start.means, [[1, 2], [3, 6]])
    assert_allclose(start.covariances, [10 * np.eye(2)] * 2)


@pytest.mark.parametrize("init", ["auto", "even"])
def test_a_large_flat_fit_converges_on_every_row(init, largest_move):
    truth = Mixture.univariate([0.5, 0.3, 0.2], [0, 2, 4.5], [1, 0.8, 1.2])
    sample = Sample(truth.sample(100_000))
    solution = fit_mixture(sample, 3, init=init)
    exact = solution.model.log_density(sample.values).sum()
    assert solution.log_likelihood == pytest.approx(exact, rel=1e-12)
    assert exact > truth.log_density(sample.values).sum()
    assert largest_move(sample, solution) < 1e-10


@pytest.mark.parametrize(
    ("size", "mean", "sd", "d"), [(20, 6, 0.3, 1), (400, 0.7, 0.002, 1), (25, 4, 0.5, 2)]
)
def test_a_rare_cluster_is_found_among_many_rows(size, mean, sd, d):
    random = np.random.default_rng(0)
    x = np.concatenate([random.normal(size=(50_000, d)), random.normal(mean, sd, (size, d))])
    model = fit_mixture(Sample(x), 2).model
    assert model.weights[1] * len(x) == pytest.approx(size, rel=0.15)
    assert_allclose(model.means[1], mean, atol=sd)


def test_nine_clusters_are_counted():
    x = np.random.default_rng(0).normal(size=(9, 40)) + 7 * np.arange(9)[:, None]
    assert fit_mixture(Sample(x.ravel())).model.k == 9


def test_bic_chooses_the_shape_with_k(load):
    solution = fit_mixture(load("faithful.csv", "eruptions", "waiting"), covariance="auto")
    assert (solution.model.k, solution.model.covariance) == (3, "tied")
    tried = {(row.k, row.covariance) for row in solution.candidates}
    assert tried == {(k, name) for k in range(1, 10) for name in COVARIANCES}
    assert solution.bic == min(row.bic for row in solution.candidates if row.usable)


def test_the_table_around_a_given_k_holds_the_solution(load):
    sample = load("faithful.csv", "waiting")
    solution = fit_mixture(sample, 2, init="even", iterations=3)
    rows = sorted(solution.candidates + other_sizes(solution), key=lambda row: row.k)
    assert [row.k for row in rows] == [1, 2, 3, 4, 5, 6]
    assert rows[1].bic == solution.bic
    one = norm.logpdf(sample.values, *norm.fit(sample.values)).sum()
    assert (rows[0].bic, rows[0].aic) == pytest.approx((2 * np.log(272) - 2 * one, 4 - 2 * one))


def test_hard_round_clusters_are_k_means():
    x = np.random.default_rng(0).normal(size=(300, 2)) * [1, 2]
    start = Mixture(np.ones(4), x[:4], [np.eye(2)] * 4)
    model = fit_mixture(Sample(x), covariance="spherical", init=start, hard=True).model
    peer = KMeans(4, init=x[:4], n_init=1, tol=0).fit(x)
    assert_allclose(model.means[model.labels(x)], peer.cluster_centers_[peer.labels_], atol=1e-12)


def test_hard_clusters_are_the_moments_of_their_own_rows(blobs):
    model = fit_mixture(Sample(blobs), hard=True).model
    assert model.k == 3
    own = blobs[model.labels(blobs) == 1]
    assert_allclose(model.covariances[1], np.cov(own.T, bias=True))


def test_spherical_warns_of_units_unless_standardized(blobs, largest_move):
    sample = Sample(blobs, names=("a", "b", "c"))
    assert "column 'b'" in faults(fit_mixture(sample, 3, "spherical"))[0]
    solution = fit_mixture(sample, 3, "spherical", standardize=True)
    scaled = fit_mixture(Sample(blobs / blobs.std(axis=0)), 3, "spherical")
    assert faults(solution) == []
    assert_allclose(solution.model.sds, scaled.model.sds * blobs.std(axis=0))
    assert largest_move(sample, solution) < 1e-10


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([], {}, "no rows"),
        (["a", "b"], {}, "must be numbers"),
        ([4], {}, "at least 2 rows"),
        ([4, 4, 4], {}, r"All the values are equal \(4\)"),
        ([1, np.inf, 2], {}, "Row 2 of column 1 is infinite"),
        ([[1, 2], [3, np.nan]], {}, "Row 2 of column 2 is missing"),
        ([1, 2, 1e200], {}, "larger units"),
        (B * 1e-200, {}, "smaller units"),
        (B, {"k": 4}, "needs at least 8 rows.*k = 3 or less"),
        ([1, 1, 1, 1, 2, 2, 2, 2], {"k": 3}, "3 different rows"),
        (np.eye(3), {}, "fewer columns"),
        (np.column_stack([B, np.ones(6)]), {}, "column 2 are equal"),
        (np.column_stack([B, B**2, 3 * B - B**2]), {}, "column 3.*collinear"),
        (B, {"k": 0}, "whole number"),
        (B, {"k": 2.5}, "whole number"),
        (B, {"k": 51}, "limit of 50"),
        (np.eye(51), {}, "limit of 50"),
        (B, {"starts": 1001}, "limit of 1,000"),
        (B, {"iterations": -1}, "iterations"),
        (B, {"seed": -1}, "seed"),
        (B, {"covariance": "round"}, "full, tied, diag, spherical"),
        (B, {"init": "best"}, "no start called 'best'"),
        (B, {"init": [0, 1]}, "6 rows and 2 labels"),
        (B, {"k": 3, "init": [0, 0, 0, 1, 1, 1]}, "2 clusters and k is 3"),
        (B, {"init": Mixture.univariate([1, 1], [7, 7], [2, 2])}, "equal starts never separate"),
    ],
)
def test_bad_input_is_refused_with_its_cause(values, options, message):
    with pytest.raises(XlgmmError, match=message):
        fit_mixture(Sample(values), **options)


@pytest.mark.parametrize(
    ("counts", "message"),
    [([1, 2], "one count a row"), ([1, -1, 1], "row 2 is -1"), ([0, 0, 0], "Every count is 0")],
)
def test_bad_counts_are_refused(counts, message):
    with pytest.raises(XlgmmError, match=message):
        Sample([1, 2, 3], counts)


def test_ordinary_work_does_not_import_scipy():
    script = """
import sys
from xlgmm.estimator import GaussianMixture
from xlgmm.mixture import *
sample = Sample([1, 2, 3, 11, 12, 13, 50])
found = careful(sample, (), Scale(), "auto")
cutoffs(found.population, Rule("specificity")), anomaly_threshold(found.solution.model)
bootstrap(found.solution, [Rule()], 20), doubts_about(found)
print(sorted({"scipy", "sklearn"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.strip() == b"[]"
