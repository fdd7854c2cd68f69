"""What a report says of a run besides its findings: its fit, and what was checked."""

from collections.abc import Iterable

import numpy as np

from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.claims import Claim
from xlgmm.audit.findings import Parameters
from xlgmm.audit.optimum import optimum_of
from xlgmm.audit.places import spelled
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.recognise.start_cells import with_values
from xlgmm.audit.recognise.textbook import Expectation, Points, Theta, distance
from xlgmm.audit.report.presentation import counted, places
from xlgmm.audit.tolerances import SAME
from xlgmm.audit.trace import Trace


def shown(theta: Theta, likelihood: float | None) -> Parameters:
    own = theta.sorted()
    means, sds = (part if part.shape[1] > 1 else part[:, 0] for part in (own.means, own.sds))
    return Parameters(own.weights.tolist(), means.tolist(), sds.tolist(), likelihood)


def with_likelihood(theta: Theta | None, points: Points) -> Parameters | None:
    if theta is None:
        return None
    theta = (
        theta._replace(weights=theta.weights / theta.weights.sum())
        if theta.weights.sum() > 1.5
        else theta
    )
    value = Expectation(points, theta).log_likelihood if theta.is_usable else np.nan
    return shown(theta, value if np.isfinite(value) else None)


def correct_fit(trace: Trace) -> Theta | None:
    """Plain EM from the sheet's start for as many steps as it takes, or for Solver the optimum."""
    course = trace.today.course
    if not trace.steps and (optimum := optimum_of(trace)):
        return optimum.theta
    course.reaches(trace.steps)
    return course.thetas.get(min(trace.steps, len(course.m_steps)))


def sheet_fit(trace: Trace, cells: Cells) -> Theta | None:
    """What the workbook as it was given has in the cells of the last step."""
    course = trace.today.course
    course.reaches(trace.steps)
    if not (base := course.thetas.get(min(trace.steps, len(course.m_steps)))):
        return None
    held = {role.parameter: (role, place) for role, place in reversed(trace.final_cells.items())}
    theta = with_values(base, {role: cells.actual.number(place) for role, place in held.values()})
    return theta if all(np.isfinite(part).all() for part in theta) else None


def impact(final: Theta | None, correct: Theta | None, errors: int) -> str | None:
    together = "With the other errors, it" if errors > 1 else "It"
    if correct is None:
        return None
    if final is None or not final.is_usable:
        return f"{together} leaves the sheet without a usable final fit."
    if distance(final, correct) < SAME:
        return "It does not move the final parameters on today's data."
    ours, theirs = final.sorted(), correct.sorted()
    names = {"weights": "weights", "means": "means", "sds": "deviations"}
    units = {"weights": 1.0, "means": theirs.sds.min(), "sds": theirs.sds.min()}
    gaps = {part: np.abs(getattr(ours, part) - getattr(theirs, part)).max() for part in names}
    *others, last = (
        f"{names[part]} by up to {gap:.2g}"
        for part, gap in gaps.items()
        if gap / units[part] >= min(SAME, max(gaps[one] / units[one] for one in names))
    )
    moved = f"{', the '.join(others)} and the {last}" if others else last
    return f"{together} moves the final {moved}."


def checked(trace: Trace, claims: Iterable[Claim]) -> list[str]:
    """Each formula that depends on the fit is either covered by a line, or listed as not judged."""
    graph, table, real = trace.graph, trace.table, trace.cells.real
    data = spelled(place for column in table.columns for place in column.places)
    lines = [f"{counted(table.n, 'point')} in {places(data, 3)}, and {counted(trace.k, 'cluster')}"]
    if trace.steps:
        steps = (
            "the step that is iterated"
            if trace.cells.values.passes
            else counted(trace.steps, "EM step")
        )
        lines.append(f"{steps}, on the sheet's own data and on other data")
    for quantity in (Quantity.LIKELIHOOD, Quantity.SQUARED_ERROR):
        if any(role.quantity is quantity for role in trace.holders):
            lines.append(
                f"the {quantity}"
                + ", and whether the typed parameters are its optimum" * (not trace.steps)
            )
    judged = [claim for claim in claims if claim.subject and claim.holds(trace.world)]
    lines += dict.fromkeys(claim.subject for claim in judged)
    rest = (trace.unexplained | set(filter(trace.is_labelling, trace.run.fed))) - trace.proven
    rest -= graph.upstream(graph.owners(place for claim in judged for place in claim.places))
    areas = spelled(
        dict.fromkeys(
            real(p) for number in graph.in_order(rest)[:200] for p in graph.places(number)
        )
    )
    return lines + [f"not judged, as the fit does not depend on them: {places(areas)}"] * bool(
        areas
    )
