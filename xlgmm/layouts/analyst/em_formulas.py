"""The E step as formulas.

A cluster's score at x is the log of its weight times its density. Densities vanish near 38
deviations, but differences of scores do not, so every formula here works on those.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from xlgmm.layouts.page import Cells


@dataclass(frozen=True)
class Curve:
    """References to one cluster. `spread` is its deviation, or its inverse covariance."""

    log_peak: str
    mean: str
    spread: str
    d: int

    def scores(self, x: str) -> str:
        """The score of each row of x, inside an array formula."""
        if self.d == 1:
            return f"{self.log_peak}-(({x}-{self.mean})/{self.spread})^2/2"
        offset = f"{x}-{self.mean}"
        ones = "{" + ";".join("1" * self.d) + "}"
        return f"{self.log_peak}-MMULT(MMULT({offset},{self.spread})*({offset}),{ones})/2"

    def score(self, x: str) -> str:
        """The score of a single row, in an ordinary formula."""
        if self.d == 1:
            return self.scores(x)
        offset = f"{x}-{self.mean}"
        return f"{self.log_peak}-SUMPRODUCT(MMULT({offset},{self.spread}),{offset})/2"


def log_peak(weight: str, spread: str, d: int) -> str:
    """The score at the mean, from the deviation or the covariance."""
    if d == 1:
        return f"LN({weight}/({spread}*SQRT(2*PI())))"
    return f"LN({weight})-(LN(MDETERM({spread}))+{d}*LN(2*PI()))/2"


def _odds_sum(own: str, others: Sequence[str]) -> str:
    return "1" + "".join(f"+EXP({other}-({own}))" for other in others)


def shares(scores: list[str], cluster: int, times: str) -> str:
    """Each row's share in a cluster. EXP overflows only where that share is 0."""
    others = scores[:cluster] + scores[cluster + 1 :]
    return f"IFERROR({times}/({_odds_sum(scores[cluster], others)}),0)" if others else times


def log_density(scores: list[str]) -> str:
    """Relative to the first cluster; where that overflows it adds nothing, and the next is used."""
    first, *rest = scores
    return f"IFERROR({first}+LN({_odds_sum(first, rest)}),{log_density(rest)})" if rest else first


def log_density_of_cells(scores: Cells) -> str:
    top = f"MAX({scores.down})"
    return f"{top}+LN(SUMPRODUCT(EXP({scores.down}-{top})))"
