"""A fit as a picture: a histogram with curves and cutoffs, or scatter plots with ellipses."""

import io
import math
from collections.abc import Mapping
from itertools import combinations
from typing import Any, Protocol

import numpy as np

from xlgmm.api.model import Model, Record
from xlgmm.errors import XlgmmError
from xlgmm.layouts import theme
from xlgmm.layouts.bin_edges import bin_edges
from xlgmm.mixture import Sample

try:
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import FormatStrFormatter
except ImportError as error:
    raise XlgmmError(
        "A plot needs Matplotlib; install it with `pip install matplotlib`."
    ) from error

_MOST_POINTS, _MOST_PANELS = 20_000, 100
_MOST_PAIRED_COLUMNS = 4
_NO_DATE = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}, ".png": {}}
# Names are shown as typed, and the same fit gives the same bytes.
_SETTINGS = {"text.parse_math": False, "svg.hashsalt": "xlgmm", "axes.spines.top": False}


class Fit(Protocol):
    """What a picture needs of a fit."""

    @property
    def model(self) -> Model: ...
    @property
    def data(self) -> Sample: ...
    @property
    def cutoffs(self) -> list[Record]: ...


def plot_bytes(fits: Mapping[str, Fit], suffix: str) -> bytes:
    d = next(iter(fits.values())).data.d
    paired = 2 if len(fits) > 1 else min(d, _MOST_PAIRED_COLUMNS)
    pairs = list(combinations(range(paired), 2)) if d > 1 else [None]
    panels = [(label, fit, pair) for label, fit in fits.items() for pair in pairs]
    if len(panels) > _MOST_PANELS:
        raise XlgmmError(f"A plot takes up to {_MOST_PANELS} groups; leave out --plot.")
    across = math.ceil(math.sqrt(len(panels)))
    down = math.ceil(len(panels) / across)
    content = io.BytesIO()
    with matplotlib.rc_context(_SETTINGS | {"axes.spines.right": False}):  # type: ignore[arg-type]
        size = (8, 4.8) if len(panels) == 1 else (5.2 * across, 3.8 * down)
        figure = Figure(size, dpi=150 if len(panels) < 10 else 80, layout="constrained")
        for place, (label, fit, pair) in enumerate(panels, 1):
            axes = figure.add_subplot(down, across, place, title=label)
            if pair:
                _scatter(axes, fit, list(pair))
            else:
                _histogram(axes, fit)
            axes.legend(frameon=False, fontsize="small")
        figure.savefig(content, format=suffix[1:], metadata=_NO_DATE[suffix])
    return content.getvalue()


def _histogram(axes: Any, fit: Fit) -> None:
    model, x = fit.model, fit.data.values[:, 0]
    edges, width = bin_edges(x, fit.data.total, model.mixture.means[:, 0], model.log)
    heights = np.histogram(x, edges, weights=fit.data.counts)[0] * width / np.diff(edges)
    axes.stairs(heights, model.to_units(edges), fill=True, color=theme.BARS, label="Data")

    grid = np.linspace(edges[0] - width, edges[-1] + width, 600)
    total = fit.data.total * width * np.exp(model.mixture.log_density(grid))
    shown = model.to_units(grid)
    axes.plot(shown, total, color=theme.GREY, linewidth=1)
    for j, share in enumerate(model.mixture.probabilities(grid).T):
        axes.plot(shown, total * share, color=theme.cluster_colour(j), label=f"Cluster {j + 1}")
    for pair, cutoff in enumerate(fit.cutoffs):
        if None not in cutoff.grey_zone:
            label = "_" * bool(pair) + "Grey zone"
            axes.axvspan(*cutoff.grey_zone, color=theme.ZONE, zorder=0, label=label)
        if cutoff.value is not None:
            axes.axvline(
                cutoff.value, color=theme.INK, linestyle="--", label=f"Cutoff {cutoff.value:.5g}"
            )
    if model.log:
        _log_axis(axes, "x")
    top = 1.08 * min(2 * heights.max(), max(heights.max(), total.max()))
    left = shown[0] if x.min() < 0 else max(shown[0], min(0, edges[0]))
    label = "Values, for a bar of even width" if model.log else "Values in each bar"
    axes.set(xlabel=model.columns[0], ylabel=label, xlim=(left, shown[-1]), ylim=(0, top))


def _scatter(axes: Any, fit: Fit, pair: list[int]) -> None:
    model, mixture = fit.model, fit.model.mixture
    points = fit.data.values[:: math.ceil(fit.data.n / _MOST_POINTS)]
    labels = mixture.labels(points)
    angle = np.linspace(0, 2 * np.pi, 200)
    circle = math.sqrt(-2 * math.log(0.05)) * np.array([np.cos(angle), np.sin(angle)])
    for j in range(mixture.k):
        colour = theme.cluster_colour(j)
        own = model.to_units(points[labels == j][:, pair])
        axes.scatter(*own.T, s=10, color=colour, alpha=0.7, linewidths=0, label=f"Cluster {j + 1}")
        root = np.linalg.cholesky(mixture.covariances[j][np.ix_(pair, pair)])
        axes.plot(*model.to_units(mixture.means[j, pair, None] + root @ circle), color=colour)
    axes.set(xlabel=model.columns[pair[0]], ylabel=model.columns[pair[1]])
    if model.log:
        _log_axis(axes, "x")
        _log_axis(axes, "y")


def _log_axis(axes: Any, name: str) -> None:
    axes.set(**{f"{name}scale": "log"})
    axis = getattr(axes, f"{name}axis")
    low, high = axis.get_view_interval()
    axis.set_major_formatter(FormatStrFormatter("%g"))
    axis.set_minor_formatter(FormatStrFormatter("%g") if high < 10 * low else "")
