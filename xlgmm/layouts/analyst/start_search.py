"""A template's Search sheet: many starts race on a summary of the data, and the best one goes on.

The summary is a fixed number of bins, so the race costs the same however many values there are.
"""

from dataclasses import dataclass

import numpy as np

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.parameter_tables import ParameterTables
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.settings import NEVER
from xlgmm.layouts.page import Page, Region, number_at
from xlgmm.mixture.defaults.few import SHARE

STARTS, STEPS = 24, 30
_STARTS_ON_LOGS = 6  # they only have to show an overwhelming gain
_EDGES = 47  # evenly spaced, and as many again between equal counts
_BORROWED = 0.1  # rows of typical spread given to each cluster, so that none shrinks to nothing
_ROUNDING = 0.3  # a variance below this share of the squared gap between values rests on ties
_SPIKE = 1000  # what a cluster on one value costs its start, in log-likelihood
_FIGURE = theme.working(theme.number("0.000E+00"))


@dataclass(frozen=True)
class _Bins:
    """`sums` are of 1, u and u². `places` run from 0 to 1 over the bins in use."""

    sums: Region
    means: Region
    variances: Region
    places: Region
    least_variance: Region
    tiny_variance: Region


def lay_out(
    plan: Plan, pages: Pages, span: tuple[Region, Region], mean: Region, best: ParameterTables
) -> None:
    """Fills in `best`. `span` is the data's least and greatest x, and u is x less their `mean`."""
    page = pages.add("Search", 24, *[12] * 9, landscape=True)
    page.guard = pages.has_data
    page.title("The search for a start")
    page.paragraph(
        f"The values are summed up in {2 * _EDGES + 1} bins. Each of {STARTS} starts cuts the bins "
        f"into clusters in its own way, and takes {STEPS} EM steps on them. The one with the best "
        "score starts the Steps sheet. The same race on the logarithms shows whether they would "
        "fit far better."
    )
    x, times = pages.in_use(pages.x), pages.in_use(pages.times)
    on_logs = page.line("Logarithms are tried")
    zeros = f'SUMIFS({pages.times},{pages.x},"<=0")'
    is_wanted = f'NOT(gmm_log),LOWER(gmm_log_scale)<>"{NEVER.lower()}",{zeros}<={SHARE}*{pages.n}'
    on_logs.fill(f"IF({pages.has_data},AND({is_wanted}),FALSE)", when="")
    gain = page.line("Their fall in BIC", note="In the data's own units.")
    edges = _edges(page, x, times, span)
    scores, found = _race(plan, page, _bins(page, edges, x, times, f"({x}-{mean})"), STARTS)

    page.guard = str(on_logs)
    least = page.line("Least positive value")
    least.fill(f"MIN(IF(({times}>0)*({x}>0),{x}))", _FIGURE, array=(1, 1))
    logs = f"LN(IF({x}>0,{x},{least}))"
    bins = _bins(page, edges, x, times, logs, ", of the logarithms")
    log_scores = _race(plan, page, bins, _STARTS_ON_LOGS)[0]
    fall = f"2*(MAX({log_scores})-SUM({bins.sums[:, 1]})-MAX({scores}))"
    pages.publish(
        gain_from_logs=gain.fill(f"IF({on_logs},{fall},0)", theme.number("#,##0.0"), when="")
    )

    row = f"(MATCH(MAX({scores}),{scores},0)-1)*{plan.k}+{best.numbers.down}"
    weight, offset, variance = (number_at(column, row) for column in found.columns)
    best.weights.fill(weight, theme.SHARE)
    best.means.fill(f"{mean}+{offset}", plan.fitted_style())
    best.spreads.fill(f"SQRT({variance})", best.spread_style)


def _edges(page: Page, x: str, times: str, span: tuple[Region, Region]) -> Region:
    page.heading("The bins' upper edges")
    table, (low, high) = page.table(2 * _EDGES + 1, header_lines=2), span
    number, places = table.numbered("Bin"), table.add("Even, then by rank")
    shares, tile = f"{number[:_EDGES]}/{_EDGES + 1}", (_EDGES, 1)
    places[:_EDGES].fill(f"{low}+({high}-{low})*{shares}", _FIGURE, array=tile)
    places[_EDGES:-1].fill(f"PERCENTILE(IF({times}>0,{x}),{shares})", _FIGURE, array=tile)
    places[-1].fill(str(high), _FIGURE)
    return table.add("In order").fill(f"SMALL({places},{number})", _FIGURE, array=(len(number), 1))


