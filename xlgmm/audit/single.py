"""One cluster needs no E step: its mean and its spread are the data's own."""

from itertools import islice

import numpy as np

from xlgmm.audit.decompile import Decompiled
from xlgmm.audit.findings import Report
from xlgmm.audit.fits import Fit
from xlgmm.audit.opening import read_start
from xlgmm.audit.program import CELL, Node
from xlgmm.audit.quantities import Theta
from xlgmm.audit.replay import distance, shown

_MOST_DENSITIES = 6


def check_single_cluster(lifted: Decompiled, groups: list[list[Node]]) -> Report | None:
    """A report if no sum mixes two densities, and one density is the best fit to the data."""
    lanes = [node for node in lifted.program.nodes if node.op == CELL and node.vector]
    curves = ([lane] for lane in lanes if any(term.centring() for term in lane.terms()))
    found = None
    for seeds in [*groups, *islice(curves, _MOST_DENSITIES)]:
        fit = Fit(lifted, seeds, [])
        for counts in fit.count_options if fit.variables else ():
            fit.counts = counts
            start = read_start(fit) if len(fit.kept) > 1 else None
            if start and len(start.theta.weights) > 1:
                return None
            if start and not found:
                found = _if_best(fit, start.theta._replace(weights=np.ones(1)))
    return found


def _if_best(fit: Fit, theta: Theta) -> Report | None:
    x, counts, _ = fit.points
    mean = np.average(x, axis=0, weights=counts)
    full = np.atleast_2d(np.cov(x.T, aweights=counts, ddof=0))
    variances = np.diag(full)
    for covariance in (full, np.diag(variances), np.eye(len(mean)) * variances.mean()):
        best = Theta(np.ones(1), mean[None], covariance[None])
        if distance(theta, best) < 1e-6 and np.allclose(
            theta.covariances, covariance, 1e-5, 1e-7 * variances.max()
        ):
            checked = [f"{len(x):,} points, and that their one cluster has their mean and spread"]
            fitted = shown(best, None)
            return Report("pass", round(counts.sum()), 1, None, [], checked, fitted, fitted)
    return None
