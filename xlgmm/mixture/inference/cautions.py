"""Reasons to doubt a sound fit, in words."""

import math
from itertools import combinations

import numpy as np

from xlgmm.mixture.doubt import Doubt
from xlgmm.mixture.inference.cutoff import Rule, cutoffs
from xlgmm.mixture.model.batch import whiten
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.search.fitting import sketches
from xlgmm.mixture.search.search import Search
from xlgmm.mixture.search.selection import Entry, winner
from xlgmm.mixture.search.solution import Solution
from xlgmm.mixture.search.survey import Survey

# Two like clusters that are 2 deviations apart have merged into one hump.
_MOST_MISCALLED = 0.16
_LEAST_BHATTACHARYYA = 0.5
# Differences in BIC that Kass and Raftery (1995) rate as negligible and as strong.
_NEGLIGIBLE, _STRONG = 2, 6
_SKEWED = 0.5


def advice(sample: Sample, solution: Solution, logged: bool) -> list[Doubt]:
    """What a careful statistician would add. `logged` says that the values are logarithms."""
    survey, model = Survey.of(sample), solution.model
    warnings = _no_clean_cutoff(model) if model.d == 1 else _blended(model)
    warnings += _one_would_do(survey, solution)
    if model.d == 1 and not logged:
        warnings += _better_logged(survey, model)
    return warnings


def _no_clean_cutoff(model: Mixture) -> list[Doubt]:
    """Overlap is judged at equal densities, the cutoff that treats both clusters alike."""
    warnings = []
    for fair, bayes in zip(
        cutoffs(model, Rule("equal-density")), cutoffs(model, Rule()), strict=True
    ):
        miscalled = 1 - ((fair.sensitivity or 0.5) + (fair.specificity or 0.5)) / 2
        if miscalled > _MOST_MISCALLED:
            reason = f"the best one still miscalls {miscalled:.0%} of each, on average"
        elif min(bayes.sensitivity or 0, bayes.specificity or 0) < 0.5:
            reason = "Bayes' rule gives most of the smaller cluster to the larger"
        else:
            continue
        lower, upper = fair.between
        warnings.append(
            Doubt(
                "overlap",
                f"Clusters {lower} and {upper} overlap too much for a cutoff to mean much: "
                f"{reason}.",
            )
        )
    return warnings


def _blended(model: Mixture) -> list[Doubt]:
    warnings, log_determinants = [], whiten(model.covariances)[1]
    for pair in map(list, combinations(range(model.k), 2)):
        root, log_determinant = whiten(model.covariances[pair].mean(axis=0))
        z = root @ np.subtract(*model.means[pair])
        if z @ z / 8 + (log_determinant - log_determinants[pair].mean()) / 2 < _LEAST_BHATTACHARYYA:
            warnings.append(
                Doubt(
                    "overlap",
                    f"Clusters {pair[0] + 1} and {pair[1] + 1} overlap too much to tell their rows "
                    "apart. Use the probabilities rather than the cluster numbers.",
                )
            )
    return warnings


def _one_would_do(survey: Survey, solution: Solution) -> list[Doubt]:
    model = solution.model
    if model.k == 1:
        return []
    shape = survey.shape(model.covariance, model.scales is not None)
    one = shape.constrain(*survey.whole.parts)
    roots, peaks = one.factors
    scatter = np.trace(roots[0, 0] @ survey.whole.covariances[0, 0] @ roots[0, 0].T)
    total = survey.sample.total
    bic = shape.parameter_count(1) * math.log(total) - total * (2 * peaks[0, 0] - scatter)
    if not bic <= solution.bic + _NEGLIGIBLE:
        return []
    return [
        Doubt(
            "one-cluster",
            f"One cluster fits as well as {model.k} (BIC {bic:,.1f} against {solution.bic:,.1f}; "
            "lower is better), so these data alone do not show separate groups.",
        )
    ]


def _better_logged(survey: Survey, model: Mixture) -> list[Doubt]:
    x, counts = survey.fine.x[0], survey.fine.masses
    z = (x - survey.whole.means.item()) / survey.whole.sds.item()
    if x.min() <= 0 or np.average(z**3, weights=counts) < _SKEWED or np.ptp(np.log(x)) < 1e-3:
        return []
    plain, logged = (_best(Sample(values, counts), model) for values in (x, np.log(x)))
    # The Jacobian turns a density of logarithms into one of the values, so the two can be compared.
    gain = plain.fair_bic - (logged.fair_bic + 2 * np.log(x) @ counts)
    if gain < _STRONG:
        return []
    return [
        Doubt(
            "log-scale",
            f"The data are skewed and fit better on a log scale (BIC lower by {gain:,.0f}, with "
            f"k = {logged.row.k}). Try the log option: skew alone can look like an extra cluster.",
        )
    ]


def _best(sample: Sample, model: Mixture) -> Entry:
    """The best fit of the model's shape with no more clusters than it has."""
    survey = Survey.of(sample)
    entries = sketches(Search(survey, survey.shape(model.covariance)), model.k)
    return entries[winner(entries)]
