"""Settle where a run starts, and set up the world in which its steps are tested."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from xlgmm.audit.cells import Place
from xlgmm.audit.fits import Fit
from xlgmm.audit.layout import Move, move_between, moved
from xlgmm.audit.program import CELL, SUM, Node, ancestors
from xlgmm.audit.quantities import Points, Quantity, Step, Theta, Variant
from xlgmm.audit.start import Holders, Reader, Start, assemble
from xlgmm.audit.world import Probe, World


@dataclass
class Opening:
    """`start` is as the sheet has it; `theta` is that start, nudged, in `world`."""

    start: Start
    world: Probe
    points: Callable[[int], Points]
    theta: Theta

    def step(self, level: int, theta: Theta, variant: Variant) -> Step:
        return Step(self.points(level), theta, variant, self.start.theta)


def read_start(fit: Fit, lenient: bool = False) -> Start | None:
    world = fit.survey
    x = fit.values(world, slice(None))
    if not np.isfinite(x).all() or not np.ptp(x, axis=0).all():
        return None
    counts = np.ones(len(x)) if fit.counts is None else world.floats(fit.lifted.columns[fit.counts])
    return Reader(world, x, counts, fit.seeds, lenient).read()


def given_start(fit: Fit, places: dict[Quantity, Place]) -> Start | None:
    holders = {key: [fit.lifted.item(place)[0]] for key, place in places.items()}
    k, x = 1 + max(key.at[0] for key in holders), fit.points.x
    spreads = np.tile(np.diag(x.var(axis=0)), (k, 1, 1))
    fallback = Theta(np.full(k, 1 / k), np.tile(x.mean(axis=0), (k, 1)), spreads)
    theta = _held(holders, fit.actual, fallback)
    return Start(theta, holders, given=True) if theta.usable else None


def _held(holders: Holders, world: World, fallback: Theta) -> Theta:
    return assemble({key: world.number(nodes[0]) for key, nodes in holders.items()}, fallback)


def open_with(fit: Fit, start: Start) -> Opening | None:
    if not start.theta.usable:
        return None
    world, points = fit.probe(start.theta)
    if not np.isfinite(points(2).x).all():
        return None
    _nudge(fit, world, start)
    theta = _held(start.holders, world, start.theta)
    if not start.given:
        first = points(2)
        again = Reader(world, first.x, first.counts, fit.seeds, start.lenient).read()
        if again and again.theta.means.shape == theta.means.shape and again.theta.usable:
            theta = again.theta
            # Now that no two are equal, it shows which cell holds what.
            start = Start(_held(again.holders, fit.actual, start.theta), again.holders)
    return Opening(start, world, points, theta) if theta.usable and start.theta.usable else None


def _nudge(fit: Fit, world: Probe, start: Start) -> None:
    """Move each starting cell a little, so that equal weights or a spread of 1 hide nothing."""
    random = np.random.default_rng(2)
    k, d = start.theta.means.shape
    held = {node for nodes in start.holders.values() for node in nodes}
    nudged: dict[Node, float] = {}
    weights = []
    for key, nodes in start.holders.items():
        for node in nodes:
            if node in nudged or node.vector or not held.isdisjoint(ancestors(node.args)):
                continue
            value, change = fit.actual.number(node), random.uniform(0.02, 0.12)
            if key.kind == "mean":
                nudged[node] = value + change * start.theta.sds[key.at]
            elif key.kind == "weight":
                nudged[node] = value * (1 - change - 0.1 * (key.at[0] % 2))
                weights.append(node)
            else:
                nudged[node] = value * (1 + change) if d == 1 else value
    shared = any(
        nodes[0] in start.holders.get(Quantity("weight", (j,)), ())
        for key, nodes in start.holders.items()
        for j in range(k)
        if key.kind == "weight" and j != key.at[0]
    )
    if len(weights) >= k or shared:
        scale = sum(map(fit.actual.number, weights)) / sum(nudged[node] for node in weights)
        nudged |= {node: nudged[node] * scale for node in weights}
    for node, value in nudged.items():
        world.set(node, value)


def later_holders(fit: Fit, opening: Opening) -> Holders:
    """The cells from which the second step takes its parameters."""
    seeds = [node for node in fit.at(4) if node.op == SUM and node in fit.members]
    if not seeds:
        return {}
    world, points = opening.world, opening.points(4)
    random = np.random.default_rng(3)
    later = Reader(world, points.x, points.counts, seeds).read()
    if not later or len({_role(key) for key in later.holders}) < len(
        {_role(key) for key in opening.start.holders}
    ):
        # A fault in the first step has spoilt its results. Any harmless numbers will do instead.
        with ExitStack() as stack:
            for node in fit.at(2):
                if node.op == CELL and not node.vector and not world.number(node) > 1e-12:
                    stack.enter_context(world.trying(node, random.uniform(0.3, 0.7, 1)))
            later = Reader(world, points.x, points.counts, seeds).read()
    return later.holders if later else {}


def start_by_position(fit: Fit, start: Start | None, later: Holders) -> Start | None:
    """The start that the sheet's layout implies, where the first step reads other cells.

    Starting cells are usually laid out like the parameters of later steps.
    """
    sources = {
        node.places[0]
        for node in ancestors(fit.seeds)
        if node.is_cell and not node.vector and not node.level
    }
    votes: dict[Move, dict[Quantity, Place]] = defaultdict(dict)
    spots = [(key, node.places[0]) for key, nodes in later.items() for node in nodes if node.level]
    for key, spot in spots if len(spots) * len(sources) < 200_000 else ():
        for source in sorted(sources):
            votes[move_between(spot, source)][key] = source
    roles = {_role(key) for key, _ in spots}
    read = {
        node.places[0]: key
        for key, nodes in (start.holders if start else {}).items()
        for node in nodes
    }

    def agreeing(places: dict[Quantity, Place]) -> set[tuple[object, ...]]:
        return {
            _role(key)
            for key, at in places.items()
            if at in read and _role(read[at])[0] == _role(key)[0]
        }

    best = max(votes, key=lambda move: (len(agreeing(votes[move])), len(votes[move])), default=None)
    if best is None or 2 * len(agreeing(votes[best])) < len(roles):
        return None
    options = [(key, place) for key, spot in spots if (place := moved(spot, best))]
    places: dict[tuple[object, ...], tuple[Quantity, Place]] = {}
    # Where a spread stands in two forms, the one that counts is in use, and comes first.
    for key, place in sorted(options, key=lambda o: (o[1] not in sources, fit.lifted.item(o[1]))):
        node, point = fit.lifted.item(place)
        if np.isfinite(fit.cells.number(place)) and not node.level and point < 0:
            places.setdefault(_role(key), (key, place))
    missing = roles - set(places)
    conflicts = [
        at for key, at in places.values() if at in read and _role(read[at])[0] != _role(key)[0]
    ]
    known = {_role(key) for key in read.values() if key.kind != "weight"}
    is_short = sum(role[0] != "weight" for role in places) < len(known)
    if is_short or any(role[0] != "weight" for role in missing) or len(conflicts) > 1:
        return None
    return given_start(fit, dict(places.values()))


def _role(key: Quantity) -> tuple[object, ...]:
    if key.kind in ("weight", "mean"):
        return key.kind, *key.at
    return "spread", key.at[0], *sorted((key.at[1], key.at[-1]))
