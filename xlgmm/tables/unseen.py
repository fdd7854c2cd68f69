"""What calamine does not tell of a sheet: what is hidden, shown as a code, or never calculated."""

import io
import re
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, iterparse

from xlgmm.package import Package
from xlgmm.tables.table import MAX_COLUMNS, check_size

_CODE_FORMAT = re.compile(r'(?:0|[-/ ()]|\\.|"[^"0]*")*00(?:0|[-/ ()]|\\.|"[^"0]*")*')
_FEW_CELLS = 20_000  # quick to parse, and some programs state a size of one cell for any sheet
_FORMULA_OR_HIDDEN = [b"<f", b":f>", b":f ", b'hidden="1', b'hidden="t', b"hidden='"]
_CODE_OR_HIDDEN = [b"visibility", *(b"p>0%d" % digit for digit in range(10))]
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class Unseen:
    """Rows and columns count from 0. `formats` holds those such as 00000, by column and row."""

    hidden_columns: set[int] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    formats: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    uncalculated: list[tuple[int, int]] = field(default_factory=list)


def as_code(number: float, number_format: str) -> str:
    """A whole number as a format of zeros and fixed text shows it."""
    first, *others = (re.sub(r'"|\\(.)', r"\1", part) for part in number_format.split("0"))
    digits = f"{number:0{len(others)}.0f}"
    extra = len(digits) - len(others)
    return first + digits[:extra] + "".join(map(str.__add__, digits[extra:], others))


def in_xlsx(package: Package, sheet: str, name: str, most_cells: int) -> Unseen:
    """Also refuses a sheet that spans too much, since calamine sets aside the whole rectangle."""
    unseen, part, stated_size = Unseen(), package.sheet_links()[sheet].part, 0
    with package.open(part) as stream:
        for _, element in iterparse(stream, ["start"]):
            tag = element.tag.rpartition("}")[2]
            if tag == "col" and (_is_hidden(element) or float(element.get("width", 1)) == 0):
                stop = min(int(element.attrib["max"]), MAX_COLUMNS)
                unseen.hidden_columns.update(range(max(0, int(element.attrib["min"]) - 1), stop))
            elif tag == "dimension":
                row, column = _place(element.attrib["ref"].split(":")[-1])
                stated_size = (row + 1) * (column + 1)
            elif tag == "sheetData":
                break
    formats = _code_formats(package)
    is_unsized = not _FEW_CELLS < stated_size <= most_cells
    # Parsing every cell doubles the time, so it is done only if the bytes may hold something.
    if not (formats or is_unsized or package.holds(part, _FORMULA_OR_HIDDEN)):
        return unseen
    zeros: list[tuple[int, int]] = []
    any_result, row, width = False, -1, 0
    for element in package.stream(part, "*/{*}sheetData"):
        row = int(element.get("r", row + 2)) - 1
        if _is_hidden(element):
            unseen.hidden_rows.add(row)
        formula_tag, value_tag = (element.tag.removesuffix("row") + tag for tag in "fv")
        for index, cell in enumerate(element):
            is_pending = cell.find(formula_tag) is not None
            value = cell.findtext(value_tag) if is_pending else None
            if value not in (None, "0") and (value or cell.get("t") == "str"):
                any_result, is_pending = True, False
            if len(cell) and (is_pending or is_unsized or cell.get("s") in formats):
                column = _place(cell.attrib["r"])[1] if "r" in cell.attrib else index
                width = max(width, column + 1)
                if (row + 1) * width > most_cells:
                    check_size(f"{name} (up to {cell.get('r')})", row + 1, width, most_cells)
                if is_pending:
                    (zeros if value else unseen.uncalculated).append((row, column))
                if cell.get("s") in formats:
                    unseen.formats[column][row] = formats[cell.attrib["s"]]
    # Some libraries store 0 for every formula and leave the work to the next program.
    is_deferred = package.tree(package.workbook_part).find("{*}calcPr[@fullCalcOnLoad]") is not None
    unseen.uncalculated += zeros if is_deferred and not any_result else []
    return unseen


def in_xls(content: bytes, sheet: str) -> Unseen:
    import xlrd  # type: ignore[import-untyped, import-not-found, unused-ignore]

    book = xlrd.open_workbook(
        file_contents=content, logfile=io.StringIO(), formatting_info=True, on_demand=True
    )
    cells = book.sheet_by_name(sheet)
    unseen = Unseen(
        {column for column, info in cells.colinfo_map.items() if info.hidden or not info.width},
        {row for row, info in cells.rowinfo_map.items() if info.hidden},
    )
    formats = (getattr(book.format_map.get(xf.format_key), "format_str", "") for xf in book.xf_list)
    codes = {
        index: code for index, code in enumerate(formats) if _CODE_FORMAT.fullmatch(code or "")
    }
    for row in range(cells.nrows if codes else 0):
        for column, cell in enumerate(cells.row(row)):
            if cell.xf_index in codes:
                unseen.formats[column][row] = codes[cell.xf_index]
    return unseen


def in_ods(package: Package, number: int) -> Unseen:
    unseen, done = Unseen(), {"table": -1, "table-column": 0, "table-row": 0, "table-cell": 0}
    hidden = {"table-column": unseen.hidden_columns, "table-row": unseen.hidden_rows}
    if not package.holds("content.xml", _CODE_OR_HIDDEN):
        return unseen
    with package.open("content.xml") as stream:
        for event, element in iterparse(stream, ["start", "end"]):
            tag = element.tag.removeprefix(_ODS).removeprefix("covered-")
            if tag == "table" and event == "start":
                done = dict.fromkeys(done, 0) | {"table": done["table"] + 1}
            if event == "start" or tag == "table" or tag not in done:
                continue
            what = "rows" if tag == "table-row" else "columns"
            count = min(int(element.get(f"{_ODS}number-{what}-repeated", 1)), 1 << 20)
            places, text = range(done[tag], done[tag] + count), element.findtext("{*}p", "")
            if done["table"] == number:
                if element.get(f"{_ODS}visibility", "visible") != "visible":
                    hidden[tag].update(places)
                for column in places[:MAX_COLUMNS] if re.fullmatch("0[0-9]+", text) else ():
                    unseen.formats[column][done["table-row"]] = "0" * len(text)
            done[tag] = places.stop
            done["table-cell"] *= tag != "table-row"
            element.clear()
    return unseen


def _is_hidden(element: Element) -> bool:
    return element.get("hidden") in ("1", "true")


def _code_formats(package: Package) -> dict[str | None, str]:
    """By the number of the style."""
    for styles in map(package.tree, package.linked(package.workbook_part, "styles")):
        codes = {f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind("*/{*}numFmt")}
        used = (codes.get(xf.get("numFmtId"), "") for xf in styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(i): code for i, code in enumerate(used) if _CODE_FORMAT.fullmatch(code)}
    return {}


def _place(address: str) -> tuple[int, int]:
    letters, column = address.rstrip("0123456789"), 0
    for letter in letters:
        column = 26 * column + int(letter, 36) - 9
    return int(address[len(letters) :] or 1) - 1, column - 1
