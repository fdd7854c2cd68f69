"""The Steps sheet: plain EM, with a row for each step and cluster.

With d columns of data, a cluster takes d + 1 rows, to hold its matrices.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.parameter_tables import ParameterTables
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.start import Start
from xlgmm.layouts.analyst.strata_steps import stratum_headers
from xlgmm.layouts.convergence import SETTLED
from xlgmm.layouts.page import Formula, Region, counting, number_at
from xlgmm.sheet.look import Style
from xlgmm.sheet.references import shift

SUM_STYLE = theme.working(theme.number("#,##0.000"))

_LIVE = (
    "Step 0 is the start. Each later step takes the parameters of the step above, and gives every "
    "value a share in each cluster: that cluster's weighted density over the sum for all clusters "
    "(the E step). One formula adds up the shares, and the shares times u and u², where u is x "
    "less the data's mean. The new weight, mean and spread follow from those sums (the M step).\n"
    "The log-likelihood never falls. Once a step moves nothing, the later ones only repeat it, and "
    "are shown in grey."
)
_TYPED = (
    "Step 0 is the typed fit. Step 1 tests it: it adds up every value's share in each cluster, and "
    "the shares times u and u², where u is x less that cluster's mean. If the fit suits the data, "
    "the weights, means and spreads that follow from those sums are the same again."
)


def likelihood_by_rows(plan: Plan, pages: Pages) -> str:
    """The curves' log-likelihood, from the Scoring sheet, whose densities leave room for piles."""
    if plan.strata:
        return f"SUMPRODUCT({pages.times},{pages.log_density}+LN({pages.name('held_total')}))"
    room = f"-{pages.n}*LN({pages.n}/({pages.n_given}-{pages.n_outliers}))"
    return f"SUMPRODUCT({pages.times},{pages.log_density})" + room * bool(plan.population.piles)


class Sums(NamedTuple):
    """What the E step adds up: the shares, and the shares times u and times its square."""

    size: Region
    first: Region
    second: Region


