"""Puts the sheets of one fit together, each after those that it refers to."""

from dataclasses import dataclass

from xlgmm.layouts import theme
from xlgmm.layouts.analyst import (
    as_built,
    checks,
    choice_of_k,
    convergence_chart,
    cutoffs,
    data,
    histogram,
    new_values,
    one_step,
    scatter,
    start,
)
from xlgmm.layouts.analyst.fit import Fit
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.steps import Steps
from xlgmm.layouts.analyst.summary import Summary
from xlgmm.layouts.page import Page

TAB_ORDER = (
    *("Summary", "Data", "Cutoffs", "New values", "Start", "Fit", "Steps", "One step"),
    *("Choice of k", "Checks", "As built", "Method", "Chart data"),
)


@dataclass(frozen=True)
class Analysis:
    """The sheets of one fit, and where its results are."""

    plan: Plan
    pages: Pages
    data: data.Data
    start: start.Start
    steps: Steps
    fit: Fit
    cutoffs: cutoffs.Cutoffs | None


def assemble(plan: Plan, pages: Pages, method: Page) -> Analysis:
    pages.by_title["Method"] = method
    rows = data.lay_out(plan, pages)
    begin = start.lay_out(plan, pages, rows)
    statistics = begin.statistics
    steps = Steps(plan, pages, begin, rows.names)
    fit = Fit(plan, pages, rows, steps)
    built = as_built.lay_out(plan, plan.snapshot, pages, statistics, fit) if plan.snapshot else None
    rules = cutoffs.lay_out(plan, pages, fit, built) if plan.has_cutoffs else None
    calling = rules.calling if rules else None
    rows.scored.fill(fit.curves, pages.has_fit, pages.grey, calling)
    new_values.lay_out(plan, pages, rows, fit, calling)
    gaps = one_step.lay_out(plan, pages, rows, steps)
    single_bic = choice_of_k.lay_out(plan, pages, statistics, fit)
    verdict = checks.lay_out(plan, pages, rows, begin, steps, fit, gaps, rules, built)

    summary = Summary(plan, pages, rows, fit, rules, built)
    summary.open(verdict, single_bic)
    behind = pages.add("Chart data", theme.WORKING_TAB, 30)
    behind.look.landscape = True
    behind.title("The figures behind the charts")
    if plan.d == 1:
        chart = histogram.lay_out(plan, pages, behind, rows, statistics, fit, rules)
    else:
        chart = scatter.lay_out(plan, pages, behind, rows, fit, summary.column_selectors())
    summary.close(chart)
    convergence_chart.lay_out(plan, behind, steps)
    return Analysis(plan, pages, rows, begin, steps, fit, rules)
