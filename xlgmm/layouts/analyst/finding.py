"""The Summary sheet's sentences, as formulas that follow the data."""

from xlgmm.layouts.analyst.as_built import AsBuilt
from xlgmm.layouts.analyst.classes import Classes
from xlgmm.layouts.analyst.cutoffs import Cutoffs
from xlgmm.layouts.analyst.data import Data
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.scoring import Scoring
from xlgmm.layouts.analyst.wording import percent, whole
from xlgmm.layouts.page import Formula, Region, either, words
from xlgmm.mixture import plural

_LEAST_SEPARATION = 0.8  # a lower sensitivity or specificity miscalls one value in five

_SHAPES = {
    "full": "each cluster with its own spread",
    "tied": "all clusters with the same spread",
    "diag": "no correlation within a cluster",
    "spherical": "round clusters",
}


def basis(
    plan: Plan, pages: Pages, as_built: AsBuilt | None, scoring: Scoring, deviance: Region | None
) -> Formula:
    """What was fitted, and what was not an ordinary value."""
    skipped: str = pages.skipped
    if as_built:  # blank rows at the end show only while nothing has changed
        skipped = f"MAX({skipped},{as_built.same_data}*{as_built.skipped})"
    scale = plan.scale.text(" on the natural-log scale")
    shape = plan.equal_spreads.text(
        _SHAPES["tied"], _SHAPES["full" if plan.is_template else plan.covariance]
    )
    others = {"Outliers among them, set aside": str(pages.n_outliers)}
    if plan.d == 1:
        others["Known only by a limit or a bin"] = f"SUM({pages.range_times})"
    if plan.rows.known:
        others["Known samples, in no weight or count"] = (
            f"IF({pages.has_calls},{pages.n_given}-{pages.n_outliers}-SUM({scoring.counted}),0)"
        )
    said = [either(f"{n}>0", words(f" {what}: ", whole(n), ".")) for what, n in others.items()]
    if deviance:
        statistic, freedom, p = deviance.columns
        figures = Formula(f"FIXED({statistic},2)"), " on ", freedom, " degrees of freedom, p "
        shown = Formula(f'IF({p}<0.001,"< ","= ")&FIXED(MAX({p},0.001),3)')
        test = words(" Deviance ", *figures, shown, ".")
        said.append(either(f"ISNUMBER({p})", test))
    return words(
        words("A Gaussian mixture", scale, ", ", shape, ". Values counted: "),
        whole(pages.n_given),
        ". Blank or unusable rows skipped: ",
        whole(skipped),
        ".",
        *said,
    )


def sentences(
    plan: Plan,
    pages: Pages,
    data: Data,
    scoring: Scoring,
    fit: FitSheet,
    classes: Classes | None,
    cutoffs: Cutoffs | None,
) -> Formula:
    subject = plan.scale.text("On a log scale, the values", "The values")

    def share(j: int, weight: Region) -> Formula:
        label = pages.names.labels[j]
        return words(either(f"ISTEXT({label})", words(label, ", ")), percent(weight))

    if classes and cutoffs:
        rows = zip(plan.population.classes, classes.in_words, classes.weights, strict=True)
        groups = [
            words(centre, " (a pile, " if one.pile else " (", share(j, weight), ")")
            for j, (one, centre, weight) in enumerate(rows)
        ]
        opening = f" are described by {len(groups)} {plural(plan.noun)}, centred on "
        found = words(
            subject, opening, _listed(groups), ". ", _cutoff_sentence(plan, pages, fit, cutoffs)
        )
        if plan.snapshot and plan.snapshot.analysis.has_gap is False:
            found = words(either(pages.as_built, "No separate groups: no clear gap. "), found)
    elif classes and plan.joins_clusters:
        opening = words("No separate groups. ", subject, " form one peak, with a median of ")
        ending = f". {plan.k} clusters only trace its shape, so there is no cutoff."
        found = words(opening, classes.in_words, ending)
    elif plan.k == 1:
        about = words(", centred on ", classes.in_words) if classes else ""
        found = words(
            subject, " are described by a single cluster", about, ", so there is no cutoff."
        )
    else:
        grey = f"SUMPRODUCT({pages.times},{scoring.grey})"
        found = words(
            f"The rows are described by {plan.k} clusters, with weights of ",
            _listed([share(j, weight) for j, weight in enumerate(fit.weights)]),
            ". Rows in the grey zone, where no cluster reaches a probability of ",
            percent(pages.grey),
            ": ",
            whole(grey),
            ".",
        )
    instructions = (
        f"To begin, paste up to {len(data.values):,} values into the Value column of the Data "
        "sheet (Paste Special, Values), and type their name in its header. The clusters, the "
        "cutoffs and the chart then appear here. The Settings sheet has the log scale, equal "
        "spreads and the clusters' names. Everything is a formula; there are no macros."
    )
    return either(pages.has_calls, found, either(data.is_empty, instructions))


def _cutoff_sentence(plan: Plan, pages: Pages, fit: FitSheet, cutoffs: Cutoffs) -> Formula:
    values = [Formula(value) for value in cutoffs.in_words]
    by_rule = words("By the ", cutoffs.rule, " rule ")
    if len(values) > 1:
        stated = words("the cutoffs between them are ", _listed(values), ".")
    else:
        interval: str = ""
        if cutoffs.interval:
            low, high = (fit.digits.in_units(end) for end in cutoffs.interval.columns)
            both = words(" (95% interval ", low, " to ", high, ")")
            interval = either(f"COUNT({cutoffs.interval})=2", both)
        stated = words(
            "the cutoff is ",
            values[0],
            interval,
            ": a higher value is called ",
            pages.names.title(1),
            ".",
        )
    if not cutoffs.calling.cutoffs:
        return words("Each pile takes the rows with its value, and no others.")
    missing = (
        f"cutoffs do not separate the {plural(plan.noun)}, so each value is called its likeliest "
        f"{plan.noun}."
    )
    return words(by_rule, either(cutoffs.calling.usable, stated, missing))


def cautions(
    plan: Plan,
    pages: Pages,
    fit: FitSheet,
    cutoffs: Cutoffs | None,
    as_built: AsBuilt | None,
    single_bic: Region | None,
    misfit: Region | None,
) -> Formula:
    """xlgmm's own warnings while they apply, and otherwise those that formulas can give."""
    no_spread = "A cluster has no spread of its own, so do not rely on a cutoff next to it. "
    live = [either(f"{fit.collapsed}>0", no_spread)]
    if cutoffs and cutoffs.bayes and single_bic:
        errors = ",".join(map(str, cutoffs.bayes_errors))
        overlap = f"OR(COUNT({errors})<{2 * len(cutoffs.bayes)},MIN({errors})<{_LEAST_SEPARATION})"
        live += [
            either(overlap, "Some clusters overlap too much for a cutoff to mean much. "),
            either(f"{single_bic}<={fit.bic}", "By BIC, a single cluster fits as well. "),
        ]
    live += [Formula(misfit)] if misfit else []
    said = words(*live)
    if as_built:
        typed = [part for warning in as_built.warnings for part in (warning, " ")]
        changed = (
            "The data or the fit have changed, so intervals and the choice of k are out of date. "
        )
        said = either(pages.as_built, words(*typed), words(changed, said))
    return either(
        pages.has_fit,
        words(said, *([cutoffs.cautions[j] for j in cutoffs.bayes] if cutoffs else [])),
    )


def _listed(items: list[Formula]) -> Formula:
    parts: list[str] = [items[0]]
    for index, item in enumerate(items[1:], 2):
        parts += [" and " if index == len(items) else ", ", item]
    return words(*parts)
