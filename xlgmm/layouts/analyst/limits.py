"""The Limits sheet: each different limit or bin among some values, and what the curves say of it.

Rows that hold the same text are worked out once, here. So a step pays for a handful of ranges,
and for nothing while there are none.
"""

from typing import NamedTuple

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.em_formulas import FAINTEST, CurveFormulas, range_mass
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.start import Statistics
from xlgmm.layouts.page import Formula, Page, Region, are_numbers, numeral
from xlgmm.sheet.look import Style

_OPEN = '"open"'
_FAR = 1000  # times the data's span, where no curve reaches


def spelled(lower: float, upper: float) -> str:
    """A range as a cell holds it. Excel would take 10-20 for a date if it were typed again."""
    low, high = (f"{end:.15g}" for end in (lower, upper))
    return f"<{high}" if low == "-inf" else f">{low}" if high == "inf" else f"{low} to {high}"


def _page(pages: Pages) -> Page:
    if "Limits" in pages.tops:
        return pages.tops["Limits"].page
    page = pages.add("Limits", 8, 18, 16, *[11] * 8, landscape=True)
    page.title("Limits and bins")
    page.paragraph(
        "A cell such as <3, >200 or 10 to 20 says only between what its value lies. Each different "
        "one is listed here. Its score in a cluster is the log of the cluster's weight times the "
        "share of its curve in that range. An open end is put far beyond all the curves."
    )
    return page


class _Numbers(NamedTuple):
    """Those at or past a limit, and the range that they stand for."""

    label: str
    sign: str
    limit: str
    low: str | float
    high: str | float


