"""Gaussian mixtures as live Excel workbooks, and a checker for hand-built ones."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from xlgmm.errors import XlgmmError

if TYPE_CHECKING:
    from xlgmm.api.building import build, template
    from xlgmm.api.eight_points import example
    from xlgmm.api.fitting import fit
    from xlgmm.api.model import Model
    from xlgmm.api.model_file import load
    from xlgmm.api.predicting import adapt, predict
    from xlgmm.api.results import Fit
    from xlgmm.api.several_results import ColumnFits, GroupFits, SharedFit
    from xlgmm.api.verify import verify
    from xlgmm.api.verify_all import verify_all
    from xlgmm.estimator import GaussianMixture

__version__ = "0.1.0"
__all__ = [
    "ColumnFits",
    "Fit",
    "GaussianMixture",
    "GroupFits",
    "Model",
    "SharedFit",
    "XlgmmError",
    "adapt",
    "build",
    "example",
    "fit",
    "load",
    "predict",
    "template",
    "verify",
    "verify_all",
]

# Each name is imported on first use, so that a command loads only what it needs.
_HOMES = {
    "ColumnFits": "api.several_results",
    "Fit": "api.results",
    "GaussianMixture": "estimator",
    "GroupFits": "api.several_results",
    "Model": "api.model",
    "SharedFit": "api.several_results",
    "adapt": "api.predicting",
    "build": "api.building",
    "example": "api.eight_points",
    "fit": "api.fitting",
    "load": "api.model_file",
    "predict": "api.predicting",
    "template": "api.building",
    "verify": "api.verify",
    "verify_all": "api.verify_all",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'xlgmm' has no attribute {name!r}")
    return getattr(import_module(f"xlgmm.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
