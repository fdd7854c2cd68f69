"""a/2*v for a/(2*v), a/a+b for a/(a+b), x-m^2 for (x-m)^2."""

from collections.abc import Iterator

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import replaced
from xlgmm.sheet.formula import Node, Operation, Span


class MissingBrackets(Rule):
    kind, rank = "mismatch", 74
    message = "Brackets are missing, so the formula is worked out in the wrong order."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        spans = [span for node in suspect.nodes for span in _groups(suspect.text, node)]
        for own in (spans, *([span] for span in spans)):
            yield replaced(
                suspect.text, [(span, f"({suspect.text[slice(*span)]})") for span in own]
            )

    def names(self, mend: Mend) -> bool:
        return set(mend.differences) == {("", "("), ("", ")")}


def _groups(text: str, node: Node) -> Iterator[Span]:
    if not isinstance(node, Operation):
        return
    if (at := "".join(node.operators).find("/*")) >= 0:
        yield text.index("/", node.arguments[at].span[1]) + 1, node.span[1]
    first, last = node.arguments[0], node.arguments[-1]
    if node.operators[0] in "+-" and isinstance(first, Operation) and first.operators[-1] == "/":
        yield text.index("/", first.arguments[-2].span[1]) + 1, node.span[1]
    if node.operators[0] in "+-" and isinstance(last, Operation) and last.operators[0] in "/^":
        yield node.span[0], text.index(last.operators[0], last.arguments[0].span[1])
