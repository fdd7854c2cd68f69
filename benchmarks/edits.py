"""How long a workbook takes to build by default, and to follow one changed value in LibreOffice."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import Row, run_command
from tests.libreoffice import RunningOffice
from xlgmm.sheet.reader import read_names

DATA = Path(__file__).parents[1] / "tests" / "data"
AIM = "the time aimed for"


def _simulated(folder, n, k, d, gap):
    centres = gap * (np.arange(n) % k)[:, None] * np.ones(d)
    table = pd.DataFrame(np.random.default_rng([n, k, d]).normal(centres)).add_prefix("x")
    table.to_csv(path := folder / f"{n}-{k}-{d}.csv", index=False)
    what = f"{n:,} rows, {k} clusters{f', {d} columns' * (d > 1)}"
    return what, path, list(table.columns), 3, None


def _cases(folder, quick):
    """What each is, its file and columns, and the seconds aimed for: an edit, and the build."""
    yield "Old Faithful", DATA / "faithful.csv", ["waiting"], 0.3, None
    yield "3,098 parvovirus titres", DATA / "serology.csv", ["parvo"], 3, 4
    if not quick:
        yield "6,433 taxi fares", DATA / "taxis.csv", ["total"], 3, None
        for shape in ((3000, 5, 1, 4.5), (10_000, 2, 1, 4), (10_000, 9, 1, 7), (1500, 3, 3, 2.5)):
            yield _simulated(folder, *shape)


def measure(quick):
    with (
        tempfile.TemporaryDirectory() as scratch,
        RunningOffice(Path(scratch, "profile")) as office,
    ):
        folder = Path(scratch)
        book = folder / "book.xlsx"

        def build(source, *options, runs=2):
            command = [sys.executable, "-m", "xlgmm", "build", source, "-o", book, *options]
            return run_command(command, runs)

        for what, source, columns, edit_aim, build_aim in _cases(folder, quick):
            seconds, peak = build(source, *(f"--column={column}" for column in columns))
            size = f"{book.stat().st_size / 1000:,.0f} kB"
            aim = (AIM, build_aim, 1) if build_aim else ("", None, None)
            yield Row(f"`xlgmm build`, {what}", seconds, *aim, peak, size)
            office.open(book)
            value = office.named("gmm_data")[0][7][0]
            slowest = max(office.timed_edit("gmm_data", 3, value * f) for f in (1, 1.01, 1.02))
            kind = "live steps" if read_names(book, ["gmm_start"]) else "a typed fit"
            yield Row("... then one edit", slowest, AIM, edit_aim, 1, note=kind)

        groups = 10 if quick else 100
        values = np.random.default_rng(0).normal(np.tile([10, 16], 30 * groups))
        table = pd.DataFrame({"x": values, "site": np.arange(groups).repeat(60)})
        table.to_csv(folder / "groups.csv", index=False)
        seconds, peak = build(folder / "groups.csv", "-c", "x", "--by", "site", "-k", "2", runs=1)
        yield Row(f"`xlgmm build --by`, {groups} groups of 60", seconds, peak_mb=peak)
