"""The chart beside the EM steps."""

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.steps import PANEL_WIDTH, Steps
from xlgmm.layouts.page import Page, number_at
from xlgmm.sheet.look import Axis, Chart, Series


def lay_out(plan: Plan, page: Page, steps: Steps) -> None:
    """The chart's figures go on `page`, rounded so that a flat line shows no noise."""
    page.heading("Convergence")
    table = page.table(steps.count + 1)
    numbers = table.numbered("Step", first=0)
    row = f"{numbers.down}*{plan.d}+1" if plan.d > 1 else f"{numbers.down}+1"
    fetched = f"ROUND({number_at(steps.log_likelihood, row)},4)"
    likelihood = table.add("Log-likelihood").fill(fetched, theme.LIKELIHOOD)
    name = likelihood[0].moved(-1).source
    colour = theme.cluster_colour(0)
    steps.page.look.charts.append(
        Chart(
            steps.numbers.area.top,
            0,
            "The log-likelihood, step by step",
            "The log-likelihood after each EM step; the table to the right has the figures.",
            Axis("Step", "0"),
            Axis("Log-likelihood"),
            (Series("scatter", name, numbers.source, likelihood.source, colour, in_legend=False),),
            PANEL_WIDTH * 7,
            300,
        )
    )
