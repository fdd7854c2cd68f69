"""Live numbers inside sentences. FIXED is used because TEXT's patterns differ by country."""

from xlgmm.layouts.analyst.fit import Fit
from xlgmm.layouts.analyst.plan import Plan
from xlgmm.layouts.page import Cells, Formula


def spelled(plan: Plan, fit: Fit, value: str | Cells) -> Formula:
    """A value in the data's units: to three digits of a deviation, or on a log scale of itself."""
    return digits(value, f"{value}*{fit.typical_sd}*3" if plan.log else fit.typical_sd)


def digits(value: str | Cells, scale: str | Cells) -> Formula:
    return Formula(f"FIXED({value},MAX(0,MIN(30,2-INT(LOG10({scale})))))")


def whole(value: str | Cells) -> Formula:
    return Formula(f"FIXED({value},0)")


def percent(value: str | Cells) -> Formula:
    return Formula(f'FIXED(100*{value},1)&"%"')
