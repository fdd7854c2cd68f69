"""A workbook as plain data: sheets of blocks, each constants or one filled formula."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from numpy.typing import NDArray

from xlgmm.sheet.address import Area
from xlgmm.sheet.look import PLAIN, Look, Style

MAX_TEXT = 32_767  # characters in a cell
DAY_ZERO = datetime(1899, 12, 30)  # a date is the number of days since


@dataclass(frozen=True)
class CellError:
    """An Excel error value, such as #DIV/0!."""

    code: str

    def __str__(self) -> str:
        return self.code


Value = float | str | bool | CellError | None
Grid = NDArray[Any]
"""Two-dimensional: float64 with NaN for an empty cell, or objects that are each a Value."""


@dataclass(eq=False)
class Constants:
    area: Area
    values: Grid
    style: Style = PLAIN


@dataclass(eq=False)
class Formulas:
    """One formula filled over a rectangle.

    `text` is the top-left cell's formula as a file stores it, without the equals sign.
    `array` is None for ordinary formulas. For array formulas it is the shape of each one; they
    tile the area, and relative references move with each tile's top-left cell.
    `stored` holds the results that a file kept, with None where it kept none.
    `digits` shortens the results that are written, for long columns that little depends on.
    """

    area: Area
    text: str
    array: tuple[int, int] | None = None
    style: Style = PLAIN
    stored: Grid | None = None
    digits: int | None = None


Block = Constants | Formulas


@dataclass(frozen=True)
class SheetTable:
    """An Excel table, for structured references. `body` leaves out header and totals rows."""

    name: str
    body: Area
    columns: tuple[str, ...]
    header_rows: int = 1
    totals_rows: int = 0


@dataclass(eq=False)
class Sheet:
    name: str
    blocks: list[Block] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    tables: list[SheetTable] = field(default_factory=list)
    look: Look = field(default_factory=Look)


@dataclass(eq=False)
class Workbook:
    """`names` maps defined names to formula text; `properties` are custom document properties.

    It `iterates` if it asks for circular references to be calculated over and over.
    """

    sheets: list[Sheet] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    properties: dict[str, str] = field(default_factory=dict)
    iterates: bool = False
