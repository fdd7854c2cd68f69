"""One formula, turned into nodes of the program."""

from collections.abc import Callable
from functools import partial

from xlgmm.audit.program import MIXED, SUM
from xlgmm.audit.symbols import (
    EVERY_POINT,
    NO_POINT,
    Algebra,
    Item,
    Matrix,
    Symbol,
    TooIntricateError,
    as_matrix,
    simplest,
    summand,
)
from xlgmm.sheet import formula
from xlgmm.sheet.address import Area
from xlgmm.sheet.formula import ArrayLiteral, Call, Literal, Operation, Reference
from xlgmm.sheet.functions import FUNCTIONS, Takes
from xlgmm.sheet.schedule import POSITIONAL, Filled

_MOST_POSITIONS = 300  # each number from ROW(range) is a node of its own
_ADDITIVE = {"COUNT", "COUNTA", "COUNTBLANK", "SUMSQ"}
_PAIRED = {"SUMPRODUCT", "SUMIF", "SUMIFS", "COUNTIF", "COUNTIFS"}
_SPREADS = {"VAR": 1, "VAR.S": 1, "VARP": 0, "VAR.P": 0}
_SPREADS |= {name.replace("VAR", "STDEV"): lost for name, lost in _SPREADS.items()}


class Lifter:
    """Lifts the formula of one tile. `read` gives the symbols that a range holds.

    `placed` tells afterwards whether the result depends on where the tile is, and not just on
    the nodes that it reads. `anchored` references mean one point's value as a plain number.
    """

    def __init__(
        self,
        algebra: Algebra,
        read: Callable[[str, Area], Symbol],
        filled: Filled,
        tile: Area,
        anchored: set[Reference] | None = None,
    ) -> None:
        self.algebra, self.read, self.filled, self.tile = algebra, read, filled, tile
        self.shift = tile.top - filled.block.area.top, tile.left - filled.block.area.left
        self.anchored = {(node.sheet, node.area, node.fixed) for node in anchored or ()}
        self.entered = filled.block.array is not None
        self.placed = self._summing = False

    def result(self) -> Matrix:
        assert self.filled.tree
        try:
            return as_matrix(self.lift(self.filled.tree, self.entered))
        except TooIntricateError:
            return Matrix([[self._opaque()]])

    def _opaque(self) -> Item:
        """A node with no value, that still comes after the cells that the formula reads."""
        program, sources = self.algebra.program, []
        for node in self.filled.references:
            corner = Area.at(*node.moved(*self.shift)[:2])
            source = as_matrix(self.read(str(node.sheet), corner)).rows[0][0][0]
            sources.append(program.node(SUM, (source,)) if source.vector else source)
        return program.node(MIXED, tuple(sources)), NO_POINT

    def literal(self, value: float) -> Item:
        return self.algebra.program.literal(float(value)), NO_POINT

    def lift(self, node: formula.Node, whole: bool) -> Symbol:
        if type(node) is Reference:
            return self._reference(node, whole)
        if type(node) is Operation:
            return self._operation(node, whole)
        if isinstance(node, Call):
            return self._call(node, whole)
        literal = self.algebra.program.literal
        if isinstance(node, Literal):
            return literal(node.value), NO_POINT
        assert isinstance(node, ArrayLiteral)
        rows = [[(literal(value), NO_POINT) for value in row] for row in node.rows]
        return self.algebra.arrays.setdefault(repr(node.rows), simplest(Matrix(rows)))

    def _reference(self, node: Reference, whole: bool) -> Symbol:
        if self.anchored and (node.sheet, node.area, node.fixed) in self.anchored:
            held = as_matrix(self.read(str(node.sheet), node.area)).rows[0][0]
            if not held[0].level:
                return self.algebra.constant(held)
        area = node.moved(*self.shift)
        if not whole and (area.top != area.bottom or area.left != area.right):
            self.placed = True
            if self._summing:  # Excel cuts the range to one cell, which no one means in a sum
                raise TooIntricateError
            row = area.top if area.top == area.bottom else self.tile.top
            column = area.left if area.left == area.right else self.tile.left
            if not (area.top <= row <= area.bottom and area.left <= column <= area.right):
                raise TooIntricateError
            area = Area.at(row, column)
        return self.read(str(node.sheet), area)

    def _operation(self, node: Operation, whole: bool) -> Symbol:
        algebra = self.algebra
        result, *rest = symbols = [self.lift(argument, whole) for argument in node.arguments]
        if (
            "+" in node.operators
            and Matrix not in map(type, symbols)
            and algebra.spans_points(symbols)
        ):
            signed = [
                self.algebra.operate("NEG", [term]) if sign == "-" else term
                for sign, term in zip(node.operators, rest, strict=True)
            ]
            nodes = [summand(as_matrix(symbol).rows[0][0][0]) for symbol in symbols]
            if len(set(nodes)) < len(nodes) or any(not node.vector for node in nodes):
                return algebra.total([result, *signed])
        for sign, symbol in zip(node.operators, rest, strict=True):
            result = self.algebra.operate(sign, [result, symbol])
        return result

    def _settled(self, symbol: Symbol, per_point: bool = False) -> float | None:
        """The value of a switch or an index that is fixed before any EM step."""
        if isinstance(symbol, Matrix) or symbol[0].level or (symbol[0].vector and not per_point):
            return None
        self.placed |= symbol[0].vector
        node = self.algebra.constant(symbol)[0]
        value = self.algebra.actual.number(
            self.algebra.apply("+", [(node, NO_POINT), self.literal(0)])[0]
        )
        return value if value == value else None

    def _call(self, node: Call, whole: bool) -> Symbol:
        name, function = node.name, FUNCTIONS[node.name]

        def argument(position: int) -> Symbol:
            takes, given = function.takes(position), node.arguments[position]
            if takes is Takes.CONDITIONAL:
                return self.lift(given, self.entered or (whole and position > 0))
            is_whole = takes is Takes.ARRAY or (
                takes is Takes.RANGE and isinstance(given, Reference)
            )
            before, self._summing = self._summing, self._summing or name == "SUM"
            symbol = self.lift(given, whole or is_whole)
            self._summing = before
            return symbol

        if name in POSITIONAL:
            return self._position(node, whole)
        if name == "SINGLE":
            return self.algebra.spelled_out(as_matrix(self.lift(node.arguments[0], False))).rows[0][
                0
            ]
        symbols = [argument(0)] if node.arguments else []
        if name in ("IF", "CHOOSE") and (switch := self._settled(symbols[0])) is not None:
            taken = int(switch) if name == "CHOOSE" else 1 if switch else 2
            if 0 < taken < len(node.arguments):
                return argument(taken)
        if name == "IF" and (live := _guarded_branch(node)) and self._is_one_number(symbols[0]):
            return argument(live)
        symbols += [argument(position) for position in range(1, len(node.arguments))]
        if name == "IF" and self._is_one_number(symbols[0]) and (step := _new_step(node, symbols)):
            return step
        if function.elementwise:
            return self.algebra.operate(name, symbols)
        return self._on_arrays(name, symbols)

    def _is_one_number(self, symbol: Symbol) -> bool:
        return not isinstance(symbol, Matrix) and not symbol[0].vector

    def _on_arrays(self, name: str, symbols: list[Symbol]) -> Symbol:
        algebra, first = self.algebra, as_matrix(symbols[0])
        if name in ("MMULT", "TRANSPOSE", "MINVERSE"):
            return algebra.operate(name, symbols)
        if name in ("INDEX", "VLOOKUP", "HLOOKUP") and (found := self._lookup(name, symbols)):
            return found
        if algebra.spans_points(symbols) and (total := self._over_points(name, symbols)):
            return total
        if name == "SUMPRODUCT" and all(as_matrix(s).shape == first.shape for s in symbols):
            return algebra.call("SUM", [self._paired(name, symbols)])
        takes = FUNCTIONS[name].takes
        singles = [n for n in range(len(symbols)) if takes(n) is Takes.VALUE]

        def call(items: list[Item]) -> Item:
            given = dict(zip(singles, items, strict=True))
            return algebra.call(name, [given.get(n, symbol) for n, symbol in enumerate(symbols)])

        return algebra.each(call, [symbols[n] for n in singles])

    def _paired(self, name: str, symbols: list[Symbol]) -> Symbol:
        if name == "SUMPRODUCT" and len(symbols) == 1:
            return symbols[0]
        return self.algebra.operate(name, symbols)

    def _over_points(self, name: str, symbols: list[Symbol]) -> Symbol | None:
        """Functions that come down to sums over the points."""
        algebra = self.algebra
        if name == "SUM":
            return algebra.total(symbols)
        if name in _ADDITIVE:
            return algebra.total([self.algebra.operate(name, [symbol]) for symbol in symbols])
        if name in ("SUMIF", "SUMIFS") and (chosen := self._selected(name, symbols)):
            return algebra.summed([chosen])
        if name in _PAIRED:
            takes = FUNCTIONS[name].takes
            criteria = [as_matrix(s) for n, s in enumerate(symbols) if takes(n) is Takes.VALUE]
            if all(
                criterion.items == [(criterion.rows[0][0][0], NO_POINT)] for criterion in criteria
            ):
                return algebra.total([self._paired(name, symbols)])
        if name == "PRODUCT":
            return self.algebra.operate(
                "EXP", [algebra.total([self.algebra.operate("LN", [s]) for s in symbols])]
            )
        if name != "AVERAGE" and name != "DEVSQ" and name not in _SPREADS:
            return None
        count = algebra.total([self.algebra.operate("COUNT", [symbol]) for symbol in symbols])
        mean = algebra.apply("/", [algebra.total(symbols), count])
        if name == "AVERAGE":
            return mean
        squares = algebra.total([algebra.each(partial(self._square, mean), [s]) for s in symbols])
        if name == "DEVSQ":
            return squares
        freedom = algebra.apply("-", [count, self.literal(_SPREADS[name])])
        variance = algebra.apply("/", [squares, freedom])
        return algebra.apply("SQRT", [variance]) if name.startswith("STDEV") else variance

    def _square(self, mean: Item, items: list[Item]) -> Item:
        """A squared deviation, or 0 where there is no number."""
        apply = self.algebra.apply
        gap = apply("+", [apply("SUM", items), apply("NEG", [mean])])
        return apply("*", [apply("COUNT", items), apply("SUMSQ", [gap])])

    def _selected(self, name: str, symbols: list[Symbol]) -> Matrix | None:
        """What SUMIF adds, when labels that never change decide it."""
        values, *tests = [symbols[::2][-1], *symbols[:2]] if name == "SUMIF" else symbols
        matrices = [as_matrix(symbol) for symbol in (values, *tests)]
        if any(node.level or node.vector for m in matrices[1:] for node, _ in m.items):
            return None
        met = as_matrix(self.algebra.operate("COUNTIFS", tests)).items
        if matrices[0].axis is not None or len(met) != len(matrices[0].items):
            return None
        kept = [
            item for item, test in zip(matrices[0].items, met, strict=True) if self._settled(test)
        ]
        return Matrix([kept or [self.literal(0)]])

    def _lookup(self, name: str, symbols: list[Symbol]) -> Symbol | None:
        """The cells picked, when the choice does not depend on the fit."""
        table, indexes = as_matrix(symbols[0]), symbols[1:]
        if name != "INDEX":
            table = (
                as_matrix(symbols[1]) if name == "VLOOKUP" else as_matrix(symbols[1]).transposed()
            )
            table = self.algebra.spelled_out(table)
            keys = Matrix([row[:1] for row in table.rows])
            if isinstance(symbols[0], Matrix) or symbols[0][0].level or keys.rows[-1][0][0].level:
                return None
            self.placed = True
            keys = Matrix([[self.algebra.constant(row[0])] for row in keys.rows])
            sought = self.algebra.constant(symbols[0])
            indexes = [self.algebra.call("MATCH", [sought, keys, *symbols[3:]]), symbols[2]]
        at = [self._settled(index, per_point=True) for index in indexes]
        if None in at:
            return None
        row, column = (*(int(index or 0) for index in at), 0)[:2]
        if len(at) == 1 and table.shape[0] == 1 and table.axis != 0:
            row, column = 0, row
        picked = self._row_of(table, row)
        picked = picked and self._row_of(picked.transposed(), column)
        return simplest(picked.transposed()) if picked else None

    def _row_of(self, table: Matrix, number: int) -> Matrix | None:
        if number == 0:
            return table
        if table.axis != 0:
            inside = 0 < number <= len(table.rows)
            return table._replace(rows=[table.rows[number - 1]]) if inside else None
        point = number - 1 - table.offset
        if not 0 <= point < self.algebra.n:
            return None
        return Matrix([[(node, point if at == EVERY_POINT else at) for node, at in table.rows[0]]])

    def _position(self, node: Call, whole: bool) -> Symbol:
        axis = int(node.name.startswith("COLUMN"))
        area, is_fixed = self.tile, False
        if node.arguments:
            if not isinstance(given := node.arguments[0], Reference):
                matrix = as_matrix(self.lift(given, True))
                length = matrix.mask.bit_count() if matrix.axis == axis else matrix.shape[axis]
                return self.literal(length)
            area, is_fixed = given.moved(*self.shift), all(given.fixed)
        self.placed |= not is_fixed
        if node.name.endswith("S"):
            return self.literal(area.shape[axis])
        if area.shape[axis] > _MOST_POSITIONS and whole:
            raise TooIntricateError
        count = area.shape[axis] if whole else 1
        line = Matrix([[self.literal(area[axis] + step + 1)] for step in range(count)])
        return simplest(line.transposed() if axis else line)


def _guarded_branch(node: Call) -> int | None:
    """The branch of an IF that does the work, where the other only shows that there is none."""
    idle = [
        (isinstance(branch, Literal) and isinstance(branch.value, str))
        or (isinstance(branch, Call) and branch.name == "NA")
        for branch in node.arguments[1:]
    ]
    return idle.index(False) + 1 if len(idle) == 2 and sum(idle) == 1 else None


def _new_step(node: Call, symbols: list[Symbol]) -> Symbol | None:
    """The branch of a stopping rule that works a step out, if the other copies an earlier one."""
    if len(symbols) < 3:
        return None
    levels = [max(item.level for item, _ in as_matrix(symbol).items) for symbol in symbols]
    for live, idle in ((1, 2), (2, 1)):
        if isinstance(node.arguments[idle], Reference) and levels[live] > levels[idle]:
            return symbols[live] if levels[live] > levels[0] else None
    return None
