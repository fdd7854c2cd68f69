"""A correction to one formula, carried to its copies."""

from collections import defaultdict
from collections.abc import Iterator

from xlgmm.audit.changes import Change, overlap
from xlgmm.audit.claims import Claim
from xlgmm.audit.explain.references import References
from xlgmm.audit.explain.search import Correction
from xlgmm.audit.formulas import skeleton, slots
from xlgmm.audit.places import Place
from xlgmm.audit.trace import Trace
from xlgmm.sheet.model import Formulas
from xlgmm.sheet.references import shift


def options_for(trace: Trace, claim: Claim, correction: Correction) -> Iterator[list[Change]]:
    """The correction made to every copy of the formula, to the later ones, or to none."""
    graph, cells = trace.graph, trace.cells
    local, models = [attempt.change for attempt in correction.attempts], defaultdict(list)
    yield from [local] * correction.is_from_peers
    for change in (one for one in local if cells.formula(one.corner)):
        models[skeleton(cells.formula(change.corner) or "")].append(change)
    near = trace.run.fed | graph.downstream(graph.upstream(trace.run.opening) & trace.run.flow.sums)
    blocks = dict.fromkeys(graph.pieces[number].filled for number in graph.in_order(near) if models)
    lines = {
        graph.pieces[n].filled for n in near if graph.pieces[n].area.size >= trace.run.flow.many
    }
    is_line = lines.__contains__
    kinds = {is_line(graph.pieces[n].filled) for n in graph.owners(c.corner for c in local)}
    copies = [
        one
        for one in blocks
        if skeleton(one.block.text) in models
        and one.sheet not in cells.values.passes
        and is_line(one) in kinds
    ]
    edited = {
        graph.pieces[n].filled for attempt in correction.attempts for n in attempt.pieces if n >= 0
    }
    later = {
        graph.pieces[n].filled for n in graph.downstream(graph.owners(one.corner for one in local))
    }
    # A reference that is wrong in later steps may be right in the first.
    is_reshaped = all(skeleton(str(own[0].content)) != shape for shape, own in models.items())
    references = References(cells.book)
    # A mere hunch cannot make one copy of a formula differ from those that are right.
    is_all_or_none = is_reshaped and not claim.strength.is_doubt and claim.step is not None
    choices = [copies] * is_reshaped + [[one for one in copies if one in edited | later]]
    # Each step may have the formula once for each cluster, and only one cluster's is wrong.
    ordered = sorted(copies, key=lambda one: cells.position(Place(one.sheet, *one.block.area[:2])))
    strides = [ordered[first :: trace.k] for first in range(trace.k)]
    choices[-1:] = [own for own in strides if edited <= set(own) and len(own) > 1] + choices[-1:]
    for own in choices[: 1 if is_all_or_none else None]:
        texts = [
            list(_for_copy(references, trace, models[skeleton(f.block.text)], f.sheet, f.block))
            for f in own
        ]
        for choice in range(min(map(len, texts), default=0)):
            pairs = ((one, found[choice]) for one, found in zip(own, texts, strict=True))
            yield [
                Change(f.sheet, f.block.area, text, f.block.array)
                for f, text in pairs
                if text != f.block.text
            ]
    yield from [local] * (not is_all_or_none)


def _likeness(copied: str, text: str) -> int:
    pairs = zip(slots(copied), slots(text), strict=False)
    return sum(one.text == other.text for one, other in pairs)


def _for_copy(
    references: References, trace: Trace, local: list[Change], sheet: str, block: Formulas
) -> Iterator[str]:
    """From the change in the same block, or else in the one that is most alike."""
    corner, cells = Place(sheet, *block.area[:2]), trace.cells
    for change in local:
        if cells.real(change.corner).sheet == sheet and overlap(change.area, block.area):
            yield from [
                shift(
                    str(change.content),
                    corner.row - change.area.top,
                    corner.column - change.area.left,
                )
            ] * 4
            return
    model = max(
        local, key=lambda one: _likeness(cells.formula(one.corner, corner) or "", block.text)
    )
    yield from references.transplants(
        cells.formula(model.corner) or "",
        str(model.content),
        cells.real(model.corner),
        block.text,
        corner,
    )
