"""Check a workbook: find its runs of EM, inspect each, and report."""

from dataclasses import dataclass, field, replace
from itertools import permutations

import numpy as np

from xlgmm.audit import upkeep
from xlgmm.audit.cells import Cells, Place, closure, places_in
from xlgmm.audit.data import Table, find_tables, has_kernel
from xlgmm.audit.decompile import Decompiled, decompile
from xlgmm.audit.faults import Fault
from xlgmm.audit.findings import Finding, Report
from xlgmm.audit.fits import Fit, first_steps, is_weighted_sum
from xlgmm.audit.inspection import Inspection, inspect, pasted_between
from xlgmm.audit.own_workbook import reports_on_changed, reports_on_own
from xlgmm.audit.program import CELL, SUM, UNKNOWN, Node, ancestors, descendants
from xlgmm.audit.quantities import Quantity, Theta
from xlgmm.audit.replay import distance, shown
from xlgmm.audit.single import check_single_cluster
from xlgmm.audit.values_only import check_values
from xlgmm.audit.wording import finding, merged
from xlgmm.sheet.address import Area
from xlgmm.sheet.calculator import Refusal
from xlgmm.sheet.model import Workbook
from xlgmm.sheet.record import Departure, departures
from xlgmm.sheet.schedule import Filled

_AFTERWARDS = ("wrong-cutoff", "wrong-assignment", "stale-result", "error-cell")
_MOST_MISSES = 6
_MOST_ROUNDS = 60
_NO_EM = (
    "no EM steps were found. If the workbook has some, point at its data with --data and at "
    "its starting values with --weights, --means and --sds or --variances."
)


@dataclass(frozen=True)
class Hints:
    data: tuple[str, Area] | None = None
    start: dict[Quantity, Place] = field(default_factory=dict)


def audit(book: Workbook, hints: Hints | None = None) -> Report:
    with np.errstate(all="ignore"):
        return _Audit(book, hints or Hints()).report()


