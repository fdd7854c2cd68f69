"""A *trace* is all that was recognised in one run. Rules read it, and change nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import compress

import numpy as np

from xlgmm.audit.calculate.ancestry import ancestry
from xlgmm.audit.calculate.graph import COMPARISONS
from xlgmm.audit.calculate.world import World
from xlgmm.audit.changes import Change
from xlgmm.audit.places import Move, Place
from xlgmm.audit.recognise.new_values import new_values
from xlgmm.audit.recognise.numbers import Numbers, is_telling
from xlgmm.audit.recognise.reading import Reading, figure_pieces, is_fixed
from xlgmm.audit.recognise.roles import (
    OBJECTIVES,
    Quantity,
    Role,
    expectation_lines,
    figures_of,
    lines_of,
)
from xlgmm.audit.recognise.runs import Run
from xlgmm.audit.recognise.start_cells import StartCells, as_laid_out, start_cells
from xlgmm.audit.recognise.textbook import Expectation, Points, Theta
from xlgmm.audit.today import Today
from xlgmm.audit.tolerances import NOTHING
from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.model import Value

_STEPS_AHEAD, _STEPS_IN_A_FORMULA = 2, 300
_CHOICES = frozenset({"IF", "IFS", "CHOOSE", "SWITCH", "INDEX", "MAX", "MIN", "LARGE", "SMALL"})


class Trace:
    """`world` is the probe, and `course` what EM gives there. `holders` are the cells that hold
    each role, the one that works it out first. A cell that holds the right number in a probe
    proves all that it is made from."""

    def __init__(
        self, run: Run, world: World, reading: Reading, today: Reading, curves: Reading | None
    ) -> None:
        """`today` reads today's data. `curves` is the start that the opening's curves give."""
        self.run, self.graph, self.cells, self.world = run, run.graph, run.graph.cells, world
        self.reading, self.course, self.table = reading, reading.course, reading.table
        self._today, self.curves = today, curves
        self.k = self.course.k
        self.figures = cache(self._figures)
        self.is_labelling = cache(self._is_labelling)
        self.lines = cache(self._lines)
        self.is_explained = cache(self._is_explained)
        self._vocabulary = cache(self._vocabulary_of)
        self.holders = self._holders()
        self.held = {role.parameter for role in self.holders if role.parameter}
        moving = [role for role in self.holders if role.parameter and self.moves(role)]
        self.last_step = max((role.step for role in moving), default=0)
        if self.holders and self.last_step <= 1:  # Solver, or pasting back, makes the start the fit
            self.run = run.with_readers_of(place for own in self.start.values() for place in own)

    def under(self, reading: Reading) -> "Trace":
        return Trace(self.run, self.world, reading, self._today, self.curves)

    def moves(self, role: Role) -> bool:
        return role.step > 0 and not is_fixed(role, self.course.variant)

    def _figures(self, step: int) -> dict[Role, float]:
        is_reached = self.course.reaches(step) and step in self.course.thetas
        return figures_of(self.course, step, self.reading.scale) if is_reached else {}

    def numbers(self, parts: Iterable[Array]) -> Numbers:
        return Numbers(parts, self.course.tolerance)

    def slack(self, roles: Iterable[Role]) -> Array:
        """A mean is judged by the data's spread, however near to 0 or far from it it lies."""
        spread, tolerance = self.course.points.spread, self.course.tolerance
        return np.array(
            [
                tolerance * (spread[role.part[0]] - abs(self.figures(role.step).get(role, 0)))
                if role.quantity is Quantity.MEAN
                else 0
                for role in roles
            ]
        )

    def _holders(self) -> dict[Role, list[Place]]:
        graph, numbers = self.graph, figure_pieces(self.run)
        parts = [self.world.of(graph.pieces[number]) for number in numbers]
        values, starts = self.numbers(parts), np.cumsum([0, *(part.size for part in parts)])

        def place(at: int) -> Place:
            index = int(np.searchsorted(starts, at, "right")) - 1
            corner, (down, across) = (
                self.cells.corner(numbers[index]),
                divmod(at - int(starts[index]), parts[index].shape[1]),
            )
            return Place(corner.sheet, corner.row + down, corner.column + across)

        has_loops = any("LAMBDA" in graph.functions(number) for number in self.run.fed)
        found, step, last = dict[Role, list[Place]](), 0, 0
        ahead = _STEPS_IN_A_FORMULA if has_loops else _STEPS_AHEAD
        # A weight that dies away can go on matching some cell long after the sheet's steps end.
        while step <= min(last, max(graph.depth)) + ahead and self.course.reaches(step):
            own = self.figures(step)
            for role, hits in zip(
                own, values.indexes(list(own.values()), self.slack(own)), strict=True
            ):
                if len(hits) and (self.moves(role) or role.quantity in OBJECTIVES):
                    found[role] = list(map(place, hits[:400].tolist()))
                    last = step if role.parameter else last
            if step and self.course.has_settled_by(step):
                break
            step += 1
        return found

    def holds(self, place: Place, role: Role, world: World | None = None) -> bool:
        right, value = (
            self.figures(role.step).get(role, np.nan),
            (world or self.world).number(place),
        )
        return bool(
            abs(value - right) <= self.course.tolerance * abs(right) + self.slack([role])[0]
        )

    def share_held(self, roles: dict[Place, Role], world: World) -> float:
        return float(np.mean([self.holds(place, role, world) for place, role in roles.items()]))

    def firsts(self, steps: Iterable[int]) -> set[int]:
        """The pieces that work out those steps' parameters."""
        wanted = set(steps)
        return self.graph.owners(
            own[0] for role, own in self.holders.items() if role.parameter and role.step in wanted
        )

    @cached_property
    def in_steps(self) -> set[int]:
        """The pieces that some step's parameters are made from."""
        return self.graph.upstream(self.firsts(range(self.last_step + 1)))

    @cached_property
    def start(self) -> StartCells:
        start = self.curves and self.curves.course.start
        cells = start_cells(self.run, self.world, start) if isinstance(start, Theta) else {}
        # A faulty opening may show more curves than there are clusters.
        return {role: own for role, own in cells.items() if (role.cluster or 0) < self.k}

    @cached_property
    def parameter_cells(self) -> dict[Place, Role]:
        both = (*self.start.items(), *self.holders.items())
        return {place: role for role, own in both if role.parameter for place in own}

    @cached_property
    def has_broken_chain(self) -> bool:
        """Whether further steps follow those that are held."""
        return self.goes_on(self.unexplained & self.run.flow.bells)

    @cached_property
    def laid_out(self) -> dict[Role, Place]:
        """Where the start's table has its weights and spreads, whether they are read or not."""
        return as_laid_out(self.run, self.world, self.start, self.k)

    @cached_property
    def levels(self) -> dict[int, int]:
        """For each piece, the last step whose parameters it depends on."""
        found: dict[int, int] = {}
        for role, own in self.holders.items():
            if role.parameter and (number := self.cells.owner(own[0])) is not None:
                found[number] = max(found.get(number, 0), role.step)
        for number in sorted(self.run.fed):
            found[number] = max(found.get(n, 0) for n in (number, *self.graph.needs[number]))
        return found

    @cached_property
    def proven(self) -> set[int]:
        """A piece that only picks a number out proves nothing about those that it passes over."""
        graph, seeds = self.graph, set[Place]()
        for role, own in self.holders.items():
            if role.parameter or role.quantity in OBJECTIVES:
                seeds.update(
                    own[:1], (p for p in own if not any(map(self.picks, graph.owners([p]))))
                )
        # In the last step, one formula may serve all the clusters and be right for only some.
        found = ancestry(
            graph, seeds, lambda n: self.levels.get(n, -2) >= self.last_step - 1, cache(self._used)
        )
        arrays_of_figures = {n for n in graph.owners(seeds) if graph.pieces[n].filled.block.array}
        return {
            number
            for number, mask in found.items()
            if (mask is None and number not in arrays_of_figures)
            or (mask is not None and mask[self.responds(number)].all())
            or self.is_explained(number)
        }

    def _used(self, number: int) -> set[int]:
        """A sum with criteria reads cells that it leaves out, and so vouches for none that are
        unknown."""
        needs, fed = self.graph.needs[number], self.run.fed
        names = self.graph.functions(number)
        is_selective = any(name.endswith(("IF", "IFS")) or name in COMPARISONS for name in names)
        if not (is_selective and number in self.run.flow.sums):
            return needs
        return {n for n in needs if n not in fed or self.is_explained(n)}

    def picks(self, number: int) -> bool:
        names = self.graph.functions(number)
        is_steered = bool(self.graph.pieces[number].filled.steering)
        return (
            is_steered or not _CHOICES.isdisjoint(names) or any("LOOKUP" in name for name in names)
        )

    @cached_property
    def unexplained(self) -> set[int]:
        """What depends on the fit, and neither holds a role nor leads to one."""
        rest = {n for n in self.run.fed - self.proven if not self.is_explained(n)}
        shares = [
            n for n in self.run.fed - self.proven - rest if self.has_quantity(n, Quantity.SHARE)
        ]
        return rest - self.graph.upstream(n for n in shares if not self.picks(n))

    def responds(self, number: int) -> Array:
        """For each cell of a piece, whether it is an error or a number that the probe moved."""
        piece = self.graph.pieces[number]
        bits = self.world.bits(piece)
        return arrays.is_error(bits) | (
            arrays.is_number(bits) & (bits != self.graph.ideal.bits(piece))
        )

    def responding(self, number: int) -> list[Place]:
        """Without those that belong to another fit, as in a table that compares several."""
        graph, piece = self.graph, self.graph.pieces[number]
        places = list(compress(graph.places(number), self.responds(number).flat))
        if self.run.fed.issuperset(graph.needs[number] & graph.fed):
            return places
        return [
            place
            for place in places
            if any(
                not self.run.fed.isdisjoint(
                    self.cells.owners_in(
                        str(node.sheet), piece._replace(area=self.cells.tile(place)).reach(node)
                    )
                )
                for node in piece.filled.references
            )
        ]

    def _is_explained(self, number: int) -> bool:
        values = self.world.of(self.graph.pieces[number])[self.responds(number)]
        return self.explains(values, self.levels.get(number, 0))

    def explains(self, values: Array, level: int) -> bool:
        size = np.abs(values)
        if size.size > 1 and not is_telling(size).any():
            return False
        unknown = size[~self._all_figures.has(size) & ~(size < NOTHING)]
        return not unknown.size or bool(self._vocabulary(level).has(unknown, NOTHING).all())

    @cached_property
    def _all_figures(self) -> Numbers:
        steps = range(max((role.step for role in self.holders), default=0) + 2)
        return self.numbers(np.abs(list(self.figures(step).values())) for step in steps)

    def _lines(self, step: int) -> list[tuple[Role, Array]]:
        self.course.reaches(step)
        own = list(lines_of(self.course, step, self.reading.scale))
        if self.new_values is not None and (theta := self.course.thetas.get(step - 1)):
            own += expectation_lines(Expectation(self.new_values, theta), step)
        return own

    def _vocabulary_of(self, level: int) -> Numbers:
        own = [line for step in (level, level + 1) for _, line in self.lines(step)]
        return self.numbers(np.abs(part) for part in (*own, self.course.points.x))

    def lines_with(self, quantity: Quantity, steps: Iterable[int]) -> Numbers:
        return self.numbers(
            line for step in steps for role, line in self.lines(step) if role.quantity is quantity
        )

    def has_quantity(self, number: int, quantity: Quantity, step: int | None = None) -> bool:
        values = self.world.of(self.graph.pieces[number])[self.responds(number)]
        if not is_telling(values).any() or not 0 <= values.min() <= values.max() <= 100:
            return False
        steps = [self.levels.get(number, 0) + 1 if step is None else step]
        return bool(self.lines_with(quantity, steps).has(values, NOTHING).all())

    @cached_property
    def new_values(self) -> Points | None:
        return new_values(self.run, self.world, self.table)

    def role_at(self, place: Place, world: World | None = None) -> Role | None:
        """What a cell holds. Of several, the one from the step that it belongs to."""
        value = (world or self.world).number(place)
        level = self.levels.get(self.cells.owner(place) or -1, 0)
        steps = [level, level + 1, *range(level - 1, -1, -1)]
        for step in steps if value == value else ():
            for role, right in self.figures(step).items():
                if abs(value - right) <= self.course.tolerance * abs(right) and self.holds(
                    place, role, world
                ):
                    return role
        for step in steps[1::-1] if value == value and value not in (0, 1) else ():
            for role, line in self.lines(step):
                if (np.abs(np.abs(line) - abs(value)) <= self.course.tolerance * abs(value)).any():
                    return role
        return None

    @cached_property
    def step_move(self) -> Move | None:
        """The commonest way from a parameter's cell to its cell in the next step."""
        votes = Counter(self.cells.move(one, other) for _, one, other in self.successions())
        del votes[Move(0, 0, 0)]
        return votes.most_common(1)[0][0] if votes else None

    def successions(self) -> Iterator[tuple[Role, Place, Place]]:
        for role, own in self.holders.items():
            if following := self.holders.get(role._replace(step=role.step + 1)):
                yield role, own[0], following[0]

    @cached_property
    def final_cells(self) -> dict[Role, Place]:
        """The parameters of the last step. The probe may settle before the sheet's steps end."""
        step = max(
            (r.step for r in self.holders if r.quantity is Quantity.MEAN), default=self.last_step
        )
        found = {r: own[0] for r, own in self.holders.items() if r.parameter and r.step == step}
        while (
            step
            and self.step_move
            and self.course.has_settled_by(step)
            and not self.cells.values.passes
        ):
            moved = {
                r._replace(step=step + 1): self.cells.moved(p, self.step_move)
                for r, p in found.items()
            }
            if not all(place and self.holds(place, role) for role, place in moved.items()):
                break
            found, step = {role: place for role, place in moved.items() if place}, step + 1
        return found or {role: own[0] for role, own in self.start.items()}

    @property
    def steps(self) -> int:
        return max((role.step for role in self.final_cells), default=0)

    @property
    def final_means(self) -> list[Place]:
        return [place for role, place in self.final_cells.items() if role.quantity is Quantity.MEAN]

    @cached_property
    def has_stopping_rule(self) -> bool:
        """Whether a test of single numbers decides if a step is taken."""
        graph, pointwise = self.graph, self.run.flow.pointwise - self.run.flow.sums
        tests = {
            n
            for n in self.run.fed - pointwise
            if graph.functions(n) >= {"IF"} or "ABS" in graph.functions(n)
        }
        tests = {n for n in tests if not graph.functions(n).isdisjoint({"<", ">", "<=", ">="})}
        return not graph.downstream(tests).isdisjoint(
            self.run.flow.bells | self.firsts(range(self.last_step + 1))
        )

    def goes_on(self, numbers: set[int]) -> bool:
        """Whether those pieces lead to a sum, and that to the bells and sums of a further step."""
        graph, flow = self.graph, self.run.flow
        sums = graph.downstream(numbers) & flow.sums
        bells = (
            graph.downstream(user for number in sums for user in graph.users[number]) & flow.bells
        )
        return not flow.sums.isdisjoint(graph.downstream(bells))

    def _is_labelling(self, number: int) -> bool:
        """Whether a piece sorts points into a few kinds, by words, logicals or whole numbers."""
        piece = self.graph.pieces[number]
        if max(piece.area.shape) < self.run.flow.many or COMPARISONS.isdisjoint(
            self.graph.functions(number)
        ):
            return False
        bits = self.world.bits(piece)
        return (
            not (bits.view(np.float64)[arrays.is_number(bits)] % 1).any()
            and not arrays.is_error(bits).any()
        )

    def points_of(self, number: int) -> list[Place]:
        """A line's cells, without those that are left blank for want of a value."""
        return [place for place in self.graph.places(number) if self.world.value(place) != ""]

    def value_under(self, change: Change, world: World | None = None) -> Value:
        """What its first cell would hold, in the probe unless another world is given."""
        world = world or self.world
        with world.restoring(pieces := self.graph.pieces_for(change)):
            return world.calculate(pieces).value(change.corner) if pieces else None

    @cached_property
    def today(self) -> Today:
        return Today(self.graph, self._today, self.reading, self.start)
