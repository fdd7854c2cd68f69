"""Points that are called by another cluster's name, whatever the rule that sorts them."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.places import Move, Place
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.recognise.textbook import Expectation
from xlgmm.audit.trace import Trace

_LOW = re.compile(r"(low|neg|small|short|young)", re.IGNORECASE)
_HIGH = re.compile(r"(high|pos|large|big|long|tall|old)", re.IGNORECASE)
_HEADER_REACH = 5  # cells above a mean, or to its left
_SHORTEST_NAME = 3


class WrongNames(Rule):
    kind, rank, is_additional = "wrong-assignment", 46, True
    message = "The points of one cluster are given another's name."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, e_step = trace.graph, trace.course.e_steps.get(trace.last_step + 1)
        if not e_step or trace.k < 2 or not (lines := _lines_beside_the_data(trace)):
            return
        typical = _typical_points(e_step)
        names = _headers(trace)
        for number in graph.in_order(lines):
            places = {j: graph.places(number)[at] for j, at in typical.items()}
            progress = partial(_are_rightly_named, trace, places, names)
            if not progress(trace.world):
                yield Claim(self, graph.places(number), Strength.HUNCH, progress)


def _typical_points(e_step: Expectation) -> dict[int, int]:
    """For each cluster, the point that is most surely its own. An end cluster's is on its own side,
    since a wide curve wins again beyond a narrow one."""
    sides, shares = e_step.deviations[..., 0], e_step.shares.copy()
    if e_step.deviations.shape[2] == 1:
        lowest, *_, highest = np.argsort(e_step.theta.means[:, 0])
        shares[lowest, sides[highest] > 0] = shares[highest, sides[lowest] < 0] = 0
    return {j: int(own.argmax()) for j, own in enumerate(shares) if own.max() > 0.5}


def _lines_beside_the_data(trace: Trace) -> list[int]:
    graph, last = trace.graph, trace.last_step
    return [
        n
        for n in (trace.run.fed & trace.run.flow.pointwise) - trace.proven
        if sorted(graph.pieces[n].area.shape) == [1, trace.table.n]
        and trace.levels[n] >= last - 1
        and trace.is_labelling(n)
    ]


def _headers(trace: Trace) -> list[str]:
    """For each cluster, the words that stand at its means and at no other's."""
    cells, words = trace.cells, [set[str]() for _ in range(trace.k)]
    ways = [Move(0, *way) for n in range(1, _HEADER_REACH + 1) for way in ((-n, 0), (0, -n))]
    for role, places in (*trace.start.items(), *trace.holders.items()):
        if role.quantity is Quantity.MEAN and role.step in (0, trace.last_step):
            near = (cells.moved(place, way) for place in places for way in ways)
            texts = (cells.actual.value(one) for one in near if one and cells.owner(one) is None)
            words[role.cluster or 0].update(text for text in texts if isinstance(text, str))
    return [
        "\n".join(own.difference(*(other for other in words if other is not own))) for own in words
    ]


def _cluster_named(trace: Trace, label: object, headers: list[str]) -> int | None:
    """By the sheet's own headers, or else by a word for one end."""
    if not isinstance(label, str) or len(label) < _SHORTEST_NAME:
        return None
    word = re.compile(rf"(?<![\w-])(?<!not ){re.escape(label)}", re.IGNORECASE)
    if owners := [j for j, header in enumerate(headers) if word.search(header)]:
        return owners[0] if len(owners) == 1 else None
    order = np.argsort(trace.course.thetas[trace.last_step].means[:, 0]).tolist()
    if len(trace.table.columns) > 1 or trace.k > 2:
        return None
    return order[0] if _LOW.match(label) else order[-1] if _HIGH.match(label) else None


def _are_rightly_named(
    trace: Trace, places: dict[int, Place], headers: list[str], world: World
) -> float:
    """A strict cutoff may leave one cluster's point with the other's name, but not both."""
    named = {j: _cluster_named(trace, world.value(p), headers) for j, p in places.items()}
    wrong = [j for j, own in named.items() if own not in (None, j)]
    return float(not wrong or (len(wrong) == 1 and named.get(named[wrong[0]] or 0) is not None))
