"""Find the cell that keeps a step from being right.

A cell is at fault when giving it the value of a textbook quantity puts the cells after it right.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from xlgmm.audit.cells import places_in
from xlgmm.audit.mistakes import mistaken_steps
from xlgmm.audit.program import CELL, SUM, Node
from xlgmm.audit.quantities import Quantity, Step
from xlgmm.audit.trials import BUDGET, Patch, Trials
from xlgmm.audit.view import agrees, recognise

_BARE_DENSITIES = ("standard normal density", "exponential")


class Diagnosis(Trials):
    def patches(self, recent: list[Patch]) -> list[Patch]:
        """The patches for one fault, already applied; none if nothing helps."""
        patches = (
            self._as_before(recent)
            or self._old_links()
            or self._usual_mistake()
            or self._whole_array()
            or self._searched()
        )
        self._apply(patches)
        return patches

    def _families(self, nodes: Iterable[Node]) -> dict[object, list[Node]]:
        """Cells that have the same formula, apart from its references."""
        families: dict[object, list[Node]] = defaultdict(list)
        for node in sorted(nodes, key=lambda node: node.places[0]):
            if node.filled:
                families[node.vector, self.fit.cells.shape(node.filled)].append(node)
        return families

    def _as_before(self, recent: list[Patch]) -> list[Patch]:
        """A formula that was wrong in the step before has probably been filled into this one."""
        earlier = {patch.node: patch for patch in recent}
        families = self._families(self._unexplained)
        patches = [
            earlier[old]._replace(node=node, level=earlier[old].level + 2)
            for shape, nodes in self._families(earlier).items()
            if len(families[shape]) == len(nodes)
            for old, node in zip(nodes, families[shape], strict=True)
            if node.level == old.level + 2 or self.fit.cells.block(node.places[0]) is old.filled
        ]
        return patches if patches and self._try(patches)[0] == len(self.view.missing) else []

    def _searched(self) -> list[Patch]:
        """The cause may be a formula that is wrong for every cluster, upstream of a cell that
        would also do."""
        single = self._single_cell()
        above = self._above(single[0].node) if single else set(self._unexplained)
        return self._every_cluster(above) or single

    def _old_links(self) -> list[Patch]:
        """Links that fetch a parameter from an earlier step than the last."""
        patches = []
        for node in self.suspects:
            if node.is_copy and node in self.before and not self.found[node]:
                level, key = self.labels.get(node.args[0], (self.level, None))
                if (
                    key
                    and level < self.level - 2
                    and key.kind.removeprefix("new ") in self.parameters
                ):
                    patches.append(Patch(node, key, self.level - 2, "wrong-iteration"))
        return patches if patches and self._helps(patches) else []

    def _usual_mistake(self) -> list[Patch]:
        unexplained = self._unexplained
        old = [node for node in unexplained if node.level == self.level - 2 and not node.vector]
        trials = [(self.level, self.step, unexplained)]
        if old and self.previous:
            trials.insert(0, (self.level - 2, self.previous, old))
        bare = [n for n in self.suspects if (key := self.found[n]) and key.kind in _BARE_DENSITIES]
        options = []
        for level, step, nodes in trials:
            for mistake, wrong in mistaken_steps(step):
                matched = self._matches(mistake, wrong, nodes)
                matched = {
                    node: key for node, key in matched.items() if key.kind not in self.parameters
                }
                if matched:
                    options.append(self._causes(matched, level, mistake))
                if matched and bare and mistake == "density-missing-sd":
                    matched = self._matches(mistake, wrong, bare)
                    matched = {node: key for node, key in matched.items() if key.kind == "density"}
                    if 0 < len(matched) < len(options[-1]):
                        options.append(self._causes(matched, level, mistake))
        for patches in sorted(options, key=lambda patches: (patches[0].node.id, -len(patches))):
            above = self._above(patches[0].node)
            below = [node for node in self._doubles() + unexplained if node in above]
            if self._helps(patches) and not any(self._single(node) for node in below[:3]):
                return patches
        return []

    def _doubles(self) -> list[Node]:
        """Cells that hold the same parameter as another, which one of them cannot be meant to."""
        cells = [n for n in self.suspects if (key := self.found[n]) and key.kind in self.parameters]
        counts = Counter((self.found[node], node.is_copy) for node in cells)
        return [node for node in cells if counts[self.found[node], node.is_copy] > 1]

    def _whole_array(self) -> list[Patch]:
        """An array formula for a mean or a matrix is wrong in several cells at once."""
        strange = (
            n for n in self.suspects if n.op == CELL and not self.found[n] and n not in self.labels
        )
        for node in islice(
            (n for n in strange if n.filled and n.filled.tile != (1, 1) and not n.vector), 1
        ):
            sheet, tile = node.places[0].sheet, self.fit.cells.tile(node.places[0])
            cells = [self.fit.lifted.item(place)[0] for place in places_in(sheet, tile)]
            trials: list[tuple[tuple[int, int], int, list[Patch]]] = []
            for kind, values in self.step.scalars.items():
                if (
                    (kind in self.parameters) == (node in self.exponents)
                    and values.shape[:1] == (self.step.k,)
                    and values[0].size == len(cells)
                ):
                    for j in range(self.step.k):
                        keys = [
                            Quantity(kind, (j, *index)) for index in np.ndindex(values.shape[1:])
                        ]
                        patches = [
                            Patch(cell, key, self.level)
                            for cell, key in zip(cells, keys, strict=True)
                        ]
                        trials.append((self._try(patches), -len(trials), patches))
            merit, _, patches = max(trials, default=((0, 0), 0, []))
            below = [
                other
                for other in self._above(node)
                if other in self.suspects and other.op == CELL and not self.found[other]
            ]
            if merit > (0, 0) and not any(self._single(other) for other in sorted(below)[:4]):
                return patches
        return []

    def _causes(self, matched: dict[Node, Quantity], level: int, mistake: str) -> list[Patch]:
        """Of the cells that show a mistake, those that still do when the earlier ones are right."""
        step = self.step if level == self.level else self.previous
        assert step
        patches = []
        for node in sorted(matched):
            if not agrees(self.world, node, step.value(matched[node])):
                patches.append(Patch(node, matched[node], level, mistake))
                self._apply(patches[-1:])
        self._undo(patches)
        return patches or [Patch(min(matched), matched[min(matched)], level, mistake)]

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
                    kind = "new variance" if "/" in ops else "sum of squares"
                    kind = "new sd" if ops & {"SQRT", "^", "POWER"} else kind
                    matched[node] = Quantity(kind, key.at[: 2 if kind == "new sd" else 3])
        return matched

    def _reached(self, key: Quantity) -> bool:
        return Quantity("sum of squares", key.at) in self.view.found.values()

    def _options(self, node: Node) -> Iterator[Quantity]:
        """What the cell might be meant to hold, the likeliest first."""
        held = {key for other, key in self.found.items() if other.is_cell}
        catalogue = self.step.vector_catalogue if node.vector else self.step.scalar_catalogue
        keys = [key for key in catalogue.keys if sorted(key.at[1:]) == list(key.at[1:])]
        if node.vector:
            counted = self.fit.counts is not None
            keys = [key for key in keys if counted or not key.kind.startswith("counted")]
            keys = [key for key in keys if key not in held or node.is_copy]
        else:
            old = [
                key for key in keys if key.kind in self.parameters and self._is_vacant(node, key)
            ]
            old = self._lacking(node, old) if self.found[node] else old
            new = [key for key in keys if key.kind not in self.parameters and key not in held]
            # A result of this step that is typed, or made of old cells, has too low a level.
            is_result = node not in self.before or (
                node not in self.exponents and not self.found[node]
            )
            keys = (old if node in self.before else []) + (new if is_result else [])
            keys = [key for key in keys if key.kind != "number of points"]
            if not node.level and (
                node.op == CELL or 0.5 < self.world.number(node) / self.step.n < 2
            ):
                keys.append(Quantity("number of points"))
        clusters = {
            key.at[0]
            for other in (node.reads() if node.op == CELL else ())
            if (key := self.found.get(other) or self.labels.get(other, (0, None))[1]) and key.at
        }
        keys = [
            key
            for key in keys
            if np.isfinite(self.step.value(key)).all() and key != self.found[node]
        ]
        yield from sorted(
            keys, key=lambda key: bool(clusters) and not clusters.issuperset(key.at[:1])
        )

    def _lacking(self, node: Node, keys: list[Quantity]) -> list[Quantity]:
        """A cell that holds one parameter can only be meant for another that its peers lack."""
        peers = (n for n in self.suspects if n.is_copy == node.is_copy and not n.vector)
        held = {key for peer in peers if (key := self.found[peer])}
        kinds = {key.kind for key in held} | {"sd", "variance"}
        own = self.found[node]
        return [
            key
            for key in keys
            if own and key not in held and key.kind in kinds
            if key.kind == own.kind or key.at[:1] == own.at[:1]
        ]

    def _is_vacant(self, node: Node, key: Quantity) -> bool:
        """A cell is not meant to hold a parameter that another holds, unless it is a copy of it."""
        holders = self.earlier.get(Quantity("new " + key.kind, key.at), [])
        if node.is_copy or not holders:
            return self.level > 2 or node.op == CELL
        found, held = (self.fit.actual.number(cell) for cell in (node, holders[0]))
        return self.level > 2 and not node.level and abs(found - held) <= 0.01 * abs(held)

    def _single(self, node: Node) -> tuple[tuple[float, ...], Patch] | None:
        """The best patch for one cell, with its merit."""
        best = None
        hint = self._expected.get(node.places[0])
        for key in sorted(self._options(node), key=lambda key: key != hint):
            patch = Patch(node, key, self.level)
            goals, gain = self._try([patch])
            is_own = node.level >= self.level or key == hint
            if (goals > 0 and (gain > 0 or is_own)) or (goals == 0 and gain > 0):
                gap = np.abs(
                    np.log(np.abs(self.world.floats(node)[0] / np.ravel(self.step.value(key))[0]))
                )
                merit = (
                    goals,
                    gain,
                    key == hint,
                    not self._is_aside(node),
                    -np.nan_to_num(gap, nan=99),
                )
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
        return bool(hinted and goals > 0 and gain >= 0) or (
            goals == len(self.view.missing) and gain > 0 and is_cause
        )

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
                if (
                    not best
                    or found[0][:4] > best[0][:4]
                    or (found[0] > best[0] and best[1].node not in self._above(node))
                ):
                    best = found
                if self._is_decisive(*found):
                    break
        return [self._dated(best[1])] if best else []

    def _dated(self, patch: Patch) -> Patch:
        """A parameter is the result of the step before."""
        if (
            patch.quantity.kind in self.parameters
            and self.previous
            and self.step.variant == self.previous.variant
            and self.step.variant.weights == "updated"
        ):
            key = Quantity("new " + patch.quantity.kind, patch.quantity.at)
            return Patch(patch.node, key, self.level - 2)
        return patch

    def _every_cluster(self, among: set[Node]) -> list[Patch]:
        """The same wrong formula for each cluster, where mending only one shows no gain."""
        self.limit = self.world.work + BUDGET
        families = [
            f for f in self._families(self._unexplained).values() if not among.isdisjoint(f)
        ]
        for family in sorted(families, key=min):
            if len(family) < 2 or self.world.work > self.limit:
                continue
            options = [list(self._options(node)) for node in family]
            for kind in dict.fromkeys(key.kind for key in options[0]):
                keys: list[Quantity] = []
                for likeliest in options:
                    keys += [key for key in likeliest if key.kind == kind and key not in keys][:1]
                patches = [
                    Patch(node, key, self.level) for node, key in zip(family, keys, strict=False)
                ]
                if self._helps(patches):
                    return patches
        return []
