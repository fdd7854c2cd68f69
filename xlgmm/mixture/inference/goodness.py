"""The deviance test of a fit to a table of bins."""

from typing import NamedTuple

import numpy as np

from xlgmm.mixture.search.solution import Solution
from xlgmm.special import chi_square_tail


class Goodness(NamedTuple):
    """A small `p` says that the curves miss the counts by more than chance would."""

    statistic: float
    df: int
    p: float | None


def deviance(solution: Solution) -> Goodness | None:
    """None unless every row is a bin, and no two different bins overlap."""
    sample = solution.survey.sample
    if not sample.is_range.all():
        return None
    lower, upper = sample.distinct_ranges.bounds.T
    if (lower[1:] < upper[:-1]).any():
        return None
    counts = sample.range_counts[sample.range_counts > 0]
    statistic = max(
        0.0, 2 * float(counts @ np.log(counts / sample.total) - solution.log_likelihood)
    )
    freedom = len(lower) - 1 - solution.parameter_count
    return Goodness(
        statistic, freedom, chi_square_tail(statistic, freedom) if freedom > 0 else None
    )
