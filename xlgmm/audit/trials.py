"""The cells that may be spoiling a step, and what comes of giving one another value."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlgmm.audit.cells import Place, closure
from xlgmm.audit.fits import is_log_sum, own_step
from xlgmm.audit.layout import counterparts
from xlgmm.audit.program import CELL, COLUMN, INPUT, SUM, Node
from xlgmm.audit.quantities import Quantity, Step, parameter_kinds
from xlgmm.audit.view import View, recognise

BUDGET = 90_000  # nodes evaluated in the search for one fault


class Patch(NamedTuple):
    """A cell, what it should hold at a level, and the mistake if it is one of the usual ones."""

    node: Node
    quantity: Quantity
    level: int
    mistake: str | None = None


class Trials:
    def __init__(
        self,
        view: View,
        settled: set[Node],
        labels: dict[Node, tuple[int, Quantity]],
        earlier: dict[Quantity, list[Node]],
        previous: Step | None,
    ) -> None:
        self.view, self.labels, self.earlier, self.previous = view, labels, earlier, previous
        self.fit, self.world, self.step, self.level = view.fit, view.world, view.step, view.level
        self.next_vectors = self.fit.at(self.level + 1)
        own = self.fit.at(self.level)
        scope = closure(own + self.next_vectors, lambda node: () if node in settled else node.args)
        self.scope = sorted(node for node in scope - settled if node.level <= self.level)
        self.late = self._too_late()
        self.scope += self.late
        self.found = recognise(self.world, self.step, self.scope)
        kernels = [node for node in self.fit.at(self.level - 1) if node.is_kernel]
        densities = own_step([n for n in self.scope if n.vector and n.level == self.level - 1])
        self.before = closure(
            densities | set(kernels), lambda node: () if node in settled else node.args
        )
        self.exponents = closure(kernels, lambda node: () if node in settled else node.args)
        self.parameters = set(parameter_kinds(self.step.theta))
        self.limit = self.world.work + BUDGET
        self._had = {key for key in view.found.values() if key}
        self._ahead_now, self._densities_now = self._lookahead(), self._known_densities()

    def _too_late(self) -> list[Node]:
        """Cells of this step that seem to be of the next, as they also read a new result."""
        current = {
            node
            for key, nodes in self.earlier.items()
            for node in nodes
            if key.kind in ("new mean", "new sd", "new variance")
        }
        late = []
        for node in self.next_vectors + self.fit.at(self.level + 2):
            reads = node.reads() if node.op == CELL else []
            is_first = all(read.level <= self.level for read in reads)
            if is_first and any(
                read in current or (read.is_copy and read.args[0] in current) for read in reads
            ):
                late.append(node)
        return late

    @cached_property
    def suspects(self) -> list[Node]:
        """Cells that lead somewhere: to the next step, or to a number that is not explained."""
        view = self.view
        ends = [node for node in view.scalars if not view.found[node]]
        if not view.is_last and not any(goal[0].kind == "log-likelihood" for goal in view.missing):
            ends = [node for node in self.fit.at(self.level + 2) if node.op == SUM]
            ends += [
                node
                for node in view.scalars
                if node.op == CELL and not view.found[node] and not self._is_aside(node)
            ]
        ends += [n for nodes in view.cells.values() if len(nodes) > 1 for n in nodes]
        ends += self.next_vectors + self.late
        scope = set(self.scope)
        leading = closure(
            ends, lambda node: node.args if node in scope or node.level > self.level else ()
        )
        return [
            node
            for node in self.scope
            if node.is_cell and node in leading and self._may_blame(node)
        ]

    @cached_property
    def _unexplained(self) -> list[Node]:
        return [node for node in self.suspects if node.op == CELL and not self.found[node]]

    def _is_aside(self, node: Node) -> bool:
        return not any(term.op == SUM and not is_log_sum(term) for term in node.terms())

    def _may_blame(self, node: Node) -> bool:
        if self.fit.program.is_pinned(node):
            return False
        if node.op == COLUMN and node.data == self.fit.counts:
            return False
        if node.op == INPUT:
            return not node.vector and np.isfinite(self.world.number(node))
        key = self.found[node]
        if key and not node.vector and len(self.view.cells.get(key, ())) == 1:
            return self._expected.get(node.places[0], key) != key
        return not (key and key.kind == "value")

    @cached_property
    def _expected(self) -> dict[Place, Quantity]:
        return counterparts(self.earlier, self.view.cells)

    def _above(self, node: Node) -> set[Node]:
        return closure(node.args, lambda other: other.args if other in self.found else ())

    def _apply(self, patches: list[Patch]) -> None:
        for node, key, level, _ in patches:
            step = self.step if level == self.level else self.previous
            assert step
            value = step.value(key)
            if node.vector:
                value = np.r_[value, np.zeros(self.world.size - len(value))]
            self.world.set(node, value)
            self.fit.program.pin(node, self._level_of(node, key, level))

    def _undo(self, patches: list[Patch]) -> None:
        for patch in patches:
            self.world.set(patch.node, None)
            self.fit.program.pin(patch.node, None)

    def _level_of(self, node: Node, key: Quantity, level: int) -> int:
        if key.kind in ("value", "number of points"):
            return 0
        if not node.vector:
            return level - 2 * (key.kind in self.parameters)
        if "new mean" in key.kind or "weighted squared deviation" in key.kind:
            return level
        return level - 1 if node.level != level - 2 or "responsibility" in key.kind else level - 2

    def _try(self, patches: list[Patch]) -> tuple[int, int]:
        """How many goals the patches reach, and how many other numbers they put right."""
        self._apply(patches)
        after = View(self.fit, self.world, self.level, self.step, self.view)
        patched = {patch.node for patch in patches}
        goals = len(self.view.missing) - len(after.missing)
        gain = len(
            {key for node, key in after.found.items() if key and node not in patched} - self._had
        )
        gain -= len(
            self._had - {*after.found.values(), *(self.view.found.get(node) for node in patched)}
        )
        is_parameter = self._is_parameter(patches[0])
        if goals > 0 and not patches[0].node.vector and not is_parameter:
            gain += self._lookahead() - self._ahead_now
        if not goals and is_parameter:
            gain += self._known_densities() - self._densities_now
        self._undo(patches)
        self.world.work += len(self.scope) // 3
        return goals, gain

    def _helps(self, patches: list[Patch]) -> bool:
        goals, gain = self._try(patches)
        return goals > 0 or (goals == 0 and gain > 0)

    def _is_parameter(self, patch: Patch) -> bool:
        return patch.level < self.level or patch.quantity.kind in self.parameters

    def _known_densities(self) -> int:
        nodes = [node for node in self.before if node.vector]
        return len({key for key in recognise(self.world, self.step, nodes).values() if key})

    @cached_property
    def _next_step(self) -> tuple[Step, list[Node]]:
        step = self.step
        following = Step(step.points, step.following(), step.variant, step.typed)
        return following, sorted(own_step(self.next_vectors))

    def _lookahead(self) -> int:
        step, nodes = self._next_step
        return len({key for key in recognise(self.world, step, nodes).values() if key})
