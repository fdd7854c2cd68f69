"""An Excel table keeps its own copy of a column's formula, for new rows, and of its total's."""

from collections import Counter
from collections.abc import Sequence
from typing import cast
from xml.dom.minidom import Document, Element

from xlgmm.sheet.address import Area
from xlgmm.sheet.editing import Editor, child, children
from xlgmm.sheet.model import Formulas, Sheet, SheetTable
from xlgmm.sheet.references import shift


def update_table(
    editor: Editor, part: str, table: SheetTable, sheet: Sheet, corrected: Sequence[Area]
) -> None:
    """Bring those copies into line with the corrected sheet."""
    columns = editor.package.tree(part).findall("{*}tableColumns/{*}tableColumn")
    for index, column in enumerate(columns):
        body = Area.at(table.body.top, table.body.left + index, table.body.shape[0])
        total = Area.at(body.bottom + 1, body.left)
        copies = {"calculatedColumnFormula": body}
        if column.find("{*}calculatedColumnFormula") is None:
            copies.clear()
        if table.totals_rows:
            copies["totalsRowFormula"] = total
        for name, area in copies.items():
            usual = any(area.overlap(one) for one in corrected) and _usual_formula(sheet, area)
            if usual and usual[0] != column.findtext(f"{{*}}{name}"):
                element = children(child(editor.root(part), "tableColumns"))[index]
                _write(child(element, name, ("xmlColumnPr", "extLst")), *usual)
                if area is total:
                    element.setAttribute("totalsRowFunction", "custom")


def _usual_formula(sheet: Sheet, area: Area) -> tuple[str, bool] | None:
    """What most of the cells have, as it stands in the first, and whether it is an array's."""
    uses: Counter[tuple[str, bool]] = Counter()
    for block in sheet.blocks:
        if isinstance(block, Formulas) and (common := block.area.overlap(area)):
            text = shift(block.text, area.top - block.area.top, area.left - block.area.left)
            uses[text, block.array is not None] += common.size
    return next((formula for formula, count in uses.items() if 2 * count > area.size), None)


def _write(element: Element, text: str, is_array: bool) -> None:
    for old in list(element.childNodes):
        element.removeChild(old)
    element.appendChild(cast(Document, element.ownerDocument).createTextNode(text))
    if is_array:
        element.setAttribute("array", "1")
    elif element.hasAttribute("array"):
        element.removeAttribute("array")
