"""`build` and `template`: from data, or from none, to a workbook."""

from dataclasses import replace
from functools import cache
from itertools import compress, starmap
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from xlgmm.api import reading
from xlgmm.api.fitting import extra_files, fit_selection
from xlgmm.api.options import OUTPUT_FOLDER, FilePath, FitOptions, Settings, Target, default_output
from xlgmm.api.results import Fit, GroupFits
from xlgmm.api.stepwise import walkthrough_of
from xlgmm.errors import XlgmmError
from xlgmm.layouts.analyst import book, limits, schedule
from xlgmm.layouts.analyst.overview import Failures
from xlgmm.layouts.analyst.plan import Plan, Rows, Snapshot, offered_rules
from xlgmm.mixture import Doubt, LogScale, Mixture, Population, Rule, Scale
from xlgmm.tables import Selection

MAX_ROWS, MAX_CELLS, MAX_COLUMNS, MAX_GROUPS = 1_000_000, 15_000_000, 20, 100
MAX_TEMPLATE_ROWS, MAX_TEMPLATE_K = 100_000, 9
RESAMPLES = 1000


def build(
    data: Any,
    output: FilePath | None = None,
    *,
    layout: str = "analyst",
    spare: int | None = None,
    save: FilePath | None = None,
    plot: FilePath | None = None,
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
    write_extras = extra_files(data, save, plot, force)
    selection = reading.selection_of(data, settings)
    result: Fit | GroupFits
    if layout == "walkthrough":
        result, content = walkthrough_of(selection, settings)
    else:
        result, content = _analyst(selection, settings, spare)
    result = replace(result, output=target.write(content))
    write_extras(result)
    return result


def template(
    k: int,
    output: FilePath | None = None,
    *,
    rows: int = 1000,
    log: bool = False,
    counts: bool = False,
    covariance: str = "full",
    cutoff: str = "bayes",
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
    settings = Settings(cutoff=cutoff, grey=grey)
    target = Target.of(output or OUTPUT_FOLDER / f"template-k{k}.xlsx", [".xlsx"], force)
    empty = Rows(["Value"], np.empty((0, 1)), np.empty(0) if counts else None, others={"Label": []})
    steps = schedule.for_template(rows, k)
    curves = Mixture.univariate(np.full(k, 1 / k), range(k), np.ones(k), covariance)
    form = Population(curves, LogScale(least_positive=1) if log else Scale())
    plan = Plan(empty, rows, form, Rule.parse(settings.cutoff), settings.grey, steps)
    return target.write(book.single(plan).content)


def _analyst(
    selection: Selection, settings: Settings, spare: int | None
) -> tuple[Fit | GroupFits, bytes]:
    if selection.has_shares:
        raise XlgmmError(
            f"Column {selection.counts_column!r} holds fractions, and a workbook needs the number "
            "of values; give whole counts, or use `xlgmm fit`."
        )
    table = selection.table
    groups = reading.Groups(selection)
    _check_size(
        selection, len(groups), spare or 0, settings.k if isinstance(settings.k, int) else 1
    )
    result = fit_selection(selection, settings, offered_rules, groups=groups, compared=True)
    largest_k = max(fit.model.population.k for fit in result.fits.values())
    _check_size(selection, len(groups), spare or 0, largest_k)
    columns = {name: table.cells(name) for name in selection.carried}
    others = {
        n: c for n, c in columns.items() if n not in (*selection.columns, selection.counts_column)
    }
    labels, name = _labels(selection), selection.columns[0]
    given = zip(labels, table.text(name), strict=True) if labels.any() else ()
    if any(label and label != text.strip() for label, text in given):
        others[f"{name} (as given)"] = columns[name]

    def plan(fit: Fit, own: NDArray[np.bool_]) -> Plan:
        rows = Rows(
            list(selection.columns),
            selection.values[own],
            None if selection.counts is None else selection.counts[own],
            selection.counts_column or "",
            {name: list(compress(cells, own)) for name, cells in others.items()},
            Path(table.source_name).name,
            list(dict.fromkeys(selection.notes + fit.notes)),
            {row: label for row, label in enumerate(labels[own].tolist()) if label},
            settings.below,
            settings.above,
        )
        return _plan(fit, rows, settings, spare)

    if isinstance(result, Fit):
        return _with_verdicts(result, book.single(plan(result, np.ones(table.rows, dtype=bool))))
    failed = np.array(
        [any(cell is not None for cell in row) for row in zip(*columns.values(), strict=True)]
    )
    for label in result.groups:
        failed &= ~groups[label]
    failures = Failures(result.errors, {n: list(compress(c, failed)) for n, c in columns.items()})
    plans = {label: plan(fit, groups[label]) for label, fit in result.groups.items()}
    return _with_verdicts(result, book.grouped(result.by, plans, failures))


def _labels(selection: Selection) -> NDArray[np.object_]:
    """The text of each row that is a limit or a bin. A number that stands for a limit stays."""
    labels = np.full(selection.table.rows, "", dtype=object)
    if selection.bounds is None:
        return labels
    is_text = ~np.isnan(selection.values[:, 0]) & ~selection.stands_for_limit
    is_text &= selection.bounds[:, 0] < selection.bounds[:, 1]
    labels[is_text] = list(starmap(cache(limits.spelled), selection.bounds[is_text].tolist()))
    return labels


def _with_verdicts(result: Fit | GroupFits, built: book.Built) -> tuple[Fit | GroupFits, bytes]:
    fits = dict(result.fits)
    for label, verdict in built.failing.items():
        said = Doubt("not-converged", f"The workbook opens with a failing check. {verdict}")
        fits[label] = replace(fits[label], doubts=[*fits[label].doubts, said])
    return fits[""] if isinstance(result, Fit) else replace(result, groups=fits), built.content


def _plan(fit: Fit, rows: Rows, settings: Settings, spare: int | None) -> Plan:
    solution = fit.solution
    from_even = isinstance(settings.init, str) and settings.init == "even"
    stepwise = settings.iterations is not None
    spare = min(1000, max(100, len(rows.values) // 50)) if spare is None else spare
    height = len(rows.values) + spare
    return Plan(
        rows,
        spare,
        fit.model.population,
        fit.model.rule,
        settings.grey,
        schedule.for_fit(fit.data, solution, height, stepwise=stepwise, from_even=from_even),
        Snapshot(fit.analysis, fit.bootstrap, [*fit.doubts]),
    )


def _check_size(selection: Selection, groups: int, spare: int, k: int) -> None:
    if spare < 0:
        raise XlgmmError("--spare is a number of empty rows, 0 or more.")
    rows, d = selection.table.rows + spare, len(selection.columns)
    cells = rows * (len(selection.carried) + d + 2 * k + 13)
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (d, MAX_COLUMNS, "fitted columns"),
        (groups, MAX_GROUPS, "groups"),
        (cells, MAX_CELLS, "cells of data and results"),
    ):
        if count > limit:
            raise XlgmmError(
                f"A workbook takes up to {limit:,} {what}, and this one needs {count:,}; "
                "use `xlgmm fit --save` and `xlgmm predict` instead."
            )
