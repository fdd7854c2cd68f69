"""The New values sheet: type a value and see its probabilities. The fit does not change."""

from dataclasses import replace

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.fit import Fit
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.scoring import Calling, ScoredRows
from xlgmm.layouts.user_columns import header_width
from xlgmm.mixture import ANOMALY_RATE

ROWS = 100


def lay_out(plan: Plan, pages: Pages, data: Data, fit: Fit, calling: Calling | None) -> None:
    value_width = max(map(header_width, plan.rows.names))
    page = pages.add("New values", theme.INPUT_TAB, 24, *[value_width] * plan.d)
    page.title("New values")
    introduction = page.at(page.row, 0)
    page.row += 1
    rate = page.line("Anomaly rate", note="At most this share of ordinary values is flagged.")
    rate.put(ANOMALY_RATE, theme.typed()).allow(bounds=(1e-12, 0.5))
    edge = f"_xlfn.CHISQ.INV.RT({rate},{plan.d})" if plan.d > 1 else f"_xlfn.NORM.S.INV({rate}/2)^2"
    lowest_peak = f"MIN({','.join(curve.log_peak for curve in fit.curves)})"
    threshold = page.line("Lowest usual log density").fill(
        f"{lowest_peak}-{edge}/2", theme.LIKELIHOOD
    )
    page.row += 1

    table = page.table(ROWS, header_lines=2)
    table.add("Label (optional)", align="left").put(None, theme.typed(theme.LABEL))
    values = table.add(*data.names).put(None, theme.typed())
    scored = ScoredRows(plan, table, values, None, flags=True)
    scored.fill(fit.curves, pages.has_fit, pages.grey, calling)
    assert scored.anomaly
    density = scored.log_density.down
    unscored = f'IF(AND({pages.has_fit},COUNTA({values.down})>0),"not usable","")'
    flag = f'IF(ISNUMBER({density}),IF({density}<{threshold},"anomaly",""),{unscored})'
    scored.anomaly.fill(flag, when="").highlight(f'{scored.anomaly.each}<>""', theme.BAD)

    introduction.put(
        "Type or paste into the yellow cells. These values are scored; they do not change the fit.",
        replace(theme.NOTE, wrap=False),
    )
    pages.publish(gmm_new=values, gmm_anomaly_rate=rate)
    page.look.frozen = (table.header_row + 1, 0)
    page.look.landscape = table.body.width > 12
