"""Which pieces read which, and what kind of formula each has."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.calculate.ideal import idealised
from xlgmm.audit.calculate.world import World
from xlgmm.audit.places import Place, closure, places_in
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.formula import Call, Literal, Node, Operation, Reference, walk
from xlgmm.sheet.model import Formulas, Workbook
from xlgmm.sheet.schedule import Filled, Piece

NORMALS = frozenset({"NORM.DIST", "NORMDIST", "LOGNORM.DIST"})
STANDARD_NORMALS = frozenset({"NORM.S.DIST", "NORMSDIST", "PHI", "GAUSS"})
BELLS = NORMALS | STANDARD_NORMALS | {"EXP"}
LOGARITHMS = frozenset({"LN", "LOG", "LOG10"})
COMPARISONS = frozenset({"<", ">", "<=", ">=", "=", "<>", "MATCH", "XMATCH"})
_MAY_BE_BELL = re.compile(r"NORM|EXP\(|PHI\(|GAUSS\(|POWER\(|\^\s*[^\d\s]", re.IGNORECASE)


def may_have_bells(book: Workbook) -> bool:
    """From the text alone, so that other workbooks need not be calculated."""
    blocks = (block for sheet in book.sheets for block in sheet.blocks)
    texts = [block.text for block in blocks if isinstance(block, Formulas)]
    names = [text for owner in (book, *book.sheets) for text in owner.names.values()]
    return any(map(_MAY_BE_BELL.search, texts + names))


class Graph:
    """A *bell* is a piece that could make a bell curve: it has a normal density or an exponential.
    A piece's `depth` is the length of the longest chain of formulas before it."""

    def __init__(self, cells: Cells) -> None:
        self.cells, self.pieces = cells, cells.pieces
        self.reads = [
            [(str(node.sheet), piece.reach(node)) for node in piece.filled.references]
            for piece in self.pieces
        ]
        known: dict[tuple[str, Area], set[int]] = {}
        self.needs: list[set[int]] = []
        self.users: list[set[int]] = [set() for _ in self.pieces]
        self.depth = [0] * len(self.pieces)
        for number, reads in enumerate(self.reads):
            for read in reads:
                if read not in known:
                    known[read] = cells.owners_in(*read)
            self.needs.append(set().union(*map(known.__getitem__, reads)))
            for other in self.needs[-1]:
                self.users[other].add(number)
            self.depth[number] = 1 + max((self.depth[n] for n in self.needs[-1]), default=0)
        self._functions: dict[Filled, frozenset[str]] = {}
        self.bells = {n for n in range(len(self.pieces)) if not BELLS.isdisjoint(self.functions(n))}

    @cached_property
    def fed(self) -> set[int]:
        return self.downstream(self.bells)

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
        is_long = max(sizes, default=0) >= many or len(sizes) >= max(many, 8)
        return is_long and max(filled.tile) < max(many, min(max(sizes), many * 5 // 3))

    @cached_property
    def ideal_pieces(self) -> list[Piece]:
        """With no rounding, floors or rough constants in what the bells feed."""
        made = dict[Filled, Filled]()
        for number in self.fed:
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
        return filled if tree is filled.tree else Filled(filled.sheet, filled.block, tree)

    @cached_property
    def ideal(self) -> World:
        """Today's data under those formulas."""
        pairs = enumerate(zip(self.pieces, self.ideal_pieces, strict=True))
        changed = [number for number, (one, other) in pairs if one.filled is not other.filled]
        if not changed:
            return self.cells.actual
        return self.cells.actual.holding({}).calculate(self.to_calculate(self.downstream(changed)))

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
