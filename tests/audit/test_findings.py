"""Each kind of finding, and the variations that must not be taken for mistakes."""

import re

import numpy as np
import openpyxl
import pytest

import xlgmm
from tests.audit.layouts import (
    Draft,
    compact,
    from_file,
    pasted_back,
    sideways,
    structured,
    two_columns,
    with_results,
)
from tests.audit.mutations import cells_of
from xlgmm.audit.audit import audit
from xlgmm.mixture import Mixture, Population, Rule, cutoffs
from xlgmm.sheet.address import Area
from xlgmm.sheet.calculator import calculate
from xlgmm.sheet.model import Formulas


def changed(draft, cells=None, **options):
    for address, content in (cells or {}).items():
        draft.put(address, content)
    for key, value in draft.cells.items():
        if "everywhere" in options and isinstance(value, str):
            draft.cells[key] = re.sub(*options["everywhere"], value)
    return draft


def findings(draft, severity="error"):
    report = audit(draft.book())
    return [(item.kind, item.cells[0]) for item in report.findings if item.severity == severity]


def warnings_of(draft):
    report = audit(draft.book())
    assert report.verdict == "pass", report.findings
    return {finding.kind for finding in report.findings}


def value(draft, address):
    sheet, row, column = draft.keys(address)[0]
    return calculate(draft.book()).numbers(sheet, Area.at(row, column)).item()


@pytest.mark.parametrize(
    ("kind", "cell", "cells"),
    [
        ("cumulative-density", "D10:E29", "=B$2*_xlfn.NORM.S.DIST(B10,TRUE)"),
        ("density-missing-sd", "D10:E29", "=B$2*_xlfn.NORM.S.DIST(B10,FALSE)"),
        ("minus-before-square", "D10:E29", "=B$2*EXP(-B10^2/2)/(B$4*SQRT(2*PI()))"),
        ("old-mean-in-variance", "J10:K29", "=F10*($A10-B$3)^2"),
        ("unweighted-variance", "J10:K29", "=($A10-F$3)^2"),
        ("deviation-not-squared", "J10:K29", "=F10*ABS($A10-F$3)"),
        ("divide-by-n", "F3:G3", "=H30/20"),
        ("n-minus-1-variance", "F4:G4", "=SQRT(J30/(F30-1))"),
        ("wrong-count", "F2:G2", "=F30/19"),
        ("wrong-count", "G3", "=I30/F30"),
        ("short-range", "H30", "=SUM(H10:H28)"),
        ("missing-dollar", "J10:J29", "=F10*($A10-F3)^2"),
        ("wrong-component", "K10:K29", "=G10*($A10-F$3)^2"),
        ("empty-reference", "H15", "=F15*M15"),
        ("empty-reference", "G2", "=G31/20"),
        ("pasted-value", "G12", 0.25),
        ("number-as-text", "A14", "9.5"),
        ("mismatch", "F4", "=SQRT(J30/F30)*1.01"),
    ],
)
def test_mistakes_in_a_lone_step(kind, cell, cells):
    report = audit(changed(pasted_back(), {cell: cells}).book())
    (finding,) = [item for item in report.findings if item.severity == "error"]
    assert finding.kind == kind
    assert cells_of([f"Sheet1!{cell}"]) <= cells_of(finding.cells)


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("variance-as-sd", {"F4:G4": "=J30/F30"}),
        ("no-weights-in-e-step", {"D10:E29": "=_xlfn.NORM.S.DIST(B10,FALSE)/B$4"}),
        (
            "swapped-weights",
            {"D10:D29": "=C$2*NORMDIST(A10,B$3,B$4,0)", "E10:E29": "=B$2*NORMDIST(A10,C$3,C$4,0)"},
        ),
        ("pasted-value", {"G3": value(pasted_back(), "G3")}),
        ("short-range", {"A30": 12.5}),
    ],
)
def test_what_is_right_today_only_by_luck(kind, cells):
    draft = changed(pasted_back(), cells)
    assert value(draft, "F3") == pytest.approx(value(pasted_back(), "F3"))
    assert [found for found, _ in findings(draft)] == [kind]


def test_a_pasted_row_of_parameters():
    row = [value(compact(), f"{column}5") for column in "ABCDE"]
    assert findings(changed(compact(), {"A5:E5": row})) == [("pasted-value", "Sheet1!A5:E5")]


