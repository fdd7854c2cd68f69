import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import xlgmm
from xlgmm import XlgmmError

B = [1, 2, 3, 11, 12, 13]


@pytest.mark.parametrize(
    "wrap", [list, tuple, np.array, pd.Series, lambda b: pd.DataFrame({"v": b})]
)
def test_every_kind_of_container(wrap):
    fit = xlgmm.fit(wrap(B), k=2)
    assert (fit.n, fit.k, fit.counts, fit.converged) == (6, 2, [3, 3], True)
    assert fit.means + fit.sds == pytest.approx([2, 12, 0.816497, 0.816497], abs=1e-6)
    assert fit.bic == pytest.approx(2 * 11.4561 + 5 * np.log(6), abs=1e-3)


def test_old_faithful_by_default(data_folder):
    fit = xlgmm.fit(data_folder / "faithful.csv", column=" WAITING", bootstrap=1000)
    (cutoff,) = fit.cutoffs
    assert cutoff["value"] == cutoff.value == pytest.approx(66.583, abs=1e-3)
    assert (cutoff.low, cutoff.high) == pytest.approx((64.1, 68.6), abs=0.35)
    assert fit.warnings == []
    assert json.loads(json.dumps(fit.to_dict(), allow_nan=False))["means"] == fit.means


def test_counts_equal_repeated_rows():
    fit = xlgmm.fit(B, k=2, counts=[1, 2, 1, 2, 4, 2])
    assert fit.weights + fit.sds == pytest.approx([1 / 3, 2 / 3, 0.707107, 0.707107], abs=1e-6)
    assert (fit.n, fit.counts, round(fit.log_likelihood, 4)) == (12, [4, 8], -20.5065)


def test_on_a_log_scale_cutoffs_are_in_the_original_units():
    fit = xlgmm.fit(np.exp(B), k=2, log=True, bootstrap=50)
    assert fit.means == pytest.approx([2, 12])
    assert fit.cutoffs[0].value == pytest.approx(np.exp(7))
    assert fit.cutoffs[0].high > np.exp(6)
    assert list(fit.predict([np.exp(6.9), np.exp(7.1)])) == [1, 2]


def test_zero_on_a_log_scale_names_its_row():
    fit = xlgmm.fit([0, 1, 2, 50, 60], log=True)
    assert fit.notes[0].endswith("below the least positive value, 1: row 1.")
    assert fit.means == pytest.approx(xlgmm.fit(["<1", 1, 2, 50, 60], log=True).means)
    with pytest.raises(XlgmmError, match="Row 1 "):
        xlgmm.fit([0, 1, 2, 50, 60], log=True, plain=True)


def test_several_columns_have_the_stated_shapes(data_folder):
    fit = xlgmm.fit(pd.read_csv(data_folder / "faithful.csv"), k=2, covariance="diag")
    assert (np.shape(fit.means), np.shape(fit.covariances), fit.cutoffs) == ((2, 2), (2, 2, 2), [])
    swapped = pd.DataFrame({"waiting": [80], "eruptions": [4.3]})
    assert list(fit.predict(swapped)) == [2]


@pytest.mark.parametrize(
    "init", ["means:0,20", [0, 20], {"means": [0, 20], "sds": [5, 5]}, list("aaabbb")]
)
def test_given_starts(init):
    assert xlgmm.fit(B, init=init).means == pytest.approx([2, 12])


def test_a_start_from_labels_in_a_column_or_a_saved_model(tmp_path):
    fit = xlgmm.fit({"v": B, "kind": list("aababb")}, init="labels:kind", iterations=0)
    assert fit.means == pytest.approx([14 / 3, 28 / 3])
    assert xlgmm.fit(B, init=fit.save(tmp_path / "m.json"), iterations=0).means == fit.means


def test_equal_starts_are_explained():
    with pytest.raises(XlgmmError, match="never separate"):
        xlgmm.fit(B, init="means:7,7")


def test_the_trace_is_the_walkthroughs():
    fit = xlgmm.fit([6.0, 2.3, 4.2, 7.3, 1.9, 3.2, 6.8, 2.8], k=2, init="even", iterations=14)
    likelihoods = fit.trace().log_likelihoods
    assert [likelihoods[i] for i in (0, 1, 14)] == pytest.approx(
        [-17.2036647675, -16.5915677779, -13.6119359816]
    )


def test_one_group_that_fails_does_not_lose_the_others():
    fits = xlgmm.fit([*B, 5, 5, *np.multiply(B, 2)], by=list("aaaaaabbcccccc"), k=2)
    assert list(fits.groups) == ["a", "c"]
    assert fits["c"].means == pytest.approx([4, 24])
    assert fits.warnings[0].startswith("b: not fitted.")


def test_a_notebook_shows_a_table_with_names_as_text():
    html = xlgmm.fit({"<b>od": B}, k=2)._repr_html_()
    assert "&lt;b&gt;od" in html
    assert "<td>12.0000</td>" in html


def test_a_misspelt_option_is_not_ignored():
    with pytest.raises(TypeError, match="'clusters'"):
        xlgmm.fit(B, clusters=2)


@pytest.mark.parametrize("options", [{}, {"log": True}, {"column": ["eruptions", "waiting"]}])
def test_plots(data_folder, tmp_path, options):
    fit = xlgmm.fit(data_folder / "faithful.csv", **{"column": "waiting", "k": 2} | options)
    pixels = np.array(Image.open(fit.plot(tmp_path / "fit.png")), int)[..., :3]
    for colour in ([0x00, 0x72, 0xB2], [0xD5, 0x5E, 0x00]):
        assert (np.abs(pixels - colour).max(axis=2) < 2).sum() > 300


@pytest.mark.parametrize(
    "labels",
    [
        ["<1", "1-4", "5-9", "10-14", "40+", ">40"],
        ["Plate 2", "plate 10", "Plate 10b", "spare"],
        ["-10", "-2", "0.25", "0.5", "3"],
        ["2024-02-01", "2024-10-01", "2025-01-01"],
    ],
)
def test_groups_come_in_natural_order(labels):
    shuffled = labels[1::2] + labels[::2]
    fits = xlgmm.fit([1, 2, 4] * len(labels), by=np.repeat(shuffled, 3), k=1)
    assert list(fits.groups) == labels
