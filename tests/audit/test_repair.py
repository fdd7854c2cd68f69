import io
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter
from openxml_audit import OpenXmlValidator

import xlgmm
from tests.audit import layouts
from xlgmm.audit.changes import Change
from xlgmm.audit.report.repair import repaired
from xlgmm.cli import main
from xlgmm.errors import XlgmmError
from xlgmm.sheet.address import Area
from xlgmm.sheet.reader import read_workbook

SHEET = "xl/worksheets/sheet1.xml"


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(path, contents):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path


def contents(path, results=False):
    sheet = openpyxl.load_workbook(path, data_only=results).active
    return {c.coordinate: c.value for row in sheet.iter_rows() for c in row if c.value is not None}


def mend(source, *changes):
    """The copy's path, after changes that are each (cells, content) or (cells, content, array)."""
    made = [Change("Sheet1", Area.parse(cells), *rest) for cells, *rest in changes]
    copy = source.with_stem("copy")
    copy.write_bytes(repaired(source, read_workbook(source), made, source.suffix).content)
    return copy


def write_book(path, macros=False):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", [1, 2, "3"], book.add_format({"bold": True}))
        for row in range(3):
            sheet.write_formula(row, 1, f"=A{row + 1}*2", None, 2 * row + 2)
        sheet.write_dynamic_array_formula("C1:C3", "=B1:B3+1", None, 3)
        sheet.write_array_formula("D1", "{=SUM(A1:A3*B1:B3)}", None, 28)
        sheet.write_comment("B1", "My own note")
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Sheet1!$B$1:$B$3"})
        sheet.insert_chart("H1", chart)
        book.add_worksheet("Other").write_formula("A1", "=1+1", None, 2)
        if macros:
            book.add_vba_project(io.BytesIO(b"not run"), is_stream=True)
    return path


@pytest.fixture
def source(tmp_path):
    return write_book(tmp_path / "book.xlsx")


@pytest.fixture
def as_excel_saves(source):
    """With column B as one shared formula, and a list of the cells that have formulas."""
    old = parts(source)
    sheet = old[SHEET].replace(b"<f>A1*2", b'<f t="shared" ref="B1:B3" si="0">A1*2')
    old[SHEET] = re.sub(rb"<f>A[23]\*2</f>", b'<f t="shared" si="0"/>', sheet)
    old["xl/calcChain.xml"] = b'<calcChain><c r="B1" i="1"/></calcChain>'
    kind = b"http://schemas.openxmlformats.org/officeDocument/2006/relationships/calcChain"
    link = b'<Relationship Id="chain" Type="%s" Target="calcChain.xml"/></' % kind
    old["xl/_rels/workbook.xml.rels"] = old["xl/_rels/workbook.xml.rels"].replace(b"</", link)
    override = b'<Override PartName="/xl/calcChain.xml" ContentType="application/xml"/></'
    old["[Content_Types].xml"] = old["[Content_Types].xml"].replace(b"</", override)
    return pack(source, old)


def faulty(path):
    """A typed number among formulas, and variances that are divided by n."""
    draft = layouts.pasted_back()
    draft.put("F4:G4", "=SQRT(J30/20)")
    draft.put("H12", 3.3)
    return draft.save(path)


def test_the_copy_has_the_clean_sheets_results_and_passes(tmp_path):
    source, copy = faulty(tmp_path / "ann.xlsx"), tmp_path / "copy.xlsx"
    before = source.read_bytes()
    report = xlgmm.verify(source, repair=copy)
    assert (report.verdict, report.repair.verdict) == ("fail", "pass")
    assert source.read_bytes() == before
    assert contents(copy)["H12"] == "=F12*$A12"
    clean = xlgmm.verify(layouts.pasted_back().save(tmp_path / "clean.xlsx")).sheet_fit
    stored = contents(copy, results=True)
    assert [stored[cell] for cell in ("F3", "G3", "F4", "G4")] == pytest.approx(
        clean.means + clean.sds, rel=1e-12
    )


def test_a_stale_result_is_recalculated(tmp_path):
    draft = layouts.pasted_back()
    draft.stored[draft.keys("F2")[0]] = 0.9
    report = xlgmm.verify(draft.save(tmp_path / "a.xlsx"), repair=tmp_path / "b.xlsx")
    assert report.findings[0].kind == "stale-result"
    assert (report.repair.cells, report.repair.verdict) == ([], "pass")


def test_nothing_else_changes(source):
    copy = mend(source, ("B1:B3", "A1*10"))
    old, new = parts(source), parts(copy)
    assert list(old) == list(new)
    assert [name for name in old if old[name] != new[name]] == [SHEET]
    cells = re.compile(rb'<c r="[BCD].*?</c>')
    assert cells.sub(b"", old[SHEET]) == cells.sub(b"", new[SHEET])
    stored = contents(copy, results=True)
    assert [stored[cell] for cell in ("B3", "C1", "C3", "D1")] == [30, 11, 31, 140]
    assert OpenXmlValidator().validate(copy).errors == OpenXmlValidator().validate(source).errors


def test_the_first_cell_of_a_shared_formula(as_excel_saves):
    copy = mend(as_excel_saves, ("B1", "A1*5"))
    assert [contents(copy)[f"B{row}"] for row in (1, 2, 3)] == ["=A1*5", "=A2*2", "=A3*2"]
    assert b"shared" not in parts(copy)[SHEET]
    assert "xl/calcChain.xml" in parts(copy)


def test_another_cell_of_a_shared_formula_becomes_a_number(as_excel_saves):
    new = parts(mend(as_excel_saves, ("B2", 7.5)))
    assert b'<c r="B2"><v>7.5</v></c>' in new[SHEET]
    assert b'<c r="B3"><f t="shared" si="0"/><v>6</v></c>' in new[SHEET]
    assert not any(b"calcChain" in name.encode() + part for name, part in new.items())


