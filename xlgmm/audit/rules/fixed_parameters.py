"""Weights or spreads that no step updates."""

from collections.abc import Iterator

from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.recognise.roles import SPREADS, WEIGHTS, Quantity
from xlgmm.audit.trace import Trace


class FixedWeights(Rule):
    kind, message = "fixed-weights", "The weights are never updated."

    def cautions(self, trace: Trace) -> Iterator[Claim]:
        if trace.k > 1 and _is_fixed(trace, WEIGHTS, trace.course.variant.fixed_weights):
            yield Claim(self, trace.final_means, Strength.CAUTION)


class FixedSpreads(Rule):
    kind, message = "fixed-spreads", "The spreads are never updated."

    def cautions(self, trace: Trace) -> Iterator[Claim]:
        if _is_fixed(trace, SPREADS, bool(trace.course.variant.fixed_spreads)):
            yield Claim(self, trace.final_means, Strength.CAUTION)


def _is_fixed(trace: Trace, forms: frozenset[Quantity], is_in_variant: bool) -> bool:
    return is_in_variant or (
        trace.last_step == 1 and not any(role.quantity in forms for role in trace.holders)
    )
