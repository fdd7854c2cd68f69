"""Work out every formula of a workbook, as Excel would."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from xlgmm import progress
from xlgmm.sheet import arrays
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.binding import Binder
from xlgmm.sheet.deadline import Deadline
from xlgmm.sheet.evaluator import Evaluator
from xlgmm.sheet.formula import FormulaError
from xlgmm.sheet.model import Formulas, Grid, Workbook
from xlgmm.sheet.resolution import bound, failure, static_order
from xlgmm.sheet.schedule import Piece
from xlgmm.sheet.store import Store


class Refusal(NamedTuple):
    """Cells that could not be calculated, and why. If `is_stored`, all have the file's results."""

    piece: Piece
    reason: str
    is_stored: bool


@dataclass
class Values:
    """The value of every cell. `order` lists the formulas with precedents first.

    `passes` gives the real name of each sheet that stands for an earlier pass of an iteration.
    `binder` has read every formula already, so asking it again costs little.
    """

    stores: dict[str, Store]
    order: list[Piece]
    binder: Binder
    refusals: list[Refusal] = field(default_factory=list)
    passes: dict[str, str] = field(default_factory=dict)

    def grid(self, sheet: str, area: Area) -> Grid:
        """Objects that are each a Value, with None for an empty cell."""
        return arrays.to_grid(self.stores[sheet].read(area))

    def numbers(self, sheet: str, area: Area) -> Array:
        """Floats, with NaN for whatever is not a number."""
        floats = self.stores[sheet].read(area).view(np.float64)
        return np.where(np.isnan(floats), np.nan, floats)


def calculate(book: Workbook, strict: bool = True, deadline: float | None = None) -> Values:
    """What cannot be calculated raises FormulaError, or without `strict` is listed as refused.

    OutOfTimeError is raised soon after `time.monotonic()` has passed the deadline.
    """
    with Deadline(deadline), np.errstate(all="ignore"):
        binder = Binder(book)
        stores = {sheet.name: Store(sheet) for sheet in book.sheets}
        blocks = [
            bound(binder, sheet, block, by_form=True)
            for sheet in book.sheets
            for block in sheet.blocks
            if isinstance(block, Formulas)
        ]
        order, passes = static_order(book, binder, blocks, stores)
        values, evaluator = Values(stores, order, binder, passes=passes), Evaluator(stores)
        for done, piece in enumerate(order):
            if done % 64 == 0:
                progress.report("Calculating formulas", done, len(order))
            if reason := failure(evaluator, piece):
                if strict:
                    sheet, area = piece.place
                    cell = f"{passes.get(sheet, sheet)}!{Area.at(*area[:2]).a1()}"
                    raise FormulaError(f"{cell} cannot be calculated: {reason}.")
                values.refusals.append(Refusal(piece, reason, evaluator.stand_in(piece)))
    return values
