"""Resolve a formula's names, tables and variables, and refuse what is not known."""

from contextlib import suppress
from dataclasses import replace

from xlgmm.sheet import trees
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
    walk,
)
from xlgmm.sheet.functions import FUNCTIONS, Takes
from xlgmm.sheet.model import Formulas, Sheet, Workbook
from xlgmm.sheet.references import relative_form
from xlgmm.sheet.structured import table_cells

ETA = "_xleta."
_MAX_NODES = 50_000  # names can double a formula at every level
_OWN_NAME = "!"  # marks the variable through which a named LAMBDA calls itself

_Variables = dict[str, Node]


class Binder:
    """Gives trees whose only names are variables, and whose references have exact sheet names."""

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
        self._stand_at(sheet, block)
        return self._bound(self._parsed(block.text), {}, None)

    def sheet(self, name: str) -> Sheet:
        return self._sheets[name.lower()]

    def named_cells(self, sheet: Sheet, block: Formulas) -> list[Reference]:
        """The cells that a formula names, itself or through names, even if it cannot be bound."""
        self._stand_at(sheet, block)
        found: list[Node] = []
        texts = [block.text]
        for text in texts:
            with suppress(FormulaError, RecursionError):
                for node in walk(self._parsed(text)):
                    use = None if text is block.text else (0, len(block.text))
                    with suppress(FormulaError):
                        if isinstance(node, Reference):
                            found += self._across_sheets(node, use)
                        elif isinstance(node, Name | Call) and (more := self._definition(node)):
                            texts += [more] * (more not in texts)
                        elif isinstance(node, Name):
                            found.append(self._table(node, use or node.span))
        return trees.distinct([node for node in found if isinstance(node, Reference)])

    def _stand_at(self, sheet: Sheet, block: Formulas) -> None:
        self._sheet, self._area, self._nodes = sheet, block.area, 0
        self._depends_on_place = False  # in some other way than a fill would move it
        self._spans_rows = block.array is not None and block.array[0] > 1

    def bind_by_form(self, sheet: Sheet, block: Formulas) -> Node:
        """As `bind`, but quicker where a formula recurs down a sheet.

        Copies of one length have their tokens in the same places, and so the same spans.
        """
        text, (top, left, _, _) = block.text, block.area
        form = sheet.name, left, relative_form(text, top, left), len(text), block.array
        if form not in self._forms:
            tree = self.bind(sheet, block)
            if self._depends_on_place:
                return tree
            self._forms[form] = tree, block.area
        tree, first = self._forms[form]
        down = top - first.top
        return trees.with_references(tree, lambda r: trees.filled_to(r, down, 0)) if down else tree

    def _parsed(self, text: str) -> Node:
        if text not in self._trees:
            self._trees[text] = parse(text)
        return self._trees[text]

    def _bound(self, node: Node, variables: _Variables, use: Span | None) -> Node:
        """`use` is where the name stands whose definition is being bound."""
        self._nodes += 1
        if self._nodes > _MAX_NODES:
            raise FormulaError(f"the formula's names expand to over {_MAX_NODES:,} terms")
        span = use or node.span
        if isinstance(node, Reference):
            return self._reference(node, use)
        if isinstance(node, Name):
            return self._name(node, variables, span)
        if isinstance(node, Operation):
            arguments = [self._bound(argument, variables, use) for argument in node.arguments]
            return Operation(node.operators, arguments, span)
        if isinstance(node, Call):
            return self._call(node, variables, use)
        return replace(node, span=use) if use else node

    def _call(self, node: Call, variables: _Variables, use: Span | None) -> Node:
        name, span, function = node.name, use or node.span, FUNCTIONS.get(node.name)
        if function is None or node.prefix.lower() == "_xlpm.":
            if name.lower() not in variables and not self._definition(node):
                raise FormulaError(f"the function {name} is not supported")
            callee = Name(None, name, None, node.span)
            return self._call(Call("()", [callee, *node.arguments], span), variables, use)
        if not function.least <= len(node.arguments) <= function.most:
            raise FormulaError(f"{name} cannot take {len(node.arguments)} arguments")
        if name in ("LET", "LAMBDA"):
            return (self._let if name == "LET" else self._lambda)(node, dict(variables), use)
        arguments: list[Node] = []
        for argument in node.arguments:
            if isinstance(argument, Reference) and function.repeated == (Takes.RANGE,):
                arguments += self._across_sheets(argument, use)
            else:
                arguments.append(self._bound(argument, variables, use))
        call = Call(name, arguments, span, node.prefix)
        if name == "SUBTOTAL":
            self._refuse_subtotals_within(call)
        if name == "()":
            return _as_let(call)
        if name == "INDEX":
            return self._cell_of(call) or call
        resized = trees.with_equal_ranges(call)
        self._depends_on_place |= resized is not call
        return resized

    def _refuse_subtotals_within(self, call: Call) -> None:
        """Excel would leave them out of the total."""
        self._depends_on_place = True
        for reference in trees.survey(call)[0]:
            for block in self.sheet(str(reference.sheet)).blocks:
                is_subtotal = isinstance(block, Formulas) and "SUBTOTAL(" in block.text
                if is_subtotal and block.area.overlap(reference.area):
                    raise FormulaError("a SUBTOTAL of other subtotals is not supported")

    def _cell_of(self, index: Call) -> Reference | None:
        """INDEX(range, ROW() - 1) means one known cell for each row, as a plain reference does."""
        table, row, *rest = index.arguments
        if not isinstance(table, Reference) or not all(table.fixed) or self._spans_rows or rest[1:]:
            return None
        height, width = table.area.shape
        column = _whole_number(rest[0]) if rest else 1 if width == 1 else None
        offset = _offset_from_own_row(row)
        if offset is None:
            first = last = _whole_number(row) or 0
        else:
            self._depends_on_place = True
            first, last = (edge + 1 + offset for edge in (self._area.top, self._area.bottom))
        if column is None or not (1 <= first <= last <= height and 1 <= column <= width):
            return None
        cell = Area.at(table.area.top + first - 1, table.area.left + column - 1)
        return Reference(table.sheet, cell, (offset is None, True) * 2, index.span)

    def _declare(self, name: Node, variables: _Variables, use: Span | None) -> Name:
        """A variable whose name no other in the formula shares."""
        if not isinstance(name, Name) or name.selector or name.name.startswith("_xlop."):
            raise FormulaError("LET and LAMBDA need plain names for their variables")
        self._nodes += 1
        variable = Name(None, f"{_key(name)}#{self._nodes}", None, use or name.span)
        variables[_key(name)] = variable
        return variable

    def _let(self, call: Call, variables: _Variables, use: Span | None) -> Node:
        *pairs, result = call.arguments
        if len(pairs) % 2:
            raise FormulaError("LET needs pairs of a name and a value, then a result")
        kept: list[Node] = []
        for name, definition in zip(pairs[::2], pairs[1::2], strict=True):
            value = self._bound(definition, variables, use)
            if isinstance(value, Reference) and isinstance(name, Name):
                variables[_key(name)] = value
            else:
                kept += [self._declare(name, variables, use), value]
        kept.append(self._bound(result, variables, use))
        return Call("LET", kept, use or call.span, call.prefix)

    def _lambda(self, call: Call, variables: _Variables, use: Span | None) -> Node:
        parameters = [self._declare(name, variables, use) for name in call.arguments[:-1]]
        body = self._bound(call.arguments[-1], variables, use)
        return Call("LAMBDA", [*parameters, body], use or call.span, call.prefix)

    def _across_sheets(self, node: Reference, use: Span | None) -> list[Node]:
        """First:Last!A1 as a reference to each of those sheets."""
        first, _, last = (node.sheet or "").lower().partition(":")
        if first not in self._sheets or last not in self._sheets:
            return [self._reference(node, use)]
        names = list(self._sheets)
        start, end = sorted((names.index(first), names.index(last)))
        return [self._reference(replace(node, sheet=name), use) for name in names[start : end + 1]]

    def _sheet_named(self, name: str | None) -> Sheet | None:
        if name and "[" in name:
            raise FormulaError("it links to another workbook")
        if name and ":" in name:
            raise FormulaError("a range across several sheets is not supported here")
        return self._sheets.get(name.lower()) if name else self._sheet

    def _reference(self, node: Reference, use: Span | None) -> Node:
        sheet = self._sheet_named(node.sheet)
        if sheet is None:
            raise FormulaError(f"there is no sheet named {node.sheet}")
        area = node.area
        if use:  # a name's relative references are stored as seen from A1, and wrap around
            self._depends_on_place |= not all(node.fixed)
            top, left, bottom, right = node.moved(self._area.top, self._area.left)
            area = Area(top % MAX_ROWS, left % MAX_COLUMNS, bottom % MAX_ROWS, right % MAX_COLUMNS)
        return Reference(sheet.name, area, node.fixed, use or node.span)

    def _definition(self, node: Name | Call) -> str | None:
        sheet = node.sheet if isinstance(node, Name) and node.sheet != "[0]" else None
        scope, key = self._sheet_named(sheet) or self._sheet, node.name.lower()
        text = self._names.get((scope.name, key), self._names.get(("", key)))
        return text and text.removeprefix("=")

    def _name(self, node: Name, variables: _Variables, span: Span) -> Node:
        key = _key(node)
        if known := variables.get(key) or variables.get(_OWN_NAME + key):
            return replace(known, span=span) if isinstance(known, Name) else known
        if key.startswith(ETA):
            name = key.removeprefix(ETA).upper()
            if name not in FUNCTIONS or not FUNCTIONS[name].compute:
                raise FormulaError(f"the function {name} is not supported")
            return Name(None, ETA + name, None, span)
        if node.selector or key in self._tables:
            return self._table(node, span)
        if not (text := self._definition(node)):
            raise FormulaError(f"the name {node.name} is not defined")
        tree = self._parsed(text)
        visible = {name: one for name, one in variables.items() if name.startswith(_OWN_NAME)}
        if not (isinstance(tree, Call) and tree.name == "LAMBDA"):
            return self._bound(tree, visible, span)
        itself = self._declare(Name(None, _OWN_NAME + key, None, span), visible, span)
        function = self._bound(tree, visible, span)
        if any(isinstance(one, Name) and one.name == itself.name for one in walk(function)):
            return Call("LET", [itself, function, itself], span, tree.prefix)
        return function

    def _table(self, node: Name, span: Span) -> Node:
        if node.name.lower() not in self._tables:
            raise FormulaError(f"there is no table named {node.name or node.selector}")
        sheet, table = self._tables[node.name.lower()]
        self._depends_on_place = True
        return table_cells(node, sheet.name, table, self._area.top, span)


def _key(name: Name) -> str:
    return name.name.lower().removeprefix("_xlpm.")


def _as_let(call: Call) -> Call:
    """A LAMBDA that is called where it stands is a LET, in which a range stays a reference."""
    callee, *given = call.arguments
    if isinstance(callee, Call) and callee.name == "LAMBDA":
        *parameters, body = callee.arguments
        if len(parameters) == len(given):
            pairs = [node for pair in zip(parameters, given, strict=True) for node in pair]
            return Call("LET", [*pairs, body], call.span, callee.prefix)
    return call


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
