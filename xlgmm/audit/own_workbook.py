"""A workbook of xlgmm's own, whose formulas are still the ones that it wrote.

Its defined names say where everything is, so nothing has to be searched for. It passes on evidence
all the same: recalculated, every step must be the engine's, and its own checks must hold. Whatever
falls short of that is left to the general method, which can say where the fault is.
"""

from dataclasses import replace
from itertools import count, pairwise, takewhile

import numpy as np

from xlgmm.audit import upkeep
from xlgmm.audit.cells import Cells, Place, places_in
from xlgmm.audit.faults import Fault
from xlgmm.audit.findings import Parameters, Report
from xlgmm.audit.quantities import Theta
from xlgmm.audit.replay import as_theta, distance, optimum_cautions, shown
from xlgmm.audit.wording import finding
from xlgmm.errors import XlgmmError
from xlgmm.mixture import Mixture, Sample, em_step
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.reader import plain_range
from xlgmm.sheet.record import is_as_written, restored

_ROUNDING = 1e-6  # in deviations


def reports_on_own(cells: Cells) -> list[Report]:
    """A passing report for each fit, or none at all."""
    if cells.values.refusals:
        return []
    try:
        fits = [_OwnFit(cells, suffix) for suffix in _suffixes(cells)]
        # A Data sheet may be rearranged: the workbook's own checks say if it has suffered.
        if not fits or not is_as_written(cells.book, [fit.data_sheet for fit in fits]):
            return []
        reports = [fit.report() for fit in fits]
    except (XlgmmError, ValueError, KeyError, IndexError):
        return []
    return [report for report in reports if report] if all(reports) else []


def reports_on_changed(cells: Cells) -> list[Report]:
    """For a workbook with changed formulas: its fits, beside those of the formulas on record."""
    if not _suffixes(cells):
        return []
    reports = reports_on_own(Cells(restored(cells.book)))
    return [
        replace(report, sheet_fit=_OwnFit(cells, suffix).shown(), checked=report.checked[:2])
        for report, suffix in zip(reports, _suffixes(cells), strict=False)
    ]


def _suffixes(cells: Cells) -> list[str]:
    """What ends the defined names of each fit."""
    names = cells.book.names
    numbered = takewhile(lambda end: f"gmm_usable{end}" in names, (f"_{n}" for n in count(1)))
    return [""] if "gmm_usable" in names else list(numbered)


