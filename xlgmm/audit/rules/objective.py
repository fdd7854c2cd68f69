"""A sum that could be the log-likelihood, or a histogram's squared error, and is not."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit import labels
from xlgmm.audit.calculate.graph import COMPARISONS, LOGARITHMS
from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.places import Place, closure
from xlgmm.audit.recognise.numbers import Numbers
from xlgmm.audit.recognise.roles import OBJECTIVES, Quantity, Role
from xlgmm.audit.trace import Trace


class Objective(Rule):
    kind, rank = "mismatch", 30
    message = "This does not lead to the fit's log-likelihood, or to its squared error."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph = trace.graph
        has_objective = any(role.quantity in OBJECTIVES for role in trace.holders)
        for number in graph.in_order(n for n in trace.unexplained if _could_be_one(trace, n)):
            places = trace.responding(number)
            steps = range(max(0, trace.levels[number] - len(places)), trace.levels[number] + 1)
            right = trace.numbers(
                np.array([v for r, v in trace.figures(step).items() if r.quantity in OBJECTIVES])
                for step in steps
            )
            # The sum may be scaled in another cell.
            users = (
                [p for n in graph.users[number] & trace.unexplained for p in graph.places(n)]
                if len(places) == 1
                else []
            )

            def progress(
                world: World,
                places: list[Place] = places,
                right: Numbers = right,
                users: list[Place] = users,
            ) -> float:
                return max(
                    float(right.has(world.numbers(places)).mean()),
                    float(right.has(world.numbers(users)).any()),
                )

            is_named = bool(labels.LIKELIHOOD.search(trace.cells.label(places[0])))
            strength = Strength.WITNESS if is_named else Strength.OPEN
            if has_objective:
                strength = Strength.HUNCH if is_named else Strength.FAINT
            role = (
                Role(Quantity.LIKELIHOOD, trace.levels[number], None, (0,))
                if is_named and len(places) == 1
                else None
            )
            yield Claim(
                self, places, strength, progress, role=role, watched=frozenset(graph.owners(users))
            )


def _could_be_one(trace: Trace, number: int) -> bool:
    graph, flow = trace.graph, trace.run.flow
    inner = closure(
        [number], lambda n: graph.needs[n] & trace.run.fed if n in trace.unexplained else ()
    )
    if any(trace.is_labelling(n) for n in inner) or not trace.responds(number).any():
        return False
    logged = {n for n in inner if not LOGARITHMS.isdisjoint(graph.functions(n))}
    if number not in flow.sums:  # the logarithm of a sum
        return number in logged and bool(graph.needs[number] & flow.sums & trace.unexplained)
    if logged.isdisjoint(flow.pointwise) or "COUNTIF" in graph.functions(number):
        counts = trace.table.counts
        is_compared = counts and number in graph.downstream(graph.readers(counts.ranges))
        return (
            bool(is_compared)
            and not trace.last_step
            and COMPARISONS.isdisjoint(graph.functions(number))
        )
    sources = [n for n in inner - trace.unexplained if max(graph.pieces[n].area.shape) >= flow.many]
    return bool(inner & flow.bells) or not (
        sources and all(trace.has_quantity(n, Quantity.SHARE) for n in sources)
    )
