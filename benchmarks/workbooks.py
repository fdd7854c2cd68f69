"""Writing workbooks beside XlsxWriter alone, and recalculating them in LibreOffice."""

import tempfile
from pathlib import Path

import numpy as np
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

import xlgmm
from benchmarks.timing import Row, best_of, peak_mb
from tests.libreoffice import convert
from tests.workbooks import Book
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import Constants
from xlgmm.sheet.reader import read_workbook
from xlgmm.sheet.references import shift

WRITING_ALLOWANCE = 1.5


def two_clusters(n, gap):
    random = np.random.default_rng(20 + n)
    upper = random.random(n) < 0.35
    return random.normal(50 + 4 * gap * upper, np.where(upper, 5, 4))


def measure(quick):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for n in (1_000, 10_000) if quick else (1_000, 10_000, 100_000):
            yield _writing(folder, n)
        yield _recalculating(folder)


def _writing(folder, n):
    x, path = two_clusters(n, 5), folder / "built.xlsx"
    seconds, _ = best_of(lambda: xlgmm.build(x, path), 2)
    sheets = {sheet.name: list(_calls(sheet)) for sheet in read_workbook(path).sheets}
    writing, _ = best_of(lambda: _write_alone(folder / "alone.xlsx", sheets), 2)
    fitting, _ = best_of(lambda: xlgmm.fit(x, bootstrap=1000), 2)
    return Row(
        f"build, n = {n:,}",
        seconds,
        f"{WRITING_ALLOWANCE} times XlsxWriter on the same cells, plus the fit",
        WRITING_ALLOWANCE * writing + fitting,
        1,
        peak_mb(lambda: xlgmm.build(x, path)),
        f"XlsxWriter {writing:.2f} s, choosing k and 1,000 resamples {fitting:.2f} s; "
        f"{path.stat().st_size / 1000:,.0f} kB",
    )


def _write_alone(path, sheets):
    with xlsxwriter.Workbook(path, {"in_memory": True}) as file:
        for name, calls in sheets.items():
            sheet = file.add_worksheet(name)
            for method, *arguments in calls:
                getattr(sheet, method)(*arguments)


def _calls(sheet):
    """XlsxWriter's method and its arguments for each cell. An array has its formula only once."""
    for block in sheet.blocks:
        constant = isinstance(block, Constants)
        grid = block.values if constant else block.stored
        results = [""] * block.area.size if grid is None else grid.ravel().tolist()
        height, width = (not constant and block.array) or (1, 1)
        for (row, column), value in zip(block.area.cells(), results, strict=True):
            value = "" if value is None or value != value else value
            down, across = row - block.area.top, column - block.area.left
            if constant or down % height or across % width:
                yield "write", row, column, value
            elif block.array:
                tile = Area.at(row, column, height, width)
                yield "write_array_formula", *tile, shift(block.text, down, across), None, value
            else:
                yield "write_formula", row, column, shift(block.text, down, across), None, value


def _recalculating(folder):
    x = two_clusters(5000, 6)
    ours = xlgmm.build(x, folder / "ours.xlsx", k=2, init="even", iterations=150).output
    count = sum(Book(ours).steps("1: take another step"))
    peer = _cell_per_point(folder / "peer.xlsx", x, count)

    def recalculate(path):
        return convert([path], folder / "out", "csv", threaded=False, profile=folder / "profile")

    recalculate(ours)  # makes the profile
    return Row(
        f"LibreOffice loads and recalculates, n = 5,000, {count} steps",
        best_of(lambda: recalculate(ours), 2)[0],
        "a cell per point",
        best_of(lambda: recalculate(peer), 1)[0],
        5,
        note=f"{ours.stat().st_size / 1000:,.0f} kB against {peer.stat().st_size / 1000:,.0f} kB",
    )


def _cell_per_point(path, x, steps):
    """The usual hand-built sheet, with no charts: five columns for each step."""
    last = len(x) + 5
    with xlsxwriter.Workbook(path) as file:
        file.add_worksheet("Result").write("A1", f"=EM!{xl_col_to_name(1 + 5 * steps)}4")
        sheet, data = file.add_worksheet("EM"), f"$A$6:$A${last}"
        sheet.write_column(5, 0, x)
        shares = []
        for step in range(steps + 1):
            first = 1 + 5 * step
            *own, total, low, high = (xl_col_to_name(first + i) for i in range(5))
            for j, c in enumerate(own):
                parameters = [0.5, x.min() + np.ptp(x) * (j + 0.5) / 2, x.std()]
                if step:
                    r = f"{shares[j]}6:{shares[j]}{last}"
                    mean = f"=SUMPRODUCT({r},{data})/SUM({r})"
                    sd = f"=SQRT(SUMPRODUCT({r},({data}-{c}2)^2)/SUM({r}))"
                    parameters = [f"=AVERAGE({r})", mean, sd]
                sheet.write_column(0, first + j, parameters)
            sheet.write(3, first, f"=SUMPRODUCT(LN({total}6:{total}{last}))")
            for row in range(6, last + 1):
                cells = [f"={c}$1*NORMDIST($A{row},{c}$2,{c}$3,FALSE)" for c in own]
                cells += [
                    f"={own[0]}{row}+{own[1]}{row}",
                    *(f"={c}{row}/{total}{row}" for c in own),
                ]
                sheet.write_row(row - 1, first, cells)
            shares = [low, high]
    return path
