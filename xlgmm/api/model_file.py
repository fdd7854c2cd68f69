"""Models in files: small versioned JSON, or the defined names of one of xlgmm's workbooks."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from xlgmm.api.model import GroupModels, Model
from xlgmm.api.options import FilePath
from xlgmm.errors import XlgmmError
from xlgmm.mixture import Mixture, Rule

FORMAT, VERSION = "xlgmm model", 1
MAX_BYTES = 50_000_000


def model_bytes(model: Model | GroupModels) -> bytes:
    body: dict[str, Any]
    if isinstance(model, GroupModels):
        body = {"by": model.by, "groups": {label: _fields(m) for label, m in model.groups.items()}}
    else:
        body = _fields(model)
    return (json.dumps({"format": FORMAT, "version": VERSION} | body, indent=2) + "\n").encode()


def load(path: FilePath) -> Model | GroupModels:
    """The model in a JSON file from `fit --save`, or in a workbook that xlgmm wrote."""
    path = Path(path)
    try:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            from xlgmm.api.workbook_model import stored_model

            stored = stored_model(path)
        else:
            stored = _read_json(path)
        if "groups" not in stored:
            return _model(stored)
        groups = {label: _model(fields) for label, fields in stored["groups"].items()}
        if len({(tuple(model.columns), model.log) for model in groups.values()}) != 1:
            raise ValueError("its groups must share their columns and scale")
        return GroupModels(str(stored["by"]), groups)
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
        raise XlgmmError(
            f"{path} is not a usable xlgmm model ({cause}); write one with `xlgmm fit --save`."
        ) from error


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
    parameters = model.parameters()
    if "covariances" in parameters:
        del parameters["sds"]
    return {
        "columns": model.columns,
        "log": model.log,
        "covariance": model.mixture.covariance,
        **parameters,
        "cutoff": str(model.rule),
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
    return Model(mixture.sorted(), columns, stored["log"], Rule.parse(stored["cutoff"]), grey, rate)
