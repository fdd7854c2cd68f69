"""The right quantity, from another cluster or another step."""

from collections.abc import Iterator

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.recognise.roles import Role


class WrongComponent(Rule):
    kind, rank, message = "wrong-component", 73, "The formula reads another cluster's cell."

    def names(self, mend: Mend) -> bool:
        return any(old.cluster != new.cluster for old, new in _alike(mend))

    def detail(self, mend: Mend) -> str:
        return mend.change_in_words


class WrongIteration(Rule):
    kind, rank, message = "wrong-iteration", 72, "The formula reads a cell of the wrong step."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        """Every older parameter gives way to that of the step before."""
        new = {}
        for token, role in suspect.roles:
            own, places = (
                suspect.read(token),
                suspect.cells_with(role._replace(step=suspect.step - 1)),
            )
            if own and places and role.parameter and role.step < suspect.step - 1:
                moved = own.moved(places[0].row - own.area.top, places[0].column - own.area.left)
                new[token] = suspect.references.spell(
                    moved._replace(sheet=places[0].sheet), suspect.home
                )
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
