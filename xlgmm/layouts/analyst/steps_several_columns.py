"""The steps for several columns, with a set of matrix formulas for each cluster."""

from xlgmm.layouts import theme
from xlgmm.layouts.analyst import em_formulas
from xlgmm.layouts.analyst.em_formulas import CurveFormulas
from xlgmm.layouts.analyst.start import Shapes
from xlgmm.layouts.analyst.steps import SUM_STYLE, Steps, Sums
from xlgmm.layouts.page import Region, ones, words


class SeveralColumnSteps(Steps):
    inverses: Region

    def _add_for_each_column(self, quantity: str) -> Region:
        return self.table.add(*(words(f"{quantity}: ", name) for name in self.names))

    def _add_parameters(self) -> None:
        self.means = self._add_for_each_column("Mean")
        self.sds = self._add_for_each_column("SD")
        self.spreads = self._add_for_each_column("Covariances")

    def _add_sums(self) -> None:
        products = (f"Shares × u{a}" for a in range(1, self.plan.d + 1))
        self.sums = self.table.add("Shares (size)", *products)

    def _add_workings(self) -> None:
        self.variances = self._add_for_each_column("Own covariances")
        self.inverses = self._add_for_each_column("Inverse")
        self.log_peaks = self.table.add("Log peak height")

    def sums_at(self, step: int, cluster: int) -> Sums:
        sums = self.at(self.sums, step, cluster)
        return Sums(sums[0, 0], sums[0, 1:], sums[1:, 1:])

    def _scores(self, step: int) -> list[str]:
        def curve(j: int) -> CurveFormulas:
            quantities = (self.log_peaks, self.means, self.inverses)
            log_peak, mean, inverse = (self.at(cells, step, j).moving for cells in quantities)
            return CurveFormulas(log_peak, mean, inverse, self.plan.d)

        return [curve(j).scores(self.pages.x) for j in range(self.plan.k)]

    def _fill_live_sums(self) -> None:
        powers = self.pages.powers
        for j in range(self.plan.k):
            share = em_formulas.shares(self._scores(0), j, self.pages.times)
            sums, formula = self.at(self.sums, 1, j), f"MMULT(TRANSPOSE({share}*{powers}),{powers})"
            self._repeat(sums, self._while_moving(sums, formula), SUM_STYLE, when="")

    def _log_likelihood(self, step: int) -> str:
        return f"SUM({self.pages.times}*LN({em_formulas.mixture_density(self._scores(step))}))"

    def _fill_update(self) -> None:
        assert self.start.shapes
        for j in range(self.plan.k):
            self._fill_parameters(j, self.start.shapes)
            self._fill_curve(j, self.start.shapes)
            self._fill_movement(j)

    def _fill_parameters(self, j: int, shapes: Shapes) -> None:
        plan, clusters = self.plan, range(self.plan.k)
        size, first, second = (cells.moving for cells in self.sums_at(1, j))
        total = ",".join(self.sums_at(1, i).size.moving for i in clusters)
        self._repeat(
            self.at(self.weights, 1, j), self.new_weights(f"{size}/SUM({total})", j), theme.SHARE
        )
        mean = f"{self._centre(j)}+{first}/{size}"
        self._repeat(self.at(self.means, 1, j), mean, plan.fitted_style())
        own = f"{second}/{size}-TRANSPOSE({first}/{size})*{first}/{size}"
        self._repeat(self.at(self.variances, 1, j), own, theme.working(plan.fitted_style(2)))
        own = self.at(self.variances, 1, j).moving
        if plan.covariance == "tied":
            terms = (
                f"{self.sums_at(1, i).size.moving}*{self.at(self.variances, 1, i).moving}"
                for i in clusters
            )
            own = f"(({'+'.join(terms)})/SUM({total}))"
        style = self.start.typed.spread_style
        self._repeat(self.at(self.spreads, 1, j), self._covariance(own, shapes), style)

    def _covariance(self, own: str, shapes: Shapes) -> str:
        identity, floors, floor = shapes.identity, shapes.floors, self.start.statistics.floor
        diagonal = f"{own}*{identity}"
        if self.plan.covariance == "diag":
            return f"IF({diagonal}>{floors},{diagonal},{floors})"
        if self.plan.covariance == "spherical":
            times, per = (f"*{shapes.units}^2", f"/{shapes.units}^2") if shapes.units else ("", "")
            return f"{identity}{times}*MAX(SUM({diagonal}{per}),SUM({floors}{per}))/{self.plan.d}"
        thin = f"IFERROR(MAX(ABS(MINVERSE({own}))*{floor}*TRANSPOSE({floor}))>1,TRUE)"
        return f"{own}+{floors}*{thin}"

    def _fill_curve(self, j: int, shapes: Shapes) -> None:
        quantities = (self.weights, self.sds, self.spreads)
        weight, sds, spread = (self.at(cells, 0, j).moving for cells in quantities)
        diagonal = f"MMULT({ones(self.plan.d, ',')},{spread}*{shapes.identity})"
        self._repeat(self.at(self.sds, 0, j), f"SQRT({diagonal})", self.plan.fitted_style())
        style = theme.working(theme.number("0.000E+00"))
        self._repeat(self.at(self.inverses, 0, j), f"MINVERSE({spread})", style)
        peak = em_formulas.log_peak(weight, sds, spread, self.plan.d)
        self._repeat(self.at(self.log_peaks, 0, j), peak, theme.working(theme.LIKELIHOOD))

    def _fill_movement(self, j: int) -> None:
        def change(columns: Region) -> str:
            return f"ABS({self.at(columns, 1, j).moving}-{self.at(columns, 0, j).moving})"

        weight, sds = (self.at(cells, 1, j).moving for cells in (self.weights, self.sds))
        mean, spread = f"MAX({change(self.means)}/{sds})", change(self.spreads)
        curve = f"SQRT({weight})*({mean}+MAX({spread}/{sds}/TRANSPOSE({sds}))/2)"
        self._repeat(self.at(self.movement, 1, j), f"{change(self.weights)}+{curve}", theme.TINY)
