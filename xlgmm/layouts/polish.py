"""The last touches, which need the calculated values."""

import re

import numpy as np

from xlgmm.layouts import theme
from xlgmm.sheet.calculator import Values
from xlgmm.sheet.look import Highlight, Style
from xlgmm.sheet.model import Block, Sheet, Workbook

_WIDEST = 40  # characters; only the working of a wild value is longer
_FIXED_POINT = re.compile(r"#,##0(?:\.(0+))?")


def polish(book: Workbook, values: Values) -> None:
    for sheet in book.sheets:
        for block in sheet.blocks:
            if block.style.number_format == theme.ANY_SCALE.number_format:
                _show_small_values(sheet, block)
            elif match := _FIXED_POINT.fullmatch(block.style.number_format):
                _widen(sheet, block, values, decimals=len(match[1] or ""))


def _show_small_values(sheet: Sheet, block: Block) -> None:
    cell = block.area.a1().partition(":")[0]
    small = f"AND(ABS({cell})<0.1,{cell}<>0)"
    sheet.look.highlights.append(Highlight(block.area, small, Style(number_format="0.000E+00")))


def _widen(sheet: Sheet, block: Block, values: Values, decimals: int) -> None:
    """Leave room for the largest number, a sign and one more digit, so that none shows ####."""
    sizes = np.nan_to_num(np.abs(values.numbers(sheet.name, block.area))).max(axis=0)
    widths = sheet.look.widths
    for column, size in enumerate(sizes, block.area.left):
        widths[column] = max(widths.get(column, 0), min(_WIDEST, len(f"{size:,.{decimals}f}") + 2))
