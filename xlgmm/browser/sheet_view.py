"""Part of a worksheet, as the page draws it."""

from contextlib import suppress
from functools import cached_property

from xlgmm.browser.messages import Json
from xlgmm.browser.remembering import remembered
from xlgmm.sheet.address import Area, column_letters
from xlgmm.sheet.calculator import Values, calculate
from xlgmm.sheet.model import Constants, Formulas, Sheet, Value, Workbook
from xlgmm.sheet.reader import read_workbook
from xlgmm.sheet.references import shift

_ROWS, _COLUMNS = 80, 44
_LEAST = Area.parse("A1:R36")  # so that a small sheet still fills its frame
_PREFIXES = ("_xlfn.", "_xlws.", "_xlpm.")  # which a file has, and Excel does not show


class Viewer:
    def __init__(self, book: Workbook) -> None:
        self.book = book

    @cached_property
    def _calculated(self) -> Values:
        return calculate(self.book, strict=False)

    def window(self, place: str, marked: list[list[str]]) -> Json:
        """The cells around a place such as "Sheet1!B7", or from the top of a sheet that it names.

        A cell's `marks` are the indexes of those lists of places in `marked` that hold it.
        """
        sheets = {sheet.name: sheet for sheet in self.book.sheets}
        name, focus = _located(place, sheets) or (place, Area.at(0, 0))
        sheet = sheets.get(name, self.book.sheets[0])
        bottom = max([focus.top, _LEAST.bottom, *(block.area.bottom for block in sheet.blocks)])
        right = max([focus.left, _LEAST.right, *(block.area.right for block in sheet.blocks)])
        top, left = _start(focus.top, _ROWS, bottom), _start(focus.left, _COLUMNS, right)
        area = Area(top, left, min(bottom, top + _ROWS - 1), min(right, left + _COLUMNS - 1))
        cells = self._cells(sheet, area)
        for index, places in enumerate(marked):
            for found in filter(None, (_located(one, sheets) for one in places)):
                for cell in _overlap(area, found[1]).cells() if found[0] == sheet.name else ():
                    cells[cell]["marks"].append(index)
        rows, columns = range(top, area.bottom + 1), range(left, area.right + 1)
        ways = {
            "Rows above": top > 0 and Area.at(top - 1, focus.left),
            "Rows below": area.bottom < bottom and Area.at(area.bottom + 1, focus.left),
            "Columns to the left": left > 0 and Area.at(focus.top, left - 1),
            "Columns to the right": area.right < right and Area.at(focus.top, area.right + 1),
        }
        return {
            "sheet": sheet.name,
            "sheets": list(sheets),
            "first_row": top + 1,
            "letters": list(map(column_letters, columns)),
            "rows": [[cells[row, column] for column in columns] for row in rows],
            "focus": [focus.top - top, focus.left - left],
            "further": [
                {"label": label, "place": f"{sheet.name}!{cell.a1()}"}
                for label, cell in ways.items()
                if cell
            ],
        }

    def _cells(self, sheet: Sheet, area: Area) -> dict[tuple[int, int], Json]:
        cells: dict[tuple[int, int], Json] = {
            cell: {"text": "", "formula": "", "is_number": False, "marks": []}
            for cell in area.cells()
        }
        for block in sheet.blocks:
            for row, column in _overlap(area, block.area).cells():
                at = row - block.area.top, column - block.area.left
                grid = block.values if isinstance(block, Constants) else block.stored
                value = None if grid is None else grid[at]
                if isinstance(block, Formulas):
                    cells[row, column]["formula"] = _formula(block, *at)
                    if value is None:  # the file was saved without its results
                        value = self._calculated.grid(sheet.name, Area.at(row, column)).item()
                cells[row, column] |= {"text": _text(value), "is_number": isinstance(value, float)}
        return cells


def cells(file: str, place: str, marked: list[list[str]]) -> Json:
    return _viewer(file).window(place, marked)


@remembered(1)
def _viewer(file: str) -> Viewer:
    return Viewer(read_workbook(file))


def _located(place: str, sheets: dict[str, Sheet]) -> tuple[str, Area] | None:
    """A finding can also be about a name, or a whole sheet."""
    name, _, address = place.rpartition("!")
    with suppress(ValueError):
        return (name, Area.parse(address)) if name in sheets else None
    return None


def _start(focus: int, size: int, last: int) -> int:
    """From the first row or column, where the labels are, if the focus is then in sight."""
    return 0 if focus < size - 3 else max(0, min(focus - size // 2, last - size + 1))


def _overlap(one: Area, other: Area) -> Area:
    """It has no cells if they do not meet."""
    return Area(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))


def _formula(block: Formulas, down: int, across: int) -> str:
    rows, columns = block.array or (1, 1)
    text = shift(block.text, down - down % rows, across - across % columns)
    for prefix in _PREFIXES:
        text = text.replace(prefix, "")
    return f"{{={text}}}" if block.array else f"={text}"


def _text(value: Value) -> str:
    if isinstance(value, float):
        return "" if value != value else f"{value:.7g}"
    return "" if value is None else str(value).upper() if isinstance(value, bool) else str(value)
