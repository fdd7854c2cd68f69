"""The histogram with its curves and cutoffs, and the cells behind it.

A chart's own axis limits cannot be formulas, and Excel's automatic ones often start at 0. So the
chart is a fixed number of thin slices, and formulas choose the range that they cover.
"""

import numpy as np

from xlgmm.layouts import theme
from xlgmm.layouts.analyst import bins
from xlgmm.layouts.analyst.cutoffs import Cutoffs
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.start import Statistics
from xlgmm.layouts.page import UNTHREADED, Page, Region, number_at, words
from xlgmm.sheet.look import Axis, Chart, Series

_INTERVALS = 12
_ROUND_STEPS = [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 15]


def lay_out(
    plan: Plan,
    pages: Pages,
    page: Page,
    statistics: Statistics,
    fit: FitSheet,
    cutoffs: Cutoffs | None,
) -> Chart:
    page.heading("Histogram")
    title = page.line("Axis title")
    title.fill(words(fit.names, plan.scale.text(" (log scale)")), theme.LABEL, when="")
    tallest_bar, tallest = page.line("Tallest bar"), page.line("Tallest bar or curve")
    binned = bins.lay_out(plan, pages, page, statistics, fit)
    width = binned.width
    per_width = f"{pages.range_times}*{width}/({pages.range_high}-{pages.range_low})"
    tallest_bar.fill(f"MAX({binned.heights},{per_width})", theme.WHOLE, array=(1, 1))
    page.row += 1
    origin, step = _axis(plan, page, binned.low, binned.high)
    page.row += 1

    style, count_style = plan.fitted_style(), theme.number("#,##0.00")
    # Every group has a table of its own, so it is no finer than its bins need.
    slices = 10 if pages.group and bins.most_wanted(plan) <= 25 else 20  # in each interval
    table = page.table(_INTERVALS * slices + 1, header_lines=2)
    number = table.numbered("Slice", first=0).down
    x = table.add("x").fill(f"{origin}+{number}*{step}/{slices}", style).down
    shown = f"ROUND({x},3-INT(LOG10({step})))"
    in_units = f"ROUND(EXP({x}),1+({step}<0.5)+({step}<0.05)-INT({x}/LN(10)+1E-9))"
    shown = plan.scale.formula(in_units, shown)
    labels = table.add("Axis label").fill(f'IF(MOD({number},{slices})=0,{shown},"")')
    empty_bin = f"ROWS({binned.starts})"
    place = table.add("Its bin").fill(
        f"IFERROR(MATCH({x}+{width}*1E-9,{binned.starts}),{empty_bin})"
    )
    in_bins = f"SUMPRODUCT(({pages.range_low}<={x})*({x}<{pages.range_high})*{per_width})"
    height = f"{number_at(binned.heights, place.down)}+IF({pages.has_ranges},{in_bins},0)"
    bars = table.add("Data").fill(height, count_style)
    curves = table.add(*(_curve_name(plan, pages, j) for j in plan.curve_numbers))
    for j, (column, curve) in enumerate(zip(curves.columns, fit.curves, strict=True)):
        size = pages.n + f"*{fit.weights_of_all_rows[j]}/{fit.weights[j]}" * bool(fit.strata)
        # The cap keeps a collapsed cluster's spike from flattening everything else.
        height = f"MIN({size}*{width}*EXP({curve.score(x)}),2*{tallest_bar})"
        column.fill(f"ROUND({height},3)", count_style)

    def series(cells: Region, colour: str, width: float = 0) -> Series:
        name, x, y = cells[0].moved(-1).source, labels.source, cells.source
        return Series("line" if width else "column", name, x, y, colour, width=width)

    columns = [series(bars, theme.BARS)]
    colours = (theme.cluster_colour(plan.cluster_colours[j - 1]) for j in plan.curve_numbers)
    lines = [series(c, colour, 2.25) for c, colour in zip(curves.columns, colours, strict=True)]
    top, half = f"{bars.to(curves)}", f"{step}/{2 * slices}"
    if plan.k > 1:
        total = table.add("All clusters").fill(f"SUM({curves.down})", count_style)
        top += f",{total}"
        lines.insert(0, series(total, theme.GREY, width=1.0))
    if piled := _piled(plan, pages, statistics, fit, x, f"{step}/{slices}"):
        piles = table.add("At a limit or a pile (cut off)")
        piles.fill(f"MIN({tallest},{piled})", count_style, array=UNTHREADED)
        columns.append(series(piles, theme.PILE))
    if cutoffs and cutoffs.calling.cutoffs:
        in_zone = "+".join(
            _within(plan, x, zone) for zone in map(cutoffs.grey.__getitem__, cutoffs.bayes)
        )
        grey = table.add("Grey zone").fill(
            f"IF({in_zone}>0,{tallest},0)", count_style, array=UNTHREADED
        )
        hits = (
            f"IFERROR(AND({at}>={x}-{half},{at}-{x}<{half}),FALSE)"
            for at in cutoffs.calling.cutoffs
        )
        marks = table.add("Cutoff").fill(
            f"IF(OR({','.join(hits)}),{tallest},0)", count_style, array=UNTHREADED
        )
        columns = [series(grey, theme.ZONE), *columns, series(marks, theme.INK)]
    tallest.fill(f"MAX({top})", count_style)
    return Chart(
        0,
        0,
        "The data and the fitted clusters",
        "A histogram of the data with a curve for each cluster, and any cutoffs and grey zones. "
        "The tables above give the figures.",
        Axis(title.source, label_every=slices),
        Axis("Values, for a bar of even width" if plan.scale.may_be_on else "Values in each bar"),
        (*columns, *lines),
    )


