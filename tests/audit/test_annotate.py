import io
import re
import zipfile
from xml.etree.ElementTree import fromstring

import openpyxl
import pytest
import xlsxwriter
from openpyxl.comments import Comment
from openxml_audit import OpenXmlValidator

from xlgmm.audit.findings import Finding, Parameters, Report
from xlgmm.audit.report.annotate import annotate
from xlgmm.errors import XlgmmError
from xlgmm.sheet.reader import read_workbook

SHEET = "Bob's EM & co"
REPORT = Report(
    "fail",
    n=3,
    k=2,
    findings=[
        Finding("warning", "not-converged", ["Other!A1", f"{SHEET}!B2"], "Still moving."),
        Finding(
            "error",
            "variance-as-sd",
            [f"{SHEET}!B1:B3", f"{SHEET}!F9"],
            "A variance <is> used as a deviation.\x07",
            found=1.0000001,
            expected=1.0000002,
            fix="=NORM.DIST(A1,0,SQRT(2),FALSE)",
            formula="=A1*2",
        ),
    ],
    checked=["Every step."],
    sheet_fit=Parameters([0.5, 0.5], [1.0, 2.0], [1.0, 1.0]),
    correct_fit=Parameters([0.25, 0.75], [1.5, 2.5], [1.0, 1.0], -3.5),
)


def write_book(path, macros=False):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet(SHEET)
        sheet.write_column("A1", [1, 2, 3])
        for row in range(3):
            style = book.add_format({"num_format": "0.00", "bold": True})
            sheet.write_formula(row, 1, f"=A{row + 1}*2", style, 2 * row + 2)
        sheet.write_comment("B1", "My own note")
        sheet.write_comment("A3", "Another note")
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": [SHEET, 0, 0, 2, 0]})
        sheet.insert_chart("H1", chart)
        other = book.add_worksheet("Other")
        other.write("A1", 5)
        other.add_table("C1:D3")
        book.add_worksheet("findings")
        if macros:
            book.add_vba_project(io.BytesIO(b"not run"), is_stream=True)
    return path


@pytest.fixture
def source(tmp_path):
    return write_book(tmp_path / "book.xlsx")


@pytest.fixture
def copy(source):
    before = source.read_bytes()
    annotate(source, REPORT, source.with_name("copy.xlsx"))
    assert source.read_bytes() == before
    return source.with_name("copy.xlsx")


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_cells_are_filled_and_keep_their_format(copy):
    book = openpyxl.load_workbook(copy)
    for cell in ("B1", "B2", "B3"):
        assert book[SHEET][cell].fill.fgColor.rgb == "FFFFC7CE"
        assert book[SHEET][cell].font.bold
        assert book[SHEET][cell].number_format == "0.00"
    assert book["Other"]["A1"].fill.fgColor.rgb == "FFFFEB9C"
    assert book[SHEET]["A1"].fill.fill_type is None


def test_comments_join_those_already_there(copy):
    book = openpyxl.load_workbook(copy)
    text = book[SHEET]["B1"].comment.text
    assert text.startswith("My own note")
    assert "Found: 1.0000001\nExpected: 1.0000002" in text
    assert book[SHEET]["A3"].comment.text == "Another note"
    assert "variance-as-sd" in book[SHEET]["F9"].comment.text
    assert "Still moving." in book["Other"]["A1"].comment.text
    boxes = re.findall(rb'id="(_x0000_s\d+)"', parts(copy)["xl/drawings/vmlDrawing1.vml"])
    assert len(boxes) == len(set(boxes)) == 4


