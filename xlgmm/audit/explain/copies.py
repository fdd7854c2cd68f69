"""A correction to one formula, carried to its copies."""

from collections import defaultdict
from collections.abc import Iterator

from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim
from xlgmm.audit.explain.references import References
from xlgmm.audit.explain.search import Correction
from xlgmm.audit.formulas import skeleton, slots
from xlgmm.audit.places import Place
from xlgmm.audit.trace import Trace
from xlgmm.sheet.references import shift
from xlgmm.sheet.schedule import Filled

_MOST_TRANSPLANTS = 4


def options_for(trace: Trace, claim: Claim, correction: Correction) -> Iterator[list[Change]]:
    """The correction made to every copy of the formula, to some of them, or to none."""
    local = [attempt.change for attempt in correction.attempts]
    if correction.is_from_peers:
        yield local
    copies = _Copies(trace, local)
    if copies.are_reshaped and not claim.strength.is_doubt and claim.step is not None:
        # A mere hunch cannot make one copy of a formula differ from those that are right.
        yield from copies.corrected(copies.all)
        return
    for group in dict.fromkeys(map(tuple, copies.groups())):
        yield from copies.corrected(list(group))
    yield local


def _corner(filled: Filled) -> Place:
    return Place(filled.sheet, *filled.block.area[:2])


class _Copies:
    """`all` have a corrected formula's skeleton, and are lines of points if it is one."""

    def __init__(self, trace: Trace, local: list[Change]) -> None:
        self._trace, self._references = trace, References(trace.cells.book, trace.run.flow.data)
        graph, cells, run = trace.graph, trace.cells, trace.run
        self._models: dict[str, list[Change]] = defaultdict(list)
        for change in local:
            if text := cells.formula(change.corner):
                self._models[skeleton(text)].append(change)
        self.are_reshaped = all(
            skeleton(str(own[0].content)) != shape for shape, own in self._models.items()
        )
        edited = graph.owners(change.corner for change in local)
        self._edited = self._formulas(edited)
        self._later = self._formulas(graph.downstream(edited))
        near = run.fed | graph.downstream(graph.upstream(run.opening) & run.flow.sums)
        lines = self._formulas((near & run.flow.pointwise) - run.flow.sums)
        kinds = {one in lines for one in self._edited}
        self.all = [
            one
            for one in sorted(self._formulas(near), key=lambda one: cells.position(_corner(one)))
            if skeleton(one.block.text) in self._models
            and one.sheet not in cells.values.passes
            and (one in lines) in kinds
        ]

    def _formulas(self, numbers: set[int]) -> set[Filled]:
        return {self._trace.graph.pieces[number].filled for number in numbers}

    def groups(self) -> Iterator[list[Filled]]:
        kin = [one for one in self.all if any(self._are_kin(one, own) for own in self._edited)]
        if self.are_reshaped:
            yield from (kin, self.all)
        for copies in (kin, self.all):
            # Each step may have the formula once for each cluster, and only one cluster's is wrong.
            strides = (copies[first :: self._trace.k] for first in range(self._trace.k))
            yield from (own for own in strides if self._edited <= set(own) and len(own) > 1)
            # A reference that is wrong in later steps may be right in the first.
            yield [one for one in copies if one in self._later]

    def _are_kin(self, one: Filled, other: Filled) -> bool:
        """A skeleton as short as a/b serves many ends, which what it reads tells apart."""
        pairs = zip(self._sources(one), self._sources(other), strict=False)
        return all(ours == theirs for ours, theirs in pairs if ours and theirs)

    def _sources(self, filled: Filled) -> list[str | None]:
        """The skeleton of each formula of the fit that it reads."""
        cells, graph = self._trace.cells, self._trace.graph
        numbers = (cells.owner(Place(str(one.sheet), *one.area[:2])) for one in filled.references)
        return [
            skeleton(graph.pieces[n].filled.block.text)
            if n is not None and n in self._trace.run.fed and not graph.is_link(n)
            else None
            for n in numbers
        ]

    def corrected(self, copies: list[Filled]) -> Iterator[list[Change]]:
        texts = [list(self._texts(one)) for one in copies]
        for choice in zip(*texts, strict=False):
            yield [
                Change(one.sheet, one.block.area, text, one.block.array)
                for one, text in zip(copies, choice, strict=True)
                if text != one.block.text
            ]

    def _texts(self, copy: Filled) -> Iterator[str]:
        """From the change in the same block, or else in the one that is most alike."""
        corner, cells, text = _corner(copy), self._trace.cells, copy.block.text
        models = self._models[skeleton(text)]
        for model in models:
            if cells.real(model.corner).sheet == copy.sheet and model.area.overlap(copy.block.area):
                way = corner.row - model.area.top, corner.column - model.area.left
                yield from [shift(str(model.content), *way)] * _MOST_TRANSPLANTS
                return
        model = max(
            models, key=lambda one: _likeness(cells.formula(one.corner, corner) or "", text)
        )
        old, place = cells.formula(model.corner) or "", cells.real(model.corner)
        yield from self._references.transplants(old, str(model.content), place, text, corner)


def _likeness(copied: str, text: str) -> int:
    pairs = zip(slots(copied), slots(text), strict=False)
    return sum(one.text == other.text for one, other in pairs)
