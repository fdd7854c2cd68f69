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
NOT_JUDGED = {"coursework.maths_teacher.filled", "institute.parasitologist.one"}
# Each of these needs a rule, an edit or a guard that no other test does. `benchmarks.first_contact`
# runs all the slips.
LOCATED = {
    *("campus.first_year.filled", "coursework.mature_student.filled", "office.exam_officer.filled"),
    *("office.retail_analyst.filled", "agency.labour_economist.filled", "seminar.audiologist.one"),
    *("agency.ambulance_analyst.filled", "evening_class.textbook_author.filled"),
    *("evening_class.youtube_tutor.filled", "workshop.pricing_assistant.filled"),
    *("workshop.hatchery_manager.one", "practice.psychology_undergraduate.one"),
    *("institute.pollen_analyst.filled", "institute.speech_student.filled"),
    *("institute.demographer.filled", "institute.polymer_chemist.filled"),
    *("institute.crab_observer.filled", "county.risk_analyst.one", "county.risk_analyst.filled"),
    *("county.hospital_pharmacist.filled", "college.mba_student.filled"),
    *("college.physics_student.filled", "college.nursing_tutor.filled"),
    *("harbour.marine_engineer.filled", "harbour.port_economist.filled"),
    *("harbour.oyster_consultant.filled", "harbour.microbiologist.one"),
    *("estate.deer_ecologist.filled", "infirmary.midwife_researcher.filled"),
    *("borough.parking_analyst.filled", "university.zoology_masters_student.filled"),
    *("high_street.credit_analyst.one", "high_street.msc_student.filled"),
    *("high_street.insurance_broker.filled", "high_street.recruitment_analyst.one"),
    *("national_park.glaciology_student.filled", "national_park.wildlife_vet.filled"),
    *("airport.revenue_analyst.filled", "airport.fuel_buyer.filled", "airport.duty_manager.filled"),
    *("summer_school.log_sum_exp.one", "ministry.fisheries_economist.filled"),
    *("ministry.internal_auditor.filled", "polytechnic.basket_segments.filled"),
} | {f"{name}.one" for name in LAYOUTS if name.startswith(("campus", "industry", "railway"))}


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


@pytest.mark.parametrize("case", sorted(LOCATED | WARNED_OF | NOT_JUDGED))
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
