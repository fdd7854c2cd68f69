"""Everything that decides what an analyst workbook holds."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlgmm.layouts import theme
from xlgmm.mixture import Candidate, Intervals, Mixture, Rule, Sample, Solution
from xlgmm.sheet.look import Style

# Unless floors are typed, the smallest deviation allowed is this share of the data's.
FLOOR_SHARE = 1e-6

RULE_LABELS = {
    "bayes": "Bayes",
    "equal-density": "Equal density",
    "mean+sd": "Mean + m SD",
    "specificity": "Specificity",
    "posterior": "Posterior probability",
}


def offered_rules(chosen: Rule) -> list[Rule]:
    """Every rule, at its default level unless it is the chosen one."""
    return [chosen if name == chosen.name else Rule.parse(name) for name in RULE_LABELS]


@dataclass(frozen=True)
class Rows:
    """The user's rows, in the data's own units, with NaN for a blank."""

    names: list[str]
    values: NDArray[np.float64]
    counts: NDArray[np.float64] | None = None
    counts_name: str = "Count"
    others: dict[str, list[Any]] = field(default_factory=dict)
    source: str = ""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Schedule:
    """The live steps. Unless it `refits`, the start is the fit and one step tests it."""

    steps: int
    typed_start: Mixture | None = None
    starts_typed: bool = False
    floors: NDArray[np.float64] | None = None
    """Typed floors for a fit that needs them. Otherwise the floors follow the data."""
    why_typed: str = ""
    """For a fit that is typed in, the reason in a sentence."""
    steps_to_go: float = 1.0
    """For a typed fit: after an edit, the optimum is at most this many first steps away."""

    @property
    def refits(self) -> bool:
        return not self.why_typed


@dataclass(frozen=True)
class Snapshot:
    """What Python found when the workbook was built."""

    sample: Sample
    solution: Solution
    candidates: list[Candidate]
    intervals: Intervals | None
    warnings: list[str]


@dataclass(frozen=True)
class Plan:
    """A template is a plan with no rows and no snapshot."""

    rows: Rows
    spare_rows: int
    k: int
    covariance: str
    log: bool
    rule: Rule
    grey: float
    schedule: Schedule
    snapshot: Snapshot | None = None

    @property
    def d(self) -> int:
        return len(self.rows.names)

    @property
    def has_cutoffs(self) -> bool:
        return self.d == 1 and self.k > 1

    @cached_property
    def _spreads(self) -> NDArray[np.float64]:
        """A narrow cluster's deviation in each column, passing over a collapsed one."""
        assert self.snapshot
        sds = self.snapshot.solution.model.sds
        return np.maximum(sds.min(axis=0), sds.max(axis=0) / 100)

    def fitted_style(self, power: int = 1) -> Style:
        """For means and deviations, or with power 2 for variances."""
        return theme.measured(self._spreads.min() ** power) if self.snapshot else theme.ANY_SCALE

    @property
    def units_style(self) -> Style:
        """For values in the data's own units."""
        if not (self.log and self.snapshot):
            return self.fitted_style()
        lowest_median = np.exp(self.snapshot.solution.model.means.min(axis=0))
        return theme.measured((lowest_median * np.minimum(self._spreads * 3, 1)).min())

    def to_units(self, fitted: str) -> str:
        """A formula on the fitted scale, as one in the data's units."""
        return f"EXP({fitted})" if self.log else fitted