class RangeTable:
    """The first rows are for numbers that stand for a range. The rest list the texts that occur.

    `slots` is the formula for each value's row here, or 0 for a value that is no range.
    """

    def __init__(
        self, plan: Plan, pages: Pages, heading: str, entered: Region, texts: int, guard: str
    ) -> None:
        self.plan, self.pages, self.entered = plan, pages, entered
        self.page = page = _page(pages)
        page.heading(heading)
        rules = self._numbers_as_ranges()
        self.has_any = page.at(page.row, 2)
        page.at(page.row, 0, 1, 2).merged().put("There are some", theme.LABEL)
        page.row += 1
        self.table = table = page.table(len(rules) + texts, header_lines=2)
        self.numbers = table.numbered("Row")
        self.texts, tidied = table.add("As typed", align="left"), table.add("Tidied")
        self.low, self.high = table.add("From", "To").columns
        self.readable = table.add("1: it can be read")
        self.listed = slice(len(rules), None)
        for row, rule in enumerate(rules):
            self.texts[row].put(rule.label, theme.LABEL)
            self.low[row].to(self.readable[row]).put([rule.low, rule.high, 1.0])
        has_text = self._list_texts(tidied[self.listed])

        listed = f"TRANSPOSE({self.texts[self.listed]})"
        readable = f"{self.numbers[self.listed]}*{self.readable[self.listed]}"
        self.slots = f"MMULT(--({entered}={listed}),{readable})"
        for number, rule in reversed(list(enumerate(rules, 1))):
            is_meant = f"{are_numbers(entered)}*({entered}{rule.sign}{rule.limit})"
            self.slots = f"IF({is_meant},{number},{self.slots})"
        present = [str(has_text), *(f'COUNTIF({entered},"{r.sign}"&{r.limit})>0' for r in rules)]
        self.has_any.fill(f"AND({guard},OR({','.join(present)}))", when="")

    def _numbers_as_ranges(self) -> list[_Numbers]:
        below, above, found = self.plan.rows.below, self.plan.rows.above, []
        if below is not None:
            found.append(_Numbers(f"{below:.15g} or less", "<=", numeral(below), "open", below))
        if above is not None:
            found.append(_Numbers(f"{above:.15g} or more", ">=", numeral(above), above, "open"))
        zeros = _Numbers(
            "0 or less, for logs", "<=", self.plan.scale.formula(0, "-1E+300"), "open", 0.0
        )
        return found + [zeros] * self.plan.takes_zeros

    def _list_texts(self, tidied: Region) -> Region:
        entered, texts = self.entered, self.texts[self.listed]
        is_text = f'1*({entered}>"")'
        # An ordinary formula, so that LibreOffice passes every edit on to what it guards.
        has_text = self.has_any.moved(0, 2).fill(f"SUMPRODUCT({is_text})>0", when="")
        has_text.moved(0, -1).put("Some text", theme.CELL)
        first = f"INDEX({entered},MATCH(1,{is_text},0))"
        texts[0].fill(first, theme.LABEL, when=str(has_text), array=(1, 1))
        above = f"{texts[0]}:{self.page.local(texts.down)}"
        following = f"INDEX({entered},MATCH(1,{is_text}*ISERROR(MATCH({entered},{above},0)),0))"
        later = f'IFERROR({following},"")'
        texts[1:].fill(later, theme.LABEL, when=f'AND({has_text},{texts.down}<>"")', array=(1, 1))

        text, used = f"LOWER({texts.down})", f'AND({has_text},{texts.down}<>"")'
        # MID(1/2,2,1) is the decimal mark of the reader's own country.
        swaps = {" ": '""', "=": '""', "≤": '"<"', "≥": '">"', "to": '"~"', ".": "MID(1/2,2,1)"}
        for old, new in swaps.items():
            text = f'SUBSTITUTE({text},"{old}",{new})'
        tidy = tidied.fill(text, theme.ASIDE, when=used).down
        sign, rest = f"LEFT({tidy},1)", f"VALUE(MID({tidy},2,99))"
        split = f'IFERROR(FIND("~",{tidy}),FIND("-",{tidy},2))'
        ends = [
            f'IF({sign}="<",{_OPEN},IF({sign}=">",{rest},VALUE(LEFT({tidy},{split}-1))))',
            f'IF({sign}=">",{_OPEN},IF({sign}="<",{rest},VALUE(MID({tidy},{split}+1,99))))',
        ]
        low, high = (
            column[self.listed].fill(f'IFERROR({end},"?")', when=used).down
            for column, end in zip((self.low, self.high), ends, strict=True)
        )
        is_above = (
            f"AND({high}={_OPEN},ISNUMBER({low}),{self.plan.scale.formula(f'{low}>0', 'TRUE')})"
        )
        is_positive = f",{high}>0" * (self.plan.scale.is_on and not self.plan.takes_zeros)
        has_top = f"AND(ISNUMBER({high}),OR({low}={_OPEN},{low}<{high}){is_positive})"
        self.readable[self.listed].fill(f"IF(OR({is_above},{has_top}),1,0)", when="")
        return has_text

    def place(self, slots: Region, statistics: Statistics) -> None:
        """Add each range's ends on the scale of the fit, and the x at which it is shown."""
        plan, pages, table, self.row_slots = self.plan, self.pages, self.table, slots
        low, high, style = self.low.down, self.high.down, theme.working(plan.fitted_style())
        scale, has_high = plan.scale, f"ISNUMBER({high})"
        has_low = scale.formula(f"N({low})>0", f"ISNUMBER({low})")
        positive = f"IF({high}>0,{high},{pages.least_positive})" if plan.takes_zeros else high
        bottom, top = scale.formula(f"LN({low})", low), scale.formula(f"LN({positive})", high)

        def add(header: str, formula: str, otherwise: str = "0", when: str = "") -> Region:
            wanted = f"AND({self.has_any},{self.readable.down}=1{when and ','}{when})"
            whole = f"IF({wanted},{formula},{otherwise})"
            return table.add(header).fill(whole, style, when="", array=(1, 1))

        middle = f"IF({has_low},IF({has_high},{bottom}+({top}-{bottom})/2,{bottom}),{top})"
        self.x = add(scale.ending("x", " (ln)"), middle)
        least, most, x = statistics.smallest, statistics.largest, self.x.down
        far, ready = f"{_FAR}*({most}-{least})", pages.has_data
        self.lower = add("Lower end", f"IF({has_low},{bottom},MIN({x},{least})-{far})", "0", ready)
        self.upper = add("Upper end", f"IF({has_high},{top},MAX({x},{most})+{far})", "1", ready)
        # A curve's share keeps its digits only if it is taken from the nearer tail.
        is_high = f"AND({has_low},OR(NOT({has_high}),{x}>{statistics.mean}))"
        self.side = add("-1: by the upper tail", f"IF({is_high},-1,1)", "1", ready)

    def fetched(self, column: Region | str) -> str:
        """An array formula: for each value, its range's cell in that column, or else 0."""
        return (
            f"IF({self.has_any},MMULT(--({self.row_slots}=TRANSPOSE({self.numbers})),{column}),0)"
        )

    def count(self, times: Region) -> Region:
        total = f"SUMPRODUCT(({self.row_slots}={self.numbers.down})*{times})"
        whole = f"IF(AND({self.has_any},{self.readable.down}=1),{total},0)"
        return self.table.add("Times counted").fill(whole, theme.WHOLE, when="", array=(1, 1))

    def count_by_stratum(self, times: Region, is_in_stratum: str, headers: list[Formula]) -> Region:
        cells = self.table.add(*headers)
        rows = f"({self.numbers}=TRANSPOSE({self.row_slots}))*TRANSPOSE({times})"
        whole = f"IF({self.has_any},MMULT({rows},{is_in_stratum}),0)"
        return cells.fill(whole, theme.WHOLE, when="", array=cells.area.shape)

    def bin_count(self) -> Region:
        """The bins, empty ones too, while every row is a bin."""
        pages, times = self.pages, self.pages.range_times
        bins = f"SUMPRODUCT({self.readable}*(({self.numbers}>{self.listed.start})+({times}>0)>0))"
        cell = self.has_any.moved(0, 4)
        cell.moved(0, -1).put("Bins", theme.CELL)
        return cell.fill(bins, when=f"AND({pages.has_fit},SUM({pages.exact})=0)")

    def expected_below(self, weights: Region, means: Region, sds: Region) -> list[Region]:
        """How many values the curves expect below each range's lower end, and its upper."""
        found = []
        for end, word in ((self.lower, "lower"), (self.upper, "upper")):
            shares = f"_xlfn.NORM.S.DIST(({end}-TRANSPOSE({means}))/TRANSPOSE({sds}),TRUE)"
            counts = f"{self.pages.n}*MMULT({shares},{weights})"
            whole = f"IF(AND({self.has_any},{self.pages.has_fit}),{counts},0)"
            column = self.table.add(f"Expected below its {word} end")
            found.append(column.fill(whole, theme.WHOLE, when="", array=column.area.shape))
        return found

    def texts_read(self) -> Region:
        column = self.table.add("Read as a range", align="left")
        return column.fill(self.texts.down, theme.ASIDE, when=f"{self.readable.down}=1")

    def scores(self, curves: list[CurveFormulas], weights: Region) -> list[Region]:
        ends = self.lower.down, self.upper.down, self.side.down
        wanted, found = f"AND({self.has_any},{self.pages.has_fit})", []
        for number, curve, weight in zip(self.plan.curve_numbers, curves, weights, strict=True):
            score = f"LN({weight})+LN({range_mass(*ends, curve.mean, curve.spread)}+{FAINTEST})"
            column, whole = self.table.add(f"Score {number}"), f"IF({wanted},{score},0)"
            found.append(column.fill(whole, theme.LIKELIHOOD, when="", array=(1, 1)))
        unused = self.readable.to(found[-1])
        unused.highlight(f"{self.readable.down}=0", Style(colour=theme.FAINT))
        return found
