"""How many live steps a workbook gets, and from which start. Found by trying it in the engine.

An edit must take seconds. Where the steps that it needs would take longer, or where their
formulas would lose digits, the fit is typed in.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from xlgmm.errors import XlgmmError
from xlgmm.layouts import convergence
from xlgmm.layouts.analyst.plan import FLOOR_SHARE, Schedule
from xlgmm.mixture import Mixture, Sample, Solution, em_step, starting_point

MAX_STEPS = 1000
_FEWEST_STEPS, _USUAL_STEPS, _USUAL_MOST_STEPS = 10, 50, 300
_TEMPLATE_STEPS = 500
_MOST_LIVE_CLUSTERS = {True: 12, False: 8}  # with one column or several: Excel's formula length

# What a recalculation may take in LibreOffice, by the estimates below, if every step is needed.
_EDIT_SECONDS = 2.0
_TEMPLATE_SECONDS = 25.0  # for a full template; fewer rows cost less
_ASKED_FOR_SECONDS = 60.0

_MOVE = 0.03  # a large edit, in deviations or as a share of the rows
_FAINTEST_SCORE = -600  # the steps' densities vanish at -690
_MOST_DIGITS_LOST = 1e6  # of 1e16, which leaves a variance ten good digits
_PILE_ALLOWANCE = 100  # a cluster of tied values takes its variance from the floor, not the sums
_MOST_STEPS_TO_GO = 1000


@dataclass(frozen=True)
class _Trial:
    """Steps until converged for practical purposes, and until settled; infinite if never."""

    enough: float = math.inf
    settled: float = math.inf
    end: Mixture | None = None


def affordable_steps(rows: int, k: int, d: int, seconds: float, strata: int = 0) -> int:
    """From microseconds that were measured in LibreOffice 7.4; see docs/benchmarks.md."""
    if d == 1:
        score, step_per_row, step_overhead = 0.35, 1.5 + 1.9 * k, 600
    else:
        score = 0.33 + 0.2 * d + 0.03 * d * d
        step_per_row, step_overhead = (k * k + 2 * k) * score + k * score, 1000 * k
    step_per_row += (0.3 + 0.02 * k) * strata + 0.7 * k * bool(strata)
    one_step_sheet = k * (k + 1) * (2 * d + 1) * score
    scoring = 25 + 7 * k + 6 * d + one_step_sheet
    return int((seconds * 1e6 - rows * scoring) / (rows * step_per_row + step_overhead))


def for_template(rows: int, k: int) -> Schedule:
    steps = affordable_steps(rows, k, 1, _TEMPLATE_SECONDS)
    return Schedule(_FEWEST_STEPS if k == 1 else min(_TEMPLATE_STEPS, max(60, steps)))


def for_fit(
    sample: Sample, solution: Solution, rows: int, *, stepwise: bool, from_even: bool
) -> Schedule:
    """`rows` counts the spare ones too. With `stepwise`, the user has asked for exactly the
    solution's own start and steps."""
    best = solution.model
    floors = FLOOR_SHARE * sample.values.std(axis=0)
    typed_floors = None
    if solution.collapsed or (best.sds < 100 * floors).any():
        floors = typed_floors = solution.floors

    def typed_in(reason: str) -> Schedule:
        steps_to_go = _steps_to_go(sample, best, floors) if solution.converged else 1
        return Schedule(1, best, True, typed_floors, reason, steps_to_go)

    strata = sample.strata.count if sample.strata else 0
    if strata and best.d > 1:
        return typed_in("Formulas fit groups and known samples only for one column.")
    if best.k > _MOST_LIVE_CLUSTERS[best.d == 1]:
        return typed_in("There are too many clusters for formulas to fit.")
    if not _is_within_reach(sample, best, floors) or (
        stepwise and not _is_within_reach(sample, solution.start, floors)
    ):
        return typed_in("Some values lie too far out for formulas to fit them exactly.")
    if stepwise and solution.iterations:
        most = affordable_steps(rows, best.k, best.d, _ASKED_FOR_SECONDS, strata)
        if solution.iterations > (most := min(MAX_STEPS, max(most, 2 * _FEWEST_STEPS))):
            raise XlgmmError(
                f"A workbook of this size carries at most {most} live steps; "
                "lower --iterations, or leave it out."
            )
        # If EM converged early, one more step shows that it has.
        steps = solution.iterations + solution.converged
        return Schedule(steps, solution.start, not from_even, typed_floors)
    if stepwise or not solution.converged:
        return typed_in("EM was stopped before it had converged.")

    most = min(
        _USUAL_MOST_STEPS,
        affordable_steps(rows, best.k, best.d, _EDIT_SECONDS * (1 + bool(strata)), strata),
    )
    if (
        most < _FEWEST_STEPS
        or _try(_with_a_row_doubled(sample, best), best, floors, most).enough > most
    ):
        return typed_in("The EM steps that these data need would make every edit slow.")
    return replace(_live(sample, best, floors, most), floors=typed_floors)


