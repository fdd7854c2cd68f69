"""A grid as blocks, side by side and one below another."""

import re
from dataclasses import dataclass, replace
from itertools import groupby, islice, pairwise

import numpy as np

from xlgmm.tables.cells import name_key
from xlgmm.tables.kinds import CAPTION, CODE, EMPTY, MISSING, NUMBER, Indexes, Kinds, any_in_row
from xlgmm.tables.table import SAMPLE_ROWS, Grid

_NEAR = 8  # rows that show what a block looks like


@dataclass(frozen=True)
class Block:
    """Rows of a grid under a header, if they have one. `size` counts those with a number."""

    header: int | None
    rows: range
    columns: range
    size: int


def side_by_side(kinds: Kinds) -> list[range]:
    """Empty columns part two tables if both hold numbers and they end in different rows."""

    def ends(columns: range) -> list[int]:
        part = kinds[:, columns.start : columns.stop]
        return [row for k in (part, part == NUMBER) for row in np.flatnonzero(k.any(axis=1))[-1:]]

    # Titles may run across the gap, so it is looked for from the longest paragraph down.
    breaks = np.flatnonzero(np.r_[True, ~kinds.any(axis=1), True])
    is_used = any_in_row(kinds[breaks[np.diff(breaks).argmax()] :].T)
    starts = np.flatnonzero(is_used[1:] & ~is_used[:-1]) + 1
    panels: list[range] = []
    for start, stop in pairwise([0, *starts.tolist(), len(is_used)]):
        left, right = (ends(panels[-1]), ends(range(start, stop))) if panels else ([], [])
        if panels and (len(left + right) < 4 or np.equal(left, right).any()):
            start = panels.pop().start
        panels.append(range(start, stop))
    return panels


