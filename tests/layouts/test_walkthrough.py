"""The eight-point workbook against the figures of the article's own procedure."""

import numpy as np
import pandas as pd
import pytest

import xlgmm
from tests.workbooks import Book, Reference, edited

ROWS = {
    5: [0.5, 3.25, 2.1168963130, 0.5, 5.95, 2.1168963130, -17.2036647675],
    6: [
        0.5396408614,
        3.3681757248,
        1.5563989573,
        0.4603591386,
        5.4194530775,
        1.8458728448,
        -16.5915677779,
    ],
    19: [
        0.6251419742,
        2.8807330552,
        0.7948451099,
        0.3748580258,
        6.7002242928,
        0.5354582493,
        -13.6119359816,
    ],
}


def values(sheet, area):
    return [cell.value for row in sheet[area] for cell in row]


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return xlgmm.example(tmp_path_factory.mktemp("example") / "eight.xlsx")


@pytest.mark.parametrize("threaded", [False, True])
def test_cell_for_cell(example, recalculate, threaded):
    book = Book(*recalculate([example.output], threaded=threaded))
    sheet = book.file.worksheets[0]
    assert (
        values(sheet, "A4:A11")
        == values(sheet, "H23:H30")
        == [6, 2.3, 4.2, 7.3, 1.9, 3.2, 6.8, 2.8]
    )
    for row, expected in ROWS.items():
        found = [*values(sheet, f"H{row}:M{row}"), sheet[f"AN{row}"].value]
        assert found == pytest.approx(expected, abs=1e-9)
    assert sheet["V5"].value == pytest.approx(sum(values(sheet, "N5:U5")))
    assert sheet["AM5"].value == pytest.approx(sum(values(sheet, "W5:AD5")))
    assert sheet["AN5"].value == pytest.approx(np.log(values(sheet, "AE5:AL5")).sum())
    assert values(sheet, "I23:L23") == pytest.approx(
        [0.0002272, 0.31683969, 0.0007166, 0.9992834], abs=1e-7
    )
    assert [sheet[c].value for c in ("H31", "K31", "N31")] == pytest.approx(
        [5, 0.74869, 0.83245], abs=1e-5
    )
    assert values(sheet, "K32:L32") == [5, 3]
    assert book.beside("GMM", "1 and 2").value == pytest.approx(5.1190331947, abs=1e-9)
    assert book["gmm_cutoffs"] == pytest.approx(5.1758362264, abs=1e-9)
    assert "Converged" in book.text("GMM")


def test_every_derived_cell_is_a_formula(example):
    sheet = Book(example.output, formulas=True).file.worksheets[0]
    for area in ("H5:AN19", "H23:P30", "I31:P31"):
        assert all(str(value).startswith("=") for value in values(sheet, area))
    assert sheet["H31"].value == 5


def test_row_31_works_for_goal_seek_and_the_data_are_live(example, tmp_path, recalculate):
    def at_the_cutoff(book):
        book.file.worksheets[0]["H31"] = 5.1190331947

    sought = edited(example.output, tmp_path / "sought.xlsx", at_the_cutoff)
    changed = edited(
        example.output, tmp_path / "changed.xlsx", lambda b: b.type_in("gmm_data", [6.4])
    )
    sought, changed = map(Book, recalculate([sought, changed], threaded=True))
    assert sought.file.worksheets[0]["K31"].value == pytest.approx(0.5, abs=1e-9)
    assert_follows_numpy(changed, k=2)


def assert_follows_numpy(book, k):
    x = book.numbers("gmm_data")
    expected = Reference.evenly_spaced(x, k, "full").after(14, x, "full")
    assert book.errors() == []
    assert book.numbers("gmm_means") == pytest.approx(expected.means, rel=1e-9)
    assert book.numbers("gmm_sds") == pytest.approx(expected.sds, rel=1e-9)
    assert book["gmm_loglik"] == pytest.approx(expected.log_density(x).sum(), rel=1e-9)


@pytest.mark.parametrize("threaded", [False, True])
def test_own_data_and_k(data_folder, tmp_path, recalculate, threaded):
    x = pd.read_csv(data_folder / "faithful.csv").waiting
    fits = {
        k: xlgmm.build(x, tmp_path / f"{k}.xlsx", k=k, layout="walkthrough") for k in (1, 2, 3, 5)
    }
    books = map(Book, recalculate([fit.output for fit in fits.values()], threaded=threaded))
    for (k, fit), book in zip(fits.items(), books, strict=True):
        assert_follows_numpy(book, k)
        assert book.numbers("gmm_means").ravel() == pytest.approx(fit.means, rel=1e-9)
        assert fit.converged == (k == 1) == ("NOT CONVERGED" not in book.text("GMM"))
        assert fit.converged or "has not converged in the 15 rows" in " ".join(fit.warnings)


def test_the_printed_start_reaches_the_same_fit(example, tmp_path, worked_out):
    x = Book(example.output).numbers("gmm_data")
    fit = xlgmm.build(
        x, tmp_path / "a.xlsx", k=2, init="article", layout="walkthrough", iterations=60
    )
    book = worked_out(fit.output)
    assert book.file["GMM"]["L5"].value == pytest.approx(1.9 + 1.5 * 5.4)
    for means in (fit.means, book.numbers("gmm_means").ravel()):
        assert means == pytest.approx(example.means, abs=1e-5)


def test_a_collapse_stays_finite(tmp_path, worked_out):
    fit = xlgmm.build([1, 2, 3, 4, 10, 10, 10], tmp_path / "c.xlsx", k=2, layout="walkthrough")
    book = worked_out(fit.output)
    assert [*fit.means, *book.numbers("gmm_means").ravel()] == pytest.approx([2.5, 10] * 2)
    assert book.errors() == []


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [(range(2000), {}, "up to 1,000 points"), ([1, 2, 3, 9, 8], {"log": True}, "without --log")],
)
def test_what_the_layout_cannot_show_is_refused(tmp_path, data, options, message):
    with pytest.raises(xlgmm.XlgmmError, match=message):
        xlgmm.build(list(data), tmp_path / "no.xlsx", layout="walkthrough", **options)
    assert not list(tmp_path.iterdir())
