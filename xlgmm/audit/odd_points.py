"""Faults that touch only some of the points: an odd cell in a lane, or a sum that misses some."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.cells import Place, closure
from xlgmm.audit.edits import replaced, spelling
from xlgmm.audit.evidence import Evidence
from xlgmm.audit.faults import Fault, area_of, number_at
from xlgmm.audit.layout import (
    holes,
)
from xlgmm.audit.program import CELL, INPUT, SUM, Node, ancestors
from xlgmm.audit.view import agrees
from xlgmm.sheet.formula import Reference, parse, walk


class OddPoints(Evidence):
    def faults(self) -> list[Fault]:
        return [*self._odd_points(), *self._short_sums()]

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
            if node and at == point and (node is right or self._equal(node, right)):
                continue
            explainer = self.explainer(lane.level)
            if node is None:
                kind = "empty-reference" if self.cells.value(place) is None else "pasted-value"
            else:
                kind = explainer.kind_of(node, right)
                kind = kind if kind != "mismatch" else self.usual_mistake(explainer, node) or kind
            nearest = min(
                lane.places, key=lambda at: abs(at.row - place.row) + abs(at.column - place.column)
            )
            fix = self.cells.formula(nearest, place)
            mended = fix and self.lifted.lift(self.cells.trial(place, fix), place)
            fix = fix if mended == (right, point) else None
            expected = number_at(self.fit.actual.floats(right), point)
            detail = "The other points' cells do something else."
            yield Fault(kind, [place], lane.level, None, point, expected, fix, detail)

    def _equal(self, node: Node, other: Node) -> bool:
        values = np.broadcast_to(self.world.floats(other), self.world.size)
        return agrees(self.world, node, values[: len(self.run.opening.points(2).x)])

    def _is_inside(self, lane: Node, place: Place, point: int) -> bool:
        """A table of results may stop early on purpose."""
        points = self.lifted.points[lane]
        is_filled = self.cells.value(place) is not None and len(points) == self.lifted.table.n - 1
        return is_filled or min(points) < point < max(points)

    def _short_sums(self) -> Iterator[Fault]:
        """Sums that leave out some points, or take in something else."""
        partial = [node for node in self.checked if node.op == SUM and node.data is not None]
        partial = [node for node in partial if node.level or self.world.is_nearly_whole(node)]
        start = ancestors(node for held in self.run.opening.start.holders.values() for node in held)
        above = closure(partial, lambda node: () if node.op == CELL else node.users)
        for cell in sorted(node for node in (above & self.checked) - start if node.op == CELL):
            place = cell.places[0]
            assert cell.filled
            if cell in self.lifted.algebra.subtotals and not cell.users:
                continue
            expression, _ = self.lifted.lift(self.cells.block(place) or cell.filled, place)
            terms = closure([expression], lambda node: () if node.is_cell else node.args)
            sums = [node for node in terms if node.op == SUM and node.data is not None]
            if not sums or (cell.vector and not any(total.level for total in sums)):
                continue
            fix = self._widened(place)
            kind = "short-range" if fix or self._only_short(sums[0]) else "mismatch"
            if any(self._is_empty(reference) for reference in cell.filled.references):
                kind = "empty-reference"
            absent = self.lifted.algebra.needed & ~sums[0].data
            detail = f"It leaves out or mistreats {absent.bit_count()} of the points."
            level, key = self.run.labels.get(cell, (cell.level, None))
            yield Fault(
                kind,
                list(cell.places),
                level,
                key,
                fix=fix,
                detail=detail if absent else "It takes in a number that is not a point.",
                nodes=[cell],
            )

    def _is_empty(self, reference: Reference) -> bool:
        area = reference.area
        corners = (Place(str(reference.sheet), *corner) for corner in (area[:2], area[2:]))
        return all(self.cells.value(corner) is None for corner in corners)

    def _only_short(self, total: Node) -> bool:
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
