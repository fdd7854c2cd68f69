"""Responsibilities that do not add up to 1, in an opening whose curves were not recognised."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import replaced
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.trace import Trace
from xlgmm.sheet.formula import Call


class SharesTotal(Rule):
    kind, rank = "mismatch", 16
    message = "Each point's responsibilities do not add up to 1."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        """Each row's total, in place of the whole table's."""
        text = suspect.text
        sums = [n for n in suspect.nodes if isinstance(n, Call) and n.name == "SUM"]
        for node in sums if suspect.array and suspect.trace.table.n in suspect.array else ():
            table = text[node.span[0] + len("SUM(") : node.span[1] - 1]
            ones = ";".join("1" * min(suspect.area.shape))
            for totals in (
                f"MMULT({table},{{{ones}}})",
                f"MMULT({{{ones.replace(';', ',')}}},{table})",
            ):
                yield replaced(text, [(node.span, totals)])

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, n = trace.graph, trace.table.n
        lines = [
            number
            for number in graph.in_order(trace.run.opening - trace.run.flow.sums)
            if not trace.reading.has_curves and trace.has_quantity(number, Quantity.SHARE, 1)
        ]
        clusters = {role.cluster for role in trace.holders if role.step == 1} - {None}
        cells = sum(graph.pieces[number].area.size for number in lines)
        if len(clusters) < 2 or cells != n * len(clusters):
            return

        def progress(world: World) -> float:
            parts = [world.of(graph.pieces[number]) for number in lines]
            is_whole = np.isclose(sum(part.sum() for part in parts), n, 1e-9)
            return float(is_whole and all(part.min() >= 0 for part in parts))

        if not progress(trace.world):
            places = [place for number in lines for place in graph.places(number)]
            yield Claim(self, places, Strength.OPEN, progress, step=1, under=trace.curves)
