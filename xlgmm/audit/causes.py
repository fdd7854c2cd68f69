"""Faults in whole steps: those that were patched, steps that repeat, and what defied repair."""

from collections.abc import Iterator

from xlgmm.audit.cells import closure
from xlgmm.audit.evidence import Evidence
from xlgmm.audit.faults import Fault
from xlgmm.audit.program import CELL, SUM, Node, ancestors
from xlgmm.audit.quantities import Quantity
from xlgmm.audit.steps import Record


class Causes(Evidence):
    def faults(self) -> list[Fault]:
        return [*self._patched(), *self._repeats(), *self._unexplained()]

    def _patched(self) -> Iterator[Fault]:
        """A fault that was filled through the steps is explained once."""
        seen: dict[object, Fault] = {}
        for patch in (patch for record in self.run.records for patch in record.patches):
            node = patch.node
            explainer = self.explainer(patch.level)
            shape = node.filled and (self._shape(node), patch.quantity.kind, patch.mistake)
            last = seen.get(shape) if shape else None
            is_same = (
                last is not None and 0 <= patch.level - last.level <= 2 and (len(last.nodes) == 1)
            )
            fault = explainer.fault(patch, with_fix=not is_same)
            if last and is_same:
                fault.kind = last.kind
            seen[shape] = fault
            partners = explainer.partners(fault)
            if fault.kind == "variance-as-sd" and partners and self._starts_with_sd():
                yield self._root_missing(partners, fault)
                continue
            fault.places += [place for partner in partners for place in partner.places]
            yield fault

    def _starts_with_sd(self) -> bool:
        """Then the later spreads are meant to be deviations too, and they lack a root."""
        holders = self.run.opening.start.holders
        blocks = [
            self.cells.block(nodes[0].places[0])
            for key, nodes in holders.items()
            if key.kind == "sd"
        ]
        names = {str(part) for filled in blocks if filled for part in self.cells.shape(filled)}
        return any(name.startswith("STDEV") or name == "SQRT" for name in names)

    def _root_missing(self, spreads: list[Node], fault: Fault) -> Fault:
        level, key = self.run.labels.get(spreads[0], (fault.level, fault.quantity))
        places = [place for node in spreads for place in node.places]
        fix = f"=SQRT({str(self.cells.formula(places[0]))[1:]})"
        return Fault(fault.kind, places, level, key and Quantity("new sd", key.at[:2]), fix=fix)

    def _repeats(self) -> Iterator[Fault]:
        """A step that starts from the same parameters as the one before, and so only repeats it."""
        detail = "So this step only repeats the one before it, which looks like convergence."
        for record in self.run.records:
            twins: list[Node] = []
            for key, nodes in record.cells.items():
                sums = [n for n in nodes if key.kind == "new mean" and not n.is_copy and n.filled]
                if not sums:
                    continue
                first, *rest = sorted(sums, key=self._order)
                twins += [node for node in rest if self._shape(node) == self._shape(first)]
                if len(first.places) > 1 and any(term.op == SUM for term in first.terms()):
                    yield Fault("wrong-iteration", first.places[1:], record.level + 2)
            if entries := twins and self._entries(record, twins):
                places = [place for node in entries for place in node.places]
                yield Fault("wrong-iteration", places, record.level + 2, detail=detail)

    def _entries(self, record: Record, twins: list[Node]) -> list[Node]:
        """The cells of a repeated step that read what the original step reads or computes."""
        proper = ancestors(min(nodes, key=self._order) for nodes in record.cells.values())
        own = closure(twins, lambda n: () if n in proper or n.level < record.level - 2 else n.args)
        shared = {node for node in proper if node.level or node in self.run.labels}
        return [n for n in sorted(own - proper) if n.op == CELL and shared.intersection(n.reads())]

    def _shape(self, node: Node) -> object:
        return node.filled and self.cells.shape(node.filled)

    def _order(self, node: Node) -> tuple[int, int, int]:
        sheet, row, column = node.places[0]
        return list(self.cells.stores).index(sheet), row, column

    def _unexplained(self) -> Iterator[Fault]:
        """What a step lacks when no one patch helps: blame the first cells that make no sense."""
        for record in self.run.records:
            if record.missing:
                held = self.explainer(record.level).held
                strange = [
                    n
                    for n, key in held.items()
                    if not key and n.op == CELL and n.level >= record.level - 1
                ]
                first = [n for n in sorted(strange) if set(strange).isdisjoint(n.reads())]
                if first:
                    kinds = [
                        self.explainer(record.level).kind_of(node.args[0], None) for node in first
                    ]
                    kind = next((kind for kind in kinds if kind != "mismatch"), "mismatch")
                    places = [place for node in first for place in node.places]
                    detail = "No one change mends the step, so later steps were not checked."
                    yield Fault(kind, places, record.level, detail=detail, nodes=first)
