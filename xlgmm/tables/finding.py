"""The one block of a grid that is the table, or a question if two could be meant."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.tables.blocks import Block, Panel, side_by_side
from xlgmm.tables.cells import as_text, counted, listed, name_key, quoted
from xlgmm.tables.kinds import Kinds, any_in_row, kinds_of
from xlgmm.tables.records import records_of
from xlgmm.tables.summaries import MENTION
from xlgmm.tables.table import Grid, Table, name_columns


def find_table(
    grid: Grid, header: int | None, rows: range | None, wanted: Sequence[str], decimal: str | None
) -> Table:
    """`header` and `rows` are the user's word on where the table is, as the file numbers rows."""
    kinds = kinds_of(grid)
    filled = np.flatnonzero(kinds.any(axis=1))
    if not len(filled):
        raise XlgmmError(f"{grid.name} is empty; give a file with a column of numbers.")
    top, bottom = (filled[[0, -1]] + grid.first_row).tolist()
    for option, row in ("--header", header), ("--data-rows", rows and max(rows[0], top)):
        if row and not top <= row <= bottom:
            raise XlgmmError(f"{option} must name a row of {grid.name} from {top} to {bottom}.")
    given = rows and range(rows.start - grid.first_row, min(rows.stop, bottom + 1) - grid.first_row)
    keys = set(map(name_key, wanted))

    def blocks_in(panels: list[range]) -> dict[Block, Table]:
        blocks = [b for p in panels for b in Panel(grid, kinds, p, keys).blocks(header)]
        if given:
            blocks = [b for b in blocks if given[0] in b.rows] or blocks[-1:]
            blocks = [
                replace(b, rows=range(b.rows.start, max(b.rows.stop, given.stop))) for b in blocks
            ]
        return {block: _table(grid, kinds, block, decimal) for block in blocks}

    tables = blocks_in(panels := side_by_side(kinds))
    if len(panels) > 1 and not any(table.has(wanted) for table in tables.values()):
        whole = blocks_in([range(grid.width)])
        tables = whole if any(table.has(wanted) for table in whole.values()) else tables
    block = _chosen(tables, wanted)
    table = records_of(tables[block], kinds, block.header, wanted, given, ask_name=header is None)
    if table.rows and block.header is None and header is None:
        table.notes.append(f"{grid.name} has no header, so row {table.row_number(0)} is data.")
    if beside := int(np.delete(kinds.any(axis=0), block.columns).sum()):
        table.notes.append(f"Left out {counted(beside, 'column')} beside the table.")
    inside = any_in_row(kinds[:, block.columns.start : block.columns.stop])
    inside[table.grid_rows] = False
    if block.header is not None:
        inside[block.header] = False
    if inside.any():
        # Notes go into workbooks, so they must not quote what was left out.
        left_out = grid.row_list(np.flatnonzero(inside))
        table.notes.append(f"Left out {left_out}, as not part of the table's data.")
    return table


def _table(grid: Grid, kinds: Kinds, block: Block, decimal: str | None) -> Table:
    """Names are made across the whole row, so that two tables side by side share none."""
    row = block.header
    labels = [""] * grid.width if row is None else grid.row_texts(row, range(grid.width))
    is_used = any_in_row(kinds[block.rows.start : block.rows.stop].T)
    columns = [c for c, label in enumerate(labels) if label.strip() or is_used[c]]
    names = name_columns([labels[column] for column in columns], columns)
    names = {name: column for name, column in names.items() if column in block.columns}
    return Table(grid, names, block.rows, grid.name, decimal, [*filter(None, [grid.encoding_note])])


def _chosen(tables: dict[Block, Table], wanted: Sequence[str]) -> Block:
    """The block with the wanted columns. Settings and statistics do not compete with data."""

    def is_details(block: Block) -> bool:
        firsts = map(as_text, tables[block].grid.pick(block.columns[0], block.rows[:30]))
        tells = [t.endswith(":") or bool(MENTION.fullmatch(t)) for t in firsts if t.strip()]
        return 2 * sum(tells) > len(tells)

    having = [block for block, table in tables.items() if wanted and table.has(wanted)]
    blocks = having or list(tables)
    if len(blocks) > 1:
        blocks = [block for block in blocks if not is_details(block)] or blocks
    largest = max(blocks, key=lambda block: block.size * (1 if block.header is None else 2))
    rivals = [
        block
        for block in blocks
        if tables[block].names == tables[largest].names
        or (block.size > 2 and (having or 4 * block.size > largest.size))
    ]
    if len(rivals) > 1:
        raise _which_table({block: tables[block] for block in rivals}, wanted)
    return largest


def _which_table(tables: dict[Block, Table], wanted: Sequence[str]) -> XlgmmError:
    first = next(iter(tables.values()))
    grid, rivals, having = first.grid, list(tables), first.has(wanted)

    def way(block: Block) -> str:
        if block.header is not None:
            return f"--header {block.header + grid.first_row}"
        return f"--data-rows {tables[block].row_number(0)}-{tables[block].row_number(-1)}"

    ways = {way(block): block for block in rivals}
    if len(ways) < len(rivals):
        names = [quoted(name) for block in rivals for name in tables[block].names]
        return XlgmmError(
            f"{grid.name} has tables side by side; choose with --column from {listed(names)}."
        )
    choices = [
        f"{how} ({listed(list(map(quoted, tables[b].names)), 4)})" for how, b in ways.items()
    ]
    which = f"{'with' if having else 'and none has'} {listed(list(map(quoted, wanted)))}"
    return XlgmmError(
        f"{grid.name} has {len(rivals)} tables{f' {which}' * bool(wanted)}; "
        f"choose one with {' or '.join(choices[:6])}{' and so on' * (len(choices) > 6)}."
    )
