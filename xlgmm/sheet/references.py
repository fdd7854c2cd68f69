"""The cell references in a formula's text, and how they move when it is filled."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, count, repeat
from typing import NamedTuple

from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS, column_letters, column_number

_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}", r"\$?[0-9]{1,7}"
_TOKEN = re.compile(
    rf"""
    "[^"]*" | '[^']*'                                     # text, or a quoted sheet name
    | \[ (?: '. | [^][']++ | \[ (?:'.|[^]['])*+ \] )*+ \]  # table columns, or another book
    | (?<![\w.$\\?])
      ( {_COLUMN}{_ROW} (?::{_COLUMN}{_ROW})? | {_COLUMN}:{_COLUMN} | {_ROW}:{_ROW} )
      (?![\w.(!\[\\?])
    """,
    re.VERBOSE,
)
_COORDINATE = re.compile(r"(\$?)([A-Za-z]+|[0-9]+)|:")


class _Coordinate(NamedTuple):
    """A row or column with no dollar sign, and the reference of which it is a part."""

    is_row: bool
    number: int
    reference: int


class _Template(NamedTuple):
    """A formula as format strings, with a field for each coordinate that moves.

    `pieces` are other text and references by turns.
    """

    whole: str
    pieces: tuple[str, ...]
    moving: tuple[_Coordinate, ...]


def shift(text: str, rows: int, columns: int) -> str:
    """The formula as a fill would move it. A reference that leaves the sheet becomes #REF!."""
    template = _template(text)
    fields: list[int | str] = []
    lost = []
    for is_row, number, reference in template.moving:
        if is_row and 0 <= number + rows < MAX_ROWS:
            fields.append(number + rows + 1)
        elif not is_row and 0 <= number + columns < MAX_COLUMNS:
            fields.append(column_letters(number + columns))
        else:
            fields.append("")
            lost.append(reference)
    if not lost:
        return template.whole.format(*fields)
    pieces = ("#REF!" if i in lost else piece for i, piece in enumerate(template.pieces))
    return "".join(pieces).format(*fields)


def filled_down(text: str) -> Iterator[str]:
    """The formula, and then its copy in each row below. Quicker than shifting for each."""
    template = _template(text)
    rows = sorted({number for is_row, number, _ in template.moving if is_row})
    if not rows:
        return repeat(shift(text, 0, 0))
    fields = [
        f"{{{rows.index(number)}}}" if is_row else column_letters(number)
        for is_row, number, _ in template.moving
    ]
    # The braces of an array constant must come through two formattings.
    whole = "".join(p if n % 2 else _escape(p) for n, p in enumerate(template.pieces))
    on_sheet = map(whole.format(*fields).format, *(range(row + 1, MAX_ROWS + 1) for row in rows))
    return chain(on_sheet, (shift(text, down, 0) for down in count(MAX_ROWS - rows[-1])))


def relative_form(text: str, row: int, column: int) -> str:
    """A key that two cells share exactly when one's formula is the other's, filled."""
    template = _template(text)
    return template.whole.format(
        *[
            f"R[{number - row}]" if is_row else f"C[{number - column}]"
            for is_row, number, _ in template.moving
        ]
    )


@lru_cache(maxsize=2 * MAX_COLUMNS)
def _template(text: str) -> _Template:
    pieces: list[str] = []
    moving: list[_Coordinate] = []
    end = 0
    for token in _TOKEN.finditer(text):
        if token[1] and (parts := _coordinates(token[1])):
            pieces.append(_escape(text[end : token.start()]))
            piece = ""
            for part in parts:
                if isinstance(part, str):
                    piece += part
                else:
                    piece += f"{{{len(moving)}}}"
                    moving.append(_Coordinate(*part, len(pieces)))
            pieces.append(piece)
            end = token.end()
    pieces.append(_escape(text[end:]))
    return _Template("".join(pieces), tuple(pieces), tuple(moving))


@lru_cache(maxsize=4096)
def _coordinates(reference: str) -> list[str | tuple[bool, int]]:
    """Fixed text and moving (is_row, number) pairs; none for a name such as ZZZ1."""
    parts: list[str | tuple[bool, int]] = []
    for dollar, name in _COORDINATE.findall(reference):
        if not name:
            parts.append(":")
            continue
        is_row = name.isdigit()
        number = int(name) - 1 if is_row else column_number(name)
        if not 0 <= number < (MAX_ROWS if is_row else MAX_COLUMNS):
            return []
        parts.append(dollar + name.upper() if dollar else (is_row, number))
    return parts


def _escape(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
