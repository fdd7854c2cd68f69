"""Formulas that are right on a probe must be right on today's data too."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.recognise.roles import OBJECTIVES, Quantity
from xlgmm.audit.trace import Trace
from xlgmm.sheet.model import CellError

_ROUNDING = 1e-6


class GoesAstray(Rule):
    kind, rank = "mismatch", 90
    message = "This formula has the right form, but goes astray on these data."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        course, world = trace.today.course, trace.graph.ideal
        held = sorted(
            (
                (r, own[0])
                for r, own in trace.holders.items()
                if r.parameter or r.quantity in OBJECTIVES
            ),
            key=lambda pair: pair[0].step,
        )
        for role, place in held:
            if not course.reaches(role.step + 1) or role.step not in course.thetas:
                return  # near a collapse, rounding decides
            found, right = world.value(place), trace.today.figures(role.step)
            if isinstance(found, CellError) or (trace.has_stopping_rule and role.step > 1):
                return
            others = [right.get(role._replace(cluster=j), np.nan) for j in (None, *range(trace.k))]
            slack = _ROUNDING * course.points.spread.max() * (role.quantity is Quantity.MEAN)
            if not (
                isinstance(found, float)
                and np.isclose(
                    found, others, _ROUNDING + 100 * course.tolerance, slack + 1e-12
                ).any()
            ):
                strength = Strength.WITNESS if trace.reading.has_curves else Strength.OPEN
                yield Claim(self, [place], strength, role=role)
                return
