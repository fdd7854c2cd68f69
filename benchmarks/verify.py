"""The whole verify command, beside LibreOffice loading and recalculating the same file."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import xlgmm
from benchmarks.timing import Row, best_of, run_command
from benchmarks.workbooks import two_clusters
from tests import libreoffice
from tests.audit import layouts
from xlgmm.sheet.model import Formulas
from xlgmm.sheet.reader import read_workbook

OWN_TARGET = 2  # nothing has to be searched for in xlgmm's own workbooks


def _sheets(quick):
    """Each sheet, what it is, and the least acceptable ratio."""
    yield layouts.sideways(n=40, steps=6), "points across", 1
    yield layouts.sideways(n=142, steps=20), "points across", 1
    yield layouts.with_results(n=360, steps=10), "points down", 1
    slip = layouts.sideways(n=142, steps=20)
    slip.put("C102:C104", "=SUMPRODUCT(G97:ER97,$G$1:$ER$1)/142")
    yield slip, "with a mistake", 1
    if not quick:
        yield layouts.sideways(n=950, steps=30), "points across", 0.5
        yield layouts.with_results(n=3600, steps=10), "points down", 0.5


def _books(folder, quick):
    for draft, kind, target in _sheets(quick):
        yield draft.save(folder / "book.xlsx"), kind, target
    data = Path(layouts.__file__).parents[1] / "data"
    xlgmm.build(data / "faithful.csv", folder / "one.xlsx", column="waiting", k=2)
    yield folder / "one.xlsx", "xlgmm's own, one column", OWN_TARGET
    columns = ["eruptions", "waiting"]
    xlgmm.build(data / "faithful.csv", folder / "two.xlsx", column=columns, k=2)
    yield folder / "two.xlsx", "xlgmm's own, two columns", OWN_TARGET
    for n in (1_000,) if quick else (1_000, 10_000):
        built = xlgmm.build(two_clusters(n, 5), folder / "rows.xlsx", k=2)
        yield built.output, f"xlgmm's own, {n:,} rows", OWN_TARGET


def measure(quick: bool):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def convert(path, out, to):
            return libreoffice.convert([path], folder / out, to, True, folder / "profile")[0]

        for source, kind, target in _books(folder, quick):
            # Saved by LibreOffice first, so that the file has results, as a user's would.
            path = convert(source, "saved", "xlsx")
            blocks = (block for sheet in read_workbook(path).sheets for block in sheet.blocks)
            formulas = sum(block.area.size for block in blocks if isinstance(block, Formulas))
            peer, _ = best_of(partial(convert, path, "out", "csv"))
            seconds, peak = run_command([sys.executable, "-m", "xlgmm", "verify", path])
            work = f"verify, {formulas:,} formulas, {kind}"
            yield Row(work, seconds, "LibreOffice load and recalculation", peer, target, peak)