class _Audit:
    def __init__(self, book: Workbook, hints: Hints) -> None:
        self.hints, self.original = hints, Cells(book)
        self.cells = self.original
        self.reports: list[Report] = []
        self.doubts: list[Fault] = []
        self.repairs: list[upkeep.Repair] = []

    def report(self) -> Report:
        changed = departures(self.original.book)
        if self.hints == Hints():
            self.reports = (reports_on_changed if changed else reports_on_own)(self.cells)
        for _ in range(0 if self.reports else _MOST_ROUNDS):
            if not (repairs := self._search()):
                break
            self.repairs += repairs
            self.cells = Cells(upkeep.repaired(self.cells.book, repairs))
        if (
            not self.reports
            and not self.cells.values.refusals
            and (values := check_values(self.cells, self.hints.data))
        ):
            self.reports.append(values)
        findings = [item for report in self.reports for item in report.findings]
        if not self.reports and not self.doubts:
            self.doubts = [_refused(refusal) for refusal in self.cells.values.refusals[:200]]
            self.doubts.append(Fault("not-checked", [], detail=_NO_EM, severity="warning"))
        findings = self._with_departures(findings, changed)
        doubts = [
            finding(self.cells, fault, lambda _: None) for fault in merged(self.cells, self.doubts)
        ]
        errors = [item for item in findings if item.severity == "error"]
        warnings = [item for item in findings if item.severity != "error"]
        is_open = any(item.kind == "not-checked" for item in doubts + warnings)
        first = self.reports[0] if self.reports else Report("inconclusive")
        return replace(
            first,
            verdict="fail" if errors else "inconclusive" if doubts or is_open else "pass",
            findings=errors + doubts + warnings,
            checked=[line for report in self.reports for line in report.checked],
            fits=len(self.reports),
        )

    def _search(self) -> list[upkeep.Repair]:
        """Inspect each table, unless some repairs must come first."""
        cells = self.cells
        self.reports, self.doubts = [], []
        kernels = {filled for filled in cells.blocks if has_kernel(filled)}
        explained: set[Filled] = set()
        misses = 0
        for table in find_tables(cells, kernels, self.hints.data):
            following = table.following
            if not (following & kernels) - explained:
                continue
            if repairs := list(upkeep.numbers_as_text(cells, table)):
                return repairs
            if repairs := list(upkeep.unentered_likelihoods(following)):
                return repairs
            lifted = decompile(cells, table)
            if repairs := list(upkeep.stray_references(lifted)):
                return repairs
            if self._table(lifted, following):
                explained |= following
            elif (misses := misses + 1) == _MOST_MISSES:
                break
        return []

    def _table(self, lifted: Decompiled, following: set[Filled]) -> bool:
        if self._is_blocked(lifted):
            return True
        groups = first_steps(lifted)
        if len(lifted.program.levels) < 4 and self._single_cluster(lifted, groups):
            return True
        runs = [sums for sums in groups if any(map(is_weighted_sum, sums)) or _goes_on(sums)]
        inspections: list[Inspection] = []
        for sums in sorted(runs, key=lambda sums: not _goes_on(sums)):
            if not _goes_on(sums) and any(_shows_a_step_of(one, sums) for one in inspections):
                continue
            others = [node for group in groups if group is not sums for node in group]
            if inspection := inspect(Fit(lifted, sums, others), self.hints.start):
                inspections.append(inspection)
        inspections = [one for one in inspections if self._is_em(one)]
        if not inspections:
            return False
        for first, second in permutations(inspections, 2):
            if fault := pasted_between(first, second):
                second.faults.append(fault)
        inspections.sort(key=lambda one: -len(one.replay.records))
        for number, inspection in enumerate(inspections):
            if number == 0:
                self._add_upkeep(inspection, lifted.table, following)
            self.reports.append(self._report_of(inspection))
        return True

    def _is_em(self, inspection: Inspection) -> bool:
        """A lone step that is wrong and never shares a point out is some other calculation."""
        run = inspection.run
        first = run.records[0]
        if len(first.theta.weights) == 1:
            return not first.missing and not any(
                fault.severity == "error" for fault in inspection.faults
            )
        if run.length > 1 or not (first.missing or first.patches):
            return True
        return any(node.op in ("/", "-") and node.args[1].level == 1 for node in run.fit.first)

    def _is_blocked(self, lifted: Decompiled) -> bool:
        """Whether a formula that cannot be calculated feeds a density or a sum of the points."""
        blocked = False
        for refusal in self.cells.values.refusals:
            node = lifted.item(Place(refusal.piece.filled.sheet, *refusal.piece.area[:2]))[0]
            if node.op == UNKNOWN and any(n.is_kernel or n.op == SUM for n in descendants([node])):
                self.doubts.append(_refused(refusal))
                blocked = True
        if blocked:
            self.doubts[:0] = [
                _refused(one) for one in self.cells.values.refusals if one.piece.circular
            ]
        return blocked

    def _add_upkeep(self, inspection: Inspection, table: Table, following: set[Filled]) -> None:
        cells, faults = self.cells, inspection.faults
        item = inspection.run.fit.lifted.item
        mended = ((repair.fault, item(repair.fault.places[0])[0]) for repair in self.repairs)
        faults[:0] = [replace(fault) for fault, node in mended if node.vector or node.level]
        faults += [*upkeep.miscopied(cells, table), *upkeep.left_out(cells, table)]
        if not any(fault.severity == "error" for fault in faults):
            faults += upkeep.error_cells(inspection.run.fit.lifted, following, inspection.nodes)
        if not self.repairs:
            checked = (node for node in inspection.nodes if node.op == CELL)
            faults += upkeep.stale(cells, {cells.block(node.places[0]) for node in checked})
        for refusal in cells.values.refusals:
            if refusal.piece.filled in following:
                faults.append(_refused(refusal))

    def _report_of(self, inspection: Inspection) -> Report:
        run, replay = inspection.run, inspection.replay
        unread = [
            fault for fault in inspection.faults if fault.kind == "not-checked" and fault.level
        ]
        self.doubts += unread
        faults = merged(self.cells, [fault for fault in inspection.faults if fault not in unread])
        errors = [fault for fault in faults if fault.severity == "error"]
        last = run.records[-1]
        if last.missing and not any(fault.level >= last.level - 2 for fault in errors):
            detail = f"step {last.level // 2} has no cell for the {last.missing[0].kind}."
            self.doubts += [_refused(refusal) for refusal in self.cells.values.refusals[:20]]
            self.doubts.append(Fault("not-checked", [], detail=detail, severity="warning"))
        final = replay.final_in(self.original) if len(replay.records) == replay.length else None
        if final is None and not errors and not last.missing:
            detail = "the last step's results are not numbers."
            self.doubts.append(Fault("not-checked", [], detail=detail, severity="warning"))
        correct = replay.correct if errors or final is None else final
        impact = _impact(final, correct, len(errors))
        findings = [
            finding(
                self.original,
                fault,
                replay.expected,
                impact if fault.severity == "error" and fault.kind not in _AFTERWARDS else None,
            )
            for fault in faults
        ]
        return Report(
            "pass",
            round(float(replay.points.counts.sum())),
            len(correct.weights),
            replay.length,
            findings,
            inspection.checked,
            shown(final, replay.likelihood(final)) if final else None,
            shown(correct, replay.likelihood(correct)),
        )

    def _single_cluster(self, lifted: Decompiled, groups: list[list[Node]]) -> bool:
        report = check_single_cluster(lifted, groups)
        self.reports += [report] if report else []
        return report is not None

    def _with_departures(self, findings: list[Finding], changed: list[Departure]) -> list[Finding]:
        """Add the cells of an xlgmm workbook that no longer have the formula written there."""
        if not changed:
            return findings
        kept = [
            item for item in findings if item.severity != "error" or item.kind == "number-as-text"
        ]
        for departure in changed:
            first = Place(departure.sheet, *departure.area[:2])
            spot = f"{departure.sheet}!{departure.area.a1()}"
            written = departure.written and "=" + departure.written.removeprefix("=")
            own = next(
                (item for item in findings if item.severity == "error" and _covers(item, first)),
                None,
            )
            kind = (
                "pasted-value"
                if departure.found is None and self.original.value(first) is not None
                else "mismatch"
            )
            plain = Finding(
                "error",
                kind,
                [spot],
                "This is not the formula that xlgmm wrote here.",
                formula=self.original.formula(first),
            )
            kept.append(replace(own or plain, cells=[spot], fix=written))
        return kept


