"""A count or a total of the results whose range stops short of the points, or slides off them."""

from collections.abc import Iterator

from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.explain.references import References
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import Range, Token, slots
from xlgmm.audit.places import Place
from xlgmm.audit.rules.missing_dollar import MissingDollar
from xlgmm.audit.rules.short_range import ShortRange
from xlgmm.audit.trace import Trace
from xlgmm.sheet.address import Area

_MOST_MISSED = 2  # points; a range that leaves out more may be meant to
_MOST_FORMULAS = 200


class SlidRange(Rule):
    kind, rank, message = MissingDollar.kind, 47, MissingDollar.message

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, references = trace.graph, References(trace.cells.book)
        sums = (
            (trace.run.fed & trace.run.flow.sums)
            - trace.proven
            - graph.upstream(trace.run.flow.bells)
        )
        for number in graph.in_order(sums)[:_MOST_FORMULAS]:
            block = graph.pieces[number].filled.block
            corner = Place(graph.pieces[number].filled.sheet, *block.area[:2])
            cell = Suspect(trace, references, corner, block.area, (number,), trace.last_step)
            if block.array or block.area.size >= trace.run.flow.many:
                continue
            lines = {t: pair for t in slots(cell.text) if (pair := _with_its_line(cell, t))}
            if len({line for _, line in lines.values()}) < len({r for r, _ in lines.values()}):
                continue  # neighbouring points are being compared
            for rule, mended in ((ShortRange(), _whole), (self, _anchored)):
                new = {token: mended(cell, *pair) for token, pair in lines.items()}
                if any(new[token] != read for token, (read, _) in lines.items()):
                    texts = {t: references.spell(one, cell.home) for t, one in new.items()}
                    change = cell.change(cell.with_tokens(texts))
                    yield Claim(rule, change.places, Strength.HUNCH, changes=[change])
                    break


def _with_its_line(cell: Suspect, token: Token) -> tuple[Range, Area] | None:
    """A range, and the line with a cell for each point that it covers or nearly does."""
    trace, read = cell.trace, cell.read(token)
    if (
        not read
        or min(read.area.shape) > 1
        or not 0 <= trace.table.n - read.area.size <= _MOST_MISSED
    ):
        return None
    top, left, bottom, right = read.area
    middle = Place(str(read.sheet), (top + bottom) // 2, (left + right) // 2)
    spans = [area for sheet, area in trace.table.columns[0].ranges if sheet == middle.sheet]
    spans += [block.area] if (block := trace.cells.block(middle)) else []
    for span in spans:
        own = span._replace(left=left, right=right)
        own = own if left == right else span._replace(top=top, bottom=bottom)
        is_inside = span.top <= top <= bottom <= span.bottom
        if own.size == trace.table.n and is_inside and span.left <= left <= right <= span.right:
            return read, own
    return None


def _whole(cell: Suspect, read: Range, line: Area) -> Range:
    return read._replace(area=line)


def _anchored(cell: Suspect, read: Range, line: Area) -> Range:
    """Held along its own length, if the formula is filled that way."""
    axis = int(line.shape[0] == 1)
    if cell.area.shape[axis] == 1:
        return read
    top, left, bottom, right = (held or at % 2 == axis for at, held in enumerate(read.anchors))
    return read._replace(anchors=(top, left, bottom, right))
