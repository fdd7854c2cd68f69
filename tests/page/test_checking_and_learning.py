import shutil
import zipfile

from playwright.sync_api import expect

import xlgmm
from tests.page.comparing import assert_same_workbook, command
from tests.page.visit import ROOT

HOMEWORK = ROOT / "examples" / "homework.xlsx"


def test_a_finding_stands_beside_its_cells_and_the_copies_are_the_commands(visit, tmp_path):
    marked, repaired = tmp_path / "marked.xlsx", tmp_path / "repaired.xlsx"
    (finding,) = xlgmm.verify(HOMEWORK, annotate=marked, repair=repaired).findings
    visit.tab("Check")
    visit.give("Choose workbooks", HOMEWORK)
    page = visit.page
    expect(page.locator(".verdict")).to_contain_text("Fail")
    for text in (finding.message, finding.formula, finding.fix):
        expect(page.locator(".finding-card")).to_contain_text(text)
    expect(page.locator("td.error")).to_have_count(24)
    visit.press("GMM!M6:M17")
    page.locator("td.chosen").press("ArrowDown")
    expect(page.locator(".formula-bar")).to_contain_text("M7=SQRT(")

    assert_same_workbook(visit.download("Marked copy"), marked)
    assert_same_workbook(visit.download("Repaired copy"), repaired)
    expect(page.get_by_text("Checked again, it passes.")).to_be_visible()


def test_a_class_gets_the_commands_marks(visit, tmp_path, data_folder, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["across.clean.xlsx", "rows.short-range.xlsx", "tabs.pasted-value.xlsx", "torn.xlsx"]
    for name in names[:-1]:
        shutil.copy(data_folder / "sheets" / name, name)
    (tmp_path / names[-1]).write_bytes(HOMEWORK.read_bytes()[:900])
    command("verify", *names, "--marks", "marks.xlsx")
    visit.tab("Check")
    visit.give("Choose workbooks", *names)
    expect(visit.page.get_by_role("navigation")).to_contain_text("1 pass, 2 fail, 1 unreadable")
    visit.press(names[1])
    expect(visit.page.locator(".finding-card").first).to_contain_text("short range")
    assert_same_workbook(visit.download("Marks"), "marks.xlsx")
    assert len(zipfile.ZipFile(visit.download("Marked copies")).namelist()) == 3

    visit.give("Compare with the data", ROOT / "faithful.csv")
    visit.alert.get_by_role("button", name="waiting").click()
    expect(visit.page.get_by_role("navigation")).to_contain_text("3 fail, 1 unreadable")


def test_a_folder_tells_its_students_apart(visit, tmp_path):
    for student in ("ann", "bob"):
        (own := tmp_path / "class" / student).mkdir(parents=True)
        shutil.copy(HOMEWORK, own)
        (own / "~$homework.xlsx").write_text("Excel's lock")
    visit.tab("Check")
    visit.give("Choose a folder", tmp_path / "class")
    listed = visit.page.get_by_role("navigation").get_by_role("button")
    expect(listed).to_have_text(["ann - homework.xlsx Fail", "bob - homework.xlsx Fail"])


def test_the_lesson_steps_through_the_rows_and_follows_a_changed_point(visit, tmp_path):
    visit.tab("Learn")
    page = visit.page
    assert visit.readings()["Mean 1"] == "3.2500"
    visit.press("Step on")
    assert visit.readings()["Mean 1"] == "3.3682"
    expect(page.get_by_role("tabpanel", name="Curves")).to_contain_text("=SUMPRODUCT($N5:$U5,")
    page.get_by_role("slider", name="Step").press("End")
    expect(page.get_by_text("Step 14 of 14, row 19")).to_be_visible()
    assert visit.readings()["Log-likelihood"] == "-13.612"
    assert_same_workbook(visit.download("Workbook"), ROOT / "output" / "eight-point.xlsx")

    visit.type("Point 3", "5.5")
    points = {"Data": [6.0, 2.3, 5.5, 7.3, 1.9, 3.2, 6.8, 2.8]}
    fit = xlgmm.build(points, tmp_path / "changed.xlsx", k=2, layout="walkthrough")
    assert visit.readings()["Mean 2"] == f"{fit.means[1]:.4f}"
    assert_same_workbook(visit.download("Workbook"), fit.output)
