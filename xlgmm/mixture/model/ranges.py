"""Values that are known only to lie between two bounds, and what a normal curve says of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from xlgmm.mixture.arrays import Floats, Indexes
from xlgmm.special import LOG_TWO_PI, log_normal_tail, normal_tail

_OPEN_END = 1e100  # deviations; a finite stand-in whose square is finite too


@dataclass(frozen=True, eq=False)
class Ranges:
    """`bounds` (m, 2) are each range's lower and upper end. An open end is infinite."""

    bounds: Floats

    def __len__(self) -> int:
        return len(self.bounds)

    @property
    def finite_ends(self) -> Floats:
        return np.unique(self.bounds[np.isfinite(self.bounds)])

    def cell_edges(self, wanted: Floats) -> Floats:
        """The wanted edges and the ranges' own ends, in order, less any that would cut a range."""
        edges = np.union1d(wanted, self.finite_ends)
        return edges[~((self.bounds[:, :1] < edges) & (edges < self.bounds[:, 1:])).any(axis=0)]

    @cached_property
    def _edges(self) -> tuple[Floats, Indexes]:
        """Neighbouring bins share an edge, whose tail is then worked out once."""
        edges, places = np.unique(self.bounds.T, return_inverse=True)
        return edges, places.reshape(2, -1)

    def integrals(self, means: Floats, sds: Floats) -> Floats:
        """For curves (b, k, 1): the integrals (3, b, k, m) over each range of the density, alone
        and times z and z². Quicker than `under`, but they vanish far out."""
        edges, (lower, upper) = self._edges
        z = self._deviations(edges, means, sds)
        parts = np.empty((4, *z.shape))
        np.copysign(normal_tail(np.abs(z)), z, out=parts[0])
        np.exp(-0.5 * (z * z + LOG_TWO_PI), out=parts[1])
        np.multiply(z, parts[1], out=parts[2])
        # Kept apart from the tails, so that they lose no digits on either side of the mean.
        parts[3] = np.signbit(z)
        found = parts.take(lower, axis=-1) - parts.take(upper, axis=-1)
        found[0] += found[3]
        found[2] += found[0]
        return found[:3]

    @staticmethod
    def _deviations(edges: Floats, means: Floats, sds: Floats) -> Floats:
        return np.minimum(np.maximum((edges - means) / sds, -_OPEN_END), _OPEN_END)

    def under(self, means: Floats, sds: Floats, powers: int = 2) -> list[Floats]:
        """For curves (..., 1): each range's log probability (..., m), then the expected z within
        it, z² and so on, where z is the distance from the mean in deviations."""
        edges, (lower, upper) = self._edges
        z = self._deviations(edges, means, sds)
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
        moments: list[Any] = [1.0, at_a - at_b]
        for power in range(2, powers + 1):
            at_a, at_b = a * at_a, b * at_b
            moments.append((power - 1) * moments[-2] + at_a - at_b)
        return [logs, *moments[1:]]
