"""The Cutoffs sheet: every rule side by side, and the one that makes the calls."""

from dataclasses import dataclass, replace

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.as_built import AsBuilt
from xlgmm.layouts.analyst.classes import Classes, Roots
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import RULE_LABELS, Plan, offered_rules
from xlgmm.layouts.analyst.scoring import Calling
from xlgmm.layouts.analyst.start import add_grey_input
from xlgmm.layouts.page import Formula, Page, PageTable, Region, either, words
from xlgmm.layouts.theme import RATE
from xlgmm.mixture import plural
from xlgmm.mixture.inference.boundaries import Boundary, boundaries
from xlgmm.mixture.inference.cutoff import beside
from xlgmm.sheet.look import Style

_ROUGH = Style(number_format='"about "0%')
_LEVELS = {
    "mean+sd": ("m, for Mean + m SD", "Deviations above the lower {}'s mean.", (0, 100)),
    "specificity": (
        "Specificity",
        "The share to keep below, of all lower ones.",
        (1e-9, 1 - 1e-9),
    ),
    "posterior": (
        "Posterior probability",
        "Of the upper ones together, at the cutoff.",
        (1e-9, 1 - 1e-9),
    ),
}


@dataclass(frozen=True)
class Cutoffs:
    """The rule in use. The cells from `value` to `grey` have a row for each pair of classes."""

    rule: Region
    calling: Calling
    value: Region
    in_words: Region
    modelled: Region
    """The sensitivity and the specificity."""
    quoted: Region
    """The same, or ranges where the curves are denied. The Model check sheet fills them in."""
    interval: Region | None
    grey: Region
    bayes: dict[int, Region]
    """By pair, where curves settle it: Bayes' cutoff on the scale of the fit."""
    bayes_errors: list[Region]
    """Each pair's sensitivity and specificity under Bayes' rule."""
    cautions: Region
    places: dict[int, list[Region]]
    """By pair, on the scale of the fit: the two ends of the grey zone, and the cutoff in use."""


