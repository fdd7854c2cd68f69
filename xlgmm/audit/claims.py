"""What rules are, and what they give to the judge."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, ClassVar

from xlgmm.audit.calculate.world import World
from xlgmm.audit.changes import Change
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.reading import Reading
from xlgmm.audit.recognise.roles import Role
from xlgmm.audit.trace import Trace

if TYPE_CHECKING:
    from xlgmm.audit.explain.mend import Mend
    from xlgmm.audit.explain.suspect import Suspect


class Strength(Enum):
    """What it means if a claim fails, and no correction can be found that makes it hold."""

    WITNESS = "an error all the same: a number is not the textbook's under any reading"
    OPEN = "no verdict: the cells could be part of the fit, and were not understood"
    HUNCH = "nothing: the cells may well be meant for something else"
    FAINT = "nothing, and only the cells' peers or a well-known mistake can bear it out"
    CAUTION = "a warning, for which no correction is sought"

    @property
    def is_doubt(self) -> bool:
        return self in (Strength.WITNESS, Strength.OPEN)


@dataclass(frozen=True, eq=False)
class Claim:
    """That some cells hold what they should. `progress` says how nearly they do in a world, from 0
    to 1; without it they plainly do not. `subject` is what a report lists as checked."""

    rule: "Rule"
    places: list[Place]
    strength: Strength = Strength.WITNESS
    progress: Callable[[World], float] | None = None
    subject: str = ""
    detail: str = ""
    expected: float | None = None
    role: Role | None = None
    """What the first cell should hold."""
    changes: list[Change] = field(default_factory=list)
    """A correction that the rule knows already."""
    step: int | None = None
    """The step at stake. Whatever the step before it rests on is above suspicion."""
    watched: frozenset[int] = frozenset()
    """The pieces that `progress` looks at, if more than those of `places`."""

    under: Reading | None = None
    """The reading that the claim rests on, if it is not the trace's own."""

    def holds(self, world: World) -> bool:
        return self.progress is not None and self.progress(world) >= 1


class Rule:
    """One kind of finding. Each file in `rules/` has a subclass, which overrides what it needs."""

    kind: ClassVar[str]
    message: ClassVar[str]
    rank: ClassVar[int] = 50
    """Rules are asked in this order, so the more specific have the lower ranks."""
    is_method: ClassVar[bool] = False
    """Whether it is one finding wherever it occurs, and not one for each formula."""

    is_additional: ClassVar[bool] = False
    """Whether its hunches stand even about cells that another rule finds right."""

    def claims(self, trace: Trace) -> Iterable[Claim]:
        return ()

    def cautions(self, trace: Trace) -> Iterable[Claim]:
        """Asked for only once the arithmetic is right."""
        return ()

    def corrections(self, suspect: "Suspect") -> Iterable[str]:
        """Formulas to try in a suspect's place, ahead of the general search."""
        return ()

    def names(self, mend: "Mend") -> bool:
        """Whether a fault, as its numbers and its correction show it, is of this kind."""
        return False

    def detail(self, mend: "Mend") -> str:
        return ""
