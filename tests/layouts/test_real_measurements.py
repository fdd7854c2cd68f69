"""Workbooks with limits, bins, piles, outliers and classes, as built and as they are edited."""

import numpy as np
import pandas as pd
import pytest

import xlgmm
from tests.workbooks import Book, assert_same_cells

RANDOM = np.random.default_rng(0)
TWO = np.r_[RANDOM.normal(10, 1, 90), RANDOM.normal(16, 1.5, 60)].round(3)
TITRES = np.exp(TWO / 2 - 4).round(2)
NAMES = ["limits", "typed limits", "pike", "crabs", "zeros", "piles", "wild", "classes", "columns"]


@pytest.fixture(scope="module")
def cases(data_folder):
    serology = pd.read_csv(data_folder / "serology.csv")[:150]
    two = {"k": 2}
    return {
        "limits": (serology, two | {"column": "parvo_limited", "log": True}),
        "typed limits": (TWO, two | {"below": 9, "above": 17.5, "cutoff": "equal-density"}),
        "pike": (
            data_folder / "pike.csv",
            {"counts": "count", "k": 5, "log": True, "covariance": "tied"},
        ),
        "crabs": (data_folder / "crabs.csv", two | {"counts": "count"}),
        "zeros": ([*TITRES, 0, -0.1, -999], two | {"log": True}),
        "piles": ([*TWO, *[0] * 30, *[12.5] * 30], {"cutoff": "specificity:0.99"}),
        "wild": ([*TWO, -40, 70, 3], two),
        "classes": (data_folder / "faithful.csv", {"column": "eruptions", "cutoff": "mean+3sd"}),
        "columns": (np.column_stack([[*TWO, 160], [*np.roll(TWO, 9), 11]]), two),
        "clean": (TWO, two),
    }