def _curve_name(plan: Plan, pages: Pages, number: int) -> str:
    if plan.joins_clusters and plan.has_cutoffs:
        return words(pages.names.heading(plan.cluster_colours[number - 1]), f": cluster {number}")
    return pages.names.cluster_heading(number - 1)


def _piled(
    plan: Plan, pages: Pages, statistics: Statistics, fit: FitSheet, x: str, near: str
) -> str:
    """A formula for the rows that sit at x without a width, if there were any when built."""
    terms = [
        f"{count}*IFERROR(ABS({fit.clusters.means[j]}-{x})<=1.5*{near},0)"
        for j, count in zip(plan.population.pile_places, fit.clusters.pile_counts, strict=True)
    ]
    sample = plan.snapshot and plan.snapshot.sample
    if sample and np.isinf(sample.ends).any():
        low, high, span = (
            pages.range_low,
            pages.range_high,
            f"{statistics.largest}-{statistics.smallest}",
        )
        is_near = f"((ABS({low}-{x})<=1.5*{near})+(ABS({high}-{x})<=1.5*{near}))"
        terms.append(f"SUMPRODUCT({pages.range_times}*({high}-{low}>10*({span}))*{is_near})")
    return "+".join(terms)


def _within(plan: Plan, x: str, zone: Region) -> str:
    """Text, as for a missing end, is above every number in a comparison."""
    value = plan.to_units(x)
    return f"({value}>={zone[0, 0]})*({value}<={zone[0, 1]})"


def _axis(plan: Plan, page: Page, low: Region, end: Region) -> tuple[Region, Region]:
    """The smallest round step that covers the data, and a round place to start."""
    style, unit = plan.fitted_style(), plan.scale.formula("LN(10)", 1)
    power = page.line("Power of ten")
    power.fill(f"{unit}*10^INT(LOG10(({end}-{low})/{unit}/{_INTERVALS}))", style)
    rounds = page.line("Round numbers", len(_ROUND_STEPS)).put(np.array(_ROUND_STEPS, float))
    tried = f"({rounds.each}*{power})"
    needed = page.line("Intervals that each needs", rounds.width)
    needed.fill(f"INT({end}/{tried}-1E-9)-INT({low}/{tried}+1E-9)+1", theme.WHOLE)
    place = page.line("The first that fits")
    place.fill(f"MATCH(TRUE,{needed}<={_INTERVALS},0)", array=(1, 1))
    step = page.line("Axis step").fill(f"{number_at(rounds, place)}*{power}", style)
    first = f"INT({low}/{step}+1E-9)"
    centred = f"{first}-INT(({_INTERVALS}-{number_at(needed, place)})/2)"
    start = f"IF({first}<0,{centred},MAX(0,{centred}))"
    return page.line("Axis starts at").fill(f"{step}*{start}", style), step
