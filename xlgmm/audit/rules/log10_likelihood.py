"""LOG where LN belongs."""

import re
from collections.abc import Iterator

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect


class Log10Likelihood(Rule):
    kind, rank, is_method = "log10-likelihood", 59, True
    message = "The log-likelihood uses LOG, which is base 10. It needs LN."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        yield re.sub(r"\bLOG(10)?\(", "LN(", suspect.text)

    def names(self, mend: Mend) -> bool:
        return any(old in ("LOG(", "LOG10(") and new == "LN(" for old, new in mend.differences)
