"""What could not be calculated or followed."""

from collections.abc import Iterator

from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.places import Place, places_in
from xlgmm.audit.trace import Trace
from xlgmm.sheet.calculator import Refusal

_MOST_REFUSALS = 20


class NotChecked(Rule):
    kind, rank = "not-checked", 3
    message = "This could not be checked:"

    def claims(self, trace: Trace) -> Iterator[Claim]:
        """Before the data, or at the start, a stored result is as good as a typed one."""
        graph, flow = trace.graph, trace.run.flow
        refused = {
            trace.cells.owner(Place(one.piece.filled.sheet, *one.piece.area[:2])): one
            for one in trace.cells.values.refusals
        }
        for number, refusal in refused.items():
            if number is None or refusal.piece.circular:
                continue
            following = graph.downstream([number])
            is_inside = (
                number in trace.run.fed
                or number in flow.pointwise - flow.sums
                or not refusal.is_stored
            )
            if is_inside and not following.isdisjoint(
                (flow.bells | flow.sums & flow.fed) - {number}
            ):
                yield self.about(refusal)

    def about(self, refusal: Refusal) -> Claim:
        places = places_in(refusal.piece.filled.sheet, refusal.piece.area)
        return Claim(self, places, Strength.OPEN, detail=f"{refusal.reason}.")

    def among(self, cells: Cells) -> list[Claim]:
        refusals = sorted(cells.values.refusals, key=lambda one: not one.piece.circular)
        return [self.about(refusal) for refusal in refusals[:_MOST_REFUSALS]]


class CircularResult(Rule):
    kind, rank, message = NotChecked.kind, 87, NotChecked.message

    def claims(self, trace: Trace) -> Iterator[Claim]:
        for refusal in (one for one in trace.cells.values.refusals if one.piece.circular):
            place = Place(refusal.piece.filled.sheet, *refusal.piece.area[:2])
            if trace.cells.owner(place) in trace.run.fed:
                yield NotChecked().about(refusal)
