"""a/2*v for a/(2*v)."""

from collections.abc import Iterator

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import replaced
from xlgmm.sheet.formula import Operation, walk


class MissingBrackets(Rule):
    kind, rank = "mismatch", 57
    message = "A divisor lacks its brackets, so only its first factor divides."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        spans = [
            (suspect.text.index("/", node.arguments[at].span[1]) + 1, node.span[1])
            for node in (walk(suspect.tree) if suspect.tree else ())
            if isinstance(node, Operation) and (at := "".join(node.operators).find("/*")) >= 0
        ]
        for own in (spans, *([span] for span in spans)):
            yield replaced(
                suspect.text, [(span, f"({suspect.text[slice(*span)]})") for span in own]
            )

    def names(self, mend: Mend) -> bool:
        old, new = (str(text).count("/(") for text in (mend.old, mend.new))
        return set(mend.differences) == {("", "("), ("", ")")} and new > old