@pytest.fixture(scope="module")
def fits(cases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    return {
        name: xlgmm.build(data, folder / f"{name}.xlsx", bootstrap=20, spare=10, **options)
        for name, (data, options) in cases.items()
    }


@pytest.fixture(scope="module")
def recalculated(fits, recalculate):
    return dict(zip(NAMES, recalculate([fits[name].output for name in NAMES]), strict=True))


def assert_shows(read, fit, tolerance):
    assert np.ravel(read("gmm_ok")).item(), read("verdict")
    for name in ("weights", "means", "sds"):
        shown = np.ravel(read(f"gmm_{name}"))
        assert shown == pytest.approx(np.ravel(getattr(fit, name)), abs=tolerance), name
    assert np.ravel(read("gmm_loglik")).item() == pytest.approx(fit.log_likelihood, rel=tolerance)
    assert np.ravel(read("gmm_outliers")).item() == fit.outliers.count
    if fit.cutoffs:
        values = [cutoff.value for cutoff in fit.cutoffs]
        assert np.ravel(read("gmm_cutoffs")) == pytest.approx(values, rel=tolerance)


@pytest.mark.parametrize("name", NAMES)
def test_libreoffice_agrees_with_the_engine(cases, fits, recalculated, name):
    book, fit = Book(recalculated[name]), fits[name]
    assert_shows(book.__getitem__, fit, 1e-9)
    assert book.errors() == []
    assert_same_cells(Book(fit.output), book)
    scored = xlgmm.predict(fit, cases[name][0])
    if "count" in scored:
        scored = scored.where(scored["count"] > 0)
    for header, column in {"P(cluster 1)": "p_cluster_1", "Call by cutoff": "call"}.items():
        if column in scored:
            shown = np.array(book.column("Data", header)[: len(scored)], float)
            assert shown == pytest.approx(scored[column].to_numpy(float), abs=1e-8, nan_ok=True)
    notes = book.column("Data", "Note")[: len(scored)]
    assert [note == "outlier" for note in notes] == list(scored.outlier == 1)


def test_the_deviance_and_the_classes_are_live(fits, recalculated):
    test = fits["pike"].goodness
    assert Book(recalculated["pike"])["gmm_deviance"] == [pytest.approx([*test.values()], rel=1e-9)]
    medians = Book(recalculated["classes"]).numbers("gmm_class_medians").ravel()
    assert medians == pytest.approx([one.median for one in fits["classes"].classes], rel=1e-9)


@pytest.mark.parametrize("name", NAMES)
def test_it_passes_and_predicts_as_the_fit_does(cases, fits, recalculated, name):
    for path in (fits[name].output, recalculated[name]):
        report = xlgmm.verify(path)
        assert (report.verdict, report.n) == ("pass", fits[name].n)
    ours, theirs = (xlgmm.predict(model, cases[name][0]) for model in (fits[name], path))
    pd.testing.assert_frame_equal(ours, theirs, atol=1e-7)


def test_limits_and_bins_can_be_typed_in(fits, office):
    office.open(fits["clean"].output)
    typed = ["<9", "< 9", "≥ 17.5", "12 to 13.5", "<=8.25", "9.5-10"]
    for row, text in enumerate(typed):
        office.type_in("gmm_data", row, 0, text)
    edited = xlgmm.fit([*typed, *TWO[len(typed) :]], k=2, counts=[1] * len(TWO))
    assert_shows(lambda name: office.named(name)[0], edited, 1e-8)
    assert [row[1] for row in office.read("Data")[1:7]] == list(edited.call(typed))
    office.type_in("gmm_new", 0, 0, ">14")
    assert office.read("New values")[6][5:7] == pytest.approx(edited.predict_proba([">14"])[0])


@pytest.mark.parametrize("texts", [["<LOD"], ["9 to 3"], [f"<{n}" for n in range(5, 12)]])
def test_text_that_cannot_be_used_is_red(fits, office, texts):
    office.open(fits["clean"].output)
    for row, text in enumerate(texts):
        office.type_in("gmm_data", row, 0, text)
    assert "A limit or a bin is typed as" in office.read("Summary")[2][0]


def test_a_typed_typo_is_set_aside_and_red_until_accepted(fits, office):
    office.open(fits["clean"].output)
    office.type_in("gmm_data", 0, 0, 160)
    assert "A new value lies far from every cluster" in office.read("Summary")[2][0]
    assert office.read("Data")[1][-1] == "outlier"
    office.type_in("gmm_outliers_accepted", 0, 0, 1)
    assert_shows(lambda name: office.named(name)[0], xlgmm.fit([160, *TWO[1:]], k=2), 1e-8)
    office.type_in("gmm_look_for_outliers", 0, 0, "No")
    assert office.named("gmm_outliers") == [[[0]]]


def test_quite_new_data_are_not_all_set_aside(fits, office):
    office.open(fits["clean"].output)
    office.paste("Data", 1, 0, [[value] for value in 3 * TWO + 100])
    assert_shows(lambda name: office.named(name)[0], xlgmm.fit(3 * TWO + 100, k=2), 1e-7)


def test_classes_are_red_once_their_clusters_have_moved(fits, office):
    office.open(fits["classes"].output)
    column = office.read("Data")[0].index("eruptions")
    office.paste("Data", 1, column, [[row[column] + 0.1] for row in office.read("Data")[1:273]])
    assert "gaps between classes" in office.read("Summary")[2][0]


def test_a_template_takes_limits_and_zeros_and_notices_a_typo(office, tmp_path):
    office.open(xlgmm.template(2, tmp_path / "t.xlsx", rows=160, log=True))
    values = [*TITRES.tolist(), "<1.5", ">150", 0]
    office.paste("Data", 1, 1, [[value] for value in values])
    assert_shows(lambda name: office.named(name)[0], xlgmm.fit(values, k=2, log=True), 1e-6)
    office.type_in("gmm_data", 0, 0, 12000)
    assert "far from every cluster bends the fit" in office.read("Summary")[2][0]
