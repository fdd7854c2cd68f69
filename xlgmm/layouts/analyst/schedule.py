"""How many live steps a workbook gets, and from which start. Found by trying it in the engine."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xlgmm.errors import XlgmmError
from xlgmm.layouts import convergence
from xlgmm.layouts.analyst.plan import FLOOR_SHARE, Schedule
from xlgmm.mixture import Mixture, Sample, Solution, em_step, starting_point

MAX_STEPS = 1000
_FEWEST_STEPS, _USUAL_MOST_STEPS = 20, 200
# Work is counted in scores of one value. A spreadsheet does some ten million in a second.
_COMFORTABLE_WORK, _MOST_WORK = 1.2e7, 4e8
_TEMPLATE_WORK = 6e7  # more, since a template has no typed start near the answer
_FORMULA_OVERHEAD_ROWS = 500
_MOST_LIVE_CLUSTERS = {True: 12, False: 8}  # with one column or several: Excel's formula length
_EXACT = 1e-9
_MOVE = 0.03


@dataclass(frozen=True)
class _Run:
    """Steps until converged for practical purposes, and until exact; infinite if never."""

    enough: float
    exact: float
    end: Mixture | None


def affordable_steps(rows: int, k: int, d: int, work: float) -> int:
    scores = 6 * k * (k - 1) + k * k + 3
    return int(work / ((rows + _FORMULA_OVERHEAD_ROWS) * scores * (1 if d == 1 else d * d / 4 + 1)))


def for_template(rows: int, k: int) -> Schedule:
    steps = affordable_steps(rows, k, 1, _TEMPLATE_WORK)
    return Schedule(_FEWEST_STEPS if k == 1 else min(300, max(60, steps)))


def for_fit(sample: Sample, solution: Solution, *, stepwise: bool, from_even: bool) -> Schedule:
    """With `stepwise`, the user has asked for exactly the solution's own start and steps."""
    best, rows = solution.model, len(sample.values)
    floors = FLOOR_SHARE * sample.values.std(axis=0)
    typed_floors = None
    if solution.collapsed or (best.sds < 100 * floors).any():
        floors = typed_floors = solution.floors
    most = min(MAX_STEPS, affordable_steps(rows, best.k, best.d, _MOST_WORK))
    live = best.k <= _MOST_LIVE_CLUSTERS[best.d == 1] and (best.d == 1 or most >= _FEWEST_STEPS)
    if stepwise and live and solution.iterations:
        if solution.iterations > max(most, _FEWEST_STEPS):
            raise XlgmmError(
                f"A workbook of this size carries at most {max(most, _FEWEST_STEPS)} live steps; "
                "lower --iterations, or leave it out."
            )
        return Schedule(solution.iterations, solution.start, not from_even, True, typed_floors)
    if stepwise or not live or not solution.converged:
        return Schedule(1, best, starts_typed=True, refits=False, floors=typed_floors)

    most = max(most, 3)
    comfortable = affordable_steps(rows, best.k, best.d, _COMFORTABLE_WORK)
    comfortable = min(most, _USUAL_MOST_STEPS, max(comfortable, _FEWEST_STEPS))
    samples = [sample, *_moved(sample)]
    typed = [_run(one, best, floors, comfortable, most) for one in samples]
    even = []
    for one, reference in zip(samples, typed, strict=True):
        start = starting_point(one, best.k, "even", best.covariance)
        even.append(_run(one, start, floors, comfortable, comfortable))
        if not _agree(even[-1], reference):
            break
    # The live start is the easier to defend, wherever it is as good.
    even_serves = best.scales is None and len(even) == len(typed) and _agree(even[-1], typed[-1])
    runs = [run for run in typed + even if run.end]
    needed = max(min(most, 1.25 * run.enough) for run in typed if run.end)
    wanted = min(comfortable, 1.15 * max(run.exact for run in runs))
    steps = min(most, 5 * math.ceil(max(needed, wanted, _FEWEST_STEPS) / 5))
    # A rounded start is easier to read, and leaves the steps something to show.
    start = _rounded(best)
    if best.scales is not None or not _agree(_run(sample, start, floors, steps, steps), typed[0]):
        start = best
    return Schedule(steps, start, not even_serves, True, typed_floors)


def _rounded(model: Mixture) -> Mixture:
    """To two or three digits of each deviation."""
    decimals = 1 - np.floor(np.log10(model.sds.min(axis=0))).astype(int)
    round_each = np.vectorize(lambda value, places: round(float(value), int(places)))
    covariances = round_each(model.covariances, decimals[:, None] + decimals)
    if model.d == 1:
        covariances = round_each(model.sds, decimals)[:, :, None] ** 2
    weights = round_each(model.weights, 1 - np.floor(np.log10(model.weights.min())))
    weights[weights.argmax()] += 1 - weights.sum()
    return Mixture(weights, round_each(model.means, decimals), covariances, model.covariance)


def _agree(run: _Run, reference: _Run) -> bool:
    if not (run.end and reference.end and math.isfinite(run.exact)):
        return False
    return convergence.distance(run.end.sorted(), reference.end.sorted()) < 1e-6


def _moved(sample: Sample) -> Iterator[Sample]:
    """The data as a user might edit them: jittered and shifted, or with some rows gone."""
    random = np.random.default_rng(0)
    values, sd = sample.values, sample.values.std(axis=0)
    jitter = random.normal(0, _MOVE, values.shape) * sd
    shift = np.minimum(_MOVE * np.abs(values.mean(axis=0)), sd / 2) + _MOVE * sd
    yield Sample(values + jitter + shift, sample.counts)
    if len(values) > 1 / _MOVE:
        kept = random.random(len(values)) > _MOVE
        yield Sample(values[kept], None if sample.counts is None else sample.counts[kept])


def _run(
    sample: Sample, model: Mixture, floors: NDArray[np.float64], usual: int, most: int
) -> _Run:
    """Plain EM until it is exact, or converged after the `usual` steps, or out of steps."""
    enough, before = math.inf, 0.0
    for step in range(1, most + 1):
        try:
            following, _ = em_step(sample, model, floors)
        except XlgmmError:
            return _Run(math.inf, math.inf, None)
        change, model = convergence.distance(following, model), following
        remaining, before = convergence.still_to_go(change, before), change
        if step > 1 and remaining < convergence.TOLERANCE:
            enough = min(enough, step)
            if remaining < _EXACT:
                return _Run(enough, step, model)
            if step >= usual:
                break
    return _Run(enough, math.inf, model)
