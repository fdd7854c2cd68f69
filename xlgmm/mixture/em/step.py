"""The EM step, for any number of columns, counts and mixtures at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Flags, Floats
from xlgmm.mixture.em.points import Points, feature_count, feature_pairs
from xlgmm.mixture.model.batch import Batch, normalize, outer
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.model.shapes import Shape

_CELLS_AT_ONCE = 100_000  # a block's working arrays stay in the processor's cache
_FAINTEST = 1e-250  # a scaled density below this has lost digits to underflow


@dataclass(frozen=True)
class Stepper:
    """EM for one shape. A `rough` step is good for comparing likelihoods, not for every digit."""

    shape: Shape
    hard: bool = False
    rough: bool = False

    def __call__(self, points: Points, batch: Batch) -> tuple[Batch, Floats]:
        """The batch after one update, and its log-likelihoods (b,) before: NaN if it had none."""
        with np.errstate(all="ignore"):
            if self.hard:
                return self._careful_step(points, batch)
            # A member with no density gives NaN either way, so it is spared the slower step.
            risky = self._cancels(points, batch) & ~batch.invalid
            if risky.all():
                return self._careful_step(points, batch)
            sums, likelihoods = _feature_sums(points, batch)
            following = self._update(batch, *_moments(sums, points))
            risky |= self._cancels(points, following) & ~np.isnan(likelihoods)
            if risky.any():
                redone, likelihoods[risky] = self._careful_step(
                    points.for_members(risky), batch[risky]
                )
                following = following.replaced(risky, redone)
            return following, likelihoods

    def nearby(self, points: Points, batch: Batch, nudged: Batch) -> Batch | None:
        """To first order, the updates of several nudged copies of each member, in one pass.

        None where only a full step for each copy keeps enough digits.
        """
        with np.errstate(all="ignore"):
            if self.hard or self._cancels(points, batch).any():
                return None
            sums, slopes = _sums_and_slopes(points, batch)
            here, there = (
                _coefficients(mixtures, points.centre)[0].reshape(len(batch), -1, sums.shape[1])
                for mixtures in (batch, nudged)
            )
            moved = (sums[:, None] + (there - here) @ slopes).reshape(len(nudged), batch.k, -1)
            return self._update(nudged, *_moments(moved, points))

    def _careful_step(self, points: Points, batch: Batch) -> tuple[Batch, Floats]:
        sizes, means, covariances, likelihoods = _centred_moments(points, batch, self.hard)
        return self._update(batch, sizes, means, covariances), likelihoods

    def _update(self, batch: Batch, sizes: Floats, means: Floats, covariances: Floats) -> Batch:
        if not sizes.all():  # a cluster that has lost every point stays where it was
            empty = sizes == 0
            means[empty], covariances[empty] = batch.means[empty], batch.covariances[empty]
        weights = sizes / sizes.sum(axis=1, keepdims=True)
        return self.shape.constrain(weights, means, covariances)

    def _cancels(self, points: Points, batch: Batch) -> Flags:
        """Members with a cluster so far from the centre, for its width, that squares cancel."""
        reach = np.abs(batch.means - points.centre) + batch.sds
        magnified = np.vecdot(np.abs(batch.factors[0]), reach[..., None, :]).max(axis=-1) ** 2
        allowed = 1e13 / (batch.weights * points.total + 10) if self.rough else 1e4
        return ~(magnified <= allowed).all(axis=1)


def _blocks(
    points: Points, batch: Batch, own: int, shared: int
) -> Iterator[tuple[slice, slice, Floats | None]]:
    """Members, rows and their counts, in blocks that fit in the cache.

    Each row takes `own` numbers for every member, and `shared` numbers once.
    """
    rows = min(points.n, 200 * max(2, _CELLS_AT_ONCE // (own + shared) // 200))
    members = max(1, _CELLS_AT_ONCE // 2 // (rows * own))
    for row in range(0, points.n, rows):
        block = slice(row, row + rows)
        for member in range(0, len(batch), members):
            group = slice(member, member + members)
            counts = points.counts
            if counts is not None:
                counts = counts[group if len(counts) > 1 else slice(None), block]
            yield group, block, counts


def _feature_sums(points: Points, batch: Batch) -> tuple[Floats, Floats]:
    """Each cluster's share of every feature (b, k, q), and the log-likelihoods.

    A log density is linear in the features, so the E step and its sums are two matrix products.
    """
    k, q = batch.k, feature_count(batch.d)
    coefficients, ceilings = _coefficients(batch, points.centre)
    sums, likelihoods = np.zeros((len(batch), k, q)), ceilings * points.total
    for group, block, counts in _blocks(points, batch, k, q):
        if group.start == 0:
            features = points.features(block)
        shares, densities, logs = _densities(coefficients[group], features)
        likelihoods[group] += logs.sum(axis=1) if counts is None else np.vecdot(logs, counts)
        shares *= np.divide(1 if counts is None else counts, densities, out=densities)[:, None]
        sums[group] += (shares.reshape(-1, features.shape[1]) @ features.T).reshape(-1, k, q)
    return sums, likelihoods


def _densities(coefficients: Floats, features: Floats) -> tuple[Floats, Floats, Floats]:
    """Each cluster's weighted density (b, k, n) and their sum (b, n), on one scale; and its log."""
    b, k, q = coefficients.shape
    each = (coefficients.reshape(-1, q) @ features).reshape(b, k, -1)
    np.exp(each, out=each)
    total = each.sum(axis=1)
    logs = np.log(total)
    if not total.min() > _FAINTEST:
        members, rows = np.nonzero(total <= _FAINTEST)
        far = np.einsum("mkq,qm->mk", coefficients[members], features[:, rows])
        logs[members, rows] = normalize(far[..., None])[:, 0]
        each[members, :, rows], total[members, rows] = far, 1
    return each, total, logs


