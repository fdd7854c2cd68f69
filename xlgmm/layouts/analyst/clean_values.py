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
from xlgmm.layouts.page import Cells, Table, are_numbers, numeral, ones
from xlgmm.sheet.look import Style


class CleanValues:
    """Each row's `x` on the scale of the fit, and how often it is `given`: 0 if it is unusable.

    `slot` is its row among the `ranges` and `pile` the number of its pile's cluster, or else 0.
    """

    def __init__(
        self,
        plan: Plan,
        pages: Pages,
        table: Table,
        start: Start,
        inputs: list[Cells],
        ranges: tuple[str, int],
        guard: str,
    ) -> None:
        """`inputs` are the columns of values, then any counts. `ranges` are the heading of the
        table of limits, and how many texts it has room for. `guard` must depend on `entered`
        through ordinary formulas: LibreOffice passes no change on through an array formula that it
        has not yet calculated."""
        self.plan, self.pages, self.table, d = plan, pages, table, plan.d
        self.guard = guard
        labels = ["x"] if d == 1 else [f"x{a}" for a in range(1, d + 1)]
        headers = [f"{label} as entered" for label in labels] + ["Count as entered"]
        self.entered = table.add(*headers[: len(inputs)])
        for column, source in zip(self.entered.columns, inputs, strict=True):
            cell = source.beside(column)
            column.fill(f'IFERROR(IF({cell}="","",{cell}),"")', when="")
        values = self.entered[:, :d]

        self.ranges = self.slot = None
        is_number = are_numbers(values)
        if plan.log:
            is_number += f"*({values}>0)"
        usable = is_number if d == 1 else f"(MMULT(--({is_number}),{ones(d, ';')})={d})"
        x = f"LN(IF({is_number},{values},1))" if plan.log else f"IF({is_number},{values},0)"
        if d == 1:
            self.ranges = found = RangeTable(plan, pages, ranges[0], values, ranges[1], guard)
            self.slot = self.add("Its row on Limits", f"IF({found.has_any},{found.slots},0)")
            found.place(self.slot, start.statistics)
            usable = f"({usable}+{self.slot}>0)"
            x = f"IF({self.slot}>0,{found.fetched(found.x)},{x})"
        if len(inputs) > d:
            counts = self.entered[:, d]
            usable += f"*IF({are_numbers(counts)}*({counts}>0),{counts},0)"
        self.given = self.add("Times given", f"1*{usable}")
        names = [f"{label} (ln)" if plan.log else label for label in labels]
        self.x = self.add(names, f"({self.given}>0)*{x}", plan.fitted_style())
        self.pile = self._piles(values) if plan.population.piles else None
        self._screen = start.screen

    def add(self, headers: str | list[str], formula: str, style: Style = theme.CELL) -> Cells:
        """Columns that one array formula fills."""
        cells = self.table.add(*([headers] if isinstance(headers, str) else headers), width=11)
        whole = f"IF({self.guard},{formula},0)"
        return cells.fill(whole, style, when="", array=cells.area.shape)

    @property
    def is_exact(self) -> str:
        """An array formula: whether each row is a number that the curves describe."""
        others = [f"*({column}=0)" for column in (self.slot, self.pile) if column]
        return f"({self.given}>0)" + "".join(others)

    def kept(self, is_screened: str | Cells) -> Cells:
        """A column of how often each row counts once the far ones are set aside."""
        if not self._screen:
            return self.given
        far = self.beyond(self._screen)
        return self.add("Times, if no outlier", f"{self.given}*(1-{is_screened}*{far})")

    def _piles(self, values: Cells) -> Cells:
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
