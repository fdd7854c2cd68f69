"""Formula text, as a file stores it, to a syntax tree."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from xlgmm.errors import XlgmmError
from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS, Area, column_number
from xlgmm.sheet.model import CellError, Value

MAX_LENGTH = 8192
MAX_LEVELS = 64
MAX_ARGUMENTS = 255
_MAX_DEPTH = 200  # brackets and signs nest too, and each costs stack

Span = tuple[int, int]


class FormulaError(XlgmmError):
    """A formula that is malformed, or that uses something the calculator does not know."""


@dataclass(eq=False, slots=True)
class Literal:
    """`value` is None for an argument that was left out."""

    value: Value
    span: Span


@dataclass(eq=False, slots=True)
class ArrayLiteral:
    rows: list[list[Value]]
    span: Span


@dataclass(eq=False, slots=True)
class Reference:
    """`fixed` says which of the top, left, bottom and right edges carry a dollar sign."""

    sheet: str | None
    area: Area
    fixed: tuple[bool, bool, bool, bool]
    span: Span

    def moved(self, down: int, across: int) -> Area:
        """The cells meant once the formula is filled that far from where it was written."""
        top, left, bottom, right = self.area
        fixed = self.fixed
        top, bottom = top if fixed[0] else top + down, bottom if fixed[2] else bottom + down
        left, right = left if fixed[1] else left + across, right if fixed[3] else right + across
        if top > bottom:
            top, bottom = bottom, top
        return Area(top, left, bottom, right) if left <= right else Area(top, right, bottom, left)


@dataclass(eq=False, slots=True)
class Name:
    """A defined name, a variable, or a table with its bracketed `selector`.

    A bound tree has only variables, each with a name of its own, and functions as `_xleta.SUM`.
    """

    sheet: str | None
    name: str
    selector: str | None
    span: Span


@dataclass(eq=False, slots=True)
class Call:
    """A function, in capitals and without its prefix. A leading minus is "NEG", a percent "%",
    a range with a calculated end ":", and a call of the LAMBDA in its first argument "()"."""

    name: str
    arguments: list["Node"]
    span: Span
    prefix: str = ""


@dataclass(eq=False, slots=True)
class Operation:
    """Operators of one rank, applied from the left. A flat list keeps long sums shallow."""

    operators: list[str]
    arguments: list["Node"]
    span: Span


Node = Literal | ArrayLiteral | Reference | Name | Call | Operation

_RANKS = {"=": 1, "<>": 1, "<": 1, ">": 1, "<=": 1, ">=": 1, "&": 2, "+": 3, "-": 3}
_RANKS |= {"*": 4, "/": 4, "^": 5}
_CELL = r"\$?[A-Za-z]{1,3}\$?[0-9]{1,7}"
_TOKEN = re.compile(
    rf"""\s*(?P<token>
      (?P<sign><>|<=|>=|[-+*/^&=<>%(),;{{}}:])
    | (?P<text>"(?:[^"]|"")*+")
    | (?:(?P<sheet>'(?:[^']|'')++'|(?:\[[0-9]+\])?(?:(?!{_CELL}:)[\w.]++:)?[\w.]*+)!)?
      (?: (?P<error>\#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!))
        | (?P<area>{_CELL}(?::{_CELL})?|\$?[A-Za-z]{{1,3}}:\$?[A-Za-z]{{1,3}}
            |\$?[0-9]{{1,7}}:\$?[0-9]{{1,7}})(?![\w.(\[])
        | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[Ee][-+]?[0-9]+)?)
        | (?P<function>[^\W\d][\w.]*+)\(
        | (?P<table>[^\W\d][\w.]*+)?(?P<selector>\[(?:'.|[^][']|\[(?:'.|[^]['])*+\])*+\])
        | (?P<name>(?:[^\W\d]|\\)[\w.\\?]*+)
      ))""",
    re.VERBOSE,
)
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]+))?(?:(\$?)([0-9]+))?")
_PREFIX = re.compile(r"(?:_xl[a-z]+\.)*", re.IGNORECASE)


class _Token(NamedTuple):
    sign: str | None
    span: Span
    match: re.Match[str] | None


def parse(text: str) -> Node:
    """The tree of a formula given without its equals sign."""
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"the formula is longer than Excel's {MAX_LENGTH:,} characters")
    parser = _Parser(text)
    tree = parser.expression(1)
    if parser.token.match:
        raise parser.unexpected()
    return tree


def walk(tree: Node) -> Iterator[Node]:
    """Every node, parents first and from left to right."""
    stack = [tree]
    while stack:
        node = stack.pop()
        yield node
        if isinstance(node, Call | Operation):
            stack.extend(reversed(node.arguments))


def token_edges(text: str) -> list[int]:
    return [edge for match in _TOKEN.finditer(text) for edge in match.span("token")]


def _tokens(text: str) -> Iterator[_Token]:
    position, end = 0, len(text.rstrip())
    while position < end:
        match = _TOKEN.match(text, position)
        if not match:
            raise FormulaError(f"the formula cannot be read from {text[position:][:20]!r} on")
        position = match.end()
        yield _Token(match["sign"], match.span("token"), match)
    while True:
        yield _Token(None, (end, end), None)


def _reference(sheet: str | None, text: str, span: Span) -> Node:
    corners = []
    for part, last in zip((text.split(":") * 2)[:2], (0, 1), strict=True):
        match = _CORNER.fullmatch(part)
        assert match
        row = (int(match[4]) - 1, bool(match[3])) if match[4] else (last * (MAX_ROWS - 1), True)
        column = (last * (MAX_COLUMNS - 1), True)
        corners.append((row, (column_number(match[2]), bool(match[1])) if match[2] else column))
    (top, bottom), (left, right) = (sorted(edges) for edges in zip(*corners, strict=True))
    if top[0] < 0 or bottom[0] >= MAX_ROWS or right[0] >= MAX_COLUMNS:
        return Name(sheet, text, None, span)
    area = Area(top[0], left[0], bottom[0], right[0])
    return Reference(sheet, area, (top[1], left[1], bottom[1], right[1]), span)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = _tokens(text)
        self.token = next(self.tokens)
        self.end = self.depth = self.levels = 0

    def advance(self) -> _Token:
        token, self.token = self.token, next(self.tokens)
        self.end = token.span[1]
        return token

    def accept(self, sign: str) -> bool:
        if self.token.sign != sign:
            return False
        self.advance()
        return True

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            raise self.unexpected()

    def unexpected(self) -> FormulaError:
        if not self.token.match:
            return FormulaError("the formula ends too early")
        rest = self.text[self.token.span[0] :]
        return FormulaError(f"the formula cannot be read from {rest[:20]!r} on")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > _MAX_DEPTH or self.levels > MAX_LEVELS:
            raise FormulaError(f"the formula is nested deeper than Excel's {MAX_LEVELS} levels")

    def expression(self, least: int) -> Node:
        start, depth = self.token.span[0], self.depth
        self.descend()
        node = self.signed()
        while (rank := _RANKS.get(self.token.sign or "", 0)) >= least:
            operators, arguments = [], [node]
            while _RANKS.get(self.token.sign or "") == rank:
                operators.append(str(self.advance().sign))
                arguments.append(self.expression(rank + 1))
            node = Operation(operators, arguments, (start, self.end))
        self.depth = depth
        return node

    def signed(self) -> Node:
        """A sign binds tighter than a power, so -x^2 is (-x)^2."""
        start = self.token.span[0]
        while self.accept("+"):
            pass
        if self.accept("-"):
            self.descend()
            return Call("NEG", [self.signed()], (start, self.end))
        node = self.operand()
        while self.accept(":"):
            self.descend()
            node = Call(":", [node, self.operand()], (start, self.end))
        while self.accept("%"):
            self.descend()
            node = Call("%", [node], (start, self.end))
        return node

    def operand(self) -> Node:
        start, match = self.token.span[0], self.token.match
        if self.accept("("):
            node = self.expression(1)
            self.expect(")")
            return node
        if self.accept("{"):
            return ArrayLiteral(self.array_rows(), (start, self.end))
        if not match or self.token.sign:
            raise self.unexpected()
        span = self.advance().span
        sheet = match["sheet"]
        if sheet and sheet.startswith("'"):
            sheet = sheet[1:-1].replace("''", "'")
        if match["area"]:
            return _reference(sheet, match["area"], span)
        if match["number"]:
            if not math.isfinite(number := float(match["number"])):
                raise FormulaError(f"the number {match['number'][:20]} is too large")
            return Literal(number, span)
        if match["function"]:
            node = self.call(match["function"], start)
            while self.accept("("):
                self.descend()
                node = Call("()", [node, *self.call("", start).arguments], (start, self.end))
            return node
        if match["text"]:
            return Literal(match["text"][1:-1].replace('""', '"'), span)
        if match["error"]:
            return Literal(CellError(match["error"]), span)
        if match["selector"]:
            return Name(sheet, match["table"] or "", match["selector"], span)
        if match["name"].upper() in ("TRUE", "FALSE"):
            return Literal(match["name"].upper() == "TRUE", span)
        return Name(sheet, match["name"], None, span)

    def call(self, spelling: str, start: int) -> Call:
        self.levels += 1
        arguments: list[Node] = []
        while not self.accept(")"):
            if arguments:
                self.expect(",")
            omitted = self.token.sign in (",", ")")
            arguments.append(Literal(None, (self.end, self.end)) if omitted else self.expression(1))
        self.levels -= 1
        name = _PREFIX.sub("", spelling, count=1)
        if len(arguments) > MAX_ARGUMENTS:
            raise FormulaError(f"{name} has more than Excel's {MAX_ARGUMENTS} arguments")
        return Call(name.upper(), arguments, (start, self.end), spelling.removesuffix(name))

    def array_rows(self) -> list[list[Value]]:
        rows: list[list[Value]] = [[]]
        while True:
            negative = self.accept("-")
            if self.token.sign or not self.token.match or self.token.match["function"]:
                raise self.unexpected()
            item = self.operand()
            if not isinstance(item, Literal) or (negative and type(item.value) is not float):
                raise FormulaError("an array constant may hold only numbers, text and logicals")
            rows[-1].append(-item.value if negative and type(item.value) is float else item.value)
            if self.accept(";"):
                rows.append([])
            elif not self.accept(","):
                break
        self.expect("}")
        if len({len(row) for row in rows}) > 1:
            raise FormulaError("the rows of an array constant differ in length")
        return rows
