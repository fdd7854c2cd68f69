"""Where two normal curves cross."""

from itertools import combinations

import numpy as np

from xlgmm.audit.recognise.textbook import Theta
from xlgmm.sheet.arrays import Array


def crossings(theta: Theta, with_plain: bool = True) -> Array:
    """For each two curves, with their weights and then without. Every root counts."""
    means, variances, found = theta.means[:, 0], theta.covariances[:, 0, 0], list[float]()
    for weights in (theta.weights, np.ones(len(means)))[: 1 + with_plain]:
        for i, j in combinations(range(len(means)), 2):
            gap, odds = (
                means[j] - means[i],
                np.log(weights[j] ** 2 / weights[i] ** 2 * variances[i] / variances[j]),
            )
            a, b, c = (
                1 / variances[i] - 1 / variances[j],
                2 * gap / variances[j],
                odds - gap**2 / variances[j],
            )
            half = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
            found += [means[i] + c / half, means[i] + half / a]
    return np.array([root for root in found if np.isfinite(root)])


def nearest_crossing(theta: Theta, x: float) -> float | None:
    """Of those between the means. One without the weights counts only if x is nearly on it."""
    roots = crossings(theta)
    roots = roots[(roots > theta.means.min()) & (roots < theta.means.max())]
    if not len(roots) or x != x:
        return None
    near = roots[np.abs(roots - x).argmin()]
    return float(
        near if abs(near - x) < 0.02 * theta.sds.min() or len(theta.weights) > 2 else roots[0]
    )
