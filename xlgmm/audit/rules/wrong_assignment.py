"""The cluster that each point is given."""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.places import Place, closure
from xlgmm.audit.recognise.textbook import shares_of
from xlgmm.audit.trace import Trace
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.formula import Literal, walk
from xlgmm.sheet.model import Value

_NUMBERED = re.compile(r"(c|g|k|cl\w*|gr\w*|comp\w*|gauss\w*|dist\w*|pop\w*)?\W*(\d+)", re.I)


class WrongAssignment(Rule):
    kind, rank = "wrong-assignment", 45
    message = "The points are not given their most probable cluster."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, n = trace.graph, trace.table.n
        for number in graph.in_order(filter(trace.is_labelling, trace.run.fed - trace.proven)):
            places = trace.points_of(number)
            inputs = graph.needs[number] & trace.run.fed
            if (
                len(places) != n
                or any(map(trace.is_labelling, inputs))
                or not _compares_evidence(trace, number)
            ):
                continue
            literals = [
                node.value
                for node in walk(graph.pieces[number].filled.tree or Literal(None, (0, 0)))
                if isinstance(node, Literal)
            ]
            labels = {trace.world.value(place) for place in places} | {
                v for v in literals if isinstance(v, str) and v
            }
            is_numbered = all(_number(label) for label in labels) and any(
                _number(v) == 2 for v in (*labels, *literals)
            )
            has_threshold = any(isinstance(v, float) and v % 1 and v != 0.5 for v in literals)
            has_threshold |= any(
                area.size == 1
                and 0.5 < trace.cells.actual.number(Place(sheet, *area[:2])) < 1
                and not trace.cells.owners_in(sheet, area)
                for sheet, area in graph.reads[number]
            )
            if len(labels) > trace.k or (has_threshold and not is_numbered):
                continue
            right = list(_partitions(trace, trace.levels[number]))

            def progress(
                world: World, places: list[Place] = places, right: list[Array] = right
            ) -> float:
                return float(_agrees([world.value(place) for place in places], right, trace))

            is_firm = len(labels) == trace.k and _only_ranks(trace, number)
            strength = Strength.OPEN if is_firm else Strength.HUNCH
            strength = Strength.WITNESS if is_numbered else strength
            yield Claim(self, places, strength, progress, "each point's cluster")


def _only_ranks(trace: Trace, number: int) -> bool:
    """Unlike a check that shares add up, or a flag for points below some limit."""
    graph, names = trace.graph, trace.graph.functions(number)
    has_limit = any(
        area.size == 1 and trace.cells.actual.number(Place(sheet, *area[:2])) > 0
        for sheet, area in graph.reads[number]
        if trace.run.fed.isdisjoint(trace.cells.owners_in(sheet, area))
    )
    is_ranked = not names.isdisjoint({"<", ">", "<=", ">=", "MAX"})
    return is_ranked and not has_limit and names.isdisjoint({"ABS", "SUM", "ROUND"})


def _compares_evidence(trace: Trace, number: int) -> bool:
    """Probabilities or densities, and not a value with a cutoff."""
    graph, flow = trace.graph, trace.run.flow
    inner = closure([number], lambda n: (graph.needs[n] & trace.run.fed) - flow.sums)
    is_long = (
        max(graph.pieces[n].area.shape) > 1 or n in flow.pointwise for n in inner & flow.bells
    )
    return any(is_long) and (
        number in flow.bells or number not in graph.readers(trace.table.columns[0].ranges)
    )


def _number(label: object) -> int | None:
    match = _NUMBERED.fullmatch(label) if isinstance(label, str) else None
    value = float(match[2]) if match else label
    return int(value) if type(value) is float and value >= 1 and not value % 1 else None


def _partitions(trace: Trace, level: int) -> Iterator[Array]:
    """The most probable clusters, with the weights and without, for each order of the data.
    A point with no share over a half has -1, as people differ on it."""
    own = trace.world.numbers(trace.table.columns[0].places)
    copies = (trace.world.numbers(line.places) for line in trace.table.columns[0].copies[:8])
    orders: list[Array] = [
        np.arange(len(own)),
        *(np.argsort(own)[np.argsort(np.argsort(x))] for x in copies if len(x) == len(own)),
    ]
    trace.course.reaches(level + 1)
    for e in filter(None, [trace.course.e_steps.get(level + 1)]):
        for shares, order in product(map(shares_of, (e.log_joints, e.log_densities)), orders):
            yield np.where(shares.max(axis=0) > 0.5, shares.argmax(axis=0), -1)[order]


def _agrees(labels: list[Value], partitions: list[Array], trace: Trace) -> bool:
    """Names may be any, unless they are numbers."""
    ranks = np.argsort(np.argsort(trace.course.thetas[trace.last_step].means[:, 0]))
    for clusters in partitions:
        pairs = {pair for pair in zip(labels, clusters.tolist(), strict=True) if pair[1] >= 0}
        if not len(pairs) == len(dict(pairs)) == len({j for _, j in pairs}):
            continue
        if all(_number(label) for label, _ in pairs) and any(
            _number(label) != 1 for label, _ in pairs
        ):
            if any(
                all(_number(label) == order[j] + 1 for label, j in pairs)
                for order in (range(trace.k), ranks)
            ):
                return True
        else:
            return True
    return False
