"""The Goal Seek sheet: roots found by formulas, in the very steps that the engine takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.page import UNTHREADED, Region
from xlgmm.mixture.inference.roots import FIRST_MOVE, FIRST_PLACE, HALVINGS, SCAN_OFFSETS, SECANTS
from xlgmm.sheet.look import Style

_GAP = theme.working(theme.number("0.00E+00"))


@dataclass(frozen=True)
class GoalFunction:
    """`of` gives its formula at a cell that holds x."""

    name: str
    of: Callable[[str], str]


@dataclass(frozen=True)
class Goal:
    """With sign 1 the function must rise through the target, and with -1 fall through it."""

    name: str
    function: GoalFunction
    target: str
    sign: int = 1


class GoalSeek:
    def __init__(self, plan: Plan, pages: Pages, fit: FitSheet) -> None:
        self.plan, self.pages, self.fit = plan, pages, fit
        self.page = page = pages.add("Goal Seek", 24, *[12] * 12, landscape=True)
        page.title("Goal Seek, by formulas")
        page.paragraph(
            "Each result here is the x at which a function of the whole mixture meets a target. A "
            "scan around two neighbouring curves finds the crossing nearest to halfway between "
            f"them. {HALVINGS} halvings close in on it, and {SECANTS} secants finish it."
            + " x is on the natural-log scale."
            * (plan.scale.is_on and not plan.is_template)
        )

    def log_odds(self, lower: range, upper: range, peaks: Region) -> Callable[[str], str]:
        """Of some curves against others. Taken from the top score, their sum cannot vanish."""

        def log_density(curves: range, x: str) -> str:
            peak, mean, sd = (_rows(c, curves) for c in (peaks, self.fit.means, self.fit.sds))
            scores = f"{peak}-(({x}-{mean})/{sd})^2/2"
            if len(curves) == 1:
                return f"({scores})"
            return f"(MAX({scores})+LN(SUM(EXP({scores}-MAX({scores})))))"

        return lambda x: f"{log_density(upper, x)}-{log_density(lower, x)}"

    def share_beyond(self, curves: range, side: int, piled: str = "") -> Callable[[str], str]:
        """The share above x (side 1) or below it (-1), of those curves and of some piles."""
        weight, mean, sd = (
            _rows(c, curves) for c in (self.fit.weights, self.fit.means, self.fit.sds)
        )

        def formula(x: str) -> str:
            z = f"({mean}-{x})/{sd}" if side == 1 else f"({x}-{mean})/{sd}"
            return f"SUMPRODUCT({weight},_xlfn.NORM.S.DIST({z},TRUE))/(SUM({weight}){piled})"

        return formula

    def solve(self, heading: str, pair: tuple[int, int], goals: Sequence[Goal]) -> Region:
        """A row with each goal's x, or "none". Goals of one function must be neighbours."""
        page, style, count = self.page, theme.working(self.plan.fitted_style()), len(goals)
        page.heading(heading)
        header = page.table(0, header_lines=2)
        header.add("Goal", align="left")
        header.add(*(goal.name for goal in goals))
        labels = ("Result", "Target", "Rising (1) or falling", "Row of the scan", "From", "To")
        results, targets, signs, rows, low, high = (page.line(label, count) for label in labels)
        signs.put([float(goal.sign) for goal in goals])
        page.row += 1
        steps = page.table(HALVINGS + SECANTS + 1, header_lines=2)
        number = steps.numbered("Step", first=0).down
        x = steps.add(*(f"x: {goal.name}" for goal in goals))
        gaps = steps.add(*(f"Gap: {goal.name}" for goal in goals))
        page.row += 1
        scan, away, values = self._scan(pair, [goal.function for goal in goals])
        page.row += 1

        # Through this ordinary formula, an edit reaches all that LibreOffice would leave stale.
        ready = page.line("Ready").fill(f"AND({self.pages.has_fit},COUNT({targets})>=0)", when="")
        page.guard = str(ready)

        def fill(cells: Region, formula: str, look: Style = style, first: int = 0) -> None:
            cells.fill(
                formula,
                look,
                when=f"AND({ready},ISNUMBER({rows[:, first].across}))",
                array=UNTHREADED,
            )

        for goal, target, row in zip(goals, targets.columns, rows.columns, strict=True):
            target.fill(goal.target, _GAP, when=self.pages.has_fit)
            own, (before, after) = (
                values[goal.function],
                ("<=", ">") if goal.sign > 0 else (">=", "<"),
            )
            crossed = f"({own[:-1]}{before}{target})*({own[1:]}{after}{target})"
            costs = f"IF({crossed},{away},1E+300)"
            nearest = f'IF(SUM({crossed})>0,MATCH(MIN({costs}),{costs},0),"none")'
            row.fill(nearest, theme.ASIDE, array=UNTHREADED)
        fill(low, f"INDEX({scan},{rows.each})")
        fill(high, f"INDEX({scan},{rows.each}+1)")
        fill(x[0], f"{low.each}+{FIRST_PLACE}*({high.each}-{low.each})")
        move = f"{FIRST_MOVE}*({high.across}-{low.across})/2^{number}"
        fill(x[1 : HALVINGS + 1], f"{x.each}-SIGN({gaps.each})*{move}")
        last, gap, earlier, its_gap = (
            c[row].each for row in (HALVINGS, HALVINGS - 1) for c in (x, gaps)
        )
        secant = f"IF({gap}={its_gap},0,{gap}*({last}-{earlier})/({gap}-{its_gap}))"
        fill(x[HALVINGS + 1 :], f"{last}-{secant}")
        for function, members in groupby(range(count), lambda at: goals[at].function):
            first, *others = members
            columns = slice(first, first + 1 + len(others))
            miss = f"{function.of(x[:, columns].each)}-{targets[:, columns].across}"
            fill(gaps[:, columns], f"{signs[:, columns].across}*({miss})", _GAP, first)
        found = f'IF(ISNUMBER({rows.each}),{x[-1].each},"none")'
        page.guard = self.pages.has_fit
        return results.fill(found, self.plan.fitted_style(), when=str(ready))

    def _scan(
        self, pair: tuple[int, int], functions: list[GoalFunction]
    ) -> tuple[Region, Region, dict[GoalFunction, Region]]:
        """The places in order, how far each step lies from halfway, and each function there."""
        fit, size, style = self.fit, len(SCAN_OFFSETS), theme.working(self.plan.fitted_style())
        table = self.page.table(2 * size + 2, header_lines=2)
        number = table.numbered("Row of the scan").down
        offsets, places = table.add("Deviations from a mean"), table.add("Places")
        offsets.put([*SCAN_OFFSETS, *SCAN_OFFSETS, SCAN_OFFSETS[0], SCAN_OFFSETS[-1]], theme.ASIDE)
        for start, j in zip((0, size), pair, strict=True):
            place = f"{fit.means[j]}+{fit.sds[j]}*{offsets[start].down}"
            places[start : start + size].fill(place, style, array=UNTHREADED)
        for row, extreme in ((-2, "MIN"), (-1, "MAX")):
            places[row].fill(
                f"{extreme}({fit.means}+{offsets[row]}*{fit.sds})", style, array=(1, 1)
            )
        scan = table.add("x, in order").fill(f"SMALL({places},{number})", style, array=UNTHREADED)
        away = table.add("Twice its way from halfway")[:-1]
        middle = f"({fit.means[pair[0]]}+{fit.means[pair[1]]})"
        away.fill(f"ABS({scan.down}+{scan[1].down}-{middle})", style, array=UNTHREADED)
        values = {
            function: table.add(function.name).fill(function.of(scan.down), _GAP, array=UNTHREADED)
            for function in dict.fromkeys(functions)
        }
        return scan, away, values


def _rows(cells: Region, curves: range) -> Region:
    return cells[curves.start : curves.stop]
