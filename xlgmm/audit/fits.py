"""The separate EM runs in a program, the variables that each one fits, and points to test it on."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import NormalDist

import numpy as np

from xlgmm.audit.cells import closure
from xlgmm.audit.decompile import Decompiled
from xlgmm.audit.program import COLUMN, INPUT, SUM, Node, ancestors, descendants
from xlgmm.audit.quantities import Points, Theta
from xlgmm.audit.world import Probe, World
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.functions.logic import COMPARISONS

LOGARITHMS = frozenset({"LN", "LOG", "LOG10"})
CHOICES = frozenset({*COMPARISONS, "MATCH", "SUMIF", "SUMIFS", "COUNTIF", "COUNTIFS"})


def own_step(nodes: list[Node]) -> set[Node]:
    """The vectors behind some nodes, as far back as the numbers that they start from."""
    return closure(nodes, lambda node: [argument for argument in node.args if argument.vector])


def is_log_sum(node: Node) -> bool:
    """A sum like the log-likelihood: of a logarithm of densities, and weighted by none."""
    if node.op != SUM:
        return False
    above = closure(node.args, lambda term: () if term.op in LOGARITHMS else _vectors(term))
    logs = [term for term in above if term.op in LOGARITHMS and term.level % 2]
    return bool(logs) and not any(term.is_kernel for term in above)


def is_weighted_sum(node: Node) -> bool:
    """A sum like an M step's: of the points themselves, weighted by something made of densities."""
    if node.op != SUM or not node.args[0].level:
        return False
    outside = closure(node.args, lambda term: () if term.is_kernel else _vectors(term))
    if any(term.level % 2 and term.op in CHOICES | LOGARITHMS for term in outside):
        return False
    return multiplies_points(outside, lambda part: part.level % 2 == 1)


def multiplies_points(terms: set[Node], is_share: Callable[[Node], bool]) -> bool:
    products = [_vectors(term) for term in terms if term.op in ("*", "SUMPRODUCT")]
    factors = [part for parts in products if any(map(is_share, parts)) for part in parts]
    carried = closure((part for part in factors if not is_share(part)), _carriers)
    return any(term.op in (COLUMN, INPUT) for term in carried)


def _carriers(node: Node) -> list[Node]:
    """The vectors whose values, and not just whose presence, a node passes on."""
    if node.op in CHOICES or node.op.startswith(("IS", "COUNT")):
        return []
    return [argument for argument in node.args[node.op == "IF" :] if argument.vector]


def _vectors(node: Node) -> list[Node]:
    return [argument for argument in node.args if argument.vector]


def first_steps(lifted: Decompiled) -> list[list[Node]]:
    """The sums of level 2, grouped by the densities and means that they share."""
    groups: list[tuple[set[Node], list[Node]]] = []
    for total in sorted(node for node in lifted.program.levels[2] if node.op == SUM):
        vectors = own_step([total])
        marks = {node for node in vectors if node.is_kernel}
        marks |= {pair[1].core for node in vectors if (pair := node.centring())}
        joined = [group for group in groups if not marks.isdisjoint(group[0])]
        groups = [group for group in groups if marks.isdisjoint(group[0])]
        sums = sorted([total, *(node for _, members in joined for node in members)])
        groups.append((marks.union(*(others for others, _ in joined)), sums))
    return sorted(sums for _, sums in groups)


@dataclass
class Variable:
    """What the sheet fits, the typed column that it comes from, and the way back to that column."""

    node: Node
    column: int
    to_raw: Callable[[Array], Array]
    positive: bool = False
    exact: bool = True


class _Survey(World):
    """The sheet's own numbers, on points near its own that have no ties."""

    def __init__(self, actual: World, columns: list[Array]) -> None:
        super().__init__(actual.cells, columns)
        self.actual = actual

    def _given(self, node: Node) -> Array | None:
        return super()._given(node) if node.vector else self.actual.value(node)


