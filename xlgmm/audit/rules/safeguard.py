"""Rounding, a floor or a stopping rule, which the check itself looks past."""

import math
from collections.abc import Iterator

from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.tolerances import STORED
from xlgmm.audit.trace import Trace


class Safeguard(Rule):
    kind = "safeguard"
    message = "Rounding, a floor or a stopping rule moves this away from plain EM."

    def cautions(self, trace: Trace) -> Iterator[Claim]:
        for role, own in sorted(trace.holders.items(), key=lambda item: item[0].step):
            found, right = trace.cells.actual.number(own[0]), trace.graph.ideal.number(own[0])
            if role.parameter and not math.isclose(found, right, rel_tol=STORED) and right == right:
                yield Claim(self, own[:1], Strength.CAUTION, expected=right)
                return
