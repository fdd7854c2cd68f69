"""The E step: from observations, each cluster's expected size, mean and covariance."""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from xlgmm.mixture.arrays import Floats
from xlgmm.mixture.em.points import Points, feature_count, feature_pairs
from xlgmm.mixture.em.priors import Priors
from xlgmm.mixture.model.batch import Batch, normalize, outer

_FAINTEST = 1e-250  # a scaled density below this has lost digits to underflow
_PASCAL = np.array([[math.comb(n, r) for r in range(5)] for n in range(5)])


class Moments(NamedTuple):
    """Sizes (b, k), means (b, k, d) and covariances (b, k, d, d): all that the M step needs."""

    sizes: Floats
    means: Floats
    covariances: Floats

    @classmethod
    def of_sums(cls, sums: Floats, points: Points) -> "Moments":
        averages = sums / sums[..., :1]
        offsets = averages[..., 1 : points.d + 1]
        covariances = averages[..., feature_pairs(points.d)[2]] - outer(offsets)
        return cls(sums[..., 0], offsets + points.centre, covariances)


@dataclass(frozen=True)
class Soft:
    """Each row is shared among the clusters by Bayes' rule."""

    def share(self, log_joint: Floats) -> Floats:
        """Turn log(weight * density) (b, k, n) into shares in place; return log density."""
        return normalize(log_joint)


@dataclass(frozen=True)
class Hard(Soft):
    """Each row goes wholly to its likeliest cluster."""

    def share(self, log_joint: Floats) -> Floats:
        logs, clusters = log_joint.max(axis=1), np.arange(log_joint.shape[1])[:, None]
        log_joint[:] = log_joint.argmax(axis=1)[:, None] == clusters
        return logs


def feature_sums(points: Points, batch: Batch, priors: Priors) -> tuple[Floats, Floats]:
    """Each cluster's share of every feature (b, k, q), and the log-likelihoods.

    A log density is linear in the features, so the E step and its sums are two matrix products.
    """
    k, q = batch.k, feature_count(batch.d)
    sums, likelihoods = _range_sums(points, batch, priors)
    if not points.exact:
        return sums, likelihoods
    coefficients, ceilings = _coefficients(batch, points.centre)
    likelihoods += ceilings * points.exact_totals
    for group, block, counts in points.blocks(len(batch), k, q):
        if group.start == 0:
            features = points.features(block)
        offsets = priors.offsets(group, block)
        shares, densities, logs = _densities(coefficients[group], features, offsets)
        likelihoods[group] += logs.sum(axis=1) if counts is None else np.vecdot(logs, counts)
        shares *= np.divide(1 if counts is None else counts, densities, out=densities)[:, None]
        priors.tally(shares, group, block)
        sums[group] += (shares.reshape(-1, features.shape[1]) @ features.T).reshape(-1, k, q)
    return sums, likelihoods


def nearby_sums(points: Points, batch: Batch, nudged: Batch) -> Floats:
    """To first order, the feature sums of several nudged copies of each member, in one pass."""
    sums, slopes = _sums_and_slopes(points, batch)
    here, there = (
        _coefficients(mixtures, points.centre)[0].reshape(len(batch), -1, sums.shape[1])
        for mixtures in (batch, nudged)
    )
    return (sums[:, None] + (there - here) @ slopes).reshape(len(nudged), batch.k, -1)


