"""Resolve a formula's names, tables and LET variables, and refuse what is not known."""

import re

from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS, Area
from xlgmm.sheet.formula import (
    Call,
    FormulaError,
    Literal,
    Name,
    Node,
    Operation,
    Reference,
    Span,
    parse,
)
from xlgmm.sheet.functions import FUNCTIONS
from xlgmm.sheet.model import CellError, Formulas, Sheet, Workbook
from xlgmm.sheet.references import relative_form

_MAX_NODES = 50_000  # names and LET variables can double a formula at every level
_SELECTOR_PART = re.compile(r"\[((?:'.|[^]['])*)\]")


class Binder:
    """Gives trees without Name nodes, in which every reference has its sheet's exact name."""

    def __init__(self, book: Workbook) -> None:
        self._sheets = {sheet.name.lower(): sheet for sheet in book.sheets}
        self._tables = {
            table.name.lower(): (sheet, table) for sheet in book.sheets for table in sheet.tables
        }
        self._names = {("", name.lower()): text for name, text in book.names.items()}
        for sheet in book.sheets:
            self._names |= {(sheet.name, name.lower()): text for name, text in sheet.names.items()}
        self._trees: dict[str, Node] = {}
        self._forms: dict[object, tuple[Node, Area]] = {}

    def bind(self, sheet: Sheet, block: Formulas) -> Node:
        self._sheet, self._area, self._nodes = sheet, block.area, 0
        self._spans_rows = block.array is not None and block.array[0] > 1
        return self._bound(self._parsed(block.text), {}, None)

    def bind_by_form(self, sheet: Sheet, block: Formulas) -> Node:
        """Quicker where a formula recurs down a sheet. The spans may be another copy's."""
        if "ROW(" in block.text:  # what it resolves to depends on where it stands
            return self.bind(sheet, block)
        form = sheet.name, relative_form(block.text, *block.area[:2]), block.area.left
        if form not in self._forms:
            self._forms[form] = self.bind(sheet, block), block.area
        tree, first = self._forms[form]
        return _moved_down(tree, block.area.top - first.top) if block.area != first else tree

    def _parsed(self, text: str) -> Node:
        if text not in self._trees:
            self._trees[text] = parse(text)
        return self._trees[text]

    def _bound(self, node: Node, variables: dict[str, tuple[Node, int]], use: Span | None) -> Node:
        """`use` is where the name stands whose definition is being bound."""
        self._grow(1)
        span = use or node.span
        if isinstance(node, Reference):
            return self._reference(node, use)
        if isinstance(node, Name):
            return self._name(node, variables, span)
        if isinstance(node, Operation):
            arguments = [self._bound(argument, variables, use) for argument in node.arguments]
            return Operation(node.operators, arguments, span)
        if not isinstance(node, Call):
            return Literal(node.value, span) if use and isinstance(node, Literal) else node
        if node.name == "ANCHORARRAY" and len(node.arguments) == 1:
            return self._spill(self._bound(node.arguments[0], variables, use), span)
        function = FUNCTIONS.get(node.name)
        if function is None:
            raise FormulaError(f"the function {node.name} is not supported")
        if not function.least <= len(node.arguments) <= function.most:
            raise FormulaError(f"{node.name} cannot take {len(node.arguments)} arguments")
        if node.name == "LET":
            return self._let(node, dict(variables), use)
        arguments = [self._bound(argument, variables, use) for argument in node.arguments]
        if node.name == ":":
            return _first_rows(*arguments, span=span)
        call = Call(node.name, arguments, span, node.prefix)
        return (self._cell_of(call) if node.name == "INDEX" else None) or call

    def _cell_of(self, index: Call) -> Reference | None:
        """INDEX(range, ROW() - 1) means one known cell for each row, as a plain reference does."""
        table, row, *rest = index.arguments
        if not isinstance(table, Reference) or not all(table.fixed) or self._spans_rows:
            return None
        height, width = table.area.shape
        column = _whole_number(rest[0]) if rest else 1 if width == 1 else None
        offset = _offset_from_own_row(row)
        if offset is None:
            first = last = _whole_number(row) or 0
        else:
            first, last = (edge + 1 + offset for edge in (self._area.top, self._area.bottom))
        if column is None or not (1 <= first <= last <= height and 1 <= column <= width):
            return None
        cell = Area.at(table.area.top + first - 1, table.area.left + column - 1)
        return Reference(table.sheet, cell, (offset is None, True) * 2, index.span)

    def _grow(self, nodes: int) -> None:
        self._nodes += nodes
        if self._nodes > _MAX_NODES:
            raise FormulaError(f"the formula's names expand to over {_MAX_NODES:,} terms")

    def _let(self, call: Call, variables: dict[str, tuple[Node, int]], use: Span | None) -> Node:
        *pairs, result = call.arguments
        for name, definition in zip(pairs[::2], pairs[1::2], strict=False):
            if not isinstance(name, Name) or len(pairs) % 2:
                raise FormulaError("LET needs pairs of a name and a value, then a result")
            before = self._nodes
            variables[name.name.lower()] = (
                self._bound(definition, variables, use),
                self._nodes - before,
            )
        return self._bound(result, variables, use)

    def _sheet_named(self, name: str | None) -> Sheet | None:
        if name and "[" in name:
            raise FormulaError("it links to another workbook")
        if name and ":" in name:
            raise FormulaError("a range across several sheets is not supported")
        return self._sheets.get(name.lower()) if name else self._sheet

    def _reference(self, node: Reference, use: Span | None) -> Node:
        sheet = self._sheet_named(node.sheet)
        if sheet is None:
            raise FormulaError(f"there is no sheet named {node.sheet}")
        area = node.area
        if use:  # a name's relative references are stored as seen from A1, and wrap around
            top, left, bottom, right = node.moved(self._area.top, self._area.left)
            area = Area(top % MAX_ROWS, left % MAX_COLUMNS, bottom % MAX_ROWS, right % MAX_COLUMNS)
        return Reference(sheet.name, area, node.fixed, use or node.span)

    def _spill(self, anchor: Node, span: Span) -> Node:
        if isinstance(anchor, Reference):
            row, column = anchor.area[:2]
            for block in self._sheets[str(anchor.sheet).lower()].blocks:
                top, left, bottom, right = block.area
                inside = top <= row <= bottom and left <= column <= right
                if inside and isinstance(block, Formulas) and block.array:
                    area = Area.at(row, column, *block.array)
                    return Reference(anchor.sheet, area, anchor.fixed, span)
        raise FormulaError("this reference to a spilled range is not supported")

    def _name(self, node: Name, variables: dict[str, tuple[Node, int]], span: Span) -> Node:
        key = node.name.lower()
        if key in variables:
            self._grow(variables[key][1])
            return variables[key][0]
        if node.selector or key in self._tables:
            return self._table(node, span)
        scope = self._sheet_named(None if node.sheet == "[0]" else node.sheet) or self._sheet
        text = self._names.get((scope.name, key), self._names.get(("", key)))
        if text is None:
            raise FormulaError(f"the name {node.name} is not defined")
        return self._bound(self._parsed(text.removeprefix("=")), {}, span)

    def _table(self, node: Name, span: Span) -> Node:
        if node.name.lower() not in self._tables:
            raise FormulaError(f"there is no table named {node.name or node.selector}")
        sheet, table = self._tables[node.name.lower()]
        selector = node.selector or ""
        parts = [part.lower() for part in _SELECTOR_PART.findall(selector)]
        names = [name.lower() for name in table.columns]
        wanted = [re.sub("'(.)", r"\1", part.lstrip("@")) for part in parts if part[:1] != "#"]
        if missing := [name for name in wanted if name and name not in names]:
            raise FormulaError(f"the table {table.name} has no column {missing[0]}")
        columns = [names.index(name) for name in wanted if name] or [0, len(names) - 1]
        top, left, bottom, _ = table.body
        this_row = "#this row" in parts or selector.startswith("[@")
        bands = {
            "#all": (top - table.header_rows, bottom + table.totals_rows),
            "#headers": (top - table.header_rows, top - 1),
            "#data": (top, bottom),
            "#totals": (bottom + 1, bottom + table.totals_rows),
        }
        rows = [bands[part] for part in parts if part in bands] or [(top, bottom)]
        first, last = (self._area.top,) * 2 if this_row else (min(rows)[0], max(rows)[1])
        if first > last:
            return Literal(CellError("#REF!"), span)
        area = Area(first, left + min(columns), last, left + max(columns))
        return Reference(sheet.name, area, (not this_row, True, not this_row, True), span)


