"""The whole verify command, beside LibreOffice loading and recalculating the same file."""

import sys
import tempfile
from pathlib import Path

from benchmarks.timing import Row, best_of, run_command
from tests import libreoffice
from tests.audit import layouts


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


def measure(quick: bool):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for draft, kind, target in _sheets(quick):
            formulas = sum(str(value).startswith("=") for value in draft.cells.values())

            def convert(path, out, to):
                return libreoffice.convert([path], folder / out, to, True, folder / "profile")[0]

            # Saved by LibreOffice first, so that the file has results, as a user's would.
            path = convert(draft.save(folder / "book.xlsx"), "saved", "xlsx")
            peer, _ = best_of(lambda path=path: convert(path, "out", "csv"))
            seconds, peak = run_command([sys.executable, "-m", "xlgmm", "verify", path])
            work = f"verify, {formulas:,} formulas, {kind}"
            yield Row(work, seconds, "LibreOffice load and recalculation", peer, target, peak)
