"""Circular references that Excel iterates, unrolled into passes that have no cycles.

Pass 0 holds the stored results. It and all passes but the last are sheets of their own.
"""

import copy
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from xlgmm.sheet import arrays, trees
from xlgmm.sheet.address import Area, quote_sheet
from xlgmm.sheet.deadline import check_time
from xlgmm.sheet.formula import Reference
from xlgmm.sheet.graph import DependencyGraph, no_owners
from xlgmm.sheet.model import Formulas, Workbook
from xlgmm.sheet.schedule import Filled, Piece, whole
from xlgmm.sheet.store import Overlay, Store

PASSES = 4
_MOVING = "a reference that moves from one iteration to the next is not supported"

_Lags = tuple[int | None, ...]
"""For each awaited reference, how many passes back it reads; None if it is outside the loop."""


def unrolled(
    book: Workbook, order: list[Piece], stores: dict[str, Store]
) -> tuple[list[Filled], dict[str, str]]:
    """The blocks of every pass, and the real name of each sheet that this adds to the stores."""
    rank = {sheet.name: number for number, sheet in enumerate(book.sheets)}
    tiles = [tile for piece in _iterated(order, stores) for tile in piece.split(True, True)]
    tiles.sort(key=lambda tile: (rank[tile.filled.sheet], tile.area))
    lags = dict(zip(tiles, _lags(tiles, stores), strict=True))
    passes = _add_sheets(tiles, stores)
    looping = {tile.filled for tile in tiles}
    blocks = []
    for filled in dict.fromkeys(piece.filled for piece in order):
        if filled not in looping:
            blocks.append(filled)
            continue
        for area, own in _rectangles(filled, lags):
            part = filled.part(area)
            if own is None:
                blocks.append(part)
            else:
                blocks += [_in_pass(part, own, number) for number in range(1, PASSES + 1)]
    return blocks + list(_copies(blocks, tiles, passes, stores)), passes


def _sheet_of_pass(sheet: str, number: int) -> str:
    """No real sheet has square brackets in its name."""
    return sheet if number == PASSES else f"{sheet} [pass {number}]"


def _iterated(order: list[Piece], stores: dict[str, Store]) -> list[Piece]:
    """The circular pieces, and those that lie between one loop and another."""
    after, before = Overlay(stores), Overlay(stores)
    later = []
    for piece in order:
        if piece.circular or (piece.filled.tree and after.touches(piece.awaited())):
            after.mark([piece.place])
            later.append(piece)
    found = []
    for piece in reversed(later):
        if piece.circular or before.touches([piece.place]):
            before.mark(piece.awaited())
            found.append(piece)
    return found


def _lags(tiles: list[Piece], stores: dict[str, Store]) -> list[_Lags]:
    """The tiles come in the order in which Excel goes through them."""
    owners = no_owners(stores)
    lags: list[list[int | None]] = [[] for _ in tiles]
    ahead: dict[tuple[Filled, int], list[tuple[int, list[int]]]] = defaultdict(list)
    with DependencyGraph(owners, [tile.place for tile in tiles]) as graph:
        for number, tile in enumerate(tiles):
            for position, place in enumerate(tile.awaited()):
                nodes = graph.within(*place)
                is_ahead = bool(nodes) and owners.cells(*place).max() >= number
                lags[number].append(int(is_ahead) if nodes else None)
                if is_ahead:
                    ahead[tile.filled, position].append((number, nodes))
                else:
                    graph.needs[number] += nodes
    # Going from the last, each loop is cut where Excel enters it.
    for (_, position), readers in reversed(ahead.items()):
        check_time()
        for number, nodes in readers:
            graph.needs[number] += nodes
        makes_cycle = any(looped for _, looped in graph.groups())
        for number, nodes in readers:
            if makes_cycle:
                del graph.needs[number][-len(nodes) :]
            else:
                lags[number][position] = 0
    return [tuple(own) for own in lags]


def _add_sheets(tiles: list[Piece], stores: dict[str, Store]) -> dict[str, str]:
    sheets = dict.fromkeys(tile.filled.sheet for tile in tiles)
    passes = {_sheet_of_pass(name, number): name for number in range(PASSES) for name in sheets}
    for virtual, real in passes.items():
        stores[virtual] = store = copy.copy(stores[real])
        store.bits = np.full_like(store.bits, arrays.EMPTY)
    for tile in tiles:
        store, stored = stores[_sheet_of_pass(tile.filled.sheet, 0)], tile.stored
        bits = arrays.from_grid(np.zeros((1, 1)) if stored is None else stored)
        store.bits[store.window(tile.area)] = np.where(arrays.is_empty(bits), 0, bits)
    return passes


def _rectangles(filled: Filled, lags: dict[Piece, _Lags]) -> Iterator[tuple[Area, _Lags | None]]:
    """The block in parts whose tiles read the same passes, with None for those not iterated."""

    def runs(row: Piece) -> list[tuple[int, int, _Lags | None]]:
        groups = ((list(run), own) for own, run in groupby(row.split(True, True), lags.get))
        return [(run[0].area.left, run[-1].area.right, own) for run, own in groups]

    for pattern, band in groupby(whole(filled).split(True, False), runs):
        rows = list(band)
        for left, right, own in pattern:
            yield Area(rows[0].area.top, left, rows[-1].area.bottom, right), own


def _in_pass(filled: Filled, lags: _Lags, number: int) -> Filled:
    lag_of = dict(zip(map(trees.identity, filled.awaited), lags, strict=True))

    def redirected(reference: Reference) -> Reference:
        if (lag := lag_of.get(trees.identity(reference))) is None:
            return reference
        return replace(reference, sheet=_sheet_of_pass(str(reference.sheet), number - lag))

    sheet, steering = _sheet_of_pass(filled.sheet, number), list(map(redirected, filled.steering))
    if filled.is_pending or not filled.tree:
        return Filled(sheet, filled.block, None, _MOVING, steering)
    return Filled(
        sheet, filled.block, trees.with_references(filled.tree, redirected), steering=steering
    )


def _copies(
    blocks: list[Filled], tiles: list[Piece], passes: dict[str, str], stores: dict[str, Store]
) -> Iterator[Filled]:
    """For ranges that are only partly in the loop: their other cells, from the real sheet."""
    wanted = Overlay(stores)
    wanted.mark(place for one in blocks for place in whole(one).awaited() if place[0] in passes)
    for virtual, real in passes.items():
        wanted.mark(((virtual, tile.area) for tile in tiles if tile.filled.sheet == real), False)
        for area in wanted.column_runs(virtual):
            cell = Area.at(*area[:2])
            text = f"{quote_sheet(real)}!{cell.a1()}"
            source = Reference(real, cell, (False,) * 4, (0, len(text)))
            yield Filled(virtual, Formulas(area, text), source, is_copy=True)
