"""A Workbook and its calculated values as the bytes of an .xlsx file.

Everything goes through XlsxWriter's public methods, whose output is tested against Excel's own.
"""

import io
import warnings
from datetime import datetime
from functools import cache
from typing import Any

import xlsxwriter

from xlgmm import progress
from xlgmm.sheet.address import Area, quote_sheet
from xlgmm.sheet.calculator import Values
from xlgmm.sheet.charts import insert_chart
from xlgmm.sheet.lint import UnsafeWorkbookError, check_workbook
from xlgmm.sheet.look import PLAIN, ROW_PIXELS, Look, Source, Style
from xlgmm.sheet.model import CellError, Constants, Formulas, Workbook
from xlgmm.sheet.references import shift

# A fixed date makes the same workbook the same bytes.
_CREATED = datetime(2000, 1, 1)


def workbook_bytes(book: Workbook, values: Values) -> bytes:
    check_workbook(book, values.binder)
    content = io.BytesIO()
    with warnings.catch_warnings():
        # XlsxWriter only warns about a bad name, chart or validation, and then leaves it out.
        warnings.simplefilter("error", UserWarning)
        try:
            _write(book, values, content)
        except UserWarning as warning:
            raise UnsafeWorkbookError(str(warning)) from warning
    return content.getvalue()


def _write(book: Workbook, values: Values, content: io.BytesIO) -> None:
    file = xlsxwriter.Workbook(content, {"in_memory": True})
    file.set_properties({"created": _CREATED, "comments": "Written by xlgmm"})
    for name, text in book.properties.items():
        file.set_custom_property(name, text)
    formats = cache(lambda style: None if style == PLAIN else file.add_format(_format(style)))
    for sheet in book.sheets:
        worksheet = file.add_worksheet(sheet.name)
        for area in sheet.look.merges:
            worksheet.merge_range(*area, "", None)
        for done, block in enumerate(sheet.blocks):
            progress.report("Writing cells", done, len(sheet.blocks))
            if isinstance(block, Constants):
                _write_constants(worksheet, block, formats(block.style), sheet.look.links)
            else:
                results = values.grid(sheet.name, block.area).tolist()
                _write_formulas(worksheet, block, results, formats(block.style))
        _apply_look(file, worksheet, sheet.look)
    for name, text in book.names.items():
        file.define_name(name, text)
    progress.report("Packing the workbook")
    file.close()


class _FullNumber(float):
    """XlsxWriter spells numbers to 16 digits. Some need 17 to come back the same, as in Excel."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self).upper()


class _TextResult(str):
    """Equal to no other text, or XlsxWriter would store "" as no result and "#N/A" as an error."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other


def _write_constants(
    worksheet: Any, block: Constants, style: Any, links: dict[tuple[int, int], Source]
) -> None:
    for (row, column), value in zip(block.area.cells(), block.values.ravel().tolist(), strict=True):
        if links and (row, column) in links:
            sheet, area = links[row, column]
            target = f"internal:{quote_sheet(sheet)}!{area.a1()}"
            # Not under the cell's own text, which a link would store without escaping it.
            worksheet.write_url(row, column, target, style, sheet)
        _write_value(worksheet, row, column, value, style)


def _write_value(worksheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    if value is None or value != value:
        worksheet.write_blank(row, column, None, style)
    elif isinstance(value, str):
        worksheet.write_string(row, column, value, style)
    elif isinstance(value, bool):
        worksheet.write_boolean(row, column, value, style)
    elif isinstance(value, CellError):
        worksheet.write_error(row, column, value.code, style)
    else:
        exact = float(f"{value:.16g}") == value
        worksheet.write_number(row, column, value if exact else _FullNumber(value), style)


def _write_formulas(worksheet: Any, block: Formulas, results: list[list[Any]], style: Any) -> None:
    """Each cell spells out its formula. Excel misreads a shared one that names another sheet."""
    top, left, _, _ = block.area
    height, width = block.array or (1, 1)
    for down, line in enumerate(results):
        for across, result in enumerate(line):
            row, column = top + down, left + across
            if down % height or across % width:
                if block.digits and type(result) is float:
                    worksheet.write_number(row, column, _stored(result, block.digits), style)
                else:
                    _write_value(worksheet, row, column, None if result == "" else result, style)
                continue
            text, stored = shift(block.text, down, across), _stored(result, block.digits)
            if block.array:
                tile = Area.at(row, column, height, width)
                worksheet.write_array_formula(*tile, text, style, stored)
            else:
                worksheet.write_formula(row, column, text, style, stored)


def _stored(result: Any, digits: int | None) -> Any:
    if isinstance(result, float):
        result = float(f"{result:.{digits}g}") if digits else result
        return int(result) if result.is_integer() and abs(result) < 1e15 else result
    if isinstance(result, str):
        return _TextResult(result)
    return result.code if isinstance(result, CellError) else result


def _format(style: Style) -> dict[str, Any]:
    options = {
        "num_format": style.number_format,
        "bold": style.bold,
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
        elif isinstance(allowed.choices, str):
            rule = {"validate": "list", "source": f"={allowed.choices}"}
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
    if look.print_area:
        worksheet.print_area(*look.print_area)
    worksheet.set_footer(f"&L&A&C&8{look.footer_note}&RPage &P of &N")
