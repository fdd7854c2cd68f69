"""Reading users' tables and workbooks and writing CSV, beside pandas and openpyxl."""

import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import xlsxwriter

from benchmarks.timing import Row, best_of, peak_mb
from xlgmm.sheet.reader import read_workbook
from xlgmm.tables import Selection, csv_text, read_table


def measure(quick: bool):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows in (10_000, 100_000) if quick else (100_000, 1_000_000):
            yield from text_files(folder / "data.csv", rows)
        yield spreadsheet(folder / "data.xlsx", 10_000 if quick else 100_000)
        for rows in (200, 2_000) if quick else (2_000, 20_000):
            yield formulas(folder / "book.xlsx", rows)


def samples(rows):
    rng = np.random.default_rng(rows)
    return pd.DataFrame(
        {
            "id": [f"S{number:07}" for number in range(rows)],
            "plate": rng.choice(list("ABCD"), rows),
            "x": rng.lognormal(2, 1, rows).round(4),
        }
    )


def compared(work, ours, peer, theirs):
    seconds, values = best_of(ours)
    peer_seconds, expected = best_of(theirs)
    np.testing.assert_allclose(values, expected)
    return Row(work, seconds, peer, peer_seconds, peak_mb=peak_mb(ours))


def column(path):
    return Selection(read_table(path), ["x"]).values[:, 0]


def text_files(path, rows):
    frame = samples(rows)
    for form, marks in {"CSV": {}, "decimal-comma CSV": {"sep": ";", "decimal": ","}}.items():
        frame.to_csv(path, index=False, **marks)
        yield compared(
            f"Read a {form}, {rows:,} rows",
            lambda: column(path),
            "pandas, told the format",
            lambda marks=marks: pd.read_csv(path, **marks)["x"],
        )
    frame.to_csv(path, index=False)
    table = read_table(path)
    frame["p"] = scores = np.random.default_rng(0).random(rows)
    seconds, _ = best_of(
        lambda: csv_text(list(frame), [*map(table.text, table.names), scores], table)
    )
    peer_seconds, _ = best_of(lambda: frame.to_csv(index=False).encode())
    yield Row(f"Write a CSV, {rows:,} rows", seconds, "pandas", peer_seconds)


def spreadsheet(path, rows):
    samples(rows).to_excel(path, index=False)
    return compared(
        f"Read an xlsx table, {rows:,} rows",
        lambda: column(path),
        "pandas",
        lambda: pd.read_excel(path)["x"],
    )


def formulas(path, rows):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for row in range(rows):
            sheet.write_number(row, 0, row / 7)
            for step in range(1, 11):
                text = f"=NORMDIST($A{row + 1},$M${step},$N${step},FALSE)*$L${step}"
                sheet.write_formula(row, step, text, None, row / 11)
    seconds, _ = best_of(lambda: read_workbook(path))
    peer_seconds, _ = best_of(
        lambda: [openpyxl.load_workbook(path, data_only=results) for results in (False, True)], 1
    )
    return Row(f"Read {10 * rows:,} formulas and their results", seconds, "openpyxl", peer_seconds)
