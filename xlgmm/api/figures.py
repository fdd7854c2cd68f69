"""A fit's numbers as text, to as many digits as its spreads can tell."""

import math
from typing import Any


def figure(value: float | None, spread: float) -> str:
    """The value, to as many places as show `spread` to four digits."""
    if value is None:
        return "none"
    decimals = 3 - math.floor(math.log10(spread))
    return f"{value:.{max(decimals, 0)}f}" if -10 < decimals < 10 else f"{value:.6g}"


def typical_spread(fit: dict[str, Any]) -> float:
    """A narrow curve's deviation, passing over a collapsed one."""
    sds = [sd for sd in fit["sds"] if sd]
    return float(max(min(sds), max(sds) / 100))


def in_units(fit: dict[str, Any], value: float | None, coarser: float = 1) -> str:
    """A value of one column, in the data's units. One that is a pile is shown as it was typed."""
    piles = [centre for centre, sd in zip(fit["centres"], fit["sds"], strict=True) if not sd]
    for pile in piles:
        if value is not None and math.isclose(
            value, pile, rel_tol=1e-11, abs_tol=1e-11 * (not pile)
        ):
            return f"{pile:.10g}"
    spread = typical_spread(fit)
    if fit["log"]:
        spread = abs(value or 1) * min(1, 3 * spread)
    return figure(value, coarser * spread)


def p_value(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"


def quoted_rate(cutoff: dict[str, Any], rate: str) -> str:
    """A sensitivity or specificity, no more precisely than the fit allows."""
    if ends := cutoff[f"{rate}_range"]:
        return f"{100 * ends[0]:.0f} to {ends[1]:.0%}"
    return "" if cutoff[rate] is None else f"{cutoff[rate]:.2%}"


def share_of_known(seen: dict[str, Any]) -> str:
    return "{value:.1%} ({right:,} of {of:,}; {low:.1%} to {high:.1%})".format(**seen)


def is_named(fit: dict[str, Any], one: dict[str, Any]) -> bool:
    """Whether a class has a name of the user's."""
    number = fit["classes"].index(one) + 1
    return one["name"] not in (f"cluster {number}", f"class {number}")
