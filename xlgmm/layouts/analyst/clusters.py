"""On the Fit sheet: the curves with the piles among them, in the data's units, and the classes."""

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.strata_weights import StrataWeights
from xlgmm.layouts.page import Page, Region


class Clusters:
    """`weights`, `means` and `sds` have a row for every cluster: with no piles, the curves' own.

    `n` counts the rows in the curves and on the piles. `piled_likelihood` is what knowing which
    rows those are adds to the curves' log-likelihood.
    """

    def __init__(
        self,
        plan: Plan,
        pages: Pages,
        page: Page,
        curves: list[Region],
        strata: StrataWeights | None,
    ) -> None:
        self.weights, self.means, self.sds = curves
        self.share_of_curves, self.piled_likelihood = "1", ""
        self.n = f"({pages.n_given}-{pages.n_outliers})"
        self.pile_values: dict[int, Region] = {}
        self.pile_counts: list[Region] = []
        if plan.population.piles:
            self._with_piles(plan, pages, page, strata)

    def _with_piles(
        self, plan: Plan, pages: Pages, page: Page, strata: StrataWeights | None
    ) -> None:
        population, piles = plan.population, plan.population.pile_places
        page.heading("Piles: values that are clusters of their own")
        table = page.table(len(piles), header_lines=2)
        numbers = table.add("Cluster", align="left").put([j + 1.0 for j in piles], theme.LABEL)
        values = table.add("Value").put([pile.value for pile in piles.values()])
        shares = table.add("Weight")
        table.add("1: amid the others").put([float(pile.inner) for pile in piles.values()])
        counts = table.add("Count")
        counts.fill(f"SUMIFS({pages.given},{pages.pile},{numbers.down})", theme.WHOLE)
        pages.publish(gmm_piles=table.body[:, 1:4])
        self.pile_values, self.pile_counts = dict(zip(piles, values, strict=True)), [*counts]
        rest = page.line("Weight of the curves")
        self.share_of_curves = str(rest)
        if strata:
            for part, cell in enumerate([rest, *shares]):
                cell.fill(strata.share_in_groups(part), theme.SHARE)
            self.piled_likelihood = f"+SUMPRODUCT({strata.parts},LN({strata.shares}))"
        else:
            shares.fill(f"{counts.down}/{self.n}", theme.SHARE)
            rest.fill(f"{pages.n}/{self.n}", theme.SHARE)
            own = f"SUMPRODUCT({counts},LN({shares}+({counts}=0)))"
            self.piled_likelihood = f"+{pages.n}*LN({rest})+{own}"

        page.heading("All the clusters")
        table = page.table(population.k, header_lines=2)
        table.numbered("Cluster")
        scale, style = " (ln)" * plan.scale.is_on, plan.fitted_style()
        columns = table.add("Weight", "Mean" + scale, "Standard deviation" + scale)
        for place, j in enumerate(population.curve_places):
            columns[j, 0].fill(f"{rest}*{self.weights[place]}", theme.SHARE)
            columns[j, 1:].fill(self.means[place].each, style)
        for (j, pile), value, share in zip(piles.items(), values, shares, strict=True):
            columns[j, 0].fill(str(share), theme.SHARE)
            mean = (
                str(value)
                if not plan.scale.is_on
                else f"LN({value})"
                if pile.value > 0
                else '"none"'
            )
            columns[j, 1].fill(mean, style)
            columns[j, 2].put(0.0)
        self.weights, self.means, self.sds = columns.columns
