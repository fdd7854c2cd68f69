"""Which rows of a block are records, and which are units, captions, statistics or settings.

A row with a number is left out only on signs that agree. Where they are weaker, the user is asked.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.tables.body import Body
from xlgmm.tables.cells import quoted
from xlgmm.tables.footers import Footer
from xlgmm.tables.kinds import EMPTY, NUMBER, Kinds, Mask, any_in_row
from xlgmm.tables.summaries import is_total, mentions_in, summaries_in
from xlgmm.tables.table import SAMPLE_ROWS, Table

_MARGIN = 4  # rows that may stand above or below the records of a page


def records_of(
    block: Table,
    kinds: Kinds,
    header: int | None,
    wanted: Sequence[str],
    given: range | None,
    ask_name: bool,
) -> Table:
    """The block's records, with any empty rows among them. `given` fixes the first and last.

    With `ask_name`, a first row that could be a header of numbers is not taken for data unasked.
    """
    kinds = kinds[:, list(block.positions.values())]
    kept, span = np.zeros(len(kinds), bool), block.grid_rows
    assert isinstance(span, range)
    rows = span.start + np.flatnonzero(any_in_row(kinds[span.start : span.stop]))
    if len(rows):
        body = Body(replace(block, grid_rows=rows), kinds.T.take(rows, axis=1).T, wanted)
        is_record = np.isin(rows, given) if given else np.ones(len(rows), bool)
        if body.valued.any():
            with np.errstate(all="ignore"):
                inner, sure, doubtful = _judged(body, header, ask_name and header is None)
            if given:
                at = np.flatnonzero((sure | doubtful) & is_record)
                between = slice(at.min(initial=len(rows)), at.max(initial=0))
                is_record[between] &= inner[between]
            elif doubtful.any():
                raise _question(body, sure, doubtful, header)
            else:
                is_record = sure
        if len(records := rows[is_record]):
            _check_alignment(body, is_record, header)
            kept[records[0] : records[-1] + 1] = True
            kept[rows[~is_record]] = False
    return replace(block, grid_rows=np.flatnonzero(kept))


def _judged(body: Body, header: int | None, ask_name: bool) -> tuple[Mask, Mask, Mask]:
    """The rows that could be records wherever they stood, those that are, and those in doubt."""
    mentions = mentions_in(body)
    summaries, margins = summaries_in(body, mentions), _page_margins(body, header)
    headings = body.unlike & ~any_in_row(body.kinds[:, body.measures])
    headings[headings] = np.count_nonzero(body.kinds[headings], axis=1) == 1
    inner = ~(summaries | headings | margins | body.captioned)
    kept, doubtful = inner.copy(), np.zeros(len(body), bool)

    footer = Footer(body, body.valued & ~margins, summaries, mentions)
    kept[footer.start :], doubtful[footer.doubtful] = False, True
    first = int(body.valued.argmax())
    leads = [row for row in range(min(first, SAMPLE_ROWS)) if _is_lead(body, row, first, header)]
    kept[: max(leads, default=-1) + 1] = False

    others = body.valued & kept & ~doubtful
    if others[first]:
        top = slice(first, first + max(1, int(body.odd[first : first + _MARGIN + 1].argmin())))
        others[top] = False
        is_alone = body.odd[first] and not body.odd[others].any()
        is_far = is_alone and any(body.is_far(row, others) for row in range(first, top.stop))
        is_whole = any(body.texts(first)[column].isdecimal() for column in body.measures)
        if is_total(body, first, others) or (is_far and is_whole and body.nameless[top].all()):
            kept[: first + 1] = False  # a total on top, or a header's second line such as 450
        elif is_far:
            doubtful[top] = True
        elif ask_name and is_whole and body.is_far(first, others, 3, 4):
            doubtful[first] = True
    return inner, kept & ~doubtful, doubtful


def _is_lead(body: Body, row: int, first: int, header: int | None) -> bool:
    """Whether a row above the first number is a title, a rule or a row of units."""
    texts = body.texts(row)
    if len(texts) > 1 and not "".join(texts).strip("-=_"):
        return True
    if not (body.worded[row] or texts[body.measures[0]] == "-"):
        return header is None and bool(body.after_gap[row + 1 : first + 1].any())
    is_alike = (body.kinds[row] == body.kinds[first])[body.keys].any()
    is_odd = body.thin[row] or (body.is_named and len(texts) > 1 and not is_alike)
    return bool(is_odd) and NUMBER not in body.kinds[row]


def _page_margins(body: Body, header: int | None) -> Mask:
    """Each repeat of the header, and the lines around it that differ only by the page."""
    grid = body.table.grid
    margins, repeats = np.zeros(len(body), bool), np.flatnonzero(body.worded | body.unlike)
    if header is None:
        return margins
    columns = list(body.table.positions.values())
    for column in columns:
        (name,) = grid.pick(column, range(header, header + 1))
        repeats = repeats[
            np.array([c == name for c in grid.pick(column, body.rows[repeats])], bool)
        ]
    margins[repeats] = True
    for lead in range(min(_MARGIN, int(body.valued.argmax()))):  # such as a row of units
        below = repeats[repeats + lead + 1 < len(body)] + lead + 1
        margins[below] |= (body.kinds[below] == body.kinds[lead]).all(axis=1)

    def wording(texts: list[str]) -> str:
        return re.sub(r"[-\d.,]", "", "\0".join(texts))

    lines = defaultdict(list)
    for stop in [*repeats, len(body)] if len(repeats) else []:
        for row in range(max(0, stop - _MARGIN), stop):
            lines[wording(body.texts(row))].append(row)
    above = range(max(0, header - _MARGIN), header)
    titles = {wording(grid.row_texts(row, columns)) for row in above}
    for line, rows in lines.items():
        steps = np.nan_to_num(np.diff(body.figures[0][rows]))
        is_record = line == wording(body.texts(int(body.valued.argmax())))
        if not is_record and (len(rows) > 1 or line in titles) and np.isin(steps, (0, 1)).all():
            margins[rows] = line in titles or body.odd[rows].all() or margins[rows]
    return margins


def _question(body: Body, sure: Mask, doubtful: Mask, header: int | None) -> XlgmmError:
    table, first = body.table, int(doubtful.argmax())

    def span(rows: Mask) -> str:
        return "--data-rows {}-{}".format(*map(table.row_number, np.flatnonzero(rows)[[0, -1]]))

    example = " ".join(body.texts(first))
    is_name = (header is None and not sure[:first].any()) or not sure.any()
    without = f"--header {table.row_number(first)}" if is_name else span(sure)
    return XlgmmError(
        f"In {table.source_name}, {table.row_list(doubtful)} ({quoted(example)}) "
        f"may not be data; pass {without} if not, or {span(sure | doubtful)} if so."
    )


def _check_alignment(body: Body, is_record: Mask, header: int | None) -> None:
    """Refuse lines of text whose cells cannot be matched to the columns."""
    grid, rows = body.table.grid, body.rows[is_record]
    if grid.lengths is None:
        return
    first = rows[0] if header is None else header
    beyond = [column >= grid.lengths[first] for column in body.table.positions.values()]
    wrong = (body.kinds[:, beyond] != EMPTY).any(axis=1)[is_record]
    if grid.delimiter == " ":  # an empty cell leaves no trace, so a short row is doubtful too
        wrong = grid.lengths[rows] != grid.lengths[first]
    for row in rows[wrong][:1]:
        raise XlgmmError(
            f"Row {row + 1} of {grid.name} has {grid.lengths[row]} cells where row {first + 1} has "
            f'{grid.lengths[first]}; put quotes around any value with "{grid.delimiter}" in it '
            "and name every column, or set --delimiter or --header."
        )
