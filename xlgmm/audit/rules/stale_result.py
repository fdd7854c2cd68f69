"""What the file shows is not what its formulas give."""

from collections.abc import Iterable, Iterator

import numpy as np

from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.places import Place
from xlgmm.audit.tolerances import STORED
from xlgmm.sheet import arrays


class StaleResult(Rule):
    kind, is_method = "stale-result", True
    message = (
        "The result stored in the file is not what the formula gives. Recalculate (F9) and save."
    )

    def among(self, cells: Cells, numbers: Iterable[int]) -> Iterator[Claim]:
        """For the workbook as it was read, since any correction changes results."""
        places, first = list[Place](), None
        for filled in dict.fromkeys(cells.pieces[number].filled for number in sorted(numbers)):
            area, stored = filled.block.area, filled.block.stored
            if stored is not None:
                kept = arrays.only_numbers(arrays.from_grid(stored), np.nan)
                fresh = cells.values.numbers(filled.sheet, area)
                slack = STORED * np.abs(fresh) + 1e-9 * np.nan_to_num(np.abs(fresh)).max() + 1e-12
                for row, column in np.argwhere(np.abs(kept - fresh) > slack).tolist():
                    places.append(Place(filled.sheet, area.top + row, area.left + column))
                    first = first or f"The file has {kept[row, column]:.10g}."
        if first and not cells.values.passes and _has_results(cells):
            yield Claim(self, places, detail=first, expected=cells.actual.number(places[0]))


def _has_results(cells: Cells) -> bool:
    """Libraries that cannot calculate store nothing, or 0 for every formula."""
    stored = (piece.filled.block.stored for piece in cells.pieces)
    return any(
        value not in (None, 0, "") for grid in stored if grid is not None for value in grid.flat
    )
