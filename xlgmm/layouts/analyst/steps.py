"""The Steps sheet: plain EM, a row for each step, or d rows where there are d columns."""

from dataclasses import replace

from xlgmm.layouts import theme
from xlgmm.layouts.analyst import em_formulas
from xlgmm.layouts.analyst.em_formulas import Curve
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.start import Shapes, Start
from xlgmm.layouts.page import UNTHREADED, Cells, Formula, words
from xlgmm.sheet.look import Style
from xlgmm.sheet.references import shift

PANEL_WIDTH = 62

_ACCOUNT = (
    "Step 0 is the start. Every later step takes the parameters of the step above it, gives each "
    "value a share in each cluster (the E step), and refits each cluster to its shares (the M "
    "step).\n\nA cluster's size is the sum of its shares. The log-likelihood belongs to the "
    "parameters beside it, and never falls; it is flat where the start is already the best fit. "
    "The largest change is in weight, or in deviations.\n\nThe One step sheet works out any of "
    "these steps value by value."
)


class Steps:
    """Each public attribute is the full height of one quantity's columns."""

    def __init__(self, plan: Plan, pages: Pages, start: Start, names: list[Formula]) -> None:
        self.plan, self.pages, self.start, self._names = plan, pages, start, names
        self.count = plan.schedule.steps
        d = plan.d
        self.page = page = pages.add("Steps", theme.WORKING_TAB, PANEL_WIDTH, 2)
        page.title("The EM steps")
        page.row += 1
        self._table = table = page.table((self.count + 1) * d, left=2, header_lines=2)
        self.numbers = table.add("Step", width=6)
        self.log_likelihood = table.add("Log-likelihood", width=15)
        self.change = table.add("Largest change", width=10)
        self.weights = self._add("Weights", 1)
        self.means = self._add("Means", d)
        self.sds = self._add("Standard deviations", d)
        self.covariances = self._add("Covariance matrices", d) if d > 1 else None
        self.sizes = self._add("Sizes", 1)
        self.variances = self._add("Variances" if d == 1 else "Scatter matrices", d)
        self.inverses = self._add("Inverse covariances", d) if d > 1 else None
        self.log_peaks = self._add("Log peak heights", 1)
        self.usable = table.add("1: no cluster is empty", width=12)

        self._fill_start()
        for cluster in range(plan.k):
            self._fill_update(cluster)
            self._fill_curve(cluster)
        self._fill_progress()
        page.at(table.header_row + 17, 0, 12).merged().put(_ACCOUNT, theme.NOTE)
        page.look.frozen = (table.header_row + 1, 0)
        page.look.landscape = True
        page.look.pages_wide = 1 + table.body.width // 18

    def at(self, columns: Cells, step: int, cluster: int | None = None) -> Cells:
        """A quantity at one step, for all clusters or for one."""
        d = self.plan.d
        is_matrix = columns in (self.covariances, self.variances, self.inverses)
        rows = columns[step * d : step * d + (d if is_matrix else 1)]
        if cluster is None:
            return rows
        width = columns.width // self.plan.k
        return rows[:, cluster * width : (cluster + 1) * width]

    @property
    def spreads(self) -> Cells:
        return self.covariances or self.sds

    def _add(self, quantity: str, width: int) -> Cells:
        headers: list[str] = [f"Cluster {j}" for j in range(1, self.plan.k + 1)]
        if width > 1:
            headers = [words(f"{cluster}: ", name) for cluster in headers for name in self._names]
        cells = self._table.add(*headers, width=11 if width == 1 else 13)
        self._table.band(quantity, cells)
        return cells

    def _repeat(
        self,
        columns: Cells,
        cluster: int | None,
        formula: str,
        style: Style,
        *,
        first: int = 1,
        array: bool = False,
        when: str | None = None,
    ) -> None:
        """Fill from step `first`, for which the formula is written, to the last step."""
        d, cells = self.plan.d, self.at(columns, first, cluster)
        when = self.at(self.usable, first).down if when is None else when
        tile = cells.area.shape if array else UNTHREADED
        further = self.count - first
        if d == 1:
            cells.to(cells.moved(further)).fill(formula, style, when=when, array=tile)
            return
        for rows in range(0, further * d + 1, d):
            moved = shift(formula, rows, 0)
            cells.moved(rows).fill(moved, style, when=shift(when, rows, 0), array=tile)

    def _scores(self, step: int) -> list[str]:
        def curve(j: int) -> Curve:
            quantities = (self.log_peaks, self.means, self.inverses or self.sds)
            log_peak, mean, spread = (self.at(columns, step, j).moving for columns in quantities)
            return Curve(log_peak, mean, spread, self.plan.d)

        return [curve(j).scores(self.pages.x) for j in range(self.plan.k)]

    def _fill_start(self) -> None:
        start, typed, even = self.start, self.start.typed, self.start.even
        usable = self.at(self.usable, 0).fill(
            f"IF({self.pages.has_data},1,0)", theme.ASIDE, when=""
        )

        def fill(cells: Cells, if_typed: str, if_even: Cells | None, style: Style) -> None:
            chosen = f"IF({start.is_typed},{if_typed},{if_even.each})" if if_even else if_typed
            cells.fill(chosen, style, when=str(usable))

        for j in range(self.plan.k):
            weight = f"{typed.weights[j]}/SUM({typed.weights})"
            fill(
                self.at(self.weights, 0, j), weight, even.weights[j] if even else None, theme.SHARE
            )
            mean, style = typed.means[j].each, self.plan.fitted_style()
            fill(self.at(self.means, 0, j), mean, even.means[j] if even else None, style)
            spread, style = typed.spread(j).each, typed.spread_style
            fill(self.at(self.spreads, 0, j), spread, even.spread(j) if even else None, style)

    def _fill_update(self, j: int) -> None:
        """The M step. Each of its three sums holds the E step inside it."""
        plan, x = self.plan, self.pages.x
        share = em_formulas.shares(self._scores(0), j, self.pages.times)
        size, mean = self.at(self.sizes, 1, j).moving, self.at(self.means, 1, j).moving
        if plan.d == 1:
            new_mean = f"SUM({share}*{x})/{size}"
            variance = f"SUM({share}*({x}-{mean})^2)/{size}"
        else:
            new_mean = f"MMULT(TRANSPOSE({share}),{x})/{size}"
            variance = f"MMULT(TRANSPOSE({share}*({x}-{mean})),{x}-{mean})/{size}"
        before, style = self.at(self.usable, 0).down, theme.working(theme.number("#,##0.000"))
        self._repeat(self.sizes, j, f"SUM({share})", style, array=True, when=before)
        self._repeat(self.means, j, new_mean, plan.fitted_style(), array=True)
        self._repeat(self.variances, j, variance, theme.working(plan.fitted_style(2)), array=True)

        own = self.at(self.variances, 1, j).moving
        if plan.covariance == "tied":
            terms = (
                f"{self.at(self.weights, 1, i).moving}*{self.at(self.variances, 1, i).moving}"
                for i in range(plan.k)
            )
            own = f"({'+'.join(terms)})"
        floor, shapes = self.start.statistics.floor, self.start.shapes
        spread = self._covariance(own, floor, shapes) if shapes else f"MAX(SQRT({own}),{floor})"
        self._repeat(self.spreads, j, spread, self.start.typed.spread_style, array=plan.d > 1)

    def _covariance(self, scatter: str, floor: Cells, shapes: Shapes) -> str:
        identity, floors = shapes.identity, shapes.floors
        diagonal = f"{scatter}*{identity}"
        if self.plan.covariance == "diag":
            return f"IF({diagonal}>{floors},{diagonal},{floors})"
        if self.plan.covariance == "spherical":
            times, per = (f"*{shapes.units}^2", f"/{shapes.units}^2") if shapes.units else ("", "")
            return f"{identity}{times}*MAX(SUM({diagonal}{per}),SUM({floors}{per}))/{self.plan.d}"
        thin = f"IFERROR(MAX(ABS(MINVERSE({scatter}))*{floor}*TRANSPOSE({floor}))>1,TRUE)"
        return f"{scatter}+{floors}*{thin}"

    def _fill_curve(self, j: int) -> None:
        spread, shapes = self.at(self.spreads, 0, j).moving, self.start.shapes
        peak = em_formulas.log_peak(self.at(self.weights, 0, j).moving, spread, self.plan.d)
        self._repeat(self.log_peaks, j, peak, theme.working(theme.LIKELIHOOD), first=0)
        if self.inverses and shapes:
            inverse, style = f"MINVERSE({spread})", theme.working(theme.number("0.000E+00"))
            self._repeat(self.inverses, j, inverse, style, first=0, array=True)
            ones = "{" + ",".join("1" * self.plan.d) + "}"
            sds = f"SQRT(MMULT({ones},{spread}*{shapes.identity}))"
            self._repeat(self.sds, j, sds, self.plan.fitted_style(), first=0, array=True)

    def _fill_progress(self) -> None:
        sizes = self.at(self.sizes, 1)
        self._repeat(self.usable, None, f"IF(MIN({sizes.down})>0,1,0)", theme.ASIDE, when="")
        self._repeat(self.weights, None, f"{sizes.each}/{self.pages.n}", theme.SHARE)
        total = f"SUM({self.pages.times}*({em_formulas.log_density(self._scores(0))}))"
        self._repeat(self.log_likelihood, None, total, theme.LIKELIHOOD, first=0, array=True)

        def moved(columns: Cells) -> str:
            return f"ABS({self.at(columns, 1).moving}-{self.at(columns, 0).moving})"

        sds = self.at(self.sds, 1).moving
        change = f"MAX({moved(self.weights)},{moved(self.means)}/{sds},{moved(self.sds)}/{sds})"
        self._repeat(self.change, None, change, theme.TINY, array=True)
        d = self.plan.d
        numbers = [None if row % d else float(row // d) for row in range(len(self.numbers))]
        self.numbers.put(numbers, replace(theme.CELL, bold=True, rule=theme.CELL.rule * (d == 1)))
