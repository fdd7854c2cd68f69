"""What `fit`, `build` and `example` return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xlgmm.api.fields import fields_of
from xlgmm.api.model import Model, Record, StoredModel
from xlgmm.api.model_file import model_bytes
from xlgmm.api.options import FilePath, Target
from xlgmm.api.report.subject import Subject
from xlgmm.api.result_tables import TextTable, tables_of
from xlgmm.errors import printable
from xlgmm.mixture import Analysis, Doubt, Intervals, Sample, Solution, Trace, trace

PLOT_SUFFIXES, REPORT_SUFFIXES = (".png", ".svg", ".pdf"), (".html",)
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
        return self._fields_shown() | ({"output": str(self.output)} if self.output else {})

    def _fields_shown(self) -> dict[str, Any]:
        raise NotImplementedError

    def tables(self) -> list[TextTable]:
        raise NotImplementedError

    def stored(self) -> StoredModel:
        raise NotImplementedError

    def save(self, path: FilePath, *, force: bool = False) -> Path:
        """Write the model as JSON, for `predict`."""
        return Target.of(path, [".json"], force).write(model_bytes(self.stored()))

    def plot(self, path: FilePath, *, force: bool = False) -> Path:
        """Write the histogram, or for several columns the scatter plot, as PNG, SVG or PDF."""
        target = Target.of(path, PLOT_SUFFIXES, force)
        return target.write(self.plot_bytes(target.suffix))

    def report(self, path: FilePath, *, force: bool = False) -> Path:
        """Write one self-contained HTML page with the finding, figures, tables and method."""
        return Target.of(path, REPORT_SUFFIXES, force).write(self.report_bytes())

    def figures(self) -> dict[str, dict[str, Any]]:
        """The report's figures as Vega-Lite specifications, by fit's label and then by name."""
        from xlgmm.api.report.choice import figures_of

        return {subject.label: figures_of(subject) for subject in self.subjects()}

    def plot_bytes(self, suffix: str) -> bytes:
        from xlgmm.api.report import choice, drawing

        return drawing.picture(choice.plot_of(self.subjects()), suffix)

    def report_bytes(self) -> bytes:
        from xlgmm.api.report import drawing

        return self.report_drawn_by(drawing.svg)

    def report_drawn_by(self, draw: Callable[[dict[str, Any]], str]) -> bytes:
        """`draw` turns each Vega-Lite specification into SVG."""
        from xlgmm.api.report import page

        subjects, whole = self.subjects(), self.to_dict()
        own = {
            name: [s for one in subjects for s in one.fields[name]]
            for name in ("warnings", "notes")
        }
        warnings, notes = ([s for s in whole[n] if not s.endswith(tuple(own[n]))] for n in own)
        overview = self.tables()[0] if subjects[0].label else None
        return page.page(subjects, overview, warnings, notes, draw).encode(errors="replace")

    def subjects(self) -> list[Subject]:
        return [
            Subject(label, fit.model, fit.analysis, fit.to_dict(), fit.tables())
            for label, fit in self.fits.items()
        ]

    @property
    def findings(self) -> list[str]:
        fields = self.to_dict()
        return [one["finding"] for one in fields.get("fits", [fields]) if "finding" in one]

    def __repr__(self) -> str:
        findings, warnings = (
            map(printable, s) for s in (self.findings, self.to_dict()["warnings"])
        )
        return "\n\n".join([*findings, *map(str, self.tables()), *warnings])

    def _repr_html_(self) -> str:
        findings = (f"<p>{escape(text)}</p>" for text in self.findings)
        warnings = (f"<p>Warning: {escape(text)}</p>" for text in self.to_dict()["warnings"])
        return "".join([*findings, *(table.html() for table in self.tables()), *warnings])


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Result):
    """A fitted mixture, with the data that it was fitted to. Its methods are its `model`'s."""

    model: Model
    analysis: Analysis
    doubts: list[Doubt]
    """Warnings about the fit itself; `warnings` adds those about its cutoffs."""
    bootstrap: Intervals | None = None
    skipped: int = 0
    notes: list[str] = field(default_factory=list)
    has_shares: bool = False
    """Whether the data were only proportions, so that nothing can be said that needs n."""
    shared_by: str | None = None
    """The column of the groups that share this fit."""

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
    better = _Field[Record | None]()
    finding = _Field[str]()
    classes = _Field[list[Record]]()
    centres = _Field[list[Any]]()
    ranges = _Field[list[Any]]()
    outliers = _Field[Record]()
    censored = _Field[Record]()
    goodness = _Field[Record | None]()
    cells = _Field[list[Record]]()
    icl = _Field[float | None]()
    known = _Field[list[Record]]()
    k_tests = _Field[list[Record]]()
    methods = _Field[str]()

    @property
    def solution(self) -> Solution:
        """The fit of the curves."""
        return self.analysis.solution

    @property
    def data(self) -> Sample:
        """The rows that the curves were fitted to, on the scale of the fit."""
        return self.solution.survey.sample

    def predict_proba(self, values: ArrayLike) -> NDArray[np.float64]:
        return self.model.predict_proba(values)

    def predict(self, values: ArrayLike) -> NDArray[np.intp]:
        return self.model.predict(values)

    def call(self, values: ArrayLike) -> NDArray[np.intp]:
        return self.model.call(values)

    def log_density(self, values: ArrayLike) -> NDArray[np.float64]:
        return self.model.log_density(values)

    def is_outlier(self, values: ArrayLike) -> NDArray[np.bool_]:
        return self.model.is_outlier(values)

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

    def _fields_shown(self) -> dict[str, Any]:
        return self._fields

    def tables(self) -> list[TextTable]:
        return tables_of(self._fields)

    def trace(self, steps: int | None = None) -> Trace:
        """Every step of plain EM from this fit's start: `.models` and `.log_likelihoods`."""
        solution = self.solution
        count = solution.iterations if steps is None else steps
        return trace(self.data, solution.start, count, solution.floors)

    @cached_property
    def _fields(self) -> dict[str, Any]:
        fields = fields_of(
            self.model, self.analysis, self.doubts, self.bootstrap, self.has_shares, self.shared_by
        )
        return fields | {"skipped": self.skipped, "notes": self.notes}
