"""xlgmm's workbooks pass by the general method, and fail at the cell that is broken."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import xlgmm
from tests.audit.layouts import sample
from tests.audit.mutations import cells_of
from xlgmm.audit.audit import audit
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import Formulas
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
BUILDS = {
    "plain": {},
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
        xlgmm.build(TABLE, folder / f"{name}.xlsx", **{"column": "x", "k": 2, "spare": 5} | options)
    xlgmm.example(folder / "example.xlsx")
    return {path.stem: path for path in folder.iterdir()}


@pytest.mark.parametrize("name", [*BUILDS, "example"])
def test_passes(books, name):
    report = xlgmm.verify(books[name])
    assert report.verdict == "pass", report.findings
    assert report.fits == (2 if name == "groups" else 1)


def test_passes_after_libreoffice_has_saved_it(books, recalculate):
    for path in recalculate([books[name] for name in ("example", "plain", "two full")]):
        assert xlgmm.verify(path).verdict == "pass", path


def broken(book, sheet_name, wanted, old, new):
    """The book with one formula changed, in the third tile of the first block that has `wanted`."""
    sheet = next(sheet for sheet in book.sheets if sheet.name == sheet_name)
    block = next(
        block
        for block in sheet.blocks
        if isinstance(block, Formulas) and wanted in block.text and block.area.shape[0] > 8
    )
    sheet.blocks.remove(block)
    height, (top, left, bottom, right) = (block.array or (1, 1))[0], block.area
    for first, last in ((0, 2 * height), (2 * height, 3 * height), (3 * height, bottom - top + 1)):
        area, text = Area(top + first, left, top + last - 1, right), shift(block.text, first, 0)
        if first == 2 * height:
            text, changed = text.replace(old, new, 1), area
        sheet.blocks.append(replace(block, area=area, text=text, stored=None))
    return cells_of([f"{sheet_name}!{changed.a1()}"])


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize(
    ("name", "sheet", "wanted", "old", "new"),
    [
        ("plain", "Steps", "*x)", "^2/2", "^2/3"),
        ("plain", "Steps", "SQRT(2*PI())", "LN(", "LOG10("),
        ("two full", "Steps", "MMULT(TRANSPOSE", "1+EXP", "2+EXP"),
        ("example", "GMM", "SQRT", "^2", "^4"),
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
