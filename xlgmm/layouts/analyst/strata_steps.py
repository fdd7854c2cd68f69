"""On the Start and Steps sheets: each stratum's own weights, clusters down and strata across."""

from dataclasses import dataclass

import numpy as np

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.page import Formula, Page, Region, ones, words
from xlgmm.mixture.em.priors import SLIVER

SLIVER_TEXT = f"{SLIVER:.0E}"
_LEAST_TYPED = "1E-30"


def stratum_headers(pages: Pages, before: str = "") -> list[Formula]:
    return [words(before, label) for label in pages.cells("stratum_labels")]


@dataclass(frozen=True)
class StratumStart:
    """`kin` is 1 for each two curves of one class, if any class has several."""

    typed: Region
    allowed: Region
    kin: Region | None

    @classmethod
    def lay_out(cls, plan: Plan, pages: Pages, page: Page) -> "StratumStart":
        start = plan.schedule.typed_start
        assert start and start.freedom

        def add(heading: str, headers: list[str]) -> Region:
            page.heading(heading)
            table = page.table(plan.k, header_lines=2)
            table.numbered(plan.curve_header)
            return table.add(*headers)

        headers: list[str] = [*stratum_headers(pages)]
        typed = add("Each stratum's own weights (an input, with those above)", headers)
        typed.put(start.priors, theme.typed(theme.SHARE))
        allowed = add("1: the stratum may take the curve", headers)
        allowed.put(1.0 * start.freedom.allowed, theme.ASIDE)
        kin = None
        if plan.joins_clusters:
            kin = add("1: the curves are of one class", list(map(str, np.arange(1, plan.k + 1))))
            kin.put(start.freedom.kin, theme.ASIDE)
        return cls(typed, allowed, kin)

    def first(self, is_typed: str) -> str:
        """An array formula for the weights of step 0. None may be 0 that is allowed."""
        typed = f"IF({self.typed}>{_LEAST_TYPED},{self.typed},{_LEAST_TYPED})"
        return self.shares(f"({self.allowed}*IF({is_typed},{typed},1))")

    def shares(self, sizes: str) -> str:
        return f"{sizes}/MMULT({ones(len(self.typed), ',')},{sizes})"

    def adjusted(self, sums: Region) -> str:
        """An array formula for the sizes from which the next weights follow. A class's curves
        keep the same proportions in every stratum."""
        sizes = f"({sums.moving}+{SLIVER_TEXT}*{self.allowed})"
        if not self.kin:
            return sizes
        totals = f"MMULT({sizes},{ones(sums.width, ';')})"
        return f"MMULT({self.kin},{sizes})*{totals}/MMULT({self.kin},{totals})"
