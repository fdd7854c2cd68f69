"""Check a workbook that runs EM."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from xlgmm.api.options import DefaultName, Target
from xlgmm.audit.audit import audit
from xlgmm.audit.examine import Hints
from xlgmm.audit.findings import Finding, Report
from xlgmm.audit.places import Place, places_in
from xlgmm.audit.recognise.roles import Quantity, Role
from xlgmm.audit.report.presentation import details, fit_rows, headline, ordered, places
from xlgmm.errors import XlgmmError
from xlgmm.memory import collector_paused
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import Workbook
from xlgmm.sheet.reader import read_workbook

# The command shows a report in the same words as the annotated copy.
__all__ = [
    "Finding",
    "Report",
    "details",
    "fit_rows",
    "headline",
    "ordered",
    "places",
    "verify",
    "verify_into",
]

_MOST_HINTED = 100


def verify(
    path: str | PathLike[str],
    *,
    annotate: str | PathLike[str] | None = None,
    force: bool = False,
    data: str | None = None,
    weights: str | None = None,
    means: str | None = None,
    sds: str | None = None,
    variances: str | None = None,
) -> Report:
    """Check a workbook's EM formulas, and point at the cells that are wrong.

    `annotate` names a copy to write with the faulty cells marked. The other options are seldom
    needed: they point at the data and the starting values, as in "Sheet1!A2:A31" or "H5,K5".
    """
    if annotate is not None:
        from xlgmm.audit.report import annotate as annotation

        annotation.check_copy(Path(path), Path(annotate), force)
    with collector_paused():
        book = read_workbook(path)
        given = {"weight": weights, "mean": means, "sd": sds, "variance": variances}
        hints = Hints(_area(book, data, None) if data else None, _start(book, given))
        report = audit(book, hints)
    if annotate is not None:
        annotation.annotate(Path(path), report, Path(annotate), force)
    return report


def verify_into(
    path: Path, copy: Path, force: bool, inputs: Sequence[Path], **hints: str
) -> tuple[Report, Path]:
    """`verify`, with a marked copy whose name the user did not choose. Gives the name it got."""
    from tempfile import TemporaryDirectory

    target = Target.of(DefaultName(copy), [copy.suffix], force, *inputs)
    with TemporaryDirectory() as folder:
        report = verify(path, annotate=(draft := Path(folder, copy.name)), force=False, **hints)
        return report, target.write(draft.read_bytes())


def _area(book: Workbook, text: str, default: str | None) -> tuple[str, Area]:
    name, _, cells = text.strip().rpartition("!")
    if name.startswith("'"):
        name = name[1:-1].replace("''", "'")
    names = [sheet.name for sheet in book.sheets]
    chosen = [one for one in names if (name or default or one).lower() == one.lower()]
    if len(chosen) != 1:
        raise XlgmmError(f"Say which of {', '.join(names)} is meant, as in {names[0]}!{cells}.")
    try:
        area = Area.parse(cells)
    except ValueError as error:
        raise XlgmmError(f"{error}.") from None
    blocks = book.sheets[names.index(chosen[0])].blocks
    if not any(
        area.top <= bottom and top <= area.bottom and area.left <= right and left <= area.right
        for top, left, bottom, right in (block.area for block in blocks)
    ):
        raise XlgmmError(f"{text} is empty. Point at cells that hold numbers.")
    return chosen[0], area


def _places(book: Workbook, text: str) -> list[Place]:
    found: list[Place] = []
    for part in re.findall(r"(?:'(?:[^']|'')*'|[^,'])+", text):
        sheet, area = _area(book, part, found[-1].sheet if found else None)
        if area.size > _MOST_HINTED:
            raise XlgmmError(f"{part} is too large for starting values. Give one cell a cluster.")
        found += places_in(sheet, area)
    return found


def _start(book: Workbook, given: dict[str, str | None]) -> tuple[tuple[Role, Place], ...]:
    cells_of = {kind: _places(book, text) for kind, text in given.items() if text}
    if not cells_of:
        return ()
    k = len(cells_of.get("mean", ()))
    spreads = cells_of.get("sd", []) + cells_of.get("variance", [])
    if not k or len(spreads) not in (1, k) or len(cells_of.get("weight", ())) not in (0, k - 1, k):
        raise XlgmmError(
            "Give a starting cell for each cluster in means, and as many in sds or in variances."
        )
    return tuple(
        (Role(Quantity[kind.upper()], 0, j, () if kind == "weight" else (0,)), place)
        for kind, cells in cells_of.items()
        for j, place in enumerate(cells if kind == "weight" else cells * (k // len(cells)))
    )
