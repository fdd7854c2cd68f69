"""The data are typed more than once, and the copies differ."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.trace import Trace


class MiscopiedData(Rule):
    kind, rank = "mismatch", 2
    message = "The data are typed more than once, and this copy differs."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        for column in trace.table.columns:
            lines = [line for line in column.lines if len(line.places) == len(column.line.places)]
            lines = [line for line in lines if np.mean(line.values == column.line.values) > 0.7]
            typed = [line for line in lines if not trace.graph.owners(line.places)]
            if len(typed) < 2:
                continue
            values = np.array([line.values for line in typed])
            usual = np.sort(values, axis=0)[len(typed) // 2] if len(typed) > 2 else values[0]
            for copy, point in np.argwhere(values != usual).tolist():
                place = typed[copy].places[point]
                yield Claim(
                    self, [place], changes=[Change(place.sheet, place.area, float(usual[point]))]
                )
