"""The columns that score cleaned values: by cluster, by class, and by the cutoffs."""

from dataclasses import dataclass
from itertools import pairwise

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.clean_values import CleanValues
from xlgmm.layouts.analyst.fit import Fit
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.page import Cells, ones
from xlgmm.sheet.look import Style

DIGITS = 10  # of each stored result; the rest would add a fifth to the size of a file
_IMPOSSIBLE = "-1E+200"  # a score below any that a curve gives


@dataclass(frozen=True)
class Calling:
    """The cutoffs in use above each class of curves but the last, on the scale of the fit, and
    whether they all exist. With one such class there are none."""

    cutoffs: Cells | None
    usable: Cells


class Scoring:
    """`cluster` is blank in a row that is not scored. The other columns mean nothing there."""

    def __init__(
        self,
        plan: Plan,
        pages: Pages,
        clean: CleanValues,
        fit: Fit,
        calling: Calling | None,
        kept: Cells,
        guard: str,
    ) -> None:
        """`kept` is how often each row counts: 0 for an outlier, which is scored all the same."""
        self.plan, self.clean, self.kept, self.guard = plan, clean, kept, guard
        table, k, self.used = clean.table, plan.population.k, f"({clean.given}>0)"
        self.scores = table.add(*(f"Score {j}" for j in range(1, k + 1)))
        for column, score in zip(self.scores.columns, self._scores(fit), strict=True):
            self._fill(
                column, f"{self.used}*({score})", theme.CELL if clean.pile else theme.LIKELIHOOD
            )
        self.cluster, top = self._likeliest("Cluster", self.scores)
        # Taken from the top score, the densities cannot all vanish, however far out x lies.
        relative = f"LN(MMULT(EXP({self.scores}-{top}),{ones(k, ';')}))"
        self.log_density = self._fill(
            table.add("Log density"), f"{top}+{relative}", theme.LIKELIHOOD
        )

        self.classes, likeliest, highest = None, self.cluster, f"EXP({top}-{self.log_density})"
        if plan.joins_clusters:
            self.classes = self._class_probabilities()
            likeliest, highest = self._likeliest("Class", self.classes)
        grey = f"{self.used}*({highest}<{pages.grey})"
        self.grey = self._fill(table.add("1: in the grey zone", width=10), grey)
        self.likeliest, self.call = likeliest, None
        if calling:
            call = self._call(calling, f"IF({self.used},{likeliest},0)")
            self.call = self._fill(table.add("Call by cutoff", width=9), call)
        workings = clean.table.body[:, clean.entered.area.right + 1 - table.left :]
        workings.highlight(f"{clean.given.down}=0", Style(colour=theme.FAINT))

    def _fill(self, column: Cells, formula: str, style: Style = theme.CELL) -> Cells:
        whole = f"IF({self.guard},{formula},0)"
        return column.fill(whole, style, when="", array=column.area.shape, digits=DIGITS)

    def _scores(self, fit: Fit) -> list[str]:
        """For a range or a pile, the log of a probability stands in for that of a density."""
        clean, population = self.clean, self.plan.population
        scores = [curve.scores(str(clean.x)) for curve in fit.curves]
        if ranges := clean.ranges:
            pairs = zip(ranges.scores(fit.curves, fit.weights), scores, strict=True)
            scores = [f"IF({clean.slot}>0,{ranges.fetched(own)},{exact})" for own, exact in pairs]
        if not clean.pile:
            return scores
        rest = f"LN({fit.clusters.share_of_curves})"
        scores = [f"IF({clean.pile}>0,{_IMPOSSIBLE},{score}+{rest})" for score in scores]
        for j in population.pile_places:
            scores.insert(
                j, f"IF({clean.pile}={j + 1},LN({fit.clusters.weights[j]}),{_IMPOSSIBLE})"
            )
        return scores

    def _likeliest(self, header: str, figures: Cells) -> tuple[Cells, str]:
        """The place of each row's highest figure, and an array formula for that figure."""
        adding, found = ones(figures.width, ";"), str(figures.width)
        for number, own in reversed(list(enumerate(figures.columns[:-1], 1))):
            found = f"IF(MMULT(--({figures}>{own}),{adding})=0,{number},{found})"
        place, whole = self.clean.table.add(header, width=9), f'IF({self.used},{found},"")'
        place.fill(whole, when=self.guard, array=place.area.shape)
        numbers = "{" + ",".join(map(str, range(1, figures.width + 1))) + "}"
        return place, f"MMULT({figures}*({place}={numbers}),{adding})"

    def _class_probabilities(self) -> Cells:
        classes = self.plan.population.classes
        columns = self.clean.table.add(*(f"P(class {j})" for j in range(1, len(classes) + 1)))
        for column, one in zip(columns.columns, classes, strict=True):
            own = self.scores[:, one.clusters.start : one.clusters.stop]
            total = f"MMULT(EXP({own}-{self.log_density}),{ones(own.width, ';')})"
            self._fill(column, f"{self.used}*{total}", theme.SHARE)
        return columns

    def _call(self, calling: Calling, probable: str) -> str:
        """A pile keeps its rows, and a range across a cutoff gets its likeliest class."""
        if not calling.cutoffs:
            return probable
        clean, classes = self.clean, self.plan.population.classes
        numbers = [j for j, one in enumerate(classes, 1) if one.curves]
        steps = "{" + ";".join(str(b - a) for a, b in pairwise(numbers)) + "}"

        def by_cutoffs(x: Cells) -> str:
            return f"{numbers[0]}+MMULT(--({x}>TRANSPOSE({calling.cutoffs})),{steps})"

        call = by_cutoffs(clean.x)
        if ranges := clean.ranges:
            low, high = (ranges.fetched(by_cutoffs(end)) for end in (ranges.lower, ranges.upper))
            within = f"IF({probable}<{low},{low},IF({probable}>{high},{high},{probable}))"
            call = f"IF({ranges.has_any},IF({clean.slot}>0,{within},{call}),{call})"
        if clean.pile:
            call = f"IF({clean.pile}>0,{probable},{call})"
        return f"IF({calling.usable},{self.used}*({call}),{probable})"
