"""Check the cutoffs that a sheet works out, or that were found with Goal Seek and left in it."""

import re
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from xlgmm.audit.cells import Place, closure
from xlgmm.audit.data import KERNELS, NORMALS
from xlgmm.audit.faults import Fault
from xlgmm.audit.fits import LOGARITHMS
from xlgmm.audit.program import CELL, INPUT, Node, descendants
from xlgmm.audit.quantities import Points, Step, Theta
from xlgmm.audit.replay import Replay
from xlgmm.mixture import Mixture, Population, Rule, cutoffs

_ORDERINGS = ("<", ">", "<=", ">=")
_WRAPPERS = ("ROUND", "IF", "IFERROR", "EXP", "^")
_LABEL = re.compile(r"cut.?(off|point)|threshold|boundary", re.IGNORECASE)
_EXACT, _NEAR = 1e-5, 0.05  # in log odds


class Cutoffs:
    """Labels never find a cutoff here, but one can confirm that a number is meant as such."""

    def __init__(self, replay: Replay, needed: set[Node]) -> None:
        self.replay, self.fit, self.run = replay, replay.fit, replay.run
        self.actual, self.cells = self.fit.actual, self.fit.cells
        means = {
            node: key.at[0]
            for node, (level, key) in self.run.labels.items()
            if key.kind == "new mean" and level >= replay.records[-1].level - 2 > -2 and level
        }
        self.after = sorted(descendants(means) - needed)
        self.clusters: dict[Node, set[int]] = {node: {j} for node, j in means.items()}
        for node in self.after:
            if node not in means:
                self.clusters[node] = set().union(*(self.clusters.get(a, ()) for a in node.args))
        self.checked = False

    def _state(self, node: Node) -> Theta:
        return self.replay.states[
            min(node.level // 2, len(self.replay.states) - 1) if node.level else -1
        ]

    def _odds(self, value: float, theta: Theta) -> list[float]:
        """The log odds between each two clusters at a value, with the weights and without."""
        values = [value, *([np.log(value)] if self.fit.variables[0].positive and value > 0 else [])]
        points = Points(np.array(values)[:, None], np.ones(len(values)), np.ones(len(values)))
        step = Step(points, theta, self.run.variant, theta)
        return [
            float(odds)
            for logs in (step.log_weighted, step.log_densities)
            for low, high in combinations(logs, 2)
            for odds in np.abs(high - low)
        ]

    def _is_crossing(self, node: Node) -> bool:
        """At even odds, or at those of some probability that the formula is given."""
        value = self.actual.number(node)
        if not np.isfinite(value):
            return False
        given = closure(
            [node],
            lambda n: n.args if self._is_working(n) or (not n.level and not n.vector) else (),
        )
        numbers = np.array([self.actual.number(n) for n in given if not n.level and not n.vector])
        levels = np.r_[0, np.abs(np.log(numbers / (1 - numbers))), np.abs(np.log(numbers))]
        return bool(
            (np.abs(np.subtract.outer(self._odds(value, self._state(node)), levels)) < _EXACT).any()
        )

    def _nearest(self, value: float, theta: Theta) -> float | None:
        if not theta.usable:
            return None
        pairs = Population(Mixture(*theta).sorted(), neighbours_only=True)
        found = [cut.value for cut in cutoffs(pairs, Rule()) if cut.value is not None]
        return min(found, key=lambda cut: abs(cut - value), default=None)

    def _fault(self, node: Node, kind: str = "wrong-cutoff", severity: str = "error") -> Fault:
        expected = self._nearest(self.actual.number(node), self._state(node))
        return Fault(kind, node.places[:1], expected=expected, severity=severity)

    def _is_labelled(self, place: Place) -> bool:
        beside = (Place(place.sheet, place.row - up, place.column - 1 + up) for up in (0, 1))
        return any(
            isinstance(text := self.cells.value(at), str) and _LABEL.search(text) for at in beside
        )

    def faults(self) -> Iterator[Fault]:
        if len(self.fit.variables) == 1 and len(self.replay.states[-1].weights) > 1:
            yield from self._formulas()
            yield from self._typed()

    def _formulas(self) -> Iterator[Fault]:
        blamed: set[Node] = set()
        for node in self.after:
            if node.op != CELL or node.vector or node.is_copy or len(self.clusters[node]) < 2:
                continue
            value = self.actual.number(node)
            if np.isfinite(value) and self._is_meant(node, value, self.replay.states[-1]):
                self.checked = True
                if not self._leads_to_crossing(node) and blamed.isdisjoint(node.reads()):
                    fault = self._fault(node)
                    helpers = closure([node], lambda n: filter(self._is_working, n.reads()))
                    fault.places += [helper.places[0] for helper in sorted(helpers - {node})]
                    blamed.add(node)
                    yield fault

    def _is_working(self, node: Node) -> bool:
        return node in self.clusters and node not in self.run.labels

    def _leads_to_crossing(self, node: Node) -> bool:
        following = closure([node], lambda n: [user for user in n.users if not user.vector])
        inside = closure([node], lambda n: n.args if n is node or n.op in _WRAPPERS else ())
        return any(map(self._is_crossing, sorted(inside | following)[:200]))

    def _is_meant(self, node: Node, value: float, final: Theta) -> bool:
        """Whether a cell sets out to be a cutoff: a quadratic's root, or a midpoint in use."""
        terms = node.terms()
        divisions = [term for term in terms if term.op == "/"]
        below = closure(
            divisions,
            lambda n: (
                n.args
                if n in self.clusters
                and n not in self.run.labels
                and (not n.is_cell or n.core.op == "SQRT")
                else ()
            ),
        )
        for root in (n for n in below if n.op == "SQRT" and len(self.clusters.get(n, ())) > 1):
            inside = closure(
                [root], lambda n: n.args if n not in self.run.labels and not n.vector else ()
            )
            if any(n.op in LOGARITHMS for n in inside) and np.isfinite(self.actual.number(root)):
                return True
        means = np.sort(final.means[:, 0])
        if not means[0] < value < means[-1]:
            return False
        users = closure([node], lambda n: [user for user in n.users if user.is_copy])
        classifies = any(
            user.op in _ORDERINGS
            and user.vector
            and any(not a.level and a.vector for a in user.args)
            for copy in users
            for user in copy.users
        )
        is_midpoint = (
            np.isclose(value, (means[1:] + means[:-1]) / 2, 1e-9, 0).any() and not node.users
        )
        has_kernel = any(term.op in KERNELS for term in terms)
        is_simple = {term.op for term in terms}.isdisjoint(
            {"INDEX", "MIN", "MAX", "CHOOSE", "IF", "sum"}
        )
        return (
            not has_kernel
            and is_simple
            and (classifies or is_midpoint or self._is_labelled(node.places[0]))
        )

    def _typed(self) -> Iterator[Fault]:
        """Typed values at which the sheet compares the final densities."""
        final = self.replay.states[-1]
        scored = {
            argument.core
            for node in self.after
            if not node.vector and (node.op in NORMALS or node.op == "-")
            for argument in node.args[:2]
            if argument.core.op == INPUT and not argument.level
        }
        for node in sorted(scored - set(self.run.labels)):
            value = self.actual.number(node)
            following = descendants([node])
            kernels = [n for n in following if n.op in KERNELS]
            if len(kernels) < 2 or not final.means.min() < value < final.means.max():
                continue
            gap = min(self._odds(value, final))
            below = descendants(kernels)
            is_target = any(
                n.op == "-"
                and all(a in below or self.actual.number(a) == 0.5 for a in n.args)
                and not any(
                    u.op != CELL and u.op not in ("ABS", "^")
                    for u in closure(n.users, lambda m: m.users)
                )
                for n in below
            )
            is_meant = is_target or self._is_labelled(node.places[0])
            is_long = len(f"{value:.12g}".replace(".", "").strip("-0")) >= 5
            if gap < _NEAR and (is_meant or is_long):
                self.checked = True
                if gap > _EXACT:
                    yield self._fault(node, "inexact-cutoff", "warning")
            elif is_meant:
                self.checked = True
                yield self._fault(node)
