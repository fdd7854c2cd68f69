"""Whatever a correction mends, and no other rule names."""

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend


class OtherSlip(Rule):
    kind, rank, message = "mismatch", 99, "The formula has a slip."

    def names(self, mend: Mend) -> bool:
        return bool(mend.new and mend.old)

    def detail(self, mend: Mend) -> str:
        return mend.change_in_words
