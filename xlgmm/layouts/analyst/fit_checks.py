"""The checks that there is a fit, that it is the right one, and that the results follow from it."""

from collections.abc import Iterator
from dataclasses import replace

from xlgmm.layouts import convergence
from xlgmm.layouts.analyst.as_built import AsBuilt
from xlgmm.layouts.analyst.checks import Check
from xlgmm.layouts.analyst.cutoffs import Cutoffs
from xlgmm.layouts.analyst.em_formulas import CurveFormulas
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.analyst.scoring_sheet import ScoringSheet
from xlgmm.layouts.analyst.settings import LOG_SCALE, NEVER
from xlgmm.layouts.analyst.start import Start
from xlgmm.layouts.analyst.steps import Steps, likelihood_by_rows
from xlgmm.layouts.analyst.summary import Summary
from xlgmm.layouts.page import Region
from xlgmm.mixture.defaults.scales import LEAST_GAIN
from xlgmm.mixture.inference.boundaries import Boundary, boundaries

ROUNDING = 1e-6  # what a check allows: above any rounding, and below the digits that are shown
_CLASSES_HOLD = 0.5  # deviations; a mean that moves further may open or close a gap
_ASKS_FOR_LOGS = 0.15  # BIC for each value: less than the engine needs, since the user may decline
_BROKEN = "A formula has been changed. Run xlgmm verify on this file to find it."
_RESULT_SECTIONS = (
    "Cutoffs",
    "New values",
    "Goal Seek",
    "Fit",
    "Model check",
    "Choice of k",
    "As built",
    "Chart data",
)


def that_there_is_a_fit(plan: Plan, pages: Pages, steps: Steps) -> Iterator[Check]:
    def check(claim: str, measure: str, advice: str) -> Check:
        return Check(claim, measure, 0, advice, needs_fit=False)

    start = pages.where("Start")
    yield check(
        "The start can be used",
        f"1-{steps.start.usable}",
        f"The typed start on {start} needs every number, with weights and spreads above 0.",
    )
    yield check(
        "There is enough to fit",
        f"1-{pages.has_data}",
        f"The fit needs at least {max(2, plan.k)} values, and they cannot all be equal.",
    )
    if plan.is_template:
        gain = f"IFERROR({pages.name('gain_from_logs')},0)"
        yield check(
            "Logarithms would not fit far better",
            f"N({gain}>MAX({LEAST_GAIN},{_ASKS_FOR_LOGS}*N({pages.n})))",
            "The values are so skewed that the clusters and cutoffs may be far off. Set "
            f"{LOG_SCALE} to Yes on the Settings sheet, or to {NEVER} if this scale is right.",
        )
    yield check(
        "No cluster runs empty",
        f"{pages.has_data}*(1-{pages.has_fit})",
        f"A cluster was left with no values. Choose another start on {start}, or use fewer "
        "clusters.",
    )
    yield check(
        "The grey zone has a probability",
        f"{pages.has_fit}*IFERROR(1-({pages.grey}>=0.5)*({pages.grey}<1),1)",
        "The grey zone's probability must be a number from 0.5 to below 1.",
    )


def of_the_fit(
    plan: Plan, pages: Pages, steps: Steps, fit: FitSheet, as_built: AsBuilt | None
) -> Iterator[Check]:
    start, refits = pages.where("Start"), plan.schedule.refits
    if plan.joins_clusters and (screen := steps.start.screen):
        yield Check(
            "The clusters are near where they were when their classes were formed",
            f"SUMPRODUCT(MAX(ABS({fit.means}-{screen.means})/{fit.sds}))",
            _CLASSES_HOLD,
            "The clusters have moved, so the gaps between classes may have too. Build the "
            "workbook again.",
        )
    study = plan.snapshot and plan.snapshot.analysis.study
    if fit.strata and study and study.homes:
        rows = enumerate(study.homes, len(study.group_sizes))
        held = [(row, plan.population.classes[home].curves) for row, home in rows]
        yield Check(
            "The known samples' classes are in the order that they had",
            "+".join(
                [
                    "0",
                    *(
                        f"ABS(1-SUM({fit.strata.curves[row, c.start : c.stop]}))"
                        for row, c in held
                        if c
                    ),
                ]
            ),
            ROUNDING,
            "A class has passed another, so their names are mixed up. Check the labels on the Data "
            "sheet, or build the workbook again.",
        )
    if refits:
        sizes = ",".join(str(steps.sums_at(steps.count, j).size) for j in range(plan.k))
        yield Check(
            "Every value has its shares",
            f"ABS(SUM({sizes})-{pages.n})/MAX({pages.times})",
            ROUNDING,
            "A value is so far from every cluster that the EM steps leave it out: it has the "
            "lowest log density on the Data sheet. Correct it, or build the workbook again.",
        )
    collapsed = len(plan.snapshot.solution.collapsed) if plan.snapshot else 0
    yield Check(
        "No more clusters have collapsed than when built"
        if collapsed
        else "Every cluster has a spread of its own",
        str(fit.collapsed),
        collapsed,
        "A cluster has collapsed onto one value or onto tied values, so its deviation is only the "
        "smallest allowed. Look for an outlier, or use fewer clusters.",
    )
    yield Check(
        "EM has converged: the distance still to go",
        _still_to_go(plan, steps, fit),
        steps.start.tolerance,
        f"EM has not converged in its {steps.count} steps. Paste the values on "
        f"{pages.where('Fit')} into the typed start on {start} and choose Typed, or build the "
        "workbook again."
        if refits
        else "EM has not converged: the typed fit does not suit the data. Build it again.",
        about_convergence=True,
    )
    if as_built:
        yield Check(
            "With the original data, the fit is as good as xlgmm's",
            f"{as_built.same_data}*MAX(0,{as_built.log_likelihood}-{fit.whole_likelihood})",
            as_built.slack,
            f"This start leads to a worse fit than xlgmm found. Choose Typed on {start}.",
        )


