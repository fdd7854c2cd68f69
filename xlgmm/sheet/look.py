"""How a sheet looks: styles, charts and page set-up. None of it affects a value."""

from dataclasses import dataclass, field
from typing import Literal

from xlgmm.sheet.address import Area

ROW_PIXELS = 21


@dataclass(frozen=True)
class Style:
    number_format: str = ""
    bold: bool = False
    size: int = 0
    colour: str = ""
    fill: str = ""
    align: str = ""
    vertical: str = ""
    wrap: bool = False
    indent: int = 0
    rule: str = ""
    """The colour of a thin line under the cell."""


PLAIN = Style()

Source = tuple[str, Area]
"""A sheet's name and an area on it."""


@dataclass(frozen=True)
class Series:
    """Columns and lines share a category axis. Scatter series mix with neither."""

    kind: Literal["column", "line", "scatter"]
    name: Source | str
    x: Source
    y: Source
    colour: str
    line: Literal["solid", "none"] = "solid"
    width: float = 2.0
    marker: str = "none"
    marker_size: int = 5
    in_legend: bool = True
    errors: tuple[Source, Source] | None = None
    """How far each error bar reaches down, and up."""


@dataclass(frozen=True)
class Axis:
    title: str | Source
    number_format: str = "General"
    label_every: int | None = None
    logarithmic: bool = False
    bounds: tuple[float | None, float | None] = (None, None)


@dataclass(frozen=True)
class Chart:
    """Its size is in pixels, and `description` is its alt text."""

    row: int
    column: int
    title: str
    description: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    width: int = 720
    height: int = 360
    columns: Literal["touching", "stacked", "apart"] = "touching"
    """How its column series stand."""


@dataclass(frozen=True)
class Highlight:
    """A style that applies where a formula, written for the area's first cell, is true."""

    area: Area
    condition: str
    style: Style


@dataclass(frozen=True)
class Allowed:
    """What may be typed in a cell: a choice, listed here, in an area or under a defined name, or
    a number in bounds."""

    area: Area
    choices: list[str] | Area | str | None = None
    bounds: tuple[float, float] | None = None


@dataclass
class Look:
    widths: dict[int, float] = field(default_factory=dict)
    heights: dict[int, float] = field(default_factory=dict)
    merges: list[Area] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    highlights: list[Highlight] = field(default_factory=list)
    allowed: list[Allowed] = field(default_factory=list)
    links: dict[tuple[int, int], Source] = field(default_factory=dict)
    """Text cells that jump to another place in the workbook."""
    frozen: tuple[int, int] = (0, 0)
    tab_colour: str = ""
    landscape: bool = False
    print_area: Area | None = None
    footer_note: str = ""
    pages_wide: int = 1
    pages_tall: int = 0
