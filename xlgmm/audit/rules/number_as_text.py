"""A value that looks like a number, and is text."""

from collections.abc import Iterator

from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.trace import Trace


class NumberAsText(Rule):
    kind, rank, is_method = "number-as-text", 1, True
    message = "A value is stored as text. Arithmetic uses it, but SUM and COUNT skip it."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        cells, table = trace.cells, trace.table
        lines = (
            line for column in (*table.columns, table.counts) if column for line in column.lines
        )
        changes = [
            Change(place.sheet, place.area, value)
            for line in lines
            for place, value in zip(line.places, line.values.tolist(), strict=True)
            if isinstance(cells.actual.value(place), str)
            and ((number := cells.owner(place)) is None or not trace.graph.reads[number])
        ]
        if changes:
            yield Claim(self, [change.corner for change in changes], changes=changes)
