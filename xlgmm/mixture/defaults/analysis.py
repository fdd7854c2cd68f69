"""From observations to the whole model: piles, then curves without the outliers, then classes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from xlgmm.mixture.arrays import Flags, Floats
from xlgmm.mixture.defaults.gaps import gaps, has_hidden_gap, is_straddled, joined_at
from xlgmm.mixture.defaults.outliers import screened
from xlgmm.mixture.defaults.rivals import rivals
from xlgmm.mixture.inference.goodness import Comparison
from xlgmm.mixture.inference.one_more import SizeTest
from xlgmm.mixture.model.population import Pile, Population, is_piled
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.model.scale import Scale
from xlgmm.mixture.search.fitting import fit_mixture, number_of_clusters, other_sizes
from xlgmm.mixture.search.solution import Candidate, Solution

_FEWEST_JOINED = 3  # two overlapping clusters are what mixtures are for, and keep their cutoff
_FEWEST_FOR_TWO_VALUES = 10  # rows; fewer may take only two values by chance


@dataclass(frozen=True, eq=False)
class Study:
    """What rows in strata add. `pooled` ignores the strata, `homes` has the index of each label's
    class, and `sizes` (strata, clusters) how many rows each stratum has in each cluster."""

    pooled: "Analysis"
    homes: tuple[int, ...]
    sizes: Floats

    @property
    def weights(self) -> Floats:
        return self.sizes / self.sizes.sum(axis=1, keepdims=True)

    @property
    def group_sizes(self) -> Floats:
        return self.sizes[: len(self.sizes) - len(self.homes)]


@dataclass(frozen=True, eq=False)
class Analysis:
    """`observed` has every row, in the data's units. The `solution` is the fit of the curves to
    those that are neither `wild` nor on a pile. `has_gap` is None where none was looked for."""

    observed: Sample
    population: Population
    solution: Solution
    wild: Flags
    candidates: list[Candidate]
    has_gap: bool | None = None
    piles_seen: tuple[Pile, ...] = ()
    """Those of the population, unless k left no room for them."""
    study: Study | None = None
    size_tests: tuple[SizeTest, ...] = ()
    chosen_by: str = ""
    """What settled k, in words, unless the user did."""

    @property
    def fitted(self) -> Candidate:
        """The figures of the whole model."""
        solution, population = self.solution, self.population
        figures = solution.log_likelihood, solution.bic, solution.aic, solution.icl
        row = Candidate(solution.model.k, solution.model.covariance, *figures, True)
        sizes = self.study.sizes if self.study else None
        return _with_piles(replace(row, log=population.scale.log), population, solution, sizes)

    @property
    def pooled(self) -> "Analysis":
        """The analysis whose figures can be compared with the candidates'."""
        return self.study.pooled if self.study else self

    @cached_property
    def comparison(self) -> Comparison | None:
        """The data beside the curves, for one column."""
        return Comparison(self.solution) if self.population.d == 1 else None

    @property
    def is_two_values(self) -> bool:
        return self.has_gap is not None and len(self.solution.collapsed) == 2 == self.population.k

    def with_other_sizes(self, seed: int) -> "Analysis":
        """With the sizes around its k among the candidates, if no others were tried."""
        if self.chosen_by or len({row.k for row in self.candidates}) > 1:
            return self
        pooled = self.pooled
        rows = _whole(other_sizes(pooled.solution, seed), pooled.population, pooled.solution)
        return replace(self, candidates=sorted(self.candidates + rows, key=_order))


def textbook(observed: Sample, scale: Scale, k: int | str, **search: Any) -> Analysis:
    """Every row in the curves, and each curve a class. `search` is passed to `fit_mixture`."""
    solution = fit_mixture(scale.applied(observed), k, **search)
    population = Population(solution.model, scale)
    candidates = _whole(solution.candidates, population, solution)
    return Analysis(observed, population, solution, np.zeros(observed.n, dtype=bool), candidates)


