"""Every fault in the steps of a run: those that were patched, and those seen by their layout."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np

from xlgmm.audit.cells import Place, closure, places_in
from xlgmm.audit.diagnosis import Patch
from xlgmm.audit.edits import replaced, spelling
from xlgmm.audit.faults import Explainer, Fault, area_of, number_at
from xlgmm.audit.layout import Layout, common_move, holes, move_between, moved, originals
from xlgmm.audit.mistakes import mistaken_steps
from xlgmm.audit.program import CELL, INPUT, SUM, Node, ancestors
from xlgmm.audit.quantities import LIKELIHOODS, Quantity
from xlgmm.audit.steps import Record, Run
from xlgmm.audit.view import recognise
from xlgmm.sheet.formula import Reference, parse, walk


class Causes:
    def __init__(self, run: Run, results: set[Node]) -> None:
        """`results` are lanes that no step needs, but that were checked as results of the fit."""
        self.run, self.fit, self.world = run, run.fit, run.world
        self.cells, self.lifted = run.fit.cells, run.fit.lifted
        self.needed = run.checked()
        self.checked = self.needed | ancestors(results)
        self.explainer = cache(self._explainer)

    def _explainer(self, level: int) -> Explainer:
        index = min(max((level + 1) // 2 - 1, 0), len(self.run.records) - 1)
        return Explainer(self.run, self.run.records[index])

    def faults(self) -> list[Fault]:
        faults = [*self._odd_points(), *self._short_sums()]
        faults += [*self._patched(), *self._repeats()]
        blamed = {place for fault in faults for place in fault.places}
        return faults + list(self._dead_ends(blamed)) + list(self._unexplained())

    def _odd_points(self) -> Iterator[Fault]:
        """Cells that do something else for their point than the rest of their lane does."""
        lanes = [node for node in sorted(self.checked) if node.op == CELL and node.vector]
        odd = [(lane, *hole) for lane in lanes for hole in holes(self.lifted, lane)]
        odd = [hole for hole in odd if hole[0] in self.needed or self._is_inside(*hole)]
        for lane, place, point in odd:
            self.lifted.mend(place, lane, point)
        for lane, place, point in odd:
            filled, right = self.cells.block(place), lane.args[0]
            node, at = self.lifted.lift(filled, place) if filled and filled.tree else (None, -1)
            if node and at == point and (node is right or self.run.holds(node, self._expected(right))):
                continue
            explainer = self.explainer(lane.level)
            if node is None:
                kind = "empty-reference" if self.cells.value(place) is None else "pasted-value"
            else:
                kind = explainer.kind_of(node, right)
                kind = kind if kind != "mismatch" else self._usual(explainer, node) or kind
            nearest = min(lane.places, key=lambda at: abs(at.row - place.row) + abs(at.column - place.column))
            fix = self.cells.formula(nearest, place)
            is_fixed = fix and self.lifted.lift(self.cells.trial(place, fix), place) == (right, point)
            expected = number_at(self.fit.actual.floats(right), point)
            detail = "The other points' cells do something else."
            yield Fault(kind, [place], lane.level, None, point, expected, fix if is_fixed else None, detail)

    def _expected(self, node: Node) -> np.ndarray:
        return np.broadcast_to(self.world.floats(node), self.world.size)[: len(self.run.opening.points(2).x)]

    def _is_inside(self, lane: Node, place: Place, point: int) -> bool:
        """A table of results may stop early on purpose."""
        points = self.lifted.points[lane]
        is_filled = self.cells.value(place) is not None and len(points) == self.lifted.table.n - 1
        return is_filled or min(points) < point < max(points)

    def _usual(self, explainer: Explainer, node: Node) -> str | None:
        if recognise(self.world, explainer.step, [node])[node]:
            return None
        steps = mistaken_steps(explainer.step)
        return next((name for name, step in steps if recognise(self.world, step, [node])[node]), None)

    def _short_sums(self) -> Iterator[Fault]:
        """Sums that leave out some points, or take in something else."""
        partial = [n for n in sorted(self.checked) if n.op == SUM and n.data is not None and n.level]
        above = closure(partial, lambda node: () if node.op == CELL else node.users)
        for cell in sorted(node for node in above & self.checked if node.op == CELL):
            place = cell.places[0]
            assert cell.filled
            expression, _ = self.lifted.lift(self.cells.block(place) or cell.filled, place)
            terms = closure([expression], lambda node: () if node.is_cell else node.args)
            sums = [node for node in terms if node.op == SUM and node.data is not None]
            if not sums or not expression.level:
                continue
            fix = self._widened(place)
            kind = "short-range" if fix or self._only_short(cell, sums[0]) else "mismatch"
            if any(self._is_empty(reference) for reference in cell.filled.references):
                kind = "empty-reference"
            absent = self.lifted.algebra.needed & ~sums[0].data
            detail = f"It leaves out or mistreats {absent.bit_count()} of the points."
            level, key = self.run.labels.get(cell, (cell.level, None))
            yield Fault(kind, list(cell.places), level, key, fix=fix, detail=detail if absent else "It takes in a number that is not a point.", nodes=[cell])

    def _is_empty(self, reference: Reference) -> bool:
        area = reference.area
        corners = (Place(str(reference.sheet), *corner) for corner in (area[:2], area[2:]))
        return all(self.cells.value(corner) is None for corner in corners)

    def _only_short(self, cell: Node, total: Node) -> bool:
        lowest = total.data // (total.data & -total.data) if total.data else 0
        return lowest & (lowest + 1) == 0 and not total.data & self.lifted.algebra.stray

    def _widened(self, place: Place) -> str | None:
        """The formula with each range over points stretched to all of them."""
        text, changes = str(self.cells.formula(place))[1:], []
        for node in walk(parse(text)):
            if isinstance(node, Reference) and node.area.size > 1 and min(node.area.shape) == 1:
                sheet = node.sheet or place.sheet
                middle = Place(sheet, *np.add(node.area[:2], node.area[2:]) // 2)
                lane = self.lifted.item(middle)[0] if sheet in self.cells.stores else None
                if lane and lane.vector and lane.op != INPUT:
                    whole = area_of([*lane.places, *(hole for hole, _ in holes(self.lifted, lane))])
                    is_same_line = area_of([middle, *lane.places]).size == area_of(lane.places).size
                    if is_same_line and whole != node.area and whole.size == self.lifted.table.n:
                        changes.append((node.span, spelling(sheet, whole, place, node)))
        return "=" + replaced(text, changes) if changes else None

    def _patched(self) -> Iterator[Fault]:
        """A fault that was filled through the steps is explained once."""
        seen: dict[object, Fault] = {}
        for patch in (patch for record in self.run.records for patch in record.patches):
            node = patch.node
            explainer = self.explainer(patch.level)
            shape = node.filled and (self.cells.shape(node.filled), patch.quantity.kind, patch.mistake)
            last = seen.get(shape) if shape else None
            is_same = last is not None and 0 <= patch.level - last.level <= 2 and (len(last.nodes) == 1)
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
        """Then the later spreads are meant to be deviations too, and it is they that lack a root."""
        holders = self.run.opening.start.holders
        blocks = [self.cells.block(nodes[0].places[0]) for key, nodes in holders.items() if key.kind == "sd"]
        names = {str(part) for filled in blocks if filled for part in self.cells.shape(filled)}
        return any(name.startswith("STDEV") or name == "SQRT" for name in names)

    def _root_missing(self, spreads: list[Node], fault: Fault) -> Fault:
        level, key = self.run.labels.get(spreads[0], (fault.level, fault.quantity))
        places = [place for node in spreads for place in node.places]
        fix = f"=SQRT({str(self.cells.formula(places[0]))[1:]})"
        return Fault(fault.kind, places, level, key and Quantity("new sd", key.index[:2]), fix=fix)

    def _repeats(self) -> Iterator[Fault]:
        """A step that starts from the same parameters as the one before it, and so only repeats it."""
        for record in self.run.records:
            means = [key for key in record.cells if key.kind == "new mean"]
            twins: list[Node] = []
            firsts = []
            for key in means:
                first, *rest = sorted((n for n in record.cells[key] if not n.is_copy), key=self._order) or [None]
                firsts += [first] if first else []
                twins += [n for n in rest if first and first.filled and n.filled and self.cells.shape(n.filled) == self.cells.shape(first.filled) and SUM in _ops(n, record.level)]
                if first and len(first.places) > 1 and any(term.op == SUM for term in first.terms()):
                    yield Fault("wrong-iteration", first.places[1:], record.level + 2)
            if not twins:
                continue
            proper = ancestors(node for nodes in record.cells.values() for node in [min(nodes, key=self._order)])
            own = closure(twins, lambda node: () if node in proper or node.level < record.level - 2 else node.args)
            entries = [
                node
                for node in sorted(own - proper)
                if node.op == CELL and any(read in proper and (read.level or read in self.run.labels) for read in node.reads())
            ]  # fmt: skip
            detail = "So this step only repeats the one before it, which looks like convergence."
            if entries:
                places = [place for node in entries for place in node.places]
                yield Fault("wrong-iteration", places, record.level + 2, detail=detail, nodes=entries)

    def _order(self, node: Node) -> tuple[int, int, int]:
        sheet, row, column = node.places[0]
        return list(self.cells.stores).index(sheet), row, column

    def _dead_ends(self, blamed: set[Place]) -> Iterator[Fault]:
        """Cells that no later step reads, held against their counterparts in other steps."""
        records = [record for record in self.run.records if not record.missing]
        for number, record in enumerate(records):
            for place, key, model in self._counterparts(records, number):
                node, filled = self.lifted.item(place)[0], self.cells.block(place)
                if place in blamed or node in record.cells.get(key, ()) or node.vector:
                    continue
                step = self.explainer(record.level).step
                if self.run.holds(node, step.value(key)) or not model.filled:
                    continue
                if filled is None:
                    is_fault = record.updates and key not in record.cells and np.isfinite(self.cells.number(place))
                    is_fault |= self._is_about(place, record, key)
                else:
                    is_known = node in self.run.labels and key in record.cells
                    is_fault = node.op == CELL and not is_known and self.cells.similar(filled, model.filled)
                if is_fault and blamed.isdisjoint(read.places[0] for read in node.reads()):
                    blamed.add(place)
                    explainer = self.explainer(record.level)
                    fault = explainer.fault(Patch(node, key, record.level, self._usual(explainer, node) if filled else None))
                    self.world.set(node, step.value(key))
                    record.cells.setdefault(key, []).append(node)
                    yield fault

    def _is_about(self, place: Place, record: Record, key: Quantity) -> bool:
        """Whether a typed log-likelihood is close to that of the step before."""
        before = self.run.records[record.level // 2 - 2].cells.get(key) if record.level > 2 else None
        last = self.fit.actual.number(before[0]) if before else np.nan
        return key not in record.cells and bool(abs(self.cells.number(place) - last) < 0.1 * abs(last))

    def _counterparts(self, records: list[Record], number: int) -> list[tuple[Place, Quantity, Node]]:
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
            for key, node in originals(model) if move else ():
                if (record.updates or key.kind in LIKELIHOODS) and (place := moved(node.places[0], move)):
                    found.append((place, key, node))
        return sorted([*found, *_across_clusters(record.cells)], key=lambda entry: entry[2].id)

    def _unexplained(self) -> Iterator[Fault]:
        """What a step lacks when no one patch helps: blame the first cells that make no sense."""
        for record in self.run.records:
            if record.missing:
                held = self.explainer(record.level).held
                strange = [n for n, key in held.items() if not key and n.op == CELL and n.level >= record.level - 1]
                first = [n for n in sorted(strange) if set(strange).isdisjoint(n.reads())]
                if first:
                    kinds = [self.explainer(record.level).kind_of(node.args[0], None) for node in first]
                    kind = next((kind for kind in kinds if kind != "mismatch"), "mismatch")
                    places = [place for node in first for place in node.places]
                    detail = "No single correction mends the step, so the steps after it were not checked."
                    yield Fault(kind, places, record.level, detail=detail, nodes=first)


def _ops(node: Node, level: int) -> set[str]:
    return {term.op for term in closure([node], lambda n: n.args if n.level == level else ())}


def _across_clusters(layout: Layout) -> Iterator[tuple[Place, Quantity, Node]]:
    """Each cluster's cells lie where its mean's offset from the other clusters' means puts them."""
    by_kind: dict[str, dict[Quantity, Node]] = defaultdict(dict)
    for key, node in originals(layout):
        by_kind[key.kind].setdefault(key, node)
    means = {key.index[0]: node for key, node in by_kind["new mean"].items() if key.index[1] == 0}
    for kind in ("new weight", "new sd", "new variance"):
        for key, node in by_kind[kind].items():
            for j, mean in means.items() if key.index[0] in means else ():
                twin = Quantity(kind, (j, *key.index[1:]))
                move = move_between(means[key.index[0]].places[0], mean.places[0])
                if twin not in layout and (place := moved(node.places[0], move)):
                    yield place, twin, node
