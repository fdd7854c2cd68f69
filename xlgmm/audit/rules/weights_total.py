"""Weights that do not add up to 1 cancel in the shares, but not in what is reported."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.reading import figure_pieces
from xlgmm.audit.recognise.roles import OBJECTIVES, WEIGHTS, Quantity, figures_of
from xlgmm.audit.recognise.textbook import Course, Variant
from xlgmm.audit.tolerances import TYPED
from xlgmm.audit.trace import Trace
from xlgmm.sheet.arrays import Array

_MOST_CELLS = 60


class WeightsTotal(Rule):
    kind, rank = "mismatch", 86
    message = "The weights do not add up to 1."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        held = {role.quantity for role in trace.holders}
        if trace.last_step > 1 and held.isdisjoint(WEIGHTS) and trace.k > 1:
            yield from self._scaled(trace)
        elif not trace.last_step and Quantity.LIKELIHOOD in held:
            total = trace.today.course.thetas[0].weights.sum()
            cells = [own[-1] for role, own in trace.start.items() if role.quantity in WEIGHTS]
            if abs(total - 1) > TYPED and cells:
                cells.sort(key=lambda place: trace.cells.owner(place) is None)
                detail = f"They add up to {total:.4g}."
                if len(set(cells)) < len(cells):
                    yield self._used_twice(trace, detail)
                else:
                    yield Claim(self, cells, detail=detail)

    def _used_twice(self, trace: Trace, detail: str) -> Claim:
        """The weights themselves are right, and a formula has the wrong one."""
        start, right = trace.course.thetas[0], list[float]()
        for j in range(trace.k):
            weights = start.weights + (1 - start.weights.sum()) * (np.arange(trace.k) == j)
            course = Course(trace.course.points, start._replace(weights=weights), Variant())
            right += figures_of(course, 0).values() if weights[j] > 0 else ()
        place = next(own[0] for r, own in trace.holders.items() if r.quantity in OBJECTIVES)
        numbers = trace.numbers([np.array(right)])
        return Claim(
            self,
            [place],
            progress=lambda world: float(numbers.has(world.number(place))),
            detail=detail,
            step=0,
        )

    def _scaled(self, trace: Trace) -> Iterator[Claim]:
        """A cell for each cluster that is its last weight times one factor, and looks like one."""
        graph, step = trace.graph, trace.last_step
        late = (n for n in figure_pieces(trace.run) if n in trace.unexplained)
        places = [place for number in late for place in graph.places(number)][:_MOST_CELLS]
        factors = trace.world.numbers(places)[:, None] / trace.course.thetas[step].weights
        for factor in factors[:, 0]:
            is_alike = np.isclose(factors, factor, 1e-8, 0)
            if 0.5 < factor < 2 and is_alike.any(axis=0).all():
                own = [places[at] for at in is_alike.argmax(axis=0)]
                weights = trace.course.thetas[step].weights
                progress = partial(_share_held, own, weights)
                detail = f"They add up to {factor:.4g}."
                yield Claim(self, own, progress=progress, detail=detail, step=step)
                return


def _share_held(places: list[Place], weights: Array, world: World) -> float:
    return float(np.isclose(world.numbers(places), weights, 1e-8, 0).mean())
