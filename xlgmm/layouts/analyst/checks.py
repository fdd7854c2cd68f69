"""The Checks sheet: what must hold before the results are used, rolled up into one cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.summary import NO_DATA
from xlgmm.layouts.page import Formula, Page, Region, either, words
from xlgmm.sheet.look import Style


@dataclass(frozen=True)
class Check:
    """It holds while `measure` is a number no higher than `limit`.

    A measure in labelled parts is the largest of them, and they are shown below the checks. A
    label's first formula is an ordinary one, and any others are array formulas.
    One that `needs_fit` waits while there is none. One that is `about_convergence` can be made to
    fail by the options that a workbook is built with.
    """

    claim: str
    measure: str | dict[str, list[str]]
    limit: float | Region
    advice: str
    needs_fit: bool = True
    about_convergence: bool = False
    is_count: bool = False


def lay_out(pages: Pages, checks: Sequence[Check], no_data: str) -> None:
    """The first check that fails gives the verdict its advice, so causes come before effects."""
    page = pages.tops["Checks"].page
    page.title("Checks")
    verdict_row = page.row
    page.row += 2
    table = page.table(len(checks))
    claims = table.add("What must hold", align="left")
    claims.put([check.claim for check in checks], replace(theme.WORDS, indent=0))
    results, measures, limits = table.add("Result", "Measured", "At most").columns
    advice = table.add("If it fails", *[""] * (page.span - table.next_column - 1), align="left")
    page.row += 1
    ok, usable = page.line("Every check holds"), page.line("xlgmm predict can use this fit")
    for check, measure, limit, own in zip(checks, measures, limits, advice, strict=True):
        is_count = check.is_count or isinstance(check.limit, int)
        style, when = theme.WHOLE if is_count else theme.TINY, pages.has_calls * check.needs_fit
        formula = check.measure
        if isinstance(formula, dict):
            formula = _largest_part(page, check.claim, formula, style, when)
        measure.fill(f'IFERROR({formula},"error")', style, when=when)
        limit.show(Formula(check.limit) if isinstance(check.limit, Region) else check.limit, style)
        own.merged().put(check.advice, theme.WORDS)
        lines = max(2, len(check.advice) // 60 + 1, len(check.claim) // 30 + 1)
        page.look.heights[measure.area.top] = 15 * lines + 3
    holds = f"IF(COUNT({measures.down},{limits.down})=2,{measures.down}<={limits.down},FALSE)"
    result = f'IF({measures.down}="","waiting",IF({holds},"OK","FAILS"))'
    results.fill(f'IFERROR({result},"FAILS")', when="")
    results.highlight(f'{results.each}="OK"', theme.GOOD)
    results.highlight(f'{results.each}="FAILS"', theme.BAD)

    failing = f'ROWS({results})-COUNTIF({results},"OK")'
    pages.define(pages.ok, ok.fill(f"{failing}=0", when=""))
    unconverged = "+".join(
        f'N({cell}<>"OK")'
        for cell, check in zip(results, checks, strict=True)
        if check.about_convergence
    )
    as_asked = f"IF({failing}={unconverged},{pages.as_built},FALSE)"
    usable.fill(f"OR({pages.ok},{as_asked})" if "As built" in pages.tops else pages.ok, when="")
    pages.publish(gmm_usable=usable)

    by_result = results.to(advice[:, 0])
    first_failure = Formula(f'VLOOKUP("FAILS",{by_result},{by_result.width},FALSE)')
    trouble = either(no_data, NO_DATA, words("A CHECK FAILS. ", first_failure))
    verdict = either(pages.ok, f"All {len(checks)} checks hold.", trouble)
    end, page.row = page.row, verdict_row
    page.banner(verdict, pages.ok, theme.BAD, 240, waiting=NO_DATA)
    pages.define(pages.verdict, page.at(verdict_row, 0))
    page.row = end


def _largest_part(
    page: Page, claim: str, parts: dict[str, list[str]], style: Style, when: str
) -> str:
    page.heading(claim)
    first = page.row
    for label, formulas in parts.items():
        line = page.line(label, len(formulas))
        for later, (cell, formula) in enumerate(zip(line.columns, formulas, strict=True)):
            entry = (1, 1) if later else None
            cell.fill(f'IFERROR({formula},"error")', style, when=when, array=entry)
    cells = page.at(first, 1).to(line)
    return f'IF(COUNT({cells})={cells.area.size},MAX({cells}),"error")'