def test_typed_and_empty_cells(source):
    changes = [("A3", 3.0), ("A2", "A1+4"), ("F5", 'IF(A1<2,"a&b")'), ("E1:E2", "1/(A1-1)>0")]
    sheet = parts(mend(source, *changes))[SHEET].decode()
    assert '<c r="A3" s="1"><v>3</v></c>' in sheet
    assert '<c r="A2" s="1"><f>A1+4</f><v>5</v></c>' in sheet
    assert '<c r="E1" t="e"><f>1/(A1-1)&gt;0</f><v>#DIV/0!</v></c></row>' in sheet
    assert '<c r="E2" t="b"><f>1/(A2-1)&gt;0</f><v>1</v></c></row>' in sheet
    assert '<row r="5"><c r="F5" t="str"><f>IF(A1&lt;2,"a&amp;b")</f><v>a&amp;b</v>' in sheet
    assert '<dimension ref="A1:F5"/>' in sheet


def test_array_formulas_keep_their_kind_and_are_never_cut(source):
    copy = mend(source, ("C1:C3", "B1:B3-1", (3, 1)), ("D1", "SUM(B1:B3^2)", (1, 1)), ("C2", 9.0))
    sheet = parts(copy)[SHEET].decode()
    assert '<c r="C1" cm="1"><f t="array" ref="C1:C3">B1:B3-1</f><v>1</v></c>' in sheet
    assert '<c r="C2"><v>3</v></c>' in sheet
    assert '<c r="D1"><f t="array" ref="D1">SUM(B1:B3^2)</f><v>56</v></c>' in sheet


def test_a_sheet_with_prefixes_and_no_addresses(source):
    old = parts(source)
    sheet = re.sub(rb"<(/?)(?=\w)", rb"<\1x:", old[SHEET]).replace(b"xmlns=", b"xmlns:x=")
    old[SHEET] = re.sub(rb' r="\w+"', b"", sheet)
    stored = contents(mend(pack(source, old), ("B2", "A2*7"), ("F2", "B2+1")), results=True)
    assert (stored["B2"], stored["C2"], stored["F2"]) == (14, 15, 15)


def test_a_table_learns_its_columns_formula_only_from_most_rows(tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "book.xlsx") as book:
        columns = [{"header": "x"}, {"header": "y", "formula": "=A2*2", "total_function": "sum"}]
        table = {"columns": columns, "data": [[1], [2], [3]], "total_row": True}
        book.add_worksheet().add_table("A1:B5", table)
    part = "xl/tables/table1.xml"
    assert parts(mend(source, ("B4", "A4*3")))[part] == parts(source)[part]
    copy = mend(source, ("B2:B4", "A2*3"), ("B5", "MAX(B2:B4)"), ("A1", 5.0))
    column = openpyxl.load_workbook(copy).active.tables["Table1"].tableColumns[1]
    assert column.calculatedColumnFormula.attr_text == "A2*3"
    assert (column.totalsRowFunction, column.totalsRowFormula.attr_text) == ("custom", "MAX(B2:B4)")
    assert (contents(copy, results=True)["B5"], contents(copy)["A1"]) == (9, "x")


def test_what_cannot_be_calculated_is_left_to_excel(source):
    old = parts(source)
    old[SHEET] = old[SHEET].replace(b"SUM(", b"MYOWN(")
    old["xl/workbook.xml"] = old["xl/workbook.xml"].replace(b' fullCalcOnLoad="1"', b"")
    copy = mend(pack(source, old), ("B1", "A1*5"))
    assert contents(copy, results=True)["D1"] == 28
    assert b'fullCalcOnLoad="1"' in parts(copy)["xl/workbook.xml"]


def test_macros_are_kept(tmp_path):
    source = write_book(tmp_path / "book.xlsm", macros=True)
    with pytest.raises(XlgmmError, match="has macros"):
        xlgmm.verify(source, repair=tmp_path / "copy.xlsx")
    new = parts(mend(source, ("B1", "A1*5")))
    assert new["xl/vbaProject.bin"] == b"not run"
    assert new["[Content_Types].xml"] == parts(source)["[Content_Types].xml"]


def test_no_ones_work_is_replaced(tmp_path):
    source, other = faulty(tmp_path / "ann.xlsx"), write_book(tmp_path / "ann-repaired.xlsx")
    before = other.read_bytes()
    with pytest.raises(XlgmmError, match="is the input file"):
        xlgmm.verify(source, repair=source, force=True)
    with pytest.raises(XlgmmError, match="already exists"):
        xlgmm.verify(source, repair=other)
    with pytest.raises(XlgmmError, match="different name"):
        xlgmm.verify(source, repair=other, annotate=other, force=True)
    for _ in range(2):
        (result,) = xlgmm.verify_all(source, repair=tmp_path)
        assert result.report.repair.file == str(tmp_path / "ann-repaired-2.xlsx")
    assert other.read_bytes() == before


def test_the_command_says_what_it_could_not_mend(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    faulty("ann.xlsx")
    (tmp_path / "set.csv").write_text("x\n1\n2.5\n")
    assert main(["verify", "ann.xlsx", "--repair", "out/", "--expect", "set.csv"]) == 1
    ending = capsys.readouterr().out.partition("Checked again: FAIL\nNot mended:")[2]
    assert re.findall(r"error ([\w-]+)", ending) == ["wrong-data"]
    assert main(["verify", "*.xlsx", "--repair", "out"]) == 1
    assert "the repaired copy passes" in capsys.readouterr().out
