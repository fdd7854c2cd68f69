"""The Scoring sheet: every row of the Data sheet, cleaned for the fit and scored by it."""

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.clean_values import CleanValues
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.result_columns import ResultColumns
from xlgmm.layouts.analyst.scoring import DIGITS, Calling, Scoring
from xlgmm.layouts.analyst.screen import FRINGE
from xlgmm.layouts.analyst.start import Start
from xlgmm.layouts.analyst.strata_steps import stratum_headers
from xlgmm.layouts.page import Region, are_numbers


class ScoringSheet:
    """`times` is how often each row counts in the curves, and `exact` how often as a number."""

    def __init__(
        self,
        plan: Plan,
        pages: Pages,
        data: Data,
        start: Start,
        fit: FitSheet,
        calling: Calling | None,
    ) -> None:
        self.plan, self.pages = plan, pages
        page = pages.add("Scoring", 30, *[12] * 10, landscape=True)
        page.title("Scoring")
        page.paragraph(
            f"These are rows 2 to {len(data.values) + 1:,} of the Data sheet, in order, wherever "
            "its cells have been moved. A score is the log of a cluster's weight times its density "
            "at x. The Data sheet shows the results."
        )
        ready = page.line("Ready", note="There is a fit, and the grey zone has a probability.")
        has_rows = page.line("The rows can be read")
        skipped = page.line("Skipped", note="Rows that are not counted, down to the last entry.")
        given, wild = page.line("Values given"), page.line("Outliers, set aside")
        least = page.line("Least positive value") if plan.takes_zeros else None
        note = "They are not once the data have moved as a whole."
        screens = page.line("Far rows are set aside", note=note) if start.screen else None

        last = page.line("Rows in use", note="Down to the last entry.")
        page.row += bool(plan.strata)

        table = page.table(len(data.values), header_lines=2)
        ranges = "In the data", plan.room_for_ranges
        self.clean = clean = CleanValues(
            plan,
            pages,
            table,
            start,
            data.inputs,
            ranges,
            pages.has_rows,
            (data.groups, data.known),
        )
        sources = [clean.entered, *clean.labels, *(start.screen.inputs if start.screen else [])]
        sources += map(pages.cells, ["gmm_log", "gmm_tied"] * plan.is_template)
        is_read = f"COUNT({','.join(map(str, sources))})>=0"
        pages.define(pages.has_rows, has_rows.fill(is_read, when=""))
        page.guard = pages.has_rows
        is_filled = f'({clean.entered}<>"")*(ROW({clean.given})-ROW({clean.given[0].moved(-1)}))'
        last.fill(f"MAX({is_filled})", theme.WHOLE, array=(1, 1))
        self.rows_in_use = last
        pages.define(
            pages.skipped, skipped.fill(f'{last}-COUNTIF({clean.given},">0")', theme.WHOLE)
        )
        pages.define(pages.n_given, given.fill(f"SUM({clean.given})", theme.WHOLE))
        if least:
            pages.define(pages.least_positive, least.fill(self._least(), array=(1, 1)))

        kept = clean.kept(screens or "0")
        if start.screen and screens:
            fringe = f"SUM({clean.beyond(start.screen, FRINGE)}*{clean.given})"
            is_as_built = f"{fringe}<={start.screen.most_on_fringe}"
            screens.fill(f"AND({start.heeds_outliers},{is_as_built})", array=(1, 1))
        pages.define(pages.n_outliers, wild.fill(f"SUMPRODUCT({clean.given}-{kept})", theme.WHOLE))
        self._count(kept, start)
        pages.define(pages.x, clean.x)
        pages.define(pages.given, clean.given)
        if clean.pile:
            pages.define(pages.pile, clean.pile)
        if clean.stratum:
            pages.define(pages.stratum, clean.stratum)
        for name in (pages.x, pages.times, pages.exact, pages.powers) * plan.is_template:
            pages.cut_short[pages.in_use(name)] = pages.named[name].first_rows(f"MAX(2,N({last}))")
        pages.freeze_above(clean.x)

        # Through this cell, a change of rule reaches all that LibreOffice would leave stale.
        settings = [
            f"ISNUMBER({pages.grey})",
            f"COUNTA({pages.names.labels})>0",
            *([f"ISLOGICAL({calling.usable})"] if calling else []),
        ]
        is_ready = f"AND({pages.has_fit},{','.join(settings)})"
        pages.define(pages.has_calls, ready.fill(is_ready, when=""))
        self.scoring = Scoring(plan, pages, clean, fit, calling, kept, pages.has_calls)
        pages.define(pages.scores, self.scoring.scores)
        pages.define(pages.log_density, self.scoring.log_density)
        self.results = ResultColumns(plan, pages.names, data.table)
        self.results.fill(self.scoring)
        self.bin_count = None
        if clean.ranges:
            before, up_to = clean.ranges.expected_below(fit.weights_of_all_rows, fit.means, fit.sds)
            pages.publish(range_before=before, range_up_to=up_to)
            comparison = plan.snapshot and plan.snapshot.analysis.comparison
            if comparison and comparison.is_table_of_bins:
                self.bin_count = clean.ranges.bin_count()

    def _least(self) -> str:
        clean = self.clean
        assert clean.ranges
        values, ends = clean.entered[:, 0], clean.ranges.low.to(clean.ranges.high)
        exact = f"IF(({clean.given}>0)*({clean.slot}=0),{values},1E+300)"
        return (
            f"MIN({exact},IF({are_numbers(ends)}*({ends}>0)*{clean.ranges.readable},{ends},1E+300))"
        )

    def _count(self, kept: Region, start: Start) -> None:
        plan, pages, clean = self.plan, self.pages, self.clean
        if clean.pile:
            kept = clean.add("Times in the curves", f"{kept}*({clean.pile}=0)")
        self.times = self.exact = pages.define(pages.times, kept)
        if ranges := clean.ranges:
            self.exact = clean.add("Times, if exact", f"{self.times}*({clean.slot}=0)")
            pages.define(pages.range_low, ranges.lower)
            pages.define(pages.range_high, ranges.upper)
            pages.define(pages.range_side, ranges.side)
            pages.define(pages.range_times, ranges.count(self.times))
            pages.define(pages.has_ranges, ranges.has_any)
            if clean.stratum:
                counts = ranges.count_by_stratum(
                    self.times, clean.is_in_stratum, stratum_headers(pages)
                )
                pages.publish(range_times_by_stratum=counts)
            if plan.rows.below is not None:
                pages.publish(gmm_below=ranges.high[0])
            if plan.rows.above is not None:
                pages.publish(gmm_above=ranges.low[int(plan.rows.below is not None)])
            pages.define(pages.name("ranges_read"), ranges.texts_read())
        pages.define(pages.exact, self.exact)
        if plan.schedule.refits:
            pages.define(pages.powers, self._powers(start.statistics.mean))

    def _powers(self, mean: Region) -> Region:
        """What a step's sums add up. u is x less the data's mean, which keeps the squares small."""
        plan, pages, table = self.plan, self.pages, self.clean.table

        def fill(cells: Region, formula: str, power: int) -> Region:
            whole = f"IF({pages.has_data},{formula},0)"
            style = plan.fitted_style(power) if power else theme.CELL
            return cells.fill(whole, style, when="", array=cells.area.shape, digits=DIGITS)

        u = f"({pages.x}-{mean})"
        if plan.d > 1:
            one = fill(table.add("1: in use", width=9), f"--({pages.times}>0)", 0)
            offsets = table.add(*(f"u{a + 1} = x{a + 1} - mean" for a in range(plan.d)))
            return one.to(fill(offsets, u, 1))
        fill(table.add("Times × u (u = x - mean)", width=14), f"{pages.exact}*{u}", 1)
        last = fill(table.add("Times × u²"), f"{pages.exact}*{u}^2", 2)
        if self.clean.stratum:
            members = table.add(*stratum_headers(pages, "Times in "))
            last = fill(members, f"{pages.exact}*{self.clean.is_in_stratum}", 0)
            pages.publish(members=last)
        return self.exact.to(last)
