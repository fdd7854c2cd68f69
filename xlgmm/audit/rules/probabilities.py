"""The probabilities that a sheet gives its points, or new values, once the fit is done."""

from collections.abc import Iterator

from xlgmm.audit.calculate.graph import BELLS
from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.places import Place, closure
from xlgmm.audit.recognise.numbers import Numbers, is_telling
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.tolerances import NOTHING
from xlgmm.audit.trace import Trace
from xlgmm.sheet.formula import Call, Node, Operation, Reference, walk

_STEPS_BEHIND = 2  # a table may use the parameters of the last step or of the one before


class Probabilities(Rule):
    kind, rank = "mismatch", 40
    message = "This does not lead to the probabilities that the final fit gives."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, flow, last = trace.graph, trace.run.flow, trace.last_step
        tables = [
            n
            for n in graph.in_order(trace.run.fed - trace.proven - flow.sums)
            if trace.has_quantity(n, Quantity.SHARE)
            or (n in trace.unexplained and _is_a_ratio(trace, n))
        ]
        is_final = any(trace.levels[n] > last - _STEPS_BEHIND for n in tables)
        for number in (n for n in tables if not trace.has_quantity(n, Quantity.PLAIN_SHARE)):
            is_new = graph.upstream([number]).difference(trace.proven).isdisjoint(flow.bells)
            # An early step may be shown for its own sake, but not to give the only classes.
            is_used = (
                not is_final
                and number in graph.bells
                and any(map(trace.is_labelling, graph.downstream([number])))
            )
            is_stale = (is_new or is_used) and trace.levels[number] <= last - _STEPS_BEHIND
            level = last if is_stale else trace.levels[number]
            right = trace.lines_with(
                Quantity.SHARE,
                {level + 1, last + 1} if is_stale or number in trace.unexplained else {level + 1},
            )
            places = trace.responding(number)

            def progress(
                world: World, places: list[Place] = places, right: Numbers = right
            ) -> float:
                found = world.numbers(places)
                return float(right.has(found, NOTHING).mean() * is_telling(found).any())

            if places:
                subject = "the new values' probabilities" if is_new else "the final probabilities"
                yield Claim(self, places, Strength.HUNCH, progress, subject)


def _is_a_ratio(trace: Trace, number: int) -> bool:
    """Something over a sum of bells that are not yet part of a step, or the same in logarithms."""
    graph, filled = trace.graph, trace.graph.pieces[number].filled

    def has_bells(node: Node) -> bool:
        for part in walk(node):
            if isinstance(part, Call) and part.name in BELLS:
                return True
            if isinstance(part, Reference):
                own = trace.cells.owners_in(str(part.sheet), graph.pieces[number].reach(part))
                inner = closure(
                    own - trace.proven - trace.run.flow.sums,
                    lambda n: graph.needs[n] - trace.proven - trace.run.flow.sums,
                )
                if not graph.bells.isdisjoint(inner - trace.run.flow.sums):
                    return True
        return False

    if filled.tree is None or graph.functions(number).isdisjoint({"/", "EXP"}):
        return False
    pairs = (
        zip(node.operators, node.arguments[1:], strict=True)
        for node in walk(filled.tree)
        if isinstance(node, Operation)
    )
    return any(sign == "/" and has_bells(divisor) for own in pairs for sign, divisor in own) or (
        isinstance(filled.tree, Call)
        and filled.tree.name == "EXP"
        and has_bells(filled.tree.arguments[0])
    )
