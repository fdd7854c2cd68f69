"""The probabilities that a sheet gives its points, or new values, once the fit is done."""

from collections.abc import Iterator

from xlgmm.audit import labels
from xlgmm.audit.calculate.graph import BELLS
from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.places import Place, closure
from xlgmm.audit.recognise.numbers import Numbers, is_telling
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.tolerances import NOTHING
from xlgmm.audit.trace import Trace
from xlgmm.sheet.formula import Call, Literal, Node, Operation, Reference, walk

_OF_A_DENSITY = (0.5, 1, 2)
_STEPS_BEHIND = 2  # a table may use the parameters of the last step or of the one before


class Probabilities(Rule):
    kind, rank = "mismatch", 40
    message = "This does not lead to the probabilities that the final fit gives."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, flow, last = trace.graph, trace.run.flow, trace.last_step
        if trace.has_broken_chain:
            return
        tables = [
            n
            for n in graph.in_order(trace.run.fed - trace.proven - flow.sums)
            if trace.has_quantity(n, Quantity.SHARE)
            or (n in trace.unexplained and _is_a_ratio(trace, n))
            or _is_called_one(trace, n)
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

            # A typed share may be a prevalence of the user's own, in place of the weights.
            typed = list(_typed_factors(trace, number)) if number in trace.unexplained else []
            if places and min(typed, default=1) >= 1:
                subject = "the new values' probabilities" if is_new else "the final probabilities"
                is_firm = _is_called_one(trace, number) and not typed
                is_firm &= trace.new_values is not None or number in flow.pointwise
                strength = Strength.OPEN if is_firm and not is_stale else Strength.HUNCH
                is_over_one = (graph.ideal.numbers(places) > 1 + 1e-9).any()
                if is_firm and is_over_one and "100" not in graph.pieces[number].filled.block.text:
                    strength = Strength.WITNESS
                yield Claim(self, places, strength, progress, subject)

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        """The odds, where the probability is wanted."""
        tree, text = suspect.tree, suspect.text
        if isinstance(tree, Operation) and tree.operators[-1] == "/":
            part, rest = text[: text.index("/", tree.arguments[-2].span[1])], tree.arguments[-1]
            yield f"{part}/({part}+{text[slice(*rest.span)]})"


def _late(trace: Trace, number: int) -> set[int]:
    """The piece, and what it is made of since the last parameters."""
    earlier = trace.in_steps | trace.run.flow.sums
    return closure([number], lambda n: (trace.graph.needs[n] & trace.run.fed) - earlier)


def _is_called_one(trace: Trace, number: int) -> bool:
    """By its label, and made of densities, unlike the chance of passing a limit."""
    graph, label = trace.graph, trace.cells.label(trace.cells.corner(number))
    is_last = not graph.users[number] and labels.POSTERIOR.search(label)
    if not (labels.PROBABILITY.search(label) if number in trace.unexplained else is_last):
        return False
    own = _late(trace, number)
    if any(trace.picks(n) or trace.is_labelling(n) for n in own & trace.unexplained):
        return False
    if any(trace.has_quantity(n, Quantity.SHARE) for n in own - {number}):
        return False
    trees = (graph.pieces[n].filled.tree for n in own & graph.bells)
    calls = [n for tree in trees if tree for n in walk(tree) if isinstance(n, Call)]
    bells = [call for call in calls if call.name in BELLS]
    return bool(bells) and not any(map(_is_cumulative, bells))


def _is_cumulative(bell: Call) -> bool:
    if bell.name in ("EXP", "PHI"):
        return False
    flag = bell.arguments[-1] if bell.name != "NORMSDIST" and bell.arguments else None
    is_false = isinstance(flag, Call) and flag.name == "FALSE"
    return not (is_false or (isinstance(flag, Literal) and not flag.value))


def _typed_factors(trace: Trace, number: int) -> Iterator[float]:
    """The numbers outside its bells that neither the fit nor its start gives."""
    start = {place for own in trace.start.values() for place in own}
    graph, cells = trace.graph, trace.cells
    for n in _late(trace, number):
        piece = graph.pieces[n]
        nodes = list(walk(piece.filled.tree)) if piece.filled.tree else []
        bells = [node for node in nodes if isinstance(node, Call) and node.name in BELLS]
        inside = {id(part) for bell in bells for part in walk(bell)}
        for node in (node for node in nodes if id(node) not in inside):
            value: object = node.value if isinstance(node, Literal) else None
            if isinstance(node, Reference):
                place = Place(str(node.sheet), *piece.reach(node)[:2])
                is_given = place in start or cells.owner(place) in trace.run.fed
                value = None if is_given else cells.actual.value(place)
            if type(value) is float and 0 < value < 100 and value not in _OF_A_DENSITY:
                yield value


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
