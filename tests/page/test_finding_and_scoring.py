import re

import numpy as np
import openpyxl
from PIL import Image
from playwright.sync_api import expect

import xlgmm
from tests.page.comparing import assert_same_text, assert_same_workbook, command, rows_of
from tests.page.visit import ROOT

FAITHFUL, ASSAY = ROOT / "faithful.csv", ROOT / "examples" / "assay.csv"


def unsealed(path):
    return re.sub(r"xlgmm [0-9a-f]{64}", "", path.read_text(encoding="utf-8"))


def test_one_click_gives_the_answer_and_the_downloads_are_the_commands(visit, tmp_path):
    visit.give("Choose a file", FAITHFUL)
    visit.press("waiting")
    expect(visit.finding).to_have_text(xlgmm.fit(FAITHFUL, column="waiting").finding)
    visit.select("Cutoff rule", "A set specificity")
    visit.type("Names, from low to high", "Short, Long")
    book, model, report, calls = (tmp_path / n for n in ("a.xlsx", "a.json", "a.html", "a.csv"))
    options = ["-c", "waiting", "--cutoff", "specificity:0.99", "--names", "Short,Long"]
    command("build", FAITHFUL, *options, "-o", book, "--save", model)
    command("fit", FAITHFUL, *options, "--report", report)
    command("predict", model, FAITHFUL, "-o", calls)

    assert_same_workbook(workbook := visit.download("Workbook"), book)
    assert xlgmm.verify(workbook).verdict == "pass"
    assert_same_text(unsealed(visit.download("Model")), unsealed(model))
    assert_same_text(unsealed(visit.download("Calls")), unsealed(calls))
    ours, theirs = (
        re.subn("<svg.*?</svg>", "", unsealed(path), flags=re.DOTALL)
        for path in (visit.download("Report"), report)
    )
    assert ours == theirs
    assert ours[1] == 3
    picture = np.asarray(Image.open(visit.download("Figure")).convert("RGB"))
    assert (picture == (0xD5, 0x5E, 0x00)).all(axis=2).sum() > 500  # the second curve


def test_the_cutoff_is_tried_by_mouse_and_keyboard_and_then_used(visit):
    visit.press("Old Faithful")
    before, slider = visit.readings(), visit.page.get_by_role("slider")
    box = slider.bounding_box()
    slider.hover()
    visit.page.mouse.down()
    visit.page.mouse.move(box["x"] + 120, box["y"] + 50)
    visit.page.mouse.up()
    assert float(visit.readings()["Trying"]) > 70
    slider.press("Escape")
    assert visit.readings() == before

    slider.press("PageUp")
    tried = visit.readings()
    fit = xlgmm.fit(FAITHFUL, column="waiting", cutoff=tried["Trying"])
    assert tried["Sensitivity"] == f"{fit.cutoffs[0].sensitivity:.2%}" != before["Sensitivity"]
    assert tried["Called cluster 2"] == str(fit.classes[1].count)
    slider.press("Enter")
    expect(visit.finding).to_have_text(fit.finding)
    expect(slider).to_be_focused()
    assert xlgmm.load(visit.download("Model")).cutoffs[0].value == fit.cutoffs[0].value


def test_groups_show_every_warning_and_take_its_advice(visit):
    visit.give("Choose a file", ASSAY)
    visit.select("Groups", "plate")
    visit.press(re.compile("^od"))
    apart = xlgmm.fit(ASSAY, column="od", by="plate", bootstrap=1000)
    expect(visit.page.locator(".notice.warning")).to_have_count(len(apart.warnings))
    visit.select("Show in full", "P2")
    expect(visit.finding).to_contain_text(apart["P2"].finding)
    visit.press("Share the clusters")
    expect(visit.finding).to_have_text(
        xlgmm.fit(ASSAY, column="od", by="plate", shared=True).finding
    )


def test_several_columns_are_fitted_together_or_each_on_its_own(visit):
    visit.press("Old Faithful")
    visit.page.get_by_label("Several columns").check()
    visit.press("eruptions")
    both = xlgmm.fit(FAITHFUL, column=["waiting", "eruptions"])
    expect(visit.finding).to_have_text(both.finding)
    visit.select("Fit the columns", "Each on its own")
    visit.select("Show in full", "eruptions")
    visit.select("Cutoff rule for eruptions", "Equal density")
    models = xlgmm.load(visit.download("Model")).models
    assert [str(model.rule) for model in models] == ["bayes", "equal-density"]


def test_new_data_are_scored_by_the_fit_as_it_is_now(visit):
    visit.press("Old Faithful")
    visit.tab("Score")
    if visit.button("Use my fit").count():  # another test has left a saved model
        visit.press("Use my fit")
    visit.press("Paste cells")
    visit.page.get_by_role("textbox").fill("id\twaiting\nA\t50\nB\t68\nC\t200\n")
    visit.press("Use these cells")
    assert [row["call"] for row in rows_of(visit.download("CSV"))] == ["1", "2", "2"]
    assert visit.readings()["Outliers"] == "1"

    visit.tab("Find")
    visit.select("Cutoff rule", "Mean + deviations")
    visit.tab("Score")
    assert visit.readings()["Called cluster 1"] == "2"
    assert [row["call"] for row in rows_of(visit.download("CSV"))] == ["1", "1", "2"]


def test_a_saved_model_and_a_workbook_score_as_the_command_does(visit, tmp_path):
    book, model, calls = (tmp_path / name for name in ("a.xlsx", "a.json", "calls.xlsx"))
    xlgmm.build(ASSAY, book, column="od", k=2, log=True, bootstrap=0, save=model)
    command("predict", book, ASSAY, "-o", calls)
    visit.tab("Score")
    for saved in (model, book):
        visit.give("Open a model", saved)
        visit.give("Choose a file", ASSAY)
        expect(visit.page.get_by_text(saved.name, exact=True)).to_be_visible()
        assert_same_workbook(visit.download("Excel"), calls)
    visit.give("Choose a file", FAITHFUL)
    expect(visit.button("Download CSV")).to_have_count(0)
    visit.select("The column that holds od", "eruptions")
    assert openpyxl.load_workbook(visit.download("Excel")).active.max_row == 273
