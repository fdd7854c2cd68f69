"""One edit in an open workbook must reach every cell that a full recalculation would change."""

import pandas as pd
import pytest

import xlgmm
from tests import libreoffice
from tests.workbooks import Book, assert_same_cells

DATA = 'book.Sheets.getByName("Data")'


def named(name):
    return f'book.NamedRanges.getByName("{name}").ReferredCells'


EDITS = {
    "value": ("one", f"{named('gmm_data')}.getCellByPosition(0, 2).Value = 60"),
    "text": ("one", f'{named("gmm_data")}.getCellByPosition(0, 2).String = "n.d."'),
    "rule": ("one", f'{named("gmm_rule")}.getCellByPosition(0, 0).String = "Specificity"'),
    "start": ("one", f'{named("gmm_start")}.getCellByPosition(0, 0).String = "Typed"'),
    "step": ("one", 'book.Sheets.getByName("One step").getCellRangeByName("B3").Value = 4'),
    "deleted rows": ("one", f"{DATA}.Rows.removeByIndex(1, 2)"),
    "inserted row": (
        "one",
        f"{DATA}.Rows.insertByIndex(9, 1) : {DATA}.copyRange({DATA}.getCellByPosition(0, 9)"
        f".CellAddress, {DATA}.getCellRangeByPosition(0, 8, 20, 8).RangeAddress)",
    ),
    "paste": (
        "template",
        f"{named('gmm_data')}.getCellRangeByPosition(0, 0, 0, 5).DataArray = "
        "Array(Array(1), Array(2), Array(3), Array(11), Array(12), Array(13))",
    ),
    "two columns": ("two", f"{named('gmm_data')}.getCellByPosition(1, 2).Value = 60"),
    "two columns, deleted rows": ("two", f"{DATA}.Rows.removeByIndex(1, 2)"),
    "chart": ("two", 'book.Sheets(0).getCellRangeByName("B12").String = "waiting"'),
}


@pytest.fixture(scope="module")
def outcomes(data_folder, tmp_path_factory, recalculate):
    folder, data = (
        tmp_path_factory.mktemp("typing"),
        pd.read_csv(data_folder / "faithful.csv")[:120],
    )
    sources = {
        "one": xlgmm.build(data.waiting, folder / "one.xlsx", k=2, bootstrap=23).output,
        "two": xlgmm.build(data, folder / "two.xlsx", k=2, bootstrap=23).output,
        "template": xlgmm.template(2, folder / "template.xlsx", rows=50),
    }
    jobs = [
        (sources[kind], folder / f"{i}.xlsx", edit) for i, (kind, edit) in enumerate(EDITS.values())
    ]
    libreoffice.edit_by_hand(jobs, folder / "profile")
    typed = [target for _, target, _ in jobs]
    return dict(zip(EDITS, zip(typed, recalculate(typed), strict=True), strict=True))


@pytest.mark.parametrize("name", EDITS)
def test_nothing_is_left_stale(outcomes, name):
    typed, recalculated = map(Book, outcomes[name])
    assert_same_cells(typed, recalculated)
    assert typed.errors() == []
    assert typed["gmm_ok"] is (name != "text")
    if name == "chart":
        assert typed.beside("Chart data", "Axis titles").value == "waiting"
