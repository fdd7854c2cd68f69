"""The Settings sheet: the user's names for the classes, and a template's switches."""

from dataclasses import replace

import numpy as np

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.pages import ClassNames, Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.page import Formula, Page, Region

LOG_SCALE, NEVER = "Log scale", "Never"
_TEXT = replace(theme.LABEL, number_format="@")


def lay_out(plan: Plan, pages: Pages) -> None:
    page = pages.add("Settings", 24, 20, 16, 16, 16, 22)
    page.guard = ""
    page.title("Settings")
    if plan.is_template:
        _switches(plan, pages, page)
    else:
        pages.publish(gmm_log=page.line(LOG_SCALE, note="Fixed when built.").put(plan.scale.is_on))
    pages.names = _names(plan, pages, page)
    if plan.strata:
        _strata(plan, pages, page)


def _switches(plan: Plan, pages: Pages, page: Page) -> None:
    def add(label: str, is_on: bool, choices: list[str], note: str) -> Region:
        cell = page.line(label, note=note).put("Yes" if is_on else "No", theme.typed())
        return cell.allow(choices)

    page.heading("The model")
    note = f"Yes for skewed values, such as titres. {NEVER} silences the check that asks for it."
    log = add(LOG_SCALE, plan.scale.is_on, ["No", "Yes", NEVER], note)
    note = "Yes gives all the clusters one standard deviation."
    equal = add("Equal spreads", plan.equal_spreads.is_on, ["No", "Yes"], note)
    pages.publish(gmm_log_scale=log, gmm_equal_spreads=equal)
    page.row += 1
    for name, label, switch in (
        ("gmm_log", "Logarithms in use", log),
        ("gmm_tied", "Spreads tied", equal),
    ):
        pages.define(name, page.line(label).fill(f'LOWER({switch})="yes"', theme.ASIDE))


def _names(plan: Plan, pages: Pages, page: Page) -> ClassNames:
    population, noun = plan.population, plan.noun
    page.heading("Names")
    page.paragraph(f"Type what to call each {noun}, from low values to high, or leave it blank.")
    table = page.table(len(population.classes))
    number = table.numbered(noun.capitalize())
    given = [name or None for name in population.names] or None
    typed = table.add("Name", align="left").put(given, theme.typed(_TEXT))
    name, style = f"TRIM({typed.down})", theme.working(theme.LABEL)
    labels, titles, headings = [
        table.add(header, align="left").fill(f'IF({name}="",{default},{name})', style)
        for header, default in (
            ("In a table", number.down),
            ("In a sentence", f'"{noun} "&{number.down}'),
            ("As a heading", f'"{noun.capitalize()} "&{number.down}'),
        )
    ]
    pages.publish(gmm_names=typed, class_names=number.to(labels))
    return ClassNames(
        number, labels, titles, headings, pages.name("class_names"), noun == "cluster"
    )


def _strata(plan: Plan, pages: Pages, page: Page) -> None:
    strata, rows = plan.strata, plan.rows
    assert strata and plan.snapshot and plan.snapshot.analysis.study
    groups, homes = len(strata.groups), plan.snapshot.analysis.study.homes
    page.heading("Groups and known samples")
    page.paragraph(
        "Each row of the data belongs to one of these strata, which share the curves. A group has "
        "weights of its own. Known samples are held in their class, and count towards no weights. "
        "To add a group or a label, build the workbook again."
    )
    table = page.table(strata.count, header_lines=2)
    numbers = table.numbered("Stratum")
    labels = table.add(rows.groups.name if rows.groups else "Label", align="left")
    labels.put([label or "unknown" for label in (*strata.groups, *strata.labels)], theme.LABEL)
    is_group = table.add("1: a group").put(1.0 * (np.arange(strata.count) < groups))
    held = table.add("Held in class").put([0.0] * groups + [home + 1.0 for home in homes])
    keys = table.add("As it is matched", align="left")
    keys.fill(Formula(f"LOWER({labels.down})"), theme.working(theme.LABEL))
    pages.publish(strata=numbers, stratum_labels=labels, stratum_keys=keys)
    pages.publish(stratum_is_group=is_group, stratum_class=held)
    if rows.groups:
        pages.publish(gmm_group_labels=labels[:groups], gmm_shared_by=labels[0].moved(-1))
    if strata.labels:
        pages.publish(gmm_known_labels=labels[groups:])
