"""Stages 1 to 3 for a whole workbook: from its formulas to a trace of each run."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.calculate.graph import Graph
from xlgmm.audit.places import Place
from xlgmm.audit.probe import probe
from xlgmm.audit.recognise.data import (
    FEWEST_POINTS,
    TRANSFORMS,
    Column,
    Table,
    as_grid,
    columns_in,
    hinted,
)
from xlgmm.audit.recognise.reading import Reader, Reading
from xlgmm.audit.recognise.roles import Role, parameters_of
from xlgmm.audit.recognise.runs import Flow, Run
from xlgmm.audit.recognise.start_cells import with_values
from xlgmm.audit.recognise.textbook import Theta
from xlgmm.audit.trace import Trace
from xlgmm.sheet.address import Area

_MOST_COLUMNS, _MOST_MISSES, _MOST_PARTNERS, _MOST_RUNS = 40, 10, 8, 60
_WIDE = 8  # cells; a narrower range may be one number for each cluster


@dataclass(frozen=True)
class Hints:
    data: tuple[str, Area] | None = None
    start: tuple[tuple[Role, Place], ...] = ()


class _Found(NamedTuple):
    run: Run
    readings: list[Reading]

    @property
    def score(self) -> tuple[int, bool, bool, float]:
        best = self.readings[-1]
        totals = (self.run.graph.pieces[n].area for n in self.run.fed & self.run.flow.sums)
        is_summed = any(area.size == 1 for area in totals)  # unlike a chart's curves
        evidence = max(one.score[1] for one in self.readings)
        return best.score[0], best.course.k > 1, is_summed, evidence


def examine(cells: Cells, hints: Hints, nudges: bool = True) -> list[Trace]:
    graph = Graph(cells)
    traces = [trace for found in _runs(graph, hints) if (trace := _traced(found, hints, nudges))]
    fits = set[int]().union(*(trace.run.fed for trace in traces if trace.holders))
    # New values that are scored with a fit's parameters are no run of their own.
    mixtures = [t for t in traces if t.k > 1 and (t.holders or not t.run.opening <= fits)]
    return sorted(mixtures or traces[:1], key=lambda trace: -trace.last_step)


def _runs(graph: Graph, hints: Hints) -> list[_Found]:
    """Each line that reaches a bell is tried as the data. The run that reads best gets the bell."""
    fed = graph.fed
    sums = {number for number in fed if graph.gathers(number, _WIDE)}
    late = graph.downstream(user for number in sums for user in graph.users[number])
    columns = columns_in(graph, graph.upstream(fed), set(range(len(graph.pieces))) - late - sums)
    columns.sort(key=lambda column: -len(graph.readers(column.ranges)))
    given = hinted(graph.ideal, *hints.data) if hints.data else []
    for column in given:
        column.copies = [
            line
            for one in columns
            if np.array_equal(one.sorted, column.sorted)
            for line in one.lines
        ]
    flows = (
        [Flow(graph, given)]
        if given
        else [Flow(graph, [column]) for column in columns[:_MOST_COLUMNS]]
    )
    flows.sort(key=lambda flow: -len(flow.bells))
    found, settled, misses = list[_Found](), set[int](), 0
    for run in (run for flow in flows if not flow.bells <= settled for run in flow.runs):
        if run.opening & graph.bells <= settled or misses > _MOST_MISSES or len(found) > _MOST_RUNS:
            continue
        reader, options = Reader(run, graph.ideal), list[_Found]()
        for table in _tables(reader, run.flow, columns):
            with suppress(np.linalg.LinAlgError):
                options += [_Found(run, readings)] if (readings := reader.readings(table)) else []
        best = max(options, key=lambda option: option.score, default=None)
        if best:
            found.append(_with_all_columns(best))
        if best and best.score[0] and best.score[1] and best.readings[-1].has_curves:
            settled |= run.fed
        else:
            misses += 1
    kept, taken = list[_Found](), set[int]()
    for one in sorted(found, key=lambda one: one.score, reverse=True):
        if taken.isdisjoint(one.run.opening & graph.bells):
            kept.append(one)
            taken |= one.run.fed
    return sorted(
        kept,
        key=lambda one: min(graph.cells.position(graph.cells.corner(n)) for n in one.run.opening),
    )


def _tables(reader: Reader, flow: Flow, columns: list[Column]) -> Iterator[Table]:
    """The flow's column alone, with counts, or with the other columns that the opening reads."""
    graph, run, own = flow.graph, reader.run, tuple(flow.columns)
    before, n = graph.upstream(run.opening), len(own[0].places)

    def made_from(column: Column, others: tuple[Column, ...]) -> bool:
        following = graph.downstream(graph.readers(span for one in others for span in one.ranges))
        return not following.isdisjoint(graph.owners(column.line.places[:FEWEST_POINTS]))

    alike = [c for c in columns if len(c.places) == n and flow.data.isdisjoint(c.line.places[:1])]
    alike = [
        c
        for c in alike
        if run.fed.isdisjoint(graph.owners(c.line.places)) and not made_from(own[0], (c,))
    ]
    partners = [
        c for c in alike if not before.isdisjoint(graph.readers(c.ranges)) and not made_from(c, own)
    ]
    partners = [
        c for c in partners if not made_from(c, tuple(one for one in partners if one is not c))
    ]
    is_logged = any(
        name in graph.functions(number)
        for number in run.feeders
        for name in ("LN", "LOG", "LOG10", "LOGNORM.DIST")
    )
    transforms = TRANSFORMS if is_logged and own[0].sorted[0] > 0 else TRANSFORMS[:1]
    counts = [
        c
        for c in alike
        if c.sorted[0] >= 0 and not run.fed.isdisjoint(graph.downstream(graph.readers(c.ranges)))
    ]
    widths = np.diff(own[0].sorted)
    bins: list[tuple[float, float] | None] = [None]
    if reader.opening.is_cumulative and counts and np.allclose(widths, width := widths[0]):
        bins += [(-width / 2, width / 2), (0, width), (-width, 0)]
    for transform in transforms:
        for column in (None, *counts[:_MOST_PARTNERS]):
            yield from (Table(own, column, transform, ends) for ends in bins)
    if partners and len(own) == 1:
        together = sorted(
            [*own, *partners[:_MOST_PARTNERS]], key=lambda c: graph.cells.position(c.places[0])
        )
        yield Table(tuple(together))
        yield from (
            Table(tuple(c for c in together if c is not left))
            for left in partners[:3]
            if len(together) > 2
        )
        if len({c.places[0].sheet for c in together}) == 1:
            yield Table((as_grid(together),))


