"""The As built sheet: results that formulas cannot repeat, and whether they still apply."""

from dataclasses import dataclass, field

import numpy as np

from xlgmm.layouts import convergence, theme
from xlgmm.layouts.analyst.fit import FitSheet
from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.analyst.plan import RULE_LABELS, Plan, Snapshot, offered_rules
from xlgmm.layouts.analyst.start import Statistics
from xlgmm.layouts.page import Page, Region, either
from xlgmm.mixture import Intervals
from xlgmm.sheet.look import Style


@dataclass
class AsBuilt:
    """Each interval is a row of two cells: its low and its high end."""

    same_data: Region
    log_likelihood: Region
    slack: Region
    warnings: list[Region]
    skipped: Region
    intervals: dict[str, Region] = field(default_factory=dict)
    """By "weights", "means" and "sds" a row for each cluster, by "classes" for each
    class, by "groups" for each class and group, and by rule a row for each pair."""


def staleness_banner(page: Page, pages: Pages) -> None:
    current = "Not live: worked out by xlgmm when it built this workbook. The data still match."
    stale = "OUT OF DATE: the data or the fit have changed. Build the workbook again to renew this."
    page.banner(either(pages.as_built, current, stale), pages.as_built, theme.CAUTION, len(stale))


def lay_out(
    plan: Plan, snapshot: Snapshot, pages: Pages, statistics: Statistics, fit: FitSheet
) -> AsBuilt:
    page = pages.add("As built", 46, *[14] * max(4, plan.d))
    page.title("Intervals and notes, as built")
    staleness_banner(page, pages)
    page.heading("Notes on the data and the fit")
    page.paragraph(f"Read from {plan.rows.source}.", theme.PROSE)
    for note in plan.rows.notes:
        page.paragraph(note, theme.PROSE)
    warnings = [page.paragraph(warning, theme.PROSE) for warning in snapshot.warnings]
    intervals = _intervals(plan, page, snapshot.intervals) if snapshot.intervals else {}

    page.heading("The data at that time")
    sample, style = snapshot.sample, plan.fitted_style()
    centre = np.average(sample.values, axis=0, weights=sample.counts)
    variance = np.average((sample.values - centre) ** 2, axis=0, weights=sample.counts)
    spread = np.sqrt(variance * sample.total / (sample.total - 1))
    given = page.line("Values counted").put(snapshot.analysis.observed.total, theme.WHOLE)
    n = page.line("Of them in the curves").put(sample.total, theme.WHOLE)
    skipped = page.line("Rows skipped").put(
        float(len(plan.rows.values) - snapshot.analysis.observed.n), theme.WHOLE
    )
    mean = page.line("Mean", plan.d).put(centre, style)
    sd = page.line("Standard deviation (n-1)", plan.d)
    sd.put(spread, style)
    built = page.line("Log-likelihood").put(
        snapshot.analysis.fitted.log_likelihood, theme.LIKELIHOOD
    )

    moved = f"ABS({statistics.mean}-{mean})+ABS({statistics.sd}-{sd})"
    unmoved = f"SUMPRODUCT(--({moved}>1E-9*{sd}+1E-12*ABS({mean})))=0"
    if sample.strata:  # a row that changes its group changes none of the figures above
        z = f"({pages.column_of_x(0, plan.d)}-{mean[0, 0]})/{sd[0, 0]}"
        own = (sample.values[:, 0] - centre[0]) / spread[0]
        checksum = page.line("A checksum of the strata")
        checksum.put(float(sample.masses @ np.sin(sample.strata.codes + 1 + own)), theme.SHARE)
        unmoved += f",ABS(SUMPRODUCT({pages.times},SIN({pages.stratum}+{z}))-{checksum})<1E-9*{n}"
    same_data = page.line("The data are the same now")
    same_n = f"ABS({pages.n}/{n}-1)+ABS({pages.n_given}/{given}-1)<1E-12"
    same_data.fill(f"IF({pages.has_data},AND({same_n},{unmoved}),FALSE)", when="")
    gap = page.line("Rounding allows the LL to differ by")
    gap.put(_likelihood_slack(snapshot), theme.TINY)
    same_fit = f"AND({same_data},ABS({fit.whole_likelihood}-{built})<={gap})"
    same = page.line("The fit is the same now")
    pages.define(pages.as_built, same.fill(f"IF({pages.has_fit},{same_fit},FALSE)", when=""))
    return AsBuilt(same_data, built, gap, warnings, skipped, intervals)


def _likelihood_slack(snapshot: Snapshot) -> float:
    noise = convergence.rounding_noise(snapshot.solution.model)
    return 1e-4 + snapshot.sample.total * (1e-11 + noise)


def _intervals(plan: Plan, page: Page, intervals: Intervals) -> dict[str, Region]:
    page.heading("95% intervals")
    failed = f" {intervals.failed:,} could not be fitted." if intervals.failed else ""
    page.paragraph(
        f"The middle 95% of the fits to {intervals.resamples:,} resamples of the data (the "
        f"percentile bootstrap).{failed}"
        + " Rows are drawn within their strata, and no weight's interval is narrower than Wilson's."
        * bool(plan.strata)
    )
    header = page.table(0, header_lines=2)
    header.add("Quantity", align="left")
    header.add("Low", "High", *["Resamples with no cutoff"] * plan.has_cutoffs)

    def add(labels: list[str], ends: np.ndarray, style: Style) -> Region:
        page.at(page.row, 0, len(labels)).put(labels, theme.LABEL)
        page.row += len(labels)
        cells = [end if np.isfinite(end) else "none" for end in ends.ravel().tolist()]
        return page.at(page.row - len(labels), 1, len(labels), 2).put(cells, style)

    population = plan.population

    def of_clusters(ends: np.ndarray) -> np.ndarray:
        return population.by_cluster(ends[:, 0].T, np.nan).T if population.piles else ends

    pairs = range(1, len(population.classes))
    clusters = list(map(population.cluster_name, range(population.k)))
    columns = [f", {name}" for name in plan.rows.names] if plan.d > 1 else [""]
    by_column = [
        cluster + column + " (ln)" * plan.scale.is_on for cluster in clusters for column in columns
    ]
    style = plan.fitted_style()
    found = {
        "weights": add([f"Weight of {j}" for j in clusters], intervals.weights, theme.PERCENT),
        "means": add([f"Mean of {j}" for j in by_column], of_clusters(intervals.means), style),
        "sds": add([f"Deviation of {j}" for j in by_column], of_clusters(intervals.sds), style),
    }
    if plan.joins_clusters:
        labels = [f"Weight of {population.name(j)}" for j in range(len(population.classes))]
        found["classes"] = add(labels, intervals.class_weights, theme.PERCENT)
    if plan.strata and plan.rows.groups:
        names = map(population.name, range(len(population.classes)))
        labels = [f"Weight of {name} in {group}" for name in names for group in plan.strata.groups]
        found["groups"] = add(labels, intervals.group_class_weights.swapaxes(0, 1), theme.PERCENT)
    for rule in offered_rules(plan.rule) if plan.has_cutoffs else []:
        labels = [f"Cutoff {j} | {j + 1}: {RULE_LABELS[rule.name]}" for j in pairs]
        ends = intervals.cutoffs[str(rule)]
        found[rule.name] = add(labels, population.scale.to_units(ends), plan.units_style)
        without = intervals.without_cutoff[str(rule)].astype(float)
        found[rule.name][:, 1].moved(0, 1).put(without, theme.WHOLE)
    return found
