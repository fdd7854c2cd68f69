"""Cutoffs between neighbouring classes of one column, and the calls that they make."""

import math
from dataclasses import dataclass, replace

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Floats, Indexes
from xlgmm.mixture.inference.boundaries import Boundary, boundaries, cutoffs_of, fixed_place
from xlgmm.mixture.inference.rule import Rule
from xlgmm.mixture.model.population import Pile, Population
from xlgmm.mixture.model.sample import Sample

_JUST_BELOW = 1e-12


@dataclass(frozen=True)
class Cutoff:
    """Where the upper classes take over, in the data's units, with the modelled shares that it
    calls right. In the grey zone neither side reaches the grey probability."""

    between: tuple[int, int]
    rule: str
    value: float | None = None
    second_crossing: float | None = None
    outside_means: bool = False
    sensitivity: float | None = None
    specificity: float | None = None
    note: str = ""
    grey_zone: tuple[float | None, float | None] = (None, None)


def cutoffs(population: Population, rule: Rule, grey: float = 0.95) -> list[Cutoff]:
    if not 0.5 <= grey < 1:
        raise XlgmmError("Give the grey zone a probability from 0.5 to below 1, such as 0.95.")
    values = cutoffs_of(population, population.curves.batch, rule)[0]
    found: list[Cutoff] = []
    fixed = fixed_place(population, rule)
    for place, boundary in enumerate(boundaries(population)):
        own = Rule() if rule.name == "fixed" and place != fixed else rule
        blank = Cutoff((place + 1, place + 2), str(own))
        if pile := boundary.pile:
            found.append(_beside_pile(population, blank, pile, is_above=bool(boundary.below)))
            continue
        cutoff = _between_curves(population, blank, boundary, own, float(values[place]), grey)
        if place and values[place] == values[place - 1]:
            cutoff = replace(cutoff, note=_why_equal(population, place))
        elif place == fixed:  # to the last digit, which a logarithm and back would lose
            cutoff = replace(cutoff, value=rule.level)
        found.append(cutoff)
    return found


def calls(
    population: Population, found: list[Cutoff], observed: Sample, likeliest: Indexes
) -> Indexes:
    """Each row's class, from 0, by the cutoffs, or its `likeliest` where they cannot be used.

    A row on a pile is that pile's, and no other row is. A range that reaches across a cutoff
    gets its likeliest class.
    """
    of_curves = np.flatnonzero([one.pile is None for one in population.classes])
    if population.d > 1 or len(of_curves) == 1:
        return likeliest
    edges = np.array([found[place].value for place in of_curves[:-1]], dtype=float)
    if np.isnan(edges).any() or (population.neighbours_only and (np.diff(edges) <= 0).any()):
        return likeliest
    called = of_curves[np.searchsorted(edges, observed.values[:, 0])]
    fitted = population.scale.applied(observed)
    if fitted.bounds is not None:
        (low, high), at = fitted.bounds[fitted.is_range].T, population.scale.to_fitted(edges)
        lowest, highest = of_curves[[at.searchsorted(low, "right"), at.searchsorted(high)]]
        called[fitted.is_range] = np.clip(likeliest[fitted.is_range], lowest, highest)
    return np.where(population.is_piled(observed), likeliest, called)


def beside(pile: Pile, is_above: bool) -> float:
    """The cutoff at an outer pile. A value on a cutoff is called the lower class, so it lies just
    below a pile that is above the curves."""
    return pile.value - is_above * _JUST_BELOW * (abs(pile.value) or 1)


def _beside_pile(population: Population, blank: Cutoff, pile: Pile, is_above: bool) -> Cutoff:
    if pile.inner:
        name = population.name(blank.between[is_above] - 1, capital=True)
        note = f"{name} is the one value {pile.value:.7g}, amid the others."
        return replace(blank, note=f"{note} It needs no cutoff.")
    return replace(blank, value=beside(pile, is_above), sensitivity=1.0, specificity=1.0)


def _between_curves(
    population: Population, blank: Cutoff, boundary: Boundary, rule: Rule, value: float, grey: float
) -> Cutoff:
    def in_units(fitted: float) -> float | None:
        converted = float(population.scale.to_units(fitted))
        return converted if math.isfinite(converted) else None

    batch = population.curves.batch
    levels, signs = [1 - grey, grey, 0.5], np.array([1.0, 1.0, -1.0])
    grey_from, grey_to, second = boundary.at_probabilities(batch, levels, signs)[0]
    blank = replace(blank, grey_zone=(in_units(grey_from), in_units(grey_to)))
    if math.isnan(value):
        return replace(blank, note=_why_none(population, boundary, rule, blank.between))
    low, high = (population.centre(run) for run in (boundary.below[-1], boundary.above[0]))
    outside, notes = not low <= value <= high, []
    if outside:
        side, nearest = ("below", blank.between[0]) if value < low else ("above", blank.between[1])
        name = population.name(nearest - 1)
        notes.append(f"The cutoff lies outside the two means, {side} that of {name}.")
    if (shown := in_units(second)) is not None:
        side, curves = ("Below", boundary.upper) if second < value else ("Above", boundary.lower)
        winner = _winner(population, curves, second)
        notes.append(f"{side} {shown:.7g} the wider {population.name(winner)} wins again.")
    at = np.array([[value]])
    return replace(
        blank,
        value=in_units(value),
        second_crossing=shown,
        outside_means=outside,
        sensitivity=boundary.sensitivity(batch, at).item(),
        specificity=1 + boundary.specificity_less_one(batch, at).item(),
        note=" ".join(notes),
    )


def _winner(population: Population, side: range, second: float) -> int:
    """The index of the class that takes over at a second crossing."""
    scores: Floats = population.curves.batch.log_joint(np.array([[second]]))[0, side, 0]
    curve = side[int(scores.argmax())]
    return next(j for j, one in enumerate(population.classes) if curve in one.curves)


def _why_equal(population: Population, place: int) -> str:
    name = population.name(place)
    if pile := population.classes[place].pile:
        return f"The one value {pile.value:.7g} is {name} wherever the cutoffs lie."
    return f"This rule would put the cutoff below the one before, so no value is called {name}."


def _why_none(
    population: Population, boundary: Boundary, rule: Rule, between: tuple[int, int]
) -> str:
    lower, upper = (population.name(number - 1) for number in between)
    middle = population.curves.means[boundary.pair, 0].mean()
    odds = boundary.log_odds(population.curves.batch, np.array([[middle]])).item()
    if rule.name == "specificity":
        reason = f"the piles below it already make the specificity {rule.level:g}"
    elif rule.level is not None:
        side = "above" if odds > math.log(rule.level / (1 - rule.level)) else "below"
        reason = f"the probability of {upper} stays {side} {rule.level:g} at every value"
    else:
        winner, loser = (upper, lower) if odds > 0 else (lower, upper)
        reason = f"{winner} is at least as likely as {loser} at every value"
    pair = population.pair_name(between[0] - 1, between[1] - 1)
    return f"There is no cutoff between {pair}: {reason}."
