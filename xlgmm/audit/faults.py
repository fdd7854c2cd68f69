"""From what a run's check turned up to faults: the cells, the kind, and a corrected formula."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

import numpy as np

from xlgmm.audit.cells import Place, closure
from xlgmm.audit.edits import edits
from xlgmm.audit.layout import originals
from xlgmm.audit.program import CELL, COLUMN, INPUT, SUM, Node
from xlgmm.audit.quantities import Quantity, Step
from xlgmm.audit.steps import Record, Run
from xlgmm.audit.trials import Patch
from xlgmm.audit.view import agrees, recognise
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.formula import FormulaError

_MOST_EDITS = 600
_SPREADS = {"sd", "variance"}


@dataclass
class Fault:
    """One cause. `quantity` is what the first place should hold at `level`, for its `point`."""

    kind: str
    places: list[Place]
    level: int = 0
    quantity: Quantity | None = None
    point: int = 0
    expected: float | None = None
    fix: str | None = None
    detail: str = ""
    severity: str = "error"
    nodes: list[Node] = field(default_factory=list)


def area_of(places: list[Place]) -> Area:
    rows, columns = [place.row for place in places], [place.column for place in places]
    return Area(min(rows), min(columns), max(rows), max(columns))


class Explainer:
    """Names the faults of one level."""

    def __init__(self, run: Run, record: Record) -> None:
        self.run, self.record = run, record
        self.fit, self.world, self.cells, self.lifted = (
            run.fit,
            run.world,
            run.fit.cells,
            run.fit.lifted,
        )

    @cached_property
    def step(self) -> Step:
        return self.run.step(self.record)

    @cached_property
    def held(self) -> dict[Node, Quantity | None]:
        """The cells of this step and the parameters before it, and what each holds."""
        level = self.record.level
        nodes = [node for back in (0, 1, 2) for node in self.fit.at(level - back) if node.is_cell]
        nodes = [
            node for node in nodes if node.level or node.op != INPUT or node in self.run.labels
        ]
        return recognise(self.world, self.step, nodes)

    def _label(self, node: Node) -> tuple[int, str, tuple[int, ...]] | None:
        """The level that computed the cell, its kind, and its index."""
        if node in self.run.labels:
            level, key = self.run.labels[node]
            return level, key.kind.removeprefix("new "), key.at
        record = next((r for r in self.run.records if r.level == node.level + node.level % 2), None)
        held = recognise(self.world, self.run.step(record), [node])[node] if record else None
        return (record.level, held.kind, held.at) if record and held else None

    def kind_of(self, wrong: Node, right: Node | None) -> str:
        """The kind of fault, from the cells that a formula reads and those that it should."""
        reads, proper = (_reads(node) if node else set() for node in (wrong, right))
        extra, lacking = sorted(reads - proper), sorted(proper - reads)
        if any(node.op == INPUT and self.cells.value(node.places[0]) is None for node in extra):
            return "empty-reference"
        if not reads:
            return "pasted-value"
        if any(node.op == SUM and node.data for node in closure([wrong], _terms)):
            return "short-range"
        if not (right and len(extra) <= 1 and len(lacking) == 1):
            return "mismatch"
        meant = self._label(lacking[0])
        for used in filter(None, map(self._label, extra or sorted(reads))) if meant else ():
            assert meant
            if used[1:] == meant[1:] and used[0] != meant[0]:
                is_old_mean = used[1] == "mean" and meant[0] == self.record.level == used[0] + 2
                return "old-mean-in-variance" if is_old_mean else "wrong-iteration"
            if used[:2] == meant[:2]:
                kinds = {"weight": "swapped-weights", "size": "wrong-count"}
                return (
                    kinds.get(used[1], "wrong-component")
                    if not wrong.is_cell
                    else "wrong-component"
                )
            if {used[1], meant[1]} == _SPREADS and used[2][0] == meant[2][0]:
                return "variance-as-sd"
        return "mismatch"

    def _targets(self, point: int) -> list[tuple[str, Area]]:
        nodes = [node for node, key in self.held.items() if key] + self.lifted.columns
        targets = []
        for node in nodes:
            sheet = node.places[0].sheet
            if not node.vector:
                targets.append((sheet, node.places[0].area))
            elif point < 0:
                targets.append((sheet, area_of(node.places)))
            elif point in (points := self.lifted.points.get(node, [])):
                targets.append((sheet, node.places[points.index(point)].area))
        return targets

    def correction(
        self, cell: Node, goal: Node, expected: Array, first: Iterable[str] = ()
    ) -> tuple[str, Node] | None:
        """A formula for the cell that puts the goal right: the cell itself, or a later one."""
        place = cell.places[0]
        point = self.lifted.points[cell][0] if cell.vector else -1
        formula = self.cells.formula(place)
        options = edits(formula, place, self._targets(point), self.step.n) if formula else ()
        for option in islice(chain(first, options), _MOST_EDITS):
            try:
                node, at = self.lifted.lift(self.cells.trial(place, option), place)
            except FormulaError:
                continue
            if at != point or cell in closure([node], lambda n: n.args if n.id > cell.id else ()):
                continue
            if cell is goal:
                is_right = agrees(self.world, node, expected)
            else:
                with self.world.trying(cell, self.world.floats(node)):
                    is_right = agrees(self.world, goal, expected)
            if is_right:
                return option, node
        return None

    def borrowed(self, place: Place, key: Quantity) -> Iterator[str]:
        """Formulas that compute the same elsewhere, copied to the place, and links to them."""
        for record in sorted(self.run.records, key=lambda other: other is not self.record):
            if abs(record.level - self.record.level) <= 2:
                for other, node in originals(record.cells):
                    if other.kind == key.kind and (
                        text := self.cells.formula(node.places[0], place)
                    ):
                        yield text
        for node in self.record.cells.get(key, ()):
            if node.op == CELL:
                yield from edits("=A1", place, [(node.places[0].sheet, node.places[0].area)], 0)

    def upstream(self, node: Node) -> list[Node]:
        """Cells of this step behind the node that hold nothing known, or what another holds."""
        above = closure(node.args, lambda n: n.args if not n.is_cell or n in self.held else ())
        kinds = [key for other, key in self.held.items() if not other.is_copy]
        return [
            other
            for other in sorted(above)
            if other.op == CELL
            and other in self.held
            and (other.level or other.vector or self.record.level == 2)
            and (not self.held[other] or (kinds.count(self.held[other]) > 1 and not other.is_copy))
            and not self._is_vouched_for(other)
        ]

    def _is_vouched_for(self, node: Node) -> bool:
        """Whether a cell that was right as it stood is made from this one."""
        patched = {patch.node for patch in self.record.patches}
        after = closure(
            node.users,
            lambda n: (
                ()
                if n.is_cell and (n in patched or self.held.get(n) or n not in self.held)
                else n.users
            ),
        )
        return not self.held[node] and any(
            n.is_cell and n not in patched and self.held.get(n) for n in after
        )

    def fault(self, patch: Patch, with_fix: bool = True) -> Fault:
        node, key, level, mistake = patch
        point = self.lifted.points[node][0] if node in self.lifted.points else 0
        fault = Fault(mistake or "mismatch", list(node.places), level, key, point, nodes=[node])
        expected = self.step.value(key)
        if node.op in (INPUT, COLUMN):
            fault.kind = "pasted-value"
            found = not node.vector and self.correction(
                node, node, expected, self.borrowed(node.places[0], key)
            )
            fault.fix = found[0] if found else None
            return fault
        if not with_fix:
            return fault
        helpers = [cell for cell in self.upstream(node) if not mistake or self.held[cell]][-6:]
        fixes = []
        for helper in helpers:
            if found := self.correction(helper, node.args[0], expected):
                fixes.append((helper, *found))
                break
        if found := self.correction(node, node, expected, self.borrowed(node.places[0], key)):
            fixes.append((node, *found))
        blamed = [fix[0] for fix in fixes] or [node, *([] if mistake else helpers)]
        fault.places = [place for cell in blamed for place in cell.places]
        if blamed[0] is not node:
            fault.quantity, fault.expected = None, None
            fault.detail = "It makes a later cell of the step wrong."
        fault.fix = fixes[0][1] if fixes else None
        named = self.kind_of(blamed[0].args[0], fixes[0][2] if fixes else None)
        if not mistake or blamed[0] is not node or named in ("short-range", "empty-reference"):
            fault.kind = named
        fault.nodes = blamed
        return fault

    def partners(self, fault: Fault) -> list[Node]:
        """Cells that could be corrected instead, and so share the blame."""
        kinds = {
            "variance-as-sd": {"variance", "sd"},
            "no-weights-in-e-step": {"density"},
            "density-missing-sd": {"standard normal density"},
            "unweighted-variance": {"squared deviation from the new mean"},
        }
        wanted = kinds.get(fault.kind, ())
        reads = closure(fault.nodes, lambda n: n.reads() if n in fault.nodes or n.is_copy else ())
        found = [n for n in sorted(reads) if (key := self.held.get(n)) and key.kind in wanted]
        return [
            node for node in found if node not in fault.nodes and not node.is_copy and node.level
        ]


def _terms(node: Node) -> tuple[Node, ...]:
    return () if node.is_cell else node.args


def _reads(expression: Node) -> set[Node]:
    return {node for node in closure([expression], _terms) if node.is_cell}


def number_at(values: Array, point: int) -> float | None:
    value = float(np.ravel(values)[point if np.size(values) > 1 else 0])
    return value if np.isfinite(value) else None
