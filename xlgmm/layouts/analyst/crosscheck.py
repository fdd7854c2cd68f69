"""Compares an analyst workbook's calculated cells with the engine before it is saved."""

from dataclasses import replace

import numpy as np

from xlgmm.layouts.analyst.assemble import Analysis
from xlgmm.layouts.analyst.plan import Snapshot
from xlgmm.layouts.delivery import Comparison
from xlgmm.mixture import Mixture, cutoffs, em_step
from xlgmm.sheet.calculator import Values


def compare_with_engine(analysis: Analysis, snapshot: Snapshot, values: Values) -> None:
    plan, steps, best = analysis.plan, analysis.steps, snapshot.solution.model
    k, d = plan.k, plan.d
    compare = Comparison(values, best)
    read = compare.read

    def model_at(step: int) -> Mixture:
        spreads = read(steps.at(steps.spreads, step)).reshape(d, k, d).transpose(1, 0, 2)
        return replace(
            best,
            weights=read(steps.at(steps.weights, step))[0],
            means=read(steps.at(steps.means, step)).reshape(k, d),
            covariances=spreads**2 if d == 1 else spreads,
        )

    # Each step is repeated from the sheet's own previous one, so that rounding cannot build up.
    floors = read(analysis.start.statistics.floor)[0]
    for step in range(steps.count):
        following, likelihood = em_step(snapshot.sample, model_at(step), floors)
        compare.likelihood(steps.at(steps.log_likelihood, step), likelihood, snapshot.sample.total)
        quantities = (steps.weights, steps.means, steps.sds)
        weights, means, sds = (steps.at(columns, step + 1) for columns in quantities)
        compare.parameters(weights, means, sds, following)

    fit, scored = analysis.fit, analysis.data.scored
    compare.parameters(fit.weights, fit.means, fit.sds, best, slack=1000)
    final = model_at(fit.step).sorted()
    given = plan.rows.values
    used = read(scored.times)[: len(given), 0] > 0
    x = np.log(given[used]) if plan.log else given[used]
    compare.close(scored.probabilities, final.probabilities(x), rows=used)
    density = final.log_density(x)[:, None]
    compare.close(scored.log_density, density, 1 + np.abs(density), rows=used)
    if analysis.cutoffs:
        found = cutoffs(final, plan.rule, np.exp if plan.log else float)
        expected = np.array([[np.nan if one.value is None else one.value] for one in found])
        scale = np.abs(expected) * 100 if plan.log else final.sds.max() + np.abs(expected)
        compare.close(analysis.cutoffs.value, expected, scale)
