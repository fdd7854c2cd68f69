"""A figure for each step of EM on a few points. All have the same axes, so that change shows."""

import numpy as np

from xlgmm.api.report.vega import Spec, axis, colours, complete, layer, view
from xlgmm.layouts import theme
from xlgmm.mixture import Mixture
from xlgmm.mixture.arrays import Floats

_CURVE_POINTS = 160
_MARGIN = 0.35  # of the points' range
_TALLEST = 3  # times the lower curve's peak; a curve that collapses would flatten the other
_BAR_HEIGHT, _BAR_WIDTH = 0.22, 0.006  # of the axes


def step_figures(points: Floats, models: list[Mixture]) -> list[Spec]:
    """Each has the curves, and at each point a bar that is parted by the point's shares."""
    low, high = np.array([points.min(), points.max()]) + np.ptp(points) * np.r_[-_MARGIN, _MARGIN]
    grid = np.union1d(np.linspace(low, high, _CURVE_POINTS), points)
    curves = [np.exp(one.log_density(grid))[:, None] * one.probabilities(grid) for one in models]
    peaks = np.max(curves, axis=1)
    top = 1.08 * min(peaks.max(), _TALLEST * peaks.min(axis=1).max())
    legend = {f"Cluster {j + 1}": theme.cluster_colour(j) for j in range(models[0].k)}
    encoding = {
        "x": axis("x", "Value", (low, high)),
        "y": axis("y", "Weight × density", (0, top)),
        "color": colours(legend, symbolType="square"),
    }
    bars, half = (
        encoding | {"x2": {"field": "to"}, "y2": {"field": "up"}},
        _BAR_WIDTH * (high - low),
    )
    figures = []
    for step, (model, heights) in enumerate(zip(models, curves, strict=True)):
        ends = np.c_[0 * points, model.probabilities(points).cumsum(axis=1)] * _BAR_HEIGHT * top
        layers = []
        for j, name in enumerate(legend):
            shaded = {"type": "area", "line": True, "fillOpacity": 0.12}
            layers.append(layer(shaded, encoding, x=grid, y=heights[:, j], series=name))
            own = {"x": points - half, "to": points + half, "y": ends[:, j], "up": ends[:, j + 1]}
            layers.append(layer({"type": "rect"}, bars, **own, series=name))
        said = f"The curves after step {step}, and at each point a bar that shows its shares."
        figures.append(complete(view(said, layers)))
    return figures
