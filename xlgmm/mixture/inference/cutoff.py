"""Cutoffs between neighbouring clusters of one column."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.mixture.arrays import Floats
from xlgmm.mixture.model.batch import Batch
from xlgmm.mixture.model.mixture import Mixture

Converter = Callable[[float], Any]

_DEFAULT_LEVELS = {
    "bayes": None,
    "equal-density": None,
    "mean+sd": 3.0,
    "specificity": 0.99,
    "posterior": 0.9,
}
RULE_NAMES = tuple(_DEFAULT_LEVELS)
_NUMBER = r"((?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)"
_EQUAL_VARIANCES = 1e-12  # closer than this, a second crossing would be rounding noise


@dataclass(frozen=True)
class Rule:
    """A way to place a cutoff. `level` is its number of deviations or its probability."""

    name: str = "bayes"
    level: float | None = None

    def __post_init__(self) -> None:
        if self.name not in _DEFAULT_LEVELS:
            raise XlgmmError(
                f"There is no cutoff rule {self.name!r}. "
                "Use bayes, equal-density, mean+3sd, specificity:0.99 or posterior:0.9."
            )
        if self.level is None:
            object.__setattr__(self, "level", _DEFAULT_LEVELS[self.name])
        elif self.name == "mean+sd":
            if not 0 <= self.level < math.inf:
                raise XlgmmError("Give mean+sd a finite number of deviations, as in mean+3sd.")
        elif not 0 < self.level < 1:
            raise XlgmmError(
                f"Give {self.name} a probability between 0 and 1, as in {self.name}:0.95."
            )

    @classmethod
    def parse(cls, text: str) -> "Rule":
        tidy = "".join(text.lower().split())
        if match := re.fullmatch(rf"mean\+{_NUMBER}sd", tidy):
            return cls("mean+sd", float(match[1]))
        if match := re.fullmatch(rf"(specificity|posterior):{_NUMBER}", tidy):
            return cls(match[1], float(match[2]))
        return cls(tidy)

    def __str__(self) -> str:
        if self.level is None:
            return self.name
        level = np.format_float_positional(self.level, trim="-")
        return f"mean+{level}sd" if self.name == "mean+sd" else f"{self.name}:{level}"

    @property
    def deviations(self) -> float | None:
        """How far above the lower cluster's mean the cutoff lies, for the rules that fix that."""
        if self.name == "specificity" and self.level is not None:
            return NormalDist().inv_cdf(self.level)
        return self.level if self.name == "mean+sd" else None

    def head_start(self, weights: Floats) -> Floats:
        """The upper cluster's lead (..., k - 1) in log odds before the densities are counted."""
        if self.name == "equal-density":
            return np.zeros_like(weights[..., 1:])
        needed = 0.0 if self.level is None else math.log(self.level / (1 - self.level))
        return np.diff(np.log(weights)) - needed


@dataclass(frozen=True)
class Cutoff:
    """Where the upper of two clusters takes over, with the modelled share that it calls right."""

    between: tuple[int, int]
    rule: str
    value: float | None
    second_crossing: float | None
    outside_means: bool
    sensitivity: float | None
    specificity: float | None
    note: str


def crossings(batch: Batch, rule: Rule) -> tuple[Floats, Floats]:
    """Each neighbouring pair's cutoff (b, k - 1) and its other crossing; NaN where none."""
    means, sds = batch.means[..., 0], batch.sds[..., 0]
    origin, unit = means[:, :-1], sds[:, :-1]
    if rule.deviations is not None:
        return origin + rule.deviations * unit, np.full_like(origin, np.nan)
    # In deviations t from the lower mean, the upper cluster's log odds are a t² + b t + c.
    with np.errstate(all="ignore"):
        ratio, gap = unit / sds[:, 1:], np.diff(means) / sds[:, 1:]
        a, b = (1 - ratio**2) / 2, ratio * gap
        c = rule.head_start(batch.weights) + np.log(ratio) - gap**2 / 2
        root = np.sqrt(
            b**2 + 2 * a * (gap**2 - 2 * np.log(ratio) - 2 * rule.head_start(batch.weights))
        )
        rising = origin - unit * 2 * c / (b + root)
        falling = origin - unit * (b + root) / (2 * a)
    exists = np.isfinite(rising)
    curved = exists & (np.abs(a) > _EQUAL_VARIANCES)
    return np.where(exists, rising, np.nan), np.where(curved, falling, np.nan)


