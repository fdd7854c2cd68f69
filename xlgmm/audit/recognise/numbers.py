"""Many numbers, in which others can be looked up."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from xlgmm.audit.tolerances import SAME
from xlgmm.sheet.arrays import Array


def is_telling(values: Array) -> Array:
    """Numbers that have saturated at 0 or 1 are evidence of nothing."""
    return (np.abs(values) > 1e-9) & (np.abs(values - 1) > 1e-9)


class Numbers:
    def __init__(self, parts: Iterable[ArrayLike], tolerance: float = SAME) -> None:
        flat = np.concatenate([np.empty(0), *map(np.ravel, parts)])
        self._order = np.argsort(flat, kind="stable")
        self._sorted, self._tolerance = flat[self._order], tolerance

    def _spans(self, wanted: ArrayLike, slack: ArrayLike) -> tuple[Array, Array]:
        wanted = np.asarray(wanted, float)
        reach = self._tolerance * np.abs(wanted) + slack
        first = np.searchsorted(self._sorted, wanted - reach)
        last = np.searchsorted(self._sorted, wanted + reach, "right")
        return first, np.where(np.isfinite(wanted), last, first)

    def has(self, wanted: ArrayLike, slack: ArrayLike = 0.0) -> Array:
        first, last = self._spans(wanted, slack)
        return last > first

    def share_of(self, wanted: Array) -> float:
        telling = wanted[is_telling(wanted)]
        return float(self.has(telling).mean()) if telling.size else 0.0

    def indexes(self, wanted: ArrayLike, slack: ArrayLike = 0.0) -> list[Array]:
        """For each wanted number, where it comes among the parts."""
        first, last = (np.atleast_1d(end).tolist() for end in self._spans(wanted, slack))
        return [np.sort(self._order[a:b]) for a, b in zip(first, last, strict=True)]
