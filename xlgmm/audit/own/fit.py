"""One fit in a workbook of xlgmm's own, read through its defined names."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.explain.summary import shown
from xlgmm.audit.findings import Parameters
from xlgmm.audit.places import Place, places_in
from xlgmm.audit.recognise.textbook import Theta
from xlgmm.mixture import Mixture, Sample, Strata
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.reader import plain_range


def is_likelihood(found: float, likelihood: float, sample: Sample) -> bool:
    return bool(np.isclose(found, likelihood, 1e-6, 1e-6 * sample.total))


class OwnFit:
    """`suffix` ends its names. A name that is missing raises a KeyError."""

    def __init__(self, cells: Cells, suffix: str) -> None:
        self.cells, self.suffix = cells, suffix
        self.data_sheet = self.range("gmm_data")[0]
        self.k, self.d = self.curves[1].shape
        self.step_rows = self.k * (1 if self.d == 1 else self.d + 1)

    def has(self, name: str) -> bool:
        return name + self.suffix in self.cells.book.names

    def range(self, name: str) -> tuple[str, Area]:
        if found := plain_range(self.cells.book.names[name + self.suffix]):
            return found
        raise KeyError(name)

    def places(self, name: str) -> list[Place]:
        return places_in(*self.range(name))

    def numbers(self, name: str) -> Array:
        return self.cells.values.numbers(*self.range(name))

    @cached_property
    def curves(self) -> list[Array]:
        """The weights, means and deviations, without any piles."""
        if self.has("gmm_curves"):
            return np.hsplit(self.numbers("gmm_curves"), 3)
        return [self.numbers(f"gmm_{name}") for name in ("weights", "means", "sds")]

    @property
    def likelihood_name(self) -> str:
        return "gmm_curves_loglik" if self.has("gmm_curves") else "gmm_loglik"

    @cached_property
    def sample(self) -> Sample:
        """What the curves are fitted to. Exact values are taken from the Data sheet itself, in
        the rows that the workbook does not count as limits, bins, piles or outliers."""
        rows = 1 + np.flatnonzero(self.numbers("exact_times")[:, 0])
        values, counts = self._whole_columns("gmm_data")[rows], np.ones(len(rows))
        if self.has("gmm_counts"):
            # A template's column of counts may be left empty.
            counts = np.nan_to_num(self._whole_columns("gmm_counts")[rows, 0], nan=1)
        x = np.log(values) if self._is_log(values, rows) else values
        codes = self.numbers("its_stratum")[rows - 1, 0] - 1 if self.has("strata") else None
        if self.d > 1:
            return Sample(x, counts, strata=self._strata(codes))
        times = self.numbers("range_times" + "_by_stratum" * self.has("strata"))
        ranges, strata = np.nonzero(times > 0)
        ends = np.hstack([self.numbers(f"range_{part}") for part in ("low", "high")])[ranges]
        bounds = np.vstack([x.repeat(2, axis=1), ends])
        # An open end stands far out, so a range is shown at its point nearest to the first mean.
        places = np.clip(np.nan_to_num(self.curves[1][0, 0]), *bounds.T)
        codes = None if codes is None else np.r_[codes, strata]
        return Sample(places, np.r_[counts, times[ranges, strata]], (), bounds, self._strata(codes))

    def _strata(self, codes: Array | None) -> Strata | None:
        if codes is None:
            return None
        is_group = self.numbers("stratum_is_group")[:, 0] == 1
        return Strata(codes.astype(np.intp), ("",) * is_group.sum(), ("",) * (~is_group).sum())

    def _is_log(self, values: Array, rows: Array) -> bool:
        """By the workbook's own x, since a file can lose the property that says so."""
        return not np.array_equal(self.numbers("x")[rows - 1], values)

    def _whole_columns(self, name: str) -> Array:
        """Cells may have been moved out of the range that has the name."""
        sheet, area = self.range(name)
        last_row = self.cells.actual.stores[sheet].rows[-1]
        return self.cells.values.numbers(sheet, area._replace(top=0, bottom=last_row))

    def shown(self) -> Parameters | None:
        """The fit that the workbook shows, if it is all numbers."""
        (weights, means, sds), likelihood = self.curves, self.numbers(self.likelihood_name)
        if not all(np.isfinite(part).all() for part in (weights, means, sds, likelihood)):
            return None
        covariances = sds[:, :, None] ** 2 * np.eye(self.d)
        return shown(Theta(weights[:, 0], means, covariances), likelihood.item())

    @cached_property
    def steps(self) -> list[Mixture]:
        k, d = self.k, self.d
        weights, means, spreads = (
            (table := self.numbers(f"gmm_step_{name}")).reshape(
                -1, k, self.step_rows // k, table.shape[1]
            )
            for name in ("weights", "means", "spreads")
        )
        covariances = spreads**2 if d == 1 else spreads[:, :, :d]
        shape = str(self.cells.actual.value(self.places("gmm_shape")[0]))
        scales = self.numbers("gmm_units")[0] if self.has("gmm_units") else None
        parts = zip(weights[:, :, 0, 0], means[:, :, 0], covariances, strict=True)
        models = [Mixture(*part, shape, scales) for part in parts]
        if not self.has("strata"):
            return models
        sizes = self.numbers("gmm_joined")[:, 0] if d == 1 else np.ones(k)
        classes = np.arange(1.0, len(sizes) + 1).repeat(sizes.astype(np.intp))
        priors = self.numbers("gmm_step_priors").reshape(len(models), self.step_rows, -1)[:, :k]
        return [
            replace(m, priors=own, classes=classes) for m, own in zip(models, priors, strict=True)
        ]

    def of_step(self, name: str, step: int) -> list[Place]:
        sheet, area = self.range(name)
        top = area.top + step * self.step_rows
        return places_in(sheet, area._replace(top=top, bottom=top + self.step_rows - 1))
