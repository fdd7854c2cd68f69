import numpy as np
import pytest

from xlgmm.sheet.address import Area
from xlgmm.sheet.binding import Binder
from xlgmm.sheet.lint import UnsafeWorkbookError, check_workbook
from xlgmm.sheet.look import Look
from xlgmm.sheet.model import Constants, Formulas, Sheet, Workbook

NUMBERS = Constants(Area.parse("A1:A3"), np.array([[1.0], [2.0], [3.0]]))


def lint(book):
    check_workbook(book, Binder(book))


def with_formula(text, array=None):
    return Workbook(
        [Sheet("S", [NUMBERS, Formulas(Area.parse("C1"), text, array)])], {"xs": "S!$A$1:$A$3"}
    )


@pytest.mark.parametrize(
    "text",
    [
        "A1:A3*2",
        "SUM(xs*2)",
        "EXP(xs)",
        "SUMPRODUCT(IF(xs>1,xs,0))",
        "SUMPRODUCT(IF(A1>1,xs,0))",
        "SUMPRODUCT(IFERROR(1/xs,0))",
        "INDEX(xs,A1)",
        "MMULT(A1,A2)",
    ],
)
def test_a_stray_at_sign_is_refused_and_array_entry_mends_it(text):
    with pytest.raises(UnsafeWorkbookError, match=r"S!C1.*array entry"):
        lint(with_formula(text))
    lint(with_formula(text, array=(1, 1)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("NORM.DIST(1,0,1,FALSE)", "_xlfn.NORM.DIST"),
        ("NOSUCH(1)", "NOSUCH"),
        ("ys+1", "not defined"),
        ("Other!A1", "no sheet"),
        ("SUM(1", "S!C1"),
        ("SQRT(1,2)", "arguments"),
        ('"' + "a" * 256 + '"', "255"),
        ("+".join("1" * 5000), "8,192"),
        ("ABS(" * 66 + "1" + ")" * 66, "64"),
    ],
)
def test_a_formula_that_excel_rejects_is_refused(text, message):
    with pytest.raises(UnsafeWorkbookError, match=message):
        lint(with_formula(text))


@pytest.mark.parametrize(
    "book",
    [
        Workbook([Sheet("a/b")]),
        Workbook([Sheet("x" * 32)]),
        Workbook([Sheet("Data"), Sheet("DATA")]),
        Workbook([Sheet("S")], {"mu1": "S!$A$1"}),
        Workbook([Sheet("S")], {"r": "S!$A$1"}),
        Workbook([Sheet("S", [NUMBERS, Formulas(Area.parse("A3:B3"), "1")])]),
        Workbook([Sheet("S", [Formulas(Area.at(1_048_576, 0), "1")])]),
        Workbook([Sheet("S", [Constants(Area.at(0, 0), np.array([[np.inf]]))])]),
        Workbook([Sheet("S", look=Look(merges=[Area.parse("A1:B2"), Area.parse("B2:C3")]))]),
    ],
)
def test_what_would_bring_a_repair_prompt_is_refused(book):
    with pytest.raises(UnsafeWorkbookError):
        lint(book)


def test_an_array_formula_does_not_answer_for_its_ordinary_copy():
    array = Formulas(Area.parse("C1:C2"), "INDEX(xs,2)", (2, 1))
    book = with_formula("1")
    book.sheets[0].blocks[1:] = [array, Formulas(Area.parse("C3"), "INDEX(xs,2)")]
    lint(book)
