"""A copy of a workbook with its faulty cells marked, and a sheet that lists them.

The file is edited, not rebuilt, so its charts, stored results and all else survive.
"""

from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from xlgmm.audit.findings import Finding, Report
from xlgmm.audit.report.findings_sheet import FILLS, findings_xml
from xlgmm.audit.report.presentation import details, ordered
from xlgmm.errors import XlgmmError
from xlgmm.package import links_part, open_package
from xlgmm.sheet.address import Area
from xlgmm.sheet.conversion import as_xlsx
from xlgmm.sheet.editing import WORKBOOK_TYPES, Editor, add, child, children
from xlgmm.sheet.marking import Styles, add_comments, fill_cells
from xlgmm.sheet.saving import check_target, save

_MOST_COMMENTS = 50  # for one finding; all of its cells are coloured
_LONGEST_COMMENT = 2000


def check_copy(source: Path, target: Path, force: bool = False) -> None:
    """Refuse a name that the copy cannot have, before any long work."""
    if target.suffix.lower() not in WORKBOOK_TYPES:
        raise XlgmmError(f"The marked copy is a workbook: name it {target.stem}.xlsx.")
    check_target(target, force=force, inputs=[source])


def annotate(source: Path, report: Report, target: Path, force: bool = False) -> None:
    check_copy(source, target, force)
    workbook = as_xlsx(source)
    remarks = [f"xlgmm checked {source.name}. This copy has the same values and formulas."]
    if workbook is not source:
        remarks.append("LibreOffice converted it to .xlsx, which can change how it looks.")
    with open_package(workbook, source.name) as package:
        editor = Editor(package)
        if target.suffix.lower() == ".xlsx" and _remove_macros(editor):
            remarks.append("Its macros are left out; a copy named .xlsm would keep them.")
        editor.set_content_type(package.workbook_part, WORKBOOK_TYPES[target.suffix.lower()])
        parts = {name: link.part for name, link in package.sheet_links().items()}
        findings = ordered(report)
        areas = [_areas(finding, parts) for finding in findings]
        if any(areas):
            remarks.append("Errors are red and warnings yellow; a comment on the cell says why.")
        styles = Styles(editor)
        for sheet, part in parts.items():
            _mark_sheet(editor, styles, sheet, part, findings, areas)
        xml = findings_xml(report, areas, " ".join(remarks), styles, editor.namespace)
        _add_open_sheet(editor, parts, xml)
        content = editor.content()
    save(content, target, force=force, inputs=[source])


def _areas(finding: Finding, sheets: dict[str, str]) -> list[tuple[str, Area]]:
    areas = []
    for place in finding.cells:
        sheet, _, cells = place.rpartition("!")
        with suppress(ValueError):  # a finding can also be about a name, or a whole sheet
            if sheet in sheets:
                areas.append((sheet, Area.parse(cells)))
    return areas


def _mark_sheet(
    editor: Editor,
    styles: Styles,
    sheet: str,
    part: str,
    findings: list[Finding],
    areas: list[list[tuple[str, Area]]],
) -> None:
    fills: list[tuple[Area, str]] = []
    comments: dict[Area, str] = {}
    for number, (finding, own) in enumerate(zip(findings, areas, strict=True), 1):
        for index, (name, area) in enumerate(own):
            if name != sheet:
                continue
            fills.append((area, FILLS[finding.severity]))
            if index < _MOST_COMMENTS:
                lines = [f"Finding {number}, {finding.kind}: {finding.message}"]
                if index == 0:  # the details describe the first cell alone
                    lines += [f"{label}: {text}" for label, text in details(finding).items()]
                cell = Area.at(area.top, area.left)
                text = "\n\n".join(filter(None, (comments.get(cell), "\n".join(lines))))
                comments[cell] = text[:_LONGEST_COMMENT]
    if fills:
        fill_cells(editor, styles, part, fills)
    if comments:
        add_comments(editor, part, comments)


def _remove_macros(editor: Editor) -> bool:
    """Excel refuses an .xlsx file that has macros in it."""
    book = editor.package.workbook_part
    macros = {key: link for key, link in editor.package.links(book).items() if "vba" in link.kind}
    links = editor.root(links_part(book))
    for element in children(links):
        if link := macros.get(element.getAttribute("Id")):
            links.removeChild(element)
            for owned in (link, *editor.package.links(link.part).values()):
                editor.remove_part(owned.part)
    return bool(macros)


def _add_open_sheet(editor: Editor, parts: dict[str, str], xml: str) -> None:
    """Add the last tab, so that the others keep their numbers, and make the file open on it."""
    taken = {name.lower() for name in parts}
    names = chain(["Findings"], (f"Findings {number}" for number in count(2)))
    name = next(name for name in names if name.lower() not in taken)
    new = editor.add_part("xl/worksheets/sheet{}.xml", "spreadsheetml.worksheet+xml", xml)
    link = editor.link(editor.package.workbook_part, "worksheet", new)
    tabs = child(editor.workbook, "sheets")
    number = max(int(tab.getAttribute("sheetId")) for tab in children(tabs)) + 1
    add(tabs, f'<sheet name="{name}" sheetId="{number}" {link}/>')
    view = child(child(editor.workbook, "bookViews", before=("sheets",)), "workbookView")
    view.setAttribute("activeTab", str(len(parts)))
    # With two tabs selected, Excel would repeat every edit on both.
    for part in parts.values():
        if b"tabSelected" in editor.read(part):
            for shown in editor.root(part).getElementsByTagNameNS("*", "sheetView"):
                shown.setAttribute("tabSelected", "0")
