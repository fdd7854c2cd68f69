"""The Start sheet: a summary of the data, and the parameters that EM starts from."""

from dataclasses import dataclass

import numpy as np

from xlgmm.layouts import theme
from xlgmm.layouts.analyst import screen, start_search
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.parameter_tables import ParameterTables, matrix_table
from xlgmm.layouts.analyst.plan import FLOOR_SHARE, Plan
from xlgmm.layouts.analyst.screen import Screen
from xlgmm.layouts.analyst.strata_steps import StratumStart
from xlgmm.layouts.convergence import TOLERANCE
from xlgmm.layouts.page import Page, Region

BEST, EVEN, TYPED = "Best of many", "Evenly spaced", "Typed"
_ON_OUTLIERS = {
    True: "A value beyond the reach of every cluster below is set aside: it is scored and marked "
    "on the Data sheet, but takes no part in the fit. Limits, bins and piles are never set aside.",
    False: "A check fails if a value lies far beyond every cluster, as a typing slip does.",
}


@dataclass(frozen=True)
class Statistics:
    """Rows with a cell for each column of the data."""

    smallest: Region
    largest: Region
    mean: Region
    sd: Region
    floor: Region


@dataclass(frozen=True)
class Shapes:
    """The d by d matrices that covariance formulas need."""

    identity: Region
    floors: Region
    units: Region | None


@dataclass(frozen=True)
class Start:
    is_typed: str
    typed: ParameterTables
    even: ParameterTables | None
    usable: Region
    tolerance: Region
    statistics: Statistics
    shapes: Shapes | None
    heeds_outliers: str
    screen: Screen | None
    strata: StratumStart | None
    searched: ParameterTables | None
    is_searched: str


def lay_out(plan: Plan, pages: Pages, data: Data) -> Start:
    page = pages.add("Start", 30, *[14] * max(5, 2 * plan.d + 1), landscape=plan.d > 2)
    page.guard = pages.has_data
    schedule = plan.schedule
    page.title("Where EM starts")
    page.paragraph(_introduction(plan))
    is_typed, is_searched = "TRUE", "FALSE"
    if schedule.refits:
        choices = [BEST] * plan.is_template + [EVEN, TYPED]
        selector = page.line("Start", note=f"Choose {', '.join(choices[:-1])} or {TYPED}.")
        selector.put(TYPED if schedule.starts_typed else choices[0], theme.typed()).allow(choices)
        pages.publish(gmm_start=selector)
        is_typed, is_searched = f'{selector}="{TYPED}"', f'{selector}="{BEST}"'
    tolerance = page.line("Converged within", note="How far the curves may still have to move.")
    tolerance.put(TOLERANCE, theme.typed()).allow(bounds=(0, 1))
    if not plan.has_cutoffs:
        add_grey_input(plan, pages, page)

    page.heading("Typed start (an input)" if schedule.refits else "Typed fit (an input)")
    typed = _typed_start(plan, page, data)
    strata = StratumStart.lay_out(plan, pages, page) if plan.strata else None
    even = searched = None
    if plan.is_template:
        page.heading("Best of many starts (live)")
        searched = ParameterTables(plan, page, data.names)
    if schedule.refits:
        page.heading("Evenly spaced start (live)")
        even = ParameterTables(plan, page, data.names)
    page.heading(plan.scale.ending("The data", ", on the natural-log scale"))
    statistics = _statistics(plan, pages, page, data)
    shapes = _shapes(plan, page, data, statistics) if plan.d > 1 else None
    if shapes and shapes.units:
        pages.publish(gmm_units=shapes.units)
    if even:
        _fill_even_start(plan, even, statistics, shapes)
    if searched:
        span = statistics.smallest, statistics.largest
        start_search.lay_out(plan, pages, span, statistics.mean, searched)

    heeds, typed_curves = "FALSE", None
    if plan.heeds_outliers:
        page.heading("Outliers")
        page.paragraph(_ON_OUTLIERS[bool(plan.snapshot)])
        switch = page.line("Look for outliers").put("Yes", theme.typed()).allow(["Yes", "No"])
        pages.publish(gmm_look_for_outliers=switch)
        heeds = f'({switch}<>"No")'
        if plan.snapshot:
            typed_curves = screen.lay_out(plan, page, data.names, switch)
            pages.publish(gmm_outliers_accepted=typed_curves.accepted)
            if typed_curves.most_negative:
                pages.publish(gmm_most_negative=typed_curves.most_negative)

    page.row += 1
    usable = page.line("The start can be used")
    usable.fill(f"IF({is_typed},IFERROR({_is_valid(plan, typed)},FALSE),TRUE)", when="")
    varies = f"SUMPRODUCT(--({statistics.largest}>{statistics.smallest}))={plan.d}"
    enough = page.line("There is enough to fit")
    # LibreOffice passes no change on through an array formula that it has not yet calculated.
    # Through these ordinary formulas, every edit reaches all that has_data guards.
    sources = [pages.x, statistics.floor, *([shapes.units] if shapes and shapes.units else [])]
    sources += [strata.typed] if strata else []
    present = f"COUNT({','.join(map(str, sources))})>0"
    enough.fill(f"AND({present},{pages.n}>={max(2, plan.k)},{varies},{usable})", when="")
    pages.define(pages.has_data, enough)
    return Start(
        is_typed,
        typed,
        even,
        usable,
        tolerance,
        statistics,
        shapes,
        heeds,
        typed_curves,
        strata,
        searched,
        is_searched,
    )


