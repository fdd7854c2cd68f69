"""`fit`: from data and options to a result."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib import import_module
from itertools import compress
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from xlgmm import progress
from xlgmm.advice import advise, choice
from xlgmm.api import reading
from xlgmm.api.analysing import analysed
from xlgmm.api.model import Model
from xlgmm.api.model_file import model_bytes
from xlgmm.api.options import RESAMPLES, FilePath, FitOptions, Settings, Target
from xlgmm.api.results import PLOT_SUFFIXES, REPORT_SUFFIXES, Fit, Result
from xlgmm.api.several_results import ColumnFits, GroupFits, SharedFit
from xlgmm.api.starting import engine_start, loaded
from xlgmm.errors import XlgmmError
from xlgmm.mixture import (
    Analysis,
    Doubt,
    Intervals,
    LogScale,
    Pile,
    Rule,
    Sample,
    Scale,
    bootstrap,
    careful,
    doubts_about,
    needs_logs,
    number_of_clusters,
    piles_in,
    textbook,
)
from xlgmm.tables import Selection

NOMINAL_VALUES = 100
_NEED_N = ("one-cluster", "log-scale", "misfit", "no-gap")


def fit(
    data: Any,
    *,
    save: FilePath | None = None,
    plot: FilePath | None = None,
    report: FilePath | None = None,
    force: bool = False,
    **options: Unpack[FitOptions],
) -> Any:
    """Fit a Gaussian mixture to a file, list, array, Series or DataFrame.

    Returns a Fit; with `by` a GroupFits or SharedFit, and with `each` a ColumnFits. The options
    are those of `xlgmm fit --help`:

        xlgmm.fit("faithful.csv", column="waiting", k=2).cutoffs[0]["value"]
    """
    needs_intervals = report or options.get("shared")
    settings = Settings.of(options, bootstrap=RESAMPLES if needs_intervals else 0)
    write_extras = extra_files(data, save, plot, report, force)
    result: Result
    if settings.each:
        selections = reading.selections_of_each(data, settings)
        result = ColumnFits({one.columns[0]: fit_column(one, own) for one, own in selections})
    else:
        result = fit_selection(reading.selection_of(data, settings), settings)
    write_extras(result)
    return result


def extra_files(
    data: Any, save: FilePath | None, plot: FilePath | None, report: FilePath | None, force: bool
) -> Callable[[Result], None]:
    """Checks the names now, and returns what writes the files once there is a result."""
    model_file = Target.of(save, [".json"], force, data) if save else None
    plot_file = Target.of(plot, PLOT_SUFFIXES, force, data) if plot else None
    report_file = Target.of(report, REPORT_SUFFIXES, force, data) if report else None
    if plot_file or report_file:
        import_module("xlgmm.api.report.drawing")  # to fail before the work, if it must

    def write(result: Result) -> None:
        if model_file:
            model_file.write(model_bytes(result.stored()))
        if plot_file:
            plot_file.write(result.plot_bytes(plot_file.suffix))
        if report_file:
            report_file.write(result.report_bytes())

    return write


def fit_column(selection: Selection, settings: Settings, **how: Any) -> Fit | GroupFits:
    """One of several columns, which an error must name."""
    try:
        return fit_selection(selection, settings, **how)
    except XlgmmError as error:
        raise XlgmmError(f"{selection.columns[0]}: {error}") from error


def fit_selection(
    selection: Selection,
    settings: Settings,
    resampled: Callable[[Rule], list[Rule]] | None = None,
    *,
    groups: reading.Groups | None = None,
    compared: bool = False,
) -> Fit | GroupFits:
    """`resampled` gives the rules to find intervals for, if that is more than the chosen one.

    With `compared`, each fit's candidates include other sizes even where k was given.
    """
    rules = resampled(settings.rule) if resampled else [settings.rule]
    if selection.has_shares and (settings.shared or selection.labels or settings.test_k):
        options = advise(
            "--shared, --known and --test-k", "shared clusters, known samples and the test of k"
        )
        raise XlgmmError(
            f"Column {selection.counts_column!r} holds fractions, and {options} need the number of "
            "values; give whole counts."
        )
    groups = groups or reading.Groups(selection)
    is_apart = selection.by_column and not settings.shared
    every = groups if is_apart else {"": np.ones_like(selection.used)}
    parts = {label: _Part(selection, every, label) for label in every}
    settings = replace(settings, init=loaded(settings.init))
    log = settings.log
    if log is None and isinstance(settings.init, Model):
        log = settings.init.log
    elif log is None:
        log = not settings.is_textbook and _needs_logs(parts.values(), settings)
    scale_of = partial(_scale, log, settings.plain)
    notes = selection.notes
    if selection.labels and not any(compress(selection.labels, selection.used)):
        advice = advise("leave out --known", "do without them", choice("Do without", known=None))
        raise XlgmmError(
            f"No row with a value has a label in {selection.known_column!r}; label the known "
            f"samples, or {advice}."
        )
    if selection.by_column is None or settings.shared:
        result = _fit_rows(parts[""], settings, scale_of, rules, compared)
        result = replace(result, notes=notes + result.notes, shared_by=selection.by_column)
        return SharedFit.of(selection.by_column, result) if selection.by_column else result
    fits, errors = {}, {}
    for done, (label, part) in enumerate(parts.items()):
        progress.report("Fitting each group", done, len(groups))
        try:
            fits[label] = _fit_rows(part, settings, scale_of, rules, compared)
            notes = notes + [f"{label}: {note}" for note in fits[label].notes]
        except XlgmmError as error:
            errors[label] = str(error)
    if not fits:
        label, reason = next(iter(errors.items()))
        raise XlgmmError(f"No group could be fitted. {label}: {reason}")
    return GroupFits(selection.by_column, fits, errors, notes)


@dataclass(frozen=True)
class _Part:
    """The rows that one fit is made of. Masks are not kept, as there may be many groups."""

    selection: Selection
    groups: Mapping[str, NDArray[np.bool_]]
    label: str

    @property
    def own(self) -> NDArray[np.bool_]:
        return self.groups[self.label]

    @property
    def rows(self) -> NDArray[np.bool_]:
        """An empty bin adds nothing to the fit, but counts in its test."""
        used, has_ranges = self.selection.used, self.selection.bounds is not None
        return self.own & (used | self.selection.empty if has_ranges else used)

    @cached_property
    def observed(self) -> Sample:
        selection, rows = self.selection, self.rows
        counts = None if selection.counts is None else selection.counts[rows]
        if selection.has_shares and counts is not None and counts.any():
            # The estimates are the same for any total, but the search needs one.
            counts = counts / counts.sum() * max(NOMINAL_VALUES, len(counts))
        return reading.observed(selection, rows, counts)

    @cached_property
    def piles(self) -> tuple[Pile, ...]:
        return piles_in(self.observed)


def _needs_logs(parts: Iterable[_Part], settings: Settings) -> bool:
    k = None if settings.k == "auto" else number_of_clusters(settings.k)
    used = (part for part in parts if (part.own & part.selection.used).any())
    return needs_logs(((part.observed, part.piles) for part in used), k)


def _scale(log: bool, plain: bool, observed: Sample) -> Scale:
    if not log:
        return Scale()
    return LogScale() if plain or observed.d > 1 else LogScale.for_values(observed)


def _fit_rows(
    part: _Part,
    settings: Settings,
    scale_of: Callable[[Sample], Scale],
    rules: list[Rule],
    compared: bool,
) -> Fit:
    selection, rows, has_shares = part.selection, part.rows, part.selection.has_shares
    observed = part.observed.in_strata(reading.strata_of(selection, rows, settings.shared))
    scale = scale_of(observed)
    search = {
        name: getattr(settings, name)
        for name in ("covariance", "starts", "iterations", "seed", "hard", "standardize")
    }

    def pooled(k: int | str, joins: bool) -> Analysis:
        if not settings.is_textbook:
            return careful(observed, part.piles, scale, k, joins, **search)
        start = engine_start(settings.init, selection, rows, scale.applied(observed))
        return textbook(observed, scale, k, init=start, **search)

    analysis, doubts = analysed(pooled, settings)
    doubts += doubts_about(analysis)
    if has_shares:
        doubts = [doubt for doubt in doubts if doubt.kind not in _NEED_N]
        doubts.append(_unknown_n(selection, settings, observed))
    if compared:
        analysis = analysis.with_other_sizes(settings.seed)
    population = analysis.population
    intervals = None if has_shares else intervals_of(analysis, rules, settings)
    rule, limits = settings.rule, replace(settings.ranges, bins=None)
    return Fit(
        Model(population, list(selection.columns), rule, settings.grey, limits=limits),
        analysis,
        doubts,
        intervals,
        skipped=int(part.own.sum() - rows.sum()),
        notes=_note_on_zeros(selection, rows, analysis),
        has_shares=has_shares,
    )


def intervals_of(analysis: Analysis, rules: list[Rule], settings: Settings) -> Intervals | None:
    if not settings.bootstrap:
        return None
    sizes = analysis.study.group_sizes if analysis.study else None
    return bootstrap(
        analysis.solution, rules, settings.bootstrap, settings.seed, analysis.population, sizes
    )


def _note_on_zeros(selection: Selection, rows: NDArray[np.bool_], analysis: Analysis) -> list[str]:
    population, observed = analysis.population, analysis.observed
    if not isinstance(scale := population.scale, LogScale):
        return []
    is_nil = np.zeros_like(rows)
    is_kept = ~analysis.wild & ~population.is_piled(observed) & (observed.masses > 0)
    is_nil[rows] = (observed.ends[:, -1] <= 0) & is_kept
    if not is_nil.any():
        return []
    return [
        "A value of 0 or less has no logarithm, so it counts as below the least positive value, "
        f"{scale.least_positive:.10g}: {selection.table.row_list(is_nil)}."
    ]


def _unknown_n(selection: Selection, settings: Settings, sample: Sample) -> Doubt:
    advice = advise("set it with -k", "choose the number of clusters yourself")
    chosen = f" k was chosen as if there were {sample.total:,.0f}; {advice}."
    return Doubt(
        "unknown-n",
        f"Column {selection.counts_column!r} holds fractions, so it was read as shares. There is "
        f"no BIC or interval without the number of values.{chosen * (settings.k == 'auto')}",
    )
