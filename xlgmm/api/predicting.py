"""`predict` and `adapt`: a saved model meets new data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from xlgmm import mixture
from xlgmm.api import reading
from xlgmm.api.columns import matching
from xlgmm.api.model import ColumnModels, GroupModels, Model, StoredModel
from xlgmm.api.model_file import load, model_bytes
from xlgmm.api.options import (
    DefaultName,
    FilePath,
    ReadOptions,
    Settings,
    Target,
    as_list,
    default_output,
)
from xlgmm.api.results import Result
from xlgmm.errors import XlgmmError
from xlgmm.tables import Selection, Table, TextColumn, csv_text, name_key

if TYPE_CHECKING:
    import pandas

AnyModel = FilePath | Result | StoredModel
Masked = np.ma.MaskedArray[Any, Any]
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
RELEVANCE = 16.0
_ROWS_AT_ONCE = 1 << 14
_LABEL_TYPES = {
    "cluster": np.int16,
    "call": np.int16,
    "class": object,
    "grey_zone": bool,
    "anomaly": bool,
    "outlier": bool,
    "note": object,
}


@dataclass
class Scored:
    """One model's work. `scores` have a cell for every row of the table, masked where it was not
    scored. `names` are those of the classes."""

    selection: Selection
    scores: dict[str, Masked]
    notes: list[str]
    names: list[str]

    def summary(self) -> dict[str, Any]:
        scores = {name: cells.compressed() for name, cells in self.scores.items()}
        k = sum(name.startswith("p_cluster_") for name in scores)
        counts = [int((scores["cluster"] == j).sum()) for j in range(1, k + 1)]
        summary = {
            "n": sum(counts),
            "k": k,
            "counts": counts,
            "grey": int(scores["grey_zone"].sum()),
            "anomalies": int(scores["anomaly"].sum()),
            "outliers": int(scores["outlier"].sum()),
            "notes": self.notes,
            "names": self.names,
        }
        if "call" in scores:
            calls = np.bincount(scores["call"], minlength=len(self.names) + 1)
            summary["calls"] = calls[1:].tolist()
        if "log_likelihood_ratio" in scores:
            summary["mean_log_likelihood_ratio"] = float(np.nanmean(scores["log_likelihood_ratio"]))
        return summary


@dataclass
class Prediction:
    """With a model for each of several columns, each result's name starts with its column's."""

    parts: list[Scored]
    is_by_column: bool
    output: Path | None = None

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for part in self.parts for note in part.notes))

    @property
    def scores(self) -> dict[str, Masked]:
        return {
            f"{part.selection.columns[0]}_" * self.is_by_column + name: cells
            for part in self.parts
            for name, cells in part.scores.items()
        }

    @property
    def _table(self) -> Table:
        return self.parts[0].selection.table

    @property
    def _carried(self) -> list[str]:
        wanted = {name for part in self.parts for name in part.selection.carried}
        return [name for name in self._table.names if name in wanted]

    def summary(self) -> dict[str, Any]:
        each = [{"columns": part.selection.columns} | part.summary() for part in self.parts]
        own = {"fits": each, "notes": self.notes} if self.is_by_column else each[0]
        return own | {"output": self.output and str(self.output)}

    def rows(self, most: int | None = None) -> dict[str, list[Any]]:
        return {name: cells[:most].tolist() for name, cells in self.scores.items()}

    def columns(self, most: int | None = None) -> dict[str, list[Any]]:
        """The user's columns and the scores, for every row or for the first so many."""
        table = self._table if most is None else self._table.only(slice(most))
        return _beside({name: table.cells(name) for name in self._carried}, self.rows(most))

    def content(self, suffix: str, keeps_tabs: bool = True) -> bytes:
        """Text has the data's own delimiter, unless that is a tab and is not to be kept."""
        if suffix == ".xlsx":
            from xlgmm.layouts.plain_table import workbook

            return workbook("Predictions", self.columns())
        table = self._table
        columns = _beside({name: TextColumn(table, name) for name in self._carried}, self.scores)
        delimiter = "\t" if suffix == ".tsv" else table.grid.delimiter
        if delimiter == "\t" and not keeps_tabs:
            delimiter = ""
        like = replace(table, grid=replace(table.grid, delimiter=delimiter))
        return csv_text(list(columns), list(columns.values()), like)