def _with_all_columns(found: _Found) -> _Found:
    run, columns = found.run, found.readings[0].table.columns
    if list(columns) == run.flow.columns:
        return found
    flow = Flow(run.graph, columns)
    is_grid = len(columns) == 1
    opening = (
        flow.opening
        if is_grid
        else set().union(*(one.opening for one in flow.runs if one.opening & run.opening))
    )
    return found._replace(run=Run(flow, opening or run.opening))


def _traced(found: _Found, hints: Hints, nudges: bool) -> Trace | None:
    run, own = found
    try:
        reader, readings = probe(run, own[0], nudges)
        if hints.start:
            own = [_hinted(Reader(run, run.graph.ideal), own[0].table, hints)]
            readings = [_hinted(reader, own[0].table, hints)]
    except np.linalg.LinAlgError:
        return None
    if not readings:
        return None
    best, curves = readings[-1], readings[0] if readings[0].has_curves else None
    today = own[0] if best.has_curves else own[-1]
    return Trace(run, reader.world, best, today, curves)


def _hinted(reader: Reader, table: Table, hints: Hints) -> Reading:
    k = 1 + max(role.cluster or 0 for role, _ in hints.start)
    plain = Theta(np.full(k, 1 / k), np.zeros((k, 1)), np.ones((k, 1, 1)))
    known = dict(parameters_of(plain, 0))
    values = {role: reader.world.number(place) for role, place in hints.start if role in known}
    return reader.reading(table, with_values(plain, values))
