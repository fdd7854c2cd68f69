"""The Summary sheet's sentences, as formulas that follow the data."""

from xlgmm.layouts.analyst.as_built import AsBuilt
from xlgmm.layouts.analyst.cutoffs import Cutoffs
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.fit import Fit
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.scoring import Scoring
from xlgmm.layouts.analyst.wording import percent, whole
from xlgmm.layouts.page import Cells, Formula, either, words

_LEAST_SEPARATION = 0.8
_MOST_MISFIT = 0.6  # in simulations, under 1 in 100 right fits go above this

_SHAPES = {
    "full": "each cluster with its own spread",
    "tied": "all clusters with the same spread",
    "diag": "no correlation within a cluster",
    "spherical": "round clusters",
}


def basis(plan: Plan, pages: Pages, as_built: AsBuilt | None) -> Formula:
    """What was fitted, and how many rows were skipped."""
    skipped: str = pages.skipped
    if as_built:  # blank rows at the end show only while nothing has changed
        skipped = f"MAX({skipped},{as_built.same_data}*{as_built.skipped})"
    scale = " on the natural-log scale" * plan.log
    return words(
        f"A Gaussian mixture{scale}, {_SHAPES[plan.covariance]}. Values counted: ",
        whole(pages.n),
        ". Blank or unusable rows skipped: ",
        whole(skipped),
        ".",
    )


def sentences(
    plan: Plan, pages: Pages, data: Data, scoring: Scoring, fit: Fit, cutoffs: Cutoffs | None
) -> Formula:
    if plan.k == 1:
        about = words(", centred on ", fit.centres) if plan.d == 1 else ""
        found = words(
            "The values are described by a single cluster", about, ", so there is no cutoff."
        )
    elif cutoffs:
        clusters = [
            words(fit.centres[0, j], " (", percent(w), ")") for j, w in enumerate(fit.weights)
        ]
        opening = f"The values are described by {plan.k} clusters, centred on "
        found = words(opening, _listed(clusters), ". ", _cutoff_sentence(plan, fit, cutoffs))
    else:
        grey = f"SUMPRODUCT({pages.times},{scoring.grey})"
        found = words(
            f"The rows are described by {plan.k} clusters, with weights of ",
            _listed([percent(weight) for weight in fit.weights]),
            ". Rows in the grey zone, where no cluster reaches a probability of ",
            percent(pages.grey),
            ": ",
            whole(grey),
            ".",
        )
    instructions = (
        f"To begin, paste up to {len(data.values):,} values into the yellow column of the Data "
        "sheet (Paste Special, Values), and type their name in its header. The clusters, the "
        "cutoffs and the chart then appear here. Everything is a formula; there are no macros."
    )
    return either(pages.has_calls, found, either(data.is_empty, instructions))


def _cutoff_sentence(plan: Plan, fit: Fit, cutoffs: Cutoffs) -> Formula:
    values = [Formula(value) for value in cutoffs.in_words]
    by_rule = words("By the ", cutoffs.rule, " rule ")
    if plan.k > 2:
        stated = words("the cutoffs between them are ", _listed(values), ".")
    else:
        interval: str = ""
        if cutoffs.interval:
            low, high = (fit.digits.in_units(end) for end in cutoffs.interval.columns)
            both = words(" (95% interval ", low, " to ", high, ")")
            interval = either(f"COUNT({cutoffs.interval})=2", both)
        stated = words(
            "the cutoff is ", values[0], interval, ": a higher value is called cluster 2."
        )
    missing = "cutoffs do not separate the clusters, so each value is called its likeliest cluster."
    return words(by_rule, either(cutoffs.calling.usable, stated, missing))


def cautions(
    plan: Plan,
    pages: Pages,
    fit: Fit,
    cutoffs: Cutoffs | None,
    as_built: AsBuilt | None,
    single_bic: Cells | None,
) -> Formula:
    """xlgmm's own warnings while they apply, and otherwise those that formulas can give."""
    no_spread = "A cluster has no spread of its own, so do not rely on a cutoff next to it. "
    live = [either(f"{fit.collapsed}>0", no_spread)]
    if cutoffs and single_bic:
        errors = ",".join(map(str, cutoffs.bayes_errors))
        overlap = f"OR(COUNT({errors})<{2 * (plan.k - 1)},MIN({errors})<{_LEAST_SEPARATION})"
        live += [
            either(overlap, "Some clusters overlap too much for a cutoff to mean much. "),
            either(f"{single_bic}<={fit.bic}", "By BIC, a single cluster fits as well. "),
            either(
                f"{pages.misfit}>{_MOST_MISFIT}",
                "The curves follow the data poorly; if the chart shows a missed peak, type a "
                f"better start on {pages.where('Start')}. ",
            ),
        ]
    said = words(*live)
    if as_built:
        typed = [part for warning in as_built.warnings for part in (warning, " ")]
        changed = (
            "The data or the fit have changed, so intervals and the choice of k are out of date. "
        )
        said = either(pages.as_built, words(*typed), words(changed, said))
    return either(pages.has_fit, words(said, *(cutoffs.cautions if cutoffs else [])))


def _listed(items: list[Formula]) -> Formula:
    parts: list[str] = [items[0]]
    for index, item in enumerate(items[1:], 2):
        parts += [" and " if index == len(items) else ", ", item]
    return words(*parts)
