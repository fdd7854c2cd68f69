"""Any start is valid, so a slip in the first step passes for another start. Later steps show it."""

import math
from collections import Counter
from collections.abc import Iterator

from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.explain.peers import Peers
from xlgmm.audit.explain.references import References
from xlgmm.audit.formulas import slots, tokens
from xlgmm.audit.places import Place
from xlgmm.audit.trace import Trace

_MOST_SLIPPED = 2  # tokens


class FirstStep(Rule):
    kind, rank = "mismatch", 20
    message = "The first step's formula differs from that of the later steps."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, cells, move = trace.graph, trace.cells, trace.step_move
        if not move or cells.book.iterates:
            return
        peers, flow = Peers(trace, References(cells.book)), trace.run.flow
        first = graph.upstream(trace.firsts([1]))
        summed = graph.downstream(first & flow.sums)
        # Terms of the start that the E step reads, such as a log weight, are part of the step.
        terms = {need for number in trace.run.opening for need in graph.needs[number]}
        terms -= graph.owners(place for own in trace.start.values() for place in own)
        terms = {n for n in terms if not graph.is_link(n) and not trace.reading.has_curves}
        own = {n for n in summed - trace.run.fed if graph.users[n] & trace.run.fed <= first}
        for number in graph.in_order(first & (trace.run.feeders | terms | own)):
            place, piece = cells.corner(number), graph.pieces[number]
            old, new = cells.formula(place) or "", peers.extrapolated(place, move, move.times(2))
            if not new or not _is_a_slip(trace, old, new, place):
                continue
            change = Change(place.sheet, piece.area, new, piece.filled.block.array)
            found, right = trace.world.value(place), trace.value_under(change)
            if isinstance(right, float) and not (
                isinstance(found, float) and math.isclose(found, right)
            ):
                yield Claim(self, change.places, Strength.HUNCH, changes=[change], step=1)


def _breaks_the_start(
    trace: Trace, references: References, texts: tuple[str, str], home: str
) -> bool:
    """Whether a mean would be read as a weight, or the like. A first block may differ."""
    kinds = {p: r.parameter[0] for r, own in trace.start.items() for p in own if r.parameter}
    ranges = ([references.read(token.text, home) for token in slots(text)] for text in texts)
    old, new = ([one and kinds.get(one.corner) for one in own] for own in ranges)
    return len(old) == len(new) and any(a and b and a != b for a, b in zip(old, new, strict=True))


def _is_a_slip(trace: Trace, old: str, new: str, place: Place) -> bool:
    """A little different, and reading only what the first step may read."""
    ours, theirs = (
        Counter(token.text.replace("$", "") for token in tokens(text)) for text in (old, new)
    )
    if old == new or max(len(ours - theirs), len(theirs - ours)) > _MOST_SLIPPED:
        return False
    references = References(trace.cells.book)
    for token in (t for t in slots(new) if t.text.replace("$", "") not in ours):
        own = references.read(token.text, place.sheet)
        first = own and own.corner
        if not first or type(trace.cells.actual.value(first)) is not float:
            return False
    if trace.reading.has_curves and _breaks_the_start(trace, references, (old, new), place.sheet):
        return False
    # A start may be typed into the formula itself.
    return len(slots(old)) == len(slots(new)) or not any(
        text[0].isdigit() for text in ours - theirs
    )
