"""The walkthrough's charts, which stand clear of the article's cells, and their figures."""

from xlgmm.layouts import theme
from xlgmm.layouts.page import Page, Region
from xlgmm.layouts.walkthrough_results import FinalFit
from xlgmm.sheet.address import Area
from xlgmm.sheet.look import Axis, Chart, Series

_CURVE_POINTS = 201
_WIDTH, _HEIGHT = 480, 280
_COLUMNS_A_CHART = 6


def lay_out(corner: Region, data: Region, fit: FinalFit, steps: Region, likelihood: Region) -> Page:
    """Adds the charts side by side from `corner`, and returns the sheet of their figures."""
    behind = Page("Chart data", theme.WORKING_TAB, [16, *[13] * 4])
    behind.title("The figures behind the chart")
    curves = _curves(behind, data, fit)
    behind.look.print_area = Area.at(0, len(fit.means) + 6)  # an empty cell, so nothing prints

    page, (row, left, _, _) = corner.page, corner.area
    name = likelihood[0].moved(-1).source
    climb = Series(
        "scatter",
        name,
        steps.source,
        likelihood.source,
        theme.NAVY,
        marker="circle",
        in_legend=False,
    )
    page.look.charts += [
        Chart(
            row,
            left,
            "The points and the fitted clusters",
            "Each cluster's density times its weight, at the last step, above the points.",
            Axis(data[0].moved(-1).source),
            Axis("Weight × density"),
            curves,
            _WIDTH,
            _HEIGHT,
        ),
        Chart(
            row,
            left + _COLUMNS_A_CHART,
            "The log-likelihood, step by step",
            "The log-likelihood in each row of the table above.",
            Axis("Step", "0"),
            Axis("Log-likelihood"),
            (climb,),
            _WIDTH,
            _HEIGHT,
        ),
    ]
    return behind


def _curves(page: Page, data: Region, fit: FinalFit) -> tuple[Series, ...]:
    margin = f"(MAX({data})-MIN({data}))/4"
    # Points that are not negative get no negative axis.
    lowest = f"IF(MIN({data})<0,MIN({data})-{margin},MAX(0,MIN({data})-{margin}))"
    low, high = page.line("From").fill(lowest), page.line("To").fill(f"MAX({data})+{margin}")
    page.row += 1
    table = page.table(_CURVE_POINTS)
    number = table.numbered("Step along x", first=0)
    x = table.add("x").fill(f"{low}+{number.down}*({high}-{low})/{_CURVE_POINTS - 1}")
    series = []
    for j, (weight, mean, sd) in enumerate(zip(fit.weights, fit.means, fit.sds, strict=True)):
        curve = table.add(f"Cluster {j + 1}")
        curve.fill(f"{weight}*_xlfn.NORM.DIST({x.down},{mean},{sd},FALSE)", theme.SHARE)
        name, colour = curve[0].moved(-1).source, theme.cluster_colour(j)
        series.append(Series("scatter", name, x.source, curve.source, colour))
    page.row += 1
    ground = page.table(len(data)).add("The points", align="left").put(0.0, theme.LABEL)
    name = ground[0].moved(-1).source
    points = Series("scatter", name, data.source, ground.source, theme.INK, "none", marker="circle")
    return (*series, points)
