"""The One step sheet: any one EM step, worked out value by value."""

from dataclasses import replace

import numpy as np

from xlgmm.layouts import theme
from xlgmm.layouts.analyst import em_formulas
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.fit import StepParameters
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.scoring_sheet import ScoringSheet
from xlgmm.layouts.analyst.steps import Steps
from xlgmm.layouts.page import UNTHREADED, Page, Region
from xlgmm.sheet.look import Style

ALL_ROWS_UP_TO = 400
FIRST_ROWS = 50


def lay_out(plan: Plan, pages: Pages, data: Data, steps: Steps, sheet: ScoringSheet) -> Region:
    """Returns how far this sheet's result is from that of the Steps sheet."""
    d, k = plan.d, plan.k
    page = pages.add("One step", 24, *[12] * 9, landscape=True)
    page.title("One EM step, value by value")
    page.paragraph(
        "E step: a cluster's score is the log of its weight times its density at x. A value's "
        "share in a cluster is that weighted density over the sum for all clusters. M step: the "
        "shares add up to the cluster's size, and weigh the values in its new mean and variance."
        + " Covariances use products of two columns' offsets in the same way."
        * (d > 1)
    )
    step = page.line("Step to work out", note=f"From 1 to {steps.count}.")
    step.put(1.0, theme.typed()).allow(bounds=(1, steps.count))
    page.guard = f"AND({pages.has_fit},{step}>=1)"
    page.heading("Parameters before the step")
    before = StepParameters(plan, page, data, steps, f"INT({step}-1)", ordered=False)

    page.heading("Parameters after the step")
    after = page.table(k, header_lines=2)
    after.numbered(plan.curve_header)
    columns = [""] if d == 1 else [f" of x{a}" for a in range(1, d + 1)]
    sizes, weights = after.add("Size"), after.add("Weight")
    means = after.add(*(f"Mean{column}" for column in columns))
    variances = after.add(*(f"Own variance{column}" for column in columns))
    gaps = after.add("Gap to the Steps sheet")

    page.heading("The values")
    ranges = _from_ranges(steps, f"INT({step})", means) if steps.range_sums else []
    totals = _value_by_value(plan, page, sheet, before, means, ranges)
    for j, (share, weighted, squared) in enumerate(totals):
        sizes[j].fill(share.each, theme.number("#,##0.000"))
        means[j].fill(f"{weighted.each}/{sizes[j]}", plan.fitted_style())
        variances[j].fill(f"{squared.each}/{sizes[j]}", plan.fitted_style(2))

        def there(cells: Region, down: int = 1, j: int = j) -> str:
            return steps.fetched(cells, f"INT({step})", str(j + 1), str(down))

        differences = [f"ABS({weights[j]}-{there(steps.weights)})"]
        for a in range(d):
            sd, its_mean = there(steps.sds[:, a]), there(steps.means[:, a])
            differences += [
                f"ABS({means[j, a]}-{its_mean})/({sd}+1E-6*ABS({means[j, a]}))",
                f"ABS({variances[j, a]}-{there(steps.variances[:, a], a + 1)})/{sd}^2",
            ]
        gaps[j].fill(f"MAX({','.join(differences)})", theme.TINY)
    weights.fill(f"{sizes.down}/{pages.n}", theme.SHARE)
    return gaps


def _from_ranges(steps: Steps, step: str, new_means: Region) -> list[list[str]]:
    """What limits and bins add to each cluster's three totals, from the Steps sheet."""
    assert steps.range_sums
    centre, found = steps.start.statistics.mean, []
    for j, mean in enumerate(new_means, 1):
        size, first, second = (steps.fetched(c, step, str(j)) for c in steps.range_sums.columns)
        offset = f"({mean}-{centre})"
        squares = f"{second}-2*{offset}*{first}+{offset}^2*{size}"
        found.append([size, f"{centre}*{size}+{first}", squares])
    return found


def _value_by_value(
    plan: Plan,
    page: Page,
    sheet: ScoringSheet,
    before: StepParameters,
    new_means: Region,
    ranges: list[list[str]],
) -> list[tuple[Region, Region, Region]]:
    """The table of values, under its totals. Returns each cluster's three totals."""
    d, clean = plan.d, sheet.clean
    available = len(clean.x)
    shown = available if available <= ALL_ROWS_UP_TO else FIRST_ROWS
    page.row += 1
    leads = ["Total", *[f"The rows after {shown}"] * (shown < available)]
    leads += ["Limits and bins"] * bool(ranges)
    lead = len(leads)
    table = page.table(lead + shown, header_lines=2)
    label = table.add("Row of the data", align="left")
    label[:lead].put(leads, replace(theme.LABEL, bold=True))
    label[lead:].put(np.arange(1.0, shown + 1), theme.LABEL)
    columns = ["x"] if d == 1 else [f"x{a}" for a in range(1, d + 1)]
    times, x = table.add("Times counted")[lead:], table.add(*columns)[lead:]
    times.fill(sheet.exact.down)
    times.highlight(f"{times.each}=0", Style(colour=theme.FAINT))
    wanted = f"N({times.down})>0"
    x.fill(clean.x.each, plan.fitted_style(), when=wanted)
    scores = table.add(*(f"Score {j}" for j in range(1, plan.k + 1)))[lead:]
    for column, curve in zip(scores.columns, before.curves, strict=True):
        column.fill(curve.score(x.down), theme.LIKELIHOOD, when=wanted)
    density = table.add("Log density")[lead:]
    density.fill(em_formulas.log_density_of_cells(scores), theme.LIKELIHOOD, when=wanted)

    totals = []
    for j, mean in enumerate(new_means):
        share = table.add("Share")
        weighted = table.add(*(f"Share × {column}" for column in columns))
        squared = table.add(*(f"Share ×\n({column} - mean)²" for column in columns))
        table.band(f"{plan.curve_header} {j + 1}", share.to(squared))
        own = share[lead:].down
        parts = [
            (share, f"{times.down}*EXP({scores[:, j].down}-{density.down})", theme.SHARE),
            (weighted, f"{own}*{x.each}", plan.fitted_style()),
            (squared, f"{own}*({x.each}-{mean.across})^2", plan.fitted_style(2)),
        ]
        for cells, formula, style in parts:
            entry = UNTHREADED if cells is squared else None
            cells[lead:].fill(formula, style, when=wanted, array=entry)
            cells[0].fill(f"SUM({cells[1:, 0].moving})", replace(style, bold=True), array=entry)
        for (cells, _, style), formula in zip(parts, ranges[j] if ranges else [], strict=False):
            cells[lead - 1].fill(formula, style, array=UNTHREADED)
        totals.append((share[0], weighted[0], squared[0]))
        if shown < available:
            rest, times_of_rest = clean.x[shown:], str(sheet.exact[shown:])
            every, each = str(rest), rest.across
            if plan.is_template:
                count = f"MAX(1,{sheet.rows_in_use}-{shown})"
                every = each = f"({rest.first_rows(count)})"
                times_of_rest = f"({sheet.exact[shown:].first_rows(count)})"
            r = em_formulas.shares(
                [curve.scores(every) for curve in before.curves], j, times_of_rest
            )
            sums = [r, f"{r}*{each}", f"{r}*({each}-{mean.across})^2"]
            for (cells, _, style), term in zip(parts, sums, strict=True):
                cells[1].fill(f"SUM({term})", style, array=(1, 1))
    return totals
