"""The steps for one column. Each formula serves all the clusters of a step at once."""

from xlgmm.layouts import theme
from xlgmm.layouts.analyst import em_formulas
from xlgmm.layouts.analyst.em_formulas import FAINTEST, CurveFormulas
from xlgmm.layouts.analyst.steps import SUM_STYLE, Steps, Sums
from xlgmm.layouts.analyst.strata_steps import stratum_headers
from xlgmm.layouts.page import Region, ones


class OneColumnSteps(Steps):
    range_sums: Region

    def _add_parameters(self) -> None:
        self.means = self.table.add(self.plan.scale.ending("Mean", " (ln)"))
        self.sds = self.spreads = self.table.add(
            self.plan.scale.ending("Standard deviation", " (ln)")
        )

    def _add_sums(self) -> None:
        self.sums = self.table.add("Shares (size)", "Shares × u", "Shares × u²")

    def _add_workings(self) -> None:
        self.variances = self.table.add("Own variance")
        self.log_peaks = self.table.add("Log peak height")

    def _add_ranges(self) -> None:
        """Within a range, u and u² are replaced by what a cluster's curve expects of them there."""
        pages, table = self.pages, self.table
        self.range_sums = table.add("Shares", "Shares × u", "Shares × u²")
        self._range_part = self.range_sums
        if self.priors:
            self._range_part = self.range_sums.to(table.add(*stratum_headers(pages)))
        table.band("Of the sums, from limits and bins", self._range_part)
        weights, means, sds = (self.at(c, 0).moving for c in (self.weights, self.means, self.sds))
        masses, totals, counts = self._masses(0)
        ends = [f"TRANSPOSE({end})" for end in (pages.range_low, pages.range_high)]
        low, high = (f"_xlfn.NORM.S.DIST(({end}-{means})/{sds},FALSE)" for end in ends)

        def added_up(terms: str) -> str:
            """Over the ranges, each weighted curve's terms as a share of the range's total."""
            if self.priors:
                own = f"MMULT({self.at(self.priors, 0).moving},TRANSPOSE({counts})/({totals}))"
                return f"MMULT({terms}*{own},{pages.range_side}^2)"
            return f"{weights}*MMULT({terms}/({totals}),{counts})"

        own, centre = self.at(self._range_part, 1), self._centre(None)
        size, first, offset = own[:, 0].moving, own[:, 1].moving, f"({means}-{centre})"
        edges = f"(({ends[0]}-{centre})*{low}-({ends[1]}-{centre})*{high})"
        parts = [
            (own[:, 0], added_up(masses)),
            (own[:, 1], f"{offset}*{size}+{sds}*{added_up(f'({low}-{high})')}"),
            (own[:, 2], f"{offset}*{first}+{sds}^2*{size}+{sds}*{added_up(edges)}"),
        ]
        if self.priors:
            by_stratum = f"MMULT({masses},{counts}/TRANSPOSE({totals}))"
            parts.append((own[:, 3:], f"{self.at(self.priors, 0).moving}*{by_stratum}"))
        for cells, formula in parts:
            whole = f"IF({pages.has_ranges},{self._while_moving(cells, formula)},0)"
            self._repeat(cells, whole, SUM_STYLE, when="")

    def _masses(self, step: int) -> tuple[str, str, str]:
        """Each curve's share of each range, with clusters down; each range's weighted total, with
        any strata down; and the ranges' counts, with any strata across."""
        pages = self.pages
        weights, means, sds = (
            self.at(c, step).moving for c in (self.priors or self.weights, self.means, self.sds)
        )
        low, high, side = (
            f"TRANSPOSE({name})" for name in (pages.range_low, pages.range_high, pages.range_side)
        )
        masses = em_formulas.range_mass(low, high, side, means, sds)
        counts = pages.name("range_times_by_stratum") if self.priors else pages.range_times
        return masses, f"MMULT(TRANSPOSE({weights}),{masses})+{FAINTEST}", counts

    def sums_at(self, step: int, cluster: int) -> Sums:
        return Sums(*self.at(self.sums, step, cluster).columns)

    def _densities(self, step: int) -> tuple[str, str]:
        """The weighted densities, with clusters down and x across, and each x's total."""
        parts = (self.at(cells, step).moving for cells in (self.log_peaks, self.means, self.sds))
        log_peaks, means, sds = parts
        x = f"TRANSPOSE({self.pages.in_use(self.pages.x)})"
        each = f"EXP({CurveFormulas(log_peaks, means, sds, 1).scores(x)})"
        if self.priors:  # each row has its stratum's weights, times its count
            own = f"{self.at(self.priors, step).moving}/{self.at(self.weights, step).moving}"
            each += f"*MMULT({own},TRANSPOSE({self.pages.name('members')}))"
        return each, f"MMULT({ones(self.plan.k, ',')},{each})+{FAINTEST}"

    def _fill_live_sums(self) -> None:
        each, total = self._densities(0)
        sums = self.at(self.sums.to(self.stratum_sums) if self.priors else self.sums, 1)
        powers, ranges = self.pages.in_use(self.pages.powers), self.at(self._range_part, 1).moving
        formula = f"MMULT({each}/({total}),{powers})+{ranges}"
        self._repeat(sums, self._while_moving(sums, formula), SUM_STYLE, when="")

    def _log_likelihood(self, step: int) -> str:
        pages, total, (_, totals, counts) = self.pages, self._densities(step)[1], self._masses(step)
        times = f"TRANSPOSE({pages.in_use(pages.exact)})"
        if self.priors:
            total = f"({total})/({times}+({times}=0))"
        ranges = f"SUM(LN({totals})*TRANSPOSE({counts}))"
        return f"SUM(LN({total})*{times})+IF({pages.has_ranges},{ranges},0)"

    def _fill_update(self) -> None:
        plan = self.plan

        def new(columns: Region) -> Region:
            return self.at(columns, 1)

        def change(columns: Region) -> str:
            return f"ABS({new(columns).moving}-{self.at(columns, 0).moving})"

        size, first, second = (column.moving for column in new(self.sums).columns)
        weights, sds, own = (new(c).moving for c in (self.weights, self.sds, self.variances))
        self._repeat(new(self.weights), self.new_weights(f"{size}/SUM({size})"), theme.SHARE)
        self._repeat(new(self.means), f"{self._centre(None)}+{first}/{size}", plan.fitted_style())
        variance = f"{second}/{size}-({first}/{size})^2"
        self._repeat(new(self.variances), variance, theme.working(plan.fitted_style(2)))
        variance = plan.equal_spreads.formula(f"SUM({size}*{own})/SUM({size})", own)
        floor = f"{self.start.statistics.floor}^2"
        sd = f"SQRT(IF({variance}>{floor},{variance},{floor}))"
        self._repeat(new(self.sds), sd, plan.fitted_style())

        peak = em_formulas.log_peak(self.at(self.weights, 0).moving, self.at(self.sds, 0).moving)
        self._repeat(self.at(self.log_peaks, 0), peak, theme.working(theme.LIKELIHOOD))
        curve = f"SQRT({weights})*({change(self.means)}+{change(self.sds)})/{sds}"
        self._repeat(new(self.movement), f"{change(self.weights)}+{curve}", theme.TINY)
