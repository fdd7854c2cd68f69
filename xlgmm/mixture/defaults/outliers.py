"""Setting aside a few wild values, so that they neither take a cluster nor bend one.

A value is wild if it is beyond the reach of every curve fitted without it, and has no company.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Flags, Floats
from xlgmm.mixture.defaults.few import SHARE, few
from xlgmm.mixture.defaults.gaps import gaps, joined_at
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.em.step import em_step
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.search.solution import Solution
from xlgmm.special import chi_square_tail, chi_square_with_tail

WILD_CHANCE = 1e-4
"""How often a sample from the curves themselves has a value beyond their reach."""
FEWEST_FREEDOMS = 4  # or a cluster of three rows would reach for hundreds of deviations
COMPANY = 3
"""So many different values close together are a group, however far out they lie."""
_CLOSE = 4  # deviations of the nearest curve
_SUSPECT_CHANCE = 0.01
# As many wild values as can be, all in one curve, stretch it until they are this usual.
_MASKED_TAIL = chi_square_tail(1 / SHARE - 1, 1)
# An empty stretch cuts rows off if it is longer than the one that holds the next so many.
_NEXT_ROWS, _NEXT_VALUES = 0.1, 4
_UNMOVED = 0.02  # as a share of a deviation
_MOST_ROUNDS = 6
_MOST_COMPARED = 2000  # far values; more have company enough to be judged on a selection

Fitter = Callable[[Sample], Solution]


@dataclass(frozen=True)
class Screened:
    """The fit to the rows that are not `wild`. Just those lie beyond all its `reaches`."""

    solution: Solution
    wild: Flags
    reaches: Floats


def screened(sample: Sample, fit: Fitter, is_k_given: bool) -> Screened:
    fits: dict[bytes, Solution] = {}

    def without(rows: Flags) -> Solution:
        if (key := np.packbits(rows).tobytes()) not in fits:
            fits[key] = fit(sample.only(~rows))
        return fits[key]

    wild = np.zeros(sample.n, dtype=bool)
    without(wild)
    for _ in range(_MOST_ROUNDS):
        try:
            found = wild | _wild(sample, wild, without, is_k_given)
            if (found == wild).all() or sample.masses @ found > few(sample.total):
                break
            without(found)
        except XlgmmError:  # what is left cannot be fitted, so those rows are needed
            break
        wild = found
    return readmitted(sample, wild, without)


def readmitted(sample: Sample, wild: Flags, without: Callable[[Flags], Solution]) -> Screened:
    """Take back the wild rows that the curves fitted without them can reach after all."""
    while True:
        solution = without(wild)
        distances = solution.model.distances(sample.values)
        reaches = _stretched(solution.model, sample, distances, ~wild & ~sample.is_range)
        within = wild & (distances <= reaches).any(axis=1)
        if not within.any():
            return Screened(solution, wild, reaches)
        wild = wild & ~within


def usual_reaches(model: Mixture, total: float) -> Floats:
    """In deviations (k,), as Student's t has them: a spread from few rows may be too small."""
    freedoms = np.maximum(model.weights * total - model.d, FEWEST_FREEDOMS)
    squared = chi_square_with_tail(WILD_CHANCE / total, model.d)
    return np.sqrt(freedoms * np.expm1(squared / freedoms))


def _stretched(model: Mixture, sample: Sample, distances: Floats, kept: Flags) -> Floats:
    """The usual reaches, stretched to take in the far rows that were kept for their company."""
    reaches = usual_reaches(model, sample.total)
    shares = distances[kept & (distances > reaches).all(axis=1)] / reaches
    stretches = np.ones(model.k)
    np.maximum.at(stretches, shares.argmin(axis=1), 1.01 * shares.min(axis=1))
    return reaches * stretches


