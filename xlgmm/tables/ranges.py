"""Limits such as <3 and bins such as 10-20: cells that say only between what a value lies."""

import re
from dataclasses import dataclass

import numpy as np

from xlgmm.advice import advise
from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import plain_form, read_number
from xlgmm.tables.table import Floats

BIN_MEANINGS = ("upper", "lower", "middle")

_BELOW = re.compile(r"(?:<\s*=?|=<|[≤⩽≦]|under|below|less than|up to)(.+)|(.+)or less")
_ABOVE = re.compile(r"(?:>\s*=?|=>|[≥⩾≧]|over|above|more than)(.+)|(.+)(?:\+|or more|and over)")
_BRACKETS = re.compile(r"[][(](.+)[][)]")
_BETWEEN = re.compile(r"(?<=[^e])\s*(?:-|—|\.\.+|…|to)\s*<?")
_INFINITE = re.compile(r"\s*([-+]?)(?:inf(?:inity)?|∞)\s*")


@dataclass(frozen=True)
class RangeOptions:
    """What plain numbers stand for: a limit at `below` or `above`, or a bin's edge or middle."""

    below: float | None = None
    above: float | None = None
    bins: str | None = None

    def __post_init__(self) -> None:
        if self.bins not in (None, *BIN_MEANINGS):
            raise XlgmmError(f"--bins is upper, lower or middle, not {self.bins!r}.")
        limits = [limit for limit in (self.below, self.above) if limit is not None]
        if limits and self.bins:
            raise XlgmmError(
                advise("--bins goes without --below and --above", "Bins go without limits")
                + "; write an open bin as <10."
            )
        if not np.isfinite(limits).all() or (np.diff(limits) <= 0).any():
            raise XlgmmError(
                advise(
                    "--below and --above are numbers, and --below is the smaller.",
                    "The lower limit must be less than the upper one.",
                )
            )

    def __bool__(self) -> bool:
        return self != RangeOptions()

    def applied(self, bounds: Floats) -> Floats:
        """The bounds (n, 2), with the plain numbers among them read as these options say."""
        bounds, x = bounds.copy(), np.where(bounds[:, 0] == bounds[:, 1], bounds[:, 0], np.nan)
        if self.bins:
            values, places = np.unique(x[~np.isnan(x)], return_inverse=True)
            bounds[~np.isnan(x)] = _bins(values, self.bins)[places]
        if self.below is not None:
            bounds[x <= self.below] = -np.inf, self.below
        if self.above is not None:
            bounds[x >= self.above] = self.above, np.inf
        return bounds


def read_range(text: str, decimal: str) -> tuple[float, float] | None:
    """The two ends of the limit or bin that the text spells, an open end being infinite."""
    text = plain_form(text)

    def number(part: str) -> float:
        if infinite := _INFINITE.fullmatch(part.lower()):
            return float(f"{infinite[1]}inf")
        spelled = read_number(part, decimal)
        return spelled.value if spelled else np.nan

    readings = []
    if found := _BELOW.fullmatch(text.lower()):
        readings.append((-np.inf, number(found[1] or found[2])))
    if found := _ABOVE.fullmatch(text.lower()):
        readings.append((number(found[1] or found[2]), np.inf))
    inside = _BRACKETS.fullmatch(text)
    body, marks = (
        (inside[1], re.compile(";" if ";" in text else ",")) if inside else (text, _BETWEEN)
    )
    if len(body) < 100:
        readings += [
            (number(body[: m.start()]), number(body[m.end() :])) for m in marks.finditer(body)
        ]
    sound = {ends for ends in readings if ends[0] < ends[1] and not np.isinf(ends).all()}
    return sound.pop() if len(sound) == 1 else None


def rounding_gap(bounds: Floats) -> float:
    """The one last digit between bins such as 10-19 and 20-29, or 0 for bins that touch."""
    closed = np.unique(bounds[np.isfinite(bounds).all(axis=1)], axis=0)
    closed = closed[closed[:, 0] < closed[:, 1]]
    gap = float((closed[1:, 0] - closed[:-1, 1]).min(initial=np.inf))
    if not 0 < gap <= np.diff(closed).min(initial=0 if gap == np.inf else np.inf) * (1 + 1e-6):
        return 0.0
    digit = 10.0 ** round(np.log10(gap))
    return digit if abs(gap / digit - 1) < 1e-6 else 0.0


def closed_up(bounds: Floats, gap: float) -> Floats:
    """Bins widened to meet halfway across the gap. An open one meets its neighbour."""
    is_bin = np.isfinite(bounds).all(axis=1) & (bounds[:, 0] < bounds[:, 1])
    wider = np.where(is_bin[:, None], bounds + gap * np.array([-0.5, 0.5]), bounds)
    wider[bounds[:, 0] == 0, 0] = 0  # what is counted from 0 is never negative
    lowest, highest = wider[is_bin].min(), wider[is_bin].max()
    wider[(wider[:, 0] == -np.inf) & (np.abs(wider[:, 1] - lowest) < gap), 1] = lowest
    wider[(wider[:, 1] == np.inf) & (np.abs(wider[:, 0] - highest) < gap), 0] = highest
    return _tidy(wider)


def _bins(values: Floats, meaning: str) -> Floats:
    """Bounds for sorted values. Nothing says where the first of some upper edges' bins starts."""
    if len(values) < 2:
        raise XlgmmError(
            advise("--bins needs", "Bins need") + " a column with at least two different numbers."
        )
    if meaning != "middle":
        edges = np.r_[-np.inf, values] if meaning == "upper" else np.r_[values, np.inf]
        return np.column_stack([edges[:-1], edges[1:]])
    gaps = np.diff(values)
    steps = gaps / gaps.min()
    if np.allclose(steps, steps.round()) and np.median(steps) < 1.5:  # empty bins may be left out
        return _tidy(values[:, None] + gaps.min() * np.array([-0.5, 0.5]))
    edges = np.r_[values[0] - gaps[0] / 2, values[:-1] + gaps / 2, values[-1] + gaps[-1] / 2]
    return _tidy(np.column_stack([edges[:-1], edges[1:]]))


def _tidy(bounds: Floats) -> Floats:
    """Without the noise of arithmetic, so that neighbours share their edge exactly."""
    edges, places = np.unique(bounds, return_inverse=True)
    size = np.abs(edges[np.isfinite(edges)]).max()
    digits = 13 - int(np.log10(size))
    return np.array([round(edge, digits) for edge in edges.tolist()])[places].reshape(bounds.shape)
