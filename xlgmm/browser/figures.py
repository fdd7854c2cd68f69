"""The report's figures on a screen, where the page's style sheet chooses their colours."""

from typing import Any

from xlgmm.api.report.vega import Spec
from xlgmm.layouts import theme

_CLUSTER_COLOURS = 9
_VARIABLES = {
    theme.INK: "ink",
    theme.NAVY: "ink",
    theme.GREY: "muted",
    theme.BARS: "bars",
    theme.ZONE: "zone",
    theme.PILE: "pile",
    "white": "surface",
    **{theme.cluster_colour(j): f"cluster-{j + 1}" for j in range(_CLUSTER_COLOURS)},
}


def on_screen(spec: Spec) -> Spec:
    """Without the look of the printed page, which the page replaces by its own."""
    return _recoloured({k: v for k, v in spec.items() if k not in ("config", "background")}, "")


def _recoloured(part: Any, key: str) -> Any:
    """Only under the keys that hold colours, since a user's label may read like one."""
    if isinstance(part, dict) and key != "data":
        return {name: _recoloured(value, name) for name, value in part.items()}
    if isinstance(part, list):
        return [_recoloured(item, key) for item in part]
    is_colour = key in ("color", "range") and part in _VARIABLES
    return f"var(--{_VARIABLES[part]})" if is_colour else part
