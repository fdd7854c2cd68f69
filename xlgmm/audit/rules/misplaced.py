"""A cell does not hold what the same cell holds in the step before, or for the other clusters."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby, product

from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.formulas import skeleton
from xlgmm.audit.labels import spread_named
from xlgmm.audit.places import Move, Place
from xlgmm.audit.recognise.roles import (
    OBJECTIVES,
    WEIGHTS,
    Quantity,
    Role,
)
from xlgmm.audit.tolerances import TYPED
from xlgmm.audit.trace import Trace
from xlgmm.sheet.model import CellError

_Miss = tuple[Place, Role, Strength]


class Misplaced(Rule):
    kind, rank = "mismatch", 10
    message = "This is not what EM gives here."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        misses = {
            place: (role, strength)
            for place, role, strength in (
                *_repeated(trace),
                *_from_the_start(trace),
                *_beside_clusters(trace),
                *_along_steps(trace),
            )
        }

        def order(place: Place) -> tuple[bool, int]:
            return misses[place][0].quantity in OBJECTIVES, misses[place][0].step

        for (is_objective, step), group in groupby(sorted(misses, key=order), order):
            roles = {place: misses[place][0] for place in group}
            strengths = {misses[place][1] for place in roles}
            first = min(roles, key=lambda place: trace.graph.depth[trace.cells.owner(place) or 0])

            progress = partial(trace.share_held, roles)
            yield Claim(
                self,
                [first, *(place for place in roles if place != first)],
                next(one for one in Strength if one in strengths),
                progress,
                role=roles[first],
                step=None if is_objective else step,
            )


def _along_steps(trace: Trace) -> Iterator[_Miss]:
    cells, move = trace.cells, trace.step_move
    if not move or cells.book.iterates:
        return
    regular = {
        role._replace(step=0)
        for role, one, other in trace.successions()
        if cells.move(one, other) == move
    }
    series = {
        role._replace(step=0): role for role in sorted(trace.holders, key=lambda role: -role.step)
    }
    for key, role in series.items():
        if not (role.parameter or role.quantity in OBJECTIVES):
            continue
        pairs = (
            r
            for r, one, other in trace.successions()
            if r._replace(step=0) == key and cells.move(one, other) == move
        )
        role = min(pairs, key=lambda one: one.step, default=role)
        for way in (1, -1):
            last = place = trace.holders[role][0]
            for step in range(
                role.step + way, 1000 if way > 0 else 0 - (key.quantity in OBJECTIVES), way
            ):
                if not (following := cells.moved(place, move.times(way))) or not trace.figures(
                    step
                ):
                    break
                place, wanted = following, role._replace(step=step)
                if trace.holds(place, wanted):
                    last = place
                    continue
                strength = _strength(trace, place, last, wanted, move.times(way), key in regular)
                if strength:
                    yield place, wanted, strength if way > 0 else Strength.HUNCH
                if not strength or role.parameter:
                    break


def _strength(
    trace: Trace, place: Place, last: Place, role: Role, move: Move, is_regular: bool
) -> Strength | None:
    """None if the steps may simply have ended, or be laid out otherwise from here on."""
    cells, value, text = trace.cells, trace.world.value(place), trace.cells.formula(place)
    if not isinstance(value, float | CellError):
        return None
    before, following = skeleton(cells.formula(last) or ""), cells.moved(place, move)
    goes_on = following is not None and skeleton(cells.formula(following) or "") == before
    if not text:
        is_within = is_regular and goes_on and role.step <= trace.last_step
        return Strength.WITNESS if is_within or _is_pasted(trace, place, role) else None
    is_alike = skeleton(text) == before
    if any(trace.holds(place, role._replace(step=step)) for step in range(role.step + 1)):
        is_repeat = (is_alike or is_regular) and before != "@" != skeleton(text)
        return Strength.WITNESS if is_repeat and not trace.has_stopping_rule else None
    is_other_form = cells.owner(place) in trace.proven and role.parameter in trace.held
    is_usual = any(role._replace(cluster=j) in trace.holders for j in range(trace.k))
    if role in trace.holders or (is_other_form and not is_usual):
        return None
    labels = {re.sub(r"\d", "", cells.label(one)) for one in (place, last)}
    if not (role.parameter or is_alike or goes_on or len(labels) == 1):
        return None
    is_begun = role.step <= trace.last_step
    if is_regular and (is_alike or goes_on or is_begun):
        return Strength.WITNESS
    return Strength.HUNCH if cells.owner(place) in trace.unexplained else None


def _is_pasted(trace: Trace, place: Place, role: Role) -> bool:
    right = trace.today.figure(role)
    return right is not None and math.isclose(
        trace.cells.actual.number(place), right, rel_tol=TYPED
    )


def _repeated(trace: Trace) -> Iterator[_Miss]:
    """The same formula gives the same mean again, from another E step that nothing has chosen."""
    cells, graph = trace.cells, trace.graph
    for role, own in trace.holders.items():
        if (
            role.quantity is not Quantity.MEAN
            or trace.course.has_settled_by(role.step)
            or trace.has_stopping_rule
        ):
            continue
        shape = skeleton(cells.formula(own[0]) or "")
        alike = sorted(
            (p for p in own if skeleton(cells.formula(p) or "") == shape != "@"), key=cells.position
        )
        if len(alike) < 2 or cells.values.passes or not trace.figures(role.step + 1):
            continue
        first, second = (graph.upstream(graph.owners([place])) for place in alike[:2])
        is_chosen = any(
            trace.picks(n) and n not in trace.run.flow.pointwise for n in second - first
        )
        flow = trace.run.flow
        bells = sum(
            flow.many if n in flow.sums else graph.pieces[n].area.size
            for n in (second - first) & flow.bells
        )
        if (first == second or bells >= flow.many) and not is_chosen:
            # The first step may be shown twice, as a worked example.
            strength = Strength.OPEN if role.step > 1 else Strength.HUNCH
            yield alike[1], role._replace(step=role.step + 1), strength


def _beside_clusters(trace: Trace) -> Iterator[_Miss]:
    cells, step = trace.cells, trace.last_step
    held = {
        role: own[0]
        for role, own in trace.holders.items()
        if role.step == step and role.cluster is not None
    }
    settled = {role.parameter for role in held}
    start = [place for own in trace.start.values() for place in own]
    for role, other in product([role for role in held if role.parameter], range(trace.k)):
        wanted = role._replace(cluster=other)
        if wanted.parameter in settled or not trace.moves(wanted):
            continue
        pairs = (
            (one, held.get(r._replace(cluster=other)))
            for r, one in held.items()
            if r.cluster == role.cluster
        )
        for move in dict.fromkeys(cells.move(one, two) for one, two in pairs if two and one != two):
            if place := cells.moved(held[role], move):
                is_typed = cells.owner(place) is None and _is_pasted(trace, place, wanted)
                number = cells.owner(place)
                # What is made of the new and the old parameters alone measures the change.
                is_change = (
                    number is not None
                    and not trace.graph.readers_of(start).isdisjoint([number])
                    and trace.run.flow.sums.isdisjoint(
                        {number, *trace.graph.needs[number]} - trace.firsts([step])
                    )
                )
                shapes = {skeleton(cells.formula(one) or "") for one in (place, held[role])}
                is_astray = (
                    number in trace.unexplained
                    or (number not in trace.run.fed and len(shapes) == 1)
                    or (number in trace.run.fed and role.quantity is Quantity.MEAN)
                    or (number in trace.run.fed - trace.proven and role.quantity in WEIGHTS)
                )
                if is_typed or (is_astray and not is_change):
                    yield (
                        place,
                        wanted,
                        Strength.HUNCH
                        if role.quantity in WEIGHTS and not is_typed
                        else Strength.WITNESS,
                    )
                    break


def _from_the_start(trace: Trace) -> Iterator[_Miss]:
    """Results that stand beside the start, under the same labels, are meant to replace it."""
    cells, start = trace.cells, {role: own[0] for role, own in trace.start.items()}
    pairs = [
        (place, trace.holders.get(role._replace(step=1)))
        for role, place in start.items()
        if role.quantity is Quantity.MEAN
    ]
    moves = Counter(cells.move(place, one) for place, own in pairs if own for one in own)
    for move in (
        move
        for move, count in moves.most_common(1)
        if count == len(pairs) > 1 and move.count(0) == 2
    ):
        for role, place in start.items():
            wanted, other = role._replace(step=1), cells.moved(place, move)
            if (
                not other
                or wanted in trace.holders
                or (
                    wanted.parameter in trace.held
                    and (
                        role.quantity is Quantity.PRECISION
                        or spread_named(cells.label(place)) not in (None, role.quantity)
                    )
                )
                or not trace.moves(wanted)
                or cells.owner(other) not in trace.run.fed
            ):
                continue
            if (
                cells.label(other) in (cells.label(place), "")
                and type(trace.world.value(other)) is float
            ):
                yield other, wanted, Strength.WITNESS if trace.last_step == 1 else Strength.HUNCH
