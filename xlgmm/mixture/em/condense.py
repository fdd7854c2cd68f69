"""A few weighted points that stand in for many, so that a search costs the same at any size."""

from dataclasses import replace

import numpy as np

from xlgmm.mixture.arrays import Floats, Indexes
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.model.sample import Sample

_ROWS_AT_ONCE = 1 << 16
_FEWEST_IN_A_STRATUM = 64
_LUMPY = 9  # a bin whose halves differ in count by three standard errors


def quadrature(points: Points, size: int) -> Points:
    """About `size` points for one sorted column: two for each bin, keeping its first moments.

    Two nodes match a bin's count, mean, variance and skew, so that the error in any smooth sum
    falls with the fourth power of the bin's width.
    """
    if points.exact <= size:
        return points
    if points.ranges:
        exact, last = points.parted()
        return quadrature(exact, size).joined(last, points.ranges)
    x, edges = points.x[0], _bin_edges(points, size // 2)
    lows, widths = x[edges[:-1]], x[edges[1:] - 1] - x[edges[:-1]]
    widths[widths == 0] = 1
    sums = np.zeros((4, len(lows)))
    for begin in range(0, points.n, _ROWS_AT_ONCE):
        block = slice(begin, begin + _ROWS_AT_ONCE)
        cuts = np.clip(edges, begin, min(block.stop, points.n)) - begin
        lengths = np.diff(cuts)
        places = (x[block] - lows.repeat(lengths)) / widths.repeat(lengths)
        terms = points.masses[block]
        for power in range(4):
            sums[power, lengths > 0] += np.add.reduceat(terms, cuts[:-1][lengths > 0])
            terms = terms * places
    mean, square, cube = sums[1:] / sums[0]
    variance = np.maximum(square - mean**2, 0)
    spread = variance > 1e-12
    lean = (cube - 3 * mean * variance - mean**3) / np.where(spread, 2 * variance, np.inf)
    half = np.sqrt(lean**2 + variance)
    upper = np.where(spread, 0.5 - lean / np.where(spread, 2 * half, 1), 0)
    nodes = lows + widths * (mean + lean + spread * half * np.array([[-1], [1]]))
    masses = (sums[0] * np.array([1 - upper, upper])).T.ravel()
    return Points(nodes.T.ravel()[None, masses > 0], masses[None, masses > 0])


def quadrature_in_strata(points: Points, size: int) -> Points:
    """For one column, each stratum's exact points condensed on their own."""
    assert points.strata
    if points.d > 1 or points.exact <= size:
        return points
    exact, last = points.parted()
    codes, firsts = np.unique(points.strata.codes[: points.exact], return_index=True)
    size = max(_FEWEST_IN_A_STRATUM, size // len(codes))
    rows = zip(np.split(exact.x[0], firsts[1:]), np.split(exact.masses, firsts[1:]), strict=True)
    parts = [quadrature(Points.distinct(Sample(x, counts)), size) for x, counts in rows]
    codes = np.r_[codes.repeat([part.n for part in parts]), points.strata.codes[points.exact :]]
    return replace(
        points,
        x=np.hstack([part.x for part in (*parts, last)]),
        counts=np.concatenate([part.masses for part in (*parts, last)])[None],
        strata=replace(points.strata, codes=codes),
    )


def _bin_edges(points: Points, bins: int) -> Indexes:
    """Where bins begin. The widest are halved again and again, and so are those with a lump."""
    x = points.x[0]
    ranks = None if points.counts is None else np.concatenate([[0], np.cumsum(points.masses)])
    edges = np.unique(np.linspace(0, len(x), bins // 8 + 1).astype(np.intp))
    while len(edges) < bins:
        firsts, ends = edges[:-1], edges[1:]
        # Two values need no condensing; their bin is exact.
        widths = np.where(ends - firsts > 2, x[ends - 1] - x[firsts], 0)
        # Not quite the middle, where a rounded value would fall on either side by chance.
        middles = np.searchsorted(x, x[firsts] + 0.4987654321 * widths).clip(firsts + 1, ends - 1)
        places = np.array([firsts, middles, ends])
        below, above = np.diff(places if ranks is None else ranks[places], axis=0)
        lumpiness = np.where(widths > 0, (above - below) ** 2 / (above + below), 0)
        wanted = 1 + min(len(edges) // 6, (bins - len(edges)) // 2)
        wide = np.argsort(-widths * (above + below) ** 0.25, kind="stable")[:wanted]
        lumpy = np.argsort(-lumpiness, kind="stable")[:wanted]
        halved = np.union1d(wide[widths[wide] > 0], lumpy[lumpiness[lumpy] > _LUMPY])
        if not halved.size:
            break
        edges = np.insert(edges, halved + 1, middles[halved])
    return edges


def subsample(points: Points, size: int, interest: Floats, random: np.random.Generator) -> Points:
    """About `size` points, drawn half by count and half by shares of `interest`, and reweighted."""
    chances = np.minimum(size * (points.masses / points.total + interest) / 2, 1)
    ends = np.cumsum(chances)
    chosen = np.unique(np.searchsorted(ends, np.arange(random.random(), ends[-1])))
    masses = points.masses[chosen] / chances[chosen]
    masses *= points.total / masses.sum()
    return Points(points.x.take(chosen, axis=1), masses[None], 1 / chances[chosen])
