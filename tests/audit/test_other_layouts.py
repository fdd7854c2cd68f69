"""Layouts that were written without a look at the checker, each clean and with two slips."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from tests.audit.contact import score
from tests.audit.mutations import blame, cells_of, outcome
from tests.audit.people import BATCHES, batch
from tests.audit.rewrites import is_plain, rewritten
from xlgmm.audit.audit import audit, check
from xlgmm.audit.examine import Hints
from xlgmm.sheet.reader import read_workbook

FOLDER = Path(__file__).parents[1] / "data" / "varied-sheets"
ANSWERS = json.loads((FOLDER / "answers.json").read_text(encoding="utf-8"))
LAYOUTS = {f"{name}.{layout.name}": layout for name in BATCHES for layout in batch(name)}
WARNED_OF = {
    *("campus.teaching_assistant.filled", "industry.quality_engineer.filled"),
    *("office.property_valuer.filled", "laboratory.food_chemist.one", "agency.bird_ringer.filled"),
    *("evening_class.beekeeper.one", "seminar.marketing_lecturer.filled"),
    *("practice.optometrist.filled", "institute.genetics_analyst.filled"),
}
NOT_JUDGED = {
    *("coursework.maths_teacher.filled", "seminar.audiologist.one"),
    *("workshop.pricing_assistant.filled", "workshop.hatchery_manager.one"),
    "institute.parasitologist.one",
}
MISSED = {"practice.psychology_undergraduate.one"}
# A filled slip takes seconds to locate, so most are left to `benchmarks.first_contact`.
IN_QUICK_RUNS = (
    {f"{name}.one" for name in LAYOUTS}
    | {f"{name}.filled" for name in LAYOUTS if name.startswith(("campus", "industry"))}
    | WARNED_OF
    | NOT_JUDGED
    | {"institute.pollen_analyst.filled", "office.retail_analyst.filled"}
) - MISSED


@pytest.mark.parametrize("name", ANSWERS)
def test_a_saved_sheet(name):
    # With no limit on time, so that a slow machine gives the same answer.
    report, answer = check(read_workbook(FOLDER / name), Hints(), 1e6).report, ANSWERS[name]
    assert (report.verdict, report.k) == (answer["verdict"], answer["k"]), report.findings
    assert report.verdict == "pass" or blame(report, cells_of(answer["cells"]))[0]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_correct_layout_passes(name):
    result = score(LAYOUTS[name], None)
    assert result.is_right, result.report.findings


@pytest.mark.parametrize("case", sorted(IN_QUICK_RUNS))
def test_a_slip_is_located(case):
    name, slip = case.rsplit(".", 1)
    report, is_located, _ = score(LAYOUTS[name], slip)
    if case in WARNED_OF:
        assert "unweighted-probabilities" in {finding.kind for finding in report.findings}
    elif case in NOT_JUDGED:
        assert any(line.startswith("not judged") for line in report.checked)
    else:
        assert is_located, report.findings


def test_a_correct_sheet_still_passes_when_it_is_rewritten():
    rng, drafts = random.Random(0), (layout.build(None) for layout in LAYOUTS.values())
    for draft in list(filter(is_plain, drafts))[:12]:
        other = rewritten(draft, rng)
        assert np.allclose(outcome(other), outcome(draft), 1e-9)
        report = audit(other.book())
        assert report.verdict == "pass", report.findings
