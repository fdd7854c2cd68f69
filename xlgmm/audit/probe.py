"""Stage 3: put other data and another start into the sheet, and calculate it again.

Today's numbers can hide a slip: equal weights may be swapped, and a run that has converged may
skip a step. A probe's numbers are all different, and EM is slow to settle on them.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.data import Column
from xlgmm.audit.recognise.reading import Reader, Reading
from xlgmm.audit.recognise.roles import SPREADS, WEIGHTS, Quantity
from xlgmm.audit.recognise.runs import Run
from xlgmm.audit.recognise.start_cells import as_laid_out, start_cells
from xlgmm.audit.recognise.textbook import Course, Theta
from xlgmm.sheet.arrays import Array

_BLENDS = (0.5, 0.7, 0.35, 0.9, 0.6, 0.2, 0.8, 0.45, 1.0, 0.1, 0.3, 0.02)
"""How far the data are drawn towards a single bell, which EM is slow to split."""
_MOST_STEPS, _FORMULAS_A_STEP = 250, 2
_UNDERFLOW = -500.0  # the logarithm of a density that Excel may soon take for 0
_NUDGE, _WIDE = 0.08, 0.6
_POWERS = {Quantity.SD: 1, Quantity.VARIANCE: 2, Quantity.COVARIANCE: 2, Quantity.PRECISION: -2}


def probe(run: Run, own: Reading, nudges: bool) -> tuple[Reader, list[Reading]]:
    """The probe's world, and how it reads."""
    start, ideal = own.course.start, run.graph.ideal
    widening = _widening(own) if nudges and isinstance(start, Theta) else 1.0
    data = {} if own.table.bin or _is_bypassed(run, own) else _other_data(run, own, widening)
    if own.table.counts:  # formulas may have counted them from the values that the probe moves
        data |= dict(zip(own.table.counts.places, own.course.points.counts.tolist(), strict=True))
    typed = _other_start(run, ideal, start, widening) if nudges and isinstance(start, Theta) else {}
    for _ in range(2):
        reader = Reader(run, _world(run, data | typed))
        readings = reader.readings(own.table)
        if not typed:
            break
        found = readings[0].course.start if readings else None
        cells = start_cells(run, reader.world, found) if isinstance(found, Theta) else {}
        # A cell may only happen to equal a starting value, as a count of clusters does.
        used = {place for places in cells.values() for place in places}
        if not (unused := {ideal.number(place) for place in typed if place not in used}):
            break
        typed = {place: v for place, v in typed.items() if ideal.number(place) not in unused}
    if typed and isinstance(found, Theta) and not any(role.quantity in WEIGHTS for role in cells):
        beside = as_laid_out(run, reader.world, cells, len(found.weights))
        unread = [place for role, place in beside.items() if role.quantity in WEIGHTS]
        if unread and not run.graph.readers_of(unread):
            reader.world = reader.world.holding(_reweighted(ideal, unread))
    return reader, readings


def _is_bypassed(run: Run, own: Reading) -> bool:
    """Whether the fit also reads what the data are made from, which a probe leaves alone."""
    graph, table = run.graph, own.table
    lines = [line for column in (*table.columns, table.counts) if column for line in column.lines]
    makers = graph.upstream(graph.owners(place for line in lines for place in line.places))
    first = graph.owners(table.columns[0].line.places)
    sources = (
        read
        for number in first
        for read in graph.reads[number]
        if read[1].size == graph.pieces[number].area.size
    )
    fit = graph.upstream(run.flow.sums & run.fed) & (graph.fed | run.feeders)
    return not fit.isdisjoint(graph.readers(sources) - makers)


def _widening(own: Reading) -> float:
    """Narrow curves give shares of 0 and 1, and a slip in a point whose share is 0 cannot show."""
    course = own.course
    return max(1.0, float(np.min(_WIDE * course.points.spread / course.thetas[0].sds)))


def _world(run: Run, typed: dict[Place, float]) -> World:
    graph = run.graph
    readers = run.flow.pointwise | graph.readers_of(
        place for place in typed if place not in run.flow.data
    )
    return graph.ideal.holding(typed).calculate(graph.to_calculate(graph.downstream(readers)))