def centred_moments(
    points: Points, batch: Batch, assignment: Soft, priors: Priors
) -> tuple[Moments, Floats]:
    """The moments and the log-likelihoods, from differences that cannot cancel."""
    sizes, means, scatters = (np.zeros_like(part) for part in batch.parts[:3])
    likelihoods = np.zeros(len(batch))
    if points.ranges:
        (sizes, first, second), likelihoods = _within_ranges(points, batch, assignment, priors)
        shift = np.nan_to_num(first / sizes)
        means = batch.means + batch.sds * shift[..., None]
        scatters = batch.covariances * (second - first * shift)[..., None, None]
    for group, block, counts in points.blocks(len(batch), 3 * batch.k * batch.d, batch.d):
        x = np.ascontiguousarray(points.x[:, block])
        members = batch if group.stop - group.start >= len(batch) else batch[group]
        shares = members.log_joint(x)
        if (offsets := priors.offsets(group, block)) is not None:
            shares += offsets
        logs = assignment.share(shares)
        if counts is not None:
            shares *= counts[:, None]
            logs *= counts
        likelihoods[group] += logs.sum(axis=1)
        priors.tally(shares, group, block)
        size, mean, scatter = weighted_moments(x, shares)
        # Chan's rule merges this block with those before it.
        part = np.nan_to_num(size / (sizes[group] + size))
        gap = mean - means[group]
        scatters[group] += scatter + outer(gap * np.sqrt(sizes[group] * part)[..., None])
        means[group] += gap * part[..., None]
        sizes[group] += size
    return Moments(sizes, means, scatters / sizes[..., None, None]), likelihoods


def _within_ranges(
    points: Points, batch: Batch, assignment: Soft, priors: Priors
) -> tuple[tuple[Floats, Floats, Floats], Floats]:
    """The ranges' shares (b, k), alone and times their expected z and z²; and log-likelihoods."""
    assert points.ranges and points.counts is not None
    shares, first, second = points.ranges.under(batch.means, batch.sds)
    shares += np.log(batch.weights)[..., None]
    members, block = slice(None), slice(points.exact, None)
    if (offsets := priors.offsets(members, block)) is not None:
        shares += offsets
    counts = points.counts[:, block]
    likelihoods = np.vecdot(assignment.share(shares), counts)
    shares *= counts[:, None]
    priors.tally(shares, members, block)
    return (shares.sum(axis=2), np.vecdot(shares, first), np.vecdot(shares, second)), likelihoods


def _range_sums(points: Points, batch: Batch, priors: Priors) -> tuple[Floats, Floats]:
    """What the ranges add to the feature sums and to the log-likelihoods."""
    sums = np.zeros((len(batch), batch.k, feature_count(batch.d)))
    if not points.ranges:
        return sums, np.zeros(len(batch))
    assert points.counts is not None
    integrals, counts = (
        points.ranges.integrals(batch.means, batch.sds),
        points.counts[:, points.exact :],
    )
    totals = batch.weights[:, None] @ integrals[0]
    if points.strata or (totals <= _FAINTEST).any():
        (sums[..., 0], first, second), likelihoods = _within_ranges(points, batch, Soft(), priors)
    else:
        sums[..., 0], first, second = batch.weights * np.vecdot(integrals, counts[:, None] / totals)
        likelihoods = np.vecdot(np.log(totals[:, 0]), counts)
    offsets, sds = batch.means[..., 0] - points.centre, batch.sds[..., 0]
    sums[..., 1] = offsets * sums[..., 0] + sds * first
    sums[..., 2] = offsets * sums[..., 1] + sds * (offsets * first + sds * second)
    return sums, likelihoods


