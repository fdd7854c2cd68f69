"""References that moved when a formula was filled along the points, and should not have."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from xlgmm.audit.cells import Cells, Place
from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.formula import Reference
from xlgmm.sheet.schedule import Filled, Piece


class Slide(NamedTuple):
    """A reference that a fill dragged along the points when it should have stood still, or one
    that runs `ahead` of the point whose cell it is in."""

    filled: Filled
    reference: Reference
    axis: int
    ahead: int = 0


def points_ahead(cells: Cells, points: Mapping[str, Array], node: Reference, axis: int) -> int:
    """How far a reference runs ahead of its own point. `points` gives each cell's, by sheet."""
    areas = (node.moved(step * (1 - axis), step * axis) for step in (2, 3))
    spots = [cells.index(Place(str(node.sheet), *area[:2])) for area in areas]
    third, fourth = (points[str(node.sheet)].item(spot) for spot in spots)
    return third - 2 if 0 <= third == fourth - 1 and third < 6 else 0


def has_slid(cells: Cells, filled: Filled, node: Reference, axis: int) -> bool:
    """Not if it runs beside the block or down one list, where each point has its own value."""
    sheet, reach = str(node.sheet), Piece(filled, filled.block.area).reach(node)
    if cells.value(Place(sheet, *reach[:2])) is None:
        return False
    store = cells.stores[sheet]
    is_one_list = np.ptp(store.read(reach, cells.owners[sheet]), axis=axis).max() == 0
    is_beside = reach[axis] == filled.block.area[axis]
    return not (is_beside or (is_one_list and not arrays.is_empty(store.read(reach)).any()))
