"""The first step does not read the start as its table is laid out."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.explain.references import References
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import slots
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.roles import WEIGHTS, Role, figures_of
from xlgmm.audit.recognise.start_cells import with_values
from xlgmm.audit.recognise.textbook import Course, Theta, distance
from xlgmm.audit.trace import Trace


class StartLayout(Rule):
    kind, rank = "mismatch", 25
    message = "The first step does not use each cluster's own starting values."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        start, graph = trace.course.start, trace.graph
        if not isinstance(start, Theta) or trace.cells.book.iterates:
            return
        places = trace.laid_out
        if not any(role.quantity in WEIGHTS for role in trace.holders) and trace.last_step:
            places = {role: place for role, place in places.items() if role.quantity not in WEIGHTS}
        meant = with_values(
            start, {role: trace.world.number(place) for role, place in places.items()}
        )
        step = min(1, trace.last_step)
        if not places or distance(start, meant) < 1e-7:
            return
        # Solver may have each curve's height in place of its weight.
        by_height = meant._replace(weights=start.weights * (meant.sds / start.sds).prod(axis=1))
        courses = [
            Course(trace.course.points, one, trace.course.variant)
            for one in (meant, by_height)[: 1 if step else 2]
        ]
        rights = [
            figures_of(one, step, trace.reading.scale) for one in courses if one.reaches(step)
        ]
        held = {
            own[0]: [right[role] for right in rights]
            for role, own in trace.holders.items()
            if role.step == step and (role.parameter or not step) and rights and role in rights[0]
        }

        def progress(world: World) -> float:
            is_right = np.isclose(world.numbers(held)[:, None], list(held.values()), 1e-7, 0)
            return float(is_right.mean(axis=0).max())

        if held:
            yield Claim(
                self,
                list(held),
                Strength.HUNCH,
                progress,
                changes=_exchanged(trace, places),
                step=step,
                watched=frozenset(graph.owners(held)),
            )


def _exchanged(trace: Trace, places: dict[Role, Place]) -> list[Change]:
    """If the clusters read each other's cells, which no single edit can put right."""
    moves = {
        cells[-1]: place
        for role, place in places.items()
        if (cells := trace.start.get(role)) and place not in cells
    }
    graph, references, changes = trace.graph, References(trace.cells.book), []
    for number in graph.in_order(trace.run.feeders) if set(moves) == set(moves.values()) else ():
        cell = Suspect.of_piece(trace, references, number, 1)
        reads = ((token, own) for token in slots(cell.text) if (own := cell.read(token)))
        new = {
            token: cell.redirected(own, place)
            for token, own in reads
            if (place := moves.get(own.corner))
        }
        changes += [cell.change(cell.with_tokens(new))] * bool(new)
    return changes
