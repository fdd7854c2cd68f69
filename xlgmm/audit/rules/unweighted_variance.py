"""Squared deviations with no responsibilities."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.recognise.textbook import Expectation, Maximisation
from xlgmm.sheet.arrays import Array


class UnweightedVariance(Rule):
    kind, rank, is_method = "unweighted-variance", 66, True
    message = "The squared deviations are not weighted by the responsibilities."

    def names(self, mend: Mend) -> bool:
        points = mend.before.course.points

        def variances(_: Expectation | None, m: Maximisation) -> Iterator[Array]:
            for divisor in (m.sizes[:, None], points.total, points.total - 1):
                yield points.counts @ m.deviations**2 / divisor
                yield np.abs(points.counts @ points.x**2 / divisor - m.theta.means**2)

        return mend.shows_in_variance(variances)
