"""Reasons to doubt a fit, in words."""

from xlgmm.mixture.cutoff import Rule, cutoffs
from xlgmm.mixture.sample import Sample
from xlgmm.mixture.solution import Solution


def advice(sample: Sample, solution: Solution, logged: bool) -> list[str]:
    if sample.d > 1:
        return []
    return [
        f"Clusters {c.between[0]} and {c.between[1]} overlap too much for a cutoff to mean much."
        for c in cutoffs(solution.model, Rule("equal-density"))
        if (c.sensitivity or 0) + (c.specificity or 0) < 1.68
    ]
