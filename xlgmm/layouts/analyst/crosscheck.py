"""Holds an analyst workbook's calculated cells against the engine before it is saved."""

from dataclasses import replace

import numpy as np

from xlgmm.advice import advise
from xlgmm.errors import XlgmmError
from xlgmm.layouts.analyst.assemble import Sections
from xlgmm.layouts.analyst.plan import Snapshot
from xlgmm.layouts.analyst.schedule import digits_lost
from xlgmm.layouts.delivery import EngineComparison
from xlgmm.mixture import Mixture, cutoffs, em_step
from xlgmm.sheet.calculator import Values


def compare_with_engine(sections: Sections, snapshot: Snapshot, values: Values) -> None:
    plan, steps, best = sections.plan, sections.steps, snapshot.solution.model
    k, d, sample = plan.k, plan.d, snapshot.sample
    compare = EngineComparison(values, best)
    read = compare.read

    def model_at(step: int) -> Mixture:
        weights, means, spreads = (
            read(steps.at(columns, step)).reshape(k, steps.cluster_rows, -1)
            for columns in (steps.weights, steps.means, steps.spreads)
        )
        covariances = spreads**2 if d == 1 else spreads[:, :d]
        curves = replace(best, weights=weights[:, 0, 0], means=means[:, 0], covariances=covariances)
        return (
            replace(curves, priors=read(steps.by_cluster(steps.priors, step)))
            if steps.priors
            else curves
        )

    # Each step is repeated from the sheet's own previous one, so that rounding cannot build up.
    floors = read(steps.start.statistics.floor)[0]
    tops = np.arange(steps.step_rows) % steps.cluster_rows == 0
    for step in range(steps.count):
        following, likelihood = em_step(sample, model_at(step), floors)
        compare.likelihood(steps.of_step(steps.log_likelihood, step), likelihood, sample.total)
        slack = 1 + 1e-5 * digits_lost(sample, following, floors) if plan.schedule.refits else 1
        for columns, expected, scale in (
            (steps.weights, following.weights, slack),
            (steps.means, following.means, slack * following.sds),
            (steps.sds, following.sds, slack * following.sds),
        ):
            compare.close(steps.at(columns, step + 1), expected, scale, rows=tops)
        if steps.priors:
            compare.close(
                steps.by_cluster(steps.priors, step + 1), np.array(following.priors), slack
            )
        if not read(steps.of_step(steps.moving, step + 1)).item():
            break

    fit, results = sections.fit, sections.rows.results
    compare.parameters(fit.weights, fit.means, fit.sds, best, slack=1000)
    final = model_at(fit.step).sorted()
    population, analysis = replace(plan.population, curves=final), snapshot.analysis
    observed = analysis.observed.only(analysis.observed.masses > 0)
    used = read(sections.rows.clean.given)[: len(plan.rows.values), 0] > 0
    probabilities, density = population.scored(observed)
    if fit.strata and observed.strata:
        for group, weights in enumerate(read(fit.strata.clusters)[: len(observed.strata.groups)]):
            if (own := observed.strata.codes == group).any():
                probabilities[own], density[own] = population.reweighted(weights).scored(
                    observed.only(own)
                )
        compare.likelihood(
            fit.whole_likelihood, analysis.fitted.log_likelihood, 1000 * sample.total
        )
    compare.close(results.probabilities, probabilities, rows=used)
    compare.close(results.log_density, density, 1 + np.abs(density), rows=used)
    wild = analysis.observed.masses @ analysis.wild
    compare.close(sections.pages.named[sections.pages.n_outliers], wild)
    if sections.cutoffs:
        found = cutoffs(population, plan.rule)
        expected = np.array([[np.nan if one.value is None else one.value] for one in found])
        scale = np.abs(expected) * 100 if plan.scale.is_on else final.sds.max() + np.abs(expected)
        compare.close(sections.cutoffs.value, expected, scale)


def failing_check(sections: Sections, values: Values) -> str | None:
    """The verdict, if it is only that the fit which was asked for has not converged.

    Any other check that fails as built is a fault of ours, and the workbook is not delivered.
    """
    pages = sections.pages

    def shown(name: str) -> object:
        return values.grid(*pages.named[name].source).item()

    if shown(pages.ok) is True:
        return None
    verdict = str(shown(pages.verdict)).removeprefix("A CHECK FAILS. ")
    assert sections.plan.snapshot
    if shown(pages.name("gmm_usable")) is True and not sections.plan.snapshot.solution.converged:
        return verdict
    raise XlgmmError(
        f"This workbook would fail one of its own checks, so nothing was written: {verdict} "
        + advise("`xlgmm fit` gives the same fit without a workbook.", "The fit itself stands.")
    )
