"""The reports of verify on a terminal."""

import sys
from collections import Counter
from pathlib import Path

from rich.console import Console
from rich.text import Text

from xlgmm.api.verify import Finding, Report, details, fit_rows, headline, ordered, places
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


def print_report(book: Path, report: Report, copy: Path | None) -> None:
    page = _Page()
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
    if copy:
        page.line()
        page.line(f"Wrote {copy}")


def print_summary(outcomes: dict[Path, Report | str], folder: Path | None) -> None:
    """A line for each file. A text in place of a report says why the file could not be read."""
    page = _Page()
    tally: Counter[str] = Counter()
    width = min(60, max(len(str(book)) for book in outcomes))
    for book, outcome in outcomes.items():
        verdict = "unreadable" if isinstance(outcome, str) else outcome.verdict
        tally[verdict] += 1
        reason = outcome if isinstance(outcome, str) else _reason(outcome)
        page.line(_verdict(verdict, len("inconclusive")), f"  {book!s:{width}}  {reason}".rstrip())
    page.line()
    counts = ", ".join(f"{tally[verdict]} {verdict}" for verdict in _COLOURS if tally[verdict])
    page.line(f"{counts}. Verify a file alone for its full report.")
    if folder and tally.total() > tally["unreadable"]:
        page.line(f"Wrote the marked copies in {folder}")


def _reason(report: Report) -> str:
    findings = ordered(report)
    if report.verdict == "pass" or not findings:
        return headline(report)
    if report.verdict == "inconclusive":
        return findings[0].message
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
