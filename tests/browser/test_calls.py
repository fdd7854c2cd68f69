"""The page's calls say what the public functions say."""

import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import xlgmm
from tests.browser.calling import FLAG, answer, explored, problem, reply
from xlgmm.api.figures import quoted_rate
from xlgmm.browser import limits
from xlgmm.browser.fits import fitted

ROOT = Path(__file__).parents[2]
FAITHFUL, EXAMPLES = ROOT / "faithful.csv", ROOT / "examples"
STUDIES = [
    (FAITHFUL, {"column": ["waiting"]}),
    (EXAMPLES / "pike.csv", {"column": ["length"], "counts": "count", "k": 3, "log": True}),
    (EXAMPLES / "taxis.csv", {"column": ["tip"], "k": 3}),
    (
        EXAMPLES / "serology.csv",
        {"column": ["parvo_limited"], "k": 2, "log": True, "by": "age_group", "shared": True}
        | {"known": "parvo_known"},
    ),
]


@pytest.mark.parametrize(
    ("file", "options"),
    [
        STUDIES[0],
        (EXAMPLES / "assay.csv", {"column": ["od"], "k": 2, "by": "plate"}),
        (EXAMPLES / "assay.csv", {"column": ["od"], "k": 2, "by": "plate", "shared": True}),
        (FAITHFUL, {"column": ["waiting", "eruptions"], "k": 2, "each": True}),
    ],
)
def test_a_new_rule_without_a_search_is_the_fit_with_that_rule(file, options):
    fitted(str(file), options)
    rules = ["mean+2sd", "specificity:0.9"][: len(options["column"])]
    options = options | {"cutoff": rules, "grey": 0.8}
    again = fitted(str(file), options, with_intervals=True)
    assert again.to_dict() == xlgmm.fit(file, **options, bootstrap=1000).to_dict()


