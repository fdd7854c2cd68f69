"""From formulas to a file: calculate, compare with the engine, and only then write."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.layouts.convergence import collinearity, farthest_from_zero
from xlgmm.layouts.page import Region
from xlgmm.layouts.polish import polish
from xlgmm.memory import collector_paused
from xlgmm.mixture import Mixture
from xlgmm.sheet import record
from xlgmm.sheet.calculator import Values, calculate
from xlgmm.sheet.model import Workbook
from xlgmm.sheet.writer import workbook_bytes

FORMAT_VERSION = 2
FORMAT_PROPERTY = "xlgmm format"
_TOLERANCE = 1e-9  # far above the rounding of a long sum, and far below any digit that is shown
_ROUNDING = 1e-13  # of one formula, before awkward data magnify it


def properties() -> dict[str, str]:
    return {FORMAT_PROPERTY: str(FORMAT_VERSION)}


@collector_paused()
def deliver(book: Workbook, compare_with_engine: Callable[[Values], None]) -> bytes:
    progress.report("Calculating the formulas")
    values = calculate(book)
    compare_with_engine(values)
    polish(book, values)
    book.properties |= record.as_properties(book)
    return workbook_bytes(book, values)


class EngineComparison:
    """Raises where cells differ from the engine's numbers by more than rounding explains."""

    def __init__(self, values: Values, fit: Mixture) -> None:
        self.values = values
        magnified = farthest_from_zero(fit) + collinearity(fit).max()
        self.tolerance = _TOLERANCE + _ROUNDING * magnified

    def read(self, cells: Region) -> NDArray[np.float64]:
        return self.values.numbers(*cells.source)

    def close(
        self,
        cells: Region,
        expected: ArrayLike,
        scale: Any = 1.0,
        rows: NDArray[np.bool_] | None = None,
    ) -> None:
        found = self.read(cells) if rows is None else self.read(cells)[: len(rows)][rows]
        wanted = np.reshape(expected, found.shape)
        allowed = self.tolerance * (np.reshape(scale, found.shape) if np.ndim(scale) else scale)
        agree = (np.abs(found - wanted) <= allowed) | (np.isnan(found) & np.isnan(wanted))
        if not agree.all():
            raise XlgmmError(
                f"The formulas in {cells} give {found[~agree][0]:.12g} where the engine has "
                f"{wanted[~agree][0]:.12g}, so nothing was written; look for extreme values in "
                "the data, or try the analyst layout with fewer clusters."
            )

    def likelihood(self, cell: Region, expected: float, n: float) -> None:
        self.close(cell, expected, n + abs(expected))

    def parameters(
        self, weights: Region, means: Region, sds: Region, expected: Mixture, slack: float = 1
    ) -> None:
        self.close(weights, expected.weights, slack)
        self.close(means, expected.means, slack * expected.sds)
        self.close(sds, expected.sds, slack * expected.sds)
