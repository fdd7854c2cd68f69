"""Whole analyst workbooks, for one fit or for a fit to each group."""

from dataclasses import dataclass

from xlgmm.layouts import plain_table
from xlgmm.layouts.analyst import method, overview, printing, tabs
from xlgmm.layouts.analyst.assemble import Analysis, assemble
from xlgmm.layouts.analyst.crosscheck import compare_with_engine, failing_check
from xlgmm.layouts.analyst.overview import Failures
from xlgmm.layouts.analyst.pages import DATA, FRONT, SECTIONS, WORKINGS, Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.delivery import deliver, properties
from xlgmm.layouts.page import Page
from xlgmm.sheet.calculator import Values
from xlgmm.sheet.model import Workbook


@dataclass(frozen=True)
class Built:
    """`failing` has, by its label, the verdict of each fit whose options make a check fail."""

    content: bytes
    failing: dict[str, str]


def single(plan: Plan) -> Built:
    analysis = assemble(plan, Pages(), method.lay_out())
    tops = analysis.pages.tops
    return _deliver([tops[title].page for title in SECTIONS if title in tops], {}, {"": analysis})


def grouped(by: str, plans: dict[str, Plan], failures: Failures) -> Built:
    """The tabs that people read come first: the Overview, every Summary, then every Data sheet."""
    account = method.lay_out()
    analyses = {
        group.label: assemble(plans[group.label], Pages(group), account)
        for group in tabs.groups_of(plans)
    }

    def of_every_group(ending: str) -> list[Page]:
        return [analysis.pages.shared[ending] for analysis in analyses.values()]

    front, names = overview.lay_out(by, analyses, failures)
    pages = [front, *of_every_group(FRONT), *of_every_group(DATA)]
    if any(failures.columns.values()):
        pages.append(plain_table.lay_out("Not fitted", failures.columns))
        printing.cut_to_a_page(pages[-1])
    return _deliver([*pages, account, *of_every_group(WORKINGS)], names, analyses)


def _deliver(pages: list[Page], names: dict[str, str], analyses: dict[str, Analysis]) -> Built:
    for analysis in analyses.values():
        names |= {name: str(cells) for name, cells in analysis.pages.named.items()}
        printing.set_up(analysis.pages)
    log = next(iter(analyses.values())).plan.log
    book = Workbook([page.sheet for page in pages], names, properties(log))
    failing = {}

    def inspect(values: Values) -> None:
        for label, analysis in analyses.items():
            if analysis.plan.snapshot:
                compare_with_engine(analysis, analysis.plan.snapshot, values)
                if verdict := failing_check(analysis, values):
                    failing[label] = verdict

    return Built(deliver(book, inspect), failing)
