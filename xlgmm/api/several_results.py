"""What `fit` and `build` return for groups, and for a separate fit to each column."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from xlgmm.advice import advise, choice
from xlgmm.api.fields import group_fields
from xlgmm.api.finding import finding_by_group
from xlgmm.api.model import ColumnModels, GroupModels
from xlgmm.api.report.subject import Subject
from xlgmm.api.result_tables import TextTable, column_table, group_table, shared_table
from xlgmm.api.results import Fit, Result
from xlgmm.mixture import Doubt

_FEWEST_ALONE = 30  # rows in a cluster; fewer leave its deviation uncertain by over an eighth


@dataclass(frozen=True, repr=False, eq=False)
class GroupFits(Result):
    """A fit for each group: `result["plate 1"]`. `errors` says why any other group has none."""

    by: str
    groups: dict[str, Fit]
    errors: dict[str, str]
    notes: list[str]

    def __getitem__(self, label: str) -> Fit:
        return self.groups[label]

    @property
    def fits(self) -> dict[str, Fit]:
        return self.groups

    @property
    def warnings(self) -> list[str]:
        failed = [f"{label}: not fitted. {error}" for label, error in self.errors.items()]
        own = [f"{label}: {text}" for label, fit in self.groups.items() for text in fit.warnings]
        return failed + self._too_small() + own

    def _too_small(self) -> list[str]:
        small = len(self.errors) + sum(map(_cannot_stand_alone, self.groups.values()))
        if not small or (count := len(self.groups) + len(self.errors)) == 1:
            return []
        advice = advise(
            "add --shared", "fit them together", choice("Share the clusters", shared=True)
        )
        sentence = (
            f"{small:,} of {count:,} groups {'is' if small == 1 else 'are'} too small to stand "
            f"alone. If the groups were measured alike, {advice}: they then share their "
            "clusters and cutoffs, and each has its own weights."
        )
        return [Doubt("small-groups", sentence)]

    def stored(self) -> GroupModels:
        return GroupModels(self.by, {label: fit.model for label, fit in self.groups.items()})

    def _fields_shown(self) -> dict[str, Any]:
        groups = [{"group": label} | fit.to_dict() for label, fit in self.groups.items()]
        groups += [{"group": label, "error": error} for label, error in self.errors.items()]
        return {"by": self.by, "groups": groups, "warnings": self.warnings, "notes": self.notes}

    def tables(self) -> list[TextTable]:
        return [group_table(self.by, {label: fit.to_dict() for label, fit in self.groups.items()})]


def _cannot_stand_alone(fit: Fit) -> bool:
    """A single cluster needs rows enough to have shown a second."""
    total = fit.data.total
    return (
        not fit.has_shares
        and min(total * fit.model.mixture.weights.min(), total / 2) < _FEWEST_ALONE
    )


@dataclass(frozen=True, repr=False, eq=False)
class _Member(Fit):
    """One group of a shared fit."""

    overall: Fit = field(kw_only=True)
    number: int = field(kw_only=True)

    @cached_property
    def _fields(self) -> dict[str, Any]:
        whole = self.overall.to_dict()
        return group_fields(whole, self.model, self.analysis, self.number, self.bootstrap)


@dataclass(frozen=True, repr=False, eq=False)
class SharedFit(GroupFits):
    """One model for all the groups, each with its own weights. Any other attribute or method is
    that of `overall`, whose weights are those of the groups together."""

    overall: Fit

    @classmethod
    def of(cls, by: str, overall: Fit) -> "SharedFit":
        analysis, intervals, groups = overall.analysis, overall.bootstrap, dict[str, Fit]()
        assert analysis.study and analysis.observed.strata
        for number, label in enumerate(analysis.observed.strata.groups):
            model = overall.model.with_weights(analysis.study.weights[number])
            own = intervals and intervals.of_group(number)
            groups[label] = _Member(model, analysis, [], own, overall=overall, number=number)
        return cls(by, groups, {}, overall.notes, overall)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "overall":
            raise AttributeError(name)
        return getattr(self.overall, name)

    @property
    def fits(self) -> dict[str, Fit]:
        return {"": self.overall}

    def subjects(self) -> list[Subject]:
        return [
            Subject("", self.overall.model, self.overall.analysis, self.to_dict(), self.tables())
        ]

    @property
    def finding(self) -> str:
        return finding_by_group(self.overall.to_dict(), self.by, self._of_groups)

    @property
    def warnings(self) -> list[str]:
        return [*self.overall.warnings]

    @cached_property
    def _of_groups(self) -> dict[str, dict[str, Any]]:
        return {label: fit.to_dict() for label, fit in self.groups.items()}

    def stored(self) -> GroupModels:
        return GroupModels(self.by, super().stored().groups, self.overall.model)

    def _fields_shown(self) -> dict[str, Any]:
        own = {"finding": self.finding, "shared": True}
        return self.overall.to_dict() | own | super()._fields_shown()

    def tables(self) -> list[TextTable]:
        by_group = shared_table(self.by, self._of_groups, self.overall.to_dict())
        return [by_group, *self.overall.tables()]


@dataclass(frozen=True, repr=False, eq=False)
class ColumnFits(Result):
    """A separate fit for each column: `result["vzv"]`, or in order in `fits`."""

    columns: dict[str, Fit | GroupFits]

    def __getitem__(self, column: str) -> Any:
        return self.columns[column]

    @property
    def fits(self) -> dict[str, Fit]:
        return {
            ", ".join(filter(None, (column, label))): fit
            for column, result in self.columns.items()
            for label, fit in result.fits.items()
        }

    @property
    def warnings(self) -> list[str]:
        return [f"{name}: {text}" for name, one in self.columns.items() for text in one.warnings]

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for one in self.columns.values() for note in one.notes))

    def subjects(self) -> list[Subject]:
        each = [subject for result in self.columns.values() for subject in result.subjects()]
        return [
            replace(subject, label=label) for label, subject in zip(self.fits, each, strict=True)
        ]

    def stored(self) -> ColumnModels:
        return ColumnModels([result.stored() for result in self.columns.values()])

    def _fields_shown(self) -> dict[str, Any]:
        fits = [result.to_dict() for result in self.columns.values()]
        return {"fits": fits, "warnings": self.warnings, "notes": self.notes}

    def tables(self) -> list[TextTable]:
        own = [table for result in self.columns.values() for table in result.tables()]
        return [column_table({name: fit.to_dict() for name, fit in self.fits.items()}), *own]
