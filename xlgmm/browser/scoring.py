"""The second job: new data against a fit, a saved model or one of xlgmm's workbooks."""

from typing import Any

from xlgmm.api.columns import are_unnamed
from xlgmm.api.model import ColumnModels, GroupModels, StoredModel
from xlgmm.api.model_file import load
from xlgmm.api.predicting import Prediction, Scored, model_columns, predicted
from xlgmm.api.result_tables import TextTable
from xlgmm.browser import limits
from xlgmm.browser.columns import overview
from xlgmm.browser.downloads import written
from xlgmm.browser.fits import fitted
from xlgmm.browser.messages import Json, message, table
from xlgmm.browser.remembering import remembered
from xlgmm.tables import as_text, counted, listed, name_key

_ROWS_SHOWN = 200
_NO_FILE: Json = {"columns": [], "size": "", "sheets": []}
_FLAGS = {"grey": "In a grey zone", "anomalies": "Anomalies", "outliers": "Outliers"}


def score(model: Json | None, file: str | None, options: Json) -> Json:
    """`model` has a `file`, and the `options` of a fit if that file holds data.

    There is a result once there are a model, data, and a column for each of the model's.
    """
    needed = model_columns(_model(model)) if model else []
    seen = overview(file, options) if file else _NO_FILE
    offered = [one["name"] for one in seen["columns"] if one["is_numeric"]]
    chosen = options.get("column") or _matched(needed, offered)
    shown = {
        "about_model": _about(_model(model)) if model else "",
        "size": seen["size"],
        "sheets": seen["sheets"],
        "needed": needed,
        "offered": offered,
        "chosen": chosen,
    }
    if not (model and file and all(chosen)):
        return shown | {"result": None}
    options = options | {"column": chosen}
    prediction = predicted(_model(model), file, **options)
    return shown | {
        "result": {
            "tallies": list(map(_tally, prediction.parts)),
            "notes": list(map(message, prediction.notes)),
            "rows": table(_first_rows(prediction)),
        }
    }


def score_file(model: Json, file: str, options: Json, suffix: str) -> Json:
    if suffix == ".xlsx":
        limits.check_workbook(overview(file, options)["extent"])
    prediction = predicted(_model(model), file, **options)
    # Pasted cells come with tabs, at which Excel would not part a CSV file.
    return written(file, f"-calls{suffix}", prediction.content(suffix, keeps_tabs=False))


@remembered(1)
def _model(source: Json) -> StoredModel:
    if "options" in source:
        return fitted(source["file"], source["options"]).stored()
    return load(source["file"])


def _about(model: StoredModel) -> str:
    columns = listed(model_columns(model))
    if isinstance(model, ColumnModels):
        return f"A model for each of {columns}."
    if isinstance(model, GroupModels):
        return f"A model of {columns} for {counted(len(model.groups), 'group')}, by {model.by}."
    values = [f"{one.value:.4g}" for one in model.cutoffs if one.value is not None]
    return (
        f"{columns}: {listed(model.names)}" + f", parted at {listed(values)}" * bool(values) + "."
    )


def _matched(needed: list[str], offered: list[str]) -> list[str]:
    """Each column by its name, or by its position if either side has no names; or else ""."""
    by_key = {name_key(name): name for name in offered}
    found = [name if name in offered else by_key.get(name_key(name), "") for name in needed]
    is_unnamed = len(needed) == len(offered) and (are_unnamed(needed) or are_unnamed(offered))
    return offered if is_unnamed and not all(found) else found


def _tally(part: Scored) -> Json:
    summary = part.summary()
    calls = zip(summary["names"], summary.get("calls", summary["counts"]), strict=True)
    counts = {f"Called {name}": count for name, count in calls}
    counts |= {name: summary[key] for key, name in _FLAGS.items()}
    return {
        "title": f"Scored {counted(summary['n'], 'row')} of {', '.join(part.selection.columns)}",
        "readings": [{"name": name, "text": f"{count:,}"} for name, count in counts.items()],
    }


def _first_rows(prediction: Prediction) -> TextTable:
    columns, total = prediction.columns(_ROWS_SHOWN), prediction.parts[0].selection.table.rows
    scores = set(list(columns)[-len(prediction.scores) :])
    texts = [map(_rounded if name in scores else as_text, c) for name, c in columns.items()]
    caption = f"The first {_ROWS_SHOWN} of {total:,} rows" if total > _ROWS_SHOWN else "Every row"
    return TextTable(caption, list(columns), list(map(list, zip(*texts, strict=True))))


def _rounded(cell: Any) -> str:
    if isinstance(cell, bool):
        return "yes" * cell
    return f"{cell:.4f}" if isinstance(cell, float) else as_text(cell)
