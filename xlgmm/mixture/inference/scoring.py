"""Using a fitted mixture on new data: anomalies and adaptation."""

from dataclasses import replace

from xlgmm.errors import XlgmmError
from xlgmm.mixture.em.step import em_step
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.model.sample import Sample
from xlgmm.special import chi_square_with_tail

ANOMALY_RATE = 0.001


def anomaly_threshold(model: Mixture, rate: float = ANOMALY_RATE) -> float:
    """A log density below which at most that share of the model's own draws fall.

    It is the lowest of the clusters' own contours that leave `rate` of the cluster outside.
    """
    if not 0 < rate < 1:
        raise XlgmmError("Give an anomaly rate between 0 and 1, such as 0.001.")
    peaks = model.batch.factors[1][0]
    return float(peaks[model.weights > 0].min() - chi_square_with_tail(rate, model.d) / 2)


def adapt(model: Mixture, sample: Sample, relevance: float) -> Mixture:
    """The model with each mean moved towards its share of a new batch (Reynolds et al. 2000).

    A mean moves halfway when `relevance` of the new rows belong to its cluster.
    """
    if not relevance > 0:
        raise XlgmmError("Give a relevance factor above 0, such as 16.")
    updated, _ = em_step(sample, model)
    sizes = updated.weights[:, None] * sample.total
    return replace(
        model, means=model.means + sizes / (sizes + relevance) * (updated.means - model.means)
    )
