"""A *world* is a value for every cell. The same formulas give another world from other inputs."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy

import numpy as np

from xlgmm.audit.places import Place
from xlgmm.sheet import arrays
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.evaluator import Evaluator
from xlgmm.sheet.formula import FormulaError
from xlgmm.sheet.model import Value
from xlgmm.sheet.schedule import Piece
from xlgmm.sheet.store import Store

Application = tuple[str, tuple[Array, ...], Array]
"""A function's name, its arguments and its result."""
_NUMBERS_AS_SLOW_AS_A_CALL = 2_000


class World:
    def __init__(self, stores: dict[str, Store], deadline: float | None) -> None:
        self.stores, self.deadline = stores, deadline
        self._lines = {
            name: [{line: n for n, line in enumerate(used)} for used in (store.rows, store.columns)]
            for name, store in stores.items()
        }
        self.work = 0
        """How many functions have been worked out in it."""
        self._held: dict[str, tuple[Array, Array]] = {}

    def window(self, sheet: str, area: Area) -> tuple[slice, slice]:
        return self.stores[sheet].window(area)

    def index(self, place: Place) -> tuple[int, int]:
        rows, columns = self._lines[place.sheet]
        return rows.get(place.row, -1), columns.get(place.column, -1)

    def value(self, place: Place) -> Value:
        return arrays.value_of(self.stores[place.sheet].bits.item(self.index(place)))

    def number(self, place: Place) -> float:
        """NaN for whatever is not a number."""
        return self.stores[place.sheet].bits.view(np.float64).item(self.index(place))

    def numbers(self, places: Iterable[Place]) -> Array:
        return np.array([self.number(place) for place in places])

    def bits(self, piece: Piece) -> Array:
        store = self.stores[piece.filled.sheet]
        return store.bits[store.window(piece.area)]

    def of(self, piece: Piece) -> Array:
        return self.bits(piece).view(np.float64)

    def holding(self, typed: Mapping[Place, float]) -> "World":
        """A copy in which those cells keep those numbers, whatever formulas they have."""
        other = copy(self)
        other.stores = {name: copy(store) for name, store in self.stores.items()}
        other._held = {name: (a.copy("F"), b.copy("F")) for name, (a, b) in self._held.items()}
        for store in other.stores.values():
            store.bits = store.bits.copy("F")
        for place, number in typed.items():
            bits = other.stores[place.sheet].bits
            if place.sheet not in other._held:
                other._held[place.sheet] = np.zeros_like(bits, bool), np.zeros_like(bits)
            at, (is_held, held) = self.index(place), other._held[place.sheet]
            is_held[at] = True
            bits[at] = held[at] = arrays.bits_of(float(number))
        return other

    def calculate(self, pieces: Iterable[Piece]) -> "World":
        evaluator = _Counter(self.stores, self.deadline)
        self._calculate(pieces, evaluator)
        self.work += evaluator.count + 1
        return self

    def observe(self, pieces: Iterable[Piece]) -> list[Application]:
        """Calculate the pieces again, and give all that was worked out inside their formulas."""
        observer = _Observer(self.stores, self.deadline)
        observer.seen = []
        self._calculate(pieces, observer)
        return observer.seen

    @contextmanager
    def restoring(self, pieces: Iterable[Piece]) -> Iterator[None]:
        """Whatever is done to those pieces' values is undone afterwards."""
        saved = [(bits := self.bits(piece), bits.copy()) for piece in pieces]
        try:
            yield
        finally:
            for bits, before in saved:
                bits[...] = before

    def _calculate(self, pieces: Iterable[Piece], evaluator: Evaluator) -> None:
        for piece in pieces:
            if piece.filled.problem or piece.circular:
                continue
            try:
                evaluator.fill(piece)
            except (FormulaError, RecursionError):
                self.of(piece)[...] = arrays.UNKNOWN
            if held := self._held.get(piece.filled.sheet):
                window = self.window(piece.filled.sheet, piece.area)
                np.copyto(self.bits(piece), held[1][window], where=held[0][window])


class _Counter(Evaluator):
    count = 0

    def _apply(self, name: str, *arguments: Array) -> Array:
        result = super()._apply(name, *arguments)
        self.count += 1 + result.size // _NUMBERS_AS_SLOW_AS_A_CALL
        return result


class _Observer(Evaluator):
    _MOST = 4_000  # a whole run of EM may hide in one formula, and only its start is wanted
    seen: list[Application]

    def _apply(self, name: str, *arguments: Array) -> Array:
        result = super()._apply(name, *arguments)
        if len(self.seen) < self._MOST:
            self.seen.append((name, arguments, result))
        return result
