"""The Scoring sheet: every row of the Data sheet, cleaned for the fit and scored by it."""

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.fit import Fit
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.scoring import DIGITS, Calling, CleanValues, Scoring
from xlgmm.layouts.analyst.start import Statistics
from xlgmm.layouts.page import Cells, Table


def lay_out(
    plan: Plan, pages: Pages, data: Data, statistics: Statistics, fit: Fit, calling: Calling | None
) -> Scoring:
    page = pages.add("Scoring", *[12] * 11, landscape=True)
    page.title("Scoring")
    page.paragraph(
        f"These are rows 2 to {len(data.values) + 1:,} of the Data sheet, in order, wherever its "
        "cells have been moved. A score is the log of a cluster's weight times its density at x. "
        "The Data sheet shows the results."
    )
    ready = page.line("Ready", note="There is a fit, and the grey zone has a probability.")
    # Through this cell, a change of rule reaches all that LibreOffice would leave stale.
    settings = [f"ISNUMBER({pages.grey})", *([f"ISLOGICAL({calling.usable})"] if calling else [])]
    pages.define(pages.has_calls, ready.fill(f"AND({pages.has_fit},{','.join(settings)})", when=""))
    skipped = page.line("Skipped", note="Rows that are not counted, down to the last number.")

    table = page.table(len(data.values), header_lines=2)
    clean = CleanValues(plan, table, data.values, data.counts)
    last_row = f"MAX(({clean.found}>0)*(ROW({clean.found})-ROW({clean.found[0].moved(-1)})))"
    skipped.fill(f'{last_row}-COUNTIF({clean.times},">0")', theme.WHOLE, when="", array=(1, 1))
    pages.define(pages.skipped, skipped)
    pages.define(pages.x, clean.x)
    pages.define(pages.times, clean.times)
    if plan.schedule.refits:
        pages.define(pages.powers, _powers(plan, pages, table, clean, statistics.mean))
    scoring = Scoring(plan, pages, table, clean, fit.curves, calling)
    pages.define(pages.scores, scoring.scores)
    pages.define(pages.log_density, scoring.log_density)
    pages.freeze_above(clean.x)
    data.results.fill(scoring)
    return scoring


def _powers(plan: Plan, pages: Pages, table: Table, clean: CleanValues, mean: Cells) -> Cells:
    """What a step's sums add up. u is x less the data's mean, which keeps the squares small."""

    def fill(cells: Cells, formula: str, power: int) -> Cells:
        whole = f"IF({pages.has_data},{formula},0)"
        style = plan.fitted_style(power) if power else theme.CELL
        return cells.fill(whole, style, when="", array=cells.area.shape, digits=DIGITS + 2)

    u = f"({pages.x}-{mean})"
    if plan.d > 1:
        one = fill(table.add("1: in use", width=9), f"--({pages.times}>0)", 0)
        return one.to(
            fill(table.add(*(f"u{a + 1} = x{a + 1} - mean" for a in range(plan.d))), u, 1)
        )
    fill(table.add("Times × u (u = x - mean)", width=14), f"{pages.times}*{u}", 1)
    return clean.times.to(fill(table.add("Times × u²"), f"{pages.times}*{u}^2", 2))
