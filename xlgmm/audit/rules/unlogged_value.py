"""A value in its own units, given to curves that were fitted to logarithms."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.graph import LOGARITHMS, NORMALS
from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.formulas import replaced
from xlgmm.audit.places import Place
from xlgmm.audit.trace import Trace
from xlgmm.sheet.formula import Call, Reference, parse, walk

_BEYOND = 3  # ranges of the data, from their middle


class UnloggedValue(Rule):
    kind, rank = "mismatch", 38
    message = "The curves were fitted to logarithms, so a new value needs its logarithm too."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, cells, x = trace.graph, trace.cells, trace.own_course.points.x[:, 0]
        sources = graph.upstream(graph.owners(trace.table.columns[0].places[:2]))
        names = {name for number in sources for name in graph.functions(number) & LOGARITHMS}
        if len(names) != 1:
            return
        name = names.pop()

        def is_unlogged(place: Place) -> bool:
            value = cells.actual.number(place)
            logged = np.log(value) if name == "LN" else np.log10(value)
            return bool(
                abs(value - x.mean()) > _BEYOND * np.ptp(x) and x.min() <= logged <= x.max()
            )

        for number in graph.in_order((trace.run.fed & graph.bells) - trace.proven):
            piece, corner = graph.pieces[number], cells.corner(number)
            text = cells.formula(corner) or ""
            calls = (
                n
                for n in walk(parse(text))
                if isinstance(n, Call) and n.name in NORMALS - {"LOGNORM.DIST"}
            )
            edits = [
                (first.span, f"{name}({text[slice(*first.span)]})")
                for call in calls
                for first in call.arguments[:1]
                if isinstance(first, Reference)
                and is_unlogged(Place(first.sheet or corner.sheet, *first.area[:2]))
            ]
            if edits:
                change = Change(
                    corner.sheet, piece.area, replaced(text, edits), piece.filled.block.array
                )
                yield Claim(self, change.places, changes=[change])
