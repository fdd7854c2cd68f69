"""The chain of steps ends before the sheet's sums do."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.graph import COMPARISONS, LOGARITHMS
from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.places import closure
from xlgmm.audit.recognise.reading import figure_pieces
from xlgmm.audit.recognise.roles import (
    OBJECTIVES,
    SPREADS,
    WEIGHTS,
    Parameter,
    Quantity,
    Role,
    figures_of,
)
from xlgmm.audit.recognise.textbook import Course
from xlgmm.audit.trace import Trace

_STEP_DEPTH = 9  # formulas, from a step's first sums to its last parameter
_SORTING = COMPARISONS | {"MAX", "MIN", "RANK", "COUNTIF", "COUNTIFS"}


class BrokenStep(Rule):
    kind, rank = "mismatch", 15
    message = "This is the first formula whose result has no place in EM."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        last = trace.last_step
        held = trace.held
        lacking = _lacking(trace, last, held) if last else set()
        stage = _stage(trace, last) if lacking else set()
        own = {n for n in stage if _could_be_a_parameter(trace, n, stage)}
        if lacking and own:
            yield self._claim(
                trace, last, lacking, stage, self._strength(trace, lacking, own, stage)
            )
        stage, flow = _stage(trace, last + 1), trace.run.flow
        lines = (trace.run.fed & flow.pointwise) - flow.sums
        sums = {
            n
            for n in stage & trace.run.flow.sums & trace.unexplained
            if _weighs_the_data(trace, n, stage)
            and (n in flow.bells or trace.graph.needs[n] & lines)
        }
        if sums or (
            _is_begun(trace) and any(_could_be_a_parameter(trace, n, stage) for n in stage)
        ):
            wanted = _lacking(trace, last + 1, held)
            had = {key for key in wanted if not last or (key[0], last, *key[2:]) in held}
            yield self._claim(
                trace, last + 1, had or wanted, stage, self._next_strength(trace, sums, stage)
            )

    def _strength(
        self, trace: Trace, lacking: set[Parameter], own: set[int], stage: set[int]
    ) -> Strength:
        if trace.goes_on(own):
            return Strength.WITNESS
        if all(key[0] == WEIGHTS for key in lacking):
            values = np.concatenate([trace.world.of(trace.graph.pieces[n]).ravel() for n in own])
            return Strength.OPEN if trace.last_step == 1 and (values <= 1).any() else Strength.HUNCH
        is_begun = any(
            r.step == trace.last_step and r.quantity in {Quantity.MEAN, *SPREADS}
            for r in trace.holders
        )
        is_likely = any(_weighs_the_data(trace, n, stage) for n in own)
        return Strength.OPEN if is_likely and (is_begun or trace.last_step == 1) else Strength.HUNCH

    def _next_strength(self, trace: Trace, sums: set[int], stage: set[int]) -> Strength:
        if not trace.last_step:  # a sheet for Solver has no need of a step
            is_solved = any(role.quantity in OBJECTIVES for role in trace.holders)
            return (
                Strength.HUNCH
                if is_solved and not trace.goes_on(sums) and not _is_begun(trace)
                else Strength.OPEN
            )
        bells = trace.graph.upstream(sums) & stage & trace.run.flow.bells & trace.unexplained
        if not (bells or trace.goes_on(sums)):
            return Strength.HUNCH
        # Curves that were never normal ones may belong to another kind of mixture.
        has_been_right = trace.reading.has_curves or trace.last_step > 1
        return Strength.WITNESS if has_been_right and trace.goes_on(sums) else Strength.OPEN

    def _claim(
        self, trace: Trace, step: int, wanted: set[Parameter], stage: set[int], strength: Strength
    ) -> Claim:
        graph, watched = trace.graph, stage & set(figure_pieces(trace.run))
        figures = trace.figures(step)
        roles = {r: v for r, v in figures.items() if r.parameter or r.quantity is Quantity.SIZE}
        pieces, slack = [graph.pieces[n] for n in watched], trace.slack(roles)
        rights = [[own.get(role, np.nan) for role in roles] for own in _possible(trace, step)]

        def held(world: World) -> set[Parameter]:
            is_held = trace.numbers(map(world.of, pieces)).has(rights, slack).max(axis=0)
            return {r.parameter or r for r, is_it in zip(roles, is_held, strict=True) if is_it}

        before, weights = held(trace.world), {key for key in wanted if key[0] == WEIGHTS}
        # A sheet may stop anywhere in its last step, so a hunch is borne out by less.
        enough = min(len(wanted), trace.k) if strength is Strength.HUNCH else len(wanted)

        def progress(world: World) -> float:
            if before - (after := held(world)):
                return 0.0
            found = after & wanted
            found |= weights if len(weights - found) == 1 < len(weights) else set()
            return max(len(found), 0.5 * any(key[0] != WEIGHTS for key in after - before)) / max(
                enough, 1
            )

        doubted = graph.in_order(watched & trace.unexplained or watched)
        places = [place for number in doubted for place in graph.places(number)[:50]]
        return Claim(self, places, strength, progress, step=step, watched=frozenset(watched))


def _possible(trace: Trace, step: int) -> Iterator[dict[Role, float]]:
    """The step's figures, also under the variants that the steps so far cannot rule out."""
    course, held = trace.course, {role.quantity for role in trace.holders}
    yield trace.figures(step)
    variants = [course.variant._replace(fixed_weights=True)] * (
        step == 2 and held.isdisjoint(WEIGHTS)
    )
    variants += [course.variant._replace(shape="tied")] * (step == 1 and held.isdisjoint(SPREADS))
    for variant in variants:
        if (other := Course(course.points, course.start, variant)).reaches(step):
            yield figures_of(other, step)


