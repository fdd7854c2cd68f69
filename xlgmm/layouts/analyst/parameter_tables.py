"""Tables that hold one set of parameters, a row or a matrix for each cluster."""

from collections.abc import Sequence

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.page import Formula, Page, Region, words


class ParameterTables:
    """Empty cells under their headers. `spreads` are deviations, or stacked covariances."""

    def __init__(self, plan: Plan, page: Page, names: Sequence[Formula]) -> None:
        self.d = plan.d
        self.table = page.table(plan.k, header_lines=2)
        self.numbers = self.table.numbered(plan.curve_header)
        self.weights = self.table.add("Weight")
        self.means = self.table.add(*headers(plan, "Mean", names))
        self.spread_style = plan.fitted_style(1 if plan.d == 1 else 2)
        if plan.d == 1:
            self.spreads = self.table.add(*headers(plan, "Standard deviation", names))
        else:
            page.row += 1
            self.spreads = matrix_table(page, names, captions("Covariances", plan.k))

    def spread(self, cluster: int) -> Region:
        return self.spreads[cluster * self.d : (cluster + 1) * self.d]


def headers(plan: Plan, quantity: str, names: Sequence[Formula]) -> list[str]:
    if plan.d == 1:
        return [plan.scale.ending(quantity, " (ln)")]
    return [words(f"{quantity} of {'ln ' * plan.scale.is_on}", name) for name in names]


def captions(quantity: str, k: int) -> list[str]:
    return [f"{quantity} {j}: " for j in range(1, k + 1)]


def matrix_table(page: Page, names: Sequence[Formula], matrices: Sequence[str]) -> Region:
    """Square matrices stacked under one header, each row labelled with its matrix's caption."""
    table = page.table(len(matrices) * len(names))
    labels = iter(table.add("", align="left"))
    for caption in matrices:
        for name in names:
            next(labels).show(words(caption, name), theme.LABEL)
    return table.add(*names)
