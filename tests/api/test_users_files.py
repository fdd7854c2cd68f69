import zipfile

import openpyxl
import pandas as pd
import pytest

import xlgmm
from xlgmm import XlgmmError


@pytest.fixture
def exports(data_folder):
    return data_folder / "exports"


@pytest.mark.parametrize(
    ("name", "left_out"),
    [
        ("clean.csv", None),
        ("footer-statistics.csv", "rows 52 and 53"),
        ("footer-settings.csv", "rows 53 and 54"),
    ],
)
def test_the_same_fit_as_from_a_clean_file(exports, name, left_out):
    fit = xlgmm.fit(exports / name)
    assert (fit.n, fit.k, round(fit.cutoffs[0].value, 2)) == (50, 2, 13.17)
    assert fit.notes == [f"Left out {left_out}, as not part of the table's data."] * bool(left_out)


def test_a_second_line_of_the_header_is_asked_about(exports):
    with pytest.raises(XlgmmError, match=r"row 2 .*if not, pass --data-rows 3-52;"):
        xlgmm.fit(exports / "second-header.csv")
    fit = xlgmm.fit(exports / "second-header.csv", data_rows="3-52")
    assert (fit.n, round(fit.cutoffs[0].value, 2)) == (50, 13.17)


def test_ditto_marks_are_named(exports):
    with pytest.raises(XlgmmError, match=r"Row 12 .*ditto"):
        xlgmm.fit(exports / "ditto-marks.csv")


def test_a_column_can_be_given_beside_a_file(exports):
    fit = xlgmm.fit(exports / "footer-settings.csv", counts=[2] * 50, k=2)
    assert fit.n == 100


def test_garbled_names_are_blamed_on_the_encoding(exports):
    with pytest.raises(XlgmmError, match="--encoding cp1251"):
        xlgmm.fit(exports / "cyrillic.csv", column="Плотность")
    assert xlgmm.fit(exports / "cyrillic.csv", column="Плотность", encoding="cp1251").n == 50


def test_the_table_that_has_the_column(exports):
    assert xlgmm.fit(exports / "sections.txt", column="CT", k=2).means == pytest.approx(
        [22.2, 32.2]
    )
    with pytest.raises(XlgmmError, match=r"2 tables .*--header 2 .*--header 11 "):
        xlgmm.fit(exports / "stacked.csv", column="alpha")
    fit = xlgmm.fit(exports / "stacked.csv", column="alpha", header=2, k=2)
    assert fit.means == pytest.approx([950, 5100])


def test_texts_in_an_unusual_part_of_a_workbook(exports):
    with pytest.raises(XlgmmError, match="save it again"):
        xlgmm.fit(exports / "strings-outside-xl.xlsx")


def test_shares_give_nothing_that_needs_the_number_of_values(exports):
    fit = xlgmm.fit(exports / "shares.csv", column="size", counts="share", bootstrap=50)
    assert fit.weights + fit.means == pytest.approx([0.3, 0.7, 2, 12])
    assert (fit.n, fit.bic, fit.intervals, fit.cutoffs[0].low, fit.candidates) == (*[None] * 4, [])
    assert [warning.kind for warning in fit.warnings] == ["unknown-n"]
    assert "BIC " not in str(fit.tables()[0])


@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_other_formats_carry_only_the_named_columns(exports, recalculate, kind):
    (source,) = recalculate([exports / "hidden-column.xlsx"], to=kind)
    fit = xlgmm.fit(source, column="OD")
    assert "Left out 2 possibly hidden columns" in fit.notes[-1]
    assert list(xlgmm.predict(fit, source))[:2] == ["OD", "p_cluster_1"]
    assert list(xlgmm.predict(fit, source, keep="code"))[:3] == ["code", "OD", "p_cluster_1"]


def test_what_a_sheet_hides_stays_out(exports, tmp_path):
    book = openpyxl.load_workbook(exports / "hidden-column.xlsx")
    book.active.row_dimensions[5].hidden = True
    book.create_sheet("First", 0).append(["Read me"])
    book.save(source := tmp_path / "hidden.xlsx")
    fit = xlgmm.fit(source)
    assert fit.columns == ["OD"]
    assert fit.notes[1:] == [
        "Hidden or filtered rows are used too: row 5.",
        "Left out 1 hidden column; --keep names the columns to carry along.",
    ]
    scored = xlgmm.predict(fit, source, tmp_path / "out.csv")
    assert (list(scored)[:2], scored.code[0]) == (["code", "OD"], "00501")
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith("00501,9.22,")
    assert list(xlgmm.predict(fit, source, keep="private"))[:2] == ["private", "OD"]


@pytest.mark.parametrize("options", [{}, {"by": ["a", "b"] * 25}, {"keep": "code"}])
def test_a_workbook_holds_no_hidden_column_title_or_other_sheet(exports, tmp_path, options):
    book = openpyxl.load_workbook(exports / "hidden-column.xlsx")
    book.active.insert_rows(1, 2)
    book.active["B1"] = "private title"
    book.create_sheet("private sheet").append(["private words"])
    book.save(source := tmp_path / "data.xlsx")
    fit = xlgmm.build(source, tmp_path / "out.xlsx", k=2, bootstrap=0, **options)
    with zipfile.ZipFile(fit.output) as written:
        content = b"".join(map(written.read, written.namelist()))
    assert b">00501<" in content
    assert b"private" not in content
    assert b"hidden text" not in content


def test_a_workbook_needs_whole_counts(exports, tmp_path):
    with pytest.raises(XlgmmError, match="whole counts"):
        xlgmm.build(exports / "shares.csv", tmp_path / "out.xlsx", column="size", counts="share")


def test_keep_carries_only_the_named_columns():
    frame = pd.DataFrame({"name": list("abcdef"), "id": range(6), "x": [1, 2, 3, 11, 12, 13]})
    fit = xlgmm.fit(frame, column="x", k=2)
    assert list(xlgmm.predict(fit, frame, keep=["ID"]))[:3] == ["id", "x", "p_cluster_1"]
    assert list(xlgmm.predict(fit, frame, keep=[]))[:2] == ["x", "p_cluster_1"]
    with pytest.raises(XlgmmError, match='no column "age"'):
        xlgmm.predict(fit, frame, keep="age")
