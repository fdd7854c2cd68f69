"""Points that are called by another cluster's name, whatever the rule that sorts them."""

import re
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.formulas import replaced, tokens
from xlgmm.audit.places import Move
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.recognise.textbook import Expectation, Theta
from xlgmm.audit.trace import Trace

_LOW = re.compile(r"(low|neg|small|short|young)", re.IGNORECASE)
_HIGH = re.compile(r"(high|pos|large|big|long|tall|old)", re.IGNORECASE)
_OPPOSITES = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_HEADER_REACH = 5  # cells above a mean, or to its left
_SHORTEST_NAME = 3
_SURE = 0.8  # the share that a cluster must have in the point nearest to its mean


class WrongNames(Rule):
    kind, rank = "wrong-assignment", 46
    message = "Two clusters' points are given each other's names."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, lines = trace.graph, _lines_of_names(trace)
        if not lines or not (theta := trace.today.theta(trace.last_step)):
            return
        e_step, headers = Expectation(trace.today.points, theta), _headers(trace)
        nearest = e_step.distances.argmin(axis=1).tolist()
        typical = {j: at for j, at in enumerate(nearest) if e_step.shares[j, at] > _SURE}
        for number in graph.in_order(lines):
            places = graph.places(number)
            places = places if len(places) == trace.table.n else trace.points_of(number)
            names = {j: graph.ideal.value(places[at]) for j, at in typical.items()}
            meant = {j: _cluster_named(name, headers, theta) for j, name in names.items()}
            for j, other in permutations(typical, 2):
                # A strict cutoff may leave one cluster's point with the other's name, but not both.
                if meant[j] == other and meant[other] in (j, None) and names[j] != names[other]:
                    text = _exchanged(trace, number, str(names[j]), str(names[other]))
                    change = Change(places[0].sheet, graph.pieces[number].area, text or "")
                    yield Claim(self, places, changes=[change] if text else [])
                    break


def _lines_of_names(trace: Trace) -> list[int]:
    """Those that stand row for row beside the data, or beside a copy in the same order."""
    graph, column = trace.graph, trace.table.columns[0]
    in_order = (np.array_equal(line.values, column.line.values) for line in column.copies)
    return [
        n
        for n in (trace.run.fed & trace.run.flow.pointwise) - trace.proven
        if trace.levels[n] >= trace.last_step - 1
        and trace.is_labelling(n)
        and min(graph.pieces[n].area.shape) == 1
        and trace.table.n in (graph.pieces[n].area.size, len(trace.points_of(n)))
    ] * all(in_order)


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


def _cluster_named(name: object, headers: list[str], theta: Theta) -> int | None:
    """By the sheet's own headers, or else by a word for one end."""
    if not isinstance(name, str) or len(name) < _SHORTEST_NAME:
        return None
    word = re.compile(rf"(?<![\w-])(?<!not ){re.escape(name)}", re.IGNORECASE)
    if owners := [j for j, header in enumerate(headers) if word.search(header)]:
        return owners[0] if len(owners) == 1 else None
    if theta.means.shape != (2, 1):
        return None
    low, high = np.argsort(theta.means[:, 0]).tolist()
    return low if _LOW.match(name) else high if _HIGH.match(name) else None


def _exchanged(trace: Trace, number: int, one: str, other: str) -> str | None:
    """The formula with its only comparison turned round, or else with the two names exchanged."""
    if trace.graph.pieces[number].filled.block.array:
        return None
    text = trace.cells.formula(trace.cells.corner(number)) or ""
    signs = [token for token in tokens(text) if token.text in _OPPOSITES]
    if len(signs) == 1:
        return replaced(text, [(signs[0].span, _OPPOSITES[signs[0].text])])
    names = {f'"{one}"': f'"{other}"', f'"{other}"': f'"{one}"'}
    edits = [(token.span, names[token.text]) for token in tokens(text) if token.text in names]
    return replaced(text, edits) if len(edits) > 1 else None
