"""Where the command asks for an option, the page offers choices that work, and quotes no flag."""

import ast
import json
from pathlib import Path

import pytest

from tests.browser.calling import FLAG, chosen, explored, problem, reply, with_choice

SOURCE = Path(__file__).parents[2] / "xlgmm"
VALUES = [2.1, 1.7, 2.6, 1.9, 2.3, 3.1, 2.8, 9.4, 8.2, 9.9, 8.8, 10.3, 9.1]
ROWS = "".join(f"S{number},{value}\n" for number, value in enumerate(VALUES))

# What names an option in these can only follow from an option that the page never passes, or is
# text for a workbook's cells.
OUT_OF_REACH = {
    "api/building.py": ("--hard", "A template", "--names one", "--spare"),
    "api/expected_data.py": ("With --expect",),
    "api/model.py": ("--no-log sets",),
    "api/options.py": ("--bootstrap", "--shared needs", "--hard"),
    "api/predicting.py": ("--against",),
    "api/reading.py": ("--each", "--known", "--cutoff"),
    "api/report/choice.py": ("--plot",),
    "api/report/page.py": ("--report",),
    "api/starting.py": ("--init",),
    "api/stepwise.py": ("The walkthrough layout",),
    "api/verify.py": ("--annotate", "--expect"),
    "api/verify_all.py": ("--annotate",),
    "layouts/analyst/data_checks.py": ("--spare", "--rows"),
    "layouts/analyst/schedule.py": ("--iterations",),
    "sheet/conversion.py": ("--headless", "--convert-to", "--outdir"),
    "sheet/editing.py": ("<!--",),
    "sheet/saving.py": ("--force",),
    "tables/delimiters.py": ("--delimiter takes",),
    "tables/finding.py": ("--header", "--data-rows"),  # these two are passed to `advise` by name
    "tables/ranges.py": ("--bins is",),
    "tables/reading.py": ("--decimal must", "leave out --sheet"),
    "tables/summaries.py": ("--missing Total",),
    "tables/table.py": ("pass --data-rows",),  # likewise
}


def texts_outside_advice(node):
    is_advice = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "advise"
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    for child in node.args[1:] if is_advice else [] if is_docstring else ast.iter_child_nodes(node):
        yield from texts_outside_advice(child)


def test_every_message_that_names_an_option_can_do_without():
    found = [
        (name, text)
        for path in SOURCE.rglob("*.py")
        if not (name := path.relative_to(SOURCE).as_posix()).startswith("cli/")
        for text in texts_outside_advice(ast.parse(path.read_bytes()))
        if FLAG.search(text) and not any(known in text for known in OUT_OF_REACH.get(name, ()))
    ]
    assert found == []


@pytest.mark.parametrize(
    ("text", "label", "n", "row"),
    [
        (f"id,x\n{ROWS}S99,oops\nS98,2\n", "Skip rows", 14, 15),
        (f"id,x\n{ROWS}Pool,{sum(VALUES):.1f}\n", "Leave it out", 13, 15),
        (f"id,x\n{ROWS}Pool,{sum(VALUES):.1f}\n", "Use it", 14, 15),
        (f"id,x\n{ROWS}\nid,x\n{ROWS}S13,2.2\n", "From row 16", 14, 16),
    ],
)
def test_a_question_shows_the_rows_and_its_choice_settles_it(tmp_path, text, label, n, row):
    (file := tmp_path / "data.csv").write_text(text)
    asked = problem(file, column=["x"])
    assert not FLAG.search(asked["text"])
    assert row in [one["number"] for one in asked["rows"] if one["in_question"]]
    options = with_choice({"column": ["x"]}, chosen(asked, label))
    assert f"{n} values" in explored(file, **options)["fit"]["tables"][0]["title"]


@pytest.mark.parametrize(("label", "summary"), [("One", "1.7 to 10.3"), ("Two", "1 to 10")])
def test_one_number_or_two(tmp_path, label, summary):
    (file := tmp_path / "data.csv").write_text("\n".join(map(str, VALUES)).replace(".", ","))
    overview = explored(file, **chosen(problem(file), label))["overview"]
    assert overview["columns"][0]["summary"] == summary


def test_a_note_offers_the_encodings_that_could_be_meant(data_folder):
    file = data_folder / "exports" / "cyrillic.csv"
    options = with_choice({}, chosen(explored(file)["overview"]["notes"][0], "Cyrillic"))
    names = "".join(column["name"] for column in explored(file, **options)["overview"]["columns"])
    assert any("а" <= letter <= "я" for letter in names)


def test_a_warning_keeps_its_choice_when_the_fit_is_recalled(data_folder):
    file, options = data_folder / "iris.csv", {"column": ["Sepal.Width"], "by": "Species"}
    for rule in ("bayes", "equal-density"):
        warning = explored(file, **options, cutoff=rule)["fit"]["warnings"][0]
        assert "fit them together" in warning["text"]
        assert chosen(warning, "Share") == {"shared": True}


def test_skipping_a_marker_leaves_rows_that_have_it_in_another_column(tmp_path):
    rows = ROWS.replace("\n", ",n.d.\n", 2) + "S13,n.d.,1\nS14,2.2,1\n"
    (file := tmp_path / "data.csv").write_text(f"id,x,y\n{rows}")
    fit = explored(file, column=["x"], missing=["n.d."])["fit"]
    assert "14 values" in fit["tables"][0]["title"]


@pytest.mark.parametrize(("name", "counts"), [("pike.csv", "count"), ("lengths.csv", "fish")])
def test_a_table_of_frequencies_is_not_fitted_without_a_word(name, counts):
    fit = explored(SOURCE.parent / "examples" / name, column=["length"], k=1)["fit"]
    assert chosen(fit["warnings"][0], "Use") == {"counts": counts}


@pytest.mark.parametrize(
    "options",
    [
        {"grey": 2},
        {"names": "A,A"},
        {"names": "A,B,C", "k": 2},
        {"cutoff": "fixed:-1", "log": True},
        {"cutoff": "specificity:7"},
        {"below": 5, "above": 2},
        {"below": 5, "bins": "upper"},
        {"header": 999},
        {"data_rows": "all"},
        {"known": "eruptions"},
        {"encoding": "utf-32"},
    ],
)
def test_a_wrong_choice_is_refused_in_the_words_of_the_page(data_folder, options):
    said = problem(data_folder / "faithful.csv", column=["waiting"], **options)["text"]
    assert not FLAG.search(said)
    assert "fault of its own" not in said


def test_no_reply_about_an_awkward_export_quotes_a_flag(data_folder):
    replies = []
    for file in sorted((data_folder / "exports").iterdir()):
        replies.append(first := reply("explore", file=file, options={}))
        for column in first.get("answer", {"overview": {"columns": []}})["overview"]["columns"]:
            replies.append(
                reply("explore", file=file, options={"column": [column["name"]], "k": 1})
            )
    assert sum("problem" in one for one in replies) > 5
    assert not FLAG.search(json.dumps(replies).replace("var(--", ""))
