"""The Cutoffs sheet: every rule side by side, and the one that makes the calls."""

from dataclasses import dataclass

from xlgmm.layouts import cutoff_formulas, theme
from xlgmm.layouts.analyst.as_built import AsBuilt
from xlgmm.layouts.analyst.fit import Fit
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import RULE_LABELS, Plan, offered_rules
from xlgmm.layouts.analyst.scoring import Calling
from xlgmm.layouts.analyst.start import add_grey_input
from xlgmm.layouts.page import Cells, Formula, Page, either, words

RATE = theme.number("0.00%")

_LEVELS = {
    "mean+sd": ("m, for Mean + m SD", "Deviations above the lower cluster's mean.", (0, 100)),
    "specificity": (
        "Specificity",
        "The share of the lower cluster to keep below.",
        (1e-9, 1 - 1e-9),
    ),
    "posterior": (
        "Posterior probability",
        "Of the upper cluster, at the cutoff.",
        (1e-9, 1 - 1e-9),
    ),
}


@dataclass(frozen=True)
class Cutoffs:
    """The rule in use. All but `rule` and `calling` have a row for each pair of clusters."""

    rule: Cells
    calling: Calling
    value: Cells
    in_words: Cells
    sensitivity: Cells
    specificity: Cells
    interval: Cells | None
    grey: Cells
    bayes: Cells
    bayes_errors: list[Cells]
    """Each pair's sensitivity and specificity under Bayes' rule."""
    cautions: list[Cells]


def lay_out(plan: Plan, pages: Pages, fit: Fit, as_built: AsBuilt | None) -> Cutoffs:
    page = pages.add("Cutoffs", 24, 21, *[11.5] * 7)
    page.title("Cutoffs")
    page.paragraph(
        "A value above a cutoff is called the upper cluster. Sensitivity is the share of the upper "
        "cluster above the cutoff, and specificity the share of the lower one below it. Both "
        "come from the fitted curves, not from known outcomes."
    )
    rule = page.line("Rule that makes the calls", note="Choose from the list.")
    rule.put(RULE_LABELS[plan.rule.name], theme.typed()).allow(list(RULE_LABELS.values()))
    levels = {}
    for offered in offered_rules(plan.rule):
        if offered.name in _LEVELS:
            label, note, bounds = _LEVELS[offered.name]
            cell = page.line(label, note=note).put(offered.level, theme.typed())
            levels[offered.name] = cell.allow(bounds=bounds)
    add_grey_input(plan, pages, page)
    pages.publish(gmm_rule=rule, gmm_levels=levels["mean+sd"].to(levels["posterior"]))

    pairs = plan.k - 1
    pair_labels = [f"{j} and {j + 1}" for j in range(1, plan.k)]
    intervals = as_built.intervals if as_built else {}
    headers = ["Cutoff", "Sensitivity", "Specificity", *["95% low", "95% high"] * bool(intervals)]
    page.heading("In use")
    table = page.table(pairs, header_lines=2)
    table.add("Between clusters", align="left").put(pair_labels, theme.LABEL)
    in_use, grey = table.add(*headers), table.add("Grey zone from", "Grey zone to")
    comparisons, notes = [], []
    for label in pair_labels:
        page.heading(f"All rules, between clusters {label}")
        table = page.table(len(RULE_LABELS))
        labels = table.add("Rule", align="left").put(list(RULE_LABELS.values()), theme.LABEL)
        comparisons.append(table.add(*headers))
        table.body.highlight(f"{labels.down}={rule}", theme.CHOSEN)
        notes.append(page.at(page.row, 0, 1, page.span))
        page.look.heights[page.row] = 32
        page.row += 1
    work = _Workings(plan, pages, page, fit, levels, pair_labels)

    page.row += 1
    styles = [plan.units_style, RATE, RATE, plan.units_style, plan.units_style]
    cautions = []
    for pair, comparison in enumerate(comparisons):
        _compare(plan, fit, comparison, work.roots[pair], pair)
        if intervals:
            _show_intervals(plan, pages, comparison[:, 3:], intervals, levels, pair)
        by_rule = comparison[:, 0].moved(0, -1).to(comparison)
        for column, (cell, style) in enumerate(zip(in_use[pair].columns, styles, strict=False), 2):
            cell.fill(f"VLOOKUP({rule},{by_rule},{column},FALSE)", style)
        root = f"HLOOKUP({rule},{work.roots[0].moved(-1).to(work.roots)},{pair + 2},FALSE)"
        fitted = work.chosen[pair].fill(root, theme.working(plan.fitted_style()))
        caution = _caution(fit, str(fitted), pair)
        cautions.append(work.cautions[pair].fill(caution, theme.working(theme.LABEL)))
        account = words(cautions[-1], _second_crossing(plan, fit, work.second[pair], pair))
        notes[pair].merged().fill(account, theme.NOTE)
    grey.fill(_in_units(plan, work.grey.each), plan.units_style)

    value = in_use[:, 0]
    chosen = work.chosen
    rising = f"SUMPRODUCT(--({chosen[1:]}<={chosen[:-1]}))=0" if pairs > 1 else "TRUE"
    usable = page.line("The cutoffs can be used", note="If not, the likeliest cluster is called.")
    usable.fill(f"IF(COUNT({chosen})={pairs},{rising},FALSE)", when="")
    pages.publish(gmm_cutoffs=value)
    spelled = either(f"ISNUMBER({value.down})", fit.digits.in_units(value.down), "none")
    work.in_words.fill(spelled, theme.ASIDE)
    return Cutoffs(
        rule,
        Calling(work.chosen, usable),
        value,
        work.in_words,
        in_use[:, 1],
        in_use[:, 2],
        in_use[:, 3:] if intervals else None,
        grey,
        work.roots[:, 0],
        [comparison[0, 1:3] for comparison in comparisons],
        cautions,
    )