class _OwnFit:
    def __init__(self, cells: Cells, suffix: str) -> None:
        self.cells, self.suffix = cells, suffix
        self.data_sheet = self._range("data")[0]
        self.sample = self._sample()
        self.k, self.d = len(self._curves()[0]), self.sample.d

    def _has(self, name: str) -> bool:
        return f"gmm_{name}{self.suffix}" in self.cells.book.names

    def _working(self, name: str) -> Array:
        return self.cells.values.numbers(*self._range(name, prefix=""))

    def _sample(self) -> Sample:
        """What the curves are fitted to. Exact values are taken from the Data sheet itself, in
        the rows that the workbook does not count as limits, bins, piles or outliers."""
        times = self._working("exact_times")[:, 0]
        rows = 1 + np.flatnonzero(times)
        values = self._columns("data")[rows]
        counts = self._columns("counts")[rows, 0] if self._has("counts") else np.ones(len(rows))
        x = np.log(values) if self.cells.book.properties.get("xlgmm scale") == "log" else values
        if x.shape[1] > 1:
            return Sample(x, counts)
        ranges = np.hstack([self._working(f"range_{end}") for end in ("low", "high", "times")])
        ranges = ranges[ranges[:, 2] > 0]
        bounds = np.vstack([x.repeat(2, axis=1), ranges[:, :2]])
        # An open end stands far out, so a range is shown at its point nearest to the first mean.
        places = np.clip(self._curves()[1][0, 0], *bounds.T)
        return Sample(places, np.r_[counts, ranges[:, 2]], bounds=bounds)

    def _curves(self) -> list[Array]:
        """The weights, means and deviations, without any piles."""
        if self._has("curves"):
            return np.hsplit(self.numbers("curves"), 3)
        return [self.numbers(name) for name in ("weights", "means", "sds")]

    def _likelihood(self) -> float:
        return float(self.numbers("curves_loglik" if self._has("curves") else "loglik").item())

    def places(self, name: str) -> list[Place]:
        return places_in(*self._range(name))

    def numbers(self, name: str) -> Array:
        return self.cells.values.numbers(*self._range(name))

    def _columns(self, name: str) -> Array:
        """Whole columns, since cells may have been moved out of the range that has the name."""
        sheet, area = self._range(name)
        last_row = self.cells.stores[sheet].rows[-1]
        return self.cells.values.numbers(sheet, area._replace(top=0, bottom=last_row))

    def _range(self, name: str, prefix: str = "gmm_") -> tuple[str, Area]:
        found = plain_range(self.cells.book.names[f"{prefix}{name}{self.suffix}"])
        if not found:
            raise KeyError(name)
        return found

    def shown(self) -> Parameters | None:
        """The fit that the workbook shows, if it is all numbers."""
        (weights, means, sds), likelihood = self._curves(), self._likelihood()
        if not all(np.isfinite(part).all() for part in (weights, means, sds, likelihood)):
            return None
        covariances = sds[:, :, None] ** 2 * np.eye(self.d)
        return shown(Theta(weights[:, 0], means, covariances), likelihood)

    def report(self) -> Report | None:
        cells, floors = self.cells, self.numbers("floors")[0]
        if cells.value(self.places("usable")[0]) is not True or self._is_stale():
            return None
        steps = self._steps()
        for before, after in pairwise(steps):
            proper = em_step(self.sample, before, floors)[0]
            if _gap(after, proper) > _ROUNDING:
                return None
        is_typed = not self._has("start")
        final = steps[0 if is_typed else -1].sorted()
        likelihood = em_step(self.sample, final, floors)[1]
        weights, centres, _ = self._curves()
        in_sheet = Theta(weights[:, 0], centres, final.covariances)
        agrees = np.isclose(self._likelihood(), likelihood, 1e-6, 1e-6 * self.sample.total)
        if not agrees or _gap(final, in_sheet) > _ROUNDING:
            return None

        means = self.places("means")[:: self.d]
        cautions = [Fault("collapsed", means, severity="warning")]
        if not cells.number(self.places("collapsed")[0]):
            cautions = list(optimum_cautions(self.sample, final, means))
        sheet, area = self._range("data")
        points, n = np.count_nonzero(given := self._working("times_given")), round(given.sum())
        checked = [
            f"{points:,} points in {sheet}!{area.a1()}, and {_counted(self.k, 'cluster')}",
            "every formula, against the one that xlgmm wrote",
            f"{_counted(len(steps) - 1, 'EM step')}, each from the sheet's own previous values",
            "the log-likelihood",
            "the workbook's own checks, which cover each point's results and the cutoffs",
        ]
        findings = [finding(cells, caution, lambda _: None) for caution in cautions]
        correct = shown(as_theta(proper), likelihood)
        return Report("pass", n, self.k, len(steps) - 1, findings, checked, self.shown(), correct)

    def _steps(self) -> list[Mixture]:
        k, d = self.k, self.d
        rows = 1 if d == 1 else d + 1
        weights, means, spreads = (
            (table := self.numbers(f"step_{name}")).reshape(-1, k, rows, table.shape[1])
            for name in ("weights", "means", "spreads")
        )
        covariances = spreads**2 if d == 1 else spreads[:, :, :d]
        shape = str(self.cells.value(self.places("shape")[0]))
        scales = self.numbers("units")[0] if self._has("units") else None
        parts = zip(weights[:, :, 0, 0], means[:, :, 0], covariances, strict=True)
        return [Mixture(*part, shape, scales) for part in parts]

    def _is_stale(self) -> bool:
        results = [
            self.places(name)[0] for name in ("weights", "means", "sds", "loglik", "cutoffs")
        ]
        blocks = {self.cells.block(place) for place in results}
        blocks |= {filled for filled in self.cells.blocks if filled.sheet == self.data_sheet}
        return any(upkeep.stale(self.cells, blocks))


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _gap(model: Mixture, other: Mixture | Theta) -> float:
    """Less what a float cannot resolve, for data far from zero. Infinite if not all are numbers."""
    gap = distance(as_theta(model), as_theta(other))
    resolution = 1e-14 * (np.abs(model.means) / model.sds).max()
    return gap - resolution if np.isfinite(gap) else np.inf
