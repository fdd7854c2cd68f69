"""Formulas after the fit, whatever they are for, must keep each cluster's parameters together."""

from collections.abc import Iterator
from itertools import product

from xlgmm.audit.calculate.graph import BELLS, NORMALS
from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.explain.references import References
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import replaced
from xlgmm.audit.recognise.roles import Quantity, Role
from xlgmm.audit.rules.cumulative_density import CumulativeDensity
from xlgmm.audit.rules.variance_as_sd import VarianceAsSd
from xlgmm.audit.trace import Trace
from xlgmm.sheet.formula import Call, Literal, Node, Operation, Reference, Span, walk

_TAKING_A_SPREAD = NORMALS | {"NORM.INV", "NORMINV", "LOGNORM.INV", "LOGINV", "STANDARDIZE"}
_MOST_FORMULAS = 200
_Slip = tuple[Rule, Span, str]


class MixedClusters(Rule):
    kind, rank = "wrong-component", 37
    message = "One cluster's mean is used with another cluster's weight or standard deviation."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, references = trace.graph, References(trace.cells.book)
        late = set() if trace.has_broken_chain else trace.unexplained
        for number in graph.in_order(n for n in late if trace.levels[n] == trace.last_step)[
            :_MOST_FORMULAS
        ]:
            cell = Suspect.of_piece(trace, references, number, trace.last_step)
            roles = {token.span: role for token, role in cell.roles}
            slips = [
                slip
                for node in cell.nodes
                for slip in (*self._mixed(cell, roles, node), *_flags(cell, node))
            ]
            if slips:
                change = cell.change(replaced(cell.text, [slip[1:] for slip in slips]))
                yield Claim(slips[0][0], change.places, changes=[change])

    def _mixed(self, cell: Suspect, roles: dict[Span, Role], node: Node) -> Iterator[_Slip]:
        for first, second, quantity in _pairs(node):
            mean, other = roles.get(first.span), roles.get(second.span)
            if not (mean and other and mean.quantity is Quantity.MEAN):
                continue
            text, own = (
                cell.text[slice(*second.span)],
                cell.cells_with(other._replace(cluster=mean.cluster)),
            )
            # A lognormal's moments add halves of a variance to its mean.
            is_moment = (
                isinstance(node, Operation)
                and "EXP(" in cell.text
                and not any(
                    isinstance(n, Literal) and isinstance(n.value, float) and n.value % 0.5
                    for n in walk(node)
                )
            )
            if (quantity, other.quantity) == (Quantity.SD, Quantity.VARIANCE) and not is_moment:
                yield VarianceAsSd(), second.span, f"SQRT({text})"
            elif other.quantity is quantity and own and not cell.trace.holds(own[0], other):
                read = cell.references.read(text, cell.home)
                yield self, second.span, cell.redirected(read, own[0]) if read else text


def _normals(node: Node) -> list[Call]:
    return [
        n for n in walk(node) if isinstance(n, Call) and n.name in NORMALS and len(n.arguments) == 4
    ]


def _pairs(node: Node) -> Iterator[tuple[Node, Node, Quantity]]:
    """What stands as a mean, and what stands as its deviation or its weight."""
    if isinstance(node, Call) and node.name in _TAKING_A_SPREAD and len(node.arguments) > 2:
        yield node.arguments[1], node.arguments[2], Quantity.SD
    elif isinstance(node, Operation) and node.operators in (["+"], ["-"]):
        mean, term = node.arguments
        if isinstance(term, Operation) and term.operators == ["*"]:
            for count, spread in (term.arguments, term.arguments[::-1]):
                if (
                    isinstance(count, Literal)
                    and isinstance(count.value, float)
                    and count.value > 1
                ):
                    yield mean, spread, Quantity.SD
    elif isinstance(node, Operation) and node.operators == ["*"]:
        curves = [n for n in walk(node) if isinstance(n, Call) and n.name in BELLS - {"EXP"}]
        inside = (
            [n for n in walk(curves[0]) if isinstance(n, Reference)] if len(curves) == 1 else []
        )
        yield from product(inside, node.arguments, [Quantity.WEIGHT])


def _flags(cell: Suspect, node: Node) -> Iterator[_Slip]:
    """A density and a cumulative probability cannot be added."""
    if isinstance(node, Operation) and set(node.operators) == {"+"}:
        flags = [own[0].arguments[3] for term in node.arguments if len(own := _normals(term)) == 1]
        typed = [flag for flag in flags if isinstance(flag, Literal)]
        for flag in (one for one in typed if bool(one.value) != bool(typed[0].value)):
            yield MixedFlags(), flag.span, cell.text[slice(*typed[0].span)]


class MixedFlags(Rule):
    kind = CumulativeDensity.kind
    message = "One cluster's density is added to another's cumulative probability."
