"""A cluster's sum over the number of all the points."""

import re
from collections.abc import Iterator

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import replaced, tokens


class DivideByN(Rule):
    kind, rank, is_method = "divide-by-n", 68, True
    message = "The sum is divided by the number of points, not by the cluster's own size."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        """The shares are one of the ranges, or of LET's names, that the formula has already."""
        text = suspect.text
        lines = [
            t.text
            for t in tokens(text)
            if t.text.startswith("_xlpm.") or (t.is_slot and ":" in t.text)
        ]
        counts = [m.span(1) for m in re.finditer(r"/((?:COUNTA?|ROWS)\([^()]*\))", text)]
        for line in dict.fromkeys(lines) if counts else ():
            yield replaced(text, [(span, f"SUM({line})") for span in counts])

    def names(self, mend: Mend) -> bool:
        n = mend.before.course.points.total
        return mend.shows_in_mean(lambda m: m.sums / n) or mend.shows_in_variance(
            lambda _, m: [m.free.sds**2 * m.sizes[:, None] / n], is_pooled=False
        )
