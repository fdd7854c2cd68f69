"""A lookup into a table that depends on it, as the cells that it really reads."""

from dataclasses import replace

import numpy as np

from xlgmm.sheet import arrays, trees
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import DIV0, VALUE, Array
from xlgmm.sheet.formula import Call, FormulaError, Literal, Node, Reference, walk
from xlgmm.sheet.functions.criteria import SUMMARIES, values_first, where_met
from xlgmm.sheet.steering import NoCellsError, WaitingError, common, refuse, sound
from xlgmm.sheet.targets import Targets, is_omitted

_TABLES = {"INDEX": slice(1), "CHOOSE": slice(1, None)}  # the arguments that each picks from
_TABLES |= dict.fromkeys(("MATCH", "XMATCH", "VLOOKUP", "HLOOKUP"), slice(1, 2))
_TABLES |= dict.fromkeys(("XLOOKUP", "LOOKUP"), slice(1, 3))
LOOKUPS = {*_TABLES, *SUMMARIES}


def has_lookup(tree: Node | None) -> bool:
    return tree is not None and any(isinstance(n, Call) and n.name in LOOKUPS for n in walk(tree))


class Narrowing(Targets):
    """Also rewrites each lookup whose table has cells in a loop, if it can yet tell the result."""

    def _resolved(self, call: Call) -> Node:
        if call.name not in LOOKUPS or not self._reads_a_loop(call):
            return super()._resolved(call)
        consulted = len(self.steering.read)
        try:
            narrowed = self._narrowed(call)
        except NoCellsError as error:
            narrowed = Literal(error.value, call.span)
        except (WaitingError, FormulaError):
            del self.steering.read[consulted:]
            return call
        self.has_narrowed |= narrowed is not call
        return narrowed

    def _reads_a_loop(self, call: Call) -> bool:
        if call.name in SUMMARIES:
            tables = values_first(call.name, call.arguments)[:1]
        else:
            tables = call.arguments[_TABLES[call.name]]
        references = [one for table in tables for one in trees.survey(table)[0]]
        return self._knowledge.looping.touches(self.steering.places(references))

    def _narrowed(self, call: Call) -> Node:
        if call.name in SUMMARIES:
            return self._summary(call)
        return {
            "INDEX": self._index,
            "CHOOSE": self._chosen,
            "MATCH": self._among_known_keys,
            "XMATCH": self._among_known_keys,
            "XLOOKUP": self._looked_up,
            "LOOKUP": self._vector_lookup,
        }.get(call.name, self._table_lookup)(call)

    def _position(self, match: Call) -> Array:
        return super()._position(self._among_known_keys(match))

    def _among_known_keys(self, match: Call) -> Call:
        """A search for the first equal key needs no key beyond the one that it finds."""
        wanted, line, *modes = match.arguments
        unknown = self._knowledge.unknown
        if not isinstance(line, Reference) or not unknown.touches(self.steering.places([line])):
            return match
        exact = [0, 1] if match.name == "XMATCH" else [0]
        is_exact = (modes or match.name == "XMATCH") and all(
            is_omitted(mode) or (self.steering.numbers(mode) == number).all()
            for mode, number in zip(modes, exact, strict=False)
        )
        if not is_exact or min(line.area.shape) > 1:
            raise WaitingError
        area = Area(*map(int, map(common, self.steering.edges(line))))
        known = int(unknown.read(str(line.sheet), area).argmax())
        if not known:
            raise WaitingError
        shape = (known, 1) if area.shape[1] == 1 else (1, known)
        start = Reference(line.sheet, Area.at(*area[:2], *shape), (True,) * 4, line.span)
        shorter = replace(match, arguments=[wanted, start, *modes])
        if (is_missing := arrays.is_na(self.steering.values(shorter))).any():
            self.steering.is_partly_known |= not is_missing.all()
            raise WaitingError
        return shorter

    def _line(self, table: Reference, axis: int, last: bool = False) -> Reference:
        """Its first or last column, or with `axis` 1 its row."""
        edges = self.steering.edges(table)
        edges[1 - axis] = edges[3 - axis] = edges[(3 if last else 1) - axis]
        return self.steering.reference(table.sheet, edges, table.span)

    def _table_lookup(self, call: Call) -> Node:
        wanted, cells, number, *rest = call.arguments
        table, axis = self._located(cells), int(call.name == "HLOOKUP")
        is_ordered = common(self.steering.numbers(rest[0]) != 0) if rest else True
        kind = Literal(float(is_ordered), call.span)
        match = Call("MATCH", [wanted, self._line(table, axis), kind], call.span)
        along, across = sound(self._position(match)), np.trunc(self.steering.numbers(number))
        refuse(across < 1, VALUE)
        row, column = (across, along) if axis else (along, across)
        return self._within(table, row, column, call)

    def _vector_lookup(self, call: Call) -> Node:
        wanted, cells, *rest = call.arguments
        table = self._located(cells)
        axis = int(table.area.shape[1] > table.area.shape[0])
        results = rest[0] if rest else self._line(table, axis, last=True)
        match = Call("MATCH", [wanted, self._line(table, axis)], call.span)
        return self._index(Call("INDEX", [results, match], call.span))

    def _summary(self, call: Call) -> Node:
        """SUMIFS as the SUM of the runs of cells that meet its criteria."""
        cells, *tests = values_first(call.name, call.arguments)
        table = self._located(cells)
        tests[::2] = map(self._located, tests[::2])
        shapes = {self._located(one).area.shape for one in tests[::2]}
        if shapes != {table.area.shape} or len(tests) % 2:
            raise NoCellsError(VALUE)
        given = [self.steering.together(test, bare=n % 2 == 0) for n, test in enumerate(tests)]
        if any(criterion.shape[2:] != (1, 1) for criterion in given[1::2]):
            raise FormulaError("an array of criteria has no one set of cells")
        found: list[Array] = []

        def listed(_: Array, hits: Array) -> float:
            found.append(_runs(np.sort(hits), given[0].shape[3]))
            return len(found) - 1

        numbers = where_met(listed, given[0], *given)[:, :, 0, 0].astype(int)
        if not common(np.array([len(runs) for runs in found])):
            if SUMMARIES[call.name] == "AVERAGE":
                raise NoCellsError(DIV0)
            return Literal(0.0, call.span)
        runs = (
            np.array(found)[numbers].transpose(2, 3, 0, 1) + self.steering.edges(table)[[0, 1] * 2]
        )
        parts: list[Node] = [self.steering.reference(table.sheet, run, call.span) for run in runs]
        return Call(SUMMARIES[call.name], parts, call.span)


def _runs(hits: Array, width: int) -> Array:
    """The edges of each run of neighbours, among rising flat positions in a table that wide."""
    if not hits.size:
        return np.empty((0, 4), int)
    breaks = (np.diff(hits) > 1) | ((hits[1:] % width == 0) & (width > 1))
    first, last = hits[np.append(True, breaks)], hits[np.append(breaks, True)]
    return np.column_stack([*np.divmod(first, width), *np.divmod(last, width)])
