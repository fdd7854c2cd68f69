"""On the Fit sheet: a row for each stratum, with its size and its weights."""

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.strata_steps import SLIVER_TEXT
from xlgmm.layouts.page import Page, Region, number_at


class StrataWeights:
    """`curves` are the curves' own weights, and `clusters` and `classes` take in the piles too.

    `parts` has each stratum's rows in the curves, and then on each pile.
    """

    def __init__(
        self, plan: Plan, pages: Pages, page: Page, priors: Region, places: Region
    ) -> None:
        """`priors` are those of the last step, and `places` where each curve stands there."""
        population, labels = plan.population, pages.cells("stratum_labels")
        self.plan, self.pages = plan, pages
        page.heading("Each stratum's rows and weights")
        self.table = table = page.table(len(labels), header_lines=2)
        table.add("Stratum", align="left").fill(labels.down, theme.LABEL, when="")
        number = table.add("Its number").fill(pages.cells("strata").down, when="").down
        piles = list(population.pile_places)
        self.parts = parts = table.add("In the curves", *(f"On pile {j + 1}" for j in piles))
        own = f"{pages.stratum},{number}"
        parts[:, 0].fill(f"SUMIFS({pages.times},{own})", theme.WHOLE)
        for column, j in zip(parts.columns[1:], piles, strict=True):
            column.fill(f"SUMIFS({pages.given},{own},{pages.pile},{j + 1})", theme.WHOLE)
        self.clusters = self.curves = table.add(
            *(f"Weight of curve {j + 1}" for j in range(plan.k))
        )
        for column, place in zip(self.curves.columns, places, strict=True):
            column.fill(number_at(priors, place, number), theme.SHARE)
        self.shares: Region | None = None
        if piles:
            self._with_piles(piles)
        self.classes = self.clusters
        if plan.joins_clusters:
            self.classes = table.add(
                *(f"Weight of class {j + 1}" for j in range(len(population.classes)))
            )
            for column, one in zip(self.classes.columns, population.classes, strict=True):
                members = self.clusters[:, one.clusters.start : one.clusters.stop]
                column.fill(f"SUM({members.down})", theme.SHARE)
        if plan.strata and plan.rows.groups:
            groups = slice(len(plan.strata.groups))
            pages.publish(gmm_group_weights=self.clusters[groups])
            pages.publish(gmm_group_class_weights=self.classes[groups])

    def _with_piles(self, piles: list[int]) -> None:
        parts, population = self.parts, self.plan.population
        self.shares = self.table.add(
            "Share in the curves", *(f"Share on pile {j + 1}" for j in piles)
        )
        whole = f"SUM({parts.down})+{parts.width}*{SLIVER_TEXT}"
        self.shares.fill(f"({parts.each}+{SLIVER_TEXT})/({whole})", theme.SHARE)
        self.clusters = self.table.add(*(f"Weight of cluster {j + 1}" for j in range(population.k)))
        for own, j in zip(self.curves.columns, population.curve_places, strict=True):
            self.clusters[:, int(j)].fill(f"{self.shares[:, 0].down}*{own.down}", theme.SHARE)
        for share, j in zip(self.shares.columns[1:], piles, strict=True):
            self.clusters[:, j].fill(share.down, theme.SHARE)

    def share_in_groups(self, part: int) -> str:
        """Of the unknown rows: the share in the curves (part 0), or on a pile."""
        is_group = self.pages.name("stratum_is_group")
        own, every = (
            f"SUMPRODUCT({is_group}*({c}+{SLIVER_TEXT}))" for c in (self.parts[:, part], self.parts)
        )
        return f"{own}/{every}"

    def add_ratios(self, overall: Region) -> None:
        """`offsets` turn a score by the `overall` weights into one by the group's; known samples
        are shown as they would be if unknown. `ratios` then turn a probability so shown into the
        share that the fit gives the row."""
        is_group, places = (
            self.pages.cells("stratum_is_group").down,
            self.plan.population.curve_places,
        )
        self.offsets = self.table.add(*(f"Score offset {j + 1}" for j in range(len(overall))))
        for offset, own, weight in zip(
            self.offsets.columns, self.clusters.columns, overall, strict=True
        ):
            offset.fill(f"IF({is_group}=1,LN({own.down}/{weight}),0)", theme.working(theme.SHARE))
        self.ratios = self.table.add(*(f"Ratio {j + 1}" for j in range(len(places))))
        for ratio, own, j in zip(
            self.ratios.columns, self.curves.columns, map(int, places), strict=True
        ):
            shown = f"{overall[j]}*EXP({self.offsets[:, j].down})"
            ratio.fill(f"{own.down}/({shown})", theme.working(theme.number("0.00E+00")))
