"""What calamine cannot tell about a sheet: its span before loading, and formulas never run."""

import re

from xlgmm.package import Package
from xlgmm.tables.table import check_size

_FORMULA_TAG = re.compile(rb"f[ >](?<=[<:]..)")
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})([0-9]{1,7})"[^>/]*>')
_OVERLAP = 100  # bytes, so that no tag is lost between two chunks


def survey(package: Package, sheet: str, name: str, most_cells: int) -> dict[int, list[int]]:
    """Refuse a sheet that spans too much, and give the rows by column of uncalculated formulas."""
    part = package.sheet_links()[sheet].part
    has_formulas, columns, last_row, chunk = False, {b"A"}, 1, b""
    with package.open(part) as stream:
        while more := stream.read(1 << 20):
            chunk = chunk[-_OVERLAP:] + more
            has_formulas = has_formulas or bool(_FORMULA_TAG.search(chunk))
            if cells := _FILLED_CELL.findall(chunk):
                columns |= {letters for letters, _ in cells}
                last_row = max(last_row, int(cells[-1][1]))
    # calamine sets aside the whole rectangle, and ends the process if it cannot.
    last_column = max(columns, key=lambda letters: (len(letters), letters)).decode()
    if last_row * 27 ** len(last_column) > most_cells:
        (column,) = _rows_by_column([f"{last_column}1"])
        check_size(f"{name} (up to {last_column}{last_row})", last_row, column + 1, most_cells)
    addresses = _uncalculated(package, part) if has_formulas else []
    return _rows_by_column(addresses) if addresses else {}


def _uncalculated(package: Package, part: str) -> list[str]:
    absent, zeros, any_result = [], [], False
    for row in package.stream(part, "*/{*}sheetData"):
        formula_tag, value_tag = (row.tag.removesuffix("row") + tag for tag in "fv")
        for cell in row:
            if cell.find(formula_tag) is None:
                continue
            value = cell.findtext(value_tag)
            if value == "0":
                zeros.append(cell.attrib["r"])
            elif value or (value is not None and cell.get("t") == "str"):
                any_result = True
            else:
                absent.append(cell.attrib["r"])
    # Some libraries store 0 for every formula and leave the work to the next program.
    is_deferred = package.tree(package.workbook_part).find("{*}calcPr[@fullCalcOnLoad]") is not None
    return absent + zeros if is_deferred and not any_result else absent


def _rows_by_column(addresses: list[str]) -> dict[int, list[int]]:
    from xlsxwriter.utility import xl_cell_to_rowcol

    rows: dict[int, list[int]] = {}
    if not all(re.fullmatch("[A-Z]{1,3}[1-9][0-9]*", address) for address in addresses):
        raise ValueError("not a cell's address")
    for row, column in sorted(map(xl_cell_to_rowcol, addresses)):
        rows.setdefault(column, []).append(row)
    return rows