def _densities(
    coefficients: Floats, features: Floats, offsets: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """Each cluster's weighted density (b, k, n) and their sum (b, n), on one scale; and its log."""
    b, k, q = coefficients.shape
    each = (coefficients.reshape(-1, q) @ features).reshape(b, k, -1)
    if offsets is not None:
        each += offsets
    np.exp(each, out=each)
    total = each.sum(axis=1)
    logs = np.log(total)
    if not total.min() > _FAINTEST:
        members, rows = np.nonzero(total <= _FAINTEST)
        far = np.einsum("mkq,qm->mk", coefficients[members], features[:, rows])
        far += 0 if offsets is None else offsets[members, :, rows]
        logs[members, rows] = normalize(far[..., None])[:, 0]
        each[members, :, rows], total[members, rows] = far, 1
    return each, total, logs


def _sums_and_slopes(points: Points, batch: Batch) -> tuple[Floats, Floats]:
    """The feature sums (b, k q), and how each responds to each coefficient (b, k q, k q)."""
    k, q = batch.k, feature_count(batch.d)
    coefficients, _ = _coefficients(batch, points.centre)
    slopes, own = np.zeros((len(batch), k * q, k * q)), np.zeros((len(batch), k * q, q))
    for group, block, counts in points.blocks(len(batch), k * q, q):
        features = points.features(block)
        each, total, _ = _densities(coefficients[group], features)
        terms = ((each / total[:, None])[:, :, None] * features).reshape(len(each), k * q, -1)
        counted = terms if counts is None else terms * counts[:, None]
        slopes[group] -= counted @ terms.mT
        own[group] += counted @ features.T
    if points.ranges and points.counts is not None:
        # A range has expected features, and expected products of them, in place of its own.
        expected, counts = _expected_powers(points, batch), points.counts[:, None, points.exact :]
        terms = expected[:, :, :q].reshape(len(batch), k * q, -1)
        slopes -= (terms * counts) @ terms.mT
        totals = np.vecdot(expected, counts[:, None])
        own += totals[..., np.add.outer(range(q), range(q))].reshape(own.shape)
    for rows in (slice(j * q, (j + 1) * q) for j in range(k)):
        slopes[:, rows, rows] += own[:, rows]
    return own[..., 0], slopes


def _expected_powers(points: Points, batch: Batch) -> Floats:
    """Each range's share in each cluster, times its expected u⁰ to u⁴, (b, k, 5, m)."""
    assert points.ranges
    shares, *moments = points.ranges.under(batch.means, batch.sds, powers=4)
    shares += np.log(batch.weights)[..., None]
    normalize(shares)
    offsets, n = (batch.means - points.centre)[..., None], np.arange(5)
    binomial = _PASCAL * offsets ** np.maximum(n[:, None] - n, 0) * batch.sds[..., None] ** n
    return binomial @ np.stack([shares, *(shares * moment for moment in moments)], axis=2)


def _coefficients(batch: Batch, centre: Floats) -> tuple[Floats, Floats]:
    """What multiplies the features to give log(weight * density), less its ceiling (b,)."""
    roots, peaks = batch.factors
    d, offsets, ceilings = batch.d, batch.means - centre, peaks.max(axis=1)
    precisions = roots * roots if d == 1 else roots.mT @ roots
    first, second, _ = feature_pairs(d)
    coefficients = np.empty((*peaks.shape, feature_count(d)))
    slopes = coefficients[..., 1 : d + 1] = (precisions * offsets[..., None, :]).sum(axis=-1)
    coefficients[..., 0] = peaks - ceilings[:, None] - 0.5 * (slopes * offsets).sum(axis=-1)
    coefficients[..., d + 1 :] = precisions[..., first, second] * _pair_factors(d)
    return coefficients, ceilings


@cache
def _pair_factors(d: int) -> Floats:
    """In minus half a quadratic form, a square stands once and any other product twice."""
    first, second, _ = feature_pairs(d)
    return np.where(first == second, -0.5, -1.0)


def weighted_moments(x: Floats, shares: Floats) -> tuple[Floats, Floats, Floats]:
    """Sizes, means and scatter matrices of points x (d, n) under each row of shares (..., n)."""
    sizes = shares.sum(axis=-1)
    divisors = np.where(sizes > 0, sizes, 1)[..., None]
    means = shares @ x.T / divisors
    offsets = x - means[..., None]
    weighted = offsets * shares[..., None, :]
    slips = weighted.sum(axis=-1) / divisors  # what rounding left of the mean
    scatters = weighted @ offsets.mT - outer(slips) * divisors[..., None]
    return sizes, means + slips, (scatters + scatters.mT) / 2
