"""A range that misses some points or clusters."""

import re
from collections.abc import Iterator

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect


class ShortRange(Rule):
    kind, rank = "short-range", 8
    message = "A range does not cover all the cells that it should."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        yield re.sub(r"\bSUM\(", "SUMPRODUCT(", suspect.text)

    def names(self, mend: Mend) -> bool:
        return _lacks_array_entry(mend) or any(
            old.area.size < new.area.size and old.sheet == new.sheet and old.area.overlap(new.area)
            for old, new, *_ in mend.swaps
        )

    def detail(self, mend: Mend) -> str:
        return (
            "Without array entry this SUM sees one point at most."
            if _lacks_array_entry(mend)
            else mend.change_in_words
        )


def _lacks_array_entry(mend: Mend) -> bool:
    return set(mend.differences) == {("SUM(", "SUMPRODUCT(")} and not re.search(
        r"SUM\([^()*/^]*\)", mend.old or ""
    )
