"""The one table of a grid that is meant, or a question if two could be."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from xlgmm.advice import advise, choice
from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import NUMBER, listed, quoted
from xlgmm.tables.delimiters import other_delimiters
from xlgmm.tables.headers import FEW_ROWS, Headers
from xlgmm.tables.kinds import kinds_of
from xlgmm.tables.records import records_of
from xlgmm.tables.summaries import STATISTIC, labelled
from xlgmm.tables.table import MOST_RUNS, Grid, Kinds, Rows, Table, name_columns


def find_table(grid: Grid, header: int | None, spans: list[slice], wanted: Sequence[str]) -> Table:
    """`header` and the `spans` of rows are the user's word on where the table is."""
    kinds, rows = kinds_of(grid), np.arange(grid.height)
    if not kinds.any():
        raise XlgmmError(f"{grid.name} is empty; give a file with a column of numbers.")
    for option, row in ("--header", header or 1), *(("--data-rows", s.start + 1) for s in spans):
        if not 1 <= row <= grid.height:
            wrong = advise(f"{option} must name", f"There is no row {row}; name")
            raise XlgmmError(f"{wrong} a row of {grid.name} from 1 to {grid.height}.")
    ends = dict(pairwise([*Headers(grid, kinds, wanted).find(), grid.height]))  # by header
    if header is not None:
        ends = {header - 1: min((row for row in ends if 0 < header <= row), default=grid.height)}
    if spans:
        given = np.unique(np.concatenate([rows[span] for span in spans]))
        top = given[(kinds[given] == NUMBER).any(axis=1).argmax()]
        at = max((start for start in ends if start <= top), default=min(ends))
        table = _table(grid, kinds, at, given[given > at])
    else:
        tables = {at: _table(grid, kinds, at, rows[at + 1 : end]) for at, end in ends.items()}
        at = _chosen(tables, kinds, wanted)
        lacks_header = at < 0 and header is None
        table = records_of(tables[at], kinds, wanted, lacks_header)
        if lacks_header and table.rows:
            table.notes.append(f"{grid.name} has no header, so row {table.row_number(0)} is data.")
    _check_alignment(table, kinds, at)
    left_out = kinds.any(axis=1) & (rows != at)
    left_out[table.grid_rows] = False
    if left_out.any():  # Notes go into workbooks, so they must not quote what was left out.
        where = replace(table, grid_rows=rows).row_list(left_out)
        table.notes.append(f"Left out {where}, as not part of the table's data.")
    return table


def _table(grid: Grid, kinds: Kinds, header: int, rows: Rows) -> Table:
    labels = grid.row(header)
    columns = [c for c, label in enumerate(labels) if label or kinds[rows, c].any()]
    names = name_columns([labels[column] for column in columns], columns)
    return Table(grid, names, rows, [*filter(None, [grid.encoding_note])])


def _chosen(tables: dict[int, Table], kinds: Kinds, wanted: Sequence[str]) -> int:
    """The header of the table with the wanted columns. Details and statistics do not compete."""
    has_number = np.asarray((kinds == NUMBER).any(axis=1))
    having = {at: table for at, table in tables.items() if table.has(wanted)}
    sizes = {at: has_number[table.grid_rows].sum() for at, table in (having or tables).items()}
    if np.count_nonzero([*sizes.values()]) > 1:
        sizes = {at: size - labelled(tables[at], STATISTIC).sum() for at, size in sizes.items()}
    # Numbers with no header are mostly details, so they count for a quarter.
    largest = max(sizes, key=lambda at: (sizes[at] / (4 if at < 0 else 1), at))
    alike = [at for at in having if at >= 0 and tables[at].names == tables[largest].names]
    rivals = sorted({largest, *alike, *(at for at in having if at >= 0 and sizes[at] > FEW_ROWS)})
    if len(rivals) < 2:
        return largest
    names = {at + 1: listed([*map(quoted, tables[at].names)], 4) for at in rivals[:6]}
    advice = advise(
        "choose one with " + " or ".join(f"--header {row} ({own})" for row, own in names.items()),
        "choose one",
        *(choice(f"From row {row}: {own}", header=row) for row, own in names.items()),
        rows=lambda: tables[largest].grid.excerpt(rivals),
    )
    pages = [records_of(tables[at], kinds, wanted, False) for at in rivals[:MOST_RUNS]]
    rows = np.concatenate([np.setdiff1d(page.grid_rows, page.doubtful or ()) for page in pages])
    joined = replace(pages[0], grid_rows=rows)
    # Pages have the same names, and their labels go on where those of two readings would repeat.
    go_on = len(set(joined.column(joined.names[0]))) == len(rows)
    if go_on and rivals == alike and len(rivals) < MOST_RUNS:
        advice += advise(
            f"; only if they are pages of one table, {joined.rows_advice()}",
            ", or join them if they are pages of one table",
            choice("Join them", data_rows=joined.spans()),
        )
    raise XlgmmError(f"{joined.source_name} has {len(rivals)} tables that may be meant; {advice}.")


def _check_alignment(table: Table, kinds: Kinds, header: int) -> None:
    """Refuse lines of text whose cells cannot be matched to the columns."""
    grid, rows = table.grid, table.row_array
    if not grid.lengths or not table.rows:
        return
    first = rows[0] if header < 0 else header
    wrong = np.asarray(kinds[:, grid.lengths[first] :].any(axis=1))
    if grid.delimiter == " ":  # an empty cell leaves no trace, so a short row is doubtful too
        wrong = kinds.any(axis=1) & np.not_equal(grid.lengths, grid.lengths[first])
    for row in rows[wrong[rows]][:1]:
        found = f"has {grid.lengths[row]} cells where row {first + 1} has {grid.lengths[first]}"
        advice = f'quote any value with "{grid.delimiter}" in it, and name every column'
        setting = advise(
            "or set --delimiter",
            "or say what parts the columns",
            *other_delimiters(grid.delimiter),
            rows=partial(grid.excerpt, [first, row]),
        )
        raise XlgmmError(f"Row {row + 1} of {grid.name} {found}; {advice}, {setting}.")
