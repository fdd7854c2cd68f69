"""The chart beside the EM steps."""

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.steps import Steps
from xlgmm.layouts.page import Page, number_at
from xlgmm.sheet.look import Axis, Chart, Series


def lay_out(page: Page, steps: Steps) -> None:
    """The chart's figures go on `page`, rounded so that a flat line shows no noise."""
    page.heading("Convergence")
    table = page.table(steps.count + 1)
    numbers = table.numbered("Step", first=0)
    row = f"{numbers.down}*{steps.step_rows}+1"
    fetched = f"ROUND({number_at(steps.log_likelihood, row)},4)"
    likelihood = table.add("Log-likelihood").fill(fetched, theme.LIKELIHOOD)
    name = likelihood[0].moved(-1).source
    colour = theme.cluster_colour(0)
    steps.page.look.charts.append(
        Chart(
            steps.numbers.area.top,
            steps.table.next_column + 1,
            "The log-likelihood, step by step",
            "The log-likelihood after each EM step; the table to the left has the figures.",
            Axis("Step", "0"),
            Axis("Log-likelihood"),
            (Series("scatter", name, numbers.source, likelihood.source, colour, in_legend=False),),
            430,
            300,
        )
    )
