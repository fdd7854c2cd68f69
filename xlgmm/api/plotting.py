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
from xlgmm.mixture import Analysis, Sample
from xlgmm.mixture.arrays import Floats

try:
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import FormatStrFormatter
except ImportError as error:
    raise XlgmmError(
        "A plot needs Matplotlib; install it with `pip install matplotlib`."
    ) from error

_MOST_POINTS, _MOST_PANELS = 20_000, 100
_MOST_PAIRED_COLUMNS = _MOST_MARKS_NAMED = 4
_NO_DATE = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}, ".png": {}}
# Names are shown as typed, and the same fit gives the same bytes.
_SETTINGS = {"text.parse_math": False, "svg.hashsalt": "xlgmm", "axes.spines.top": False}


class Fit(Protocol):
    """What a picture needs of a fit."""

    @property
    def model(self) -> Model: ...
    @property
    def analysis(self) -> Analysis: ...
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
    model, data = fit.model, fit.data
    x, population = data.values[data.masses > 0, 0], model.population
    edges, width, heights = _bars(data, model)
    axes.stairs(heights, model.to_units(edges), fill=True, color=theme.BARS, label="Data")

    grid = np.linspace(min(edges[0], x.min()) - width, max(edges[-1], x.max()) + width, 600)
    total = data.total * width * np.exp(model.mixture.log_density(grid))
    shown = model.to_units(grid)
    axes.plot(shown, total, color=theme.GREY, linewidth=1)
    shares = population.by_cluster(model.mixture.probabilities(grid), 0)
    for j, (one, share) in enumerate(
        zip(population.classes, population.by_class(shares).T, strict=True)
    ):
        if one.curves:
            label, colour = f"{population.noun.capitalize()} {j + 1}", theme.cluster_colour(j)
            axes.plot(shown, total * share, color=colour, label=label)
        if len(one.curves) > 1:
            parts = total[:, None] * shares[:, one.clusters]
            axes.plot(shown, parts, color=colour, linewidth=0.7, linestyle=":")
    top = 1.08 * min(2 * heights.max(), max(heights.max(), total.max())) or total.max()
    left = shown[0] if x.min() < 0 else max(shown[0], min(0, edges[0]))
    _without_width(axes, fit, (left, shown[-1]), top)
    zones = [cutoff.grey_zone for cutoff in fit.cutoffs if None not in cutoff.grey_zone]
    for number, zone in enumerate(zones):
        axes.axvspan(*zone, color=theme.ZONE, zorder=0, label="_" * bool(number) + "Grey zone")
    for cutoff in fit.cutoffs:
        if cutoff.value is not None and left < cutoff.value < shown[-1]:
            axes.axvline(
                cutoff.value, color=theme.INK, linestyle="--", label=f"Cutoff {cutoff.value:.5g}"
            )
    if model.log:
        _log_axis(axes, "x")
    label = "Values, for a bar of even width" if model.log else "Values in each bar"
    axes.set(xlabel=model.columns[0], ylabel=label, xlim=(left, shown[-1]), ylim=(0, top))


def _bars(data: Sample, model: Model) -> tuple[Floats, float, Floats]:
    """The edges, the width that heights are scaled to, and the heights. Bins keep their own."""
    present = data.only(data.masses > 0)
    edges, width = bin_edges(present.values[:, 0], data.total, model.mixture.means[:, 0], model.log)
    exact, bins = (
        data.only(~data.is_range),
        data.only(data.is_range & np.isfinite(data.ends).all(axis=1)),
    )
    low, high = bins.distinct_ranges.bounds.T
    if bins.n and not exact.n:
        edges, width = np.union1d(low, high), float(np.median(high - low))
    counts = np.histogram(exact.values[:, 0], edges, weights=exact.counts)[0].astype(float)
    if bins.n:
        counts += np.diff(np.clip((edges[:, None] - low) / (high - low), 0, 1) @ bins.range_counts)
    return edges, width, counts * width / np.diff(edges)


def _without_width(axes: Any, fit: Fit, span: tuple[float, float], top: float) -> None:
    """Piles, limits and outliers: a line where each lies, and its count in the legend."""
    model, data, analysis = fit.model, fit.data, fit.analysis
    kept = analysis.observed.masses @ ~analysis.wild
    marks = [(p.value, p.weight * kept, f"{p.value:.6g}") for p in model.population.piles]
    if data.bounds is not None:
        for (low, high), count in zip(data.distinct_ranges.bounds, data.range_counts, strict=True):
            if count and np.isinf([low, high]).any():
                sign, at = (
                    ("<", model.to_units(high)) if np.isinf(low) else (">", model.to_units(low))
                )
                marks.append((at, count, f"{sign}{at:.6g}"))
    for number, (at, count, name) in enumerate(sorted(marks, key=lambda mark: -mark[1])):
        label = "_" * (number >= _MOST_MARKS_NAMED) + f"{count:,.0f} at {name}"
        height = min(count, top) if span[0] <= at <= span[1] else np.nan
        axes.plot(
            [at, at], [0, height], color=theme.PILE, linewidth=5, solid_capstyle="butt", label=label
        )
    if wild := analysis.observed.masses @ analysis.wild:
        axes.plot([], [], " ", label=f"{wild:,.0f} set aside, not drawn")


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
