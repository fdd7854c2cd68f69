"""Everything that a right sheet might hold, by name. A *role* is one such number in one step."""

import math
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from xlgmm.audit.recognise.textbook import LOG_TAU, Course, Expectation, Theta, shares_of
from xlgmm.sheet.arrays import Array


class Quantity(StrEnum):
    WEIGHT = "weight"
    PERCENT = "weight in percent"
    MEAN = "mean"
    VARIANCE = "variance"
    SD = "standard deviation"
    PRECISION = "precision"
    COVARIANCE = "covariance"
    CORRELATION = "correlation"
    SIZE = "size"
    SUM = "weighted sum"
    SQUARES = "weighted sum of squares"
    WORKING = "working figure"
    LIKELIHOOD = "log-likelihood"
    SQUARED_ERROR = "sum of squared errors"
    DEVIATION = "distance from the mean"
    DENSITY = "density"
    JOINT = "weighted density"
    TOTAL = "mixture's density"
    SHARE = "responsibility"
    PLAIN_SHARE = "probability without weights"
    TERM = "term of a sum"


WEIGHTS = frozenset({Quantity.WEIGHT, Quantity.PERCENT})
SPREADS = frozenset({Quantity.VARIANCE, Quantity.SD, Quantity.PRECISION})
LINKS = frozenset({Quantity.COVARIANCE, Quantity.CORRELATION})
PARAMETERS = WEIGHTS | SPREADS | LINKS | {Quantity.MEAN}
OBJECTIVES = frozenset({Quantity.LIKELIHOOD, Quantity.SQUARED_ERROR})


Parameter = tuple[object, ...]
"""One parameter of one step, in whichever form."""


class Role(NamedTuple):
    """The start is step 0. `part` tells the columns of the data, or forms of a quantity, apart."""

    quantity: Quantity
    step: int
    cluster: int | None = None
    part: tuple[int, ...] = ()

    def __str__(self) -> str:
        cluster = "" if self.cluster is None else f" of cluster {self.cluster + 1}"
        return f"the {self.quantity}{cluster} " + (
            f"in step {self.step}" if self.step else "at the start"
        )

    @property
    def is_telling(self) -> bool:
        """Whether its name means something to a reader."""
        return self.quantity not in (Quantity.WORKING, Quantity.TERM, Quantity.DEVIATION)

    @property
    def parameter(self) -> Parameter | None:
        forms = next(
            (own for own in (WEIGHTS, SPREADS, LINKS) if self.quantity in own), self.quantity
        )
        return (forms, *self[1:]) if self.quantity in PARAMETERS else None


def _by_cluster(
    quantity: Quantity, step: int, values: Array, *part: int
) -> Iterator[tuple[Role, float]]:
    for j, value in enumerate(values.tolist()):
        yield Role(quantity, step, j, part), value


def parameters_of(theta: Theta, step: int) -> Iterator[tuple[Role, float]]:
    yield from _by_cluster(Quantity.WEIGHT, step, theta.weights)
    yield from _by_cluster(Quantity.PERCENT, step, 100 * theta.weights)
    sds = theta.sds
    for a, sd in enumerate(sds.T):
        yield from _by_cluster(Quantity.MEAN, step, theta.means[:, a], a)
        for quantity, power in ((Quantity.VARIANCE, 2), (Quantity.SD, 1), (Quantity.PRECISION, -2)):
            yield from _by_cluster(quantity, step, sd**power, a)
        for b in range(a):
            if (covariance := theta.covariances[:, a, b]).any():
                yield from _by_cluster(Quantity.COVARIANCE, step, covariance, a, b)
                yield from _by_cluster(
                    Quantity.CORRELATION, step, covariance / sd / sds[:, b], a, b
                )


def figures_of(course: Course, step: int, scale: float = 1) -> dict[Role, float]:
    """The single numbers of a step. `scale` turns a density into a histogram's height."""
    theta, points = course.thetas[step], course.points
    found = dict(parameters_of(theta, step))
    workings = [np.log(theta.weights), np.linalg.det(theta.covariances), *(1 / theta.sds.T)]
    if taken := course.m_steps.get(step):
        found |= _by_cluster(Quantity.SIZE, step, taken.sizes)
        raw = (taken.masses[..., None] * points.x).swapaxes(1, 2) @ points.x
        for a in range(points.x.shape[1]):
            found |= _by_cluster(Quantity.SUM, step, taken.sums[:, a], a)
            for b in range(a + 1):
                found |= _by_cluster(Quantity.SQUARES, step, taken.scatters[:, a, b], a, b)
                workings += [raw[:, a, b], raw[:, a, b] / taken.sizes]
                workings += [taken.scatters[:, a, b].sum(keepdims=True)]
        if course.variant.shape != "full":
            workings += [*taken.free.sds.T, *(taken.free.sds.T**2)]
    after = course.e_steps[step + 1]
    for shares in (after.shares, *([taken.shares] if taken else ())):
        masses = shares * points.counts
        expected = (masses * after.log_joints).sum(axis=1)
        entropy = np.nansum(masses * np.log(shares), axis=1)
        workings += [
            sign * np.r_[own, own.sum()] for own in (expected, entropy) for sign in (1, -1)
        ]
    for number, values in enumerate(workings):
        found |= _by_cluster(Quantity.WORKING, step, values, number)
    for form, value in enumerate(_likelihoods(course, after)):
        found[Role(Quantity.LIKELIHOOD, step, None, (form,))] = value
    if not step:
        for form, value in enumerate(
            squared_errors(points.counts, scale * np.exp(after.log_totals))
        ):
            found[Role(Quantity.SQUARED_ERROR, step, None, (form,))] = value
    return found


