"""Which character parts the cells of a text file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile

from xlgmm.advice import Choice, ShownRow, advise, choice
from xlgmm.errors import XlgmmError
from xlgmm.tables.cells import CODE, MISSING, NUMBER, WORD, decimal_marks, kind_of, quoted
from xlgmm.tables.table import Grid

_ONE_COLUMN = ""
_LETTERS_SEEN = 2000  # of each line
_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "none": ""}


def named_delimiter(name: str) -> str:
    delimiter = _NAMES.get(name.lower(), name)
    if len(delimiter) > 1 or delimiter in ('"', "\r", "\n"):
        raise XlgmmError("--delimiter takes one character, tab, comma, semicolon, space or none.")
    return delimiter


def other_delimiters(tried: str | None) -> list[Choice]:
    return [
        choice(f"{name.title()}s" if mark else "Nothing: it is one column", delimiter=name)
        for name, mark in _NAMES.items()
        if name.isalpha() and mark != tried
    ]


def split(lines: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.strip(" \t\r\n").replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=delimiter or "\x1f", skipinitialspace=True, strict=strict)


def detect_delimiter(head: list[str], name: str, decimal: str | None) -> str:
    """The first delimiter that splits most lines and leaves a column of numbers."""
    head = [line[:_LETTERS_SEEN] for line in head]
    head = [line.replace('"', "'") if line.count('"') % 2 else line for line in head]  # unpaired
    lines = [line for line in head if line.strip()]
    # Titles and notes say nothing of the delimiter, and can outnumber the rows of a short table.
    body = [line for line in lines if re.search(r"\d", line)] or lines
    body = body[len(body) // 3 :][-40:]
    fallback = _ONE_COLUMN
    for delimiter in "\t;|, ":
        rows = [next(split([line], delimiter)) for line in body]
        parted = sum(len(row) > 1 for row in rows)
        if not parted or 2 * parted < len(rows):
            continue
        if delimiter == " " and (fallback or not _is_aligned(lines, rows)):
            break
        if delimiter in ", " and _is_one_column(head, body, delimiter, name, decimal):
            break
        cells = (cell for row in rows for cell in enumerate(row))
        numbers = Counter(column for column, cell in cells if kind_of(cell) in (NUMBER, MISSING))
        if 2 * max(numbers.values(), default=0) > len(rows):
            return delimiter
        fallback = fallback or delimiter.strip(" ")
    return fallback or next((d for d in "\t;" if lines and d in lines[0]), _ONE_COLUMN)


def _is_aligned(lines: list[str], rows: list[list[str]]) -> bool:
    """Whether spaces part columns, and not a value from its unit or the words of a sentence."""
    kinds = (list(map(kind_of, row)) for row in rows)
    is_quantity = all(row in ([NUMBER, WORD], [NUMBER, CODE]) for row in kinds)
    has_plain_header = re.fullmatch(r'\s*[\w."]+\s+[\w."]+\s*', lines[0])
    return len(set(map(len, rows))) <= 2 and (not is_quantity or bool(has_plain_header))


def _is_one_column(
    head: list[str], body: list[str], delimiter: str, name: str, decimal: str | None
) -> bool:
    """Whether the commas or spaces lie inside numbers, as in 2,5 and 1 200."""

    def is_number(line: str) -> bool:
        return not set(decimal_marks(line)).isdisjoint(decimal or ".,")

    lines = [line for line in head if line.strip()]
    titles = list(takewhile(lambda line: kind_of(line) >= CODE, lines))
    header = titles[-1] if titles and not titles[-1].lstrip("-")[0].isdigit() else ""
    numbers = [line.strip() for line in lines if is_number(line)]
    is_whole_header = bool(header) and len(next(split([header], delimiter))) < 2
    if 2 * sum(map(is_number, body)) <= len(body):
        return False
    if is_whole_header or decimal == delimiter:
        return True
    rest = lines[len(titles) if header else 0 :]
    if any(delimiter in line.strip() and kind_of(line) >= CODE for line in rest):
        return False
    all_parted = all(delimiter in line for line in numbers)
    if delimiter == "," and header and ", " not in header:
        if all_parted:
            return False
    elif not all_parted or any(re.search(rf"[^-+.,\d eE]|{delimiter}0\d", n) for n in numbers):
        return True
    example = next((line for line in numbers if delimiter in line), numbers[0])
    word = "comma" if delimiter == "," else "space"
    advice = advise(
        f"pass --delimiter none for one, or {word} for two",
        "say which",
        choice("One number", delimiter="none"),
        choice("Two numbers", delimiter=word),
        rows=lambda: _around(head, example),
    )
    raise XlgmmError(f"In {name}, {quoted(example)} could be one number or two; {advice}.")


def _around(head: list[str], example: str) -> list[ShownRow]:
    """The example between its neighbours, numbered as in the file, where blank lines count."""
    lines = [line.strip() for line in head]
    grid = Grid("", len(lines), 1, lambda _, start, stop: [*lines[start:stop]])
    return grid.excerpt([lines.index(example)])
