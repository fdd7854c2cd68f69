"""A cutoff that a formula works out."""

import re
from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from xlgmm.audit import labels
from xlgmm.audit.calculate.graph import COMPARISONS, LOGARITHMS
from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.crossings import crossings, nearest_crossing
from xlgmm.audit.places import Place, closure
from xlgmm.audit.recognise.textbook import Theta
from xlgmm.audit.trace import Trace
from xlgmm.sheet.arrays import Array

_ROUGH, _LOOKED_UP = 1e-3, 0.35  # deviations: after some steps of a search, and on a grid
_SEARCHES = COMPARISONS | {
    "MIN",
    "MINIFS",
    "MAXIFS",
    "INDEX",
    "LOOKUP",
    "XLOOKUP",
    "VLOOKUP",
    "FORECAST",
}


class WrongCutoff(Rule):
    kind, rank = "wrong-cutoff", 42
    message = "This cutoff is not where the clusters' curves cross."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, flow = trace.graph, trace.run.flow
        if len(trace.table.columns) > 1 or trace.k < 2:
            return
        cutoffs = set[int]()
        for number in graph.in_order(
            n for n in trace.unexplained - flow.pointwise if graph.pieces[n].area.size < trace.k + 1
        ):
            theta = trace.course.thetas.get(trace.levels[number])
            inner = closure([number], lambda n: graph.needs[n] & trace.unexplained)
            if not inner.isdisjoint(cutoffs):  # as the ends of a grey zone are
                continue
            names = frozenset().union(*map(graph.functions, inner))
            for place in graph.places(number) if theta else ():
                label = trace.cells.label(place)
                is_named = bool(labels.CUTOFF.search(label)) and not _OTHER.search(label)
                is_used = any(
                    trace.is_labelling(n) and n in flow.pointwise for n in graph.users[number]
                )
                has_form = (
                    not LOGARITHMS.isdisjoint(names)
                    and not graph.users[number] & trace.unexplained - flow.pointwise
                )
                if not (
                    theta and (is_named or is_used or has_form) and trace.responds(number).all()
                ) or (
                    not inner.isdisjoint(flow.sums - graph.bells) and _SEARCHES.isdisjoint(names)
                ):
                    continue
                is_searched = not _SEARCHES.isdisjoint(names) and not graph.bells.isdisjoint(
                    graph.upstream(inner) - trace.proven
                )
                slack = theta.sds.max() * (
                    _LOOKED_UP if is_searched else _ROUGH if len(inner) > 12 else 1e-7
                )
                right, value = (
                    np.r_[crossings(theta), _conventions(theta)],
                    trace.world.number(place),
                )

                def progress(
                    world: World, place: Place = place, right: Array = right, slack: float = slack
                ) -> float:
                    found = world.number(place)
                    return float(
                        (
                            np.abs(
                                np.subtract.outer([found, np.log(found), np.log10(found)], right)
                            )
                            <= slack
                        ).any()
                    )

                x = trace.course.points.x
                is_placed = any(
                    x.min() - np.ptp(x) < v < x.max() + np.ptp(x) for v in (value, np.log(value))
                )
                is_firm = (is_named or is_used) and is_placed and not is_searched
                today = (
                    trace.own_course.thetas.get(trace.levels[number])
                    if trace.own_course.reaches(trace.levels[number])
                    else None
                )
                near = nearest_crossing(today, trace.cells.actual.number(place)) if today else None
                if is_firm or progress(trace.world):
                    cutoffs.add(number)
                yield Claim(
                    self,
                    [place],
                    Strength.WITNESS if is_firm else Strength.HUNCH,
                    progress,
                    "the cutoff",
                    expected=near,
                )


_OTHER = re.compile(
    r"mid|half|average|\bat\b|above|below|error|gap|diff|check|sensi|speci|\bz\b|ratio",
    re.IGNORECASE,
)


def _conventions(theta: Theta) -> Array:
    """So many deviations from a mean, or as many from each of two."""
    means, sds = theta.means[:, 0], theta.sds[:, 0]
    tails = [NormalDist().inv_cdf(p) for p in (0.9, 0.95, 0.975, 0.98, 0.99, 0.995, 0.999)]
    counts = np.r_[np.arange(1, 6.5, 0.5), tails, np.round(tails, 2), np.round(tails, 3)]
    even = (np.outer(means, sds) + np.outer(sds, means)) / np.add.outer(sds, sds)
    return np.r_[
        (means + np.outer(np.r_[counts, -counts], sds)).ravel(),
        even[np.triu_indices(len(means), 1)],
    ]
