"""`build` and `template`: from data, or from none, to a workbook."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import compress, starmap
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from xlgmm.advice import advise
from xlgmm.api import reading
from xlgmm.api.fitting import extra_files, fit_column, fit_selection
from xlgmm.api.options import (
    OUTPUT_FOLDER,
    RESAMPLES,
    FilePath,
    FitOptions,
    Settings,
    Target,
    default_output,
)
from xlgmm.api.results import Fit, Result
from xlgmm.api.several_results import ColumnFits, GroupFits, SharedFit
from xlgmm.api.stepwise import walkthrough_of
from xlgmm.errors import XlgmmError
from xlgmm.layouts.analyst import book, limits, schedule
from xlgmm.layouts.analyst.overview import Failures
from xlgmm.layouts.analyst.plan import Labels, Plan, Rows, Snapshot, resampled_rules
from xlgmm.mixture import Doubt, LogScale, Mixture, Population, Scale
from xlgmm.tables import Selection

MAX_ROWS, MAX_CELLS, MAX_COLUMNS, MAX_GROUPS = 1_000_000, 15_000_000, 20, 100
MAX_TEMPLATE_ROWS, MAX_TEMPLATE_K = 100_000, 9


def build(
    data: Any,
    output: FilePath | None = None,
    *,
    layout: str = "analyst",
    spare: int | None = None,
    save: FilePath | None = None,
    plot: FilePath | None = None,
    report: FilePath | None = None,
    force: bool = False,
    **options: Unpack[FitOptions],
) -> Any:
    """Fit the data, and write a workbook whose formulas do the same fit.

    Returns what `fit` does, with the file's path as `.output`:

        xlgmm.build("faithful.csv", "faithful.xlsx", column="waiting")
    """
    if layout not in ("analyst", "walkthrough"):
        raise XlgmmError(f"There is no layout called {layout!r}; use analyst or walkthrough.")
    settings = Settings.of(options, bootstrap=RESAMPLES if layout == "analyst" else 0)
    if settings.hard:
        raise XlgmmError("A workbook's formulas do ordinary EM; use --hard with `xlgmm fit` only.")
    target = Target.of(output or default_output(data, "-gmm.xlsx"), [".xlsx"], force, data)
    write_extras = extra_files(data, save, plot, report, force)
    result: Result
    if layout == "walkthrough":
        result, content = walkthrough_of(reading.selection_of(data, settings), settings)
    elif settings.each:
        result, content = _of_each_column(data, settings, spare)
    else:
        result, content = _analyst(reading.selection_of(data, settings), settings, spare)
    result = replace(result, output=target.write(content))
    write_extras(result)
    return result


def template(
    k: int,
    output: FilePath | None = None,
    *,
    rows: int = 5000,
    log: bool = False,
    counts: bool = True,
    covariance: str = "full",
    cutoff: str | float = "bayes",
    names: str | Sequence[str] | None = None,
    grey: float = Settings.grey,
    force: bool = False,
) -> Path:
    """Write a workbook that fits k clusters, by formulas alone, to whatever is pasted into it."""
    if k not in range(1, MAX_TEMPLATE_K + 1):
        raise XlgmmError(f"A template takes -k from 1 to {MAX_TEMPLATE_K}, not {k}.")
    if rows not in range(max(k, 2), MAX_TEMPLATE_ROWS + 1):
        raise XlgmmError(
            f"A template takes --rows from {max(k, 2)} to {MAX_TEMPLATE_ROWS:,}, not {rows}."
        )
    if covariance not in ("full", "tied"):
        raise XlgmmError("A template has one column, so its --covariance is full or tied.")
    settings = Settings(cutoff=cutoff, grey=grey, names=names)
    if len(settings.class_names) not in (0, k):
        raise XlgmmError(f"Give --names one name for each of the {k} clusters.")
    target = Target.of(output or OUTPUT_FOLDER / f"template-k{k}.xlsx", [".xlsx"], force)
    empty = Rows(["Value"], np.empty((0, 1)), np.empty(0) if counts else None, others={"Label": []})
    steps = schedule.for_template(rows, k)
    curves = Mixture.univariate(np.full(k, 1 / k), range(k), np.ones(k), covariance)
    form = Population(
        curves, LogScale(least_positive=1) if log else Scale(), names=settings.class_names
    )
    plan = Plan(empty, rows, form, settings.rule, settings.grey, steps)
    return target.write(book.single(plan).content)


def _analyst(selection: Selection, settings: Settings, spare: int | None) -> tuple[Result, bytes]:
    groups = reading.Groups(selection)
    _check_size(selection, len(groups), spare, settings.k if isinstance(settings.k, int) else 1)
    result = fit_selection(selection, settings, resampled_rules, groups=groups, compared=True)
    _check_size(selection, len(groups), spare, _largest_k(result))
    planner = _Planner(selection, settings, spare)
    if isinstance(result, Fit | SharedFit):
        built = book.single(planner.plan(result.fits[""]))
        return _with_verdict(result, built.failing.get("")), built.content
    columns = planner.columns
    failed = np.array(
        [any(cell is not None for cell in row) for row in zip(*columns.values(), strict=True)]
    )
    for label in result.groups:
        failed &= ~groups[label]
    failures = Failures(result.errors, {n: list(compress(c, failed)) for n, c in columns.items()})
    plans = {label: planner.plan(fit, groups[label]) for label, fit in result.groups.items()}
    built = book.grouped(result.by, plans, failures)
    fits = {label: _warned(fit, built.failing.get(label)) for label, fit in result.groups.items()}
    return replace(result, groups=fits), built.content


def _of_each_column(data: Any, settings: Settings, spare: int | None) -> tuple[Result, bytes]:
    if settings.by is not None and not settings.shared:
        advice = advise("add --shared", "let the groups share their clusters")
        raise XlgmmError(
            f"One workbook cannot hold a fit to each group of each column; {advice}, or build "
            "one for each column."
        )
    selections, results, plans = list(reading.selections_of_each(data, settings)), {}, {}
    for selection, own in selections:
        count, name = len(selections), selection.columns[0]
        _check_size(selection, count, spare, 1, copies=count)
        results[name] = fit_column(selection, own, resampled=resampled_rules, compared=True)
        _check_size(
            selection, len(reading.Groups(selection)), spare, _largest_k(results[name]), count
        )
        plans[name] = _Planner(selection, own, spare).plan(results[name].fits[""])
    built = book.grouped(None, plans, Failures({}, {}))
    found = {name: _with_verdict(one, built.failing.get(name)) for name, one in results.items()}
    return ColumnFits(found), built.content


def _largest_k(result: Result) -> int:
    """With a cluster more for each stratum, which takes as many cells."""
    strata = (fit.data.strata.count if fit.data.strata else 0 for fit in result.fits.values())
    return max(fit.model.population.k for fit in result.fits.values()) + max(strata)


class _Planner:
    """Turns the fit to some of a selection's rows into the plan of a workbook."""

    def __init__(self, selection: Selection, settings: Settings, spare: int | None) -> None:
        self.selection, self.settings, self.spare = selection, settings, spare
        table = selection.table
        self.columns = {name: table.cells(name) for name in selection.carried}
        inputs = (*selection.columns, selection.counts_column)
        self.others = {name: cells for name, cells in self.columns.items() if name not in inputs}
        self.ranges, name = _labels(selection), selection.columns[0]
        given = zip(self.ranges, table.text(name), strict=True) if self.ranges.any() else ()
        if any(label and label != text.strip() for label, text in given):
            self.others[f"{name} (as given)"] = self.columns[name]

    def plan(self, fit: Fit, own: NDArray[np.bool_] | None = None) -> Plan:
        selection, settings, strata = self.selection, self.settings, fit.data.strata
        own = np.ones(selection.table.rows, dtype=bool) if own is None else own
        others = {name: list(compress(cells, own)) for name, cells in self.others.items()}

        def as_input(
            name: str | None, texts: list[str] | None, listed: tuple[str, ...]
        ) -> Labels | None:
            """Each label as the fit read it. The column as it came stays too, if that differs."""
            if not (name and texts and any(listed)):
                return None
            cells = others.pop(name)
            pairs = list(zip(cells, compress(texts, own), strict=True))
            read = [
                cell if type(cell) is int and str(cell) == text else text or None
                for cell, text in pairs
            ]
            if read != cells:
                others[f"{name} (as given)"] = cells
            return Labels(name, read)

        rows = Rows(
            list(selection.columns),
            selection.values[own],
            None if selection.counts is None else selection.counts[own],
            selection.counts_column or "",
            others,
            Path(selection.table.source_name).name,
            list(dict.fromkeys(selection.notes + fit.notes)),
            {row: label for row, label in enumerate(self.ranges[own].tolist()) if label},
            settings.below,
            settings.above,
            as_input(selection.by_column, selection.groups, strata.groups if strata else ()),
            as_input(selection.known_column, selection.labels, strata.labels if strata else ()),
        )
        return _plan(fit, rows, settings, self.spare)


