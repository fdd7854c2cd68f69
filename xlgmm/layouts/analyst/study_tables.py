"""On the Summary sheet: each group's weights, and how the cutoffs do on the known samples."""

from dataclasses import replace

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.as_built import AsBuilt
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.scoring import Scoring
from xlgmm.layouts.analyst.wording import INTERVAL, percent, percent_span
from xlgmm.layouts.page import Formula, Page, Region, either, words
from xlgmm.sheet.look import Axis, Chart, Series

CHART_HEIGHT = 300


class GroupTable:
    def __init__(
        self, plan: Plan, pages: Pages, page: Page, fit: FitSheet, as_built: AsBuilt
    ) -> None:
        assert fit.strata and plan.strata and plan.rows.groups
        self.pages, self.as_built, self.count = pages, as_built, len(plan.strata.groups)
        self.by, own = plan.rows.groups.name, slice(self.count)
        page.heading(f"Weights by {self.by}")
        table = page.table(self.count, header_lines=2)
        self.labels = table.add(self.by, align="left")
        self.labels.fill(pages.cells("stratum_labels").down, theme.LABEL, when="")
        sizes = table.add("Values").fill(f"SUM({fit.strata.parts.down})", theme.WHOLE)
        self.weights, self.echoes = list[Region](), list[str]()
        has_rows = f"N({sizes.down})>0"
        for j, source in enumerate(fit.strata.classes[own].columns):
            shown = table.add(pages.names.heading(j))
            self.weights.append(
                shown.fill(source.down, replace(theme.PERCENT, bold=True), when=has_rows)
            )
            self.echoes.append(f"SUMPRODUCT(({shown}<>{source})*({sizes}>0))")
            if as_built.intervals:
                interval = either(pages.as_built, percent_span(self._ends(j)), "out of date")
                table.add("95% interval").fill(interval, INTERVAL)

    def _ends(self, j: int) -> Region:
        return self.as_built.intervals["groups"][j * self.count : (j + 1) * self.count]

    def sentence(self) -> Formula:
        """About the last class, which of two is usually the one of interest."""
        shares = self.weights[-1]
        ends = [percent(f"{extreme}({shares})") for extreme in ("MIN", "MAX")]
        name = self.pages.names.title(len(self.weights) - 1)
        return words(
            " Among the groups, the share of ", name, " runs from ", ends[0], " to ", ends[1], "."
        )

    def chart(self, behind: Page) -> Chart:
        """Of two classes only the upper one is shown, with its interval."""
        is_single, errors = len(self.weights) == 2, None
        if is_single and self.as_built.intervals:
            behind.heading("The groups' intervals, as distances from their weights")
            table = behind.table(self.count)
            table.add("Group", align="left").fill(self.labels.down, theme.LABEL, when="")
            (low, high), share = self._ends(1).columns, self.weights[1].down
            below, above = (
                table.add(header).fill(f"IF({self.pages.as_built},{way},0)", theme.PERCENT, when="")
                for header, way in (
                    ("Below", f"N({share})-{low.down}"),
                    ("Above", f"{high.down}-N({share})"),
                )
            )
            errors = below.source, above.source
        series = tuple(
            Series(
                "column",
                own[0].moved(-1).source,
                self.labels.source,
                own.source,
                theme.cluster_colour(j),
                errors=errors,
            )
            for j, own in enumerate(self.weights)
            if j or not is_single
        )
        return Chart(
            0,
            0,
            "The weights in each group" + ", with 95% intervals" * bool(errors),
            "A bar for each group. The table above gives the figures.",
            Axis(self.labels[0].moved(-1).source),
            Axis("Share of the group", "0%", bounds=(0, 1)),
            series,
            columns="apart" if is_single else "stacked",
        )


def known_rates(plan: Plan) -> list[tuple[int, int]]:
    """The boundaries that have known samples above them (side 1), or below them (-1)."""
    study = plan.snapshot and plan.snapshot.analysis.study
    pairs = range(len(plan.population.classes) - 1) if study and plan.has_cutoffs else ()
    return [
        (pair, side)
        for pair in pairs
        for side in (1, -1)
        if study and any(side * (home - pair - 0.5) > 0 for home in study.homes)
    ]


def lay_out_known(plan: Plan, pages: Pages, page: Page, scoring: Scoring, modelled: Region) -> None:
    """`modelled` has each boundary's sensitivity and specificity."""
    rates, held, given = known_rates(plan), scoring.held_in, scoring.clean.given
    page.heading("How the cutoffs do on the known samples")
    table = page.table(len(rates), header_lines=2)
    between = table.add("Between", align="left")
    table.add("Rate").put(["Sensitivity" if side > 0 else "Specificity" for _, side in rates])
    right, total = table.add("Called right"), table.add("Of")
    share, interval, model = table.add(
        "On the known samples", "Exact 95% interval", "By the model"
    ).columns
    for row, (pair, side) in enumerate(rates):
        test = f'"{">" if side > 0 else "<="}{pair + 1}"'
        own = f'{given},{held},">0",{held},{test}'
        between[row].fill(pages.names.between(pair), theme.LABEL, when="")
        total[row].fill(f"SUMIFS({own})", theme.WHOLE, when=pages.has_calls)
        right[row].fill(f"SUMIFS({own},{scoring.call},{test})", theme.WHOLE, when=pages.has_calls)
        model[row].fill(str(modelled[pair, int(side < 0)]), theme.RATE)
    hits, misses, when = right.down, f"{total.down}-{right.down}", f"N({total.down})>0"
    share.fill(f"{hits}/{total.down}", replace(theme.PERCENT, bold=True), when=when)
    low = f"IF({hits}=0,0,_xlfn.BETA.INV(0.025,{hits},{misses}+1))"
    high = f"IF({misses}=0,1,_xlfn.BETA.INV(0.975,{hits}+1,{misses}))"
    interval.fill(words(percent(low), " to ", percent(high)), INTERVAL, when=when)
    pages.publish(gmm_known_rates=right.to(interval))
