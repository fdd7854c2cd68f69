"""xlgmm's workbooks pass, with their record and without it, and fail at the cell that is broken."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import xlgmm
from tests.audit.layouts import sample
from tests.audit.mutations import cells_of
from xlgmm.audit.audit import audit
from xlgmm.sheet import record
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import Constants, Formulas
from xlgmm.sheet.reader import read_workbook
from xlgmm.sheet.references import shift

TABLE = pd.DataFrame(
    {
        "x": sample(40, 2, 0) + np.arange(40) % 2 * 4,
        "y": sample(40, 2, 1),
        "count": np.arange(40) % 3,
        "site": list("aabb") * 10,
    }
)
AS_WRITTEN = "every formula, against the one that xlgmm wrote"
BUILDS = {
    "plain": {},
    "short": {"init": "means:0,1", "iterations": 6},
    "one": {"k": 1},
    "tied": {"covariance": "tied"},
    "log": {"log": True},
    "counts": {"counts": "count"},
    "groups": {"by": "site"},
    "walkthrough": {"layout": "walkthrough", "k": 3},
    "one of two columns": {"column": ["x", "y"], "k": 1},
    **{
        f"two {shape}": {"column": ["x", "y"], "covariance": shape}
        for shape in ("full", "tied", "diag", "spherical")
    },
}


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    for name, options in BUILDS.items():
        common = {"column": "x", "k": 2, "spare": 5, "bootstrap": 20}
        xlgmm.build(TABLE, folder / f"{name}.xlsx", **common | options)
    xlgmm.example(folder / "example.xlsx")
    return {path.stem: path for path in folder.iterdir()}


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize("name", [*BUILDS, "example"])
def test_passes(books, name, has_record):
    book = read_workbook(books[name])
    book.properties = book.properties if has_record else {}
    report = audit(book)
    assert report.verdict == "pass", report.findings
    assert report.fits == (2 if name == "groups" else 1)
    is_analysts = name not in ("example", "walkthrough")
    assert (AS_WRITTEN in report.checked) == (has_record and is_analysts)


def test_a_faulty_formula_is_not_excused_by_being_on_record(books):
    book = read_workbook(books["short"])
    broken(book, "Steps", "SQRT(2*PI())", "LN(", "LOG10(")
    book.properties = record.as_properties(book)
    assert record.is_as_written(book)
    assert audit(book).verdict == "fail"


def test_a_stale_result_is_not_excused_either(books):
    book = read_workbook(books["plain"])
    data = next(sheet for sheet in book.sheets if sheet.name == "Data")
    *_, typed = (b for b in data.blocks if isinstance(b, Constants))
    typed.values[:, :] += 1
    assert "stale-result" in [item.kind for item in audit(book).findings]


def test_a_formula_that_was_added_is_not_taken_on_trust(books):
    book = read_workbook(books["plain"])
    book.sheets[0].blocks.append(Formulas(Area.at(90, 0), "1+1"))
    assert AS_WRITTEN not in audit(book).checked


def test_a_workbook_of_the_first_format_still_passes(data_folder):
    assert xlgmm.verify(data_folder / "workbook-format-1.xlsx").verdict == "pass"


def test_passes_after_libreoffice_has_saved_it(books, recalculate):
    for path in recalculate([books[name] for name in ("example", "plain", "two full")]):
        assert xlgmm.verify(path).verdict == "pass", path


def test_passes_after_its_data_have_been_rearranged(books, office, tmp_path):
    office.open(books["plain"])
    office.insert("Data", [9, 0, 9, 0], "ROWS")
    office.insert("Data", [0, 0, 0, 0], "COLUMNS")
    office.delete("Data", [20, 0, 21, 0], "ROWS")
    office.save(tmp_path / "moved.xlsx")
    report = xlgmm.verify(tmp_path / "moved.xlsx")
    assert (report.verdict, report.n) == ("pass", 38)


def broken(book, sheet_name, wanted, old, new):
    """The book with one formula changed, in the third tile of the first block that has `wanted`."""
    sheet = next(sheet for sheet in book.sheets if sheet.name == sheet_name)
    blocks = [b for b in sheet.blocks if isinstance(b, Formulas) and wanted in b.text]
    if blocks[0].area.shape[0] <= 8:  # then each step is a block of its own
        blocks[2].text = blocks[2].text.replace(old, new, 1)
        return cells_of([f"{sheet_name}!{blocks[2].area.a1()}"])
    block = blocks[0]
    sheet.blocks.remove(block)
    height, (top, left, bottom, right) = (block.array or (1, 1))[0], block.area
    for first, last in ((0, 2 * height), (2 * height, 3 * height), (3 * height, bottom - top + 1)):
        area, text = Area(top + first, left, top + last - 1, right), shift(block.text, first, 0)
        if first == 2 * height:
            text, changed = text.replace(old, new, 1), area
        sheet.blocks.append(replace(block, area=area, text=text, stored=None))
    return cells_of([f"{sheet_name}!{changed.a1()}"])


@pytest.mark.parametrize(
    ("name", "has_record", "sheet", "wanted", "old", "new"),
    [
        ("plain", True, "Steps", "MMULT(EXP", "^2/2", "^2/3"),
        ("two full", True, "Steps", "MMULT(TRANSPOSE", "/(EXP", "/(2*EXP"),
        ("example", True, "GMM", "SQRT", "^2", "^4"),
        ("short", False, "Steps", "SUM(LN(", "^2/2", "^2/3"),
        ("short", False, "Steps", "SQRT(2*PI())", "LN(", "LOG10("),
        ("example", False, "GMM", "SQRT", "^2", "^4"),
    ],
)
def test_fails_at_the_broken_formula(books, has_record, name, sheet, wanted, old, new):
    book = read_workbook(books[name])
    book.properties = book.properties if has_record else {}
    cells = broken(book, sheet, wanted, old, new)
    report = audit(book)
    assert report.verdict == "fail"
    assert cells_of(report.findings[0].cells[:1]) & cells


def test_the_record_catches_a_formula_that_only_presents(books):
    book = read_workbook(books["plain"])
    cells = broken(book, "Chart data", "EXP(", "EXP(", "ABS(")
    (finding,) = [item for item in audit(book).findings if item.severity == "error"]
    assert cells_of(finding.cells) == cells
    assert "EXP(" in finding.fix
