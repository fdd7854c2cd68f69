"""Reasons to doubt a sound fit, in words."""

from itertools import combinations

import numpy as np

from xlgmm.advice import Choice, advise, choice
from xlgmm.mixture.defaults.analysis import Analysis
from xlgmm.mixture.defaults.gaps import gaps, joined_at
from xlgmm.mixture.defaults.rivals import rivals
from xlgmm.mixture.doubt import Doubt
from xlgmm.mixture.inference.cutoff import calls, cutoffs
from xlgmm.mixture.inference.rule import Rule
from xlgmm.mixture.model.batch import whiten
from xlgmm.mixture.model.population import Population
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.search.fitting import bic_of_one, sketched
from xlgmm.mixture.search.solution import NEGLIGIBLE_BIC, STRONG_BIC, Candidate, Solution, faults
from xlgmm.special import normal_tail

# Two like clusters that are 2 deviations apart have merged into one hump.
_MOST_MISCALLED = 0.16
_LEAST_BHATTACHARYYA = 0.5
_SKEWED = 0.5
_LEAST_SEEN = 0.05  # of a curve, on the measured side of a limit
_FEWEST_UNKNOWN = 20  # fewer leave a weight uncertain by more than a fifth
_MISLABELLED = 1e-4  # the probability of its own class, for a row judged without its label
_MOST_NAMED = 10


def doubts_about(analysis: Analysis) -> list[Doubt]:
    """The faults of the fit, and what a careful statistician would add."""
    population, solution = analysis.population, analysis.solution
    if analysis.is_two_values:
        return []
    doubts = _no_gap(analysis) + _set_aside(analysis) + _typed_limits(analysis)
    doubts += faults(solution, population) + _on_known_samples(analysis)
    if population.d > 1:
        return doubts + _blended(population) + _one_would_do(solution)
    doubts += _no_clean_cutoff(population) + _hidden(solution, population) + _misfit(analysis)
    pooled = analysis.pooled
    return doubts + _one_would_do(solution) + _one_more(pooled) + _better_logged(pooled)


def better_than(fitted: Candidate, candidates: list[Candidate]) -> Candidate | None:
    """The best fit on another scale or with another shape, if the evidence for it is strong."""
    best = min((row for row in candidates if row.usable), key=lambda row: row.bic, default=fitted)
    is_other = (best.log, best.covariance) != (fitted.log, fitted.covariance)
    return best if is_other and best.bic <= fitted.bic - STRONG_BIC else None


def _no_gap(analysis: Analysis) -> list[Doubt]:
    if analysis.has_gap is not False or analysis.population.k == 1:
        return []
    sentence = (
        "The data show no clear gap, so there may be no separate groups: a single skewed or flat "
        "peak also takes several curves."
    )
    return [Doubt("no-gap", sentence)]


def _set_aside(analysis: Analysis) -> list[Doubt]:
    wild = analysis.observed.only(analysis.wild)
    if not wild.total:
        return []
    what = "1 outlier was" if wild.total == 1 else f"{wild.total:,.0f} outliers were"
    return [Doubt("outliers", f"{what} set aside, far from every cluster: {_values(wild)}.")]


def _values(rows: Sample) -> str:
    distinct = np.unique(rows.values, axis=0)
    names = [", ".join(f"{value:.10g}" for value in row) for row in distinct[:_MOST_NAMED]]
    named = ", ".join(names if rows.d == 1 else map("({})".format, names))
    return named + f" and {len(distinct) - _MOST_NAMED:,} more" * (len(distinct) > _MOST_NAMED)


