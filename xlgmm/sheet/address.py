"""Rectangles of cells, and their A1 spelling. Rows and columns count from 0."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384

_AREA = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)(?::\$?([A-Z]{1,3})\$?(\d+))?", re.IGNORECASE)
_PLAIN_SHEET_NAME = re.compile(r"(?![RC]$|RC$|TRUE$|FALSE$)[A-Z]+", re.IGNORECASE)


@cache
def column_letters(column: int) -> str:
    rest, letter = divmod(column, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + letter)


@cache
def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def quote_sheet(name: str) -> str:
    return name if _PLAIN_SHEET_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"


class Area(NamedTuple):
    """A rectangle that includes all four of its edges."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def at(cls, row: int, column: int, rows: int = 1, columns: int = 1) -> "Area":
        return cls(row, column, row + rows - 1, column + columns - 1)

    @classmethod
    def parse(cls, text: str) -> "Area":
        match = _AREA.fullmatch(text.strip())
        if not match:
            raise ValueError(f"{text!r} is not a cell or a range such as B2:B40")
        rows = sorted(int(row) - 1 for row in (match[2], match[4] or match[2]))
        columns = sorted(column_number(name) for name in (match[1], match[3] or match[1]))
        return cls(rows[0], columns[0], rows[1], columns[1])

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top + 1, self.right - self.left + 1

    @property
    def size(self) -> int:
        top, left, bottom, right = self
        return (bottom - top + 1) * (right - left + 1)

    def overlap(self, other: "Area") -> "Area | None":
        shared = Area(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))
        return shared if min(shared.shape) > 0 else None

    def cells(self) -> Iterator[tuple[int, int]]:
        for row in range(self.top, self.bottom + 1):
            for column in range(self.left, self.right + 1):
                yield row, column

    def a1(self, fix_row: bool = False, fix_column: bool = False) -> str:
        def corner(row: int, column: int) -> str:
            return f"{'$' * fix_column}{column_letters(column)}{'$' * fix_row}{row + 1}"

        first = corner(self.top, self.left)
        return first if self.size == 1 else f"{first}:{corner(self.bottom, self.right)}"
