"""What a fit's cutoffs would do at other values, for a reader who wants to try them."""

import math

import numpy as np
from numpy.typing import NDArray

from xlgmm.api.cutoff_fields import rate_ranges
from xlgmm.api.fields import unknown_rows
from xlgmm.api.model import Record, whole
from xlgmm.api.results import Fit
from xlgmm.mixture import called_above, rates_at, reachable

_STOPS = 200


def round_values(low: float, high: float, log: bool) -> NDArray[np.float64]:
    """Numbers that someone might choose as a cutoff, spread evenly along an axis."""
    even = np.geomspace(low, high, _STOPS) if log else np.linspace(low, high, _STOPS)
    steps = 10.0 ** np.floor(np.log10(2 * np.gradient(even)))
    steps *= np.where(5 * steps <= 2 * np.gradient(even), 5, 1)
    if not log:
        even, steps = np.arange(low, high, steps[0]), steps[0]
    rounded = np.unique([float(f"{value:.14g}") for value in np.round(even / steps) * steps])
    return rounded[(low <= rounded) & (rounded <= high)]


def trial_cutoffs(fit: Fit, values: NDArray[np.float64]) -> dict[int, list[Record]]:
    """By the index of each cutoff that can be moved: its own value, and then those of `values`
    that it can take. Each has the rates of a cutoff's JSON, and the counts `below` and `above`."""
    population, found = fit.model.population, {}
    for pair, others in reachable(population, values).items():
        if (own := fit.cutoffs[pair].value) is not None and len(others):
            found[pair] = _trials(fit, pair, np.r_[own, others])
    return found


def _trials(fit: Fit, pair: int, values: NDArray[np.float64]) -> list[Record]:
    model, population = fit.model, fit.model.population
    rates = rates_at(population, pair, values)
    trials = [
        Record(value=value, sensitivity=sensitivity, specificity=specificity)
        for value, sensitivity, specificity in np.transpose([values, *rates]).tolist()
    ]
    for trial in trials:
        trial.update(dict.fromkeys(["sensitivity_range", "specificity_range", "below", "above"]))
    if fit.has_shares:
        return trials
    above, total = np.zeros(len(values)), 0.0
    for own, rows in unknown_rows(model, fit.analysis):
        if rows.n:
            likeliest = own.scores(rows).classes.argmax(axis=1)
            above += called_above(population, pair, rows, likeliest, values)
            total += math.fsum(rows.masses)
    ranges = rate_ranges(model, fit.analysis, pair, trials)
    for trial, count, own_ranges in zip(trials, above.tolist(), ranges, strict=True):
        trial.update(own_ranges, below=whole(total - count), above=whole(count))
    return trials
