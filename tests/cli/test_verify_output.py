"""What the verify command makes of reports. The reports themselves are made up here."""

import json
from pathlib import Path

import openpyxl
import pytest

import xlgmm
from xlgmm.audit.findings import Finding, Parameters, Report
from xlgmm.cli import main

MISTAKE = Finding(
    "error", "mismatch", ["[red]EM!B7"], "Not [/bold] \x1b[2Jright.", float("nan"), 2.5, "=A1"
)
REPORTS = {
    "good": Report("pass", 30, 2, 5, checked=["Every step."], fits=2),
    "bad": Report(
        "fail",
        findings=[Finding("warning", "not-converged", [], "Still moving."), MISTAKE],
        sheet_fit=Parameters([1.0], [2.25], [1.0]),
        correct_fit=Parameters([1.0], [2.5], [1.0], -3.5),
    ),
    "odd": Report("inconclusive", findings=[Finding("warning", "no-em", [], "No EM here.")]),
}


def source_of(copy):
    return openpyxl.load_workbook(copy).active["A1"].value


@pytest.fixture(autouse=True)
def calls(tmp_path, monkeypatch):
    made = []

    def check(checker, path):
        made.append(checker.hints)
        if path.stem == "broken":
            raise xlgmm.XlgmmError("It is damaged.")
        return None, REPORTS[path.stem], []

    def annotate(path, report, copy, force=False):
        book = openpyxl.Workbook()
        book.active["A1"] = path.as_posix()
        book.save(copy)

    monkeypatch.setattr("xlgmm.api.verify.Checker._check", check)
    monkeypatch.setattr("xlgmm.audit.report.annotate.annotate", annotate)
    monkeypatch.chdir(tmp_path)
    for name in ("good", "bad", "odd", "broken", "~$good"):
        Path(f"{name}.xlsx").touch()
    return made


@pytest.mark.parametrize(
    ("names", "status"),
    [("good", 0), ("bad", 1), ("broken", 2), ("odd", 3), ("good odd", 3), ("odd bad", 1)],
)
def test_exit_status(names, status):
    assert main(["verify", *(f"{name}.xlsx" for name in names.split())]) == status


def test_report(capsys):
    main(["verify", "bad.xlsx"])
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[:2] == ["FAIL bad.xlsx", "1 error, 1 warning"]
    assert lines[3:5] == ["1. error mismatch at [red]EM!B7", "Not [/bold] [2Jright."]
    assert {"Fix =A1", "Final fit In the sheet Correct", "Mean 1 2.25 2.5"} <= set(lines)


def test_json_has_no_nan(capsys):
    main(["verify", "bad.xlsx", "--json"])
    fields = json.loads(capsys.readouterr().out)
    assert fields["verdict"] == "fail"
    assert (fields["findings"][1]["found"], fields["findings"][1]["expected"]) == (None, 2.5)


@pytest.mark.parametrize("books", ["*.xlsx", "."])
def test_an_unreadable_file_does_not_lose_the_others(capsys, books):
    assert main(["verify", books]) == 2
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()[:4]] == [
        "FAIL bad.xlsx mismatch at [red]EM!B7",
        "UNREADABLE broken.xlsx It is damaged.",
        "PASS good.xlsx 30 values, 2 clusters, 5 steps in the first of 2 fits",
        "INCONCLUSIVE odd.xlsx No EM here.",
    ]


def test_json_of_several_files(capsys):
    main(["verify", "good.xlsx", "broken.xlsx", "unforeseen.xlsx", "--json"])
    fields = json.loads(capsys.readouterr().out)
    assert fields["verdict"] == "inconclusive"
    assert [file["verdict"] for file in fields["files"]] == ["pass", *["inconclusive"] * 2]
    assert fields["files"][1]["error"] == "It is damaged."


def test_copies_get_names_of_their_own(calls):
    main(["verify", "ann/good.xlsx", "bo/good.xlsx", "bo/good.ods", "bad.xlsm", "--annotate", "to"])
    assert {path.name: source_of(path) for path in Path("to").iterdir()} == {
        "ann-good-checked.xlsx": "ann/good.xlsx",
        "bo-good-checked.xlsx": "bo/good.xlsx",
        "bo-good-2-checked.xlsx": "bo/good.ods",
        "bad-checked.xlsm": "bad.xlsm",
    }
    assert main(["verify", "good.xlsx", "bad.xlsx", "--annotate", "one.xlsx"]) == 2


def test_a_copy_never_replaces_another_book_of_the_pile(calls, capsys):
    Path("good-checked.xlsx").touch()
    main(["verify", "good*.xlsx", "--annotate", ".", "--force"])
    assert "is the input file" in capsys.readouterr().out
    assert Path("good-checked.xlsx").read_bytes() == b""


def test_hints_are_passed_on(calls):
    main(["verify", "good.xlsx", "--data", "A2:A9"])
    assert calls == [{"data": "A2:A9"}]
