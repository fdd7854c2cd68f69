"""Sheets that cluster in another way, so that the report can name it."""

import re
from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.calculate.graph import Graph
from xlgmm.audit.recognise.data import columns_in
from xlgmm.audit.recognise.numbers import Numbers
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.model import Formulas, Workbook

_DISTANCE = re.compile(r"ABS\(.*-|-.*\^|POWER\(.*-|SUMXMY2|NORM\.?DIST", re.IGNORECASE)
_MOST_FORMULAS, _MOST_COLUMNS, _MOST_LINES, _MOST_CLUSTERS = 50_000, 6, 60, 9
_FUZZINESS = (2, 1.5, 2.5, 3)


def other_method(book: Workbook, deadline: float) -> str | None:
    """By the centres: each is the mean of its own points, or of all by powers of shares."""
    blocks = [
        block for sheet in book.sheets for block in sheet.blocks if isinstance(block, Formulas)
    ]
    if sum(block.area.size for block in blocks) > _MOST_FORMULAS or not any(
        _DISTANCE.search(b.text) for b in blocks
    ):
        return None
    graph = Graph(cells := Cells(book, deadline))
    figures = Numbers(cells.actual.of(piece) for piece in graph.pieces)
    for column in columns_in(graph, set(range(len(graph.pieces))), set())[:_MOST_COLUMNS]:
        x = column.line.values
        for line in list(_lines(graph, len(x)))[:_MOST_LINES]:
            labels, shares = np.unique(line), line.view(np.float64)
            if 1 < len(labels) <= min(_MOST_CLUSTERS, len(x) // 2):
                if figures.has(
                    [x[line == label].mean() for label in labels]
                ).all() and _is_fed_back(graph):
                    return "hard assignment" if graph.bells else "k-means"
            elif 0 <= shares.min() <= shares.max() <= 1:
                centres = [shares**m @ x / (shares**m).sum() for m in _FUZZINESS]
                if figures.has(centres).any():
                    return "fuzzy c-means"
    return None


def _lines(graph: Graph, n: int) -> Iterator[Array]:
    for piece in graph.pieces:
        if n in (bits := graph.cells.actual.bits(piece)).shape and piece.filled.references:
            yield from bits.T if len(bits) == n else bits


def _is_fed_back(graph: Graph) -> bool:
    """Averages by group are k-means only if the groups come from distances."""
    distances = [
        n for n, piece in enumerate(graph.pieces) if _DISTANCE.search(piece.filled.block.text)
    ]
    return any(graph.gathers(number, 4) for number in graph.downstream(distances))
