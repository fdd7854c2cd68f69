"""What `fit`, `build` and `example` return."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xlgmm.api.model import GroupModels, Model, Record
from xlgmm.api.model_file import model_bytes
from xlgmm.api.options import FilePath, Target
from xlgmm.api.result_tables import TextTable, group_table, tables_of
from xlgmm.errors import printable
from xlgmm.mixture import Doubt, Intervals, Sample, Solution, Trace, trace

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
T = TypeVar("T")


class _Field(Generic[T]):
    """An attribute that is the JSON field of its name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, fit: "Fit | None", owner: type) -> T:
        if fit is None or self._name not in fit._fields:
            raise AttributeError(f"This fit has no {self._name}")
        return fit._fields[self._name]


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A fit, or a fit to each group. The fields of `to_dict` are also attributes."""

    output: Path | None = field(default=None, kw_only=True)

    @property
    def fits(self) -> dict[str, "Fit"]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def tables(self) -> list[TextTable]:
        raise NotImplementedError

    def stored(self) -> Model | GroupModels:
        raise NotImplementedError

    def save(self, path: FilePath, *, force: bool = False) -> Path:
        """Write the model as JSON, for `predict`."""
        return Target.of(path, [".json"], force).write(model_bytes(self.stored()))

    def plot(self, path: FilePath, *, force: bool = False) -> Path:
        """Write the histogram, or for several columns the scatter plot, as PNG, SVG or PDF."""
        from xlgmm.api.plotting import plot_bytes

        target = Target.of(path, PLOT_SUFFIXES, force)
        return target.write(plot_bytes(self.fits, target.suffix))

    def __repr__(self) -> str:
        return "\n\n".join([*map(str, self.tables()), *map(printable, self.to_dict()["warnings"])])

    def _repr_html_(self) -> str:
        warnings = (f"<p>Warning: {escape(text)}</p>" for text in self.to_dict()["warnings"])
        return "".join([*(table.html() for table in self.tables()), *warnings])


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Result):
    """A fitted mixture, with the data that it was fitted to. Its methods are its `model`'s."""

    model: Model
    data: Sample
    solution: Solution
    doubts: list[Doubt]
    """Warnings about the fit itself; `warnings` adds those about its cutoffs."""
    bootstrap: Intervals | None = None
    skipped: int = 0
    notes: list[str] = field(default_factory=list)
    has_shares: bool = False
    """Whether the data were only proportions, so that nothing can be said that needs n."""

    n = _Field[float | None]()
    k = _Field[int]()
    weights = _Field[list[float]]()
    means = _Field[list[Any]]()
    sds = _Field[list[Any]]()
    covariances = _Field[list[Any]]()
    counts = _Field[list[float | None]]()
    log_likelihood = _Field[float | None]()
    bic = _Field[float | None]()
    aic = _Field[float | None]()
    converged = _Field[bool]()
    cutoffs = _Field[list[Record]]()
    warnings = _Field[list[Doubt]]()
    columns = _Field[list[str]]()
    covariance = _Field[str]()
    log = _Field[bool]()
    intervals = _Field[Record | None]()
    candidates = _Field[list[Record]]()

    def predict_proba(self, values: ArrayLike) -> NDArray[np.float64]:
        return self.model.predict_proba(values)

    def predict(self, values: ArrayLike) -> NDArray[np.intp]:
        return self.model.predict(values)

    def call(self, values: ArrayLike) -> NDArray[np.intp]:
        return self.model.call(values)

    def log_density(self, values: ArrayLike) -> NDArray[np.float64]:
        return self.model.log_density(values)

    def is_anomaly(self, values: ArrayLike) -> NDArray[np.bool_]:
        return self.model.is_anomaly(values)

    def sample(self, n: int, seed: int = 0) -> NDArray[np.float64]:
        return self.model.sample(n, seed)

    def parameters(self) -> dict[str, Any]:
        return self.model.parameters()

    @property
    def fits(self) -> dict[str, "Fit"]:
        return {"": self}

    def stored(self) -> Model:
        return self.model

    def to_dict(self) -> dict[str, Any]:
        return self._fields | ({"output": str(self.output)} if self.output else {})

    def tables(self) -> list[TextTable]:
        return tables_of(self._fields)

    def trace(self, steps: int | None = None) -> Trace:
        """Every step of plain EM from this fit's start: `.models` and `.log_likelihoods`."""
        solution = self.solution
        count = solution.iterations if steps is None else steps
        return trace(self.data, solution.start, count, solution.floors)

    @cached_property
    def _fields(self) -> dict[str, Any]:
        solution, mixture, total = self.solution, self.model.mixture, self.data.total
        cutoffs = self._cutoffs()
        fields = {
            "n": int(total) if total.is_integer() else total,
            "k": mixture.k,
            **self.model.parameters(),
            "log_likelihood": solution.log_likelihood,
            "bic": solution.bic,
            "aic": solution.aic,
            "converged": solution.converged,
            "cutoffs": cutoffs,
            "warnings": self.doubts
            + [Doubt("cutoff", said) for one in cutoffs for said in self._cautions(one)],
            "columns": self.model.columns,
            "covariance": mixture.covariance,
            "log": self.model.log,
            "counts": _cluster_counts(self.model, self.data),
            "intervals": self._intervals(),
            "candidates": [
                Record({name: _plain(value) for name, value in vars(candidate).items()})
                for candidate in solution.candidates
            ],
            "skipped": self.skipped,
            "notes": self.notes,
        }
        if self.has_shares:
            fields |= dict.fromkeys(["n", "log_likelihood", "bic", "aic"])
            fields |= {"counts": [None] * mixture.k, "candidates": []}
        return fields

    def _cutoffs(self) -> list[Record]:
        model, rule = self.model, str(self.model.rule)
        records = []
        for pair, cutoff in enumerate(model.cutoffs):
            record = Record(cutoff, low=None, high=None, resamples_without_cutoff=None)
            if self.bootstrap:
                low, high = _plain(model.to_units(self.bootstrap.cutoffs[rule][pair]).tolist())
                without = int(self.bootstrap.without_cutoff[rule][pair])
                record.update(low=low, high=high, resamples_without_cutoff=without)
            records.append(record)
        return records

    def _cautions(self, cutoff: Record) -> list[str]:
        second = cutoff.second_crossing
        low, high = self.model.to_units([self.data.values.min(), self.data.values.max()])
        crosses_again = second is not None and low <= second <= high
        said = (
            [cutoff.note] if cutoff.value is None or cutoff.outside_means or crosses_again else []
        )
        if self.bootstrap and cutoff.resamples_without_cutoff:
            said.append(
                f"{cutoff.resamples_without_cutoff:,} of {self.bootstrap.resamples:,} resamples "
                "had "
                "no cutoff between clusters {} and {}; the interval leaves them out.".format(
                    *cutoff.between
                )
            )
        return said

    def _intervals(self) -> Record | None:
        if not (found := self.bootstrap):
            return None
        column = 0 if self.data.d == 1 else slice(None)
        return Record(
            resamples=found.resamples,
            failed=found.failed,
            weights=_plain(found.weights.tolist()),
            means=_plain(found.means[:, column].tolist()),
            sds=_plain(found.sds[:, column].tolist()),
        )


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
        return failed + own

    def stored(self) -> GroupModels:
        return GroupModels(self.by, {label: fit.model for label, fit in self.groups.items()})

    def to_dict(self) -> dict[str, Any]:
        groups = [{"group": label} | fit.to_dict() for label, fit in self.groups.items()]
        groups += [{"group": label, "error": error} for label, error in self.errors.items()]
        shown = {"by": self.by, "groups": groups, "warnings": self.warnings, "notes": self.notes}
        return shown | ({"output": str(self.output)} if self.output else {})

    def tables(self) -> list[TextTable]:
        return [group_table(self.by, {label: fit.to_dict() for label, fit in self.groups.items()})]


def _cluster_counts(model: Model, data: Sample) -> list[float]:
    """How many values have each cluster as their most probable one."""
    counts = np.zeros(model.mixture.k)
    for first in range(0, data.n, 1 << 18):  # in parts, to keep memory low for huge data
        rows = slice(first, first + (1 << 18))
        weights = None if data.counts is None else data.counts[rows]
        counts += np.bincount(model.mixture.labels(data.values[rows]), weights, len(counts))
    return [int(count) if count.is_integer() else count for count in counts.tolist()]


def _plain(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
