"""An empty cell, read as 0."""

from collections.abc import Iterator

from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.references import References
from xlgmm.audit.formulas import slots
from xlgmm.audit.trace import Trace


class EmptyReference(Rule):
    kind, rank = "empty-reference", 6
    message = "An empty cell is read as 0 where a number belongs."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        """A bell that reads no data can pass for an odd start."""
        graph, references = trace.graph, References(trace.cells.book)
        before = graph.upstream(trace.firsts([1]) or trace.run.opening)
        for number in graph.in_order(
            n
            for n in (before & graph.bells) - trace.run.flow.bells
            if "IF" not in graph.functions(n)
        ):
            place, area = trace.cells.corner(number), graph.pieces[number].area
            text, data = trace.cells.formula(place) or "", trace.table.columns[0].line
            for token in slots(text) if max(area.shape) == trace.table.n else ():
                own = references.read(token.text, place.sheet)
                if own and trace.cells.actual.value(own.corner) is None:
                    new = references.spell(
                        own._replace(sheet=data.places[0].sheet, area=data.places[0].area),
                        place.sheet,
                    )
                    change = Change(place.sheet, area, text.replace(token.text, new))
                    yield Claim(self, change.places, changes=[change], step=1)
                    break

    def names(self, mend: Mend) -> bool:
        olds = (swap.old.corner for swap in mend.swaps if swap.old.area.size == 1)
        is_empty = any(mend.before.cells.actual.value(place) is None for place in olds)
        return is_empty or mend.before.cells.actual.value(mend.places[0]) is None