def test_a_pasted_column_of_responsibilities():
    column = [value(with_results(), f"D{row}") for row in range(56, 80)]
    found = findings(changed(with_results(), {"D56:D79": column}))
    assert found == [("pasted-value", "Sheet1!D56:D79")]


def test_a_slip_after_convergence_is_still_found():
    draft = compact(steps=150)
    key = draft.keys("B140")[0]
    draft.cells[key] = draft.cells[key].replace("D139", "D138")
    assert findings(draft) == [("wrong-iteration", "Sheet1!B140")]


def test_independent_mistakes_are_found_in_one_run():
    cells = {"C12": "=SUMPRODUCT(G7:U7,$G$1:$U$1)/15", "K26": 0.5, "E36": "=SUM(G36:T36)"}
    assert sorted(findings(changed(sideways(), cells))) == [
        ("divide-by-n", "Sheet1!C12"),
        ("pasted-value", "Sheet1!K26"),
        ("short-range", "Sheet1!E36"),
    ]


def test_a_run_in_which_no_step_is_recognised_does_not_pass():
    draft = changed(pasted_back(), {"F10:G29": "=D10/SUM($D8:$E10)"})
    assert audit(draft.book()).verdict != "pass"


def test_weights_that_are_all_off_by_one_factor(data_folder):
    draft = from_file(data_folder / "sheets" / "longhand.clean.xlsx", "G52:H54")
    assert findings(changed(draft, everywhere=("/7", "/8"))) == [("wrong-count", "Sheet1!D10:E10")]


def test_sizes_that_stand_where_the_weights_belong():
    found = findings(changed(structured(), everywhere=("AVERAGE", "SUM")))
    assert found == [("mismatch", "Model!B3:C5")]
    assert findings(changed(two_columns(), everywhere=("AVERAGE", "SUM"))) == [
        ("mismatch", "Sheet1!I2")
    ]


def test_curves_that_give_every_point_the_same_shares():
    draft = changed(sideways(), everywhere=(r"\)\^2/(\$D)", r")+2/\1"))
    assert audit(draft.book()).verdict != "pass"


def test_the_last_weights_count_though_nothing_reads_them():
    assert audit(changed(structured(), {"Model!B5": "=B5+1"}).book()).verdict == "fail"
    assert audit(changed(structured(), {"Model!B3:C5": "=1"}).book()).verdict == "fail"


def test_a_wrong_log_likelihood():
    assert findings(changed(compact(), everywhere=("LN", "LOG"))) == [
        ("log10-likelihood", "Sheet1!F2:F8")
    ]
    assert findings(changed(compact(), {"F5": -55.0})) == [("pasted-value", "Sheet1!F5")]


def test_an_outlier_that_gives_zero_over_zero():
    found = findings(changed(pasted_back(), {"A12": 500}))
    assert found == [("error-cell", "Sheet1!F12")]


def test_a_stale_stored_result():
    book = sideways().book()
    values = calculate(book)
    for block in book.sheets[0].blocks:
        if isinstance(block, Formulas):
            block.stored = values.numbers("Sheet1", block.area)
    assert audit(book).verdict == "pass"
    next(block for block in book.sheets[0].blocks if block.area.a1() == "C21:C23").stored[1] += 0.1
    (finding,) = [item for item in audit(book).findings if item.severity == "error"]
    assert (finding.kind, finding.cells) == ("stale-result", ["Sheet1!C22"])


@pytest.mark.parametrize(
    ("kind", "cell", "content"),
    [
        ("wrong-assignment", "F137:F160", "=IF(D137<0.5,1,2)"),
        ("wrong-assignment", "F137:F160", "=IF(D137>0.8,1,2)"),
        ("pasted-value", "F140", 2),
        ("wrong-cutoff", "I1", "=(D136+E136)/2-F136*LN(B136/C136)/(E136-D136)"),
        ("variance-as-sd", "B137:B160", "=B$136*NORMDIST($A137,D$136,$F$136,FALSE)"),
    ],
)
def test_wrong_results_of_a_right_fit(kind, cell, content):
    assert findings(changed(with_results(), {cell: content})) == [(kind, f"Sheet1!{cell}")]


