"""How close two numbers must be, for each purpose."""

SAME = 1e-9
"""Relative. Two right ways to work out a quantity differ by less; chance almost never does."""

RAW_MOMENTS = 1e-14
"""Times (mean / deviation)²: what a variance loses if it is E[x²] less the mean squared."""

LOOSEST = 1e-5
"""Relative. Allow any more for that, and a sheet's thousands of numbers match by chance."""

NOTHING = 1e-13
"""Of a quantity's unit. A share found as 1 less another is no more exact than this."""

SETTLED = 100
"""Times the tolerance, in deviations. A step that moves less cannot be told from the next."""

COLLAPSED = 1e-3
"""A cluster's deviation, as a share of the data's."""

CONVERGED = 0.01
"""In deviations: what more steps may still move a fit, with no warning."""

STORED = 1e-6
"""Relative. A file's stored result may have been rounded this much."""

TYPED = 2e-3
"""Relative, or in deviations: what is left of a number that was copied to three or four digits."""
