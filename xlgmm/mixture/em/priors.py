"""What a row is believed to be before its value is seen: the E and M steps' part for weights."""

import numpy as np

from xlgmm.mixture.arrays import Floats
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.model.batch import Batch

SLIVER = 1e-6
"""Of a row, added to each size. EM could never raise a weight again that had reached 0."""


class Priors:
    """The same weights for every row. An instance serves one step of one batch."""

    @staticmethod
    def of(points: Points, batch: Batch) -> "Priors":
        return Priors() if points.strata is None else _ByStratum(points, batch)

    def offsets(self, members: slice, block: slice) -> Floats | None:
        """What to add (b, k, rows) to log(weight * density), to give each row its own weights."""
        return None

    def tally(self, shares: Floats, members: slice, block: slice) -> None:
        """Take note of the rows' counted shares (b, k, rows)."""

    def updated(self, following: Batch) -> Batch:
        return following


class _ByStratum(Priors):
    """Each stratum has its own weights for the classes, which are 0 where it is not allowed.

    The mixture's weights are those of the groups together: known samples have no say in them.
    """

    def __init__(self, points: Points, batch: Batch) -> None:
        assert points.strata and points.freedom and batch.priors is not None
        self._strata, self._freedom = points.strata, points.freedom
        self._offsets = np.log(batch.priors * points.freedom.allowed / batch.weights[..., None])
        self._sizes = np.zeros_like(batch.priors)

    def offsets(self, members: slice, block: slice) -> Floats:
        return self._offsets[members].take(self._strata.codes[block], axis=2)

    def tally(self, shares: Floats, members: slice, block: slice) -> None:
        codes = self._strata.codes[block]
        firsts = np.flatnonzero(np.diff(codes, prepend=-1))
        self._sizes[members][..., codes[firsts]] += np.add.reduceat(shares, firsts, axis=2)

    def updated(self, following: Batch) -> Batch:
        sizes, kin = self._sizes + SLIVER * self._freedom.allowed, self._freedom.kin
        totals = sizes.sum(axis=2, keepdims=True)
        sizes = kin @ sizes * (totals / (kin @ totals))
        unknown = sizes[..., : len(self._strata.groups)].sum(axis=2)
        weights, priors = (part / part.sum(axis=1, keepdims=True) for part in (unknown, sizes))
        return Batch(weights, following.means, following.covariances, priors)
