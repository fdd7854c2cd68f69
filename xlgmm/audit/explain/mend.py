"""A *mend* is a fault with its correction, if one was found: what a rule needs to name it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim
from xlgmm.audit.explain.references import References
from xlgmm.audit.formulas import Range, as_typed, differing_terms, skeleton, slots, tokens
from xlgmm.audit.places import Place, closure
from xlgmm.audit.recognise.data import FEWEST_POINTS
from xlgmm.audit.recognise.numbers import Numbers
from xlgmm.audit.recognise.roles import Quantity, Role
from xlgmm.audit.recognise.textbook import Expectation, Maximisation, shares_of
from xlgmm.audit.trace import Trace
from xlgmm.sheet.arrays import Array

_MOST_EDITS_TOLD = 2
_MOST_QUOTED = 40  # characters


class Swap(NamedTuple):
    """A reference that the correction replaces, and the one that it puts there."""

    old: Range
    new: Range
    old_role: Role | None
    new_role: Role | None


@dataclass(frozen=True, eq=False)
class Mend:
    """`before` traces the workbook with the fault, and `after` with the `changes` made."""

    claim: Claim
    places: list[Place]
    step: int
    changes: list[Change]
    before: Trace
    after: Trace | None

    @property
    def old(self) -> str | None:
        return self.before.cells.formula(self.places[0]) if self.places else None

    @property
    def new(self) -> str | None:
        return (
            self.changes[0].content
            if self.changes and isinstance(self.changes[0].content, str)
            else None
        )

    @cached_property
    def role(self) -> Role | None:
        """What the first cell holds once it is right."""
        return self.after.role_at(self.places[0]) if self.after and self.changes else None

    @cached_property
    def swaps(self) -> list[Swap]:
        if not (self.old and self.new) or len(slots(self.old)) != len(slots(self.new)):
            return []
        trace, references = self.after or self.before, References(self.before.cells.book)
        home, found = self.before.cells.real(self.places[0]).sheet, []
        for one, other in zip(slots(self.old), slots(self.new), strict=True):
            old, new = references.read(one.text, home), references.read(other.text, home)
            if old and new and old != new:
                roles = [trace.role_at(own.corner) for own in (old, new)]
                found.append(Swap(old, new, *roles))
        return found

    @cached_property
    def differences(self) -> list[tuple[str, str]]:
        """Each stretch of the old formula that the correction changes, and what it becomes."""
        old, new = ([token.text for token in tokens(text or "")] for text in (self.old, self.new))
        edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if old and new else []
        return [
            ("".join(old[a:b]), "".join(new[c:d])) for tag, a, b, c, d in edits if tag != "equal"
        ]

    @property
    def added_roles(self) -> list[Role]:
        """Those of the cells that the correction reads, and the old formula does not."""
        references, old = (
            References(self.before.cells.book),
            {token.text for token in slots(self.old or "")},
        )
        ranges = (
            references.read(t.text, self.places[0].sheet)
            for t in slots(self.new or "")
            if t.text not in old
        )
        roles = ((self.after or self.before).role_at(one.corner) for one in ranges if one)
        return [] if self.swaps else [role for role in roles if role]

    @property
    def is_in_e_step(self) -> bool:
        """Whether the first cell is, or follows closely on, a bell of the data."""
        graph, flow = self.before.graph, self.before.run.flow
        own = closure(
            graph.owners(self.places[:1]),
            lambda n: graph.needs[n] - flow.sums if n not in flow.sums else (),
        )
        is_term = bool(self.role and self.role.quantity is Quantity.TERM)
        return not flow.bells.isdisjoint(own) and not is_term

    @property
    def change_in_words(self) -> str:
        is_in_place = skeleton(self.old or "") == skeleton(self.new or "")
        for old, new, *roles in self.swaps if is_in_place else ():
            ours, theirs = (
                f"{one._replace(sheet=None if old.sheet == new.sheet else one.sheet)}"
                + f" ({role})"
                * bool(role and role.is_telling and one.area.size == old.area.size == new.area.size)
                for one, role in zip((old, new), roles, strict=True)
            )
            return f"It reads {ours} where it needs {theirs}."
        pairs = list(dict.fromkeys(self.differences))
        if any(re.search(r"^\(|\)", text) for pair in pairs for text in pair):
            pairs = list(dict.fromkeys(differing_terms(self.old or "", self.new or "")))
        typed = [[as_typed(text)[1:].removesuffix("(") for text in pair] for pair in pairs]
        edits = [(old, new) for old, new in typed if (old + new).strip("()")]
        if not 0 < len(edits) <= _MOST_EDITS_TOLD or max(map(len, edits[0])) > _MOST_QUOTED:
            return "Compare it with the fix."
        told = (
            f"has {old} where it needs {new}"
            if old and new
            else f"has {old} too many"
            if old
            else f"lacks {new}"
            for old, new in edits
        )
        return f"It {', and '.join(told)}."

    @cached_property
    def _seen(self) -> Numbers:
        """The wrong numbers: in the faulty cells, and in those that follow from them."""
        trace, graph = self.before, self.before.graph
        own = graph.owners(self.places)
        near = graph.downstream(own) & (
            self.claim.watched | graph.upstream(graph.owners(self.claim.places))
        )
        return trace.numbers(np.abs(trace.world.of(graph.pieces[number])) for number in own | near)

    def shows(self, mistaken: Iterable[Array], right: Array) -> bool:
        """Whether the sheet has numbers that only the mistake would give."""
        for values in mistaken:
            is_telling = (
                ~np.isclose(values, right, 1e-6, 0)
                & (np.abs(values) > 1e-250)
                & (np.abs(values - 1) > 1e-6)
            )
            is_seen = self._seen.has(np.abs(values)) & is_telling
            # A few of a line's many numbers may be met with for other reasons.
            if is_seen.any() and (
                values.shape[-1] < FEWEST_POINTS or is_seen.mean(axis=-1).max() > 0.4
            ):
                return True
        return False

    def _steps(self) -> Iterator[tuple[Expectation | None, Maximisation]]:
        course = self.before.course
        for step in (self.step, self.step + 1):
            if step and course.reaches(step):
                yield course.e_steps.get(step), course.m_steps[step]

    def shows_in_e_step(self, mistake: Callable[[Expectation], Array]) -> bool:
        """`mistake` gives the log densities (k, n) that one would get, for any or all clusters."""
        curves, course = self.before.curves, self.before.course
        first = [curves.course.e_steps[1]] if curves and self.step <= 1 else []
        for e in [
            *first,
            *(e for step in (self.step, self.step + 1) if (e := course.e_steps.get(step))),
        ]:
            logs, points = mistake(e), course.points
            joints = logs + np.log(e.theta.weights)[:, None]
            is_spoilt = [np.ones(len(logs), bool), *np.eye(len(logs), dtype=bool)]
            shares = [shares_of(np.where(own[:, None], joints, e.log_joints)) for own in is_spoilt]
            means = [
                (own * points.counts) @ points.x[:, 0] / (own @ points.counts)
                for own in (*shares, e.shares)
            ]
            if self.shows(shares, e.shares) or self.shows(
                [own[:, None] for own in means[:-1]], means[-1][:, None]
            ):
                return True
            is_own = not self.before.explains(np.exp(logs), self.step - 1)
            if is_own and (
                self.shows([np.exp(logs)], np.exp(e.log_densities))
                or self.shows([np.exp(joints)], np.exp(e.log_joints))
            ):
                return True
        return False

    def shows_in_variance(
        self,
        mistake: Callable[[Expectation | None, Maximisation], Iterable[Array]],
        is_pooled: bool = True,
    ) -> bool:
        """`mistake` gives the variances (k, d) that one would get, which may then be pooled."""
        for e, m in self._steps():
            for variances in mistake(e, m):
                pooled = m.free.weights @ variances + 0 * variances
                if any(
                    self.shows(
                        [own**p for own in (variances, pooled)[: 1 + is_pooled]],
                        m.free.sds ** (2 * p),
                    )
                    for p in (1, 0.5)
                ):
                    return True
        return False

    def shows_in_mean(self, mistake: Callable[[Maximisation], Array]) -> bool:
        return any(self.shows([mistake(m)], m.theta.means) for _, m in self._steps())
