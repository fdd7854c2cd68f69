"""Curves that were fitted to logarithms, and results that forget it or take another base."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.graph import NORMALS
from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.cutoff_cell import is_at_a_crossing
from xlgmm.audit.explain.references import References
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import replaced
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.trace import Trace
from xlgmm.sheet.formula import Call, Literal, Node, Operation, Reference, Span, walk

_BEYOND = 3  # ranges of the data, from their middle
_MOST_FORMULAS = 200
_BASES = {"LN": "LN", "LOG10": "LOG10", "LOG": "LOG10"}
_UNDONE = {"LN": "EXP({})", "LOG10": "10^({})"}


class LogScale(Rule):
    kind, rank = "mismatch", 38
    message = "The curves were fitted to logarithms."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, references = trace.graph, References(trace.cells.book)
        if not (name := _logarithm(trace)):
            return
        needs = f"A new value needs {name} too."
        late = graph.in_order(
            n for n in trace.run.fed - trace.proven if trace.levels[n] == trace.last_step
        )[:_MOST_FORMULAS]
        inputs = {need for n in graph.bells.intersection(late) for need in graph.needs[n]}
        for number in graph.in_order(inputs - trace.run.fed - trace.in_steps):
            cell = Suspect.of_piece(trace, references, number, trace.last_step)
            if cell.tree and (edits := list(_other_logarithm(cell.tree, name))):
                change = cell.change(replaced(cell.text, edits))
                yield Claim(self, change.places, changes=[change], detail=needs)
        for number in late:
            cell = Suspect.of_piece(trace, references, number, trace.last_step)
            for find, detail in (
                (_unlogged, needs),
                (_other_base, f"{name} is undone by {_UNDONE[name].format('x')}."),
            ):
                if edits := [e for node in cell.nodes for e in find(cell, node, name)]:
                    change = cell.change(replaced(cell.text, edits))
                    yield Claim(self, change.places, changes=[change], detail=detail)


def _logarithm(trace: Trace) -> str | None:
    """The function that makes the data, if they are one cell's logarithm and nothing more."""
    number = trace.cells.owner(trace.table.columns[0].places[0])
    tree = None if number is None else trace.graph.pieces[number].filled.tree
    if isinstance(tree, Call) and len(tree.arguments) == 1:
        return _BASES.get(tree.name)
    return None


def _other_logarithm(node: Node, name: str) -> Iterator[tuple[Span, str]]:
    is_single = isinstance(node, Call) and len(node.arguments) == 1
    if isinstance(node, Call) and is_single and _BASES.get(node.name, name) != name:
        yield (node.span[0], node.span[0] + len(node.name)), name


def _unlogged(cell: Suspect, node: Node, name: str) -> Iterator[tuple[Span, str]]:
    is_normal = isinstance(node, Call) and node.name in NORMALS - {"LOGNORM.DIST"}
    for first in node.arguments[:1] if is_normal and isinstance(node, Call) else ():
        yield from _other_logarithm(first, name)
        reads = [one for one in walk(first) if isinstance(one, Reference)]
        if len(reads) == 1 and not any(isinstance(one, Call) for one in walk(first)):
            x, (read,) = cell.trace.today.points.x[:, 0], reads
            value = cell.trace.cells.actual.number(Place(read.sheet or cell.home, *read.area[:2]))
            logged = np.log(value) if name == "LN" else np.log10(value)
            if abs(value - x.mean()) > _BEYOND * np.ptp(x) > abs(logged - x.mean()) * _BEYOND:
                yield first.span, f"{name}({cell.text[slice(*read.span)]})"


def _other_base(cell: Suspect, node: Node, name: str) -> Iterator[tuple[Span, str]]:
    """Only where a cutoff or a mean is turned back, alone or with a spread added."""
    if not isinstance(node, Call | Operation) or not node.arguments:
        return
    function, base = (
        node.name if isinstance(node, Call) else "".join(node.operators),
        node.arguments[0],
    )
    is_ten = function in ("^", "POWER") and isinstance(base, Literal) and base.value == 10
    if is_ten if name == "LN" else function == "EXP":
        power = node.arguments[-1]
        first = (
            power.arguments[0]
            if isinstance(power, Operation) and power.operators[0] in "+-"
            else power
        )
        read = cell.references.read(cell.text[slice(*first.span)], cell.home)
        is_mean = any(t.span == first.span and r.quantity is Quantity.MEAN for t, r in cell.roles)
        if is_mean or (read and is_at_a_crossing(cell.trace, read.corner)):
            yield node.span, _UNDONE[name].format(cell.text[slice(*power.span)])
