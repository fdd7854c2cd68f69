"""The shares that a step starts from are made of curves, but not of the right ones."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.recognise.roles import figures_of
from xlgmm.audit.recognise.textbook import Course, Theta
from xlgmm.audit.tolerances import SAME
from xlgmm.audit.trace import Trace


class UnreadOpening(Rule):
    kind, rank = "mismatch", 9
    message = "The first E step does not give the responsibilities of normal curves."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        if trace.reading.has_curves or not trace.curves:
            return
        course = Course(trace.course.points, trace.curves.course.start, trace.course.variant)
        if not course.reaches(1):
            return
        own = figures_of(course, 1)
        right = trace.numbers([np.array([v for r, v in own.items() if r.parameter])])
        places = [
            own[0] for role, own in trace.holders.items() if role.step == 1 and role.parameter
        ]

        def progress(world: World) -> float:
            return min(1.0, right.has(world.numbers(places)).sum() / min(trace.k, len(places)))

        if places:
            yield Claim(self, places, Strength.HUNCH, progress, step=1, under=trace.curves)


class UnprovenOpening(Rule):
    """Later steps make any shares a valid start. A lone step has nothing else to show, and nor
    have shares that are the same for every point, as EM never moves on from them."""

    kind, rank, message = "mismatch", 88, UnreadOpening.message

    def claims(self, trace: Trace) -> Iterator[Claim]:
        if isinstance(shares := trace.course.start, Theta):
            return
        if trace.last_step == 1 or np.ptp(shares, axis=1).max() < SAME:
            first = trace.graph.in_order(trace.run.opening & trace.graph.bells)[0]
            yield Claim(self, trace.graph.places(first), Strength.OPEN, step=1)