def test_a_cutoff_from_the_quadratic():
    cells = {
        "I1": "=1/C8-1/E8",
        "I2": "=-2*(B8/C8-D8/E8)",
        "I3": "=B8^2/C8-D8^2/E8+LN(C8/E8)-2*LN(A8/(1-A8))",
        "I4": "=(-I2+SQRT(I2^2-4*I1*I3))/(2*I1)",
    }
    assert "the cutoff" in audit(changed(compact(), cells).book()).checked
    assert findings(changed(compact(), cells)) == []
    assert findings(changed(compact(), {"I1": "=(B8+D8)/2"})) == []
    midpoint = changed(compact(), {"H1": "cutoff", "I1": "=(B8+D8)/2"})
    assert findings(midpoint) == [("wrong-cutoff", "Sheet1!I1")]
    outer = {"H4": "cutoff", "I4": cells["I4"].replace("+SQRT", "-SQRT")}
    assert findings(changed(compact(), cells | outer)) == [("wrong-cutoff", "Sheet1!I4")]
    slip = {"I3": cells["I3"].replace("-2*LN", "+2*LN")}
    assert findings(changed(compact(), cells | slip)) == [("wrong-cutoff", "Sheet1!I3")]


def test_a_goal_seek_cutoff():
    w, m1, v1, m2, v2 = (value(compact(), f"{column}8") for column in "ABCDE")
    model = Mixture.univariate([w, 1 - w], [m1, m2], np.sqrt([v1, v2]))
    exact = cutoffs(Population(model), Rule())[0].value
    gap = "=A8*NORMDIST(I1,B8,SQRT(C8),0)-(1-A8)*NORMDIST(I1,D8,SQRT(E8),0)"
    assert "inexact-cutoff" not in warnings_of(changed(compact(), {"I1": exact, "J1": gap}))
    assert "inexact-cutoff" in warnings_of(changed(compact(), {"I1": exact + 2e-4, "J1": gap}))
    stale = changed(compact(), {"I1": exact + 0.5, "J1": gap})
    assert findings(stale) == [("wrong-cutoff", "Sheet1!I1")]


def test_warnings():
    assert warnings_of(compact(steps=200)) == set()
    assert warnings_of(compact(steps=2)) == {"not-converged"}
    assert "local-optimum" in warnings_of(sideways())
    for fixed in ("=B2", [0.4, 0.6] * 3):
        assert "fixed-weights" in warnings_of(changed(structured(), {"Model!B3:C5": fixed}))
    assert "fixed-spreads" in warnings_of(changed(structured(), {"Model!F3:G5": "=F2"}))
    plain = {"B137:C160": "=NORMDIST($A137,D$136,$F$136^0.5,FALSE)"}
    assert "unweighted-probabilities" in warnings_of(changed(with_results(), plain))
    tied = changed(pasted_back(), {"A10:A14": [30] * 5, "C3": 30})
    assert "collapsed" in warnings_of(tied)


@pytest.mark.parametrize(
    "cells",
    [
        {"F4:G4": "=MAX(SQRT(J30/F30),0.001)"},
        {"F4:G4": "=SQRT(J30/F30+0.000001)"},
        {"F3:G3": "=ROUND(H30/F30,4)"},
        {"D10:E29": "=B$2*2.71828^(-(B10^2)/2)/(B$4*SQRT(2*3.1416))"},
        {"G3": "=(SUM(A10:A29)-H30)/G30"},
        {"B3": "=A10", "C3": "=A11"},
        {"B3": "=AVERAGE(A10:A14)", "C3": "=MAX(A10:A29)"},
        {"F12": "=1/(1+E12/D12)"},
        {"F10:F29": "=1/(1+C$2/B$2*B$4/C$4*EXP((B10^2-C10^2)/2))"},
        {"F30:K30": "=SUM(F10:F19)+SUM(F20:F29)"},
        {"M10": "=H10", "M11:M29": "=M10+H11", "H30": "=M29"},
        {"M10:M29": '=IF(F10>0.9,"sure","unsure")', "M5": '=COUNTIF(F10:F29,">0.5")'},
        {"M2": "=_xlfn.STDEV.S(A10:A29)", "M3": "=SUMPRODUCT(LN(NORMDIST(A10:A29,12,M2,0)))"},
        {"F4": '=SQRT(OFFSET(J30,0,0)/INDIRECT("F30"))'},
        {"M2": "=TODAY()", "M3": "=1/0"},
    ],
)
def test_variations_that_are_not_mistakes(cells):
    report = audit(changed(pasted_back(), cells).book())
    assert (report.verdict, report.n, report.k) == ("pass", 20, 2), report.findings


