"""The Summary sheet: the finding in words, in tables and as a chart."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from xlgmm.layouts import theme
from xlgmm.layouts.analyst import finding, study_tables
from xlgmm.layouts.analyst.as_built import AsBuilt
from xlgmm.layouts.analyst.classes import Classes
from xlgmm.layouts.analyst.cutoffs import Cutoffs
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.model_check import ModelCheck
from xlgmm.layouts.analyst.pages import OVERVIEW, Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.scoring import Scoring
from xlgmm.layouts.analyst.wording import INTERVAL, percent
from xlgmm.layouts.page import Formula, Page, PageTable, Region, either, words
from xlgmm.sheet.address import Area
from xlgmm.sheet.look import ROW_PIXELS, Chart, Style

NO_DATA = "No data yet. Paste your values into the yellow cells of the Data sheet."
_GUIDE = {
    OVERVIEW: "All the groups side by side.",
    "Data": "Your rows, with each one's cluster. Change, clear or add values in the yellow cells.",
    "Cutoffs": "All cutoff rules side by side. Choose the rule and the grey zone here.",
    "Settings": "The names of the classes, and a template's log scale and equal spreads.",
    "Model check": "Observed against expected counts, their test, and a quantile plot.",
    "New values": "Type values to see their probabilities, without changing the fit.",
    "Start": "Where EM starts.",
    "Fit": "The fitted parameters in full.",
    "Steps": "Every EM step, with a chart of its convergence.",
    "One step": "One of those steps, worked out value by value.",
    "Choice of k": "How well other numbers of clusters fit.",
    "Checks": "What is checked, and what to do when a check fails.",
    "As built": "Bootstrap intervals and notes. These are not live.",
    "Limits": "Each different limit or bin in the data, such as <3.",
    "Scoring": "Each row's working, as the fit reads it from the Data sheet.",
    "Method": "The model and the formulas, in brief.",
}
_LOG_SCALE = ", on the natural-log scale"
_CHART_HEIGHTS = {True: 380, False: 480}  # for one column, and for several


def reserve(plan: Plan, pages: Pages) -> None:
    """The Summary is filled in last, but comes first on a sheet that it shares."""
    names = [*plan.population.names, *(plan.strata.groups if plan.strata else ())]
    pairs = [len(a + b) + 5 for a, b in pairwise(plan.population.names)]
    first = min(
        40,
        max(
            22 if plan.is_template else 14, *(len(n) + 2 for n in names), *(n + 1 for n in pairs), 0
        ),
    )
    widths = [first, 11, *[17] * 5, 13] if plan.d == 1 else [first, *[17] * max(6, plan.d)]
    page = pages.add("Summary", *widths)
    page.row = _guide_row(plan) + len(_GUIDE)


def _guide_row(plan: Plan) -> int:
    clusters, classes = plan.population.k + 2, len(plan.population.classes) + 2
    chart = math.ceil((_CHART_HEIGHTS[plan.d == 1] + 20) / ROW_PIXELS)
    others = 2 * clusters + 3 if plan.d > 1 else (2 * classes - 1) * plan.has_cutoffs
    if plan.strata and plan.rows.groups:
        others += (
            len(plan.strata.groups) + 2 + math.ceil((study_tables.CHART_HEIGHT + 20) / ROW_PIXELS)
        )
    if rates := study_tables.known_rates(plan):
        others += len(rates) + 2
    return 6 + clusters + others + chart


@dataclass
class Summary:
    """`echoes` are formulas that count the figures which differ from the cells that they repeat."""

    plan: Plan
    pages: Pages
    data: Data
    fit: FitSheet
    classes: Classes | None
    cutoffs: Cutoffs | None
    as_built: AsBuilt | None
    scoring: Scoring
    echoes: list[str] = field(default_factory=list)

    def open(self, single_bic: Region | None, check: ModelCheck | None, behind: Page) -> None:
        """Everything above the chart."""
        plan, pages = self.plan, self.pages
        self.page = page = pages.tops["Summary"].page
        self._free_row, page.row, page.guard = page.row, 0, pages.has_fit
        several = f"{plan.d} columns"
        if pages.group:  # as a constant, because a formula cannot hold just any text
            subject = plan.rows.names[0] if plan.d == 1 else several
            page.title(
                f"Clusters in {subject}" + f": {pages.group.label}" * (pages.group.label != subject)
            )
        else:
            page.title(words("Clusters in ", self.fit.names if plan.d == 1 else several))
        basis = finding.basis(
            plan, pages, self.as_built, self.scoring, check.test if check else None
        )
        page.paragraph(
            basis, theme.NOTE, length=(100 if plan.d > 1 else 250) + 50 * bool(plan.rows.known)
        )
        page.banner(pages.verdict, pages.ok, theme.BAD, 240, waiting=NO_DATA)
        self.first_result_row = page.row
        page.look.heights[page.row] = 6
        page.row += 1
        sentences = finding.sentences(
            plan, pages, self.data, self.scoring, self.fit, self.classes, self.cutoffs
        )
        length = 170 + 28 * len(plan.population.classes) if plan.d == 1 else 140 + 8 * plan.k
        length += 2 * sum(map(len, plan.population.names)) + 70 * bool(plan.rows.groups)
        finding_row, page.row = page.row, page.row + 1
        cautions = finding.cautions(
            plan,
            pages,
            self.fit,
            self.cutoffs,
            self.as_built,
            single_bic,
            check.caution if check else None,
        )
        typed = sum(map(len, plan.snapshot.warnings)) if plan.snapshot else 0
        cell = page.paragraph(cautions, replace(theme.PROSE, size=10), max(typed + 20, 200))
        pages.define(pages.cautions, cell.highlight(f'{cell}<>""', theme.CAUTION))

        if plan.rows.groups and self.as_built:
            groups = study_tables.GroupTable(plan, pages, page, self.fit, self.as_built)
            self.echoes += groups.echoes
            self._place(groups.chart(behind), study_tables.CHART_HEIGHT)
            if len(groups.weights) > 1:
                sentences = words(sentences, either(pages.has_calls, groups.sentence()))
        end, page.row = page.row, finding_row
        page.paragraph(sentences, theme.LEAD, length if plan.snapshot else max(length, 330))
        page.row = end

        if self.cutoffs and plan.joins_clusters:
            self._calls()
        else:
            self._clusters()
        if self.cutoffs:
            self._cutoffs(self.cutoffs)
            if study_tables.known_rates(plan):
                study_tables.lay_out_known(plan, pages, page, self.scoring, self.cutoffs.quoted)

    def column_selectors(self) -> Region:
        self.page.row += 1
        first = self.page.row
        for label, name in zip(("Chart: across", "Chart: up"), self.plan.rows.names, strict=False):
            self.page.line(label, 2).merged().put(name, theme.typed(theme.LABEL))
        self._selectors = self.page.at(first, 1, 2)
        return self._selectors

    def _place(self, chart: Chart, height: int) -> None:
        page = self.page
        page.look.charts.append(
            replace(chart, row=page.row + 1, width=page.pixels(), height=height)
        )
        page.leave_room(height + 20)

    def close(self, chart: Chart) -> None:
        page = self.page
        self._place(chart, _CHART_HEIGHTS[self.plan.d == 1])
        if self.plan.d > 1:
            self._by_column()
        if self.cutoffs and self.plan.joins_clusters:
            self._clusters()
        elif self.cutoffs:
            self._calls()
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

    def _echo(self, cells: Region, source: Region, style: Style) -> Region:
        self.echoes.append(f"SUMPRODUCT(--({cells}<>{source}))")
        return cells.fill(source.each, style)

    def _table(self, heading: str, rows: int, lines: int = 1) -> PageTable:
        self.page.heading(heading)
        return self.page.table(rows, header_lines=lines)

    def _clusters(self) -> None:
        plan, fit, clusters = self.plan, self.fit, self.fit.clusters
        table = self._table("Clusters", plan.population.k)
        self._numbers(table)
        self._echo(table.add("Weight"), clusters.weights, theme.PERCENT)
        self._intervals(table, "weights", percent)
        if plan.d == 1 and plan.scale.may_be_on:
            self._in_units(table)
        elif plan.d == 1:
            self._echo(table.add("Mean"), clusters.means, plan.fitted_style())
            self._intervals(table, "means", fit.digits.fitted)
            self._echo(table.add("Std deviation"), clusters.sds, plan.fitted_style())
            self._intervals(table, "sds", fit.digits.fitted)
        if plan.joins_clusters:
            column = table.add("Its class")
            for label, one in zip(self.pages.names.labels, plan.population.classes, strict=True):
                column[one.clusters.start : one.clusters.stop].fill(str(label), when="")
        else:
            header = "Likeliest for" if self.cutoffs else "Count"
            self._counts(table, header, self.scoring.cluster, in_full=not self.cutoffs)

    def _in_units(self, table: PageTable) -> None:
        """For a log scale. The Fit sheet has the means and deviations of the logarithms."""
        clusters, digits, style = self.fit.clusters, self.fit.digits, self.plan.units_style
        plan, medians = self.plan, table.add(self.plan.scale.text("Median", "Mean"))
        self._intervals(table, "means", lambda end: digits.in_units(f"EXP({end})"))
        spans = table.add("Its middle 95%")
        for j, (mean, sd) in enumerate(zip(clusters.means, clusters.sds, strict=True)):
            if pile := clusters.pile_values.get(j):
                medians[j].fill(str(pile))
                spans[j].put("a pile")
                continue
            medians[j].fill(plan.to_units(str(mean)), style)
            low, high = (
                digits.in_units(plan.to_units(f"({mean}{sign}1.96*{sd})")) for sign in "-+"
            )
            spans[j].fill(words(low, " to ", high))
        if plan.is_template:
            self._echo(
                table.add(plan.scale.ending("Std deviation", " (ln)")),
                clusters.sds,
                plan.fitted_style(),
            )

    def _calls(self) -> None:
        plan, classes, call = self.plan, self.classes, self.scoring.call
        assert classes and call
        heading = (
            "Classes, and calls by the cutoff" if plan.joins_clusters else "Calls by the cutoff"
        )
        table = self._table(heading, len(classes.weights))
        self._numbers(table, plan.noun.capitalize())
        if plan.joins_clusters:
            self._echo(table.add("Weight"), classes.weights, theme.PERCENT)
            self._intervals(table, "classes", percent)
        self._echo(table.add("Median"), classes.medians, plan.units_style)
        self._ranges(table.add("Range"), classes)
        self._counts(table, "Count", call, in_full=True)

    def _ranges(self, column: Region, classes: Classes) -> None:
        """The values that the cutoffs give to each class."""
        assert self.cutoffs
        every = self.plan.population.classes
        of_curves = [j for j, one in enumerate(every) if one.curves]
        for j, cell in enumerate(column):
            earlier = [self.cutoffs.in_words[i] for i in of_curves if i < j][-1:]
            later = [self.cutoffs.in_words[j]] if j < of_curves[-1] else []
            if every[j].pile:
                cell.fill(words("just ", classes.in_words[j]))
            elif earlier and later:
                cell.fill(words(*earlier, " to ", *later), when=str(self.cutoffs.calling.usable))
            else:
                side = "above " if earlier else "up to " if later else "all others"
                cell.fill(words(side, *earlier, *later), when=str(self.cutoffs.calling.usable))

    def _by_column(self) -> None:
        plan, fit = self.plan, self.fit
        for heading, cells in (("Means", fit.means), ("Standard deviations", fit.sds)):
            is_median = plan.scale.is_on and cells is fit.means
            table = self._table(
                "Medians" if is_median else heading + _LOG_SCALE * plan.scale.is_on, plan.k, 2
            )
            self._numbers(table)
            shown = table.add(*self.data.names)
            if is_median:
                shown.fill(plan.to_units(cells.each), plan.units_style)
            else:
                self._echo(shown, cells, plan.fitted_style())
        self._selectors.allow(shown[0].moved(-1).area)

    def _counts(self, table: PageTable, header: str, assigned: Region, in_full: bool) -> None:
        """Outliers and known samples are in no count."""
        pages, counted = self.pages, self.scoring.counted
        own = f"{counted},{assigned},{pages.names.numbers.down}"
        counts = table.add(header).fill(f"SUMIFS({own})", theme.WHOLE, when=pages.has_calls)
        self.echoes.append(f"(ABS(SUM({counts})-SUM({counted}))>1E-9*{pages.n})")
        if in_full and len(counts) > 1:
            share = f"{counts.down}/MAX(1,SUM({counts}))"
            grey = f"SUMIFS({own},{self.scoring.grey},1)"
            table.add("Share of values").fill(share, theme.PERCENT, when=pages.has_calls)
            table.add("Of them grey").fill(grey, theme.WHOLE, when=pages.has_calls)

    def _numbers(self, table: PageTable, header: str = "Cluster") -> None:
        """In the colours of the chart, where a class's clusters share one."""
        numbers, names = table.add(header, align="left"), self.pages.names
        colours = range(len(numbers)) if header == "Class" else self.plan.cluster_colours
        for j, (cell, colour) in enumerate(zip(numbers, colours, strict=True)):
            label = Formula(names.labels[j]) if header == "Class" or names.are_clusters else j + 1.0
            cell.show(label, replace(theme.LABEL, bold=True, colour=theme.cluster_colour(colour)))

    def _intervals(
        self, table: PageTable, quantity: str, spelled: Callable[[str], Formula]
    ) -> None:
        if not (self.as_built and self.as_built.intervals):
            return
        low, high = (spelled(end.down) for end in self.as_built.intervals[quantity].columns)
        both = f"COUNT({self.as_built.intervals[quantity].down})=2"
        found = either(both, words(low, " to ", high), "none")
        interval = either(self.pages.as_built, found, "out of date")
        table.add("95% interval").fill(interval, INTERVAL)

    def _cutoffs(self, cutoffs: Cutoffs) -> None:
        plan = self.plan
        table = self._table("Cutoffs", len(cutoffs.value))
        for pair, cell in enumerate(table.add("Between", align="left")):
            cell.show(self.pages.names.between(pair), theme.LABEL)
        self._echo(table.add("Cutoff"), cutoffs.value, replace(plan.units_style, bold=True))

        def end(cell: str) -> Formula:
            return either(f"ISNUMBER({cell})", self.fit.digits.in_units(cell), "no end")

        def span(ends: Region) -> Formula:
            low, high = (column.down for column in ends.columns)
            return either(f"COUNT({ends.down})>0", words(end(low), " to ", end(high)), Formula(low))

        if cutoffs.interval:
            table.add("95% interval").fill(span(cutoffs.interval), INTERVAL)
        self._echo(table.add("Sensitivity", "Specificity"), cutoffs.quoted, theme.RATE)
        table.add("Grey zone").fill(span(cutoffs.grey))
