"""Formula text, as a file stores it, to a syntax tree."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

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
      )
    | (?P<unreadable>\S))""",
    re.VERBOSE,
)
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]+))?(?:(\$?)([0-9]+))?")
_PREFIX = re.compile(r"(?:_xl[a-z]+\.)*", re.IGNORECASE)
_END = "end"  # the sign of what follows the last token


def parse(text: str) -> Node:
    """The tree of a formula given without its equals sign."""
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"the formula is longer than Excel's {MAX_LENGTH:,} characters")
    parser = _Parser(text)
    tree = parser.expression(1)
    if parser.sign != _END:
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
    return [edge for match in _tokens(text) for edge in match.span("token")]


def _tokens(text: str) -> list[re.Match[str]]:
    return list(_TOKEN.finditer(text.rstrip()))


@lru_cache(maxsize=4096)
def _edges(reference: str) -> tuple[Area, tuple[bool, bool, bool, bool]] | None:
    """Its cells, and which edges are fixed. None for a name such as ZZZ1."""
    corners = []
    for part, last in zip((reference.split(":") * 2)[:2], (0, 1), strict=True):
        match = _CORNER.fullmatch(part)
        assert match
        row = (int(match[4]) - 1, bool(match[3])) if match[4] else (last * (MAX_ROWS - 1), True)
        column = (last * (MAX_COLUMNS - 1), True)
        corners.append((row, (column_number(match[2]), bool(match[1])) if match[2] else column))
    (top, bottom), (left, right) = map(sorted, zip(*corners, strict=True))
    if top[0] < 0 or bottom[0] >= MAX_ROWS or right[0] >= MAX_COLUMNS:
        return None
    return Area(top[0], left[0], bottom[0], right[0]), (top[1], left[1], bottom[1], right[1])


class _Parser:
    """`sign` and `start` are the next token's, and `end` the last one's. Operands have no sign."""

    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, _tokens(text)
        self.signs: list[str] = [*[token["sign"] or "" for token in self.tokens], _END]
        self.spans = [*[token.span("token") for token in self.tokens], (len(text), len(text))]
        self.sign, self.start = self.signs[0], self.spans[0][0]
        self.next = self.end = self.depth = self.levels = 0

    def advance(self) -> None:
        self.end = self.spans[self.next][1]
        self.next = following = self.next + 1
        self.sign, self.start = self.signs[following], self.spans[following][0]

    def accept(self, sign: str) -> bool:
        if self.sign != sign:
            return False
        self.advance()
        return True

    def expect(self, sign: str) -> None:
        if self.sign != sign:
            raise self.unexpected()
        self.advance()

    def unexpected(self) -> FormulaError:
        if self.sign == _END:
            return FormulaError("the formula ends too early")
        return FormulaError(f"the formula cannot be read from {self.text[self.start :][:20]!r} on")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > _MAX_DEPTH or self.levels > MAX_LEVELS:
            raise FormulaError(f"the formula is nested deeper than Excel's {MAX_LEVELS} levels")

    def expression(self, least: int) -> Node:
        start, depth = self.start, self.depth
        self.descend()
        node = self.signed()
        while (rank := _RANKS.get(self.sign, 0)) >= least:
            operators, arguments = [], [node]
            while _RANKS.get(self.sign) == rank:
                operators.append(self.sign)
                self.advance()
                arguments.append(self.expression(rank + 1))
            node = Operation(operators, arguments, (start, self.end))
        self.depth = depth
        return node

    def signed(self) -> Node:
        """A sign binds tighter than a power, so -x^2 is (-x)^2."""
        start = self.start
        while self.sign == "+":
            self.advance()
        if self.sign == "-":
            self.advance()
            self.descend()
            return Call("NEG", [self.signed()], (start, self.end))
        node = self.operand()
        while self.sign == ":":
            self.advance()
            self.descend()
            node = Call(":", [node, self.operand()], (start, self.end))
        while self.sign == "%":
            self.advance()
            self.descend()
            node = Call("%", [node], (start, self.end))
        return node

    def bracketed(self) -> Node:
        start = self.start
        if self.accept("{"):
            return ArrayLiteral(self.array_rows(), (start, self.end))
        self.expect("(")
        node = self.expression(1)
        self.expect(")")
        return node

    def operand(self) -> Node:
        if self.sign:
            return self.bracketed()
        start, match, span = self.start, self.tokens[self.next], self.spans[self.next]
        if match["unreadable"]:
            raise self.unexpected()
        self.advance()
        sheet = match["sheet"]
        if sheet and sheet.startswith("'"):
            sheet = sheet[1:-1].replace("''", "'")
        if area := match["area"]:
            edges = _edges(area)
            return Reference(sheet, *edges, span) if edges else Name(sheet, area, None, span)
        if match["number"]:
            if not math.isfinite(number := float(match["number"])):
                raise FormulaError(f"the number {match['number'][:20]} is too large")
            return Literal(number, span)
        if match["function"]:
            node: Node = self.call(match["function"], start)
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
            omitted = self.sign in (",", ")")
            arguments.append(Literal(None, (self.end, self.end)) if omitted else self.expression(1))
        self.levels -= 1
        name = _PREFIX.sub("", spelling, count=1) if spelling.startswith("_") else spelling
        if len(arguments) > MAX_ARGUMENTS:
            raise FormulaError(f"{name} has more than Excel's {MAX_ARGUMENTS} arguments")
        return Call(name.upper(), arguments, (start, self.end), spelling.removesuffix(name))

    def array_rows(self) -> list[list[Value]]:
        rows: list[list[Value]] = [[]]
        while True:
            negative = self.accept("-")
            if self.sign or self.tokens[self.next]["function"]:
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
