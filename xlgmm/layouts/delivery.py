"""From formulas to a file: calculate, compare with the engine, and only then write."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.layouts.page import Cells
from xlgmm.layouts.polish import polish
from xlgmm.memory import collector_paused
from xlgmm.mixture import Mixture
from xlgmm.sheet import record
from xlgmm.sheet.calculator import Values, calculate
from xlgmm.sheet.model import Workbook
from xlgmm.sheet.writer import workbook_bytes

FORMAT_VERSION = 2
FORMAT_PROPERTY = "xlgmm format"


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


class Comparison:
    """Raises where cells differ from the engine's numbers by more than rounding explains."""

    def __init__(self, values: Values, fit: Mixture) -> None:
        self.values = values
        # Formulas lose digits to data far from zero, and to columns that nearly repeat each other.
        offset = (np.abs(fit.means) / fit.sds).max()
        correlations = fit.covariances / fit.sds[:, :, None] / fit.sds[:, None, :]
        self.tolerance = 1e-9 + 1e-13 * (offset + np.linalg.cond(correlations).max())

    def read(self, cells: Cells) -> NDArray[np.float64]:
        return self.values.numbers(*cells.source)

    def close(
        self,
        cells: Cells,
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

    def likelihood(self, cell: Cells, expected: float, n: float) -> None:
        self.close(cell, expected, n + abs(expected))

    def parameters(
        self, weights: Cells, means: Cells, sds: Cells, expected: Mixture, slack: float = 1
    ) -> None:
        self.close(weights, expected.weights, slack)
        self.close(means, expected.means, slack * expected.sds)
        self.close(sds, expected.sds, slack * expected.sds)