def _wild(
    sample: Sample, aside: Flags, without: Callable[[Flags], Solution], is_k_given: bool
) -> Flags:
    """Wild values hide behind the curves that they stretch, so the suspects are taken out, and
    then judged by curves that they had no part in."""
    solution, most = without(aside), few(sample.total)
    model, is_open = solution.model, ~sample.is_range & ~aside
    in_small, cut_off = np.zeros_like(aside), np.zeros_like(aside)
    small = model.weights * sample.total <= most + 0.5
    if small.any() and not small.all():
        in_small = is_open & small[model.labels(sample.values)]
    cut_off[~aside] = _cut_off(sample.only(~aside), most)
    cut_off &= is_open
    suspects = aside | in_small | cut_off

    # A group that lies apart is a finding only if it gets a cluster, and takes none from another.
    unprotected = cut_off & ~in_small
    if unprotected.any() or (is_k_given and in_small.any()):
        solution = without(suspects)
        model = solution.model
        if is_k_given and _are_all_groups(solution, most):
            unprotected = cut_off
    elif in_small.any():
        rest = (model.means[~small], model.covariances[~small], model.covariance, model.scales)
        model = Mixture(model.weights[~small] / model.weights[~small].sum(), *rest)

    model, suspects = _peeled(sample, model, suspects, solution.floors)
    rows = np.flatnonzero(suspects)
    distances = model.distances(sample.values[rows])
    rows = rows[(distances > usual_reaches(model, sample.total)).all(axis=1)]
    has_company = _has_company(model, sample.values[rows], sample.values[suspects & ~aside])
    wild = np.zeros_like(aside)
    wild[rows] = unprotected[rows] | ~has_company
    return wild


def _peeled(
    sample: Sample, model: Mixture, suspects: Flags, floors: Floats
) -> tuple[Mixture, Flags]:
    """The curves once their farthest rows have joined the suspects, layer by layer."""
    tail = max(_SUSPECT_CHANCE / sample.total, _MASKED_TAIL)
    limit = np.sqrt(chi_square_with_tail(tail, sample.d))
    for _ in range(2 * _MOST_ROUNDS):
        far = ~sample.is_range & ~suspects & (model.distances(sample.values).min(axis=1) > limit)
        if not far.any() or sample.masses @ (far | suspects) > 2 * few(sample.total):
            break
        suspects, before = suspects | far, model
        model = em_step(sample.only(~suspects), model, floors)[0]
        if np.abs(model.sds / before.sds - 1).max() < _UNMOVED:
            break
    return model, suspects


def _cut_off(sample: Sample, most: float) -> Flags:
    """Up to `most` rows at either end of a column, beyond a stretch that is plainly empty."""
    rows = np.zeros(sample.n, dtype=bool)
    for column in sample.values.T:
        points = Points.distinct(sample.with_values(column[:, None]))
        for side in (1, -1):
            x, ranks = side * points.x[0, ::side], np.cumsum(points.masses[::side])
            outer = np.flatnonzero(ranks[:-2] <= most)
            inner = np.searchsorted(ranks, ranks[outer] + _NEXT_ROWS * sample.total)
            inner = np.maximum(inner, outer + _NEXT_VALUES).clip(max=len(x) - 1)
            is_empty = x[outer + 1] - x[outer] > x[inner] - x[outer + 1]
            if is_empty.any():
                rows |= side * column <= x[outer[is_empty][-1]]
    return rows


def _are_all_groups(solution: Solution, few_rows: float) -> bool:
    """Whether there are several curves, each of more than a few rows and with a gap beside it."""
    curves, total = solution.model, solution.survey.sample.total
    if curves.d > 1 or curves.k == 1 or curves.weights.min() * total <= few_rows:
        return False
    return len(joined_at(curves, gaps(curves, solution.survey.fine))) == curves.k


def _has_company(model: Mixture, values: Floats, suspects: Floats) -> Flags:
    others = np.unique(suspects, axis=0)
    others = others[:: 1 + len(others) // _MOST_COMPARED]
    own, places = np.unique(values, axis=0, return_inverse=True)
    whiteners = model.batch.factors[0][0, model.distances(own).argmin(axis=1)]
    close = _CLOSE**2 + 2 * (model.d - 1)  # two rows of one curve differ by 2 in each column
    company = [
        ((((others - value) @ whitener.T) ** 2).sum(axis=1) <= close).sum() >= COMPANY
        for value, whitener in zip(own, whiteners, strict=True)
    ]
    return np.array(company, dtype=bool)[places.ravel()]
