"""`predict` and `adapt`: a saved model meets new data."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from numpy.typing import NDArray

from xlgmm import mixture
from xlgmm.api import reading
from xlgmm.api.columns import matching
from xlgmm.api.model import GroupModels, Model
from xlgmm.api.model_file import load, model_bytes
from xlgmm.api.options import DefaultName, FilePath, ReadOptions, Settings, Target, default_output
from xlgmm.api.results import Result
from xlgmm.errors import XlgmmError
from xlgmm.tables import Selection, csv_text, name_key

if TYPE_CHECKING:
    import pandas

AnyModel = FilePath | Result | Model | GroupModels
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
RELEVANCE = 16.0
_LABELS = ("cluster", "call", "grey_zone", "anomaly", "outlier", "note")


@dataclass
class Prediction:
    """`scores` have a cell for every row of the table: NaN or None where it was not scored."""

    selection: Selection
    scores: dict[str, NDArray[Any]]
    notes: list[str]
    classes: int
    output: Path | None = None

    def summary(self) -> dict[str, Any]:
        scores = self.scores
        k = sum(name.startswith("p_cluster_") for name in scores)
        counts = [int((scores["cluster"] == j).sum()) for j in range(1, k + 1)]
        summary = {
            "n": sum(counts),
            "k": k,
            "counts": counts,
            "grey": int(scores["grey_zone"].astype(bool).sum()),
            "anomalies": int(scores["anomaly"].astype(bool).sum()),
            "outliers": int(scores["outlier"].astype(bool).sum()),
            "notes": self.notes,
            "output": self.output and str(self.output),
        }
        if "call" in scores:
            calls = scores["call"][scores["call"].astype(bool)].astype(np.intp)
            summary["calls"] = np.bincount(calls, minlength=self.classes + 1)[1:].tolist()
        if "log_likelihood_ratio" in scores:
            summary["mean_log_likelihood_ratio"] = float(np.nanmean(scores["log_likelihood_ratio"]))
        return summary

    def rows(self) -> dict[str, list[Any]]:
        return {
            name: np.where(cells == cells, cells, None).tolist()  # type: ignore[call-overload]
            for name, cells in self.scores.items()
        }

    def columns(self) -> dict[str, list[Any]]:
        table = self.selection.table
        return _beside({name: table.cells(name) for name in self.selection.carried}, self.rows())

    def content(self, suffix: str) -> bytes:
        if suffix == ".xlsx":
            from xlgmm.layouts.plain_table import workbook

            return workbook("Predictions", self.columns())
        table = self.selection.table
        columns = _beside({name: table.text(name) for name in self.selection.carried}, self.scores)
        like = (
            replace(table, grid=replace(table.grid, delimiter="\t")) if suffix == ".tsv" else table
        )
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
    if (index := prediction.selection.table.index) is not None:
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
    selection = _selection(base, data, Settings.of(options), by=None)
    population, observed = base.population, reading.observed(selection, selection.used)
    batch = population.scale.applied(observed.only(~population.is_piled(observed)))
    curves = mixture.adapt(base.mixture, batch, relevance).sorted() if batch.n else base.mixture
    moved = replace(base, population=replace(population, curves=curves))
    return moved, target.write(model_bytes(moved)) if target else None


def _prediction(
    model: AnyModel, data: Any, against: AnyModel | None, settings: Settings
) -> Prediction:
    given = _resolved(model)
    by, models = (given.by, given.groups) if isinstance(given, GroupModels) else (None, {"": given})
    first = next(iter(models.values()))
    background = None if against is None else _single(against, "--against")
    selection = _selection(first, data, settings, by)
    groups = reading.Groups(selection) if by else {"": selection.used}
    populations = [one.population for one in models.values()]
    k, classes = max(one.k for one in populations), max(len(one.classes) for one in populations)
    names = [f"p_cluster_{j}" for j in range(1, k + 1)] + ["cluster"]
    if any(one.noun == "class" for one in populations):
        names += [f"p_class_{j}" for j in range(1, classes + 1)]
    names += ["call"] * (first.mixture.d == 1) + ["grey_zone", "log_density", "anomaly", "outlier"]
    names += ["log_likelihood_ratio"] * bool(background) + ["note"]
    added = {
        name: np.full(selection.table.rows, None if name in _LABELS else np.nan) for name in names
    }
    notes = list(selection.notes)
    for label, own in groups.items():
        if label not in models:
            notes.append(
                f"The model has no fit for {by} {label!r}; rows not scored: {own.sum():,}."
            )
        elif (rows := own & selection.used).any():
            observed = reading.observed(selection, rows)
            for name, cells in _scores(models[label], observed, background).items():
                if name in added:
                    added[name][rows] = cells
    if not models.keys() & groups.keys():
        raise XlgmmError(f"No {by} in the data is one of the model's: {', '.join(models)}.")
    if not added["note"].any():
        del added["note"]
    return Prediction(selection, added, notes, classes)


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
    reasons = [
        f"called by the cutoff; {model.population.noun} {j} is more probable"
        for j in range(1, found.classes.shape[1] + 1)
    ]
    differs = found.calls != likeliest + 1
    scores |= {
        "cluster": found.clusters.argmax(axis=1) + 1,
        "call": found.calls,
        "grey_zone": found.classes.max(axis=1) < model.grey,
        "log_density": found.log_density,
        "anomaly": model.is_unusual(observed, found.log_density) | is_outlier,
        "outlier": is_outlier,
        "note": np.array([*reasons, ""], dtype=object)[np.where(differs, likeliest, -1)],
    }
    if background:
        scores["log_likelihood_ratio"] = model.log_likelihood_ratio(observed, background)
    return scores


def _resolved(model: AnyModel) -> Model | GroupModels:
    if isinstance(model, Result):
        return model.stored()
    return model if isinstance(model, Model | GroupModels) else load(model)


def _single(model: AnyModel, purpose: str) -> Model:
    found = _resolved(model)
    if isinstance(found, GroupModels):
        raise XlgmmError(f"{purpose} takes the model of a single fit, not one for each group.")
    return found


def _selection(model: Model, data: Any, settings: Settings, by: str | None) -> Selection:
    """The model's columns by name. Where either side has no names, they go by position."""
    columns = reading.listed(settings.column)
    table = reading.table_of(data, settings, (columns or model.columns) + reading.listed(by))
    is_series = table.index is not None and getattr(data, "ndim", 0) == 1  # the caller's own choice
    is_any = is_series or (model.columns == ["x"] and not table.has(["x"]))
    if not columns and not is_any:
        columns = matching(model.columns, table)
    elif sorted(map(name_key, columns)) == sorted(map(name_key, model.columns)):
        columns = model.columns
    zeros = getattr(model.population.scale, "least_positive", None) is not None
    selection = reading.select_in(
        table, columns, settings, by=by, log=model.log, zeros=zeros, ranges=model.limits
    )
    if len(selection.columns) != model.mixture.d:
        raise XlgmmError(f"Give one column for each of the model's: {', '.join(model.columns)}.")
    return selection
