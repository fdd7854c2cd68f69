"""Which rows below a header are records, judged by their labels and by blank rows.

The key is the column that labels the rows. A row is odd if its key breaks the pattern of the
others, as Total and an empty cell do below S48 and S49. Odd rows between records are data, such as
controls. At either end they are left out where that is plain, and are otherwise doubtful.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlgmm.tables import cells
from xlgmm.tables.cells import CAPTION, CODE, EMPTY, MISSING, NUMBER, RESULT, WORD
from xlgmm.tables.kinds import filled_in
from xlgmm.tables.ranges import read_range
from xlgmm.tables.summaries import FOOT_ROWS, MENTION, STATISTIC, TOTAL, labelled
from xlgmm.tables.table import SAMPLE_ROWS, Kinds, Mask, Table

_STEADY = 0.7  # the share of one kind that makes a pattern, with room for a mean to three rows
_FAR = 0.5  # of the records' range: a control seldom lies so far outside it, and a setting often
_NAME = 3  # such ranges: so far out, a whole number on top may be a name, such as a year


def records_of(table: Table, kinds: Kinds, wanted: Sequence[str], lacks_header: bool) -> Table:
    """The table without its units, captions and footer, and with its doubtful rows marked."""
    span, is_filled = table.row_array, np.asarray(kinds.any(axis=1))
    is_caption = kinds[span, min(table.positions.values(), default=0)] == CAPTION
    span = span[~is_caption] if is_caption.sum() < _STEADY * len(span) else span
    table = replace(table, grid_rows=(rows := span[is_filled[span]]))
    kinds = kinds.T[list(table.positions.values())].take(rows, axis=1).T
    if not (kinds == NUMBER).any():
        return table
    body = _Body(table, kinds, wanted, after_gap=~is_filled[rows - 1])
    first, last = body.ends()
    start, stop = body.start(first), body.stop(last)
    doubtful, foot, is_first = body.named | body.suspect, slice(last + 1, stop), rows == rows[first]
    # Many odd rows are another scheme of labels, unless a blank row sets them off.
    doubtful[:first] |= body.valued[:first].sum() <= FOOT_ROWS
    doubtful[foot] |= body.valued[foot].sum() <= FOOT_ROWS or body.after_gap[foot][:1].any()
    if lacks_header and table.only(is_first).text(body.measure)[0].strip().isdecimal():
        doubtful[first] |= body.beyond(is_first, ~is_first) > _NAME
    span = span[(rows[start] <= span) & (span <= rows[stop - 1])]
    return replace(table, grid_rows=span, odd=rows[body.odd], doubtful=rows[doubtful].tolist())


class _Body:
    """The filled rows of a table, with a mask for each sign by which some differ from the rest.

    A `valued` row has something to fit, a `keyed` one has a label, and a `coded` one a usual code.
    A row is `suspect` if it mentions a summary and is odd or short, and `named` if it plainly is.
    """

    def __init__(self, table: Table, kinds: Kinds, wanted: Sequence[str], after_gap: Mask) -> None:
        measures, key, usual, near = _roles(table, kinds, wanted)
        self.table, self.after_gap, self.has_words = table, after_gap, usual == WORD
        self.measure, self.key = table.names[measures[0]], table.names[key]
        self.keyed = kinds[:, key] >= CODE
        has_result = (kinds[:, measures] == RESULT).any(axis=1) & (self.keyed | (usual < CODE))
        self.valued = (kinds[:, measures] == NUMBER).any(axis=1) | has_result
        alike = [MISSING, usual, CODE] if self.has_words else [MISSING, usual]
        self.odd = ~np.isin(kinds[:, key], alike) & (usual != EMPTY)
        if self.odd.any() and _are_bins(table.sample(self.key), table.decimal).mean() > 0.5:
            self.odd[self.odd] = ~_are_bins(table.only(self.odd).text(self.key), table.decimal)
        self.coded = (kinds[:, key] == usual) & (usual in (NUMBER, CODE))
        # A remark has text in place of its value, and is not labelled as a record is.
        self.remark = (kinds[:, measures] >= RESULT).any(axis=1) & ~self.valued
        self.remark &= self.odd | (usual == EMPTY and len(table.names) > 1)
        widths, mentions = filled_in(kinds), labelled(near, MENTION)
        self.suspect = mentions & (self.odd | (widths < np.median(widths)))
        self.suspect &= self.suspect.sum() > _STEADY * mentions.sum()  # or the word is a record's
        self.named = labelled(near, TOTAL) | (self.odd & self.suspect)
        for row in np.flatnonzero(labelled(near, STATISTIC)[1:]) + 1:  # such as SD below Mean
            self.named[row] |= self.named[row - 1] and (kinds[row] == kinds[row - 1]).all()

    def ends(self) -> tuple[int, int]:
        """The first and the last row that are plainly records."""
        plain = self.valued & ~self.named
        low = self.valued & (np.cumsum(self.after_gap & (np.cumsum(self.valued) > 1)) > 0)
        # A few rows below a gap may be a footer: with a summary, or as words whose values stray.
        if 0 < low.sum() <= min(FOOT_ROWS, len(low) / 4):
            strays = self.has_words and (low.sum() == 1 or self.beyond(low, ~low) > 0)
            plain &= ~(low & (strays or self.named[low].any()))
        if not len(rows := np.flatnonzero(plain & ~self.odd)):
            return 0, len(plain) - 1
        # An odd label that also stands between records is one of theirs, as a control's is.
        odd = np.flatnonzero(is_odd := plain & self.odd)
        labels = self.table.only(is_odd).text(self.key)
        inside = set(labels[slice(*odd.searchsorted(rows[[0, -1]]))])
        rows = np.append(rows, odd[[label in inside for label in labels]])
        return rows.min(), rows.max()

    def start(self, first: int) -> int:
        """Below the units, and below any title that a blank row sets off."""
        is_title = ~self.valued & ~self.coded & np.roll(self.after_gap, -1)
        return int(max(np.flatnonzero((self.remark | is_title)[:first]), default=-1)) + 1

    def stop(self, last: int) -> int:
        """Where a footer plainly starts: at a summary, a remark, or settings below a gap."""
        at = np.arange(len(self.odd))
        is_note = (self.remark | self.after_gap) & (at > at[self.valued].max(initial=0))
        is_foot = ~self.coded & (self.named | is_note)
        for gap in np.flatnonzero(self.after_gap & self.odd & self.keyed & (at > last))[:FOOT_ROWS]:
            is_far = self.beyond(at >= gap, at <= last) > _FAR
            is_foot[gap] |= is_far or (self.named | self.remark)[gap:].any()
        return int(min(np.flatnonzero(is_foot & (at > last)), default=len(at)))

    def beyond(self, rows: Mask, others: Mask) -> float:
        """How far the numbers in some rows reach outside the range of others, in such ranges."""
        samples = (self.table.only(part).sample(self.measure) for part in (rows, others))
        own, rest = ([n.value for c in s if (n := cells.any_number(str(c)))] for s in samples)
        if not own or len(rest) < 4:
            return 0
        return max(max(own) - max(rest), min(rest) - min(own)) / (max(rest) - min(rest) or 1)


def _are_bins(labels: Sequence[cells.Cell], decimal: str) -> Mask:
    """Open ends such as <10 are of a kind with 10-20."""
    is_bin = {label: bool(read_range(cells.as_text(label), decimal)) for label in set(labels)}
    return np.array([is_bin[label] for label in labels], bool)


def _roles(table: Table, kinds: Kinds, wanted: Sequence[str]) -> tuple[list[int], int, int, Table]:
    """The columns to fit; the key and its usual kind, or EMPTY; the table less any beside it."""
    numbered = np.flatnonzero((kinds == NUMBER).any(axis=1))
    top = numbered[: np.clip(len(numbered) // 2, 5, SAMPLE_ROWS)]  # half, as a footer may be long
    shares = np.array([(kinds[top] == kind).mean(axis=0) for kind in range(CAPTION + 1)])
    usual, places = shares.argmax(axis=0), list(table.positions.values())
    numeric = np.flatnonzero(shares[NUMBER] > shares[CODE:].sum(axis=0)).tolist()
    asked = [table.names.index(table.find(name)) for name in wanted if table.has([name])]
    # Unless it is asked for, a first column of numbers may only count the rows.
    measures = [c for c in asked if usual[c] < CODE] or [c for c in numeric if c] or [0]
    panels = np.subtract(places, range(len(places)))  # an empty column parts two tables
    near = np.flatnonzero(panels == panels[measures[0]]).tolist()
    near = near if len(near) > 1 else list(range(len(places)))
    beside = replace(table, positions={table.names[c]: places[c] for c in near})
    # Among nothing but numbers, only whole ones on the left can be labels.
    row, has_labels = table.grid.row(table.grid_rows[top[-1]]), usual.max() >= CODE
    ids = [c for c in numeric if c < measures[0] and (has_labels or row[places[c]].isdecimal())]
    steady = [c for c in near if c not in measures and shares[usual[c], c] >= _STEADY]
    if not (keys := [c for c in steady if usual[c] >= CODE or c in ids]):
        return measures, 0, EMPTY, beside
    # Labels stand on the left, and codes show a break best.
    key = min(keys, key=lambda c: (c > measures[0], usual[c] != CODE, usual[c]))
    return measures, key, usual[key], beside
