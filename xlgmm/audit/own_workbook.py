"""A workbook of xlgmm's own. Its defined names say where everything is, so nothing is searched for.

It passes on evidence all the same: recalculated, every step must be the engine's, and its own
checks must hold.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice, takewhile

import numpy as np

from xlgmm.audit import upkeep
from xlgmm.audit.cells import Cells, Place, places_in
from xlgmm.audit.faults import Fault
from xlgmm.audit.findings import Report
from xlgmm.audit.own_fit import OwnFit
from xlgmm.audit.quantities import Theta
from xlgmm.audit.replay import as_theta, distance, optimum_cautions, shown
from xlgmm.audit.wording import finding
from xlgmm.errors import XlgmmError
from xlgmm.mixture import Mixture, em_step
from xlgmm.sheet.record import is_as_written, restored
from xlgmm.sheet.references import relative_form

_ROUNDING = 1e-6  # in deviations


def reports_on_own(cells: Cells) -> list[Report]:
    """A report for each fit, or none if the workbook's names or formulas cannot be followed."""
    if cells.values.refusals:
        return []
    try:
        fits = [OwnFit(cells, suffix) for suffix in _suffixes(cells)]
        # A Data sheet may be rearranged: the workbook's own checks say if it has suffered.
        on_record = bool(fits) and is_as_written(cells.book, [fit.data_sheet for fit in fits])
        return [_report(fit, on_record) for fit in fits]
    except (XlgmmError, ValueError, KeyError):
        return []


def reports_on_changed(cells: Cells) -> list[Report]:
    """For a workbook with changed formulas: its fits, beside those of the formulas on record."""
    if not _suffixes(cells):
        return []
    reports = reports_on_own(Cells(restored(cells.book)))
    return [
        replace(report, sheet_fit=OwnFit(cells, suffix).shown(), checked=report.checked[:2])
        for report, suffix in zip(reports, _suffixes(cells), strict=False)
    ]


def _suffixes(cells: Cells) -> list[str]:
    """What ends the defined names of each fit."""
    names = cells.book.names
    numbered = takewhile(lambda end: f"gmm_usable{end}" in names, (f"_{n}" for n in count(1)))
    return [""] if "gmm_usable" in names else list(numbered)


def _report(fit: OwnFit, on_record: bool) -> Report:
    cells, faults = fit.cells, list[Fault]()
    is_usable = cells.value(fit.places("gmm_usable")[0]) is True
    # Where its own checks fail, the workbook may have no steps to compare, or stop short in them.
    with suppress(*() if is_usable else (XlgmmError, ValueError, IndexError)):
        if is_usable or not on_record:
            faults += islice(_wrong_figures(fit), 1)
    faults = faults or list(_stale(fit))
    if not (faults or is_usable):
        verdict = fit.places("verdict")
        detail = f'the workbook itself says "{cells.value(verdict[0])}"'
        faults = [Fault("not-checked", verdict, detail=detail, severity="warning")]
    given = np.nan_to_num(fit.numbers("times_given"))
    sheet, area = fit.range("gmm_data")
    steps = len(fit.places("gmm_step_weights")) // fit.step_rows - 1
    report = Report("pass", round(given.sum()), fit.k, steps, sheet_fit=fit.shown())
    checked = [
        f"{np.count_nonzero(given):,} points in {sheet}!{area.a1()}, and "
        + _counted(fit.k, "cluster"),
        "every formula, against the one that xlgmm wrote"
        if on_record
        else "only the formulas below, as the others are not all on xlgmm's record",
    ]
    if not faults:
        checked += [
            f"{_counted(steps, 'EM step')}, each from the sheet's own previous values",
            "the log-likelihood",
            "the workbook's own checks, which cover each point's results and the cutoffs",
        ]
        final, means = _final(fit), fit.places("gmm_means")[:: fit.d]
        faults = [Fault("collapsed", means, severity="warning")]
        if not cells.number(fit.places("gmm_collapsed")[0]):
            # The search that this compares with knows no groups or known samples.
            faults = [] if fit.sample.strata else list(optimum_cautions(fit.sample, final, means))
        proper, likelihood = _after(fit, fit.steps[-2])[0], _after(fit, final)[1]
        report = replace(report, correct_fit=shown(as_theta(proper), likelihood))
    findings = [finding(cells, fault, lambda fault: fault.expected) for fault in faults]
    return replace(report, findings=findings, checked=checked)