@pytest.mark.parametrize(("file", "options"), STUDIES)
def test_a_dragged_cutoff_promises_what_a_fixed_one_gives(file, options):
    handles = explored(file, **options)["fit"]["handles"]
    assert handles
    for handle in handles:
        for stop in handle["stops"][:: len(handle["stops"]) // 5]:
            fit = fitted(str(file), options | {"cutoff": stop["value"]}).to_dict()
            (cutoff,) = (one for one in fit["cutoffs"] if one["value"] == stop["value"])
            counts = [one["count"] for one in fit["classes"]]
            lower = cutoff["between"][0]
            assert stop["below"] == f"{sum(counts[:lower]):,}"
            assert stop["above"] == f"{sum(counts[lower:]):,}"
            assert stop["sensitivity"] == quoted_rate(cutoff, "sensitivity")
            assert stop["specificity"] == quoted_rate(cutoff, "specificity")


def test_every_warning_and_note_is_shown():
    options = {"column": ["parvo_limited"], "k": 2, "by": "age_group"}
    shown = explored(EXAMPLES / "serology.csv", **options)["fit"]
    fit = xlgmm.fit(EXAMPLES / "serology.csv", **options)
    assert len(shown["warnings"] + shown["other_warnings"]) == len(fit.warnings) > 2
    assert len(shown["warnings"]) == len(fit["<1"].warnings) + 1  # and that on small groups
    assert [note["text"] for note in shown["notes"]] == fit.notes


def test_columns_have_histograms_or_labels():
    columns = {one["name"]: one for one in explored(EXAMPLES / "iris.csv")["overview"]["columns"]}
    assert columns["Species"]["summary"] == "setosa, versicolor, virginica"
    assert not columns["Species"]["is_numeric"]
    assert columns["Petal.Length"]["summary"] == "1 to 6.9"
    assert 0 in columns["Petal.Length"]["bars"][3:6]  # the gap after setosa


def test_a_label_that_reads_like_a_colour_stays_as_it_is():
    fit = explored(FAITHFUL, column=["waiting"], names="white,#222222")["fit"]
    scale = fit["figures"]["clusters"]["layer"][0]["encoding"]["color"]["scale"]
    assert scale["domain"][1:3] == ["white", "#222222"]
    assert scale["range"][1:3] == ["var(--cluster-1)", "var(--cluster-2)"]


@pytest.mark.parametrize("more", [{}, {"each": True}, {"by": "Species"}, {"known": "Species"}])
def test_many_columns_have_figures(more):
    columns = ["Sepal.Length", "Sepal.Width", "Petal.Length"]
    fit = explored(EXAMPLES / "iris.csv", column=columns, k=3, **more)["fit"]
    assert len(fit["figures"]["clusters"].get("concat", [1])) == (1 if "each" in more else 3)


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    (file := tmp_path / "long.csv").write_bytes(FAITHFUL.read_bytes())
    monkeypatch.setattr(limits, "WORKBOOK", limits.Size(271, 10_000))
    refused = reply("fit_file", file=file, options={"column": ["waiting"]}, kind="workbook")
    assert "272 rows" in refused["problem"]["text"]
    monkeypatch.setattr(limits, "TABLE", limits.Size(1000, 543))
    assert "544 cells" in problem(file, missing=["?"])["text"]


def test_scoring_asks_for_a_column_that_has_another_name(tmp_path):
    model = {"file": xlgmm.fit(FAITHFUL, column="waiting").save(tmp_path / "model.json")}
    (file := tmp_path / "new.csv").write_text("id,a,b\nA,1,50\nB,2,90\nC,3,200\n")
    asking = answer("score", model=model, file=file, options={})
    assert (asking["chosen"], asking["offered"], asking["result"]) == ([""], ["a", "b"], None)
    result = answer("score", model=model, file=file, options={"column": ["b"]})["result"]
    assert [one["text"] for one in result["tallies"][0]["readings"]] == ["1", "2", "0", "1", "1"]


def test_pasted_numbers_need_no_heading(tmp_path):
    (file := tmp_path / "pasted.tsv").write_text("50\r\n81\r\n")
    model = {"file": FAITHFUL, "options": {"column": ["waiting"]}}
    rows = answer("score", model=model, file=file, options={})["result"]["rows"]
    assert [row[rows["headers"].index("call")] for row in rows["rows"]] == ["1", "2"]


def test_the_sheet_is_shown_with_the_cells_and_formulas_of_each_finding():
    file = EXAMPLES / "homework.xlsx"
    (finding,) = answer("check", file=file, expect=None, options={})["findings"]
    sheet = answer("cells", file=file, place=finding["cells"][0], marked=[finding["cells"]])
    row, column = sheet["focus"]
    assert (sheet["letters"][column], sheet["first_row"] + row) == ("J", 6)
    assert sheet["rows"][row][column]["formula"] == finding["details"][0]["text"]
    marked = [cell for cells in sheet["rows"] for cell in cells if cell["marks"]]
    assert len(marked) == 24
    assert marked[-1]["formula"] == openpyxl.load_workbook(file)["GMM"]["M17"].value


def test_a_far_cell_of_a_sheet_without_results_is_found_and_calculated(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["CZ500"] = 20, "=A1+1"
    book.save(file := tmp_path / "far.xlsx")
    sheet = answer("cells", file=file, place="Sheet!CZ500", marked=[])
    row, column = sheet["focus"]
    assert sheet["rows"][row][column]["text"] == "21"
    assert [way["label"] for way in sheet["further"]] == ["Rows above", "Columns to the left"]
    verdict = answer("check", file=file, expect=None, options={})
    assert verdict["verdict"] == "inconclusive"
    assert not FLAG.search(json.dumps(verdict))


def test_a_workbook_that_quotes_a_flag_is_reworded(tmp_path):
    built = xlgmm.build(FAITHFUL, tmp_path / "a.xlsx", column="waiting", k=2, bootstrap=0, spare=0)
    book = openpyxl.load_workbook(built.output)
    data = book["Data"]
    (column,) = (cell.column for cell in data[1] if cell.value == "waiting")
    data.cell(400, column, 70)
    book.save(file := tmp_path / "overfull.xlsx")
    said = json.dumps(answer("check", file=file, expect=None, options={}))
    assert "with more room" in said
    assert not FLAG.search(said)


def test_a_class_gets_a_zip_of_copies_and_a_word_on_each(data_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    files = [EXAMPLES / "homework.xlsx", data_folder / "sheets" / "rows.clean.xlsx", FAITHFUL]
    made = answer("check_files", files=files, expect=None, options={}, kind="repaired")
    names = zipfile.ZipFile(made["path"]).namelist()
    assert sorted(names) == ["homework-repaired.xlsx", "rows.clean-repaired.xlsx"]
    first, _, last = (remark["text"] for remark in made["remarks"])
    assert "GMM!J6:J17" in first
    assert first.endswith("it passes.")
    assert last.startswith("faithful.csv is text")


def test_the_lesson_is_the_article_and_its_cells_hold_the_steps():
    lesson = answer("lesson", points=None)
    assert [step["row"] for step in lesson["steps"]] == list(range(5, 20))
    assert [one["text"] for one in lesson["steps"][-1]["readings"]] == [
        *("0.62514", "2.8807", "0.79485", "0.37486", "6.7002", "0.53546", "-13.612")
    ]
    for step in lesson["steps"]:
        row, stages = lesson["sheet"]["rows"][step["row"] - 1], step["stages"]
        marked = {
            name: [float(cell["text"]) for cell in row if stage["mark"] in cell["marks"]]
            for name, stage in stages.items()
        }
        shares = np.array([[one["share"] for one in point] for point in step["shares"]])
        assert marked["shares"] == pytest.approx(shares.T.ravel(), rel=1e-6)
        readings = [float(one["text"]) for one in step["readings"]]
        assert marked["curves"] + marked["likelihood"] == pytest.approx(readings, rel=1e-4)


def test_a_lesson_with_a_wild_point_warns_and_one_with_no_spread_is_refused():
    assert "single row" in json.dumps(
        answer("lesson", points=[1, 2, 3, 4, 5, 6, 7, 900])["warnings"]
    )
    assert "fault of its own" not in reply("lesson", points=[2] * 8)["problem"]["text"]
