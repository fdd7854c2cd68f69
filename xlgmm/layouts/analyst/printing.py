"""What prints. A whole workbook comes out as a short report, with a page for each sheet."""

from xlgmm.layouts.analyst.pages import Pages
from xlgmm.layouts.page import Page
from xlgmm.sheet.address import Area
from xlgmm.sheet.look import ROW_PIXELS

_CUT_NOTE = "The first rows only. To print all: Page Layout, Print Area, Clear Print Area."
_CUT_SHORT = ("Data", "New values", "Steps", "One step", "Model check")
_NOT_PRINTED = ("Settings", "Limits", "Search", "Goal Seek", "Scoring", "Chart data")
_PLAIN_COLUMN = 64  # pixels
_LEAST_WIDTH = {False: 700, True: 1030}  # pixels of an A4 page, upright and on its side
_HEIGHT_PER_WIDTH = {False: 1.4, True: 0.62}


def set_up(pages: Pages) -> None:
    sheets = {top.page: title for title, top in reversed(pages.tops.items())}
    for page, title in sheets.items():
        if title in _NOT_PRINTED:
            leave_out(page)
        elif title in _CUT_SHORT:
            cut_to_a_page(page, pages.printed_columns.get(title))
        else:
            page.look.pages_tall = 1
    if pages.group:
        front = pages.tops["Summary"].page
        last = min(
            top.area.top for top in pages.tops.values() if top.page is front and top.area.top
        )
        front.look.print_area = Area(0, 0, last - 1, max(front.span, len(front.look.widths)) - 1)


def leave_out(page: Page) -> None:
    """A file cannot mark a sheet as not to be printed, but it can print one empty cell of it."""
    page.look.print_area = Area.at(0, _extent(page).right + 1)


def cut_to_a_page(page: Page, columns: int | None = None) -> None:
    look, extent = page.look, _extent(page)
    right = columns - 1 if columns else extent.right
    if look.charts and not columns:
        right = max(chart.column + chart.width // _PLAIN_COLUMN for chart in look.charts)
    width = sum(look.widths.get(column, 8.43) * 7 + 5 for column in range(right + 1))
    room = max(width, _LEAST_WIDTH[look.landscape]) * _HEIGHT_PER_WIDTH[look.landscape]
    rows = 0
    while rows <= extent.bottom and room > 0:
        room -= look.heights.get(rows, 0) / 0.75 or ROW_PIXELS
        rows += 1
    if rows <= extent.bottom:
        rows -= 2
        look.footer_note = _CUT_NOTE
    look.print_area = Area(0, 0, rows - 1, right)


def _extent(page: Page) -> Area:
    areas = [block.area for block in page.sheet.blocks]
    return Area(0, 0, max(area.bottom for area in areas), max(area.right for area in areas))
