"""A start, read from lines of shares: two lines are data and shares if the weighted mean of one by
the other stands somewhere in the book."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.recognise.data import Table
from xlgmm.audit.recognise.numbers import Numbers
from xlgmm.audit.recognise.runs import Run
from xlgmm.audit.recognise.textbook import Points
from xlgmm.sheet.arrays import Array

_STRAYS = 2  # numbers from 0 to 1 may adjoin a line of shares, as its weight does
_NEARLY_ONE = 2e-3


def first_shares(
    run: Run, world: World, table: Table, points: Points, figures: Numbers
) -> Array | None:
    """The earliest shares (k, n) that the run works out."""
    orders = [np.arange(table.n)]
    own = world.numbers(table.columns[0].places)
    for copy in table.columns[0].copies[:8]:
        theirs = world.numbers(copy.places)
        if len(theirs) == table.n and not np.array_equal(theirs, own):
            orders.append(
                np.argsort(theirs, kind="stable")[np.argsort(np.argsort(own, kind="stable"))]
            )
    lines = list(_lines(run, world, table.n))
    for order in orders:
        for is_meant in (_has_a_mean, _has_a_size):
            found = [line[order] for line in lines if is_meant(line[order], points, figures)]
            if found:
                is_used = partial(_is_used, points=points, figures=figures)
                return _completed(found, [line[order] for line in lines], is_used)
    return None


def _has_a_mean(line: Array, points: Points, figures: Numbers) -> bool:
    masses = line * points.counts
    return bool(figures.has(masses @ points.x[:, 0] / masses.sum()))


def _has_a_size(line: Array, points: Points, figures: Numbers) -> bool:
    size = line @ points.counts
    return bool(figures.has([size, size / points.total]).any() and line.max() > 0.5)


def _is_used(line: Array, points: Points, figures: Numbers) -> bool:
    return _has_a_mean(line, points, figures) or _has_a_size(line, points, figures)


def _completed(found: list[Array], lines: list[Array], is_used: Callable[[Array], bool]) -> Array:
    """Lines that add up to 1, or else all that were found, with what they leave over if the sheet
    makes anything of that."""
    distinct = [
        line
        for at, line in enumerate(found)
        if not any(np.allclose(line, one) for one in found[:at])
    ]
    rest = 1 - np.sum(distinct, axis=0)
    if np.abs(rest).max() < _NEARLY_ONE or (rest.min() < -_NEARLY_ONE and len(distinct) > 1):
        return np.array(distinct)
    pair = next(
        ([one, rest - one] for one in lines if any(np.allclose(rest - one, two) for two in lines)),
        None,
    )
    is_there = pair or is_used(rest) or any(np.allclose(rest, line) for line in lines)
    return np.array([*distinct, *(pair or [rest])] if is_there or len(distinct) < 2 else distinct)


def _lines(run: Run, world: World, n: int) -> Iterator[Array]:
    """Each run of n numbers from 0 to 1, down or across the opening's cells."""
    graph = run.graph
    is_opening = np.zeros(len(graph.pieces) + 1, bool)
    is_opening[[*run.opening, -1]] = True  # a typed cell may be a slip among them
    for sheet in {graph.pieces[number].filled.sheet for number in run.opening}:
        values, owners = world.stores[sheet].bits.view(np.float64), graph.cells.owners[sheet]
        is_own = is_opening[owners] & (owners >= 0)
        for grid, own, allowed in (
            (values.T, is_own.T, is_opening[owners].T),
            (values, is_own, is_opening[owners]),
        ):
            for across in np.flatnonzero(2 * own.sum(axis=1) > n).tolist():
                line = grid[across]
                at = np.flatnonzero(allowed[across] & (line >= 0) & (line <= 1 + 1e-9))
                is_blank = np.isnan(line) & own[across]
                breaks = [
                    i + 1
                    for i in np.flatnonzero(np.diff(at) > 1).tolist()
                    if not is_blank[at[i] + 1 : at[i + 1]].all()
                ]
                for first, end in pairwise([0, *breaks, len(at)]):
                    for start in range(first, end - n + 1) if end - first <= n + _STRAYS else ():
                        if 2 * own[across, at[start : start + n]].sum() > n:
                            yield line[at[start : start + n]]