def test_a_finding_on_a_threaded_comment_is_a_reply_in_that_thread(source, tmp_path):
    space = "http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments"
    comment = '<threadedComment ref="{}" dT="2024-05-01T10:00:00.00" {}</threadedComment>'
    thread = [("B1", 'id="{1}" done="1"><text>Why?</text>'), ("A3", 'id="{2}"><text>Fine</text>')]
    added = {
        "xl/threadedComments/threadedComment1.xml": f'<ThreadedComments xmlns="{space}">'
        + "".join(comment.format(*one) for one in thread)
        + "</ThreadedComments>",
        "xl/persons/person.xml": f'<personList xmlns="{space}"><person id="{{P}}"/></personList>',
    }
    threads_part, people_part = added
    links = {
        "xl/worksheets/_rels/sheet1.xml.rels": ("threadedComment", threads_part),
        "xl/_rels/workbook.xml.rels": ("person", people_part),
    }
    content = parts(source)
    for part, (kind, target) in links.items():
        kind = f"http://schemas.microsoft.com/office/2017/10/relationships/{kind}"
        link = f'<Relationship Id="rId99" Type="{kind}" Target="/{target}"/></Relationships>'
        content[part] = content[part].replace(b"</Relationships>", link.encode())
    with zipfile.ZipFile(source, "w") as package:
        for part, data in (content | added).items():
            package.writestr(part, data)

    annotate(source, REPORT, tmp_path / "marked.xlsx")
    comments, people = (fromstring(parts(tmp_path / "marked.xlsx")[part]) for part in added)
    assert [(one.get("ref"), one.get("parentId")) for one in comments] == [
        ("B1", None),
        ("B1", "{1}"),
        ("A3", None),
    ]
    assert "variance-as-sd" in comments[1].findtext("{*}text")
    assert "done" not in comments[0].attrib
    assert (people[1].get("id"), people[1].get("displayName")) == (
        comments[1].get("personId"),
        "xlgmm",
    )


def test_findings_sheet_is_text_with_links(copy):
    book = openpyxl.load_workbook(copy)
    sheet = book["Findings 2"]
    assert book.active is sheet
    assert [tab.title for tab in book if tab.sheet_view.tabSelected] == [sheet.title]
    cells = [cell for row in sheet.iter_rows() for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {"=A1*2", "=NORM.DIST(A1,0,SQRT(2),FALSE)", "0.75"} <= {cell.value for cell in cells}
    links = [cell.hyperlink.location for cell in cells if cell.hyperlink]
    assert links[0] == "'Bob''s EM & co'!B1:B3"
    assert len(links) == 4


def test_nothing_else_changes(source, copy):
    before, after = parts(source), parts(copy)
    assert before.keys() < after.keys()
    assert after["xl/charts/chart1.xml"] == before["xl/charts/chart1.xml"]
    formulas = read_workbook(copy).sheets[0].blocks[1]
    assert (formulas.text, formulas.stored.ravel().tolist()) == ("A1*2", [2, 4, 6])


def test_copy_is_valid(copy):
    assert [str(error) for error in OpenXmlValidator().validate(copy).errors] == []


def test_libreoffice_reads_the_copy_and_its_own_files_can_be_marked(source, copy, recalculate):
    again, converted = recalculate([copy, source])
    assert "Still moving." in openpyxl.load_workbook(again)["Other"]["A1"].comment.text
    annotate(converted, REPORT, converted.with_name("marked.xlsx"))
    marked = openpyxl.load_workbook(converted.with_name("marked.xlsx"))[SHEET]
    assert marked["B1"].comment.text.startswith("My own note")
    assert marked["B3"].fill.fgColor.rgb == "FFFFC7CE"


def test_plain_comments_of_another_writer(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Other"
    book.active["A1"].comment = Comment("Mine", "Kim")
    book.save(tmp_path / "book.xlsx")
    annotate(tmp_path / "book.xlsx", REPORT, tmp_path / "copy.xlsx")
    comment = openpyxl.load_workbook(tmp_path / "copy.xlsx")["Other"]["A1"].comment
    assert (comment.author, comment.text[:22]) == ("Kim", "Mine\n\nxlgmm: Finding 2")


@pytest.mark.parametrize(("suffix", "kept"), [(".xlsm", True), (".xlsx", False)])
def test_macros_follow_the_name_of_the_copy(tmp_path, suffix, kept):
    target = tmp_path / f"copy{suffix}"
    annotate(write_book(tmp_path / "book.xlsm", macros=True), REPORT, target)
    written = parts(target)
    assert ("xl/vbaProject.bin" in written) is kept
    assert (b"vbaProject" in written["xl/_rels/workbook.xml.rels"]) is kept
    assert (b"macroEnabled" in written["[Content_Types].xml"]) is kept
    assert (b"macros are left out" in written["xl/worksheets/sheet4.xml"]) is not kept


def test_only_its_own_copy_is_replaced(source, copy):
    annotate(source, Report("pass"), copy)
    assert openpyxl.load_workbook(copy).active["A1"].value == "PASS"
    with pytest.raises(XlgmmError, match="input"):
        annotate(source, REPORT, source, force=True)
    with pytest.raises(XlgmmError, match="--force"):
        annotate(source, REPORT, write_book(copy))
    with pytest.raises(XlgmmError, match=r"copy\.xlsx"):
        annotate(source, REPORT, copy.with_suffix(".csv"))
