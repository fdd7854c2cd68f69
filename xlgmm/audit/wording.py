"""Faults as findings: merged by cause, and put into words."""

import math
from collections.abc import Callable

from xlgmm.audit.cells import Cells, Place, spelled
from xlgmm.audit.faults import Fault
from xlgmm.audit.findings import Finding
from xlgmm.audit.quantities import Quantity
from xlgmm.sheet.model import CellError

# A mistake of method is one cause wherever it occurs.
METHOD = {
    "variance-as-sd": "A variance is used where a standard deviation belongs, or the reverse.",
    "cumulative-density": "The cumulative probability is used in place of the density: the last "
    "argument must be FALSE.",
    "minus-before-square": "Excel reads -(x-m)^2 as (-(x-m))^2, so the exponent has lost its "
    "minus sign.",
    "density-missing-sd": "The density is not divided by the standard deviation, which favours "
    "wide clusters.",
    "no-weights-in-e-step": "The E step leaves out the clusters' weights.",
    "swapped-weights": "A density is multiplied by another cluster's weight.",
    "old-mean-in-variance": "The variance is taken around the old mean, not the new one.",
    "unweighted-variance": "The squared deviations are not weighted by the responsibilities.",
    "deviation-not-squared": "The deviations are not squared.",
    "divide-by-n": "The sum is divided by the number of points, not by the cluster's own size.",
    "n-minus-1-variance": "The variance has an n-1 correction, which EM does not make.",
    "log10-likelihood": "The log-likelihood uses LOG, which is base 10. It needs LN.",
    "number-as-text": "A value is stored as text. Arithmetic uses it, but SUM and COUNT skip it.",
    "stale-result": "The result stored in the file is not what the formula gives. Recalculate "
    "(F9) and save.",
}
SLIPS = {
    "wrong-count": "The sum is divided by the wrong count.",
    "short-range": "A range does not cover all the points.",
    "missing-dollar": "A reference has no $, so it slid as the formula was filled.",
    "wrong-component": "The formula reads another cluster's cell.",
    "wrong-iteration": "The formula reads a cell of the wrong step.",
    "empty-reference": "An empty cell is read as 0 where a number belongs.",
    "pasted-value": "A typed number stands where a formula belongs, and will not follow the data.",
    "error-cell": "The formula gives an error.",
    "wrong-cutoff": "This cutoff is not where the clusters' curves cross.",
    "wrong-assignment": "The points are not assigned to their most probable cluster.",
    "mismatch": "This is not what EM calls for.",
}
CAUTIONS = {
    "not-converged": "The steps stop before EM has converged.",
    "local-optimum": "A better fit exists.",
    "collapsed": "A cluster has shrunk onto one value, so it is no finding about the data.",
    "fixed-weights": "The weights are never updated.",
    "fixed-spreads": "The spreads are never updated.",
    "unweighted-probabilities": "These probabilities leave out the weights, so they hold only "
    "if the clusters are equally common.",
    "inexact-cutoff": "This typed cutoff is slightly off, as Goal Seek leaves it.",
    "safeguard": "Rounding, a floor or a stopping rule moves this away from plain EM.",
    "values-only": "The sheet has no EM formulas, so only its numbers were checked.",
    "not-checked": "This could not be checked:",
}
KINDS = METHOD | SLIPS | CAUTIONS


def described(key: Quantity, level: int) -> str:
    has_cluster = key.at and key.kind not in ("value", "pooled sum of squares")
    is_pair = len(key.at) == 3 and key.at[1] != key.at[2]
    kind = key.kind.replace("variance", "covariance") if is_pair else key.kind
    kind = kind.removesuffix("sd") + "standard deviation" if kind.split()[-1] == "sd" else kind
    cluster = f" of cluster {key.at[0] + 1}" if has_cluster else ""
    return f"It should hold the {kind}{cluster} in step {level // 2}."


def merged(cells: Cells, faults: list[Fault]) -> list[Fault]:
    """Slips are one cause where one formula repeats them, or where they lie side by side."""
    causes: list[tuple[Fault, set[object], set[Place]]] = []
    for fault in faults:
        first = fault.places[0] if fault.places else None
        filled = cells.block(first) if first else None
        marks: set[object] = {fault.kind} if fault.kind in METHOD else set()
        if fault.kind == "not-checked":
            marks.add(fault.detail)
        if filled:
            marks.add((fault.kind, cells.shape(filled)))
        near = {
            Place(place.sheet, place.row + down, place.column + across)
            for place in fault.places[:2]
            for down, across in ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))
        }
        for cause, known, covered in causes:
            is_beside = cause.kind == fault.kind and not covered.isdisjoint(near)
            if cause.severity == fault.severity and (
                marks & known or is_beside or (first in covered and cause.severity == "error")
            ):
                cause.places = cause.places + fault.places
                known |= marks
                covered.update(fault.places)
                break
        else:
            causes.append((fault, marks, set(fault.places)))
    return [cause for cause, _, _ in causes]


def finding(
    cells: Cells, fault: Fault, expected: Callable[[Fault], float | None], impact: str | None = None
) -> Finding:
    first = fault.places[0] if fault.places else None
    role = described(fault.quantity, fault.level) if fault.quantity else ""
    message = " ".join(filter(None, (KINDS[fault.kind], role, fault.detail)))
    value = cells.value(first) if first else None
    proper = expected(fault)
    is_valued = fault.severity == "error" or proper is not None
    found = str(value) if isinstance(value, CellError | bool) else value
    if isinstance(value, float) and proper is not None and math.isclose(value, proper):
        found = proper = None  # it is right today, by luck
    return Finding(
        "error" if fault.severity == "error" else "warning",
        fault.kind,
        spelled(fault.places),
        message,
        found if is_valued else None,
        proper,
        fault.fix,
        cells.formula(first) if first and (is_valued or fault.kind == "not-checked") else None,
        impact,
    )
