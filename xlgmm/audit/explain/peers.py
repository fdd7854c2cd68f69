"""What a cell's formula would be, going by its neighbours and by the other steps."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from xlgmm.audit.explain.references import References
from xlgmm.audit.formulas import skeleton
from xlgmm.audit.places import Move, Place
from xlgmm.audit.trace import Trace

_NEIGHBOURS = [Move(0, *way) for n in (1, 2, 3) for way in ((n, 0), (0, n))]
_MOST_MOVES, _MOST_PIECES = 4, 3_000


class Peers:
    def __init__(self, trace: Trace, references: References) -> None:
        self.cells, self.references = trace.cells, references
        self.moves = list(
            dict.fromkeys(filter(None, [trace.step_move, *_NEIGHBOURS, *_repeats(trace)]))
        )

    def formulas(self, place: Place) -> Iterator[str]:
        for move in self.moves:
            for near, far, steps in ((-1, -2, 1), (1, 2, 1), (-1, 1, -0.5)):
                if text := self.extrapolated(place, move.times(near), move.times(far), steps):
                    yield text
            for way in (-1, 1):
                if (other := self.cells.moved(place, move.times(way))) and (
                    text := self.cells.formula(other, place)
                ):
                    yield text

    def extrapolated(self, place: Place, near: Move, far: Move, steps: float = 1) -> str | None:
        one, other = (self.cells.moved(place, move) for move in (near, far))
        if not (
            one
            and other
            and (first := self.cells.formula(one))
            and (second := self.cells.formula(other))
        ):
            return None
        real = self.cells.real
        return self.references.extrapolated(
            (first, real(one).sheet), (second, real(other).sheet), steps, real(place).sheet
        )


def _repeats(trace: Trace) -> list[Move]:
    """The commonest ways from a formula to the next of its skeleton, or to the next but one."""
    cells, alike = trace.cells, defaultdict(set)
    for number in sorted(trace.run.fed)[:_MOST_PIECES]:
        filled = trace.graph.pieces[number].filled
        alike[skeleton(filled.block.text)].add(Place(filled.sheet, *filled.block.area[:2]))
    votes: Counter[Move] = Counter()
    for places in alike.values():
        ordered = sorted(places, key=cells.position)
        for gap in range(1, trace.k + 1):
            votes.update(
                cells.move(one, other)
                for start in range(gap)
                for one, other in pairwise(ordered[start::gap])
            )
    return [
        move
        for move, _ in votes.most_common(_MOST_MOVES + len(_NEIGHBOURS))
        if move not in _NEIGHBOURS
    ][:_MOST_MOVES]
