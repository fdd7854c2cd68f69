"""Gaussian mixtures on NumPy arrays: the model, EM, the choice of k, cutoffs and intervals."""

from xlgmm.mixture.cautions import advice
from xlgmm.mixture.cutoff import RULE_NAMES, Cutoff, Rule, cutoffs, goal_seek, grey_zones
from xlgmm.mixture.doubt import Doubt
from xlgmm.mixture.em import Trace, em_step, trace
from xlgmm.mixture.fitting import compare_k, fit_mixture
from xlgmm.mixture.model import Mixture
from xlgmm.mixture.resampling import Intervals, bootstrap
from xlgmm.mixture.sample import Sample
from xlgmm.mixture.scoring import ANOMALY_RATE, adapt, anomaly_threshold, log_likelihood_ratio
from xlgmm.mixture.shapes import COVARIANCES
from xlgmm.mixture.solution import Candidate, Solution
from xlgmm.mixture.starts import START_NAMES, starting_point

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