def careful(
    observed: Sample,
    seen: tuple[Pile, ...],
    scale: Scale,
    k: int | str,
    joins: bool = False,
    **search: Any,
) -> Analysis:
    """`seen` are the rows' piles. Curves are joined into classes if k is chosen or `joins`."""
    size = None if k == "auto" else number_of_clusters(k)
    piles = () if size and size <= len(seen) else seen
    piled = is_piled(observed, piles)
    wild = scale.is_off(observed) & ~piled
    rest = scale.applied(observed.only(~piled & ~wild))
    if size in (None, 2) and _has_two_values(rest):
        size, search = 2, search | {"init": rest.values[:, 0] == rest.values.max()}
    fit = partial(fit_mixture, k=size - len(piles) if size else "auto", avoid_ties=True, **search)
    found = screened(rest, fit if size or rest.d > 1 else partial(_unstraddled, fit), bool(size))
    wild[~piled & ~wild] = found.wild

    solution, curves = found.solution, found.solution.model
    raised = observed.total / (observed.total - observed.masses @ wild)
    piles = tuple(replace(pile, weight=float(pile.weight * raised)) for pile in piles)
    population = Population(curves, scale, piles, reaches=found.reaches)
    candidates, has_gap = _whole(solution.candidates, population, solution), None
    if observed.d == 1:
        places = gaps(curves, solution.survey.fine)
        has_gap = bool(places or piles or len(solution.collapsed) == curves.k == 2)
        if size and not has_gap:
            has_gap = has_hidden_gap(solution)
        if (joins or not size) and curves.k >= _FEWEST_JOINED:
            population = replace(population, joined=joined_at(curves, places))
        sizes = range(curves.k if size else 1, curves.k + (1 if size else 3))
        others = rivals(observed.only(~piled & ~wild), scale, solution, sizes)
        candidates += [_with_piles(row, population, solution) for row in others]
    return Analysis(
        observed, population, solution, wild, sorted(candidates, key=_order), has_gap, seen
    )


def _unstraddled(fit: Callable[..., Solution], sample: Sample) -> Solution:
    """A wide curve across a gap belongs to neither class, and drags the cutoff out of the gap.
    Then the fit with one curve more is taken, if that parts it."""
    best = fit(sample)
    k, points = best.model.k, best.survey.fine
    if not _FEWEST_JOINED <= k < max(row.k for row in best.candidates):
        return best
    if not is_straddled(best.model, gaps(best.model, points)):
        return best
    larger = fit(sample, k=k + 1)
    places = gaps(larger.model, points)
    if not places or larger.spikes or is_straddled(larger.model, places):
        return best
    others = [row for row in best.candidates if row.k != k + 1]
    rows = [replace(row, usable=row.usable and row.bic > larger.bic) for row in others]
    return replace(larger, candidates=sorted(rows + larger.candidates, key=lambda row: row.k))


def _has_two_values(sample: Sample) -> bool:
    x = sample.values[sample.masses > 0]
    is_plenty = sample.d == 1 and sample.bounds is None and sample.total >= _FEWEST_FOR_TWO_VALUES
    return is_plenty and bool(((x == x.min()) ^ (x == x.max())).all())


def _order(row: Candidate) -> tuple[bool, bool]:
    return row.log, row.covariance == "tied"


def _whole(rows: list[Candidate], population: Population, solution: Solution) -> list[Candidate]:
    return [
        _with_piles(replace(row, log=population.scale.log), population, solution) for row in rows
    ]


def _with_piles(
    row: Candidate, population: Population, solution: Solution, sizes: Floats | None = None
) -> Candidate:
    """Each pile adds a cluster, its rows to n, and a weight to the parameters: one for each
    stratum, if their `sizes` are given."""
    if not population.piles:
        return row
    if sizes is None:
        sizes = population.weights[None] * solution.survey.sample.total / population.share_of_curves
    parts = population.pile_sizes(sizes)
    shares = parts / parts.sum(axis=1, keepdims=True)
    likelihood = row.log_likelihood + float((parts.round(4) * np.log(shares)).sum())
    count = row.parameter_count + parts[:, 1:].size
    bic = count * math.log(parts.sum()) - 2 * likelihood
    return replace(
        row,
        k=row.k + len(population.piles),
        log_likelihood=likelihood,
        bic=bic,
        aic=2 * (count - likelihood),
        icl=bic + row.icl - row.bic,
    )
