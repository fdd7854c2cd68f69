"""The fit that one of xlgmm's workbooks shows now, with any edits, in a model file's fields."""

from pathlib import Path
from typing import Any

import numpy as np

from xlgmm.advice import advise
from xlgmm.errors import XlgmmError
from xlgmm.layouts.analyst.plan import RULE_LABELS
from xlgmm.layouts.delivery import FORMAT_PROPERTY, FORMAT_VERSION
from xlgmm.mixture import ANOMALY_RATE
from xlgmm.sheet.model import Grid
from xlgmm.sheet.reader import read_names, read_properties
from xlgmm.tables.cells import as_text

_NAMES = (
    *("columns", "weights", "means", "sds", "covariances", "shape"),
    *("rule", "levels", "grey", "anomaly_rate", "ok", "usable", "column_names"),
    *("curves", "piles", "joined", "reaches", "look_for_outliers"),
    *("least_positive", "most_negative", "below", "above"),
    *("log", "names", "fixed", "shared_by", "group_labels", "group_weights"),
)
_SCALE_PROPERTY = "xlgmm scale"  # format 1 has no name for its scale
_RULES_WITH_LEVELS = ("mean+{}sd", "specificity:{}", "posterior:{}")


def stored_model(path: Path) -> dict[str, Any]:
    properties = read_properties(path)
    if FORMAT_PROPERTY not in properties:
        advice = advise(
            "give a workbook from `xlgmm build` or `xlgmm template`, or a model from `xlgmm fit "
            "--save`, and then the data",
            "give a workbook or a model that was downloaded from a fit",
        )
        raise XlgmmError(f"{path} was not written by xlgmm; {advice}.")
    if int(properties[FORMAT_PROPERTY]) > FORMAT_VERSION:
        raise XlgmmError(f"{path} was written by a newer xlgmm; upgrade to read it.")
    log = properties.get(_SCALE_PROPERTY) == "log"
    grouping = read_names(path, ["gmm_by", "gmm_groups", "gmm_each"])
    listed = grouping.get("gmm_groups", grouping.get("gmm_each"))
    labels = [] if listed is None else listed.ravel().tolist()
    suffixes = [f"_{number}" for number in range(1, len(labels) + 1)] or [""]
    found = read_names(path, [f"gmm_{name}{suffix}" for name in _NAMES for suffix in suffixes])
    fits = []
    for suffix in suffixes:
        own = {name: found[key] for name in _NAMES if (key := f"gmm_{name}{suffix}") in found}
        fits.append(_fields(path, own, log))
    if not labels:
        return fits[0]
    if "gmm_each" in grouping:
        return {"fits": fits}
    return {"by": grouping["gmm_by"].item(), "groups": dict(zip(labels, fits, strict=True))}


def _fields(path: Path, cells: dict[str, Grid], log: bool) -> dict[str, Any]:
    def one(name: str, default: Any) -> Any:
        return cells[name].item() if name in cells else default

    weights = cells["curves"][:, 0] if "curves" in cells else cells["weights"]
    if not all(isinstance(w, float) and np.isfinite(w) and w for w in weights.flat):
        raise XlgmmError(
            f"{path} holds no calculated fit; open it in Excel or LibreOffice, put in data if it "
            "has none, and save it."
        )
    if one("usable", one("ok", True)) is not True:
        raise XlgmmError(f"A check fails in {path}; mend it as its Checks sheet says, and save it.")
    rules = ["bayes", "equal-density"]
    if "levels" in cells:
        rules += map(str.format, _RULES_WITH_LEVELS, cells["levels"].flat)
        rules.append(f"fixed:{one('fixed', '')}")
    labels = [label.casefold() for label in RULE_LABELS.values()]
    fields: dict[str, Any] = {
        name: cells.get(name) for name in ("weights", "means", "sds", "covariances")
    }
    if "piles" in cells:
        fields |= dict(zip(("weights", "means", "sds"), cells["curves"].T, strict=True))
        piles = (
            dict(zip(("value", "weight", "inner"), row, strict=True)) for row in cells["piles"]
        )
        fields["piles"] = [pile for pile in piles if pile["weight"]]
    if "joined" in cells:
        fields["joined"] = [size for size in cells["joined"].flat if size]
    if "reaches" in cells and str(one("look_for_outliers", "")).casefold() != "no":
        fields["reaches"] = cells["reaches"].ravel()
    if "names" in cells:
        fields["names"] = [" ".join(as_text(name).split()) for name in cells["names"].flat]
    if "shared_by" in cells:
        table = zip(cells["group_labels"].flat, cells["group_weights"], strict=True)
        fields |= {"by": one("shared_by", ""), "group_weights": dict(table)}
    return {
        **fields,
        **{name: one(name, None) for name in ("least_positive", "most_negative", "below", "above")},
        "columns": [str(name) for name in cells.get("column_names", cells["columns"]).flat],
        "log": one("log", log),
        "covariance": one("shape", "full"),
        "cutoff": rules[labels.index(one("rule", "Bayes").casefold())],
        "grey": one("grey", 0.95),
        "anomaly_rate": one("anomaly_rate", ANOMALY_RATE),
    }
