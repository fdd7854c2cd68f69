"""A fit's method in one paragraph, with its own figures, as a paper would have it."""

from collections.abc import Iterator
from typing import Any

from xlgmm import __version__
from xlgmm.api.figures import in_units, p_value, quoted_rate, share_of_known
from xlgmm.mixture import Analysis, Rule
from xlgmm.tables import listed

_SHAPES = {
    "tied": "one covariance matrix for all components",
    "diag": "diagonal covariance matrices",
    "spherical": "spherical covariance matrices",
    "full": "unconstrained covariance matrices",
}
_RULES = {
    "bayes": "where the classes on either side are equally probable",
    "equal-density": "where the classes on either side have equal densities",
    "mean+sd": "{:g} standard deviations above the mean of the lower class",
    "specificity": "at a modelled specificity of {:g}",
    "posterior": "where the upper classes reach a posterior probability of {:g}",
}


def methods(fit: dict[str, Any], analysis: Analysis, by: str | None = None) -> str:
    """`by` names the column of the groups that share the fit."""
    parts = _data(fit, analysis), _model(fit, analysis, by), _results(fit, by), _tests(fit)
    return " ".join(sentence for part in parts for sentence in part)


def _data(fit: dict[str, Any], analysis: Analysis) -> Iterator[str]:
    curves, is_one = analysis.population.curves.k, len(fit["columns"]) == 1
    size = "the relative frequencies" if fit["n"] is None else f"{fit['n']:,} values"
    spread = f"{'equal' if fit['covariance'] == 'tied' else 'unequal'} variances"
    spread = spread if is_one else _SHAPES[fit["covariance"]]
    mixture = f"mixture of {curves} normal components with {spread}"
    way = "classification EM" if analysis.solution.hard else "maximum likelihood (EM algorithm)"
    yield (
        f"A {mixture if curves > 1 else 'single normal distribution'} was fitted to "
        f"{'the natural logarithms of ' * fit['log']}{size} of {listed(fit['columns'])} by {way}, "
        f"using xlgmm {__version__}."
    )
    if not fit["converged"]:
        yield "The algorithm was stopped before it had converged."
    limits = [f"{count:,} {side} a limit" for side, count in fit["censored"].items() if count]
    if limits:
        yield f"Censored values ({listed(limits)}) entered by the probability of their range."
    if (analysis.observed.is_range & (abs(analysis.observed.ends) < 1e300).all(axis=1)).any():
        yield "Binned values entered by the probability of their bin."
    if piles := [f"{pile.value:.10g}" for pile in analysis.population.piles]:
        yield f"Values of exactly {listed(piles)} were modelled as a point mass."
    if count := fit["outliers"]["count"]:
        what = "One value" if count == 1 else f"{count:,} values"
        yield f"{what} far from every component {'was' if count == 1 else 'were'} excluded."


def _model(fit: dict[str, Any], analysis: Analysis, by: str | None) -> Iterator[str]:
    if analysis.chosen_by:
        yield f"The number of components was chosen by {analysis.chosen_by}."
    if len(fit["classes"]) < fit["k"]:
        count = len(fit["classes"])
        classes = "one class" if count == 1 else f"{count} classes"
        yield f"Components with no gap between them were joined, which left {classes}."
    if by and analysis.study:
        yield (
            f"The {len(analysis.study.group_sizes)} groups of {by} shared the components and had "
            "their own mixing weights."
        )
    if known := [f"{one['count']:,} {one['label']}" for one in fit["known"]]:
        yield (
            f"Samples of known status ({listed(known)}) were held in their class; they informed "
            "the components but not the weights."
        )


def _results(fit: dict[str, Any], by: str | None) -> Iterator[str]:
    def interval(low: str, high: str) -> str:
        return f" (95% CI {low} to {high})"

    weights = [
        f"{one['weight']:.1%}"
        + (interval(f"{one['low']:.1%}", f"{one['high']:.1%}") if one["low"] is not None else "")
        + f" for {one['name']}"
        for one in fit["classes"]
    ]
    if len(weights) > 1 and fit["n"] != sum(one["count"] for one in fit["known"]):
        yield f"The {'overall ' * bool(by)}weights were {listed(weights)}."
    for cutoff in (cutoff for cutoff in fit["cutoffs"] if cutoff["value"] is not None):
        pair = [fit["classes"][number - 1] for number in cutoff["between"]]
        if not all(fit["sds"][one["clusters"][0] - 1] for one in pair):
            continue
        rule, value = Rule.parse(cutoff["rule"]), in_units(fit, cutoff["value"])
        if None not in (ends := (cutoff["low"], cutoff["high"])):
            value += interval(*(in_units(fit, end) for end in ends))
        placed = (
            f"was fixed in advance at {rule.level:.10g}"
            if rule.name == "fixed"
            else f"was placed {_RULES[rule.name].format(rule.level)}, at {value}"
        )
        yield (
            f"The cutoff between {pair[0]['name']} and {pair[1]['name']} {placed}; its modelled "
            f"sensitivity was {quoted_rate(cutoff, 'sensitivity')} and its specificity "
            f"{quoted_rate(cutoff, 'specificity')}."
        )
        seen = [
            f"{r} was {share_of_known(one)}" for r, one in (cutoff["known"] or {}).items() if one
        ]
        if seen:
            yield f"On the known samples, with exact binomial 95% intervals, {listed(seen)}."
    if intervals := fit["intervals"]:
        strata = "within groups" if by else "within known and unknown samples" * bool(fit["known"])
        widened = f" drawn {strata}, and for weights no narrower than Wilson's score interval"
        yield (
            f"Confidence intervals (CI) are percentile-bootstrap intervals from "
            f"{intervals['resamples']:,} resamples{widened * bool(strata)}."
        )


def _tests(fit: dict[str, Any]) -> Iterator[str]:
    if tests := fit["k_tests"]:
        each = [f"{p_value(one['p'])} for {one['k']} against {one['k'] + 1}" for one in tests]
        yield f"Parametric bootstrap likelihood-ratio tests (999 resamples) gave {listed(each)}."
    if (test := fit["goodness"]) and test["p"] is not None:
        yield (
            f"Observed against expected counts gave a deviance of {test['statistic']:,.1f} on "
            f"{test['df']} degrees of freedom ({p_value(test['p'])})."
        )
    if any(cutoff["sensitivity_range"] for cutoff in fit["cutoffs"]):
        yield (
            "Because the model did not fit the counts, sensitivity and specificity are given as "
            "ranges that allow for the unexplained values near the cutoff."
        )
