"""`fit`: from data and options to a result."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from xlgmm import progress
from xlgmm.api import reading
from xlgmm.api.model import Model
from xlgmm.api.model_file import model_bytes
from xlgmm.api.options import FilePath, FitOptions, Settings, Target
from xlgmm.api.results import PLOT_SUFFIXES, Fit, GroupFits, Result
from xlgmm.api.starting import engine_start
from xlgmm.errors import XlgmmError
from xlgmm.mixture import Doubt, Rule, Sample, advice, bootstrap, compare_k, fit_mixture
from xlgmm.tables import Selection

NOMINAL_VALUES = 100


def fit(
    data: Any,
    *,
    save: FilePath | None = None,
    plot: FilePath | None = None,
    force: bool = False,
    **options: Unpack[FitOptions],
) -> Any:
    """Fit a Gaussian mixture to a file, list, array, Series or DataFrame.

    Returns a Fit, or with `by` a GroupFits. The options are those of `xlgmm fit --help`:

        xlgmm.fit("faithful.csv", column="waiting", k=2).cutoffs[0]["value"]
    """
    settings = Settings.of(options)
    write_extras = extra_files(data, save, plot, force)
    result = fit_selection(reading.selection_of(data, settings), settings)
    write_extras(result)
    return result


def extra_files(
    data: Any, save: FilePath | None, plot: FilePath | None, force: bool
) -> Callable[[Result], None]:
    """Checks the names now, and returns what writes the files once there is a result."""
    model_file = Target.of(save, [".json"], force, data) if save else None
    plot_file = Target.of(plot, PLOT_SUFFIXES, force, data) if plot else None
    if plot_file:
        from xlgmm.api.plotting import plot_bytes

    def write(result: Result) -> None:
        if plot_file:
            plot_file.write(plot_bytes(result.fits, plot_file.suffix))
        if model_file:
            model_file.write(model_bytes(result.stored()))

    return write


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
    rule = Rule.parse(settings.cutoff)
    rules = resampled(rule) if resampled else [rule]
    if selection.by_column is None:
        result = _fit_rows(selection, np.ones_like(selection.used), settings, rules, compared)
        return replace(result, notes=selection.notes)
    fits, errors = {}, {}
    groups = groups or reading.Groups(selection)
    for done, (label, rows) in enumerate(groups.items()):
        progress.report("Fitting each group", done, len(groups))
        try:
            fits[label] = _fit_rows(selection, rows, settings, rules, compared)
        except XlgmmError as error:
            errors[label] = str(error)
    if not fits:
        label, reason = next(iter(errors.items()))
        raise XlgmmError(f"No group could be fitted. {label}: {reason}")
    return GroupFits(selection.by_column, fits, errors, selection.notes)


def _fit_rows(
    selection: Selection,
    own: NDArray[np.bool_],
    settings: Settings,
    rules: list[Rule],
    compared: bool,
) -> Fit:
    rows = own & selection.used
    counts = None if selection.counts is None else selection.counts[rows]
    has_shares = selection.has_shares
    if has_shares and counts is not None and len(counts):
        # The estimates are the same for any total, but the search needs one.
        counts = counts / counts.sum() * max(NOMINAL_VALUES, len(counts))
    sample = Sample(reading.fitted_values(selection, rows, settings.log), counts, selection.columns)
    solution = fit_mixture(
        sample,
        k=settings.k,
        covariance=settings.covariance,
        init=engine_start(settings.init, selection, rows, sample),
        starts=settings.starts,
        iterations=settings.iterations,
        seed=settings.seed,
        hard=settings.hard,
        standardize=settings.standardize,
    )
    doubts = solution.warnings + advice(sample, solution, settings.log)
    if has_shares:
        doubts = [doubt for doubt in doubts if doubt.kind not in ("one-cluster", "log-scale")]
        doubts.append(_unknown_n(selection, settings, sample))
    if compared:
        solution = replace(solution, candidates=compare_k(sample, solution, settings.seed))
    intervals = None
    if settings.bootstrap and not has_shares:
        rules = rules if sample.d == 1 else []
        intervals = bootstrap(sample, solution, rules, settings.bootstrap, settings.seed)
    return Fit(
        Model(
            solution.model,
            list(selection.columns),
            settings.log,
            Rule.parse(settings.cutoff),
            settings.grey,
        ),
        sample,
        solution,
        doubts,
        intervals,
        skipped=int(own.sum() - rows.sum()),
        has_shares=has_shares,
    )


def _unknown_n(selection: Selection, settings: Settings, sample: Sample) -> Doubt:
    chosen = f" k was chosen as if there were {sample.total:,.0f}; set it with -k."
    return Doubt(
        "unknown-n",
        f"Column {selection.counts_column!r} holds fractions, so it was read as shares. There is "
        f"no BIC or interval without the number of values.{chosen * (settings.k == 'auto')}",
    )
