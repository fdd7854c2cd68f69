"""Data as the EM loop wants them: columns along the first axis, cut into cache-sized blocks."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from xlgmm.mixture.arrays import Flags, Floats, Indexes
from xlgmm.mixture.model.sample import Sample

_MOST_FEATURES_KEPT = 1 << 21
_GAPS_SEEN = 1 << 13


@dataclass(frozen=True, eq=False)
class Points:
    """Points x (d, n) with counts (1, n), or (b, n) for each member of a batch; None means 1.

    In a random subsample, `thinning` (n,) is the factor by which each count was raised.
    """

    x: Floats
    counts: Floats | None = None
    thinning: Floats | None = None

    @classmethod
    def of(cls, sample: Sample) -> "Points":
        if sample.counts is None:
            return cls(sample.values.T)
        present = sample.counts > 0
        return cls(sample.values[present].T, sample.counts[None, present])

    @classmethod
    def distinct(cls, sample: Sample) -> "Points":
        """Each different row once, sorted: the same however the rows were ordered or counted."""
        points = cls.of(sample)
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
        return [_unblurred(x if self.d == 1 else np.unique(x)) for x in self.x]

    def for_members(self, members: Indexes | Flags | slice) -> "Points":
        if self.counts is None or len(self.counts) == 1:
            return self
        return self.recounted(self.counts[members])

    def recounted(self, counts: Floats) -> "Points":
        points = Points(self.x, counts)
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
    """Sorted values without the near copies that arithmetic leaves, as 0.3 and 0.1 + 0.2 are."""
    gaps, ordinary = some_gaps(values), values[[len(values) // 4, 3 * len(values) // 4]]
    blur = 1e-9 * np.abs(ordinary).max()
    steps = gaps[gaps > blur]
    if len(steps) < 3:
        return values
    blur = min(blur, 1e-5 * steps[len(steps) // 2])
    if np.mean(gaps <= blur) < 0.05:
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
