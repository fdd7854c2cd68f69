"""Data as the EM loop wants them: columns along the first axis, cut into cache-sized blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from xlgmm.mixture.arrays import Flags, Floats, Indexes
from xlgmm.mixture.model.ranges import Ranges
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.model.strata import Freedom, Strata

_MOST_FEATURES_KEPT = 1 << 21
_GAPS_SEEN = 1 << 13
_SINGLE_PRECISION = 2e-7
_LEAST_STEP = 1e-3  # of the usual gap; a wider one was measured
_FEWEST_BLURRED = 0.05  # of the gaps; fewer are that small by chance
_CELLS_AT_ONCE = 100_000  # a block's working arrays stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Points:
    """Points x (d, n) with counts (1, n), or (b, n) for each member of a batch; None means 1.

    In a random subsample, `thinning` (n,) is the factor by which each count was raised. The last
    points may stand for `ranges`: EM uses their bounds, and their x only guides the starts.
    Points in `strata` come with the `freedom` of their weights. Stand-ins with a `source` were
    measured as finely as it was.
    """

    x: Floats
    counts: Floats | None = None
    thinning: Floats | None = None
    ranges: Ranges | None = None
    strata: Strata | None = None
    freedom: Freedom | None = None
    source: "Points | None" = None

    @classmethod
    def of(cls, sample: Sample) -> "Points":
        if sample.bounds is not None:
            return cls.of(sample.only(~sample.is_range))._with_ranges_of(sample)
        if sample.counts is None:
            return cls(sample.values.T)
        present = sample.counts > 0
        return cls(sample.values[present].T, sample.counts[None, present])

    @classmethod
    def distinct(cls, sample: Sample) -> "Points":
        """Each different row once, sorted: the same however the rows were ordered or counted."""
        if sample.bounds is not None:
            return cls.distinct(sample.only(~sample.is_range))._with_ranges_of(sample)
        points = cls.of(sample)
        if not points.n:
            return points
        if points.d == 1 and points.counts is None:
            x, counts = np.sort(points.x), None
        else:
            order = np.lexsort(points.x[::-1])
            x = points.x.take(order, axis=1)
            counts = None if points.counts is None else points.counts[0, order]
        is_first = np.concatenate([[True], (x[:, 1:] != x[:, :-1]).any(axis=0)])
        if counts is None and is_first.all():
            return cls(x)
        firsts = np.flatnonzero(is_first)
        x = x.take(firsts, axis=1)
        merged = np.add.reduceat(np.ones(points.n) if counts is None else counts, firsts)
        return cls(x, None if (merged == 1).all() else merged[None])

    @classmethod
    def in_strata(cls, sample: Sample, freedom: Freedom) -> "Points":
        """The exact rows in the order of their strata, and then each stratum's different ranges."""
        assert sample.strata
        codes, is_present = sample.strata.codes, sample.masses > 0
        rows = np.flatnonzero(is_present & ~sample.is_range)
        rows = rows[np.argsort(codes[rows], kind="stable")]
        counts, ranges = sample.masses[rows], None
        if len(ranged := np.flatnonzero(is_present & sample.is_range)):
            numbers = sample.range_numbers[1][is_present[sample.is_range]]
            keys = codes[ranged].astype(np.int64) * sample.n + numbers
            _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
            rows, ranges = np.r_[rows, ranged[firsts]], Ranges(sample.ends[ranged[firsts]])
            counts = np.r_[counts, np.bincount(places, sample.masses[ranged])]
        x, strata = sample.values[rows].T.copy(), sample.strata.only(rows)
        return cls(x, counts[None], None, ranges, strata, freedom)

    def _with_ranges_of(self, sample: Sample) -> "Points":
        present, firsts = sample.range_counts > 0, sample.range_numbers[0]
        last = Points(sample.values[firsts[present]].T, sample.range_counts[None, present])
        return self.joined(last, Ranges(sample.distinct_ranges.bounds[present]))

    def joined(self, last: "Points", ranges: Ranges | None) -> "Points":
        counts = np.concatenate([self.masses, last.masses])[None]
        return Points(np.hstack([self.x, last.x]), counts, ranges=ranges)

    def parted(self) -> tuple["Points", "Points"]:
        """The exact points, and those that stand for ranges."""
        first, last = slice(self.exact), slice(self.exact, None)
        return (
            Points(self.x[:, first], self.masses[None, first]),
            Points(self.x[:, last], self.masses[None, last]),
        )

    @property
    def exact(self) -> int:
        """How many of the points are exact values."""
        return self.n - len(self.ranges or ())

    @cached_property
    def exact_totals(self) -> Floats | float:
        """What they count for, in each member."""
        if self.ranges and self.counts is not None:
            return self.counts[:, : self.exact].sum(axis=1)
        return self.total

    @property
    def d(self) -> int:
        return self.x.shape[0]

    @property
    def n(self) -> int:
        return self.x.shape[1]

    @property
    def masses(self) -> Floats:
        """The counts (n,) of points that all members share."""
        return np.broadcast_to(1.0, self.n) if self.counts is None else self.counts[0]

    @cached_property
    def total(self) -> float:
        return float(self.n if self.counts is None else self.counts[0].sum())

    @cached_property
    def centre(self) -> Floats:
        """A point amid the data, about which their squares are small."""
        some = np.sort(self.x[:, :: max(1, self.n // 255)], axis=1)
        return some[:, some.shape[1] // 2]

    @cached_property
    def levels(self) -> list[Floats]:
        """Each column's different values in order, for points that are distinct and sorted."""
        if self.source:
            return self.source.levels
        is_sorted = self.d == 1 and not self.ranges and not self.strata
        return [_unblurred(x if is_sorted else np.unique(x)) for x in self.x]

    def blocks(
        self, members: int, own: int, shared: int
    ) -> Iterator[tuple[slice, slice, Floats | None]]:
        """Members, exact rows and their counts, in blocks that fit in the cache.

        Each row takes `own` numbers for every member, and `shared` numbers once.
        """
        rows = min(self.n, 200 * max(2, _CELLS_AT_ONCE // (own + shared) // 200))
        at_once = max(1, _CELLS_AT_ONCE // 2 // (rows * own))
        for row in range(0, self.exact, rows):
            block = slice(row, min(row + rows, self.exact))
            for member in range(0, members, at_once):
                group, counts = slice(member, member + at_once), self.counts
                if counts is not None:
                    counts = counts[group if len(counts) > 1 else slice(None), block]
                yield group, block, counts

    def for_members(self, members: Indexes | Flags | slice) -> "Points":
        if self.counts is None or len(self.counts) == 1:
            return self
        return self.recounted(self.counts[members])

    def recounted(self, counts: Floats) -> "Points":
        points = replace(self, counts=counts, thinning=None)
        vars(points).update(centre=self.centre, _kept_features=self._kept_features)
        return points

    def features(self, block: slice) -> Floats:
        """1, the centred columns and their products in pairs, (q, rows of the block)."""
        kept = self._kept_features
        return self._features(block) if kept is None else kept[:, block]

    @cached_property
    def _kept_features(self) -> Floats | None:
        small = self.n <= 1 << 14 and feature_count(self.d) * self.n <= _MOST_FEATURES_KEPT
        return self._features(slice(None)) if small else None

    def _features(self, block: slice) -> Floats:
        x, d = self.x[:, block], self.d
        features = np.empty((feature_count(d), x.shape[1]))
        features[0] = 1
        centred = np.subtract(x, self.centre[:, None], out=features[1 : d + 1])
        row = d + 1
        for lag in range(d):  # equal shapes multiply faster than a row against the rest
            np.multiply(centred[: d - lag], centred[lag:], out=features[row : row + d - lag])
            row += d - lag
        return features


def some_gaps(values: Floats) -> Floats:
    """An even selection of the gaps between sorted values, in rising order."""
    stride = max(1, len(values) // _GAPS_SEEN)
    return np.sort(values[1::stride] - values[:-1:stride])


def _unblurred(values: Floats) -> Floats:
    """Sorted values without the near copies that arithmetic or single precision leaves."""
    gaps, ordinary = some_gaps(values), values[[len(values) // 4, 3 * len(values) // 4]]
    blur = _SINGLE_PRECISION * np.abs(ordinary).max()
    steps = gaps[gaps > blur]
    if len(steps) < 3:
        return values
    blur = min(blur, _LEAST_STEP * steps[len(steps) // 2])
    if np.mean(gaps <= blur) < _FEWEST_BLURRED:
        return values
    return values[np.diff(values, prepend=-np.inf) > blur]


def feature_count(d: int) -> int:
    return (d + 1) * (d + 2) // 2


@cache
def feature_pairs(d: int) -> tuple[Indexes, Indexes, Indexes]:
    """The two columns of each product feature, and the feature (d, d) of each two columns."""
    first, second = np.array([(i, i + lag) for lag in range(d) for i in range(d - lag)]).T
    places = np.empty((d, d), dtype=np.intp)
    places[first, second] = places[second, first] = np.arange(d + 1, feature_count(d))
    return first, second, places
