"""The textbook's own formula for a parameter, over the sheet's cells: the last resort."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, product

from xlgmm.audit.explain.edits import Pool
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.roles import Quantity, Role
from xlgmm.sheet.address import Area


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
    for text, is_variance in chain(_from_sums(suspect), _from_shares(suspect, pool)):
        yield from [f"SQRT({text})", text][:: 1 if is_rooted else -1] if is_variance else [text]


def _from_sums(suspect: Suspect) -> Iterator[tuple[str, bool]]:
    """Each formula, and whether it gives a variance."""

    def spelled(quantity: Quantity, cluster: int, *part: int) -> list[str]:
        places = suspect.cells_with(Role(quantity, suspect.step, cluster, part))[:1]
        return [text for place in places for text in suspect.spellings(place.sheet, place.area)]

    squares = [spelled(Quantity.SQUARES, j, 0, 0) for j in range(suspect.trace.k)]
    for j, own in enumerate(squares):
        sizes = spelled(Quantity.SIZE, j)
        yield from ((f"{a}/{b}", False) for a, b in product(spelled(Quantity.SUM, j, 0), sizes))
        yield from ((f"{size}/{suspect.number_of_points}", False) for size in sizes)
        yield from ((f"{a}/{b}", True) for a, b in product(own, sizes))
    for terms in zip(*squares, strict=False):
        yield f"({'+'.join(terms)})/{suspect.number_of_points}", True


def _from_shares(suspect: Suspect, pool: Pool) -> Iterator[tuple[str, bool]]:
    trace, lines = suspect.trace, [(sheet, area) for sheet, area in pool if area.size > 1]
    for sheet, area in lines:
        role = trace.role_at(Place(sheet, *area[:2]))
        if not role or role.quantity not in (Quantity.SHARE, Quantity.TERM) or role.cluster is None:
            continue
        data = [
            one
            for one in lines
            if Place(one[0], *one[1][:2]) in trace.run.flow.data and one[1].shape == area.shape
        ]
        xs = [suspect.fixed(*one) for one in sorted(data, key=partial(_distance, sheet, area))[:1]]
        means = suspect.cells_with(Role(Quantity.MEAN, suspect.step, role.cluster, (0,)))[:1]
        for shares, x in product(suspect.spellings(sheet, area), xs):
            yield f"AVERAGE({shares})", False
            yield f"SUMPRODUCT({shares},{x})/SUM({shares})", False
            for mean in (s for place in means for s in suspect.spellings(place.sheet, place.area)):
                yield f"SUMPRODUCT({shares},({x}-{mean})^2)/SUM({shares})", True


def _distance(sheet: str, area: Area, other: tuple[str, Area]) -> tuple[bool, int, int]:
    rows, columns = abs(area.top - other[1].top), abs(area.left - other[1].left)
    return other[0] != sheet, min(rows, columns), max(rows, columns)
