"""Refuses a workbook that Excel would repair, or show with #NAME? or a stray @."""

import re

import numpy as np

from xlgmm.errors import XlgmmError
from xlgmm.sheet.address import MAX_COLUMNS, MAX_ROWS, Area
from xlgmm.sheet.binding import Binder
from xlgmm.sheet.formula import (
    ArrayLiteral,
    Call,
    FormulaError,
    Literal,
    Node,
    Operation,
    Reference,
)
from xlgmm.sheet.functions import FUNCTIONS, Takes
from xlgmm.sheet.model import MAX_TEXT, Constants, Formulas, Sheet, Workbook
from xlgmm.sheet.references import relative_form

_MAX_QUOTED_TEXT, MAX_SHEET_NAME = 255, 31

_SHEET_NAME = re.compile(r"(?!'|history$)[^][:*?/\\\x00-\x1f]+(?<!')", re.IGNORECASE)
_DEFINED_NAME = re.compile(
    r"(?![A-Z]{1,3}\d+$|R\d*$|C\d*$|R\d*C\d*$)[A-Z_][\w.]{0,254}", re.IGNORECASE
)
_CUT = (Takes.CONDITIONAL, Takes.BRANCH)


class UnsafeWorkbookError(XlgmmError):
    """A workbook that Excel would not open cleanly."""


def utf16_length(text: str) -> int:
    """As Excel counts it: a character beyond U+FFFF is two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def check_workbook(book: Workbook, binder: Binder) -> None:
    titles = [sheet.name for sheet in book.sheets]
    for names, valid in ((titles, _SHEET_NAME), (list(book.names), _DEFINED_NAME)):
        seen = set()
        for name in names:
            too_long = valid is _SHEET_NAME and utf16_length(name) > MAX_SHEET_NAME
            if too_long or not valid.fullmatch(name) or name.casefold() in seen:
                raise UnsafeWorkbookError(f"Excel does not allow the name {name!r} here.")
            seen.add(name.casefold())
    for sheet in book.sheets:
        _check_areas(sheet, [block.area for block in sheet.blocks], "blocks")
        _check_areas(sheet, sheet.look.merges, "merged cells")
        checked = set()
        for block in sheet.blocks:
            try:
                if isinstance(block, Constants):
                    _check_constants(block)
                elif (
                    form := (relative_form(block.text, *block.area[:2]), block.array)
                ) not in checked:
                    checked.add(form)
                    _check_formula(binder.bind_by_form(sheet, block), block)
            except FormulaError as error:
                where = f"{sheet.name}!{block.area.a1()}"
                raise UnsafeWorkbookError(f"Excel would not accept {where}: {error}.") from error


def _check_areas(sheet: Sheet, areas: list[Area], what: str) -> None:
    """They must lie on the sheet and must not overlap."""
    open_areas: list[Area] = []
    for area in sorted(areas):
        if min(area) < 0 or area.bottom >= MAX_ROWS or area.right >= MAX_COLUMNS:
            raise UnsafeWorkbookError(f"The {what} of {sheet.name} reach beyond Excel's last cell.")
        open_areas = [other for other in open_areas if other.bottom >= area.top]
        if any(other.left <= area.right and area.left <= other.right for other in open_areas):
            raise UnsafeWorkbookError(f"The {what} of {sheet.name} overlap at {area.a1()}.")
        open_areas.append(area)


def _check_constants(block: Constants) -> None:
    if block.values.dtype.kind == "f":
        infinite = bool(np.isinf(block.values).any())
    else:
        cells = block.values.ravel().tolist()
        infinite = np.inf in cells or -np.inf in cells
        if any(isinstance(cell, str) and len(cell) > MAX_TEXT for cell in cells):
            raise FormulaError(f"a text is longer than {MAX_TEXT:,} characters")
    if infinite:
        raise FormulaError("a number is infinite")


def _check_formula(tree: Node, block: Formulas) -> None:
    entered = block.array is not None
    # Each node with whether it may give many values, and whether a bare range may stand there.
    stack = [(tree, entered, entered)]
    while stack:
        node, many, bare = stack.pop()
        if isinstance(node, Literal):
            if isinstance(node.value, str) and len(node.value) > _MAX_QUOTED_TEXT:
                raise FormulaError(f"a quoted text is longer than {_MAX_QUOTED_TEXT} characters")
            if isinstance(node.value, str) and not node.value.isprintable():
                raise FormulaError("a quoted text holds a control character")
        elif isinstance(node, Operation):
            stack += [(argument, many, many) for argument in node.arguments]
        elif not bare and _may_spill(node):
            raise FormulaError("it has many values where one is expected, so it needs array entry")
        elif isinstance(node, Call):
            function = FUNCTIONS[node.name]
            if node.prefix != function.prefix:
                raise FormulaError(f"{node.name} must be written {function.prefix}{node.name}")
            for position, argument in enumerate(node.arguments):
                takes = function.takes(position)
                inner = entered or takes is Takes.ARRAY or (many and takes not in _CUT)
                stack.append((argument, inner, inner or takes is Takes.RANGE))


def _may_spill(node: Node) -> bool:
    if isinstance(node, Reference):
        return node.area.size > 1
    if isinstance(node, Call):
        return FUNCTIONS[node.name].spills
    return isinstance(node, ArrayLiteral)
