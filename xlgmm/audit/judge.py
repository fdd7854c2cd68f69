"""Stage 4: the verdict. The search may be as clever as it likes; only what is here decides."""

from collections.abc import Sequence

from xlgmm.audit.claims import Claim, Strength
from xlgmm.audit.findings import Verdict
from xlgmm.audit.recognise.roles import OBJECTIVES, Quantity
from xlgmm.audit.trace import Trace


def is_certified(trace: Trace) -> bool:
    """Whether the sheet, given a probe's data and start, works out what the textbook does: every
    cluster's new mean (or weight, if the means are fixed), or for Solver the objective. No
    further steps may be left unexplained."""
    if trace.has_broken_chain:
        return False
    if not trace.last_step:
        return any(role.quantity in OBJECTIVES for role in trace.holders)
    wanted = set(range(trace.k)) - set(trace.course.variant.fixed_means)
    return wanted <= {role.cluster for role in trace.holders if role.quantity is Quantity.MEAN}


def verdict(traces: Sequence[Trace], failing: Sequence[Claim], errors: int) -> Verdict:
    """`errors` counts the faults that a correction has borne out, or that a rule has named by their
    numbers. `failing` are the claims that are left."""
    strengths = {claim.strength for claim in failing}
    if errors or Strength.WITNESS in strengths:
        return "fail"
    if not traces or Strength.OPEN in strengths or not all(map(is_certified, traces)):
        return "inconclusive"
    return "pass"