def _on_known_samples(analysis: Analysis) -> list[Doubt]:
    study, kept, said = analysis.study, analysis.observed.only(~analysis.wild), []
    if not (study and kept.strata and study.homes):
        return []
    unknown = kept.masses @ ~kept.is_known
    if not unknown:
        said.append(
            "Every row is a known sample, so nothing shows how common each class is. Their "
            "weights are set equal, and are no estimate."
        )
    elif unknown < _FEWEST_UNKNOWN:
        said.append(
            f"The weights come from the unknown rows alone, which number {unknown:,.0f}. "
            "Bayes' cutoff depends on them; the equal-density rule does not."
        )
    # The curves stretch towards a mislabelled row, so it is judged by the pooled ones.
    pooled = study.pooled.population
    for label, home in enumerate(study.homes):
        own = kept.only(kept.strata.codes == len(kept.strata.groups) + label)
        if own.n and pooled.classes[home].curves and study.pooled.has_gap:
            shares = pooled.by_class(pooled.scored(own)[0])
            called = calls(pooled, cutoffs(pooled, Rule()), own, shares.argmax(axis=1))
            is_strange = (shares[:, home] < _MISLABELLED) & (called != home)
            if (strange := own.only(is_strange & ~pooled.is_piled(own))).total:
                said.append(
                    f"Some samples known as {kept.strata.labels[label]!r} lie well within another "
                    f"class, and stretch the curves of their own: {_values(strange)}. Check them."
                )
    return [Doubt("known-samples", sentence) for sentence in said]


def _typed_limits(analysis: Analysis) -> list[Doubt]:
    """A pile at 0 is what it seems. One at another end may be a limit of the instrument."""
    doubts = []
    for pile in (pile for pile in analysis.piles_seen if pile.value and not pile.inner):
        is_low = pile.value < analysis.population.scale.to_units(
            analysis.solution.model.means.mean()
        )
        option = "below" if is_low else "above"
        as_limit = Choice(
            f"Read it as {'<' if is_low else '>'}{pile.value:.10g}", {option: pile.value}
        )
        advice = advise(f"give --{option} {pile.value:.10g}", "have it read as one", as_limit)
        sentence = (
            f"{pile.weight:.0%} of the values are {pile.value:.10g}, at an end of the data. If "
            f"that is a limit of measurement, {advice}."
        )
        doubts.append(Doubt("typed-limit", sentence))
    return doubts


def _no_clean_cutoff(population: Population) -> list[Doubt]:
    """Overlap is judged at equal densities, the cutoff that treats both classes alike."""
    warnings, noun = [], population.noun
    both = (cutoffs(population, rule) for rule in (Rule("equal-density"), Rule()))
    for fair, bayes in zip(*both, strict=True):
        lower, upper = fair.between
        miscalled = 1 - ((fair.sensitivity or 0.5) + (fair.specificity or 0.5)) / 2
        if population.classes[lower - 1].pile or population.classes[upper - 1].pile:
            continue
        if miscalled > _MOST_MISCALLED:
            reason = f"the best one still miscalls {miscalled:.0%} of each, on average"
        elif min(bayes.sensitivity or 0, bayes.specificity or 0) < 0.5:
            reason = f"Bayes' rule gives most of the smaller {noun} to the larger"
        else:
            continue
        warnings.append(
            Doubt(
                "overlap",
                f"{population.pair_name(lower - 1, upper - 1, capital=True)} overlap too much for "
                f"a cutoff to mean much: {reason}.",
            )
        )
    return warnings


def _hidden(solution: Solution, population: Population) -> list[Doubt]:
    """Curves that lie almost wholly beyond a limit."""
    ranges, curves, warnings = solution.survey.points.ranges, solution.model, []
    if not ranges:
        return []
    lower, upper = ranges.bounds.T
    limits = [(-1, upper[lower == -np.inf], "below"), (1, lower[upper == np.inf], "above")]
    for side, ends, word in limits:
        limit = side * (side * ends).min(initial=np.inf)
        seen = normal_tail(side * (curves.means[:, 0] - limit) / curves.sds[:, 0])
        warnings += [
            Doubt(
                "beyond-limit",
                f"{population.cluster_name(number, capital=True)} lies almost wholly {word} the "
                f"limit of {population.scale.to_units(limit):.7g}. The data give its weight, but "
                "not its centre or spread, so a cutoff next to it is rough.",
            )
            for number in population.curve_places[seen < _LEAST_SEEN]
        ]
    return warnings


