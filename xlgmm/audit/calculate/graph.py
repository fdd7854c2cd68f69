"""Which pieces read which, and what kind of formula each has."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.calculate.ideal import idealised
from xlgmm.audit.calculate.world import World
from xlgmm.audit.changes import Change
from xlgmm.audit.places import Place, closure, places_in
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.formula import Call, Literal, Node, Operation, Reference, walk
from xlgmm.sheet.model import Formulas, Workbook
from xlgmm.sheet.resolution import trial
from xlgmm.sheet.schedule import Filled, Piece
from xlgmm.sheet.trees import with_references

NORMALS = frozenset({"NORM.DIST", "NORMDIST", "LOGNORM.DIST"})
STANDARD_NORMALS = frozenset({"NORM.S.DIST", "NORMSDIST", "PHI", "GAUSS"})
BELLS = NORMALS | STANDARD_NORMALS | {"EXP"}
LOGARITHMS = frozenset({"LN", "LOG", "LOG10"})
COMPARISONS = frozenset({"<", ">", "<=", ">=", "=", "<>", "MATCH", "XMATCH"})
_MOST_STEPS, _MOST_TOTALS, _MOST_STARTS = 1_000, 24, 4
_MAY_BE_BELL = re.compile(r"NORM|EXP\(|PHI\(|GAUSS\(|POWER\(|\^\s*[^\d\s]", re.IGNORECASE)


def may_have_bells(book: Workbook) -> bool:
    """From the text alone, so that other workbooks need not be calculated."""
    blocks = (block for sheet in book.sheets for block in sheet.blocks)
    texts = [block.text for block in blocks if isinstance(block, Formulas)]
    names = [
        *book.names.values(),
        *(text for sheet in book.sheets for text in sheet.names.values()),
    ]
    return any(map(_MAY_BE_BELL.search, texts + names))


class Graph:
    """A *bell* is a piece that could make a bell curve: it has a normal density or an exponential.
    A piece's `depth` is the length of the longest chain of formulas before it."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self._functions: dict[Filled, frozenset[str]] = {}
        self._link()
        parts = [self._by_step(n) if n in self.fed else [p] for n, p in enumerate(self.pieces)]
        if any(len(own) > 1 for own in parts):
            cells.number([part for own in parts for part in own])
            self._link()

    def _link(self) -> None:
        self.pieces = self.cells.pieces
        self.reads = [
            [(str(node.sheet), piece.reach(node)) for node in piece.filled.references]
            for piece in self.pieces
        ]
        owners = cache(self.cells.owners_in)
        self.needs = [set[int]().union(*(owners(*read) for read in reads)) for reads in self.reads]
        self.users: list[set[int]] = [set() for _ in self.pieces]
        self.depth = [0] * len(self.pieces)
        for number, needs in enumerate(self.needs):
            for other in needs:
                self.users[other].add(number)
            self.depth[number] = 1 + max((self.depth[other] for other in needs), default=0)
        self.bells = {n for n in range(len(self.pieces)) if not BELLS.isdisjoint(self.functions(n))}
        self.fed = self.downstream(self.bells)

    def _by_step(self, number: int) -> list[Piece]:
        """A formula that is filled along the steps becomes a piece for each of them."""
        piece = self.pieces[number]
        if piece.tiles == (1, 1) or piece.circular:
            return [piece]
        (top, left, bottom, right), (height, width) = piece.area, piece.filled.tile

        def depth(row: int, column: int) -> int:
            tile = piece._replace(area=Area.at(row, column, height, width))
            owners = (
                self.cells.owners_in(str(node.sheet), tile.reach(node))
                for node in piece.filled.references
            )
            return max((self.depth[n] for own in owners for n in own & self.fed), default=0)

        if height * width > 1 and "REDUCE" in self.functions(number):
            return piece.split(True, True)  # each runs its own number of steps
        first = depth(top, left)
        ends = (bottom - height + 1, left), (top, right - width + 1)
        ways = [
            1 < count <= _MOST_STEPS and abs(depth(*end) - first) > 1
            for count, end in zip(piece.tiles, ends, strict=True)
        ]
        if (
            not any(ways)
            and min(piece.tiles) == 1
            and max(piece.tiles) <= _MOST_TOTALS
            and piece.filled.tile == (1, 1)
        ):
            # A row of totals may add up columns that come before a mean, and some that come after.
            is_total = any(node.area.size > piece.area.size for node in piece.filled.references)
            ways = [is_total and len({depth(*cell) for cell in piece.area.cells()}) > 1] * 2
        return piece.split(*ways) if any(ways) else [piece]

    def functions(self, number: int) -> frozenset[str]:
        """Its functions and operators. A number raised to a calculated power counts as EXP."""
        filled = self.pieces[number].filled
        if filled not in self._functions:
            nodes = walk(filled.tree) if filled.tree else ()
            self._functions[filled] = frozenset(name for node in nodes for name in _names(node))
        return self._functions[filled]

    def upstream(self, numbers: Iterable[int]) -> set[int]:
        return closure(numbers, self.needs.__getitem__)

    def downstream(self, numbers: Iterable[int]) -> set[int]:
        return closure(numbers, self.users.__getitem__)

    def in_order(self, numbers: Iterable[int]) -> list[int]:
        return sorted(
            numbers, key=lambda n: (self.depth[n], self.cells.position(self.cells.corner(n)))
        )

    def places(self, number: int) -> list[Place]:
        return places_in(self.pieces[number].filled.sheet, self.pieces[number].area)

    def readers(self, ranges: Iterable[tuple[str, Area]]) -> set[int]:
        found = set[int]()
        for sheet, area in ranges:
            edges = self._edges[sheet]
            meets = (edges[:, :2] <= area[2:]).all(axis=1) & (edges[:, 2:4] >= area[:2]).all(axis=1)
            found.update(edges[meets, 4].tolist())
        return found

    def readers_of(self, places: Iterable[Place]) -> set[int]:
        return self.readers((place.sheet, place.area) for place in places)

    @cached_property
    def _edges(self) -> dict[str, Array]:
        """For each sheet, a row for each range that is read: its edges, and its reader."""
        rows: dict[str, list[tuple[int, ...]]] = {sheet: [] for sheet in self.cells.sheets}
        for number, reads in enumerate(self.reads):
            for sheet, area in reads:
                rows[sheet].append((*area, number))
        return {sheet: np.array(own, np.int64).reshape(-1, 5) for sheet, own in rows.items()}

    def owners(self, places: Iterable[Place]) -> set[int]:
        return {number for place in places if (number := self.cells.owner(place)) is not None}

    def is_link(self, number: int) -> bool:
        return isinstance(self.pieces[number].filled.tree, Reference)

    def gathers(self, number: int, many: int) -> bool:
        """Whether each formula of the piece makes a few numbers out of so many cells or more."""
        filled = self.pieces[number].filled
        sizes = [node.area.size for node in filled.references]
        cells = {(node.sheet, *node.area[:2]) for node in filled.references}
        lines = Counter((c[0], axis, c[axis]) for c in cells for axis in (1, 2))
        is_long = max(sizes, default=0) >= many or max(lines.values(), default=0) >= max(many, 6)
        return is_long and max(filled.tile) < max(many, min(max(sizes), many * 5 // 3))

    @cached_property
    def ideal_pieces(self) -> list[Piece]:
        """With no rounding, floors or rough constants in what the bells feed, or in the columns
        that serve only them."""
        made, helpers = dict[Filled, Filled](), set(self.bells)
        for number in sorted(self.upstream(self.bells) - self.fed, reverse=True):
            if self.users[number] <= helpers and self.pieces[number].area.size > _MOST_STARTS:
                helpers.add(number)
        for number in self.fed | helpers:
            if (filled := self.pieces[number].filled) not in made:
                made[filled] = self.idealised(filled)
        return [p._replace(filled=made.get(p.filled, p.filled)) for p in self.pieces]

    def idealised(self, filled: Filled) -> Filled:
        fed = self.fed

        def constant(node: Node) -> float | None:
            if isinstance(node, Reference) and node.area.size == 1:
                place = Place(str(node.sheet), *node.area[:2])
                is_constant = self.cells.owner(place) not in fed
                is_constant &= all(node.fixed) or filled.block.area.size < 10
                value = self.cells.actual.value(place) if is_constant else None
            else:
                value = node.value if isinstance(node, Literal) else None
            return value if type(value) is float else None

        def is_fed(node: Node) -> bool:
            return any(
                not fed.isdisjoint(self.cells.owners_in(str(part.sheet), part.area))
                if isinstance(part, Reference)
                else not BELLS.isdisjoint(_names(part))
                for part in walk(node)
            )

        tree = filled.tree and idealised(filled.tree, constant, is_fed)
        return filled if tree is filled.tree else replace(filled, tree=tree)

    @cached_property
    def ideal(self) -> World:
        """Today's data under those formulas."""
        pairs = enumerate(zip(self.pieces, self.ideal_pieces, strict=True))
        changed = [number for number, (one, other) in pairs if one.filled is not other.filled]
        if not changed:
            return self.cells.actual
        return self.cells.actual.holding({}).calculate(self.to_calculate(self.downstream(changed)))

    def pieces_for(self, change: Change) -> list[Piece]:
        """What would be calculated in its cells: nothing, if the formula cannot be."""
        cells, block, owner = self.cells, change.block, self.cells.owner(change.corner)
        if not isinstance(block, Formulas) or "#REF!" in block.text:
            return []
        old = None if owner is None else self.pieces[owner].filled
        sheet = cells.binder.sheet(cells.real(change.corner).sheet)
        made = trial(
            cells.binder, cells.values.stores, sheet, block, narrow=not old or bool(old.steering)
        )
        made = [
            self._in_pass(one, change.sheet, old) for one in made if one.tree and not one.is_pending
        ]
        pieces = [Piece(self.idealised(one), one.block.area) for one in made]
        return (
            pieces if all(cells.actual.bits(one).shape == one.area.shape for one in pieces) else []
        )

    def _in_pass(self, new: Filled, sheet: str, old: Filled | None) -> Filled:
        """In an iteration, a new formula reads the passes that the old one read, or its own."""
        passes = self.cells.values.passes
        if not (passes and new.tree):
            return new
        before = {node.area: node.sheet for node in (old.references if old else ())}

        def redirected(node: Reference) -> Reference:
            is_own = passes.get(sheet) == node.sheet and self.cells.owners_in(sheet, node.area)
            return replace(node, sheet=before.get(node.area, sheet if is_own else node.sheet))

        return Filled(sheet, new.block, with_references(new.tree, redirected))

    def to_calculate(self, numbers: Iterable[int]) -> list[Piece]:
        return [self.ideal_pieces[number] for number in sorted(numbers)]


def _names(node: Node) -> Iterator[str]:
    if isinstance(node, Call | Operation):
        names = [node.name] if isinstance(node, Call) else node.operators
        yield from names
        if names[0] in ("^", "POWER") and len(node.arguments) > 1:
            base, exponent = node.arguments[:2]
            if isinstance(base, Literal | Reference) and isinstance(exponent, Call | Operation):
                yield "EXP"
