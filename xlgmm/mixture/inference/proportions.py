"""Intervals for a share of some rows."""

from statistics import NormalDist

import numpy as np

from xlgmm.mixture.arrays import Floats
from xlgmm.special import beta_with_share_below

MIDDLE_95 = NormalDist().inv_cdf(0.975)


def wilson(hits: Floats, total: Floats) -> tuple[Floats, Floats]:
    """The 95% score interval (Wilson 1927). The hits need not be whole."""
    centre = hits + MIDDLE_95**2 / 2
    half = MIDDLE_95 * np.sqrt(np.maximum(hits * (total - hits) / total, 0) + MIDDLE_95**2 / 4)
    low, high = np.clip([centre - half, centre + half] / (total + MIDDLE_95**2), 0, 1)
    return low, high


def exact_interval(hits: float, total: float, tail: float = 0.025) -> tuple[float, float]:
    """The exact binomial interval (Clopper and Pearson 1934), with that chance beyond each end."""
    misses = total - hits
    return (
        beta_with_share_below(tail, hits, misses + 1) if hits else 0.0,
        beta_with_share_below(1 - tail, hits + 1, misses) if misses else 1.0,
    )