def _other_data(run: Run, own: Reading, widening: float) -> dict[Place, float]:
    """Each value moves, but keeps its rank. So copies of the data still agree, and sorted data
    stay sorted."""
    graph, table, best = run.graph, own.table, (-1, list[tuple[Array, Array]]())
    steps = min(_MOST_STEPS, max(graph.depth[n] for n in run.fed) // _FORMULAS_A_STEP + 1)
    if any("LAMBDA" in graph.functions(number) for number in run.opening):
        steps = _MOST_STEPS // 4
    random, start = np.random.default_rng(0), own.course.start
    if isinstance(start, Theta):
        start = start._replace(covariances=start.covariances * widening**2)
    for blend in _BLENDS[: 3 if table.n > 1000 else None]:
        maps = [
            _mapping(c, blend, table.transform is not np.positive, random) for c in table.columns
        ]
        cells = (graph.ideal.numbers(column.places) for column in table.columns)
        x = np.column_stack(
            [np.interp(np.nan_to_num(v), *m) for v, m in zip(cells, maps, strict=True)]
        )
        points = replace(own.course.points, x=table.transform(x))
        lasting = _telling_steps(Course(points, start, own.course.variant), steps)
        if lasting > best[0]:
            best = lasting, maps
        if lasting >= steps:
            break
    return {
        place: new
        for column, (old, others) in zip(table.columns, best[1], strict=True)
        for place, new in _cut(run, column, dict(zip(old.tolist(), others.tolist(), strict=True)))
    }


def _mapping(
    column: Column, blend: float, is_log: bool, random: np.random.Generator
) -> tuple[Array, Array]:
    old = np.unique(column.sorted)
    u = np.log(old) if is_log else old
    low, high = np.quantile(u, [0.15, 0.85])
    low, high = max(u[0], low - (high - low) / 2), min(u[-1], high + (high - low) / 2)
    bell = np.sort(random.normal(size=len(u) + 2))
    bell = low + (high - low) * (bell[1:-1] - bell[0]) / np.ptp(bell)
    new = (1 - blend) * u.clip(low, high) + blend * bell
    return old, np.exp(new) if is_log else new


def _telling_steps(course: Course, most: int) -> int:
    """How many steps go by before the run collapses, underflows or settles."""
    for step in range(1, most + 1):
        first = course.e_steps.get(step)
        if (first and first.log_totals.min() < _UNDERFLOW) or not course.reaches(step):
            return (step - 1) // 2  # settling only blunts a probe, but this spoils it
        if course.has_settled_by(step):
            return step
    return most


def _cut(run: Run, column: Column, mapping: dict[float, float]) -> Iterator[tuple[Place, float]]:
    """Copies that formulas make are left to those formulas, which may be wrong."""
    graph, owner = run.graph, run.graph.cells.owner
    typed = [line for line in column.copies if owner(line.places[len(line.places) // 2]) is None]
    following = graph.downstream(graph.readers(Column(column.line, typed).ranges))
    for line in column.lines:
        for place, value in zip(line.places, line.values.tolist(), strict=True):
            if value in mapping and (line is column.line or owner(place) not in following):
                yield place, mapping[value]


def _other_start(run: Run, world: World, theta: Theta, widening: float) -> dict[Place, float]:
    graph, random, typed = run.graph, np.random.default_rng(1), dict[Place, float]()
    cells = start_cells(run, world, theta)
    places = {place for own in cells.values() for place in own}
    if len(theta.weights) == 1:  # two clusters that start alike look like one
        places |= {place for place in run.inputs if 0 < world.number(place) < 1}
    following = graph.downstream(graph.readers_of(places))
    # Cells that are filled together may follow from each other, and are one piece or several.
    roots = {place for place in places if graph.cells.owner(place) not in following}
    weights = {p for role, own in cells.items() if role.quantity in WEIGHTS for p in own} & roots
    means = {p for role, own in cells.items() if role.quantity is Quantity.MEAN for p in own}
    for role, own in cells.items():
        for place in (place for place in own if place in roots):
            value, change = (
                world.number(place),
                _NUDGE * random.uniform(0.3, 1) * random.choice([-1, 1]),
            )
            if role.quantity is Quantity.MEAN and not value:
                typed[place] = change * theta.sds[role.cluster, role.part[0]].item()
            elif role.quantity is Quantity.MEAN and place not in typed:
                typed[place] = value + change * min(
                    abs(value), theta.sds[role.cluster, role.part[0]].item()
                )
            elif role.quantity is not Quantity.MEAN:
                power = (
                    1 if value == 1 and role.quantity in SPREADS else _POWERS.get(role.quantity, 0)
                )
                # A cell is known by its value, so it may be a mean that equals a spread.
                typed[place] = value * (1 + change) * widening ** (power * (place not in means))
    others = roots - set(typed)
    return typed | _reweighted(world, sorted(weights | others))


def _reweighted(world: World, places: list[Place]) -> dict[Place, float]:
    """Weights that add up to a whole still do."""
    old = world.numbers(places)
    new = old * (1 - _NUDGE * (np.arange(len(old)) * 0.618 + 0.3) % _NUDGE * 2)
    if np.isclose(old.sum(), [1, 100], 0.011).any():
        new *= round(old.sum()) / new.sum()
    return dict(zip(places, new.tolist(), strict=True))
