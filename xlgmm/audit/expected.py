"""Whether a sheet fits the data that were set, in any order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xlgmm.audit.findings import Finding, Report
from xlgmm.audit.report.presentation import counted
from xlgmm.sheet import arrays
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.model import Constants, Workbook

_SAME = 1e-9  # relative; allows for digits lost in pasting, and for no slip in typing
_BASES, _LARGEST_LOGARITHM = (np.e, 10.0, 2.0), 100
_MOST_LISTED, _MOST_CELLS = 8, 50


class Expected(NamedTuple):
    """The data that were set: what to call their source, and each column's values."""

    source: str
    columns: dict[str, Array]


class _Difference(NamedTuple):
    missing: list[float]
    extra: list[float]
    held: Array


def with_data_check(
    report: Report, forms: Sequence[Array], expected: Expected, book: Workbook
) -> Report:
    """`forms` are the fit's data, as typed and as formulas pass them on. Any one may match."""
    if not forms:
        said = f"No data were found to compare with {expected.source}."
        return replace(
            report,
            verdict="fail" if report.verdict == "fail" else "inconclusive",
            findings=[*report.findings, Finding("warning", "not-checked", [], said)],
        )
    errors, forms = [], [form[np.isfinite(form)] for form in forms]
    # A sheet may fit the logarithms of the data.
    small = [form for form in forms if np.all(np.abs(form) < _LARGEST_LOGARITHM)]
    forms += [np.power(base, form) for base in _BASES for form in small]
    matched = []
    for name, values in expected.columns.items():
        differences = (_difference(values, form) for form in forms)
        closest = min(differences, key=lambda one: len(one.missing) + len(one.extra))
        matched += [] if closest.missing or closest.extra else [(values, closest.held)]
        if (closest.missing or closest.extra) and not _is_rescaled(values, forms, book):
            source = f"column {name!r} of " * (len(expected.columns) > 1) + expected.source
            cells = list(_cells_of_extras(book, closest))[:_MOST_CELLS]
            errors.append(Finding("error", "wrong-data", cells, _message(source, values, closest)))
    if len(matched) == len(expected.columns) > 1 and not _are_paired_alike(matched):
        said = f"The sheet has the values of {expected.source}, but not in the same rows together."
        errors.append(Finding("error", "wrong-data", [], said))
    if errors:
        return replace(report, verdict="fail", findings=errors + report.findings, data_match=False)
    said = f"The data are those of {expected.source}."
    return replace(report, checked=[*report.checked, said], data_match=True)


def _difference(wanted: Array, held: Array) -> _Difference:
    """Walks down both in order, so that a value that occurs twice must be there twice."""
    left, right = np.sort(wanted).tolist(), np.sort(held).tolist()
    missing, extra = [], []
    while left and right:
        if abs(left[-1] - right[-1]) <= _SAME * abs(left[-1]):
            del left[-1], right[-1]
        elif left[-1] > right[-1]:
            missing.append(left.pop())
        else:
            extra.append(right.pop())
    return _Difference(left + missing[::-1], right + extra[::-1], held)


def _are_paired_alike(columns: list[tuple[Array, Array]]) -> bool:
    """Each column as it was set and as it is held. One that was sorted alone breaks the rows up."""
    if len({len(wanted) for wanted, _ in columns}) > 1:
        return True
    wanted, held = (np.column_stack(side) for side in zip(*columns, strict=True))
    return np.allclose(wanted[np.lexsort(wanted.T)], held[np.lexsort(held.T)], _SAME, 0)


def _is_rescaled(wanted: Array, forms: Sequence[Array], book: Workbook) -> bool:
    """Whether the data are typed in the book, and fitted in other units or standardised."""

    def standard(x: Array) -> Array:
        return np.sort(x - x.mean()) / (x.std() or 1.0)

    return any(
        len(form) == len(wanted) and np.allclose(standard(form), standard(wanted), 0, _SAME)
        for form in forms
    ) and any(
        not _difference(wanted, typed[np.isfinite(typed)]).missing
        for typed in (_numbers(block) for _, block in _typed(book))
    )


def _typed(book: Workbook) -> Iterator[tuple[str, Constants]]:
    for sheet in book.sheets:
        yield from ((sheet.name, block) for block in sheet.blocks if isinstance(block, Constants))


def _numbers(block: Constants) -> Array:
    return arrays.only_numbers(arrays.from_grid(block.values), np.nan)


def _message(source: str, wanted: Array, difference: _Difference) -> str:
    missing, extra, held = difference
    sentences = [
        f"The sheet's data are not those of {source}: it has {counted(len(held), 'value')}, "
        f"and {len(wanted):,} {'was' if len(wanted) == 1 else 'were'} set."
    ]
    for label, values in (("Missing", missing), ("Extra", extra)):
        if values:
            shown = ", ".join(f"{value:.12g}" for value in values[:_MOST_LISTED])
            more = len(values) - _MOST_LISTED
            sentences.append(f"{label}: {shown}{f' and {more:,} more' * (more > 0)}.")
    return " ".join(sentences)


def _cells_of_extras(book: Workbook, difference: _Difference) -> Iterator[str]:
    """Only in lines that are mostly data, as a starting value or a counter may equal one."""
    for sheet, block in _typed(book):
        if block.area.size >= len(difference.held) / 2:
            values, (top, left, _, _) = _numbers(block), block.area
            is_data, along = np.isin(values, difference.held), int(np.argmax(values.shape))
            in_line = is_data.mean(along, keepdims=True) > 0.5
            for row, column in np.argwhere(in_line & np.isin(values, difference.extra)).tolist():
                yield f"{sheet}!{Area.at(top + row, left + column).a1()}"
