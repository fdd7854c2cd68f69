"""A record of a workbook's formulas, kept in its document properties.

It lets a later check name any formula that has been changed, even one that does no mathematics.
"""

import base64
import json
import re
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from xlgmm.sheet.address import Area
from xlgmm.sheet.model import Constants, Formulas, Sheet, Workbook
from xlgmm.sheet.references import relative_form, shift

_PROPERTY = "xlgmm record "
_PROPERTY_LENGTH = 250
_MAX_UNPACKED = 64_000_000
_ON_A_SHEET = re.compile(r"('[^']+'|\w+)![$A-Z0-9:]+")
_SPELLING = re.compile(
    r"""("[^"]*") | (?<![\w$.])(\d+\.?\d*(?:E[-+]?\d+)?)(?![\w:]) | (?<=TRUE)\(\) | (?<=FALSE)\(\)
    | _XLFN\. | [\s']""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Departure:
    """`found` and `written` are for the first cell; `found` is None where no formula is left."""

    sheet: str
    area: Area
    found: str | None
    written: str
    array: tuple[int, int] | None


def as_properties(book: Workbook) -> dict[str, str]:
    record = {
        "names": book.names,
        "sheets": {sheet.name: [_landmarks(sheet), _formulas(sheet)] for sheet in book.sheets},
    }
    packed = base64.b64encode(zlib.compress(json.dumps(record).encode(), 9)).decode()
    starts = range(0, len(packed), _PROPERTY_LENGTH)
    return {
        f"{_PROPERTY}{number:04}": packed[start : start + _PROPERTY_LENGTH]
        for number, start in enumerate(starts)
    }


def departures(book: Workbook) -> list[Departure]:
    """Nothing if there is no record, or if rows, columns or sheets have moved since."""
    return _compared(book)[0]


def is_as_written(book: Workbook, movable: Collection[str] = ()) -> bool:
    """Whether the workbook has every formula of its record, unchanged, and no others.

    The `movable` sheets are not compared, and nor is the place that a reference has on them.
    """
    changed, recorded_cells = _compared(book, movable)
    blocks = (b for sheet in book.sheets if sheet.name not in movable for b in sheet.blocks)
    present = sum(block.area.size for block in blocks if isinstance(block, Formulas))
    shadowed = any(sheet.names for sheet in book.sheets)
    return not changed and not shadowed and 0 < recorded_cells == present


def restored(book: Workbook) -> Workbook:
    """The workbook's constants under the formulas of its record, which it must have."""
    sheets = []
    for name, (_, formulas) in _unpack(book.properties)["sheets"].items():
        (sheet,) = (sheet for sheet in book.sheets if sheet.name == name)
        typed = [block for block in sheet.blocks if isinstance(block, Constants)]
        sheets.append(Sheet(name, [*typed, *_written(formulas)]))
    return Workbook(sheets, book.names, book.properties)


def _written(recorded: list[Any]) -> Iterator[Formulas]:
    for text, array, areas in recorded:
        for area in map(Area._make, areas):
            moved = shift(text, area.top - areas[0][0], area.left - areas[0][1])
            yield Formulas(area, moved, array and tuple(array))


def _compared(book: Workbook, movable: Collection[str] = ()) -> tuple[list[Departure], int]:
    """The departures, and how many formula cells the record has: 0 if it does not apply."""
    sheets = {sheet.name: sheet for sheet in book.sheets}
    loose = {_plain(name) for name in movable}

    def plain(formula: str) -> str:
        if not loose:
            return _plain(formula)
        return _plain(_ON_A_SHEET.sub(lambda m: m[1] if _plain(m[1]) in loose else m[0], formula))

    try:
        record = _unpack(book.properties)
        fixed = {name: own for name, own in record["sheets"].items() if name not in movable}
        unmoved = all(
            plain(book.names.get(name, "")) == plain(text) for name, text in record["names"].items()
        ) and all(
            _text_at(sheets[name], row, column) == text
            for name, (landmarks, _) in fixed.items()
            for row, column, text in landmarks
        )
        if not unmoved:
            return [], 0
        changed, cells = [], 0
        for name, (_, formulas) in fixed.items():
            changed += _compare(sheets[name], formulas, plain)
            cells += sum(Area(*area).size for _, _, areas in formulas for area in areas)
    except (ValueError, KeyError, TypeError, AttributeError, zlib.error):
        return [], 0
    return changed, cells


def _unpack(properties: dict[str, str]) -> Any:
    parts = (text for name, text in sorted(properties.items()) if name.startswith(_PROPERTY))
    packed = base64.b64decode("".join(parts))
    return json.loads(zlib.decompressobj().decompress(packed, _MAX_UNPACKED))


def _formulas(sheet: Sheet) -> list[Any]:
    """Each distinct formula once: its text, its array shape, and every area that it fills."""
    distinct: dict[Any, list[Any]] = {}
    for block in sheet.blocks:
        if isinstance(block, Formulas):
            key = relative_form(block.text, *block.area[:2]), block.array
            distinct.setdefault(key, [block.text, block.array, []])[2].append(block.area)
    return list(distinct.values())


def _landmarks(sheet: Sheet) -> list[tuple[int, int, str]]:
    """The lowest and the rightmost label, which move when rows or columns are inserted."""
    labels = [
        (block.area.top, block.area.left, block.values[0, 0])
        for block in sheet.blocks
        if isinstance(block, Constants) and block.area.size == 1 and block.style.bold
        if isinstance(block.values[0, 0], str) and block.values[0, 0]
    ]
    return [max(labels), max(labels, key=lambda label: label[1])] if labels else []


def _text_at(sheet: Sheet, row: int, column: int) -> Any:
    for block in sheet.blocks:
        top, left, bottom, right = block.area
        if isinstance(block, Constants) and top <= row <= bottom and left <= column <= right:
            return block.values[row - top, column - left]
    return None


def _plain(formula: str) -> str:
    """Without the differences of spelling that saving in another program brings."""
    return _SPELLING.sub(
        lambda match: match[1] or (f"{float(match[2]):.14g}" if match[2] else ""), formula.upper()
    )


def _text_for(block: Formulas, row: int, column: int) -> str:
    """The formula that governs a cell of the block."""
    height, width = block.array or (1, 1)
    rows, columns = row - block.area.top, column - block.area.left
    return shift(block.text, rows - rows % height, columns - columns % width)


def _compare(sheet: Sheet, recorded: list[Any], plain: Callable[[str], str]) -> list[Departure]:
    present = [block for block in sheet.blocks if isinstance(block, Formulas)]
    tops, lefts, bottoms, rights = np.array([block.area for block in present]).reshape(-1, 4).T
    unchanged = {(block.area, block.text, block.array) for block in present}
    found = []
    for written in _written(recorded):
        area = written.area
        if (area, written.text, written.array) in unchanged:
            continue
        meets = (tops <= area.bottom) & (bottoms >= area.top)
        meets &= (lefts <= area.right) & (rights >= area.left)
        blocks = [present[index] for index in np.flatnonzero(meets)]
        parts = [part for block in blocks if (part := area.overlap(block.area))]
        for block, part in zip(blocks, parts, strict=True):
            now, then = _text_for(block, *part[:2]), _text_for(written, *part[:2])
            if block.array != written.array or (now != then and plain(now) != plain(then)):
                found.append(Departure(sheet.name, part, now, then, written.array))
        for gap in _uncovered(area, parts):
            then = _text_for(written, *gap[:2])
            found.append(Departure(sheet.name, gap, None, then, written.array))
    return found


def _uncovered(area: Area, parts: list[Area]) -> list[Area]:
    """What the parts leave of the area, as runs of cells down each column."""
    if sum(part.size for part in parts) == area.size or area.size > _MAX_UNPACKED:
        return []
    missing = np.ones(area.shape, dtype=np.int8)
    for part in parts:
        top, left = part.top - area.top, part.left - area.left
        missing[top : top + part.shape[0], left : left + part.shape[1]] = 0
    ends = np.argwhere(np.diff(missing.T, prepend=0, append=0)).tolist()
    return [
        Area(area.top + first, area.left + column, area.top + after - 1, area.left + column)
        for (column, first), (_, after) in zip(ends[::2], ends[1::2], strict=True)
    ]