def _bins(page: Page, edges: Region, x: str, times: str, u: str, what: str = "") -> _Bins:
    page.heading(f"The bins' sums{what}")
    least, tiny = page.line("Variance of rounding"), page.line("A negligible variance")
    table = page.table(len(edges), header_lines=2)
    table.numbered("Bin")
    running, sums = (
        table.add("Count so far", "u so far", "u² so far"),
        table.add("Count", "Sum of u", "Sum of u²"),
    )
    powers = f"{times}*({{1,0,0}}+{u}*{{0,1,0}}+{u}^2*{{0,0,1}})"
    running.fill(f"MMULT(--(TRANSPOSE({x})<={edges}),{powers})", _FIGURE, array=running.area.shape)
    sums[0].fill(str(running[0]), _FIGURE, array=(1, 3))
    sums[1:].fill(f"{running[1:]}-{running[:-1]}", _FIGURE, array=sums[1:].area.shape)
    count, first, second = sums.columns
    means, variances, places = table.add("Mean", "Variance", "Place").columns
    tile, is_used, divisor = (len(edges), 1), f"({count}>0)", f"({count}+({count}=0))"
    means.fill(f"{first}/{divisor}", _FIGURE, array=tile)
    variances.fill(f"ABS({second}/{divisor}-{means}^2)", _FIGURE, array=tile)
    so_far = f"MMULT(--(ROW({count})>=TRANSPOSE(ROW({count}))),--{is_used})"
    places.fill(f"({so_far}-0.5)/SUM(--{is_used})", theme.working(theme.SHARE), array=tile)
    spread = f"(SUM({second})/SUM({count})-(SUM({first})/SUM({count}))^2)"
    tiny.fill(f"1E-12*ABS({spread})+1E-300", _FIGURE)
    gaps = f"({means}-TRANSPOSE({means}))^2"
    closest = f"MIN(IF({is_used}*TRANSPOSE({is_used})*({gaps}>{tiny}),{gaps}))"
    least.fill(f"{_ROUNDING}*{closest}", _FIGURE, array=(1, 1))
    return _Bins(sums, means, variances, places, least, tiny)


def _cuts(starts: int, k: int) -> np.ndarray:
    """Where each start (starts, k + 1) cuts the bins: the first evenly, and the others spread over
    all the possibilities by Roberts's (2018) sequence."""
    ratio = 2.0
    for _ in range(60):
        ratio = (1 + ratio) ** (1 / max(k, 2))
    inner = np.sort((0.5 + np.arange(1, starts + 1)[:, None] * ratio ** -np.arange(1.0, k)) % 1)
    inner[0] = np.arange(1, k) / k
    return np.pad(inner.round(4), ((0, 0), (1, 1)), constant_values=(0, 1))


def _race(plan: Plan, page: Page, bins: _Bins, starts: int) -> tuple[Region, Region]:
    """Each start's score, and its clusters' last weights, means of u and variances."""
    k, rows = plan.k, starts * plan.k
    page.heading("The starts")
    table = page.table(rows, header_lines=2)
    table.add("Start", align="left").put(np.arange(1.0, starts + 1).repeat(k), theme.LABEL)
    cuts = _cuts(starts, k)
    low, high = table.add("Takes places from").put(cuts[:, :-1]), table.add("To").put(cuts[:, 1:])
    members = table.add(*(f"1: of start {j + 1}" for j in range(starts)))
    members.put(np.eye(starts).repeat(k, axis=0), theme.ASIDE)
    page.heading("Their scores")
    table = page.table(starts)
    table.numbered("Start")
    scores = table.add("Score")

    def by_start(terms: str) -> str:
        return f"MMULT(TRANSPOSE({members}),{terms})"

    def in_own_start(terms: str) -> str:
        return f"MMULT({members},{by_start(terms)})"

    page.heading("Their steps")
    table = page.table((STEPS + 1) * rows, header_lines=2)
    table.add("Step", align="left").put(np.arange(STEPS + 1.0).repeat(rows), theme.LABEL)
    sums, own = table.add("Shares (size)", "Shares × u", "Shares × u²"), table.add("Own variance")
    found = table.add("Weight", "Mean of u", "Variance")

    def densities(step: Region) -> str:
        weight, mean, variance = (column.moving for column in step.columns)
        squares = f"(TRANSPOSE({bins.means})-{mean})^2+TRANSPOSE({bins.variances})"
        return f"{weight}/SQRT({variance})*EXP(({squares})/(-2*{variance}))"

    places, each = f"TRANSPOSE({bins.places})", densities(found[:rows])
    sums[:rows].fill(
        f"MMULT(({places}>{low})*({places}<={high}),{bins.sums})+{{1E-9,0,0}}",
        _FIGURE,
        array=(rows, 3),
    )
    shares = f"{each}/({in_own_start(each)}+1E-300)"
    sums[rows:].fill(f"MMULT({shares},{bins.sums})+{{1E-9,0,0}}", _FIGURE, array=(rows, 3))
    size, first, second = (column.moving for column in sums[:rows].columns)
    (weights, means, variances), spread, tile = found.columns, own[:rows].moving, (rows, 1)
    own.fill(f"ABS({second}/{size}-({first}/{size})^2)+{bins.tiny_variance}", _FIGURE, array=tile)
    weights.fill(f"{size}/SUM({bins.sums[:, 0]})", theme.working(theme.SHARE), array=tile)
    means.fill(f"{first}/{size}", _FIGURE, array=tile)
    weight = weights[:rows].moving
    typical = f"EXP({in_own_start(f'{weight}*LN({spread}+{bins.least_variance})')})"
    unequal = f"({size}*{spread}+{_BORROWED}*{typical})/({size}+{_BORROWED})"
    variances.fill(
        plan.equal_spreads.formula(in_own_start(f"{weight}*{spread}"), unequal), _FIGURE, array=tile
    )

    last = slice(-rows, None)
    likelihood = f"MMULT(LN({by_start(densities(found[last]))}+1E-300),{bins.sums[:, 0]})"
    is_spike = f"--(({variances[last]}<{bins.least_variance})+({sums[last, 0]}<1.5)>0)"
    scores.fill(f"{likelihood}-{_SPIKE}*{by_start(is_spike)}", theme.LIKELIHOOD, array=(starts, 1))
    return scores, found[last]
