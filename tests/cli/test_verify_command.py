import json
from pathlib import Path

import openpyxl

from xlgmm.cli import main

HOMEWORK = Path(__file__).parents[2] / "examples" / "homework.xlsx"


def run(capsys, *arguments):
    status = main(["verify", *map(str, arguments), "--json"])
    return status, json.loads(capsys.readouterr().out)


def test_the_copy_marks_the_cell_that_the_report_names_and_checks_the_same(tmp_path, capsys):
    status, report = run(capsys, HOMEWORK, "--annotate", tmp_path)
    assert status == 1
    mistake = next(finding for finding in report["findings"] if finding["severity"] == "error")
    sheet, cells = mistake["cells"][0].split("!")
    cell = openpyxl.load_workbook(report["annotated"])[sheet][cells.split(":")[0]]
    assert "old-mean-in-variance" in cell.comment.text
    assert run(capsys, report["annotated"])[1]["findings"] == report["findings"]


def test_a_pile_of_formats_with_a_damaged_file(tmp_path, capsys, recalculate):
    (converted,) = recalculate([HOMEWORK], to="ods")
    (tmp_path / "cut.xlsx").write_bytes(HOMEWORK.read_bytes()[:2000])
    status, pile = run(capsys, tmp_path / "cut.xlsx", converted, "--annotate", tmp_path / "marked")
    assert (status, pile["verdict"]) == (2, "fail")
    assert "damaged" in pile["files"][0]["error"]
    assert openpyxl.load_workbook(pile["files"][1]["annotated"]).active.title == "Findings"
