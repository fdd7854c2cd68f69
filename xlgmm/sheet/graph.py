"""Which rectangles of cells read which, and the loops among them."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from xlgmm.sheet.address import Area
from xlgmm.sheet.deadline import check_time
from xlgmm.sheet.store import Overlay, Store

_FEW = 8


class DependencyGraph:
    """The first nodes are the places given, and `needs` lists the nodes that each one reads.

    A range over many places becomes a further node, so that all who read it share its edges.
    Use it in `with`, which leaves `owners` as it was: -1 throughout.
    """

    def __init__(self, owners: Overlay, places: list[tuple[str, Area]]) -> None:
        self._owners, self._places = owners, places
        self._known: dict[tuple[str, Area], list[int]] = {}
        self.needs: list[list[int]] = [[] for _ in places]

    def __enter__(self) -> "DependencyGraph":
        self._cells = []
        for number, place in enumerate(self._places):
            check_time()
            self._cells.append(cells := self._owners.cells(*place))
            cells[...] = number
        return self

    def __exit__(self, *_: object) -> None:
        for cells in self._cells:
            cells[...] = -1

    def within(self, sheet: str, area: Area) -> list[int]:
        """Nodes that together stand for every place that the area overlaps."""
        if (nodes := self._known.get((sheet, area))) is None:
            check_time()
            rest, nodes = area, []
            if area.bottom - area.top > _FEW:  # a running total is the one above and one more row
                above = self._known.get((sheet, area._replace(bottom=area.bottom - 1)))
                if above is not None:
                    rest, nodes = area._replace(top=area.bottom), above
            nodes = list({*nodes, *self._owners.cells(sheet, rest).ravel().tolist()} - {-1})
            if len(nodes) > _FEW:
                self.needs.append(nodes)
                nodes = [len(self.needs) - 1]
            self._known[sheet, area] = nodes
        return nodes

    def groups(self) -> Iterator[tuple[list[int], bool]]:
        """Places that depend on each other, precedents first, and whether they form a loop."""
        for group in _strong_components(self.needs):
            if members := [node for node in group if node < len(self._places)]:
                yield members, len(group) > 1 or group[0] in self.needs[group[0]]


def no_owners(stores: dict[str, Store]) -> Overlay:
    return Overlay(stores, np.int32(-1))


def _strong_components(needs: list[list[int]]) -> Iterator[list[int]]:
    """Tarjan's algorithm without recursion. SciPy's would cost more to import than this to run."""
    finished = len(needs)
    entered, lowest, clock = [-1] * finished, [0] * finished, count()
    waiting: list[int] = []
    for root in range(finished):
        path = [(root, iter(needs[root]), len(waiting))] if entered[root] < 0 else []
        while path:
            node, rest, height = path[-1]
            if entered[node] < 0:
                check_time()
                entered[node] = lowest[node] = next(clock)
                waiting.append(node)
            for other in rest:
                if entered[other] < 0:
                    path.append((other, iter(needs[other]), len(waiting)))
                    break
                lowest[node] = min(lowest[node], lowest[other])
            else:
                path.pop()
                if lowest[node] < entered[node]:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[node])
                    continue
                group = waiting[height:]
                del waiting[height:]
                for member in group:
                    lowest[member] = finished
                yield group
