"""The parts that every Vega-Lite specification here is made of.

Users' text goes in only as data or as a title, and never into an expression or a field's name.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from xlgmm.errors import printable
from xlgmm.layouts import theme

Spec = dict[str, Any]
WIDE, NARROW, HEIGHT = 560, 300, 280

_CONFIG = {
    "font": "Arial, Helvetica, sans-serif",
    "view": {"stroke": None},
    "axis": {"grid": False, "labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal"},
    "legend": {"labelFontSize": 11, "labelLimit": 260, "symbolOpacity": 1, "title": None},
    "title": {"anchor": "start", "fontSize": 13, "color": theme.NAVY},
    "mark": {"aria": False},  # the description speaks for the figure; thousands of marks would not
}


def complete(view: Spec) -> Spec:
    return view | {"config": _CONFIG, "background": "white", "padding": 8}


def view(description: str, layers: Iterable[Spec], width: int = WIDE) -> Spec:
    shown = [layer for layer in layers if layer["data"]["values"]]
    return {"description": printable(description), "width": width, "height": HEIGHT, "layer": shown}


def side_by_side(views: list[Spec], across: int) -> Spec:
    if len(views) == 1:
        return views[0]
    own = {"scale": {"color": "independent"}, "legend": {"color": "independent"}}
    return {"concat": views, "columns": across, "spacing": 30, "resolve": own}


def layer(mark: Spec, encoding: Spec, **columns: Any) -> Spec:
    """Each column is a list or an array, or one value for every row."""
    arrays = np.broadcast_arrays(*(np.atleast_1d(np.array(c, object)) for c in columns.values()))
    rows = zip(*(map(_plain, array.tolist()) for array in arrays), strict=True)
    values = [dict(zip(columns, row, strict=True)) for row in rows]
    return {"data": {"values": values}, "mark": mark, "encoding": encoding}


def _plain(value: Any) -> Any:
    """Few digits keep a page small, and enough keep data far from zero apart."""
    if isinstance(value, str):
        return printable(value)
    return float(f"{value:.13g}") if value is not None and np.isfinite(value) else None


def axis(field: str, title: str, span: tuple[float, float], log: bool = False, **look: Any) -> Spec:
    scale = {"domain": list(map(float, span)), "nice": False, "clamp": True}
    scale |= {"type": "log"} if log else {"zero": False}
    if log:
        look = {"values": _log_ticks(*span), "format": ",~r", "labelOverlap": "greedy"} | look
    elif not 1e-4 < max(map(abs, span)) < 1e9:
        look = {"format": "~e"} | look
    encoding = {"field": field, "type": "quantitative", "scale": scale}
    return encoding | {"title": printable(title), "axis": {"tickCount": 7} | look}


def _log_ticks(low: float, high: float) -> list[float]:
    """The plainest round numbers of which the axis holds a few."""
    powers = 10.0 ** np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)))
    for firsts in ([1], [1, 2, 5], range(1, 10), np.arange(1, 10, 0.5), np.arange(1, 10, 0.1)):
        ticks = np.outer(powers, firsts).ravel()
        if len(ticks := ticks[(low <= ticks) & (ticks <= high)]) >= 4:
            return [float(f"{tick:.2g}") for tick in ticks]
    return [float(f"{tick:.4g}") for tick in np.linspace(low, high, 5)[1:-1]]


def colours(legend: Mapping[str, str], **look: Any) -> Spec:
    """For the field `series`, with a legend in this order."""
    scale = {"domain": list(map(printable, legend)), "range": list(legend.values())}
    return {"field": "series", "type": "nominal", "scale": scale, "legend": look}
