"""Starts with one cluster more than a mixture already found."""

import numpy as np

from xlgmm.mixture.arrays import Floats, Indexes
from xlgmm.mixture.em.expectation import weighted_moments
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.model.batch import Batch, normalize, outer
from xlgmm.mixture.model.shapes import Shape

_TRIAL_WIDTHS = np.array([0.02, 0.1, 0.3, 0.7])  # as shares of the width of the cluster around
_SAME_ROWS = 0.85  # two trials that overlap so much (Bhattacharyya) would end at one optimum
_MOST_TRIALS = 128
_TRIAL_CELLS = 1 << 19


def splits(parent: Batch, clusters: Indexes, shape: Shape, units: Floats) -> Batch:
    """The parent with each of these clusters cut in two: side by side, and one inside the other."""
    weights, means, covariances = (part[0, clusters] for part in parent.parts)
    lengths, axes = np.linalg.eigh(covariances / outer(units))
    axis = 0.75 * axes[..., -1] * np.sqrt(lengths[:, -1:]) * units
    pairs = [
        ((means - axis, covariances - outer(axis)), (means + axis, covariances - outer(axis))),
        ((means, covariances * 0.4), (means, covariances * 1.6)),
    ]
    others = parent[np.zeros_like(clusters)].without(clusters)
    starts = []
    for pair in pairs[: 1 if shape.shared else 2]:
        halves = [Batch(weights[:, None] / 2, m[:, None], c[:, None]) for m, c in pair]
        starts.append(_extended(others, Batch.joined(halves, axis=1), shape))
    return Batch.joined(starts)


def insertions(
    parent: Batch, points: Points, count: int, shape: Shape, random: np.random.Generator
) -> Batch:
    """The parent with a new cluster in each of the different places where one would gain most."""
    shares = parent.log_joint(points.x)
    log_density = normalize(shares)[0]
    tries = max(count, min(_MOST_TRIALS, _TRIAL_CELLS // (points.n * points.d)))
    odds = np.cumsum(1 / points.n + _surprise(log_density, points) / 2)
    rows = np.searchsorted(odds, (np.arange(tries) + random.random()) * odds[-1] / tries)
    rows[-1] = log_density.argmin()
    widths = np.ones(1) if shape.shared else _TRIAL_WIDTHS ** (1 / np.sqrt(points.d))
    hosts = parent.covariances[0, shares[0][:, rows].argmax(axis=0)]
    seeds = hosts * np.resize(widths**2, tries)[:, None, None]
    trials = Batch(np.full((tries, 1), 0.02), points.x.T[rows, None], seeds[:, None])

    # EM on the new cluster alone, its covariance drawn towards the seed so that it cannot collapse.
    for _ in range(4):
        weights = trials.weights
        log_odds = trials.log_joint(points.x)[:, 0] - log_density - np.log1p(-weights)
        odds = np.exp(np.clip(log_odds, -50, 50))
        claimed = odds / (1 + odds) * points.masses
        sizes, means, scatters = weighted_moments(points.x, claimed)
        covariances = seeds if shape.shared else (scatters + seeds) / (sizes + 1)[:, None, None]
        trials = Batch(
            np.minimum(sizes / points.total, 0.9)[:, None], means[:, None], covariances[:, None]
        )
    gains = (np.log1p(odds) + np.maximum(log_odds - 50, 0)) @ points.masses
    gains += points.total * np.log1p(-weights[:, 0])
    if points.thinning is not None:  # a chance gain is as large as the rows are thinned
        gains /= claimed @ points.thinning / sizes

    profiles = np.sqrt(claimed / sizes[:, None])
    chosen: list[int] = []
    while len(chosen) < count and (gains > -np.inf).any():
        chosen.append(int(np.nanargmax(gains)))
        gains[~(profiles @ profiles[chosen[-1]] < _SAME_ROWS)] = -np.inf
    return _extended(parent[np.zeros(len(chosen), dtype=np.intp)], trials[np.array(chosen)], shape)


def surprise(model: Batch, points: Points) -> Floats:
    """Shares (n,) that add to 1 and favour the rows that one mixture explains worst."""
    rows = max(1, _TRIAL_CELLS // (model.k * model.d))
    blocks = (points.x[:, row : row + rows] for row in range(0, points.n, rows))
    return _surprise(np.concatenate([normalize(model.log_joint(x))[0] for x in blocks]), points)


def _surprise(log_density: Floats, points: Points) -> Floats:
    shares = np.clip(log_density.max() - log_density, 1e-3, 25 + 2 * points.d)
    shares **= 3
    shares *= points.masses
    return np.divide(shares, shares.sum(), out=shares)


def _extended(old: Batch, new: Batch, shape: Shape) -> Batch:
    """Both batches' clusters together, the old ones making room for the weight of the new."""
    room = 1 - new.weights.sum(axis=1, keepdims=True)
    kept = Batch(old.weights * room, old.means, old.covariances)
    return shape.constrain(*Batch.joined([kept, new], axis=1).parts)
