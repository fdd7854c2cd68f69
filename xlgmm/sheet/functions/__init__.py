"""The functions and operators that the calculator knows, in one table by name."""

from xlgmm.sheet.functions import aggregates, arithmetic, logic, lookup, text
from xlgmm.sheet.functions.table import FUNCTIONS, Function, Takes

__all__ = ["FUNCTIONS", "Function", "Takes", "aggregates", "arithmetic", "logic", "lookup", "text"]
