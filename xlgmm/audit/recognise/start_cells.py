"""The cells that hold a start."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.places import Move, Place
from xlgmm.audit.recognise.numbers import Numbers
from xlgmm.audit.recognise.roles import SPREADS, WEIGHTS, Quantity, Role, parameters_of
from xlgmm.audit.recognise.runs import Run
from xlgmm.audit.recognise.textbook import Theta
from xlgmm.audit.tolerances import TYPED

StartCells = dict[Role, list[Place]]
_NEAR = 4  # rows or columns from a mean to its weight
_POWERS = {Quantity.VARIANCE: 1, Quantity.SD: 2, Quantity.PRECISION: -1}


def start_cells(run: Run, world: World, theta: Theta) -> StartCells:
    """Each role's cells, those that are read directly last."""
    depth, owner = run.graph.depth, run.graph.cells.owner
    inputs = sorted(run.inputs, key=lambda place: 0 if (at := owner(place)) is None else depth[at])
    roles = dict(parameters_of(theta, 0))
    found = Numbers([world.numbers(inputs)], 1e-7).indexes(list(roles.values()), 1e-12)
    return {
        role: [inputs[at] for at in own] for role, own in zip(roles, found, strict=True) if len(own)
    }


def with_values(theta: Theta, values: dict[Role, float]) -> Theta:
    """Those parameters, with some given anew in any of their forms."""
    weights, means, sds = theta.weights.copy(), theta.means.copy(), theta.sds
    correlations = theta.covariances / sds[:, :, None] / sds[:, None]
    weighted = set()
    for (quantity, _, j, part), value in sorted(values.items(), key=lambda item: len(item[0].part)):
        if quantity in WEIGHTS:
            weights[j] = value / (100 if quantity is Quantity.PERCENT else 1)
            weighted.add(j)
        elif quantity is Quantity.MEAN:
            means[j, part[0]] = value
        elif quantity in SPREADS:
            sds[j, part[0]] = np.float64(value) ** (_POWERS[quantity] / 2)
        else:
            units = sds[j, part[0]] * sds[j, part[1]] if quantity is Quantity.COVARIANCE else 1
            correlations[j, part[0], part[1]] = correlations[j, part[1], part[0]] = value / units
    if len(rest := [j for j in range(len(weights)) if j not in weighted]) == 1 and weighted:
        weights[rest[0]] += 1 - weights.sum()
    return Theta(weights, means, correlations * sds[:, :, None] * sds[:, None])


def as_laid_out(run: Run, world: World, cells: StartCells, k: int) -> dict[Role, Place]:
    """Where each cluster's weight and spread stand, if they lie beside its mean as a table's do."""
    means = [cells.get(Role(Quantity.MEAN, 0, j, (0,)), [None])[0] for j in range(k)]
    known = [place for place in means if place]
    if len(set(known)) < max(k, 2) or any(role.part[:1] == (1,) for role in cells):
        return {}
    found: dict[Role, Place] = {}
    book = run.graph.cells
    for quantity in (Quantity.WEIGHT, Quantity.SD, Quantity.VARIANCE):
        used = {own[0] for role, own in cells.items() if role.quantity is quantity}
        moves = [book.move(mean, place) for place in sorted(used) for mean in known]
        if quantity is Quantity.WEIGHT and not any(role.quantity in WEIGHTS for role in cells):
            moves = [Move(0, *way) for n in range(-_NEAR, _NEAR + 1) for way in ((n, 0), (0, n))]
        for places in _beside(run, known, moves):
            values, taken = (
                world.numbers(places),
                {own[0] for r, own in cells.items() if r.quantity is not quantity},
            )
            is_sound = values.min() > 0 and values.max() < 10 * values.min()
            if quantity is Quantity.WEIGHT:
                is_sound = (
                    values.min() > 0 and abs(run.graph.ideal.numbers(places).sum() - 1) < TYPED
                )
            if (
                quantity is not Quantity.WEIGHT
            ):  # a cell that the start is made from is no spare one
                is_sound &= (set(places) - used).isdisjoint(run.inputs)
            if is_sound and used <= set(places) and taken.isdisjoint(places):
                part = () if quantity is Quantity.WEIGHT else (0,)
                found |= {Role(quantity, 0, j, part): place for j, place in enumerate(places)}
                break
    return found


def _beside(run: Run, means: list[Place], moves: list[Move]) -> Iterator[list[Place]]:
    cells = run.graph.cells
    for move in moves:
        places = [place for mean in means if (place := cells.moved(mean, move))]
        if len(places) == len(means) and run.fed.isdisjoint(run.graph.owners(places)):
            yield places
