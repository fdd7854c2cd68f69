"""The shares that a step starts from are made of curves, but not of the right ones."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.recognise.roles import parameters_of
from xlgmm.audit.recognise.textbook import Course
from xlgmm.audit.trace import Trace


class UnreadOpening(Rule):
    kind, rank = "mismatch", 12
    message = "The first E step does not give the responsibilities of normal curves."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        if trace.reading.has_curves or not trace.last_step:
            return
        means = {
            role: own[0] for role, own in trace.holders.items() if role.step == 1 and role.parameter
        }
        # Later steps make any shares a valid start. A lone step has nothing else to show.
        strength = Strength.OPEN if trace.last_step == 1 else Strength.HUNCH
        course = trace.curves and Course(
            trace.course.points, trace.curves.course.start, trace.course.variant
        )
        if not course or not course.reaches(1):
            opening = trace.graph.in_order(trace.run.opening & trace.graph.bells)
            yield from [Claim(self, trace.graph.places(opening[0]), strength)] * (
                trace.last_step == 1
            )
            return
        right = trace.numbers(
            [np.array([value for _, value in parameters_of(course.thetas[1], 1)])]
        )

        def progress(world: World) -> float:
            return float(right.has(world.numbers(means.values())).mean())

        yield Claim(self, list(means.values()), strength, progress, step=1, under=trace.curves)
