"""Whole analyst workbooks, for one fit or for a fit to each group."""

import re

from xlgmm.layouts import plain_table
from xlgmm.layouts.analyst import method, overview
from xlgmm.layouts.analyst.assemble import TAB_ORDER, Analysis, assemble
from xlgmm.layouts.analyst.crosscheck import compare_with_engine
from xlgmm.layouts.analyst.overview import Failures
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.delivery import deliver, properties
from xlgmm.layouts.page import Page
from xlgmm.sheet.calculator import Values
from xlgmm.sheet.model import Workbook

_FIT_FOR_A_TAB = re.compile(r"\w([\w .+-]{0,18}\w)?")


def single(plan: Plan) -> bytes:
    analysis = assemble(plan, Pages(), method.lay_out())
    return _deliver(_in_order(analysis), {}, [analysis])


def grouped(by: str, plans: dict[str, Plan], failures: Failures) -> bytes:
    readable = all(map(_FIT_FOR_A_TAB.fullmatch, plans))
    readable = readable and len({label.casefold() for label in plans}) == len(plans)
    shared = method.lay_out()
    analyses = {
        label: assemble(
            plan, Pages(label, label if readable else str(number), f"_{number}"), shared
        )
        for number, (label, plan) in enumerate(plans.items(), 1)
    }
    front, names = overview.lay_out(by, analyses, failures)
    each = [_in_order(analysis) for analysis in analyses.values()]
    pages = [front, *(own[0] for own in each)]
    if any(failures.columns.values()):
        pages.append(plain_table.lay_out("Not fitted", failures.columns))
    pages += [shared, *(page for own in each for page in own[1:] if page is not shared)]
    return _deliver(pages, names, list(analyses.values()))


def _in_order(analysis: Analysis) -> list[Page]:
    by_title = analysis.pages.by_title
    return [by_title[title] for title in TAB_ORDER if title in by_title]


def _deliver(pages: list[Page], names: dict[str, str], analyses: list[Analysis]) -> bytes:
    for analysis in analyses:
        names |= analysis.pages.names
    book = Workbook([page.sheet for page in pages], names, properties(analyses[0].plan.log))

    def compare(values: Values) -> None:
        for analysis in analyses:
            if analysis.plan.snapshot:
                compare_with_engine(analysis, analysis.plan.snapshot, values)

    return deliver(book, compare)
