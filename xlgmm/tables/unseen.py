"""What calamine does not tell of an .xlsx sheet: what is hidden, a code, or never calculated."""

import re
from operator import add
from xml.etree.ElementTree import Element, iterparse

from xlgmm.package import Package
from xlgmm.tables.cells import UNCALCULATED
from xlgmm.tables.table import MAX_COLUMNS, Grid, check_size

_CODE_FORMAT = re.compile(r'(?:"[^"0]*"|[-0 ]|\\-)*00')  # such as 00000, 00\-000 or "ID-"000
_ADDRESS = re.compile(r"[A-Z]{1,3}[0-9]+$")
_FEW_CELLS = 20_000  # quick to parse, and some programs state a size of one cell for any sheet
_FORMULA_OR_HIDDEN = [b"<f", b":f>", b":f ", b'hidden="1', b'hidden="t', b"hidden='"]

Place = tuple[int, int]


def unseen_in(package: Package, sheet: str, grid: Grid, most_cells: int) -> dict[Place, str]:
    """Mark what is hidden in the grid, and give by row and column the texts that calamine misses.

    Also refuses a sheet that spans too much, since calamine sets aside the whole rectangle.
    """
    from xlsxwriter.utility import xl_cell_to_rowcol

    part, stated_size, texts = package.sheet_links()[sheet].part, 0, dict[Place, str]()
    grid.hidden_columns = set()
    with package.open(part) as stream:
        for _, element in iterparse(stream, ["start"]):
            tag = element.tag.rpartition("}")[2]
            if tag == "col" and (_is_hidden(element) or float(element.get("width", 1)) == 0):
                stop = min(int(element.attrib["max"]), MAX_COLUMNS)
                grid.hidden_columns.update(range(max(0, int(element.attrib["min"]) - 1), stop))
            elif tag == "dimension" and (corner := _ADDRESS.search(element.attrib["ref"])):
                row, column = xl_cell_to_rowcol(corner[0])
                stated_size = (row + 1) * (column + 1)
            elif tag == "sheetData":
                break
    formats, is_sized = _code_formats(package), _FEW_CELLS < stated_size <= most_cells
    # Parsing every cell doubles the time, so it is done only if the bytes may hold something.
    if is_sized and not formats and not package.holds(part, _FORMULA_OR_HIDDEN):
        return texts
    results: dict[Place, str | None] = {}
    row, width = -1, 0
    for element in package.stream(part, "*/{*}sheetData"):
        row, space = int(element.get("r", row + 2)) - 1, element.tag.removesuffix("row")
        grid.hidden_rows.update([row] * _is_hidden(element))
        for index, cell in ((index, cell) for index, cell in enumerate(element) if len(cell)):
            address, value = cell.get("r", ""), cell.findtext(f"{space}v")
            column = xl_cell_to_rowcol(address)[1] if _ADDRESS.match(address) else index
            width = max(width, column + 1)
            check_size(f"{grid.name} (up to {address})", row + 1, width, most_cells)
            if cell.find(f"{space}f") is not None:
                results[row, column] = value if cell.get("t") == "str" else value or None
            if cell.get("s") in formats and cell.get("t", "n") == "n" and (value or "").isdecimal():
                texts[row, column] = _as_code(str(value), formats[cell.get("s")])
    # Some libraries store 0 for every formula and leave the work to the next program.
    is_deferred = package.tree(package.workbook_part).find("{*}calcPr[@fullCalcOnLoad]") is not None
    absent = {None, "0"} if is_deferred and set(results.values()) <= {None, "0"} else {None}
    return texts | {place: UNCALCULATED for place, value in results.items() if value in absent}


def _as_code(digits: str, number_format: str) -> str:
    """A whole number as a format of zeros and fixed text shows it."""
    first, *others = re.sub(r'["\\]', "", number_format).split("0")
    digits = digits.zfill(len(others))
    return first + digits[: -len(others)] + "".join(map(add, digits[-len(others) :], others))


def _is_hidden(element: Element) -> bool:
    return element.get("hidden") in ("1", "true")


def _code_formats(package: Package) -> dict[str | None, str]:
    """By the number of the style."""
    for styles in map(package.tree, package.linked(package.workbook_part, "styles")):
        codes = {f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind("*/{*}numFmt")}
        used = (codes.get(xf.get("numFmtId"), "") for xf in styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(i): code for i, code in enumerate(used) if _CODE_FORMAT.fullmatch(code)}
    return {}
