"""A start, read from the curves that the opening works out."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, permutations, product
from typing import NamedTuple

import numpy as np

from xlgmm.audit.calculate.graph import BELLS, NORMALS, STANDARD_NORMALS
from xlgmm.audit.calculate.world import World
from xlgmm.audit.recognise.numbers import Numbers, is_telling
from xlgmm.audit.recognise.runs import Run
from xlgmm.audit.recognise.textbook import LOG_TAU, Expectation, Points, Theta
from xlgmm.audit.tolerances import SAME
from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.formula import Literal, walk

MOST_CLUSTERS = 12
_MOST_SCALARS, _SAMPLED, _MOST_WEIGHTINGS = 80, 9, 3_000
_MOST_TYPED = 14
_MOST = 0.6  # of the points must agree, since a slip may spoil a few


class Curve(NamedTuple):
    mean: Array
    covariance: Array


class Opening:
    """What a run's first E step works out in one world, in its cells and inside its formulas."""

    def __init__(self, run: Run, world: World) -> None:
        self.run, self.world, graph = run, world, run.graph
        self.seen = world.observe(graph.to_calculate(run.feeders))
        near = run.feeders
        self.held = [world.of(graph.pieces[number]) for number in near]
        self.held += [result for *_, result in self.seen if result.dtype == np.float64]
        self.is_cumulative, self._starts = False, dict[object, Theta | None]()
        for name, given, _ in self.seen:
            if name in NORMALS | STANDARD_NORMALS:
                x, *rest = map(arrays.numbers, given)
                x = np.log(x) if name == "LOGNORM.DIST" else x
                try:
                    z = (x - rest[0]) / rest[1] if name in NORMALS else x
                except ValueError:  # ranges of different lengths
                    continue
                self.held.append(np.exp(-z * z / 2))
                self.is_cumulative |= name == "NORMSDIST" or bool(rest and rest[-1].any())
        self.numbers = Numbers(np.abs(part) for part in self.held)

    @cached_property
    def scalars(self) -> Array:
        """The single numbers that it begins with: those in cells first."""
        graph, typed = self.run.graph, self.world.numbers(self.run.inputs).tolist()
        trees = (graph.pieces[number].filled.tree for number in graph.in_order(self.run.feeders))
        literals = (n.value for tree in trees if tree for n in walk(tree) if isinstance(n, Literal))
        known = dict.fromkeys(typed + [value for value in literals if type(value) is float])
        is_early, n = True, len(self.run.flow.columns[0].places)
        for name, given, result in self.seen:
            is_early &= name not in BELLS
            is_few = result.size <= MOST_CLUSTERS and max(result.shape, default=0) < n
            if is_few and name == "EXP" and np.isin(arrays.numbers(given[0]), typed).all():
                known |= dict.fromkeys(result.ravel().tolist())  # a start may be kept as logarithms
            elif is_few and result.dtype == np.float64 and name not in BELLS:
                parts = (part.ravel()[:MOST_CLUSTERS].tolist() for part in given)
                if is_early or all(value in known for part in parts for value in part):
                    known |= dict.fromkeys(result.ravel().tolist())
        return np.array([value for value in known if math.isfinite(value)][:_MOST_SCALARS])

    def start(self, points: Points) -> Theta | None:
        """The points' counts play no part."""
        if (key := (points.x.tobytes(), points.bin)) not in self._starts:
            self._starts[key] = self._start(points)
        return self._starts[key]

    def _start(self, points: Points) -> Theta | None:
        few = np.unique(np.linspace(0, len(points.x) - 1, _SAMPLED).astype(int))
        sample = Points(points.x[few], points.counts[few], points.bin)
        curves = (
            self._of_several_columns(points)
            if points.x.shape[1] > 1
            else self._curves(sample, self._aligned(points, few))
        )
        if not 0 < len(curves) <= MOST_CLUSTERS:
            return None
        plain = Theta(np.ones(len(curves)), *map(np.array, zip(*curves, strict=True)))
        if not plain.is_usable:
            return None
        # A spare cluster may have its curve worked out, and be switched off.
        is_used = [len(own) > 0 for own in self._seen_weights(sample, plain)]
        used = Theta(*(part[is_used] for part in plain))
        options = [plain, *[used] * (1 < sum(is_used) < len(is_used))]
        return max((self._weighted(sample, one) for one in options), key=lambda pair: pair[0])[1]

    def _agreeing(self, values: Array) -> Array:
        """Along the last axis, whether most of the values are worked out."""
        size = np.abs(values)
        is_telling = (size > 1e-280) & (np.abs(size - 1) > 1e-7)
        return (self.numbers.has(size) & is_telling).sum(-1) >= np.maximum(
            2, _MOST * is_telling.sum(-1)
        )

    def _aligned(self, points: Points, few: Array) -> Array | None:
        """On a grid, one curve is another moved along, so each value must be at its point."""
        gaps = np.diff(np.unique(points.x)) / points.spread
        lines = [np.abs(line[few]) for line in self._lines(len(points.x))]
        is_grid = len(gaps) + 1 == len(points.x) and np.ptp(gaps) < 1e-9
        return np.array(lines) if is_grid and lines else None

    def _curves(self, sample: Points, lines: Array | None) -> list[Curve]:
        """Each mean with each spread, where the curve that they make is seen, or else its parts."""
        means, positive = self.scalars, self.scalars[self.scalars > 0]
        x = sample.x[:, 0] + (sample.bin[1] if sample.bin else 0)
        variances = np.unique(np.r_[positive**2, positive, 1 / positive])
        ratios = variances / sample.spread.item() ** 2
        variances = variances[(ratios > 1e-7) & (ratios < 1e7)]
        squares = (x - means[:, None, None]) ** 2 / variances[:, None]
        log_widths = np.log(variances)[:, None] / 2

        def agreeing(values: Array) -> Array:
            found = self._agreeing(values)
            if lines is not None:
                is_same = np.isclose(np.abs(values[found])[:, None], lines, SAME, 0)
                found[found] = (is_same.mean(axis=2) > _MOST).any(axis=1)
            return found

        whole = agreeing(np.exp(-squares / 2)) | agreeing(squares / 2 + log_widths + LOG_TAU / 2)
        is_bare = np.isin(variances, (0.5, 1))  # a mere distance, or its square, would look so
        parts = 3 * agreeing(squares / 2) + 2 * agreeing(np.sqrt(squares)) + agreeing(squares)
        has_unit_start = np.count_nonzero(self.world.numbers(self.run.inputs) == 1) > 1
        parts = parts * (
            1 - 0.9 * (is_bare & ~((variances == 1) & has_unit_start))
        ) + 0.1 * np.isin(variances, positive[: len(self.run.inputs)])
        parts[np.ix_(means == 0, is_bare)] = 0
        found = []
        for mean, seen, scores in zip(means.tolist(), whole, parts, strict=True):
            own = (
                variances[seen]
                if seen.any()
                else variances[[scores.argmax()] if scores.max(initial=0) > 0.5 else []]
            )
            distinct = own[np.diff(own, prepend=0) > 1e-8 * own]
            found += [
                Curve(np.array([mean]), np.array([[variance]])) for variance in distinct.tolist()
            ]
        return found if len(found) > 1 else self._pair_by_shares(sample) or found

    def _pair_by_shares(self, sample: Points) -> list[Curve]:
        """Two curves may never be worked out at all, as where the E step is a logistic formula."""
        typed = self.scalars[: min(len(self.run.inputs), _MOST_TYPED)]
        x = sample.x[np.argsort(np.abs(sample.x[:, 0] - sample.x.mean()))[:4], 0]
        positive, weights = typed[typed > 0], np.r_[0.5, typed[(typed > 0) & (typed < 1)]]
        for variances in (positive**2, positive):
            logs = (
                -((x - typed[:, None, None]) ** 2) / variances[:, None] / 2
                - np.log(variances)[:, None] / 2
            )
            flat = logs.reshape(-1, len(x))
            prior = np.log(weights / (1 - weights))[:, None]
            odds = flat[:, None, None] - flat[None, :, None] + prior
            shares = 1 / (1 + np.exp(odds))
            hits = np.argwhere(is_telling(shares[..., 0]) & (np.ptp(odds, axis=3) > 1e-6))
            hits = hits[self.numbers.has(shares[(*hits.T, 0)])]
            for pair in hits[self._agreeing(shares[tuple(hits.T)])][:1, :2]:
                spots = sorted(divmod(int(at), len(variances)) for at in pair)
                return [Curve(typed[[m]], variances[[v]][None]) for m, v in spots]
        return []

    def _of_several_columns(self, points: Points) -> list[Curve]:
        """A curve is any line whose logarithm is a quadratic with a peak, at typed means."""
        (n, d), found = points.x.shape, list[Curve]()
        u = (points.x - points.x.mean(axis=0)) / points.spread
        rows, columns = np.triu_indices(d)
        terms = np.column_stack([np.ones(n), u, u[:, rows] * u[:, columns]])
        solver, typed = np.linalg.pinv(terms), Numbers([self.scalars], 1e-6)
        for line in self._lines(n) if n > terms.shape[1] + 1 else ():
            for logs in (np.log(line), line):
                coefficients = solver @ logs
                if not np.abs(terms @ coefficients - logs).max() < 1e-9 * np.abs(logs).max():
                    continue
                form = np.zeros((d, d))
                form[rows, columns] = coefficients[1 + d :]
                if np.linalg.eigvalsh(precision := -form - form.T).min() < 1e-6:
                    continue
                covariance = np.linalg.inv(precision)
                mean = covariance @ coefficients[1 : 1 + d] * points.spread + points.x.mean(axis=0)
                covariance[np.abs(covariance) < 1e-10] = 0
                is_new = not any(np.allclose(mean, other.mean, 1e-7, 1e-9) for other in found)
                if is_new and typed.has(mean, 1e-8).all():
                    found.append(Curve(mean, covariance * np.outer(points.spread, points.spread)))
        return sorted(found, key=lambda curve: np.abs(self.scalars - curve.mean[0]).argmin())

    def _lines(self, n: int) -> Iterator[Array]:
        for part in self.held:
            if n in part.shape:
                yield from np.moveaxis(part, part.shape.index(n), -1).reshape(-1, n)

    def _seen_weights(self, sample: Points, plain: Theta, are_heights: bool = False) -> list[Array]:
        """For each curve, the weights by which it is seen to be multiplied."""
        typed = self.scalars[(self.scalars > 0) & (self.scalars != 1)]
        widths = np.linalg.slogdet(2 * np.pi * plain.covariances)[1][:, None] / 2
        weights = typed * np.exp(widths * are_heights)
        joints = np.log(weights)[..., None] + Expectation(sample, plain).log_densities[:, None]
        is_seen = self._agreeing(np.exp(joints)) | self._agreeing(joints)
        for bare in (widths, widths - plain.means.shape[1] * LOG_TAU / 2):
            is_seen &= ~np.isclose(weights, np.exp(bare), 1e-4)  # only a bell without its width
        return [row[seen] for row, seen in zip(weights, is_seen, strict=True)]

    def _weighted(self, sample: Points, plain: Theta) -> tuple[bool, Theta]:
        """Of all the ways to weight the curves, the first under which the most is seen. Says
        whether the shares or the total are."""
        k, logs = len(plain.weights), Expectation(sample, plain).log_densities
        typed = self.scalars[self.scalars > 0]
        seen = (self._seen_weights(sample, plain, are_heights) for are_heights in (False, True))
        options = [weights for own in seen for weights in islice(product(*own), 50)]
        options.sort(key=lambda weights: abs(sum(weights) - 1) > 1e-9)
        for unit in (1, 100):
            shares = [w for w in (typed / unit).tolist() if w < 1][:12]
            chosen = islice(permutations(shares, k - 1), _MOST_WEIGHTINGS // 2)
            made = [(*own, 1 - sum(own)) for own in chosen if sum(own) < 1]
            made.sort(key=lambda own: not np.isclose(shares, own[-1], 1e-9).any())
            options += made + [own[::-1] for own in made] * (k == 2)
        weights = np.array([(1 / k,) * k, *options])
        joints = np.log(weights)[..., None] + logs
        totals = np.logaddexp.reduce(joints, axis=1)
        scores = 3 * self._agreeing(np.exp(joints - totals[:, None])).any(axis=1)
        scores += 2 * (self._agreeing(np.exp(totals)) | self._agreeing(totals))
        scores += (self._agreeing(np.exp(joints)) | self._agreeing(joints)).all(axis=1)
        # With no evidence at all, typed weights are likelier than equal ones.
        is_typed = bool(options) and np.isclose(
            np.array(options[0])[:, None], np.r_[typed, typed / 100]
        ).any(axis=1).sum() >= (k if k > 2 else 1)
        best = scores.argmax() if scores.any() else int(is_typed)
        return bool(scores.max() > 1), plain._replace(weights=weights[best])

    def scale(self, points: Points, theta: Theta) -> float:
        """What the mixture's density is multiplied by, to be compared with a histogram."""
        totals = np.exp(Expectation(points, theta).log_totals)
        heights = totals[np.argsort(totals)[-5:]]
        typed = np.r_[1, self.scalars[self.scalars > 0][:30]]
        options = np.unique(np.outer(typed, typed))
        options = options[self._agreeing(options[:, None] * heights)]
        misses = np.abs(options * totals.sum() - points.total)
        return float(options[misses.argmin()]) if len(options) else 1.0
