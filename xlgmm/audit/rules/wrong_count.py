"""The wrong divisor."""

import re

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.recognise.roles import WEIGHTS, Quantity


class WrongCount(Rule):
    kind, rank = "wrong-count", 71
    message = "The sum is divided by the wrong count."

    def names(self, mend: Mend) -> bool:
        if any(
            s.old_role
            and s.new_role
            and s.old_role.quantity is s.new_role.quantity is Quantity.SIZE
            for s in mend.swaps
        ):
            return bool(mend.role and mend.role.quantity not in WEIGHTS)
        _, slash, divisor = (mend.old or "").rpartition("/")
        counts = [
            old
            for old, _ in mend.differences
            if old and old in divisor and re.match(r"\d|COUNT|ROWS", old)
        ]
        return bool(slash and counts and mend.role and mend.role.parameter)

    def detail(self, mend: Mend) -> str:
        return mend.change_in_words
