"""The files that `build` writes, as other programs see them."""

import datetime
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openxml_audit import OpenXmlValidator

import xlgmm
from tests.workbooks import Book
from xlgmm.layouts.analyst import em_formulas
from xlgmm.sheet.model import Formulas
from xlgmm.sheet.reader import read_workbook

ROOT = Path(__file__).parents[2]
B = [1, 2, 3, 11, 12, 13]


def contents(path):
    """Every cell's formula or constant, and every other part. Stored results and compressed
    bytes may differ in their last bits from one machine to another."""
    book = read_workbook(path)
    cells = [
        (
            sheet.name,
            block.area,
            block.text if isinstance(block, Formulas) else str(block.values.tolist()),
        )
        for sheet in book.sheets
        for block in sheet.blocks
    ]
    with zipfile.ZipFile(path) as package:
        return cells, book.names, package.namelist(), package.read("xl/styles.xml")


@pytest.mark.parametrize("k", [2, 3, 4])
def test_the_committed_templates_are_current(k, tmp_path):
    fresh = xlgmm.template(k, tmp_path / "fresh.xlsx")
    assert contents(ROOT / "templates" / f"template-k{k}.xlsx") == contents(fresh)


def test_the_committed_example_is_current(tmp_path):
    fresh = xlgmm.example(tmp_path / "fresh.xlsx").output
    assert contents(ROOT / "output" / "eight-point.xlsx") == contents(fresh)


def test_the_same_input_gives_the_same_bytes(tmp_path):
    first, second = (xlgmm.build(B, tmp_path / f"{name}.xlsx", k=2).output for name in "ab")
    assert first.read_bytes() == second.read_bytes()


def test_pandas_sees_numbers(tmp_path):
    fit = xlgmm.build({"length": B}, tmp_path / "b.xlsx", k=2, bootstrap=0)
    data = pd.read_excel(fit.output, "Data", engine="calamine").dropna(subset="length")
    assert list(data["Cluster"]) == [1, 1, 1, 2, 2, 2]
    assert data["Log density"].sum() == pytest.approx(-11.4561, abs=1e-4)


@pytest.mark.parametrize("columns", [["waiting"], ["eruptions", "waiting"]])
def test_the_file_follows_the_schema_and_defines_its_names(columns, data_folder, tmp_path):
    path = xlgmm.build(
        data_folder / "faithful.csv", tmp_path / "f.xlsx", column=columns, k=2
    ).output
    assert [str(error) for error in OpenXmlValidator().validate(path).errors] == []
    book, d = Book(path), len(columns)
    shapes = {
        name: book.numbers(f"gmm_{name}").shape for name in ("weights", "means", "sds", "cutoffs")
    }
    assert shapes == {"weights": (2, 1), "means": (2, d), "sds": (2, d), "cutoffs": (1, 1)}
    assert book["gmm_ok"] is True
    assert all(sheet.sheet_state == "visible" for sheet in book.file)


def test_users_text_stays_text(tmp_path):
    ids = ["=1+1", "007", "{=A1}", "<r>x</r>", "http://example.com", "#N/A"]
    days = [datetime.date(2024, 3, day) for day in range(1, 7)]
    columns = {"=id": ids, "Cluster": list("abcdef"), "day": days, '="v"&1': B}
    path = xlgmm.build(columns, tmp_path / "t.xlsx", column='="v"&1', k=2, bootstrap=0).output
    book = Book(path, formulas=True)
    sheet = book.file["Data"]
    assert [(c.value, c.data_type, c.hyperlink) for c in sheet["A"][1:7]] == [
        (i, "s", None) for i in ids
    ]
    assert [(c.value, c.data_type) for c in sheet[1][:4]] == [(name, "s") for name in columns]
    assert book.column("Data", "Cluster")[:6] == list("abcdef")
    assert [day.date() for day in book.column("Data", "day")[:6]] == days


def test_values_keep_every_digit_and_blanks_are_counted(tmp_path, worked_out):
    x = [0.1 + 0.2, 1 / 3, None, 0.9, 11.000000000000002, 12, 13]
    path = xlgmm.build(x, tmp_path / "d.xlsx", k=2, bootstrap=0).output
    assert [row[0] for row in Book(path)["gmm_data"][:7]] == x
    assert "Values counted: 6. Blank or unusable rows skipped: 1." in worked_out(path).text(
        "Summary"
    )


def test_5000_points_stay_under_1_mb(tmp_path):
    random = np.random.default_rng(7)
    x = random.normal(np.where(random.random(5000) < 0.4, 10, 15), 1.1)
    assert xlgmm.build(x, tmp_path / "big.xlsx", k=2, bootstrap=50).output.stat().st_size < 1e6


@pytest.mark.parametrize(
    "x",
    [
        np.array(B) * 1e-5,
        np.array(B) * 1e12,
        np.array(B) + 1e9,
        [1, 2, 3, 1e7 + 1, 1e7 + 2, 1e7 + 3],
        [1.1, 2.2, 3.3, 1e8 + 1.3, 1e8 + 2.2, 1e8 + 3.1],
        np.array(B) - 50,
    ],
)
def test_any_scale_or_offset(x, tmp_path, worked_out):
    book = worked_out(xlgmm.build(x, tmp_path / "s.xlsx", k=2, bootstrap=20).output)
    assert (book["gmm_ok"], book["as_built"], book.errors()) == (True, True, [])
    assert book.numbers("gmm_means").ravel() == pytest.approx([x[1], x[4]], rel=1e-12)


def test_a_cluster_that_collapsed_as_built_is_green_with_a_caution(tmp_path, worked_out):
    book = worked_out(xlgmm.build([1, 2, 3, 4, 10, 10, 10], tmp_path / "c.xlsx", k=2).output)
    assert book.numbers("gmm_means").ravel() == pytest.approx([2.5, 10])
    assert (book["gmm_ok"], book.errors()) == (True, [])
    assert "Cluster 2 has no spread of its own" in book.text("Summary")


def test_standardized_round_clusters(data_folder, tmp_path, worked_out):
    frame = pd.read_csv(data_folder / "faithful.csv")
    fit = xlgmm.build(frame, tmp_path / "r.xlsx", k=2, covariance="spherical", standardize=True)
    ratios = worked_out(fit.output).numbers("gmm_sds") / frame.std().to_numpy()
    assert ratios[:, 0] == pytest.approx(ratios[:, 1])


def test_formulas_that_disagree_with_the_engine_are_not_delivered(tmp_path, monkeypatch):
    right = em_formulas.log_peak
    monkeypatch.setattr(em_formulas, "log_peak", lambda *parts: right(*parts) + "+0.001")
    with pytest.raises(xlgmm.XlgmmError, match="where the engine has"):
        xlgmm.build(B, tmp_path / "wrong.xlsx", k=2, bootstrap=0)
    assert not list(tmp_path.iterdir())


def test_rows_without_a_group_are_kept_and_are_no_failure(tmp_path, worked_out):
    columns = {"v": [*B, None, *B, 5], "plate": ["a"] * 6 + [None] + ["b"] * 6 + [None]}
    fits = xlgmm.build(columns, tmp_path / "g.xlsx", by="plate", k=2, bootstrap=0)
    book = worked_out(fits.output)
    assert (list(fits.groups), fits.errors, book["gmm_ok"]) == (["a", "b"], {}, True)
    assert book.column("Not fitted", "v") == [5]
