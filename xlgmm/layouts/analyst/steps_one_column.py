"""The steps for one column. Each formula serves all the clusters of a step at once."""

from xlgmm.layouts import theme
from xlgmm.layouts.analyst import em_formulas
from xlgmm.layouts.analyst.em_formulas import FAINTEST, Curve
from xlgmm.layouts.analyst.steps import SUM_STYLE, Steps, Sums
from xlgmm.layouts.page import Cells, ones


class OneColumnSteps(Steps):
    range_sums: Cells

    def _add_parameters(self) -> None:
        scale = " (ln)" * self.plan.log
        self.means = self.table.add("Mean" + scale)
        self.sds = self.spreads = self.table.add("Standard deviation" + scale)

    def _add_sums(self) -> None:
        self.sums = self.table.add("Shares (size)", "Shares × u", "Shares × u²")

    def _add_workings(self) -> None:
        self.variances = self.table.add("Own variance")
        self.log_peaks = self.table.add("Log peak height")

    def _add_ranges(self) -> None:
        """Within a range, u and u² are replaced by what a cluster's curve expects of them there."""
        pages, table = self.pages, self.table
        self.range_sums = table.add("Shares", "Shares × u", "Shares × u²")
        table.band("Of the sums, from limits and bins", self.range_sums)
        weights, means, sds = (self.at(c, 0).moving for c in (self.weights, self.means, self.sds))
        each, total = self._masses(0)
        ends = [f"TRANSPOSE({end})" for end in (pages.range_low, pages.range_high)]
        low, high = (f"_xlfn.NORM.S.DIST(({end}-{means})/{sds},FALSE)" for end in ends)

        def added_up(terms: str) -> str:
            return f"MMULT({terms}/({total}),{pages.range_times})"

        columns, centre = self.at(self.range_sums, 1).columns, self._centre(None)
        size, first, offset = columns[0].moving, columns[1].moving, f"({means}-{centre})"
        edges = f"(({ends[0]}-{centre})*{low}-({ends[1]}-{centre})*{high})"
        formulas = [
            added_up(each),
            f"{offset}*{size}+{sds}*{weights}*{added_up(f'({low}-{high})')}",
            f"{offset}*{first}+{sds}^2*{size}+{sds}*{weights}*{added_up(edges)}",
        ]
        for cells, formula in zip(columns, formulas, strict=True):
            whole = f"IF({pages.has_ranges},{self._while_moving(cells, formula)},0)"
            self._repeat(cells, whole, SUM_STYLE, when="")

    def _masses(self, step: int) -> tuple[str, str]:
        """Each weighted curve's share of each range, with clusters down, and each range's total."""
        pages = self.pages
        weights, means, sds = (
            self.at(c, step).moving for c in (self.weights, self.means, self.sds)
        )
        low, high, side = (
            f"TRANSPOSE({name})" for name in (pages.range_low, pages.range_high, pages.range_side)
        )
        each = f"{weights}*{em_formulas.range_mass(low, high, side, means, sds)}"
        return each, f"MMULT({ones(self.plan.k, ',')},{each})+{FAINTEST}"

    def sums_at(self, step: int, cluster: int) -> Sums:
        return Sums(*self.at(self.sums, step, cluster).columns)

    def _densities(self, step: int) -> tuple[str, str]:
        """The weighted densities, with clusters down and x across, and each x's total."""
        parts = (self.at(cells, step).moving for cells in (self.log_peaks, self.means, self.sds))
        log_peaks, means, sds = parts
        each = f"EXP({Curve(log_peaks, means, sds, 1).scores(f'TRANSPOSE({self.pages.x})')})"
        return each, f"MMULT({ones(self.plan.k, ',')},{each})+{FAINTEST}"

    def _fill_live_sums(self) -> None:
        (each, total), sums = self._densities(0), self.at(self.sums, 1)
        formula = (
            f"MMULT({each}/({total}),{self.pages.powers})+{self.at(self.range_sums, 1).moving}"
        )
        self._repeat(sums, self._while_moving(sums, formula), SUM_STYLE, when="")

    def _log_likelihood(self, step: int) -> str:
        pages = self.pages
        exact = f"SUM(LN({self._densities(step)[1]})*TRANSPOSE({pages.exact}))"
        ranges = f"SUM(LN({self._masses(step)[1]})*TRANSPOSE({pages.range_times}))"
        return f"{exact}+IF({pages.has_ranges},{ranges},0)"

    def _fill_update(self) -> None:
        plan = self.plan

        def new(columns: Cells) -> Cells:
            return self.at(columns, 1)

        def change(columns: Cells) -> str:
            return f"ABS({new(columns).moving}-{self.at(columns, 0).moving})"

        size, first, second = (column.moving for column in new(self.sums).columns)
        weights, sds, own = (new(c).moving for c in (self.weights, self.sds, self.variances))
        self._repeat(new(self.weights), f"{size}/SUM({size})", theme.SHARE)
        self._repeat(new(self.means), f"{self._centre(None)}+{first}/{size}", plan.fitted_style())
        variance = f"{second}/{size}-({first}/{size})^2"
        self._repeat(new(self.variances), variance, theme.working(plan.fitted_style(2)))
        variance = f"SUM({weights}*{own})" if plan.covariance == "tied" else own
        floor = f"{self.start.statistics.floor}^2"
        sd = f"SQRT(IF({variance}>{floor},{variance},{floor}))"
        self._repeat(new(self.sds), sd, plan.fitted_style())

        peak = em_formulas.log_peak(self.at(self.weights, 0).moving, self.at(self.sds, 0).moving)
        self._repeat(self.at(self.log_peaks, 0), peak, theme.working(theme.LIKELIHOOD))
        curve = f"SQRT({weights})*({change(self.means)}+{change(self.sds)})/{sds}"
        self._repeat(new(self.movement), f"{change(self.weights)}+{curve}", theme.TINY)