def predict(
    model: AnyModel,
    data: Any,
    output: FilePath | None = None,
    *,
    against: AnyModel | None = None,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> "pandas.DataFrame":
    """The data with each row's probabilities, cluster, log density and anomaly flag.

    The model is a fit, a JSON model or one of xlgmm's workbooks. With `against`, a second model,
    each row also gets the log-likelihood ratio of the two. `output` is a .csv or .xlsx to write.
    """
    import pandas

    prediction = predicted(model, data, output, against=against, force=force, **options)
    frame = pandas.DataFrame(prediction.columns())
    if (index := prediction.parts[0].selection.table.index) is not None:
        frame.index = index
    return frame


def predicted(
    model: AnyModel,
    data: Any,
    output: FilePath | None = None,
    *,
    against: AnyModel | None = None,
    force: bool = False,
    by_default: bool = False,
    **options: Unpack[ReadOptions],
) -> Prediction:
    """`predict` without pandas. With `by_default`, a file is written even if none is named."""
    name: FilePath | DefaultName | None = output
    if by_default and not output:
        is_text = reading.is_file(data) and str(data).lower().endswith(
            (".csv", ".tsv", ".txt", "-")
        )
        name = default_output(data, "-predicted.csv" if is_text else "-predicted.xlsx")
    target = Target.of(name, TABLE_SUFFIXES, force, model, data, against) if name else None
    prediction = _prediction(model, data, against, Settings.of(options))
    if target:
        prediction.output = target.write(prediction.content(target.suffix))
    return prediction


def model_columns(model: StoredModel) -> list[str]:
    """The columns that new data must have, in order."""
    each = model.models if isinstance(model, ColumnModels) else [model]
    return [name for one in each for name in _any_model(one).columns]


def adapt(
    model: AnyModel,
    data: Any,
    output: FilePath | None = None,
    *,
    relevance: float = RELEVANCE,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> Model:
    """The model with its means moved towards a small new batch (Reynolds et al. 2000).

    A mean moves halfway when `relevance` new rows belong to its cluster. `output` is a .json.
    """
    return adapted(model, data, output, relevance=relevance, force=force, **options)[0]


def adapted(
    model: AnyModel,
    data: Any,
    output: FilePath | DefaultName | None,
    *,
    relevance: float = RELEVANCE,
    force: bool = False,
    **options: Unpack[ReadOptions],
) -> tuple[Model, Path | None]:
    """`adapt`, with the path that was written."""
    target = Target.of(output, [".json"], force, model, data) if output else None
    base = _single(model, "adapt")
    settings = Settings.of(options)
    table = reading.table_of(data, settings, as_list(settings.column) or base.columns)
    selection = _selection(base, table, data, settings, by=None)
    population, observed = base.population, reading.observed(selection, selection.used)
    batch = population.scale.applied(observed.only(~population.is_piled(observed)))
    curves = mixture.adapt(base.mixture, batch, relevance).sorted() if batch.n else base.mixture
    moved = replace(base, population=replace(population, curves=curves))
    return moved, target.write(model_bytes(moved)) if target else None


def _prediction(
    model: AnyModel, data: Any, against: AnyModel | None, settings: Settings
) -> Prediction:
    given = _resolved(model)
    each = given.models if isinstance(given, ColumnModels) else [given]
    background = None if against is None else _single(against, "--against")
    columns = as_list(settings.column)
    wanted = columns or model_columns(given)
    needed = [one.by for one in each if isinstance(one, GroupModels) and not one.overall]
    table = reading.table_of(data, settings, wanted + needed[:1])
    if not isinstance(given, ColumnModels):
        return Prediction([_scored(given, table, data, background, settings)], False)
    if len(columns) not in (0, len(each)):
        raise XlgmmError(f"Give one column for each of the {len(each)} models, in their order.")
    parts = [
        _scored(one, table, data, background, replace(settings, column=columns[j : j + 1]))
        for j, one in enumerate(each)
    ]
    return Prediction(parts, True)


def _any_model(given: Model | GroupModels) -> Model:
    return given if isinstance(given, Model) else next(iter(given.groups.values()))


def _rows_by_model(
    given: Model | GroupModels, selection: Selection, notes: list[str]
) -> Iterator[tuple[Model, NDArray[np.bool_]]]:
    """A shared model scores rows of no group that it knows by its overall weights."""
    if isinstance(given, Model):
        yield given, selection.used
        return
    groups, left = reading.Groups(selection), selection.used.copy()
    key = name_key if given.overall else str
    models = {key(label): model for label, model in given.groups.items()}
    for label, own in groups.items():
        if key(label) in models:
            left &= ~own
            yield models[key(label)], own & selection.used
        elif not given.overall:
            notes.append(
                f"The model has no fit for {given.by} {label!r}; rows not scored: {own.sum():,}."
            )
    if given.overall and left.any():
        notes.append(
            f"Rows scored by the overall weights, for want of a known {given.by}: {left.sum():,}."
        )
        yield given.overall, left
    if not (given.overall or given.groups.keys() & groups.keys()):
        raise XlgmmError(
            f"No {given.by} in the data is one of the model's: {', '.join(given.groups)}."
        )


def _scored(
    given: Model | GroupModels,
    table: Table,
    data: Any,
    background: Model | None,
    settings: Settings,
) -> Scored:
    first, by, models = _any_model(given), None, {"": _any_model(given)}
    if isinstance(given, GroupModels):
        by = None if given.overall and not table.has([given.by]) else given.by
        models = given.groups
    selection = _selection(first, table, data, settings, by)
    populations = [one.population for one in models.values()]
    k, classes = max(one.k for one in populations), max(len(one.classes) for one in populations)
    names = [f"p_cluster_{j}" for j in range(1, k + 1)] + ["cluster"]
    if any(one.noun == "class" for one in populations):
        names += [f"p_class_{j}" for j in range(1, classes + 1)]
    names += ["call"] * (first.mixture.d == 1) + ["class"] * any(
        any(one.names) for one in populations
    )
    names += ["grey_zone", "log_density", "anomaly", "outlier"]
    names += ["log_likelihood_ratio"] * bool(background) + ["note"]
    added = {
        name: Masked(np.zeros(table.rows, _LABEL_TYPES.get(name, float)), True) for name in names
    }
    notes = list(selection.notes)
    for one, rows in _rows_by_model(given, selection, notes):
        for places, observed in _blocks(selection, rows):
            for name, cells in _scores(one, observed, background).items():
                if name in added:
                    added[name][places] = np.ma.masked_where(cells != cells, cells)
    if not any(added["note"].data):
        del added["note"]
    return Scored(selection, added, notes, max((one.names for one in models.values()), key=len))


def _blocks(
    selection: Selection, rows: NDArray[np.bool_]
) -> Iterator[tuple[NDArray[np.intp], mixture.Sample]]:
    """Those rows' places and values, a few at a time, so that scoring takes little memory."""
    if not rows.any():
        return
    observed, done = reading.observed(selection, rows), 0
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        if len(places := start + np.flatnonzero(rows[start : start + _ROWS_AT_ONCE])):
            yield places, observed.only(slice(done, done := done + len(places)))


def _beside(own: dict[str, Any], added: dict[str, Any]) -> dict[str, Any]:
    """The user's columns and then ours, renamed where the user has the same name."""
    columns = dict(own)
    for name, cells in added.items():
        while name in columns:
            name += "_new"
        columns[name] = cells
    return columns


def _scores(model: Model, observed: mixture.Sample, background: Model | None) -> dict[str, Any]:
    found, is_outlier = model.scores(observed), model.population.is_outlier(observed)
    scores = {f"p_cluster_{j}": column for j, column in enumerate(found.clusters.T, 1)}
    scores |= {f"p_class_{j}": column for j, column in enumerate(found.classes.T, 1)}
    likeliest = found.classes.argmax(axis=1)
    reasons = [f"called by the cutoff; {name} is more probable" for name in model.names]
    differs = found.calls != likeliest + 1
    scores |= {
        "cluster": found.clusters.argmax(axis=1) + 1,
        "call": found.calls,
        "class": np.array(model.names, dtype=object)[found.calls - 1],
        "grey_zone": found.classes.max(axis=1) < model.grey,
        "log_density": found.log_density,
        "anomaly": model.is_unusual(observed, found.log_density) | is_outlier,
        "outlier": is_outlier,
        "note": np.array([*reasons, ""], dtype=object)[np.where(differs, likeliest, -1)],
    }
    if background:
        scores["log_likelihood_ratio"] = model.log_likelihood_ratio(observed, background)
    return scores


def _resolved(model: AnyModel) -> StoredModel:
    if isinstance(model, Result):
        return model.stored()
    return model if isinstance(model, StoredModel) else load(model)


def _single(model: AnyModel, purpose: str) -> Model:
    if not isinstance(found := _resolved(model), Model):
        raise XlgmmError(
            f"{purpose} takes the model of a single fit, not one for each group or column."
        )
    return found


def _selection(
    model: Model, table: Table, data: Any, settings: Settings, by: str | None
) -> Selection:
    """The model's columns by name. Where either side has no names, they go by position."""
    columns = as_list(settings.column)
    is_series = table.index is not None and getattr(data, "ndim", 0) == 1  # the caller's own choice
    is_any = is_series or (model.columns == ["x"] and not table.has(["x"]))
    if not columns and not is_any:
        columns = matching(model.columns, table)
    elif sorted(map(name_key, columns)) == sorted(map(name_key, model.columns)):
        columns = model.columns
    zeros = getattr(model.population.scale, "least_positive", None) is not None
    selection = reading.select_in(
        table,
        columns,
        settings,
        by=by,
        needs_group=not model.shared,
        log=model.log,
        zeros=zeros,
        ranges=model.limits,
    )
    if len(selection.columns) != model.mixture.d:
        raise XlgmmError(f"Give one column for each of the model's: {', '.join(model.columns)}.")
    return selection
