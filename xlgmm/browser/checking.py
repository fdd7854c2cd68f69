"""The third job: the verdict on each workbook, and its marked and repaired copies."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from xlgmm import progress
from xlgmm.advice import advise
from xlgmm.api.marks import write_marks
from xlgmm.api.options import Target
from xlgmm.api.result_tables import TextTable
from xlgmm.api.verify import Checker, Finding, Repair, Result, details, fit_rows, headline, ordered
from xlgmm.api.verify import places as listed_cells
from xlgmm.api.verify_all import copies_in, result_of
from xlgmm.browser.downloads import download, scratch
from xlgmm.browser.messages import Json, message, table
from xlgmm.browser.remembering import remembered
from xlgmm.errors import XlgmmError

_LARGEST_CLASS = 500


def check(file: str, expect: str | None, options: Json) -> Json:
    """A workbook that cannot be read has a verdict too, so that it costs a class no other."""
    result = _checked(file, expect, options)
    if not (report := result.report):
        said = message(result.error or "")["text"]
        return {
            "verdict": result.verdict,
            "headline": said,
            "findings": [],
            "checked": [],
            "fit": None,
        }
    header, *rows = fit_rows(report) or [[]]
    return {
        "verdict": result.verdict,
        "headline": headline(report),
        "findings": list(map(_finding, ordered(report))),
        "checked": report.checked,
        "fit": table(TextTable(header[0], ["Parameter", *header[1:]], rows)) if rows else None,
    }


def check_files(
    files: list[str],
    expect: str | None,
    options: Json,
    kind: Literal["checked", "repaired", "marks"],
) -> Json:
    """The table of marks, or a copy of each workbook."""
    if kind == "marks":
        results = (_checked(file, expect, options) for file in files)
        with scratch("marks", ".xlsx") as path:
            write_marks(Target.of(path, [".xlsx"], force=False), list(map(_by_name, results)))
            return download(path)
    checker, remarks = Checker.of(expect, False, [], options), []
    with scratch(kind, "") as folder:
        copies = copies_in(list(map(Path, files)), folder, kind)
        for done, (book, copy) in enumerate(copies.items()):
            progress.report(f"Copying {book.name}", done, len(files))
            marked, repaired = (copy, None) if kind == "checked" else (None, copy)
            result = result_of(checker, book, marked, repaired)
            if not result.report:
                remarks.append(result.error or "")
            elif repair := result.report.repair:
                remarks.append(_about(repair))
        if not (written := list(folder.glob("*"))):
            raise XlgmmError(remarks[0])
        return download(folder if files[1:] else written[0], *remarks)


@remembered(_LARGEST_CLASS)
def _checked(file: str, expect: str | None, options: Json) -> Result:
    return result_of(Checker.of(expect, False, [], options), Path(file), None, None)


def _by_name(result: Result) -> Result:
    return replace(result, file=Path(result.file.name))


def _finding(finding: Finding) -> Json:
    # It may quote one of the checks in a workbook of our own.
    advise("with a larger --spare", "with more room")
    advise("with a larger --rows", "with more room")
    return {
        "severity": finding.severity,
        "kind": finding.kind,
        "cells": finding.cells,
        "message": message(finding.message)["text"],
        "details": [{"label": label, "text": text} for label, text in details(finding).items()],
    }


def _about(repair: Repair) -> str:
    what = f"{listed_cells(repair.cells)} corrected" if repair.cells else "no cell corrected"
    outcome = {"pass": "passes", "fail": "still fails", "inconclusive": "is inconclusive"}
    said = f"{Path(repair.file).name} has {what}. Checked again, it {outcome[repair.verdict]}."
    return " ".join([said, *repair.notes])
