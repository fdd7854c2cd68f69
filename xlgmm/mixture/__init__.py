"""Gaussian mixtures on NumPy arrays: the model, EM, the choice of k, cutoffs and intervals."""

from xlgmm.mixture.doubt import Doubt
from xlgmm.mixture.em.step import Trace, em_step, trace
from xlgmm.mixture.inference.cautions import advice
from xlgmm.mixture.inference.cutoff import RULE_NAMES, Cutoff, Rule, cutoffs, goal_seek, grey_zones
from xlgmm.mixture.inference.resampling import Intervals, bootstrap
from xlgmm.mixture.inference.scoring import (
    ANOMALY_RATE,
    adapt,
    anomaly_threshold,
    log_likelihood_ratio,
)
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.model.shapes import COVARIANCES
from xlgmm.mixture.search.fitting import compare_k, fit_mixture
from xlgmm.mixture.search.solution import Candidate, Solution
from xlgmm.mixture.search.starts import START_NAMES, starting_point

__all__ = [
    "ANOMALY_RATE",
    "COVARIANCES",
    "RULE_NAMES",
    "START_NAMES",
    "Candidate",
    "Cutoff",
    "Doubt",
    "Intervals",
    "Mixture",
    "Rule",
    "Sample",
    "Solution",
    "Trace",
    "adapt",
    "advice",
    "anomaly_threshold",
    "bootstrap",
    "compare_k",
    "cutoffs",
    "em_step",
    "fit_mixture",
    "goal_seek",
    "grey_zones",
    "log_likelihood_ratio",
    "starting_point",
    "trace",
]
