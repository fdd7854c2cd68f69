"""Below the walkthrough's steps: each point's cluster, a new point, and the cutoffs."""

from dataclasses import dataclass, replace

from xlgmm.layouts import cutoff_formulas, theme
from xlgmm.layouts.page import Page, PageTable, Region
from xlgmm.sheet.look import Style


@dataclass(frozen=True)
class FinalFit:
    """A cell for each cluster."""

    weights: list[Region]
    means: list[Region]
    sds: list[Region]


def cluster_table(
    page: Page, left: int, data: Region, new_point: float, fit: FinalFit, style: Style
) -> Region:
    """Returns the new point's row, from its x to its first probability."""
    clusters = range(1, len(fit.means) + 1)
    table = page.table(len(data) + 1, left=left)
    x = table.add("x")
    x[:-1].fill(data.down)
    x[-1].put(new_point, theme.typed())
    x[-1].moved(0, -1).put("New", theme.LABEL)
    densities = table.add(*(f"density {j}" for j in clusters))
    table.band("Cluster of each point", x.to(densities))
    for column, mean, sd in zip(densities.columns, fit.means, fit.sds, strict=True):
        column.fill(f"_xlfn.NORM.DIST({x.down},{mean},{sd},FALSE)", theme.number("0.000000"))

    def probabilities(caption: str, terms: list[str]) -> Region:
        cells = table.add(*(f"P({j})" for j in clusters))
        total = "+".join(terms)
        for column, term in zip(cells.columns, terms, strict=True):
            column.fill(f'IF({total}>0,{term}/({total}),"too far")', theme.number("0.0000%"))
        cluster = table.add("cluster")
        cluster.fill(f"MATCH(MAX({cells.down}),{cells.down},0)", when=f"COUNT({cells.down})>0")
        table.band(caption, cells.to(cluster))
        page.at(page.row, cells.area.left, 1, cells.width).fill(
            f"COUNTIF({cluster[:-1]},COLUMNS({cells[0, 0]}:{page.local(cells[0, 0].across)}))"
        )
        return cells

    plain = [column.down for column in densities.columns]
    unweighted = probabilities("Without the weights (the article)", plain)
    weighted = [f"{weight}*{density}" for weight, density in zip(fit.weights, plain, strict=True)]
    probabilities("With the weights (Bayes' rule)", weighted)
    page.at(page.row, left).put("Points assigned to each cluster", replace(theme.LABEL, rule=""))
    page.row += 3
    return x[-1].to(unweighted[-1, 0])


def cutoff_table(
    page: Page, left: int, fit: FinalFit, new: Region, style: Style
) -> dict[str, Region]:
    """Returns the cells that the workbook names."""
    k = len(fit.means)
    table = page.table(k, left=left)
    number = table.add("cluster").put([float(j) for j in range(1, k + 1)])
    weights, means, sds = table.add("weight", "mean", "std dev").columns
    table.band("The fit, by rising mean", table.body)
    # EM can swap two clusters on its way, so the cutoffs need them sorted.
    unsorted, place = table.add("unsorted", "place").columns
    for cell, mean in zip(unsorted, fit.means, strict=True):
        cell.fill(str(mean), theme.working(style))
    place.fill(f"MATCH(SMALL({unsorted},{number.down}),{unsorted},0)", theme.ASIDE)
    for column, cells in ((weights, fit.weights), (means, fit.means), (sds, fit.sds)):
        look = theme.number("0.000000") if column is weights else style
        column.fill(f"CHOOSE({place.down},{','.join(map(str, cells))})", look)
    named = {"gmm_weights": weights, "gmm_means": means, "gmm_sds": sds}
    if k > 1:
        page.row += 2
        named["gmm_cutoffs"] = _cutoffs(page.table(k - 1, left=left), weights, means, sds, style)
        x, probability = (new[0, end].area.a1() for end in (0, -1))
        note = (
            "With u = x minus the lower mean, ln(upper density / lower density) = a u² + b u + c. "
            "The equal-density cutoff is a root of that. Bayes' rule adds the log of the weights' "
            "ratio to c, and makes fewer wrong calls."
        )
        if k == 2:
            note += f" Goal Seek finds the first too: set {probability} to 0.5 by changing {x}."
        page.at(page.row, left, 4, 7).merged().put(note, theme.NOTE)
    return named


def _cutoffs(table: PageTable, weights: Region, means: Region, sds: Region, style: Style) -> Region:
    table.add("between").put([f"{j} and {j + 1}" for j in range(1, len(means))])
    equal, bayes = table.add("equal density", "Bayes' rule").columns
    table.band("Cutoffs", table.body)
    formulas = cutoff_formulas.coefficients(means[0].down, sds[0].down, means[1].down, sds[1].down)
    look = theme.working(theme.number("0.000E+00"))
    a, b, c = (table.add(name).fill(formula, look).down for name, formula in formulas.items())
    odds = table.add("c, weighted").fill(f"{c}+LN({weights[1].down}/{weights[0].down})", look).down
    bold = replace(style, bold=True)
    equal.fill(cutoff_formulas.rising_root(means[0].down, a, b, c), bold)
    return bayes.fill(cutoff_formulas.rising_root(means[0].down, a, b, odds), bold)
