"""The data that were set, and the table of marks."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import xlgmm
from tests.audit import layouts
from tests.audit.draft import Draft
from xlgmm.cli import main
from xlgmm.errors import XlgmmError

DATA = layouts.sample(20, 2, 0).tolist()


@pytest.fixture(autouse=True)
def homework(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("class").mkdir()
    Path("set.csv").write_text("id;x\n" + "".join(f"{i};{x}\n" for i, x in enumerate(DATA)))
    return layouts.pasted_back().save("class/ann.xlsx")


def test_the_order_does_not_matter(homework):
    report = xlgmm.verify(homework, expect=sorted(DATA))
    assert (report.verdict, report.data_match) == ("pass", True)
    assert xlgmm.verify(homework).data_match is None


def test_a_mistyped_value_is_named_with_its_cell():
    draft = layouts.pasted_back()
    draft.put("A13", 14.63)
    report = xlgmm.verify(draft.save("bo.xlsx"), expect="set.csv", column="x")
    first = report.findings[0]
    assert (report.verdict, report.data_match) == ("fail", False)
    assert (first.severity, first.kind, first.cells) == ("error", "wrong-data", ["Sheet1!A13"])
    assert first.message.endswith("Missing: 13.63. Extra: 14.63.")


def test_a_value_that_was_set_twice_must_be_there_twice(homework):
    table = {"x": DATA, "times": [2] + [1] * 19}
    message = xlgmm.verify(homework, expect=table, column="x", counts="times").findings[0].message
    assert message.endswith("it has 20 values, and 21 were set. Missing: 10.13.")


def test_data_that_the_sheet_takes_logarithms_of():
    draft, raw = layouts.pasted_back(), np.exp(DATA).round(1)
    draft.put("M10:M29", raw)
    draft.put("A10:A29", "=LN(M10)")
    assert xlgmm.verify(draft.save("logs.xlsx"), expect=raw).data_match


def test_returns_from_the_prices_that_were_set():
    draft, prices = layouts.pasted_back(), np.cumsum([100, *DATA]).round(2)
    draft.put("M9:M29", prices)
    draft.put("A10:A29", "=M10-M9")
    assert xlgmm.verify(draft.save("returns.xlsx"), expect=prices).data_match
    assert xlgmm.verify("returns.xlsx", expect=prices + 1).data_match is False


def test_a_column_that_was_sorted_alone():
    draft = layouts.two_columns()
    x, y = ([draft.cells[key] for key in draft.keys(f"{c}14:{c}43")] for c in "AB")
    Path("set.csv").write_text("x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=True)))
    options = {"expect": "set.csv", "column": ["x", "y"]}
    assert xlgmm.verify(draft.save("same.xlsx"), **options).data_match
    draft.put("B14:B43", sorted(y))
    first = xlgmm.verify(draft.save("sorted.xlsx"), **options).findings[0]
    assert first.kind == "wrong-data" and "same rows" in first.message


def test_other_units_count_only_if_the_sheet_has_the_data_themselves(homework):
    draft, raw = layouts.pasted_back(), [round(100 * x + 7) for x in DATA]
    draft.put("M10:M29", raw)
    draft.put("A10:A29", "=(M10-7)/100")
    assert xlgmm.verify(draft.save("units.xlsx"), expect=raw).data_match
    assert xlgmm.verify(homework, expect=raw).data_match is False


def test_every_named_column_must_be_there(homework):
    table = {"x": DATA, "y": [x + 100 for x in DATA]}
    first, *others = xlgmm.verify(homework, expect=table, column=["x", "y"]).findings
    assert "column 'y'" in first.message
    assert "wrong-data" not in [finding.kind for finding in others]


def test_a_sheet_with_no_fit_neither_matches_nor_differs():
    draft = Draft(20, 2)
    draft.put("A1:A20", DATA)
    report = xlgmm.verify(draft.save("bare.xlsx"), expect=DATA)
    assert (report.verdict, report.data_match) == ("inconclusive", None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"expect": "set.csv"}, "choose with --column"),
        ({"column": "x"}, "give that too"),
        ({"expect": ["<5", 6, 7]}, "limits or bins"),
        ({"expect": [1, 2.5], "counts": [0.5, 0.5]}, "whole numbers"),
        ({"marks": "marks.csv"}, "ends in .xlsx"),
        ({"marks": "class/ann.xlsx", "force": True}, "is the input file"),
    ],
)
def test_refusals_stop_the_whole_run(options, message):
    with pytest.raises(XlgmmError, match=message):
        xlgmm.verify_all("class", **options)


def test_a_row_for_each_file(capsys):
    draft = layouts.pasted_back()
    draft.put("D12", 3.3)
    draft.save("class/bo.xlsx")
    layouts.pasted_back(seed=1).save("class/cy.xlsx")
    Path("class/di.xlsx").write_bytes(b"half a download")
    command = "verify class --expect set.csv -c x --marks class/marks.xlsx --json"
    for _ in range(2):  # the second run must not mark the table
        assert main(command.split()) == 2
        fields = json.loads(capsys.readouterr().out)
        assert [file.get("data_match") for file in fields["files"]] == [True, True, False, None]
    sheet = openpyxl.load_workbook(fields["marks"]).active
    header, ann, bo, cy, di = sheet.values
    assert header[:8] == ("File", "Verdict", "n", "k", "Steps", "Data match", "Errors", "Warnings")
    assert ann[:7] == (str(Path("class/ann.xlsx")), "pass", 20, 2, 1, "yes", 0)
    assert bo[1:] == ("fail", 20, 2, 1, "yes", 1, 0, "pasted-value", "Sheet1!D12", *bo[10:])
    assert (sheet["L3"].value, sheet["L3"].data_type) == ("=B$2*NORM.S.DIST(B12,FALSE)/B$4", "s")
    assert (cy[1], cy[5], cy[8]) == ("fail", "no", "wrong-data")
    assert di[1] == "unreadable"
    assert "damaged" in di[10]


def test_one_unreadable_file_with_a_name_like_a_formula():
    Path("=1+1.xlsx").write_bytes(b"")
    assert main(["verify", "=1+1.xlsx", "--marks", "marks.xlsx"]) == 2
    sheet = openpyxl.load_workbook("marks.xlsx").active
    assert (sheet["A2"].value, sheet["A2"].data_type) == ("=1+1.xlsx", "s")
    assert sheet["B2"].value == "unreadable"


def test_a_class_of_one_has_its_copies_in_a_folder_too(homework):
    assert main(["verify", str(homework), "--annotate", "marked"]) == 0
    assert [path.name for path in Path("marked").iterdir()] == ["ann-checked.xlsx"]
