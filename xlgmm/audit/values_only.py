"""A sheet with no formulas: find its tables of parameters, and check each against the one before.

After any M step, the mixture has the data's mean and variance. That picks the parameters out of
the other numbers, wherever they stand.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from xlgmm.audit.cells import Cells, Place, spelled
from xlgmm.audit.data import FEWEST_POINTS
from xlgmm.audit.findings import Finding, Report
from xlgmm.audit.quantities import Theta
from xlgmm.audit.replay import distance, shown
from xlgmm.audit.wording import KINDS
from xlgmm.mixture import Mixture, Sample, em_step
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array

_STRIDES = ((0, 1), (1, 0), (0, 2), (0, 3), (2, 0), (3, 0), (0, 4), (4, 0))
_REACH = 9  # how far the means and spreads may lie from the weights
_MOST_LINES, _MOST_WEIGHTS, _MOST_NUMBERS = 12, 400, 300_000
_ROUNDING = 2e-3  # in deviations: what four or so digits leave

Numbers = dict[Place, float]
Offset = tuple[int, int]


class _Pattern(NamedTuple):
    """Where a set of parameters lies, as offsets from its first weight."""

    weights: list[Offset]
    means: list[Offset]
    spreads: list[Offset]
    power: float

    def places(self, first: Place) -> list[Place]:
        offsets = self.weights + self.means + self.spreads
        return [
            Place(first.sheet, first.row + down, first.column + across) for down, across in offsets
        ]

    def read(self, numbers: Numbers, first: Place) -> Theta | None:
        values = [numbers.get(place, np.nan) for place in self.places(first)]
        weights, means, spreads = np.reshape(values, (3, -1))
        theta = Theta(weights, means[:, None], spreads[:, None, None] ** self.power)
        return (
            theta if abs(weights.sum() - 1) < 0.011 and spreads.min() > 0 and theta.usable else None
        )


def check_values(cells: Cells, hint: tuple[str, Area] | None) -> Report | None:
    numbers = _typed_numbers(cells)
    if len(numbers) > _MOST_NUMBERS:
        return None
    if hint:
        store = cells.stores[hint[0]]
        given = store.bits[store.window(hint[1])].view(np.float64)
        samples = [given[np.isfinite(given)]]
    else:
        samples = _lines(numbers)
    samples = [
        x for x in samples if len(x) >= FEWEST_POINTS and np.ptp(x) and np.abs(x).max() < 1e100
    ]
    for first, weights in _weights(numbers) if samples else ():
        for x, pattern in _patterns(numbers, first, weights, samples):
            if report := _report(numbers, x, pattern):
                return report
    return None


def _typed_numbers(cells: Cells) -> Numbers:
    numbers = {}
    for sheet, store in cells.stores.items():
        floats = store.bits.view(np.float64)
        for row, column in np.argwhere(~np.isnan(floats) & (cells.owners[sheet] < 0))[
            : _MOST_NUMBERS + 1
        ].tolist():
            numbers[Place(sheet, store.rows[row], store.columns[column])] = floats.item(row, column)
    return numbers


def _along(numbers: Numbers, first: Place, stride: Offset) -> Iterator[float]:
    sheet, row, column = first
    while (value := numbers.get(Place(sheet, row, column))) is not None:
        yield value
        row, column = row + stride[0], column + stride[1]


def _lines(numbers: Numbers) -> list[Array]:
    """Runs of numbers that could be the data: first those with nothing before them."""
    lines = {}
    for place, (down, across) in product(numbers, _STRIDES[1::-1]):
        if (place.sheet, place.row - down, place.column - across) not in numbers:
            line = tuple(_along(numbers, place, (down, across)))
            if len(line) >= FEWEST_POINTS and not 0 <= min(line) <= max(line) <= 1:
                lines[line] = (place.sheet, place.row - across, place.column - down) in numbers
    ranked = sorted(lines, key=lambda line: (lines[line], -len(line)))
    return [np.array(line) for line in ranked[:_MOST_LINES]]


def _weights(numbers: Numbers) -> Iterator[tuple[Place, list[Offset]]]:
    """Evenly spaced numbers that add up to 1: first those that are not part of a long list."""
    found = []
    for first, stride in product((at for at in numbers if 0 < numbers[at] < 1), _STRIDES):
        total = 0.0
        for k, value in enumerate(_along(numbers, first, stride), 1):
            total += value
            if not 0 < value < 1 or total > 1.001 or k > 9:
                break
            if k > 1 and total > 0.999:
                found.append((first, [(stride[0] * j, stride[1] * j) for j in range(k)]))

    def is_listed(first: Place) -> int:
        near = product(range(-3, 4), repeat=2)
        return sum(
            0 <= numbers.get(Place(first.sheet, first.row + r, first.column + c), 2) <= 1
            for r, c in near
        )

    yield from sorted(found[: 50 * _MOST_WEIGHTS], key=lambda entry: is_listed(entry[0]))[
        :_MOST_WEIGHTS
    ]


def _patterns(
    numbers: Numbers, first: Place, weights: list[Offset], samples: list[Array]
) -> Iterator[tuple[Array, _Pattern]]:
    sets = []
    for down, across in product(range(-_REACH, _REACH + 1), repeat=2):
        offsets = [(down + row, across + column) for row, column in weights]
        spots = [
            Place(first.sheet, first.row + row, first.column + column) for row, column in offsets
        ]
        if all(spot in numbers for spot in spots) and (
            (down, across) == (0, 0) or set(offsets).isdisjoint(weights)
        ):
            sets.append((abs(down) + abs(across), offsets, [numbers[spot] for spot in spots]))
    sets.sort()
    values = np.array([entry[2] for entry in sets])
    shares = values[0] / values[0].sum()
    for x in samples:
        for means in (
            np.flatnonzero(np.abs(values[1:] @ shares - x.mean()) < _ROUNDING * x.std()) + 1
        ):
            within = x.var() - (values[means] - x.mean()) ** 2 @ shares
            for power in (2, 1):
                fitting = np.abs(values[1:] ** power @ shares - within) < _ROUNDING * x.var()
                for spreads in np.flatnonzero(fitting) + 1:
                    if spreads != means:
                        yield x, _Pattern(weights, sets[means][1], sets[spreads][1], power)


def _report(numbers: Numbers, x: Array, pattern: _Pattern) -> Report | None:
    sample = Sample(x)
    states = [
        (place, theta)
        for place in numbers
        if 0 < numbers[place] < 1
        and (theta := pattern.read(numbers, place))
        and abs(theta.weights @ theta.means[:, 0] - x.mean()) < x.std()
        and theta.sds.max() < 10 * x.std()
        and np.ptp(theta.means) > 1e-9 * x.std()
    ]
    if not states:
        return None
    steps = [em_step(sample, Mixture(*theta)) for _, theta in states]
    proper = [Theta(model.weights, model.means, model.covariances) for model, _ in steps]
    pairs = list(zip(proper, states[1:] or states, strict=False))
    right = [distance(after, theta) < _ROUNDING for after, (_, theta) in pairs]
    if 2 * sum(right) < len(right) or not any(right):
        return None
    findings = []
    for number, (after, (place, theta)) in enumerate(pairs):
        is_repeat = distance(states[number][1], theta) == 0
        if not right[number] and not is_repeat and (number == 0 or right[number - 1]):
            findings.append(_mismatch(numbers, pattern, place, after))
    findings.append(Finding("warning", "values-only", [], KINDS["values-only"]))
    what = (
        "each set of parameters follows from the one before"
        if states[1:]
        else "the parameters are where EM comes to rest"
    )
    checked = [f"{len(x):,} points, as values only: {what}, to about three digits"]
    final = shown(states[-1][1], steps[-1][1])
    return Report("pass", len(x), len(pattern.weights), len(states) - 1, findings, checked, final)


def _mismatch(numbers: Numbers, pattern: _Pattern, first: Place, proper: Theta) -> Finding:
    spreads = proper.covariances.ravel() ** (1 / pattern.power)
    expected = np.r_[proper.weights, proper.means.ravel(), spreads]
    units = np.r_[np.ones(len(spreads)), proper.sds.ravel(), spreads]
    places = pattern.places(first)
    gaps = np.abs([numbers[place] for place in places] - expected) / units
    wrong = [n for n in np.argsort(-gaps).tolist() if gaps[n] >= min(_ROUNDING, gaps.max())]
    message = "This does not follow from the parameters before it by a step of EM."
    cells = spelled(places[n] for n in wrong)
    return Finding(
        "error", "mismatch", cells, message, numbers[places[wrong[0]]], float(expected[wrong[0]])
    )
