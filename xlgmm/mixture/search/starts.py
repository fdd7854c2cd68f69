"""Where EM begins."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Floats, Indexes
from xlgmm.mixture.em.expectation import weighted_moments
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.em.step import check_columns
from xlgmm.mixture.model.batch import Batch, diagonal
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.model.shapes import Shape, pooled
from xlgmm.mixture.search.survey import Survey

START_NAMES = ("even", "article", "quantiles", "kmeans++")


def starting_point(
    sample: Sample, k: int, name: str, covariance: str = "full", seed: int = 0
) -> Mixture:
    """The start of that name, in the data's units."""
    survey = Survey.of(sample)
    shape = survey.shape(covariance)
    return Mixture.from_batch(named_start(survey, k, name, shape, seed), shape)


def named_start(survey: Survey, k: int, name: str, shape: Shape, seed: int) -> Batch:
    if name not in START_NAMES:
        raise XlgmmError(f"There is no start called {name!r}. Use auto, {', '.join(START_NAMES)}.")
    points = survey.points
    if name == "kmeans++":
        return seeded_starts(
            points, k, 1, shape, survey.units(shape), np.random.default_rng(seed)
        ).sorted()
    places = np.arange(k) + 0.5
    if name == "quantiles":
        means = np.column_stack([_quantiles(x, points.masses, places / k) for x in points.x])
    else:
        intervals = k if name == "even" else max(1, k - 1)
        means = points.x.min(axis=1) + places[:, None] * np.ptp(points.x, axis=1) / intervals
    weights = np.full((1, k), 1 / k)
    covariances = np.tile(np.diag(survey.variances), (1, k, 1, 1))
    unfloored = replace(shape, floors=np.zeros(points.d))
    return unfloored.constrain(weights, means[None], covariances)


def given_start(sample: Sample, model: Mixture, shape: Shape) -> Batch:
    check_columns(sample, model)
    if not model.batch.weights.all():
        raise XlgmmError("A cluster that starts with weight 0 stays empty. Give it some weight.")
    weights = model.batch.weights / model.weights.sum()
    unfloored = replace(shape, floors=np.zeros(model.d))
    return unfloored.constrain(weights, model.batch.means, model.batch.covariances)


def labelled_start(survey: Survey, given: ArrayLike, shape: Shape) -> Batch:
    sample, labels = survey.sample, np.asarray(given)
    if labels.shape != (sample.n,):
        raise XlgmmError(f"There are {sample.n} rows and {labels.size} labels. Give one a row.")
    if sample.counts is not None:
        labels = labels[sample.counts > 0]
    names, numbers = np.unique(labels.astype(str), return_inverse=True)
    survey.check(len(names), shape)
    return partition_starts(
        Points.of(Sample(sample.values, sample.counts)), numbers[None], len(names), shape
    )


def check_separable(start: Batch) -> None:
    """Refuse a start with two clusters that EM would move as one for ever."""
    rows = np.column_stack([start.means[0], start.covariances[0].reshape(start.k, -1)])
    twins = np.argwhere(np.triu((rows[:, None] == rows).all(axis=2), 1))
    if twins.size:
        first, second = twins[0] + 1
        raise XlgmmError(
            f"Clusters {first} and {second} start with the same mean and spread, and equal starts "
            "never separate. Give them different means, or use the automatic start."
        )


def seeded_starts(
    points: Points, k: int, count: int, shape: Shape, units: Floats, random: np.random.Generator
) -> Batch:
    """Starts from k-means++ (Arthur and Vassilvitskii 2007): each row joins its nearest seed."""
    z = (points.x - points.centre[:, None]) / units[:, None]
    nearest = np.full((count, points.n), np.inf)
    labels = np.zeros((count, points.n), dtype=np.intp)
    for j in range(k):
        odds = np.cumsum(points.masses * (nearest if j else np.ones_like(nearest)), axis=1)
        seeds = (odds < random.random((count, 1)) * odds[:, -1:]).sum(axis=1)
        distances = sum((column - column[seeds, None]) ** 2 for column in z)
        labels[distances < nearest * (1 - 1e-9)] = j  # rounding must not settle a tie
        nearest = np.minimum(nearest, distances)
    return partition_starts(points, labels, k, shape)


def partition_starts(points: Points, labels: Indexes, k: int, shape: Shape) -> Batch:
    """A mixture for each row of labels (b, n). A group too small for a spread borrows one."""
    groups = [weighted_moments(points.x, (labels == j) * points.masses) for j in range(k)]
    sizes, means, scatters = (np.stack(part, axis=1) for part in zip(*groups, strict=True))
    weights = sizes / points.total
    covariances = scatters / np.where(sizes > 0, sizes, 1)[..., None, None]
    flat = (sizes <= points.d) | (diagonal(covariances) <= shape.floors**2).any(axis=-1)
    borrowed = pooled(covariances, weights) + np.diag(shape.floors**2)
    covariances = np.where(flat[..., None, None], borrowed, covariances)
    return shape.constrain(weights, means, covariances)


def _quantiles(values: Floats, counts: Floats, shares: Floats) -> Floats:
    """Interpolated quantiles of the values repeated by their counts, as PERCENTILE gives them."""
    order = np.argsort(values)
    ends = np.cumsum(counts[order])
    ranks = shares * (ends[-1] - 1)
    below, above = (
        values[order[np.minimum(np.searchsorted(ends, rank, side="right"), len(ends) - 1)]]
        for rank in (np.floor(ranks), np.ceil(ranks))
    )
    return below + ranks % 1 * (above - below)
