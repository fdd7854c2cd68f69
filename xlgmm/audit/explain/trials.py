"""Trying a correction on the probe, without changing the workbook."""

import time
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from xlgmm.audit.calculate.world import World
from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.trace import Trace
from xlgmm.sheet import arrays
from xlgmm.sheet.schedule import Piece

_SECONDS_TO_REPORT = 20
_COST_OF_A_FORMULA, _MOST_ROUNDS = 12, 30


class Budget:
    """Counted in functions that are worked out, so that a result does not depend on the machine.
    On a very slow one it ends before the time limit, to leave time for a report."""

    def __init__(self, functions: int, world: World) -> None:
        self._end, self._world = world.work + functions, world

    @property
    def left(self) -> int:
        deadline = self._world.deadline
        is_late = deadline is not None and time.monotonic() > deadline - _SECONDS_TO_REPORT
        return 0 if is_late else self._end - self._world.work

    def cut_to(self, functions: int) -> None:
        self._end = min(self._end, self._world.work + functions)


class Attempt(NamedTuple):
    suspect: Suspect
    change: Change
    pieces: dict[int, list[Piece]]
    """What stands in for each of the suspect's pieces; for a typed cell, under -1."""
    is_explained: bool
    """Whether its first piece then holds a role of its own."""


class Trials:
    def __init__(self, trace: Trace, claim: Claim) -> None:
        self.trace, self.claim, self.graph = trace, claim, trace.graph
        self._scope = self.graph.upstream(claim.watched | self.graph.owners(claim.places))
        firsts = trace.firsts(range(trace.last_step + 1))
        self._sound = set(filter(trace.is_explained, firsts - self.graph.owners(claim.places)))
        self._means = {
            role: own[0]
            for role, own in trace.holders.items()
            if role.quantity is Quantity.MEAN
            and role.step == claim.step
            and claim.strength.is_doubt
            and claim.under is None
            and own[0] not in claim.places
        }
        self._following: dict[Suspect, set[int]] = {}

    def _after(self, suspect: Suspect) -> set[int]:
        """What depends on the suspect's first piece."""
        if suspect not in self._following:
            first = suspect.pieces[:1]
            readers = (
                self.graph.users[first[0]]
                if first
                else self.graph.readers([(suspect.corner.sheet, suspect.area)])
            )
            self._following[suspect] = self.graph.downstream(readers) | set(first)
        return self._following[suspect]

    def attempt(self, suspect: Suspect, change: Change) -> Attempt | None:
        """None if the change makes no difference, makes an error or a circular reference, or
        spoils a parameter that was right."""
        self.trace.world.work += _COST_OF_A_FORMULA
        world, graph, made = self.trace.world, self.graph, self.graph.pieces_for(change)
        numbers = [n for n in suspect.pieces if n in self._scope] or [*suspect.pieces[:1]] or [-1]
        areas = [graph.pieces[n].area if n >= 0 else suspect.area for n in numbers]
        pieces = {
            number: [one._replace(area=part) for one in made if (part := one.area.overlap(area))]
            for number, area in zip(numbers, areas, strict=True)
        }
        if not (first := pieces[numbers[0]]):
            return None
        # The cells of a circle hold errors, which a formula that is still in it passes on.
        for piece in first if numbers[0] < 0 or not graph.pieces[numbers[0]].circular else ():
            for node in piece.filled.references:
                if not self._after(suspect).isdisjoint(
                    self.trace.cells.owners_in(str(node.sheet), piece.reach(node))
                ):
                    return None
        before = np.concatenate([world.bits(piece).ravel() for piece in first])
        with world.restoring(first):
            world.calculate(first)
            after = np.concatenate([world.bits(piece).ravel() for piece in first])
        is_same = np.array_equal(before, after) and len(numbers) == 1
        is_flat = len(after) >= self.trace.run.flow.many and np.ptp(after) == 0 != np.ptp(before)
        if is_same or is_flat or arrays.is_error(after).any():
            return None
        values = after.view(np.float64)[arrays.is_number(after)]
        level = self.trace.levels.get(numbers[0], max(suspect.step - 1, 0))
        is_explained = bool(values.any()) and self.trace.explains(values, level)
        if not is_explained and numbers[0] in self._sound:
            return None
        return Attempt(suspect, change, pieces, is_explained)

    def progress(self, attempts: Iterable[Attempt]) -> float:
        graph, world, attempts = self.graph, self.trace.world, list(attempts)
        stand_ins = {n: own for one in attempts for n, own in one.pieces.items() if n >= 0}
        typed = [piece for one in attempts for piece in one.pieces.get(-1, ())]
        window = set().union(*(self._after(one.suspect) for one in attempts)) | set(stand_ins)
        window = (
            window | graph.downstream(stand_ins) if len(stand_ins) > len(attempts) else window
        ) & self._scope
        pieces = typed + [
            p for n in sorted(window) for p in stand_ins.get(n, [graph.ideal_pieces[n]])
        ]
        assert self.claim.progress
        with world.restoring(pieces):
            if any(piece.circular for piece in pieces):
                _calculate_in_any_order(world, [piece._replace(circular=False) for piece in pieces])
            world.calculate(pieces)
            is_harmless = all(self.trace.holds(place, role) for role, place in self._means.items())
            return self.claim.progress(world) * is_harmless


def _calculate_in_any_order(world: World, pieces: list[Piece]) -> None:
    """Over and over, for as long as errors go."""
    for _ in range(_MOST_ROUNDS):
        left = [
            piece for piece in pieces if arrays.is_error(world.calculate([piece]).bits(piece)).any()
        ]
        if len(left) == len(pieces):
            return
        pieces = left
