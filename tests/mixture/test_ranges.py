"""EM with limits and bins, against SciPy's truncated normal and direct maximisation."""

import numpy as np
import pytest
from scipy import optimize, stats

from xlgmm import special
from xlgmm.mixture import Mixture, Sample, bootstrap, em_step, fit_mixture, places_of
from xlgmm.mixture.em.step import Stepper
from xlgmm.mixture.search.survey import Survey

TRUTH = Mixture.univariate([0.4, 0.6], [0, 4], [1, 1.5])


def observed(x, kind):
    bounds = np.column_stack([x, x])
    if kind != "limits":
        binned = slice(None, None, 1 if kind == "bins" else 3)
        bounds[binned] = np.floor(x[binned, None]) + np.array([0, 1])
    bounds[x < -1], bounds[x >= 6] = (-np.inf, -1), (6, np.inf)
    return Sample(places_of(bounds), bounds=bounds)


def masses(sample, weights, means, sds):
    low, high = sample.bounds.T[:, :, None]
    curves = stats.norm(means, sds)
    return weights * np.where(low < high, curves.cdf(high) - curves.cdf(low), curves.pdf(low))


@pytest.mark.parametrize("offset", [0, 1e5])  # a far row makes the step take its careful path
@pytest.mark.parametrize("kind", ["limits", "bins", "both"])
def test_a_step_uses_the_moments_of_truncated_normals(kind, offset):
    sample = observed(TRUTH.sample(200)[:, 0], kind)
    weights, means, sds = np.array([0.5, 0.5]), np.array([-0.5, 3]), np.array([1.2, 2])
    if offset:
        ends = np.vstack([sample.bounds, offset + np.repeat(np.arange(300.0)[:, None], 2, 1) / 100])
        ends[ends[:, 1] == np.inf, 1] = 50
        sample = Sample(places_of(ends), bounds=ends)
        weights, means, sds = np.r_[weights / 2, 0.5], np.r_[means, offset], np.r_[sds, 1]
    joint = masses(sample, weights, means, sds)
    shares = joint / joint.sum(axis=1, keepdims=True)
    low, high = sample.bounds.T[:, :, None]
    with np.errstate(all="ignore"):
        within = stats.truncnorm((low - means) / sds, (high - means) / sds, means, sds)
        centres = np.where(low < high, np.where(shares > 0, within.mean(), 0), low)
        variances = np.where((low < high) & (shares > 0), within.var(), 0)
    new_means = (shares * centres).sum(0) / shares.sum(0)
    new_variances = (shares * (variances + (centres - new_means) ** 2)).sum(0) / shares.sum(0)

    model, likelihood = em_step(sample, Mixture.univariate(weights, means, sds))
    assert likelihood == pytest.approx(np.log(joint.sum(axis=1)).sum(), rel=1e-12)
    assert model.weights == pytest.approx(shares.mean(0), rel=1e-11)
    assert model.means[:, 0] == pytest.approx(new_means, rel=1e-10)
    assert model.sds[:, 0] == pytest.approx(np.sqrt(new_variances), rel=1e-9)


@pytest.mark.parametrize("kind", ["limits", "bins", "both"])
def test_the_fit_is_the_maximum_of_the_likelihood(kind):
    sample = observed(TRUTH.sample(5000, 1)[:, 0], kind)

    def cost(p):
        return -np.log(masses(sample, [p[0], 1 - p[0]], p[1:3], p[3:]).sum(axis=1)).sum()

    best = optimize.minimize(cost, [0.4, 0, 4, 1, 1.5], method="Nelder-Mead", tol=1e-7)
    solution = fit_mixture(sample, 2)
    assert solution.converged
    assert solution.log_likelihood == pytest.approx(-best.fun, abs=1e-5)
    assert solution.model.means[:, 0] == pytest.approx(best.x[1:3], abs=1e-3)


def test_a_limit_far_beyond_every_curve_keeps_a_finite_likelihood():
    bounds = np.array([[0.0, 0], [1, 1], [100, np.inf]])
    _, likelihood = em_step(
        Sample(places_of(bounds), bounds=bounds), Mixture.univariate([1], [0], [1])
    )
    assert likelihood == pytest.approx(stats.norm.logpdf([0, 1]).sum() + stats.norm.logsf(100))


def test_limits_widen_the_intervals():
    x = TRUTH.sample(1000, 2)[:, 0]
    bounds = np.where((x > 3.5)[:, None], [3.5, np.inf], x[:, None])
    samples = Sample(x), Sample(places_of(bounds), bounds=bounds)
    exact, limited = (np.ptp(bootstrap(fit_mixture(s, 2), [], 200).sds[1]) for s in samples)
    assert limited > 2 * exact


def test_the_tails_are_scipys():
    z = np.array([-5.0, 0, 3, 36, 38, 500])
    assert special.log_normal_tail(z) == pytest.approx(stats.norm.logsf(z), rel=1e-12)
    for freedom in (1, 2, 7, 50, 2000):
        for tail in (0.9, 0.05, 1e-4, 1e-19):
            x = stats.chi2.isf(tail, freedom)
            assert special.chi_square_tail(x, freedom) == pytest.approx(tail, rel=1e-9)
            assert special.chi_square_with_tail(tail, freedom) == pytest.approx(x, rel=1e-10)


def test_the_slopes_of_a_step_are_those_of_whole_steps():
    survey, batch = Survey.of(observed(TRUTH.sample(300)[:, 0], "both")), TRUTH.batch
    step = Stepper(survey.shape("full"))
    nudged = batch.like(batch.vectors + 1e-6 * np.eye(6))
    here = step(survey.points, batch)[0].vectors
    linear, whole = step.nearby(survey.points, batch, nudged), step(survey.points, nudged)[0]
    assert (linear.vectors - here) / 1e-6 == pytest.approx((whole.vectors - here) / 1e-6, abs=1e-4)
