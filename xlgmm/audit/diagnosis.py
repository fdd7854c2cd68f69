"""Find the cell that keeps a step from being right.

A cell is at fault when giving it the value of some textbook quantity puts the cells after it right.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlgmm.audit.cells import Place, closure
from xlgmm.audit.fits import is_log_sum, own_step
from xlgmm.audit.layout import counterparts
from xlgmm.audit.mistakes import mistaken_steps
from xlgmm.audit.program import CELL, INPUT, SUM, Node
from xlgmm.audit.quantities import Quantity, Step, parameter_kinds
from xlgmm.audit.view import View, recognise

_BARE_DENSITIES = ("standard normal density", "exponential")
_BUDGET = 250_000  # nodes evaluated in the search for one fault


class Patch(NamedTuple):
    """A cell, what it should hold at a level, and the mistake if it is one of the usual ones."""

    node: Node
    quantity: Quantity
    level: int
    mistake: str | None = None


class Diagnosis:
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
        self.found = recognise(self.world, self.step, self.scope)
        kernels = [node for node in self.fit.at(self.level - 1) if node.is_kernel]
        densities = own_step([n for n in self.scope if n.vector and n.level == self.level - 1])
        self.before = closure(densities | set(kernels), lambda node: () if node in settled else node.args)
        self.exponents = closure(kernels, lambda node: () if node in settled else node.args)
        self.parameters = set(parameter_kinds(self.step.theta))
        self.limit = self.world.work + _BUDGET
        self._had = {key for key in view.found.values() if key}
        self._ahead_now, self._densities_now = self._lookahead(), self._known_densities()

    def patches(self) -> list[Patch]:
        """The patches for one fault, already applied; none if nothing helps."""
        for search in (self._old_links, self._usual_mistake, self._single_cell, self._every_cluster):
            if patches := search():
                self._apply(patches)
                return patches
        return []

    @cached_property
    def suspects(self) -> list[Node]:
        """Cells that lead somewhere: to the next step, or to a number that is not explained."""
        view = self.view
        ends = [node for node in view.scalars if not view.found[node]]
        if not view.is_last and not any(goal[0].kind == "log-likelihood" for goal in view.missing):
            ends = [node for node in self.fit.at(self.level + 2) if node.op == SUM]
            ends += [node for node in view.scalars if node.op == CELL and not view.found[node] and not self._is_aside(node)]
        ends += [n for nodes in view.cells.values() if len(nodes) > 1 for n in nodes]
        ends += self.next_vectors
        scope = set(self.scope)
        leading = closure(ends, lambda node: node.args if node in scope or node.level > self.level else ())
        return [node for node in self.scope if node.is_cell and node in leading and self._may_blame(node)]

    def _is_aside(self, node: Node) -> bool:
        return not any(term.op == SUM and not is_log_sum(term) for term in node.terms())

    def _may_blame(self, node: Node) -> bool:
        if node.op == INPUT:
            return not node.vector and np.isfinite(self.world.number(node))
        key = self.found[node]
        if key and not node.vector and len(self.view.cells.get(key, ())) == 1:
            return self._expected.get(node.places[0], key) != key
        return not (key and key.kind == "value")

    def _apply(self, patches: list[Patch]) -> None:
        for node, key, level, _ in patches:
            step = self.step if level == self.level else self.previous
            assert step
            value = step.value(key)
            if node.vector:
                value = np.r_[value, np.zeros(self.world.size - len(value))]
            self.world.set(node, value)
            self.fit.program.pin(node, self._level_of(node, key, level))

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
        gain = len({key for node, key in after.found.items() if key and node not in patched} - self._had)
        gain -= len(self._had - {*after.found.values(), *(self.view.found.get(node) for node in patched)})
        is_parameter = self._is_parameter(patches[0])
        if goals > 0 and not patches[0].node.vector and not is_parameter:
            gain += self._lookahead() - self._ahead_now
        if not goals and is_parameter:
            gain += self._known_densities() - self._densities_now
        self._undo(patches)
        return goals, gain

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

    def _helps(self, patches: list[Patch]) -> bool:
        goals, gain = self._try(patches)
        return goals > 0 or (goals == 0 and gain > 0)

    def _old_links(self) -> list[Patch]:
        """Links that fetch a parameter from an earlier step than the last."""
        patches = []
        for node in self.suspects:
            if node.is_copy and node in self.before and not self.found[node]:
                level, key = self.labels.get(node.args[0], (self.level, None))
                if key and level < self.level - 2 and key.kind.removeprefix("new ") in self.parameters:
                    patches.append(Patch(node, key, self.level - 2, "wrong-iteration"))
        return patches if patches and self._helps(patches) else []

    def _usual_mistake(self) -> list[Patch]:
        cells = [node for node in self.suspects if node.op == CELL]
        unexplained = [node for node in cells if not self.found[node]]
        old = [node for node in unexplained if node.level == self.level - 2 and not node.vector]
        trials = [(self.level, self.step, unexplained)]
        if old and self.previous:
            trials.insert(0, (self.level - 2, self.previous, old))
        bare = [n for n in cells if (key := self.found[n]) and key.kind in _BARE_DENSITIES]
        options = []
        for level, step, nodes in trials:
            for mistake, wrong in mistaken_steps(step):
                matched = self._matches(mistake, wrong, nodes)
                matched = {node: key for node, key in matched.items() if key.kind not in self.parameters}
                if matched:
                    options.append(self._causes(matched, level, mistake))
                if matched and bare and mistake == "density-missing-sd":
                    matched = self._matches(mistake, wrong, bare)
                    matched = {node: key for node, key in matched.items() if key.kind == "density"}
                    if 0 < len(matched) < len(options[-1]):
                        options.append(self._causes(matched, level, mistake))
        for patches in sorted(options, key=lambda patches: (patches[0].node.id, -len(patches))):
            below = [node for node in unexplained if node in self._above(patches[0].node)]
            if self._helps(patches) and not any(self._single(node) for node in below[:3]):
                return patches
        return []

    def _causes(self, matched: dict[Node, Quantity], level: int, mistake: str) -> list[Patch]:
        """Of the cells that show a mistake, those that still do when the earlier ones are right."""
        step = self.step if level == self.level else self.previous
        assert step
        patches = []
        for node in sorted(matched):
            if not View.agrees(self.world, node, step.value(matched[node])):
                patches.append(Patch(node, matched[node], level, mistake))
                self._apply(patches[-1:])
        self._undo(patches)
        return patches or [Patch(min(matched), matched[min(matched)], level, mistake)]

    def _undo(self, patches: list[Patch]) -> None:
        for patch in patches:
            self.world.set(patch.node, None)
            self.fit.program.pin(patch.node, None)

    def _matches(self, mistake: str, wrong: Step, nodes: list[Node]) -> dict[Node, Quantity]:
        matched = {node: key for node, key in recognise(self.world, wrong, nodes).items() if key}
        if mistake != "deviation-not-squared":
            return matched
        # Plain deviations sum to rounding noise, so it is their terms that give them away.
        for node in (node for node in nodes if not node.vector):
            terms = [term.args[0] for term in node.terms() if term.op == SUM]
            for key in recognise(self.world, wrong, terms).values():
                if key and key.kind == "weighted squared deviation" and not self._reached(key):
                    ops = {term.op for term in node.terms()}
                    kind = "new sd" if ops & {"SQRT", "^", "POWER"} else "new variance" if "/" in ops else "sum of squares"
                    matched[node] = Quantity(kind, key.index[: 2 if kind == "new sd" else 3])
        return matched

    def _reached(self, key: Quantity) -> bool:
        return Quantity("sum of squares", key.index) in self.view.found.values()

    def _above(self, node: Node) -> set[Node]:
        return closure(node.args, lambda other: other.args if other in self.found else ())

    def _options(self, node: Node) -> Iterator[Quantity]:
        """What the cell might be meant to hold, the likeliest first."""
        held = {key for other, key in self.found.items() if other.is_cell}
        catalogue = self.step.vector_catalogue if node.vector else self.step.scalar_catalogue
        keys = [key for key in catalogue.keys if sorted(key.index[1:]) == list(key.index[1:])]
        if node.vector:
            counted = self.fit.counts is not None
            keys = [key for key in keys if counted or not key.kind.startswith("counted")]
            keys = [key for key in keys if key not in held or node.is_copy]
        else:
            old = [key for key in keys if key.kind in self.parameters and self._is_vacant(node, key)]
            new = [key for key in keys if key.kind not in self.parameters and key not in held]
            # A result of this step that is typed, or made of old cells, has too low a level.
            is_result = node not in self.before or (node not in self.exponents and not self.found[node])
            keys = (old if node in self.before else []) + (new if is_result else [])
            keys = keys if node.level else [*keys, Quantity("number of points")]
        clusters = {
            key.index[0]
            for other in (node.reads() if node.op == CELL else ())
            if (key := self.found.get(other) or self.labels.get(other, (0, None))[1]) and key.index
        }
        keys = [key for key in keys if np.isfinite(self.step.value(key)).all() and key != self.found[node]]
        yield from sorted(keys, key=lambda key: bool(clusters) and not clusters.issuperset(key.index[:1]))

    def _is_vacant(self, node: Node, key: Quantity) -> bool:
        """A cell is not meant to hold a parameter that another holds, unless it is a copy of it."""
        holders = self.earlier.get(Quantity("new " + key.kind, key.index), [])
        if node.is_copy or not holders:
            return self.level > 2 or node.op == CELL
        found, held = (self.fit.actual.number(cell) for cell in (node, holders[0]))
        return not node.level and abs(found - held) <= 0.01 * abs(held)

    @cached_property
    def _expected(self) -> dict[Place, Quantity]:
        return counterparts(self.earlier, self.view.cells)

    def _single(self, node: Node) -> tuple[tuple[float, ...], Patch] | None:
        """The best patch for one cell, with its merit."""
        best = None
        hint = self._expected.get(node.places[0])
        for key in sorted(self._options(node), key=lambda key: key != hint):
            patch = Patch(node, key, self.level)
            goals, gain = self._try([patch])
            is_own = node.level == self.level or key == hint
            if (goals > 0 and (gain > 0 or is_own)) or (goals == 0 and gain > 0):
                gap = np.abs(np.log(np.abs(self.world.floats(node)[0] / np.ravel(self.step.value(key))[0])))
                merit = goals, gain, key == hint, not self._is_aside(node), -np.nan_to_num(gap, nan=99)
                if not best or merit > best[0]:
                    best = merit, patch
                if self._is_decisive(merit, patch):
                    break
            if self.world.work > self.limit:
                break
        return best

    def _is_decisive(self, merit: tuple[float, ...], patch: Patch) -> bool:
        goals, gain, hinted = merit[:3]
        is_cause = patch.node.vector or self._is_parameter(patch)
        return goals == len(self.view.missing) and bool(hinted or (gain > 0 and is_cause))

    def _single_cell(self) -> list[Patch]:
        def turn(node: Node) -> int:
            hint = self._expected.get(node.places[0])
            if node in self.before and not node.vector:
                return 0
            return 1 if hint and hint != self.found[node] else 2 if not self.found[node] else 3

        best = None
        for node in sorted(self.suspects, key=lambda node: min(turn(node), 1) + (turn(node) == 3)):
            if self.world.work > self.limit or (best and turn(node) == 3 and best[0][1] > 0):
                break
            if found := self._single(node):
                if not best or found[0][:4] > best[0][:4] or (found[0] > best[0] and best[1].node not in self._above(node)):
                    best = found
                if self._is_decisive(*found):
                    break
        return [self._dated(best[1])] if best else []

    def _dated(self, patch: Patch) -> Patch:
        """A parameter is the result of the step before."""
        if patch.quantity.kind in self.parameters and self.previous and self.step.variant == self.previous.variant and self.step.variant.weights == "updated":
            key = Quantity("new " + patch.quantity.kind, patch.quantity.index)
            return Patch(patch.node, key, self.level - 2)
        return patch

    def _every_cluster(self) -> list[Patch]:
        """The same wrong formula for each cluster, where mending only one shows no gain."""
        unexplained = [node for node in self.suspects if node.filled and not self.found[node]]
        families: dict[object, list[Node]] = defaultdict(list)
        for node in unexplained:
            assert node.filled
            families[node.vector, self.fit.cells.shape(node.filled)].append(node)
        self.limit = self.world.work + _BUDGET
        for family in families.values():
            if len(family) < 2 or self.world.work > self.limit:
                continue
            options = [list(self._options(node)) for node in family]
            for kind in dict.fromkeys(key.kind for key in options[0]):
                keys: list[Quantity] = []
                for likeliest in options:
                    keys += [key for key in likeliest if key.kind == kind and key not in keys][:1]
                patches = [Patch(node, key, self.level) for node, key in zip(family, keys, strict=False)]
                if self._helps(patches):
                    return patches
        return []