def _final(fit: OwnFit) -> Mixture:
    """A typed fit has no choice of start, and its one step only tests it."""
    return fit.steps[-1 if fit.has("gmm_start") else 0].sorted()


def _after(fit: OwnFit, model: Mixture) -> tuple[Mixture, float]:
    return em_step(fit.sample, model, fit.numbers("gmm_floors")[0])


def _wrong_figures(fit: OwnFit) -> Iterator[Fault]:
    """Figures that differ from the engine's, in the order in which they are worked out."""

    def is_near(place: Place, likelihood: float) -> bool:
        return bool(np.isclose(fit.cells.number(place), likelihood, 1e-6, 1e-6 * fit.sample.total))

    for step, model in enumerate(fit.steps[:-1]):
        proper, likelihood = _after(fit, model)
        place = fit.of_step("gmm_step_loglik", step)[0]
        if not is_near(place, likelihood):
            yield _odd_formula(fit, step) or Fault("mismatch", [place], expected=likelihood)
        if _gap(fit.steps[step + 1], proper) > _ROUNDING:
            names = (f"gmm_step_{name}" for name in ("weights", "means", "spreads"))
            places = [place for name in names for place in fit.of_step(name, step + 1)]
            detail = f"These parameters do not follow from those of step {step}."
            yield _odd_formula(fit, step + 1) or Fault("mismatch", places, detail=detail)
    final, (weights, means, _) = _final(fit), fit.curves
    if _gap(final, Theta(weights[:, 0], means, final.covariances)) > _ROUNDING:
        places = fit.places("gmm_weights") + fit.places("gmm_means")
        yield Fault("mismatch", places, detail="These are not the parameters of the last step.")
    place, likelihood = fit.places(fit.likelihood_name)[0], _after(fit, final)[1]
    if not is_near(place, likelihood):
        yield Fault("mismatch", [place], expected=likelihood)


def _odd_formula(fit: OwnFit, step: int) -> Fault | None:
    """A cell of that step whose formula is not the one that most steps have there."""
    cells, (sheet, area) = fit.cells, fit.range("gmm_steps")
    offsets = range(fit.step_rows, area.shape[0], fit.step_rows)

    def form(place: Place) -> str | None:
        block = (filled := cells.block(place)) and filled.block
        return relative_form(block.text, *block.area[:2]) if block else None

    first_step = area._replace(bottom=area.top + fit.step_rows - 1)
    for first in places_in(sheet, first_step) if step and len(offsets) > 2 else ():
        copies = [first._replace(row=first.row + offset) for offset in offsets]
        forms = list(map(form, copies))
        usual, place = Counter(forms).most_common(1)[0][0], copies[step - 1]
        if usual and forms[step - 1] != usual:
            kind = "mismatch" if forms[step - 1] else "pasted-value"
            return Fault(kind, [place], fix=cells.formula(copies[forms.index(usual)], place))
    return None


def _stale(fit: OwnFit) -> Iterator[Fault]:
    cells, names = fit.cells, ("weights", "means", "sds", "loglik", "cutoffs")
    blocks = {cells.block(fit.places(f"gmm_{name}")[0]) for name in names}
    blocks |= {filled for filled in cells.blocks if filled.sheet == fit.data_sheet}
    return upkeep.stale(cells, blocks)


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _gap(model: Mixture, other: Mixture | Theta) -> float:
    """Less what a float cannot resolve, for data far from zero. Infinite if not all are numbers."""
    gap = distance(as_theta(model), as_theta(other))
    if model.priors is not None and isinstance(other, Mixture) and other.priors is not None:
        gap = np.maximum(gap, np.abs(model.priors - other.priors).max())
    resolution = 1e-14 * (np.abs(model.means) / model.sds).max()
    return gap - resolution if np.isfinite(gap) else np.inf