def lay_out(plan: Plan, pages: Pages, classes: Classes, as_built: AsBuilt | None) -> Cutoffs:
    page, noun = pages.add("Cutoffs", 24, 21, *[11.5] * 8), plan.noun
    page.title("Cutoffs")
    page.paragraph(
        f"A value above a cutoff is called the upper {noun}. Sensitivity is the share of all the "
        f"{plural(noun)} above a cutoff that lies above it, and specificity the share of those "
        "below that lies below. Both come from the fitted curves, not from known outcomes."
    )
    rule, levels = _inputs(plan, pages, page)
    found = boundaries(plan.population)
    labels = [pages.names.between(pair) for pair in range(len(found))]
    pairs = [pages.names.pair(pair, plural(noun)) for pair in range(len(found))]

    def add_labels(table: PageTable) -> None:
        for cell, label in zip(
            table.add(f"Between {plural(noun)}", align="left"), labels, strict=True
        ):
            cell.show(label, theme.LABEL)

    intervals = as_built.intervals if as_built else {}
    headers = ["Cutoff", "Sensitivity", "Specificity", *["95% low", "95% high"] * bool(intervals)]
    page.heading("In use")
    table = page.table(len(found), header_lines=2)
    add_labels(table)
    in_use, grey = table.add(*headers), table.add("Grey zone from", "Grey zone to")
    comparisons, notes = [], []
    is_denied = f"NOT({pages.curves_stand})"
    in_use[:, 1:3].highlight(is_denied, _ROUGH)
    for both in pairs:
        page.heading(words("All rules, between ", both))
        table = page.table(len(RULE_LABELS))
        names = table.add("Rule", align="left").put(list(RULE_LABELS.values()), theme.LABEL)
        comparisons.append(table.add(*headers))
        # LibreOffice applies only the first highlight that holds.
        is_chosen, rates = f"{names.down}={rule}", comparisons[-1][:, 1:3]
        rough_and_chosen = replace(theme.CHOSEN, number_format=_ROUGH.number_format)
        rates.highlight(f"AND({is_denied},{is_chosen})", rough_and_chosen)
        rates.highlight(is_denied, _ROUGH)
        names.to(comparisons[-1]).highlight(is_chosen, theme.CHOSEN)
        notes.append(page.at(page.row, 0, 1, page.span))
        page.look.heights[page.row] = 32
        page.row += 1

    page.heading(plan.scale.ending("Workings", ", on the natural-log scale"))
    page.paragraph(
        f"These come from {pages.where('Goal Seek')}. No cutoff is let lie below an earlier one."
    )
    table = page.table(len(found), header_lines=2)
    add_labels(table)
    fitted = table.add(*RULE_LABELS.values())
    chosen, in_words = table.add("In use", "In words").columns
    quoted, cautions = (
        table.add("Sensitivity, as quoted", "Specificity, as quoted"),
        table.add("Caution"),
    )
    places = {}
    styles, bayes = [plan.units_style, RATE, RATE, plan.units_style, plan.units_style], {}
    working = theme.working(plan.fitted_style())
    for pair, (boundary, comparison) in enumerate(zip(found, comparisons, strict=True)):
        by_rule = comparison[:, 0].moved(0, -1).to(comparison)
        for column, (cell, style) in enumerate(zip(in_use[pair].columns, styles, strict=False), 2):
            cell.fill(f"VLOOKUP({rule},{by_rule},{column},FALSE)", style)
        if intervals:
            _show_intervals(plan, pages, comparison[:, 3:], intervals, levels, pair)
        if boundary.pile:
            notes[pair].merged().show(
                _beside_pile(plan, pages, boundary, comparison, pair), theme.NOTE
            )
            grey[pair].put("none")
            in_words[pair].put("none" if boundary.pile.inner else f"{boundary.pile.value:.10g}")
            continue
        roots = classes.roots(boundary, words("Between ", pairs[pair]), levels)
        for cell, root in zip(fitted[pair].columns, roots.by_rule.values(), strict=True):
            earlier = fitted[:pair, cell.area.left - fitted.area.left] if pair else None
            raised = f'IF(ISNUMBER({root}),MAX({root},{earlier}),"none")' if earlier else str(root)
            cell.fill(raised, working)
        bayes[pair], places[pair] = roots.by_rule["bayes"], [*roots.grey.columns, chosen[pair]]
        _compare(plan, classes, boundary, comparison, fitted[pair])
        table_of_rules = fitted[0].moved(-1).to(fitted)
        chosen[pair].fill(f"HLOOKUP({rule},{table_of_rules},{pair + 2},FALSE)", working)
        grey[pair].fill(_in_units(plan, roots.grey.each), plan.units_style)
        caution = _caution(plan, classes, boundary, chosen, pair)
        cautions[pair].fill(caution, theme.working(theme.LABEL))
        second = _second_crossing(plan, classes, roots, chosen[pair])
        notes[pair].merged().fill(words(cautions[pair], second), theme.NOTE)
        value = in_use[pair, 0]
        spelled = either(f"ISNUMBER({value})", classes.fit.digits.in_units(value), "none")
        in_words[pair].fill(spelled, theme.ASIDE)

    pages.publish(gmm_cutoffs=in_use[:, 0])
    return Cutoffs(
        rule,
        _calling(plan, page, rule, chosen),
        in_use[:, 0],
        in_words,
        in_use[:, 1:3],
        quoted,
        in_use[:, 3:] if intervals else None,
        grey,
        bayes,
        [comparisons[pair][0, 1:3] for pair in bayes],
        cautions,
        places,
    )


def _inputs(plan: Plan, pages: Pages, page: Page) -> tuple[Region, dict[str, Region]]:
    rule = page.line("Rule that makes the calls", note="Choose from the list.")
    rule.put(RULE_LABELS[plan.rule.name], theme.typed()).allow(list(RULE_LABELS.values()))
    levels = {}
    for offered in offered_rules(plan.rule):
        if offered.name in _LEVELS:
            label, note, bounds = _LEVELS[offered.name]
            cell = page.line(label, note=note.format(plan.noun)).put(offered.level, theme.typed())
            levels[offered.name] = cell.allow(bounds=bounds)
    note = "A cutoff from a kit or a protocol, in the data's units."
    fixed = plan.rule.level if plan.rule.name == "fixed" else None
    levels["fixed"] = page.line(RULE_LABELS["fixed"], note=note).put(fixed, theme.typed())
    pages.publish(gmm_fixed=levels["fixed"])
    add_grey_input(plan, pages, page)
    pages.publish(gmm_rule=rule, gmm_levels=levels["mean+sd"].to(levels["posterior"]))
    return rule, levels


