"""For a fit to each group, the Overview sheet."""

from dataclasses import dataclass, replace
from typing import Any

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.assemble import Analysis
from xlgmm.layouts.page import Cells, Formula, Page, either


@dataclass(frozen=True)
class Failures:
    """Why groups were not fitted, and every row that no fitted group holds."""

    reasons: dict[str, str]
    columns: dict[str, list[Any]]


def lay_out(
    by: str, analyses: dict[str, Analysis], failures: Failures
) -> tuple[Page, dict[str, str]]:
    """Returns the page and the names that it defines."""
    plans = [analysis.plan for analysis in analyses.values()]
    first, k = plans[0], max(plan.k for plan in plans)
    label_width = min(40, max(14, len(by) + 3, *(len(label) + 3 for label in analyses)))
    page = Page("Overview", theme.RESULT_TAB, [label_width, 10, 10, 10, *[13] * 5])
    page.look.landscape = True
    page.title(f"Clusters in {', '.join(first.rows.names)}, by {by}")
    page.paragraph("Each group has its own fit, on its own sheets. Click a group for its summary.")
    trouble = "A check fails, or a group could not be fitted. See below."
    verdict = either("gmm_ok", "Every group is fitted, and all its checks hold.", trouble)
    page.banner(verdict, "gmm_ok", theme.BAD, len(trouble))
    page.row += 1

    table = page.table(len(analyses), header_lines=2)
    labels = table.add(by, align="left").put(
        list(analyses), replace(theme.LABEL, colour=theme.LINK.colour)
    )
    checks, counts = table.add("Checks"), table.add("Values")
    table.add("Clusters").put([float(plan.k) for plan in plans])
    checks.highlight(f'{checks.each}="OK"', theme.GOOD).highlight(f'{checks.each}<>"OK"', theme.BAD)
    pairs = range(k - 1 if first.d == 1 else 0)
    with_intervals = any(one.cutoffs and one.cutoffs.interval for one in analyses.values())
    ends = ["95% low", "95% high"] * with_intervals
    cutoffs = [table.add(f"Cutoff {j + 1} | {j + 2}", *ends) for j in pairs]
    weights = table.add(*(f"Weight {j + 1}" for j in range(k)))
    centre = "Median" if first.log else "Mean"
    centres = table.add(*(f"{centre} {j + 1}" for j in range(k))) if first.d == 1 else None

    for row, one in enumerate(analyses.values()):
        pages, style = one.pages, one.plan.units_style
        page.look.links[labels[row].area[:2]] = pages.by_title["Summary"].sheet.name
        checks[row].show(either(pages.ok, "OK", "FAILS"))
        counts[row].show(pages.n, theme.WHOLE)
        for j in range(one.plan.k):
            weights[row, j].show(Formula(one.fit.weights[j]), theme.PERCENT)
            if centres:
                centres[row, j].fill(
                    one.plan.to_units(str(one.fit.means[j])), style, when=pages.has_fit
                )
        for j in range(one.plan.k - 1) if one.cutoffs else []:
            assert one.cutoffs
            cutoffs[j][row, 0].show(Formula(one.cutoffs.value[j]), replace(style, bold=True))
            if one.cutoffs.interval:
                cutoffs[j][row, 1:].fill(one.cutoffs.interval[j].each, theme.working(style))

    page.row += 1
    unfitted = page.line("Not fitted").put(float(len(failures.reasons)))
    ok = page.line("All is well").fill(f'AND({unfitted}=0,COUNTIF({checks},"OK")=ROWS({checks}))')
    if failures.reasons:
        page.heading("Groups that could not be fitted")
        for label, reason in failures.reasons.items():
            page.paragraph(f"{label}: {reason}", theme.PROSE)
    named: dict[str, Cells] = {"gmm_ok": ok, "gmm_groups": labels, "gmm_by": labels[0].moved(-1)}
    return page, {name: str(cells) for name, cells in named.items()}
