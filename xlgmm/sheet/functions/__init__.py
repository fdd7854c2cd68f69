"""The functions and operators that the calculator knows, in one table by name."""

from xlgmm.sheet.functions import (  # noqa: F401  (importing a module defines its functions)
    aggregates,
    arithmetic,
    criteria,
    lambdas,
    logic,
    lookup,
    ranks,
    shaping,
    text,
)
from xlgmm.sheet.functions.table import FUNCTIONS, Function, Takes

__all__ = ["FUNCTIONS", "Function", "Takes"]
