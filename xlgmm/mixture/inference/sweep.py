"""What a fixed cutoff would do at each of many values, without placing each in turn."""

import numpy as np

from xlgmm.mixture.arrays import Floats, Indexes
from xlgmm.mixture.inference.boundaries import boundaries, fixed_places
from xlgmm.mixture.inference.cutoff import cutoffs
from xlgmm.mixture.inference.rule import Rule
from xlgmm.mixture.model.population import Population
from xlgmm.mixture.model.sample import Sample


def reachable(population: Population, values: Floats) -> dict[int, Floats]:
    """For each boundary, those of the values at which a fixed cutoff would be that boundary's.

    The others keep Bayes' rule, so they must have a cutoff by it, and none may be passed.
    """
    found, places = {}, fixed_places(population, values)
    bayes = {
        place: cutoff.value
        for place, cutoff in enumerate(cutoffs(population, Rule()))
        if not boundaries(population)[place].pile
    }
    for place in bayes:
        if all(value is not None for other, value in bayes.items() if other != place):
            earlier = [value or 0.0 for other, value in bayes.items() if other < place]
            found[place] = values[(places == place) & (values > max(earlier, default=-np.inf))]
    return found


def rates_at(population: Population, place: int, values: Floats) -> tuple[Floats, Floats]:
    """The modelled sensitivities and specificities."""
    boundary, batch = boundaries(population)[place], population.curves.batch
    at = population.scale.to_fitted(values)[None]
    return boundary.sensitivity(batch, at)[0], 1 + boundary.specificity_less_one(batch, at)[0]


def called_above(
    population: Population, place: int, observed: Sample, likeliest: Indexes, values: Floats
) -> Floats:
    """How many rows `calls` would give to the classes above the boundary."""
    is_upper, fitted = likeliest > place, population.scale.applied(observed)
    # Each row is called upper for as long as the cutoff lies below its tipping point.
    low, high = fitted.ends[:, 0], fitted.ends[:, -1]
    tipping = np.where(is_upper | ~fitted.is_range, high, np.nextafter(low, np.inf))
    tipping = np.where(population.is_piled(observed), np.where(is_upper, np.inf, -np.inf), tipping)
    order = tipping.argsort()
    passed = np.r_[0, observed.masses[order].cumsum()]
    at = population.scale.to_fitted(values)
    return passed[-1] - passed[tipping[order].searchsorted(at, "right")]
