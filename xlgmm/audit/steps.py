"""Follow a run step by step, mending each fault so that the steps after it can be judged too."""

from dataclasses import dataclass, field
from itertools import product

from xlgmm import progress
from xlgmm.audit.cells import closure
from xlgmm.audit.diagnosis import Diagnosis
from xlgmm.audit.fits import Fit, is_weighted_sum
from xlgmm.audit.opening import Opening
from xlgmm.audit.program import Node
from xlgmm.audit.quantities import LIKELIHOODS, Quantity, Step, Theta, Variant
from xlgmm.audit.trials import Patch
from xlgmm.audit.view import View

_PLAIN = Variant()
_BUDGET = 400_000  # nodes evaluated in the search for all of a run's faults


@dataclass
class Record:
    """What was found at one level. The last record of a run may be only an E step."""

    level: int
    theta: Theta
    updates: bool
    cells: dict[Quantity, list[Node]] = field(default_factory=dict)
    patches: list[Patch] = field(default_factory=list)
    missing: list[Quantity] = field(default_factory=list)


class Run:
    """`labels` says what each cell that was recognised holds, and at which level."""

    def __init__(self, fit: Fit, opening: Opening) -> None:
        self.fit, self.opening, self.world = fit, opening, opening.world
        self.variant = _PLAIN
        self.records: list[Record] = []
        self.labels: dict[Node, tuple[int, Quantity]] = {
            node: (0, Quantity("new " + key.kind, key.at))
            for key, nodes in opening.start.holders.items()
            for node in nodes
        }
        self.settled: set[Node] = set(self.labels)
        self._confirmed = False
        self._searched = 0

    def step(self, record: Record) -> Step:
        return self.opening.step(record.level, record.theta, self.variant)

    def view(self, level: int, theta: Theta, variant: Variant) -> View:
        return View(self.fit, self.world, level, self.opening.step(level, theta, variant))

    def first_view(self) -> View:
        return self._best_view(2, None)

    def follow(self) -> None:
        previous: Step | None = None
        level = 2
        while True:
            progress.report("Checking the EM steps", level // 2, max(self.fit.program.levels) // 2)
            view, patches = self._mended_view(level, previous)
            if previous and level == 4 and previous.variant != self.variant:
                # Only the second step shows which of the first one's results count.
                first = self.records.pop()
                self.labels = {node: label for node, label in self.labels.items() if not label[0]}
                self._record(self.view(2, first.theta, self.variant), first.patches)
                self.records[0].missing = []
            self._record(view, patches)
            self._confirmed |= level > 2 and not view.missing
            previous = view.step
            if view.missing or not view.updates or not previous.following().usable:
                return
            self.world.forget(self.fit.at(level - 2) + self.fit.at(level - 3))
            level += 2

    def _mended_view(self, level: int, previous: Step | None) -> tuple[View, list[Patch]]:
        view = self._best_view(level, previous)
        patches: list[Patch] = []
        recent = self.records[-1].patches if self.records else []
        while view.missing and self._searched < _BUDGET:
            work = self.world.work
            diagnosis = Diagnosis(view, self.settled, self.labels, self._earlier(), previous)
            found = diagnosis.patches(recent)
            self._searched += self.world.work - work
            if not found:
                break
            patches += found
            view = self._best_view(level, previous)
        return view, patches

    def _earlier(self) -> dict[Quantity, list[Node]]:
        return self.records[-1].cells if self.records else self.starting_cells

    @property
    def starting_cells(self) -> dict[Quantity, list[Node]]:
        """The start, as if it were the result of a step."""
        holders = self.opening.start.holders
        return {Quantity("new " + key.kind, key.at): nodes for key, nodes in holders.items()}

    def _best_view(self, level: int, previous: Step | None) -> View:
        def view_of(variant: Variant) -> View:
            theta = previous.following(variant) if previous else self.opening.theta
            return self.view(level, theta, variant)

        best = view_of(self.variant)
        if self._confirmed or (
            best.updates and not best.missing and (previous or not best.is_last)
        ):
            return best
        spreads = ["tied", "spherical", "full", "diag"] if best.step.d > 1 else ["tied", "full"]
        weights = ["updated", "held", "typed"] if previous else ["updated"]
        for variant in map(Variant._make, product(weights, [*spreads, "held", "typed"])):
            view = view_of(variant)
            prefer = view.rank > best.rank or (
                view.rank == best.rank
                and not previous
                and not view.missing
                and variant.spreads in ("tied", "spherical")
            )
            if prefer and view.step.k > 1 and self._admissible(view, previous):
                best = view
        self.variant = best.step.variant
        return best

    def _admissible(self, view: View, previous: Step | None) -> bool:
        """A model other than the plain one must not be a way to explain away a fault."""
        weights, spreads = view.step.variant
        is_kept = spreads in ("held", "typed")
        if previous:
            has_weights = any(key.kind == "new weight" for key in self._earlier())
            if weights != "updated" and (has_weights or self._moves_on(view)):
                return False
            return is_kept == (previous.variant.spreads in ("held", "typed"))
        kinds = {key.kind for key in view.found.values() if key}
        if is_kept and not kinds.isdisjoint(
            {"sum of squares", "raw sum of squares", "own variance"}
        ):
            return False
        if is_kept and not view.is_last:
            following = (
                view.step.following(Variant(kind, spreads)) for kind in ("updated", "held", "typed")
            )
            return any(not self.view(4, theta, view.step.variant).missing for theta in following)
        return spreads == "full" or not (view.missing or view.has_strange_sum)

    def _moves_on(self, view: View) -> bool:
        """Whether the step after this one uses updated weights after all."""
        variant = view.step.variant._replace(weights="updated")
        following = self.view(view.level + 2, view.step.following(variant), variant)
        return following.updates and not following.missing

    def _record(self, view: View, patches: list[Patch]) -> None:
        record = Record(view.level, view.step.theta, view.updates, view.cells, patches)
        record.missing = [goal[0] for goal in view.missing]
        for patch in (patch for patch in patches if patch.level < view.level):
            # The step before took this cell for something else, or for nothing.
            cells = self.records[-1].cells
            for key in [key for key, nodes in cells.items() if patch.node in nodes]:
                cells[key] = [node for node in cells[key] if node is not patch.node]
                if not cells[key]:
                    del cells[key]
            cells.setdefault(patch.quantity, []).append(patch.node)
            self.labels[patch.node] = patch.level, patch.quantity
        self.records.append(record)
        for key, nodes in view.cells.items():
            for node in nodes:
                self.labels.setdefault(node, (view.level, key))
        reached = list(filter(None, map(view.reaching, view.goals)))
        self.settled |= closure(reached, lambda node: () if node in self.settled else node.args)

    def checked(self) -> set[Node]:
        """Every node on which a recognised result of the run rests."""
        known = [
            nodes[0]
            for record in self.records
            for key, nodes in record.cells.items()
            if key.kind.startswith("new ") or key.kind in LIKELIHOODS
        ]
        return closure([*known, *self.settled], lambda node: node.args)

    @property
    def length(self) -> int:
        """How many updates the sheet makes, whether or not they could all be checked."""
        level = self.records[-1].level if self.records[-1].updates else self.records[-1].level - 2
        while self.records[-1].missing and any(map(is_weighted_sum, self.fit.at(level + 2))):
            level += 2
        return level // 2