def _still_to_go(plan: Plan, steps: Steps, fit: FitSheet) -> str:
    moved, noise = steps.moved, str(fit.noise)
    if steps.count > 1:
        return convergence.still_to_go_formula(moved(steps.count), moved(steps.count - 1), noise)
    # A step that leaves a cluster empty has no movement to measure.
    took_a_step = steps.of_step(steps.usable, 1)
    return f"MAX(0,{moved(1)}-{noise})*{plan.schedule.steps_to_go:g}/{took_a_step}"


def of_arithmetic(
    plan: Plan,
    pages: Pages,
    steps: Steps,
    fit: FitSheet,
    one_step: Region | None,
    cutoffs: Cutoffs | None,
) -> Iterator[Check]:
    yield Check("The weights add up to 1", f"ABS(SUM({fit.weights})-1)", ROUNDING, _BROKEN)
    if plan.schedule.refits:
        yield Check(
            "No step has a higher likelihood than the last",
            f"(MAX({steps.log_likelihood[steps.step_rows :]})-{fit.log_likelihood})/{pages.n}",
            ROUNDING,
            "The likelihood fell. Either a cluster has collapsed, or a formula has been changed.",
        )
        by_row = likelihood_by_rows(plan, pages)
        claim = "The rows' log densities add up to the log-likelihood"
        yield Check(claim, f"ABS({by_row}-{fit.log_likelihood})/{pages.n}", ROUNDING, _BROKEN)
        yield Check(
            "The steps keep their digits",
            f"1E-15*{fit.reach}^2",
            ROUNDING * 10,
            "A cluster is so narrow, for its distance from the rest, that the EM steps cannot "
            "measure its spread. Look for a wild value, or build a workbook from these data.",
        )
    if one_step:
        advice = (
            "The One step sheet differs from the Steps sheet. If a value is far from the start, "
            "choose a later step there. Otherwise run xlgmm verify on this file."
        )
        yield Check("The step worked value by value agrees", f"MAX({one_step})", ROUNDING, advice)
    if cutoffs and cutoffs.bayes:
        found, gaps = boundaries(plan.population), {}
        for pair, root in cutoffs.bayes.items():
            gaps[f"Between {pair + 1} and {pair + 2}"] = [_imbalance(fit, found[pair], root)]
        claim = "At each Bayes cutoff the two sides are equally probable"
        yield Check(claim, gaps, 1e-4, _BROKEN)


def _imbalance(fit: FitSheet, boundary: Boundary, root: Region) -> str:
    """The two sides' shares at the root, less each other. It repeats no formula of Goal Seek."""
    scores = CurveFormulas(str(fit.peaks), str(fit.means), str(fit.sds), 1).scores(str(root))
    is_above = f"(ROW({fit.means})>=ROW({fit.means[boundary.upper[0]]}))"
    difference = f"SUMPRODUCT((2*{is_above}-1)*EXP({scores}-MAX({scores})))"
    return f"IF(ISNUMBER({root}),ABS({difference})/(1+SUMPRODUCT(ABS(MAX({scores})))),0)"


def on_outliers(
    plan: Plan, pages: Pages, start: Start, fit: FitSheet, sheet: ScoringSheet
) -> Iterator[Check]:
    if not fit.reaches:
        return
    where, clean = pages.where("Start"), sheet.clean
    if start.screen:
        yield Check(
            "No more outliers are set aside than were accepted",
            pages.n_outliers,
            start.screen.accepted,
            "A new value lies far from every cluster. It is left out of the fit, and marked on the "
            f"Data sheet. Correct it, or raise Outliers accepted on {where}.",
            needs_fit=False,
            is_count=True,
        )
    tests = []
    for curve, reach, weight in zip(fit.curves, fit.reaches.columns, fit.weights, strict=True):
        # With no screen, an outlier is in the fit, and stretches its cluster towards itself.
        squared = f"{reach}^2" if start.screen else f"1/(1/{reach}^2+1/({weight}*{pages.n}))"
        tests.append(f"({replace(curve, log_peak=f'{squared}/2').scores(pages.x)}<0)")
    is_far = "*".join(tests)
    misplaced = f"{clean.is_exact}*ABS({is_far}-({pages.times}=0))"
    yield Check(
        "The values set aside are those far from every cluster",
        f"{start.heeds_outliers}*SUMPRODUCT({misplaced})",
        0,
        "A value far from every cluster bends the fit: it has the lowest log density on the Data "
        f"sheet. Correct or clear it. To keep it, choose No for Look for outliers on {where}"
        + (", or build the workbook again." if plan.snapshot else "."),
    )


def of_what_is_shown(pages: Pages, summary: Summary) -> Iterator[Check]:
    yield Check("The Summary shows the fit's own figures", "+".join(summary.echoes), 0, _BROKEN)
    # The Summary's banner shows these checks, so it is left out.
    below = pages.formulas_in("Summary", summary.first_result_row)
    areas = {"Summary": f"{summary.page.at(0, 0, 2)},{below}"}
    for title in (title for title in _RESULT_SECTIONS if title in pages.tops):
        if cells := pages.formulas_in(title):
            areas[title] = str(cells)
    yield Check(
        "No result holds an error",
        {title: [f"N(ISERROR(MAX({cells})))"] for title, cells in areas.items()},
        0,
        "A result shows an error such as #NUM!. Look for a yellow cell that holds text or an "
        "impossible number. If there is none, run xlgmm verify on this file.",
    )
