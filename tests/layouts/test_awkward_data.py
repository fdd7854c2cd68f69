"""Whatever `build` delivers is green, has no error cell, and is accepted by our other commands."""

import numpy as np
import pandas as pd
import pytest

import xlgmm
from tests.layouts.awkward import KINDS, awkward
from tests.workbooks import Book

TWO_GROUPS = np.random.default_rng(0).normal(np.repeat([10, 16], [150, 100]), 1.2)


def assert_sound(fit, data, office):
    office.open(fit.output)
    office.recalculate()
    assert office.errors() == []
    assert office.named("gmm_ok") == [[[1]]], office.named("verdict")
    for number, own in enumerate(fit.fits.values(), 1):
        (means,) = office.named("gmm_means" + f"_{number}" * (len(fit.fits) > 1))
        gaps = (np.ravel(means) - np.ravel(own.means)) / np.where(own.sds, own.sds, 1).ravel()
        assert gaps == pytest.approx(0, abs=1e-4)
    assert xlgmm.predict(fit.output, data).cluster.equals(xlgmm.predict(fit, data).cluster)
    assert xlgmm.verify(fit.output).verdict == "pass"


@pytest.mark.parametrize(
    "seed", range(1000, 1000 + len(KINDS)), ids=lambda s: KINDS[s % len(KINDS)]
)
def test_a_seeded_sweep(seed, tmp_path, office):
    data, options = awkward(seed)
    assert_sound(xlgmm.build(data, tmp_path / "awkward.xlsx", **options), data, office)


@pytest.mark.parametrize("added", [[0] * 40, [7900]], ids=["zeros", "outlier"])
def test_old_faithful_with_a_pile_or_an_outlier(added, data_folder, tmp_path, office):
    data = [*pd.read_csv(data_folder / "faithful.csv").waiting, *added]
    assert_sound(xlgmm.build(data, tmp_path / "f.xlsx", k=3, bootstrap=40), data, office)


def test_an_interval_that_ends_at_zero(data_folder, tmp_path, office):
    counts = pd.read_csv(data_folder / "pike.csv")["count"]
    data = {"length": 18.75 + 2 * np.arange(len(counts)), "fish": counts}
    options = {"counts": "fish", "k": 5, "log": True, "covariance": "tied"}
    assert_sound(xlgmm.build(data, tmp_path / "pike.xlsx", **options), data, office)


def test_the_finding_at_a_tiny_scale(tmp_path, office):
    fit = xlgmm.build(TWO_GROUPS * 1e-15, tmp_path / "tiny.xlsx", k=2, bootstrap=20)
    assert_sound(fit, TWO_GROUPS * 1e-15, office)
    cutoff = f"the cutoff is {fit.cutoffs[0].value * 1e15:.2f}E-15"
    assert cutoff in office.read("Summary")[4][0]


@pytest.mark.parametrize(("k", "d"), [(20, 1), (12, 2)])
def test_many_clusters_are_typed_in(k, d, tmp_path, office):
    centres = 9 * np.c_[np.arange(k), np.arange(k) % 2][np.arange(12 * k) % k, :d]
    data = np.random.default_rng(k).normal(centres)
    fit = xlgmm.build(data, tmp_path / "many.xlsx", k=k, bootstrap=0)
    assert "Typed fit (an input)" in Book(fit.output).text("Start")
    assert_sound(fit, data, office)


def test_a_workbook_with_a_failing_check_is_not_delivered(tmp_path, monkeypatch):
    monkeypatch.setattr("xlgmm.layouts.analyst.fit_checks.ROUNDING", -1.0)
    with pytest.raises(xlgmm.XlgmmError, match="would fail one of its own checks"):
        xlgmm.build(TWO_GROUPS, tmp_path / "red.xlsx", k=2, bootstrap=0)
    assert not list(tmp_path.iterdir())
