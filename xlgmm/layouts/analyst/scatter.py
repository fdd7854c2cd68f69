"""The scatter chart of two chosen columns, with each cluster's ellipse."""

import numpy as np

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.scoring import Scoring
from xlgmm.layouts.page import Page, Region, counting, number_at
from xlgmm.sheet.look import Axis, Chart, Series

MOST_POINTS = 2000
_ELLIPSE_POINTS = 61


def lay_out(
    plan: Plan, pages: Pages, page: Page, scoring: Scoring, fit: FitSheet, chosen: Region
) -> Chart:
    """`chosen` holds the names of the columns to draw across and up."""
    page.heading("Scatter chart")
    axes = page.line("Columns drawn", 2)
    for axis, name, default in zip(axes.columns, chosen, (1, 2), strict=True):
        place = f'SUMPRODUCT(MAX(({fit.names}={name}&"")*{counting(plan.d)}))'
        axis.fill(f"IF({place}>0,{place},{default})", when="")
    names = ",".join(map(str, fit.names.columns))
    titles = page.line("Axis titles", 2).fill(f"CHOOSE({axes.each},{names})", when="")
    share = page.line("Share inside each ellipse").put(0.95, theme.typed())
    radius = page.line("Radius in deviations").fill(f"SQRT(-2*LN(1-{share}))", theme.SHARE)
    page.row += 1

    style = plan.fitted_style()
    table = page.table(plan.k)
    labels = table.add("Cluster", align="left")
    labels.fill(pages.names.headings.down, theme.LABEL, when="")
    means = table.add("Mean across", "Mean up")
    means.fill(number_at(fit.means.down, axes.across), style)
    sds = table.add("SD across", "SD up").fill(number_at(fit.sds.down, axes.across), style)
    correlations = table.add("Correlation")
    for j, cell in enumerate(correlations):
        matrix = fit.correlations[j * plan.d : (j + 1) * plan.d]
        cell.fill(f"MAX(-1,MIN(1,{number_at(matrix, *axes.columns)}))", theme.SHARE)
    page.row += 1

    available = len(scoring.cluster)
    drawn = min(available, MOST_POINTS)
    table = page.table(drawn)
    rows = table.add("Row of the data", align="left")
    rows.put(np.linspace(1, available, drawn).round(), theme.LABEL)
    call = f"IF({number_at(pages.times, rows.down)}>0,{number_at(scoring.cluster, rows.down)},0)"
    cluster = table.add("Cluster").fill(call, when=pages.has_calls)
    own = table.add("Across", "Up").fill(
        number_at(pages.x, rows.down, axes.across), style, when=f"N({cluster.down})>0"
    )
    series = []
    for j in range(plan.k):
        # A row of another cluster is drawn at this one's mean, under its marker. A blank would
        # upset the chart, and #N/A would look like a fault.
        points = table.add(f"Across {j + 1}", f"Up {j + 1}")
        points.fill(
            plan.to_units(f"IF({cluster.down}={j + 1},{own.each},{means[j].across})"), style
        )
        x, y = (column.source for column in points.columns)
        colour = theme.cluster_colour(j)
        series.append(
            Series(
                "scatter", labels[j].source, x, y, colour, "none", marker="circle", marker_size=4
            )
        )
    page.row += 1

    table = page.table(_ELLIPSE_POINTS)
    angle = table.add("Angle", align="left")
    angle.put(np.linspace(0, 2 * np.pi, _ELLIPSE_POINTS), theme.SHARE)
    for j, r in enumerate(correlations):
        across, up = table.add(f"Across {j + 1}", f"Up {j + 1}").columns
        cosine = f"COS({angle.down})"
        slanted = f"({r}*{cosine}+SQRT(1-{r}^2)*SIN({angle.down}))"
        across.fill(plan.to_units(f"{means[j, 0]}+{radius}*{sds[j, 0]}*{cosine}"), style)
        up.fill(plan.to_units(f"{means[j, 1]}+{radius}*{sds[j, 1]}*{slanted}"), style)
        caption, colour = labels[j].source, theme.cluster_colour(j)
        series.append(Series("scatter", caption, across.source, up.source, colour, in_legend=False))
    page.row += 1

    table = page.table(plan.k)
    table.numbered("Centre")
    centres = table.add("Means", "Up").fill(plan.to_units(means.each), style)
    x, y = (column.source for column in centres.columns)
    caption = centres[0, 0].moved(-1).source
    series.append(
        Series("scatter", caption, x, y, theme.INK, "none", marker="diamond", marker_size=9)
    )
    sampled = f" ({drawn:,} of the rows)" * (drawn < available)
    return Chart(
        0,
        0,
        f"The data{sampled} and each cluster's ellipse",
        "A scatter plot of two columns, coloured by cluster, with each cluster's mean and ellipse.",
        Axis(titles[0, 0].source, logarithmic=plan.scale.is_on),
        Axis(titles[0, 1].source, logarithmic=plan.scale.is_on),
        tuple(series),
    )
