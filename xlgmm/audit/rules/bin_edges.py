"""A histogram's curves, worked out at the bins' edges although the sheet has their centres."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.explain.references import References
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import slots
from xlgmm.audit.trace import Trace


class BinEdges(Rule):
    kind, rank = "mismatch", 26
    message = "The curves are worked out at the edge of each bin. They need its centre."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, cells, table = trace.graph, trace.cells, trace.table
        line = table.columns[0].line
        if (
            not table.counts
            or table.bin
            or graph.owners(table.counts.places).isdisjoint(graph.readers(table.columns[0].ranges))
        ):
            return
        half, first, changes = np.diff(line.values).mean() / 2, line.places[0], []
        for number in graph.readers(table.columns[0].ranges) - trace.run.fed:
            own, centre = cells.actual.of(graph.pieces[number]).ravel(), cells.corner(number)
            is_beside = own.shape == line.values.shape and np.allclose(
                np.abs(own - line.values), abs(half)
            )
            if not is_beside or not graph.downstream([number]).isdisjoint(
                graph.upstream(trace.run.fed)
            ):
                continue
            for reader in graph.in_order(
                trace.run.flow.readers
                & graph.upstream(trace.run.flow.bells)
                & trace.run.feeders - graph.upstream(graph.owners(line.places))
            ):
                one = Suspect.of_piece(trace, References(cells.book), reader, 0)
                new = {
                    t: one.redirected(r, centre)
                    for t in slots(one.text)
                    if (r := one.read(t)) and (r.sheet, *r.area[:2]) == first
                }
                changes += [one.change(one.with_tokens(new))] * bool(new)
        if changes:
            yield Claim(
                self, [place for change in changes for place in change.places], changes=changes
            )
