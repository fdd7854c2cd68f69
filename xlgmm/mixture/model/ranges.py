"""Values that are known only to lie between two bounds, and what a normal curve says of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlgmm.mixture.arrays import Floats, Indexes
from xlgmm.special import LOG_TWO_PI, log_normal_tail

_OPEN_END = 1e100  # deviations; a finite stand-in whose square is finite too


@dataclass(frozen=True, eq=False)
class Ranges:
    """`bounds` (m, 2) are each range's lower and upper end. An open end is infinite."""

    bounds: Floats

    def __len__(self) -> int:
        return len(self.bounds)

    @cached_property
    def _edges(self) -> tuple[Floats, Indexes]:
        """Neighbouring bins share an edge, whose tail is then worked out once."""
        edges, places = np.unique(self.bounds.T, return_inverse=True)
        return edges, places.reshape(2, -1)

    def under(self, means: Floats, sds: Floats) -> tuple[Floats, Floats, Floats]:
        """For curves (..., 1): each range's log probability (..., m), and within it the
        expected z and z², where z is the distance from the mean in deviations."""
        edges, (lower, upper) = self._edges
        z = np.minimum(np.maximum((edges - means) / sds, -_OPEN_END), _OPEN_END)
        tails = log_normal_tail(np.abs(z))
        a, b, tail_a, tail_b = z[..., lower], z[..., upper], tails[..., lower], tails[..., upper]
        with np.errstate(all="ignore"):
            near, far = np.maximum(tail_a, tail_b), np.minimum(tail_a, tail_b)
            logs = np.where(
                (a < 0) & (b > 0),
                np.log1p(-np.exp(near) - np.exp(far)),
                near + np.log(-np.expm1(far - near)),
            )
            scale = logs + LOG_TWO_PI / 2
            at_a, at_b = np.exp(-0.5 * a * a - scale), np.exp(-0.5 * b * b - scale)
        return logs, at_a - at_b, 1 + a * at_a - b * at_b
