"""A workbook with its traces and claims, and whether a correction has made it better."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from xlgmm.audit import judge
from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.changes import Change, changed
from xlgmm.audit.claims import Claim
from xlgmm.audit.examine import Hints, examine
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.roles import OBJECTIVES, Quantity
from xlgmm.audit.rules import rules
from xlgmm.audit.trace import Trace


@dataclass(frozen=True, eq=False)
class Examination:
    """`nudges` says whether the probe takes another start as well as other data."""

    cells: Cells
    hints: Hints
    nudges: bool

    def with_changes(self, changes: Iterable[Change]) -> "Examination":
        return replace(self, cells=Cells(changed(self.cells.book, changes), self.cells.deadline))

    @cached_property
    def traces(self) -> list[Trace]:
        return examine(self.cells, self.hints, self.nudges)

    @cached_property
    def claims(self) -> list[tuple[Trace, Claim]]:
        own = ((trace, rule) for trace in self.traces for rule in rules())
        return [(trace, claim) for trace, rule in own for claim in rule.claims(trace)]

    @cached_property
    def failing(self) -> list[tuple[Trace, Claim]]:
        """Cells that are right as one thing are not suspected of being another."""
        failing = [(trace, claim) for trace, claim in self.claims if not claim.holds(trace.world)]
        failed = {claim for _, claim in failing}
        right = {place for _, claim in self.claims if claim not in failed for place in claim.places}
        return [
            (t, c)
            for t, c in failing
            if c.strength.is_doubt or c.rule.is_additional or not right.issuperset(c.places)
        ]

    @property
    def doubts(self) -> int:
        return sum(claim.strength.is_doubt for _, claim in self.failing)

    @property
    def first_doubted_step(self) -> int | None:
        steps = (claim.step for _, claim in self.failing if claim.strength.is_doubt)
        return min(filter(None, steps), default=None)

    @property
    def has_sound_steps(self) -> bool:
        return self.first_doubted_step is None

    @cached_property
    def foundations(self) -> set[Place]:
        """Cells that work out the first means or objective. No correction may spoil them."""
        return {
            self.cells.real(own[0])
            for trace in self.traces
            for role, own in trace.holders.items()
            if role.step <= 1 and (role.quantity is Quantity.MEAN or role.quantity in OBJECTIVES)
        }

    @cached_property
    def held(self) -> set[Place]:
        return {
            self.cells.real(place)
            for trace in self.traces
            for own in trace.holders.values()
            for place in own
        }

    @property
    def clusters(self) -> int:
        return max((trace.k for trace in self.traces), default=0)

    @property
    def fixed(self) -> int:
        """How many parameters are never updated."""
        variants = (trace.course.variant for trace in self.traces)
        return sum(v.fixed_weights + len(v.fixed_means + v.fixed_spreads) for v in variants)

    @property
    def reach(self) -> int:
        """The last step that is held."""
        return max((trace.last_step for trace in self.traces), default=-1)

    @property
    def score(self) -> tuple[int, int, int]:
        """Higher is better: more figures held, then fewer doubts, then fewer failing claims."""
        held = sum(
            len({role.parameter or role[:2] for role in trace.holders}) for trace in self.traces
        )
        return held, -self.doubts, -len(self.failing)


def bears_out(claim: Claim, before: Examination, after: Examination) -> bool:
    goes_further = after.reach > before.reach and not after.doubts
    if after.reach < before.reach or not (goes_further or before.foundations <= after.held):
        return False
    if len(after.cells.values.refusals) > len(before.cells.values.refusals):
        return False  # what cannot be calculated raises no doubts
    if after.clusters < min(before.clusters, 2) or (
        claim.step and not before.reach and after.clusters < 2
    ):
        return False  # one bell and a sum are other work
    if (
        claim.step
        and (before.first_doubted_step or claim.step) < claim.step
        and after.fixed > before.fixed
    ):
        return False  # it goes round a wrong parameter by not using it
    if claim.changes:
        return claim.strength.is_doubt or after.score[:2] >= before.score[:2]
    if claim.step is None:
        return after.score > before.score
    is_mended = all(map(judge.is_certified, after.traces)) and not after.doubts
    return after.score[0] > before.score[0] or (is_mended and after.score[1:] > before.score[1:])
