"""Puts the sections of one fit together, each after those that it refers to."""

from dataclasses import dataclass

from xlgmm.layouts.analyst import (
    as_built,
    checks,
    choice_of_k,
    convergence_chart,
    cutoffs,
    data,
    data_checks,
    fit_checks,
    histogram,
    new_values,
    one_step,
    scatter,
    settings,
    start,
    summary,
)
from xlgmm.layouts.analyst.classes import Classes
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.model_check import ModelCheck
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.scoring_sheet import ScoringSheet
from xlgmm.layouts.analyst.steps import Steps
from xlgmm.layouts.analyst.steps_one_column import OneColumnSteps
from xlgmm.layouts.analyst.steps_several_columns import SeveralColumnSteps
from xlgmm.layouts.page import Page


@dataclass(frozen=True)
class Sections:
    """The sections of one fit, and where its results are."""

    plan: Plan
    pages: Pages
    steps: Steps
    fit: FitSheet
    rows: ScoringSheet
    classes: Classes | None
    cutoffs: cutoffs.Cutoffs | None


def assemble(plan: Plan, pages: Pages, method: Page) -> Sections:
    summary.reserve(plan, pages)
    pages.tops["Method"] = method.at(0, 0)
    settings.lay_out(plan, pages)
    rows = data.lay_out(plan, pages)
    begin = start.lay_out(plan, pages, rows)
    statistics = begin.statistics
    steps = (OneColumnSteps if plan.d == 1 else SeveralColumnSteps)(plan, pages, begin, rows.names)
    fit = FitSheet(plan, pages, rows, steps)
    built = as_built.lay_out(plan, plan.snapshot, pages, statistics, fit) if plan.snapshot else None
    classes = Classes(plan, pages, fit) if plan.d == 1 else None
    rules = cutoffs.lay_out(plan, pages, classes, built) if classes and plan.has_cutoffs else None
    calling = rules.calling if rules else None
    sheet = ScoringSheet(plan, pages, rows, begin, fit, calling)
    scoring = sheet.scoring
    new_values.lay_out(plan, pages, rows, begin, fit, calling)
    step_gaps = None
    if plan.schedule.refits and not (pages.group or plan.strata):
        step_gaps = one_step.lay_out(plan, pages, rows, steps, sheet)
    single_bic = choice_of_k.lay_out(plan, pages, statistics, fit)
    check = ModelCheck(plan, pages, statistics, fit, rules, sheet.bin_count) if classes else None

    front = summary.Summary(plan, pages, rows, fit, classes, rules, built, scoring)
    behind = pages.add("Chart data", 30, landscape=True)
    behind.title("The figures behind the charts")
    front.open(single_bic, check, behind)
    if plan.d == 1:
        chart = histogram.lay_out(plan, pages, behind, statistics, fit, rules)
    else:
        chart = scatter.lay_out(plan, pages, behind, scoring, fit, front.column_selectors())
    front.close(chart)
    if plan.schedule.refits:
        convergence_chart.lay_out(behind, steps)

    pages.add("Checks", 46, 10, 11, 11, 62)
    listed = [
        *data_checks.of_inputs(plan, rows, scoring),
        data_checks.of_names(pages),
        *fit_checks.that_there_is_a_fit(plan, pages, steps),
        *fit_checks.on_outliers(plan, pages, begin, fit, sheet),
        *fit_checks.of_the_fit(plan, pages, steps, fit, built),
        data_checks.of_results(plan, sheet.results, scoring),
        *fit_checks.of_arithmetic(plan, pages, steps, fit, step_gaps, rules),
        *fit_checks.of_what_is_shown(pages, front),
    ]
    checks.lay_out(pages, listed, rows.is_empty)
    front.add_guide()
    return Sections(plan, pages, steps, fit, sheet, classes, rules)
