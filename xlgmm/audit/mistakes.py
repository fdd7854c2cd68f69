"""The usual mistakes, each as the step that a sheet takes when it makes it."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from xlgmm.audit.quantities import Step, Theta
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.functions import FUNCTIONS


class _Cumulative(Step):
    @cached_property
    def log_densities(self) -> Array:
        cumulative = FUNCTIONS["NORMSDIST"].compute
        assert cumulative
        return np.log(cumulative(self.deviations[:, 0] / self.theta.sds))


class _MinusBeforeSquare(Step):
    @cached_property
    def exponents(self) -> Array:
        return self.distances / 2


class _MissingSd(Step):
    @cached_property
    def log_densities(self) -> Array:
        return self.exponents - self.d * np.log(2 * np.pi) / 2


class _NoDivisor(Step):
    @cached_property
    def log_densities(self) -> Array:
        return self.exponents


class _WeightsOnlyInTotal(Step):
    @cached_property
    def shares(self) -> Array:
        return np.exp(self.log_densities - self.log_total)


class _OldMean(Step):
    @cached_property
    def new_deviations(self) -> Array:
        return self.deviations


class _Unweighted(Step):
    @cached_property
    def scatter_shares(self) -> Array:
        return np.ones_like(self.shares)


class _Log10(Step):
    @cached_property
    def log_terms(self) -> Array:
        return self.log_total / np.log(10)


def _changed(step: Step, kind: type[Step] = Step, theta: Theta | None = None, **set: Array) -> Step:
    """A step with some of its intermediates replaced."""
    other = kind(step.points, theta or step.theta, step.variant, step.typed)
    vars(other).update(set)
    return other


def mistaken_steps(step: Step) -> Iterator[tuple[str, Step]]:
    theta, n, sizes = step.theta, step.n, step.sizes

    def variance_over(divisors: Array | float, source: Step = step) -> Step:
        scaled = source.scatters / np.reshape(divisors, (-1, 1, 1))
        return _changed(step, type(source), own_covariances=scaled)

    yield "no-weights-in-e-step", _changed(step, theta=theta._replace(weights=np.ones(step.k)))
    yield "no-weights-in-e-step", _changed(step, _WeightsOnlyInTotal)
    for turn in range(1, min(step.k, 3)):
        yield (
            "swapped-weights",
            _changed(step, theta=theta._replace(weights=np.roll(theta.weights, turn))),
        )
    if step.d == 1:
        for power in (2, 0.5):
            misread = theta._replace(covariances=theta.covariances**power)
            yield "variance-as-sd", _changed(step, theta=misread)
        yield "cumulative-density", _changed(step, _Cumulative)
    yield "minus-before-square", _changed(step, _MinusBeforeSquare)
    yield "density-missing-sd", _changed(step, _MissingSd)
    yield "density-missing-sd", _changed(step, _NoDivisor)
    yield "old-mean-in-variance", _changed(step, _OldMean)
    unweighted = _changed(step, _Unweighted)
    for divisors in (sizes, n, n - 1):
        yield "unweighted-variance", variance_over(divisors, unweighted)
    yield "divide-by-n", variance_over(n)
    yield "divide-by-n", _changed(step, new_means=step.sums / n)
    for divisors in (sizes - 1, n - 1, sizes * (n - 1) / n):
        yield "n-minus-1-variance", variance_over(divisors)
    for turn in range(1, step.k):
        yield "wrong-count", variance_over(np.roll(sizes, turn))
        yield "wrong-count", _changed(step, new_means=step.sums / np.roll(sizes, turn)[:, None])
    for count in (n - 1, n + 1, n - 2, n + 2, step.k):
        yield "wrong-count", _changed(step, new_weights=sizes / count)
    yield "log10-likelihood", _changed(step, _Log10)
    for deviations in (step.new_deviations, np.abs(step.new_deviations)):
        plain = step.shares[:, None] * deviations
        unsquared = _changed(step, scatters=(plain @ step.mass)[:, :, None] * np.eye(step.d))
        unsquared.vectors["weighted squared deviation"] = (
            plain[:, :, None] * np.eye(step.d)[..., None]
        )
        yield "deviation-not-squared", unsquared
