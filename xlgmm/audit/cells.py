"""A calculated workbook, looked at cell by cell."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.binding import Binder
from xlgmm.sheet.calculator import calculate
from xlgmm.sheet.formula import Call, Literal, Operation, walk
from xlgmm.sheet.model import Formulas, Value, Workbook
from xlgmm.sheet.references import shift
from xlgmm.sheet.schedule import Filled

Member = TypeVar("Member", bound=Hashable)


class Place(NamedTuple):
    sheet: str
    row: int
    column: int

    @property
    def area(self) -> Area:
        return Area.at(self.row, self.column)

    def __str__(self) -> str:
        return f"{self.sheet}!{self.area.a1()}"


def places_in(sheet: str, area: Area) -> list[Place]:
    return [Place(sheet, row, column) for row, column in area.cells()]


def spelled(places: Iterable[Place]) -> list[str]:
    """The cells as few rectangles, in the order in which they first come."""
    left = dict.fromkeys(places)
    names = []
    for place in list(left):
        if place not in left:
            continue
        sheet, top, first = place
        bottom, last = top, first
        while (sheet, bottom + 1, first) in left:
            bottom += 1
        while all((sheet, row, last + 1) in left for row in range(top, bottom + 1)):
            last += 1
        area = Area(top, first, bottom, last)
        for covered in places_in(sheet, area):
            del left[covered]
        names.append(f"{sheet}!{area.a1()}")
    return names


def closure(seeds: Iterable[Member], links: Callable[[Member], Iterable[Member]]) -> set[Member]:
    """The seeds and everything that their links lead to."""
    reached = set(seeds)
    stack = list(reached)
    while stack:
        for other in links(stack.pop()):
            if other not in reached:
                reached.add(other)
                stack.append(other)
    return reached


class Cells:
    def __init__(self, book: Workbook) -> None:
        self.book = book
        self.values = calculate(book, strict=False)
        self.stores = self.values.stores
        self.blocks = list(dict.fromkeys(piece.filled for piece in self.values.order))
        self.owners = {name: self.grid(name, -1) for name in self.stores}
        self._dependents: dict[Filled, list[Filled]] = defaultdict(list)
        for number, filled in enumerate(self.blocks):
            self.owners[filled.sheet][self.stores[filled.sheet].window(filled.block.area)] = number
            for precedent in filled.precedents:
                self._dependents[precedent].append(filled)
        self._lines = {
            name: [{line: n for n, line in enumerate(used)} for used in (store.rows, store.columns)]
            for name, store in self.stores.items()
        }
        self._shapes: dict[Filled, tuple[object, ...]] = {}

    def grid(self, sheet: str, fill: int) -> Array:
        """Whole numbers laid out like the sheet's store."""
        return np.full(self.stores[sheet].bits.shape, fill, np.int32, order="F")

    def index(self, place: Place) -> tuple[int, int]:
        rows, columns = self._lines[place.sheet]
        return rows.get(place.row, -1), columns.get(place.column, -1)

    def bits(self, place: Place) -> int:
        return self.stores[place.sheet].bits.item(self.index(place))

    def value(self, place: Place) -> Value:
        return arrays.value_of(self.bits(place))

    def number(self, place: Place) -> float:
        value = self.value(place)
        return value if isinstance(value, float) else np.nan

    def block(self, place: Place) -> Filled | None:
        number = self.owners[place.sheet].item(self.index(place))
        return self.blocks[number] if number >= 0 else None

    def tile(self, place: Place) -> Area:
        """The cells that share one formula with this cell: itself, unless it is in an array."""
        filled = self.block(place)
        if not filled:
            return place.area
        (top, left, _, _), (height, width) = filled.block.area, filled.tile
        row, column = (
            place.row - (place.row - top) % height,
            place.column - (place.column - left) % width,
        )
        return Area.at(row, column, height, width)

    def formula(self, place: Place, moved_to: Place | None = None) -> str | None:
        """The cell's formula, or what it would be if copied elsewhere."""
        filled = self.block(place)
        if not filled:
            return None
        (top, left, _, _), tile, target = filled.block.area, self.tile(place), moved_to or place
        down, across = target.row - place.row, target.column - place.column
        return "=" + shift(filled.block.text, tile.top - top + down, tile.left - left + across)

    def trial(self, place: Place, formula: str) -> Filled:
        """Another formula, bound as if it stood in the cell."""
        filled = self.block(place)
        block = Formulas(self.tile(place), formula[1:], filled.block.array if filled else None)
        sheet = next(sheet for sheet in self.book.sheets if sheet.name == place.sheet)
        return Filled(place.sheet, block, self._binder.bind(sheet, block))

    @cached_property
    def _binder(self) -> Binder:
        return Binder(self.book)

    def shape(self, filled: Filled) -> tuple[object, ...]:
        """A formula's functions, operators and constants, whatever cells it refers to."""
        if filled not in self._shapes:
            parts: list[object] = []
            for node in walk(filled.tree) if filled.tree else ():
                if isinstance(node, Operation):
                    parts += node.operators
                elif isinstance(node, Call):
                    parts.append(node.name)
                else:
                    parts.append(node.value if isinstance(node, Literal) else ...)
            self._shapes[filled] = tuple(parts)
        return self._shapes[filled]

    def similar(self, first: Filled, second: Filled) -> bool:
        """Whether two formulas differ by little more than one slip would explain."""
        one, other = (list(self.shape(filled)) for filled in (first, second))
        for part in list(one):
            if part in other:
                one.remove(part)
                other.remove(part)
        longest = max(len(self.shape(first)), len(self.shape(second)))
        return max(len(one), len(other)) <= (2 if longest > 4 else 1)

    def upstream(self, blocks: Iterable[Filled]) -> set[Filled]:
        return closure(blocks, lambda filled: filled.precedents)

    def downstream(self, blocks: Iterable[Filled]) -> set[Filled]:
        return closure(blocks, lambda filled: self._dependents.get(filled, ()))