def _sums_and_slopes(points: Points, batch: Batch) -> tuple[Floats, Floats]:
    """The feature sums (b, k q), and how each responds to each coefficient (b, k q, k q)."""
    k, q = batch.k, feature_count(batch.d)
    coefficients, _ = _coefficients(batch, points.centre)
    slopes, own = np.zeros((len(batch), k * q, k * q)), np.zeros((len(batch), k * q, q))
    for group, block, counts in _blocks(points, batch, k * q, q):
        features = points.features(block)
        each, total, _ = _densities(coefficients[group], features)
        terms = ((each / total[:, None])[:, :, None] * features).reshape(len(each), k * q, -1)
        counted = terms if counts is None else terms * counts[:, None]
        slopes[group] -= counted @ terms.mT
        own[group] += counted @ features.T
    for rows in (slice(j * q, (j + 1) * q) for j in range(k)):
        slopes[:, rows, rows] += own[:, rows]
    return own[..., 0], slopes


def _coefficients(batch: Batch, centre: Floats) -> tuple[Floats, Floats]:
    """What multiplies the features to give log(weight * density), less its ceiling (b,)."""
    roots, peaks = batch.factors
    d, offsets, ceilings = batch.d, batch.means - centre, peaks.max(axis=1)
    precisions = roots * roots if d == 1 else roots.mT @ roots
    first, second, _ = feature_pairs(d)
    coefficients = np.empty((*peaks.shape, feature_count(d)))
    slopes = coefficients[..., 1 : d + 1] = (precisions * offsets[..., None, :]).sum(axis=-1)
    coefficients[..., 0] = peaks - ceilings[:, None] - 0.5 * (slopes * offsets).sum(axis=-1)
    coefficients[..., d + 1 :] = precisions[..., first, second] * (0.5 * (first == second) - 1)
    return coefficients, ceilings


def _moments(sums: Floats, points: Points) -> tuple[Floats, Floats, Floats]:
    averages = sums / sums[..., :1]
    offsets = averages[..., 1 : points.d + 1]
    covariances = averages[..., feature_pairs(points.d)[2]] - outer(offsets)
    return sums[..., 0], offsets + points.centre, covariances


def _centred_moments(
    points: Points, batch: Batch, hard: bool
) -> tuple[Floats, Floats, Floats, Floats]:
    """Sizes, means, covariances and log-likelihoods, from differences that cannot cancel."""
    sizes, means, scatters = (np.zeros_like(part) for part in batch.parts)
    likelihoods = np.zeros(len(batch))
    for group, block, counts in _blocks(points, batch, 3 * batch.k * batch.d, batch.d):
        x = np.ascontiguousarray(points.x[:, block])
        members = batch if group.stop - group.start >= len(batch) else batch[group]
        shares = members.log_joint(x)
        if hard:
            logs = shares.max(axis=1)
            shares = (shares.argmax(axis=1)[:, None] == np.arange(batch.k)[:, None]).astype(float)
        else:
            logs = normalize(shares)
        if counts is not None:
            shares *= counts[:, None]
            logs *= counts
        likelihoods[group] += logs.sum(axis=1)
        size, mean, scatter = weighted_moments(x, shares)
        # Chan's rule merges this block with those before it.
        part = np.nan_to_num(size / (sizes[group] + size))
        gap = mean - means[group]
        scatters[group] += scatter + outer(gap * np.sqrt(sizes[group] * part)[..., None])
        means[group] += gap * part[..., None]
        sizes[group] += size
    return sizes, means, scatters / sizes[..., None, None], likelihoods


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


@dataclass(frozen=True)
class Trace:
    """A start and each update of it, with the log-likelihood of every one."""

    models: list[Mixture]
    log_likelihoods: Floats


def em_step(sample: Sample, model: Mixture, floors: Floats | None = None) -> tuple[Mixture, float]:
    """The model after one plain EM update, and its log-likelihood before."""
    check_columns(sample, model)
    shape = model.shape(floors)
    following, likelihoods = Stepper(shape)(Points.of(sample), model.batch)
    return Mixture.from_batch(following, shape), float(likelihoods[0])


def trace(sample: Sample, start: Mixture, steps: int, floors: Floats | None = None) -> Trace:
    """Plain EM from the start, keeping every step and the clusters' order."""
    models, likelihoods = [start], []
    for step in range(steps + 1):
        progress.report("Tracing the EM steps", step, steps)
        following, likelihood = em_step(sample, models[-1], floors)
        models.append(following)
        likelihoods.append(likelihood)
    return Trace(models[:-1], np.array(likelihoods))


def check_columns(sample: Sample, model: Mixture) -> None:
    if sample.d != model.d:
        raise XlgmmError(
            f"The model has {model.d} column(s) and the data have {sample.d}. "
            "Give the same columns to both."
        )
