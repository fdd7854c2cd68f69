"""The Summary sheet: the finding in words, in tables and as a chart."""

import math
from dataclasses import dataclass, field, replace

from xlgmm.layouts import theme
from xlgmm.layouts.analyst import finding
from xlgmm.layouts.analyst.as_built import AsBuilt
from xlgmm.layouts.analyst.cutoffs import RATE, Cutoffs
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.fit import Fit
from xlgmm.layouts.analyst.pages import OVERVIEW, Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.scoring import Scoring
from xlgmm.layouts.analyst.wording import percent
from xlgmm.layouts.page import Cells, Formula, Table, either, words
from xlgmm.sheet.address import Area
from xlgmm.sheet.look import ROW_PIXELS, Chart, Style

NO_DATA = "No data yet. Paste your values into the yellow cells of the Data sheet."
_GUIDE = {
    OVERVIEW: "All the groups side by side.",
    "Data": "Your rows, with each one's cluster. Change, clear or add values in the yellow cells.",
    "Cutoffs": "All cutoff rules side by side. Choose the rule and the grey zone here.",
    "New values": "Type values to see their probabilities, without changing the fit.",
    "Start": "Where EM starts: evenly spaced, or from typed parameters.",
    "Fit": "The fitted parameters in full.",
    "Steps": "Every EM step, with a chart of its convergence.",
    "One step": "One of those steps, worked out value by value.",
    "Choice of k": "How well other numbers of clusters fit.",
    "Checks": "What is checked, and what to do when a check fails.",
    "As built": "Bootstrap intervals and notes. These are not live.",
    "Scoring": "Each row's working, as the fit reads it from the Data sheet.",
    "Method": "The model and the formulas, in brief.",
}
_LOG_SCALE = ", on the natural-log scale"
_INTERVAL = replace(theme.ASIDE, size=10)
_CHART_HEIGHTS = {True: 380, False: 480}  # for one column, and for several


def reserve(plan: Plan, pages: Pages) -> None:
    """The Summary is filled in last, but comes first on a sheet that it shares."""
    widths = [12, 11, *[18] * 5, 10] if plan.d == 1 else [14, *[17] * max(6, plan.d)]
    page = pages.add("Summary", *widths)
    page.row = _guide_row(plan) + len(_GUIDE)


def _guide_row(plan: Plan) -> int:
    tables = 1 if plan.d == plan.k == 1 else 3
    chart = math.ceil((_CHART_HEIGHTS[plan.d == 1] + 20) / ROW_PIXELS)
    return 6 + tables * (plan.k + 2) + chart + (3 if plan.d > 1 else -plan.has_cutoffs)


