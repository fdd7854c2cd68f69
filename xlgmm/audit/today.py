"""Textbook EM on the data and the start that the sheet has today, as opposed to a probe's."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np

from xlgmm.audit.calculate.graph import Graph
from xlgmm.audit.places import Place, places_in
from xlgmm.audit.recognise.reading import Reading
from xlgmm.audit.recognise.roles import Role, figures_of
from xlgmm.audit.recognise.start_cells import StartCells, with_values
from xlgmm.audit.recognise.textbook import Course, Theta
from xlgmm.sheet.arrays import Array

_MOST_REPEATED = 10_000_000  # values that a frequency table is spelled out to


class Today:
    def __init__(self, graph: Graph, reading: Reading, probed: Reading, cells: StartCells) -> None:
        """The clusters come in the probe's order, so that a role means the same in both."""
        self._graph, self._table, self.scale = graph, probed.table, reading.scale
        self.points, start = reading.course.points, reading.course.start
        if isinstance(known := probed.course.start, Theta):
            if isinstance(start, Theta) and reading.course.k == probed.course.k:
                ranks = np.argsort(np.argsort(known.means[:, 0], kind="stable"))
                known = Theta(*(part[ranks] for part in start.sorted()))
            start = with_values(known, {r: graph.ideal.number(own[-1]) for r, own in cells.items()})
        self._k = probed.course.k
        self.course = Course(self.points, start, probed.course.variant)
        self.figures = cache(self._figures)

    def theta(self, step: int) -> Theta | None:
        """None if a cluster collapses first, or today's numbers read as other clusters."""
        is_reached = self.course.k == self._k and self.course.reaches(step)
        return self.course.thetas.get(step) if is_reached else None

    def _figures(self, step: int) -> dict[Role, float]:
        return figures_of(self.course, step, self.scale) if self.theta(step) else {}

    def figure(self, role: Role) -> float | None:
        return self.figures(role.step).get(role)

    def data(self) -> Iterator[Array]:
        """The values as the fit takes them, and each typed line that they are made from."""
        counts = self.points.counts
        is_whole = not (counts % 1).any() and counts.sum() < _MOST_REPEATED
        for column, x in zip(self._table.columns, self.points.x.T, strict=True):
            yield from (x.repeat(counts.astype(np.intp) if is_whole else 1), x, column.sorted)
            yield from self._sources(column.line.places)

    def _sources(self, places: list[Place]) -> Iterator[Array]:
        graph, lines = self._graph, defaultdict(set)
        reads = {read for n in graph.upstream(graph.owners(places)) for read in graph.reads[n]}
        for sheet, area in (read for read in reads if read[1].size <= 4 * len(places)):
            for place in places_in(sheet, area):
                if graph.cells.owner(place) is None:
                    lines[sheet, "row", place.row].add(place)
                    lines[sheet, "column", place.column].add(place)
        return (graph.ideal.numbers(own) for own in lines.values() if len(own) >= len(places))
