"""A density times another cluster's weight."""

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.recognise.roles import WEIGHTS


class SwappedWeights(Rule):
    kind, rank, is_method = "swapped-weights", 70, True
    message = "A density is multiplied by another cluster's weight."

    def names(self, mend: Mend) -> bool:
        pairs = [(swap.old_role, swap.new_role) for swap in mend.swaps]
        is_swap = any(
            a and b and {a.quantity, b.quantity} <= WEIGHTS and a.step == b.step for a, b in pairs
        )
        return is_swap and mend.is_in_e_step
