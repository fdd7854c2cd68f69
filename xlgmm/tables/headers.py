"""The rows of a grid that name columns. Each starts a table, which runs down to the next."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from xlgmm.tables.cells import CAPTION, CODE, NUMBER, WORD, name_key
from xlgmm.tables.kinds import filled_in
from xlgmm.tables.table import SAMPLE_ROWS, Grid, Kinds

FEW_ROWS = 2  # so few rows with numbers are details such as "Plate, 3", and not a table
_NEAR = 8  # rows with numbers that show what a table looks like


class Headers:
    def __init__(self, grid: Grid, kinds: Kinds, wanted: Sequence[str]) -> None:
        self._grid, self._kinds, self._wanted = grid, kinds, set(map(name_key, wanted))
        self._widths = filled_in(kinds)
        self._has_number = np.asarray((kinds == NUMBER).any(axis=1))
        self._numbered, self._blanks = map(np.flatnonzero, (self._has_number, self._widths == 0))

    def find(self) -> list[int]:
        """The first is -1, for whatever stands above every header."""
        if not len(self._numbered):
            return [-1, int(self._widths.argmax())]
        # Far down, a row is worth a look only below a blank row or a title, or with two names.
        rows = np.flatnonzero((~self._has_number & (self._widths > 0))[: self._numbered[-1]])
        below = self._kinds[self._numbered[self._numbered.searchsorted(rows)]]
        is_set_off = ~self._has_number[rows - 1] & (self._widths[rows - 1] < self._widths[rows])
        rows = rows[is_set_off | (_names(self._kinds[rows], below) > 1)]
        top = range(min(SAMPLE_ROWS, self._numbered[-1]))
        headers, candidates = [-1], sorted(filter(self._has_names, {*top, *rows.tolist()}))
        values = np.setdiff1d(self._numbered, candidates, assume_unique=True)
        for _, rivals in groupby(candidates, values.searchsorted):  # above the same values
            if self._starts_table(row := max(rivals, key=self._merit), headers[-1]):
                headers.append(row)
        return headers

    def _has_names(self, row: int) -> bool:
        """A label above numbers. Whole numbers to its right, such as years, are names too."""
        own = self._kinds[row]
        is_name = (own >= CODE) & (self._below(row) == NUMBER).any(axis=0)
        if not self._has_number[row]:
            return bool(is_name.any())
        if row and (own == self._kinds[row - 1]).all():
            return False
        numbers = np.flatnonzero(own == NUMBER)
        are_whole = all(map(str.isdecimal, np.array(self._texts(row))[numbers]))
        return self._has_wanted(row) or bool(are_whole and is_name[: numbers[0]].any())

    def _merit(self, row: int) -> tuple[bool, float, int, bool]:
        """The wanted names count most, then the columns named, a later paragraph and no caption."""
        paragraph = int(self._blanks.searchsorted(row))
        return self._has_wanted(row), self._share(row), paragraph, self._kinds[row, 0] != CAPTION

    def _share(self, row: int) -> float:
        """The share of the columns below that a row names. R and pandas leave the first unnamed."""
        named = self._kinds[row, (self._below(row) > 0).mean(axis=0) >= 0.5] > 0
        return 1 if named[1:].all() else float(named.mean())

    def _starts_table(self, row: int, header: int) -> bool:
        """Whether a row is a header, and not a title or a record with text for its number."""
        start, stop = self._numbered.searchsorted([header + 1, row])
        above, after = self._kinds[self._numbered[start:stop][-_NEAR:]], self._below(row)[0]
        same = [a == b for a, b in zip(self._texts(row), self._texts(header), strict=True) if a]
        if self._has_number[row] and header >= 0 and (self._has_wanted(header) or not self._wanted):
            return all(same)
        if any(same) or self._has_wanted(row):
            return True
        if not len(above):
            return self._share(row) > 0.5 or bool(self._widths[row + 1])
        between = self._widths[self._numbered[stop - 1] + 1 : row]
        is_apart = (between < min(2, self._widths[row])).any()  # by a blank row or a title
        has_two_names = _names(self._kinds[row], after) > 1
        if is_apart and has_two_names and not (above == after).all(axis=1).any():
            return True
        are_details = (above[:, 0] >= CODE).all() and (
            (above[:, 0] == CAPTION).all()
            or self._widths[row] > self._widths[max(header, 0) : row].max()
            or (len(above) <= FEW_ROWS and (is_apart or has_two_names))
        )
        return bool(are_details) and not self._has_wanted(header)

    def _has_wanted(self, row: int) -> bool:
        """Whether a row has the wanted names, with more than labels below them."""
        texts = self._texts(row)
        below = self._below(row)[:, [text in self._wanted for text in texts]]
        return self._wanted <= set(texts) and bool((below < CODE).any())

    def _below(self, row: int) -> Kinds:
        return self._kinds[self._numbered[self._numbered.searchsorted(row + 1) :][:_NEAR]]

    def _texts(self, row: int) -> list[str]:
        return list(map(name_key, self._grid.row(row)))


def _names(row: Kinds, below: Kinds) -> Kinds:
    """How many cells of a row are labels above a number, or words above a code."""
    return (((row >= CODE) & (below == NUMBER)) | ((row >= WORD) & (below == CODE))).sum(axis=-1)
