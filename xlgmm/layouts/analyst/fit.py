"""The Fit sheet: the last step's parameters in order of their means, for all other sheets."""

import numpy as np

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.em_formulas import Curve
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.parameter_tables import ParameterTables, captions, headers, matrix_table
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.steps import Steps
from xlgmm.layouts.page import Cells, Page, number_at
from xlgmm.mixture import Mixture
from xlgmm.sheet.look import Style


class StepParameters:
    """The parameters of one step, fetched from the Steps sheet into tables by cluster.

    `row` is a formula for the step's first row within the table of steps. With `ordered`,
    clusters are numbered by rising mean; otherwise they keep their places.
    """

    def __init__(
        self, plan: Plan, page: Page, data: Data, steps: Steps, row: str, ordered: bool
    ) -> None:
        d, k = plan.d, plan.k
        self.tables = tables = ParameterTables(plan, page, data.names)
        self.weights, self.means = tables.weights, tables.means
        self.sds = tables.spreads
        if d > 1:
            self.sds = tables.table.add(*headers(plan, "SD", data.names))
        log_peaks = tables.table.add("Log peak height")
        self.places = tables.numbers
        if ordered:
            self.places = _order(plan, tables, steps, row)

        def fetch(target: Cells, columns: Cells, place: str, style: Style) -> None:
            down, across = row, place
            if target.width > 1:
                # Growing ranges over the page's first row and column count the position.
                top, left = page.at(0, target.area.left), page.at(target.area.top, 0)
                across = f"({place}-1)*{d}+COLUMNS({top}:{page.local(top.across)})"
                if columns in (steps.covariances, steps.inverses):
                    down = f"{row}-1+ROWS({left}:{page.local(left.down)})"
            target.fill(number_at(columns, down, across), style)

        place = self.places.down
        fetch(self.weights, steps.weights, place, theme.SHARE)
        fetch(self.means, steps.means, place, plan.fitted_style())
        fetch(self.sds, steps.sds, place, plan.fitted_style())
        fetch(log_peaks, steps.log_peaks, place, theme.working(theme.LIKELIHOOD))
        spreads = list(self.sds)
        if steps.covariances and steps.inverses:
            page.row += 1
            inverses = matrix_table(page, data.names, captions("Inverse", k))
            spreads = [inverses[j * d : (j + 1) * d] for j in range(k)]
            for j, own in enumerate(self.places):
                fetch(tables.spread(j), steps.covariances, str(own), tables.spread_style)
                fetch(spreads[j], steps.inverses, str(own), theme.number("0.000E+00"))
        self.curves = [
            Curve(str(log_peaks[j]), str(self.means[j]), str(spreads[j]), d) for j in range(k)
        ]


def _order(plan: Plan, tables: ParameterTables, steps: Steps, row: str) -> Cells:
    """For each rank, the place on the Steps sheet of the cluster that has it."""
    table, number = tables.table, tables.numbers.down
    places = table.add("Its place on Steps")
    means, ranks = table.add("Mean in this place"), table.add("Rank of that mean")
    column = f"({number}-1)*{plan.d}+1" if plan.d > 1 else number
    means.fill(number_at(steps.means, row, column), theme.working(plan.fitted_style()))
    earlier_tie = f"({means}={means.down})*({tables.numbers}<{number})"
    ranks.fill(f"1+SUMPRODUCT(({means}<{means.down})+{earlier_tie})", theme.ASIDE)
    return places.fill(f"MATCH({number},{ranks},0)", theme.ASIDE)


class Fit:
    def __init__(self, plan: Plan, pages: Pages, data: Data, steps: Steps) -> None:
        page = pages.add("Fit", theme.WORKING_TAB, 30, *[13] * (2 * plan.d + 5))
        page.look.landscape = True
        page.title("The fitted mixture")
        self.step = steps.count if plan.schedule.refits else 0
        page.paragraph(
            f"These are the parameters of step {self.step}, with the clusters numbered by rising "
            "mean. The other sheets take them from here."
        )
        # LibreOffice passes no change on through an array formula that it has not yet calculated.
        # Through has_data, every edit reaches the cells that has_fit guards all the same.
        found = f"AND({pages.has_data},ISNUMBER({steps.at(steps.log_likelihood, steps.count)}))"
        pages.define(pages.has_fit, page.line("There is a fit").fill(found, when=""))
        self.log_likelihood = page.line("Log-likelihood (LL)")
        self.log_likelihood.fill(str(steps.at(steps.log_likelihood, self.step)), theme.LIKELIHOOD)
        self.parameter_count = page.line("Free parameters (p)").put(parameter_count(plan, plan.k))
        self.bic, self.aic = page.line("BIC = -2 LL + p ln n"), page.line("AIC = -2 LL + 2 p")
        fill_criteria(self.log_likelihood, self.parameter_count, self.bic, self.aic, pages.n)
        pages.publish(gmm_shape=page.line("Covariance").put(plan.covariance))
        if not plan.has_cutoffs:
            pages.publish(gmm_cutoffs=page.line("Cutoff").put("none"))
        page.row += 1

        row = f"ROWS({steps.numbers})" + (f"-{plan.d - 1}" if plan.d > 1 else "")
        self.parameters = found_at = StepParameters(
            plan, page, data, steps, row if self.step else "1", ordered=True
        )
        self.weights, self.means, self.sds = found_at.weights, found_at.means, found_at.sds
        self.curves = found_at.curves
        pages.publish(gmm_weights=self.weights, gmm_means=self.means, gmm_sds=self.sds)
        pages.publish(gmm_loglik=self.log_likelihood)
        page.row += 1
        if plan.d == 1:
            self.typical_sd = page.line("Typical deviation", note="Sets the digits in sentences.")
            self.typical_sd.fill(f"SUMPRODUCT({self.weights},{self.sds})", plan.fitted_style())
        else:
            self.correlations = matrix_table(page, data.names, captions("Correlations", plan.k))
            for j, sds in enumerate(self.sds):
                self.correlations[j * plan.d : (j + 1) * plan.d].fill(
                    f"{found_at.tables.spread(j)}/{sds}/TRANSPOSE({sds})",
                    theme.number("0.000"),
                    array=(plan.d, plan.d),
                )
            pages.publish(gmm_covariances=found_at.tables.spreads)


def parameter_count(plan: Plan, k: int) -> int:
    shape = np.tile(np.eye(plan.d), (k, 1, 1))
    return Mixture(np.full(k, 1 / k), np.zeros((k, plan.d)), shape, plan.covariance).parameter_count


def fill_criteria(log_likelihood: Cells, count: Cells, bic: Cells, aic: Cells, n: str) -> None:
    style = theme.number("#,##0.00")
    bic.fill(f"-2*{log_likelihood.down}+{count.down}*LN({n})", style)
    aic.fill(f"-2*{log_likelihood.down}+2*{count.down}", style)
