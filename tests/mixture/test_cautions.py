import numpy as np
import pytest

from xlgmm.mixture import LogScale, Mixture, Sample, Scale, doubts_about, fit_mixture, textbook


def advise(x, k, logged=False):
    sample = x if isinstance(x, Sample) else Sample(x)
    return " ".join(doubts_about(textbook(sample, LogScale() if logged else Scale(), k)))


@pytest.mark.parametrize(
    ("source", "k"),
    [
        (("faithful.csv", "waiting"), 2),
        (("faithful.csv", "eruptions"), 2),
        (("faithful.csv", "eruptions", "waiting"), 2),
        (("acidity.csv", "acidity"), 2),
    ],
)
def test_ordinary_data_raise_no_alarm(load, source, k):
    assert advise(load(*source), k) == ""


def test_three_curves_miss_the_galaxies_two_middle_peaks(load):
    assert advise(load("galaxies.csv", "velocity"), 3).startswith("The curves miss the counts")


def test_a_small_high_cluster_is_not_taken_for_skew():
    assert advise(Mixture.univariate([0.9, 0.1], [10, 30], [2, 5]).sample(1000), 2) == ""


@pytest.mark.parametrize("d", [1, 2])
def test_overlap(d):
    x = Mixture([0.5, 0.5], [[0] * d, [1] * d], [np.eye(d), 2 * np.eye(d)]).sample(2500)
    assert "Clusters 1 and 2 overlap too much" in advise(x, 2)


def test_one_cluster_fits_as_well():
    sample = Sample(np.random.default_rng(0).normal(size=200))
    assert f"One cluster fits as well as 2 (BIC {fit_mixture(sample, 1).bic:.1f}" in advise(
        sample, 2
    )


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_skew_is_noticed_in_any_units(unit):
    x = unit * np.random.default_rng(0).lognormal(0, 0.6, 10_000)
    assert "fit better on a log scale" in advise(x, 2)
    assert "log scale" not in advise(x, 2, logged=True)
