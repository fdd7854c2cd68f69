"""After the fit, a mean that is paired with a variance, or with another cluster's deviation."""

from collections.abc import Iterator

from xlgmm.audit.calculate.graph import NORMALS
from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.explain.references import References
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.rules.variance_as_sd import VarianceAsSd
from xlgmm.audit.trace import Trace
from xlgmm.sheet.formula import Call, Literal, Node, Operation, walk

_TAKING_A_SPREAD = NORMALS | {"NORM.INV", "NORMINV", "LOGNORM.INV", "LOGINV", "STANDARDIZE"}
_MOST_CELLS = 12


class WrongSpread(Rule):
    kind, rank = "wrong-component", 41
    message = "One cluster's mean is used with another cluster's standard deviation."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, references = trace.graph, References(trace.cells.book)
        for number in graph.in_order(trace.unexplained - trace.run.flow.pointwise):
            area, step = graph.pieces[number].area, trace.levels[number]
            if trace.goes_on({number}) or area.size > _MOST_CELLS:
                continue
            cell = Suspect(trace, references, trace.cells.corner(number), area, (number,), step)
            roles = {token.span: (token, role) for token, role in cell.roles}
            new = {}
            rule: Rule = self
            for first, second in _pairs(cell.tree):
                if first.span not in roles or second.span not in roles:
                    continue
                mean, (token, spread) = roles[first.span][1], roles[second.span]
                if mean.quantity is not Quantity.MEAN:
                    continue
                own = cell.cells_with(spread._replace(cluster=mean.cluster))
                is_own = not own or trace.holds(own[0], spread)
                if spread.quantity is Quantity.VARIANCE:
                    new[token], rule = f"SQRT({token.text})", VarianceAsSd()
                elif spread.quantity is Quantity.SD and not is_own and (read := cell.read(token)):
                    new[token], rule = cell.redirected(read, own[0]), self
            if new:
                change = cell.change(cell.with_tokens(new))
                yield Claim(rule, change.places, changes=[change])


def _pairs(tree: Node | None) -> Iterator[tuple[Node, Node]]:
    """What stands as a mean and a deviation: in a normal function, or in `mean + 2*deviation`."""
    for node in walk(tree) if tree else ():
        if isinstance(node, Call) and node.name in _TAKING_A_SPREAD and len(node.arguments) > 2:
            yield node.arguments[1], node.arguments[2]
        elif isinstance(node, Operation) and node.operators in (["+"], ["-"]):
            mean, term = node.arguments
            if isinstance(term, Operation) and term.operators == ["*"]:
                for count, spread in (term.arguments, term.arguments[::-1]):
                    if (
                        isinstance(count, Literal)
                        and isinstance(count.value, float)
                        and count.value > 1
                    ):
                        yield mean, spread
