"""The Choice of k sheet: how well other numbers of clusters fit."""

from dataclasses import replace

import numpy as np

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.as_built import staleness_banner
from xlgmm.layouts.analyst.fit import FitSheet, covariance_name, fill_criteria, parameter_count
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan, Snapshot
from xlgmm.layouts.analyst.start import Statistics
from xlgmm.layouts.page import Page, PageTable, Region, number_or_formula
from xlgmm.sheet.look import Axis, Chart, Series

_CHART_HEIGHT = 320
_SCALES = {False: "as measured", True: "log"}


def lay_out(plan: Plan, pages: Pages, statistics: Statistics, fit: FitSheet) -> Region | None:
    """Returns the live BIC of a single cluster, where there is one to compare with."""
    page = pages.add("Choice of k", 8, 12, 13, 16, 12, 13, 13, 13, 24)
    page.title("How many clusters?")
    page.paragraph(
        "More clusters always fit at least as well, so BIC and AIC charge for each parameter. "
        "Lower is better. A difference in BIC above 10 is strong evidence, and one below 2 is "
        "hardly any. AIC charges less, and tends to find clusters that are not there. Fits on the "
        "other scale are converted, so that all can be compared. Tied clusters have equal spreads."
        " ICL is BIC with a further charge for overlap."
        + " These fits leave the groups and known samples out of account."
        * bool(plan.strata)
    )
    if plan.snapshot:
        staleness_banner(page, pages)
        _all_candidates(plan, plan.snapshot, page)
        _size_tests(plan.snapshot, page)
    if not plan.has_cutoffs or plan.population.piles:
        return None

    page.heading("Live: this fit against a single cluster")
    table = page.table(2)
    table.add("k", align="left").put([1.0, float(plan.k)], theme.LABEL)
    table.add("Covariance").show(covariance_name(plan))
    table.add("Scale").show(plan.scale.text(_SCALES[True], _SCALES[False]))
    likelihood, count, bic, aic = _criteria_columns(table)
    n = pages.n
    single = f"-{n}/2*(LN(2*PI()*{statistics.sd}^2*({n}-1)/{n})+1)"
    # Limits and bins leave a single cluster no formula of its own.
    exact = f"AND({pages.has_fit},NOT({pages.has_ranges}))"
    likelihood[0].fill(single, theme.LIKELIHOOD, when=exact)
    likelihood[1].fill(str(fit.log_likelihood), theme.LIKELIHOOD)
    count[0].show(number_or_formula(parameter_count(plan, 1)))
    count[1].fill(str(fit.parameter_count))
    page.guard = f"ISNUMBER({likelihood.down})"
    fill_criteria(likelihood, count, bic, aic, n)
    return bic[0]


def _size_tests(snapshot: Snapshot, page: Page) -> None:
    if not (tests := snapshot.analysis.size_tests):
        return
    page.heading("Bootstrap tests of one curve more")
    page.paragraph(
        "The statistic is twice the gain in log-likelihood. A small p calls for the curve."
    )
    table = page.table(len(tests))
    table.add("k", align="left").put([float(test.k) for test in tests], theme.LABEL)
    table.add("Against").put([test.k + 1.0 for test in tests])
    table.add("Statistic").put([test.statistic for test in tests], theme.number("#,##0.00"))
    table.add("p").put([test.p for test in tests], theme.number("0.000"))


def _criteria_columns(table: PageTable) -> list[Region]:
    return table.add("Log-likelihood", "Parameters", "BIC", "AIC").columns


def _all_candidates(plan: Plan, snapshot: Snapshot, page: Page) -> None:
    chart_row = page.row + 1
    page.leave_room(_CHART_HEIGHT + 30)
    tried = sorted(snapshot.analysis.candidates, key=lambda one: (one.log, one.covariance, one.k))
    k, has_scales = plan.population.k, len({one.log for one in tried}) > 1
    table = page.table(len(tried))
    ks = table.add("k", align="left").put([float(one.k) for one in tried], theme.LABEL)
    table.add("Covariance").put([one.covariance for one in tried])
    table.add("Scale").put([_SCALES[one.log] for one in tried])
    likelihood, count, bic, aic = _criteria_columns(table)
    # A fit that was set aside has no figures, so that it cannot seem the best.
    figures = np.array(
        [(one.log_likelihood, one.bic, one.aic, one.icl) for one in tried], dtype=float
    )
    uses = [
        (one.k, one.covariance, one.log) == (k, plan.covariance, plan.scale.is_on) for one in tried
    ]
    figures[[not (one.usable or used) for one, used in zip(tried, uses, strict=True)]] = np.nan
    figures[~np.isfinite(figures)] = np.nan
    likelihood.put(figures[:, 0], theme.LIKELIHOOD)
    count.put(np.round(figures[:, 2] / 2 + figures[:, 0]))
    bic.to(table.add("ICL")).put(figures[:, 1:], theme.number("#,##0.00"))

    best = min((one for one in tried if one.usable), key=lambda one: one.bic, default=None)
    remarks = []
    for one, used in zip(tried, uses, strict=True):
        parts = ["used here"] * used + ["lowest BIC"] * (one is best)
        remarks.append(", ".join(parts + ["no sound fit"] * (not one.usable)) or None)
    notes = table.add("Note", align="left").put(remarks, replace(theme.WORDS, wrap=False))
    table.body.highlight(f'LEFT({notes.down},4)="used"', theme.CHOSEN)

    def line(name: Region | str, rows: slice, column: Region, index: int) -> Series:
        colour = theme.cluster_colour(index)
        x, y = ks[rows].source, column[rows].source
        caption = name if isinstance(name, str) else name.source
        return Series("scatter", caption, x, y, colour, marker="circle", marker_size=6)

    names = [one.covariance + f", {_SCALES[one.log]}" * has_scales for one in tried]
    if len(set(names)) == 1:
        series = [line(c[0].moved(-1), slice(None), c, i) for i, c in enumerate((bic, aic))]
    else:
        starts = sorted({names.index(name) for name in names})
        series = [
            line(names[first], slice(first, first + names.count(names[first])), bic, index)
            for index, first in enumerate(starts)
        ]
    page.look.charts.append(
        Chart(
            chart_row,
            0,
            "The lowest BIC is best",
            "The information criteria for each number of clusters; the table below has the "
            "figures.",
            Axis("Number of clusters (k)", "0", label_every=1),
            Axis("BIC and AIC" if len(set(names)) == 1 else "BIC", "#,##0"),
            tuple(series),
            page.pixels(),
            _CHART_HEIGHT,
        )
    )
