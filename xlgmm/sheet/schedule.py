"""The order of calculation, in pieces as large as the dependencies allow."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from xlgmm.sheet import trees
from xlgmm.sheet.address import Area
from xlgmm.sheet.formula import Node, Reference, token_edges
from xlgmm.sheet.graph import DependencyGraph, no_owners
from xlgmm.sheet.model import Formulas, Grid
from xlgmm.sheet.references import shift
from xlgmm.sheet.store import Store

_SHORT = 2  # tiles


@dataclass(eq=False)
class Filled:
    """A block of formulas with its bound tree, or with the reason why it has none.

    `references` are those that the tree reads, or without a tree those that the text names.
    `steering` are the cells whose values decided where its calculated references point.
    It `is_pending` while it has calculated references that are not yet plain ones.
    It `is_copy` if it only brings cells, blanks included, into a pass of an iteration.
    """

    sheet: str
    block: Formulas
    tree: Node | None
    problem: str | None = None
    references: list[Reference] = field(default_factory=list)
    steering: list[Reference] = field(default_factory=list)
    is_copy: bool = False
    is_pending: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        if self.tree:
            self.references, self.is_pending = trees.survey(self.tree)

    @property
    def tile(self) -> tuple[int, int]:
        return self.block.array or (1, 1)

    @property
    def awaited(self) -> list[Reference]:
        return self.steering if self.is_pending else self.references + self.steering

    def part(self, area: Area) -> "Filled":
        """Some of its tiles as a block of their own."""
        old = self.block
        if area == old.area:
            return self
        offset = area.top - old.area.top, area.left - old.area.left
        text = shift(old.text, *offset)
        block = replace(old, area=area, text=text, stored=Piece(self, area).stored)
        tree = self.tree and trees.with_references(self.tree, lambda r: trees.filled_to(r, *offset))
        if tree and text != old.text:
            edges = dict(zip(token_edges(old.text), token_edges(text), strict=False))
            tree = trees.with_positions(tree, edges)
        references, steering = (
            [trees.filled_to(one, *offset) for one in some]
            for some in (self.references, self.steering)
        )
        return Filled(self.sheet, block, tree, self.problem, references, steering=steering)


class Piece(NamedTuple):
    """Whole tiles of one block, none of which depends on another unless it is `circular`."""

    filled: Filled
    area: Area
    circular: bool = False

    @property
    def place(self) -> tuple[str, Area]:
        return self.filled.sheet, self.area

    @property
    def tiles(self) -> tuple[int, int]:
        (height, width), (rows, columns) = self.filled.tile, self.area.shape
        return rows // height, columns // width

    @property
    def stored(self) -> Grid | None:
        """The results that the file kept for these cells."""
        block, (height, width) = self.filled.block, self.area.shape
        if block.stored is None:
            return None
        top, left = self.area.top - block.area.top, self.area.left - block.area.left
        return block.stored[top : top + height, left : left + width]

    def reach(self, reference: Reference) -> Area:
        """Every cell that the reference touches from somewhere in the piece."""
        origin, (height, width) = self.filled.block.area, self.filled.tile
        top, left, bottom, right = self.area
        first = reference.moved(top - origin.top, left - origin.left)
        if bottom - top < height and right - left < width:
            return first
        last = reference.moved(bottom - height + 1 - origin.top, right - width + 1 - origin.left)
        return Area(*map(min, first[:2], last[:2]), *map(max, first[2:], last[2:]))

    def awaited(self) -> list[tuple[str, Area]]:
        """The places that must be calculated first."""
        return [(str(one.sheet), self.reach(one)) for one in self.filled.awaited]

    def split(self, by_rows: bool, by_columns: bool) -> list["Piece"]:
        height = self.filled.tile[0] if by_rows else self.area.shape[0]
        width = self.filled.tile[1] if by_columns else self.area.shape[1]
        return [
            Piece(self.filled, Area.at(row, column, height, width))
            for row in range(self.area.top, self.area.bottom + 1, height)
            for column in range(self.area.left, self.area.right + 1, width)
        ]

    def halves(self) -> list["Piece"]:
        (top, left, bottom, right), (down, across) = self.area, self.tiles
        row, column = (
            top + down // 2 * self.filled.tile[0],
            left + across // 2 * self.filled.tile[1],
        )
        areas = [Area(top, left, row - 1, right), Area(row, left, bottom, right)]
        if across > down:
            areas = [Area(top, left, bottom, column - 1), Area(top, column, bottom, right)]
        return [Piece(self.filled, area) for area in areas]


def whole(filled: Filled) -> Piece:
    return Piece(filled, filled.block.area)


def schedule(blocks: list[Filled], stores: dict[str, Store]) -> list[Piece]:
    owners = no_owners(stores)

    def groups(pieces: list[Piece], in_loop: bool) -> list[tuple[list[Piece], bool]]:
        with DependencyGraph(owners, [piece.place for piece in pieces]) as graph:
            for number, piece in enumerate(pieces):
                if in_loop and not piece.filled.tree:  # what is refused reads nothing
                    continue
                needed = {node for place in piece.awaited() for node in graph.within(*place)}
                graph.needs[number] = sorted(needed)
        return [([pieces[n] for n in group], looped) for group, looped in graph.groups()]

    def untangled(loop: list[Piece]) -> list[Piece]:
        rows = sum(piece.area.shape[0] for piece in loop)
        by_rows = rows <= sum(piece.area.shape[1] for piece in loop)
        ways = [(by_rows, not by_rows), (not by_rows, by_rows), (True, True)]
        # A long column is often in the loop only because a short block both feeds and reads it.
        short = [piece for piece in loop if piece.area.shape[0] <= _SHORT * piece.filled.tile[0]]
        can_help = any(piece.area.shape[0] > piece.filled.tile[0] for piece in short)
        tries = [(short, ways[2])] * can_help + [(loop, way) for way in ways]
        for split, way in tries:
            kept = set(loop).difference(split)
            pieces = [p for one in loop for p in ([one] if one in kept else one.split(*way))]
            parts = groups(pieces, in_loop=True)
            if not any(looped for _, looped in parts):
                break
        return [Piece(*part[:2], looped) for group, looped in parts for part in group]

    found = groups([whole(filled) for filled in blocks], in_loop=False)
    return [piece for group, looped in found for piece in (untangled(group) if looped else group)]