def _calling(plan: Plan, page: Page, rule: Region, chosen: Region) -> Calling:
    """A pile takes its own rows, so only the cutoffs between classes of curves make calls."""
    places = [j for j, one in enumerate(plan.population.classes) if one.curves][:-1]
    edges = chosen if places else None
    page.row += 1
    if places and plan.population.piles:
        edges = page.line("Cutoffs between curves").to(page.at(page.row + len(places) - 2, 1))
        page.row += len(places) - 1
        for cell, place in zip(edges, places, strict=True):
            cell.fill(str(chosen[place]), theme.working(plan.fitted_style()))
    note = f"If not, the likeliest {plan.noun} is called."
    usable = page.line("The cutoffs can be used", note=note)
    usable.fill(f"COUNT({edges})={len(places)}" if edges else f"ISTEXT({rule})", when="")
    return Calling(edges, usable)


def _in_units(plan: Plan, fitted: str) -> str:
    return plan.scale.formula(f'IFERROR(EXP({fitted}),"none")', fitted)


def _beside_pile(
    plan: Plan, pages: Pages, boundary: Boundary, comparison: Region, pair: int
) -> str:
    """Fill in the cutoff that every rule has there, and return the reason."""
    pile, is_above = boundary.pile, bool(boundary.below)
    assert pile
    if pile.inner:
        comparison[:, 0].put("none")
        comparison[:, 1:3].put("")
    else:
        comparison[:, 0].put(beside(pile, is_above), plan.units_style)
        comparison[:, 1:3].put(1.0, RATE)
    name = pages.names.heading(pair + is_above)
    return words(name, f" is the one value {pile.value:.10g}, whatever the rule.")


def _compare(
    plan: Plan, classes: Classes, boundary: Boundary, comparison: Region, roots: Region
) -> None:
    shares = [
        classes.seek.share_beyond(curves, -side, classes.piled(boundary, side))
        for curves, side in ((boundary.upper, 1), (boundary.lower, -1))
    ]
    for row, root in zip(comparison, roots.columns, strict=True):
        row[0, 0].fill(_in_units(plan, str(root)), plan.units_style)
        for cell, share in zip(row[0, 1:3].columns, shares, strict=True):
            cell.fill(f"1-{share(str(root))}", RATE, when=f"ISNUMBER({root})")


def _show_intervals(
    plan: Plan,
    pages: Pages,
    target: Region,
    intervals: dict[str, Region],
    levels: dict[str, Region],
    pair: int,
) -> None:
    target[-1].put("none")
    for row, rule in zip(target[:-1], offered_rules(plan.rule), strict=True):
        current: str = pages.as_built
        if rule.name in levels:
            current = f"AND({current},{levels[rule.name]}={rule.level!r})"
        typed = intervals[rule.name][pair].each
        row.fill(f'IF({current},{typed},"out of date")', plan.units_style)


def _caution(
    plan: Plan, classes: Classes, boundary: Boundary, chosen: Region, pair: int
) -> Formula:
    names, cutoff = classes.pages.names, chosen[pair]
    between = names.pair(pair, plural(plan.noun))
    low, high = (classes.means[classes.row_of(c)] for c in (boundary.below[-1], boundary.above[0]))
    outside = f"OR({cutoff}<{low},{cutoff}>{high})"
    said = either(outside, words("The cutoff for ", between, " lies outside their means. "))
    if pair and plan.population.classes[pair].curves:
        empty = words("This rule leaves no values for ", names.title(pair), ". ")
        earlier = chosen[pair - 1]
        said = either(f"AND(ISNUMBER({earlier}),{cutoff}={earlier})", empty, said)
    is_fixed = f'{classes.pages.cells("gmm_rule")}="{RULE_LABELS["fixed"]}"'
    never = "their curves never cross at the odds this rule needs. "
    reason = either(is_fixed, "type its fixed value on the Cutoffs sheet. ", never)
    return either(
        f"ISNUMBER({cutoff})", said, words("There is no cutoff for ", between, ": ", reason)
    )


def _second_crossing(plan: Plan, classes: Classes, roots: Roots, cutoff: Region) -> Formula:
    sentence = words(
        "The weighted curves cross twice: ",
        either(f"{roots.second}<{cutoff}", "below ", "above "),
        classes.fit.digits.in_units(plan.to_units(str(roots.second))),
        f" a wider {plan.noun} is the more probable again.",
    )
    return either(f"COUNT({roots.second},{cutoff})=2", sentence)
