"""Workbooks with groups that share a model, known samples and names, as built and as edited."""

import numpy as np
import pandas as pd
import pytest

import xlgmm
from tests.api.test_study import maximised, survey
from tests.workbooks import Book, assert_same_cells

FRAME = survey(sizes=(13, 50, 60), known=(12, 8))
BOTH = {"column": "od", "k": 2, "by": "site", "shared": True, "known": "status"}
NAMES = ["both", "negatives", "limits", "piles", "joined", "columns", "each"]


@pytest.fixture(scope="module")
def cases(data_folder):
    serology = pd.read_csv(data_folder / "serology.csv")[::12]
    by_age = {"by": "age_group", "shared": True}
    faithful = pd.read_csv(data_folder / "faithful.csv").assign(day=["a", "b"] * 136)
    return {
        "both": (FRAME, BOTH),
        "negatives": (FRAME[:-8], {"column": "od", "known": "status", "cutoff": 12}),
        "limits": (serology, by_age | {"column": "parvo_limited", "k": 2, "log": True}),
        "piles": (
            FRAME.assign(od=FRAME.od.mask(FRAME.index % 5 == 0, 0))[:-20],
            BOTH | {"k": 3, "known": None},
        ),
        "joined": (faithful, {"column": "eruptions", "by": "day", "shared": True}),
        "columns": (FRAME.assign(other=np.roll(FRAME.od, 1)), BOTH | {"column": ["od", "other"]}),
        "each": (serology, by_age | {"column": ["parvo", "vzv"], "each": True, "k": 2}),
    }


@pytest.fixture(scope="module")
def fits(cases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return {
        name: xlgmm.build(data, folder / f"{name}.xlsx", bootstrap=20, spare=10, **options)
        for name, (data, options) in cases.items()
    }


@pytest.fixture(scope="module")
def recalculated(fits, recalculate):
    paths = [fits[name].output for name in NAMES]
    return dict(zip(NAMES, recalculate(paths, threaded=True), strict=True))


@pytest.mark.parametrize("name", NAMES)
def test_libreoffice_agrees_and_the_workbook_predicts_as_the_fit_does(
    cases, fits, recalculated, name
):
    book, fit = Book(recalculated[name]), fits[name]
    assert (book["gmm_ok"], book.errors()) == (True, [])
    assert_same_cells(Book(fit.output), book)
    assert xlgmm.verify(recalculated[name]).verdict == "pass"
    ours, theirs = (xlgmm.predict(model, cases[name][0]) for model in (fit, recalculated[name]))
    pd.testing.assert_frame_equal(ours, theirs, atol=1e-6)


@pytest.mark.parametrize("name", ["both", "negatives", "limits", "joined"])
def test_the_model_check_is_the_engines(fits, recalculated, name):
    book, fit = Book(recalculated[name]), fits[name]
    assert book["gmm_deviance"] == [pytest.approx([*fit.goodness.values()], rel=1e-6)]
    zone = [fit.cutoffs[0][f"grey_{part}"] for part in ("observed", "expected", "p")]
    assert book["gmm_grey_counts"] == [pytest.approx(zone, rel=1e-6)]


def shown(office, name):
    return np.array(office.named(name)[0], dtype=object)


def assert_shows(office, frame):
    means, sds, shares, likelihood = maximised(frame, "site")
    assert shown(office, "gmm_ok").item(), shown(office, "verdict")
    found = [*shown(office, "gmm_means")[:, 0], *shown(office, "gmm_sds")[:, 0]]
    assert found == pytest.approx([*means, *sds], abs=1e-4)
    assert list(shown(office, "gmm_group_weights")[:, 1]) == pytest.approx(shares, abs=1e-4)
    assert shown(office, "gmm_loglik").item() == pytest.approx(likelihood, abs=1e-4)


def test_values_groups_and_labels_are_live(fits, office):
    office.open(fits["both"].output)
    frame, last = FRAME.copy(), len(FRAME)
    for row, column, name, value in [
        (3, "od", "gmm_data", 16.5),
        (70, "site", "gmm_group", "A"),
        (3, "status", "gmm_known", "pos"),
        (125, "status", "gmm_known", ""),
        (last, "od", "gmm_data", 12.2),
        (last, "site", "gmm_group", "B"),
    ]:
        office.type_in(name, row, 0, value.lower() if column == "site" else value)
        frame.loc[row, column] = value
    assert_shows(office, frame)
    assert office.errors() == []


@pytest.mark.parametrize(
    ("name", "text"), [("gmm_group", "D"), ("gmm_group", ""), ("gmm_known", "maybe")]
)
def test_a_group_or_label_that_the_fit_lacks_is_red(fits, office, name, text):
    office.open(fits["both"].output)
    office.type_in(name, 20, 0, text)
    assert not shown(office, "gmm_ok").item()
    assert "not among those on the Settings sheet" in shown(office, "verdict").item()


def test_a_typed_cutoff_is_judged_on_the_known_samples(fits, office):
    office.open(fits["both"].output)
    office.type_in("gmm_rule", 0, 0, "Fixed value")
    office.type_in("gmm_fixed", 0, 0, 10.5)
    right = xlgmm.fit(FRAME, cutoff=10.5, bootstrap=0, **BOTH).cutoffs[0].known
    assert right.specificity.value < 1
    assert shown(office, "gmm_known_rates").tolist() == [
        [seen.right, seen.of, pytest.approx(seen.value), f"{seen.low:.1%} to {seen.high:.1%}"]
        for seen in right.values()
    ]


def test_typed_names_reach_the_sheets_and_predict(fits, office, tmp_path):
    office.open(fits["limits"].output)
    for row, name in enumerate(["Susceptible", "=Immune"]):
        office.type_in("gmm_names", row, 0, name)
    for sheet in ("Summary", "Data", "Cutoffs", "Model check"):
        text = "\n".join(str(cell) for row in office.read(sheet) for cell in row)
        assert "=Immune" in text
        assert "luster 2" not in text
    office.save(path := tmp_path / "named.xlsx")
    new = {"parvo_limited": [2, 300], "age_group": ["1-4"] * 2}
    assert list(xlgmm.predict(path, new)["class"]) == ["Susceptible", "=Immune"]