def _first_rows(first: Node, last: Node, *, span: Span) -> Call:
    """A1:INDEX(A1:C9,n,3), as the whole range and the number of its rows that are meant."""
    if isinstance(first, Reference) and isinstance(last, Call) and last.name == "INDEX":
        table, rows, *rest = last.arguments
        if isinstance(table, Reference) and (first.sheet, first.area[:2]) == (
            table.sheet,
            table.area[:2],
        ):
            column = _whole_number(rest[0]) if rest else 1
            if (
                first.area.size == 1
                and all(first.fixed + table.fixed)
                and column == table.area.shape[1]
            ):
                return Call(":", [table, rows], span)
    raise FormulaError("a range whose end is calculated is not supported")


def _moved_down(node: Node, rows: int) -> Node:
    if isinstance(node, Reference):
        return Reference(node.sheet, node.moved(rows, 0), node.fixed, node.span)
    if not isinstance(node, Call | Operation):
        return node
    arguments = [_moved_down(argument, rows) for argument in node.arguments]
    if isinstance(node, Call):
        return Call(node.name, arguments, node.span, node.prefix)
    return Operation(node.operators, arguments, node.span)


def _whole_number(node: Node) -> int | None:
    value = node.value if isinstance(node, Literal) else None
    return int(value) if type(value) is float else None


def _offset_from_own_row(node: Node) -> int | None:
    """The n of ROW() + n."""
    if isinstance(node, Operation) and node.operators in (["+"], ["-"]):
        row, number = node.arguments
        if _offset_from_own_row(row) == 0 and isinstance(number, Literal):
            steps = _whole_number(number)
            if steps is not None and steps == number.value:
                return steps if node.operators == ["+"] else -steps
    return 0 if isinstance(node, Call) and node.name == "ROW" and not node.arguments else None