@dataclass
class Summary:
    """`echoes` pairs each block of figures with the cells that it repeats."""

    plan: Plan
    pages: Pages
    data: Data
    fit: Fit
    cutoffs: Cutoffs | None
    as_built: AsBuilt | None
    scoring: Scoring
    echoes: list[tuple[Cells, Cells]] = field(default_factory=list)
    counts: list[Cells] = field(default_factory=list)

    def open(self, single_bic: Cells | None) -> None:
        """Everything above the chart."""
        plan, pages = self.plan, self.pages
        self.page = page = pages.tops["Summary"].page
        self._free_row, page.row, page.guard = page.row, 0, pages.has_fit
        several = f"{plan.d} columns"
        if pages.group:  # as a constant, because a formula cannot hold just any text
            subject = plan.rows.names[0] if plan.d == 1 else several
            page.title(f"Clusters in {subject}: {pages.group.label}")
        else:
            page.title(words("Clusters in ", self.fit.names if plan.d == 1 else several))
        basis = finding.basis(plan, pages, self.as_built)
        page.paragraph(basis, theme.NOTE, length=100)
        page.banner(pages.verdict, pages.ok, theme.BAD, 240, waiting=NO_DATA)
        self.first_result_row = page.row
        page.look.heights[page.row] = 6
        page.row += 1
        sentences = finding.sentences(plan, pages, self.data, self.scoring, self.fit, self.cutoffs)
        length = 140 + 28 * plan.k if plan.d == 1 else 140 + 8 * plan.k
        page.paragraph(sentences, theme.LEAD, length if plan.snapshot else max(length, 250))
        cautions = finding.cautions(plan, pages, self.fit, self.cutoffs, self.as_built, single_bic)
        typed = sum(map(len, plan.snapshot.warnings)) if plan.snapshot else 0
        cell = page.paragraph(cautions, replace(theme.PROSE, size=10), max(typed + 20, 200))
        pages.define(pages.cautions, cell.highlight(f'{cell}<>""', theme.CAUTION))

        self._clusters()
        if self.cutoffs:
            self._cutoffs(self.cutoffs)

    def column_selectors(self) -> Cells:
        self.page.row += 1
        first = self.page.row
        for label, name in zip(("Chart: across", "Chart: up"), self.plan.rows.names, strict=False):
            self.page.line(label, 2).merged().put(name, theme.typed(theme.LABEL))
        self._selectors = self.page.at(first, 1, 2)
        return self._selectors

    def close(self, chart: Chart) -> None:
        page, height = self.page, _CHART_HEIGHTS[self.plan.d == 1]
        page.look.charts.append(
            replace(chart, row=page.row + 1, width=page.pixels(), height=height)
        )
        page.leave_room(height + 20)
        if self.plan.d > 1:
            self._by_column()
        if call := self.scoring.call:
            table = self._table("Calls by the cutoff", self.plan.k)
            self._counts(table, self._cluster_numbers(table), call, in_full=True)
        page.row = self._free_row

    def add_guide(self) -> None:
        """Links to the other sections, which must all have their places by now."""
        page = self.page
        page.row = _guide_row(self.plan)
        page.heading("In this workbook")
        places = {title: top.source for title, top in self.pages.tops.items()}
        if self.pages.group:
            places[OVERVIEW] = OVERVIEW, Area.at(0, 0)
        for title, purpose in _GUIDE.items():
            if title in places:
                page.look.links[page.row, 0] = places[title]
                page.at(page.row, 0).put(title, theme.LINK)
                page.at(page.row, 1).put(purpose, Style(colour=theme.GREY))
                page.row += 1

    def _echo(self, cells: Cells, source: Cells, style: Style) -> Cells:
        self.echoes.append((cells, source))
        return cells.fill(source.each, style)

    def _table(self, heading: str, rows: int, lines: int = 1) -> Table:
        self.page.heading(heading)
        return self.page.table(rows, header_lines=lines)

    def _clusters(self) -> None:
        plan, fit = self.plan, self.fit
        table = self._table("Clusters" + _LOG_SCALE * (plan.log and plan.d == 1), plan.k)
        numbers = self._cluster_numbers(table)
        self._echo(table.add("Weight"), fit.weights, theme.PERCENT)
        self._intervals(table, "weights")
        if plan.d == 1:
            self._echo(table.add("Mean"), fit.means, plan.fitted_style())
            self._intervals(table, "means")
            self._echo(table.add("Std deviation"), fit.sds, plan.fitted_style())
            self._intervals(table, "sds")
        self._counts(table, numbers, self.scoring.cluster, in_full=not self.cutoffs)

    def _by_column(self) -> None:
        plan = self.plan
        for heading, cells in (("Means", self.fit.means), ("Standard deviations", self.fit.sds)):
            table = self._table(heading + _LOG_SCALE * plan.log, plan.k, lines=2)
            self._cluster_numbers(table)
            shown = self._echo(table.add(*self.data.names), cells, plan.fitted_style())
        self._selectors.allow(shown[0].moved(-1).area)

    def _counts(self, table: Table, numbers: Cells, assigned: Cells, in_full: bool) -> None:
        plan, pages = self.plan, self.pages
        own = f"{pages.times},{assigned},{numbers.down}"
        counts = table.add("Count").fill(f"SUMIFS({own})", theme.WHOLE, when=pages.has_calls)
        self.counts.append(counts)
        if in_full and plan.k > 1:
            share, grey = f"{counts.down}/{pages.n}", f"SUMIFS({own},{self.scoring.grey},1)"
            table.add("Share of the values").fill(share, theme.PERCENT, when=pages.has_calls)
            table.add("Of them grey").fill(grey, theme.WHOLE, when=pages.has_calls)
        if in_full and plan.d == 1 and plan.log:
            table.add("Cluster's median").fill(f"EXP({self.fit.means.down})", plan.units_style)

    def _cluster_numbers(self, table: Table) -> Cells:
        numbers = table.add("Cluster", align="left")
        for j, cell in enumerate(numbers):
            cell.put(j + 1.0, replace(theme.LABEL, bold=True, colour=theme.cluster_colour(j)))
        return numbers

    def _intervals(self, table: Table, quantity: str) -> None:
        if not (self.as_built and self.as_built.intervals):
            return
        ends = (end.down for end in self.as_built.intervals[quantity].columns)
        low, high = (
            percent(end) if quantity == "weights" else self.fit.digits.fitted(end) for end in ends
        )
        both = f"COUNT({self.as_built.intervals[quantity].down})=2"
        found = either(both, words(low, " to ", high), "none")
        interval = either(self.pages.as_built, found, "out of date")
        table.add("95% interval").fill(interval, _INTERVAL)

    def _cutoffs(self, cutoffs: Cutoffs) -> None:
        plan = self.plan
        table = self._table("Cutoffs", plan.k - 1)
        labels = [f"{j} and {j + 1}" for j in range(1, plan.k)]
        table.add("Between", align="left").put(labels, theme.LABEL)
        self._echo(table.add("Cutoff"), cutoffs.value, replace(plan.units_style, bold=True))

        def end(cell: str) -> Formula:
            return either(f"ISNUMBER({cell})", self.fit.digits.in_units(cell), "no end")

        def span(ends: Cells) -> Formula:
            low, high = (column.down for column in ends.columns)
            return either(f"COUNT({ends.down})>0", words(end(low), " to ", end(high)), Formula(low))

        if cutoffs.interval:
            table.add("95% interval").fill(span(cutoffs.interval), _INTERVAL)
        self._echo(table.add("Sensitivity"), cutoffs.sensitivity, RATE)
        self._echo(table.add("Specificity"), cutoffs.specificity, RATE)
        table.add("Grey zone").fill(span(cutoffs.grey))