class Fit:
    """One run of EM. `foreign` nodes belong to other runs on the same table."""

    def __init__(self, lifted: Decompiled, seeds: list[Node], others: list[Node]) -> None:
        self.lifted, self.seeds = lifted, seeds
        self.cells, self.program, self.actual = lifted.cells, lifted.program, lifted.actual
        self.first = own_step(seeds)
        self.members = descendants(node for node in self.first if node.level)
        self.foreign = descendants(n for n in own_step(others) if n.level) - self.members
        self._raw = [self.actual.floats(column) for column in lifted.columns]
        self.variables = self._variables()
        self.counts: int | None = None

    def at(self, level: int) -> list[Node]:
        return sorted(self.program.levels.get(level, set()) - self.foreign)

    @property
    def count_options(self) -> list[int | None]:
        """Columns that may say how often each row occurs."""
        used = {node.data for node in ancestors(self.seeds) if node.op == COLUMN}
        spare = sorted(used - {variable.column for variable in self.variables})
        return [*(column for column in spare if np.nanmin(self._raw[column]) >= 0), None][:3]

    def _variables(self) -> list[Variable]:
        centres: dict[Node, set[Node]] = defaultdict(set)
        later = [node for level in (4, 6) for node in self.at(level) if node.op == SUM]
        for node in own_step(self.seeds + [node for node in later if node in self.members]):
            if pair := node.centring():
                centres[pair[0].core].add(pair[1].core)
        uses = Counter({node: len(means) for node, means in centres.items()})
        if not uses:
            kernels = [node for node in self.first if node.is_kernel]
            inputs = sorted(node for node in own_step(kernels) if not node.level)
            shifted = [node for node in inputs if node.op == COLUMN]
            uses = Counter(dict.fromkeys(shifted, 1))
        variables: dict[int, Variable] = {}
        ranked = sorted(uses, key=lambda node: (-uses[node], -node.id))
        found = [self._variable(node) for node in ranked if 2 * uses[node] > uses[ranked[0]]]
        for variable in sorted(filter(None, found), key=lambda variable: not variable.exact):
            variables.setdefault(variable.column, variable)
        return [variables[column] for column in sorted(variables)]

    def _variable(self, node: Node) -> Variable | None:
        x = np.broadcast_to(self.actual.floats(node), self.actual.size)
        columns = sorted(source.data for source in ancestors([node]) if source.op == COLUMN)
        usable = np.isfinite(x) & np.isfinite([self._raw[column] for column in columns]).all(axis=0)
        positive = usable & np.all([self._raw[column] > 0 for column in columns], axis=0)
        for logged, rows in ((False, usable), (False, positive), (True, positive)):
            for column in columns:
                raw = np.log(self._raw[column][rows]) if logged else self._raw[column][rows]
                if rows.sum() < 2 or not np.ptp(x[rows]):
                    continue
                line = np.polynomial.Polynomial.fit(x[rows], raw, 1)
                if np.abs(line(x[rows]) - raw).max() <= 1e-7 * np.ptp(raw):
                    back = (lambda values, line=line: np.exp(line(values))) if logged else line
                    return Variable(node, column, back, logged)
        if len(columns) != 1 or usable.sum() < 2 or not np.ptp(x[usable]):
            return None
        xs, raws = np.sort(x[usable]), self._raw[columns[0]][usable][np.argsort(x[usable])]
        return Variable(node, columns[0], lambda values: np.interp(values, xs, raws), exact=False)

    @property
    def _row_counts(self) -> Array:
        """How often each of the sheet's rows occurs: 0 for those that the fit should skip."""
        counts = np.ones(self.actual.size) if self.counts is None else self._raw[self.counts]
        for variable in self.variables:
            raw = self._raw[variable.column]
            counts = np.where(raw > 0 if variable.positive else np.isfinite(raw), counts, 0)
        return np.nan_to_num(counts)

    @property
    def kept(self) -> Array:
        return np.flatnonzero(self._row_counts > 0)

    def values(self, world: World, rows: Array | slice) -> Array:
        columns = [np.broadcast_to(world.floats(v.node), world.size)[rows] for v in self.variables]
        return np.column_stack(columns)

    @property
    def points(self) -> Points:
        kept = self.kept
        return Points(self.values(self.actual, kept), self._row_counts[kept], np.ones(len(kept)))

    def _columns(self, x: Array, skipped: Array) -> tuple[list[Array], Array]:
        """A table with these values, then some rows to skip. Its other columns are the sheet's."""
        rows = np.r_[np.random.default_rng(0).choice(self.kept, len(x)), skipped]
        columns = [np.array(column.ravel()[rows]).view(np.int64) for column in self.actual.columns]
        for variable, values in zip(self.variables, x.T, strict=True):
            columns[variable.column][: len(x)] = np.asarray(variable.to_raw(values)).view(np.int64)
        return columns, self._row_counts[rows]

    @cached_property
    def survey(self) -> World:
        x = self.points.x
        random = np.random.default_rng(0)
        size = 60 + 10 * x.shape[1] ** 2
        near = random.choice(x, size) + 0.1 * x.std(axis=0) * random.uniform(
            -1, 1, (size, x.shape[1])
        )
        return _Survey(self.actual, self._columns(near, np.zeros(0, int))[0])

    def probe(self, theta: Theta) -> tuple[Probe, Callable[[int], Points]]:
        """A world whose points surround each starting cluster, so that none can collapse."""
        k, d = theta.means.shape
        random = np.random.default_rng(1)
        each = 41 if d == 1 else 40 * d
        if d == 1:
            draws = np.array([[[NormalDist().inv_cdf((i + 0.5) / each)] for i in range(each)]] * k)
            draws += random.uniform(-0.02, 0.02, draws.shape)
        else:
            draws = random.standard_normal((k, each, d))
        x = (theta.means[:, None] + 1.3 * draws @ np.linalg.cholesky(theta.covariances).mT).reshape(
            -1, d
        )
        skipped = np.flatnonzero(self._row_counts <= 0)
        shown = np.unique(np.r_[skipped[:3], skipped[-1:]]).astype(int)
        columns, counts = self._columns(x, shown)
        base = np.repeat(1 + 0.3 * np.arange(k) / k, each)
        base *= self._row_counts.sum() / (base @ counts[: len(x)])
        base = np.r_[base, np.full(len(shown), len(skipped) / max(len(shown), 1))]

        @cache
        def times(level: int) -> Array:
            if level < 2:
                return base
            noise = np.random.default_rng(level // 2).uniform(-0.5, 0.5, len(base))
            noise -= steady() @ (steady().T @ noise)
            return base * (1 + noise * 0.6 / np.abs(noise).max())

        @cache
        def steady() -> Array:
            """Sums of the data alone must be the same at every step."""
            sums = [n for n in sorted(ancestors(self._early_sums)) if n.op == SUM and not n.level]
            terms = [
                np.broadcast_to(world.floats(node.args[0]), world.size)
                for node in sums[: 20 * (k > 1)]
            ]
            basis = np.nan_to_num(np.array([counts, *terms])) * base
            basis /= np.maximum(np.abs(basis).max(axis=1, keepdims=True), 1e-300)
            vectors, strengths, _ = np.linalg.svd(basis.T, full_matrices=False)
            return vectors[:, strengths > 1e-12 * strengths[0]]

        world = Probe(self.actual, columns, times)
        values, size = self.values(world, slice(len(x))), len(x)
        return world, lambda level: Points(values, counts[:size], times(level)[:size])

    @property
    def _early_sums(self) -> list[Node]:
        return [node for level in (2, 4) for node in self.at(level) if node in self.members]
