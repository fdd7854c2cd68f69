"""In Excel a leading minus binds tighter than a power."""

import re
from collections.abc import Iterator

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import replaced
from xlgmm.sheet.formula import Operation


class MinusBeforeSquare(Rule):
    kind, rank, is_method = "minus-before-square", 62, True
    message = "Excel reads -(x-m)^2 as (-(x-m))^2, so the exponent has lost its minus sign."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        nodes = suspect.nodes
        powers = [node for node in nodes if isinstance(node, Operation) and node.operators == ["^"]]
        spans = [node.span for node in powers if suspect.text[node.span[0]] == "-"]
        yield replaced(
            suspect.text, [(span, f"-({suspect.text[span[0] + 1 : span[1]]})") for span in spans]
        )

    def names(self, mend: Mend) -> bool:
        return bool(re.search(r"\(-.*\^", mend.old or "")) and mend.shows_in_e_step(
            lambda e: e.log_densities + e.distances
        )
