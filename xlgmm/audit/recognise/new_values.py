"""The values that a sheet scores or draws with its fit."""

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.places import closure
from xlgmm.audit.recognise.data import Table
from xlgmm.audit.recognise.runs import Run
from xlgmm.audit.recognise.textbook import Points

_MOST_NEW_VALUES = 5_000


def new_values(run: Run, world: World, table: Table) -> Points | None:
    """Numbers other than the data that bells are given: values to score, or a chart's."""
    graph, flow = run.graph, run.flow
    bells = run.fed & graph.bells
    bells -= {n for n in flow.bells if max(graph.pieces[n].area.shape) <= table.n}
    feeders = closure(
        bells,
        lambda n: [
            m for m in graph.needs[n] if m not in flow.sums and not graph.needs[m] & flow.sums
        ],
    )
    reads = {
        read
        for number in feeders
        for read in graph.reads[number]
        if read[1].size <= _MOST_NEW_VALUES
    }
    cells = [world.stores[sheet].read(area).view(np.float64).ravel() for sheet, area in reads]
    x = np.concatenate([np.empty(0), *cells])
    x = np.unique(np.r_[x, np.log(x), np.log10(x)])[:_MOST_NEW_VALUES]
    x = x[np.isfinite(x)]
    return Points(x[:, None], np.ones(len(x))) if len(x) and len(table.columns) == 1 else None
