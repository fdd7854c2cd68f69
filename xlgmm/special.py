"""The normal, chi-square and beta distributions, from the standard library.

Importing SciPy for them would take longer than a small fit.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

LOG_TWO_PI = math.log(2 * math.pi)
_LAST_TAIL = 37.0  # deviations; the tail underflows just beyond
_MOST_TERMS = 20_000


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
    most = 2.0 * freedom - 3 * math.log(tail)  # Laurent and Massart's bound
    return _bisected(lambda x: chi_square_tail(x, freedom) > tail, most)


def beta_below(x: float, a: float, b: float) -> float:
    """The share of a beta distribution below x, by its continued fraction (DLMF 8.17.22)."""
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):  # the fraction converges quickly only on this side
        return 1 - _beta_below(1 - x, b, a)
    return _beta_below(x, a, b)


def _beta_below(x: float, a: float, b: float) -> float:
    fraction, forward, backward = 1.0, 1.0, 0.0
    for term in range(1, _MOST_TERMS):
        m = term // 2
        top = -(a + m) * (a + b + m) if term % 2 else m * (b - m)
        part = top * x / ((a + term - 1) * (a + term))
        backward, forward = 1 / (1 + part * backward or 1e-300), 1 + part / forward or 1e-300
        fraction *= forward * backward
        if abs(forward * backward - 1) < 1e-15:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)


def beta_with_share_below(share: float, a: float, b: float) -> float:
    return _bisected(lambda x: beta_below(x, a, b) < share, 1.0)


def _bisected(is_below: Callable[[float], bool], high: float) -> float:
    low = 0.0
    while low < (middle := (low + high) / 2) < high and high - low > 1e-15 * high > 1e-60:
        low, high = (middle, high) if is_below(middle) else (low, middle)
    return middle
