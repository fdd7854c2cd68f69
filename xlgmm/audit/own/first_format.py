"""A workbook that xlgmm 0.1.0 wrote. Its steps have no names, so its fit is checked as a whole."""

from dataclasses import replace

import numpy as np

from xlgmm.audit.claims import Claim, Strength
from xlgmm.audit.explain.summary import shown
from xlgmm.audit.findings import Report
from xlgmm.audit.optimum import as_theta, of_likelihood
from xlgmm.audit.own.fit import OwnFit, is_likelihood
from xlgmm.audit.report.presentation import counted
from xlgmm.audit.rules.convergence import LocalOptimum, NotConverged
from xlgmm.audit.rules.misplaced import Misplaced
from xlgmm.audit.rules.not_checked import NotChecked
from xlgmm.audit.rules.stale_result import StaleResult
from xlgmm.mixture import Mixture, Sample, em_step


def report_on(fit: OwnFit) -> tuple[Report, list[Claim]]:
    cells, times = fit.cells, fit.numbers("times")[:, 0]
    report = Report("pass", round(times.sum()), fit.k, sheet_fit=fit.shown())
    checked = [
        f"{counted(int(np.count_nonzero(times)), 'point')}, and {counted(fit.k, 'cluster')}",
        "every formula, against the one that xlgmm wrote",
    ]
    verdict = fit.places("gmm_ok")
    if cells.actual.value(verdict[0]) is not True:
        doubt = Claim(NotChecked(), verdict, Strength.OPEN, detail="its own checks do not hold.")
        return replace(report, checked=checked), [doubt]
    sample, model = Sample(fit.numbers("x")[times > 0], times[times > 0]), _model(fit)
    proper, likelihood = em_step(sample, model)
    place, means = fit.places("gmm_loglik")[0], fit.places("gmm_means")[:: fit.d]
    claims = list(StaleResult().among(cells, range(len(cells.pieces))))
    if not is_likelihood(cells.actual.number(place), likelihood, sample):
        claims.append(Claim(Misplaced(), [place], expected=likelihood))
    optimum = of_likelihood(sample, model)
    claims += [*NotConverged().about(optimum, means), *LocalOptimum().about(optimum, means)]
    checked += [
        "the log-likelihood, and whether the fit is its optimum",
        "the workbook's own checks",
    ]
    return replace(report, checked=checked, correct_fit=shown(as_theta(proper), likelihood)), claims


def _model(fit: OwnFit) -> Mixture:
    weights, means, sds = fit.curves
    covariances = fit.numbers("gmm_covariances") if fit.d > 1 else sds**2
    shape = str(fit.cells.actual.value(fit.places("gmm_shape")[0]))
    scales = sds[0] if shape == "spherical" else None
    return Mixture(weights[:, 0], means, covariances.reshape(fit.k, fit.d, fit.d), shape, scales)
