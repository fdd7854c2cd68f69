"""BIC and AIC."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from xlgmm.audit.calculate.graph import LOGARITHMS
from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.roles import Quantity, Role
from xlgmm.audit.trace import Trace
from xlgmm.sheet.arrays import Array

_LABELS = {
    "BIC": re.compile(r"\b(BIC|SBC|Schwarz)\b", re.I),
    "AIC": re.compile(r"\b(AIC|Akaike)c?\b", re.I),
}
_OTHER = re.compile(
    r"delta|diff|Δ|weight|min|best|lower|rel|gain|change|vs|-.*[AB]IC", re.IGNORECASE
)


class WrongCriterion(Rule):
    kind, rank = "wrong-criterion", 29
    message = "BIC is -2 LL + p ln n, and AIC is -2 LL + 2 p."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph = trace.graph
        held = {
            p for r, own in trace.holders.items() if r.quantity is Quantity.LIKELIHOOD for p in own
        }
        likelihoods = graph.owners(held)
        found = [
            (name, list(own), number)
            for number in graph.in_order(
                n for n in trace.unexplained if graph.needs[n] & likelihoods
            )
            for name, own in groupby(_reading(trace, number, held), partial(_name, trace, number))
            if name
        ]
        # Unless every step has one, it is the fit's, and needs the last log-likelihood.
        latest = max(
            (r.step for r in trace.holders if r.quantity is Quantity.LIKELIHOOD), default=0
        )
        is_stale = all(trace.levels[number] < latest - 1 for *_, number in found)
        for name, places, number in found:
            claim = self._claim(trace, name, places, latest if is_stale else trace.levels[number])
            is_miscounted = not claim.holds(trace.world) and claim.strength.is_doubt
            yield (is_miscounted and _at_the_count(trace, claim, number)) or claim

    def _claim(self, trace: Trace, name: str, places: list[Place], level: int) -> Claim:
        count = _parameter_count(trace)
        steps = range(max(0, level - len(places) - 1), level + 1)
        right = trace.numbers(
            _forms(name, likelihood, count, trace.course.points.total)
            for step in steps
            for likelihood in _likelihoods(trace.figures(step))
        )
        today = _likelihoods(trace.today.figures(level))[:1] if len(places) == 1 else []
        is_named = _LABELS[name].search(trace.cells.label(places[0]))
        return Claim(
            self,
            places,
            Strength.WITNESS if is_named else Strength.HUNCH,
            lambda world: float(right.has(world.numbers(places)).mean()),
            subject=name,
            detail=f"Here p is {count} and n is {trace.course.points.total:,.0f}.",
            expected=next(
                (_forms(name, one, count, trace.course.points.total).item(0) for one in today), None
            ),
        )


def _reading(trace: Trace, number: int, likelihoods: set[Place]) -> Iterator[Place]:
    """The other cells of a table may be for other fits."""
    piece = trace.graph.pieces[number]
    for place in trace.responding(number):
        own = piece._replace(area=trace.cells.tile(place))
        if any(
            one.sheet == node.sheet and one.area.overlap(own.reach(node))
            for node in piece.filled.references
            for one in likelihoods
        ):
            yield place


def _at_the_count(trace: Trace, claim: Claim, number: int) -> Claim | None:
    """The same claim against a cell that it reads, if the right count there would mend it."""
    count, graph = _parameter_count(trace), trace.graph
    for sheet, area in graph.reads[number]:
        place = Place(sheet, *area[:2])
        gap = count - trace.world.number(place)
        if (
            area.size == 1
            and gap % 1 == 0
            and all(graph.pieces[n].area.size == 1 for n in graph.owners([place]))
            and claim.holds(
                trace.world.holding({place: count}).calculate(graph.to_calculate([number]))
            )
        ):
            text = trace.cells.formula(place)
            change = Change(sheet, area, f"{text}{gap:+g}" if text else float(count))
            return replace(claim, places=[place], progress=None, changes=[change], expected=count)
    return None


def _name(trace: Trace, number: int, place: Place) -> str | None:
    """By its label, or else as the log-likelihood and a logarithm of what the fit does not move."""
    graph, label = trace.graph, trace.cells.label(place)
    if len(graph.needs[number] & trace.run.fed) > 1 and graph.pieces[number].area.size == 1:
        return None
    named = [name for name, pattern in _LABELS.items() if pattern.search(label)]
    if named:
        return (
            named[0]
            if len(named) == 1 and not _OTHER.search(label.partition("=")[0].partition("(")[0])
            else None
        )
    own = {number} | (graph.needs[number] - trace.run.fed)
    return "BIC" if any(not LOGARITHMS.isdisjoint(graph.functions(n)) for n in own) else None


def _likelihoods(figures: dict[Role, float]) -> list[float]:
    """With and without the constants, which people leave out of both alike."""
    return [value for role, value in figures.items() if role.quantity is Quantity.LIKELIHOOD][:-1:6]


def _forms(name: str, likelihood: float, p: int, n: float) -> Array:
    """Some books turn the sign, halve it, or divide by n."""
    penalties = [p * math.log(n)] if name == "BIC" else [2 * p, 2 * p * n / max(n - p - 1, 1e-9)]
    return np.outer(np.subtract(penalties, 2 * likelihood), [1, -1, 0.5, -0.5, 1 / n])


def _parameter_count(trace: Trace) -> int:
    k, d, variant = trace.k, len(trace.table.columns), trace.course.variant
    start = trace.course.thetas.get(0)
    is_tied = (
        not trace.last_step and start is not None and np.ptp(start.covariances, axis=0).max() == 0
    )
    own = {"full": d * (d + 1) // 2, "tied": 0, "diag": d, "spherical": 1}[
        "tied" if is_tied else variant.shape
    ]
    spreads = own * (k - len(variant.fixed_spreads)) or d * (d + 1) // 2 * (
        not variant.fixed_spreads
    )
    return (k - 1) * (not variant.fixed_weights) + d * (k - len(variant.fixed_means)) + spreads
