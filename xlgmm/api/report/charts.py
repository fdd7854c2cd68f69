"""The figures other than the histogram."""

import math

import numpy as np

from xlgmm.api.report.subject import Subject
from xlgmm.api.report.vega import NARROW, WIDE, Spec, axis, colours, layer, view
from xlgmm.errors import printable
from xlgmm.layouts import theme
from xlgmm.mixture.arrays import Floats

_MOST_POINTS = 3000
_ELLIPSE = math.sqrt(-2 * math.log(0.05))  # in deviations; it holds 95%
_DOTS = {"type": "circle", "size": 18, "opacity": 0.75}


def scatter(subject: Subject, pair: tuple[int, int], width: int = WIDE) -> Spec:
    model, mixture, both = subject.model, subject.model.mixture, list(pair)
    data = subject.analysis.solution.survey.sample
    points = data.values[:: math.ceil(data.n / _MOST_POINTS)]
    names = np.array([model.population.name(j, True) for j in range(mixture.k)], dtype=object)
    angle = np.linspace(0, 2 * np.pi, 80)
    roots = np.linalg.cholesky(mixture.covariances[:, both][:, :, both])
    rings = mixture.means[:, both, None] + roots @ (
        _ELLIPSE * np.array([np.cos(angle), np.sin(angle)])
    )
    extents = np.hstack([points[:, both].T, *rings])
    encoding = {
        field: axis(field, model.columns[a], model.to_units(_padded(extent)), model.log)
        for field, a, extent in zip("xy", both, extents, strict=True)
    }
    encoding["color"] = colours({name: theme.cluster_colour(j) for j, name in enumerate(names)})
    x, y = model.to_units(points[:, both].T)
    layers = [layer(_DOTS, encoding, x=x, y=y, series=names[mixture.labels(points)])]
    for name, (x, y) in zip(names, model.to_units(rings), strict=True):
        in_order = encoding | {"order": {"field": "angle"}}
        layers.append(layer({"type": "line"}, in_order, x=x, y=y, angle=angle, series=name))
    columns = " against ".join(model.columns[a] for a in reversed(both))
    return view(
        f"Scatter plot of {columns}, with an ellipse around 95% of each cluster.", layers, width
    )


def shares_by_group(subject: Subject, width: int = WIDE) -> Spec:
    """Of two classes only the upper one is shown, since the other is the rest."""
    groups, population = subject.fields["groups"], subject.model.population
    shown = [1] if len(population.classes) == 2 else range(len(population.classes))
    legend = {population.name(j, True): theme.cluster_colour(j) for j in shown}
    labels = [printable(group["group"]) for group in groups]
    angle = -45 * (len(labels) * max(map(len, labels)) * 7 > width)
    across: Spec = {"field": "x", "type": "nominal", "title": printable(subject.fields["by"])}
    across |= {"scale": {"domain": labels}, "axis": {"labelAngle": angle, "labelOverlap": True}}
    what = f"Share of {population.name(1)}" if len(legend) == 1 else "Share of the group"
    encoding = {"x": across, "y": axis("y", what, (0, 1), format=".0%", grid=True)}
    encoding["color"] = colours(legend) | ({"legend": None} if len(legend) == 1 else {})
    if len(legend) > 1:
        encoding["xOffset"] = {"field": "series", "scale": {"domain": list(map(printable, legend))}}
    layers = []
    for j, name in zip(shown, legend, strict=True):
        low, weight, high = (
            [g["classes"][j][end] for g in groups] for end in ("low", "weight", "high")
        )
        if None not in low:
            spans = encoding | {"y2": {"field": "high"}}
            layers.append(layer({"type": "rule"}, spans, x=labels, y=low, high=high, series=name))
        dots = {"type": "circle", "size": 60, "opacity": 1}
        layers.append(layer(dots, encoding, x=labels, y=weight, series=name))
    intervals = ", with 95% intervals" * bool(subject.fields["intervals"])
    return view(f"{what}, by {subject.fields['by']}{intervals}.", layers, width)


def quantile_plot(subject: Subject) -> Spec:
    model, comparison = subject.model, subject.analysis.comparison
    assert comparison
    expected, observed = comparison.quantiles()
    span = model.to_units(_padded(np.r_[expected, observed]))
    encoding = {
        "x": axis("x", "Where the curves would put it", span, model.log),
        "y": axis("y", f"Each value of {model.columns[0]}", span, model.log),
    }
    dots = _DOTS | {"color": theme.cluster_colour(0)}
    layers = [
        layer({"type": "line", "color": theme.GREY, "strokeWidth": 1}, encoding, x=span, y=span),
        layer(dots, encoding, x=model.to_units(expected), y=model.to_units(observed)),
    ]
    return view("Quantile plot: where the curves fit, the dots follow the line.", layers, NARROW)


def observed_and_expected(subject: Subject) -> Spec:
    cells = subject.fields["cells"]
    observed, expected = (
        np.array([cell[n] for cell in cells], float) for n in ("observed", "expected")
    )
    number = np.arange(1.0, len(cells) + 1)
    legend = {"Observed": theme.BARS, "Expected": theme.NAVY}
    encoding = {
        "x": axis(
            "x", "Cell, from low values to high", (0.4, len(cells) + 0.6), tickMinStep=1, format="d"
        ),
        "y": axis("y", "Values in the cell (root scale)", (0, 1.05 * max(*observed, *expected))),
        "color": colours(legend, orient="top"),
    }
    encoding["y"]["scale"]["type"] = "sqrt"  # chance then moves every bar alike
    bars = encoding | {"x2": {"field": "to"}, "y2": {"datum": 0}}
    layers = [
        layer(
            {"type": "rect"}, bars, x=number - 0.45, to=number + 0.45, y=observed, series="Observed"
        ),
        layer(_DOTS | {"opacity": 1}, encoding, x=number, y=expected, series="Expected"),
    ]
    return view(
        "Observed and expected counts: where the curves fit, the dots top the bars.", layers, NARROW
    )


def _padded(values: Floats) -> Floats:
    return np.array([values.min(), values.max()]) + np.ptp(values) * np.array([-0.03, 0.03])
