"""The E step as formulas.

A cluster's score at x is the log of its weight times its density.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from xlgmm.layouts.page import Region, ones

# Densities vanish near 38 deviations. Added to their sum, this gives a blank row, or a value that
# far from every cluster, no share in place of #DIV/0!. A check notices such a value.
FAINTEST = "1E-300"


@dataclass(frozen=True)
class CurveFormulas:
    """References to one cluster. `spread` is its deviation, or its inverse covariance."""

    log_peak: str
    mean: str
    spread: str
    d: int

    def scores(self, x: str) -> str:
        """The score of each row of x. With several columns it needs array entry."""
        if self.d == 1:
            return f"{self.log_peak}-(({x}-{self.mean})/{self.spread})^2/2"
        offset, adding = f"{x}-{self.mean}", ones(self.d, ";")
        return f"{self.log_peak}-MMULT(MMULT({offset},{self.spread})*({offset}),{adding})/2"

    def score(self, x: str) -> str:
        """The score of a single row, in an ordinary formula."""
        if self.d == 1:
            return self.scores(x)
        offset = f"{x}-{self.mean}"
        return f"{self.log_peak}-SUMPRODUCT(MMULT({offset},{self.spread}),{offset})/2"


def range_mass(low: str, high: str, side: str, mean: str, sd: str) -> str:
    """The share of a curve between two ends. With side -1 it is taken from the upper tail."""
    below, above = (f"_xlfn.NORM.S.DIST({side}*({end}-{mean})/{sd},TRUE)" for end in (low, high))
    return f"ABS({above}-{below})"


def log_peak(weight: str, sds: str, covariance: str | None = None, d: int = 1) -> str:
    """The score at the mean. The determinant is the correlations', which no scale can overflow."""
    if covariance is None:
        return f"LN({weight}/({sds}*SQRT(2*PI())))"
    determinant = f"MDETERM({covariance}/{sds}/TRANSPOSE({sds}))"
    return f"LN({weight})-SUM(LN({sds}))-(LN({determinant})+{d}*LN(2*PI()))/2"


def mixture_density(scores: Sequence[str]) -> str:
    return "+".join([*(f"EXP({score})" for score in scores), FAINTEST])


def shares(scores: Sequence[str], cluster: int, times: str) -> str:
    """Each row's share in a cluster."""
    return f"{times}*EXP({scores[cluster]})/({mixture_density(scores)})"


def log_density_of_cells(scores: Region) -> str:
    top = f"MAX({scores.down})"
    return f"{top}+LN(SUMPRODUCT(EXP({scores.down}-{top})))"
