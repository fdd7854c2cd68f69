"""The histogram of one column, with its curves, cutoffs and grey zones."""

import numpy as np

from xlgmm.api.figures import in_units
from xlgmm.api.model import Model
from xlgmm.api.report.subject import Subject
from xlgmm.api.report.vega import WIDE, Spec, axis, colours, layer, view
from xlgmm.layouts import theme
from xlgmm.layouts.bin_edges import bin_edges
from xlgmm.mixture import Sample
from xlgmm.mixture.arrays import Floats

_MOST_MARKS_NAMED = 4
_CURVE_POINTS = 300


def histogram(subject: Subject, width: int = WIDE) -> Spec:
    model, solution, fit = subject.model, subject.analysis.solution, subject.fields
    data, population = solution.survey.sample, model.population
    mixture, x = solution.model.of_all_rows(data), data.values[data.masses > 0, 0]
    edges, bar_width, heights = _bars(data, model)
    low, high = min(edges[0], x.min()) - bar_width, max(edges[-1], x.max()) + bar_width
    # A narrow curve needs points of its own.
    near = (mixture.means + mixture.sds * np.linspace(-3, 3, 25)).ravel()
    grid = np.union1d(np.linspace(low, high, _CURVE_POINTS), near[(low < near) & (near < high)])
    total, shown = data.total * bar_width * np.exp(mixture.log_density(grid)), model.to_units(grid)
    parts = total[:, None] * population.by_cluster(mixture.probabilities(grid), 0)
    top = 1.08 * min(2 * heights.max(), max(heights.max(), total.max())) or total.max()
    left = shown[0] if x.min() < 0 else max(shown[0], min(0, edges[0]))
    marks = _without_width(subject)
    if not model.log:  # a pile at 0 belongs in the picture
        left = min([left, *(at - bar_width / 2 for at, _, _ in marks if at > 2 * left - shown[-1])])

    zones = [one["grey_zone"] for one in fit["cutoffs"] if None not in one["grey_zone"]]
    values = (one["value"] for one in fit["cutoffs"] if one["value"] is not None)
    cutoffs = [value for value in values if left < value < shown[-1]]
    names = {j: population.name(j, True) for j, one in enumerate(population.classes) if one.curves}
    cutoff_name = f"Cutoff {in_units(fit, cutoffs[0])}" if len(cutoffs) == 1 else "Cutoffs"
    legend = {"Data": theme.BARS} | {name: theme.cluster_colour(j) for j, name in names.items()}
    legend |= {cutoff_name: theme.INK} if cutoffs else {}
    legend |= {"Grey zone": theme.ZONE} if zones else {}
    legend |= {name: theme.PILE for _, _, name in marks[:_MOST_MARKS_NAMED]}
    if wild := fit["outliers"]["count"]:
        legend[f"{wild:,} set aside, not drawn"] = "white"

    across = axis("x", model.columns[0], (left, shown[-1]), model.log)
    counted = "Values, for a bar of even width" if model.log else "Values in each bar"
    up, series = axis("y", counted, (0, top)), colours(legend, symbolType="square")
    xy, ends = {"x": across, "y": up}, {"x2": {"field": "to"}, "y2": {"datum": 0}, "color": series}
    starts, stops = np.reshape(zones, (-1, 2)).T
    bars = model.to_units(edges)
    layers = [
        layer({"type": "rect"}, xy | ends, x=starts, to=stops, y=top, series="Grey zone"),
        layer({"type": "rect"}, xy | ends, x=bars[:-1], to=bars[1:], y=heights, series="Data"),
        layer({"type": "line", "color": theme.GREY, "strokeWidth": 1}, xy, x=shown, y=total),
    ]
    for j, name in names.items():
        own, coloured = parts[:, population.classes[j].clusters], xy | {"color": series}
        layers.append(layer({"type": "line"}, coloured, x=shown, y=own.sum(axis=1), series=name))
        dotted = {"type": "line", "strokeWidth": 0.8, "strokeDash": [2, 2]}
        layers += [
            layer(dotted, coloured, x=shown, y=y, series=name) for y in own.T if own.shape[1] > 1
        ]
    inside = [(at, count) for at, count, _ in marks if left <= at <= shown[-1]]
    places, counts = np.reshape(inside, (-1, 2)).T
    upright = xy | {"y2": {"datum": 0}}
    layers += [
        layer({"type": "rule", "color": theme.PILE, "strokeWidth": 5}, upright, x=places, y=counts),
        layer(
            {"type": "rule", "color": theme.INK, "strokeDash": [5, 3]}, upright, x=cutoffs, y=top
        ),
    ]
    said = f"Histogram of {model.columns[0]} with the fitted curves"
    return view(
        said + ", the cutoffs and their grey zones." if cutoffs else f"{said}.", layers, width
    )


def _bars(data: Sample, model: Model) -> tuple[Floats, float, Floats]:
    """The edges, the width that heights are scaled to, and the heights. Bins keep their own."""
    present = data.only(data.masses > 0)
    edges, width = bin_edges(present.values[:, 0], data.total, model.mixture.means[:, 0], model.log)
    exact = data.only(~data.is_range)
    bins = data.only(data.is_range & np.isfinite(data.ends).all(axis=1))
    low, high = bins.distinct_ranges.bounds.T
    if bins.n and not exact.n:
        edges, width = np.union1d(low, high), float(np.median(high - low))
    counts = np.histogram(exact.values[:, 0], edges, weights=exact.counts)[0].astype(float)
    if bins.n:
        counts += np.diff(np.clip((edges[:, None] - low) / (high - low), 0, 1) @ bins.range_counts)
    return edges, width, counts * width / np.diff(edges)


def _without_width(subject: Subject) -> list[tuple[float, float, str]]:
    """Piles and limits, the largest first: where each lies, its count, and its name."""
    model, observed = subject.model, subject.analysis.observed
    data, is_exact = subject.analysis.solution.survey.sample, ~observed.is_range
    marks = [
        (at, observed.masses @ (is_exact & (observed.values[:, 0] == at)), f"{at:.6g}")
        for at in (pile.value for pile in model.population.piles)
    ]
    if data.bounds is not None:
        for (low, high), count in zip(data.distinct_ranges.bounds, data.range_counts, strict=True):
            if count and np.isinf([low, high]).any():
                at = model.to_units(high if np.isinf(low) else low)
                marks.append((at, count, f"{'<' if np.isinf(low) else '>'}{at:.6g}"))
    marks.sort(key=lambda mark: -mark[1])
    return [(at, count, f"{count:,.0f} at {name}") for at, count, name in marks]
