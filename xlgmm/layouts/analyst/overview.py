"""For a fit to each group, the Overview sheet."""

from dataclasses import dataclass, replace
from typing import Any

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.assemble import Sections
from xlgmm.layouts.analyst.pages import OVERVIEW
from xlgmm.layouts.page import Formula, Page, Region, either, words
from xlgmm.sheet.look import Axis, Chart, Series

_CHART_HEIGHT = 300


@dataclass(frozen=True)
class Failures:
    """Why groups were not fitted, and every row that no fitted group holds."""

    reasons: dict[str, str]
    columns: dict[str, list[Any]]


def lay_out(
    by: str | None, fits: dict[str, Sections], failures: Failures
) -> tuple[Page, dict[str, str]]:
    """Returns the page and the names that it defines."""
    first = next(iter(fits.values())).plan
    noun, header = ("group", by) if by else ("column", "Column")
    label_width = min(40, max(14, len(header) + 3, *(len(label) + 3 for label in fits)))
    page = Page(OVERVIEW, theme.RESULT_TAB, [label_width, 10, 10, 10, *[13] * 7])
    page.look.landscape = True
    page.title(
        f"Clusters in {', '.join(first.rows.names)}, by {by}" if by else "Clusters in each column"
    )
    page.paragraph(
        f"Each {noun} has its own fit, on three sheets that bear its name: its summary, its data "
        f"and its workings. Click a {noun} in the table for its summary."
    )
    trouble = f"A check fails, or a {noun} could not be fitted. See below."
    verdict = either("gmm_ok", f"Every {noun} is fitted, and all its checks hold.", trouble)
    page.banner(verdict, "gmm_ok", theme.BAD, len(trouble))
    chart_row = page.row + 1
    page.leave_room(_CHART_HEIGHT + 30)
    groups = _GroupTable(page, header, list(fits.values()))
    is_signed = any((sections.plan.rows.values < 0).any() for sections in fits.values())
    _add_charts(page, chart_row, groups, is_signed, noun)

    page.row += 1
    unfitted = page.line("Not fitted").put(float(len(failures.reasons)))
    passed = f'COUNTIF({groups.checks},"OK")=ROWS({groups.checks})'
    sound = f"ISNUMBER(MAX({groups.body}))"
    ok = page.line("All is well").fill(f"AND({unfitted}=0,{passed},{sound})")
    if failures.reasons:
        page.heading("Groups that could not be fitted")
        for label, reason in failures.reasons.items():
            page.paragraph(f"{label}: {reason}", theme.PROSE)
    named = {"gmm_ok": ok, "gmm_groups" if by else "gmm_each": groups.labels}
    named |= {"gmm_by": groups.labels[0].moved(-1)} if by else {}
    return page, {name: str(cells) for name, cells in named.items()}


class _GroupTable:
    """A row for each group. `cutoffs` has, for each pair of clusters, a cutoff and its interval."""

    def __init__(self, page: Page, by: str, fits: list[Sections]) -> None:
        plans = [sections.plan for sections in fits]
        first, k = plans[0], max(len(plan.population.classes) for plan in plans)
        table = page.table(len(fits), header_lines=2)
        self.labels = table.add(by, align="left")
        self.checks, self._counts = table.add("Checks"), table.add("Values")
        self.checks.highlight(f'{self.checks.each}="OK"', theme.GOOD)
        self.checks.highlight(f'{self.checks.each}<>"OK"', theme.BAD)
        table.add("Clusters").put([float(plan.population.k) for plan in plans])
        with_intervals = any(one.cutoffs and one.cutoffs.interval for one in fits)
        ends = ["95% low", "95% high"] * with_intervals
        pairs = range(1, k if first.d == 1 else 1)
        self.cutoffs = [table.add(f"Cutoff {j} | {j + 1}", *ends) for j in pairs]
        self.weights = table.add(*_headers("Weight", fits, k))
        centre = (
            "Median" if any(plan.scale.is_on or plan.joins_clusters for plan in plans) else "Mean"
        )
        self._centres = table.add(*_headers(centre, fits, k if first.d == 1 else 0))
        self._cautions = table.add("Cautions", width=16)
        self._cautions.highlight(f'{self._cautions.each}<>""', theme.CAUTION)
        self.body = table.body
        for row, sections in enumerate(fits):
            self._fill(row, sections)

    def _fill(self, row: int, sections: Sections) -> None:
        plan, pages, fit, rules = sections.plan, sections.pages, sections.fit, sections.cutoffs
        assert pages.group
        label, style = self.labels[row], plan.units_style
        label.put(pages.group.label, replace(theme.LABEL, colour=theme.LINK.colour))
        label.page.look.links[label.area[:2]] = pages.tops["Summary"].source
        self.checks[row].show(either(pages.ok, "OK", "FAILS"))
        self._cautions[row].show(either(f'{pages.cautions}<>""', "See its summary"))
        self._counts[row].show(pages.n_given, theme.WHOLE)
        classes = sections.classes
        for j, weight in enumerate(classes.weights if classes else fit.weights):
            self.weights[row, j].show(Formula(weight), theme.PERCENT)
            if classes:
                self._centres[row, j].show(Formula(classes.medians[j]), style)
        if not rules:
            return
        for cells, j in zip(self.cutoffs, range(len(rules.value)), strict=False):
            cells[row, 0].show(Formula(rules.value[j]), replace(style, bold=True))
            if rules.interval:
                cells[row, 1:].fill(rules.interval[j].each, theme.working(style))


def _headers(quantity: str, fits: list[Sections], count: int) -> list[Formula]:
    """With a class's name while every fit that has the class calls it so, and else its number."""
    headers = []
    for j in range(count):
        first, *others = (
            own.pages.names.labels[j] for own in fits if j < len(own.pages.names.labels)
        )
        agree = f"AND({','.join([f'ISTEXT({first})', *(f'{first}={other}' for other in others)])})"
        headers.append(either(agree, words(f"{quantity}: ", first), f"{quantity} {j + 1}"))
    return headers


def _add_charts(page: Page, row: int, groups: _GroupTable, is_signed: bool, noun: str) -> None:
    def chart(title: str, columns: list[Region], y: Axis, column: int, width: int) -> Chart:
        series = tuple(
            Series("column", cells[0].moved(-1).source, x, cells.source, theme.cluster_colour(j))
            for j, cells in enumerate(columns)
        )
        description = f"{title}. The table below gives the figures."
        across = Axis(groups.labels[0].moved(-1).source)
        return Chart(row, column, title, description, across, y, series, width, _CHART_HEIGHT)

    has_one_unit = bool(groups.cutoffs) and noun == "group"
    x, split = groups.labels.source, 5 if has_one_unit else page.span
    left = page.pixels(split)
    shares = Axis("Weight", "0%", bounds=(0, 1))
    weights = chart(f"The weights in each {noun}", groups.weights.columns, shares, 0, left)
    page.look.charts.append(replace(weights, columns="stacked"))
    if has_one_unit:
        values = [cells[:, 0] for cells in groups.cutoffs]
        axis = Axis("Cutoff", bounds=(None if is_signed else 0, None))  # bars start at 0
        cutoffs = chart("The cutoffs in each group", values, axis, split, page.pixels() - left)
        page.look.charts.append(replace(cutoffs, columns="apart"))
