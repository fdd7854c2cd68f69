"""A *reading* of a run says what its data, its start and its variant of EM are. The best is that
under which the most cells hold what EM gives."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.recognise.curves import Opening
from xlgmm.audit.recognise.data import Table
from xlgmm.audit.recognise.numbers import Numbers
from xlgmm.audit.recognise.roles import (
    OBJECTIVES,
    SPREADS,
    WEIGHTS,
    Quantity,
    Role,
    figures_of,
    lines_of,
    parameters_of,
)
from xlgmm.audit.recognise.runs import Run
from xlgmm.audit.recognise.shares import first_shares
from xlgmm.audit.recognise.textbook import Course, Theta, Variant
from xlgmm.sheet.arrays import Array

_STEPS_COMPARED = 3
_LONG = 50  # a piece with so many cells in a row is a line of points, unless it is a sum


@dataclass(frozen=True, eq=False)
class Reading:
    """`score` counts the parameters and objectives that are found, and then all else that is."""

    table: Table
    course: Course
    scale: float
    score: tuple[int, float]

    @property
    def has_curves(self) -> bool:
        return isinstance(self.course.start, Theta)


def figure_pieces(run: Run) -> list[int]:
    """Those that may hold single numbers. Leaving out the rest makes a chance match rare."""
    graph, long = run.graph, max(_LONG, run.flow.many)
    return [
        n
        for n in graph.in_order(run.fed)
        if n in run.flow.sums or max(graph.pieces[n].area.shape) < long
    ]


class Reader:
    def __init__(self, run: Run, world: World) -> None:
        self.run, self.world, self.opening = run, world, Opening(run, world)
        self._values = [world.of(run.graph.pieces[number]) for number in figure_pieces(run)]
        self._by_tolerance: dict[float, Numbers] = {}

    def _figures(self, tolerance: float) -> Numbers:
        if tolerance not in self._by_tolerance:
            self._by_tolerance[tolerance] = Numbers(self._values, tolerance)
        return self._by_tolerance[tolerance]

    def readings(self, table: Table) -> list[Reading]:
        """From the opening's curves, and then from its shares if that reading does better."""
        points = table.points(self.world)
        if (
            not np.isfinite(points.x).all()
            or not points.spread.all()
            or not points.counts.min() >= 0 < points.total
        ):
            return []
        found = []
        if start := self.opening.start(points):
            found.append(self._from_curves(table, start))
        shares = first_shares(self.run, self.world, table, points, self._figures(1e-9))
        if shares is not None:
            other = self.reading(table, shares)
            best = found[0].score[0] if found else 0
            # Weights that change after the first step are not fixed ones.
            if other.score[0] > best and not (best and other.course.variant.fixed_weights):
                found.append(other)
        return found

    def _from_curves(self, table: Table, start: Theta) -> Reading:
        """Solver may fit the curves' heights. In EM, a weight times a width is a slip."""
        reading, weights, widths = self.reading(table, start), start.weights, start.sds.prod(axis=1)
        typed = Numbers([self.world.numbers(self.run.inputs)])
        is_typed = typed.has(weights).all() and not np.allclose(weights, widths)
        if is_typed or math.isclose(weights.sum(), 1):
            return reading
        is_known = typed.has(weights)
        if np.count_nonzero(~is_known) == 1 and (rest := 1 - weights[is_known].sum()) > 0:
            meant = np.where(is_known, weights, rest)
            if typed.has(rest):
                return self.reading(table, start._replace(weights=meant))
        if not self._free(reading.course, 1):
            return reading
        meant = weights / widths
        return self.reading(table, start._replace(weights=meant / meant.sum()))

    def reading(self, table: Table, start: Theta | Array) -> Reading:
        points = table.points(self.world)
        scale = (
            self.opening.scale(points, start) if table.counts and isinstance(start, Theta) else 1.0
        )
        plain = Course(points, start, Variant())
        courses = [plain, *(Course(points, start, variant) for variant in self._variants(plain))]
        found = [self._found(course, scale) for course in courses]
        counts = [
            len({r.parameter or r[:2] for r in own if r.parameter or r.quantity in OBJECTIVES})
            for own in found
        ]
        best = int(np.argmax(counts))
        evidence = float(len(found[best]))
        if isinstance(start, Theta):
            lines = lines_of(plain, 1, scale)
            evidence += sum(
                self.opening.numbers.share_of(np.abs(line[:20])) > 0.5 for _, line in lines
            )
        return Reading(table, courses[best], scale, (counts[best], evidence))

    def _found(self, course: Course, scale: float) -> set[Role]:
        """Nothing, if the sheet works out a new value for what the variant keeps fixed."""
        course.reaches(_STEPS_COMPARED)
        figures, found = self._figures(course.tolerance), set[Role]()
        for step in (step for step in course.thetas if step <= _STEPS_COMPARED):
            own = figures_of(course, step, scale)
            held = (
                r
                for r, is_held in zip(own, figures.has(list(own.values())), strict=True)
                if is_held
            )
            found |= {
                r
                for r in held
                if (step or r.quantity in OBJECTIVES)
                and not is_fixed(r, course.variant)
                and not math.isclose(own[r], 1 / course.k)  # any symmetry gives that
            }
            if step and any(is_fixed(role, course.variant) for role in self._free(course, step)):
                return set()
        return found

    def _free(self, course: Course, step: int) -> list[Role]:
        own = dict(parameters_of(course.m_steps[step].free, step)) if course.reaches(step) else {}
        is_held = self._figures(course.tolerance).has(list(own.values()))
        return [role for role, held in zip(own, is_held, strict=True) if held]

    def _variants(self, plain: Course) -> Iterator[Variant]:
        """Whatever the first step does not update may be fixed."""
        if not plain.reaches(1):
            return
        held, clusters = self._free(plain, 1), range(plain.k)

        def absent(quantities: frozenset[Quantity]) -> list[tuple[int, ...]]:
            lacking = tuple(
                j
                for j in clusters
                if not any(r.quantity in quantities and r.cluster == j for r in held)
            )
            return [(), lacking] if lacking and isinstance(plain.start, Theta) else [()]

        weights = [False] if any(role.quantity in WEIGHTS for role in held) else [False, True]
        shapes = ("full", "tied", "diag", "spherical")[: 2 if plain.points.x.shape[1] == 1 else 4]
        for choice in product(shapes, weights, absent(frozenset({Quantity.MEAN})), absent(SPREADS)):
            variant = Variant(*choice)
            is_still = variant.fixed_weights and len(variant.fixed_means) == plain.k
            if (
                variant != Variant()
                and not is_still
                and (variant.shape == "full" or not variant.fixed_spreads)
            ):
                yield variant


def is_fixed(role: Role, variant: Variant) -> bool:
    if role.quantity in WEIGHTS:
        return variant.fixed_weights
    if role.quantity is Quantity.MEAN:
        return role.cluster in variant.fixed_means
    return bool(role.parameter) and role.cluster in variant.fixed_spreads