def add_grey_input(plan: Plan, pages: Pages, page: Page) -> None:
    note = f"A value is grey where no {plan.noun} is this probable."
    cell = page.line("Grey zone probability", note=note).put(plan.grey, theme.typed())
    pages.define(pages.grey, cell.allow(bounds=(0.5, 0.999999)))


def _introduction(plan: Plan) -> str:
    if not plan.schedule.refits:
        return (
            f"{plan.schedule.why_typed} So the fit that xlgmm found is typed in below. Scoring is "
            "live, and one live EM step tests that the fit still suits the data. If that check "
            "fails after you change the data, build the workbook again."
        )
    advice = (
        "The typed start is the best that xlgmm found from many starts, and does not follow the "
        "data. It suits small changes; for quite different data, choose the evenly spaced start."
        if plan.snapshot
        else "The Search sheet races many starts, and the best is used. To try your own, or to go "
        "on from a fit that has not converged, type or paste values into the yellow cells and "
        "choose Typed. The higher log-likelihood is better."
    )
    return f"EM climbs to the nearest peak of the likelihood, so its start matters. {advice}"


def _typed_start(plan: Plan, page: Page, data: Data) -> ParameterTables:
    tables = ParameterTables(plan, page, data.names)
    model = plan.schedule.typed_start
    spreads = model and (model.sds if plan.d == 1 else model.covariances)
    tables.weights.put(model and model.weights, theme.typed(theme.SHARE))
    tables.means.put(model and model.means, theme.typed(plan.fitted_style()))
    tables.spreads.put(spreads, theme.typed(tables.spread_style))
    return tables


def _is_valid(plan: Plan, typed: ParameterTables) -> str:
    blocks = (typed.weights, typed.means, typed.spreads)
    complete = f"COUNT({','.join(map(str, blocks))})={sum(cells.area.size for cells in blocks)}"
    positive = [str(typed.weights), str(typed.spreads)]
    if plan.d > 1:
        # Each over its first variance, so that no scale of the data can overflow it.
        matrices = (typed.spread(j) for j in range(plan.k))
        positive[1:] = [f"{m[0, 0]},MDETERM({m}/{m[0, 0]})" for m in matrices]
    return f"AND({complete},MIN({','.join(positive)})>0)"


def _statistics(plan: Plan, pages: Pages, page: Page, data: Data) -> Statistics:
    times, n = pages.times, pages.n
    pages.define(
        n, page.line("Values in the curves").fill(f"SUM({times})", theme.WHOLE, when=pages.has_rows)
    )
    if plan.d > 1:
        header = page.table(0)
        header.add("Column", align="left")
        header.add(*data.names)

    labels = ("Smallest", "Largest", "Mean", "Standard deviation (n-1)")
    smallest, largest, mean, sd = (page.line(label, plan.d) for label in labels)
    for a in range(plan.d):
        x, style, when = pages.column_of_x(a, plan.d), plan.fitted_style(), f"{n}>1"
        smallest[0, a].fill(f"MIN(IF({times}>0,{x}))", style, when=when, array=(1, 1))
        largest[0, a].fill(f"MAX(IF({times}>0,{x}))", style, when=when, array=(1, 1))
        mean[0, a].fill(f"SUMPRODUCT({times},{x})/{n}", style, when=when)
        squares = f"SUMPRODUCT({times},({x}-{mean[0, a]})^2)"
        sd[0, a].fill(f"SQRT({squares}/({n}-1))", style, when=when)
    floor = page.line("Smallest deviation allowed", plan.d, "Keeps a collapsing cluster finite.")
    if plan.schedule.floors is None:
        floor.fill(f"{sd.each}*{FLOOR_SHARE:.0E}", theme.TINY, when=f"{n}>1")
    else:
        floor.put(plan.schedule.floors, theme.typed())
    pages.publish(gmm_floors=floor)
    return Statistics(smallest, largest, mean, sd, floor)


def _shapes(plan: Plan, page: Page, data: Data, statistics: Statistics) -> Shapes:
    tile = (plan.d, plan.d)

    def add(heading: str) -> Region:
        page.heading(heading)
        return matrix_table(page, data.names, [""])

    identity = add("Identity matrix").put(np.eye(plan.d), theme.ASIDE)
    floors = add("Smallest variances allowed")
    floors.fill(f"{identity}*{statistics.floor}^2", theme.TINY, array=tile)
    units = None
    scales = plan.schedule.typed_start and plan.schedule.typed_start.scales
    if scales is not None:
        page.row += 1
        units = page.line("Units in which clusters are round", plan.d).put(scales, theme.typed())
    return Shapes(identity, floors, units)


def _fill_even_start(
    plan: Plan, even: ParameterTables, statistics: Statistics, shapes: Shapes | None
) -> None:
    k = f"ROWS({even.numbers})"
    low, high, sd = statistics.smallest.across, statistics.largest.across, statistics.sd
    even.weights.fill(f"1/{k}", theme.SHARE)
    even.means.fill(f"{low}+({even.numbers.down}-0.5)*({high}-{low})/{k}", plan.fitted_style())
    if not shapes:
        even.spreads.fill(str(sd), even.spread_style)
        return
    variances = f"{sd}^2"
    if plan.covariance == "spherical":
        units = shapes.units
        variances = f"{units}^2*AVERAGE(({sd}/{units})^2)" if units else f"AVERAGE({variances})"
    even.spreads.fill(f"{shapes.identity}*{variances}", even.spread_style, array=(plan.d, plan.d))
