"""The EM step, for any number of columns, counts and mixtures at once."""

from dataclasses import dataclass, replace

import numpy as np

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Flags, Floats
from xlgmm.mixture.em.expectation import (
    Hard,
    Moments,
    Soft,
    centred_moments,
    feature_sums,
    nearby_sums,
)
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.em.priors import Priors
from xlgmm.mixture.model.batch import Batch
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.model.sample import Sample
from xlgmm.mixture.model.shapes import Shape

# How far cancelling squares may magnify rounding.
_MOST_MAGNIFIED = 1e4  # leaves twelve digits of each parameter
_MOST_MAGNIFIED_IN_A_SUM = 1e13  # over a cluster's rows; leaves the log-likelihood good to 0.002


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
            risky = self._cancels(points, batch)
            if risky.any():
                risky &= ~batch.invalid  # with no density, either step gives NaN
                if risky.all():
                    return self._careful_step(points, batch)
            priors = Priors.of(points, batch)
            sums, likelihoods = feature_sums(points, batch, priors)
            following = priors.updated(self._maximise(batch, Moments.of_sums(sums, points)))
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
            if self.hard or points.strata or self._cancels(points, batch).any():
                return None
            sums = nearby_sums(points, batch, nudged)
            return self._maximise(nudged, Moments.of_sums(sums, points))

    def _careful_step(self, points: Points, batch: Batch) -> tuple[Batch, Floats]:
        priors, assignment = Priors.of(points, batch), Hard() if self.hard else Soft()
        moments, likelihoods = centred_moments(points, batch, assignment, priors)
        return priors.updated(self._maximise(batch, moments)), likelihoods

    def _maximise(self, batch: Batch, moments: Moments) -> Batch:
        """The M step, whatever was observed."""
        sizes, means, covariances = moments
        if not sizes.all():  # a cluster that has lost every point stays where it was
            empty = sizes == 0
            means[empty], covariances[empty] = batch.means[empty], batch.covariances[empty]
        weights = sizes / sizes.sum(axis=1, keepdims=True)
        return self.shape.constrain(weights, means, covariances)

    def _cancels(self, points: Points, batch: Batch) -> Flags:
        """Members with a cluster so far from the centre, for its width, that squares cancel."""
        reach = np.abs(batch.means - points.centre) + batch.sds
        magnified = np.vecdot(np.abs(batch.factors[0]), reach[..., None, :]) ** 2
        if self.rough:
            sizes = batch.weights[..., None] * points.total
            return ~(magnified * (sizes + 10) <= _MOST_MAGNIFIED_IN_A_SUM).all(axis=(1, 2))
        return ~(magnified <= _MOST_MAGNIFIED).all(axis=(1, 2))


@dataclass(frozen=True)
class Trace:
    """A start and each update of it, with the log-likelihood of every one."""

    models: list[Mixture]
    log_likelihoods: Floats


def em_step(sample: Sample, model: Mixture, floors: Floats | None = None) -> tuple[Mixture, float]:
    """The model after one plain EM update, and its log-likelihood before."""
    check_columns(sample, model)
    shape = model.shape(floors)
    points = Points.in_strata(sample, model.freedom) if model.freedom else Points.of(sample)
    following, likelihoods = Stepper(shape)(points, model.batch)
    updated = Mixture.from_batch(following, shape)
    if model.freedom:
        updated = replace(updated, classes=model.classes)
    return updated, float(likelihoods[0])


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
