"""The Fit sheet: the last step's parameters in order of their means, for all other sheets."""

import numpy as np

from xlgmm.layouts import convergence, theme
from xlgmm.layouts.analyst.clusters import Clusters
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.em_formulas import CurveFormulas
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.parameter_tables import ParameterTables, captions, headers, matrix_table
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.start import Start
from xlgmm.layouts.analyst.steps import Steps
from xlgmm.layouts.analyst.strata_weights import StrataWeights
from xlgmm.layouts.analyst.wording import Digits
from xlgmm.layouts.page import Page, Region, number_or_formula
from xlgmm.mixture import Mixture
from xlgmm.mixture.defaults.outliers import FEWEST_FREEDOMS, WILD_CHANCE
from xlgmm.sheet.look import Style

_COLLAPSED = 0.9  # the engine's rule: the floor is this share of the variance in some direction


class StepParameters:
    """The parameters of one step, fetched from the Steps sheet into tables by cluster.

    `step` is a step's number, or a cell that holds one. With `ordered`, clusters are numbered by
    rising mean; otherwise they keep their places.
    """

    def __init__(
        self, plan: Plan, page: Page, data: Data, steps: Steps, step: int | str, ordered: bool
    ) -> None:
        d, k = plan.d, plan.k
        self.tables = tables = ParameterTables(plan, page, data.names)
        self.weights, self.means = tables.weights, tables.means
        self.sds = tables.spreads
        if d > 1:
            self.sds = tables.table.add(*headers(plan, "SD", data.names))
        self.log_peaks = tables.table.add("Log peak height")
        self.places = _order(plan, tables, steps, step) if ordered else tables.numbers

        def fetch(target: Region, columns: Region, place: str, style: Style) -> None:
            for a, column in enumerate(target.columns):
                column.fill(steps.fetched(columns[:, a], step, place), style)

        def fetch_matrix(target: Region, columns: Region, place: Region, style: Style) -> None:
            # Growing ranges over the page's first row and column count the position.
            top, left = page.at(0, target.area.left), page.at(target.area.top, 0)
            down = f"ROWS({left}:{page.local(left.down)})"
            across = f"COLUMNS({top}:{page.local(top.across)})"
            target.fill(steps.fetched(columns, step, str(place), down, across), style)

        place = self.places.down
        fetch(self.weights, steps.weights, place, theme.SHARE)
        fetch(self.means, steps.means, place, plan.fitted_style())
        fetch(self.sds, steps.sds, place, plan.fitted_style())
        fetch(self.log_peaks, steps.log_peaks, place, theme.working(theme.LIKELIHOOD))
        spreads = list(self.sds)
        if steps.inverses:
            page.row += 1
            inverses = matrix_table(page, data.names, captions("Inverse", k))
            spreads = [inverses[j * d : (j + 1) * d] for j in range(k)]
            for j, own in enumerate(self.places):
                fetch_matrix(tables.spread(j), steps.spreads, own, tables.spread_style)
                fetch_matrix(spreads[j], steps.inverses, own, theme.number("0.000E+00"))
        self.curves = [
            CurveFormulas(str(self.log_peaks[j]), str(self.means[j]), str(spreads[j]), d)
            for j in range(k)
        ]


def _order(plan: Plan, tables: ParameterTables, steps: Steps, step: int | str) -> Region:
    """For each rank, the place on the Steps sheet of the cluster that has it."""
    table, number = tables.table, tables.numbers.down
    places = table.add("Its place on Steps")
    means, ranks = table.add("Mean in this place"), table.add("Rank of that mean")
    means.fill(steps.fetched(steps.means[:, 0], step, number), theme.working(plan.fitted_style()))
    earlier_tie = f"({means}={means.down})*({tables.numbers}<{number})"
    ranks.fill(f"1+SUMPRODUCT(({means}<{means.down})+{earlier_tie})", theme.ASIDE)
    return places.fill(f"MATCH({number},{ranks},0)", theme.ASIDE)


