"""When a run of EM steps counts as converged: once in Python, and once as formulas."""

import numpy as np

from xlgmm.mixture import Mixture

TOLERANCE = 1e-4
_SLOWEST_RATE, _NOISE = 0.999, 1e-5


def distance(model: Mixture, other: Mixture) -> float:
    """The largest change in a weight, or in a mean or deviation measured in deviations."""
    moves = np.abs([model.means - other.means, model.sds - other.sds]) / model.sds
    return float(max(moves.max(), np.abs(model.weights - other.weights).max()))


def still_to_go(last: float, before: float) -> float:
    """EM's changes shrink by a steady ratio, so the rest of the way is a geometric series.

    A tiny change that does not shrink is rounding noise, as in data far from zero.
    """
    ratio = last / before if last < before else float(last >= _NOISE)
    return last / (1 - min(_SLOWEST_RATE, ratio))


def still_to_go_formula(last: str, before: str) -> str:
    ratio = f"IF({last}<{before},{last}/{before},IF({last}<{_NOISE:.0E},0,1))"
    return f"{last}/(1-MIN({_SLOWEST_RATE},{ratio}))"
