"""A Workbook and its calculated values as the bytes of an .xlsx file."""

import io
import warnings
import zipfile
import zlib
from datetime import datetime
from functools import cache
from html import escape
from typing import Any

import xlsxwriter
from xlsxwriter.worksheet import CellFormulaTuple, Worksheet

from xlgmm import progress
from xlgmm.sheet.address import Area, column_letters, quote_sheet
from xlgmm.sheet.calculator import Values
from xlgmm.sheet.charts import insert_chart
from xlgmm.sheet.lint import UnsafeWorkbookError, check_workbook
from xlgmm.sheet.look import PLAIN, ROW_PIXELS, Look, Style
from xlgmm.sheet.model import CellError, Constants, Formulas, Workbook
from xlgmm.sheet.references import shift

# A fixed date makes the same workbook the same bytes.
_CREATED = datetime(2000, 1, 1)
_WORTH_REPACKING = 1_000_000  # bytes; for a larger file it takes seconds


def workbook_bytes(book: Workbook, values: Values) -> bytes:
    check_workbook(book)
    content = io.BytesIO()
    with warnings.catch_warnings():
        # XlsxWriter only warns about a bad name, chart or validation, and then leaves it out.
        warnings.simplefilter("error", UserWarning)
        try:
            _write(book, values, content)
        except UserWarning as warning:
            raise UnsafeWorkbookError(str(warning)) from warning
    return _packed_tighter(content) if content.tell() < _WORTH_REPACKING else content.getvalue()


def _packed_tighter(content: io.BytesIO) -> bytes:
    """A seventh smaller: the filtered strategy does not waste short matches on random digits."""
    tighter = io.BytesIO()
    with zipfile.ZipFile(content) as source, zipfile.ZipFile(tighter, "w") as target:
        for member in source.infolist():
            data = source.read(member)
            with target.open(member, "w") as part:
                compressor = zlib.compressobj(9, wbits=-15, memLevel=9, strategy=zlib.Z_FILTERED)
                part._compressor = compressor  # type: ignore[attr-defined]
                part.write(data)
    return tighter.getvalue()


def _write(book: Workbook, values: Values, content: io.BytesIO) -> None:
    file = xlsxwriter.Workbook(content, {"in_memory": True})
    file.set_properties({"created": _CREATED, "comments": "Written by xlgmm"})
    for name, text in book.properties.items():
        file.set_custom_property(name, text)
    formats = cache(lambda style: None if style == PLAIN else file.add_format(_format(style)))
    for sheet in book.sheets:
        worksheet = file.add_worksheet(sheet.name, worksheet_class=_Worksheet)
        for area in sheet.look.merges:
            worksheet.merge_range(*area, "", None)
        for done, block in enumerate(sheet.blocks):
            progress.report("Writing cells", done, len(sheet.blocks))
            if isinstance(block, Constants):
                worksheet.write_constants(block, formats(block.style), sheet.look.links)
            else:
                results = values.grid(sheet.name, block.area).tolist()
                worksheet.write_formulas(block, results, formats(block.style))
        _apply_look(file, worksheet, sheet.look)
    for name, text in book.names.items():
        file.define_name(name, text)
    progress.report("Packing the workbook")
    file.close()


