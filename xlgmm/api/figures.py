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
