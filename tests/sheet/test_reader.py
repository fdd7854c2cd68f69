import io
import random
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from xlgmm import package
from xlgmm.errors import XlgmmError
from xlgmm.sheet import conversion
from xlgmm.sheet.address import Area
from xlgmm.sheet.blocks import BlockBuilder
from xlgmm.sheet.model import CellError, Formulas, SheetTable
from xlgmm.sheet.reader import read_names, read_properties, read_workbook
from xlgmm.sheet.references import shift

SHEET_PART = "xl/worksheets/sheet1.xml"


@pytest.fixture
def book(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as written:
        sheet = written.add_worksheet("It's EM")
        sheet.write_column("A1", ["x", 1, 2, 4])
        for row in range(1, 4):
            sheet.write_formula(row, 1, f"=$A{row + 1}*B$1", None, row)
            sheet.write_formula(row, 2, f"=$A{row + 1}*C$1", None, 10 * row)
            sheet.write_array_formula(row, 4, row, 5, f"{{=B{row + 1}:C{row + 1}}}", None, row)
        sheet.write_dynamic_array_formula("H2:H4", "=A2:A4*2", None, 2)
        written.add_chartsheet("Chart").set_chart(chart := written.add_chart({"type": "line"}))
        chart.add_series({"values": ["It's EM", 1, 0, 3, 0]})
        written.add_worksheet("Data").add_table(
            "B2:C6", {"name": "Fish", "total_row": True, "columns": [{"header": "len\ngth"}]}
        )
        written.define_name("points", "='It''s EM'!$A$2:$A$5")
        written.define_name("top", "='It''s EM'!$A$1:$B$2")
        written.define_name("half", "=0.5")
        written.define_name("Data!own", "=Data!$B$3")
        written.set_custom_property("made", "by a test")
    return tmp_path / "book.xlsx"


def rewritten(path, change, part=SHEET_PART):
    content = io.BytesIO()
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    target = path.with_name("changed.xlsx")
    target.write_bytes(content.getvalue())
    return target


def with_rows(path, rows):
    xml = (
        '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        f'<dimension ref="A1:XFD1048576"/><sheetData>{rows}</sheetData></worksheet>'
    )
    return rewritten(path, lambda _: xml)


def blocks_of(path):
    return {block.area.a1(): block for block in read_workbook(path).sheets[0].blocks}


def test_blocks(book):
    blocks = blocks_of(book)
    assert list(blocks) == ["A1", "A2:A4", "B2:C4", "E2:F4", "H2:H4"]
    assert blocks["A1"].values.tolist() == [["x"]]
    assert blocks["A2:A4"].values.dtype == float
    assert (blocks["B2:C4"].text, blocks["B2:C4"].array) == ("$A2*B$1", None)
    assert blocks["B2:C4"].stored.tolist() == [[1, 10], [2, 20], [3, 30]]
    assert (blocks["E2:F4"].text, blocks["E2:F4"].array) == ("B2:C2", (1, 2))
    assert blocks["E2:F4"].stored[:, 0].tolist() == [1, 2, 3]
    assert blocks["H2:H4"].array == (3, 1)


def test_names_tables_and_properties(book):
    read = read_workbook(book)
    assert [sheet.name for sheet in read.sheets] == ["It's EM", "Data"]
    assert read.names["half"] == "0.5"
    assert read.sheets[1].names == {"own": "Data!$B$3"}
    table = SheetTable("Fish", Area.parse("B3:C5"), ("len\ngth", "Column2"), 1, 1)
    assert read.sheets[1].tables == [table]
    assert read.properties == read_properties(book) == {"made": "by a test"}


def test_read_names(book):
    values = read_names(book, ["POINTS", "top", "half", "absent"])
    assert values.keys() == {"POINTS", "top"}
    np.testing.assert_array_equal(values["POINTS"], [[1], [2], [4], [np.nan]])
    assert values["top"].tolist() == [["x", None], [1, 1]]


def test_shared_formulas_join_typed_ones_and_stop_at_a_pasted_value(book):
    rows = """
      <row r="1"><c r="B1"><f t="shared" si="0" ref="B1:B5">A1+1</f><v>1</v></c></row>
      <row r="2"><c r="B2"><f>A2+1</f></c></row>
      <row r="3"><c r="B3"><f t="shared" si="0"/><v>3</v></c></row>
      <row r="4"><c r="B4"><v>4</v></c></row>
      <row r="5"><c r="B5"><f t="shared" si="0"/></c></row>"""
    blocks = blocks_of(with_rows(book, rows))
    assert list(blocks) == ["B1:B3", "B4", "B5"]
    assert blocks["B1:B3"].stored.ravel().tolist() == [1, None, 3]
    assert (blocks["B5"].text, blocks["B5"].stored) == ("A5+1", None)


def test_kinds_of_value_in_cells_without_addresses(book):
    rows = """<row><c t="b"><v>1</v></c><c t="e"><v>#N/A</v></c>
      <c t="inlineStr"><is><r><t>a</t></r><r><t>_x000A_b</t></r><rPh><t>no</t></rPh></is></c>
      <c s="1"/><c t="d"><v>1900-03-01T12:00:00</v></c><c t="str"><f>""</f><v></v></c></row>"""
    blocks = blocks_of(with_rows(book, rows))
    assert blocks["A1:C1"].values.tolist() == [[True, CellError("#N/A"), "a\nb"]]
    assert blocks["E1"].values.tolist() == [[61.5]]
    assert blocks["F1"].stored.tolist() == [[""]]


def test_data_table_and_far_cell(book):
    rows = """<row r="1"><c r="B1"><f t="dataTable" ref="B1:B2" r1="A9"/><v>1</v></c></row>
      <row r="2"><c r="B2"><v>2</v></c></row>
      <row r="1048576"><c r="XFD1048576"><v>3</v></c></row>"""
    blocks = blocks_of(with_rows(book, rows))
    assert list(blocks) == ["B1:B2", "XFD1048576"]
    assert (blocks["B1:B2"].text, blocks["B1:B2"].stored.tolist()) == ("TABLE(A9)", [[1], [2]])


def test_rows_that_span_many_chunks(tmp_path):
    written = openpyxl.Workbook()
    for row in range(1, 3001):
        written.active.append([f"id {row}", row, f"=B{row}^2"])
    written.save(tmp_path / "long.xlsx")
    blocks = blocks_of(tmp_path / "long.xlsx")
    assert list(blocks) == ["A1:A3000", "B1:B3000", "C1:C3000"]
    assert blocks["A1:A3000"].values.ravel().tolist() == [f"id {row}" for row in range(1, 3001)]


contents = st.sampled_from([None, 1.0, "text", "=A1", "=A1", "=$A1"])


@given(st.lists(st.lists(contents, min_size=4, max_size=4), max_size=6))
def test_blocks_cover_each_cell_once_with_what_it_held(rows):
    builder, given_cells = BlockBuilder(), []
    for row, column in np.ndindex(len(rows), 4):
        content = rows[row][column]
        if str(content).startswith("="):
            content = shift(content[1:], row, column)
            builder.add_formula(row, column, content, None)
        else:
            builder.add_value(row, column, content)
        given_cells += [(row, column, content)] * (content is not None)
    found = []
    for block in builder.blocks():
        for row, column in block.area.cells():
            offset = row - block.area.top, column - block.area.left
            is_formula = isinstance(block, Formulas)
            found.append(
                (row, column, shift(block.text, *offset) if is_formula else block.values[offset])
            )
    assert sorted(found) == given_cells


@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_other_formats_go_through_libreoffice(book, recalculate, kind):
    (other,) = recalculate([book], to=kind)
    blocks = blocks_of(other)
    assert blocks["B2:C4"].text == "$A2*B$1"
    assert blocks["A2:A4"].values.ravel().tolist() == [1, 2, 4]
    assert [path.name for path in other.parent.iterdir()] == [other.name]


def test_a_conversion_keeps_the_stale_result_of_a_formatted_cell(tmp_path, recalculate):
    with xlsxwriter.Workbook(book := tmp_path / "book.xlsx") as written:
        written.add_worksheet().write_row("A1", [4, "=A1*2"], written.add_format({"num_format": 2}))

    def make_stale(xml):
        assert b'office:value="8"' in xml
        return xml.replace(b'office:value="8"', b'office:value="99"')

    stale = rewritten(recalculate([book], to="ods")[0], make_stale, "content.xml")
    assert blocks_of(stale)["B1"].stored.tolist() == [[99]]


def test_a_conversion_that_takes_too_long_is_given_up(book, recalculate, monkeypatch):
    (other,) = recalculate([book], to="ods")
    monkeypatch.setattr(conversion, "TIME_LIMIT_SECONDS", 0)
    with pytest.raises(XlgmmError, match="could not convert"):
        read_workbook(other)


def test_without_libreoffice_the_message_says_to_save_as_xlsx(tmp_path, monkeypatch):
    monkeypatch.setattr(conversion, "find_libreoffice", lambda: None)
    (tmp_path / "old.xls").write_bytes(package.COMPOUND_FILE + bytes(600))
    with pytest.raises(XlgmmError, match=r"save it as \.xlsx"):
        read_workbook(tmp_path / "old.xls")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "damaged"),
        (b"x\n1\n", "not a workbook"),
        (package.ZIP_FILE + bytes(100), "damaged"),
        (package.COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "password"),
    ],
)
def test_files_that_are_not_workbooks(tmp_path, content, message):
    (tmp_path / "bad.xlsx").write_bytes(content)
    with pytest.raises(XlgmmError, match=message):
        read_workbook(tmp_path / "bad.xlsx")


def test_limits(book, monkeypatch):
    huge = '<row r="1"><c r="A1"><f t="array" ref="A1:XFD1048576">1</f></c></row>'
    with pytest.raises(XlgmmError, match="20,000,000 cells"):
        read_workbook(with_rows(book, huge))
    monkeypatch.setattr(package, "MAX_PART_BYTES", 100_000)
    with pytest.raises(XlgmmError, match="single item"):
        read_workbook(with_rows(book, f"<row>{'<c/>' * 50_000}</row>"))
    monkeypatch.setattr(package, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(XlgmmError, match="unpacks to"):
        read_workbook(book)


def test_damage_gives_a_workbook_or_our_own_error(book):
    rng = random.Random(0)

    def damage(xml):
        at = rng.randrange(len(xml))
        piece = rng.choice([b"", b"9", b"-", b"A", b"99999999999", b"_"])
        return xml[:at] + piece + xml[at + rng.randrange(3) :]

    parts = [SHEET_PART] * 4 + ["xl/workbook.xml", "xl/tables/table1.xml", "_rels/.rels"]
    read = 0
    for _ in range(300):
        with suppress(XlgmmError):
            read += bool(read_workbook(rewritten(book, damage, rng.choice(parts))).sheets)
    assert 0 < read < 300
