"""Use the regularity of a sheet: what one step or one point has, the next has in the same place."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from xlgmm.audit.cells import Place
from xlgmm.audit.decompile import Decompiled
from xlgmm.audit.program import CELL, Node
from xlgmm.audit.quantities import Quantity

Layout = dict[Quantity, list[Node]]
Move = tuple[str, str, int, int]


def move_between(first: Place, second: Place) -> Move:
    return first.sheet, second.sheet, second.row - first.row, second.column - first.column


def moved(place: Place, move: Move) -> Place | None:
    target = Place(move[1], place.row + move[2], place.column + move[3])
    return target if place.sheet == move[0] and min(target[1:]) >= 0 else None


def originals(layout: Layout) -> Iterator[tuple[Quantity, Node]]:
    return ((key, node) for key, nodes in layout.items() for node in nodes if not node.is_copy)


def common_move(model: Layout, layout: Layout) -> Move | None:
    """The shift that takes most of one step's cells to the other's."""
    votes = Counter(
        move_between(node.places[0], other.places[0])
        for key, node in originals(model)
        for other in layout.get(key, ())[:3]
    )
    return votes.most_common(1)[0][0] if votes else None


def counterparts(model: Layout, layout: Layout) -> dict[Place, Quantity]:
    """Where the model's quantities should lie, if the layout is the model's, shifted."""
    move = common_move(model, layout)
    targets = ((moved(node.places[0], move), key) for key, node in originals(model) if move)
    return {place: key for place, key in targets if place}


def holes(lifted: Decompiled, lane: Node) -> list[tuple[Place, int]]:
    """The cells in line with a lane that do something else, each with its point."""
    n, points = lifted.table.n, np.array(lifted.points[lane])
    is_whole = len(set(lifted.points[lane])) == n
    is_one_block = is_whole and lane.filled and lane.filled.block.area.size >= n
    if is_one_block or lane.op != CELL or 2 * len(points) < n or len(points) < 2:
        return []
    at = np.array([place[1:] for place in lane.places])
    data = np.array([place[1:] for place in lifted.columns[0].places])
    order = np.argsort(points)
    strides = np.diff(at[order], axis=0) // np.maximum(np.diff(points[order]), 1)[:, None]
    for pattern in (data, np.arange(n)[:, None] * np.median(strides, axis=0).astype(int)):
        offset = np.median(at - pattern[points], axis=0).astype(int)
        in_line = (at == pattern[points] + offset).all(axis=1)
        if in_line.mean() > 0.7:
            absent = np.setdiff1d(np.arange(n), points[in_line])
            found = (pattern[absent] + offset).tolist()
            return [
                (Place(lane.places[0].sheet, *spot), point)
                for spot, point in zip(found, absent.tolist(), strict=True)
                if min(spot) >= 0 and lifted.algebra.needed >> point & 1
                if not is_whole or lifted.cells.block(Place(lane.places[0].sheet, *spot))
            ]
    return []
