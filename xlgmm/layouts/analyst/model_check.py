"""The Model check sheet: the data's counts against those that the curves expect."""

from dataclasses import replace

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.cutoffs import Cutoffs
from xlgmm.layouts.analyst.fit import FitSheet, parameter_count
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.start import Statistics
from xlgmm.layouts.analyst.wording import whole
from xlgmm.layouts.page import UNTHREADED, Formula, PageTable, Region, either, number_at, words
from xlgmm.mixture.inference.boundaries import boundaries
from xlgmm.mixture.inference.goodness import FEWEST_IN_A_CELL, HAIR, MISFIT, MOST_CELLS
from xlgmm.sheet.look import Axis, Chart, Series

_CHART_HEIGHT = 300
_COUNT = theme.number("#,##0.0")
_QUANTILES, _BEYOND = 30, 4  # places among the data, and on each side of them
_SURE = "1E-6"  # nearer to 0 or 1, a share has too few digits left for its normal score


class ModelCheck:
    """`test` is the deviance, its degrees of freedom and p. `caution` is a sentence or nothing."""

    def __init__(
        self,
        plan: Plan,
        pages: Pages,
        statistics: Statistics,
        fit: FitSheet,
        cutoffs: Cutoffs | None,
        of_bins: Region | None,
    ) -> None:
        """`of_bins` is the test of a table of bins, which has its own cells."""
        self.plan, self.pages, self.statistics, self.fit = plan, pages, statistics, fit
        self.page = page = pages.add("Model check", 22, *[12] * 7)
        page.title("Does the model fit?")
        page.paragraph(
            "The values are counted in cells, and the deviance test compares those counts with "
            f"what the curves expect. A p below {MISFIT} denies the curves, and so do too many "
            "values in a grey zone. Sensitivity and specificity are then quoted only as ranges, "
            "which allow for the values near the cutoff that the curves fail to explain."
        )
        verdict_row, page.row = page.row, page.row + 2
        labels = ("Deviance", "Degrees of freedom", "p")
        self.test = page.table(1, left=1, header_lines=2).add(*labels)
        zones = self._zone_table(cutoffs) if cutoffs and cutoffs.bayes else None
        chart_row = page.row + 1
        page.leave_room(_CHART_HEIGHT + 30)
        page.heading("Observed and expected counts")
        self.hair = f"{HAIR:.0E}*{fit.digits.typical_sd}"
        numbers, observed, expected = self._cells()
        self._fill_test(observed, expected, of_bins)

        is_misfit = f"IF(ISNUMBER({self.test[:, 2]}),{self.test[:, 2]}<{MISFIT},FALSE)"
        said = [either(is_misfit, "The curves miss the counts by more than chance would. ")]
        if cutoffs:
            said += self._judge_cutoffs(cutoffs, zones, is_misfit)
        page.row += 1
        self.caution = page.line("Caution").fill(words(*said), theme.working(theme.LABEL), when="")
        is_sound = page.line("The curves stand").fill(f'{self.caution}=""', theme.ASIDE, when="")
        pages.define(pages.curves_stand, is_sound)
        pages.publish(gmm_deviance=self.test)
        quantiles = self._quantiles()

        end, page.row = page.row, verdict_row
        untested = "There are too few values, or cells, to test the curves."
        sound = either(
            f"ISNUMBER({self.test[:, 2]})", "The counts do not deny the curves.", untested
        )
        verdict = either(pages.curves_stand, sound, Formula(self.caution))
        page.banner(verdict, pages.curves_stand, theme.CAUTION, 200, waiting=untested)
        page.row = end
        self._add_charts(chart_row, [numbers, observed, expected], quantiles)

    def _expected_below(self, x: str) -> str:
        """A term for each curve, since IronCalc's NORM.S.DIST takes no arrays."""
        curves = zip(self.fit.weights_of_all_rows, self.fit.means, self.fit.sds, strict=True)
        terms = (f"{w}*_xlfn.NORM.S.DIST(({x}-{mean})/{sd},TRUE)" for w, mean, sd in curves)
        return f"{self.pages.n}*({'+'.join(terms)})"

    def _observed_below(self, x: str, expected: str) -> str:
        """A range that reaches across x is parted there as the curves would part it."""
        pages, low, high = (
            self.pages,
            self.pages.name("range_before"),
            self.pages.name("range_up_to"),
        )
        is_past, is_in = (
            f"({x}>={pages.range_high}-{self.hair})",
            f"({x}>{pages.range_low}+{self.hair})",
        )
        part = f"{is_past}+(1-{is_past})*{is_in}*({expected}-{low})/({high}-{low}+1E-300)"
        ranges = f"IF({pages.has_ranges},SUMPRODUCT({pages.range_times},{part}),0)"
        return f'SUMIFS({pages.exact},{pages.x},"<"&({x}-{self.hair}))+{ranges}'

    def _below(self, table: PageTable, x: Region, what: str = "that") -> tuple[Region, Region]:
        """Two more columns, as far down as x: the values observed below it, and those expected."""
        expected, observed = (
            table.add(f"{kind} below {what}")[: len(x)] for kind in ("Expected", "Observed")
        )
        when, style = f"AND({self.pages.has_fit},ISNUMBER({x.down}))", theme.working(_COUNT)
        expected.fill(self._expected_below(x.down), style, when=when, array=UNTHREADED)
        observed.fill(
            self._observed_below(x.down, expected.down), style, when=when, array=UNTHREADED
        )
        return observed, expected

    def _cells(self) -> tuple[Region, Region, Region]:
        plan, pages, page = self.plan, self.pages, self.page
        comparison = plan.snapshot and plan.snapshot.analysis.comparison
        wanted = None if comparison else self._cells_wanted()
        if comparison:  # with no edge at all, any will do that leaves one cell empty
            typed = comparison.edges if len(comparison.edges) else comparison.points.x[0, :1] - 1
        table = page.table(len(typed) + 1 if comparison else MOST_CELLS, header_lines=2)
        numbers, tops = table.numbered("Cell"), table.add("Up to")
        observed, expected = table.add("Observed", "Expected").columns
        edges, style = table.add("That, as x")[:-1], theme.working(plan.fitted_style())
        if wanted:
            self._fill_edges(table, edges, numbers.down, wanted)
        else:
            edges.put(typed, style)
        tops[:-1].fill(plan.to_units(edges.down), plan.units_style)
        tops[-1].put("the rest")
        for counts, below in zip((observed, expected), self._below(table, edges), strict=True):
            below[-1].moved(1).fill(pages.n, theme.working(_COUNT))
            look = theme.WHOLE if counts is observed else _COUNT
            counts[0].fill(below.down, look)
            counts[1:].fill(f"{below.moved(1).down}-{below.down}", look, array=UNTHREADED)
        return numbers, observed, expected

    def _cells_wanted(self) -> Region:
        n, rows = self.pages.n, f'COUNTIF({self.pages.exact},">0")'
        most = f"MAX(1,INT(MIN({MOST_CELLS},2*{n}^0.4,{n}/{FEWEST_IN_A_CELL},{rows})))"
        return self.page.line("Cells wanted").fill(most, theme.ASIDE)

    def _fill_edges(self, table: PageTable, edges: Region, number: str, wanted: Region) -> None:
        """Halfway from every so-many-th value to the next, or else at the ends of the bins."""
        pages, style = self.pages, theme.working(self.plan.fitted_style())
        x, exact, rows = (
            pages.in_use(pages.x),
            pages.in_use(pages.exact),
            f'COUNTIF({pages.exact},">0")',
        )
        place = f"MAX(1,ROUND(MIN({number},{wanted}-1)*{rows}/{wanted},0))"
        ends = f"IF({pages.range_times}>0,{pages.range_high})"
        of_bins = f'SMALL({ends},MAX(1,MIN({number},COUNTIF({pages.range_times},">0")-1)))'
        last = table.add("The last value in it")[:-1]
        last.fill(f"IF({rows}>0,SMALL(IF({exact}>0,{x}),{place}),{of_bins})", style, array=(1, 1))
        span = f"{self.statistics.largest}+{self.statistics.sd}*20"
        following = f"MIN(IF(({exact}>0)*({x}>{last.down}+{self.hair}),{x},{span}))"
        halfway = f"IF({number}<{wanted},({last.down}+{following})/2,{span})"
        edges.fill(f"IF({rows}>0,{halfway},{last.down})", style, array=(1, 1))

    def _fill_test(self, observed: Region, expected: Region, of_bins: Region | None) -> None:
        statistic, freedom, p = self.test.columns
        count = parameter_count(self.plan, self.plan.k)
        own = [_deviance(str(observed), str(expected)), f'COUNTIF({observed},">0.5")-1-{count}']
        if of_bins:
            own[1] = f"IF(ISNUMBER({of_bins}),{of_bins}-1-{count},{own[1]})"
        statistic.fill(own[0], theme.number("#,##0.00"), array=(1, 1))
        freedom.fill(own[1])
        p.fill(f"_xlfn.CHISQ.DIST.RT({statistic},{freedom})", theme.SHARE, when=f"N({freedom})>0")

    def _zone_table(self, cutoffs: Cutoffs) -> Region:
        self.page.heading("Values in the grey zones")
        table = self.page.table(len(cutoffs.bayes))
        between = table.add("Between", align="left")
        for cell, pair in zip(between, cutoffs.bayes, strict=True):
            cell.fill(self.pages.names.between(pair), theme.LABEL, when="")
        zones = table.add("Observed", "Expected", "p")
        self.pages.publish(gmm_grey_counts=zones)
        return zones

    def _judge_cutoffs(
        self, cutoffs: Cutoffs, zones: Region | None, is_misfit: str
    ) -> list[Formula]:
        """Fills in the quoted rates, and returns what is to be said of each grey zone."""
        found, said = boundaries(self.plan.population), []
        for pair in range(len(found)):
            if not (zones and pair in cutoffs.bayes):
                cutoffs.quoted[pair].fill(cutoffs.modelled[pair].each, theme.RATE)
                continue
            observed, expected, p = zones[list(cutoffs.bayes).index(pair)].columns
            gap = self._near_cutoff(cutoffs, pair, observed, expected, p)
            is_crowded = f"IF(ISNUMBER({p}),{p}<{MISFIT},FALSE)"
            unexplained = f"MAX({gap},ABS(N({observed})-N({expected})))"
            sides = found[pair].upper, found[pair].lower
            for cell, rate, curves in zip(
                cutoffs.quoted[pair].columns, cutoffs.modelled[pair].columns, sides, strict=True
            ):
                weights = self.fit.weights_of_all_rows[curves.start : curves.stop]
                size = f"{self.pages.n}*SUM({weights})"
                high = f"MAX(1,-INT(-100*{rate}))"
                low = f"MAX(0,MIN({high}-1,INT(100*({rate}-{unexplained}/({size})))))"
                is_denied = f"AND(ISNUMBER({rate}),OR({is_misfit},{is_crowded}))"
                cell.fill(f'IF({is_denied},{low}&" to "&{high}&"%",{rate})', theme.RATE)
            counts = (
                "They expect ",
                whole(expected),
                " values in a grey zone, and ",
                whole(observed),
            )
            said.append(
                either(
                    is_crowded, words("The curves overrate the cutoff. ", *counts, " lie there. ")
                )
            )
        return said

    def _near_cutoff(
        self, cutoffs: Cutoffs, pair: int, observed: Region, expected: Region, p: Region
    ) -> str:
        """Fills in a grey zone's figures, and returns by how many the curves miss the values below
        the cutoff. For the test, each end moves out to halfway between the values beside it."""
        pages, page, style = self.pages, self.page, theme.working(self.plan.fitted_style())
        page.heading(f"Workings for cutoff {pair + 1}")
        table = page.table(3, header_lines=2)
        table.add("Place", align="left").put(
            ["Grey zone from", "Grey zone to", "The cutoff"], theme.LABEL
        )
        places = table.add("x")
        for cell, source in zip(places, cutoffs.places[pair], strict=True):
            cell.fill(str(source), style)
        seen, due = self._below(table, places)
        x, end, is_exact = pages.in_use(pages.x), places.down, f"({pages.in_use(pages.exact)}>0)"
        lower, upper = (
            f"{extreme}(IF({is_exact}*({x}{test}{end}),{x},{none}))"
            for extreme, test, none in (("MAX", "<", "-1E+200"), ("MIN", ">=", "3E+200"))
        )
        # LibreOffice must hear of a change to any of the places through an ordinary formula.
        both = f"COUNT({places})-COUNT({places[2]})=2"
        halfway = table.add("Halfway between values")[:2]
        halfway.fill(f"({lower}+{upper})/2", theme.working(theme.TINY), when=both, array=(1, 1))
        moved = table.add("Moved out")
        for row, extreme in enumerate(("MIN", "MAX")):
            further = f"{extreme}({halfway[row]},{places[row]})"
            own = f"IF(ABS({halfway[row]})<1E+199,{further},{places[row]})"
            moved[row].fill(own, style, when=both)
        allowed = table.add("Expected below that")
        allowed[:2].fill(
            self._expected_below(moved.down), theme.working(_COUNT), when=both, array=UNTHREADED
        )
        observed.fill(f"{seen[1]}-{seen[0]}", theme.WHOLE, when=both)
        expected.fill(f"{due[1]}-{due[0]}", _COUNT, when=both)
        most = f"({allowed[1]}-{allowed[0]})"
        statistic = _deviance(
            *(f"({{0,1}}*{pages.n}+{{1,-1}}*{count})" for count in (observed, most))
        )
        tail = f"_xlfn.CHISQ.DIST.RT({statistic},1)/2"
        p.fill(f"IF({observed}>{most},{tail},1)", theme.SHARE, when=both, array=(1, 1))
        return f"ABS(N({seen[2]})-N({due[2]}))"

    def _quantiles(self) -> tuple[Region, Region]:
        """Even places among the data, and where the curves have as many values below them."""
        plan, page, statistics = self.plan, self.page, self.statistics
        page.heading("Workings for the quantile plot")
        table = page.table(_QUANTILES + 2 * _BEYOND, header_lines=2)
        number, style = (
            table.numbered("Place", first=1 - _BEYOND).down,
            theme.working(plan.fitted_style()),
        )
        step = f"({statistics.largest}-{statistics.smallest})/{_QUANTILES + 1}"
        x = table.add("x").fill(f"{statistics.smallest}+{number}*{step}", style)
        # Between two places, a normal curve's share is nearly straight as a normal score.
        seen, due = (
            table.add(f"{kind}, as a normal score").fill(
                f"_xlfn.NORM.S.INV(MAX({_SURE},MIN(1-{_SURE},{below.down}/{self.pages.n})))",
                theme.working(theme.SHARE),
                array=UNTHREADED,
            )
            for kind, below in zip(("Observed", "Expected"), self._below(table, x), strict=True)
        )
        inner = slice(_BEYOND, -_BEYOND)
        score, row = seen[inner].down, table.add("The place before it")[inner]
        row.fill(
            f"MIN({len(x) - 1},IFERROR(MATCH({score},{due}),1))", theme.ASIDE, array=UNTHREADED
        )
        before, after = number_at(due, row.down), number_at(due, f"{row.down}+1")
        part = f"MAX(0,MIN(1,({score}-{before})/({after}-{before}+{_SURE})))"
        modelled = table.add("x by the curves")[inner]
        modelled.fill(f"{number_at(x, row.down)}+{step}*{part}", style, array=UNTHREADED)
        return modelled, x[inner]

    def _add_charts(self, row: int, counts: list[Region], quantiles: tuple[Region, Region]) -> None:
        page, (numbers, observed, expected), (modelled, actual) = self.page, counts, quantiles
        bars = Series("column", "Observed", numbers.source, observed.source, theme.BARS)
        dots = Series(
            "line",
            "Expected",
            numbers.source,
            expected.source,
            theme.NAVY,
            "none",
            marker="circle",
            marker_size=4,
        )
        line = Series("scatter", "A perfect fit", actual.source, actual.source, theme.GREY, width=1)
        points = replace(dots, kind="scatter", name="The data", x=modelled.source, y=actual.source)
        # A logarithmic axis spans whole powers of ten, and a template's could not be switched.
        units = " (x)" if self.plan.is_template else " (natural log)" * self.plan.scale.is_on
        left = page.pixels(4)
        page.look.charts += [
            Chart(
                row,
                0,
                "Observed and expected",
                "The table below gives the figures.",
                Axis("Cell"),
                Axis("Values in the cell"),
                (bars, dots),
                left,
                _CHART_HEIGHT,
                "apart",
            ),
            Chart(
                row,
                4,
                "Quantile plot",
                "Where the curves fit, the dots follow the line.",
                Axis(f"By the curves{units}"),
                Axis(f"In the data{units}"),
                (line, points),
                page.pixels() - left,
                _CHART_HEIGHT,
            ),
        ]


def _deviance(observed: str, expected: str) -> str:
    return f"MAX(0,2*SUMPRODUCT({observed},LN((ABS({observed})+1E-100)/(ABS({expected})+1E-100))))"
