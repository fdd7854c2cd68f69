"""New formulas, numbers and results in the cells of a worksheet's XML.

The text is spliced and not parsed into a tree, so every cell that is left alone keeps its bytes.
"""

import re
from codecs import BOM_BE, BOM_LE
from dataclasses import dataclass
from html import unescape as xml_unescape

from xlgmm.package import unescape
from xlgmm.sheet.address import Area, column_number
from xlgmm.sheet.editing import xml_text
from xlgmm.sheet.model import CellError, Value
from xlgmm.sheet.references import relative_form, shift


def _element(name: str) -> re.Pattern[str]:
    return re.compile(
        rf"<(?P<tag>(?:\w+:)?{name})(?P<attributes>\s[^>]*?)?(?:/>|>(?P<inside>.*?)</(?P=tag)\s*>)",
        re.DOTALL,
    )


_ROWS, _ROW, _CELL, _FORMULA = map(_element, ("sheetData", "row", "c", "f"))
_RESULT = _element("(?:v|is)")
_DIMENSION = re.compile(r"""(<(?:\w+:)?dimension\s+ref=["'])([A-Z0-9:]+)""")
# Excel stores its newer errors, such as #CALC!, as #VALUE! with a note in another part.
_STORED_ERRORS = ("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A")


@dataclass(slots=True)
class _Node:
    """A row, a cell or a formula. `original` is its text until it is changed."""

    attributes: str = ""
    inside: str = ""
    original: str = ""

    @classmethod
    def of(cls, match: re.Match[str]) -> "_Node":
        return cls(match["attributes"] or "", match["inside"] or "", match[0])

    def get(self, name: str) -> str:
        found = re.search(rf"""\s{name}\s*=\s*["']([^"']*)""", self.attributes)
        return found[1] if found else ""

    def set(self, name: str, value: str) -> None:
        """An empty value removes the attribute."""
        others = re.sub(rf"""\s{name}\s*=\s*["'][^"']*["']""", "", self.attributes)
        self.attributes, self.original = others + f' {name}="{value}"' * bool(value), ""

    @property
    def formula(self) -> "_Node | None":
        found = _FORMULA.search(self.inside)
        return _Node.of(found) if found else None

    @property
    def text(self) -> str:
        return unescape(xml_unescape(self.inside)).removeprefix("=")

    def xml(self, tag: str) -> str:
        ending = f">{self.inside}</{tag}>" if self.inside else "/>"
        return self.original or f"<{tag}{self.attributes}{ending}"


