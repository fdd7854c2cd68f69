"""A table of results that takes some parameters from an earlier step than the rest."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.places import Place, closure
from xlgmm.audit.recognise.roles import Role
from xlgmm.audit.trace import Trace


class MixedSummary(Rule):
    kind, rank = "wrong-iteration", 28
    message = "This result is from an earlier step than those beside it."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        for table in _tables(trace):
            step = max(role.step for role in table.values())
            wanted = {place: role._replace(step=step) for place, role in table.items()}
            behind = {
                p: r for p, r in wanted.items() if r in trace.holders and not trace.holds(p, r)
            }

            def progress(world: World, behind: dict[Place, Role] = behind) -> float:
                return float(np.mean([trace.holds(*pair, world) for pair in behind.items()]))

            # A table that has a parameter twice compares steps.
            if behind and len(set(wanted.values())) == len(table) >= 2 * len(behind):
                yield Claim(self, list(behind), Strength.HUNCH, progress)


def _tables(trace: Trace) -> Iterator[dict[Place, Role]]:
    """Cells side by side that repeat a parameter, and that no step reads."""
    copies = {
        place: role
        for role, own in trace.holders.items()
        for place in own[1:]
        if role.parameter and trace.cells.owner(place) not in trace.in_steps
    }

    def beside(place: Place) -> list[Place]:
        near = (
            Place(place.sheet, place.row + a, place.column + b)
            for a in (-1, 0, 1)
            for b in (-1, 0, 1)
        )
        return [other for other in near if other in copies]

    while copies:
        yield {place: copies.pop(place) for place in sorted(closure([min(copies)], beside))}
