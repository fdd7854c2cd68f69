"""A fit and its workbook in the walkthrough layout, which shows a fixed number of steps."""

from dataclasses import replace

import numpy as np

from xlgmm.advice import advise
from xlgmm.api.fitting import fit_selection
from xlgmm.api.options import Settings
from xlgmm.api.results import Fit
from xlgmm.errors import XlgmmError
from xlgmm.layouts import convergence, walkthrough
from xlgmm.mixture import START_NAMES, Doubt, trace
from xlgmm.tables import Selection

UPDATES = 14


def walkthrough_of(
    selection: Selection, settings: Settings, new_point: float | None = None, remark: str = ""
) -> tuple[Fit, bytes]:
    settings = replace(settings, plain=True)
    plain = len(selection.columns) == 1 and settings.covariance == "full" and not settings.log
    roles = selection.counts_column, selection.by_column, selection.known_column
    if not plain or any(roles) or selection.bounds is not None or settings.each or settings.names:
        raise XlgmmError(
            "The walkthrough layout takes one column of plain numbers, without --log, --counts, "
            "--by, --known, --names, --each or --covariance; use the analyst layout for those."
        )
    updates = UPDATES if settings.iterations is None else settings.iterations
    if updates < 1:
        raise XlgmmError("The walkthrough layout needs --iterations of 1 or more.")
    values = selection.values[selection.used, 0]
    walkthrough.check_size(len(values), 1, updates + 1)
    named = settings.init if isinstance(settings.init, str) else "given"
    start = "even" if named == "auto" else named
    if settings.k == "auto" and start in START_NAMES:
        settings = replace(
            settings, k=_fit(selection, replace(settings, init="auto", iterations=None)).k
        )
    init = start if named == "auto" else settings.init
    fit = _fit(selection, replace(settings, init=init, iterations=updates))
    solution = fit.solution
    walkthrough.check_size(len(values), solution.model.k, updates + 1)

    steps = trace(fit.data, solution.start, updates, solution.floors)
    floored = any((model.sds <= solution.floors * 1.001).any() for model in steps.models)
    changes = [0.0, *map(convergence.distance, steps.models[1:], steps.models)]
    noise = convergence.rounding_noise(steps.models[-1])
    converged = convergence.still_to_go(changes[-1], changes[-2], noise) <= convergence.TOLERANCE
    doubts = [doubt for doubt in fit.doubts if doubt.kind != "not-converged"]
    if not converged:
        sentence = f"EM has not converged in the {updates + 1} rows of this layout; " + advise(
            "raise --iterations, or use the analyst layout.", "more rows would still move it."
        )
        doubts.append(Doubt("not-converged", sentence))
    population = replace(fit.model.population, neighbours_only=True)
    analysis = replace(fit.analysis, solution=replace(solution, converged=converged))
    model = replace(fit.model, population=population)
    fit = replace(fit, model=model, analysis=analysis, doubts=doubts)
    plan = walkthrough.Walkthrough(
        selection.columns[0],
        values,
        start,
        steps,
        float(f"{np.median(values):.6g}") if new_point is None else new_point,
        float(solution.floors[0]) if floored else None,
        remark,
    )
    return fit, walkthrough.workbook(plan)


def _fit(selection: Selection, settings: Settings) -> Fit:
    result = fit_selection(selection, settings)
    assert isinstance(result, Fit)
    return result