def _labels(selection: Selection) -> NDArray[np.object_]:
    """The text of each row that is a limit or a bin. A number that stands for a limit stays."""
    labels = np.full(selection.table.rows, "", dtype=object)
    if selection.bounds is None:
        return labels
    is_text = ~np.isnan(selection.values[:, 0]) & ~selection.stands_for_limit
    is_text &= selection.bounds[:, 0] < selection.bounds[:, 1]
    labels[is_text] = list(starmap(cache(limits.spelled), selection.bounds[is_text].tolist()))
    return labels


def _with_verdict(result: Fit | GroupFits, verdict: str | None) -> Fit | GroupFits:
    """For a result that is one fit, shared by groups or not."""
    fit = _warned(result.fits[""], verdict)
    return fit if isinstance(result, Fit) else SharedFit.of(result.by, fit)


def _warned(fit: Fit, verdict: str | None) -> Fit:
    if not verdict:
        return fit
    said = Doubt("not-converged", f"The workbook opens with a failing check. {verdict}")
    return replace(fit, doubts=[*fit.doubts, said])


def _plan(fit: Fit, rows: Rows, settings: Settings, spare: int | None) -> Plan:
    solution = fit.solution
    from_even = isinstance(settings.init, str) and settings.init == "even"
    stepwise = settings.iterations is not None
    spare = _usual_spare_rows(len(rows.values)) if spare is None else spare
    height = len(rows.values) + spare
    return Plan(
        rows,
        spare,
        fit.model.population,
        fit.model.rule,
        settings.grey,
        schedule.for_fit(fit.data, solution, height, stepwise=stepwise, from_even=from_even),
        Snapshot(
            fit.analysis,
            fit.bootstrap,
            [doubt for doubt in fit.warnings if doubt.kind != "cutoff"],
            fit.methods,
        ),
    )


def _usual_spare_rows(rows: int) -> int:
    """Room to add a batch of values. An empty row costs as many formulas as a full one."""
    return min(1000, max(100, rows // 50))


def _check_size(
    selection: Selection, groups: int, spare: int | None, k: int, copies: int = 1
) -> None:
    if selection.has_shares:
        raise XlgmmError(
            f"Column {selection.counts_column!r} holds fractions, and a workbook needs the number "
            "of values; give whole counts" + advise(", or use `xlgmm fit`.", ".")
        )
    if (spare := spare or 0) < 0:
        raise XlgmmError("--spare is a number of empty rows, 0 or more.")
    rows, d = selection.table.rows + spare, len(selection.columns)
    cells = copies * rows * (len(selection.carried) + d + 2 * k + 13)
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (d, MAX_COLUMNS, "fitted columns"),
        (groups, MAX_GROUPS, "groups"),
        (cells, MAX_CELLS, "cells of data and results"),
    ):
        if count > limit:
            raise XlgmmError(
                f"A workbook takes up to {limit:,} {what}, and this one needs {count:,}; "
                + advise(
                    "use `xlgmm fit --save` and `xlgmm predict` instead.",
                    "download the model and the calls instead.",
                )
            )
