"""Values and a cutoff on different scales, so that every point gets the same call."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.crossings import crossings
from xlgmm.audit.cutoff_cell import is_at_a_crossing, on_each_scale
from xlgmm.audit.places import Place
from xlgmm.audit.trace import Trace


class OneSidedCalls(Rule):
    kind, rank = "wrong-assignment", 44
    message = "All the points get one call. Are the values and the cutoff on the same scale?"

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph = trace.graph
        for number in graph.in_order(filter(trace.is_labelling, trace.run.fed - trace.in_steps)):
            places = trace.points_of(number)
            if len(places) != trace.table.n or _are_mixed(places, graph.ideal):
                continue
            reads = (
                Place(sheet, *area[:2]) for sheet, area in graph.reads[number] if area.size == 1
            )
            for cutoff in (place for place in reads if is_at_a_crossing(trace, place)):
                if _parts_the_points(trace, trace.levels[number], graph.ideal.number(cutoff)):
                    yield Claim(self, places, progress=partial(_are_mixed, places))
                    break


def _are_mixed(places: list[Place], world: World) -> float:
    return float(len({world.value(place) for place in places}) > 1)


def _parts_the_points(trace: Trace, step: int, cutoff: float) -> bool:
    """A limit so many deviations from a mean may well have all the points on one side."""
    theta, x = trace.today.theta(step), trace.today.points.x
    roots = crossings(theta) if theta else np.empty(0)
    inner = roots[(x.min() < roots) & (roots < x.max())]
    return bool(np.isclose(on_each_scale(cutoff)[:, None], inner, 1e-6).any())