def _likelihoods(course: Course, after: Expectation) -> list[float]:
    """The plain one first. Others leave out what never changes, or are scaled."""
    points, own = course.points, after.log_likelihood
    n, d = points.total, points.x.shape[1]
    offsets = [0.0, n * d * LOG_TAU / 2, -float(points.counts @ points.x[:, 0])]
    if course.variant.fixed_spreads:
        offsets.append(offsets[1] + n * after.log_widths.item(0))
    if course.variant.fixed_weights:
        offsets += [offset + n * math.log(course.k) for offset in offsets]
    factors = 1, -1, -2, 2, 1 / n, -1 / n
    return [(own + offset) * factor for offset in offsets for factor in factors] + [np.exp(own)]


def squared_errors(observed: Array, fitted: Array) -> list[float]:
    """Plain, Pearson's and Neyman's; then the plain one's mean and its root."""
    squares = (observed - fitted) ** 2
    own = [np.sum(squares / divisor) for divisor in (1, fitted, np.maximum(observed, 1))]
    return [*own, own[0] / len(squares), math.sqrt(own[0] / len(squares))]


def expectation_lines(e: Expectation, step: int, scale: float = 1) -> Iterator[tuple[Role, Array]]:
    """The numbers of an E step that there is one of for each point. Signs are not told apart."""
    constant = e.deviations.shape[2] * LOG_TAU / 2
    bare = -e.distances / 2
    log_weights, joints = np.log(e.theta.weights)[:, None], np.exp(e.log_joints)
    offsets = 0, constant, constant + e.log_widths
    squares = e.deviations**2
    forms = {
        Quantity.SHARE: [e.shares, 100 * e.shares],
        Quantity.JOINT: [f(e.log_joints + c) for c in offsets for f in (np.exp, np.abs)]
        + [scale * joints],
        Quantity.DENSITY: [f(e.log_densities + c) for c in offsets for f in (np.exp, np.abs)],
        Quantity.PLAIN_SHARE: [shares_of(e.log_densities)],
        Quantity.DEVIATION: [
            *np.moveaxis(e.deviations, 2, 0),
            *np.moveaxis(squares, 2, 0),
            *np.moveaxis(e.deviations / e.theta.sds[:, None], 2, 0),
            e.distances,
            np.exp(bare - constant),
        ],
        Quantity.TERM: [
            np.log(e.shares),
            e.shares / (1 - e.shares),
            np.exp(e.log_joints - e.log_joints.max(0)),
        ],
    }
    for quantity, tables in forms.items():
        for form, table in enumerate(tables):
            yield from ((Role(quantity, step, j, (form,)), line) for j, line in enumerate(table))
    totals = [np.logaddexp.reduce(e.log_joints + c) for c in offsets]
    totals.append(np.logaddexp.reduce(e.log_joints - log_weights))
    for form, line in enumerate([*np.exp(totals), *totals, scale * joints.sum(axis=0)]):
        yield Role(Quantity.TOTAL, step, None, (form,)), line


def lines_of(course: Course, step: int, scale: float = 1) -> Iterator[tuple[Role, Array]]:
    """Those of both halves of a step."""
    x, counts = course.points.x, course.points.counts
    if e := course.e_steps.get(step):
        yield from expectation_lines(e, step, scale)
        errors = counts - scale * np.exp(e.log_totals)
        for form, line in enumerate([counts * e.log_totals, errors, errors**2]):
            yield Role(Quantity.TERM, step, None, (form,)), line
    if not (taken := course.m_steps.get(step)):
        return
    tables = [taken.masses, taken.shares / taken.sizes[:, None]]
    for a, deviation in enumerate(np.moveaxis(taken.deviations, 2, 0)):
        tables += [taken.masses * x[:, a], taken.shares * x[:, a], deviation]
        for b in range(a + 1):
            product = deviation * taken.deviations[..., b]
            tables += [product, taken.masses * product, taken.masses * x[:, a] * x[:, b]]
            tables += [taken.masses * product / taken.sizes[:, None]]
    for form, table in enumerate(tables, 3):
        yield from ((Role(Quantity.TERM, step, j, (form,)), line) for j, line in enumerate(table))
    if not e:
        yield from (
            (Role(Quantity.SHARE, step, j, (0,)), line) for j, line in enumerate(taken.shares)
        )
