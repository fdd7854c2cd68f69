"""A *suspect* is a rectangle of one formula, or a typed cell, that a correction may replace."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

from xlgmm.audit.calculate.graph import BELLS
from xlgmm.audit.changes import Change
from xlgmm.audit.explain.references import References
from xlgmm.audit.formulas import Range, Token, replaced, slots
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.roles import Quantity, Role
from xlgmm.audit.trace import Trace
from xlgmm.sheet.address import Area
from xlgmm.sheet.formula import Call, FormulaError, Node, Span, parse, walk

_MOST_SPELLINGS = 64


@dataclass(frozen=True, eq=False)
class Suspect:
    """`pieces` are those in it that are under suspicion; a typed cell has none, and no `text`."""

    trace: Trace
    references: References
    corner: Place
    area: Area
    pieces: tuple[int, ...]
    step: int

    @classmethod
    def of_piece(cls, trace: Trace, references: References, number: int, step: int) -> "Suspect":
        corner, area = trace.cells.corner(number), trace.graph.pieces[number].area
        return cls(trace, references, corner, area, (number,), step)

    @cached_property
    def text(self) -> str:
        return self.trace.cells.formula(self.corner) or ""

    @cached_property
    def tree(self) -> Node | None:
        try:
            return parse(self.text)
        except FormulaError:
            return None

    @cached_property
    def nodes(self) -> list[Node]:
        return list(walk(self.tree)) if self.tree else []

    @property
    def home(self) -> str:
        return self.trace.cells.real(self.corner).sheet

    @property
    def array(self) -> tuple[int, int] | None:
        block = self.trace.cells.block(self.corner)
        return block.array if block else None

    def change(self, text: str) -> Change:
        return Change(self.corner.sheet, self.area, text, self.array)

    def read(self, token: Token) -> Range | None:
        return self.references.read(token.text, self.home)

    def role_of(self, token: Token) -> Role | None:
        """That of the first cell that the token names."""
        found = self.read(token)
        return self.trace.role_at(found.corner) if found else None

    @cached_property
    def roles(self) -> list[tuple[Token, Role]]:
        return [(token, role) for token in slots(self.text) if (role := self.role_of(token))]

    def fixed(self, sheet: str, area: Area) -> str:
        """A reference to those cells that stays as it is when the formula is filled."""
        real = self.trace.cells.values.passes.get(sheet, sheet)
        return self.references.spell(Range(real, area, (True,) * 4), self.home)

    @property
    def number_of_points(self) -> str:
        """A formula for it."""
        table = self.trace.table
        sheet, area = (table.counts or table.columns[0]).ranges[0]
        return f"{'SUM' if table.counts else 'COUNT'}({self.fixed(sheet, area)})"

    def spellings(self, sheet: str, area: Area) -> Iterator[str]:
        """A reference to those cells, with each choice of dollar signs that makes a difference."""
        tile = self.array or (1, 1)
        choices = [
            (True, False) if own > one else (False,)
            for own, one in zip(self.area.shape, tile, strict=True)
        ]
        sheet = self.trace.cells.values.passes.get(sheet, sheet)
        if "$" not in (named := self.fixed(sheet, area)):
            yield named
        usual = Counter(own.anchors[:2] for token in slots(self.text) if (own := self.read(token)))
        for rows, columns in sorted(
            product(*choices), key=lambda signs: -usual[signs[0], signs[1]]
        ):
            yield self.references.spell(Range(sheet, area, (rows, columns) * 2), self.home)

    def redirected(self, old: Range, place: Place) -> str:
        """A reference of the same size and dollar signs, that begins there."""
        moved = old.moved(place.row - old.area.top, place.column - old.area.left)
        return self.references.spell(
            moved._replace(sheet=self.trace.cells.real(place).sheet), self.home
        )

    def with_tokens(self, new: dict[Token, str]) -> str:
        return replaced(self.text, [(token.span, text) for token, text in new.items()])

    def with_each_bell(self, cells_of: Callable[[int], list[Place]], form: str) -> Iterator[str]:
        """Each density in the formula, and then those of each cluster alone, joined as `form` says
        with its own cluster's cell."""
        sites = [(t.span, r.cluster) for t, r in self.roles if r.quantity is Quantity.DENSITY]
        for node in self.nodes:
            if isinstance(node, Call) and node.name in BELLS:
                inside = (r for t, r in self.roles if node.span[0] <= t.span[0] < node.span[1])
                sites += [(node.span, own.cluster) for own in inside if own.cluster is not None][:1]
        clusters = dict.fromkeys(cluster for _, cluster in sites)
        yield from self._joined(sites, cells_of, form)
        for cluster in clusters if len(clusters) > 1 else ():
            yield from self._joined([one for one in sites if one[1] == cluster], cells_of, form)

    def _joined(
        self,
        sites: list[tuple[Span, int | None]],
        cells_of: Callable[[int], list[Place]],
        form: str,
    ) -> Iterator[str]:
        cells = [cells_of(cluster or 0)[:1] for _, cluster in sites]
        others = (cells_of(0) or cells_of(1))[:1] if self.trace.k == 2 else []
        forms = ["{}" if own else "(1-{})" for own in cells]  # one weight may be 1 less the other
        if not (all(cells) or others):
            return
        spellings = [
            list(self.spellings(one.sheet, one.area)) for own in cells for one in own or others
        ]
        # One cell may move with the fill, and the others stay.
        for choice in islice(product(*(range(len(own)) for own in spellings)), _MOST_SPELLINGS):
            texts = (
                shape.format(own[at])
                for shape, own, at in zip(forms, spellings, choice, strict=True)
            )
            yield replaced(
                self.text,
                [
                    (span, form.format(self.text[slice(*span)], text))
                    for (span, _), text in zip(sites, texts, strict=True)
                ],
            )

    def cells_with(self, role: Role) -> list[Place]:
        """The nearest first."""
        own = self.trace.holders.get(role) or self.trace.start.get(role, [])
        if (place := self.trace.laid_out.get(role)) and place not in own:
            return [place]
        return sorted(own, key=self.distance_to)

    def distance_to(self, place: Place) -> tuple[bool, int]:
        gap = abs(place.row - self.corner.row) + abs(place.column - self.corner.column)
        return place.sheet != self.corner.sheet, gap