class SheetCells:
    """The cells of one worksheet part. Rows and columns count from 0."""

    def __init__(self, content: bytes) -> None:
        self._encoding = "utf-16" if content.startswith((BOM_LE, BOM_BE)) else "utf-8"
        text = content.decode(self._encoding)
        if not (found := _ROWS.search(text)):
            raise ValueError("a worksheet with no table of cells")
        self._before, self._after = text[: found.start()], text[found.end() :]
        self._prefix = found["tag"].removesuffix("sheetData")
        self._rows: dict[int, _Node] = {}
        self._cells: dict[int, dict[int, _Node]] = {}
        self._touched: set[int] = set()
        self._shared: dict[str, list[tuple[int, int]]] = {}
        self._dynamic: dict[str, str] = {}
        self.moved_formulas = False
        """Whether a cell has gained or lost a formula, or the braces of an array formula."""
        row = -1
        for match in _ROW.finditer(found["inside"] or ""):
            node = _Node.of(match)
            row = int(node.get("r") or row + 2) - 1
            self._rows[row], self._cells[row] = node, {}
            self._index(row)

    def _index(self, row: int) -> None:
        column = -1
        for cell in map(_Node.of, _CELL.finditer(self._rows[row].inside)):
            letters = cell.get("r").rstrip("0123456789")
            column = column_number(letters) if letters else column + 1
            self._cells[row][column] = cell
            if formula := cell.formula:
                if formula.get("t") == "shared":
                    self._shared.setdefault(formula.get("si"), []).append((row, column))
                elif formula.get("t") == "array" and cell.get("cm"):
                    self._dynamic[relative_form(formula.text, row, column)] = cell.get("cm")

    def put_number(self, row: int, column: int, number: float) -> None:
        self._enter(row, column, None)
        self.put_result(row, column, number)

    def put_formula(self, area: Area, text: str, is_array: bool) -> None:
        """One formula, with no result yet. Only an array formula has more than one cell."""
        formula, mark = _Node(inside=_formula_text(text)), ""
        if is_array:
            formula.attributes = f' t="array" ref="{area.a1()}"'
            # `cm` makes it spill. A cell that was typed over takes it from the formula's copies.
            like = self._dynamic.get(relative_form(text, area.top, area.left), "")
            mark = self._cell(area.top, area.left).get("cm") or like
        for place in area.cells():
            self._enter(*place, formula if place == area[:2] else None)
        self._cell(area.top, area.left).set("cm", mark)

    def put_result(self, row: int, column: int, value: Value) -> None:
        """The value that is stored, beside the formula if the cell has one."""
        cell, (kind, text) = self._cell(row, column), _spelled(value)
        rest = _RESULT.sub("", cell.inside)
        end = found.end() if (found := _FORMULA.search(rest)) else 0
        tag = f"{self._prefix}v"
        cell.inside = rest[:end] + f"<{tag}>{text}</{tag}>" * (value is not None) + rest[end:]
        cell.set("t", kind)
        cell.set("vm", "")

    def content(self) -> bytes:
        for row in self._touched:
            node, cells = self._rows[row], sorted(self._cells[row].items())
            rest = _CELL.sub("", node.inside).strip()
            node.inside = "".join(cell.xml(f"{self._prefix}c") for _, cell in cells) + rest
            node.original = ""
        rows = "".join(node.xml(f"{self._prefix}row") for _, node in sorted(self._rows.items()))
        table = _Node(inside=rows).xml(f"{self._prefix}sheetData")
        return (self._before + table + self._after).encode(self._encoding)

    def _enter(self, row: int, column: int, formula: _Node | None) -> None:
        cell = self._cell(row, column)
        old = cell.formula
        if old and old.get("t") == "shared" and old.inside:
            self._spell_out(old, row, column)
        kinds = [one and one.get("t") == "array" for one in (old, formula)]
        self.moved_formulas |= kinds[0] != kinds[1]
        rest = _RESULT.sub("", _FORMULA.sub("", cell.inside))
        cell.inside = (formula.xml(f"{self._prefix}f") if formula else "") + rest
        for name in ("t", "cm", "vm"):
            cell.set(name, "")

    def _spell_out(self, master: _Node, top: int, left: int) -> None:
        """The cells that share a formula need its text for themselves once its first cell goes."""
        for row, column in self._shared.pop(master.get("si"), ()):
            cell = self._cell(row, column)
            if (old := cell.formula) and old.get("t") == "shared":
                own = _Node(inside=_formula_text(shift(master.text, row - top, column - left)))
                own.set("ca", old.get("ca"))
                cell.inside = cell.inside.replace(old.original, own.xml(f"{self._prefix}f"))
                cell.original = ""

    def _cell(self, row: int, column: int) -> _Node:
        """For changing. It is added if the file does not have it."""
        if row not in self._rows:
            self._rows[row], self._cells[row] = _Node(f' r="{row + 1}"'), {}
        if column not in self._cells[row]:
            self._cells[row][column] = _Node(f' r="{Area.at(row, column).a1()}"')
            self._rows[row].set("spans", "")
            self._before = _DIMENSION.sub(
                lambda found: found[1] + _widened(found[2], row, column), self._before
            )
        self._touched.add(row)
        return self._cells[row][column]


def _widened(cells: str, row: int, column: int) -> str:
    top, left, bottom, right = Area.parse(cells)
    return Area(min(top, row), min(left, column), max(bottom, row), max(right, column)).a1()


def _formula_text(text: str) -> str:
    return xml_text(text).replace("&quot;", '"').replace("&#x27;", "'")


def _spelled(value: Value) -> tuple[str, str]:
    """The cell's type, and the text of its value."""
    if isinstance(value, bool):
        return "b", f"{value:d}"
    if isinstance(value, str):
        return "str", xml_text(value)
    if isinstance(value, CellError):
        return "e", value.code if value.code in _STORED_ERRORS else "#VALUE!"
    return "", "" if value is None else repr(float(value) + 0.0).removesuffix(".0").upper()