class _Worksheet(Worksheet):  # type: ignore[misc]
    """Adds what XlsxWriter lacks: shared formulas, and numbers with all 17 digits.

    A filled block is stored once, as Excel stores it, which halves the size of a file.
    """

    shared_count = 0

    def write_constants(
        self, block: Constants, style: Any, links: dict[tuple[int, int], str]
    ) -> None:
        cells = block.values.ravel().tolist()
        for (row, column), value in zip(block.area.cells(), cells, strict=True):
            if links and (row, column) in links:
                target = f"internal:{quote_sheet(links[row, column])}!A1"
                self.write_url(row, column, target, style, value)
            elif isinstance(value, str):
                self.write_string(row, column, value, style)
            elif isinstance(value, bool):
                self.write_boolean(row, column, value, style)
            elif value is None or value != value:
                self.write_blank(row, column, None, style)
            else:
                self.write_number(row, column, value, style)

    def write_formulas(self, block: Formulas, results: list[list[Any]], style: Any) -> None:
        area = block.area
        anchors, others = self._formula_elements(block)
        self._check_dimensions(area.top, area.left)
        self._check_dimensions(area.bottom, area.right)
        for row, line in enumerate(results, area.top):
            cells = self.table[row]
            for column, result in enumerate(line, area.left):
                formula = anchors.get((row, column), others), block.digits
                cells[column] = CellFormulaTuple(formula, style, result)

    def _formula_elements(self, block: Formulas) -> tuple[dict[tuple[int, int], str], str]:
        """The XML of each cell that spells out the formula, and that of all other cells."""
        area, first = block.area, block.area[:2]
        if block.array:
            anchors = {}
            for row in range(area.top, area.bottom + 1, block.array[0]):
                for column in range(area.left, area.right + 1, block.array[1]):
                    text = escape(shift(block.text, row - area.top, column - area.left), False)
                    tile = Area.at(row, column, *block.array).a1()
                    anchors[row, column] = f'<f t="array" ref="{tile}">{text}</f>'
            return anchors, ""
        text = escape(block.text, False)
        if area.size == 1:
            return {first: f"<f>{text}</f>"}, ""
        shared = f'<f t="shared" si="{self.shared_count}"'
        self.shared_count += 1
        return {first: f'{shared} ref="{area.a1()}">{text}</f>'}, f"{shared}/>"

    def _write_cell(self, row: int, column: int, cell: Any) -> None:
        if type(cell) is not CellFormulaTuple:
            super()._write_cell(row, column, cell)
            return
        (element, digits), style, result = cell
        if isinstance(result, str):
            kind, result = ' t="str"', self._escape_control_characters(escape(result, False))
        elif isinstance(result, bool):
            kind, result = ' t="b"', int(result)
        elif isinstance(result, CellError):
            kind = ' t="e"'
        else:
            kind, result = "", _spelled(result or 0, digits)
        look = f' s="{style._get_xf_index()}"' if style else ""
        address = f"{column_letters(column)}{row + 1}"
        self.fh.write(f'<c r="{address}"{look}{kind}>{element}<v>{result}</v></c>')

    def _xml_number_element(self, number: float, attributes: list[tuple[str, Any]]) -> None:
        spelled = "".join(f' {key}="{value}"' for key, value in attributes)
        self.fh.write(f"<c{spelled}><v>{_spelled(number)}</v></c>")


def _spelled(number: float, digits: int | None = None) -> str:
    return f"{number:.{digits}g}" if digits else repr(float(number)).removesuffix(".0")


def _format(style: Style) -> dict[str, Any]:
    options = {
        "num_format": style.number_format,
        "bold": style.bold,
        "italic": style.italic,
        "font_size": style.size,
        "font_color": style.colour,
        "bg_color": style.fill,
        "align": style.align,
        "valign": style.vertical,
        "text_wrap": style.wrap,
        "indent": style.indent,
        "bottom": int(bool(style.rule)),
        "bottom_color": style.rule,
    }
    return {key: value for key, value in options.items() if value}


def _apply_look(file: Any, worksheet: Any, look: Look) -> None:
    for column, width in look.widths.items():
        worksheet.set_column(column, column, width)
    for row, height in look.heights.items():
        worksheet.set_row(row, height)
    for chart in look.charts:
        insert_chart(file, worksheet, chart)
    for highlight in look.highlights:
        style = file.add_format(_format(highlight.style))
        rule = {"type": "formula", "criteria": f"={highlight.condition}", "format": style}
        worksheet.conditional_format(*highlight.area, rule)
    for allowed in look.allowed:
        if allowed.bounds:
            low, high = allowed.bounds
            rule = {"validate": "decimal", "criteria": "between", "minimum": low, "maximum": high}
            rule["error_message"] = f"Type a number from {low:g} to {high:g}."
        elif isinstance(allowed.choices, Area):
            rule = {"validate": "list", "source": f"={allowed.choices.a1(True, True)}"}
        else:
            rule = {"validate": "list", "source": allowed.choices}
        worksheet.data_validation(*allowed.area, rule)
    if any(look.frozen):
        worksheet.freeze_panes(*look.frozen)
    if look.frozen[0]:
        worksheet.repeat_rows(0, look.frozen[0] - 1)
    if look.tab_colour:
        worksheet.set_tab_color(look.tab_colour)
    if look.landscape:
        worksheet.set_landscape()
    worksheet.set_default_row(ROW_PIXELS * 0.75)  # a fixed height saves measuring every row
    worksheet.hide_gridlines(2)
    worksheet.set_paper(9)
    worksheet.set_margins(0.5, 0.5, 0.6, 0.7)
    worksheet.fit_to_pages(look.pages_wide, look.pages_tall)
    worksheet.set_footer("&L&A&RPage &P of &N")