def _live(sample: Sample, best: Mixture, floors: NDArray[np.float64], most: int) -> Schedule:
    samples = [sample, *_moved(sample)]
    typed = [_try(one, best, floors, most) for one in samples]
    even = []
    for one, reference in zip(samples, typed, strict=True):
        start = starting_point(one, best.k, "even", best.covariance)
        if best.freedom:
            allowed = best.freedom.allowed
            start = replace(start, priors=allowed / allowed.sum(axis=0), classes=best.classes)
        even.append(_try(one, start, floors, most, watched=one is sample))
        if not _agree(even[-1], reference):
            break
    # The live start is the easier to defend, wherever it is as good.
    even_serves = best.scales is None and len(even) == len(typed) and _agree(even[-1], typed[-1])
    trials = typed + even if even_serves else typed
    wanted = max(1.15 * trial.settled for trial in trials if trial.end)
    steps = min(most, 5 * math.ceil(min(most, max(wanted, _USUAL_STEPS * (best.k > 1))) / 5))
    # A rounded start is easier to read, and leaves the steps something to show.
    start = _rounded(best)
    if best.scales is not None or not _agree(_try(sample, start, floors, steps, True), typed[0]):
        start = best
    return Schedule(steps, start, not even_serves)


def digits_lost(sample: Sample, model: Mixture, floors: NDArray[np.float64]) -> float:
    """By how much a live step magnifies rounding: it takes variances from sums about the mean."""
    centre = np.average(sample.values, axis=0, weights=sample.counts)
    reach = 1 + (((model.means - centre) / model.sds) ** 2).max(axis=1)
    if model.d == 1:
        reach[model.sds[:, 0] <= floors * (1 + 1e-9)] /= _PILE_ALLOWANCE
    return float((reach * convergence.collinearity(model)).max())


def _is_within_reach(sample: Sample, model: Mixture, floors: NDArray[np.float64]) -> bool:
    densities = model.log_density(sample.values)
    return bool(
        digits_lost(sample, model, floors) < _MOST_DIGITS_LOST
        and np.abs(densities).max() < -_FAINTEST_SCORE
    )


def _steps_to_go(sample: Sample, best: Mixture, floors: NDArray[np.float64]) -> float:
    """How many times its first step EM may have to travel after a small edit.

    A nudge dies away, until what is left of it lies in the direction in which EM is slowest.
    """
    nudges = np.random.default_rng(0).normal(0, 1e-3, best.means.shape)
    model, ratio = replace(best, means=best.means + nudges * best.sds), 1.0
    for _ in range(40):
        following, _ = em_step(sample, model, floors)
        left = convergence.movement(model, best)
        if left < 1e-7 + 100 * convergence.rounding_noise(best):
            break
        ratio = left / max(convergence.movement(following, model), left / _MOST_STEPS_TO_GO)
        model = following
    return min(_MOST_STEPS_TO_GO, math.ceil(2 * ratio))  # twice, as a margin


def _rounded(model: Mixture) -> Mixture:
    """To two or three digits of each deviation."""
    decimals = 1 - np.floor(np.log10(model.sds.min(axis=0))).astype(int)
    round_each = np.vectorize(lambda value, places: round(float(value), int(places)))
    covariances = round_each(model.covariances, decimals[:, None] + decimals)
    if model.d == 1:
        covariances = round_each(model.sds, decimals)[:, :, None] ** 2
    weights = round_each(model.weights, 1 - np.floor(np.log10(model.weights.min())))
    weights[weights.argmax()] += 1 - weights.sum()
    means, priors = round_each(model.means, decimals), model.priors
    if priors is not None:
        priors = np.maximum(priors.round(3), 0.001) * (priors > 0)
        priors /= priors.sum(axis=0)
    return replace(
        model, weights=weights, means=means, covariances=covariances, scales=None, priors=priors
    )


def _agree(trial: _Trial, reference: _Trial) -> bool:
    if not (trial.end and reference.end and math.isfinite(trial.settled)):
        return False
    allowed = 1e-7 + 10 * convergence.rounding_noise(reference.end)
    return convergence.distance(trial.end.sorted(), reference.end.sorted()) < allowed


def _with_a_row_doubled(sample: Sample, best: Mixture) -> Sample:
    """A small edit: one more of a value that is fairly far from its cluster."""
    counts = np.ones(sample.n) if sample.counts is None else sample.counts.copy()
    counts[np.argsort(best.log_density(sample.values))[sample.n // 10]] += 1
    return Sample(sample.values, counts, bounds=sample.bounds, strata=sample.strata)


def _moved(sample: Sample) -> Iterator[Sample]:
    """Large edits: the data jittered and shifted, or with some rows gone."""
    random = np.random.default_rng(0)
    values, sd = sample.values, sample.values.std(axis=0)
    jitter = random.normal(0, _MOVE, values.shape) * sd
    shift = np.minimum(_MOVE * np.abs(values.mean(axis=0)), sd / 2) + _MOVE * sd
    moves = jitter * ~sample.is_range[:, None] + shift
    yield sample.with_values(
        values + moves, None if sample.bounds is None else sample.bounds + moves
    )
    if len(values) > 1 / _MOVE:
        kept = random.random(len(values)) > _MOVE
        yield sample.only(kept)


def _try(
    sample: Sample, model: Mixture, floors: NDArray[np.float64], most: int, watched: bool = False
) -> _Trial:
    """Plain EM as the sheet runs it. If `watched`, each step must be in the formulas' reach."""
    enough, before = math.inf, 0.0
    for step in range(1, most + 1):
        try:
            if watched and not _is_within_reach(sample, model, floors):
                return _Trial()
            following, _ = em_step(sample, model, floors)
        except (XlgmmError, np.linalg.LinAlgError):
            return _Trial()
        moved, model = convergence.movement(following, model), following
        noise = convergence.rounding_noise(model)
        if moved <= convergence.SETTLED + noise:
            return _Trial(min(enough, step), step, model)
        # An early step can look converged while a fast change still hides a slow one.
        if convergence.still_to_go(moved, before, noise) > convergence.TOLERANCE:
            enough = math.inf
        else:
            enough = min(enough, step)
        before = moved
    return _Trial(enough, math.inf, model)
