"""Gathering cells, met row by row, into rectangular blocks."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from xlgmm.sheet.address import Area
from xlgmm.sheet.model import Block, Constants, Formulas, Grid, Value
from xlgmm.sheet.references import filled_down, relative_form, shift


@dataclass(slots=True)
class _Run:
    """Like cells, one under another. Constants have no text, and their type as the key.

    `below` gives the formula that would continue the run, once a second cell has been met.
    """

    key: Hashable
    top: int
    left: int
    next_row: int
    values: list[Value]
    text: str = ""
    below: Iterator[str] | None = None


@dataclass(slots=True)
class _Array:
    area: Area
    text: str
    stored: Grid


class BlockBuilder:
    """Joins cells down each column first, and then columns that match side by side."""

    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self._last_run: dict[int, _Run] = {}
        self._arrays: list[_Array] = []
        self._last_array: dict[int, _Array] = {}

    def add_value(self, row: int, column: int, value: Value) -> None:
        """A constant, or a stored result of the array formula that covers the cell."""
        array = self._last_array.get(column)
        if array and array.area.top <= row <= array.area.bottom:
            array.stored[row - array.area.top, column - array.area.left] = value
        elif value is not None:
            key = type(value) is float
            run = self._last_run.get(column)
            if run and run.next_row == row and run.key is key:
                run.next_row += 1
                run.values.append(value)
            else:
                self._start(_Run(key, row, column, row + 1, [value]))

    def add_formula(self, row: int, column: int, text: str, stored: Value) -> None:
        run = self._last_run.get(column)
        if run and run.next_row == row and run.below and next(run.below) == text:
            run.next_row += 1
            run.values.append(stored)
            return
        self.add_shared(row, column, (relative_form(text, row, column), text, row, column), stored)
        if run and run.next_row > row:
            run.below = islice(filled_down(text), 1, None)

    def add_shared(
        self, row: int, column: int, master: tuple[str, str, int, int], stored: Value
    ) -> None:
        """A cell filled from `master`: a relative form, and its text at a row and column."""
        run = self._last_run.get(column)
        if run and run.next_row == row and run.key == master[0]:
            run.next_row, run.below = row + 1, None
            run.values.append(stored)
        else:
            key, text, top, left = master
            if (row, column) != (top, left):
                text = shift(text, row - top, column - left)
            self._start(_Run(key, row, column, row + 1, [stored], text))

    def add_array(self, area: Area, text: str) -> None:
        array = _Array(area, text, np.empty(area.shape, object))
        self._arrays.append(array)
        self._last_array.update(dict.fromkeys(range(area.left, area.right + 1), array))

    def blocks(self) -> list[Block]:
        blocks = [*self._plain_blocks(), *self._array_blocks()]
        return sorted(blocks, key=lambda block: block.area)

    def _start(self, run: _Run) -> None:
        self._runs.append(run)
        self._last_run[run.left] = run

    def _plain_blocks(self) -> Iterable[Block]:
        areas = [Area(run.top, run.left, run.next_row - 1, run.left) for run in self._runs]
        for area, members in _join(areas, [run.key for run in self._runs], across=True):
            text = self._runs[members[0]].text
            values = _grid([self._runs[member].values for member in members])
            if text:
                yield Formulas(area, text, stored=values)
            elif values is not None:
                yield Constants(area, values)

    def _array_blocks(self) -> Iterable[Block]:
        arrays = self._arrays
        keys = [(relative_form(a.text, a.area.top, a.area.left), a.area.shape) for a in arrays]
        strips = _join([array.area for array in arrays], keys, across=False)
        strip_keys = [keys[members[0]] for _, members in strips]
        for area, joined in _join([area for area, _ in strips], strip_keys, across=True):
            tiles = [[arrays[member] for member in strips[strip][1]] for strip in joined]
            stored = np.hstack([np.vstack([tile.stored for tile in strip]) for strip in tiles])
            first = tiles[0][0]
            yield Formulas(area, first.text, first.area.shape, stored=_grid(stored.T.tolist()))


def _join(
    areas: list[Area], keys: Iterable[Hashable], across: bool
) -> list[tuple[Area, list[int]]]:
    """Unite areas of one key that share a whole edge. They must come in reading order."""
    groups: list[list[int]] = []
    waiting: dict[Hashable, list[int]] = {}
    for index, ((top, left, bottom, right), key) in enumerate(zip(areas, keys, strict=True)):
        edge, start, end = ((top, bottom), left, right) if across else ((left, right), top, bottom)
        group = waiting.pop((key, edge, start), None)
        if group is None:
            groups.append(group := [])
        group.append(index)
        waiting[key, edge, end + 1] = group
    return [(Area(*areas[group[0]][:2], *areas[group[-1]][2:]), group) for group in groups]


def _grid(columns: list[list[Value]]) -> Grid | None:
    """Floats where every cell is a number, and nothing where every cell is empty."""
    kinds = set(map(type, chain.from_iterable(columns)))
    if kinds == {type(None)}:
        return None
    return np.array(columns, float if kinds == {float} else object).T
