"""Faults in cells that no later step reads, seen from where those cells stand."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.cells import Place
from xlgmm.audit.evidence import Evidence
from xlgmm.audit.faults import Fault
from xlgmm.audit.fits import CHOICES, multiplies_points, own_step
from xlgmm.audit.layout import (
    Layout,
    common_move,
    counterparts,
    move_between,
    moved,
    originals,
)
from xlgmm.audit.program import CELL, SUM, UNKNOWN, Node
from xlgmm.audit.quantities import LIKELIHOODS, Quantity
from xlgmm.audit.steps import Record
from xlgmm.audit.trials import Patch
from xlgmm.audit.view import agrees, recognise


class DeadEnds(Evidence):
    def faults(self, others: list[Fault]) -> list[Fault]:
        found = list(self._dead_ends({place for fault in others for place in fault.places}))
        if found or others:
            return found
        return [*self._scaled_weights(), *self._last_weights(), *self._unfinished()]

    def _dead_ends(self, blamed: set[Place]) -> Iterator[Fault]:
        """Cells that no later step reads, held against their counterparts in other steps."""
        records = [record for record in self.run.records if not record.missing]
        last = next((record for record in reversed(records) if record.updates), None)
        for number, record in enumerate(records):
            expected = self._counterparts(records, number)
            # What is where it belongs, or what a sound later step reads, is beyond doubt.
            sound = {
                node
                for place, key, _ in expected
                if (node := self.lifted.item(place)[0]) in record.cells.get(key, ())
                or (node in self.run.settled and node in self.run.labels and record is not last)
            }
            for place, key, model in expected:
                node, filled = self.lifted.item(place)[0], self.cells.block(place)
                if place in blamed or node in sound or self._is_lane(node):
                    continue
                step = self.explainer(record.level).step
                if agrees(self.world, node, step.value(key)) or not model.filled:
                    continue
                if filled is None:
                    is_fault = (
                        record.updates
                        and key not in record.cells
                        and np.isfinite(self.cells.number(place))
                    )
                    is_fault |= self._is_about(place, record, key)
                else:
                    is_known = node in self.run.labels and key in record.cells
                    is_fault = (
                        node.op == CELL
                        and not is_known
                        and self.cells.similar(filled, model.filled)
                    )
                if is_fault and blamed.isdisjoint(read.places[0] for read in node.reads()):
                    blamed.add(place)
                    explainer = self.explainer(record.level)
                    fault = explainer.fault(
                        Patch(
                            node,
                            key,
                            record.level,
                            self.usual_mistake(explainer, node) if filled else None,
                        )
                    )
                    self.world.set(node, step.value(key))
                    record.cells.setdefault(key, []).append(node)
                    yield fault

    def _is_lane(self, node: Node) -> bool:
        return node.vector and 2 * len(node.places) > self.lifted.table.n

    def _is_about(self, place: Place, record: Record, key: Quantity) -> bool:
        """Whether a typed log-likelihood is close to that of the step before."""
        before = (
            self.run.records[record.level // 2 - 2].cells.get(key) if record.level > 2 else None
        )
        last = self.fit.actual.number(before[0]) if before else np.nan
        return key not in record.cells and bool(
            abs(self.cells.number(place) - last) < 0.1 * abs(last)
        )

    def _counterparts(
        self, records: list[Record], number: int
    ) -> list[tuple[Place, Quantity, Node]]:
        record, found = records[number], []
        for other in (number - 1, number + 1):
            if not 0 <= other < len(records):
                continue
            model = records[other].cells
            move = common_move(model, record.cells)
            if not record.updates and other > 0:
                move = common_move(records[other - 1].cells, model)
            elif not records[other].updates:
                continue
            if not move:
                continue
            for key, node in originals(model):
                if key.kind == "number of points":
                    continue  # any running count reaches it, so it says nothing of the layout
                if (record.updates or key.kind in LIKELIHOODS) and (
                    place := moved(node.places[0], move)
                ):
                    found.append((place, key, node))
        return sorted([*found, *_across_clusters(record.cells)], key=lambda entry: entry[2].id)

    def _scaled_weights(self) -> Iterator[Fault]:
        """Weights that all have the same wrong count give the right responsibilities."""
        for record in self.run.records:
            if not record.updates or any(key.kind == "new weight" for key in record.cells):
                continue
            explainer = self.explainer(record.level)
            for node, held in explainer.held.items():
                if held or node.level != record.level or node.vector or node.core.op != "/":
                    continue
                top, bottom = node.core.args
                key = recognise(self.world, explainer.step, [top])[top]
                if key and key.kind == "size" and not bottom.level and not node.is_copy:
                    weight = Quantity("new weight", key.at)
                    yield explainer.fault(Patch(node, weight, record.level, "wrong-count"))

    def _last_weights(self) -> Iterator[Fault]:
        """No step reads the last weights, so only their place says what they are meant to be."""
        records = [record for record in self.run.records if record.updates]
        if not records or records[-1].missing:
            return
        layouts = [record.cells for record in records[-2:-1]]
        weighted = (cells for cells in layouts if any(key.kind == "new weight" for key in cells))
        model = next(weighted, self.run.starting_cells)
        last, explainer = records[-1], self.explainer(records[-1].level)
        for place, key in counterparts(model, last.cells).items():
            node = self.lifted.item(place)[0]
            if node.op == UNKNOWN:
                detail = f"the {key.kind} cannot be calculated."
                yield Fault("not-checked", [place], last.level, detail=detail, severity="warning")
                continue
            is_related = key not in last.cells or any(
                read in last.cells[key] for read in node.reads()
            )
            if (
                key.kind == "new weight"
                and is_related
                and self.cells.block(place)
                and not self._is_lane(node)
            ):
                sizes = last.cells.get(Quantity("size", key.at), ())
                is_size = len(records) > 1 and key not in last.cells and node in sizes
                is_held = (
                    abs(self.cells.number(place) - self.run.opening.start.theta.weights[key.at])
                    < 1e-12
                )
                if (
                    (node not in self.run.labels or is_size)
                    and not is_held
                    and not isinstance(self.cells.value(place), str)
                ):
                    yield explainer.fault(Patch(node, key, last.level))

    def _unfinished(self) -> Iterator[Fault]:
        """A last step so broken that it no longer looks like one, but for its formulas."""
        sums = ("new mean", "weighted sum")
        models = [n for r in self.run.records for key, n in originals(r.cells) if key.kind in sums]
        shapes = {self.cells.shape(node.filled) for node in models if node.filled}
        last = max((record.level for record in self.run.records if record.updates), default=0)
        unknown = self.fit.members - self.checked - self.run.labels.keys()
        for cell in sorted(
            node
            for node in unknown
            if node.level >= last and node not in self.lifted.algebra.subtotals
        ):
            if (
                cell.op != CELL
                or cell.vector
                or not cell.filled
                or self.cells.shape(cell.filled) not in shapes
            ):
                continue
            terms = own_step([term for term in cell.terms() if term.op == SUM])
            if multiplies_points(terms, lambda part: part.level > 0) and not any(
                t.level and t.op in CHOICES for t in terms
            ):
                held = self.explainer(cell.level).held | self.explainer(cell.level + 2).held
                strange = [
                    n for n in sorted(terms - self.checked) if n.op == CELL and not held.get(n)
                ]
                places = [place for node in [*strange, cell] for place in node.places]
                yield Fault(
                    "mismatch",
                    places,
                    cell.level,
                    detail="These cells look like one more step, but are none.",
                )
                return


def _across_clusters(layout: Layout) -> Iterator[tuple[Place, Quantity, Node]]:
    """Each cluster's cells lie where its mean's offset from the other clusters' means puts them."""
    means = {
        key.at[0]: node
        for key, node in reversed([*originals(layout)])
        if key.kind == "new mean" and key.at[1] == 0
    }
    for key, node in originals(layout):
        if key.kind in ("new weight", "new sd", "new variance"):
            for j, mean in means.items() if key.at[0] in means else ():
                twin = Quantity(key.kind, (j, *key.at[1:]))
                move = move_between(means[key.at[0]].places[0], mean.places[0])
                if twin not in layout and (place := moved(node.places[0], move)):
                    yield place, twin, node
