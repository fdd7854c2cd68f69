"""Check a workbook that runs EM."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack, cast

from xlgmm.api.marks import Result, write_marks
from xlgmm.api.options import DefaultName, FilePath, ReadOptions, Target
from xlgmm.api.repair_target import RepairTarget
from xlgmm.audit.audit import check
from xlgmm.audit.changes import Change
from xlgmm.audit.examine import Hints
from xlgmm.audit.expected import Expected, with_data_check
from xlgmm.audit.findings import Finding, Repair, Report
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
    "Repair",
    "Report",
    "Result",
    "details",
    "fit_rows",
    "headline",
    "ordered",
    "places",
    "verify",
]

_HINTS = ("data", "weights", "means", "sds", "variances")
_MOST_HINTED = 100


class VerifyOptions(ReadOptions, total=False):
    """Where the fit is, if it must be pointed at, and how to read `expect`."""

    data: str | None
    weights: str | None
    means: str | None
    sds: str | None
    variances: str | None
    counts: Any


def verify(
    path: FilePath,
    *,
    annotate: FilePath | None = None,
    repair: FilePath | None = None,
    expect: Any = None,
    marks: FilePath | None = None,
    force: bool = False,
    **options: Unpack[VerifyOptions],
) -> Report:
    """Check a workbook's EM formulas, and point at the cells that are wrong.

    `annotate` names a copy to write with the faulty cells marked, `repair` one with them
    corrected, and `marks` a table of the result. `expect` is the data that the sheet should hold,
    with `column` and the other options of `fit` for reading them. `data`, `weights`, `means`,
    `sds` and `variances` are seldom needed: they point at the data and the starting values, as in
    "Sheet1!A2:A31" or "H5,K5".
    """
    result = verify_one(Path(path), annotate, repair, expect, marks, force, **options)
    return cast(Report, result.report)


def verify_one(
    path: Path,
    annotate: FilePath | DefaultName | None,
    repair: FilePath | DefaultName | None,
    expect: Any,
    marks: FilePath | None,
    force: bool,
    **options: Any,
) -> Result:
    """`verify`, for copies whose names the user may not have chosen. The result has them."""
    named = [Path(p).resolve() for p in (annotate, repair, marks) if isinstance(p, str | PathLike)]
    if len(set(named)) < len(named):
        raise XlgmmError("Give --annotate, --repair and --marks a different name each.")
    table = None if marks is None else Target.of(marks, [".xlsx"], force, path, expect)
    checker = Checker.of(expect, force, [path], options)
    try:
        result = checker.run(path, annotate, repair)
    except XlgmmError as error:
        write_marks(table, [Result(path, error=str(error))])
        raise
    write_marks(table, [result])
    return result


@dataclass(frozen=True)
class Checker:
    """What is the same for every workbook of a run. No copy may replace one of the `inputs`."""

    hints: dict[str, str]
    expected: Expected | None
    force: bool
    inputs: tuple[Path, ...]

    @classmethod
    def of(
        cls, expect: Any, force: bool, books: Sequence[Path], options: Mapping[str, Any]
    ) -> "Checker":
        if unknown := set(options) - VerifyOptions.__optional_keys__:
            raise TypeError(f"There is no option {min(unknown)!r}.")
        hints = {name: options[name] for name in _HINTS if options.get(name)}
        reading = {k: v for k, v in options.items() if k not in _HINTS and v is not None}
        if expect is None:
            if reading:
                flag = min(reading).replace("_", "-")
                raise XlgmmError(f"--{flag} says how to read the data of --expect; give that too.")
            return cls(hints, None, force, tuple(books))
        from xlgmm.api.expected_data import read_expected

        files = [Path(expect)] if isinstance(expect, str | PathLike) else []
        return cls(hints, read_expected(expect, reading), force, (*books, *files))

    def run(
        self,
        path: Path,
        annotate: FilePath | DefaultName | None,
        repair: FilePath | DefaultName | None,
    ) -> Result:
        marked = None if annotate is None else self._annotation_target(path, annotate)
        mended = None if repair is None else RepairTarget.of(repair, self.force, self.inputs)
        book, report, changes = self._check(path)
        if mended:
            report = replace(report, repair=self._repair(path, book, changes, mended))
        return Result(path, report, annotated=_annotate(path, report, marked) if marked else None)

    def _check(self, path: Path) -> tuple[Workbook, Report, list[Change]]:
        with collector_paused():
            book = read_workbook(path)
            data = _area(book, self.hints["data"], None) if "data" in self.hints else None
            given = {name[:-1]: self.hints.get(name) for name in _HINTS[1:]}
            outcome = check(book, Hints(data, _start(book, given)))
        report = outcome.report
        if self.expected:
            report = with_data_check(report, outcome.data, self.expected, book)
        return book, report, outcome.changes

    def _repair(
        self, path: Path, book: Workbook, changes: list[Change], target: RepairTarget
    ) -> Repair:
        from xlgmm.audit.report.repair import repaired

        copy = repaired(path, book, changes, target.path.suffix.lower())
        written = target.write(copy.content)
        _, again, _ = self._check(written)
        return Repair(str(written), copy.cells, again.verdict, ordered(again), copy.notes)

    def _annotation_target(self, path: Path, copy: FilePath | DefaultName) -> Target:
        from xlgmm.audit.report.annotate import check_copy

        if not isinstance(copy, DefaultName):
            check_copy(path, Path(copy), self.force)
        return Target.of(copy, [".xlsx", ".xlsm"], self.force, *self.inputs)


def _annotate(path: Path, report: Report, target: Target) -> Path:
    from tempfile import TemporaryDirectory

    from xlgmm.audit.report.annotate import annotate

    if not target.may_be_numbered:
        annotate(path, report, target.path, target.force)
        return target.path
    with TemporaryDirectory() as folder:
        annotate(path, report, draft := Path(folder, target.path.name))
        return target.write(draft.read_bytes())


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
