"""The Summary sheet: the finding in words, in tables and as a chart."""

from dataclasses import dataclass, replace

from xlgmm.layouts import theme
from xlgmm.layouts.analyst import finding
from xlgmm.layouts.analyst.as_built import AsBuilt
from xlgmm.layouts.analyst.checks import NO_DATA
from xlgmm.layouts.analyst.cutoffs import RATE, Cutoffs
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.fit import Fit
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.wording import digits, percent, spelled
from xlgmm.layouts.page import Cells, Formula, Page, Table, either, words
from xlgmm.sheet.look import Chart, Style

_GUIDE = {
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
    "Method": "The model and the formulas, in brief.",
}
_LOG_SCALE = ", on the natural-log scale"
_INTERVAL = replace(theme.ASIDE, size=10)


@dataclass
class Summary:
    plan: Plan
    pages: Pages
    data: Data
    fit: Fit
    cutoffs: Cutoffs | None
    as_built: AsBuilt | None

    def open(self, verdict: Cells, single_bic: Cells | None) -> Page:
        """Everything above the chart."""
        plan, pages = self.plan, self.pages
        widths = [12, 11, *[18] * 5, 10] if plan.d == 1 else [14, *[17] * max(6, plan.d)]
        self.page = page = pages.add("Summary", theme.RESULT_TAB, *widths)
        page.look.pages_tall = 1
        subject = self.data.names[0] if plan.d == 1 else f"{plan.d} columns"
        page.title(words("Clusters in ", subject, f": {pages.label}" if pages.label else ""))
        page.paragraph(finding.basis(plan, pages, self.data), theme.NOTE, length=100)
        page.banner(Formula(verdict), pages.ok, theme.BAD, 200, waiting=NO_DATA)
        page.look.heights[page.row] = 6
        page.row += 1
        sentences = finding.sentences(plan, pages, self.data, self.fit, self.cutoffs)
        length = 140 + 28 * plan.k if plan.d == 1 else 140 + 8 * plan.k
        page.paragraph(sentences, theme.LEAD, length if plan.snapshot else max(length, 250))
        cautions = finding.cautions(plan, pages, self.fit, self.cutoffs, self.as_built, single_bic)
        typed = sum(map(len, plan.snapshot.warnings)) if plan.snapshot else 0
        cell = page.paragraph(cautions, replace(theme.PROSE, size=10), max(typed + 20, 200))
        cell.highlight(f'{cell}<>""', theme.CAUTION)

        self._clusters()
        if self.cutoffs:
            self._cutoffs(self.cutoffs)
        return page

    def column_selectors(self) -> Cells:
        self.page.row += 1
        first = self.page.row
        for label, name in zip(("Chart: across", "Chart: up"), self.plan.rows.names, strict=False):
            self.page.line(label, 2).merged().put(name, theme.typed(theme.LABEL))
        self._selectors = self.page.at(first, 1, 2)
        return self._selectors

    def close(self, chart: Chart) -> None:
        page, height = self.page, 380 if self.plan.d == 1 else 480
        page.look.charts.append(
            replace(chart, row=page.row + 1, width=page.pixels(), height=height)
        )
        page.leave_room(height + 20)
        if self.plan.d > 1:
            self._by_column()
        if call := self.data.scored.call:
            table = self._table("Calls by the cutoff", self.plan.k)
            self._counts(table, self._cluster_numbers(table), call, in_full=True)
        page.heading("In this workbook")
        for title, purpose in _GUIDE.items():
            if title in self.pages.by_title:
                page.look.links[page.row, 0] = self.pages.by_title[title].sheet.name
                page.at(page.row, 0).put(title, theme.LINK)
                page.at(page.row, 1).put(purpose, Style(colour=theme.GREY))
                page.row += 1

    def _table(self, heading: str, rows: int, lines: int = 1) -> Table:
        self.page.heading(heading)
        return self.page.table(rows, header_lines=lines)

    def _clusters(self) -> None:
        plan, fit = self.plan, self.fit
        table = self._table("Clusters" + _LOG_SCALE * (plan.log and plan.d == 1), plan.k)
        numbers = self._cluster_numbers(table)
        table.add("Weight").fill(fit.weights.down, theme.PERCENT)
        self._intervals(table, "weights")
        if plan.d == 1:
            table.add("Mean").fill(fit.means.down, plan.fitted_style())
            self._intervals(table, "means")
            table.add("Std deviation").fill(fit.sds.down, plan.fitted_style())
            self._intervals(table, "sds")
        self._counts(table, numbers, self.data.scored.cluster, in_full=not self.cutoffs)

    def _by_column(self) -> None:
        plan = self.plan
        for heading, cells in (("Means", self.fit.means), ("Standard deviations", self.fit.sds)):
            table = self._table(heading + _LOG_SCALE * plan.log, plan.k, lines=2)
            self._cluster_numbers(table)
            shown = table.add(*self.data.names).fill(cells.each, plan.fitted_style())
        self._selectors.allow(shown[0].moved(-1).area)

    def _counts(self, table: Table, numbers: Cells, assigned: Cells, in_full: bool) -> None:
        plan, pages = self.plan, self.pages
        own = f"{pages.times},{assigned},{numbers.down}"
        counts = table.add("Count").fill(f"SUMIFS({own})", theme.WHOLE)
        if in_full and plan.k > 1:
            table.add("Share of the values").fill(f"{counts.down}/{pages.n}", theme.PERCENT)
            grey = f'SUMIFS({own},{self.data.scored.grey},"grey")'
            table.add("Of them grey").fill(grey, theme.WHOLE)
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
            percent(end) if quantity == "weights" else digits(end, self.fit.typical_sd)
            for end in ends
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
        table.add("Cutoff").fill(cutoffs.value.down, replace(plan.units_style, bold=True))

        def end(cell: str) -> Formula:
            return either(f"ISNUMBER({cell})", spelled(plan, self.fit, cell), "no end")

        def span(ends: Cells) -> Formula:
            low, high = (column.down for column in ends.columns)
            return either(f"COUNT({ends.down})>0", words(end(low), " to ", end(high)), Formula(low))

        if cutoffs.interval:
            table.add("95% interval").fill(span(cutoffs.interval), _INTERVAL)
        table.add("Sensitivity").fill(cutoffs.sensitivity.down, RATE)
        table.add("Specificity").fill(cutoffs.specificity.down, RATE)
        table.add("Grey zone").fill(span(cutoffs.grey))
