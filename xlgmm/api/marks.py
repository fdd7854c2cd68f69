"""A table with a row for each workbook that was checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xlgmm.api.options import Target
from xlgmm.audit.findings import Report
from xlgmm.audit.report.presentation import ordered, places
from xlgmm.errors import XlgmmError, printable
from xlgmm.package import open_package

_SHEET = "xlgmm marks"
_WIDTHS = {
    **{"File": 34, "Verdict": 14, "n": 7, "k": 5, "Steps": 8, "Data match": 9, "Errors": 8},
    **{"Warnings": 11, "First finding": 26, "Cells": 24, "Message": 60, "Fix": 50},
    "Repaired copy": 14,
}
_LONGEST_TEXT = 2000
_LINE_POINTS, _MOST_LINES = 15, 12


@dataclass(frozen=True)
class Result:
    """One file's `report` and marked copy, or the `error` that kept it from being checked."""

    file: Path
    report: Report | None = None
    error: str | None = None
    annotated: Path | None = None

    @property
    def verdict(self) -> str:
        return self.report.verdict if self.report else "unreadable"


def write_marks(target: Target | None, results: Sequence[Result]) -> None:
    if target:
        target.write(_workbook([_row(result) for result in results]))


def is_marks(path: Path) -> bool:
    """An earlier run's table may lie among the students' files."""
    try:
        with open_package(path, path.name) as package:
            return list(package.sheet_links()) == [_SHEET]
    except (XlgmmError, OSError):
        return False


def _row(result: Result) -> dict[str, Any]:
    row: dict[str, Any] = {"File": str(result.file), "Verdict": result.verdict}
    if not (report := result.report):
        return row | {"Message": result.error}
    severities = [finding.severity for finding in report.findings]
    row |= {"n": report.n, "k": report.k, "Steps": report.steps}
    row |= {"Errors": severities.count("error"), "Warnings": severities.count("warning")}
    if report.data_match is not None:
        row["Data match"] = "yes" if report.data_match else "no"
    if report.repair:
        row["Repaired copy"] = report.repair.verdict
    for first in ordered(report)[:1]:
        row |= {"First finding": first.kind, "Cells": places(first.cells, 3) or None}
        row |= {"Message": first.message, "Fix": first.fix}
    return row


def _workbook(rows: list[dict[str, Any]]) -> bytes:
    from dataclasses import replace
    from textwrap import wrap

    from xlgmm.layouts.plain_table import lay_out
    from xlgmm.sheet.calculator import calculate
    from xlgmm.sheet.model import Workbook
    from xlgmm.sheet.writer import workbook_bytes

    names = [n for n in _WIDTHS if n != "Repaired copy" or any(n in row for row in rows)]
    columns = {name: [_cell(row.get(name)) for row in rows] for name in names}
    sheet = lay_out(_SHEET, columns).sheet
    # A plain table cuts long text off, and a message is no use in part.
    for block in sheet.blocks:
        block.style = replace(block.style, wrap=True)
    sheet.look.widths.update(enumerate(_WIDTHS[name] for name in names))
    for number in range(len(rows)):
        lines = max(len(wrap(str(columns[n][number] or ""), _WIDTHS[n] - 2)) for n in names)
        sheet.look.heights[number + 1] = _LINE_POINTS * min(lines, _MOST_LINES) + 4
    book = Workbook([sheet])
    return workbook_bytes(book, calculate(book))


def _cell(value: Any) -> Any:
    return printable(value)[:_LONGEST_TEXT] if isinstance(value, str) else value
