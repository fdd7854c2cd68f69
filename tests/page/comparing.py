"""The page's files beside the command's. WebAssembly rounds the last digits differently."""

import csv
import re

import openpyxl
import pytest

from xlgmm.cli import main

_NUMBER = re.compile(r"-?\d+\.\d+(?:e[-+]?\d+)?", re.IGNORECASE)


def command(*arguments):
    return main([str(argument) for argument in arguments])


def _about(value):
    return pytest.approx(value, rel=1e-6, abs=1e-7) if isinstance(value, int | float) else value


def assert_same_text(ours, theirs):
    assert _NUMBER.sub("#", ours) == _NUMBER.sub("#", theirs)
    found, wanted = (list(map(float, _NUMBER.findall(text))) for text in (ours, theirs))
    assert found == list(map(_about, wanted)) != []


def assert_same_workbook(ours, theirs):
    """Every formula, and every result that is stored with one."""
    for data_only in (False, True):
        found, wanted = (_cells(path, data_only) for path in (ours, theirs))
        assert found.keys() == wanted.keys() != set()
        assert [
            (at, found[at], one) for at, one in wanted.items() if found[at] != _about(one)
        ] == []


def _cells(path, data_only):
    return {
        (sheet.title, cell.coordinate): getattr(cell.value, "text", cell.value)
        for sheet in openpyxl.load_workbook(path, data_only=data_only)
        for row in sheet.iter_rows()
        for cell in row
        if cell.value is not None
    }


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
