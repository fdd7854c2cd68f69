"""Lift every formula that has to do with a table, and keep track of which cell is which node."""

from collections import defaultdict

import numpy as np

from xlgmm import progress
from xlgmm.audit.cells import Cells, Place, places_in
from xlgmm.audit.data import Table, read_as_numbers
from xlgmm.audit.lifting import Lifter
from xlgmm.audit.program import CELL, COLUMN, INPUT, MIXED, UNKNOWN, Node, Program, ancestors
from xlgmm.audit.slides import Slide, has_slid, points_ahead
from xlgmm.audit.symbols import (
    EVERY_POINT,
    MAX_ITEMS,
    NO_POINT,
    Algebra,
    Item,
    Matrix,
    Symbol,
    TooIntricateError,
)
from xlgmm.audit.world import World, mask_of
from xlgmm.sheet import arrays
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.formula import Reference
from xlgmm.sheet.schedule import Filled, Piece

_SMALL_RANGE = 40
_SIDE_TABLE = 50
_SALT = np.random.default_rng(0).integers(1, 1 << 62, 997)
_LOOSE_CELLS = 2_000  # a larger block that never meets the data is taken as it stands


class Decompiled:
    """`points[lane]` gives the point of each of a lane's places."""

    def __init__(self, cells: Cells, table: Table, scalars: frozenset[Place] = frozenset()) -> None:
        self.cells, self.table, self.program = cells, table, Program()
        columns = [held[0].bits(cells) for held in table.columns]
        self.actual = World(cells, columns)
        filled_in = np.flatnonzero(~np.isnan(read_as_numbers(columns[0])))
        self.algebra = Algebra(self.program, self.actual, mask_of(filled_in))
        self.points: dict[Node, list[int]] = {}
        self.slides: list[Slide] = []
        self._scalars = scalars
        self._nodes = {sheet: cells.grid(sheet, -1) for sheet in cells.stores}
        self._points = {sheet: cells.grid(sheet, NO_POINT) for sheet in cells.stores}
        self._inputs: dict[Place, Item] = {}
        self._fills: dict[Filled, set[Reference]] = {}
        self._along: dict[Filled, int] = {}
        self._one_by_one: set[Filled] = set()
        self._ranges: dict[tuple[str, Area], Symbol] = {}
        self._lanes: dict[Node, list[Node]] = defaultdict(list)
        self._taken: dict[Node, int] = {}
        self.columns = [self._column(number) for number in range(len(columns))]
        following = table.following
        related = cells.upstream(following)
        refused = {refusal.piece for refusal in cells.values.refusals}
        order = cells.values.order
        for done, piece in enumerate(order):
            if done % 64 == 0:
                progress.report("Reading the formulas", done, len(order))
            if piece in refused:
                self._put(
                    self._leaf(UNKNOWN, piece.filled, piece.area), piece.filled.sheet, piece.area
                )
            elif piece.filled in following or (
                piece.filled in related and piece.area.size <= _LOOSE_CELLS
            ):
                self._piece(piece)
        self.program.sealed = True

    def _column(self, number: int) -> Node:
        node = self.program.new(COLUMN, (), number)
        lines = self.table.columns[number]
        node.places = [lines[0].place(self.cells, point) for point in range(self.table.n)]
        self.points[node] = list(range(self.table.n))
        for line in lines:
            self._nodes[line.sheet][line.rows, line.columns] = node.id
            self._points[line.sheet][line.rows, line.columns] = np.arange(self.table.n)
        return node

    def _leaf(self, op: str, filled: Filled, area: Area) -> Node:
        node = self.program.new(op)
        node.places, node.filled = [Place(filled.sheet, area.top, area.left)], filled
        return node

    def _put(self, node: Node, sheet: str, area: Area) -> None:
        window = self.cells.stores[sheet].window(area)
        self._nodes[sheet][window] = node.id

    def item(self, place: Place) -> Item:
        index = self.cells.index(place)
        number = self._nodes[place.sheet].item(index)
        if number >= 0:
            return self.program.nodes[number], self._points[place.sheet].item(index)
        if place not in self._inputs:
            node = self.program.new(INPUT)
            node.places, self._inputs[place] = [place], (node, NO_POINT)
        return self._inputs[place]

    def mend(self, place: Place, lane: Node, point: int) -> None:
        """From now on, read the cell as if it did what the rest of its lane does."""
        if -1 not in (index := self.cells.index(place)):
            self._nodes[place.sheet][index], self._points[place.sheet][index] = lane.id, point
            self._ranges.clear()

    def read(self, sheet: str, area: Area) -> Symbol:
        if area.top == area.bottom and area.left == area.right:
            return self.item(Place(sheet, area.top, area.left))
        if (sheet, area) not in self._ranges:
            self._ranges[sheet, area] = self._along_points(sheet, area) or self._listed(sheet, area)
        return self._ranges[sheet, area]

    def _listed(self, sheet: str, area: Area) -> Matrix:
        if area.size > MAX_ITEMS:
            raise TooIntricateError
        columns = range(area.left, area.right + 1)
        rows = range(area.top, area.bottom + 1)
        return Matrix(
            [[self.item(Place(sheet, row, column)) for column in columns] for row in rows]
        )

    def _along_points(self, sheet: str, area: Area) -> Matrix | None:
        """The range as lanes, if most of the points run along it in their order."""
        n, store = self.table.n, self.cells.stores[sheet]
        enough = max(self.algebra.needed.bit_count() // 2, 1) + 1
        if area.size < enough:
            return None
        window = store.window(area)
        grids = [grid[window] for grid in (self._nodes[sheet], self._points[sheet], store.bits)]
        is_grid = min(grids[0].shape) > 1 and grids[0].size == n and np.ptp(grids[1]) == n - 1
        ways = [(0, [grid.reshape(-1, 1, order="F") for grid in grids])] if is_grid else []
        for axis, (nodes, points, bits) in [*ways, (0, grids), (1, [grid.T for grid in grids])]:
            if len(nodes) < enough or not nodes.size:
                continue
            positions = np.arange(len(nodes))
            offsets = (positions - points[:, 0])[points[:, 0] >= 0]
            if len(offsets) < enough:
                continue
            offset = _commonest(offsets)
            expected = positions - offset
            inside = (expected >= 0) & (expected < n)
            mask, lanes = (1 << n) - 1, []
            for line in range(nodes.shape[1]):
                in_step = inside & (points[:, line] == expected)
                if np.count_nonzero(in_step) < enough:
                    break
                lane = _commonest(nodes[in_step, line])
                mask &= mask_of(expected[in_step & (nodes[:, line] == lane)])
                lanes.append((self.program.nodes[lane], EVERY_POINT))
            else:
                if np.nan_to_num(arrays.only_numbers(bits[~inside], 0)).any():
                    mask |= self.algebra.stray
                matrix = Matrix([lanes], 0, mask, offset)
                return matrix.transposed() if axis else matrix
        return None

    def lift(self, filled: Filled, place: Place) -> Item:
        """What a formula would give in a cell."""
        tile = self.cells.tile(place)
        result = Lifter(self.algebra, self.read, filled, tile, self._fills.get(filled)).result()
        position = place.row - tile.top, place.column - tile.left
        if result.axis is None:
            return self.algebra.at(result, *position)
        node, _ = self.algebra.at(result, *position)
        return node, position[result.axis] - result.offset

    def _piece(self, piece: Piece) -> None:
        filled = piece.filled
        if filled not in self._fills:
            self._fills[filled] = self._standing_still(filled) if filled.tile == (1, 1) else set()
        if filled.tile != (1, 1) or piece.area.size < 3 or filled in self._one_by_one:
            for part in piece.split(True, True):
                self._tile(filled, part.area)
            return
        nodes, points = self._footprints(piece)
        own = points.max(axis=0, initial=NO_POINT)
        if own.max() < 0 and self._is_side_table(piece, nodes):
            return
        pattern = np.concatenate([nodes, np.where(points >= 0, own - points, -1)])
        keys = _SALT[np.arange(len(pattern)) % len(_SALT)] @ pattern
        order = np.argsort(keys, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
        top, left, width = piece.area.top, piece.area.left, piece.area.shape[1]
        for group in sorted(groups, key=lambda members: members[0]):
            rows, columns = top + group // width, left + group % width
            first = Area.at(int(rows[0]), int(columns[0]))
            self._tile(filled, first, (rows, columns, own[group] - own[group[0]]))

    def _is_side_table(self, piece: Piece, nodes: Array) -> bool:
        """A long block that runs down other typed numbers, such as the grid of a chart."""
        if (
            piece.area.size < _SIDE_TABLE
            or not (nodes[:, 1:] < np.minimum(nodes[:, :1], 0)).all(axis=1).any()
        ):
            return False
        return {"INDEX", "VLOOKUP", "HLOOKUP"}.isdisjoint(self.cells.shape(piece.filled))

    def _footprints(self, piece: Piece) -> tuple[Array, Array]:
        """For each cell of the piece, the nodes and points under its moving references."""
        area, origin = piece.area, piece.filled.block.area
        rows, columns = (grid.ravel() for grid in np.indices(area.shape))
        nodes, points = [], []
        for node in piece.filled.references:
            first = node.moved(area.top - origin.top, area.left - origin.left)
            sheet, fixed = str(node.sheet), node.fixed
            down, across = rows * (not all(fixed[::2])), columns * (not all(fixed[1::2]))
            if not (down[-1] or across[-1]):
                continue
            if first.size > _SMALL_RANGE or fixed[:2] != fixed[2:]:
                nodes.append(down * area.shape[1] + across)
                points.append(np.full(area.size, NO_POINT))
                continue
            reach, store = piece.reach(node), self.cells.stores[sheet]
            held, their = (store.read(reach, grid[sheet]) for grid in (self._nodes, self._points))
            held = np.where(held < 0, -1 - np.arange(held.size).reshape(held.shape), held)
            for row, column in np.ndindex(first.shape):
                nodes.append(held[down + row, across + column])
                points.append(their[down + row, across + column])
        shape = len(nodes), area.size
        return np.array(nodes, np.int64).reshape(shape), np.array(points, np.int64).reshape(shape)

    def _standing_still(self, filled: Filled) -> set[Reference]:
        """In a block that runs along the points, the fixed references to one of them.

        Notes on the way the references that slide, and gives one that runs over nothing but empty
        cells a lane of them, so that the block still counts as one.
        """
        anchored = set()
        for axis, length in enumerate(filled.block.area.shape):
            if 2 * length <= self.table.n or length < 3:
                continue
            lines = [node for node in filled.references if node.area.shape[axis] == 1]
            moving = [node for node in lines if not node.fixed[axis]]
            for node in moving:
                if length == self.table.n:
                    self._fill_void(filled, node)
                    if ahead := points_ahead(self.cells, self._points, node, axis):
                        self.slides.append(Slide(filled, node, axis, ahead))
            moving = [
                node
                for node in moving
                if not points_ahead(self.cells, self._points, node, axis) or length != self.table.n
            ]
            if not any(self._advances(node, axis) for node in moving):
                continue
            self._along[filled] = axis
            for node in lines:
                first = Place(str(node.sheet), *node.area[:2])
                if all(node.fixed) and self.item(first)[1] >= 0:
                    anchored.add(node)
                elif (
                    node in moving
                    and self.item(first)[1] < 0
                    and has_slid(self.cells, filled, node, axis)
                ):
                    self.slides.append(Slide(filled, node, axis))
        return anchored

    def _fill_void(self, filled: Filled, node: Reference) -> None:
        sheet, reach = str(node.sheet), Piece(filled, filled.block.area).reach(node)
        store = self.cells.stores[sheet]
        if (
            node.area.size == 1
            and reach.size == self.table.n
            and arrays.is_empty(store.bits[store.window(reach)]).all()
        ):
            if self.item(Place(sheet, *reach[:2]))[0].op != INPUT:
                return
            void = self.program.new(INPUT)
            void.vector, void.places = True, places_in(sheet, reach)
            self._inputs |= {place: (void, point) for point, place in enumerate(void.places)}
            self._one_by_one.add(filled)

    def _advances(self, node: Reference, axis: int) -> bool:
        """Whether the reference goes from one point to the next as it moves along the axis."""
        first, second = (
            Place(str(node.sheet), *node.moved(step * (1 - axis), step * axis)[:2])
            for step in (0, 1)
        )
        if (point := self.item(first)[1]) < 0:
            return False
        owner = self.cells.block(first)
        if owner in self._along and owner is self.cells.block(second):
            return self._along[owner] == axis
        return self._points[second.sheet].item(self.cells.index(second)) == point + 1 or (
            self._inputs.get(second, (None, NO_POINT))[1] == point + 1
        )

    def _tile(
        self, filled: Filled, tile: Area, alike: tuple[Array, Array, Array] | None = None
    ) -> None:
        """Lift one formula. `alike` gives the cells that do the same, some points further on."""
        sheet = filled.sheet
        lifter = Lifter(self.algebra, self.read, filled, tile, self._fills[filled])
        result = lifter.result()
        if result.axis is not None and tile.shape[result.axis] > 1:
            self._spread(filled, tile, result)
            return
        if result.axis is not None:
            result = Matrix([[(node, 0) for node, _ in row] for row in result.rows])
        if alike and len(alike[0]) > 1:
            node, point = result.rows[0][0]
            rows, columns, further = (part.tolist() for part in alike)
            places = [Place(sheet, row, column) for row, column in zip(rows, columns, strict=True)]
            if not lifter.placed and self._scalars.isdisjoint(places):
                self._assign(filled, node, places, [point + step for step in further])
                return
            for place in places:
                self._tile(filled, place.area)
            return
        for place in places_in(sheet, tile):
            node, point = self.algebra.at(result, place.row - tile.top, place.column - tile.left)
            if place in self._scalars:
                node, point = self.algebra.constant((node, point))
            self._assign(filled, node, [place], [point])

    def _spread(self, filled: Filled, tile: Area, result: Matrix) -> None:
        """An array formula with a cell for each point."""
        axis = result.axis
        assert axis is not None
        length = min(tile.shape[axis], self.table.n + result.offset)
        positions = range(max(result.offset, 0), length)
        points = [position - result.offset for position in positions]
        for line in range(tile.shape[1 - axis]):
            node, _ = self.algebra.at(result, *((line, 0) if axis else (0, line)))
            corners = [(line, p) if axis else (p, line) for p in positions]
            places = [Place(filled.sheet, tile.top + r, tile.left + c) for r, c in corners]
            self._assign(filled, node, places, points)

    def _assign(
        self, filled: Filled, expression: Node, places: list[Place], points: list[int]
    ) -> None:
        if not places:
            return
        if expression.vector:
            node = self._lane(filled, expression, places[0], points)
        else:
            node, points = self.program.new(CELL, (expression,)), [NO_POINT] * len(places)
            node.filled = filled
        node.places += places
        nodes, their = self._nodes[filled.sheet], self._points[filled.sheet]
        if len(places) == 1:
            index = self.cells.index(places[0])
            nodes[index], their[index] = node.id, points[0]
        else:
            rows, columns = np.transpose([self.cells.index(place) for place in places])
            nodes[rows, columns], their[rows, columns] = node.id, points

    def _lane(self, filled: Filled, expression: Node, first: Place, points: list[int]) -> Node:
        """The lane that these cells continue, or a new one."""
        mask = mask_of(np.array(points)) if len(points) > 1 else 1 << max(points[0], 0)
        lanes = self._lanes[self.program.likeness(expression)]
        open_lanes = [
            lane
            for lane in lanes[-8:]
            if lane.places[0].sheet == first.sheet and not self._taken[lane] & mask
        ]
        fitting = [lane for lane in open_lanes if self._continues(lane, first, points[0])]
        # Cells typed one by one may lie anywhere, unless the lane has shown that it is a line.
        loose = [
            lane
            for lane in open_lanes
            if len(lane.places) < 2
            or not self._continues(lane, lane.places[1], self.points[lane][1])
        ]
        if fitting or loose:
            lane = (fitting or loose)[0]
        else:
            lane = self.program.new(CELL, (expression,))
            lanes.append(lane)
            self._taken[lane], self.points[lane] = 0, []
        if len(points) >= len(self.points[lane]):
            lane.filled = filled
        self._taken[lane] |= mask
        self.points[lane] += points
        return lane

    def _continues(self, lane: Node, place: Place, point: int) -> bool:
        first, further = lane.places[0], point - self.points[lane][0]
        gap = place.row - first.row, place.column - first.column
        data = self.columns[0].places
        start, end = data[self.points[lane][0]], data[min(point, len(data) - 1)]
        return gap in ((further, 0), (0, further), (end.row - start.row, end.column - start.column))


def _commonest(values: Array) -> int:
    if values.min() == values.max():
        return int(values[0])
    distinct, first, counts = np.unique(values, return_index=True, return_counts=True)
    return int(distinct[np.lexsort((first, -counts))[0]])


def decompile(cells: Cells, table: Table) -> Decompiled:
    """A cell that copies one point may be a starting mean, which shows only once it is used."""
    lifted = Decompiled(cells, table)
    if lifted.algebra.mixings < 2:
        return lifted
    mixed = [node for node in lifted.program.nodes if node.op == MIXED]
    copies = {
        place
        for node in (ancestors(mixed) if lifted.algebra.mixings >= table.n - 2 else ())
        if node.op == CELL
        and node.vector
        and not node.level
        and 2 * len(node.places) <= table.n
        and not any(term.centring() for term in node.terms())
        and all(len(read.places) * 2 > table.n for read in node.reads() if read.vector)
        for place in node.places
    }
    return Decompiled(cells, table, frozenset(copies)) if copies else lifted
