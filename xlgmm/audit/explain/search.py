"""The one search for a correction: the smallest change under which a claim holds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache, cached_property
from itertools import chain, takewhile
from typing import NamedTuple

from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.explain import edits
from xlgmm.audit.explain.peers import Peers
from xlgmm.audit.explain.pool import pool_of
from xlgmm.audit.explain.references import References
from xlgmm.audit.explain.rewrites import rewrites
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.explain.trials import Attempt, Budget, Trials
from xlgmm.audit.formulas import is_recognisable, skeleton, slots
from xlgmm.audit.places import Place, closure, places_in
from xlgmm.audit.trace import Trace
from xlgmm.sheet.address import Area

_MOST_SUSPECTS, _MOST_SHAPES, _MOST_TYPED = 60, 7, 24
_MOST_PARTS, _SHARES = 12, 8  # no round may take more than one share of the budget
_OF_PEERS, _OF_RULES = 0, 1  # the first two rounds
_Source = Callable[[Suspect], Iterable[str | Change]]


class Correction(NamedTuple):
    attempts: list[Attempt]
    progress: float
    round: int

    @property
    def is_from_peers(self) -> bool:
        return self.round == _OF_PEERS

    @property
    def is_likely(self) -> bool:
        """Whether it would be believed even if other faults remain."""
        return self.is_from_peers or (self.round == _OF_RULES and self.progress >= 1)


def _read(formula: str) -> list[str]:
    return [token.text for token in slots(formula)]


class Search:
    def __init__(self, trace: Trace, claim: Claim, rules: list[Rule], budget: Budget) -> None:
        self.trace, self.graph, self.claim, self.rules, self.budget = (
            trace,
            trace.graph,
            claim,
            rules,
            budget,
        )
        self.references = References(trace.cells.book, trace.run.flow.data)
        self.trials = Trials(trace, claim)
        self.step = trace.last_step + 1 if claim.step is None else claim.step
        graph, own = self.graph, self.graph.owners(claim.places)
        self.trusted = (
            trace.proven if claim.step is None else graph.upstream(trace.firsts([claim.step - 1]))
        )
        self.doubted = closure(own, lambda number: graph.needs[number] - self.trusted)
        self.doubted -= graph.upstream(graph.owners(trace.table.columns[0].line.places))
        if claim.step == 1 and trace.reading.has_curves:  # any start is valid
            start = graph.owners(place for cells in trace.start.values() for place in cells)
            self.trusted = graph.upstream(start & graph.downstream(trace.run.flow.sums))
            self.doubted -= self.trusted
        if claim.step is None:
            self.doubted -= self._vouched_for(own)
            if claim.strength is not Strength.WITNESS:  # other inputs can give any result
                self.doubted &= trace.run.fed | own
        self._pool = cache(lambda one: pool_of(one, self.suspects[: 2 * _MOST_SHAPES]))

    def _vouched_for(self, own: set[int]) -> set[int]:
        """An E step after the last is as right as its proven copies, and right enough to sort the
        points by."""
        trace, pieces = self.trace, self.graph.pieces
        lines = trace.run.fed & trace.run.flow.pointwise
        known = set(filter(trace.is_explained, self.doubted & lines - own))
        if all(map(trace.is_labelling, own)):
            return known
        proven = {skeleton(pieces[n].filled.block.text) for n in lines & trace.proven}
        return {
            n
            for n in known
            if skeleton(pieces[n].filled.block.text) in proven and not self.graph.users[n] <= own
        }

    @cached_property
    def unexplained(self) -> set[int]:
        return {
            n
            for n in self.doubted
            if n in self.trace.run.fed | self.trace.run.flow.pointwise
            and not self.trace.is_explained(n)
        }

    @cached_property
    def frontier(self) -> list[int]:
        """The first pieces that hold nothing known, although all that they read does."""
        return self.graph.in_order(
            n for n in self.unexplained if self.unexplained.isdisjoint(self.graph.needs[n])
        )

    @cached_property
    def _likeliest(self) -> list[int]:
        """The frontier, and what it reads; a cell may hold a role, but the wrong one."""
        graph, doubted = self.graph, self.doubted
        if not self.frontier:
            own = (
                doubted
                if self.claim.step is not None and not self.claim.role
                else graph.owners(self.claim.places) & doubted
            )
            return graph.in_order(own - self.trace.run.flow.sums or own)
        feeding = closure(
            self.frontier,
            lambda n: graph.needs[n] & doubted if n in self.frontier or graph.is_link(n) else (),
        )
        return [*self.frontier, *graph.in_order(feeding)[::-1]]

    @cached_property
    def suspects(self) -> list[Suspect]:
        ordered = (
            self._likeliest
            + self.graph.in_order(self.unexplained)
            + self.graph.in_order(self.doubted)[::-1]
        )
        return self._grouped(
            ordered, lambda number: number not in self.trusted or number in self.doubted
        )[:_MOST_SUSPECTS]

    def _parts(self, suspects: list[Suspect]) -> list[Suspect]:
        """A cluster's formula may be wrong by being the same as its neighbour's."""
        found = []
        for one in (one for one in suspects if len(one.pieces) == 1 and not one.array):
            is_long = [length >= self.trace.run.flow.many for length in one.area.shape]
            parts = self.graph.pieces[one.pieces[0]].split(not is_long[0], not is_long[1])
            if 1 < len(parts) <= _MOST_PARTS:
                found += [
                    self._suspect(Place(one.corner.sheet, *p.area[:2]), p.area, one.pieces)
                    for p in parts
                ]
        return found

    def _grouped(self, numbers: list[int], is_open: Callable[[int], bool]) -> list[Suspect]:
        """A suspect for each filled formula, from its first doubted piece on."""
        pieces, by_formula = self.graph.pieces, defaultdict(list)
        for number, piece in enumerate(pieces):
            by_formula[piece.filled].append(number)
        suspects = []
        for filled in dict.fromkeys(pieces[number].filled for number in numbers):
            own = self.graph.in_order(filter(is_open, by_formula[filled]))
            tops, lefts, bottoms, rights = zip(
                *(pieces[number].area for number in own), strict=True
            )
            area = Area(min(tops), min(lefts), max(bottoms), max(rights))
            suspects.append(self._suspect(Place(filled.sheet, *area[:2]), area, tuple(own)))
        return suspects

    def _suspect(self, corner: Place, area: Area, pieces: tuple[int, ...] = ()) -> Suspect:
        return Suspect(self.trace, self.references, corner, area, pieces, self.step)

    def _typed(self) -> list[Suspect]:
        """Typed or empty cells where a formula may have been, alone and as whole ranges."""
        trace, cells, found = self.trace, self.trace.cells, dict[tuple[str, Area], None]()
        reads = [(p.sheet, p.area) for p in self.claim.places if cells.owner(p) is None]
        reads += [
            read
            for one in self.suspects[: _MOST_SHAPES * 2]
            for read in self.graph.reads[one.pieces[0]]
        ]
        for sheet, area in (read for read in reads if read[1].size <= 4 * trace.table.n):
            typed = [
                p
                for p in places_in(sheet, area)
                if cells.owner(p) is None and p not in trace.run.flow.data
            ]
            if len(typed) == area.size and len(typed) > 1:
                found[sheet, area] = None
            elif len(typed) <= trace.k + 1:
                found |= dict.fromkeys((sheet, place.area) for place in typed)
        return [self._suspect(Place(sheet, *area[:2]), area) for sheet, area in found][:_MOST_TYPED]

    def _producers(self) -> list[Suspect]:
        """The step before may have left its results in the wrong form."""
        own = self.graph.in_order(self.trace.firsts([self.step - 1]))
        return self._grouped(own, lambda number: True)

    def _anchors(self, suspect: Suspect) -> Iterator[Change]:
        block = self.graph.pieces[suspect.pieces[0]].filled.block
        for text in (
            edits.anchors(block.text, suspect)
            if block.area.shape != (block.array or (1, 1))
            else ()
        ):
            yield Change(suspect.corner.sheet, block.area, text, block.array)

    def _rounds(self) -> Iterator[tuple[list[Suspect], _Source]]:
        """Each kind of edit for the likeliest suspects, and then for some more."""
        peers = Peers(self.trace, self.references)
        yield (
            self.suspects
            + self._producers() * (self.claim.step is not None)
            + self._parts(self.suspects)
            + self._typed() * (self.claim.strength is not Strength.FAINT),
            lambda one: peers.formulas(one.corner),
        )
        shapes = dict[str, list[Suspect]]()
        for suspect in self.suspects:
            shapes.setdefault(skeleton(suspect.text), []).append(suspect)
        groups = [own[: self.trace.k + 1] for own in list(shapes.values())[:_MOST_SHAPES]]
        yield self._producers() + [one for own in groups for one in own], self._of_rules
        if self.claim.strength is Strength.FAINT:
            return
        first = set(self.frontier or self._likeliest[:1])
        for are_first in (True, False):
            chosen = [own for own in groups if first.isdisjoint(own[0].pieces) != are_first]
            leaders, every = [own[0] for own in chosen], [one for own in chosen for one in own]
            may_rewrite = self.claim.strength.is_doubt
            # A sum that is written out has a slip in every term, or in one that its peers lack.
            long = [one for one in leaders if len(slots(one.text)) > self.trace.table.n]
            yield long * may_rewrite, self._rewrites
            yield (
                every,
                lambda one: chain(self._anchors(one), edits.variables(one), edits.borrowings(one)),
            )
            yield leaders, edits.swaps
            yield every, edits.exchanges
            yield every + self._parts(every), edits.moves
            yield leaders, edits.wraps
            yield every + self._parts(every), lambda one: edits.replacements(one, self._pool(one))
            yield leaders, lambda one: edits.insertions(one, self._pool(one))
            yield leaders * may_rewrite, self._rewrites

    def _rewrites(self, suspect: Suspect) -> Iterator[str]:
        """Only of the first wrong formula: a later one would merely go round it."""
        is_first = not self.frontier or not set(suspect.pieces).isdisjoint(self.frontier)
        return rewrites(suspect, self._pool(suspect)) if is_first else iter(())

    def _of_rules(self, suspect: Suspect) -> Iterator[str]:
        """The step before is right, so only the form of its results can be at fault."""
        is_doubted = suspect.pieces[0] in self.doubted
        rules = (rule for rule in self.rules if is_doubted or rule.is_method)
        return (text for rule in rules for text in rule.corrections(suspect))

    @property
    def _takes_parts(self) -> bool:
        """Whether a correction that goes part of the way is worth having."""
        is_a_line = self.claim.step is None and len(self.claim.places) >= self.trace.run.flow.many
        return self.claim.strength.is_doubt and not is_a_line

    def corrections(self) -> Iterator[Correction]:
        """Those under which the claim holds, and the best that go part of the way. A change that
        gives its own cells a role is followed up at once, and the others last."""
        assert self.claim.progress
        least = self.claim.progress(self.trace.world) + 1e-9 if self._takes_parts else 1
        share, waiting, partial = self.budget.left // _SHARES, list[Attempt](), list[Correction]()
        # What comes after the fit, such as a cutoff, has no role and is judged by its claim alone.
        is_late = self.claim.step is None

        def tried(round_: int, suspects: list[Suspect], source: _Source) -> Iterator[Correction]:
            for attempt in self._attempts(suspects, source, self.budget.left - share):
                is_apt = round_ <= _OF_RULES or source == self._rewrites
                if is_apt or attempt.is_explained or is_late:
                    yield self._tried(attempt, round_)
                else:
                    waiting.append(attempt)
            for attempts in self._by_one_rule(suspects) if round_ == _OF_RULES else ():
                yield Correction(attempts, self.trials.progress(attempts), round_)

        for round_, (suspects, source) in enumerate(self._rounds()):
            found = list[Correction]()
            for one in tried(round_, suspects, source):
                if one.progress >= 1:
                    yield one
                else:
                    found.append(one)
            best = max(found, key=lambda one: one.progress, default=None)
            if best and best.progress >= least:
                if best.is_from_peers or self._clears_the_frontier(best):
                    yield best
                else:
                    partial.append(best)
            if round_ == _OF_RULES:
                yield from self._guesses(found)
        for attempt in takewhile(lambda _: self.budget.left > 0, waiting):
            if (one := self._tried(attempt, _OF_RULES + 1)).progress >= 1:
                yield one
            elif one.progress >= least:
                partial.append(one)
        yield from sorted(partial, key=lambda one: -one.progress)[:1]

    def _guesses(self, unavailing: list[Correction]) -> Iterator[Correction]:
        """Wrong bells in every step can spoil the probe, so that mending one step shows nothing."""
        is_read = self.trace.reading.has_curves and self.trace.holders
        if is_read or not self.claim.strength.is_doubt:
            return
        by_form = {
            skeleton(str(first.change.content)): one
            for one in unavailing[::-1]
            if (first := one.attempts[0]).suspect.pieces[0] in self.graph.bells
            and _read(first.suspect.text) == _read(str(first.change.content))
        }
        yield from sorted(
            by_form.values(), key=lambda one: len(str(one.attempts[0].change.content))
        )

    def _by_one_rule(self, suspects: list[Suspect]) -> Iterator[list[Attempt]]:
        """A mistake of method may stand in several formulas, such as a total and a share."""
        world, own = self.trace.world, [one for one in suspects if one.pieces[0] in self.doubted]
        own.sort(key=lambda one: self.graph.depth[one.pieces[0]])
        for rule in self.rules:
            found = list[Attempt]()
            with ExitStack() as undoing:
                for suspect in own:
                    attempts = self._attempts([suspect], rule.corrections)
                    if attempt := next((one for one in attempts if one.is_explained), None):
                        found.append(attempt)
                        pieces = attempt.pieces[suspect.pieces[0]]
                        undoing.enter_context(world.restoring(pieces))
                        world.calculate(pieces)
            if len(found) > 1:
                yield found

    def _attempts(
        self, suspects: list[Suspect], source: _Source, reserve: int = 0
    ) -> Iterator[Attempt]:
        for suspect in suspects:
            for new in dict.fromkeys(source(suspect)):
                # Rewrites are few, and are the last resort.
                if self.budget.left <= max(reserve, 0) and source != self._rewrites:
                    return
                change = suspect.change(new) if isinstance(new, str) else new
                if not self.claim.strength.is_doubt and not is_recognisable(
                    suspect.text, str(change.content)
                ):
                    continue  # any cell can be made to hold anything, so that would prove nothing
                if change.content != suspect.text and (
                    attempt := self.trials.attempt(suspect, change)
                ):
                    yield attempt

    def _clears_the_frontier(self, correction: Correction) -> bool:
        first = correction.attempts[0]
        return first.is_explained and not set(first.pieces).isdisjoint(self.frontier)

    def _tried(self, attempt: Attempt, round_: int) -> Correction:
        """The change alone, or with the same change to the other clusters' formulas."""
        alone = Correction([attempt], self.trials.progress([attempt]), round_)
        if alone.progress >= 1 or alone.is_from_peers or not (others := self._siblings(attempt)):
            return alone
        together = Correction([attempt, *others], self.trials.progress([attempt, *others]), round_)
        return together if together.progress > alone.progress else alone

    def _siblings(self, attempt: Attempt) -> list[Attempt]:
        own, found = attempt.suspect, []
        old = self.trace.cells.formula(attempt.change.corner) or ""
        others = (
            self._producers()
            if own.pieces and own.pieces[0] in self.trusted - self.doubted
            else self.suspects
        )
        for other in (
            one
            for one in others
            if one.corner != own.corner and skeleton(one.text) == skeleton(old)
        ):
            texts = dict.fromkeys(
                self.references.transplants(
                    old,
                    str(attempt.change.content),
                    attempt.change.corner,
                    other.text,
                    other.corner,
                )
            )
            made = [
                one for text in texts if (one := self.trials.attempt(other, other.change(text)))
            ]
            made = made if attempt.is_explained else made[:1]
            found += [one for one in made if one.is_explained or not attempt.is_explained][:1]
        return found
