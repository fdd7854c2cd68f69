"""A table of results that takes some parameters from an earlier step than the rest."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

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

            progress = partial(trace.share_held, behind)
            # A table that has a parameter twice compares steps.
            if behind and len(set(wanted.values())) == len(table) >= 2 * len(behind):
                yield Claim(self, list(behind), Strength.HUNCH, progress)


class RepeatedResult(Rule):
    kind, rank = "wrong-component", 28
    message = "The results show one cluster's figure twice, and not the other's."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        for table in _tables(trace):
            for (first, role), (second, same) in combinations(table.items(), 2):
                others = (role._replace(cluster=j) for j in range(trace.k))
                lacking = [one for one in others if one not in table.values()]
                if role != same or len(lacking) != 1 or role.step != trace.last_step:
                    continue
                if lacking[0] in trace.holders and not trace.holds(first, lacking[0]):
                    place = first if lacking[0] < role else second
                    progress = partial(trace.share_held, {place: lacking[0]})
                    yield Claim(self, [place], Strength.HUNCH, progress)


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
