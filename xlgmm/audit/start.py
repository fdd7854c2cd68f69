"""Read the parameters that an E step uses, from the bell curves that it draws."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from xlgmm.audit.cells import closure
from xlgmm.audit.data import NORMALS
from xlgmm.audit.fits import own_step
from xlgmm.audit.program import CELL, INPUT, LITERAL, SUM, Node, ancestors
from xlgmm.audit.quantities import ROOT_TWO_PI, Points, Quantity, Step, Theta, Variant
from xlgmm.audit.world import World
from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import Array

Holders = dict[Quantity, list[Node]]
"""For each parameter, the cells that hold it, the earliest first."""


@dataclass
class Start:
    """With `given`, the holders define the parameters, whatever the formulas make of them."""

    theta: Theta
    holders: Holders = field(default_factory=dict)
    given: bool = False
    lenient: bool = False


class _Curve(NamedTuple):
    """A node that is a quadratic in the points, or the exponential of one."""

    node: Node
    mean: Array
    covariance: Array
    weight: float
    concave: bool


def assemble(values: dict[Quantity, float], fallback: Theta) -> Theta:
    """Parameters from whichever of their forms are at hand. Missing weights share what is left."""
    weights, means, covariances = (np.array(part) for part in fallback)
    known = {key: value for key, value in values.items() if np.isfinite(value)}
    for kind in ("weight", "mean", "variance", "sd", "correlation"):
        for index, value in ((key.at, known[key]) for key in known if key.kind == kind):
            if kind in ("weight", "mean"):
                (weights if kind == "weight" else means)[index] = value
                continue
            j, a, b = (*index, index[1])[:3]
            if kind == "sd":
                value *= value
            elif kind == "correlation":
                value *= np.sqrt(covariances[j, a, a] * covariances[j, b, b])
            covariances[j, a, b] = covariances[j, b, a] = value
    absent = np.array([Quantity("weight", (j,)) not in known for j in range(len(weights))])
    if absent.any() and not absent.all() and weights[~absent].sum() < 1:
        weights[absent] = (1 - weights[~absent].sum()) / absent.sum()
    return Theta(weights, means, covariances)


def _close(first: float, second: float, scale: float = 0.0) -> bool:
    return bool(abs(first - second) <= 1e-6 * (scale or abs(second)))


class Reader:
    """Reads the E step behind some sums. It tolerates mistakes, since finding them comes later."""

    def __init__(
        self, world: World, x: Array, counts: Array, seeds: list[Node], lenient: bool = False
    ) -> None:
        """A `lenient` reader takes any cell that meets the points in an exponent for a mean."""
        self.world, self.x, self.counts, self.lenient = world, x, counts, lenient
        level = max(node.level for node in seeds) - 1 | 1
        vectors = own_step(seeds)
        self.vectors = sorted(node for node in vectors if node.vector and node.level <= level)
        self.exponents = own_step([node for node in vectors if node.is_kernel])
        self.centre, self.unit = x.mean(axis=0), x.std(axis=0)
        z = (x - self.centre) / self.unit
        self.pairs = list(combinations_with_replacement(range(x.shape[1]), 2))
        squares = [z[:, a] * z[:, b] for a, b in self.pairs]
        self.features = np.column_stack([np.ones(len(z)), z, *squares])

    def _floats(self, node: Node) -> Array:
        return np.broadcast_to(self.world.floats(node), self.world.size)[: len(self.x)]

    def _number(self, node: Node) -> float:
        return float(arrays.numbers(self.world.value(node)).flat[0])

    def _curve(self, node: Node) -> _Curve | None:
        if node.op in NORMALS:
            mean, sd = (self._number(argument) for argument in node.args[1:3])
            if self.x.shape[1] == 1 and sd and np.isfinite(mean * sd):
                return _Curve(node, np.array([mean]), np.array([[sd * sd]]), 1.0, True)
        values, d = self._floats(node), self.x.shape[1]
        for target in (values, np.log(np.where(values > 1e-290, values, np.nan))):
            rows = np.isfinite(target)
            if rows.sum() < self.features.shape[1] + 3 or not np.ptp(target[rows]):
                continue
            fitted = np.linalg.lstsq(self.features[rows], target[rows])[0]
            if np.abs(self.features[rows] @ fitted - target[rows]).max() > 1e-9 * np.ptp(
                target[rows]
            ):
                continue
            bend = np.zeros((d, d))
            for (a, b), coefficient in zip(self.pairs, fitted[d + 1 :], strict=True):
                bend[a, b] -= coefficient
                bend[b, a] -= coefficient
            roots = np.linalg.eigvalsh(bend)
            if (
                roots[0] * roots[-1] <= 0
                or np.abs(roots).min()
                < 1e-13 * np.abs(fitted[1:]).max() + 1e-9 * np.abs(fitted[1 : d + 1]).max()
            ):
                return None
            top = np.linalg.solve(bend, fitted[1 : d + 1])
            covariance = np.linalg.inv(bend) * np.sign(roots[0]) * np.outer(self.unit, self.unit)
            peak = np.exp(fitted[0] + fitted[1 : d + 1] @ top / 2)
            weight = peak * np.sqrt(np.linalg.det(covariance)) * ROOT_TWO_PI**d
            return _Curve(node, self.centre + top * self.unit, covariance, weight, roots[0] > 0)
        return None

    def _numbers(self, nodes: list[Node]) -> list[Node]:
        """The single numbers that go into some nodes, short of any sum over the points."""
        found = closure(nodes, lambda node: () if node.op == SUM else node.args)
        return sorted(n for n in found if not n.vector and np.isfinite(self._number(n)))

    def _holding(self, value: float, numbers: list[Node], scale: float = 0.0) -> list[Node]:
        return [n for n in numbers if n.is_cell and _close(self._number(n), value, scale)]

    def _clusters(self, curves: list[_Curve]) -> list[tuple[Array, list[Node], list[Node]]]:
        """Each cluster's mean, the nodes where that comes in, and the numbers it comes from."""
        found: dict[tuple[float, ...], tuple[Array, list[Node], list[Node]]] = {}

        def add(mean: Array, node: Node, sources: list[Node]) -> None:
            entry = found.setdefault(tuple(mean.tolist()), (mean, [], []))
            entry[1].append(node)
            entry[2].extend(sources)

        for node in sorted(self.exponents) if self.x.shape[1] == 1 else ():
            numbers = [argument for argument in node.args[:2] if not argument.vector]
            points = [argument for argument in node.args[:2] if argument.vector]
            if len(numbers) != 1 or not np.isfinite(centre := self._number(numbers[0])):
                continue
            is_slip = node.op in ("+", "*", "/", "^") and numbers[0].is_cell and self.lenient
            on_x = np.allclose(self._floats(points[0]), self.x[:, 0], 1e-9, 0)
            if (on_x and (node.centring() or is_slip)) or (
                node.op in NORMALS and node.args[0].vector and self._number(node.args[2]) != 1
            ):
                add(np.array([centre]), node, numbers)
        for curve in () if found else curves:
            numbers = self._numbers([curve.node])
            spread = np.sqrt(np.diag(curve.covariance))
            held = [
                [n for n in numbers if _close(self._number(n), mean, sd)]
                for mean, sd in zip(curve.mean, spread, strict=True)
            ]
            if all(held):
                mean = np.array([self._number(nodes[-1]) for nodes in held])
                add(mean, curve.node, [node for nodes in held for node in nodes])
        return list(found.values())

    def read(self) -> Start | None:
        if not np.isfinite(self.features).all():
            return None
        curves = [curve for node in self.vectors if (curve := self._curve(node))]
        clusters = self._clusters(curves)
        if not clusters:
            return None
        clusters.sort(key=lambda cluster: _position(cluster[1], cluster[2]))
        touched: dict[Node, set[int]] = defaultdict(set)
        for j, (_, entries, _) in enumerate(clusters):
            for entry in entries:
                touched[entry].add(j)
        for node in self.vectors:
            touched[node].update(*(touched[argument] for argument in node.args if argument.vector))
        holders: Holders = {}
        covariances, weights = [], []
        for j, (mean, _, sources) in enumerate(clusters):
            pure = [node for node in self.vectors if touched[node] == {j}]
            own = [curve for curve in curves if curve.node in set(pure)]
            for a, value in enumerate(mean):
                held = self._holding(value, self._numbers(sources), abs(value) * 1e-7 or 1.0)
                holders[Quantity("mean", (j, a))] = held
            covariances.append(self._covariance(j, pure, own, holders))
            weights.append(self._weight(j, pure, own, holders))
        means = np.array([cluster[0] for cluster in clusters])
        known = {Quantity("weight", (j,)): weight for j, weight in enumerate(weights)}
        even = np.full(len(means), 1 / len(means))
        theta = assemble(known, Theta(even, means, np.array(covariances)))
        if not self._explains(theta) and (solved := self._solved_weights(theta, holders)):
            theta = solved
        return Start(
            theta, {key: held for key, held in holders.items() if held}, lenient=self.lenient
        )

    def _covariance(
        self, j: int, pure: list[Node], curves: list[_Curve], holders: Holders
    ) -> Array:
        d = self.x.shape[1]
        means = {node for a in range(d) for node in holders[Quantity("mean", (j, a))]}
        for curve in curves if d == 1 else reversed(curves):
            numbers = [node for node in self._numbers([curve.node]) if node not in means]
            for factor in (1,) if curve.concave else (1, 2):
                covariance = curve.covariance * factor
                held = self._spread_holders(j, covariance, numbers)
                if held or curve.node.op in NORMALS:
                    holders |= held
                    return covariance
        concave = [curve for curve in curves if curve.concave and curve.node.level % 2]
        inside = self._numbers([node for node in pure if node in self.exponents])
        typed = [
            n for n in inside if n.is_cell and n not in ancestors(means) and self._number(n) > 0
        ]
        if d == 1 and typed and not (concave and self._is_other_form(concave[-1], typed)):
            roots = [node for node in typed if any(user.op == "SQRT" for user in node.users)]
            key = Quantity("variance", (j, 0, 0)) if roots else Quantity("sd", (j, 0))
            holders[key] = (roots or typed)[:1]
            return np.array([[self._number(holders[key][0]) ** (1 if roots else 2)]])
        concave = concave or [curve for curve in curves if curve.concave]
        return concave[-1].covariance if concave else np.diag(self.unit**2)

    def _is_other_form(self, curve: _Curve, numbers: list[Node]) -> bool:
        variance = curve.covariance.item()
        forms = 1 / variance, variance**-0.5, 2 * variance, np.log(variance) / 2, np.log(variance)
        return any(self._holding(form, numbers) for form in forms)

    def _spread_holders(self, j: int, covariance: Array, numbers: list[Node]) -> Holders:
        held: Holders = {}
        sds = np.sqrt(np.diag(covariance))
        for a, b in self.pairs:
            forms = {Quantity("variance", (j, a, b)): covariance[a, b]}
            if a == b:
                forms[Quantity("sd", (j, a))] = sds[a]
            else:
                forms[Quantity("correlation", (j, a, b))] = covariance[a, b] / sds[a] / sds[b]
            is_zero = abs(covariance[a, b]) < 1e-7 * sds[a] * sds[b]
            found = {key: self._holding(value, numbers) for key, value in forms.items()}
            if not any(found.values()) and not is_zero:
                return {}
            held |= {key: nodes for key, nodes in found.items() if nodes and not is_zero}
        return held

    def _weight(self, j: int, pure: list[Node], curves: list[_Curve], holders: Holders) -> float:
        taken = {node for key, held in holders.items() if key.at[0] == j for node in held}
        shaped = ancestors(taken)
        numbers = [
            node
            for node in self._numbers(pure)
            if 0 < self._number(node) < 1
            and node not in shaped
            and taken.isdisjoint(self._numbers([node]))
        ]
        constant = ROOT_TWO_PI ** self.x.shape[1]
        heights = [curve.weight / scale for curve in reversed(curves) for scale in (1, constant)]
        fitting = (n for h in heights for n in reversed(numbers) if _close(self._number(n), h))
        changeable = [
            node for node in numbers if any(n.op in (CELL, INPUT) for n in ancestors([node]))
        ]
        plain = [node for node in changeable if node.is_cell or node.op == "-"]
        typed = [
            n
            for n in numbers
            if n.op == LITERAL and any(u.op == "*" and u.level % 2 for u in n.users)
        ]
        best = next(fitting, None) or next(iter(plain[::-1] + typed), None)
        if best is None:
            return np.nan
        weight = self._number(best)
        own = [best] if best.is_cell or best.op != "-" else []
        holders[Quantity("weight", (j,))] = self._holding(weight, self._numbers(own))
        return weight

    def _shares(self) -> list[Array]:
        odd = [self._floats(node) for node in self.vectors if node.level % 2]
        both = [values / scale for values in odd for scale in (1, self.counts)]
        return [values for values in both if values.min() >= 0 and 0.5 < values.max() <= 1 + 1e-9]

    def _step(self, theta: Theta) -> Step:
        return Step(Points(self.x, self.counts, self.counts), theta, Variant(), theta)

    def _explains(self, theta: Theta) -> bool:
        shares = self._step(theta).shares
        return any(np.abs(shares - values).max(axis=1).min() < 1e-6 for values in self._shares())

    def _solved_weights(self, theta: Theta, holders: Holders) -> Theta | None:
        """Weights that some responsibility implies, if the sheet holds them."""
        k = len(theta.weights)
        plain = self._step(theta._replace(weights=np.ones(k))).shares
        numbers = self._numbers(self.vectors)
        for values in self._shares() if np.isfinite(plain).all() else ():
            for j in range(k):
                system = np.r_[(values * plain - np.eye(k)[j][:, None] * plain).T, np.ones((1, k))]
                weights = np.linalg.lstsq(system, np.eye(1, len(system), len(system) - 1)[0])[0]
                held = [[n for n in numbers if _close(self._number(n), w)] for w in weights]
                solved = theta._replace(weights=weights)
                if sum(map(bool, held)) >= k - 1 and weights.min() > 0 and self._explains(solved):
                    cells = [[node for node in nodes if node.is_cell] for nodes in held]
                    for cluster, nodes in enumerate(cells):
                        shared = nodes == cells[cluster - 1] and len(nodes) == k
                        holders[Quantity("weight", (cluster,))] = (
                            nodes[cluster : cluster + 1] if shared else nodes
                        )
                    return solved
        return None


def _position(entries: list[Node], sources: list[Node]) -> tuple[int, ...]:
    """Clusters are numbered as the sheet lays them out."""
    cells = [node for node in sources if node.places]
    above = closure(entries, lambda node: () if node.op == CELL else node.users)
    place = next((node.places[0] for node in cells + sorted(above) if node.places), None)
    return (*place[1:], entries[0].id) if place else (0, 0, entries[0].id)
