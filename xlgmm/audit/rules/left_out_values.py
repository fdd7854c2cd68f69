"""Numbers that continue the data, where no formula reads them."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.places import Move
from xlgmm.audit.tolerances import TYPED
from xlgmm.audit.trace import Trace


class LeftOutValues(Rule):
    kind, rank = "short-range", 80
    message = "These values follow the data, but no formula reads them."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        cells, line = trace.cells, trace.table.columns[0].line
        values, move = line.values, Move(0, int(line.is_upright), int(not line.is_upright))
        low, high, places = values.min(), values.max(), [line.places[-1]]
        while (place := cells.moved(places[-1], move)) and cells.owner(place) is None:
            if not 2 * low - high <= cells.actual.number(place) <= 2 * high - low:
                break
            places.append(place)
        summaries = values.mean(), values.std(ddof=1), values.sum(), len(values)
        is_read = not trace.graph.upstream(trace.run.fed).isdisjoint(
            trace.graph.readers_of(places[1:])
        )
        if (
            places[1:]
            and not is_read
            and not np.isclose(cells.actual.number(places[1]), summaries, TYPED).any()
        ):
            yield Claim(self, places[1:])
