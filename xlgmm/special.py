"""The normal and chi-square tails, from the standard library.

Importing SciPy for them would take longer than a small fit.
"""

import math

import numpy as np
from numpy.typing import NDArray

LOG_TWO_PI = math.log(2 * math.pi)
_LAST_TAIL = 37.0  # deviations; the tail underflows just beyond


def normal_tail(z: NDArray[np.float64]) -> NDArray[np.float64]:
    """The share of a standard normal above z."""
    scaled = (z / math.sqrt(2)).ravel().tolist()
    return np.fromiter(map(math.erfc, scaled), float, z.size).reshape(z.shape) / 2


def log_normal_tail(z: NDArray[np.float64]) -> NDArray[np.float64]:
    """Finite however far out z lies."""
    logs = np.log(normal_tail(np.minimum(z, _LAST_TAIL)))
    if (far := z > _LAST_TAIL).any():
        r = z[far] ** -2
        series = np.log1p(-r * (1 - 3 * r * (1 - 5 * r * (1 - 7 * r))))
        logs[far] = series - (1 / r - np.log(r) + LOG_TWO_PI) / 2
    return logs


def chi_square_tail(x: float, freedom: int) -> float:
    """The share above x. For whole degrees of freedom it is a finite sum."""
    if x <= 0:
        return 1.0
    powers = (freedom / 2 - i for i in range(1, freedom // 2 + 1))
    terms = (math.exp(p * math.log(x / 2) - x / 2 - math.lgamma(p + 1)) for p in powers)
    return min(1.0, math.fsum(terms) + freedom % 2 * math.erfc(math.sqrt(x / 2)))


def chi_square_with_tail(tail: float, freedom: int) -> float:
    """The value that has that share above it."""
    low, high = 0.0, 2.0 * freedom - 3 * math.log(tail)  # Laurent and Massart's bound
    while low < (middle := (low + high) / 2) < high and high - low > 1e-15 * high > 1e-60:
        low, high = (middle, high) if chi_square_tail(middle, freedom) > tail else (low, middle)
    return middle
