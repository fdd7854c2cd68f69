from datetime import date, time

import openpyxl
import pytest
import xlsxwriter

from xlgmm.errors import XlgmmError
from xlgmm.package import COMPOUND_FILE
from xlgmm.tables import Selection, read_table

ROWS = [["id", "x"], ["007", 2.5], [8, 6.8], ["C", 11.25]]


@pytest.fixture
def save(tmp_path):
    def run(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return run


def values(path, column="x", **options):
    selection = Selection(read_table(path, wanted=[column], **options), [column])
    return selection.values[selection.used, 0].tolist()


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_formats_keep_positions_results_and_errors(save, recalculate, kind):
    rows = [[], [None, "Assay"], [], [None, "x", "y"], [None, 2.5, 1], [None, "=B5*2", "=1/0"]]
    (path,) = recalculate([save(Data=rows)], to=kind)
    assert values(path) == [2.5, 5]
    with pytest.raises(XlgmmError, match=r"Row 6 .*#DIV/0!"):
        values(path, "y")


def test_the_sheet_with_the_data_is_found(save):
    path = save(Notes=[["Read me"], ["Plain words"]], Hidden=ROWS, Empty=[], Data=ROWS)
    assert values(path) == [2.5, 6.8, 11.25]
    assert read_table(path).notes == ['The data come from sheet "Data" of data.xlsx.']


def test_two_sheets_with_data_need_a_choice(save):
    path = save(One=ROWS, Two=[["x", "y"], [1, 5], [2, 6]])
    with pytest.raises(XlgmmError, match=r'"One" and "Two".*--sheet'):
        values(path)
    assert values(path, "y") == [5, 6]
    assert values(path, sheet=" two") == values(path, sheet=2) == [1, 2]
    with pytest.raises(XlgmmError, match='no sheet "Three"; choose from "One" and "Two"'):
        values(path, sheet="Three")


def test_a_short_sheet_is_not_passed_over_for_a_long_one(save):
    with pytest.raises(XlgmmError, match="--sheet"):
        values(save(One=ROWS, Two=[["x"], *([n + 0.5] for n in range(20))]))


def test_numbers_stored_as_text(save):
    selection = Selection(read_table(save(Data=[["x"], [1.5], [" 2.5"], ["#N/A"], ["1,000.5"]])))
    assert selection.values[selection.used, 0].tolist() == [1.5, 2.5, 1000.5]
    assert any("2 numbers stored as text" in note for note in selection.notes)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("=1+1", "no stored result"),
        ("#VALUE!", "#VALUE!"),
        (date(2024, 5, 1), "is a date"),
        (time(1, 30), "01:30"),
        (True, "TRUE"),
    ],
)
def test_cells_that_are_not_numbers(save, cell, message):
    with pytest.raises(XlgmmError, match=f"Row 4 .*{message}"):
        values(save(Data=[["x"], [1.5], [2.5], [cell]]))


def test_a_whole_column_of_formulas_without_results(save, tmp_path):
    with pytest.raises(XlgmmError, match=r"Row 2 .*no stored result"):
        values(save(Data=[["a", "x"], [1, "=A2"], [2, "=A3"]]))
    with xlsxwriter.Workbook(tmp_path / "zeros.xlsx") as book:
        book.add_worksheet().write_column("A1", ["x", "=1+1", "=2+2"])
    with pytest.raises(XlgmmError, match=r"Row 2 .*no stored result"):
        values(tmp_path / "zeros.xlsx")


def test_cells_keep_their_types(save):
    table = read_table(save(Data=[["id", "x"], ["007", 2.0], [date(2024, 5, 1), 0.5], [True, 1]]))
    assert table.cells("id") == ["007", date(2024, 5, 1), True]
    assert table.text("id") == ["007", "2024-05-01", "TRUE"]
    assert table.text("x") == ["2", "0.5", "1"]


def test_content_counts_for_more_than_the_name(save, tmp_path):
    assert values(save(Data=ROWS).rename(tmp_path / "book.csv")) == [2.5, 6.8, 11.25]
    (tmp_path / "export.xls").write_text("id\tx\nA\t2.5\n")
    assert values(tmp_path / "export.xls") == [2.5]


def test_unreadable_workbooks(save):
    path = save(Data=ROWS)
    path.write_bytes(path.read_bytes()[:1500])
    with pytest.raises(XlgmmError, match="damaged"):
        read_table(path)
    path.write_bytes(COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"))
    with pytest.raises(XlgmmError, match="password"):
        read_table(path)


def test_a_stray_cell_far_away_is_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 1, 2])
        sheet.write("CA1000000", "stray")
    with pytest.raises(XlgmmError, match=r"CA1000000.*20,000,000 cells"):
        read_table(tmp_path / "far.xlsx")


@pytest.mark.parametrize(
    ("number_format", "shown"),
    [
        ("00000", "00501"),
        ("00", "501"),
        ('"ID-"0000', "ID-0501"),
        (r"00\-000", "00-501"),
        ("0.00", 501),
    ],
)
def test_a_code_looks_as_it_did(save, number_format, shown):
    book = openpyxl.load_workbook(path := save(Data=[["x"], [501]]))
    book.active["A2"].number_format = number_format
    book.save(path)
    assert read_table(path).cells("x") == [shown]
    assert "-" in number_format or values(path) == [501]


def test_a_sheet_with_a_question_is_not_passed_over(save):
    path = save(One=ROWS, Two=[*ROWS, [], *ROWS])
    with pytest.raises(XlgmmError, match="--sheet"):
        values(path)
    with pytest.raises(XlgmmError, match="2 tables"):
        values(save(One=[["y"], [1.5], [2.5]], Two=[*ROWS, [], *ROWS]))


@pytest.mark.parametrize("oddity", ["hidden row", "formula"])
def test_a_long_sheet_is_searched_to_its_end(tmp_path, oddity):
    with xlsxwriter.Workbook(path := tmp_path / "long.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", *(n % 97 + 0.5 for n in range(25_000))])
        if oddity == "formula":
            sheet.write_formula("A25000", "=1+1")
        else:
            sheet.set_row(24_999, options={"hidden": True})
    if oddity == "formula":
        with pytest.raises(XlgmmError, match=r"Row 25000 .*no stored result"):
            values(path)
    else:
        assert Selection(read_table(path)).notes == [
            "Hidden or filtered rows are used too: row 25000."
        ]


def test_where_nothing_tells_what_is_hidden_only_named_columns_are_carried(save):
    table = read_table(save(Data=ROWS))
    table.grid.hidden_columns = None
    assert Selection(table, ["x"]).carried == ["x"]
    assert Selection(table, ["x"], keep=["id"]).carried == ["id", "x"]
