"""The textbook's own formula for a parameter, over the sheet's cells: the last resort."""

from collections.abc import Iterator
from itertools import product

from xlgmm.audit.explain.edits import Pool
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.roles import Quantity, Role


def rewrites(suspect: Suspect, pool: Pool) -> Iterator[str]:
    trace = suspect.trace
    if len(trace.table.columns) > 1 or max(suspect.area.shape) >= trace.run.flow.many > trace.k:
        return
    parameters = trace.firsts(range(trace.last_step + 1))
    if trace.run.flow.sums.isdisjoint(
        {suspect.pieces[0], *trace.graph.needs[suspect.pieces[0]]} - parameters
    ):
        return
    is_rooted = "SQRT" in suspect.text or "^0.5" in suspect.text
    lines = [(sheet, area) for sheet, area in pool if area.size > 1]
    for sheet, area in lines:
        role = trace.role_at(Place(sheet, *area[:2]))
        if not role or role.quantity not in (Quantity.SHARE, Quantity.TERM) or role.cluster is None:
            continue
        data = [
            one
            for one in lines
            if Place(one[0], *one[1][:2]) in trace.run.flow.data and one[1].shape == area.shape
        ]
        means = suspect.cells_with(Role(Quantity.MEAN, suspect.step, role.cluster, (0,)))[:1]
        for shares, x in product(
            suspect.spellings(sheet, area), (s for one in data[:1] for s in suspect.spellings(*one))
        ):
            yield f"AVERAGE({shares})"
            yield f"SUMPRODUCT({shares},{x})/SUM({shares})"
            for mean in (s for place in means for s in suspect.spellings(place.sheet, place.area)):
                variance = f"SUMPRODUCT({shares},({x}-{mean})^2)/SUM({shares})"
                yield from (f"SQRT({variance})", variance)[:: 1 if is_rooted else -1]
