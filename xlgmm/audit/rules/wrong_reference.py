"""The right quantity, from another cluster or another step."""

from collections.abc import Iterator
from itertools import product

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.recognise.roles import Role

_MOST_TOKENS = 30


class WrongComponent(Rule):
    kind, rank, message = "wrong-component", 73, "The formula reads another cluster's cell."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        """A cell gives way to its like in another cluster, everywhere in the formula or once."""
        for (first, role), j in product(suspect.roles[:_MOST_TOKENS], range(suspect.trace.k)):
            own, places = suspect.read(first), suspect.cells_with(role._replace(cluster=j))
            if own and places and role.cluster not in (j, None):
                new = suspect.redirected(own, places[0])
                alike = [token for token, _ in suspect.roles if token.text == first.text]
                yield suspect.with_tokens(dict.fromkeys(alike, new))
                yield suspect.with_tokens({first: new})

    def names(self, mend: Mend) -> bool:
        return any(old.cluster != new.cluster for old, new in _alike(mend))

    def detail(self, mend: Mend) -> str:
        return mend.change_in_words


class WrongIteration(Rule):
    kind, rank, message = "wrong-iteration", 72, "The formula reads a cell of the wrong step."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        """Whatever is older gives way to its like from the step before, or the one before that."""
        new = {}
        for token, role in suspect.roles:
            steps = range(suspect.step - 1, max(role.step, suspect.step - 3), -1)
            places = [p for step in steps for p in suspect.cells_with(role._replace(step=step))]
            if (own := suspect.read(token)) and places:
                new[token] = suspect.redirected(own, places[0])
        yield suspect.with_tokens(new)

    def names(self, mend: Mend) -> bool:
        was, role = mend.before.role_at(mend.places[0]), mend.role
        is_repeat = bool(
            was and role and was.step != role.step and was._replace(step=role.step) == role
        )
        return is_repeat or any(old.step != new.step for old, new in _alike(mend))

    def detail(self, mend: Mend) -> str:
        return mend.change_in_words


def _alike(mend: Mend) -> list[tuple[Role, Role]]:
    pairs = ((swap.old_role, swap.new_role) for swap in mend.swaps)
    return [(old, new) for old, new in pairs if old and new and old.quantity is new.quantity]
