"""Telling a narrow cluster that is there from one that chance or rounding has made.

A mixture's likelihood has no upper bound: a cluster that shrinks onto one value raises it at will.
So a narrow cluster has to show that it would be wanted without the reward for being narrow.
"""

from dataclasses import dataclass, replace

import numpy as np

from xlgmm.mixture.arrays import Flags, Floats
from xlgmm.mixture.em.converge import Run
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.em.step import Stepper
from xlgmm.mixture.model.batch import Batch, diagonal, diagonal_matrices, whiten
from xlgmm.mixture.model.shapes import Shape

# A cluster's narrowness is its least deviation as a share of that of the cluster around it.
_NARROW = 0.6  # from here down it has to earn its place
_DOUBTFUL = 0.2  # from here down, failing that costs it in a ranking
_HOPELESS = 0.03  # from here down, failing that puts it behind every sound mixture
LAST_RESORT = 1e9
_ON_A_TIE = 0.2  # of its rows on one value, as a curve two rounding steps wide has
_TWINS = 0.3  # deviations apart, in mean and spread together; one cannot show the other narrow
_AMID = 4  # deviations of the cluster around it


@dataclass(frozen=True)
class Verdict:
    """What each member of a batch is worth.

    `merits` (b,) are log-likelihoods less what collapse and rounding lent them. `spikes` (b, k)
    are the clusters that failed to earn their place, and `doubts` (b, k) what each should cost
    its member in a ranking. `luck` (b,) is what clusters of very few rows gain by being narrow.
    """

    merits: Floats
    spikes: Flags
    doubts: Floats
    luck: Floats

    @property
    def scores(self) -> Floats:
        return self.merits - self.doubts.sum(axis=1)


def judge(step: Stepper, points: Points, run: Run, for_ranking: bool = False) -> Verdict:
    """Judge mixtures of finite log-likelihood. A ranking skips the spikes that cost nothing."""
    shape, batch, k = step.shape, run.batch, run.batch.k
    collapsed = shape.at_floor(batch)
    # So many rows can always be found near some point, or some tilted plane, by chance.
    free_rows = 1 + (batch.d if shape.correlated else 1)
    scant = batch.weights * points.total < 2 * free_rows - 0.5
    covariances, narrowness, amid = _against_hosts(batch, collapsed, scant)
    heaps = amid & (collapsed | (narrowness < _DOUBTFUL)) & _on_ties(batch, shape, points.total)
    # A lone row sits at the very peak of its cluster, however wide that is made.
    narrowness[collapsed & (batch.weights * points.total < 1.5)] = _DOUBTFUL
    widened = resolvable(Batch(batch.weights, batch.means, covariances), points)
    inflated = (widened.covariances != batch.covariances).any(axis=(2, 3))

    soft = replace(step, hard=False)
    merits, changed = run.likelihoods.copy(), inflated.any(axis=1)
    if changed.any():
        merits[changed] = np.fmin(soft(points, widened[changed])[1], merits[changed])

    hopeless = heaps | collapsed | (narrowness < np.where(scant, _DOUBTFUL, _HOPELESS))
    doubts = np.where(hopeless, LAST_RESORT, free_rows * np.log(np.fmax(_DOUBTFUL / narrowness, 1)))
    narrow, rewards = narrowness < _NARROW, -free_rows * np.log(narrowness)
    spikes = np.zeros_like(collapsed)
    members, clusters = np.nonzero(doubts > 0 if for_ranking else inflated | narrow)
    if k > 1 and members.size and not shape.shared:
        without = _refitted(soft, points, widened[members].without(clusters))
        price = (shape.parameter_count(k) - shape.parameter_count(k - 1)) / 2 * np.log(points.total)
        spikes[members, clusters] = merits[members] - without < price + rewards[members, clusters]
    spikes |= heaps
    return Verdict(merits, spikes, doubts * spikes, (rewards * (scant & narrow)).sum(axis=1))


def _on_ties(batch: Batch, shape: Shape, total: float) -> Flags:
    """The clusters (b, k) that owe many of their rows to one value, such as a round price."""
    if shape.ties is None:
        return np.zeros(batch.weights.shape, dtype=bool)
    values, counts = shape.ties
    tallest = (counts * (np.abs(values - batch.means) < 2 * batch.sds)).max(axis=2, initial=0)
    return tallest >= _ON_A_TIE * total * batch.weights


def _refitted(step: Stepper, points: Points, start: Batch) -> Floats:
    """The log-likelihoods reached in a few EM steps, with no cluster allowed to collapse."""
    batch, best = start, np.full(len(start), -np.inf)
    for _ in range(4):
        batch, likelihoods = step(points, batch)
        best = np.fmax(best, likelihoods)
        collapsed = step.shape.at_floor(batch)[..., None, None]
        covariances = np.where(collapsed, start.covariances, batch.covariances)
        batch = resolvable(Batch(batch.weights, batch.means, covariances), points)
    return best


def _against_hosts(batch: Batch, collapsed: Flags, scant: Flags) -> tuple[Floats, Floats, Flags]:
    """Compare each cluster with its host, the sound cluster that would take its centre.

    A twin is no host, and a scant cluster is one only for want of another.
    Returns covariances in which a collapsed cluster is as wide as its host, and every other
    cluster's least deviation (b, k) as a share of its host's, 1 at most; and whether each lies
    amid its host's rows.
    """
    roots, peaks = batch.factors
    offsets = batch.means[:, None] - batch.means[:, :, None]
    squares = ((offsets @ roots.mT) ** 2).sum(axis=-1)
    claims = peaks[..., None] - 0.5 * squares
    claims -= LAST_RESORT * scant[..., None]
    claims[collapsed[..., None] | (batch.separations() < _TWINS)] = -np.inf
    hosted = np.isfinite(claims).any(axis=1)
    hosts = batch.clusters(claims.argmax(axis=1)).covariances
    host_roots, _ = whiten(hosts)
    ratios = np.linalg.eigvalsh(host_roots @ batch.covariances @ host_roots.mT)[..., 0]
    narrowness = np.where(hosted & ~collapsed, np.sqrt(np.clip(ratios, 1e-32, 1)), 1)
    amid = (np.isfinite(claims) & (squares < _AMID**2)).any(axis=1)
    return batch.covariances + hosts * (hosted & collapsed)[..., None, None], narrowness, amid


def resolvable(batch: Batch, points: Points) -> Batch:
    """The batch, widened until rounding adds at most 1/2 a cluster to the log-likelihood.

    Summed over a grid of step g, a density of variance v gives up to 1 + 2 exp(-2 pi² v / g²).
    """
    sizes = np.maximum(batch.weights * points.total, 1)
    least = (
        _gaps_near(batch.means, points.levels) ** 2 * np.log(4 * sizes)[..., None] / (2 * np.pi**2)
    )
    shortfall = np.maximum(least - diagonal(batch.covariances), 0)
    return Batch(batch.weights, batch.means, batch.covariances + diagonal_matrices(shortfall))


def _gaps_near(places: Floats, levels: list[Floats]) -> Floats:
    """The step of each column's values around the places (..., d): the least of three gaps."""
    gaps = np.empty_like(places)
    for column, values in enumerate(levels):
        above = np.searchsorted(values, places[..., column, None])
        near = (above + np.arange(-1, 2)).clip(1, len(values) - 1)
        gaps[..., column] = (values[near] - values[near - 1]).min(axis=-1)
    return gaps
