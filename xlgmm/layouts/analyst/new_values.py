"""The New values sheet: type a value and see its probabilities. The fit does not change."""

from dataclasses import replace

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.clean_values import CleanValues
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import SPARE_RANGES, Plan
from xlgmm.layouts.analyst.result_columns import ResultColumns
from xlgmm.layouts.analyst.scoring import Calling, Scoring
from xlgmm.layouts.analyst.start import Start
from xlgmm.layouts.user_columns import header_width
from xlgmm.mixture import ANOMALY_RATE

ROWS, ROWS_FOR_A_GROUP = 100, 15


def lay_out(
    plan: Plan, pages: Pages, data: Data, start: Start, fit: FitSheet, calling: Calling | None
) -> None:
    value_width = max(map(header_width, plan.rows.names))
    page = pages.add("New values", 24, *[value_width] * plan.d, landscape=plan.d + plan.k > 5)
    page.title("New values")
    page.at(page.row, 0).put(
        "Type or paste into the yellow cells. These values are scored; they do not change the fit."
        + " They take the overall weights." * bool(plan.rows.groups),
        replace(theme.NOTE, wrap=False),
    )
    page.row += 1
    rate = page.line("Anomaly rate", note="At most this share of ordinary values is flagged.")
    rate.put(ANOMALY_RATE, theme.typed()).allow(bounds=(1e-12, 0.5))
    edge = f"_xlfn.CHISQ.INV.RT({rate},{plan.d})" if plan.d > 1 else f"_xlfn.NORM.S.INV({rate}/2)^2"
    threshold = page.line("Lowest usual log density")
    threshold.fill(
        f"MIN({fit.peaks})+LN({fit.clusters.share_of_curves})-{edge}/2", theme.LIKELIHOOD
    )
    page.row += 1

    table = page.table(ROWS_FOR_A_GROUP if pages.group else ROWS, header_lines=2)
    table.add("Label (optional)", align="left").put(None, theme.typed(theme.LABEL))
    values = table.add(*data.names).put(None, theme.typed())
    results = ResultColumns(plan, pages.names, table)
    anomaly = table.add("Anomaly", width=11)
    pages.printed_columns["New values"] = table.next_column
    table.add("Workings:", width=11)
    ranges = "Among the new values", SPARE_RANGES
    ready = page.at(rate.area.top + 1, table.next_column - 1)
    clean = CleanValues(plan, pages, table, start, values.columns, ranges, str(ready))
    ready.fill(f"AND({pages.has_calls},COUNT({clean.entered})>=0)", theme.ASIDE, when="")
    ready.moved(-1).put("Ready", theme.ASIDE)
    scoring = Scoring(
        plan, pages, clean, fit, calling, clean.kept(start.heeds_outliers), str(ready)
    )
    results.fill(scoring)

    typed = ",".join(column.beside(anomaly) for column in values.columns)
    unscored = f'IF(AND({ready},COUNTA({typed})>0),"not usable","")'
    tests = [f"{results.own(scoring.log_density)}<{threshold}"]
    tests += [f"{results.own(column)}=0" for column in (clean.slot, clean.pile) if column]
    is_far = f",{results.own(scoring.kept)}=0"
    low = f'IF(OR(AND({",".join(tests)}){is_far}),"anomaly","")'
    flag = f"IF(ISNUMBER({results.own(scoring.cluster)}),{low},{unscored})"
    anomaly.fill(flag, when="").highlight(f'{anomaly.each}<>""', theme.BAD)
    pages.publish(gmm_new=values, gmm_anomaly_rate=rate)
    pages.freeze_above(values)