def cutoffs(model: Mixture, rule: Rule, to_units: Converter = float) -> list[Cutoff]:
    """The cutoff between each two neighbouring clusters, judged on that pair alone."""
    batch = _ordered(model)
    values, seconds = crossings(batch, rule)
    return [
        _cutoff(batch, rule, lower, float(value), float(second), to_units)
        for lower, (value, second) in enumerate(zip(values[0], seconds[0], strict=True))
    ]


def grey_zones(
    model: Mixture, probability: float = 0.95, to_units: Converter = float
) -> list[tuple[float | None, float | None]]:
    """For each neighbouring pair, the range in which neither reaches the probability."""
    if not 0.5 <= probability < 1:
        raise XlgmmError("Give the grey zone a probability from 0.5 to below 1, such as 0.95.")
    lows, highs = (
        cutoffs(model, Rule("posterior", level), to_units)
        for level in (1 - probability, probability)
    )
    return [(low.value, high.value) for low, high in zip(lows, highs, strict=True)]


def goal_seek(model: Mixture, rule: Rule, lower: int = 0) -> float:
    """The cutoff above cluster `lower` (from 0), found by search as a spreadsheet finds it."""
    from scipy.optimize import brentq

    batch = _ordered(model)
    if not 0 <= lower < batch.k - 1:
        raise XlgmmError(f"There is no cluster above cluster {lower + 1}. Choose a lower one.")
    pair = batch.clusters(np.array([[lower, lower + 1]]))
    (low, high), (low_sd, high_sd) = pair.means[0, :, 0], pair.sds[0, :, 0]
    densities = Batch(np.ones((1, 2)), pair.means, pair.covariances)

    def lead(x: float) -> float:
        if rule.deviations is not None:
            return (x - low) / low_sd - rule.deviations
        logs = densities.log_joint(np.array([[x]]))[0, :, 0]
        return logs[1] - logs[0] + rule.head_start(pair.weights)[0, 0]

    # The log odds rise on one side of their turning point only, so the search stays there.
    reach = 1e6 * (high - low + low_sd + high_sd)
    left, right = low - reach, high + reach
    if rule.deviations is None and low_sd != high_sd:
        turn = low - (high - low) * low_sd**2 / (high_sd**2 - low_sd**2)
        left, right = (max(left, turn), right) if high_sd > low_sd else (left, min(right, turn))
    if not lead(left) < 0 < lead(right):
        raise XlgmmError(f"{cutoffs(model, rule)[lower].note} Try another cutoff rule.".strip())
    return float(brentq(lead, left, right, xtol=1e-14 * min(low_sd, high_sd), maxiter=500))


def _ordered(model: Mixture) -> Batch:
    if model.d != 1:
        raise XlgmmError("A cutoff needs a model of one column. Fit that column alone.")
    return model.batch.sorted()


def _cutoff(
    batch: Batch, rule: Rule, lower: int, value: float, second: float, to_units: Converter
) -> Cutoff:
    between = (lower + 1, lower + 2)
    low, high = batch.means[0, lower : lower + 2, 0]
    low_sd, high_sd = batch.sds[0, lower : lower + 2, 0]
    if math.isnan(value):
        note = _why_none(rule, between, upper_is_wider=high_sd > low_sd)
        return Cutoff(between, str(rule), None, None, False, None, None, note)
    shown, shown_second = _converted(value, to_units), _converted(second, to_units)
    outside = not low <= value <= high
    notes = []
    if outside:
        side, nearest = ("below", between[0]) if value < low else ("above", between[1])
        notes.append(f"The cutoff lies outside the two means, {side} that of cluster {nearest}.")
    if shown_second is not None:
        side, wide = ("Below", between[1]) if second < value else ("Above", between[0])
        notes.append(f"{side} {shown_second:.7g} the wider cluster {wide} wins again.")
    sensitivity = 0.5 * math.erfc((value - high) / high_sd / math.sqrt(2))
    specificity = 0.5 * math.erfc((low - value) / low_sd / math.sqrt(2))
    return Cutoff(
        between, str(rule), shown, shown_second, outside, sensitivity, specificity, " ".join(notes)
    )


def _converted(value: float, to_units: Converter) -> float | None:
    with np.errstate(over="ignore"):
        converted = float(to_units(value))
    return converted if math.isfinite(converted) else None


def _why_none(rule: Rule, between: tuple[int, int], upper_is_wider: bool) -> str:
    lower, upper = between
    if rule.name == "posterior":
        side = "above" if upper_is_wider else "below"
        reason = f"the probability of cluster {upper} stays {side} {rule.level:g} at every value"
    else:
        winner, loser = (upper, lower) if upper_is_wider else (lower, upper)
        reason = f"cluster {winner} is at least as likely as cluster {loser} at every value"
    return f"There is no cutoff between clusters {lower} and {upper}: {reason}."
