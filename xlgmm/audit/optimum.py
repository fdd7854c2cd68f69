"""How far a fit is from its optimum, and whether another start leads to a better one."""

from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from xlgmm.audit.recognise.roles import Quantity, squared_errors
from xlgmm.audit.recognise.textbook import Course, Expectation, Points, Theta, Variant, distance
from xlgmm.audit.trace import Trace
from xlgmm.errors import XlgmmError
from xlgmm.mixture import Mixture, Sample, em_step, fit_mixture
from xlgmm.sheet.arrays import Array

_MOST_STEPS, _NEWTON_STEPS, _RESTARTS = 300, 80, 6
_GAIN = 0.01  # in log-likelihood, or as a share of the squared error


class Better(NamedTuple):
    theta: Theta
    measure: str
    value: float
    reached: float


class Optimum(NamedTuple):
    """`theta` is where the fit leads, `gap` deviations away."""

    theta: Theta
    gap: float
    better: Better | None = None


def as_theta(model: Mixture) -> Theta:
    return Theta(model.weights, model.means, model.covariances)


def of_likelihood(sample: Sample, final: Mixture) -> Optimum:
    is_scaled = final.covariance == "spherical" and np.ptp(final.sds[0]) > 1e-9 * final.sds.max()
    refit = partial(fit_mixture, sample, final.k, final.covariance, standardize=bool(is_scaled))
    limit, reached = em_step(sample, final)
    better = None
    with suppress(XlgmmError):
        solution = refit(init=final)
        limit, reached = solution.model, solution.log_likelihood
    with suppress(XlgmmError):
        best = refit(avoid_ties=True)
        if not best.collapsed and best.log_likelihood > reached + _GAIN:
            better = Better(as_theta(best.model), "log-likelihood", best.log_likelihood, reached)
    return Optimum(as_theta(limit), distance(as_theta(final), as_theta(limit)), better)


@lru_cache(maxsize=1)
def optimum_of(trace: Trace) -> Optimum | None:
    course, last = trace.today.course, trace.last_step
    if not course.reaches(last + 1) or not (final := course.thetas[last]).is_usable:
        return None
    points, variant = course.points, course.variant
    forms = [role.part[0] for role in trace.holders if role.quantity is Quantity.SQUARED_ERROR]
    if forms and not last:
        return _of_squares(points, final, trace.today.scale, forms[0] if forms[0] < 3 else 0)
    if variant != Variant(variant.shape) or (points.bin and last):
        further = Course(points, final, variant)
        further.reaches(_MOST_STEPS)
        return Optimum(limit := further.thetas[max(further.thetas)], distance(final, limit))
    is_tied = (
        not last and trace.k > 1 and np.ptp(trace.course.thetas[0].covariances, axis=0).max() == 0
    )
    bounds = points.x + points.bin if points.bin else None
    final = final._replace(weights=final.weights / final.weights.sum())
    with suppress(XlgmmError):
        return of_likelihood(
            Sample(points.x, points.counts, bounds=bounds),
            Mixture(*final, "tied" if is_tied else variant.shape),
        )
    return None


def _of_squares(points: Points, start: Theta, scale: float, form: int) -> Optimum:
    """The weights add up to 1 if the sheet's do, and are otherwise free, as heights are."""
    k, is_whole = len(start.weights), abs(start.weights.sum() - 1) < 1e-6

    def theta_of(numbers: Array) -> Theta:
        weights, means, sds = np.exp(numbers[:k]), numbers[k : 2 * k], np.exp(numbers[2 * k :])
        return Theta(
            weights / (weights.sum() if is_whole else 1),
            means[:, None] * points.spread,
            sds[:, None, None] ** 2,
        )

    def heights(numbers: Array) -> Array:
        return scale * np.exp(Expectation(points, theta_of(numbers)).log_totals)

    def misses(numbers: Array) -> Array:
        fitted = heights(numbers)
        return (points.counts - fitted) / np.sqrt(
            (np.ones(1), fitted, np.maximum(points.counts, 1))[form]
        )

    def descend(numbers: Array) -> tuple[float, Array]:
        """Levenberg and Marquardt's method."""
        damping, own = 1e-3, misses(numbers)
        for _ in range(_NEWTON_STEPS):
            slopes = (
                np.array([misses(numbers + 1e-6 * unit) - own for unit in np.eye(3 * k)]) / 1e-6
            )
            normal = slopes @ slopes.T
            with suppress(np.linalg.LinAlgError):
                step = np.linalg.solve(
                    normal + damping * np.diag(np.diag(normal) + 1e-12), -slopes @ own
                )
                if (tried := misses(numbers + step.clip(-1, 1))) @ tried < own @ own:
                    numbers, damping, gain, own = (
                        numbers + step.clip(-1, 1),
                        damping / 20,
                        own @ own - tried @ tried,
                        tried,
                    )
                    if gain < 1e-10 * (own @ own):
                        break
            damping *= 4
        return squared_errors(points.counts, heights(numbers))[form], numbers

    first = np.r_[np.log(start.weights), start.means[:, 0] / points.spread, np.log(start.sds[:, 0])]
    reached, numbers = descend(first)
    random, x = np.random.default_rng(0), points.x[:, 0] / points.spread
    others = (
        np.r_[
            first[:k],
            random.choice(x, k, p=points.counts / points.total),
            np.log(points.spread / k).repeat(k),
        ]
        for _ in range(_RESTARTS)
    )
    best, theirs = min(map(descend, others), key=lambda found: np.nan_to_num(found[0], nan=np.inf))
    is_better = (
        best < (1 - _GAIN) * reached
        and theta_of(theirs).sds.min() > np.diff(np.unique(points.x)).min() / 2
    )
    limit = theta_of(numbers)
    gap = distance(
        *(one._replace(weights=one.weights / one.weights.sum()) for one in (start, limit))
    )
    return Optimum(
        limit, gap, Better(theta_of(theirs), "squared error", best, reached) if is_better else None
    )
