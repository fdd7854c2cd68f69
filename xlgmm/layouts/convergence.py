"""When a run of EM steps counts as converged: once in Python, and once as formulas."""

import numpy as np

from xlgmm.mixture import Mixture

TOLERANCE = 1e-4
_SLOWEST_RATE = 0.999


def distance(model: Mixture, other: Mixture) -> float:
    """The largest change in a weight, or in a mean or deviation measured in deviations."""
    moves = np.abs([model.means - other.means, model.sds - other.sds]) / model.sds
    return float(max(moves.max(), np.abs(model.weights - other.weights).max()))


def still_to_go(last: float, before: float) -> float:
    """EM's changes shrink by a steady ratio, so the rest of the way is a geometric series."""
    return last / (1 - min(_SLOWEST_RATE, last / before if before else 0))


def still_to_go_formula(last: str, before: str) -> str:
    return f"{last}/(1-MIN({_SLOWEST_RATE},IF({before}>0,{last}/{before},0)))"