class Panel:
    """Some neighbouring columns, in which each header starts a block."""

    def __init__(self, grid: Grid, kinds: Kinds, columns: range, wanted: set[str]) -> None:
        self.grid, self.columns, self.wanted = grid, columns, wanted
        self.kinds = kinds[:, columns.start : columns.stop]
        self.cells = np.count_nonzero(self.kinds, axis=1)
        self.is_numbered = any_in_row(self.kinds == NUMBER)
        self.numbered = np.flatnonzero(self.is_numbered)
        self.paragraphs = np.cumsum(self.cells == 0)
        self._texts: dict[int, list[str]] = {}

    def blocks(self, given: int | None) -> list[Block]:
        headers: list[int | None] = [given - self.grid.first_row if given else None]
        if given is None and not len(self.numbered):
            headers = [int(self.cells[:SAMPLE_ROWS].argmax())]
        for zone in self._candidates() if given != 0 else ():
            row, last = max(zone, key=self._merit) if zone[1:] else zone[0], headers[-1]
            above = self._numbered(-1 if last is None else last, row)[-_NEAR:]
            if len(above) and self._starts_anew(last, above, row):
                headers.append(row)
            elif last is None and not len(above) and not self._is_title(row):
                headers = [row]
        blocks: list[Block] = []
        for header, stop in pairwise([*headers, len(self.kinds)]):
            rows = range(0 if header is None else header + 1, stop or 0)
            size = len(self._numbered(rows.start - 1, rows.stop))
            block = Block(header, rows, self.columns, size)
            if blocks and self._is_next_page(blocks[-1], block):
                first = blocks.pop()
                block = replace(
                    first, rows=range(first.rows.start, rows.stop), size=first.size + size
                )
            blocks.append(block)
        return blocks[:1] if given else blocks

    def texts(self, row: int | None) -> list[str]:
        if row is not None and row not in self._texts:
            self._texts[row] = list(map(name_key, self.grid.row_texts(row, self.columns)))
        return [""] * len(self.columns) if row is None else self._texts[row]

    def _numbered(self, after: int, before: int) -> Indexes:
        return self.numbered[slice(*np.searchsorted(self.numbered, [after + 1, before]))]

    def _below(self, row: int) -> Kinds:
        return self.kinds[self._numbered(row, len(self.kinds))[:_NEAR]]

    def _has_wanted(self, row: int | None) -> bool:
        """Whether a row has the wanted names, and numbers below one of them."""
        if row is None or not self.wanted or not self.wanted <= set(self.texts(row)):
            return False
        is_wanted = [text in self.wanted for text in self.texts(row)]
        below = self.kinds[row + 1 : row + SAMPLE_ROWS, is_wanted]
        return bool((below[below > MISSING][:_NEAR] == NUMBER).any())

    def _candidates(self) -> list[list[int]]:
        """Above each run of numbers, the rows that could name its columns."""
        changes = np.diff(self.kinds, axis=0, prepend=np.uint8(EMPTY)).any(axis=1)
        openers = np.flatnonzero(changes & self.is_numbered)[:SAMPLE_ROWS].tolist()
        has_names = list(filter(self._has_numbers_as_names, openers))
        records = np.setdiff1d(self.numbered, has_names, True) if has_names else self.numbered
        rows = np.flatnonzero(~self.is_numbered[: records.max(initial=0)])
        below = self.kinds[records[np.searchsorted(records, rows)]]
        own = self.kinds[rows]
        is_record = (rows > SAMPLE_ROWS) & (own[:, 0] == CODE) & (below[:, 0] == CODE)
        is_record &= self.is_numbered[
            rows - 1
        ]  # spares a look at each "S12, failed" of a long table
        rows = rows[any_in_row((own >= CODE) & (below == NUMBER)) & ~is_record]
        zones = groupby(sorted([*rows.tolist(), *has_names]), records.searchsorted)
        return [list(islice(zone, SAMPLE_ROWS)) for _, zone in zones]

    def _has_numbers_as_names(self, row: int) -> bool:
        """Years, wavelengths and the columns of a plate are names too."""
        below, own = self._below(row), self.kinds[row]
        numbers = [self.texts(row)[column] for column in np.flatnonzero(own == NUMBER)]
        if self._has_wanted(row) or not len(below) or not all(map(str.isdecimal, numbers)):
            return self._has_wanted(row) and bool(len(below))
        named = (own >= CODE) & (below == NUMBER).all(axis=0)
        steps = set(np.diff(list(map(float, numbers))).tolist())
        if named.any():
            return named.argmax() < (own == NUMBER).argmax() or steps == {1}
        return steps == {1} and len(numbers) > 2 and own[0] != below[0, 0]

    def _merit(self, row: int) -> tuple[bool, float, int, bool]:
        """The wanted names, the share of columns named, a later paragraph, and no caption."""
        below = self._below(row)
        used = 2 * np.count_nonzero(below, axis=0) >= len(below)
        named = np.where(self.kinds[row] == NUMBER, 0.9, self.kinds[row] != EMPTY)[used]
        if len(named) > 1 and named[1:].all():
            named[0] = 1  # pandas and R give the column of row names no name
        share = named.sum() / max(len(named), 1)
        return self._has_wanted(row), share, self.paragraphs[row], self.kinds[row, 0] != CAPTION

    def _is_title(self, row: int) -> bool:
        has_wanted, share, *_ = self._merit(row)
        return not has_wanted and (share < 0.5 or (share == 0.5 and not self.cells[row + 1]))

    def _starts_anew(self, header: int | None, above: Indexes, row: int) -> bool:
        """Whether a row of labels is a header, and not a record with text for its numbers."""
        texts, own = self.texts(row), self.kinds[row]
        before, after = self.kinds[above], self._below(row)
        is_found = self._has_wanted(header)
        shared = sum(a == b != "" for a, b in zip(texts, self.texts(header), strict=True))
        is_repeat = 2 * shared >= self.cells[row] + self.is_numbered[row]
        is_wanted = self._has_wanted(row) and not (self.is_numbered[row] and is_found)
        if is_repeat or is_wanted or (before == CAPTION).any(axis=1).all():
            return True
        is_apart = (self.cells[above[-1] + 1 : row] < min(2, self.cells[row])).any()
        is_apart |= before[-1, 0] != after[0, 0] and not is_found
        if not is_apart or ((own == CODE) & (before[-1] == CODE) & (after[0] == CODE)).any():
            return False
        if shared or (len(above) <= 2 and len(self.columns) > 1 and not is_found):
            return True
        # Otherwise it takes two different names, each in a column of numbers or codes. A label such
        # as Blank does not count between rows of one shape.
        patterns = [NUMBER] if (before[:, None] == after).all(axis=2).any() else [NUMBER, CODE]
        breaks = [
            np.isin(rows[0], patterns) & (rows == rows[0]).all(axis=0) & (rows[0] != own)
            for rows in (before, after)
        ]
        return len({texts[c] for c in np.flatnonzero((own >= CODE) & np.any(breaks, axis=0))}) > 1

    def _is_next_page(self, first: Block, second: Block) -> bool:
        """The same names under the same title, over rows whose labels go on and do not repeat."""
        names = self.texts(first.header)
        if not (first.size and second.size and len(names) > 1) or names != self.texts(
            second.header
        ):
            return False
        titles = [self._title(block.rows.start - 1) for block in (first, second)]
        if all(titles) and not titles[1].startswith(titles[0]):
            return False
        pages = [
            self._numbered(b.rows.start - 1, b.rows.stop)[: 3 * second.size]
            for b in (first, second)
        ]
        top, repeats = pages[0][0], []
        for index, column in enumerate(self.columns):
            is_label = self.kinds[top, index] >= CODE or (
                not index and self.texts(top)[0].isdecimal()
            )
            if is_label and names[index] not in self.wanted:
                old, new = (set(self.grid.pick(column, page)) for page in pages)
                if len(old) >= max(min(4, len(pages[0])), len(pages[0]) / 4):  # not a category
                    repeats.append(2 * len(old & new) > len(new))
        return bool(repeats) and not any(repeats)

    def _title(self, header: int) -> str:
        rows = [row for row in range(max(0, header - 2), header) if self.cells[row]]
        has_title = rows and not self.is_numbered[rows[-1]]
        return re.sub(r"\d", "", "".join(self.texts(rows[-1]))) if has_title else ""
