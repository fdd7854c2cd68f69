"""A reference that slid as its formula was filled, or that should have."""

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend


class MissingDollar(Rule):
    kind, rank = "missing-dollar", 7
    message = "A reference has its $ signs wrong, so the formula is wrong once it is filled."

    def names(self, mend: Mend) -> bool:
        return (
            bool(mend.swaps)
            and len(mend.places) > 1
            and all(swap.old[:2] == swap.new[:2] for swap in mend.swaps)
        )

    def detail(self, mend: Mend) -> str:
        old, new = (one._replace(sheet=None) for one in mend.swaps[0][:2])
        return f"Write {new} for {old}."
