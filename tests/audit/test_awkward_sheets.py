"""Sheets that are easy to misjudge, other methods, and the limit on time."""

import numpy as np
import pytest

import xlgmm
from tests.audit.draft import Draft
from tests.audit.layouts import compact, pasted_back, sample
from tests.audit.test_findings import changed, findings
from xlgmm.audit.audit import audit, check
from xlgmm.audit.examine import Hints


@pytest.mark.parametrize(
    ("name", "verdict", "kind", "cells"),
    [
        ("countif-beside-em", "pass", None, None),
        ("ends-on-means", "pass", "fixed-weights", ["EM!G29:H29"]),
        ("same-start", "pass", "identical-clusters", ["EM!B14:C14"]),
        ("one-step-unweighted", "fail", "unweighted-variance", ["calc!D9:F9"]),
        ("variance-in-next-block", "fail", "variance-as-sd", ["EM!I11:J11", "EM!I21:J21"]),
        ("lookups", "inconclusive", "not-checked", []),
        ("proportions", "inconclusive", "not-checked", []),
    ],
)
def test_a_saved_sheet(name, verdict, kind, cells, data_folder):
    report = xlgmm.verify(data_folder / "sheets" / "awkward" / f"{name}.xlsx")
    assert report.verdict == verdict
    assert {item.kind: item.cells for item in report.findings}.get(kind) == cells


def test_the_logarithm_of_a_sum():
    draft = changed(pasted_back(), {"M10:M29": "=D10+E10", "L2": "log-likelihood"})
    assert findings(changed(draft, {"M2": "=SUMPRODUCT(LN(M10:M29))"})) == []
    assert findings(changed(draft, {"M2": "=LN(SUM(M10:M29))"})) == [("log-of-sum", "Sheet1!M2")]


def test_a_bic_without_its_factor():
    assert findings(changed(compact(), {"H1": "BIC", "I1": "=-2*F8+5*LN(25)"})) == []
    (finding, *_) = audit(changed(compact(), {"H1": "BIC", "I1": "=-F8+5*LN(25)"}).book()).findings
    assert (finding.kind, finding.cells) == ("wrong-criterion", ["Sheet1!I1"])


def test_a_floor_that_binds_is_not_shown_as_correct():
    report = audit(changed(pasted_back(), {"F4:G4": "=MAX(SQRT(J30/F30),1.5)"}).book())
    assert "safeguard" in {finding.kind for finding in report.findings}
    assert min(report.sheet_fit.sds) == pytest.approx(1.5)
    assert report.correct_fit.sds == pytest.approx(audit(pasted_back().book()).sheet_fit.sds)


def test_a_formula_may_work_a_value_out_afresh():
    cells = {"M10:M29": np.exp(sample(20, 2, 0)), "A10:A29": "=LN(M10)"}
    cells["D15"] = "=B$2*NORMDIST(LN(M15),B$3,B$4,FALSE)"
    assert audit(changed(pasted_back(), cells).book()).verdict == "pass"


def test_one_pasted_term_is_one_finding():
    assert findings(changed(pasted_back(), {"H12": 3.3})) == [("pasted-value", "Sheet1!H12")]


@pytest.mark.parametrize(
    ("method", "shares", "centres"),
    [
        ("k-means", "=IF(B5=MIN($B5:$C5),1,0)", "=SUMPRODUCT(D5:D24,$A5:$A24)/SUM(D5:D24)"),
        ("fuzzy c-means", "=(1/B5)/(1/$B5+1/$C5)", "=SUMPRODUCT(D5:D24^2,$A5:$A24)/SUMSQ(D5:D24)"),
    ],
)
def test_other_methods_are_named(method, shares, centres):
    draft = Draft(20, 2)
    draft.put("A5:A24", np.round(sample(20, 2, 0), 2))
    cells = {"B2:C2": [9.123, 14.123], "B5:C24": "=($A5-B$2)^2", "D5:E24": shares, "D2:E2": centres}
    report = audit(changed(draft, cells).book())
    assert report.verdict == "inconclusive"
    assert f"does {method}," in report.findings[-1].message


def test_a_run_past_its_limit_is_inconclusive():
    report = check(compact().book(), Hints(), seconds=0).report
    assert report.verdict == "inconclusive"
    assert "limit" in report.findings[0].message
