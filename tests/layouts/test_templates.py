"""What someone with no Python does to a template, in a running LibreOffice."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import xlgmm

TEMPLATES = Path(__file__).parents[2] / "templates"


@pytest.fixture
def paste(office):
    def into(k, *columns):
        office.open(TEMPLATES / f"template-k{k}.xlsx")
        left = office.read("Data")[0].index("Value")
        office.paste("Data", 1, left, np.column_stack(columns).tolist())
        return lambda name: np.ravel(office.named(name)[0]).tolist()

    return into


def assert_shows(read, fit):
    assert read("gmm_ok") == [True], read("verdict")
    assert read("gmm_loglik") == pytest.approx([fit.log_likelihood], abs=1e-4)
    assert read("gmm_cutoffs") == pytest.approx([cutoff.value for cutoff in fit.cutoffs], rel=1e-4)


@pytest.mark.parametrize("means", [(0, 6, 40), (0, 5, 10, 90)])
def test_a_far_group_does_not_hide_near_ones(paste, office, means):
    x = np.random.default_rng(0).normal(np.repeat(means, 70), 1)
    assert_shows(paste(len(means), x), xlgmm.fit(x, k=len(means), plain=True))
    assert office.errors() == []


@pytest.mark.parametrize("rows", [1000, None])
def test_titres_are_red_until_the_log_scale_is_switched_on(paste, office, data_folder, rows):
    titres = pd.read_csv(data_folder / "serology.csv").vzv.dropna()[:rows]
    titres = titres[titres < 100_000]
    read = paste(2, titres)
    assert read("gmm_ok") == [False]
    assert "Set Log scale to Yes" in read("verdict")[0]
    assert office.errors() == []
    office.type_in("gmm_log_scale", 0, 0, "Yes")
    assert_shows(read, xlgmm.fit(titres, k=2))


def test_counts_equal_spreads_and_names(paste, office, data_folder, tmp_path):
    waiting = pd.read_csv(data_folder / "faithful.csv").waiting
    read = paste(2, *np.unique(waiting, return_counts=True))
    assert_shows(read, xlgmm.fit(waiting, k=2))
    office.type_in("gmm_equal_spreads", 0, 0, "Yes")
    office.type_in("gmm_names", 1, 0, "Long")
    assert_shows(read, xlgmm.fit(waiting, k=2, covariance="tied"))
    office.save(path := tmp_path / "filled.xlsx")
    assert xlgmm.verify(path).verdict == "pass"
    assert xlgmm.predict(path, {"Value": [90]})["class"][0] == "Long"
