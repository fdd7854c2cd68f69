"""The first step does not read the start as its table is laid out."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.recognise.roles import WEIGHTS, figures_of
from xlgmm.audit.recognise.start_cells import as_laid_out, with_values
from xlgmm.audit.recognise.textbook import Course, Theta, distance
from xlgmm.audit.trace import Trace


class StartLayout(Rule):
    kind, rank = "mismatch", 25
    message = "The first step does not use each cluster's own starting values."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        start, graph = trace.course.start, trace.graph
        if not isinstance(start, Theta) or trace.cells.book.iterates:
            return
        places = as_laid_out(trace.run, trace.world, trace.start, trace.k)
        if not any(role.quantity in WEIGHTS for role in trace.holders) and trace.last_step:
            places = {role: place for role, place in places.items() if role.quantity not in WEIGHTS}
        meant = with_values(
            start, {role: trace.world.number(place) for role, place in places.items()}
        )
        step, course = (
            min(1, trace.last_step),
            Course(trace.course.points, meant, trace.course.variant),
        )
        if not places or distance(start, meant) < 1e-7 or not course.reaches(step):
            return
        right = figures_of(course, step, trace.reading.scale)
        held = {
            own[0]: right[role]
            for role, own in trace.holders.items()
            if role.step == step and (role.parameter or not step) and role in right
        }

        def progress(world: World) -> float:
            return float(np.isclose(world.numbers(held), list(held.values()), 1e-7, 0).mean())

        if held:
            yield Claim(
                self,
                list(held),
                Strength.HUNCH,
                progress,
                step=step,
                watched=frozenset(graph.owners(held)),
            )
