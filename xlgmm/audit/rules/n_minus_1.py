"""The sample variance's correction."""

import re
from collections.abc import Iterator

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.recognise.textbook import Expectation, Maximisation
from xlgmm.sheet.arrays import Array


class NMinusOne(Rule):
    kind, rank, is_method = "n-minus-1-variance", 69, True
    message = "The variance has an n-1 correction, which EM does not make."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        yield re.sub(r"-\s*1\)", ")", re.sub(r"/\(([\w$!.]+)\s*-\s*1\)", r"/\1", suspect.text))

    def names(self, mend: Mend) -> bool:
        n = mend.before.course.points.total

        def variances(_: Expectation | None, m: Maximisation) -> list[Array]:
            factors = m.sizes[:, None] / (m.sizes[:, None] - 1), n / (n - 1), n / (n - len(m.sizes))
            return [m.free.sds**2 * factor for factor in factors]

        return mend.shows_in_variance(variances)
