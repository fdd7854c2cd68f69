"""The boundary between two neighbouring classes, and each rule's function of x there."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from xlgmm.advice import advise, choice
from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Floats, Indexes
from xlgmm.mixture.inference.roots import roots
from xlgmm.mixture.inference.rule import Rule
from xlgmm.mixture.model.batch import Batch
from xlgmm.mixture.model.population import Pile, Population
from xlgmm.special import normal_tail


@dataclass(frozen=True)
class Boundary:
    """The classes of curves on each side, as ranges of curves, and the piles on each side.

    `piled` is the weight of each side's piles, on the scale of the curves' own weights.
    """

    below: tuple[range, ...]
    above: tuple[range, ...]
    piles_below: tuple[Pile, ...]
    piles_above: tuple[Pile, ...]
    piled: tuple[float, float]

    @property
    def lower(self) -> range:
        return range(self.below[0].start, self.below[-1].stop)

    @property
    def upper(self) -> range:
        return range(self.above[0].start, self.above[-1].stop)

    @property
    def pair(self) -> tuple[int, int]:
        return self.lower[-1], self.upper[0]

    @property
    def pile(self) -> Pile | None:
        """The pile that settles this boundary, if one side has no curves."""
        if self.below and self.above:
            return None
        return self.piles_above[0] if self.below else self.piles_below[-1]

    def log_odds(self, batch: Batch, x: Floats) -> Floats:
        """Of the classes above against those below, at x (b, any)."""
        z = (x[:, None] - batch.means) / batch.sds
        scores = batch.factors[1][..., None] - z * z / 2
        lower, upper = (np.logaddexp.reduce(scores[:, s], axis=1) for s in (self.lower, self.upper))
        return upper - lower

    def specificity_less_one(self, batch: Batch, x: Floats) -> Floats:
        """Less one, to keep the digits of a specificity such as 0.999999."""
        return -share_beyond(batch, self.lower, 1, x, self.piled[0])

    def sensitivity(self, batch: Batch, x: Floats) -> Floats:
        return 1 - share_beyond(batch, self.upper, -1, x, self.piled[1])

    def at_probabilities(self, batch: Batch, levels: list[float], signs: Floats | float) -> Floats:
        """Where the classes above together reach each probability, (b, levels)."""
        odds = np.array([math.log(level / (1 - level)) for level in levels])
        return roots(partial(self.log_odds, batch), batch, self.pair, odds, signs)

    def cutoff(self, batch: Batch, rule: Rule) -> Floats:
        """Each member's cutoff (b,) on the scale of the fit; NaN where it has none."""
        level = 0.5 if rule.level is None else rule.level
        if rule.name == "mean+sd":
            curves = self.below[-1]
            shares = batch.weights[:, curves] / batch.weights[:, curves].sum(axis=1, keepdims=True)
            means, sds = batch.means[:, curves, 0], batch.sds[:, curves, 0]
            mean = np.vecdot(shares, means)
            return mean + level * np.sqrt(np.vecdot(shares, sds**2 + (means - mean[:, None]) ** 2))
        if rule.name == "specificity":
            function = partial(self.specificity_less_one, batch)
            return roots(function, batch, self.pair, np.array([level - 1]))[:, 0]
        if rule.name == "equal-density":
            weights = batch.weights.copy()
            for curves in (*self.below, *self.above):
                weights[:, curves] /= weights[:, curves].sum(axis=1, keepdims=True)
            batch = Batch(weights, batch.means, batch.covariances)
        return self.at_probabilities(batch, [level], 1.0)[:, 0]


def boundaries(population: Population) -> list[Boundary]:
    if population.d != 1:
        raise XlgmmError("A cutoff needs a model of one column. Fit that column alone.")
    classes, found = population.classes, []
    for place, pair in enumerate(pairwise(classes), 1):
        sides = [classes[:place], classes[place:]]
        if population.neighbours_only:
            sides = [[one] for one in pair]
        below, above = (tuple(one.curves for one in side if one.curves) for side in sides)
        under, over = (tuple(one.pile for one in side if one.pile) for side in sides)
        low, high = (
            sum(pile.weight for pile in side) / population.share_of_curves for side in (under, over)
        )
        found.append(Boundary(below, above, under, over, (low, high)))
    return found


def cutoffs_of(population: Population, batch: Batch, rule: Rule) -> Floats:
    """For mixtures like the population's curves, the cutoffs (b, classes - 1) that curves settle.

    None lies below an earlier one. They are NaN where there is none, or a pile settles it.
    """
    found = np.full((len(batch), len(population.classes) - 1), np.nan)
    fixed = fixed_place(population, rule)
    for place, boundary in enumerate(boundaries(population)):
        if place == fixed:
            found[:, place] = population.scale.to_fitted(np.array(rule.level))
        elif not boundary.pile:
            found[:, place] = boundary.cutoff(batch, Rule() if rule.name == "fixed" else rule)
    if population.neighbours_only:
        return found
    return np.maximum(found, np.fmax.accumulate(found, axis=1))


def fixed_place(population: Population, rule: Rule) -> int | None:
    """The boundary that a fixed cutoff stands at: the first whose upper class is centred above it,
    or else the last. Any others keep Bayes' rule."""
    if rule.name != "fixed" or rule.level is None:
        return None
    if population.scale.log and rule.level <= 0:
        as_measured = choice("Use the values as measured", log=False)
        advice = advise("use --no-log", "do without the log scale", as_measured)
        raise XlgmmError(f"On a log scale a fixed cutoff must be above 0. Raise it, or {advice}.")
    place = int(fixed_places(population, np.array([rule.level]))[0])
    return None if place < 0 else place


def fixed_places(population: Population, values: Floats) -> Indexes:
    """The `fixed_place` of each value, or -1 if no boundary lies between curves."""
    centres = {
        place: population.scale.to_units(population.centre(boundary.above[0]))
        for place, boundary in enumerate(boundaries(population))
        if not boundary.pile
    }
    places = np.full(len(values), max(centres, default=-1))
    for place, centre in reversed(centres.items()):
        places[centre >= values] = place
    return places


def share_beyond(batch: Batch, curves: range, side: int, x: Floats, besides: float = 0) -> Floats:
    """The share of those curves, and of a weight `besides`, above x (side 1) or below it (-1)."""
    weights = batch.weights[:, curves, None]
    tails = normal_tail(side * (x[:, None] - batch.means[:, curves]) / batch.sds[:, curves])
    return (weights * tails).sum(axis=1) / (weights.sum(axis=1) + besides)


def medians(population: Population) -> list[Floats]:
    """Each class's median (d,), in the data's units."""
    batch, found = population.curves.batch, []
    for one in population.classes:
        if one.pile:
            found.append(np.array([one.pile.value]))
            continue
        median = batch.means[0, one.curves[0]]
        if len(one.curves) > 1:
            below = partial(share_beyond, batch, one.curves, -1)
            median = roots(below, batch, (one.curves[0], one.curves[-1]), np.array([0.5]))[0]
        found.append(population.scale.to_units(median))
    return found