class FitSheet:
    def __init__(self, plan: Plan, pages: Pages, data: Data, steps: Steps) -> None:
        page = pages.add("Fit", 30, *[13] * (2 * plan.d + 5), landscape=True)
        page.title("The fitted mixture")
        self.step = steps.count if plan.schedule.refits else 0
        page.paragraph(
            f"These are the parameters of step {self.step}, with the clusters numbered by rising "
            "mean. The other sheets take them from here."
        )
        peaks = steps.at(steps.log_peaks, self.step)
        found = f"AND({pages.has_data},COUNT({peaks})={plan.k})"
        pages.define(pages.has_fit, page.line("There is a fit").fill(found, when=""))
        self.log_likelihood = self.whole_likelihood = page.line("Log-likelihood (LL)")
        piles = len(plan.population.piles)
        if piles:
            self.log_likelihood = page.line("Log-likelihood of the curves")
        last = steps.of_step(steps.log_likelihood, self.step)
        self.log_likelihood.fill(str(last), theme.LIKELIHOOD)
        count = parameter_count(plan, plan.k) + f"+{piles}" * bool(piles)
        if plan.snapshot and plan.strata:
            count = str(plan.snapshot.analysis.fitted.parameter_count)
        self.parameter_count = page.line("Free parameters (p)").show(number_or_formula(count))
        self.bic, self.aic = page.line("BIC = -2 LL + p ln n"), page.line("AIC = -2 LL + 2 p")
        pages.publish(gmm_shape=page.line("Covariance").show(covariance_name(plan)))
        self.names = page.line("Columns fitted", plan.d)
        for cell, name in zip(self.names.columns, data.names, strict=True):
            cell.show(name)
        pages.publish(gmm_column_names=self.names)
        if not plan.has_cutoffs:
            pages.publish(gmm_cutoffs=page.line("Cutoff").put("none"))
        page.row += 1

        found_at = StepParameters(plan, page, data, steps, self.step, True)
        self.weights, self.means, self.sds = found_at.weights, found_at.means, found_at.sds
        self.curves, self.peaks = found_at.curves, found_at.log_peaks
        self.strata, self.weights_of_all_rows = None, self.weights
        if steps.priors:
            priors = steps.by_cluster(steps.priors, self.step)
            self.strata = StrataWeights(plan, pages, page, priors, found_at.places)
            self.weights_of_all_rows = found_at.tables.table.add("Weight, with known samples")
            for cell, own in zip(self.weights_of_all_rows, self.strata.curves.columns, strict=True):
                cell.fill(f"SUMPRODUCT({self.strata.parts[:, 0]},{own})/{pages.n}", theme.SHARE)
        curves = [self.weights, self.means, self.sds]
        self.clusters = whole = Clusters(plan, pages, page, curves, self.strata)
        if self.strata:
            self.strata.add_ratios(whole.weights)
        if piles:
            total = f"{self.log_likelihood}{whole.piled_likelihood}"
            self.whole_likelihood.fill(total, theme.LIKELIHOOD)
            pages.publish(
                gmm_curves=self.weights.to(self.sds), gmm_curves_loglik=self.log_likelihood
            )
        fill_criteria(self.whole_likelihood, self.parameter_count, self.bic, self.aic, whole.n)
        pages.publish(gmm_weights=whole.weights, gmm_means=whole.means, gmm_sds=whole.sds)
        pages.publish(gmm_loglik=self.whole_likelihood)
        page.row += 1
        self.reaches = (
            self._reaches(plan, pages, page, steps.start) if plan.heeds_outliers else None
        )
        self.collapsed = page.line("Clusters with no spread", note="They are at the least allowed.")
        self.collapsed.fill(self._count_collapsed(steps.start))
        pages.publish(gmm_collapsed=self.collapsed)
        self.reach = page.line("Farthest cluster", note="From the data's mean, in its deviations.")
        farthest = f"MAX(ABS({self.means}-{steps.start.statistics.mean})/{self.sds})"
        self.reach.fill(farthest, theme.working(theme.SHARE), array=(1, 1))
        self.noise = page.line("Rounding noise", note="A step may move the fit this much for ever.")
        noise = convergence.rounding_noise_formula(f"MAX(ABS({self.means})/{self.sds})")
        self.noise.fill(noise, theme.working(theme.TINY), array=(1, 1))
        if plan.d == 1:
            page.heading("For numbers in sentences")
            self.digits = Digits(plan, page, f"SUMPRODUCT({self.weights},{self.sds})")
        else:
            page.row += 1
            self.correlations = matrix_table(page, data.names, captions("Correlations", plan.k))
            for j, sds in enumerate(self.sds):
                self.correlations[j * plan.d : (j + 1) * plan.d].fill(
                    f"{found_at.tables.spread(j)}/{sds}/TRANSPOSE({sds})",
                    theme.number("0.000"),
                    array=(plan.d, plan.d),
                )
            pages.publish(gmm_covariances=found_at.tables.spreads)

    def _reaches(self, plan: Plan, pages: Pages, page: Page, start: Start) -> Region:
        """A row with how many deviations each curve reaches, by the engine's rule."""
        limit = page.line("Chi-square of an outlier")
        limit.fill(f"_xlfn.CHISQ.INV.RT({WILD_CHANCE}/{pages.n},{plan.d})", theme.ASIDE)
        reaches = page.line("Each curve's reach", plan.k, "In deviations. Beyond all lie outliers.")
        for j, cell in enumerate(reaches.columns):
            freedoms = f"MAX({self.weights[j]}*{pages.n}-{plan.d},{FEWEST_FREEDOMS})"
            reach = f"SQRT({freedoms}*(EXP({limit}/{freedoms})-1))"
            typed = start.screen and start.screen.reaches[j]
            cell.fill(
                f"MAX({typed},{reach})" if typed else reach, theme.working(theme.number("0.0"))
            )
        pages.publish(gmm_reaches=reaches)
        return reaches

    def _count_collapsed(self, start: Start) -> str:
        if not start.shapes:
            return f"SUMPRODUCT(--(({start.statistics.floor}/{self.sds})^2>={_COLLAPSED}))"
        shares = (f"SUMPRODUCT({curve.spread},{start.shapes.floors})" for curve in self.curves)
        return "+".join(f"N({share}>={_COLLAPSED})" for share in shares)


def parameter_count(plan: Plan, k: int) -> str:
    """A formula for those of k curves with one set of weights."""
    curves = np.full(k, 1 / k), np.zeros((k, plan.d)), np.tile(np.eye(plan.d), (k, 1, 1))
    own = "full" if plan.equal_spreads.is_on else plan.covariance
    return plan.equal_spreads.formula(
        *(Mixture(*curves, name).parameter_count for name in ("tied", own))
    )


def covariance_name(plan: Plan) -> str:
    return plan.equal_spreads.text("tied", "full" if plan.equal_spreads.is_on else plan.covariance)


def fill_criteria(log_likelihood: Region, count: Region, bic: Region, aic: Region, n: str) -> None:
    style = theme.number("#,##0.00")
    bic.fill(f"-2*{log_likelihood.down}+{count.down}*LN({n})", style)
    aic.fill(f"-2*{log_likelihood.down}+2*{count.down}", style)
