"""From blocks of formulas to a fixed order of pieces whose references are all plain.

Where a calculated reference points depends on values, and those may depend on other calculated
references. So this goes in rounds: calculate what can be, resolve, and schedule again.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from xlgmm.sheet import trees
from xlgmm.sheet.binding import Binder
from xlgmm.sheet.deadline import check_time
from xlgmm.sheet.evaluator import Evaluator
from xlgmm.sheet.formula import FormulaError, Node
from xlgmm.sheet.functions.table import SplitNeededError
from xlgmm.sheet.graph import no_owners
from xlgmm.sheet.iteration import unrolled
from xlgmm.sheet.model import Formulas, Sheet, Workbook
from xlgmm.sheet.narrowing import Narrowing, has_lookup
from xlgmm.sheet.schedule import Filled, Piece, schedule, whole
from xlgmm.sheet.steering import Knowledge, WaitingError
from xlgmm.sheet.store import Overlay, Store
from xlgmm.sheet.targets import Targets

_TOO_DEEP = "the formula or its names are nested too deeply, or a name refers to itself"


def bound(binder: Binder, sheet: Sheet, block: Formulas, by_form: bool = False) -> Filled:
    check_time()
    try:
        tree = (binder.bind_by_form if by_form else binder.bind)(sheet, block)
    except (FormulaError, RecursionError) as error:
        return _refused(binder, sheet, block, error)
    return Filled(sheet.name, block, tree)


def failure(evaluator: Evaluator, piece: Piece) -> str | None:
    """Calculate the piece, or say why not."""
    if piece.filled.problem or piece.circular:
        return piece.filled.problem or "it is part of a circular reference"
    if piece.filled.is_pending:
        return "the cells that it refers to depend on a circular reference"
    try:
        evaluator.fill(piece)
    except (FormulaError, RecursionError) as error:
        return _reason(error)
    return None


def trial(
    binder: Binder, stores: dict[str, Store], sheet: Sheet, block: Formulas, narrow: bool
) -> list[Filled]:
    """Another formula for a block, bound and resolved against stores that are all calculated.

    With `narrow`, its lookups are resolved as if they were in a loop. Nothing is written.
    """
    filled = bound(binder, sheet, block)
    if not (filled.is_pending or (narrow and has_lookup(filled.tree))):
        return [filled]
    knowledge = Knowledge(binder, Evaluator(stores), Overlay(stores), Overlay(stores, np.True_))
    with np.errstate(all="ignore"):
        return _resolved(filled, knowledge, narrow, split=False)


def static_order(
    book: Workbook, binder: Binder, blocks: list[Filled], stores: dict[str, Store]
) -> tuple[list[Piece], dict[str, str]]:
    """The order, and the real name of each sheet that iteration has added to the stores."""
    rounds = _Rounds(binder, blocks, stores)
    order = rounds.settled()
    if not book.iterates or not any(piece.circular for piece in order):
        return order, {}
    blocks, passes = unrolled(book, order, stores)
    return _Rounds(binder, blocks, stores).settled(), passes


class _Rounds:
    def __init__(self, binder: Binder, blocks: list[Filled], stores: dict[str, Store]) -> None:
        self._binder, self._blocks, self._stores = binder, blocks, stores

    @cached_property
    def _knowledge(self) -> Knowledge:
        unknown = Overlay(self._stores)
        unknown.mark(whole(filled).place for filled in self._blocks)
        return Knowledge(self._binder, Evaluator(self._stores), unknown, Overlay(self._stores))

    def settled(self) -> list[Piece]:
        while True:
            # Scheduling is the costly part, so at first only what steers something takes part.
            while any(filled.is_pending for filled in self._blocks):
                if not self._advance(schedule(self._steering_blocks(), self._stores)):
                    break
            order = schedule(self._blocks, self._stores)
            if not self._advance(order):
                return order

    def _steering_blocks(self) -> list[Filled]:
        """The blocks without values on which pending ones wait, directly or not."""
        owners, unknown = no_owners(self._stores), self._knowledge.unknown
        for number, filled in enumerate(self._blocks):
            owners.cells(filled.sheet, filled.block.area)[...] = number
        places = list({p for one in self._blocks if one.is_pending for p in whole(one).awaited()})
        found: set[int] = set()
        while places:
            place = places.pop()
            for number in set(owners.cells(*place)[unknown.cells(*place)].tolist()) - found:
                found.add(number)
                places += whole(self._blocks[number]).awaited()
        return [self._blocks[number] for number in sorted(found)]

    def _advance(self, order: list[Piece]) -> bool:
        """One round. Says whether any block has changed."""
        loops = [piece for piece in order if piece.circular]
        lookups = {one for one in {piece.filled for piece in loops} if has_lookup(one.tree)}
        if not lookups and not any(filled.is_pending for filled in self._blocks):
            return False
        self._calculate_what_can_be(order)
        knowledge = replace(self._knowledge, looping=Overlay(self._stores))
        knowledge.looping.mark(piece.place for piece in loops)
        for split in (False, True):
            blocks = []
            for filled in self._blocks:
                if filled.is_pending or filled in lookups:
                    blocks += _resolved(filled, knowledge, filled in lookups, split)
                else:
                    blocks.append(filled)
            if blocks != self._blocks:
                self._blocks = blocks
                return True
        return False

    def _calculate_what_can_be(self, order: list[Piece]) -> None:
        evaluator, unknown = self._knowledge.evaluator, self._knowledge.unknown
        for piece in order:
            if piece.circular or piece.filled.is_pending or not unknown.touches([piece.place]):
                continue
            if not (piece.filled.tree and unknown.touches(piece.awaited())):
                if failure(evaluator, piece):
                    evaluator.stand_in(piece)
                unknown.mark([piece.place], False)


def _resolved(filled: Filled, knowledge: Knowledge, narrow: bool, split: bool) -> list[Filled]:
    """What takes a block's place, which is the block itself if nothing more can be said.

    With `split`, a block falls into tiles where some of them need not wait and others must.
    """
    check_time()
    assert filled.tree
    targets = (Narrowing if narrow else Targets)(filled, knowledge)
    steering = targets.steering
    tree: Node | None = None
    try:
        with suppress(WaitingError):
            tree = targets.rewritten(filled.tree)
        if split and steering.is_partly_known:
            raise SplitNeededError
    except SplitNeededError:
        tiles = [filled.part(tile.area) for tile in whole(filled).split(True, True)]
        return [one for tile in tiles for one in _resolved(tile, knowledge, narrow, False)]
    except (FormulaError, RecursionError) as error:
        return [
            _refused(knowledge.binder, knowledge.binder.sheet(filled.sheet), filled.block, error)
        ]
    read = trees.distinct(filled.steering + steering.read)
    if tree and (filled.is_pending or targets.has_narrowed):
        return [replace(filled, tree=tree, steering=read)]
    has_learned = filled.is_pending and len(read) > len(filled.steering)
    return [replace(filled, steering=read) if has_learned else filled]


def _refused(binder: Binder, sheet: Sheet, block: Formulas, error: Exception) -> Filled:
    return Filled(sheet.name, block, None, _reason(error), binder.named_cells(sheet, block))


def _reason(error: Exception) -> str:
    return _TOO_DEEP if isinstance(error, RecursionError) else str(error)