def _is_begun(trace: Trace) -> bool:
    return any(r.quantity is Quantity.SUM and r.step > trace.last_step for r in trace.holders)


def _lacking(trace: Trace, step: int, held: set[Parameter]) -> set[Parameter]:
    """One weight follows from the others."""
    wanted = {
        role.parameter for role in trace.figures(step) if role.parameter and trace.moves(role)
    } - held
    weights = {key for key in wanted if key[0] == WEIGHTS}
    return wanted - weights if len(weights) == 1 else wanted


def _stage(trace: Trace, step: int) -> set[int]:
    """The pieces that follow from the step before, up to the bells of the step after."""
    graph, flow = trace.graph, trace.run.flow
    own = {
        n
        for n in trace.run.fed - graph.upstream(trace.firsts([step - 1]))
        if trace.levels[n] >= step - 1
    }
    own -= graph.downstream((graph.downstream(own & flow.sums) & flow.bells) - flow.sums)
    summed = graph.downstream(own & flow.sums) & own
    weighing = [n for n in summed & flow.sums if _weighs_the_data(trace, n, own)] or summed
    deepest = min((graph.depth[number] for number in weighing), default=0) + _STEP_DEPTH
    return {number for number in own if graph.depth[number] <= deepest}


def _weighs_the_data(trace: Trace, number: int, stage: set[int]) -> bool:
    """Whether the data come into it other than through a bell, with nothing to sort or count."""
    graph, flow = trace.graph, trace.run.flow
    inner = closure([number], lambda n: (graph.needs[n] & stage) - (flow.bells - flow.sums))
    if any(
        not _SORTING.isdisjoint(graph.functions(n))
        and n in trace.unexplained
        and "IF" not in graph.functions(n)
        for n in inner
    ):
        return False
    if any(trace.is_labelling(n) for n in inner):
        return False
    is_likelihood = number in flow.bells and not LOGARITHMS.isdisjoint(graph.functions(number))
    plain = flow.pointwise - flow.fed - flow.sums
    return not is_likelihood and any(n in flow.readers or graph.needs[n] & plain for n in inner)


def _could_be_a_parameter(trace: Trace, number: int, stage: set[int]) -> bool:
    """What is made of parameters alone, as a measure of convergence is, adds nothing new."""
    graph, sums = trace.graph, trace.run.flow.sums
    if number not in trace.unexplained or (
        number in trace.run.flow.pointwise and number not in sums
    ):
        return False
    if number in sums and any(
        not LOGARITHMS.isdisjoint(graph.functions(n)) and "/" not in graph.functions(n)
        for n in graph.needs[number] & stage & trace.run.flow.pointwise - sums
    ):
        return False  # a sum of logarithms
    inner = closure([number], lambda n: graph.needs[n] & stage if n in trace.unexplained else ())
    parameters = graph.owners(
        place for role, own in trace.holders.items() if role.parameter for place in own
    )
    return bool((inner - parameters) & sums) and not any(trace.is_labelling(n) for n in inner)
