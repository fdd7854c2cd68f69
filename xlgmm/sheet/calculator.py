"""Work out every formula of a workbook, as Excel would."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from xlgmm import progress
from xlgmm.sheet import arrays
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.binding import Binder
from xlgmm.sheet.evaluator import Evaluator
from xlgmm.sheet.formula import FormulaError, Node
from xlgmm.sheet.model import Formulas, Grid, Sheet, Workbook
from xlgmm.sheet.schedule import Filled, Piece, schedule
from xlgmm.sheet.store import Store

_TOO_DEEP = "the formula or its names are nested too deeply, or a name refers to itself"


class Refusal(NamedTuple):
    """Cells that could not be calculated, and why."""

    piece: Piece
    reason: str


@dataclass
class Values:
    """The value of every cell. `order` lists the formulas with precedents first."""

    stores: dict[str, Store]
    order: list[Piece]
    refusals: list[Refusal] = field(default_factory=list)

    def grid(self, sheet: str, area: Area) -> Grid:
        """Objects that are each a Value, with None for an empty cell."""
        return arrays.to_grid(self.stores[sheet].read(area))

    def numbers(self, sheet: str, area: Area) -> Array:
        """Floats, with NaN for whatever is not a number."""
        floats = self.stores[sheet].read(area).view(np.float64)
        return np.where(np.isnan(floats), np.nan, floats)


def calculate(book: Workbook, strict: bool = True) -> Values:
    """What cannot be calculated raises FormulaError, or without `strict` is listed as refused.

    Only without `strict` does each formula keep the positions in its own text, for mending it.
    """
    binder = Binder(book)
    stores = {sheet.name: Store(sheet) for sheet in book.sheets}
    blocks = [
        _bound(binder.bind_by_form if strict else binder.bind, sheet, block)
        for sheet in book.sheets
        for block in sheet.blocks
        if isinstance(block, Formulas)
    ]
    values = Values(stores, schedule(blocks, stores))
    evaluator = Evaluator(stores)
    with np.errstate(all="ignore"):
        for done, piece in enumerate(values.order):
            if done % 64 == 0:
                progress.report("Calculating formulas", done, len(values.order))
            if reason := _failure(evaluator, piece):
                sheet, cell = piece.filled.sheet, Area.at(*piece.area[:2]).a1()
                if strict:
                    raise FormulaError(f"{sheet}!{cell} cannot be calculated: {reason}.")
                values.refusals.append(Refusal(piece, reason))
                stores[sheet].bits[stores[sheet].window(piece.area)] = arrays.UNKNOWN.view(np.int64)
    return values


def _bound(bind: Callable[[Sheet, Formulas], Node], sheet: Sheet, block: Formulas) -> Filled:
    try:
        return Filled(sheet.name, block, bind(sheet, block))
    except FormulaError as error:
        return Filled(sheet.name, block, None, str(error))
    except RecursionError:
        return Filled(sheet.name, block, None, _TOO_DEEP)


def _failure(evaluator: Evaluator, piece: Piece) -> str | None:
    if piece.filled.problem or piece.circular:
        return piece.filled.problem or "it is part of a circular reference"
    try:
        evaluator.fill(piece)
    except FormulaError as error:
        return str(error)
    except RecursionError:
        return _TOO_DEEP
    return None
