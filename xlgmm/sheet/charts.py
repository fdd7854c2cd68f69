"""A Chart as an XlsxWriter chart."""

from itertools import groupby
from typing import Any

from xlgmm.sheet.address import quote_sheet
from xlgmm.sheet.look import Axis, Chart, Series, Source

_TEXT = "#404040"


def insert_chart(file: Any, worksheet: Any, chart: Chart) -> None:
    layers = []
    for kind, members in groupby(chart.series, lambda series: series.kind):
        subtype = {"subtype": "straight_with_markers"} if kind == "scatter" else {}
        if kind == "column" and chart.columns == "stacked":
            subtype = {"subtype": "stacked"}
        layers.append(file.add_chart({"type": kind, **subtype}))
        for series in members:
            layers[-1].add_series(_series(series, chart))
    drawn = layers[0]
    for layer in layers[1:]:
        drawn.combine(layer)

    grid = {"visible": True, "line": {"color": "#E5E5E5", "width": 0.75}}
    title_font = {"size": 12, "bold": True, "color": _TEXT}
    drawn.set_title({"name": chart.title, "name_font": title_font})
    upright = {"rotation": 360} if chart.x.label_every else {}  # XlsxWriter's "never rotate"
    drawn.set_x_axis(_axis(chart.x, **upright))
    drawn.set_y_axis(_axis(chart.y) | {"major_gridlines": grid, "line": {"none": True}})
    hidden = [index for index, series in enumerate(chart.series) if not series.in_legend]
    legend = {"position": "bottom", "delete_series": hidden, "font": {"color": _TEXT}}
    drawn.set_legend({"none": True} if len(hidden) == len(chart.series) else legend)
    drawn.set_chartarea({"border": {"none": True}})
    drawn.set_size({"width": chart.width, "height": chart.height})
    worksheet.insert_chart(chart.row, chart.column, drawn, {"description": chart.description})


def _caption(text: Source | str) -> Any:
    return text if isinstance(text, str) else _range(text)[:3]


def _range(source: Source) -> list[str | int]:
    sheet, area = source
    return [sheet, *area]


def _series(series: Series, chart: Chart) -> dict[str, Any]:
    options: dict[str, Any] = {
        "name": _caption(series.name),
        "categories": _range(series.x),
        "values": _range(series.y),
    }
    if series.errors:
        down, up = (f"={quote_sheet(sheet)}!{area.a1(True, True)}" for sheet, area in series.errors)
        bars = {"type": "custom", "minus_values": down, "plus_values": up}
        options["y_error_bars"] = bars | {"line": {"color": _TEXT}}
    paint = {"fill": {"color": series.colour}, "border": {"none": True}}
    if series.kind == "column":
        return (
            options
            | paint
            | ({"gap": 0, "overlap": 100} if chart.columns == "touching" else {"gap": 60})
        )
    stroke = {"color": series.colour, "width": series.width, "dash_type": series.line}
    options["line"] = {"none": True} if series.line == "none" else stroke
    outline = {"border": {"color": series.colour}}
    options["marker"] = {"type": series.marker}
    if series.marker != "none":
        options["marker"] |= paint | outline | {"size": series.marker_size}
    return options


def _axis(axis: Axis, **font: int) -> dict[str, Any]:
    return {
        "name": _caption(axis.title),
        "name_font": {"size": 10, "bold": False, "color": _TEXT},
        "num_font": {"size": 9, "color": _TEXT, **font},
        "num_format": axis.number_format,
        "line": {"color": "#A6A6A6"},
        "label_position": "low",
        "major_tick_mark": "none",
        "interval_unit": axis.label_every,
        "min": axis.bounds[0],
        "max": axis.bounds[1],
        "log_base": 10 if axis.logarithmic else None,
    }
