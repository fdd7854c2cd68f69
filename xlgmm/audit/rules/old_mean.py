"""The variance, taken before the mean has moved."""

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.recognise.textbook import Expectation, Maximisation
from xlgmm.sheet.arrays import Array


class OldMean(Rule):
    kind, rank, is_method = "old-mean-in-variance", 65, True
    message = "The variance is taken around the old mean, not the new one."

    def names(self, mend: Mend) -> bool:
        def variances(e: Expectation | None, m: Maximisation) -> list[Array]:
            return [m.free.sds**2 + (m.theta.means - e.theta.means) ** 2] if e else []

        return mend.shows_in_variance(variances)
