"""What a sheet does with a right fit. In `with_results`, row 136 has the last step's parameters."""

import pytest

from tests.audit.layouts import with_results
from tests.audit.test_findings import changed, findings
from xlgmm.audit.audit import audit

HEADERS = {"D135": "Cheap", "E135": "Dear"}


def score(row, x="K2"):
    one, two = (f"{w}{row}*NORMDIST({x},{m}{row},SQRT(F{row}),FALSE)" for w, m in ("BD", "CE"))
    return {"K2": 12.0, "L1": "P(cheap)", "L2": f"={one}/({one}+{two})"}


def likelihood(row):
    terms = (f"{w}{row}*NORMDIST(A2:A25,{m}{row},SQRT(F{row}),FALSE)" for w, m in ("BD", "CE"))
    return f"=SUMPRODUCT(LN({'+'.join(terms)}))"


def on_logarithms(cells):
    draft = with_results()
    raw = [10 ** draft.cells[key] for key in draft.keys("Data!B2:B25")]
    return changed(draft, {"Data!A2:A25": raw, "Data!B2:B25": "=LOG10(A2)"} | cells)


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
        ("wrong-assignment", "M2", HEADERS | score(136) | {"M2": '=IF(L2<0.5,"Cheap","Dear")'}),
        ("wrong-assignment", "M2", {"K2": 12.0, "M2": '=IF(K2>I1,"Negative","Positive")'}),
        ("wrong-iteration", "L5", {"K5": "Final LL", "L5": likelihood(1)}),
        ("wrong-iteration", "L5", {"L5": likelihood(55)}),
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
        {"K5": "LL at the start", "L5": likelihood(1)},
        {"K5": "Final LL", "L5": likelihood(136)},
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


def test_a_cutoff_on_logarithms():
    calls = {"J1": "=10^I1", "Data!C2:C25": '=IF(A2>Sheet1!J$1,"high","low")'}
    assert audit(on_logarithms(calls).book()).verdict == "pass"
    assert findings(on_logarithms({"J1": "=EXP(I1)"})) == [("mismatch", "Sheet1!J1")]
    unlogged = calls | {"Data!C2:C25": '=IF(A2>Sheet1!I$1,"high","low")'}
    assert findings(on_logarithms(unlogged)) == [("wrong-assignment", "Data!C2:C25")]
