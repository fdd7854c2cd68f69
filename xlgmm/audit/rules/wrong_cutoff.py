"""A cutoff that a formula works out."""

from collections.abc import Iterator

from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.cutoff_cell import CutoffCell
from xlgmm.audit.trace import Trace


class WrongCutoff(Rule):
    kind, rank = "wrong-cutoff", 42
    message = "This cutoff is not where the clusters' curves cross."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph = trace.graph
        if len(trace.table.columns) > 1 or trace.k < 2:
            return
        singles = trace.unexplained - trace.run.flow.pointwise
        cells = [
            CutoffCell(trace, number, place)
            for number in graph.in_order(n for n in singles if graph.pieces[n].area.size <= trace.k)
            if trace.levels[number] in trace.course.thetas and trace.responds(number).all()
            for place in graph.places(number)
        ]
        cutoffs = set[int]()
        for cell in (cell for cell in cells if cell.could_be_one):
            if not cutoffs.isdisjoint(cell.inner - {cell.number}):  # as a grey zone's ends are
                continue
            if cell.has_own_rule:
                cutoffs.add(cell.number)
                continue
            if cell.is_firm or cell.progress(trace.world):
                cutoffs.add(cell.number)
            yield Claim(
                self, [cell.place], cell.strength, cell.progress, "the cutoff", expected=cell.near
            )
        yield from _wrong_root(cells)


class WrongRoot(Rule):
    kind = WrongCutoff.kind
    message = "The curves cross twice, and this is not the crossing between the means."


def _wrong_root(cells: list[CutoffCell]) -> Iterator[Claim]:
    """Both roots may be shown, but the outer one may not stand alone or sort the points."""
    has_inner = any(cell.is_inner_root for cell in cells)
    outer = [cell for cell in cells if cell.is_outer_root and (cell.is_used or not has_inner)]
    for cell in outer[:1] if not any(c.is_used and c.is_inner_root for c in cells) else ():
        yield Claim(WrongRoot(), [cell.place], progress=cell.is_between, expected=cell.near)
