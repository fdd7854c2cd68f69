"""When a run of EM steps counts as converged: once in Python, and once as formulas."""

import numpy as np
from numpy.typing import NDArray

from xlgmm.mixture import Mixture

TOLERANCE = 1e-4
SETTLED = 1e-10
"""After a step that moves the fit less than this, the remaining steps are not worked out."""
_SLOWEST_RATE = 0.999
_ROUNDING = 1e-14  # of a mean, as a share of its size


def distance(model: Mixture, other: Mixture) -> float:
    """The largest change in a weight, or in a mean or deviation measured in deviations."""
    moves = np.abs([model.means - other.means, model.sds - other.sds]) / model.sds
    return float(max(moves.max(), np.abs(model.weights - other.weights).max()))


def movement(model: Mixture, before: Mixture) -> float:
    """How far the curves have moved, and with them the probabilities and the cutoffs.

    A change in a mean or a spread is measured in deviations, and counts for as much as the root
    of its cluster's weight. So a cluster with next to nothing in it cannot hold up the rest.
    """
    sds = model.sds
    spreads = (model.covariances - before.covariances) / sds[:, :, None] / sds[:, None, :] / 2
    means = (np.abs(model.means - before.means) / sds).max(axis=1)
    curves = np.sqrt(model.weights) * (means + np.abs(spreads).max(axis=(1, 2)))
    moved = float((np.abs(model.weights - before.weights) + curves).max())
    if model.priors is None or before.priors is None:
        return moved
    return max(moved, float(np.abs(model.priors - before.priors).max()))


def farthest_from_zero(model: Mixture) -> float:
    """The largest mean, in its own deviations. Formulas lose that many times their rounding."""
    return float((np.abs(model.means) / model.sds).max())


def collinearity(model: Mixture) -> NDArray[np.float64]:
    """For each cluster, how much columns that nearly repeat each other magnify rounding."""
    return np.linalg.cond(model.covariances / model.sds[:, :, None] / model.sds[:, None, :])


def rounding_noise(model: Mixture) -> float:
    """The change that rounding alone keeps making, which matters for data far from zero."""
    return _ROUNDING * (1 + farthest_from_zero(model))


def rounding_noise_formula(means_in_deviations: str) -> str:
    return f"{_ROUNDING:.0E}*(1+{means_in_deviations})"


def still_to_go(last: float, before: float, noise: float = 0.0) -> float:
    """EM's changes shrink by a steady ratio, so the rest of the way is a geometric series."""
    ratio = last / before if last < before else 1.0
    return max(0.0, last - noise) / (1 - min(_SLOWEST_RATE, ratio))


def still_to_go_formula(last: str, before: str, noise: str) -> str:
    ratio = f"IF({last}<{before},{last}/{before},1)"
    return f"MAX(0,{last}-{noise})/(1-MIN({_SLOWEST_RATE},{ratio}))"
