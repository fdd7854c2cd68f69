"""The checks that the Data sheet can be read, and that it shows each row's own results."""

from collections.abc import Iterator

import numpy as np

from xlgmm.layouts.analyst.checks import Check
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.result_columns import ResultColumns
from xlgmm.layouts.analyst.scoring import DIGITS, Scoring
from xlgmm.layouts.page import are_numbers


def of_inputs(plan: Plan, data: Data, scoring: Scoring) -> Iterator[Check]:
    """These look at whole columns, which no edit to some of their cells can shrink or move."""
    columns = [column.whole_column for column in data.inputs]
    labels = [column.whole_column for column in data.labels]

    def check(claim: str, measure: str, advice: str, limit: int = 0) -> Check:
        return Check(claim, measure, limit, advice, needs_fit=False)

    yield check(
        "The columns of data are there",
        "+".join(f"ISERROR(ROWS({column}))" for column in columns + labels) + "+0",
        "A column that the fit reads has been deleted from the Data sheet, or had another moved "
        "onto it. Undo that, or build the workbook again.",
    )
    clean, texts = scoring.clean, [f"COUNTA({c})-COUNT({c})-1" for c in columns]
    ranges = ""
    if clean.slot:
        texts[0] += f'-{clean.guard}*SUMPRODUCT(({clean.entered[:, 0]}>"")*({clean.slot}>0))'
        ranges = (
            f" A limit or a bin is typed as <3, >200 or 10 to 20, and there is room for "
            f"{plan.room_for_ranges} different ones."
        )
    yield check(
        "The data are numbers, limits or blank" if ranges else "The data are numbers or blank",
        "+".join(f"ABS({t})+1-ISTEXT(INDEX({c},1))" for t, c in zip(texts, columns, strict=True)),
        "The data hold text or an error, which is left out of the fit. Retype it as a number, or "
        f"clear the cell.{ranges} Row 1 must hold the column's name, as text.",
    )
    more_room = "--spare" if plan.snapshot else "--rows"
    yield check(
        "Every value is in a row that the fit reads",
        f"COUNT({','.join(columns)})-COUNT({clean.entered})",
        f"A number lies below the yellow cells that end at row "
        f"{len(data.values) + 1:,}. Move it up, or make the workbook again "
        f"with a larger {more_room}.",
    )
    if plan.scale.is_on and not plan.takes_zeros and plan.rows.below is None:
        yield check(
            "Every value is above zero",
            "+".join(f'COUNTIF({column},"<=0")' for column in columns[: plan.d]),
            "A value of zero or less has no logarithm and is left out. Correct it, or clear it.",
            int((plan.rows.values <= 0).sum()),
        )
    if plan.rows.counts is not None:
        values, counts = clean.entered[:, 0], clean.entered[:, -1]
        uncounted = np.isfinite(plan.rows.values[:, 0]) & ~(plan.rows.counts >= 0)
        yield check(
            "Every value has a count of zero or more",
            f'SUMPRODUCT(({values}<>"")*(1-{are_numbers(counts)}*({counts}>=0)))'
            + f"*(COUNT({counts})>0)" * plan.is_template,
            "A count is missing or negative, so its row is left out. Correct it, or clear the row.",
            int(uncounted.sum()),
        )
    if clean.unplaced:
        assert plan.snapshot
        is_usable = np.isfinite(plan.rows.values).all(axis=1)
        is_usable &= True if plan.rows.counts is None else plan.rows.counts > 0
        yield check(
            "Every value has a group or a label that the fit knows",
            f"IF({clean.guard},{clean.unplaced},0)",
            "A row's group is blank, or its group or label is not among those on the Settings "
            "sheet, so the row is left out. Choose one from the list, or build the workbook again.",
            int(is_usable.sum() - (plan.snapshot.analysis.observed.masses > 0).sum()),
        )


def of_names(pages: Pages) -> Check:
    labels = pages.names.labels
    return Check(
        "No two classes have the same name",
        "+".join(f"SUMPRODUCT(--({labels}={label}))-1" for label in labels),
        0,
        f"Two names on {pages.where('Settings')} are the same. Change one.",
        needs_fit=False,
    )


def of_results(plan: Plan, results: ResultColumns, scoring: Scoring) -> Check:
    # LibreOffice may compare fresh results with stored ones, which are rounded.
    built = plan.snapshot
    size = 1 + abs(built.solution.log_likelihood / built.sample.total) if built else 1
    rounding = 10.0 ** (2 - DIGITS) * size * np.sqrt(len(scoring.cluster))
    return Check(
        "Every row shows its own results",
        results.gaps(scoring),
        float(f"{max(1e-6, rounding):.0e}"),
        "Some results on the Data sheet are missing, overwritten or in the wrong column. Copy the "
        "result cells of an untouched row over those of all rows, and clear anything else from "
        "their columns. If a column is gone, undo that.",
    )
