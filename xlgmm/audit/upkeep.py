"""Faults that need no statistics: text among the data, old stored results, and error values."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xlgmm.audit.cells import Cells, Place, places_in
from xlgmm.audit.data import Table, read_as_numbers
from xlgmm.audit.decompile import Decompiled
from xlgmm.audit.edits import replaced, spelling
from xlgmm.audit.faults import Fault
from xlgmm.audit.fits import LOGARITHMS
from xlgmm.audit.program import SUM, Node, descendants
from xlgmm.sheet import arrays
from xlgmm.sheet.formula import Call, Operation, Reference, parse, walk
from xlgmm.sheet.formula import Node as Term
from xlgmm.sheet.functions import FUNCTIONS
from xlgmm.sheet.model import Block, CellError, Constants, Workbook
from xlgmm.sheet.schedule import Filled, Piece


class Repair(NamedTuple):
    """A fault that must be put right in a copy of the workbook before the rest can be judged."""

    fault: Fault
    sheet: str
    block: Block
    replaces: Block | None = None


def numbers_as_text(cells: Cells, table: Table) -> Iterator[Repair]:
    for line in (line for held in table.columns for line in held):
        bits = line.bits(cells)
        numbers = read_as_numbers(bits)
        for point in np.flatnonzero(arrays.is_text(bits) & ~np.isnan(numbers)).tolist():
            place, number = line.place(cells, point), float(numbers[point])
            filled = cells.block(place)
            if not filled or filled.block.area.size == 1:
                typed = Constants(place.area, np.array([[number]]))
                fault = Fault("number-as-text", [place], expected=number)
                yield Repair(fault, place.sheet, typed, filled.block if filled else None)


def stray_references(lifted: Decompiled) -> Iterator[Repair]:
    by_block = defaultdict(list)
    for slide in lifted.slides:
        by_block[slide.filled].append(slide)
    for filled, slides in by_block.items():
        places, changes = places_in(filled.sheet, filled.block.area), []
        for node in walk(parse(filled.block.text)):
            for _, slid, axis, ahead in slides:
                if isinstance(node, Reference) and (node.area, node.fixed) == (
                    slid.area,
                    slid.fixed,
                ):
                    fixed = node.fixed[0] or axis == 0, node.fixed[1] or axis == 1
                    like = node if ahead else replace(node, fixed=fixed + fixed)
                    area = node.moved(-ahead * (1 - axis), -ahead * axis)
                    changes.append((node.span, spelling(str(slid.sheet), area, places[0], like)))
                    break
        following = descendants(lifted.item(places[at])[0] for at in (0, len(places) // 2))
        loops = (
            refusal.piece for refusal in lifted.cells.values.refusals if refusal.piece.circular
        )
        matters = any(piece.filled is filled for piece in loops)
        if changes and (matters or any(node.op == SUM and node.level for node in following)):
            block = replace(filled.block, text=replaced(filled.block.text, changes))
            fault = Fault("missing-dollar", places, fix="=" + block.text)
            if slides[0].ahead:
                fault.kind, fault.detail = "mismatch", "Each cell reads another point's value."
            yield Repair(fault, filled.sheet, block, filled.block)


def unentered_likelihoods(blocks: set[Filled]) -> Iterator[Repair]:
    """SUM(LN(...)) over a range, without array entry: Excel then sums one point or none."""
    for filled in sorted(blocks, key=lambda filled: (filled.sheet, filled.block.area)):
        nodes = walk(filled.tree) if filled.tree and not filled.block.array else ()
        sums = (node for node in nodes if isinstance(node, Call) and node.name == "SUM")
        logs = (term for total in sums for term in total.arguments if isinstance(term, Call))
        if any(term.name in LOGARITHMS and _cuts_a_range(term) for term in logs):
            detail = "Without array entry this SUM sees one point at most; use SUMPRODUCT."
            fault = Fault("short-range", places_in(filled.sheet, filled.block.area), detail=detail)
            yield Repair(fault, filled.sheet, replace(filled.block, array=(1, 1)), filled.block)


def _cuts_a_range(node: Term) -> bool:
    if isinstance(node, Operation) or (isinstance(node, Call) and FUNCTIONS[node.name].elementwise):
        return any(map(_cuts_a_range, node.arguments))
    return isinstance(node, Reference) and node.area.size > 1


def repaired(book: Workbook, repairs: list[Repair]) -> Workbook:
    gone = {repair.replaces for repair in repairs}
    sheets = []
    for sheet in book.sheets:
        added = [repair.block for repair in repairs if repair.sheet == sheet.name]
        sheets.append(replace(sheet, blocks=[b for b in sheet.blocks if b not in gone] + added))
    return replace(book, sheets=sheets)


def miscopied(cells: Cells, table: Table) -> Iterator[Fault]:
    """Values that differ between typed copies of the data. The commonest one counts as right."""
    for lines in (held for held in table.columns if len(held) > 1):
        values = np.array([read_as_numbers(line.bits(cells)) for line in lines])
        usual = np.median(values, axis=0) if len(lines) > 2 else values[0]
        for copy, point in np.argwhere(np.abs(values - usual) > 1e-9 * np.abs(usual)).tolist():
            detail = "The data are typed more than once, and this copy differs."
            yield Fault(
                "mismatch",
                [lines[copy].place(cells, point)],
                expected=float(usual[point]),
                detail=detail,
            )


def left_out(cells: Cells, table: Table) -> Iterator[Fault]:
    """Numbers that continue the data, where no formula reads them."""
    line = table.columns[0][0]
    values, last = read_as_numbers(line.bits(cells)), line.place(cells, -1)
    low, high = np.nanmin(values), np.nanmax(values)
    places = []
    while True:
        last = Place(last.sheet, last.row + line.upright, last.column + (not line.upright))
        if cells.block(last) or not 2 * low - high <= cells.number(last) <= 2 * high - low:
            break
        places.append(last)
    summaries = np.nanmean(values), np.nanstd(values, ddof=1), np.nansum(values), table.n
    if (
        places
        and np.isfinite(values[-1])
        and not np.isclose(cells.number(places[0]), summaries, 1e-3).any()
    ):
        yield Fault(
            "short-range", places, detail="These values follow the data, but no formula reads them."
        )


def has_results(cells: Cells) -> bool:
    """Libraries that cannot calculate store nothing, or 0 for every formula."""
    stored = (filled.block.stored for filled in cells.blocks if filled.block.stored is not None)
    return any(value not in (None, 0, "") for grid in stored for value in grid.flat)


def stale(cells: Cells, blocks: set[Filled | None]) -> Iterator[Fault]:
    places, first = [], None
    for filled in (filled for filled in cells.blocks if filled in blocks):
        area, stored = filled.block.area, filled.block.stored
        if stored is not None:
            kept = arrays.only_numbers(arrays.from_grid(stored), np.nan)
            fresh = cells.values.numbers(filled.sheet, area)
            slack = 1e-6 * np.abs(fresh) + 1e-9 * np.nan_to_num(np.abs(fresh)).max() + 1e-12
            for row, column in np.argwhere(np.abs(kept - fresh) > slack).tolist():
                places.append(Place(filled.sheet, area.top + row, area.left + column))
                first = first or f"The file has {kept[row, column]:.10g}."
    if first and has_results(cells):
        yield Fault("stale-result", places, expected=cells.number(places[0]), detail=first)


def error_cells(lifted: Decompiled, blocks: set[Filled], checked: set[Node]) -> Iterator[Fault]:
    """The cells where errors arise. Outside the steps, #N/A only tells a chart to skip a point."""
    cells = lifted.cells
    for filled in (filled for filled in cells.blocks if filled in blocks):
        area = filled.block.area
        failed = np.argwhere(arrays.is_error(cells.stores[filled.sheet].read(area))).tolist()
        places = [Place(filled.sheet, area.top + row, area.left + column) for row, column in failed]
        places = [
            place
            for place in places[:2000]
            if cells.value(place) != CellError("#UNKNOWN!")
            and (cells.value(place) != CellError("#N/A") or lifted.item(place)[0] in checked)
            and not _reads_error(cells, filled, place)
        ]
        if places:
            is_needed = any(
                lifted.item(place)[0] in checked or lifted.item(place)[0].level for place in places
            )
            yield Fault("error-cell", places, severity="error" if is_needed else "warning")


def _reads_error(cells: Cells, filled: Filled, place: Place) -> bool:
    piece = Piece(filled, cells.tile(place))
    for node in filled.references:
        store = cells.stores[str(node.sheet)]
        if arrays.is_error(store.bits[store.window(piece.reach(node))]).any():
            return True
    return False
