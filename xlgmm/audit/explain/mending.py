"""Mend one fault after another, so that each cause is found and none of its consequences."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from xlgmm.audit import judge
from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.changes import Change, changed
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.examine import Hints, examine
from xlgmm.audit.explain.copies import options_for
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.search import Search
from xlgmm.audit.explain.trials import Budget
from xlgmm.audit.formulas import skeleton
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.roles import OBJECTIVES, Quantity
from xlgmm.audit.rules import rules
from xlgmm.audit.trace import Trace

_MOST_MENDS, _MOST_RECONSIDERED = 40, 6
_MOST_OPTIONS = 8  # ways to copy a correction, while none has helped
_MOST_CORRECTIONS = 12  # for one claim; each has the whole workbook examined again
_COST_OF_AN_EXAMINATION = 1_500
_MOST_RIVALS, _BUDGET_FOR_A_BETTER = 3, 60_000
_BUDGET_FOR_A_HUNCH, _BUDGET, _WHOLE_BUDGET = 25_000, 250_000, 700_000


@dataclass(frozen=True, eq=False)
class Examination:
    cells: Cells
    traces: list[Trace]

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
    def has_sound_steps(self) -> bool:
        return not any(claim.strength.is_doubt and claim.step for _, claim in self.failing)

    @cached_property
    def sound(self) -> set[Place]:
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
        return max((trace.last_step for trace in self.traces), default=-1)

    @property
    def score(self) -> tuple[int, int, int]:
        held = sum(
            len({role.parameter or role[:2] for role in trace.holders}) for trace in self.traces
        )
        return held, -self.doubts, -len(self.failing)


class _Amended(NamedTuple):
    changes: list[Change]
    after: Examination
    is_likely: bool

    @property
    def is_decisive(self) -> bool:
        """An unlikely correction that leaves doubts may only make up for a slip somewhere else."""
        return self.is_likely or not self.after.doubts

    @property
    def merit(self) -> tuple[int, ...]:
        """While a step is in doubt, nothing shows that copies beyond it were mended rightly."""
        held, *rest = self.after.score
        is_sound = self.after.has_sound_steps
        return held, is_sound, *(rest if is_sound else ()), -len(self.changes)


class Mending:
    """`faults` are the errors, each with the rule that names it. `open` are the claims that
    could be neither borne out nor put aside. `last` is the workbook with every correction made."""

    def __init__(self, cells: Cells, hints: Hints, nudges: bool = True) -> None:
        self._hints, self._nudges, self._left = hints, nudges, _WHOLE_BUDGET
        self.first = self.last = Examination(cells, examine(cells, hints, nudges))
        self.faults: list[tuple[Rule, Mend]] = []
        self.open: list[Claim] = []
        self._examined = 0
        self._on_trial: list[tuple[int, int, Examination]] = []
        """For each unlikely correction: its step, and the faults and the workbook before it."""
        self._given_up: set[tuple[str, Place]] = set()

    def run(self) -> "Mending":
        while len(self.faults) < _MOST_MENDS and self._mend_one():
            pass
        self._drop_the_fruitless()
        self._drop_the_needless()
        for trace, claim in self._causes():
            mend = self._unmended(trace, claim)
            rule = _named(mend)
            if claim.strength is Strength.WITNESS or (
                claim.strength is Strength.OPEN and rule is not claim.rule and not claim.role
            ):
                self.faults.append((rule, mend))
            elif claim.strength is Strength.OPEN:
                self.open.append(replace(claim, places=mend.places))
        return self

    def _drop_the_fruitless(self) -> None:
        """An unlikely correction is kept only if its step was mended in the end."""
        doubted = [c.step for _, c in self.last.failing if c.strength.is_doubt and c.step]
        for step, count, before in self._on_trial:
            if doubted and min(doubted) <= step:
                self.faults, self.last = self.faults[:count], before
                return

    def _drop_the_needless(self) -> None:
        """A correction that went part of the way may turn out to be a wrong turn."""
        book, deadline = self.first.cells.book, self.first.cells.deadline
        for fault in list(self.faults) if 1 < len(self.faults) <= _MOST_RECONSIDERED else ():
            others = [one for one in self.faults if one is not fault]
            cells = Cells(changed(book, (c for _, mend in others for c in mend.changes)), deadline)
            without = Examination(cells, examine(cells, self._hints, self._nudges))
            if without.score >= self.last.score:
                self.faults, self.last = others, without

    def _causes(self, with_rivals: bool = False) -> Iterator[tuple[Trace, Claim]]:
        """The failing claims, without those that follow from an earlier one. A *rival* is another
        account of what is wrong, in the same step or the next."""
        spoilt, steps = set[int](), set[int | None]()
        for trace, claim in self.last.failing:
            own = trace.graph.owners(claim.places) or trace.graph.readers_of(claim.places[:9])
            if spoilt.isdisjoint(own):
                yield trace, claim
                if claim.strength.is_doubt:
                    frontier = self._search(trace, claim).frontier if claim.progress else []
                    spoilt |= trace.graph.downstream(own | set(frontier))
                    # What looks like a first step may be Solver's objective.
                    steps |= {None} if not trace.last_step else set()
                    steps |= {claim.step, claim.step + 1} if claim.step else set()
            elif with_rivals and claim.strength.is_doubt and claim.step in steps:
                yield trace, claim

    def _search(self, trace: Trace, claim: Claim) -> Search:
        is_sound = self.last.has_sound_steps
        most = _BUDGET_FOR_A_HUNCH if is_sound else _BUDGET_FOR_A_BETTER
        most = _BUDGET if claim.strength.is_doubt or (claim.under and not is_sound) else most
        budget = Budget(min(self._left, most), trace.world)
        return Search(trace.under(claim.under) if claim.under else trace, claim, rules(), budget)

    def _unmended(self, trace: Trace, claim: Claim) -> Mend:
        places, step = claim.places, trace.last_step + 1 if claim.step is None else claim.step
        if (
            claim.progress
            and claim.rule.kind == "mismatch"
            and (search := self._search(trace, claim)).frontier
        ):
            graph, first = trace.graph, search.frontier[0]
            shape = skeleton(graph.pieces[first].filled.block.text)
            alike = (
                n for n in search.frontier if skeleton(graph.pieces[n].filled.block.text) == shape
            )
            places = [place for number in alike for place in graph.places(number)]
        return Mend(claim, places, step, [], trace, None)

    def _mend_one(self) -> bool:
        """The steps come before the results. Of each, hunches come last, as most of them follow
        from a doubt."""
        causes = chain.from_iterable(
            (pair for pair in self._causes(with_rivals=not turn) if _turn(*pair) == turn)
            for turn in range(4)
        )
        found = list[tuple[Trace, Claim, _Amended]]()
        for trace, claim in causes:
            key = type(claim.rule).__name__, claim.places[0] if claim.places else Place("", 0, 0)
            if key in self._given_up or (found and claim.step != found[0][1].step):
                continue
            if claim.changes:
                best = self._best(claim, iter([claim.changes]), is_likely=True)
            else:
                best = self._searched(trace, claim, bool(found)) if claim.progress else None
            if not best:
                self._given_up |= set() if found else {key}
                continue
            found.append((trace, claim, best))
            if best.is_decisive or len(found) == _MOST_RIVALS:
                break
        if found:
            trace, claim, best = max(found, key=lambda one: one[2].merit)
            if not best.is_decisive and claim.step:
                self._on_trial.append((claim.step, len(self.faults), self.last))
            self._record(trace, claim, best.changes, best.after)
        return bool(found)

    def _searched(self, trace: Trace, claim: Claim, has_a_rival: bool) -> _Amended | None:
        search, found, work = self._search(trace, claim), list[_Amended](), trace.world.work
        if has_a_rival:
            search.budget.cut_to(_BUDGET_FOR_A_BETTER)
        for correction in islice(search.corrections(), _MOST_CORRECTIONS):
            is_likely = correction.is_likely or claim.step is None
            examined = self._examined
            amended = self._best(claim, options_for(trace, claim, correction), is_likely)
            trace.world.work += (self._examined - examined) * _COST_OF_AN_EXAMINATION
            if amended:
                found.append(amended)
                if amended.is_decisive:
                    break
                search.budget.cut_to(_BUDGET_FOR_A_BETTER)
        self._left -= trace.world.work - work
        return max(found, key=lambda one: one.merit, default=None)

    def _best(
        self, claim: Claim, options: Iterator[list[Change]], is_likely: bool
    ) -> _Amended | None:
        """A correction counts once the whole workbook has been examined again with it."""
        before, tried = self.last, list[_Amended]()
        real = before.cells.real
        seen: set[tuple[Change, ...]] = {()}
        for option in options:
            if tuple(option) in seen or (not tried and len(seen) > _MOST_OPTIONS):
                continue
            seen.add(tuple(option))
            changes = list(
                dict.fromkeys(one._replace(sheet=real(one.corner).sheet) for one in option)
            )
            cells = Cells(changed(before.cells.book, changes), before.cells.deadline)
            after = Examination(cells, examine(cells, self._hints, self._nudges))
            self._examined += 1
            if _bears_out(claim, before, after):
                tried.append(_Amended(changes, after, is_likely))
                if not after.doubts:
                    break
        return max(tried, key=lambda one: one.merit, default=None)

    def _record(
        self, trace: Trace, claim: Claim, changes: list[Change], after: Examination
    ) -> None:
        changes = sorted(changes, key=lambda change: trace.cells.position(change.corner))
        places = [place for change in changes for place in change.places]
        own = after.traces[0].graph.owners(places[:1]) or after.traces[0].graph.readers_of(
            places[:1]
        )
        mended = next(
            (one for one in after.traces if not one.run.fed.isdisjoint(one.graph.downstream(own))),
            after.traces[0],
        )
        mend = Mend(
            claim,
            places,
            trace.last_step + 1 if claim.step is None else claim.step,
            changes,
            trace,
            mended,
        )
        self.faults.append((_named(mend), mend))
        self.last = after


def _turn(trace: Trace, claim: Claim) -> int:
    is_late = claim.step is None
    if (claim.changes and not (is_late and claim.strength.is_doubt)) or (claim.role and claim.step):
        return 0
    if not trace.holders:  # with no steps to follow, it is likelier to be Solver's than a lone step
        is_late = bool(claim.step) and not trace.goes_on(trace.run.opening)
    return 2 * is_late + (not claim.strength.is_doubt)


def _bears_out(claim: Claim, before: Examination, after: Examination) -> bool:
    goes_further = after.reach > before.reach and not after.doubts
    if after.reach < before.reach or not (goes_further or before.sound <= after.held):
        return False
    if len(after.cells.values.refusals) > len(before.cells.values.refusals):
        return False  # what cannot be calculated raises no doubts
    if after.clusters < min(before.clusters, 2) or (
        claim.step and not before.reach and after.clusters < 2
    ):
        return False  # one bell and a sum are other work
    earlier = (one.step for _, one in before.failing if one.strength.is_doubt and one.step)
    if claim.step and min(earlier, default=claim.step) < claim.step and after.fixed > before.fixed:
        return False  # it goes round a wrong parameter by not using it
    if claim.changes:
        return claim.strength.is_doubt or after.score[:2] >= before.score[:2]
    if claim.step is None:
        return after.score > before.score
    is_certified = all(map(judge.is_certified, after.traces))
    return after.score[0] > before.score[0] or (is_certified and not after.doubts)


def _named(mend: Mend) -> Rule:
    """A rule that says more than "mismatch" keeps what it found, unless a value was pasted."""
    own = mend.claim.rule
    others = [
        rule
        for rule in rules()
        if own.kind == "mismatch" or (rule.kind == "pasted-value" and mend.new)
    ]
    return next((rule for rule in others if mend.places and rule.names(mend)), own)
