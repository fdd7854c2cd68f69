"""The histogram's bins, as formulas that follow the data.

Rounded data make a comb of any histogram whose bins cut across the rounding. So a bin is a whole
number of rounding steps wide. On a log scale those steps shrink as the values grow: there each edge
moves to halfway between two possible values, and a bar's height is scaled for its width.
"""

from dataclasses import dataclass
from math import inf

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.start import Statistics
from xlgmm.layouts.bin_edges import BINS_FOR_A_CUBE_ROOT, FEWEST_BINS, MOST_BINS, UNEVEN_STEPS
from xlgmm.layouts.page import Page, Region


@dataclass(frozen=True)
class Bins:
    """`starts` and `heights` have a row for each bin. The data lie between `low` and `high`."""

    width: Region
    low: Region
    high: Region
    starts: Region
    heights: Region


def most_wanted(plan: Plan) -> float:
    """The number of bins wanted when the Data sheet is full. Counts may be of any size."""
    values = len(plan.rows.values) + plan.spare_rows if plan.rows.counts is None else inf
    return float(min(MOST_BINS, max(FEWEST_BINS, BINS_FOR_A_CUBE_ROOT * values ** (1 / 3))))


def lay_out(plan: Plan, pages: Pages, page: Page, statistics: Statistics, fit: FitSheet) -> Bins:
    style, smallest, largest = plan.fitted_style(), statistics.smallest, statistics.largest
    lower, upper = _neighbours(plan, pages, page, statistics, fit)
    grain = page.line("Rounding step")
    grain.fill(f"MIN({upper}-{lower},({largest}-{smallest})/4)", style, array=(1, 1))
    wanted = page.line("Bins wanted").fill(
        f"MIN({MOST_BINS},MAX({FEWEST_BINS},{BINS_FOR_A_CUBE_ROOT}*{pages.n}^(1/3)))", theme.WHOLE
    )
    # Here and in the axis, 1E-9 stops rounding noise from settling a tie.
    steps = f"MAX(1,ROUND(({largest}-{smallest})/{wanted}/{grain}+1E-9,0))"
    width = page.line("Bin width").fill(f"{grain}*{steps}", style)
    step = None
    if plan.scale.may_be_on:
        note = "0 where the values double or the like, as dilutions do."
        is_even = plan.scale.formula(f"{upper[0, 0]}-{lower[0, 0]}>{UNEVEN_STEPS}*{grain}", "FALSE")
        step = page.line("Rounding step, in units", note=note)
        step.fill(f"IF({is_even},MIN(EXP({upper})-EXP({lower})),0)", theme.TINY, array=(1, 1))
    low, high = page.line("The bars start at"), page.line("The bars end at")
    page.row += 1

    # Rounding the width down can add half as many bins again.
    table = page.table(int(1.5 * most_wanted(plan)) + 3, header_lines=2)
    number = table.numbered("Bin").down
    edge = f"{smallest}-{grain}/2+({number}-1)*{width}"
    end = f"{largest}+{width}/2"
    if step:
        first = f"EXP({smallest})"
        moved = f"{first}+{step}*(ROUND((EXP({edge})-{first})/{step}+0.5-1E-9,0)-0.5)"
        edge = f"IF({step}>0,LN(MAX({moved},{first}/2)),{edge})"
        end = plan.scale.formula(f"MAX({end},LN(EXP({largest})+{step}/2))", end)
    starts = table.add("Starts at").fill(edge, style)
    high.fill(end, style)
    # Values that cannot be negative get no negative axis.
    first_start = f"IF({smallest}<0,{starts[0]},MAX(0,{starts[0]}))"
    low.fill(plan.scale.formula(starts[0], first_start), style)

    counted = f'SUMIFS({pages.exact},{pages.x},"<"&{starts.down})'
    below = table.add("Exact values below that")
    below.fill(f"IF({starts.down}>{largest},SUM({pages.exact}),{counted})", theme.WHOLE)
    counts = heights = table.add("Values in the bin")
    counts[:-1].fill(f"{below[1].down}-{below.down}", theme.WHOLE)
    counts[-1].put(0.0, theme.WHOLE)
    if step:
        heights = table.add("Scaled for its width")
        scaled = f"{counts.down}*{width}/({starts[1].down}-{starts.down})"
        heights.fill(f"IF({counts.down}>0,{scaled},0)", theme.number("#,##0.00"))
    return Bins(width, low, high, starts, heights)


def _neighbours(
    plan: Plan, pages: Pages, page: Page, statistics: Statistics, fit: FitSheet
) -> tuple[Region, Region]:
    """The values on either side of some places: just above the smallest, and at each mean."""
    x, used = pages.x, f"({pages.times}>0)"
    low, high, style = statistics.smallest, statistics.largest, plan.fitted_style()
    places = page.line("Near", plan.k + 1)
    for place, source in zip(places.columns, [low, *fit.means], strict=True):
        place.fill(str(source), style)
    lower, upper = (
        page.line("The value below", plan.k + 1),
        page.line("The value above", plan.k + 1),
    )
    near = places.each
    lower.fill(f"MAX(IF({used}*({x}<={near}),{x},2*{low}-{high}))", style, array=(1, 1))
    upper.fill(f"MIN(IF({used}*({x}>{near}),{x},2*{high}-{low}))", style, array=(1, 1))
    return lower, upper
