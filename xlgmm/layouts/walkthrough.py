"""The walkthrough workbook: a cell for every point, cluster and step, as a student would build it.

With eight points and two clusters, its cells are those of Real Statistics' "GMM Example".
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from xlgmm.errors import XlgmmError
from xlgmm.layouts import theme, walkthrough_charts
from xlgmm.layouts.convergence import TOLERANCE, rounding_noise_formula, still_to_go_formula
from xlgmm.layouts.delivery import EngineComparison, deliver, properties
from xlgmm.layouts.page import Page, Region, either
from xlgmm.layouts.walkthrough_results import FinalFit, cluster_table, cutoff_table
from xlgmm.mixture import Mixture, Trace
from xlgmm.sheet.address import MAX_COLUMNS
from xlgmm.sheet.calculator import Values
from xlgmm.sheet.look import Style
from xlgmm.sheet.model import Workbook

MAX_POINTS, MAX_CELLS = 1000, 500_000
LIVE_STARTS = ("even", "article")
_HEADER_ROW, _START_COLUMN, _STEP_COLUMN = 3, 2, 6


@dataclass(frozen=True)
class Walkthrough:
    """`start` names a live starting rule, or is anything else for a typed start."""

    name: str
    values: NDArray[np.float64]
    start: str
    trace: Trace
    new_point: float
    floor: float | None = None
    remark: str = ""


def check_size(n: int, k: int, rows: int) -> None:
    columns = (k + 1) * n + 4 * k + _STEP_COLUMN + 4
    if n > MAX_POINTS or columns > MAX_COLUMNS or columns * rows > MAX_CELLS:
        raise XlgmmError(
            f"The walkthrough layout has a cell for every point, cluster and step, and takes up to "
            f"{MAX_POINTS:,} points and {MAX_CELLS:,} cells; use the analyst layout instead."
        )


def workbook(plan: Walkthrough) -> bytes:
    last = plan.trace.models[-1]
    page = Page("GMM", theme.RESULT_TAB, [9, 2, 23, 11, 1, 1, 6, *[12] * 6])
    page.look.landscape = True
    page.title(f"A Gaussian mixture of {last.k} cluster{'s' * (last.k > 1)}, fitted by EM")
    page.paragraph(
        f"{plan.remark}Yellow cells are inputs; every other number is a formula. Each row takes "
        "the shares in the row above (the E step) and refits the clusters to them (the M step)."
    )
    page.row = _HEADER_ROW - 1
    table = page.table(len(plan.values))
    data = table.add(plan.name).put(plan.values, theme.typed())
    style = theme.measured(plan.values.std() / 1000)
    page.row = _HEADER_ROW - 1
    start = _Start(plan, page, data, style)
    page.row = _HEADER_ROW
    steps = _Steps(plan, page, data, start, style)

    final = FinalFit(
        *([cell[-1] for cell in cells] for cells in (steps.weights, steps.means, steps.sds))
    )
    _convergence_note(page, steps)
    new_point = cluster_table(page, _STEP_COLUMN + 1, data, plan.new_point, final, style)
    sorted_fit = cutoff_table(page, _STEP_COLUMN + 1, final, new_point, style)
    corner = page.at(page.row + 4, _STEP_COLUMN)
    behind = walkthrough_charts.lay_out(corner, data, final, steps.numbers, steps.likelihood)
    page.look.pages_wide, page.look.pages_tall = 1 + steps.width // 22, 1 + page.row // 55

    named = {"gmm_data": data, "gmm_columns": data[0].moved(-1), "gmm_loglik": steps.likelihood[-1]}
    names = {name: str(cells) for name, cells in (named | sorted_fit).items()}

    def compare_with_engine(values: Values) -> None:
        compare = EngineComparison(values, last)
        models: list[Mixture] = list(plan.trace.models)
        compare.close(steps.likelihood, plan.trace.log_likelihoods, 10 * len(plan.values))
        for j in range(last.k):
            compare.close(steps.weights[j], [model.weights[j] for model in models], 10)
            compare.close(steps.means[j], [model.means[j] for model in models], 10 * last.sds.max())
            compare.close(steps.sds[j], [model.sds[j] for model in models], 10 * last.sds.max())

    return deliver(Workbook([page.sheet, behind.sheet], names, properties()), compare_with_engine)


class _Start:
    """The block beside the data from which the first row of parameters is taken."""

    def __init__(self, plan: Walkthrough, page: Page, data: Region, style: Style) -> None:
        k = plan.trace.models[0].k
        table = page.table(0, left=_START_COLUMN)
        table.add("Start", align="left")
        table.add("Value")

        def line(label: str) -> Region:
            page.at(page.row, _START_COLUMN).put(label, theme.LABEL)
            page.row += 1
            return page.at(page.row - 1, _START_COLUMN + 1)

        self.n = line("Points, n").fill(f"COUNT({data})")
        self.k = line("Clusters, k").put(float(k))
        self.smallest = line("Smallest").fill(f"MIN({data})", style)
        largest = line("Largest").fill(f"MAX({data})", style)
        self.sd = line("Standard deviation (n-1)").fill(f"_xlfn.STDEV.S({data})", style)
        label, parts = (
            ("(k-1)", f"({self.k}-1)") if plan.start == "article" and k > 1 else ("k", self.k)
        )
        self.spacing = line(f"Spacing, d = range / {label}")
        self.spacing.fill(f"({largest}-{self.smallest})/{parts}", style)
        self.floor = plan.floor and line("Smallest deviation allowed").put(
            plan.floor, theme.typed()
        )


class _Steps:
    def __init__(
        self, plan: Walkthrough, page: Page, data: Region, start: _Start, style: Style
    ) -> None:
        first, n = plan.trace.models[0], len(data)
        table = page.table(len(plan.trace.models), left=_STEP_COLUMN)
        self.numbers = table.numbered("Step", first=0)
        clusters = range(1, first.k + 1)
        triples = [table.add(f"weight {j}", f"mean {j}", f"std dev {j}").columns for j in clusters]
        self.weights, self.means, self.sds = map(list, zip(*triples, strict=True))
        table.band("Parameters (M step)", self.weights[0].to(self.sds[-1]))

        def by_point(caption: str) -> Region:
            cells = page.at(table.header_row + 1, table.next_column, table.rows, n)
            for index, header in enumerate(cells[0].moved(-1).columns):
                header.fill(str(data[index]), theme.HEADER)
                page.look.widths[header.area.left] = 10
            table.next_column += n
            table.band(caption, cells)
            return cells

        # The article has the mixture densities between the last cluster's shares and their sum.
        shares, sizes = [], []
        for j in clusters:
            shares.append(by_point(f"Share of each point in cluster {j} (E step)"))
            if j == first.k:
                density = by_point("Mixture density at each point")
            sizes.append(table.add(f"size {j}", width=10))
        self.likelihood = table.add("LL", width=12)
        self.change = table.add("Change", width=10)
        self.width = table.body.width

        def weighted_density(j: int, points: Region) -> str:
            x, weight, mean, sd = points[0].moved(-1).across, *(c.down for c in triples[j])
            return f"{weight}*_xlfn.NORM.DIST({x},{mean},{sd},FALSE)"

        six = theme.number("0.000000")
        density.fill("+".join(weighted_density(j, density) for j in range(first.k)), six)
        self.likelihood.fill(f"SUMPRODUCT(LN({density.down}))", theme.number("#,##0.00000"))
        moves = []
        for j, (weight, mean, sd) in enumerate(triples):
            shares[j].fill(f"{weighted_density(j, shares[j])}/{density.each}", six)
            size = sizes[j].fill(f"SUM({shares[j].down})", six).down
            points = shares[j][0].moved(-1)
            weight[1:].fill(f"{size}/{start.n}", six)
            mean[1:].fill(f"SUMPRODUCT({shares[j].down},{points})/{size}", style)
            spread = f"SQRT(SUMPRODUCT({shares[j].down},({points}-{mean[1].down})^2)/{size})"
            sd[1:].fill(f"MAX({spread},{start.floor})" if start.floor else spread, style)
            moves.append(f"ABS({weight[1].down}-{weight.down})")
            moves += [f"ABS({cells[1].down}-{cells.down})/{sd[1].down}" for cells in (mean, sd)]
            if plan.start in LIVE_STARTS:
                weight[0].fill(f"1/{start.k}", six)
                after = f"{self.means[j - 1][0].each}+{start.spacing}"
                mean[0].fill(after if j else f"{start.smallest}+{start.spacing}/2", style)
                sd[0].fill(str(start.sd), style)
            else:
                weight[0].put(first.weights[j : j + 1], theme.typed(six))
                mean[0].put(first.means[j], theme.typed(style))
                sd[0].put(first.sds[j], theme.typed(style))
        self.change[1:].fill(f"MAX({','.join(moves)})", theme.TINY)


def _convergence_note(page: Page, steps: _Steps) -> None:
    rows, change = len(steps.change), steps.change
    offsets = (f"ABS({m[-1]})/{sd[-1]}" for m, sd in zip(steps.means, steps.sds, strict=True))
    noise = rounding_noise_formula(f"MAX({','.join(offsets)})")
    remaining = still_to_go_formula(str(change[-1]), str(change[-2]) if rows > 2 else "0", noise)
    settled = f"{remaining}<={TOLERANCE}"
    message = either(
        settled,
        f"Converged: the last of the {rows} rows no longer moves.",
        f"NOT CONVERGED: after {rows} rows the parameters are still moving.",
    )
    cell = (
        page.at(page.row, _STEP_COLUMN, 1, 7)
        .merged()
        .fill(message, replace(theme.BANNER, wrap=False))
    )
    cell.highlight(settled, theme.GOOD).highlight(f"NOT({settled})", theme.BAD)
    page.row += 2
