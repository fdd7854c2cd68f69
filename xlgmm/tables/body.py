"""The filled rows of a block, and the signs that set some of them off from the rest."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xlgmm.tables.kinds import CAPTION, CODE, EMPTY, NUMBER, Kinds, Mask, any_in_row
from xlgmm.tables.numbers import plain_figures
from xlgmm.tables.table import Table

Floats = NDArray[np.float64]

_STEADY = 0.7  # the share of a column's cells that makes their kind its pattern


class Body:
    """`measures` are the columns of numbers in question, and `keys` those that label them.

    A row is `unlike` if a label breaks its column's pattern, as Total does below S48 and S49. It is
    `thin` if it lacks a cell that most rows have, and `nameless` if it lacks every label.
    """

    def __init__(self, table: Table, kinds: Kinds, wanted: Sequence[str]) -> None:
        self.table, self.kinds, self.names = table, kinds, table.names
        self.rows = np.asarray(table.grid_rows)
        numbered = np.flatnonzero((kinds == NUMBER).any(axis=1))
        sample = kinds[numbered[: 2 * len(numbered) // 3 + 1][:: len(numbered) // 3000 + 1]]
        tally = np.array([np.count_nonzero(sample == kind, axis=0) for kind in range(CAPTION + 1)])
        usual, is_steady = tally.argmax(axis=0), tally.max(axis=0) >= _STEADY * len(sample)

        numeric = np.flatnonzero(tally[NUMBER] > tally[CODE:].sum(axis=0)).tolist()
        self.is_named = bool(wanted) and table.has(wanted)
        named = [self.names.index(table.find(name)) for name in wanted if self.is_named]
        self.measures = [c for c in named if c in numeric][:3] or named or numeric[-3:]
        others = [c for c in range(len(self.names)) if c not in self.measures]
        # Labels stand to the left of what they label, unless nothing does.
        self.keys = [c for c in others if c < max(self.measures, default=0)][:8]
        self.keys = self.keys or [c for c in others if usual[c] >= CODE][:1]

        steady = [c for c in self.keys if is_steady[c]]
        expected = [c for c in others if is_steady[c] and usual[c] != EMPTY]
        self.is_patterned = bool(np.isin(usual[steady], (CODE, NUMBER)).any())
        firsts = [c for c in {0, *self.keys[:1]} if usual[c] != CAPTION]
        self.captioned = any_in_row(kinds[:, firsts] == CAPTION)
        self.thin = any_in_row(kinds[:, expected] == EMPTY)
        breaks = (kinds[:, steady] >= CODE) & (kinds[:, steady] != usual[steady])
        # A column that is mostly empty holds remarks, unless they take the place of other cells.
        self.unlike = any_in_row(breaks[:, usual[steady] != EMPTY]) | (
            any_in_row(breaks) & self.thin
        )
        self.odd = self.unlike | self.thin
        self.nameless = self.thin & ~any_in_row(kinds[:, self.keys] != EMPTY) & bool(self.keys)
        self.valued = any_in_row(kinds[:, self.measures] == NUMBER)
        self.worded = any_in_row(kinds[:, self.measures] >= CODE)
        self.after_gap = np.diff(self.rows, prepend=self.rows[0]) > 1

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def figures(self) -> list[Floats]:
        """For each measure, its numbers, and NaN in other rows."""
        names, is_number = self.names, self.kinds == NUMBER
        return [plain_figures(self.table, names[c], is_number[:, c]) for c in self.measures]

    def texts(self, row: int) -> list[str]:
        return self.table.grid.row_texts(self.rows[row], self.table.positions.values())

    def compared(self, row: int, others: Mask) -> list[tuple[float, Floats]]:
        """For each measure that has enough of them, a row's figure and those of other rows."""
        pairs = ((figures[row], figures[others & ~np.isnan(figures)]) for figures in self.figures)
        return [(figure, rest) for figure, rest in pairs if len(rest) >= 3]

    def is_far(self, row: int, others: Mask, ranges: float = 0.5, fewest: int = 8) -> bool:
        return any(
            max(figure - rest.max(), rest.min() - figure) > ranges * np.ptp(rest)
            for figure, rest in self.compared(row, others)
            if len(rest) >= fewest
        )
