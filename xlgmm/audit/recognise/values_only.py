"""A sheet with no formulas: find its tables of parameters, and check each against the one before.

After any M step, the mixture has the data's mean and variance. That picks the parameters out of
the other numbers, wherever they stand.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise, product
from typing import NamedTuple

import numpy as np

from xlgmm.audit.changes import Change
from xlgmm.audit.explain.summary import with_likelihood
from xlgmm.audit.findings import Finding, Report
from xlgmm.audit.places import Place, spelled
from xlgmm.audit.recognise.data import FEWEST_POINTS
from xlgmm.audit.recognise.textbook import Course, Points, Theta, Variant, distance
from xlgmm.audit.tolerances import TYPED
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.model import Constants, Workbook
from xlgmm.sheet.store import Store

_STRIDES = ((0, 1), (1, 0), (0, 2), (0, 3), (2, 0), (3, 0), (0, 4), (4, 0))
_REACH = 9  # how far the means and spreads may lie from the weights
_MOST_LINES, _MOST_WEIGHTS, _MOST_PATTERNS, _MOST_STATES, _MOST_CELLS = 12, 60, 12, 500, 400_000
_LARGEST_K = 6
_MARGIN = _REACH + 4 * _LARGEST_K
_ONLY_VALUES = "The sheet has no EM formulas, so only its numbers were checked."

Offsets = Array
"""(count, 2): rows down and columns across from a set's first weight."""


class _Grid:
    """A sheet's typed numbers, within a margin of NaN."""

    def __init__(self, name: str, store: Store) -> None:
        self.name, self.store = name, store
        self.values = np.pad(store.bits[:-1, :-1].view(np.float64), _MARGIN, constant_values=np.nan)

    def shifted(self, down: int, across: int) -> Array:
        height, width = np.subtract(self.values.shape, 2 * _MARGIN)
        return self.values[_MARGIN + down :, _MARGIN + across :][:height, :width]

    def read(self, first: Array, offsets: Offsets) -> Array:
        return self.values[tuple(np.moveaxis(first[..., None, :] + offsets + _MARGIN, -1, 0))]

    def place(self, at: Array) -> Place:
        return Place(self.name, self.store.rows[at[0]], self.store.columns[at[1]])


class _Pattern(NamedTuple):
    """`offsets` are of the weights, then the means, then the spreads."""

    offsets: Offsets
    power: int


class _State(NamedTuple):
    grid: _Grid
    first: Array
    theta: Theta


def check_values(
    book: Workbook, hint: tuple[str, Area] | None
) -> tuple[Report, list[Change], list[Array]] | None:
    typed = [
        replace(sheet, blocks=[b for b in sheet.blocks if isinstance(b, Constants)])
        for sheet in book.sheets
    ]
    if sum(block.area.size for sheet in typed for block in sheet.blocks) > _MOST_CELLS:
        return None
    stores = {sheet.name: Store(sheet) for sheet in typed}
    grids = [
        _Grid(name, store) for name, store in stores.items() if store.bits.size <= 4 * _MOST_CELLS
    ]
    given = [stores[hint[0]].read(hint[1]).view(np.float64).ravel()] if hint else _lines(grids)
    samples = [x[np.isfinite(x)] for x in given]
    samples = [
        x for x in samples if len(x) >= FEWEST_POINTS and np.ptp(x) and np.abs(x).max() < 1e100
    ]
    patterns = (
        found for own in (_weights(grids) if samples else ()) for found in _patterns(*own, samples)
    )
    for x, pattern in islice(patterns, _MOST_PATTERNS):
        if report := _report(grids, Points(x[:, None], np.ones(len(x))), pattern):
            return report, [], [x]
    return None


def _lines(grids: list[_Grid]) -> list[Array]:
    """Runs of numbers that could be the data: first those with nothing beside them."""
    found: dict[bytes, tuple[bool, int, Array]] = {}
    for grid in grids:
        for values in (grid.values.T, grid.values):
            is_number = ~np.isnan(values)
            counts = is_number.sum(axis=1)
            for across in np.argsort(-counts, kind="stable")[
                : min(200, np.sum(counts >= FEWEST_POINTS))
            ].tolist():
                ends = np.flatnonzero(np.diff(is_number[across])) + 1
                for first, end in ends.reshape(-1, 2).tolist():
                    line = values[across, first:end]
                    if len(line) >= FEWEST_POINTS and not 0 <= line.min() <= line.max() <= 1:
                        own = bool(is_number[across - 1, first]), -len(line), line
                        found[line.tobytes()] = min(
                            found.get(line.tobytes(), own), own, key=lambda one: one[0]
                        )
    return [line for *_, line in sorted(found.values(), key=lambda one: one[:2])[:_MOST_LINES]]


