"""The whole model: curves and piles, the classes that they form, and what is too far from them.

A cluster is one curve, or one pile of tied values. A class is what the user calls a thing: one
pile, or some neighbouring curves.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from xlgmm.mixture.arrays import Flags, Floats, Indexes
from xlgmm.mixture.model.batch import normalize
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.model.scale import Scale


@dataclass(frozen=True)
class Pile:
    """A value, in the data's units, with its share of the rows. If `inner`, others surround it."""

    value: float
    weight: float
    inner: bool = False


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith("s") else "s")


def is_piled(observed: Sample, piles: tuple[Pile, ...]) -> Flags:
    return np.isin(observed.values[:, 0], [pile.value for pile in piles]) & ~observed.is_range


@dataclass(frozen=True)
class Class:
    """The indexes of its `clusters` and of its `curves`. A pile has no curves."""

    clusters: range
    curves: range
    pile: Pile | None = None


@dataclass(frozen=True, eq=False)
class Population:
    """`curves` describe the rows that are on no pile, so their own weights add up to 1.

    `joined` has how many curves each class of curves takes, in order; by default one. A value
    is an outlier if it is beyond every curve's `reaches` (k,), in deviations. With
    `neighbours_only`, a cutoff heeds just the two curves beside it, as in the walkthrough.
    `names` are the user's words for the classes, if there are any; "" where there is none.
    """

    curves: Mixture
    scale: Scale = field(default_factory=Scale)
    piles: tuple[Pile, ...] = ()
    joined: tuple[int, ...] = ()
    reaches: Floats | None = None
    neighbours_only: bool = False
    names: tuple[str, ...] = ()

    @property
    def k(self) -> int:
        return self.curves.k + len(self.piles)

    @property
    def d(self) -> int:
        return self.curves.d

    @property
    def share_of_curves(self) -> float:
        return 1 - sum(pile.weight for pile in self.piles)

    @property
    def noun(self) -> str:
        """What to call a class to a reader, who needs only one word if each is one cluster."""
        return "cluster" if len(self.classes) == self.k else "class"

    def name(self, j: int, capital: bool = False) -> str:
        """What to call the class of that index. The user's own word keeps its case."""
        given = self.names[j] if self.names else ""
        return given or f"{self.noun.capitalize() if capital else self.noun} {j + 1}"

    def cluster_name(self, j: int, capital: bool = False) -> str:
        if self.noun == "cluster":
            return self.name(j, capital)
        return f"{'Cluster' if capital else 'cluster'} {j + 1}"

    def pair_name(self, lower: int, upper: int, capital: bool = False) -> str:
        if any(self.names):
            return f"{self.name(lower, capital)} and {self.name(upper)}"
        noun = plural(self.noun)
        return f"{noun.capitalize() if capital else noun} {lower + 1} and {upper + 1}"

    def reweighted(self, weights: Floats) -> "Population":
        """With those weights (k,) for its clusters."""
        own = weights[self.curve_places]
        shares = {pile.value: float(weights[j]) for j, pile in self.pile_places.items()}
        piles = tuple(replace(pile, weight=shares[pile.value]) for pile in self.piles)
        curves = replace(self.curves, weights=own / own.sum(), priors=None)
        return replace(self, curves=curves, piles=piles)

    @cached_property
    def classes(self) -> list[Class]:
        """In rising order. Clusters are numbered in the order of their classes."""
        ends = accumulate(self.joined or [1] * self.curves.k, initial=0)
        runs = [range(*span) for span in pairwise(ends)]
        centres = [self.scale.to_units(self.centre(run)) for run in runs]
        members: list[range | Pile] = [*runs]
        for pile in sorted(self.piles, key=lambda pile: -pile.value):
            members.insert(int(np.searchsorted(centres, pile.value)), pile)
        classes, first = [], 0
        for member in members:
            curves, pile_ = (range(0), member) if isinstance(member, Pile) else (member, None)
            classes.append(Class(range(first, first := first + (len(curves) or 1)), curves, pile_))
        return classes

    def centre(self, curves: range) -> float:
        """The mean of some curves together, on the scale of the fit."""
        means, weights = self.curves.means[curves, 0], self.curves.weights[curves]
        return float(means @ weights / weights.sum() if len(curves) > 1 else means[0])

    @cached_property
    def curve_places(self) -> Indexes:
        """Each curve's index among the clusters."""
        return np.array([j for one in self.classes if one.curves for j in one.clusters])

    @cached_property
    def pile_places(self) -> dict[int, Pile]:
        return {one.clusters[0]: one.pile for one in self.classes if one.pile}

    @property
    def weights(self) -> Floats:
        piled = np.array([pile.weight for pile in self.pile_places.values()])
        return self.by_cluster(self.share_of_curves * self.curves.weights, piled)

    def by_cluster(self, of_curves: Floats, of_piles: Floats | float) -> Floats:
        """Figures for the curves and for the piles, merged along the last axis."""
        if not self.piles:
            return of_curves
        merged = np.empty((*of_curves.shape[:-1], self.k))
        merged[..., self.curve_places], merged[..., list(self.pile_places)] = of_curves, of_piles
        return merged

    def by_class(self, of_clusters: Floats) -> Floats:
        """Figures for the clusters, added up along the last axis."""
        if len(self.classes) == self.k:
            return of_clusters
        return np.add.reduceat(of_clusters, [one.clusters[0] for one in self.classes], axis=-1)

    def pile_sizes(self, sizes: Floats) -> Floats:
        """From clusters' sizes (rows, k): that of the curves together, and then each pile's."""
        piled = sizes[:, list(self.pile_places)]
        return np.column_stack([sizes[:, self.curve_places].sum(axis=1), piled])

    def is_piled(self, observed: Sample) -> Flags:
        return is_piled(observed, self.piles)

    @np.errstate(divide="ignore")  # a known sample has no weight outside its class
    def scored(self, observed: Sample) -> tuple[Floats, Floats]:
        """Each row's probabilities (n, k) and log density: a log probability if it is no point."""
        fitted, curves = self.scale.applied(observed), self.curves
        probabilities, log_density = curves.scored(fitted.values)
        if fitted.bounds is not None:
            joint = fitted.distinct_ranges.under(curves.means, curves.sds)[0]
            joint += np.log(curves.weights)[:, None]
            numbers = fitted.range_numbers[1]
            log_density[fitted.is_range] = normalize(joint[None])[0, numbers]
            probabilities[fitted.is_range] = joint.T[numbers]
        if not self.piles:
            return probabilities, log_density
        piles, piled = self.pile_places.values(), self.is_piled(observed)
        on_pile = (observed.values[:, :1] == [pile.value for pile in piles]) & piled[:, None]
        log_density += np.log(self.share_of_curves)
        log_density[piled] = np.log(on_pile[piled] @ [pile.weight for pile in piles])
        probabilities[piled] = 0
        return self.by_cluster(probabilities, on_pile.astype(float)), log_density

    def is_outlier(self, observed: Sample) -> Flags:
        if self.reaches is None:
            return np.zeros(observed.n, dtype=bool)
        fitted = self.scale.applied(observed)
        is_far = (self.curves.distances(fitted.values) > self.reaches).all(axis=1)
        is_wild = (is_far & ~fitted.is_range) | self.scale.is_off(observed)
        return is_wild & ~self.is_piled(observed)

    def sample(self, n: int, seed: int = 0) -> Floats:
        """Random draws (n, d), in the data's units."""
        drawn = self.scale.to_units(self.curves.sample(n, seed))
        if self.piles:
            ends = np.cumsum([pile.weight for pile in self.piles])
            piles = np.searchsorted(ends, np.random.default_rng([seed, 1]).random(n))
            for number, pile in enumerate(self.piles):
                drawn[piles == number] = pile.value
        return drawn
