"""Whether the model fits: the counts, the test of k, and ICL."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import xlgmm


def two_groups(seed, n=400):
    random = np.random.default_rng(seed)
    return random.normal(10 + 5 * (random.random(n) < 0.4), 1)


@pytest.fixture(scope="module")
def parvo(data_folder):
    return xlgmm.fit(data_folder / "serology.csv", column="parvo", k=2, log=True)


def test_the_counts_and_the_test_are_what_scipy_gives(parvo, data_folder):
    x = pd.read_csv(data_folder / "serology.csv").parvo.dropna()
    edges = np.array([0, *(cell.high for cell in parvo.cells[:-1]), np.inf])
    below = parvo.weights @ stats.lognorm.cdf(
        edges, np.c_[parvo.sds], scale=np.exp(np.c_[parvo.means])
    )
    observed, expected = np.histogram(x, edges)[0], len(x) * np.diff(below)
    assert [cell.observed for cell in parvo.cells] == list(observed)
    assert [cell.expected for cell in parvo.cells] == pytest.approx(expected)
    right = stats.power_divergence(observed, expected, ddof=5, lambda_="log-likelihood")
    assert (parvo.goodness.statistic, parvo.goodness.p) == pytest.approx(right, rel=1e-6, abs=0)


def test_a_misfit_takes_away_the_false_precision(parvo):
    cutoff = parvo.cutoffs[0]
    assert (cutoff.grey_observed, round(cutoff.grey_expected)) == (49, 11)
    assert cutoff.sensitivity_range == [0.98, 1]
    assert "misfit" in [warning.kind for warning in parvo.warnings]
    for text in (repr(parvo), parvo.methods):
        assert "99.9" not in text
        assert "98 to 100%" in text


@pytest.mark.parametrize("step", [0.001, 0.5])
def test_sound_data_are_seldom_called_a_misfit_even_if_rounded(step):
    fits = [xlgmm.fit((two_groups(s) / step).round() * step, k=2, plain=True) for s in range(100)]
    assert sum(bool(fit.cutoffs[0].sensitivity_range) for fit in fits) <= 5
    assert 0.4 < np.mean([fit.goodness.p for fit in fits]) < 0.6


def test_old_faithful_has_two_clusters_by_the_test(data_folder):
    fit = xlgmm.fit(data_folder / "faithful.csv", column="waiting", test_k=True)
    first, second = fit.k_tests
    one = xlgmm.fit(data_folder / "faithful.csv", column="waiting", k=1)
    assert (fit.k, first.k, first.p, second.k) == (2, 1, 0.001, 2)
    assert first.statistic == pytest.approx(2 * (fit.log_likelihood - one.log_likelihood), abs=1e-3)
    assert second.p > 0.05


def test_the_tests_p_values_are_spread_evenly_where_one_cluster_is_right():
    samples = (np.random.default_rng(seed).normal(size=150) for seed in range(12))
    p = [xlgmm.fit(x, k=1, plain=True, test_k=True).k_tests[0].p for x in samples]
    assert stats.kstest(p, "uniform").pvalue > 0.05


def test_icl_is_bic_and_twice_the_cost_of_calling_each_row():
    fit = xlgmm.fit(x := two_groups(1), plain=True)
    cost = -np.log(fit.predict_proba(x).max(axis=1)).sum()
    assert fit.icl == pytest.approx(fit.bic + 2 * cost)
    own = {one.k: one for one in fit.candidates if (one.covariance, one.log) == ("full", False)}
    assert (own[1].icl, own[2].icl) == pytest.approx((own[1].bic, fit.icl))
