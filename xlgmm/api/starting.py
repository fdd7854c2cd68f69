"""The forms that the `init` option takes, as one that the engine knows."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlgmm.api.model import Model
from xlgmm.api.model_file import load
from xlgmm.errors import XlgmmError
from xlgmm.mixture import Mixture, Sample, starting_point
from xlgmm.tables import Selection, aligned


def loaded(init: Any) -> Any:
    """The model in a file that `init` names, or else `init` as it is."""
    is_named = isinstance(init, str) and init.lower().endswith((".json", ".xlsx"))
    if not (is_named or isinstance(init, PathLike)):
        return init
    if not isinstance(model := load(init), Model):
        raise XlgmmError(
            "--init takes the model of a single fit, not one for each group or column."
        )
    return model


def engine_start(init: Any, selection: Selection, rows: NDArray[np.bool_], sample: Sample) -> Any:
    """A start's name, a Mixture, or a label for each of the rows."""
    if isinstance(init, str):
        kind, _, detail = init.partition(":")
        if kind == "labels":
            init = selection.table.text(selection.table.find(detail))
        elif kind == "means":
            init = {"means": detail.split(",")}
        else:
            return init
    if isinstance(init, Model | Mixture):
        return init.in_order(selection.columns) if isinstance(init, Model) else init
    if isinstance(init, Mapping):
        return _given_parameters(init, sample)
    if len(init) >= len(rows):
        init = aligned(init, selection.table.index, "init")
    if len(init) == len(rows):
        return np.asarray(init)[rows]
    return _given_parameters({"means": init}, sample)


def _given_parameters(given: Mapping[str, Any], sample: Sample) -> Mixture:
    """Whatever is left out is as in the evenly spaced start."""
    try:
        if set(given) - {"weights", "means", "sds", "covariances"}:
            raise KeyError
        means = np.array(given["means"], dtype=float).reshape(-1, sample.d)
        k, d = means.shape
        parts: dict[str, Any] = {"means": means}
        if "weights" in given:
            parts["weights"] = np.array(given["weights"], dtype=float).reshape(k)
        if "covariances" in given:
            parts["covariances"] = np.array(given["covariances"], dtype=float).reshape(k, d, d)
        elif "sds" in given:
            parts["covariances"] = np.array(given["sds"], dtype=float).reshape(
                k, d, 1
            ) ** 2 * np.eye(d)
    except (KeyError, ValueError, TypeError) as error:
        raise XlgmmError(
            "A given start needs a mean for each cluster, as in --init means:50,80; in Python it "
            "may also have weights, and sds or covariances."
        ) from error
    return replace(starting_point(sample, k, "even"), **parts)
