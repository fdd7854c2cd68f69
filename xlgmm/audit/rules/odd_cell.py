"""One cell in a line of points does something else than the rest."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.places import Place
from xlgmm.audit.tolerances import NOTHING
from xlgmm.audit.trace import Trace
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.model import CellError
from xlgmm.sheet.references import relative_form


class OddCell(Rule):
    kind, rank = "mismatch", 5
    message = "This cell's formula is not that of the other points."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, cells = trace.graph, trace.cells
        own = (trace.run.fed | trace.run.flow.pointwise) - trace.proven
        own |= set() if trace.reading.has_curves else trace.run.feeders
        forms, ids = np.full(len(graph.pieces) + 1, -1), dict[object, int]()
        for number in (n for n in own if not graph.pieces[n].filled.block.array):
            block = graph.pieces[number].filled.block
            forms[number] = ids.setdefault(relative_form(block.text, *block.area[:2]), len(ids))
        for sheet in {graph.pieces[number].filled.sheet for number in own}:
            store, grid = cells.actual.stores[sheet], forms[cells.owners[sheet]]
            for is_upright, lines in ((True, grid.T), (False, grid)):
                for across in np.flatnonzero(
                    (lines >= 0).sum(axis=1) >= trace.table.n - 1
                ).tolist():
                    for odd, usual, ends in _gaps(lines[across, :-1], trace.table.n):
                        spots = [
                            (at, across) if is_upright else (across, at)
                            for at in (odd, usual, *ends)
                        ]
                        place, model, *span = (
                            Place(sheet, store.rows[r], store.columns[c]) for r, c in spots
                        )
                        if not span or _is_a_line(trace, *span):
                            yield from self._claim(trace, place, model, bool(span))

    def _claim(self, trace: Trace, place: Place, model: Place, is_end: bool) -> Iterator[Claim]:
        change = Change(place.sheet, place.area, trace.cells.formula(model, place) or "")
        if is_end and place in trace.run.flow.data and trace.cells.owner(place) is None:
            return
        found, right = trace.world.value(place), trace.value_under(change)
        if isinstance(found, float) and isinstance(right, float):
            is_same = math.isclose(found, right, rel_tol=1e-7, abs_tol=NOTHING)
        else:
            is_same = (
                found == right
                or (isinstance(found, str) and isinstance(right, float))
                or (found is None and right == "")
            )
        if not is_end and isinstance(found, float) and trace.cells.owner(place) is None:
            is_same = False  # a typed class may be right in the probe too
        if trace.cells.owner(place) is not None and not is_same:
            # It may work the value out afresh from cells that the probe leaves alone.
            today = trace.value_under(change, trace.graph.ideal)
            is_same = (
                isinstance(today, float)
                and bool(today % 1)
                and math.isclose(today, trace.graph.ideal.number(place), rel_tol=1e-12)
            )
        if is_end and right == 0:  # the copy would read past the end of the data
            return
        if not is_same and right is not None and not isinstance(right, CellError):
            yield Claim(self, [place], Strength.HUNCH, changes=[change])


def _gaps(forms: Array, n: int) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    """Each odd place with a usual one beside it, and for one at an end, both ends of its line."""
    starts = [0, *(np.flatnonzero(np.diff(forms)) + 1).tolist(), len(forms)]
    runs = [(first, end) for first, end in pairwise(starts)]
    for at, (first, end) in enumerate(runs):
        if forms[first] < 0:
            continue
        goes_on = at + 2 < len(runs) and runs[at + 2][0] == end + 1
        if (
            goes_on
            and forms[end + 1] == forms[first]
            and end - first < n <= runs[at + 2][1] - first
        ):
            yield end, first, ()
        if end - first == n - 1:
            yield from [(first - 1, first, (first - 1, end - 1))] * (first > 0)
            yield from [(end, end - 1, (first, end))] * (end < len(forms))


def _is_a_line(trace: Trace, first: Place, last: Place) -> bool:
    """Whether a sum reads just those cells, or they stand beside the data."""
    area, axis = Area(*first[1:], *last[1:]), int(first.row == last.row)
    summed = (read for number in trace.run.flow.sums for read in trace.graph.reads[number])
    spans = (*summed, *trace.table.columns[0].ranges)
    return any(sheet == first.sheet and own[axis::2] == area[axis::2] for sheet, own in spans)
