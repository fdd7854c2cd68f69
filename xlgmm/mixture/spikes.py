"""Telling a narrow cluster that is there from one that chance or rounding has made.

A mixture's likelihood has no upper bound: a cluster that shrinks onto one value raises it at will.
So a narrow cluster has to show that it would be wanted without the reward for being narrow.
"""

from dataclasses import dataclass

import numpy as np

from xlgmm.mixture.arrays import Flags, Floats
from xlgmm.mixture.batch import Batch, diagonal, diagonal_matrices, whiten
from xlgmm.mixture.em import Stepper
from xlgmm.mixture.points import Points
from xlgmm.mixture.survey import Survey

NARROW = 0.2  # a cluster's least deviation, as a share of that of the cluster around it


@dataclass(frozen=True)
class Verdict:
    """Each member's log-likelihood less what collapse lent it (b,), and its spikes (b, k)."""

    merits: Floats
    spikes: Flags


def judge(
    survey: Survey, step: Stepper, points: Points, batch: Batch, likelihoods: Floats
) -> Verdict:
    """Judge mixtures whose log-likelihoods on these points are known, and finite."""
    shape, k = step.shape, batch.k
    soft = Stepper(shape, cancellation=step.cancellation)
    collapsed = shape.at_floor(batch)
    covariances, narrowness = _against_hosts(batch, collapsed)
    shortfall = np.maximum(_least_variances(survey, batch) - diagonal(covariances), 0)
    widened = Batch(batch.weights, batch.means, covariances + diagonal_matrices(shortfall))
    inflated = collapsed | shortfall.any(axis=2)

    merits, changed = likelihoods.copy(), inflated.any(axis=1)
    if changed.any():
        merits[changed] = np.fmin(soft(points, widened[changed])[1], likelihoods[changed])

    spikes = np.zeros_like(collapsed)
    members, clusters = np.nonzero(inflated | (narrowness < NARROW))
    if k > 1 and members.size:
        rest = widened[members].without(clusters)
        without = np.full(len(members), -np.inf)
        for _ in range(4):
            rest, reached = soft(points, rest)
            without = np.fmax(without, reached)
            least = np.maximum(_least_variances(survey, rest), diagonal(rest.covariances))
            rest = _held_wide(rest, widened[members].without(clusters), shape.at_floor(rest), least)
        # BIC's price for a cluster, and the price of having looked in so many narrow places.
        extra = shape.parameter_count(k) - shape.parameter_count(k - 1)
        looks = batch.d if shape.correlated else 1
        price = extra / 2 * np.log(points.total) - looks * np.log(narrowness[members, clusters])
        spikes[members, clusters] = merits[members] - without < price
    return Verdict(merits, spikes)


def _held_wide(batch: Batch, widened: Batch, collapsed: Flags, least: Floats) -> Batch:
    covariances = batch.covariances + diagonal_matrices(least - diagonal(batch.covariances))
    covariances[collapsed] = widened.covariances[collapsed]
    return Batch(batch.weights, batch.means, covariances)


def _against_hosts(batch: Batch, collapsed: Flags) -> tuple[Floats, Floats]:
    """Compare each cluster with its host, the sound cluster that would take its centre.

    Returns covariances in which a collapsed cluster is as wide as its host, and every other
    cluster's least deviation (b, k) as a share of its host's, 1 at most.
    """
    roots, peaks = batch.factors
    offsets = batch.means[:, None] - batch.means[:, :, None]
    claims = peaks[..., None] - 0.5 * ((offsets @ roots.mT) ** 2).sum(axis=-1)
    claims[collapsed[..., None] | np.eye(batch.k, dtype=bool)] = -np.inf
    hosted = np.isfinite(claims).any(axis=1)
    hosts = batch.clusters(claims.argmax(axis=1)).covariances
    host_roots, _ = whiten(hosts)
    ratios = np.linalg.eigvalsh(host_roots @ batch.covariances @ host_roots.mT)[..., 0]
    narrowness = np.where(hosted & ~collapsed, np.sqrt(np.clip(ratios, 1e-32, 1)), 1)
    return batch.covariances + hosts * (hosted & collapsed)[..., None, None], narrowness


def _least_variances(survey: Survey, batch: Batch) -> Floats:
    """The variances (b, k, d) below which rounding adds more than 1/2 to the log-likelihood.

    Summed over a grid of step g, a density of variance v gives up to 1 + 2 exp(-2 pi² v / g²).
    """
    sizes = np.maximum(batch.weights * survey.points.total, 1)
    return survey.gaps_near(batch.means) ** 2 * np.log(4 * sizes)[..., None] / (2 * np.pi**2)
