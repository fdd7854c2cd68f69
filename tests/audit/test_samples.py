"""Script-made sheets in four layouts. answers.json lists the cells that each mistake changed."""

import json
from dataclasses import asdict
from pathlib import Path

import pytest

import xlgmm
from tests.audit.mutations import cells_of

FOLDER = Path(__file__).parents[1] / "data" / "sheets"
ANSWERS = json.loads((FOLDER / "answers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", [name for name in ANSWERS if ".clean." in name])
def test_a_clean_sheet_passes(name):
    report = xlgmm.verify(FOLDER / name)
    assert (report.verdict, {"n": report.n, "k": report.k}) == ("pass", ANSWERS[name])
    for part, values in asdict(report.sheet_fit).items():
        assert values == pytest.approx(getattr(report.correct_fit, part), rel=1e-9)


@pytest.mark.parametrize("name", [name for name in ANSWERS if ".clean." not in name])
def test_each_mistake_is_named_and_located(name):
    report = xlgmm.verify(FOLDER / name)
    errors = [finding for finding in report.findings if finding.severity == "error"]
    assert report.verdict == "fail"
    assert sorted(finding.kind for finding in errors) == sorted(ANSWERS[name])
    for finding in errors:
        assert cells_of(finding.cells[:1]) & cells_of(ANSWERS[name][finding.kind])


def test_a_finding_has_the_formula_its_values_a_fix_and_the_impact():
    report = xlgmm.verify(FOLDER / "rows.old-mean-in-variance.xlsx")
    clean = xlgmm.verify(FOLDER / "rows.clean.xlsx")
    finding = report.findings[0]
    assert finding.formula == "=SQRT(SUMPRODUCT(Z5:AK5,($Z$4:$AK$4-I5)^2)/AL5)"
    assert finding.fix == "=SQRT(SUMPRODUCT(Z5:AK5,($Z$4:$AK$4-I6)^2)/AL5)"
    assert finding.found > finding.expected > 0
    assert "does not move" in finding.impact  # the old and new means agree at convergence
    assert "moves the" in xlgmm.verify(FOLDER / "across.divide-by-n.xlsx").findings[0].impact
    assert report.correct_fit.means == pytest.approx(clean.sheet_fit.means, rel=1e-9)
