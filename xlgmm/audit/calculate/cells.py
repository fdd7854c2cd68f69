"""A calculated workbook, looked at cell by cell."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.places import Move, Place
from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS, Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.calculator import calculate
from xlgmm.sheet.model import Formulas, Workbook
from xlgmm.sheet.references import shift
from xlgmm.sheet.schedule import Piece

_LABEL_REACH = 4  # cells to the left
_HEADER_REACH = 400  # rows above


class Cells:
    """A *piece* is a rectangle of one formula that is worked out at once. Pieces are known by
    their numbers, which follow the order of calculation. `actual` has today's values."""

    def __init__(self, book: Workbook, deadline: float | None = None) -> None:
        self.book, self.deadline = book, deadline
        self.values = calculate(book, strict=False, deadline=deadline)
        self.actual, self.sheets = World(self.values.stores, deadline), list(self.values.stores)
        self.owners = {name: self.grid(name, -1) for name in self.sheets}
        self.binder, self.pieces = self.values.binder, list[Piece]()
        self.number(self.values.order)

    def number(self, pieces: list[Piece]) -> None:
        """Take these as the pieces."""
        self.pieces = pieces
        for number, piece in enumerate(pieces):
            self.owners[piece.filled.sheet][self.actual.window(*piece.place)] = number

    def grid(self, sheet: str, fill: int) -> Array:
        """Whole numbers laid out like the sheet's values."""
        return np.full(self.actual.stores[sheet].bits.shape, fill, np.int32, order="F")

    def owner(self, place: Place) -> int | None:
        number = self.owners[place.sheet].item(self.actual.index(place))
        return number if number >= 0 else None

    def owners_in(self, sheet: str, area: Area) -> set[int]:
        found = self.owners[sheet][self.actual.window(sheet, area)]
        numbers = found.ravel().tolist() if found.size < 64 else np.unique(found).tolist()
        return set(numbers) - {-1}

    def corner(self, number: int) -> Place:
        piece = self.pieces[number]
        return Place(piece.filled.sheet, *piece.area[:2])

    def real(self, place: Place) -> Place:
        """Each pass of an iterative calculation has sheets of its own."""
        return place._replace(sheet=self.values.passes.get(place.sheet, place.sheet))

    def block(self, place: Place) -> Formulas | None:
        number = self.owner(place)
        return None if number is None else self.pieces[number].filled.block

    def tile(self, place: Place) -> Area:
        """The cells that share one formula with this cell: itself, unless it is in an array."""
        if not (block := self.block(place)) or not block.array:
            return place.area
        (top, left, _, _), (height, width) = block.area, block.array
        down, across = (place.row - top) % height, (place.column - left) % width
        return Area.at(place.row - down, place.column - across, height, width)

    def formula(self, place: Place, copied_to: Place | None = None) -> str | None:
        """Without its equals sign: the cell's formula, or what it would be if copied elsewhere."""
        if not (block := self.block(place)):
            return None
        tile, target = self.tile(place), copied_to or place
        down = tile.top - block.area.top + target.row - place.row
        return shift(block.text, down, tile.left - block.area.left + target.column - place.column)

    def position(self, place: Place) -> tuple[int, int, int]:
        return self.sheets.index(place.sheet), place.row, place.column

    def move(self, start: Place, end: Place) -> Move:
        return Move(*(b - a for a, b in zip(self.position(start), self.position(end), strict=True)))

    def moved(self, place: Place, move: Move) -> Place | None:
        sheet, row, column = (a + b for a, b in zip(self.position(place), move, strict=True))
        is_inside = 0 <= sheet < len(self.sheets) and 0 <= row < MAX_ROWS
        return (
            Place(self.sheets[sheet], row, column)
            if is_inside and 0 <= column < MAX_COLUMNS
            else None
        )

    def label(self, place: Place) -> str:
        """The nearest text to the left of a cell, or else its column's header."""
        return next(self._labels(place), "")

    def _labels(self, place: Place) -> Iterator[str]:
        sheet, row, column = place
        lefts = range(column - 1, max(column - _LABEL_REACH, 0) - 1, -1)
        aboves = range(row - 1, max(row - _HEADER_REACH, 0) - 1, -1)
        if isinstance(text := self.actual.value(Place(sheet, row, column - 1)), str):
            yield text
        for way in (
            [Place(sheet, up, column) for up in aboves],
            [Place(sheet, row, c) for c in lefts],
        ):
            for other in way:
                value = self.actual.value(other)
                if isinstance(value, str) and self.owner(other) is None:
                    yield value
                if value is None and other.column == column:
                    break
