"""The order of calculation, in pieces as large as the dependencies allow."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from xlgmm.sheet.address import Area
from xlgmm.sheet.formula import Call, Node, Operation, Reference
from xlgmm.sheet.model import Formulas
from xlgmm.sheet.store import Store

_SHORT = 2  # tiles
POSITIONAL = frozenset({"ROW", "COLUMN", "ROWS", "COLUMNS"})


@dataclass(eq=False)
class Filled:
    """A block of formulas with its bound tree, or with the reason why it has none."""

    sheet: str
    block: Formulas
    tree: Node | None
    problem: str | None = None
    references: list[Reference] = field(default_factory=list)
    precedents: set["Filled"] = field(default_factory=set, repr=False)

    def __post_init__(self) -> None:
        stack = [self.tree]
        while stack:
            node = stack.pop()
            if isinstance(node, Reference):
                self.references.append(node)
            elif isinstance(node, Operation | Call):
                # ROW(A1) asks where a cell is, and does not wait for its value.
                placed = isinstance(node, Call) and node.name in POSITIONAL
                for argument in reversed(node.arguments):
                    if not (placed and isinstance(argument, Reference)):
                        stack.append(argument)
        distinct = {(node.sheet, node.area, node.fixed): node for node in self.references}
        self.references = list(distinct.values())

    @property
    def tile(self) -> tuple[int, int]:
        return self.block.array or (1, 1)


class Piece(NamedTuple):
    """Whole tiles of one block, none of which depends on another unless it is `circular`."""

    filled: Filled
    area: Area
    circular: bool = False

    def reach(self, reference: Reference) -> Area:
        """Every cell that the reference touches from somewhere in the piece."""
        origin, (height, width) = self.filled.block.area, self.filled.tile
        top, left, bottom, right = self.area
        first = reference.moved(top - origin.top, left - origin.left)
        if bottom - top < height and right - left < width:
            return first
        last = reference.moved(bottom - height + 1 - origin.top, right - width + 1 - origin.left)
        return Area(*map(min, first[:2], last[:2]), *map(max, first[2:], last[2:]))

    def split(self, by_rows: bool, by_columns: bool) -> list["Piece"]:
        height = self.filled.tile[0] if by_rows else self.area.shape[0]
        width = self.filled.tile[1] if by_columns else self.area.shape[1]
        return [
            Piece(self.filled, Area.at(row, column, height, width))
            for row in range(self.area.top, self.area.bottom + 1, height)
            for column in range(self.area.left, self.area.right + 1, width)
        ]


def schedule(blocks: list[Filled], stores: dict[str, Store]) -> list[Piece]:
    owners = {name: np.full(store.bits.shape, -1, np.int32) for name, store in stores.items()}

    def groups(pieces: list[Piece]) -> list[tuple[list[Piece], bool]]:
        """Pieces that depend on each other, precedents first, and whether they form a loop."""
        windows = [stores[piece.filled.sheet].window(piece.area) for piece in pieces]
        for number, piece in enumerate(pieces):
            owners[piece.filled.sheet][windows[number]] = number
        known: dict[tuple[str, Area], list[int]] = {}
        needs = []
        for piece in pieces:
            needed: set[int] = set()
            for reference in piece.filled.references:
                sheet, area = key = str(reference.sheet), piece.reach(reference)
                if key not in known:
                    known[key] = list(
                        set(owners[sheet][stores[sheet].window(area)].ravel().tolist())
                    )
                needed.update(known[key])
            needs.append(sorted(needed - {-1}))
            piece.filled.precedents.update(pieces[number].filled for number in needs[-1])
        for piece, window in zip(pieces, windows, strict=True):
            owners[piece.filled.sheet][window] = -1
        return [
            ([pieces[number] for number in group], len(group) > 1 or group[0] in needs[group[0]])
            for group in _strong_components(needs)
        ]

    def untangled(loop: list[Piece]) -> list[Piece]:
        rows = sum(piece.area.shape[0] for piece in loop)
        by_rows = rows <= sum(piece.area.shape[1] for piece in loop)
        ways = [(by_rows, not by_rows), (not by_rows, by_rows), (True, True)]
        # A long column is often in the loop only because a short block both feeds and reads it.
        short = [piece for piece in loop if piece.area.shape[0] <= _SHORT * piece.filled.tile[0]]
        can_help = any(piece.area.shape[0] > piece.filled.tile[0] for piece in short)
        tries = [(short, ways[2])] * can_help + [(loop, way) for way in ways]
        for split, way in tries:
            whole = set(loop).difference(split)
            parts = groups(
                [p for one in loop for p in ([one] if one in whole else one.split(*way))]
            )
            if not any(looped for _, looped in parts):
                break
        return [part._replace(circular=looped) for group, looped in parts for part in group]

    whole = groups([Piece(filled, filled.block.area) for filled in blocks])
    return [piece for group, looped in whole for piece in (untangled(group) if looped else group)]


def _strong_components(needs: list[list[int]]) -> Iterator[list[int]]:
    """Tarjan's algorithm without recursion. SciPy's would cost more to import than this to run."""
    finished = len(needs)
    entered, lowest, clock = [-1] * finished, [0] * finished, count()
    waiting: list[int] = []
    for root in range(finished):
        path = [(root, iter(needs[root]), len(waiting))] if entered[root] < 0 else []
        while path:
            node, rest, height = path[-1]
            if entered[node] < 0:
                entered[node] = lowest[node] = next(clock)
                waiting.append(node)
            for other in rest:
                if entered[other] < 0:
                    path.append((other, iter(needs[other]), len(waiting)))
                    break
                lowest[node] = min(lowest[node], lowest[other])
            else:
                path.pop()
                if lowest[node] < entered[node]:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[node])
                    continue
                group = waiting[height:]
                del waiting[height:]
                for member in group:
                    lowest[member] = finished
                yield group
