"""Responsibilities that do not add up to 1, in an opening whose curves were not recognised."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.trace import Trace


class SharesTotal(Rule):
    kind, rank = "mismatch", 16
    message = "Each point's responsibilities do not add up to 1."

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
