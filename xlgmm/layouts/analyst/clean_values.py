"""The columns that read a table of values for the fit, apart from the cells that the user types in.

They read by position. So they hold whatever stands in each row now, however its cells have been
inserted, deleted, moved or sorted.
"""

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.limits import RangeTable
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.screen import Screen
from xlgmm.layouts.analyst.start import Start
from xlgmm.layouts.page import PageTable, Region, are_numbers, counting, numeral, ones
from xlgmm.sheet.look import Style


class CleanValues:
    """Each row's `x` on the scale of the fit, and how often it is `given`: 0 if it is unusable.

    `slot` is its row among the `ranges` and `pile` the number of its pile's cluster, or else 0.
    Rows in strata have the number of their `stratum`, and `unplaced` counts those that lack one.
    """

    def __init__(
        self,
        plan: Plan,
        pages: Pages,
        table: PageTable,
        start: Start,
        inputs: list[Region],
        ranges: tuple[str, int],
        guard: str,
        labels: tuple[Region | None, Region | None] = (None, None),
    ) -> None:
        """`inputs` are the columns of values, then any counts. `ranges` are the heading of the
        table of limits, and how many texts it has room for. `guard` must depend on `entered`
        through ordinary formulas: LibreOffice passes no change on through an array formula that it
        has not yet calculated. `labels` are the columns of groups and of known samples."""
        self.plan, self.pages, self.table, d = plan, pages, table, plan.d
        self.guard = guard
        names = ["x"] if d == 1 else [f"x{a}" for a in range(1, d + 1)]
        headers = [f"{name} as entered" for name in names] + ["Count as entered"]
        self.entered = table.add(*headers[: len(inputs)])
        for column, source in zip(self.entered.columns, inputs, strict=True):
            cell = source.beside(column)
            column.fill(f'IFERROR(IF({cell}="","",{cell}),"")', when="")
        values = self.entered[:, :d]

        self.ranges = self.slot = self.stratum = self.unplaced = None
        self.labels: list[Region] = []
        is_number = are_numbers(values)
        is_positive = f"{is_number}*({values}>0)"
        x = plan.scale.formula(f"LN(IF({is_positive},{values},1))", f"IF({is_number},{values},0)")
        is_number = plan.scale.formula(is_positive, is_number)
        usable = is_number if d == 1 else f"(MMULT(--({is_number}),{ones(d, ';')})={d})"
        if d == 1:
            self.ranges = found = RangeTable(plan, pages, ranges[0], values, ranges[1], guard)
            self.slot = self.add("Its row on Limits", f"IF({found.has_any},{found.slots},0)")
            found.place(self.slot, start.statistics)
            usable = f"({usable}+{self.slot}>0)"
            x = f"IF({self.slot}>0,{found.fetched(found.x)},{x})"
        if len(inputs) > d:
            counts = self.entered[:, d]
            times = f"IF({are_numbers(counts)}*({counts}>0),{counts},0)"
            # A template's column of counts may be left empty.
            usable += f"*IF(COUNT({counts})=0,1,{times})" if plan.is_template else f"*{times}"
        if any(labels):
            self.stratum = self._strata(*labels)
            self.unplaced = table.page.at(table.header_row - 1, self.stratum.area.left)
            self.unplaced.moved(0, -1).put("With none:", theme.ASIDE)
            lacking = f"SUM((1*{usable}>0)*({self.stratum}=0))"
            self.unplaced.fill(f"IF({guard},{lacking},0)", theme.WHOLE, when="", array=(1, 1))
            usable += f"*({self.stratum}>0)"
        self.given = self.add("Times given", f"1*{usable}")
        names = [plan.scale.ending(name, " (ln)") for name in names]
        self.x = self.add(names, f"({self.given}>0)*{x}", plan.fitted_style())
        self.pile = self._piles(values) if plan.population.piles else None
        self._screen = start.screen

    def add(self, headers: str | list[str], formula: str, style: Style = theme.CELL) -> Region:
        """Columns that one array formula fills."""
        cells = self.table.add(*([headers] if isinstance(headers, str) else headers), width=11)
        whole = f"IF({self.guard},{formula},0)"
        return cells.fill(whole, style, when="", array=cells.area.shape)

    @property
    def is_exact(self) -> str:
        """An array formula: whether each row is a number that the curves describe."""
        others = [f"*({column}=0)" for column in (self.slot, self.pile) if column]
        return f"({self.given}>0)" + "".join(others)

    def kept(self, is_screened: str | Region) -> Region:
        """A column of how often each row counts once the far ones are set aside."""
        if not self._screen:
            return self.given
        far = self.beyond(self._screen)
        return self.add("Times, if no outlier", f"{self.given}*(1-{is_screened}*{far})")

    def _strata(self, groups: Region | None, known: Region | None) -> Region:
        """A label outranks a group. A text that is not listed gives 0."""
        pages = self.pages
        keys, numbers, is_group = map(pages.name, ("stratum_keys", "strata", "stratum_is_group"))

        def matched(header: str, source: Region, is_kind: str) -> tuple[Region, str]:
            column = self.table.add(header)
            column.fill(f'IFERROR(LOWER(TRIM({source.beside(column)})),"?")', when="")
            self.labels.append(column)
            return column, f"MMULT(--({column}=TRANSPOSE({keys})),{numbers}*{is_kind})"

        stratum = matched("Group as entered", groups, is_group)[1] if groups else "1"
        if known:
            entered, held = matched("Label as entered", known, f"(1-{is_group})")
            stratum = f'IF({entered}="",{stratum},{held})'
        return self.add("Its stratum", stratum)

    @property
    def is_in_stratum(self) -> str:
        """An array formula: a column for each stratum, with 1 in its rows."""
        assert self.plan.strata
        return f"--({self.stratum}={counting(self.plan.strata.count)})"

    def _piles(self, values: Region) -> Region:
        places = self.plan.population.pile_places.items()
        numbers = "+".join(f"{j + 1}*({values}={numeral(pile.value)})" for j, pile in places)
        # On a log scale a 0 has a row among the ranges, which its pile overrides.
        return self.add("Its pile", f"({self.given}>0)*({numbers})")

    def beyond(self, screen: Screen, share: float = 1) -> str:
        """An array formula: 1 for each row beyond that share of the typed curves' reach."""
        far, values = f"{self.is_exact}*{screen.is_beyond(str(self.x), share)}", self.entered[:, 0]
        if lowest := screen.most_negative:
            is_code = f"({self.given}>0)*{are_numbers(values)}*({values}<{lowest})"
            # --below makes a limit of any number at all below it.
            far += f"+{is_code}" * (self.plan.rows.below is None)
            far += f"*({self.pile}=0)" * bool(self.pile)
        return f"IFERROR({far},0)"
