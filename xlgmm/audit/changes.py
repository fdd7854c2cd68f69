"""Other formulas or numbers in some cells, and the workbook that results."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xlgmm.audit.places import Place, places_in
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import Block, Constants, Formulas, Workbook
from xlgmm.sheet.references import shift


class Change(NamedTuple):
    """A number, or the top-left cell's formula, to be filled over the area."""

    sheet: str
    area: Area
    content: str | float
    array: tuple[int, int] | None = None

    @property
    def corner(self) -> Place:
        return Place(self.sheet, *self.area[:2])

    @property
    def places(self) -> list[Place]:
        return places_in(self.sheet, self.area)

    @property
    def block(self) -> Block:
        if isinstance(self.content, str):
            return Formulas(self.area, self.content, self.array)
        return Constants(self.area, np.full(self.area.shape, self.content))


def changed(book: Workbook, changes: Iterable[Change]) -> Workbook:
    blocks = {sheet.name: sheet.blocks for sheet in book.sheets}
    for change in changes:
        new, kept = change.block, list[Block]()
        for block in blocks[change.sheet]:
            if not (common := block.area.overlap(change.area)):
                kept.append(block)
                continue
            kept += (part_of(block, area) for area in _around(common, block.area))
            if isinstance(new, Formulas) and (old := _values(part_of(block, common))) is not None:
                # Iterative calculation goes on from what the cells held.
                new.stored = np.empty(new.area.shape, object) if new.stored is None else new.stored
                new.stored[_window(common, new.area)] = old
        blocks[change.sheet] = [*kept, new]
    return replace(
        book, sheets=[replace(sheet, blocks=blocks[sheet.name]) for sheet in book.sheets]
    )


def part_of(block: Block, area: Area) -> Block:
    values = None if (whole := _values(block)) is None else whole[_window(area, block.area)]
    if isinstance(block, Constants):
        return replace(block, area=area, values=block.values[_window(area, block.area)])
    text = shift(block.text, area.top - block.area.top, area.left - block.area.left)
    return replace(block, area=area, text=text, stored=values)


def _values(block: Block) -> np.ndarray | None:
    return block.values if isinstance(block, Constants) else block.stored


def _window(inner: Area, outer: Area) -> tuple[slice, slice]:
    top, left = inner.top - outer.top, inner.left - outer.left
    return slice(top, top + inner.shape[0]), slice(left, left + inner.shape[1])


def _around(hole: Area, area: Area) -> Iterator[Area]:
    sides = (
        area._replace(bottom=hole.top - 1),
        area._replace(top=hole.bottom + 1),
        hole._replace(left=area.left, right=hole.left - 1),
        hole._replace(left=hole.right + 1, right=area.right),
    )
    return (side for side in sides if min(side.shape) > 0)
