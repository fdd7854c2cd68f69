"""The reports of verify on a terminal."""

import sys
from collections import Counter
from typing import cast

from rich.console import Console
from rich.text import Text

from xlgmm.api.verify import (
    Finding,
    Repair,
    Report,
    Result,
    details,
    fit_rows,
    headline,
    ordered,
    places,
)
from xlgmm.errors import printable

_COLOURS = {
    "pass": "bold green",
    "fail": "bold red",
    "inconclusive": "bold yellow",
    "unreadable": "bold magenta",
    "error": "bold red",
    "warning": "bold yellow",
}
_WIDEST = 100


def print_report(result: Result, marks: str | None) -> None:
    page, book, report = _Page(), result.file, cast(Report, result.report)
    page.line(_verdict(report.verdict), f"  {book}")
    if summary := headline(report):
        page.prose("", summary)
    for number, finding in enumerate(ordered(report), 1):
        _print_finding(page, number, finding)
    if rows := fit_rows(report):
        page.line()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            figures = (
                cell.rjust(width + 3) for cell, width in zip(row[1:], widths[1:], strict=True)
            )
            page.line((row[0].ljust(widths[0]) + "".join(figures), "bold" * (row is rows[0])))
    if report.checked:
        page.line()
        page.line(("Checked", "bold"))
        for sentence in report.checked:
            page.prose("  - ", sentence)
    if report.repair:
        _print_repair(page, report.repair, report.findings)
    if written := [path for path in (result.annotated, marks) if path]:
        page.line()
        for path in written:
            page.line(f"Wrote {path}")


def _print_repair(page: "_Page", repair: Repair, before: list[Finding]) -> None:
    page.line()
    page.line(("Repaired copy", "bold"))
    what = f"{places(repair.cells)} corrected" if repair.cells else "no cell corrected"
    page.prose("", f"Wrote {repair.file}, with {what}.")
    for note in repair.notes:
        page.prose("", note)
    page.line("Checked again: ", _verdict(repair.verdict))
    if repair.verdict == "pass":  # warnings that the errors hid, such as a Solver to run again
        left = [finding for finding in repair.findings if finding not in before]
    else:
        page.line("Not mended:")
        left = [one for one in repair.findings if one.severity == "error"] or repair.findings
    for number, finding in enumerate(left, 1):
        _print_finding(page, number, finding)


def print_summary(
    results: list[Result], marked: str | None, repaired: str | None, marks: str | None
) -> None:
    """A line for each file, and then what was written."""
    page = _Page()
    width = min(60, max(len(str(result.file)) for result in results))
    for result in results:
        reason = _reason(result.report) + _mended(result.report) if result.report else result.error
        verdict = _verdict(result.verdict, len("inconclusive"))
        page.line(verdict, f"  {result.file!s:{width}}  {reason}".rstrip())
    page.line()
    tally = Counter(result.verdict for result in results)
    counts = ", ".join(f"{tally[verdict]} {verdict}" for verdict in _COLOURS if tally[verdict])
    page.line(f"{counts}. Verify a file alone for its full report.")
    for kind, folder in (("marked", marked), ("repaired", repaired)):
        if folder and tally.total() > tally["unreadable"]:
            page.line(f"Wrote the {kind} copies in {folder}")
    if marks:
        page.line(f"Wrote {marks}")


def _mended(report: Report) -> str:
    if not report.repair or report.verdict == report.repair.verdict != "fail":
        return ""
    if report.repair.verdict == "pass":
        return "; the repaired copy passes"
    left = _errors(report.repair.findings)
    return f"; not mended: {left}" if left else "; the repaired copy is inconclusive"


def _reason(report: Report) -> str:
    findings = ordered(report)
    if report.verdict == "pass" or not findings:
        return headline(report)
    if report.verdict == "inconclusive":
        return findings[0].message
    return _errors(findings)


def _errors(findings: list[Finding]) -> str:
    errors = [finding for finding in findings if finding.severity == "error"]
    return places([" at ".join([error.kind, *error.cells[:1]]) for error in errors], 3)


def _print_finding(page: "_Page", number: int, finding: Finding) -> None:
    page.line()
    where = f" at {places(finding.cells)}" if finding.cells else ""
    severity = finding.severity, _COLOURS[finding.severity]
    page.line(f"{number}. ", severity, (f" {finding.kind}{where}", "bold"))
    page.prose("   ", finding.message)
    for label, text in details(finding).items():
        if text.startswith("="):  # on one line, so that it can be copied
            page.line(f"   {label:10}", (text, "cyan"))
        else:
            page.prose(f"   {label:10}", text)


def _verdict(verdict: str, width: int = 0) -> tuple[str, str]:
    return verdict.upper().ljust(width), _COLOURS[verdict]


class _Page:
    """Prints a workbook's text as text: never as markup, and without its control characters."""

    def __init__(self) -> None:
        self._console = Console(file=sys.stdout, soft_wrap=True)

    def line(self, *parts: str | tuple[str, str]) -> None:
        styled = ((part, "") if isinstance(part, str) else part for part in parts)
        self._console.print(Text.assemble(*((printable(text), style) for text, style in styled)))

    def prose(self, lead: str, text: str) -> None:
        if not self._console.is_terminal:
            self.line(lead, text)
            return
        width = max(20, min(self._console.width, _WIDEST) - len(lead))
        for number, line in enumerate(Text(printable(text)).wrap(self._console, width)):
            self.line(" " * len(lead) if number else lead, line.plain.rstrip())