def test_two_fits_in_one_workbook():
    draft, other = sideways(), changed(pasted_back(seed=1), {"H30": "=SUM(H10:H28)"})
    draft.cells |= {("Other", *key[1:]): content for key, content in other.cells.items()}
    report = audit(draft.book())
    assert report.fits == 2
    assert findings(draft) == [("short-range", "Other!H30")]


@pytest.mark.parametrize(
    ("cell", "content", "reason"),
    [
        ("D10:E29", "=B$2*MYDENSITY(B10)*EXP(0)", "MYDENSITY"),
        ("B3", "=F3", "circular"),
        ("B4", "=[1]Other!A1", "another workbook"),
    ],
)
def test_what_cannot_be_calculated_is_inconclusive(cell, content, reason):
    report = audit(changed(pasted_back(), {cell: content}).book())
    assert report.verdict == "inconclusive"
    assert reason in report.findings[0].message
    assert report.findings[0].cells


def test_other_work_is_inconclusive():
    draft = Draft(0, 0)
    draft.put("A1:A20", np.arange(20.0))
    draft.put("B1:B20", "=NORMDIST(A1,9,3,0)")
    draft.put("C1", "=SUMPRODUCT(A1:A20,B1:B20)")
    report = audit(draft.book())
    assert report.verdict == "inconclusive"
    assert "--data" in report.findings[-1].message


def test_an_e_step_without_bell_curves(tmp_path):
    odds = {
        "M2": "=1/(2*B4^2)-1/(2*C4^2)",
        "M3": "=C3/C4^2-B3/B4^2",
        "M4": "=B3^2/(2*B4^2)-C3^2/(2*C4^2)+LN(C2*B4/(B2*C4))",
        "F10:F29": "=1/(1+EXP($M$2*A10^2+$M$3*A10+$M$4))",
    }
    path = changed(pasted_back(), odds).save(tmp_path / "book.xlsx")
    assert xlgmm.verify(path).verdict == "pass"
    assert xlgmm.verify(path, weights="B2:C2", means="B3:C3", sds="B4:C4").verdict == "pass"


def test_hints(tmp_path):
    path = pasted_back().save(tmp_path / "book.xlsx")
    hints = {"data": "A10:A29", "weights": "B2,C2", "means": "Sheet1!B3:C3"}
    assert xlgmm.verify(path, sds="B4:C4", **hints).verdict == "pass"
    assert xlgmm.verify(path, variances="B4:C4", **hints).findings[0].kind == "variance-as-sd"
    for bad in ({"data": "Nowhere!A1:A9"}, {"data": "top"}, {"means": "B3:C3"}, {"data": "Z1:Z9"}):
        with pytest.raises(xlgmm.XlgmmError):
            xlgmm.verify(path, **bad)


@pytest.mark.parametrize(("layout", "cell"), [("rows", "I9"), ("across", "O4"), ("tabs", None)])
def test_a_sheet_of_values_only(layout, cell, data_folder, tmp_path):
    book = openpyxl.load_workbook(data_folder / "sheets" / f"{layout}.clean.xlsx", data_only=True)
    book.save(tmp_path / "values.xlsx")
    report = xlgmm.verify(tmp_path / "values.xlsx")
    assert (report.verdict, [item.kind for item in report.findings]) == ("pass", ["values-only"])
    if cell:
        book.active[cell].value += 0.1
        book.save(tmp_path / "values.xlsx")
        report = xlgmm.verify(tmp_path / "values.xlsx")
        assert report.verdict == "fail"
        assert report.findings[0].cells == [f"{book.active.title}!{cell}"]


def test_a_likelihood_that_lacks_array_entry_sums_too_few_points():
    draft = changed(compact(), everywhere=(r"SUMPRODUCT\(LN", "SUM(LN"))
    assert findings(draft) == [("short-range", "Sheet1!F2:F8")]
