"""Models in files: small versioned JSON, or the defined names of one of xlgmm's workbooks."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from xlgmm.advice import advise
from xlgmm.api.model import ColumnModels, GroupModels, Model, StoredModel, finite
from xlgmm.api.options import FilePath
from xlgmm.errors import XlgmmError
from xlgmm.mixture import LogScale, Mixture, Pile, Population, Rule, Scale
from xlgmm.tables import RangeOptions

FORMAT, VERSION = "xlgmm model", 2
MAX_BYTES = 50_000_000


def model_bytes(model: StoredModel) -> bytes:
    body = {"format": FORMAT, "version": VERSION} | _body(model)
    return (json.dumps(body, indent=2) + "\n").encode()


def _body(model: StoredModel) -> dict[str, Any]:
    if isinstance(model, Model):
        return _fields(model)
    if isinstance(model, ColumnModels):
        return {"fits": list(map(_body, model.models))}
    groups = model.groups.items()
    if model.overall:
        weights = {label: one.population.weights.tolist() for label, one in groups}
        return _fields(model.overall) | {"by": model.by, "group_weights": weights}
    return {"by": model.by, "groups": {label: _fields(one) for label, one in groups}}


def _of_one_column_set(stored: dict[str, Any]) -> Model | GroupModels:
    if "groups" in stored:
        groups = {label: _model(fields) for label, fields in stored["groups"].items()}
        if len({(tuple(model.columns), model.log) for model in groups.values()}) != 1:
            raise ValueError("its groups must share their columns and scale")
        return GroupModels(str(stored["by"]), groups)
    model = _model(stored)
    if "group_weights" not in stored:
        return model
    labels = list(stored["group_weights"])
    table = np.array([*stored["group_weights"].values()], dtype=float)
    table = table.reshape(len(labels), model.population.k)
    if not (table.min() > 0 and np.abs(table.sum(axis=1) - 1).max() < 1e-6):
        raise ValueError("each group's weights must be above 0 and add up to 1")
    groups = dict(zip(labels, map(model.with_weights, table), strict=True))
    return GroupModels(str(stored["by"]), groups, model)


def load(path: FilePath) -> StoredModel:
    """The model in a JSON file from `fit --save`, or in a workbook that xlgmm wrote."""
    path = Path(path)
    try:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            from xlgmm.api.workbook_model import stored_model

            stored = stored_model(path)
        else:
            stored = _read_json(path)
        if "fits" not in stored:
            return _of_one_column_set(stored)
        if not stored["fits"]:
            raise ValueError("it has no fits")
        return ColumnModels(list(map(_of_one_column_set, stored["fits"])))
    except XlgmmError:
        raise
    except OSError as error:
        raise XlgmmError(
            f"Cannot read the model {path} ({error.strerror}); check its name."
        ) from error
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        advice = advise(
            f" ({cause}); write one with `xlgmm fit --save`", "; download one from a fit"
        )
        raise XlgmmError(f"{path} is not a usable xlgmm model{advice}.") from error


def _read_json(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB")
    stored: dict[str, Any] = json.loads(path.read_bytes())
    if stored["format"] != FORMAT:
        raise ValueError("it has another format")
    if int(stored["version"]) > VERSION:
        raise XlgmmError(f"{path} was written by a newer xlgmm; upgrade to read it.")
    return stored


def _fields(model: Model) -> dict[str, Any]:
    population, curves, scale = model.population, model.mixture, model.population.scale
    spreads = {"sds": curves.sds[:, 0]} if curves.d == 1 else {"covariances": curves.covariances}
    return {
        "columns": model.columns,
        "log": model.log,
        "covariance": curves.covariance,
        "weights": curves.weights.tolist(),
        "means": (curves.means[:, 0] if curves.d == 1 else curves.means).tolist(),
        **{name: values.tolist() for name, values in spreads.items()},
        "piles": list(map(vars, population.piles)),
        "joined": [len(one.curves) for one in population.classes if one.curves],
        "names": list(population.names),
        "reaches": None if population.reaches is None else population.reaches.tolist(),
        **{name: finite(value) for name, value in vars(scale).items()},
        "below": model.limits.below,
        "above": model.limits.above,
        "cutoff": str(model.rule),
        "neighbours_only": population.neighbours_only,
        "grey": model.grey,
        "anomaly_rate": model.anomaly_rate,
    }


def _model(stored: dict[str, Any]) -> Model:
    columns, weights = stored["columns"], np.array(stored["weights"], dtype=float).ravel()
    if not (columns and isinstance(columns, list) and all(isinstance(c, str) for c in columns)):
        raise ValueError("its columns must be a list of names")
    k, d = len(weights), len(columns)
    means = np.array(stored["means"], dtype=float).reshape(k, d)
    spreads = np.array(stored["sds" if d == 1 else "covariances"], dtype=float).reshape(k, d, d)
    if not all((np.abs(values) < 1e150).all() for values in (weights, means, spreads)):
        raise ValueError("its parameters must be finite numbers")
    if not (k and weights.min() > 0 and abs(weights.sum() - 1) < 1e-6):
        raise ValueError("its weights must be above 0 and add up to 1")
    if not np.allclose(spreads, spreads.transpose(0, 2, 1), rtol=1e-6, atol=0):
        raise ValueError("its covariances must be symmetric")
    np.linalg.cholesky(spreads)  # raises a ValueError unless they are positive definite
    grey, rate = float(stored["grey"]), float(stored["anomaly_rate"])
    if not (0.5 <= grey < 1 and 0 < rate < 1 and isinstance(stored["log"], bool)):
        raise ValueError("its grey, anomaly_rate or log is out of range")
    mixture = Mixture(weights, means, spreads**2 if d == 1 else spreads, stored["covariance"])
    limits = RangeOptions(_number(stored, "below"), _number(stored, "above"))
    rule = Rule.parse(stored["cutoff"])
    return Model(_population(mixture, stored), columns, rule, grey, rate, limits)


def _population(curves: Mixture, stored: dict[str, Any]) -> Population:
    """Format 1 has only curves, and each of its cutoffs heeds just two of them."""
    scale = Scale()
    if stored["log"]:
        least, lowest = _number(stored, "least_positive"), _number(stored, "most_negative")
        if least is not None and least <= 0:
            raise ValueError("its least_positive must be above 0")
        scale = LogScale(least, -np.inf if lowest is None else lowest)
    piles = tuple(
        Pile(float(pile["value"]), float(pile["weight"]), bool(pile["inner"]))
        for pile in stored.get("piles", ())
    )
    values, weights = np.reshape([(pile.value, pile.weight) for pile in piles], (-1, 2)).T
    are_sound = np.isfinite(values).all() and (weights > 0).all() and weights.sum() < 1
    if piles and not (are_sound and curves.d == 1 and len(set(values)) == len(piles)):
        raise ValueError("its piles must be different values, with weights that leave some over")
    joined = tuple(map(int, stored.get("joined", [1] * curves.k)))
    if sum(joined) != curves.k or min(joined) < 1:
        raise ValueError("its joined must count every curve once")
    reaches = stored.get("reaches")
    if reaches is not None:
        order = np.argsort(curves.means[:, 0], kind="stable")
        reaches = np.array(reaches, dtype=float).reshape(curves.k)[order]
        if not (reaches > 0).all():
            raise ValueError("its reaches must be above 0")
    neighbours_only = bool(stored.get("neighbours_only", "joined" not in stored))
    names = tuple(stored.get("names", ()))
    if len(names) not in (0, len(joined) + len(piles)) or set(map(type, names)) - {str}:
        raise ValueError("its names must be a text for each class")
    return Population(curves.sorted(), scale, piles, joined, reaches, neighbours_only, names)


def _number(stored: dict[str, Any], name: str) -> float | None:
    if stored.get(name) is None:
        return None
    if not np.isfinite(number := float(stored[name])):
        raise ValueError(f"its {name} must be a finite number")
    return number
