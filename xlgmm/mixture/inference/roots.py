"""The one root finder, for many mixtures and targets at once. The workbook takes the same steps.

A scan finds the crossing that is wanted, halving closes in on it, and secants finish it.
"""

from collections.abc import Callable

import numpy as np

from xlgmm.mixture.arrays import Floats
from xlgmm.mixture.model.batch import Batch

_STEPS_OUT = [0.5, 1, 1.5, 2, 3, 4, 6, 10, 40]
SCAN_OFFSETS = np.array([*(-step for step in _STEPS_OUT[::-1]), 0, *_STEPS_OUT])
"""In deviations from a curve's mean."""
HALVINGS, SECANTS = 18, 3
# Not quite the middle, where like curves cross and rounding would settle the first move.
FIRST_PLACE, FIRST_MOVE = 0.49, 0.26


def roots(
    function: Callable[[Floats], Floats],
    batch: Batch,
    pair: tuple[int, int],
    targets: Floats,
    signs: Floats | float = 1.0,
) -> Floats:
    """Where the function of x (b, any) passes each target (r,), as (b, r); NaN if nowhere.

    It rises through a target whose sign is 1, and falls through one whose sign is -1. Of several
    such places, the one nearest to halfway between the `pair` of curves is taken.
    """
    means, sds = batch.means[..., 0], batch.sds[..., 0]
    reach = SCAN_OFFSETS[-1] * sds
    places = [means[:, [j]] + sds[:, [j]] * SCAN_OFFSETS for j in pair]
    places += [(means - reach).min(axis=1)[:, None], (means + reach).max(axis=1)[:, None]]
    scan = np.sort(np.hstack(places), axis=1)

    with np.errstate(all="ignore"):
        past = (signs * (function(scan)[..., None] - targets)) > 0
        away = np.abs(scan[:, :-1] + scan[:, 1:] - means[:, pair].sum(axis=1, keepdims=True))
        crossed = ~past[:, :-1] & past[:, 1:]
        first = np.where(crossed, away[..., None], np.inf).argmin(axis=1)
        low, high = (np.take_along_axis(scan, first + end, axis=1) for end in (0, 1))

        x, move = low + FIRST_PLACE * (high - low), FIRST_MOVE * (high - low)
        gap = signs * (function(x) - targets)
        before, gap_before = x, gap
        for step in range(HALVINGS + SECANTS):
            if step < HALVINGS:
                change = np.sign(gap) * move / 2**step
            else:
                change = np.where(gap == gap_before, 0, gap * (x - before) / (gap - gap_before))
            before, gap_before, x = x, gap, x - change
            gap = signs * (function(x) - targets)
    return np.where(crossed.any(axis=1), x, np.nan)
