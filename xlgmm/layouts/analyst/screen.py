"""The typed curves by which rows are judged to be outliers, before the fit sees them."""

import math
from dataclasses import dataclass, replace

import numpy as np

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.em_formulas import CurveFormulas
from xlgmm.layouts.analyst.parameter_tables import captions, headers, matrix_table
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.page import Formula, Page, Region
from xlgmm.mixture import Analysis, LogScale
from xlgmm.mixture.defaults.few import few

FRINGE = 0.6  # of a curve's reach; many rows beyond it are new data, and not slips


@dataclass(frozen=True)
class Screen:
    """A row is within the reach of one of the `curves` while its score there is 0 or more."""

    switch: Region
    accepted: Region
    curves: list[CurveFormulas]
    means: Region
    reaches: Region
    most_negative: Region | None
    most_on_fringe: Region
    """With more rows than this beyond `FRINGE` of the reach, the data have moved as a whole."""

    def is_beyond(self, x: str, share: float = 1) -> str:
        """An array formula: 1 for each row that is beyond that share of every curve's reach."""
        part = "" if share == 1 else f"{share}^2*"
        curves = (replace(curve, log_peak=part + curve.log_peak) for curve in self.curves)
        return "*".join(f"({curve.scores(x)}<0)" for curve in curves)

    @property
    def inputs(self) -> list[Region]:
        return [self.switch, self.accepted, self.reaches]


def lay_out(plan: Plan, page: Page, names: list[Formula], switch: Region) -> Screen:
    assert plan.snapshot and plan.population.reaches is not None
    model, scale, analysis = plan.population.curves, plan.population.scale, plan.snapshot.analysis
    note = "A check fails while more than this many are set aside."
    accepted = page.line("Outliers accepted", note=note)
    accepted.put(float(analysis.observed.masses @ analysis.wild), theme.typed())
    note = f"Beyond {FRINGE:.0%} of the reach. With more, the data are new and none is set aside."
    fringe = page.line("Most values on the fringe", note=note).put(_most_on_fringe(analysis))
    lowest = None
    if isinstance(scale, LogScale) and plan.takes_zeros:
        lowest = page.line("Most negative value", note="One below it is an outlier.")
        lowest.put(scale.most_negative)
    page.row += 1
    table = page.table(plan.k, header_lines=2)
    table.add("Cluster, as built", align="left").put(
        np.array(plan.curve_numbers, float), theme.LABEL
    )
    means = table.add(*headers(plan, "Mean", names)).put(model.means, plan.fitted_style())
    if plan.d == 1:
        spreads = table.add(*headers(plan, "Standard deviation", names))
        spreads.put(model.sds, plan.fitted_style())
    reaches = table.add("Reach, in deviations")
    reaches.put(plan.population.reaches, theme.typed(theme.number("0.0")))
    if plan.d > 1:
        page.row += 1
        spreads = matrix_table(page, names, captions("Inverse", plan.k))
        roots = model.batch.factors[0][0]
        spreads.put(roots.mT @ roots, theme.number("0.000E+00"))
    d = plan.d
    curves = [
        CurveFormulas(f"{reaches[j]}^2/2", str(means[j]), str(spreads[j * d : (j + 1) * d]), d)
        for j in range(plan.k)
    ]
    return Screen(switch, accepted, curves, means, reaches, lowest, fringe)


def _most_on_fringe(analysis: Analysis) -> float:
    """As many as there are now, and a few more."""
    population, observed = analysis.population, analysis.observed
    assert population.reaches is not None
    nearer = replace(population, reaches=0.999 * FRINGE * population.reaches)
    return float(observed.masses @ nearer.is_outlier(observed) + math.ceil(few(observed.total)))
