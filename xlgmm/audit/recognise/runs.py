"""The shape of a run of EM in the graph, before any value is looked at."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property

from xlgmm.audit.calculate.graph import Graph
from xlgmm.audit.places import Place, closure, places_in
from xlgmm.audit.recognise.data import FEWEST_POINTS, Column

_MOST_OF_THE_POINTS = 0.6
_FEW_CELLS = 64  # a range with more holds no starting values


class Flow:
    """Where some data go. A *sum* gathers most of the points. A piece is *pointwise* if the data
    reach it with no sum between. The *opening* is the first E step, up to its first sums."""

    def __init__(self, graph: Graph, columns: Iterable[Column]) -> None:
        self.graph, self.columns = graph, list(columns)
        self.many = max(FEWEST_POINTS, int(_MOST_OF_THE_POINTS * len(self.columns[0].places)))
        self.data = {place for one in self.columns for line in one.lines for place in line.places}
        self.readers = readers = graph.readers(span for one in self.columns for span in one.ranges)
        self.sums = {n for n in graph.downstream(readers) if graph.gathers(n, self.many)}
        self.pointwise = closure(readers, lambda n: () if n in self.sums else graph.users[n])
        self.bells = self.pointwise & graph.bells
        self.fed = graph.downstream(self.bells)
        later = graph.downstream(user for n in self.sums & self.fed for user in graph.users[n])
        self.opening = self.fed - later

    @cached_property
    def runs(self) -> list["Run"]:
        """Separate fits to the same data, in the order in which they stand."""
        graph, core = self.graph, self.opening | (self.fed & self.graph.upstream(self.bells))
        groups: list[Run] = []
        left = self.opening & self.bells
        for first in graph.in_order(left):
            if first not in left:
                continue
            joined = closure([first], lambda n: (graph.needs[n] | graph.users[n]) & core)
            left -= joined
            run = Run(self, joined & self.opening)
            twin = next((one for one in groups if _share_a_start(one, run)), None)
            if twin:
                groups[groups.index(twin)] = Run(self, twin.opening | run.opening)
            else:
                groups.append(run)
        return groups


def _share_a_start(one: "Run", other: "Run") -> bool:
    ours, theirs = set(one.inputs), set(other.inputs)
    return len(ours & theirs) >= max(2, 0.7 * min(len(ours), len(theirs)))


class Run:
    """One fit: `fed` is all that depends on its opening."""

    def __init__(self, flow: Flow, opening: set[int]) -> None:
        self.flow, self.graph, self.opening = flow, flow.graph, opening
        self.fed = self.graph.downstream(opening)

    def with_readers_of(self, start: Iterable[Place]) -> "Run":
        """The same run, where what is made from its start also counts as fed by it."""
        other = copy(self)
        readers = self.graph.readers_of(start) - self.graph.upstream(self.opening)
        other.fed = self.fed | self.graph.downstream(readers)
        return other

    @cached_property
    def feeders(self) -> set[int]:
        """The opening, with the columns that lead from the data to it."""
        graph, flow = self.graph, self.flow
        return closure(self.opening, lambda n: (graph.needs[n] & flow.pointwise) - flow.sums)

    @cached_property
    def inputs(self) -> list[Place]:
        """The cells that the opening takes its start from, and those that they are made of."""
        graph, found = self.graph, set[Place]()
        lengths = {len(self.flow.columns[0].places)} - set(range(FEWEST_POINTS + 1))
        before = graph.upstream(self.feeders) - self.feeders - self.flow.sums
        before -= graph.upstream(graph.owners(self.flow.columns[0].line.places))
        for number in self.feeders | before:
            for sheet, area in graph.reads[number]:
                if area.size <= _FEW_CELLS and lengths.isdisjoint(area.shape):
                    found.update(places_in(sheet, area))
        # A starting mean may be a link to one of the values.
        lines = {n for n in self.feeders if graph.pieces[n].area.size > 1 or not graph.is_link(n)}
        own = [p for p in found - self.flow.data if graph.cells.owner(p) not in lines]
        numbers = [place for place in own if type(graph.cells.actual.value(place)) is float]
        return sorted(numbers, key=graph.cells.position)
