"""The columns that score cleaned values: by cluster, by class, and by the cutoffs."""

from dataclasses import dataclass
from itertools import pairwise

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.clean_values import CleanValues
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.page import Region, counting, ones
from xlgmm.sheet.look import Style

DIGITS = 10  # of each stored result; the rest would add a fifth to the size of a file
_IMPOSSIBLE = "-1E+200"  # a score below any that a curve gives


@dataclass(frozen=True)
class Calling:
    """The cutoffs in use above each class of curves but the last, on the scale of the fit, and
    whether they all exist. With one such class there are none."""

    cutoffs: Region | None
    usable: Region


class Scoring:
    """`cluster` is blank in a row that is not scored. The other columns mean nothing there.

    `counted` is how often a row is in the counts: 0 for an outlier and for a known sample, which is
    `held_in` a class."""

    def __init__(
        self,
        plan: Plan,
        pages: Pages,
        clean: CleanValues,
        fit: FitSheet,
        calling: Calling | None,
        kept: Region,
        guard: str,
    ) -> None:
        """`kept` is how often each row counts: 0 for an outlier, which is scored all the same."""
        self.plan, self.clean, self.kept, self.guard = plan, clean, kept, guard
        self.counted = self.held_in = kept
        table, k, self.used = clean.table, plan.population.k, f"({clean.given}>0)"
        self.scores = table.add(*(f"Score {j}" for j in range(1, k + 1)))
        for column, score in zip(self.scores.columns, self._own_scores(fit), strict=True):
            self._fill(
                column, f"{self.used}*({score})", theme.CELL if clean.pile else theme.LIKELIHOOD
            )
        self.cluster, top = self._likeliest("Cluster", self.scores)
        # Taken from the top score, the densities cannot all vanish, however far out x lies.
        relative = f"LN(MMULT(EXP({self.scores}-{top}),{ones(k, ';')}))"
        self.log_density = self._fill(
            table.add("Log density"), f"{top}+{relative}", theme.LIKELIHOOD
        )

        if clean.stratum:
            self._hold(pages, fit)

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

    def _fill(self, column: Region, formula: str, style: Style = theme.CELL) -> Region:
        whole = f"IF({self.guard},{formula},0)"
        return column.fill(whole, style, when="", array=column.area.shape, digits=DIGITS)

    def _own_scores(self, fit: FitSheet) -> list[str]:
        """By the weights of the row's own group."""
        scores = self._scores(fit)
        if not (self.clean.stratum and fit.strata and self.plan.rows.groups):
            return scores
        pairs = zip(scores, fit.strata.offsets.columns, strict=True)
        return [f"{score}+MMULT({self.clean.is_in_stratum},{offsets})" for score, offsets in pairs]

    def _hold(self, pages: Pages, fit: FitSheet) -> None:
        """The shares that the fit gives each row, in which a known sample is held in its class."""
        assert fit.strata
        table, is_in = self.clean.table, self.clean.is_in_stratum
        held = table.add(*(f"Held share {j + 1}" for j in range(self.plan.k)))
        for column, ratios, j in zip(
            held.columns, fit.strata.ratios.columns, self.plan.curve_numbers, strict=True
        ):
            probability = f"EXP({self.scores[:, j - 1]}-{self.log_density})"
            self._fill(column, f"{probability}*MMULT({is_in},{ratios})", theme.SHARE)
        total = f"IF({self.guard},MMULT({held},{ones(self.plan.k, ';')}),0)+1E-300"
        column = table.add("Their sum")
        pages.publish(
            held=held, held_total=column.fill(total, theme.SHARE, when="", array=column.area.shape)
        )
        self.held_in = self._fill(
            table.add("Known as class"), f"MMULT({is_in},{pages.name('stratum_class')})"
        )
        self.counted = self._fill(table.add("Times, if unknown"), f"{self.kept}*({self.held_in}=0)")

    def _scores(self, fit: FitSheet) -> list[str]:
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

    def _likeliest(self, header: str, figures: Region) -> tuple[Region, str]:
        """The place of each row's highest figure, and an array formula for that figure."""
        adding, found = ones(figures.width, ";"), str(figures.width)
        for number, own in reversed(list(enumerate(figures.columns[:-1], 1))):
            found = f"IF(MMULT(--({figures}>{own}),{adding})=0,{number},{found})"
        place, whole = self.clean.table.add(header, width=9), f'IF({self.used},{found},"")'
        place.fill(whole, when=self.guard, array=place.area.shape)
        return place, f"MMULT({figures}*({place}={counting(figures.width)}),{adding})"

    def _class_probabilities(self) -> Region:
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

        def by_cutoffs(x: Region, test: str = ">") -> str:
            return f"{numbers[0]}+MMULT(--({x}{test}TRANSPOSE({calling.cutoffs})),{steps})"

        call = by_cutoffs(clean.x)
        if ranges := clean.ranges:
            low, high = map(
                ranges.fetched, (by_cutoffs(ranges.lower, ">="), by_cutoffs(ranges.upper))
            )
            within = f"IF({probable}<{low},{low},IF({probable}>{high},{high},{probable}))"
            call = f"IF({ranges.has_any},IF({clean.slot}>0,{within},{call}),{call})"
        if clean.pile:
            call = f"IF({clean.pile}>0,{probable},{call})"
        return f"IF({calling.usable},{self.used}*({call}),{probable})"
