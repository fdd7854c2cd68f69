"""A cutoff that Goal Seek found, or that someone typed beside a test of it."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.crossings import nearest_crossing
from xlgmm.audit.places import Place, closure
from xlgmm.audit.recognise.textbook import Expectation, Points
from xlgmm.audit.trace import Trace

_OFF, _SLIGHTLY_OFF = 0.02, 1e-4  # deviations


class TypedCutoff(Rule):
    kind, rank = "wrong-cutoff", 43
    message = "This typed cutoff is not where the clusters' curves cross. Run Goal Seek again."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        for place, right, miss in _sought(trace):
            yield Claim(
                self,
                [place],
                progress=(lambda _: 1.0) if miss <= _OFF else None,
                subject="the cutoff",
                expected=right,
            )


class InexactCutoff(Rule):
    kind = "inexact-cutoff"
    message = "This typed cutoff is slightly off, as Goal Seek leaves it."

    def cautions(self, trace: Trace) -> Iterator[Claim]:
        for place, right, miss in _sought(trace):
            if _SLIGHTLY_OFF < miss <= _OFF:
                yield Claim(self, [place], Strength.CAUTION, expected=right)


def _sought(trace: Trace) -> Iterator[tuple[Place, float, float]]:
    """Each typed number at which a formula gives the gap between two curves, with the crossing
    nearest to it and the distance to that."""
    graph, cells = trace.graph, trace.cells
    for number in (
        n
        for n in sorted(trace.unexplained)
        if graph.pieces[n].area.size == 1 and len(trace.table.columns) == 1
    ):
        level = trace.levels[number]
        if (
            "-" not in graph.functions(number)
            or not trace.today.course.reaches(level)
            or level not in trace.course.thetas
        ):
            continue
        inner = closure([number], lambda n: graph.needs[n] - trace.proven)
        reads = {
            Place(sheet, *area[:2])
            for n in inner
            for sheet, area in graph.reads[n]
            if area.size == 1
        }
        for place in sorted(
            p for p in reads - trace.run.flow.data - set(trace.run.inputs) if cells.owner(p) is None
        ):
            x, theta = cells.actual.number(place), trace.today.course.thetas[level]
            e = Expectation(Points(np.array([[x]]), np.ones(1)), trace.course.thetas[level])
            gaps = [
                np.subtract.outer(*[f(logs[:, 0])] * 2)
                for logs in (e.log_joints, e.log_densities)
                for f in (np.exp, np.positive)
            ]
            is_gap = trace.numbers([*gaps, e.shares - 0.5, 0.5 - e.shares]).has(
                value := trace.world.number(cells.corner(number))
            )
            if is_gap and value and (right := nearest_crossing(theta, x)) is not None:
                yield place, right, abs(x - right) / theta.sds.min()
