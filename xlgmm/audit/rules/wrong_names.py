"""Points that are called by another cluster's name, whatever the rule that sorts them."""

import re
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from xlgmm.audit.calculate.graph import COMPARISONS
from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.cutoff_cell import is_at_a_crossing
from xlgmm.audit.formulas import replaced, tokens
from xlgmm.audit.places import Move, Place, places_in
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.recognise.textbook import Theta
from xlgmm.audit.trace import Trace
from xlgmm.sheet.model import Value

_LOW = re.compile(r"(low|neg|small|short|young)", re.IGNORECASE)
_HIGH = re.compile(r"(high|pos|large|big|long|tall|old)", re.IGNORECASE)
_OPPOSITES = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_HEADER_REACH = 5  # cells above a mean, or to its left
_SHORTEST_NAME = 3
_MOST_FORMULAS = 50
_HUGE = 1e99
_EVIDENCE = {Quantity.SHARE, Quantity.PLAIN_SHARE, Quantity.JOINT, Quantity.DENSITY}


class WrongNames(Rule):
    kind, rank = "wrong-assignment", 46
    message = "Two clusters' points are given each other's names."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, theta = trace.graph, trace.course.thetas.get(trace.last_step)
        calls = [n for n in trace.run.fed - trace.in_steps if _gives_names(trace, n)]
        headers = _headers(trace) if calls else []
        for number in graph.in_order(calls)[:_MOST_FORMULAS] if theta and trace.k > 1 else ():
            assert theta
            names = dict(_names_of_sure_cases(trace, number, theta))
            by_header = {j: _by_header(name, headers) for j, name in names.items()}
            by_end = {j: _by_end(name, theta) for j, name in names.items()}
            for j, other in permutations(names, 2):
                if names[j] != names[other] and (
                    (by_header[j] == other and by_header[other] in (j, None))
                    or (
                        by_header[j] is by_header[other] is None
                        and (by_end[j], by_end[other]) == (other, j)
                    )
                ):
                    text = _exchanged(trace, number, str(names[j]), str(names[other]))
                    piece = graph.pieces[number]
                    change = Change(piece.filled.sheet, piece.area, text or "")
                    yield Claim(self, change.places, changes=[change] if text else [])
                    break


def _gives_names(trace: Trace, number: int) -> bool:
    is_named = isinstance(trace.world.value(trace.cells.corner(number)), str)
    return is_named and not COMPARISONS.isdisjoint(trace.graph.functions(number))


def _names_of_sure_cases(trace: Trace, number: int, theta: Theta) -> Iterator[tuple[int, Value]]:
    """What the formula calls a value that surely belongs to each cluster."""
    graph, corner = trace.graph, trace.cells.corner(number)
    first = graph.ideal_pieces[number]._replace(area=trace.cells.tile(corner))
    reads = ((str(node.sheet), first.reach(node)) for node in first.filled.references)
    places = [p for sheet, area in reads if area.size <= trace.k for p in places_in(sheet, area)]
    fed = [place for place in places if trace.cells.owner(place) in trace.run.fed]
    roles = {p: role for p in fed if (role := trace.role_at(p)) and role.quantity in _EVIDENCE}
    cases: dict[int, dict[Place, float]] = {}
    if roles and len(roles) == len(set(fed)):
        clusters = {role.cluster or 0 for role in roles.values()} if trace.k > 2 else {0, 1}
        for j in clusters:
            # Beyond any threshold, whether they are fractions, percentages or logarithms.
            cases[j] = {p: _HUGE if r.cluster == j else -_HUGE for p, r in roles.items()}
    elif theta.means.shape[1] == 1 and any(is_at_a_crossing(trace, place) for place in fed):
        lowest, *_, highest = np.argsort(theta.means[:, 0]).tolist()
        cases = {lowest: dict.fromkeys(fed, _HUGE), highest: dict.fromkeys(fed, -_HUGE)}
    for j, held in cases.items():
        yield j, trace.world.holding(held).calculate([first]).value(corner)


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


def _by_header(name: Value, headers: list[str]) -> int | None:
    if not isinstance(name, str) or len(name) < _SHORTEST_NAME:
        return None
    word = re.compile(rf"(?<![\w-])(?<!not ){re.escape(name)}", re.IGNORECASE)
    owners = [j for j, header in enumerate(headers) if word.search(header)]
    return owners[0] if len(owners) == 1 else None


def _by_end(name: Value, theta: Theta) -> int | None:
    if not isinstance(name, str) or theta.means.shape[1] > 1:
        return None
    low, *_, high = np.argsort(theta.means[:, 0]).tolist()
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
