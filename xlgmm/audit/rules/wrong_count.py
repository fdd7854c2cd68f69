"""The wrong divisor."""

import re
from collections.abc import Iterator

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import replaced
from xlgmm.audit.recognise.roles import WEIGHTS, Quantity
from xlgmm.sheet.formula import Literal, Operation


class WrongCount(Rule):
    kind, rank = "wrong-count", 71
    message = "The sum is divided by the wrong count."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        """All the points, or all but those that the divisor counts."""
        for node in (node for node in suspect.nodes if isinstance(node, Operation)):
            divisor = node.arguments[-1]
            if node.operators[-1] == "/" and not isinstance(divisor, Literal | Operation):
                old, total = suspect.text[slice(*divisor.span)], suspect.number_of_points
                for new in (total, f"({total}-{old})"):
                    yield replaced(suspect.text, [(divisor.span, new)])

    def names(self, mend: Mend) -> bool:
        if any(
            s.old_role
            and s.new_role
            and s.old_role.quantity is s.new_role.quantity is Quantity.SIZE
            for s in mend.swaps
        ):
            return bool(mend.role and mend.role.quantity not in WEIGHTS)
        _, slash, divisor = (mend.old or "").rpartition("/")
        counts = [
            old
            for old, _ in mend.differences
            if old and old in divisor and re.match(r"\d|COUNT|ROWS", old)
        ]
        counts += [new for _, new in mend.differences if "COUNT(" in new]
        return bool(slash and counts and mend.role and mend.role.parameter)

    def detail(self, mend: Mend) -> str:
        return mend.change_in_words
