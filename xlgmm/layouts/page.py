"""Lays blocks on a sheet, so that formulas name blocks and never count addresses."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlgmm.layouts import theme
from xlgmm.sheet.address import Area, column_letters, quote_sheet
from xlgmm.sheet.look import ROW_PIXELS, Allowed, Highlight, Source, Style
from xlgmm.sheet.model import Constants, Formulas, Sheet

COLUMN_WIDTH = 13
# With its threads on, LibreOffice works on neighbouring filled columns together, and goes wrong
# where one feeds the other through a third cell. It leaves array formulas out of that.
UNTHREADED = (1, 1)
_LINE_POINTS = 15


class Formula(str):
    """Marks text as a formula where either could stand, so that plain text never becomes one."""

    __slots__ = ()


@dataclass(frozen=True)
class Region:
    """A rectangle on a page. In an f-string it is its absolute reference."""

    page: "Page"
    area: Area

    def __str__(self) -> str:
        return self.page.prefix + self.area.a1(True, True)

    def __len__(self) -> int:
        return self.area.shape[0]

    def __iter__(self) -> Iterator["Region"]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, key: int | slice | tuple[int | slice, int | slice]) -> "Region":
        def span(part: int | slice, first: int, last: int) -> range:
            picked = range(first, last + 1)[part]
            return range(picked, picked + 1) if isinstance(picked, int) else picked

        down, across = key if isinstance(key, tuple) else (key, slice(None))
        rows = span(down, self.area.top, self.area.bottom)
        columns = span(across, self.area.left, self.area.right)
        return Region(self.page, Area(rows[0], columns[0], rows[-1], columns[-1]))

    @property
    def width(self) -> int:
        return self.area.shape[1]

    @property
    def columns(self) -> list["Region"]:
        return [self[:, column] for column in range(self.width)]

    @property
    def down(self) -> str:
        """The first row, moving with a formula that is filled down."""
        return self.page.prefix + self[0].area.a1(fix_column=True)

    @property
    def across(self) -> str:
        """The first column, moving with a formula that is filled across."""
        return self.page.prefix + self[:, 0].area.a1(fix_row=True)

    @property
    def each(self) -> str:
        """The first cell, moving both ways."""
        return self[0, 0].moving

    @property
    def moving(self) -> str:
        """The whole rectangle, moving both ways."""
        return self.page.prefix + self.area.a1()

    @property
    def whole_column(self) -> str:
        """The one reference that inserting, deleting or moving some cells leaves as it is."""
        letters = column_letters(self.area.left)
        return f"{self.page.prefix}${letters}:${letters}"

    def first_rows(self, count: str) -> str:
        """As many rows as a formula says, so that the rest cost nothing."""
        return f"{self[0, 0]}:INDEX({self},{count},{self.width})"

    def beside(self, reader: "Region") -> str:
        """For a formula filled down `reader`: the cell at the same place in this column.

        It goes by position, and so does not follow a cell that the user moves.
        """
        return f"INDEX({self.whole_column},{own_row(self.area.top - reader.area.top)})"

    @property
    def source(self) -> Source:
        return self.page.sheet.name, self.area

    def moved(self, rows: int = 0, columns: int = 0) -> "Region":
        area = Area.at(self.area.top + rows, self.area.left + columns, *self.area.shape)
        return Region(self.page, area)

    def to(self, last: "Region") -> "Region":
        return Region(self.page, Area(*self.area[:2], *last.area[2:]))

    def put(self, values: Any, style: Style = theme.CELL) -> "Region":
        """Constants: one for all the cells, or one for each."""
        floats = isinstance(values, np.ndarray) and values.dtype.kind == "f"
        grid = np.array(values, dtype=float if floats else object)
        shape = self.area.shape
        grid = np.full(shape, grid) if grid.ndim == 0 else grid.reshape(shape)
        self.page.sheet.blocks.append(Constants(self.area, grid, style))
        return self

    def fill(
        self,
        formula: str,
        style: Style = theme.CELL,
        *,
        when: str | None = None,
        array: tuple[int, int] | None = None,
        digits: int | None = None,
    ) -> "Region":
        """One formula over the cells. They show nothing unless `when`, or the page's guard, holds.

        An empty `when` means always.
        """
        guard = self.page.guard if when is None else when
        text = f'IF({guard},{formula},"")' if guard else formula
        block = Formulas(self.area, self.page.local(text), array, style, digits=digits)
        self.page.sheet.blocks.append(block)
        return self

    def show(self, content: Any, style: Style = theme.CELL) -> "Region":
        """A Formula that holds always, or else constants."""
        if isinstance(content, Formula):
            return self.fill(content, style, when="")
        return self.put(content, style)

    def highlight(self, condition: str, style: Style) -> "Region":
        self.page.sheet.look.highlights.append(
            Highlight(self.area, self.page.local(condition), style)
        )
        return self

    def allow(
        self,
        choices: list[str] | Area | str | None = None,
        bounds: tuple[float, float] | None = None,
    ) -> "Region":
        self.page.sheet.look.allowed.append(Allowed(self.area, choices, bounds))
        return self

    def merged(self) -> "Region":
        """Join the cells, and return the one that holds the content."""
        if self.area.size > 1:
            self.page.sheet.look.merges.append(self.area)
        return self[0, 0]


class Page:
    """A sheet that is filled from the top. `row` is the next free row."""

    def __init__(self, name: str, tab_colour: str = "", widths: Sequence[float] = ()) -> None:
        self.sheet = Sheet(name)
        self.look = self.sheet.look
        self.look.tab_colour = tab_colour
        self.look.widths.update(enumerate(widths))
        self.prefix = quote_sheet(name) + "!"
        self.span = len(widths)
        self.guard = ""
        self.row = 0

    def local(self, formula: str) -> str:
        return re.sub(rf"(?<![\w']){re.escape(self.prefix)}", "", formula)

    def at(self, row: int, column: int, rows: int = 1, columns: int = 1) -> Region:
        return Region(self, Area.at(row, column, rows, columns))

    def pixels(self, columns: int = 0) -> int:
        """The width of the first so many columns, by default those that text spans."""
        return sum(int(self.look.widths[column] * 7 + 5) for column in range(columns or self.span))

    def title(self, text: str) -> None:
        self.look.heights[self.row] = 32
        self.at(self.row, 0).show(text, theme.TITLE)
        self.row += 1

    def heading(self, text: str) -> None:
        self.look.heights[self.row] = 30
        self.at(self.row, 0).show(text, theme.HEADING)
        self.row += 1

    def paragraph(self, text: str, style: Style = theme.NOTE, length: int = 0) -> Region:
        """Wrapped text across the page. For a Formula, `length` is its longest likely result."""
        size = style.size or 11
        per_line = self.pixels() / (size * (0.6 if style.bold else 0.56))
        parts = [length] if length else [len(line) for line in text.split("\n")]
        lines = sum(max(1, math.ceil(part / per_line)) for part in parts)
        self.look.heights[self.row] = min(409, lines * _LINE_POINTS * size / 11 + 5)
        self.row += 1
        return self.at(self.row - 1, 0, 1, self.span).merged().show(text, style)

    def banner(
        self, text: Formula, good: str, trouble: Style, length: int, waiting: str = ""
    ) -> None:
        """A live message: green while the name `good` holds, and amber while it says `waiting`."""
        cell = self.paragraph(text, theme.BANNER, length)
        if waiting:
            cell.highlight(f"{cell}={words(waiting)}", theme.CAUTION)
        # A highlight may not refer to another sheet, but it may use a name.
        cell.highlight(good, theme.GOOD).highlight(f"NOT({good})", trouble)

    def table(self, rows: int, left: int = 0, header_lines: int = 1) -> "PageTable":
        table = PageTable(self, self.row, left, rows)
        self.look.heights[self.row] = header_lines * _LINE_POINTS + 6
        self.row += rows + 1
        return table

    def line(self, label: str, columns: int = 1, note: str = "") -> Region:
        """A labelled row, for an input or a single working."""
        self.at(self.row, 0).put(label, theme.LABEL)
        if note:
            aside = Style(colour=theme.GREY, size=10, indent=1, vertical="vcenter")
            self.at(self.row, 1 + columns).put(note, aside)
        for column in range(1, 1 + columns):
            self.look.widths.setdefault(column, COLUMN_WIDTH)
        self.row += 1
        return self.at(self.row - 1, 1, 1, columns)

    def leave_room(self, pixels: int) -> None:
        self.row += math.ceil(pixels / ROW_PIXELS)


@dataclass
class PageTable:
    """Columns under a header row, added from left to right."""

    page: Page
    header_row: int
    left: int
    rows: int

    def __post_init__(self) -> None:
        self.next_column = self.left
        self._bands = 0

    def add(self, *headers: str, width: float = COLUMN_WIDTH, align: str = "right") -> Region:
        """Head as many columns as there are headers, and return the cells below them."""
        first = self.next_column
        for column, header in enumerate(headers, first):
            style = replace(theme.HEADER, align=align, indent=int(align == "left" and column > 0))
            self.page.at(self.header_row, column).show(header, style)
            self.page.look.widths.setdefault(column, width)
        self.next_column += len(headers)
        return self.page.at(self.header_row + 1, first, self.rows, len(headers))

    def numbered(self, header: str, first: int = 1) -> Region:
        cells = self.add(header, align="left")
        return cells.put(np.arange(first, first + self.rows, dtype=float), theme.LABEL)

    def band(self, label: str, cells: Region) -> None:
        """A caption over some columns, in the row above the header."""
        caption = self.page.at(self.header_row - 1, cells.area.left, 1, cells.width)
        self._bands += 1
        fill = theme.BAND.fill if self._bands % 2 else theme.SECOND_BAND
        caption.merged().put(label, replace(theme.BAND, fill=fill))

    @property
    def body(self) -> Region:
        return self.page.at(self.header_row + 1, self.left, self.rows, self.next_column - self.left)


def own_row(offset: int) -> str:
    return f"ROW(){offset:+}" if offset else "ROW()"


def ones(count: int, separator: str) -> str:
    """An array constant for MMULT to add up with: a row for ",", and a column for ";"."""
    return "{" + separator.join("1" * count) + "}"


def counting(count: int) -> str:
    """An array constant: a row of the numbers from 1."""
    return "{" + ",".join(map(str, range(1, count + 1))) + "}"


def numeral(value: float) -> str:
    """A number in a formula, with all its digits."""
    return repr(float(value)).upper().removesuffix(".0")


def number_or_formula(text: str) -> float | Formula:
    return float(text) if text.isdecimal() else Formula(text)


def are_numbers(cells: str | Region) -> str:
    """ISNUMBER for each cell, which IronCalc cannot do: every number sorts before any text."""
    return f'({cells}<"")'


def number_at(cells: str | Region, *position: object) -> str:
    """One number out of a range. Without the SUM, Excel would show @INDEX."""
    return f"SUM(INDEX({cells},{','.join(map(str, position))}))"


def words(*parts: str | Region) -> Formula:
    """A sentence as a formula: plain strings are quoted, Regions and Formulas are joined in."""
    pieces = []
    for part in parts:
        if isinstance(part, Region | Formula):
            pieces.append(str(part))
        else:
            # Excel allows 255 characters in a quoted string.
            chunks = (part[start : start + 240] for start in range(0, len(part), 240))
            pieces += ['"' + chunk.replace('"', '""') + '"' for chunk in chunks]
    return Formula("&".join(pieces) or '""')


def either(condition: str | Region, then: str, otherwise: str = "") -> Formula:
    """One of two sentences, each plain text or a Formula."""
    return Formula(f"IF({condition},{words(then)},{words(otherwise)})")
