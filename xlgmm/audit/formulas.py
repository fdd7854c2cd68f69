"""A formula's text as tokens. Its *skeleton* is what is left when its references are taken out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from xlgmm.audit.places import Place
from xlgmm.sheet.address import (
    MAX_COLUMNS,
    MAX_ROWS,
    Area,
    column_letters,
    column_number,
    quote_sheet,
)
from xlgmm.sheet.formula import Call, FormulaError, Node, Operation, Span, parse

_SHEET = r"(?:'(?:[^']|'')+'|[\w.]+)!"
_TOKEN = re.compile(
    rf"""  "(?:[^"]|"")*" | [\w.]+\( | (?:\d+\.?\d*|\.\d+)(?:[Ee][-+]?\d+)?(?![\w!:])
    | (?:TRUE|FALSE|_xlpm\.[\w.]+)\b
    | (?P<slot>(?:{_SHEET})?(?:\#REF!|[\w.$\\]+(?::[\w$]+(?![\w(]))?(?:\[(?:[^][]|\[[^][]*\])*\])?))
    | <> | <= | >= | \S""",
    re.VERBOSE,
)
_CORNER = r"(\$?)([A-Z]{1,3})(\$?)(\d+)"
_RANGE = re.compile(rf"({_SHEET})?{_CORNER}(?::{_CORNER})?", re.IGNORECASE)
_PREFIX = re.compile(r'("[^"]*")|_xl(?:fn|ws|pm|eta)\.')
_SPILL = re.compile(r"ANCHORARRAY\(([^()]*)\)")

Anchors = tuple[bool, bool, bool, bool]
"""Whether the top, left, bottom and right edges have a dollar sign."""


class Token(NamedTuple):
    text: str
    span: Span
    is_slot: bool
    """Whether it is a reference or a name."""


class Range(NamedTuple):
    """`sheet` is None where the formula's own is meant."""

    sheet: str | None
    area: Area
    anchors: Anchors

    def __str__(self) -> str:
        top, left, bottom, right = self.area
        if (
            min(self.area) < 0
            or bottom >= MAX_ROWS
            or right >= MAX_COLUMNS
            or min(self.area.shape) < 1
        ):
            return "#REF!"
        marks = ["$" * anchor for anchor in self.anchors]
        first = f"{marks[1]}{column_letters(left)}{marks[0]}{top + 1}"
        last = f"{marks[3]}{column_letters(right)}{marks[2]}{bottom + 1}"
        return f"{quote_sheet(self.sheet) + '!' if self.sheet else ''}{first}" + f":{last}" * (
            first != last
        )

    @property
    def corner(self) -> Place:
        """Of a range that names its sheet."""
        return Place(str(self.sheet), *self.area[:2])

    def moved(self, rows: int, columns: int) -> "Range":
        return self._replace(
            area=Area.at(self.area.top + rows, self.area.left + columns, *self.area.shape)
        )

    def anchored(self, rows: bool, columns: bool) -> "Range":
        return self._replace(anchors=(rows, columns, rows, columns))


@lru_cache(maxsize=20_000)
def tokens(text: str) -> list[Token]:
    return [Token(match[0], match.span(), bool(match["slot"])) for match in _TOKEN.finditer(text)]


def slots(text: str) -> list[Token]:
    return [token for token in tokens(text) if token.is_slot]


def skeleton(text: str) -> str:
    return "".join("@" if token.is_slot else token.text for token in tokens(text))


def is_recognisable(old: str, new: str) -> bool:
    """Whether most of the old formula is still there, or all of its skeleton."""
    ours, theirs = (Counter(token.text for token in tokens(text)) for text in (old, new))
    return 2 * (ours - theirs).total() <= ours.total() or skeleton(old) == skeleton(new)


@lru_cache(maxsize=20_000)
def as_range(text: str) -> Range | None:
    if not (match := _RANGE.fullmatch(text)):
        return None
    sheet, first = match[1] and match[1][:-1], match.groups()[1:5]
    last = match.groups()[5:] if match[7] else first
    area = Area(
        int(first[3]) - 1, column_number(first[1]), int(last[3]) - 1, column_number(last[1])
    )
    name = sheet[1:-1].replace("''", "'") if sheet and sheet[0] == "'" else sheet
    return Range(name, area, (bool(first[2]), bool(first[0]), bool(last[2]), bool(last[0])))


def replaced(text: str, edits: Iterable[tuple[Span, str]]) -> str:
    """Of edits that overlap, the first and outermost is made."""
    pieces, end = [], 0
    for (first, last), new in sorted(edits, key=lambda edit: (edit[0][0], -edit[0][1])):
        if first >= end:
            pieces += [text[end:first], new]
            end = last
    return "".join(pieces) + text[end:]


def differing_terms(old: str, new: str) -> Iterator[tuple[str, str]]:
    """The smallest whole terms in which two formulas differ."""

    def form(node: Node) -> object:
        if isinstance(node, Call):
            return node.name, len(node.arguments)
        return node.operators if isinstance(node, Operation) else None

    def within(one: Node, other: Node) -> Iterator[tuple[str, str]]:
        texts = old[slice(*one.span)], new[slice(*other.span)]
        if (
            isinstance(one, Call | Operation)
            and isinstance(other, Call | Operation)
            and form(one) == form(other)
        ):
            for pair in zip(one.arguments, other.arguments, strict=True):
                yield from within(*pair)
        elif texts[0] != texts[1]:
            yield texts

    with suppress(FormulaError):
        yield from within(parse(old), parse(new))


def as_typed(text: str) -> str:
    """As a person types it, and not as a file stores it."""
    plain = _SPILL.sub(r"\1#", _PREFIX.sub(lambda match: match[1] or "", text))
    return "=" + re.sub(r"\[\[#This Row\],(\[[^]]*\])\]", r"[@\1]", plain.removeprefix("="))
