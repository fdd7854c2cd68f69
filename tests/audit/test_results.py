"""What a sheet does with a right fit. In `with_results`, row 136 has the last step's parameters."""

import pytest

from tests.audit.layouts import with_results
from tests.audit.test_findings import changed, findings
from xlgmm.audit.audit import audit

HEADERS = {"D135": "Cheap", "E135": "Dear"}


def score(row, x="K2"):
    one, two = (f"{w}{row}*NORMDIST({x},{m}{row},SQRT(F{row}),FALSE)" for w, m in ("BD", "CE"))
    return {"K2": 12.0, "L1": "P(cheap)", "L2": f"={one}/({one}+{two})"}


@pytest.mark.parametrize(
    ("kind", "cell", "cells"),
    [
        ("wrong-iteration", "L2", score(1)),
        ("wrong-iteration", "L2", score(55)),
        ("wrong-iteration", "I1", {"I1": "=(D55+E55)/2+F55*LN(B55/C55)/(E55-D55)"}),
        ("wrong-iteration", "L5", {"K5": "Final mean", "L5": "=D109"}),
        ("wrong-cutoff", "I1", {"I1": "=(D136+E136)/2+F136*LN(C136/B136)/(E136-D136)"}),
        ("wrong-assignment", "F137:F160", HEADERS | {"F137:F160": '=IF(E137>0.5,"Cheap","Dear")'}),
        ("wrong-assignment", "G137:G160", {"G137:G160": '=IF(A137<I$1,"positive","negative")'}),
        ("missing-dollar", "L2:L3", {"K2:K3": [1, 2], "L2:L3": "=COUNTIF(F137:F160,K2)"}),
        ("short-range", "L2", {"L2": "=COUNTIF(F137:F159,1)"}),
        ("mismatch", "G137:G160", {"G136": "P(cheap)", "G137:G160": "=B137/C137"}),
    ],
)
def test_a_slip(kind, cell, cells):
    assert findings(changed(with_results(), cells)) == [(kind, f"Sheet1!{cell}")]


@pytest.mark.parametrize(
    "cells",
    [
        score(136),
        {"K5": "Mean after 2 steps", "L5": "=D55"},
        {"L5": "=D136-D55"},
        {"L5": "=D55", "M5": "=D136"},
        HEADERS | {"F137:F160": '=IF(D137>0.5,"Cheap","Dear")'},
        {"D135": "Positive", "E135": "Negative", "G137:G160": '=IF(A137<I$1,"POS","NEG")'},
        {"I1": "=D136+1.7*SQRT(F136)"},
        {"K2:K3": [1, 2], "L2:L3": "=COUNTIF(F$137:F$160,K2)"},
        {"K1": 0.02, "G136": "P(dear)", "G137:G160": "=K$1*C137/(K$1*C137+(1-K$1)*B137)"},
        {"K1": "Odds", "K2": "=B137/C137", "L1": "P(x > 12)", "L2": "=1-NORMDIST(12,D136,2,TRUE)"},
    ],
)
def test_what_may_be_meant(cells):
    report = audit(changed(with_results(), cells).book())
    assert report.verdict == "pass", report.findings


@pytest.mark.parametrize("formula", ["=SIN(B137)^3/(SIN(B137)+TAN(C137))", "=B137/(G137+C137)"])
def test_a_probability_that_cannot_be_followed_does_not_pass(formula):
    cells = {"G136": "P(cheap)", "G137:G160": formula}
    assert audit(changed(with_results(), cells).book()).verdict != "pass"
