"""Running a batch of mixtures to their optima."""

from dataclasses import dataclass

import numpy as np

from xlgmm.mixture.arrays import Flags, Floats
from xlgmm.mixture.batch import Batch, outer
from xlgmm.mixture.em import Stepper
from xlgmm.mixture.points import Points

FIXED_POINT = 1e-11  # the largest move, in deviations, of a model that has converged


@dataclass(frozen=True)
class Run:
    """Where each member of a batch ended. A member that broke down has log-likelihood -inf."""

    batch: Batch
    likelihoods: Floats
    converged: Flags
    steps: int


def flatten(batch: Batch) -> Floats:
    return np.concatenate([part.reshape(len(batch), -1) for part in batch.parts], axis=1)


def unflatten(vectors: Floats, k: int, d: int) -> Batch:
    means = vectors[:, k : k + k * d].reshape(-1, k, d)
    return Batch(vectors[:, :k], means, vectors[:, k + k * d :].reshape(-1, k, d, d))


def natural_units(batch: Batch) -> Floats:
    """What a change in each flattened parameter is measured against, whatever the data's units."""
    sds = batch.sds
    return flatten(Batch(np.ones_like(batch.weights), sds, outer(sds)))


def settled(before: Floats, after: Floats, units: Floats, tolerance: float) -> Flags:
    """Members that moved less than the tolerance, or than a float can resolve at their size."""
    resolution = 4 * np.finfo(float).eps * (np.abs(before) / units).max(axis=1)
    return (np.abs(after - before) / units).max(axis=1) <= tolerance + resolution


def iterate(step: Stepper, points: Points, start: Batch, most_steps: int) -> Run:
    """Plain EM from one start."""
    batch, steps = start, 0
    while True:
        following, likelihoods = step(points, batch)
        done = settled(flatten(batch), flatten(following), natural_units(batch), FIXED_POINT)
        if done[0] or steps == most_steps or np.isnan(likelihoods[0]):
            return Run(batch, np.nan_to_num(likelihoods, nan=-np.inf), done, steps)
        batch, steps = following, steps + 1


def accelerate(
    step: Stepper, points: Points, starts: Batch, tolerance: float, most_steps: int
) -> Run:
    """EM with SQUAREM's extrapolation (Varadhan and Roland 2008), never losing likelihood."""
    k, d = starts.k, starts.d
    ends, likelihoods = flatten(starts), np.full(len(starts), -np.inf)
    converged = np.zeros(len(starts), dtype=bool)
    active, batch, reach, steps = np.arange(len(starts)), starts, np.full(len(starts), 4.0), 0
    with np.errstate(all="ignore"):
        while True:
            once, before = step(points, batch)
            here, first, units = flatten(batch), flatten(once), natural_units(batch)
            done = settled(here, first, units, tolerance)
            ends[active], likelihoods[active], converged[active] = here, before, done
            going = ~done & np.isfinite(before)
            if steps >= most_steps or not going.any():
                break
            if not going.all():
                active, once, points = active[going], once[going], points.for_members(going)
                here, first, units, reach = here[going], first[going], units[going], reach[going]
            twice, between = step(points, once)
            change = first - here
            bend = flatten(twice) - first - change
            ideal = np.sqrt(((change / units) ** 2).sum(axis=1) / ((bend / units) ** 2).sum(axis=1))
            length = np.fmin(np.fmax(ideal, 1), reach)
            leap = unflatten(here + length[:, None] * (2 * change + length[:, None] * bend), k, d)
            leap = Batch(
                leap.weights / leap.weights.sum(axis=1)[:, None], leap.means, leap.covariances
            )
            invalid = np.isnan(leap.factors[1]).any(axis=1)
            if invalid.any():
                leap = leap.replaced(invalid, twice[invalid])
            batch, landed = step(points, leap)
            worse = ~(landed >= between - 1e-13 * (np.abs(between) + points.total))
            if worse.any():
                batch = batch.replaced(worse, twice[worse])
            reach = np.where(worse | invalid, np.fmax(length / 4, 2), np.fmax(reach, 4 * length))
            steps += 3
    likelihoods[np.isnan(likelihoods)] = -np.inf
    return Run(unflatten(ends, k, d), likelihoods, converged, steps)
