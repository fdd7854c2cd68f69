"""Single cells of a workbook, and lists of them as people write them."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from xlgmm.sheet.address import Area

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


class Move(NamedTuple):
    """From one cell to another, as from a step to the next."""

    sheets: int
    rows: int
    columns: int

    def times(self, count: int) -> "Move":
        return Move(self.sheets * count, self.rows * count, self.columns * count)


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
