"""The columns that score rows of values. The Data and New values sheets share them."""

from dataclasses import dataclass

from xlgmm.layouts import theme
from xlgmm.layouts.analyst import em_formulas
from xlgmm.layouts.analyst.em_formulas import Curve
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.page import Cells, Table
from xlgmm.sheet.look import Style

_DIGITS = 11  # of each stored probability; the rest would add a tenth to the size of a file


@dataclass(frozen=True)
class Calling:
    """The cutoffs in use, and whether they all exist and rise."""

    cutoffs: Cells
    usable: Cells


class ScoredRows:
    """Takes its columns at once. The results are filled in later, when the fit has a place."""

    def __init__(
        self, plan: Plan, table: Table, values: Cells, counts: Cells | None, flags: bool = False
    ) -> None:
        self.plan, self.values, self.counts = plan, values, counts
        clusters = range(1, plan.k + 1)
        rows = plan.rows
        taken = {name.casefold() for name in (*rows.names, *rows.others, rows.counts_name)}

        def add(*headers: str, width: float = 12) -> Cells:
            distinct = (f"{name} (xlgmm)" if name.casefold() in taken else name for name in headers)
            return table.add(*distinct, width=width)

        self.call = add("Call by cutoff", width=9) if plan.has_cutoffs else None
        self.cluster = add("Cluster", width=9)
        self.grey = add("Grey zone", width=11)
        self.probabilities = add(*(f"P(cluster {j})" for j in clusters))
        self.log_density = add("Log density")
        self.anomaly = add("Anomaly", width=11) if flags else None
        # Two scores of one column fit inside a short formula, and the file stays small.
        spelled_out = plan.d > 1 or plan.k > 2
        self.scores = add(*(f"Score {j}" for j in clusters)) if spelled_out else None
        # A gap keeps the columns that feed the fit from those that it feeds. See UNTHREADED.
        add("Workings:", width=11)
        self.times = add("Times counted", width=10)
        labels = ["x as fitted"] if plan.d == 1 else [f"x{a}" for a in range(1, plan.d + 1)]
        self.x = add(*(f"{label} (ln)" if plan.log else label for label in labels))
        self._fill_clean_values()

    def _fill_clean_values(self) -> None:
        plan, values, counts = self.plan, self.values, self.counts
        inputs = values.to(counts) if counts else values
        numeric = f"COUNT({inputs.down})={inputs.width}"
        times = f"MAX({counts.down},0)" if counts else "1"
        if plan.log:
            times = f"IF(MIN({values.down})>0,{times},0)"
        self.times.fill(f"IF({numeric},{times},0)", theme.ASIDE, when="")
        value = f"LN({values.each})" if plan.log else values.each
        style = theme.working(plan.fitted_style())
        self.x.fill(f"IF({self.times.down}>0,{value},0)", style, when="")
        # Blank rows keep their zeros out of sight.
        unused = f"{self.times.down}=0"
        self.times.to(self.x).highlight(unused, Style(colour="#FFFFFF"))

    def fill(self, curves: list[Curve], has_fit: str, grey: str, calling: Calling | None) -> None:
        wanted = f"AND({has_fit},{self.times.down}>0)"
        scored = f"ISNUMBER({self.log_density.down})"
        scores = [curve.score(self.x.down) for curve in curves]
        if self.scores:
            for column, score in zip(self.scores.columns, scores, strict=True):
                column.fill(score, theme.working(theme.LIKELIHOOD), when=wanted)
            density = em_formulas.log_density_of_cells(self.scores)
            share = f"EXP({self.scores.each}-{self.log_density.down})"
            self.probabilities.fill(share, theme.SHARE, when=scored, digits=_DIGITS)
        else:
            density = em_formulas.log_density(scores)
            for column, score in zip(self.probabilities.columns, scores, strict=True):
                column.fill(
                    f"EXP({score}-{self.log_density.down})",
                    theme.SHARE,
                    when=scored,
                    digits=_DIGITS,
                )
        self.log_density.fill(density, theme.LIKELIHOOD, when=wanted, digits=_DIGITS + 1)

        row = self.probabilities.down
        self.cluster.fill(f"MATCH(MAX({row}),{row},0)", when=scored)
        self.grey.fill(f'IF(MAX({row})<{grey},"grey","")', when=scored)
        self.grey.highlight(f'{self.grey.each}="grey"', theme.CAUTION)
        if self.call and calling:
            above = "".join(f"+({self.values.down}>{cutoff})" for cutoff in calling.cutoffs)
            self.call.fill(f"IF({calling.usable},1{above},{self.cluster.down})", when=scored)
