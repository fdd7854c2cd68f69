"""Whether a cell that is made from the fit is a cutoff, and which values would be right."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from xlgmm.audit import labels
from xlgmm.audit.calculate.graph import COMPARISONS, LOGARITHMS
from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Strength
from xlgmm.audit.crossings import crossings, nearest_crossing
from xlgmm.audit.places import Place, closure
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.recognise.textbook import Theta
from xlgmm.audit.trace import Trace
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.formula import Call, Operation, walk
from xlgmm.sheet.model import CellError

_EXACT, _ROUGH, _LOOKED_UP = 1e-7, 1e-3, 0.35  # deviations: by algebra, a search's steps, a grid
_REACH = 1.5  # ranges of the data, from their mean
_MOST_IN_ALGEBRA = 12  # formulas; more are the steps of a search
_ROUNDINGS = {"ROUND", "ROUNDUP", "ROUNDDOWN", "INT", "TRUNC", "CEILING", "FLOOR"}
_SEARCHES = COMPARISONS | {"MIN", "MINIFS", "MAXIFS", "INDEX", "FORECAST"}
_SEARCHES |= {"LOOKUP", "XLOOKUP", "VLOOKUP"}


@dataclass(frozen=True)
class CutoffCell:
    """A single number made from the fit, which its label, its use or its form may show to be a
    cutoff. `inner` are the formulas that it is made of."""

    trace: Trace
    number: int
    place: Place

    @cached_property
    def inner(self) -> set[int]:
        return closure([self.number], lambda n: self.trace.graph.needs[n] & self.trace.unexplained)

    @cached_property
    def _functions(self) -> frozenset[str]:
        return frozenset().union(*map(self.trace.graph.functions, self.inner))

    @cached_property
    def _is_named(self) -> bool:
        label = self.trace.cells.label(self.place)
        is_other = labels.NOT_A_CUTOFF.search(label) or labels.PROBABILITY.search(label)
        return bool(labels.CUTOFF.search(label)) and not is_other

    @cached_property
    def is_used(self) -> bool:
        trace = self.trace
        users = trace.graph.users[self.number] & trace.run.flow.pointwise
        return any(map(trace.is_labelling, users))

    @property
    def _has_form(self) -> bool:
        """Logarithms, with nothing made of the result; or a quadratic's root."""
        trace = self.trace
        is_last = not trace.graph.users[self.number] & trace.unexplained - trace.run.flow.pointwise
        is_root = "SQRT" in trace.graph.functions(self.number)
        return not LOGARITHMS.isdisjoint(self._functions) and (is_last or is_root)

    @property
    def _is_counted_with(self) -> bool:
        """As the limit of a count of the data, or of a cluster's tail."""
        graph, flow = self.trace.graph, self.trace.run.flow
        return any(
            n in flow.sums or any("NORM" in name for name in graph.functions(n))
            for n in graph.users[self.number]
        )

    @property
    def could_be_one(self) -> bool:
        is_of_data = not self.inner.isdisjoint(self.trace.run.flow.sums - self.trace.graph.bells)
        if is_of_data and _SEARCHES.isdisjoint(self._functions):
            return False
        is_likely = self._has_form or self._is_counted_with
        return self._is_named or self.is_used or (is_likely and bool(self._clusters))

    @cached_property
    def _is_searched(self) -> bool:
        graph = self.trace.graph
        has_curves = not graph.bells.isdisjoint(graph.upstream(self.inner) - self.trace.proven)
        return has_curves and not _SEARCHES.isdisjoint(self._functions)

    @property
    def is_firm(self) -> bool:
        if not (self._is_named or self.is_used) or self._is_searched:
            return False
        has_quadratic = any(_has_a_root(self.trace, number) for number in self.inner)
        if has_quadratic and self._is_like_a_crossing:
            x, value = self.trace.course.points.x, self.trace.world.number(self.place)
            is_placed = (np.abs(_on_each_scale(value) - x.mean()) < _REACH * np.ptp(x)).any()
            is_error = isinstance(self.trace.graph.ideal.value(self.place), CellError)
            return bool(is_placed or (is_error and self.near is not None))
        return self._moves_with_the_means

    @property
    def _moves_with_the_means(self) -> bool:
        """As any point on the data's axis does, and a count or a probability does not."""
        trace, graph, step = self.trace, self.trace.graph, self._theta.sds.max()
        moved = {
            place: trace.world.number(place) + step
            for place, role in trace.parameter_cells.items()
            if role.quantity is Quantity.MEAN
        }
        world = trace.world.holding(moved).calculate(graph.to_calculate(self.inner))
        before, after = (_on_each_scale(one.number(self.place)) for one in (trace.world, world))
        return bool(np.isclose(after - before, step, _ROUGH).any())

    @property
    def strength(self) -> Strength:
        if self.is_firm:
            return Strength.WITNESS
        is_root = _has_a_root(self.trace, self.number) and self._is_like_a_crossing
        return Strength.OPEN if is_root and self.near else Strength.HUNCH

    @property
    def _is_like_a_crossing(self) -> bool:
        return len(self._clusters) > 1 and not LOGARITHMS.isdisjoint(self._functions)

    @cached_property
    def _clusters(self) -> set[int | None]:
        """Those whose means it is made from, other than through the data's densities."""
        trace, graph = self.trace, self.trace.graph
        summed = trace.run.flow.sums & trace.run.flow.pointwise
        read = closure(
            self.inner, lambda n: () if n in trace.proven or n in summed else graph.needs[n]
        )
        places = {Place(s, *area[:2]) for n in read for s, area in graph.reads[n] if area.size == 1}
        return {
            role.cluster
            for place, role in trace.parameter_cells.items()
            if role.quantity is Quantity.MEAN
            and (place in places or trace.cells.owner(place) in read)
        }

    @property
    def _theta(self) -> Theta:
        return self.trace.course.thetas[self.trace.levels[self.number]]

    @cached_property
    def _today(self) -> Theta | None:
        return self.trace.today.theta(self.trace.levels[self.number])

    @property
    def _today_value(self) -> float:
        return self.trace.graph.ideal.number(self.place)

    @property
    def near(self) -> float | None:
        value = self._today_value
        if self._today is None:
            return None
        return nearest_crossing(self._today, self._today.means.mean() if np.isnan(value) else value)

    @cached_property
    def _right(self) -> Array:
        return np.r_[crossings(self._theta), _conventions(self._theta)]

    def _is_among(self, value: float, right: Array) -> bool:
        is_long = len(self.inner) > _MOST_IN_ALGEBRA
        slack = _LOOKED_UP if self._is_searched else _ROUGH if is_long else _EXACT
        gaps = np.subtract.outer(_on_each_scale(value), right)
        is_rounded = not value % 1 and not _ROUNDINGS.isdisjoint(self._functions)
        is_near = np.abs(gaps) <= slack * self._theta.sds.max()
        return bool(is_near.any() or (is_rounded and (np.abs(gaps[0]) < 1).any()))

    def progress(self, world: World) -> float:
        return float(self._is_among(world.number(self.place), self._right))

    def is_between(self, world: World) -> float:
        roots = crossings(self._theta)
        nearest = roots[np.argsort(np.abs(roots - self._theta.means.mean()))[: len(roots) // 2]]
        return float(self._is_among(world.number(self.place), nearest))

    @cached_property
    def _today_roots(self) -> tuple[Array, Array]:
        """Those between the means, and the others."""
        if self._today is None or self._is_searched:
            return np.empty(0), np.empty(0)
        roots, means = crossings(self._today, with_plain=False), self._today.means
        is_inner = (roots > means.min()) & (roots < means.max())
        return roots[is_inner], roots[~is_inner]

    @property
    def is_inner_root(self) -> bool:
        return self._is_among(self._today_value, self._today_roots[0])

    @property
    def is_outer_root(self) -> bool:
        inner, outer = self._today_roots
        is_exact = np.isclose(self._today_value, outer, _EXACT, 0).any()
        return bool(len(inner) and is_exact)

    @property
    def has_own_rule(self) -> bool:
        """Whether it lies as many deviations from a mean in the probe as it does today."""
        if self._today is None:
            return False
        now = _positions(self._today.sorted(), self._today_value)
        then = _positions(self._theta.sorted(), self.trace.world.number(self.place))
        return bool(np.isclose(now, then, _EXACT, _EXACT).any())


def _has_a_root(trace: Trace, number: int) -> bool:
    """Something plus or minus a square root."""
    tree = trace.graph.pieces[number].filled.tree
    sums = (node for node in walk(tree) if isinstance(node, Operation)) if tree else ()
    terms = (term for one in sums if one.operators[0] in "+-" for term in one.arguments)
    parts = (p for t in terms for p in (t.arguments if isinstance(t, Operation) else [t]))
    return any(isinstance(part, Call) and part.name == "SQRT" for part in parts)


def _on_each_scale(value: float) -> Array:
    return np.array([value, np.log(value), np.log10(value)])


def _positions(theta: Theta, value: float) -> Array:
    """In deviations from each mean."""
    return (_on_each_scale(value)[:, None] - theta.means[:, 0]) / theta.sds[:, 0]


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
