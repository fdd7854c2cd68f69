"""The fourth job: the eight-point example, a row of its workbook at a time."""

import numpy as np

from xlgmm.api.eight_points import POINTS, worked_example
from xlgmm.api.report.steps import step_figures
from xlgmm.api.results import Fit
from xlgmm.api.stepwise import UPDATES
from xlgmm.browser.downloads import scratch, written
from xlgmm.browser.figures import on_screen
from xlgmm.browser.messages import Json, message
from xlgmm.browser.remembering import remembered
from xlgmm.browser.sheet_view import Viewer
from xlgmm.mixture import Mixture
from xlgmm.sheet.reader import read_workbook

# With eight points and two clusters, the cells are those of the article.
_FIRST_ROW = 5
_STAGES = {
    "curves": ["H{row}:M{row}"],
    "shares": ["N{row}:U{row}", "W{row}:AD{row}"],
    "likelihood": ["AN{row}"],
}
_SHOWN = {"curves": ["H", "I", "J"], "shares": ["AE", "N", "V"], "likelihood": ["AN"]}
_MEANINGS = {
    "H": "Weight 1",
    "I": "Mean 1",
    "J": "Deviation 1",
    "AE": "Density at the first point",
    "N": "Its share in cluster 1",
    "V": "Size of cluster 1",
    "AN": "Log-likelihood",
}


def lesson(points: list[float] | None) -> Json:
    """Without `points`, those of the article."""
    points = list(map(float, points or POINTS))
    fit, content = _worked(points)
    with scratch("lesson", ".xlsx") as path:
        path.write_bytes(content)
        book = read_workbook(path)
    name, rows = book.sheets[0].name, range(_FIRST_ROW, _FIRST_ROW + UPDATES + 1)
    marked = [
        [f"{name}!{cells.format(row=row)}" for cells in stage]
        for row in rows
        for stage in _STAGES.values()
    ]
    sheet = Viewer(book).window(name, marked)
    sheet |= {"rows": sheet["rows"][: rows[-1]], "further": [], "sheets": []}
    trace = fit.trace(UPDATES)
    figures = step_figures(np.array(points), trace.models)
    steps = zip(rows, trace.models, trace.log_likelihoods, figures, strict=True)
    return {
        "points": points,
        "is_original": tuple(points) == POINTS,
        "warnings": list(map(message, fit.warnings)),
        "sheet": sheet,
        "steps": [
            {
                "row": row,
                "figure": on_screen(figure),
                "shares": [
                    [{"share": share, "text": f"{share:.1%}"} for share in own]
                    for own in model.probabilities(points).tolist()
                ],
                "readings": _readings(model, likelihood),
                "stages": {
                    stage: {"mark": step * len(_STAGES) + j, "cells": _cells(sheet, stage, row)}
                    for j, stage in enumerate(_STAGES)
                },
            }
            for step, (row, model, likelihood, figure) in enumerate(steps)
        ],
    }


def lesson_file(points: list[float]) -> Json:
    return written("eight-point", ".xlsx", _worked(list(map(float, points)))[1])


@remembered(1)
def _worked(points: list[float]) -> tuple[Fit, bytes]:
    return worked_example(tuple(points))


def _readings(model: Mixture, likelihood: float) -> list[Json]:
    parameters = {"Weight": model.weights, "Mean": model.means[:, 0], "Deviation": model.sds[:, 0]}
    readings = {
        f"{name} {j + 1}": values[j] for j in range(model.k) for name, values in parameters.items()
    }
    readings["Log-likelihood"] = likelihood
    return [{"name": name, "text": f"{value:#.5g}"} for name, value in readings.items()]


def _cells(sheet: Json, stage: str, row: int) -> list[Json]:
    own = dict(zip(sheet["letters"], sheet["rows"][row - 1], strict=True))
    return [
        {"address": f"{letter}{row}", "meaning": _MEANINGS[letter]}
        | {name: own[letter][name] for name in ("formula", "text")}
        for letter in _SHOWN[stage]
    ]
