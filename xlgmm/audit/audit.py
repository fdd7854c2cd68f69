"""Check a workbook, from its formulas to a report."""

import time
from dataclasses import dataclass, field, replace

import numpy as np

from xlgmm.advice import advise
from xlgmm.audit import judge
from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.calculate.graph import may_have_bells
from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Strength
from xlgmm.audit.examine import Hints
from xlgmm.audit.explain import summary, wording
from xlgmm.audit.explain.mending import Mending
from xlgmm.audit.findings import Finding, Report
from xlgmm.audit.own.workbook import check_own
from xlgmm.audit.recognise.other_methods import other_method
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.recognise.values_only import check_values
from xlgmm.audit.rules import rules
from xlgmm.audit.rules.convergence import Collapsed
from xlgmm.audit.rules.not_checked import NotChecked
from xlgmm.audit.rules.stale_result import StaleResult
from xlgmm.audit.trace import Trace
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.deadline import OutOfTimeError
from xlgmm.sheet.model import Workbook
from xlgmm.sheet.reader import plain_range

TIME_LIMIT = 60.0  # seconds, after the file has been read
_NO_EM = (
    "no EM steps and no Solver objective were found. If the workbook has some, point at its data"
)


@dataclass(frozen=True)
class Outcome:
    """`changes` are the corrections, and `data` the cells of each fit's data, a column each."""

    report: Report
    changes: list[Change] = field(default_factory=list)
    data: list[Array] = field(default_factory=list)


def audit(book: Workbook, hints: Hints | None = None) -> Report:
    return check(book, hints or Hints()).report


def check(book: Workbook, hints: Hints, seconds: float = TIME_LIMIT) -> Outcome:
    deadline = time.monotonic() + seconds
    with np.errstate(all="ignore"):
        try:
            return _check(book, hints, deadline)
        except OutOfTimeError:
            return _undecided(f"it takes longer than the limit of {seconds:g} seconds.")


def _undecided(reason: str, *others: Finding) -> Outcome:
    said = Finding("warning", NotChecked.kind, [], f"{NotChecked.message} {reason}")
    return Outcome(Report("inconclusive", findings=[*others, said]))


def _check(book: Workbook, hints: Hints, deadline: float) -> Outcome:
    if hints == Hints() and (own := check_own(book, deadline)):
        return Outcome(*own)
    # A workbook of xlgmm's that has no record is searched like any other, but names its data.
    hints = replace(hints, data=hints.data or plain_range(book.names.get("gmm_data", "")))
    refusals, has_curves = list[Finding](), False
    if may_have_bells(book):
        cells = Cells(book, deadline)
        mending = Mending(cells, hints).run()
        if not mending.last.has_sound_steps or (not mending.last.reach and mending.last.doubts):
            # Other starting values may have upset something that only looked like one.
            plain = Mending(Cells(book, deadline), hints, nudges=False)
            mending = (
                plain.run()
                if plain.first.reach >= max(mending.first.reach, 0) and not plain.first.doubts
                else mending
            )
            cells = mending.first.cells
        if mending.faults or any(map(judge.is_certified, mending.last.traces)):
            return _outcome(cells, mending)
        traces = [trace for trace in mending.last.traces if trace.k > 1]
        claims = [claim for trace in traces for claim in Collapsed().cautions(trace)]
        has_curves = any(
            trace.has_quantity(n, Quantity.SHARE) for trace in traces for n in trace.run.opening
        )
        refusals = [
            wording.of_claim(cells, one)
            for one in NotChecked().among(cells) + claims + mending.open
        ]
    if not refusals and (values := check_values(book, hints.data)):
        return Outcome(*values)
    if not has_curves and (method := other_method(book, deadline)):
        return _undecided(f"the sheet does {method}, not EM for a Gaussian mixture.")
    hints_advice = advise(
        "with --data and at its starting values with --weights, --means and --sds or --variances",
        "and at its starting values",
    )
    return _undecided(f"{_NO_EM} {hints_advice}.", *_once(refusals))


def _once(findings: list[Finding]) -> list[Finding]:
    """One for each message, with all its cells."""
    merged: dict[tuple[str, str], Finding] = {}
    for one in findings:
        first = merged.setdefault((one.kind, one.message), one)
        merged[one.kind, one.message] = replace(
            first, cells=list(dict.fromkeys(first.cells + one.cells))
        )
    return list(merged.values())


def _outcome(cells: Cells, mending: Mending) -> Outcome:
    last, faults = mending.last, mending.faults
    spoken_of = {mend.before for _, mend in faults}
    # Curves that lead to no step and no objective are only drawn, or scored with.
    traces = [
        t for t in last.traces if judge.is_certified(t) or t.last_step or t in spoken_of
    ] or last.traces
    trace, points = traces[0], traces[0].today.points
    final, correct = summary.sheet_fit(trace, cells), summary.correct_fit(trace)
    is_mended = all(mend.changes or mend.claim.step is None for _, mend in faults)
    causes = wording.causes(faults)
    effect = summary.impact(final, correct, len(causes)) if is_mended else None
    errors = [wording.of_cause(cells, last.cells, *cause, effect) for cause in causes]
    stale = [c for one in mending.first.traces for c in StaleResult().among(cells, one.proven)]
    cautions = [] if errors or mending.open else [c for one in traces for c in _cautions(one)]
    others = _once([wording.of_claim(cells, claim) for claim in (*stale, *mending.open, *cautions)])
    is_whole = bool(np.all(points.counts % 1 == 0))
    report = Report(
        judge.verdict(traces, [*stale, *mending.open], len(errors)),
        round(points.total) if is_whole else len(points.x),
        trace.k,
        None if cells.values.passes else trace.steps,
        errors + others,
        [
            line
            for one in traces
            for line in summary.checked(one, (c for t, c in last.claims if t is one))
        ],
        summary.with_likelihood(final, points) if is_mended else None,
        summary.with_likelihood(correct, points) if is_mended else None,
        len(traces),
    )
    changes = [change for _, mend in faults for change in mend.changes]
    return Outcome(report, changes, [array for one in traces for array in one.today.data()])


def _cautions(trace: Trace) -> list[Claim]:
    found = [claim for rule in rules() for claim in rule.cautions(trace)]
    return [claim for claim in found if claim.strength is Strength.CAUTION]