def _covers(item: Finding, place: Place) -> bool:
    spots = (name.rpartition("!") for name in item.cells[:1])
    return any(place in places_in(sheet, Area.parse(area)) for sheet, _, area in spots)


def _shows_a_step_of(inspection: Inspection, sums: list[Node]) -> bool:
    """Whether a lone step only repeats, for the reader, the first step of a run."""
    holders = inspection.run.opening.start.holders
    means = {node for key, nodes in holders.items() if key.kind == "mean" for node in nodes}
    return not means.isdisjoint(ancestors(sums))


def _goes_on(sums: list[Node]) -> bool:
    return any(
        node.level > 3 and node.op == SUM
        for node in closure(sums, lambda n: n.users if n.level < 4 or n.op != SUM else ())
    )


def _refused(refusal: Refusal) -> Fault:
    places = places_in(refusal.piece.filled.sheet, refusal.piece.area)
    detail = f"{refusal.reason}. Replace it with plain formulas, or with its value."
    return Fault("not-checked", places, detail=detail, severity="warning")


def _impact(final: Theta | None, correct: Theta, errors: int) -> str:
    together = "With the other errors, it" if errors > 1 else "It"
    if final is None or not final.usable:
        return f"{together} leaves the sheet without a usable final fit."
    ours, theirs = shown(final, None), shown(correct, None)
    gaps = [
        np.abs(np.subtract(getattr(ours, part), getattr(theirs, part))).max()
        for part in ("weights", "means", "sds")
    ]
    if distance(final, correct) < 1e-9:
        return "It does not move the final parameters on today's data."
    return (
        f"{together} moves the final weights by up to {gaps[0]:.2g}, "
        f"the means by {gaps[1]:.2g} and the deviations by {gaps[2]:.2g}."
    )
