"""The columns that score a table of values, apart from the cells that the user types in.

They read the values by position. So they hold whatever stands in each row now, however its cells
have been inserted, deleted, moved or sorted.
"""

from dataclasses import dataclass

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.em_formulas import Curve
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.page import Cells, Table, ones
from xlgmm.sheet.look import Style

DIGITS = 10  # of each stored result; the rest would add a fifth to the size of a file


@dataclass(frozen=True)
class Calling:
    """The cutoffs in use, on the scale of the fit, and whether they all exist and rise."""

    cutoffs: Cells
    usable: Cells


class CleanValues:
    """Each row's x on the scale of the fit, and how often it counts: 0 if it cannot be used."""

    def __init__(self, plan: Plan, table: Table, values: Cells, counts: Cells | None) -> None:
        inputs = [*values.columns, *([counts] if counts else [])]
        is_plain = len(inputs) == 1 and not plan.log
        found = None if is_plain else table.add("Numbers in the row", width=10)
        labels = ["x"] if plan.d == 1 else [f"x{a}" for a in range(1, plan.d + 1)]
        self.x = table.add(*(f"{label} (ln)" if plan.log else label for label in labels))
        self.times = table.add("Times counted", width=10)
        self.found = found or self.times
        """How many of the row's input cells hold a number."""

        cells = [column.beside(self.x) for column in inputs]
        self.found.fill(f"COUNT({','.join(cells)})", when="")
        if found:
            times = f"MAX({cells[-1]},0)" if counts else "1"
            if plan.log:
                times = f"IF(MIN({','.join(cells[: plan.d])})>0,{times},0)"
            self.times.fill(f"IF({found.down}={len(inputs)},{times},0)", when="")
        for column, cell in zip(self.x.columns, cells, strict=False):
            value = f"LN({cell})" if plan.log else cell
            column.fill(f"IF({self.times.down}>0,{value},0)", plan.fitted_style(), when="")


class Scoring:
    """`cluster` is blank in a row that is not scored. The other columns mean nothing there."""

    def __init__(
        self,
        plan: Plan,
        pages: Pages,
        table: Table,
        clean: CleanValues,
        curves: list[Curve],
        calling: Calling | None,
    ) -> None:
        self.clean, k, x, used = clean, plan.k, str(clean.x), f"({clean.times}>0)"
        self.scores = table.add(*(f"Score {j}" for j in range(1, k + 1)))
        self.cluster = table.add("Cluster", width=9)
        self.log_density = table.add("Log density")
        self.grey = table.add("1: in the grey zone", width=10)
        self.call = table.add("Call by cutoff", width=9) if calling else None

        def fill(column: Cells, formula: str, style: Style = theme.CELL) -> None:
            whole = f"IF({pages.has_calls},{formula},0)"
            column.fill(whole, style, when="", array=column.area.shape, digits=DIGITS)

        for column, curve in zip(self.scores.columns, curves, strict=True):
            fill(column, f"{used}*({curve.scores(x)})", theme.LIKELIHOOD)
        row, wanted = self.scores.down, f"AND({pages.has_calls},{clean.times.down}>0)"
        self.cluster.fill(f"MATCH(MAX({row}),{row},0)", when=wanted)
        numbers, adding = "{" + ",".join(map(str, range(1, k + 1))) + "}", ones(k, ";")
        top = f"MMULT({self.scores}*({self.cluster}={numbers}),{adding})"
        # Taken from the top score, the densities cannot all vanish, however far out x lies.
        relative = f"LN(MMULT(EXP({self.scores}-{top}),{adding}))"
        fill(self.log_density, f"{top}+{relative}", theme.LIKELIHOOD)
        fill(self.grey, f"{used}*(EXP({top}-{self.log_density})<{pages.grey})")
        if self.call and calling:
            above = f"1+MMULT(--({x}>TRANSPOSE({calling.cutoffs})),{ones(k - 1, ';')})"
            likeliest = f"IF({used},{self.cluster},0)"
            fill(self.call, f"IF({calling.usable},{used}*({above}),{likeliest})")
        workings = clean.x.to(self.call or self.grey)
        workings.highlight(f"{clean.times.down}=0", Style(colour=theme.FAINT))