def _misfit(analysis: Analysis) -> list[Doubt]:
    assert analysis.comparison
    test, count = analysis.comparison.test, analysis.comparison.curves.parameter_count
    if test.p is None and analysis.comparison.is_table_of_bins:
        sentence = f"{test.df + 1 + count} bins are too few to settle and test {count} parameters."
        return [Doubt("misfit", f"{sentence} Use a smaller k, or equal spreads.")]
    if not test.is_misfit:
        return []
    p = f"p = {test.p:.2g}" if (test.p or 0) >= 1e-4 else "p < 0.0001"
    figures = f"deviance {test.statistic:,.1f} on {test.df} degrees of freedom, {p}"
    return [Doubt("misfit", f"The curves miss the counts by more than chance would ({figures}).")]


def _blended(population: Population) -> list[Doubt]:
    model = population.curves
    warnings, log_determinants = [], whiten(model.covariances)[1]
    for pair in map(list, combinations(range(model.k), 2)):
        root, log_determinant = whiten(model.covariances[pair].mean(axis=0))
        z = root @ np.subtract(*model.means[pair])
        if z @ z / 8 + (log_determinant - log_determinants[pair].mean()) / 2 < _LEAST_BHATTACHARYYA:
            warnings.append(
                Doubt(
                    "overlap",
                    f"{population.pair_name(pair[0], pair[1], capital=True)} overlap too much to "
                    "tell their rows apart. Use the probabilities rather than the cluster numbers.",
                )
            )
    return warnings


def _one_would_do(solution: Solution) -> list[Doubt]:
    model = solution.model
    if model.k == 1:
        return []
    bic = bic_of_one(solution)
    if not bic <= solution.bic + NEGLIGIBLE_BIC:
        return []
    return [
        Doubt(
            "one-cluster",
            f"One cluster fits as well as {model.k} (BIC {bic:,.1f} against {solution.bic:,.1f}; "
            "lower is better), so these data alone do not show separate groups.",
        )
    ]


def _one_more(analysis: Analysis) -> list[Doubt]:
    """Whoever gave k may not have counted the piles."""
    solution, population = analysis.solution, analysis.population
    curves, points = solution.model, solution.survey.fine
    if not population.piles or len({row.k for row in solution.candidates}) > 1:
        return []
    larger = sketched(solution.survey.sample, curves.k + 1).model
    if len(joined_at(larger, gaps(larger, points))) <= curves.k:
        return []
    more = population.k + 1
    advice = advise(f"Try k = {more}.", None, choice(f"Fit {more} clusters", k=more))
    sentence = (
        f"A pile counts among the {population.k} clusters, and the other values show one more "
        f"group than is left for them. {advice}"
    )
    return [Doubt("too-few-clusters", sentence)]


def _better_logged(analysis: Analysis) -> list[Doubt]:
    solution, fitted, rows = analysis.solution, analysis.fitted, analysis.candidates
    points, whole = solution.survey.fine, solution.survey.whole
    z = (points.x[0] - whole.means.item()) / whole.sds.item()
    if fitted.log or np.average(z**3, weights=points.masses) < _SKEWED:
        return []
    if analysis.has_gap is None:  # a textbook fit has no rivals in its table
        sizes = range(1, solution.model.k + 1)
        rows = rows + rivals(analysis.observed, analysis.population.scale, solution, sizes)
    best = better_than(fitted, rows)
    if not (best and best.log):
        return []
    spreads = " with equal spreads" * (best.covariance == "tied")
    options = advise(
        "the log option" + " and tied covariance" * (best.covariance == "tied"),
        "that scale",
        choice(f"Use a log scale{spreads}", log=True, covariance=best.covariance),
    )
    return [
        Doubt(
            "log-scale",
            f"The data are skewed and fit better on a log scale{spreads} (BIC lower by "
            f"{fitted.bic - best.bic:,.0f}, with k = {best.k}). Try {options}: skew alone can look "
            "like an extra cluster.",
        )
    ]
