"""The cells where error values arise."""

from collections.abc import Iterator

from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.places import Place
from xlgmm.audit.trace import Trace
from xlgmm.sheet import arrays
from xlgmm.sheet.model import CellError
from xlgmm.sheet.schedule import Piece

_MOST_CELLS = 2_000


class ErrorCell(Rule):
    kind, rank = "error-cell", 85
    message = "The formula gives an error."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        yield from (Claim(self, places) for places in _sources(trace, trace.proven, ()))
        lines = _lines_of_points(trace) - trace.proven
        yield from (Claim(self, places) for places in _sources(trace, lines, ()))

    def cautions(self, trace: Trace) -> Iterator[Claim]:
        """Outside the fit, #N/A only tells a chart to skip a point."""
        rest = _sources(trace, trace.run.fed - trace.proven, ("#N/A",))
        yield from (Claim(self, places, Strength.CAUTION) for places in rest)


def _lines_of_points(trace: Trace) -> set[int]:
    """A result for each point, without those that ask for #N/A to leave gaps in a chart."""
    graph = trace.graph
    return {
        n
        for n in trace.run.fed & trace.run.flow.pointwise
        if trace.table.n in graph.pieces[n].area.shape and "NA" not in graph.functions(n)
    }


def _sources(trace: Trace, numbers: set[int], harmless: tuple[str, ...]) -> Iterator[list[Place]]:
    graph, world = trace.graph, trace.cells.actual
    for number in graph.in_order(
        n for n in numbers if arrays.is_error(world.bits(graph.pieces[n])).any()
    ):
        places = [
            place
            for place in graph.places(number)[:_MOST_CELLS]
            if isinstance(value := world.value(place), CellError)
            and value.code not in (*harmless, "#UNKNOWN!")
            if not _reads_an_error(
                trace, Piece(graph.pieces[number].filled, trace.cells.tile(place))
            )
        ]
        if places:
            yield places


def _reads_an_error(trace: Trace, piece: Piece) -> bool:
    world, reads = (
        trace.cells.actual,
        ((str(node.sheet), piece.reach(node)) for node in piece.filled.references),
    )
    return any(
        arrays.is_error(world.stores[sheet].bits[world.window(sheet, area)]).any()
        for sheet, area in reads
    )
