"""What some cells are made from, followed cell by cell where a whole piece is too coarse."""

from collections.abc import Callable, Iterable

import numpy as np

from xlgmm.audit.calculate.graph import Graph
from xlgmm.audit.places import Place, closure
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array


def ancestry(
    graph: Graph,
    places: Iterable[Place],
    is_divisible: Callable[[int], bool],
    needs: Callable[[int], set[int]],
) -> dict[int, Array | None]:
    """For each piece, which of its cells lead to those places; None if all do. `needs` gives the
    pieces to follow from each."""
    masks, whole = dict[int, Array](), set[int]()
    stack: list[tuple[str, Area, int | None]] = [(p.sheet, p.area, None) for p in places]
    seen = set(stack)
    while stack:
        sheet, area, reader = stack.pop()
        owners = graph.cells.owners_in(sheet, area)
        for number in owners if reader is None else owners & needs(reader):
            piece = graph.pieces[number]
            if piece.filled.block.array or not is_divisible(number):
                whole.add(number)
            elif part := piece.area.overlap(area):
                mask = masks.setdefault(number, np.zeros(piece.area.shape, bool))
                top, left = part.top - piece.area.top, part.left - piece.area.left
                mask[top : top + part.shape[0], left : left + part.shape[1]] = True
                own = piece._replace(area=part)
                chooser = None if needs(number) == graph.needs[number] else number
                reads = {
                    (str(node.sheet), own.reach(node), chooser) for node in piece.filled.references
                }
                stack += reads - seen
                seen |= reads
    return {**masks, **dict.fromkeys(closure(whole, needs))}