class _Workings:
    """A row for each pair of neighbouring clusters, on the scale of the fit."""

    def __init__(
        self,
        plan: Plan,
        pages: Pages,
        page: Page,
        fit: Fit,
        levels: dict[str, Cells],
        pair_labels: list[str],
    ) -> None:
        page.heading("Workings, on the natural-log scale" if plan.log else "Workings")
        page.paragraph(
            "With u = x minus the lower mean, the log of the upper density over the lower one is "
            "a u² + b u + c. Adding the log of the weights' ratio to c gives the log odds."
        )
        low_mean, high_mean = fit.means[0].down, fit.means[1].down
        low_sd, high_sd = fit.sds[0].down, fit.sds[1].down

        def table(*headers: str) -> Cells:
            added = page.table(len(pair_labels), header_lines=2)
            added.add("Between clusters", align="left").put(pair_labels, theme.LABEL)
            page.row += 1
            return added.add(*headers)

        terms = table("a", "b", "c", "c with the weights", "Second crossing").columns
        formulas = cutoff_formulas.coefficients(low_mean, low_sd, high_mean, high_sd)
        general = theme.working(theme.number("0.0000E+00"))
        a, b, c = (
            cells.fill(formula, general).down
            for cells, formula in zip(terms, formulas.values(), strict=False)
        )
        odds = terms[3].fill(f"{c}+LN({fit.weights[1].down}/{fit.weights[0].down})", general).down
        style = theme.working(plan.fitted_style())
        self.second = terms[4].fill(cutoff_formulas.falling_root(low_mean, a, b, odds), general)

        def crossing(constant: str) -> str:
            return cutoff_formulas.rising_root(low_mean, a, b, constant)

        def at_probability(p: str | Cells, sign: str = "-") -> str:
            return crossing(f"({odds}{sign}LN({p}/(1-{p})))")

        found = table(*RULE_LABELS.values(), "Grey zone from", "Grey zone to")
        roots = [
            crossing(odds),
            crossing(c),
            f"{low_mean}+{levels['mean+sd']}*{low_sd}",
            f"{low_mean}+_xlfn.NORM.S.INV({levels['specificity']})*{low_sd}",
            at_probability(levels["posterior"]),
            at_probability(pages.grey, "+"),
            at_probability(pages.grey),
        ]
        for column, root in zip(found.columns, roots, strict=True):
            column.fill(root, style)
        self.roots, self.grey = found[:, :-2], found[:, -2:]
        self.chosen, self.in_words, self.cautions = table("In use", "In words", "Caution").columns


def _in_units(plan: Plan, fitted: str) -> str:
    return f'IFERROR(EXP({fitted}),"none")' if plan.log else fitted


def _compare(plan: Plan, fit: Fit, comparison: Cells, roots: Cells, pair: int) -> None:
    for row, root in zip(comparison, roots.columns, strict=True):
        row[0, 0].fill(_in_units(plan, str(root)), plan.units_style)
        above = f"({fit.means[pair + 1]}-{root})/{fit.sds[pair + 1]}"
        below = f"({root}-{fit.means[pair]})/{fit.sds[pair]}"
        for cell, z in ((row[0, 1], above), (row[0, 2], below)):
            cell.fill(f"_xlfn.NORM.S.DIST({z},TRUE)", RATE, when=f"ISNUMBER({root})")


def _show_intervals(
    plan: Plan,
    pages: Pages,
    target: Cells,
    intervals: dict[str, Cells],
    levels: dict[str, Cells],
    pair: int,
) -> None:
    for row, rule in zip(target, offered_rules(plan.rule), strict=True):
        current: str = pages.as_built
        if rule.name in levels:
            current = f"AND({current},{levels[rule.name]}={rule.level!r})"
        typed = intervals[rule.name][pair].each
        row.fill(f'IF({current},{typed},"out of date")', plan.units_style)


def _caution(fit: Fit, cutoff: str, pair: int) -> Formula:
    between = f"clusters {pair + 1} and {pair + 2}"
    outside = f"OR({cutoff}<{fit.means[pair]},{cutoff}>{fit.means[pair + 1]})"
    return either(
        f"ISNUMBER({cutoff})",
        either(outside, f"The cutoff for {between} lies outside their means. "),
        f"There is no cutoff for {between}: their curves never cross at the odds this rule needs. ",
    )


def _second_crossing(plan: Plan, fit: Fit, second: Cells, pair: int) -> Formula:
    low, high = fit.sds[pair], fit.sds[pair + 1]
    # Beyond 40 deviations no density is left to speak of.
    near = f"IF(ISNUMBER({second}),ABS({second}-{fit.means[pair]})<40*MAX({low},{high}),FALSE)"
    sentence = words(
        "The weighted curves cross twice: ",
        either(f"{high}>{low}", "below ", "above "),
        fit.digits.in_units(plan.to_units(str(second))),
        " the wider cluster is the more probable again.",
    )
    return either(near, sentence)
