"""The sheet of findings in an annotated copy. Every cell of it is text."""

import textwrap
from dataclasses import replace

from xlgmm.audit.findings import Finding, Report
from xlgmm.audit.report.presentation import details, fit_rows, headline, ordered, places
from xlgmm.sheet.address import Area, column_letters, quote_sheet
from xlgmm.sheet.editing import xml_text
from xlgmm.sheet.look import Style
from xlgmm.sheet.marking import Styles

FILLS = {"error": "#FFC7CE", "warning": "#FFEB9C"}

_VERDICT_FILLS = {"pass": "#C6EFCE", "fail": FILLS["error"], "inconclusive": FILLS["warning"]}
_WIDTHS = (18, 24, 24, 44)  # in characters
_TEXT = Style(wrap=True)
_LABEL = replace(_TEXT, colour="#595959")
_HEADING = replace(_TEXT, bold=True, fill="#DDE4F0")
_LINK = replace(_TEXT, colour="#0563C1")
_MOST_LINKS = 8
_LONGEST_TEXT = 32_767
_TALLEST_ROW = 409


def findings_xml(
    report: Report,
    areas: list[list[tuple[str, Area]]],
    remarks: str,
    styles: Styles,
    namespace: str,
) -> str:
    """`areas` lists the sheets and areas to link to, for each finding in its order."""
    page = _Page(styles)
    title = Style(bold=True, size=14, wrap=True, fill=_VERDICT_FILLS[report.verdict])
    page.row((": ".join(filter(None, (report.verdict.upper(), headline(report)))), title))
    page.row((remarks, _LABEL))
    for number, (finding, linked) in enumerate(zip(ordered(report), areas, strict=True), 1):
        _add_finding(page, number, finding, linked)
    if rows := fit_rows(report):
        page.skip()
        for label, *figures in rows:
            style = _HEADING if label == rows[0][0] else _TEXT
            right = replace(style, align="right")
            page.row((label, style), *((figure, right) for figure in figures), ("", style))
    if report.checked:
        page.skip()
        page.row(("What was checked", _HEADING))
        for sentence in report.checked:
            page.row((sentence, _TEXT))
    return page.xml(namespace)


def _add_finding(
    page: "_Page", number: int, finding: Finding, areas: list[tuple[str, Area]]
) -> None:
    page.skip()
    heading = replace(_HEADING, fill=FILLS[finding.severity])
    page.row((f"{number}. {finding.severity.capitalize()}: {finding.kind}", heading))
    page.row((finding.message, _TEXT))
    names = [f"{sheet}!{area.a1()}" for sheet, area in areas]
    for index, (sheet, area) in enumerate(areas[:_MOST_LINKS]):
        page.row(("" if index else "Go to", _LABEL), (names[index], _LINK))
        page.link(f"{quote_sheet(sheet)}!{area.a1()}")
    if rest := names[_MOST_LINKS:]:
        page.row(("Also", _LABEL), (places(rest, 40), _TEXT))
    for label, text in details(finding).items():
        page.row((label, _LABEL), (text, _TEXT))


class _Page:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._number = 0
        self._rows: list[str] = []
        self._merges: list[str] = []
        self._links: list[str] = []

    def skip(self) -> None:
        self._number += 1

    def row(self, *cells: tuple[str, Style]) -> None:
        """The last cell spans the columns that are left."""
        self._number += 1
        last = len(cells) - 1
        height, written = 0.0, ""
        for column, (text, style) in enumerate(cells):
            points = style.size or 11
            width = sum(_WIDTHS[column:]) if column == last else _WIDTHS[column]
            # No program fits a row to merged cells, so its height is worked out here.
            lines = [textwrap.wrap(line, width * 11 // points) for line in text.split("\n")]
            height = max(height, sum(len(line) or 1 for line in lines) * 1.36 * points + 2)
            written += (
                f'<c r="{column_letters(column)}{self._number}" s="{self._styles.new(style)}" '
                f't="inlineStr"><is><t xml:space="preserve">{xml_text(text[:_LONGEST_TEXT])}</t>'
                "</is></c>"
            )
        size = f'ht="{min(height, _TALLEST_ROW):.0f}" customHeight="1"'
        self._rows.append(f'<row r="{self._number}" {size}>{written}</row>')
        span = Area(self._number - 1, last, self._number - 1, len(_WIDTHS) - 1)
        if span.size > 1:
            self._merges.append(f'<mergeCell ref="{span.a1()}"/>')

    def link(self, location: str) -> None:
        self._links.append(f'<hyperlink ref="B{self._number}" location="{xml_text(location)}"/>')

    def xml(self, namespace: str) -> str:
        def group(tag: str, items: list[str]) -> str:
            return f"<{tag}>{''.join(items)}</{tag}>" if items else ""

        columns = [
            f'<col min="{number}" max="{number}" width="{width}" customWidth="1"/>'
            for number, width in enumerate(_WIDTHS, 1)
        ]
        return (
            f'<worksheet xmlns="{namespace}"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>'
            '<sheetViews><sheetView showGridLines="0" tabSelected="1" workbookViewId="0"/>'
            f"</sheetViews>{group('cols', columns)}{group('sheetData', self._rows)}"
            f"{group('mergeCells', self._merges)}{group('hyperlinks', self._links)}"
            '<pageSetup fitToHeight="0"/>'
            f'<ignoredErrors><ignoredError sqref="A1:D{self._number}" numberStoredAsText="1"/>'
            "</ignoredErrors></worksheet>"
        )
