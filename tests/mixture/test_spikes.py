import numpy as np
import pytest
from numpy.testing import assert_allclose

from xlgmm.mixture import Mixture, Sample, faults, fit_mixture


@pytest.mark.parametrize("k", [2, "auto"])
def test_tied_values_give_a_finite_fit_and_a_warning(k, largest_move):
    sample = Sample([1, 2, 3, 4, 10, 10, 10])
    solution = fit_mixture(sample, k)
    assert_allclose(solution.model.means[:, 0], [2.5, 10])
    assert np.isfinite(solution.log_likelihood)
    assert solution.collapsed == (1,)
    assert faults(solution)[0].startswith("Cluster 2 has no spread of its own")
    assert largest_move(sample, solution) < 1e-10


@pytest.mark.parametrize(("n", "step"), [(30, 0), (400, 0), (60, 0.5), (100, 1), (400, 1)])
def test_one_normal_sample_is_one_cluster(n, step):
    for seed in range(4):
        x = np.random.default_rng(seed).normal(size=n)
        assert fit_mixture(Sample(np.round(x / step) * step if step else x)).model.k == 1


def test_rounding_makes_no_clusters_however_many_rows():
    x = np.random.default_rng(0).normal(size=100_000).round()
    solution = fit_mixture(Sample(x))
    assert solution.model.k == 1
    assert not any(row.usable for row in solution.candidates if row.bic < solution.bic)


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "spherical"])
def test_a_dozen_rows_of_noise_are_one_cluster(covariance):
    x = np.random.default_rng(0).normal(size=(12, 3))
    assert fit_mixture(Sample(x), covariance=covariance).model.k == 1


@pytest.mark.parametrize("outlier", [100, 1e12])
@pytest.mark.parametrize("d", [1, 2])
def test_an_outlier_is_named_and_does_not_hide_the_clusters(two_humps, outlier, d):
    x = np.column_stack([two_humps, np.random.default_rng(0).normal(size=250)])[:, :d]
    solution = fit_mixture(Sample(np.vstack([x, [outlier, 0][:d]])))
    assert_allclose(solution.model.means[:, 0], [0, 6, outlier], atol=0.2)
    assert "Cluster 3 has no spread of its own: it is a single row" in faults(solution)[0]


def test_a_pile_of_zeros_does_not_hide_the_clusters(two_humps):
    solution = fit_mixture(Sample(np.concatenate([np.zeros(40), two_humps + 10])))
    assert_allclose(solution.model.means[:, 0], [0, 10, 16], atol=0.2)
    assert "40 rows are tied at 0" in faults(solution)[0]


def test_a_chance_pair_is_passed_over_though_its_likelihood_is_higher(two_humps):
    sample = Sample(np.append(two_humps, [0.5, 0.5 + 1e-6]))
    spike = Mixture.univariate([0.59, 0.01, 0.4], [0, 0.5, 6], [1, 1e-6, 1])
    forced, default = fit_mixture(sample, init=spike), fit_mixture(sample, 3)
    assert forced.log_likelihood > default.log_likelihood + 10
    assert "Cluster 2 is a narrow group of about 2 rows" in faults(forced)[0]
    assert default.model.sds.min() > 0.02
    assert fit_mixture(sample).model.k == 2


def test_a_real_tight_cluster_is_kept_without_a_warning():
    random = np.random.default_rng(0)
    solution = fit_mixture(Sample(np.append(random.normal(0, 1e-6, 50), random.normal(1, 1, 200))))
    assert_allclose(solution.model.sds[:, 0], [1e-6, 1], rtol=0.2)
    assert faults(solution) == []


@pytest.mark.parametrize("d", [1, 2])
def test_ties_blurred_by_arithmetic_are_still_ties(d):
    random = np.random.default_rng(0)
    before = random.uniform(50, 500, (400, d)).round(1)
    after = (before + random.normal(0, 0.15, (400, d))).round(1)
    blurred, exact = (fit_mixture(Sample(x)) for x in (after - before, (after - before).round(1)))
    assert blurred.model.k == 1
    assert_allclose(blurred.floors, exact.floors)
