"""NORM.DIST with TRUE."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.graph import NORMALS
from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import replaced
from xlgmm.sheet.formula import Call
from xlgmm.special import normal_tail


class CumulativeDensity(Rule):
    kind, rank, is_method = "cumulative-density", 61, True
    message = (
        "This is the cumulative probability, not the density: the last argument must be FALSE."
    )

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        calls = (node for node in suspect.nodes if isinstance(node, Call))
        own = [
            call.arguments[-1]
            for call in calls
            if call.name in NORMALS | {"NORM.S.DIST"} and call.arguments
        ]
        yield replaced(suspect.text, [(last.span, "FALSE") for last in own])

    def names(self, mend: Mend) -> bool:
        if any(
            old in ("TRUE", "TRUE(", "TRUE()", "1") and new.startswith("FALSE")
            for old, new in mend.differences
        ):
            return True
        return mend.shows_in_e_step(
            lambda e: np.log(normal_tail(-e.deviations[..., 0] / e.theta.sds[:, :1]))
        )
