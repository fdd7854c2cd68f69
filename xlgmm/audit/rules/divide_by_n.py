"""A cluster's sum over the number of all the points."""

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend


class DivideByN(Rule):
    kind, rank, is_method = "divide-by-n", 68, True
    message = "The sum is divided by the number of points, not by the cluster's own size."

    def names(self, mend: Mend) -> bool:
        n = mend.before.course.points.total
        return mend.shows_in_mean(lambda m: m.sums / n) or mend.shows_in_variance(
            lambda _, m: [m.free.sds**2 * m.sizes[:, None] / n], is_pooled=False
        )
