"""The Checks sheet: what must hold before the results are used."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.as_built import AsBuilt
from xlgmm.layouts.analyst.cutoffs import Cutoffs
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.fit import Fit
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.start import Start
from xlgmm.layouts.analyst.steps import Steps
from xlgmm.layouts.convergence import still_to_go_formula
from xlgmm.layouts.page import Cells, Formula, either, words
from xlgmm.sheet.address import column_letters

NO_DATA = "No data yet. Paste your values into the yellow cells of the Data sheet."
_BROKEN = "A formula has been changed. Run xlgmm verify on this file to find it."
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Check:
    """It holds while `measure` is a number no higher than `limit`."""

    claim: str
    measure: str
    limit: float | Cells
    advice: str
    needs_fit: bool = True


def lay_out(
    plan: Plan,
    pages: Pages,
    data: Data,
    start: Start,
    steps: Steps,
    fit: Fit,
    one_step_gaps: Cells,
    cutoffs: Cutoffs | None,
    as_built: AsBuilt | None,
) -> Cells:
    """Returns the cell that sums up all checks in words."""
    checks = [
        *_data_checks(plan, pages, data, start),
        *_fit_checks(plan, pages, start, steps, fit, as_built),
        *_arithmetic_checks(pages, data, steps, fit, one_step_gaps, cutoffs),
    ]
    page = pages.add("Checks", theme.WORKING_TAB, 46, 10, 11, 11, 62)
    page.look.landscape, page.look.pages_tall = True, 1
    page.title("Checks")
    banner_row = page.row
    page.row += 2
    table = page.table(len(checks))
    claims = table.add("What must hold", align="left")
    claims.put([check.claim for check in checks], replace(theme.WORDS, indent=0))
    results, measures, limits = table.add("Result", "Measured", "At most").columns
    advice = table.add("If it fails", align="left").put([c.advice for c in checks], theme.WORDS)
    for check, measure, limit in zip(checks, measures, limits, strict=True):
        style = theme.TINY if check.needs_fit and check.limit else theme.WHOLE
        measure.fill(
            f'IFERROR({check.measure},"error")', style, when=None if check.needs_fit else ""
        )
        limit.show(Formula(check.limit) if isinstance(check.limit, Cells) else check.limit, style)
        page.look.heights[measure.area.top] = 48 if len(check.advice) > 130 else 33
    holds = f"IF(ISNUMBER({measures.down}),{measures.down}<={limits.down},FALSE)"
    results.fill(f'IF({measures.down}="","waiting",IF({holds},"OK","FAILS"))', when="")
    results.highlight(f'{results.each}="OK"', theme.GOOD)
    results.highlight(f'{results.each}="FAILS"', theme.BAD)

    page.row += 1
    ok = page.line("Every check holds")
    pages.define(pages.ok, ok.fill(f'COUNTIF({results},"OK")=ROWS({results})', when=""))
    first_failure = Formula(
        f'VLOOKUP("FAILS",{results.to(advice)},{results.to(advice).width},FALSE)'
    )
    verdict = either(
        pages.ok,
        f"All {len(checks)} checks hold.",
        either(
            f"COUNTA({data.inputs})=0",
            NO_DATA,
            words("A CHECK FAILS. ", first_failure),
        ),
    )
    page.row = banner_row
    page.banner(verdict, pages.ok, theme.BAD, 220, waiting=NO_DATA)
    return page.at(banner_row, 0)


def _data_checks(plan: Plan, pages: Pages, data: Data, start: Start) -> Iterator[Check]:
    inputs, values, counts = data.inputs, data.scored.values, data.scored.counts

    def check(claim: str, measure: str, advice: str) -> Check:
        return Check(claim, measure, 0.0, advice, needs_fit=False)

    yield check(
        "The data are numbers or blank",
        f"COUNTA({inputs})-COUNT({inputs})",
        "The data hold text or an error, marked red on the Data sheet and left out of the fit. "
        "Retype it as a number, or clear the cell.",
    )
    if plan.log:
        yield check(
            "Every value is above zero",
            f'COUNTIF({values},"<=0")',
            "A value of zero or less has no logarithm and is left out. Correct it, or clear it.",
        )
    if counts:
        uncounted = f"SUMPRODUCT(ISNUMBER({values[:, 0]})*(1-ISNUMBER({counts})))"
        yield check(
            "Every value has a count of zero or more",
            f'COUNTIF({counts},"<0")+{uncounted}',
            "A count is missing or negative, so its row is left out. Correct it, or clear the row.",
        )
    columns = f"${column_letters(inputs.area.left)}:${column_letters(inputs.area.right)}"
    outside = f"COUNTA({inputs.page.prefix}{columns})-COUNTA({inputs})-{inputs.width}"
    times = data.scored.times
    yield check(
        "Every value is in a row with formulas",
        f"MAX(0,{outside})+ROWS({times})-COUNT({times})",
        "A value lies below the yellow cells, or a row was inserted without formulas. Insert rows "
        "among the yellow ones, and copy a whole row into them.",
    )
    yield check(
        "The start can be used",
        f"1-{start.usable}",
        "The typed start on the Start sheet needs every number, with weights and spreads above 0.",
    )
    yield check(
        "There is enough to fit",
        f"1-{pages.has_data}",
        f"The fit needs at least {max(2, plan.k)} values, and they cannot all be equal.",
    )
    yield check(
        "No cluster runs empty",
        f"{pages.has_data}*(1-{pages.has_fit})",
        "A cluster was left with no values. Choose another start on the Start sheet, or use fewer "
        "clusters.",
    )


def _fit_checks(
    plan: Plan, pages: Pages, start: Start, steps: Steps, fit: Fit, as_built: AsBuilt | None
) -> Iterator[Check]:
    last = str(steps.at(steps.change, steps.count))
    if steps.count > 1:
        last = still_to_go_formula(last, str(steps.at(steps.change, steps.count - 1)))
    yield Check(
        "EM has converged: the distance still to go",
        last,
        start.tolerance,
        f"EM has not converged in its {steps.count} steps. Paste the values on the Fit sheet into "
        "the typed start on the Start sheet and choose Typed, or build the workbook again."
        if plan.schedule.refits
        else "EM has not converged: the typed fit does not suit the data. Build it again.",
    )
    floor = start.statistics.floor
    flattest = f"SUMPRODUCT(--({fit.sds}<={floor}*1.001))"
    if start.shapes and plan.covariance in ("full", "tied"):
        # A cluster can also be flat along a slant, which shows in its inverse covariance.
        for curve in fit.curves:
            flattest += f"+SUMPRODUCT(--({curve.spread}*{start.shapes.floors}>0.25))"
    yield Check(
        "Every cluster has a spread of its own",
        flattest,
        0.0,
        "A cluster has collapsed onto one value or onto tied values, so its deviation is only the "
        "smallest allowed. Look for an outlier, or use fewer clusters.",
    )
    if as_built:
        yield Check(
            "With the original data, the fit is as good as xlgmm's",
            f"{as_built.same_data}*MAX(0,{as_built.log_likelihood}-{fit.log_likelihood})",
            0.001,
            "This start leads to a worse fit than xlgmm found. Choose Typed on the Start sheet.",
        )


def _arithmetic_checks(
    pages: Pages, data: Data, steps: Steps, fit: Fit, one_step_gaps: Cells, cutoffs: Cutoffs | None
) -> Iterator[Check]:
    likelihood = steps.log_likelihood
    yield Check(
        "No step has a higher likelihood than the last",
        f"(MAX({likelihood})-{steps.at(likelihood, steps.count)})/{pages.n}",
        _ROUNDING,
        "The likelihood fell. Either a cluster has collapsed, or a formula has been changed.",
    )
    yield Check("The weights add up to 1", f"ABS(SUM({fit.weights})-1)", _ROUNDING, _BROKEN)
    by_row = f"SUMPRODUCT({pages.times},{data.scored.log_density})"
    yield Check(
        "The rows' log densities add up to the log-likelihood",
        f"ABS({by_row}-{fit.log_likelihood})/{pages.n}",
        _ROUNDING,
        _BROKEN,
    )
    yield Check(
        "The step worked value by value agrees", f"MAX({one_step_gaps})", _ROUNDING, _BROKEN
    )
    if cutoffs:
        gaps = []
        for root, low, high in zip(cutoffs.bayes, fit.curves, fit.curves[1:], strict=False):
            lower, upper = low.score(str(root)), high.score(str(root))
            gaps.append(f"IF(ISNUMBER({root}),ABS({upper}-({lower}))/(1+ABS({lower})),0)")
        claim = "At each Bayes cutoff the two clusters are equally probable"
        yield Check(claim, f"MAX({','.join(gaps)})", 1e-4, _BROKEN)