def _weights(grids: list[_Grid]) -> Iterator[tuple[_Grid, Array, Offsets]]:
    """Evenly spaced numbers that add up to 1: first those that are not part of a long list."""
    found = []
    for grid in grids:
        crowd = sum(
            (grid.shifted(*way) >= 0) & (grid.shifted(*way) <= 1)
            for way in product(range(-3, 4), repeat=2)
        )
        for down, across in _STRIDES:
            total = np.zeros(grid.shifted(0, 0).shape)
            for k in range(1, _LARGEST_K + 1):
                weight = grid.shifted(down * (k - 1), across * (k - 1))
                total += np.where((weight > 0) & (weight < 1), weight, np.nan)
                hits = np.argwhere(np.abs(total - 1) < 1e-3) if k > 1 else np.empty((0, 2), int)
                ranks = np.asarray(crowd)[tuple(hits.T)]
                for at in np.argsort(ranks, kind="stable")[:_MOST_WEIGHTS].tolist():
                    found.append((ranks[at], (grid, hits[at], np.outer(range(k), (down, across)))))
    return (own for _, own in sorted(found, key=lambda one: one[0])[:_MOST_WEIGHTS])


def _patterns(
    grid: _Grid, first: Array, weights: Offsets, samples: list[Array]
) -> Iterator[tuple[Array, _Pattern]]:
    ways = np.array(
        sorted(
            product(range(-_REACH, _REACH + 1), repeat=2), key=lambda way: abs(way[0]) + abs(way[1])
        )
    )
    ways = ways[~(ways[:, None] == np.r_[weights, -weights]).all(axis=2).any(axis=1)]
    values, shares = grid.read(first + ways, weights), grid.read(first, weights)
    shares = shares / shares.sum()
    for x in samples:
        for means in np.flatnonzero(np.abs(values @ shares - x.mean()) < TYPED * x.std()).tolist():
            within = x.var() - (values[means] - x.mean()) ** 2 @ shares
            for power in (2, 1):
                fitting = np.flatnonzero(np.abs(values**power @ shares - within) < TYPED * x.var())
                for spreads in (at for at in fitting.tolist() if at != means):
                    yield (
                        x,
                        _Pattern(
                            np.r_[weights, weights + ways[means], weights + ways[spreads]], power
                        ),
                    )


def _states(grids: list[_Grid], x: Array, pattern: _Pattern) -> Iterator[_State]:
    for grid in grids:
        firsts = np.argwhere((grid.shifted(0, 0) > 0) & (grid.shifted(0, 0) < 1))
        weights, means, spreads = np.hsplit(grid.read(firsts, pattern.offsets), 3)
        is_state = (np.abs(weights.sum(axis=1) - 1) < 0.011) & (
            np.minimum(weights, spreads).min(axis=1) > 0
        )
        is_state &= np.abs((weights * means).sum(axis=1) - x.mean()) < x.std()
        is_state &= ((spreads**pattern.power).max(axis=1) < 100 * x.var()) & (
            np.ptp(means, axis=1) > 1e-9 * x.std()
        )
        for at in np.flatnonzero(is_state).tolist():
            yield _State(
                grid,
                firsts[at],
                Theta(weights[at], means[at, :, None], spreads[at, :, None, None] ** pattern.power),
            )


def _report(grids: list[_Grid], points: Points, pattern: _Pattern) -> Report | None:
    states = list(islice(_states(grids, points.x, pattern), _MOST_STATES))
    findings, rights = [], list[bool]()
    for before, state in pairwise(states if len(states) > 1 else states * 2):
        course = Course(points, before.theta, Variant())
        is_right = course.reaches(1) and distance(course.thetas[1], state.theta) < TYPED
        if (
            not is_right
            and 1 in course.thetas
            and distance(before.theta, state.theta)
            and all(rights[-1:])
        ):
            findings.append(_mismatch(state, pattern, course.thetas[1]))
        rights.append(is_right)
        if len(rights) == 5 and not any(rights):
            break
    if 2 * sum(rights) < len(rights) or not any(rights):
        return None
    what = (
        "each set of parameters follows from the one before"
        if states[1:]
        else "the parameters are where EM comes to rest"
    )
    return Report(
        "fail" if findings else "pass",
        len(points.x),
        len(states[0].theta.weights),
        len(states) - 1,
        [*findings, Finding("warning", "values-only", [], _ONLY_VALUES)],
        [f"{len(points.x):,} points, as values only: {what}, to about three digits"],
        with_likelihood(states[-1].theta, points),
        fits=1,
    )


def _mismatch(state: _State, pattern: _Pattern, proper: Theta) -> Finding:
    spreads = proper.covariances.ravel() ** (1 / pattern.power)
    expected, found = (
        np.r_[proper.weights, proper.means.ravel(), spreads],
        state.grid.read(state.first, pattern.offsets),
    )
    gaps = np.abs(found - expected) / np.r_[np.ones(len(spreads)), proper.sds.ravel(), spreads]
    wrong = [at for at in np.argsort(-gaps).tolist() if gaps[at] >= min(TYPED, gaps.max())]
    cells = spelled(state.grid.place(state.first + pattern.offsets[at]) for at in wrong)
    message = "This does not follow from the parameters before it by a step of EM."
    return Finding(
        "error", "mismatch", cells, message, float(found[wrong[0]]), float(expected[wrong[0]])
    )
