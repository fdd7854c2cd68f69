"""One level of a run, held against the step that it should be."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from xlgmm.audit.fits import CHOICES, Fit, is_log_sum, is_weighted_sum, own_step
from xlgmm.audit.program import CELL, MIXED, SUM, Node, ancestors
from xlgmm.audit.quantities import LIKELIHOODS, Quantity, Step, fingerprints
from xlgmm.audit.world import World
from xlgmm.sheet.arrays import Array

Goal = tuple[Quantity, ...]
"""Something that the step must compute, in any one of these forms."""


def recognise(world: World, step: Step, nodes: list[Node]) -> dict[Node, Quantity | None]:
    scalars = [node for node in nodes if not node.vector]
    vectors = [node for node in nodes if node.vector]
    numbers = np.array([world.number(node) for node in scalars])
    found = dict(zip(scalars, step.scalar_catalogue.find(numbers), strict=True))
    if vectors:
        values = np.empty((len(vectors), world.size))
        for row, node in zip(values, vectors, strict=True):
            row[:] = world.floats(node)
        prints = fingerprints(values[:, : len(step.mass)])
        found |= zip(vectors, step.vector_catalogue.find(prints), strict=True)
    return found


def agrees(world: World, node: Node, expected: Array) -> bool:
    found = world.floats(node)[: np.size(expected)]
    return bool((np.abs(found - expected) <= 1e-8 * np.abs(expected).max()).all())


class View:
    def __init__(
        self, fit: Fit, world: World, level: int, step: Step, like: "View | None" = None
    ) -> None:
        """A view taken `like` another looks again for the same goals, after a change."""
        self.fit, self.world, self.level, self.step = fit, world, level, step
        self.scalars = [node for node in fit.at(level) if not node.vector]
        self.numbers = np.array([world.number(node) for node in self.scalars])
        self.found = dict(zip(self.scalars, step.scalar_catalogue.find(self.numbers), strict=True))
        self._is_cell = np.array([node.is_cell for node in self.scalars], bool)
        if like:
            vars(self).update(goals=like.goals, is_last=like.is_last, updates=like.updates)

    def _has_update(self, level: int) -> bool:
        return any(is_weighted_sum(node) for node in self.fit.at(level))

    @cached_property
    def is_last(self) -> bool:
        goes_on = any(node.op == SUM for node in self.fit.at(self.level + 6))
        return not (goes_on or self._has_update(self.level + 2) or self._has_update(self.level + 4))

    @cached_property
    def updates(self) -> bool:
        """False for a last E step, which only scores the points."""
        kinds = {key.kind for key in self.found.values() if key}
        if self.level == 2 or not self.is_last:
            return True
        held = [key for node, key in self.found.items() if node.is_cell]
        if all(key and not key.kind.startswith("new ") for key in held):
            return False  # the last block has its totals, and no next block to divide them
        if "new mean" in kinds:
            return True
        unexplained = [node for node in self.scalars if not self.found[node]]
        return "weighted sum" in kinds or any(map(is_weighted_sum, unexplained))

    @property
    def has_strange_sum(self) -> bool:
        """Whether an unexplained sum might be a spread gone wrong."""
        sums = (node for node in self.scalars if node.op == SUM and not self.found[node])
        return any(node.op == MIXED for node in self.scalars) or any(
            not is_log_sum(node)
            and CHOICES.isdisjoint(term.op for term in own_step([node]) if term.level % 2)
            for node in sums
        )

    @cached_property
    def cells(self) -> dict[Quantity, list[Node]]:
        cells = defaultdict(list)
        for node, key in self.found.items():
            if key and node.is_cell:
                cells[key].append(node)
        if self.step.variant.spreads in ("tied", "spherical"):  # one cell then holds several
            for key in [
                key for key in cells if key.kind in ("new sd", "new variance", "new correlation")
            ]:
                for index in np.argwhere(self.step.scalars[key.kind] == self.step.value(key)):
                    cells.setdefault(Quantity(key.kind, tuple(index.tolist())), cells[key])
        return dict(cells)

    @cached_property
    def goals(self) -> list[Goal]:
        step = self.step
        goals: list[Goal] = []
        for j in range(step.k if self.updates else 0):
            goals += [(Quantity("new mean", (j, a)),) for a in range(step.d)]
            for a, b in zip(*np.triu_indices(step.d), strict=True):
                index = j, int(a), int(b)
                if (
                    step.variant.spreads in ("held", "typed")
                    or not step.scalars["new variance"][index]
                ):
                    continue
                other = (
                    Quantity("new sd", index[:2]) if a == b else Quantity("new correlation", index)
                )
                rare = Quantity("new precision", index), Quantity("new doubled variance", index[:2])
                goals.append(
                    (Quantity("new variance", index), other, *(rare if step.d == 1 else ()))
                )
        if self.level == 2 and self.is_last and self._tries_weights():
            goals += [(Quantity("new weight", (j,)),) for j in self._weightless()]
        likelihood = tuple(Quantity(kind) for kind in LIKELIHOODS)
        if not self.reaching(likelihood, False) and any(
            not self.found[node] and (is_log_sum(node) or self._bends_total(node))
            for node in self.scalars
        ):
            goals.append(likelihood)
        return goals

    def _bends_total(self, node: Node) -> bool:
        """A sum of some other function of the mixture's density is a log-likelihood gone wrong."""
        term = node.args[0].core if node.op == SUM else None
        if not term or term.op not in ("SQRT", "EXP", "ABS"):
            return False
        key = recognise(self.world, self.step, [term.args[0]])[term.args[0]]
        return key == Quantity("density of the mixture")

    def _weightless(self) -> list[int]:
        absent = [j for j in range(self.step.k) if Quantity("new weight", (j,)) not in self.cells]
        return absent[: max(len(absent) - 1, 0)] if not self._loose_sums()[1:] else absent

    def _loose_sums(self) -> list[Node]:
        """Unexplained numbers that owe nothing to the new means or spreads, nor they to them."""
        shaping = [
            node
            for key, nodes in self.cells.items()
            if key.kind in ("new mean", "new sd", "new variance")
            for node in nodes
        ]
        below = ancestors(shaping)
        counts = ("size", "number of points")
        others = {
            n for n, key in self.found.items() if n.op == SUM and key and key.kind not in counts
        }
        others |= {*shaping, *filter(is_log_sum, self.scalars)}
        return [
            node
            for node, number in zip(self.scalars, self.numbers, strict=True)
            if node.op == CELL and not (self.found[node] or node in below or np.isnan(number))
            if others.isdisjoint(ancestors([node]))
        ]

    def _tries_weights(self) -> bool:
        shaped = all(Quantity("new mean", (j, 0)) in self.cells for j in range(self.step.k))
        return shaped and bool(self._loose_sums())

    def reaching(self, goal: Goal, in_cell: bool | None = None) -> Node | None:
        """The first node that computes the goal. What no later step reads must stand in a cell."""
        in_cell = self.is_last if in_cell is None else in_cell
        for key in goal:
            value = self.step.value(key)
            hits = np.abs(self.numbers - value) <= self.step.tolerance(key.kind) * abs(value)
            if (hits := hits & self._is_cell if in_cell else hits).any():
                return self.scalars[int(hits.argmax())]
        return None

    @cached_property
    def missing(self) -> list[Goal]:
        return [goal for goal in self.goals if not self.reaching(goal)]

    @cached_property
    def rank(self) -> tuple[int, ...]:
        """Higher where more of the level is explained."""
        known = sum(key is not None for key in self.found.values())
        if self.updates:
            return (not self.missing, 0 if not self.missing else known)
        vectors = recognise(self.world, self.step, self.fit.at(self.level - 1))
        return (not self.missing, known + sum(key is not None for key in vectors.values()))
