"""From the analysis of the pooled rows to that of a study, with its groups and known samples.

The pooled rows settle the scale, the piles, the outliers and the number of curves.
"""

from dataclasses import replace
from itertools import groupby

import numpy as np

from xlgmm.mixture.arrays import Flags, Floats
from xlgmm.mixture.defaults.analysis import Analysis, Study
from xlgmm.mixture.defaults.outliers import readmitted
from xlgmm.mixture.em.priors import SLIVER
from xlgmm.mixture.model.population import Population
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.model.strata import Freedom
from xlgmm.mixture.search.solution import Solution
from xlgmm.mixture.search.stratified import fit_strata, matched

_CLAIM = 0.2  # of a label's rows in a class make the class its own, unless another has more there


def studied(
    pooled: Analysis, *, searches: bool, iterations: int | None, seed: int
) -> Analysis | None:
    """None if a curve of one class ends up among those of another."""
    observed, population = pooled.observed, pooled.population
    strata = observed.strata
    assert strata
    homes = matched(_affinities(population, observed)).tolist()
    allowed = np.ones((population.curves.k, strata.count), dtype=bool)
    for code, home in enumerate(homes, len(strata.groups)):
        if curves := population.classes[home].curves:  # a pile can hold no row off its value
            allowed[:, code] = np.isin(range(population.curves.k), curves)

    runs = [one.curves for one in population.classes]
    freedom = Freedom(allowed, np.repeat(np.arange(1.0, len(runs) + 1), list(map(len, runs))))

    is_open = ~population.is_piled(observed) & ~(pooled.wild & population.scale.is_off(observed))
    rest, wild = population.scale.applied(observed.only(is_open)), pooled.wild.copy()
    searches = searches and population.noun == "cluster"

    def without(rows: Flags) -> Solution:
        return fit_strata(
            pooled.solution,
            rest.only(~rows),
            freedom,
            searches=searches,
            iterations=iterations,
            seed=seed,
        )

    if population.reaches is None:
        solution, reaches = without(wild[is_open]), None
    else:
        found = readmitted(rest, wild[is_open], without)
        solution, reaches, wild[is_open] = found.solution, found.reaches, found.wild
    population = replace(population, curves=solution.model, reaches=reaches)

    priors, before = solution.model.priors, solution.model.classes
    assert priors is not None and before is not None
    # Sorting by the new means may have changed the classes' order.
    places = {int(before[run[0]]) - 1: j for j, run in enumerate(runs) if run}
    if len(places) < sum(map(bool, runs)) or any(len(set(before[run])) > 1 for run in runs):
        return None
    homes = [places.get(home, home) for home in homes]
    study = Study(pooled, tuple(homes), _sizes(population, priors, observed.only(~wild)))
    if population.piles:
        unknown = study.sizes[: len(strata.groups)].sum(axis=0)
        population = replace(population.reweighted(unknown / unknown.sum()), curves=solution.model)
    has_gap = None if strata.labels else pooled.has_gap
    return replace(
        pooled, population=population, solution=solution, wild=wild, has_gap=has_gap, study=study
    )


def joined_by_labels(analysis: Analysis) -> Analysis:
    """Neighbouring classes of curves become one where they hold the same label's rows, as weak and
    strong positives do."""
    population = analysis.population
    affinities = _affinities(population, analysis.observed)
    if population.d > 1 or not len(affinities):
        return analysis
    owners = [
        (int(shares.argmax()) if shares.max() >= _CLAIM else -1 - j, len(one.curves))
        for j, (one, shares) in enumerate(zip(population.classes, affinities.T, strict=True))
        if one.curves
    ]
    joined = tuple(sum(size for _, size in run) for _, run in groupby(owners, lambda pair: pair[0]))
    return replace(analysis, population=replace(population, joined=joined))


def _affinities(population: Population, observed: Sample) -> Floats:
    """How each label's rows fall into the classes (labels, classes), if those weighed alike."""
    strata = observed.strata
    assert strata
    known, count = observed.only(observed.is_known), len(population.classes)
    if not (known.n and known.strata):
        return np.zeros((0, count))
    shares = population.by_class(population.scored(known)[0])
    shares = shares / population.by_class(population.weights)
    shares *= (known.masses / shares.sum(axis=1))[:, None]
    totals = np.column_stack([known.strata.totals(column) for column in shares.T])
    totals = totals[len(strata.groups) :]
    return totals / totals.sum(axis=1, keepdims=True)


def _sizes(population: Population, priors: Floats, kept: Sample) -> Floats:
    assert kept.strata
    piled, totals = population.is_piled(kept), kept.strata.totals
    on_piles = [
        totals(kept.masses * (piled & (kept.values[:, 0] == pile.value)))
        for pile in population.pile_places.values()
    ]
    in_curves = totals(kept.masses * ~piled)[:, None] + SLIVER
    return population.by_cluster(in_curves * priors.T, np.transpose(on_piles) + SLIVER)
