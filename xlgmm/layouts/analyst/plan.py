"""Everything that decides what an analyst workbook holds."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlgmm.layouts import theme
from xlgmm.layouts.analyst.switch import Switch
from xlgmm.mixture import (
    Analysis,
    Intervals,
    LogScale,
    Mixture,
    Population,
    Rule,
    Sample,
    Solution,
    Strata,
)
from xlgmm.sheet.look import Style

# Unless floors are typed, the smallest deviation allowed is this share of the data's.
FLOOR_SHARE = 1e-6
SPARE_RANGES, _TEMPLATE_BINS = 6, 60  # different limits or bins that can still be typed in

RULE_LABELS = {
    "bayes": "Bayes",
    "equal-density": "Equal density",
    "mean+sd": "Mean + m SD",
    "specificity": "Specificity",
    "posterior": "Posterior probability",
    "fixed": "Fixed value",
}


def offered_rules(chosen: Rule) -> list[Rule]:
    """Every rule that the curves settle, at its default level unless it is the chosen one."""
    names = [name for name in RULE_LABELS if name != "fixed"]
    return [chosen if name == chosen.name else Rule.parse(name) for name in names]


def resampled_rules(chosen: Rule) -> list[Rule]:
    return list(dict.fromkeys([*offered_rules(chosen), chosen]))


class Labels(NamedTuple):
    """A column that names each row's group, or its known class."""

    name: str
    cells: list[Any]


@dataclass(frozen=True)
class Rows:
    """The user's rows, in the data's own units, with NaN for a blank.

    `labels` are the texts of the rows that are limits or bins. A number at or past `below` or
    `above` stands for that limit.
    """

    names: list[str]
    values: NDArray[np.float64]
    counts: NDArray[np.float64] | None = None
    counts_name: str = "Count"
    others: dict[str, list[Any]] = field(default_factory=dict)
    source: str = ""
    notes: list[str] = field(default_factory=list)
    labels: dict[int, str] = field(default_factory=dict)
    below: float | None = None
    above: float | None = None
    groups: Labels | None = None
    known: Labels | None = None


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

    analysis: Analysis
    intervals: Intervals | None
    warnings: list[str]
    methods: str

    @property
    def solution(self) -> Solution:
        return self.analysis.solution

    @property
    def sample(self) -> Sample:
        """The rows that the curves were fitted to, on the scale of the fit."""
        return self.solution.survey.sample


@dataclass(frozen=True)
class Plan:
    """A template is a plan with no rows and no snapshot, whose population gives only its form."""

    rows: Rows
    spare_rows: int
    population: Population
    rule: Rule
    grey: float
    schedule: Schedule
    snapshot: Snapshot | None = None

    @property
    def d(self) -> int:
        return len(self.rows.names)

    @property
    def k(self) -> int:
        """The number of curves."""
        return self.population.curves.k

    @property
    def covariance(self) -> str:
        return self.population.curves.covariance

    @property
    def is_template(self) -> bool:
        return not self.snapshot

    @property
    def scale(self) -> Switch:
        """On for logarithms."""
        return Switch(self.population.scale.log, "gmm_log" * self.is_template)

    @property
    def equal_spreads(self) -> Switch:
        return Switch(self.covariance == "tied", "gmm_tied" * self.is_template)

    @property
    def strata(self) -> Strata | None:
        return self.snapshot.sample.strata if self.snapshot else None

    @property
    def noun(self) -> str:
        return self.population.noun

    @property
    def curve_numbers(self) -> list[int]:
        """Each curve's number as a cluster."""
        return [int(place) + 1 for place in self.population.curve_places]

    @property
    def curve_header(self) -> str:
        """For a table that numbers the curves alone, and so not as clusters if there are piles."""
        return "Curve" if self.population.piles else "Cluster"

    @property
    def cluster_colours(self) -> list[int]:
        """The index of each cluster's colour: that of its class, if there are several."""
        classes = self.population.classes
        if len(classes) == 1:
            return list(range(self.population.k))
        return [j for j, one in enumerate(classes) for _ in one.clusters]

    @property
    def takes_zeros(self) -> bool:
        """Whether a value with no logarithm counts as below the least positive one."""
        scale = self.population.scale
        return self.is_template or (
            isinstance(scale, LogScale) and scale.least_positive is not None
        )

    @property
    def heeds_outliers(self) -> bool:
        return self.population.reaches is not None or self.is_template

    @property
    def joins_clusters(self) -> bool:
        return self.noun == "class"

    @property
    def has_cutoffs(self) -> bool:
        return self.d == 1 and len(self.population.classes) > 1

    @property
    def room_for_ranges(self) -> int:
        is_for_tables = self.is_template and self.rows.counts is not None
        return len(set(self.rows.labels.values())) + (
            _TEMPLATE_BINS if is_for_tables else SPARE_RANGES
        )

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
        if not (self.scale.is_on and self.snapshot):
            return self.fitted_style()
        lowest_median = np.exp(self.snapshot.solution.model.means.min(axis=0))
        return theme.measured((lowest_median * np.minimum(self._spreads * 3, 1)).min())

    def to_units(self, fitted: str) -> str:
        """A formula on the fitted scale, as one in the data's units."""
        return self.scale.formula(f"EXP({fitted})", fitted)
