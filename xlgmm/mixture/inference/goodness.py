"""Whether the curves fit one column: the counts in some cells, against those that they expect."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlgmm.mixture.arrays import Floats
from xlgmm.mixture.inference.boundaries import share_beyond
from xlgmm.mixture.search.solution import Solution
from xlgmm.special import chi_square_tail

MISFIT = 0.01
"""A p below this denies the curves."""
MOST_CELLS, FEWEST_IN_A_CELL = 50, 5
HAIR = 1e-9  # of a deviation; a value that lies on an edge, but for rounding, is above it
_QUANTILES = 200
_GRID = np.linspace(-8, 8, 321)  # deviations


class Goodness(NamedTuple):
    """The deviance test. A small `p` says that the curves miss the counts by more than chance."""

    statistic: float
    df: int
    p: float | None

    @property
    def is_misfit(self) -> bool:
        return self.p is not None and self.p < MISFIT


class Crowding(NamedTuple):
    """How many rows lie in a zone. A small `p` says that they are too many for the curves."""

    observed: float
    expected: float
    p: float


def cells_wanted(total: float) -> int:
    """Moore's (1986) rule."""
    return int(min(MOST_CELLS, 2 * total**0.4, total / FEWEST_IN_A_CELL))


class Comparison:
    """The rows that the curves were fitted to, beside the curves, on the scale of the fit."""

    def __init__(self, solution: Solution) -> None:
        self.sample, self.points = solution.survey.sample, solution.survey.points
        self.curves = solution.model.of_all_rows(self.sample)
        self.hair = HAIR * float(solution.model.weights @ solution.model.sds[:, 0])
        self._x = self.points.x[0, : self.points.exact]
        self._ranks = np.r_[0, np.cumsum(self.points.masses[: self.points.exact])]

    def expected_below(self, x: Floats) -> Floats:
        shares = share_beyond(self.curves.batch, range(self.curves.k), -1, x[None])
        return shares[0] * self.sample.total

    def observed_below(self, x: Floats) -> Floats:
        """A range that reaches across x is parted there as the curves would part it."""
        counts = self._ranks[np.searchsorted(self._x, x - self.hair)]
        if not self.points.ranges:
            return counts
        low, high = map(self.expected_below, self.points.ranges.bounds.T)
        parts = np.clip((self.expected_below(x)[:, None] - low) / (high - low + 1e-300), 0, 1)
        lower, upper = self.points.ranges.bounds.T
        parts = np.where(
            x[:, None] >= upper - self.hair, 1, parts * (x[:, None] > lower + self.hair)
        )
        return counts + parts @ self.points.masses[self.points.exact :]

    @cached_property
    def is_table_of_bins(self) -> bool:
        """Whether every row is a bin, and no two different bins overlap."""
        if not self.sample.is_range.all():
            return False
        lower, upper = self.sample.distinct_ranges.bounds.T
        return not (lower[1:] < upper[:-1]).any()

    @cached_property
    def edges(self) -> Floats:
        """Between cells of about equal count. None parts tied values or cuts a range, so that
        rounding is no misfit. A table of bins has its own."""
        ranges = self.sample.distinct_ranges
        if self.is_table_of_bins:
            return ranges.finite_ends
        total, (levels,) = self.sample.total, self.points.levels
        step = total / max(1, cells_wanted(total))
        lasts = self._x[np.searchsorted(self._ranks[1:], np.arange(step, self._ranks[-1], step))]
        above = np.searchsorted(levels, lasts, side="right")
        above = above[above < len(levels)]
        edges = ranges.cell_edges((levels[above - 1] + levels[above]) / 2)
        kept, before = [], 0.0
        for edge, below in zip(edges, self.observed_below(edges), strict=True):
            if min(below - before, total - below) >= FEWEST_IN_A_CELL:
                kept.append(edge)
                before = below
        return np.array(kept)

    @cached_property
    def counts(self) -> tuple[Floats, Floats]:
        """Observed and expected in each cell, of which the outer two are open."""
        observed, expected = (
            np.diff(below(self.edges), prepend=0, append=self.sample.total)
            for below in (self.observed_below, self.expected_below)
        )
        return observed.round(6), expected

    @cached_property
    def test(self) -> Goodness:
        cells = len(self.sample.distinct_ranges) if self.is_table_of_bins else len(self.edges) + 1
        statistic, freedom = _deviance(*self.counts), cells - 1 - self.curves.parameter_count
        p = chi_square_tail(statistic, freedom) if freedom > 0 else None
        return Goodness(statistic, freedom, p)

    def crowding(self, low: float, high: float) -> Crowding:
        """For the test, each end moves out to halfway between the values on either side of it:
        rounding brings in rows from that far."""
        ends, total = np.array([low, high]), self.sample.total
        observed, expected = (
            np.diff(below(ends)).item() for below in (self.observed_below, self.expected_below)
        )
        above = np.searchsorted(self._x, ends)
        has_both = (above > 0) & (above < len(self._x))
        ends[has_both] = (self._x[above[has_both] - 1] + self._x[above[has_both]]) / 2
        allowed = np.diff(self.expected_below(np.array([min(low, ends[0]), max(high, ends[1])])))
        if observed <= allowed.item():
            return Crowding(observed, expected, 1.0)
        statistic = _deviance(np.r_[observed, total - observed], np.r_[allowed, total - allowed])
        return Crowding(observed, expected, chi_square_tail(statistic, 1) / 2)

    def quantiles(self) -> tuple[Floats, Floats]:
        """Where the curves would put some of the values, and where those are. They are evenly
        spread both by rank and by size, so that the tails and the gaps show."""
        if len(x := self._x):
            ranks = np.linspace(0, self._ranks[-1], _QUANTILES // 2)
            by_size = np.searchsorted(x, np.linspace(x[0], x[-1], _QUANTILES // 2))
            chosen = np.union1d(np.searchsorted(self._ranks[1:], ranks), by_size).clip(
                0, len(x) - 1
            )
            x, halves = x[chosen], self.points.masses[chosen] / 2
            below = self.observed_below(x) + halves
        else:
            x, below = self.edges, self.observed_below(self.edges)
        is_inner = (below > 0) & (below < self.sample.total)
        grid = np.unique(self.curves.means + self.curves.sds * _GRID)
        return np.interp(below[is_inner], self.expected_below(grid), grid), x[is_inner]


def _deviance(observed: Floats, expected: Floats) -> float:
    cells = zip(observed.tolist(), expected.tolist(), strict=True)
    return max(0.0, 2 * sum(o * math.log(o / max(e, 1e-100)) for o, e in cells if o > 0))
