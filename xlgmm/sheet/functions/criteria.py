"""COUNTIF, SUMIF and their like."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from xlgmm.sheet import arrays
from xlgmm.sheet.arrays import VALUE, Array
from xlgmm.sheet.deadline import check_time
from xlgmm.sheet.functions import keys
from xlgmm.sheet.functions.logic import FIFTEEN_DIGITS
from xlgmm.sheet.functions.table import FUNCTIONS, define
from xlgmm.sheet.model import CellError, Value

T = TypeVar("T")

SUMMARIES = {"SUMIF": "SUM", "SUMIFS": "SUM", "AVERAGEIF": "AVERAGE", "AVERAGEIFS": "AVERAGE"}
SUMMARIES |= {"MAXIFS": "MAX", "MINIFS": "MIN"}

_CRITERION = re.compile("(<=|>=|<>|=|<|>|)(.*)", re.DOTALL)
_WORDS: dict[str, Value] = {"TRUE": True, "FALSE": False}
_WORDS |= {
    code: CellError(code) for code in ("#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!")
}
_EQUALITIES = ("", "=", "<>")
_WORTH_SORTING = 8  # distinct criteria


class _Criterion(NamedTuple):
    sign: str
    target: Value


def _parsed(criterion: Value) -> _Criterion:
    if isinstance(criterion, str) and (match := _CRITERION.fullmatch(criterion)):
        sign, text = match.groups()
        number = arrays.numeral(text)
        if sign and not text:  # blanks are equal to nothing, and no value is above or below it
            return _Criterion(sign if sign in _EQUALITIES else "<", None)
        return _Criterion(sign, _WORDS.get(text.upper(), text if number is None else number))
    return _Criterion("", 0.0 if criterion is None else criterion)


@dataclass
class _Index:
    keys: Array

    @cached_property
    def in_order(self) -> tuple[Array, Array]:
        order = self.keys.argsort(kind="stable")
        return order, self.keys[order]


class _Column:
    """One range with the criteria that are put to it. Most are met by one interval of keys."""

    def __init__(self, values: Array, criteria: Array) -> None:
        self._values = values = values.ravel()
        self._criteria = [_parsed(arrays.value_of(bits)) for bits in criteria.tolist()]
        targets = np.array([arrays.bits_of(one.target) for one in self._criteria], np.int64)
        floats, is_number = targets.view(np.float64), arrays.is_number(targets)
        slack = np.abs(floats) * FIFTEEN_DIGITS
        edges = np.where(
            is_number, np.array([floats - slack, floats + slack]).view(np.int64), targets
        )
        if any(isinstance(text, str) and sign not in _EQUALITIES for sign, text in self._criteria):
            found, edges = keys.sort_keys(values, edges)
        else:
            found, edges = keys.equality_keys(values), keys.equality_keys(edges)
        self._index = _Index(found)
        self._edges, self._kinds = edges.T.tolist(), keys.kind_of(edges[0]).tolist()

    def _interval(self, number: int) -> tuple[int, int]:
        """The keys from the first up to, but not including, the second."""
        (low, high), kind = self._edges[number], self._kinds[number]
        first, end = keys.first_key(kind), keys.first_key(kind + 1)
        ordered = {
            "<": (first, low),
            "<=": (first, high + 1),
            ">": (high + 1, end),
            ">=": (low, end),
        }
        return ordered.get(self._criteria[number].sign, (low, high + 1))

    def meets(self, number: int, among: Array | slice) -> Array:
        sign, target = self._criteria[number]
        if sign in _EQUALITIES and keys.has_wildcards(target):
            met = keys.fits_pattern(self._values[among], str(target))
        else:
            (low, end), found = self._interval(number), self._keys_for(number).keys[among]
            met = (found >= low) & (found < end)
            if target == "" and not sign:
                met |= arrays.is_empty(self._values[among])
        return ~met if sign == "<>" else met

    @cached_property
    def _with_numerals(self) -> _Index:
        is_text = arrays.is_text(self._values)
        floats, found = arrays.numbers(self._values[is_text]), self._index.keys.copy()
        found[is_text] = np.where(np.isnan(floats), found[is_text], keys.equality_keys(floats))
        return _Index(found)

    def _keys_for(self, number: int) -> _Index:
        """Text that reads as a number is equal to it, though it is also unequal to it."""
        sign, target = self._criteria[number]
        is_numeric = sign in ("", "=") and isinstance(target, float)
        return self._with_numerals if is_numeric and self._values.dtype == np.int64 else self._index

    def indexed(self, number: int) -> Array | None:
        """The positions that meet a criterion, if an index is worth making and can tell them."""
        sign, target = self._criteria[number]
        is_interval = sign != "<>" and target != "" and not keys.has_wildcards(target)
        if not is_interval or len(self._criteria) < _WORTH_SORTING:
            return None
        order, ordered = self._keys_for(number).in_order
        start, end = ordered.searchsorted(np.array(self._interval(number), np.int64))
        return order[start:end]


def _met_by_all(columns: list[_Column], number: int) -> Array:
    found = [(hits, one) for one in columns if (hits := one.indexed(number)) is not None]
    hits, first = min(found, key=lambda pair: pair[0].size, default=(None, columns[0]))
    if hits is None:
        hits = np.flatnonzero(first.meets(number, slice(None)))
    for column in columns:
        if column is not first:
            hits = hits[column.meets(number, hits)]
    return hits


def where_met(summary: Callable[[Array, Array], float], values: Array, *tests: Array) -> Array:
    """Summarise the flat values by the positions that pass every (range, criterion) pair."""
    ranges, criteria = tests[::2], tests[1::2]
    if len(ranges) != len(criteria) or any(part.shape[2:] != values.shape[2:] for part in ranges):
        return arrays.single(VALUE)
    tables = np.broadcast_shapes(*(part.shape[:2] for part in (values, *ranges)))
    wanted = np.stack(
        np.broadcast_arrays(*map(arrays.boxed, criteria), np.zeros((*tables, 1, 1), np.int64))[:-1],
        -1,
    )
    result = np.empty(wanted.shape[:-1])
    for formulas, (flat, *own) in _each_table(tables, values, *ranges):
        asked = list(map(tuple, wanted[formulas].reshape(-1, len(criteria)).tolist()))
        distinct = list(dict.fromkeys(asked))
        columns = list(map(_Column, own, np.array(distinct, np.int64).T))
        answers = {}
        for number, key in enumerate(distinct):
            check_time()
            answers[key] = summary(flat, _met_by_all(columns, number))
        result[formulas] = np.reshape([answers[key] for key in asked], result[formulas].shape)
    return result


def _each_table(
    tables: tuple[int, ...], *ranges: Array
) -> Iterator[tuple[tuple[slice, ...], list[Array]]]:
    """The formulas that share their ranges, and those ranges, flat."""
    for down, across in np.ndindex(tables):
        formulas = (
            slice(n, n + 1) if size > 1 else slice(None)
            for n, size in zip((down, across), tables, strict=True)
        )
        yield tuple(formulas), [r[down % r.shape[0], across % r.shape[1]].ravel() for r in ranges]


def values_first(name: str, arguments: Sequence[T]) -> Sequence[T]:
    """The arguments of SUMIF and AVERAGEIF in the order of SUMIFS."""
    return [arguments[::2][-1], *arguments[:2]] if name.endswith("IF") else arguments


def _summarised(name: str) -> Callable[..., Array]:
    def summary(values: Array, hits: Array) -> float:
        compute = FUNCTIONS[SUMMARIES[name]].compute
        assert compute
        return compute(values[hits][None, None, None] if hits.size else arrays.single(None)).item()

    return lambda *given: where_met(summary, *values_first(name, given))


def _counted(*tests: Array) -> Array:
    return where_met(lambda _, hits: hits.size, tests[0], *tests)


def _count_blank(values: Array) -> Array:
    is_blank = arrays.is_empty(values) | (arrays.boxed(values) == arrays.single(""))
    return is_blank.sum((2, 3), keepdims=True, dtype=np.float64)


define("COUNTIF", "rv", _counted)
define("COUNTIFS", "rv*rv", _counted)
define("COUNTBLANK", "r", _count_blank)
for _name in SUMMARIES:
    _prefix = "_xlfn." * (_name in ("MAXIFS", "MINIFS"))
    define(_prefix + _name, "rv?r" if _name.endswith("IF") else "rrv*rv", _summarised(_name))
