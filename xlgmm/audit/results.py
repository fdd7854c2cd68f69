"""Check what a sheet does with its fit: each point's probabilities and cluster."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from xlgmm.audit.cells import closure
from xlgmm.audit.faults import Explainer, Fault
from xlgmm.audit.fits import CHOICES
from xlgmm.audit.program import CELL, LITERAL, Node
from xlgmm.audit.quantities import Quantity, Step
from xlgmm.audit.steps import Record, Run
from xlgmm.audit.view import recognise
from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import Array

_EVIDENCE = {"responsibility", "density", "weighted density", "log weighted density", "log density"}


class Results:
    """The lanes of one level that no step needs. `checked` gathers those that were judged."""

    def __init__(self, run: Run, record: Record, needed: set[Node]) -> None:
        self.run, self.record, self.world = run, record, run.world
        vectors = run.fit.at(record.level - 1)
        self.lanes = [node for node in vectors if node.op == CELL and node not in needed]
        self.lanes = [lane for lane in self.lanes if 2 * len(lane.places) > run.fit.lifted.table.n]
        self.vectors = vectors
        self.checked: dict[Node, str] = {}

    @cached_property
    def step(self) -> Step:
        return self.run.step(self.record)

    @cached_property
    def unweighted(self) -> Step:
        theta = self.step.theta._replace(weights=np.ones(self.step.k))
        return Step(self.step.points, theta, self.step.variant, self.step.typed)

    @cached_property
    def found(self) -> dict[Node, Quantity | None]:
        return recognise(self.world, self.step, self.vectors)

    @cached_property
    def found_unweighted(self) -> dict[Node, Quantity | None]:
        return recognise(self.world, self.unweighted, self.vectors)

    def _kind(self, node: Node) -> str | None:
        key = self.found.get(node) or self.found_unweighted.get(node)
        return key.kind if key else None

    def faults(self) -> Iterator[Fault]:
        wrong: set[Node] = set()
        for lane in self.lanes:
            if not wrong.isdisjoint(lane.reads()):
                wrong.add(lane)
            elif fault := self._probability(lane) or self._assignment(lane):
                wrong.add(lane)
                yield fault
        plain = [
            n for n, what in self.checked.items() if what == "probabilities" and not self.found[n]
        ]
        if plain and not any(self._has_bayes_beside(lane) for lane in plain):
            places = [place for lane in plain for place in lane.places]
            yield Fault("unweighted-probabilities", places, severity="warning")

    def _has_bayes_beside(self, lane: Node) -> bool:
        here = lane.places[0]
        return any(
            key
            and key.kind == "responsibility"
            and node.op == CELL
            and node.places[0].sheet == here.sheet
            and (node.places[0].row == here.row or node.places[0].column == here.column)
            and node in self.lanes
            and len({*(p.row for p in node.places[:2])}) == len({*(p.row for p in lane.places[:2])})
            for node, key in self.found.items()
        )

    def _probability(self, lane: Node) -> Fault | None:
        """A density over a sum of densities is meant to be a probability."""
        if self._kind(lane) == "responsibility":
            self.checked[lane] = "probabilities"
        for ratio in (node for node in lane.terms() if node.op == "/" and not self._kind(node)):
            top, bottom = ratio.args
            terms = closure(
                [bottom], lambda node: node.args if node.op in ("+", "SUM", CELL) else ()
            )
            addends = [node for node in terms if node.op not in ("+", "SUM", CELL)]
            if (
                top in self.found
                and len(addends) == self.step.k > 1
                and all(n in self.found for n in addends)
            ):
                if any(self._kind(user) == "responsibility" for user in closure([ratio], _users)):
                    continue
                gaps = np.abs(
                    self.step.shares - self.world.floats(ratio)[: len(self.step.mass)]
                ).sum(axis=1)
                key = Quantity("responsibility", (int(np.nan_to_num(gaps).argmin()),))
                strange = [
                    n for n in self.lanes if not self._kind(n) and n in closure([lane], Node.reads)
                ]
                blamed = strange[0] if strange else lane
                fix = Explainer(self.run, self.record).correction(
                    blamed, lane, self.step.value(key)
                )
                point = self.run.fit.lifted.points[blamed][0]
                return Fault(
                    "mismatch",
                    list(blamed.places),
                    self.record.level,
                    key if blamed is lane else None,
                    point,
                    fix=fix[0] if fix else None,
                    detail="It spoils the final probabilities.",
                )
        return None

    def _assignment(self, lane: Node) -> Fault | None:
        """A lane of cluster numbers, chosen by comparing probabilities or densities."""
        terms = lane.terms()
        choices = [node for node in terms if node.op in CHOICES and node.level % 2]
        compared = {self._kind(argument) for node in choices for argument in node.args}
        on_x = any(
            node.op in CHOICES and node.vector and node.level and not node.level % 2
            for node in terms
        )
        labels = self._cluster_numbers(lane)
        named = {arrays.value_of(node.data) for node in terms if node.op == LITERAL}
        has_two = any("2" in str(name) for name in named) or any(n.op == "MATCH" for n in choices)
        if (
            labels is None
            or on_x
            or compared.isdisjoint(_EVIDENCE)
            or (not has_two and labels.max() < 2)
        ):
            return None
        self.checked[lane] = "clusters"
        ranks = np.argsort(np.argsort(self.step.theta.means[:, 0]))
        for step in (self.step, self.unweighted):
            winners = step.log_weighted.argmax(axis=0)
            if any(np.array_equal(labels - 1, order) for order in (winners, ranks[winners])):
                return None
        return Fault("wrong-assignment", list(lane.places), self.record.level)

    def _cluster_numbers(self, lane: Node) -> Array | None:
        values = arrays.to_grid(np.broadcast_to(self.world.value(lane).ravel(), self.world.size))
        numbers = []
        for value in values[: len(self.step.mass)]:
            digits = re.findall(r"\d+", value) if isinstance(value, str) else []
            number = float(digits[0]) if len(digits) == 1 else value
            if type(number) is not float or number not in range(1, self.step.k + 1):
                return None
            numbers.append(int(number))
        return np.array(numbers)


def _users(node: Node) -> list[Node]:
    return [] if node.op == CELL else node.users
