"""The logarithm outside the sum."""

import re
from collections.abc import Iterator

import numpy as np

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import replaced
from xlgmm.audit.places import Place
from xlgmm.sheet.formula import Call, Reference


class LogOfSum(Rule):
    kind, rank, is_method = "log-of-sum", 58, True
    message = (
        "The log-likelihood is the sum of each point's logarithm, not the logarithm of the sum."
    )

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        for node in suspect.nodes:
            inner = (
                node.arguments[0]
                if isinstance(node, Call) and node.name == "LN" and node.arguments
                else None
            )
            if isinstance(inner, Reference) and (
                text := suspect.trace.cells.formula(
                    Place(inner.sheet or suspect.home, *inner.area[:2])
                )
            ):
                if match := re.fullmatch(r"SUM\(([^(),]*)\)", text):
                    yield replaced(suspect.text, [(node.span, f"SUMPRODUCT(LN({match[1]}))")])
            elif (
                isinstance(inner, Call) and inner.name in ("SUM", "SUMPRODUCT") and inner.arguments
            ):
                parts = [suspect.text[slice(*one.span)] for one in inner.arguments]
                for at in range(len(parts)):
                    logged = [
                        f"LN({part})" if own == at else part for own, part in enumerate(parts)
                    ]
                    yield replaced(suspect.text, [(node.span, f"SUMPRODUCT({','.join(logged)})")])

    def names(self, mend: Mend) -> bool:
        course = mend.before.course
        steps = [e for step, e in course.e_steps.items() if step <= mend.before.last_step + 1]
        sums = np.array([np.log(course.points.counts @ np.exp(e.log_totals)) for e in steps])
        return mend.shows([sums[:, None]], np.array([[e.log_likelihood] for e in steps]))
