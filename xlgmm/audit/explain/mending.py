"""Mend one fault after another, so that each cause is found and none of its consequences."""

from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from itertools import chain, islice
from typing import NamedTuple

from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.examine import Hints
from xlgmm.audit.explain.copies import options_for
from xlgmm.audit.explain.examination import Examination, bears_out
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.search import Search
from xlgmm.audit.explain.trials import Budget
from xlgmm.audit.formulas import skeleton
from xlgmm.audit.places import Place
from xlgmm.audit.rules import rules
from xlgmm.audit.trace import Trace

_MOST_MENDS, _MOST_RECONSIDERED = 40, 6
_MOST_OPTIONS = 8  # ways to copy a correction, while none has helped
_MOST_CORRECTIONS = 12  # for one claim; each has the whole workbook examined again
_MOST_RIVALS = 3
# In functions worked out, of which some 40,000 take a second.
_COST_OF_AN_EXAMINATION, _BUDGET_FOR_A_BETTER = 1_500, 60_000
_BUDGET_FOR_A_HUNCH, _BUDGET, _WHOLE_BUDGET = 25_000, 250_000, 700_000


class _Turn(IntEnum):
    """The order in which claims are taken up, as the later kinds mostly follow from the earlier.
    A claim that knows its own correction is quick to try, and goes with the first."""

    DOUBTED_STEP = 0
    SUSPECTED_STEP = 1
    DOUBTED_RESULT = 2
    SUSPECTED_RESULT = 3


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
        self._left = _WHOLE_BUDGET
        self.first = self.last = Examination(cells, hints, nudges)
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
        doubted = self.last.first_doubted_step
        for step, count, before in self._on_trial:
            if doubted and doubted <= step:
                self.faults, self.last = self.faults[:count], before
                return

    def _drop_the_needless(self) -> None:
        """A correction that went part of the way may turn out to be a wrong turn."""
        for fault in list(self.faults) if 1 < len(self.faults) <= _MOST_RECONSIDERED else ():
            others = [one for one in self.faults if one is not fault]
            without = self.first.with_changes(c for _, mend in others for c in mend.changes)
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
        causes = chain.from_iterable(
            (pair for pair in self._causes(with_rivals=not turn) if _turn(*pair) == turn)
            for turn in _Turn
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
            after = before.with_changes(changes)
            self._examined += 1
            if bears_out(claim, before, after):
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


def _turn(trace: Trace, claim: Claim) -> _Turn:
    is_late, is_doubt = claim.step is None, claim.strength.is_doubt
    if (claim.changes and not (is_late and is_doubt)) or (claim.role and claim.step):
        return _Turn.DOUBTED_STEP
    if not trace.holders:  # with no steps to follow, it is likelier to be Solver's than a lone step
        is_late = bool(claim.step) and not trace.goes_on(trace.run.opening)
    if is_late:
        return _Turn.DOUBTED_RESULT if is_doubt else _Turn.SUSPECTED_RESULT
    return _Turn.DOUBTED_STEP if is_doubt else _Turn.SUSPECTED_STEP


def _named(mend: Mend) -> Rule:
    """A rule that says more than "mismatch" keeps what it found, unless a value was pasted."""
    own = mend.claim.rule
    others = [
        rule
        for rule in rules()
        if own.kind == "mismatch" or (rule.kind == "pasted-value" and mend.new)
    ]
    return next((rule for rule in others if mend.places and rule.names(mend)), own)
