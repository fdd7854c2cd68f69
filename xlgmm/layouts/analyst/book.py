"""Whole analyst workbooks, for one fit or for a fit to each group."""

from dataclasses import dataclass

from xlgmm.layouts import plain_table
from xlgmm.layouts.analyst import method, overview, printing, tabs
from xlgmm.layouts.analyst.assemble import Sections, assemble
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
    sections = assemble(plan, Pages(), method.lay_out({"": plan}))
    tops = sections.pages.tops
    return _deliver([tops[title].page for title in SECTIONS if title in tops], {}, {"": sections})


def grouped(by: str | None, plans: dict[str, Plan], failures: Failures) -> Built:
    """The tabs that people read come first: the Overview, every Summary, then every Data sheet.

    Without `by`, the plans are for different columns.
    """
    account = method.lay_out(plans)
    fits = {
        group.label: assemble(plans[group.label], Pages(group), account)
        for group in tabs.groups_of(plans)
    }

    def of_every_group(ending: str) -> list[Page]:
        return [sections.pages.shared[ending] for sections in fits.values()]

    front, names = overview.lay_out(by, fits, failures)
    pages = [front, *of_every_group(FRONT), *of_every_group(DATA)]
    if any(failures.columns.values()):
        pages.append(plain_table.lay_out("Not fitted", failures.columns))
        printing.cut_to_a_page(pages[-1])
    return _deliver([*pages, account, *of_every_group(WORKINGS)], names, fits)


def _deliver(pages: list[Page], names: dict[str, str], fits: dict[str, Sections]) -> Built:
    for sections in fits.values():
        names |= {name: str(cells) for name, cells in sections.pages.named.items()}
        names |= sections.pages.cut_short
        printing.set_up(sections.pages)
    book = Workbook([page.sheet for page in pages], names, properties())
    failing = {}

    def inspect(values: Values) -> None:
        for label, sections in fits.items():
            if sections.plan.snapshot:
                compare_with_engine(sections, sections.plan.snapshot, values)
                if verdict := failing_check(sections, values):
                    failing[label] = verdict

    return Built(deliver(book, inspect), failing)
