import pytest

import xlgmm
from tests.workbooks import edited
from xlgmm.sheet.reader import read_workbook
from xlgmm.sheet.record import departures


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    path = tmp_path_factory.mktemp("record") / "built.xlsx"
    return xlgmm.build([1, 2, 3, 11, 12, 13], path, k=2, bootstrap=20).output


def test_saving_in_another_program_changes_no_formula(built, recalculate):
    book = read_workbook(*recalculate([built]))
    assert departures(book) == []
    block = next(block for block in book.sheets[0].blocks if hasattr(block, "text"))
    block.text += '&"!"'
    assert len(departures(book)) == 1


def test_changed_and_overtyped_formulas_are_named(built, tmp_path):
    def edit(book):
        book.type_in("gmm_data", [1.5])
        book.file["Data"]["C5"] = 2
        book.file["Summary"]["A1"] = '="Another title"'

    found = departures(read_workbook(edited(built, tmp_path / "edited.xlsx", edit)))
    assert [(one.sheet, one.area.a1(), one.found) for one in found] == [
        ("Summary", "A1", '"Another title"'),
        ("Data", "C5", None),
    ]
    assert "INDEX(Scoring!$" in found[1].written


def test_the_record_is_set_aside_once_rows_have_moved(built, tmp_path):
    moved = edited(built, tmp_path / "moved.xlsx", lambda book: book.file["Summary"].insert_rows(2))
    assert departures(read_workbook(moved)) == []
