"""A number where a formula belongs."""

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.formulas import slots


class PastedValue(Rule):
    kind, rank = "pasted-value", 4
    message = "A typed number stands where a formula belongs, and will not follow the data."

    def names(self, mend: Mend) -> bool:
        is_typed = mend.before.cells.actual.value(mend.places[0]) is not None and not slots(
            mend.old or ""
        )
        return is_typed and bool(mend.new or mend.claim.role)
