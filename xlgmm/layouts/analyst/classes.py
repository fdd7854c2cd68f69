"""Each class's weight and median, and every rule's cutoff at each boundary between two."""

from dataclasses import dataclass

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.goal_seek import Goal, GoalFunction, GoalSeek
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import RULE_LABELS, Plan
from xlgmm.layouts.page import UNTHREADED, Region
from xlgmm.mixture.inference.boundaries import Boundary, boundaries


@dataclass(frozen=True)
class Roots:
    """At one boundary, on the scale of the fit: a cell for each rule, and the grey zone's two."""

    by_rule: dict[str, Region]
    grey: Region
    second: Region


class Classes:
    """Each column has a row for each class. `medians` are in the data's units, and `means` and
    `sds`, which a pile lacks, on the scale of the fit."""

    def __init__(self, plan: Plan, pages: Pages, fit: FitSheet) -> None:
        self.plan, self.pages, self.fit = plan, pages, fit
        self.seek = seek = GoalSeek(plan, pages, fit)
        page, classes, style = seek.page, plan.population.classes, plan.fitted_style()
        page.heading("The classes" if plan.noun == "class" else "The clusters")
        table = page.table(len(classes), header_lines=2)
        table.numbered(plan.noun.capitalize())
        self.weights, self.medians, self.means, self.sds = table.add(
            "Weight", "Median", "Mean of x", "Deviation of x"
        ).columns
        self.in_words = table.add("Median, in words")
        sizes = [float(len(one.curves)) for one in classes]
        pages.publish(gmm_joined=table.add("Its curves").put(sizes))
        pages.publish(gmm_class_weights=self.weights, gmm_class_medians=self.medians)
        page.row += 1
        table = page.table(plan.k, header_lines=2)
        table.add("Cluster", align="left").put([float(j) for j in plan.curve_numbers], theme.LABEL)
        self._even_peaks = table.add("Log peak, within its class")

        for row, one in enumerate(classes):
            weights = fit.clusters.weights[one.clusters.start : one.clusters.stop]
            self.weights[row].fill(f"SUM({weights})", theme.SHARE)
            if one.pile:
                self.medians[row].fill(str(fit.clusters.pile_values[one.clusters[0]]))
                self.in_words[row].put(f"{one.pile.value:.10g}", theme.ASIDE)
                continue
            own = slice(one.curves.start, one.curves.stop)
            weights, means, sds, peaks = (
                c[own] for c in (fit.weights, fit.means, fit.sds, fit.peaks)
            )
            mean = self.means[row].fill(f"SUMPRODUCT({weights},{means})/SUM({weights})", style)
            variance = f"SUMPRODUCT({weights},{sds}^2+({means}-{mean})^2)/SUM({weights})"
            self.sds[row].fill(f"SQRT({variance})", style)
            even = f"{peaks.down}-LN(SUM({weights}))"
            self._even_peaks[own].fill(even, theme.working(theme.LIKELIHOOD), array=UNTHREADED)
            median = means
            if len(one.curves) > 1:
                goal = Goal(
                    "Median", GoalFunction("Share below", seek.share_beyond(one.curves, -1)), "0.5"
                )
                pair = one.curves[0], one.curves[-1]
                median = seek.solve(f"The median of class {row + 1}", pair, [goal])
            self.medians[row].fill(plan.to_units(str(median)), plan.units_style)
            self.in_words[row].fill(fit.digits.in_units(self.medians[row]), theme.ASIDE)

    def piled(self, boundary: Boundary, side: int) -> str:
        """A term for the piles above (side 1) or below (-1), scaled as the curves' weights are."""
        piles = boundary.piles_above if side == 1 else boundary.piles_below
        clusters, places = self.fit.clusters, self.plan.population.pile_places
        own = [str(clusters.weights[j]) for j, pile in places.items() if pile in piles]
        return f"+({'+'.join(own)})/{clusters.share_of_curves}" if own else ""

    def roots(self, boundary: Boundary, heading: str, levels: dict[str, Region]) -> Roots:
        seek, grey, sides = self.seek, self.pages.grey, (boundary.lower, boundary.upper)
        odds = GoalFunction("Log odds", seek.log_odds(*sides, self.fit.peaks))
        even_odds = GoalFunction("Log odds, classes alike", seek.log_odds(*sides, self._even_peaks))
        above = seek.share_beyond(boundary.lower, 1, self.piled(boundary, -1))
        specificity = GoalFunction("Specificity - 1", lambda x: f"0-{above(x)}")
        posterior = levels["posterior"]
        goals = [
            Goal(RULE_LABELS["bayes"], odds, "0"),
            Goal(RULE_LABELS["posterior"], odds, f"LN({posterior}/(1-{posterior}))"),
            Goal("Grey zone from", odds, f"LN((1-{grey})/{grey})"),
            Goal("Grey zone to", odds, f"LN({grey}/(1-{grey}))"),
            Goal("Second crossing", odds, "0", -1),
            Goal(RULE_LABELS["equal-density"], even_odds, "0"),
            Goal(RULE_LABELS["specificity"], specificity, f"{levels['specificity']}-1"),
        ]
        found = seek.solve(heading, boundary.pair, goals)
        row = self.row_of(boundary.below[-1])
        by_deviations = seek.page.line(RULE_LABELS["mean+sd"])
        formula = f"{self.means[row]}+{levels['mean+sd']}*{self.sds[row]}"
        cells = found[:, 0], found[:, 5], by_deviations.fill(formula, self.plan.fitted_style())
        fixed = seek.page.line(RULE_LABELS["fixed"])
        fixed.fill(self._fixed(boundary, levels["fixed"], found[:, 0]), self.plan.fitted_style())
        by_rule = dict(zip(RULE_LABELS, [*cells, found[:, 6], found[:, 1], fixed], strict=True))
        return Roots(by_rule, found[:, 2:4], found[:, 4])

    def _fixed(self, boundary: Boundary, typed: Region, bayes: Region) -> str:
        """It stands at the first boundary whose upper class is centred above it, or at the last."""
        x = self.plan.scale.formula(f"LN({typed})", typed)
        others = [one for one in boundaries(self.plan.population) if not one.pile]
        at, means = (
            others.index(boundary),
            [self.means[self.row_of(one.above[0])] for one in others],
        )
        tests = [f"{mean}<{x}" for mean in means[:at]] + [f"{means[at]}>={x}"] * (
            at + 1 < len(others)
        )
        own = f"IF(AND({','.join(tests)}),{x},{bayes})" if tests else x
        return f'IF(ISNUMBER({typed}),IFERROR({own},"none"),"none")'

    def row_of(self, curves: range) -> int:
        return [one.curves for one in self.plan.population.classes].index(curves)