class Steps(ABC):
    """Each public attribute is the full height of one quantity's columns."""

    means: Region
    sds: Region
    spreads: Region
    """The deviations of one column, or the covariances of several."""
    sums: Region
    variances: Region
    log_peaks: Region
    inverses: Region | None = None
    range_sums: Region | None = None
    """What limits and bins add to the sums."""
    priors: Region | None = None
    """Each stratum's own weights. A step's are in its first k rows."""
    stratum_sums: Region

    def __init__(self, plan: Plan, pages: Pages, start: Start, names: list[Formula]) -> None:
        self.plan, self.pages, self.start, self.names = plan, pages, start, names
        self.count = plan.schedule.steps
        self.cluster_rows = 1 if plan.d == 1 else plan.d + 1
        self.step_rows = plan.k * self.cluster_rows
        self.page = page = pages.add(
            "Steps", 6, 8, 9, 12, 12, 14, 10, 12, 12, 12, 12, landscape=True
        )
        page.title("The EM steps")
        page.paragraph(_LIVE if plan.schedule.refits else _TYPED)
        page.row += 1
        self.table = table = page.table((self.count + 1) * self.step_rows, header_lines=2)
        self.numbers, clusters = table.add("Step", align="left"), table.add(plan.curve_header)
        self.weights = table.add("Weight")
        self._add_parameters()
        table.band("Parameters (M step)", self.weights.to(self.spreads))
        self.log_likelihood = table.add("Log-likelihood", width=15)
        self.movement = table.add("Moved by", width=10)
        table.band("Progress", self.log_likelihood.to(self.movement))
        if plan.d > 1 or plan.strata:
            pages.printed_columns["Steps"] = table.next_column
        self._add_sums()
        table.band("Sums of shares (E step)", self.sums)
        if start.strata:
            self._add_strata()
        self._add_workings()
        self.usable = table.add("1: no cluster is empty", width=12)
        self.moving = table.add("1: take another step", width=12)
        table.band("Workings", self.variances.to(self.moving))
        self._add_ranges()

        self._label(clusters)
        self._fill_start()
        if plan.schedule.refits:
            self._fill_live_sums()
        else:
            self._fill_testing_sums()
        self._fill_update()
        if start.strata:
            self._fill_strata()
        self._fill_progress()
        pages.freeze_above(self.numbers)
        pages.publish(
            gmm_steps=table.body,
            gmm_step_weights=self.weights,
            gmm_step_means=self.means,
            gmm_step_spreads=self.spreads,
            gmm_step_loglik=self.log_likelihood,
        )

    @abstractmethod
    def _add_parameters(self) -> None: ...

    @abstractmethod
    def _add_sums(self) -> None: ...

    @abstractmethod
    def _add_workings(self) -> None: ...

    def _add_ranges(self) -> None:  # noqa: B027
        """Only one column can have limits and bins."""

    @abstractmethod
    def sums_at(self, step: int, cluster: int) -> Sums: ...

    @abstractmethod
    def _fill_live_sums(self) -> None: ...

    @abstractmethod
    def _fill_update(self) -> None:
        """The M step, and all else that follows from a step's sums or parameters."""

    @abstractmethod
    def _log_likelihood(self, step: int) -> str: ...

    def _add_strata(self) -> None:
        table, headers = self.table, stratum_headers(self.pages)
        self.stratum_sums = table.add(*headers)
        table.band("Shares by stratum", self.stratum_sums)
        self._sizes, self.priors = table.add(*headers), table.add(*headers)
        table.band("Sizes by stratum, a sliver added", self._sizes)
        table.band("Each stratum's own weights", self.priors)
        self._overall, self._shift = (
            table.add("Weight in the groups"),
            table.add("Weights moved by"),
        )
        self.pages.publish(gmm_step_priors=self.priors)

    def by_cluster(self, columns: Region, step: int) -> Region:
        """For the strata's columns, which have one row for each cluster however many it takes."""
        return self.at(columns, step)[: self.plan.k]

    def _fill_strata(self) -> None:
        start, priors = self.start, self.priors
        assert start.strata and priors
        before, after, sizes = (
            self.by_cluster(priors, 0),
            self.by_cluster(priors, 1),
            self.by_cluster(self._sizes, 1),
        )
        first = start.strata.first(start.is_typed)
        before.fill(
            first, theme.SHARE, when=str(self.of_step(self.usable, 0)), array=before.area.shape
        )
        self._repeat(sizes, start.strata.adjusted(self.by_cluster(self.stratum_sums, 1)), SUM_STYLE)
        self._repeat(after, start.strata.shares(sizes.moving), theme.SHARE)
        unknown = f"MMULT({sizes.moving},{self.pages.name('stratum_is_group')})"
        self._repeat(self.by_cluster(self._overall, 1), f"{unknown}/SUM({unknown})", theme.SHARE)
        self._repeat(
            self.of_step(self._shift, 1), f"MAX(ABS({after.moving}-{before.moving}))", theme.TINY
        )

    def new_weights(self, plain: str, cluster: int | None = None) -> str:
        """For step 1: the `plain` formula, unless known samples must be left out of it."""
        if not self.priors:
            return plain
        overall = self.by_cluster(self._overall, 1)
        return (overall if cluster is None else overall[cluster]).moving

    def moved(self, step: int) -> str:
        own = [self.movement, *([self._shift] if self.priors else [])]
        return f"MAX({','.join(self.at(columns, step).moving for columns in own)})"

    def at(self, columns: Region, step: int, cluster: int | None = None) -> Region:
        """All rows of a step, or the cells of one cluster."""
        rows = columns[step * self.step_rows : (step + 1) * self.step_rows]
        if cluster is None:
            return rows
        is_matrix = columns in (self.spreads, self.variances, self.inverses, self.sums)
        top = cluster * self.cluster_rows
        return rows[top : top + (min(columns.width, self.cluster_rows) if is_matrix else 1)]

    def of_step(self, columns: Region, step: int) -> Region:
        """The cell of a quantity that a step has once."""
        return self.at(columns, step)[0]

    def fetched(
        self, columns: Region, step: int | str, cluster: str, down: str = "", across: str = ""
    ) -> str:
        """A formula for one number. `cluster`, and a matrix's `down` and `across`, count from 1."""
        row = cluster
        if self.cluster_rows > 1:
            row = f"({cluster}-1)*{self.cluster_rows}+{down or 1}"
        if isinstance(step, int):
            columns = self.at(columns, step)
        else:
            row = f"{step}*{self.step_rows}+{row}"
        return number_at(columns, row, *[across] * bool(across))

    def _centre(self, cluster: int | None) -> str:
        """The point from which step 1 measures u."""
        if self.plan.schedule.refits:
            return str(self.start.statistics.mean)
        return self.at(self.means, 0, cluster).moving

    def _repeat(
        self,
        cells: Region,
        formula: str,
        style: Style,
        *,
        array: bool = True,
        when: str | None = None,
    ) -> None:
        """Fill the cells that the formula is written for, and those of each later step."""
        first = (cells.area.top - self.numbers.area.top) // self.step_rows
        when = self.of_step(self.usable, first).down if when is None else when
        tile = cells.area.shape if array else None
        offsets = range(0, (self.count - first) * self.step_rows + 1, self.step_rows)
        if len(cells) == self.step_rows and array and self.count > 1:
            cells.to(cells.moved(offsets[-1])).fill(formula, style, when=when, array=tile)
            return
        for rows in offsets:
            moved = shift(formula, rows, 0)
            cells.moved(rows).fill(moved, style, when=shift(when, rows, 0), array=tile)

    def _while_moving(self, cells: Region, formula: str) -> str:
        """For step 1: the formula, or once the fit has settled, the result of the step above."""
        above = cells.moved(-self.step_rows).moving
        return f"IF({self.of_step(self.moving, 0).down}=1,{formula},{above})"

    def _label(self, clusters: Region) -> None:
        def every(rows: int, period: int, first: int) -> list[float | None]:
            places = range(len(clusters))
            return [None if row % rows else float(first + row // rows % period) for row in places]

        self.numbers.put(every(self.step_rows, self.count + 1, 0), Style(bold=True, align="left"))
        clusters.put(every(self.cluster_rows, self.plan.k, 1), replace(theme.CELL, rule=""))

    def _fill_start(self) -> None:
        start, typed, even = self.start, self.start.typed, self.start.even
        usable = self.of_step(self.usable, 0)
        usable.fill(f"IF({self.pages.has_data},1,0)", theme.ASIDE, when="")
        self.of_step(self.moving, 0).fill(usable.each, theme.ASIDE, when="")

        def fill(
            cells: Region, if_typed: str, part: Callable[[ParameterTables], Region], style: Style
        ) -> None:
            live = even and part(even).each
            if start.searched:  # the race may have no winner, as with too few different values
                has_winner = f"COUNT({start.searched.table.body[:, 1:]})={3 * self.plan.k}"
                searched = part(start.searched).each
                live = f"IF(AND({start.is_searched},{has_winner}),{searched},{live})"
            chosen = f"IF({start.is_typed},{if_typed},{live})" if live else if_typed
            cells.fill(chosen, style, when=str(usable))

        def fill_cluster(j: int) -> None:
            weight = f"{typed.weights[j]}/SUM({typed.weights})"
            fill(self.at(self.weights, 0, j), weight, lambda own: own.weights[j], theme.SHARE)
            mean, style = typed.means[j].each, self.plan.fitted_style()
            fill(self.at(self.means, 0, j), mean, lambda own: own.means[j], style)
            spread, style = typed.spread(j).each, typed.spread_style
            fill(self.at(self.spreads, 0, j), spread, lambda own: own.spread(j), style)

        for j in range(self.plan.k):
            fill_cluster(j)

    def _fill_testing_sums(self) -> None:
        """For a typed fit, the Scoring sheet has done the E step already."""
        pages, when = self.pages, self.pages.has_calls
        for j in range(self.plan.k):
            score = f"INDEX({pages.scores},0,{self.plan.curve_numbers[j]})"
            part = f"EXP({score}-{pages.log_density})"
            if self.plan.strata:
                part = f"INDEX({pages.name('held')},0,{j + 1})/{pages.name('held_total')}"
                members = f"--({pages.stratum}={counting(self.plan.strata.count)})"
                by_stratum = f"IF({when},MMULT(TRANSPOSE({pages.times}*{part}),{members}),0)"
                cells = self.by_cluster(self.stratum_sums, 1)[j]
                cells.fill(by_stratum, SUM_STYLE, when="", array=cells.area.shape)
            share = f"{pages.exact}*{part}"
            u = f"({pages.x}-{self._centre(j)})"
            formulas = [f"SUM({share})", f"SUM({share}*{u})", f"SUM({share}*{u}^2)"]
            if self.plan.d > 1:
                formulas[1:] = (f"MMULT(TRANSPOSE({left}),{u})" for left in (share, f"{share}*{u}"))
            if self.range_sums:
                added = self.at(self.range_sums, 1, j).columns
                formulas = [f"{own}+{cell}" for own, cell in zip(formulas, added, strict=True)]
            for cells, formula in zip(self.sums_at(1, j), formulas, strict=True):
                cells.fill(f"IF({when},{formula},0)", SUM_STYLE, when="", array=cells.area.shape)

    def _fill_progress(self) -> None:
        pages = self.pages
        sizes = ",".join(self.sums_at(1, j).size.down for j in range(self.plan.k))
        if self.plan.d == 1:
            sizes = self.at(self.sums, 1)[:, 0].moving
        usable, moving = self.of_step(self.usable, 1), self.of_step(self.moving, 1)
        ready = pages.has_data if self.plan.schedule.refits else pages.has_calls
        has_all = f"IF({ready},IF(MIN({sizes})>0,1,0),0)"
        self._repeat(usable, has_all, theme.ASIDE, array=False, when="")
        moved = f"IF({self.moved(1)}>{SETTLED:.0E},1,0)"
        self._repeat(moving, f"IF({usable.down}=1,{moved},0)", theme.ASIDE, array=False, when="")

        first = self.of_step(self.log_likelihood, 0)
        if not self.plan.schedule.refits:
            first.fill(likelihood_by_rows(self.plan, pages), theme.LIKELIHOOD, when=pages.has_calls)
            return
        when = self.of_step(self.usable, 0).down
        first.fill(self._log_likelihood(0), theme.LIKELIHOOD, when=when, array=(1, 1))
        cell = self.of_step(self.log_likelihood, 1)
        self._repeat(cell, self._while_moving(cell, self._log_likelihood(1)), theme.LIKELIHOOD)
        later = self.table.body[self.step_rows :]
        last_moving = f"ROW({self.numbers[0]})+{self.step_rows}*(SUM({self.moving})+1)"
        later.highlight(f"ROW()>={last_moving}", Style(colour=theme.FAINT))
