"""A workbook of xlgmm's own. Its defined names say where everything is, so nothing is searched for.

It passes on evidence all the same: recalculated, every step must be the engine's, and its own
checks must hold.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice, takewhile
from typing import Literal

import numpy as np

from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.changes import Change
from xlgmm.audit.claims import Claim, Strength
from xlgmm.audit.explain import wording
from xlgmm.audit.explain.summary import shown
from xlgmm.audit.findings import Report
from xlgmm.audit.optimum import as_theta, of_likelihood
from xlgmm.audit.own import first_format
from xlgmm.audit.own.fit import OwnFit, is_likelihood
from xlgmm.audit.places import Place, places_in
from xlgmm.audit.recognise.textbook import distance
from xlgmm.audit.report.presentation import counted
from xlgmm.audit.rules.convergence import Collapsed, LocalOptimum, NotConverged
from xlgmm.audit.rules.misplaced import Misplaced
from xlgmm.audit.rules.not_checked import NotChecked
from xlgmm.audit.rules.off_record import OffRecord
from xlgmm.audit.rules.pasted_value import PastedValue
from xlgmm.audit.rules.stale_result import StaleResult
from xlgmm.errors import XlgmmError
from xlgmm.mixture import Mixture, em_step
from xlgmm.sheet.address import Area
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.model import Workbook
from xlgmm.sheet.record import departures, is_as_written, restored
from xlgmm.sheet.references import relative_form

_ROUNDING = 1e-6  # in deviations


def check_own(book: Workbook, deadline: float) -> tuple[Report, list[Change], list[Array]] | None:
    """None if it is not such a workbook, or if its names or formulas cannot be followed."""
    is_first = not (suffixes := _suffixes(book, "gmm_usable"))
    if not (suffixes := suffixes or _suffixes(book, "has_fit")):
        return None
    cells = Cells(book, deadline)
    changed = OffRecord().among(cells, departures(book))
    written = Cells(restored(book), deadline) if changed else cells
    if written.values.refusals:
        return None
    try:
        fits = [OwnFit(written, suffix) for suffix in suffixes]
        # A Data sheet may be rearranged: the workbook's own checks say if it has suffered.
        on_record = is_as_written(written.book, [fit.data_sheet for fit in fits])
        if is_first and not on_record:
            return None
        found = (first_format.report_on(f) if is_first else _report(f, on_record) for f in fits)
        reports, each = zip(*found, strict=True)
        report, claims = reports[0], changed or [claim for own in each for claim in own]
        report = (
            replace(report, sheet_fit=OwnFit(cells, suffixes[0]).shown()) if changed else report
        )
    except (XlgmmError, ValueError, KeyError):
        return None
    report = replace(
        report,
        verdict=_verdict(claims),
        findings=[wording.of_claim(cells, claim) for claim in claims],
        checked=[line for one in reports for line in one.checked[: 2 if changed else None]],
        fits=len(fits),
    )
    data = [x[np.isfinite(x)] for fit in fits for x in fit.numbers("gmm_data").T]
    return report, [change for claim in claims for change in claim.changes], data


def _verdict(claims: list[Claim]) -> Literal["pass", "fail", "inconclusive"]:
    strengths = {claim.strength for claim in claims}
    if Strength.WITNESS in strengths:
        return "fail"
    return "inconclusive" if Strength.OPEN in strengths else "pass"


def _suffixes(book: Workbook, name: str) -> list[str]:
    """What ends the defined names of each fit that has that name."""
    numbered = takewhile(lambda end: f"{name}{end}" in book.names, (f"_{n}" for n in count(1)))
    return [""] if name in book.names else list(numbered)


def _report(fit: OwnFit, on_record: bool) -> tuple[Report, list[Claim]]:
    world, faults = fit.cells.actual, list[Claim]()
    is_usable = world.value(fit.places("gmm_usable")[0]) is True
    # Where its own checks fail, the workbook may have no steps to compare, or stop short in them.
    with suppress(*() if is_usable else (XlgmmError, ValueError, IndexError)):
        if is_usable or not on_record:
            faults += islice(_wrong_figures(fit), 1)
    faults = faults or list(_stale(fit))
    if not (faults or is_usable):
        verdict = fit.places("verdict")
        faults = [
            Claim(
                NotChecked(),
                verdict,
                Strength.OPEN,
                detail=f'the workbook itself says "{world.value(verdict[0])}"',
            )
        ]
    given = np.nan_to_num(fit.numbers("times_given"))
    sheet, area = fit.range("gmm_data")
    steps = len(fit.places("gmm_step_weights")) // fit.step_rows - 1
    report = Report("pass", round(given.sum()), fit.k, steps, sheet_fit=fit.shown())
    checked = [
        f"{np.count_nonzero(given):,} points in {sheet}!{area.a1()}, and "
        + counted(fit.k, "cluster"),
        "every formula, against the one that xlgmm wrote"
        if on_record
        else "only the formulas below, as the others are not all on xlgmm's record",
    ]
    if not faults:
        checked += [
            f"{counted(steps, 'EM step')}, each from the sheet's own previous values",
            "the log-likelihood",
            "the workbook's own checks, which cover each point's results and the cutoffs",
        ]
        faults = list(_cautions(fit))
        proper, likelihood = _after(fit, fit.steps[-2])[0], _after(fit, _final(fit))[1]
        report = replace(report, correct_fit=shown(as_theta(proper), likelihood))
    return replace(report, checked=checked), faults


def _cautions(fit: OwnFit) -> Iterator[Claim]:
    means = fit.places("gmm_means")[:: fit.d]
    if fit.cells.actual.number(fit.places("gmm_collapsed")[0]):
        yield Claim(Collapsed(), means, Strength.CAUTION)
    elif not fit.sample.strata:  # the search for an optimum knows no groups or known samples
        optimum = of_likelihood(fit.sample, _final(fit))
        yield from NotConverged().about(optimum, means)
        yield from LocalOptimum().about(optimum, means)


def _final(fit: OwnFit) -> Mixture:
    """A typed fit has no choice of start, and its one step only tests it."""
    return fit.steps[-1 if fit.has("gmm_start") else 0].sorted()


def _after(fit: OwnFit, model: Mixture) -> tuple[Mixture, float]:
    return em_step(fit.sample, model, fit.numbers("gmm_floors")[0])


def _wrong_figures(fit: OwnFit) -> Iterator[Claim]:
    """Figures that differ from the engine's, in the order in which they are worked out."""
    rule = Misplaced()

    def is_near(place: Place, likelihood: float) -> bool:
        return is_likelihood(fit.cells.actual.number(place), likelihood, fit.sample)

    for step, model in enumerate(fit.steps[:-1]):
        proper, likelihood = _after(fit, model)
        place = fit.of_step("gmm_step_loglik", step)[0]
        if not is_near(place, likelihood):
            yield _odd_formula(fit, step) or Claim(rule, [place], expected=likelihood)
        if _gap(fit.steps[step + 1], proper) > _ROUNDING:
            names = (f"gmm_step_{name}" for name in ("weights", "means", "spreads"))
            places = [place for name in names for place in fit.of_step(name, step + 1)]
            detail = f"These parameters do not follow from those of step {step}."
            yield _odd_formula(fit, step + 1) or Claim(rule, places, detail=detail)
    final, (weights, means, _) = _final(fit), fit.curves
    if _gap(final, replace(final, weights=weights[:, 0], means=means)) > _ROUNDING:
        places = fit.places("gmm_weights") + fit.places("gmm_means")
        yield Claim(rule, places, detail="These are not the parameters of the last step.")
    place, likelihood = fit.places(fit.likelihood_name)[0], _after(fit, final)[1]
    if not is_near(place, likelihood):
        yield Claim(rule, [place], expected=likelihood)


def _odd_formula(fit: OwnFit, step: int) -> Claim | None:
    """A cell of that step whose formula is not the one that most steps have there."""
    cells, (sheet, area) = fit.cells, fit.range("gmm_steps")
    offsets = range(fit.step_rows, area.shape[0], fit.step_rows)

    def form(place: Place) -> str | None:
        return relative_form(block.text, *block.area[:2]) if (block := cells.block(place)) else None

    first_step = area._replace(bottom=area.top + fit.step_rows - 1)
    for first in places_in(sheet, first_step) if step and len(offsets) > 2 else ():
        copies = [first._replace(row=first.row + offset) for offset in offsets]
        forms = list(map(form, copies))
        usual, place = Counter(forms).most_common(1)[0][0], copies[step - 1]
        if (
            usual
            and forms[step - 1] != usual
            and (block := cells.block(model := copies[forms.index(usual)]))
        ):
            area = Area.at(place.row, place.column, *cells.tile(model).shape)
            change = Change(sheet, area, cells.formula(model, place) or "", block.array)
            return Claim(
                Misplaced() if forms[step - 1] else PastedValue(), [place], changes=[change]
            )
    return None


def _stale(fit: OwnFit) -> Iterator[Claim]:
    cells, names = fit.cells, ("weights", "means", "sds", "loglik", "cutoffs")
    shown = {cells.owner(fit.places(f"gmm_{name}")[0]) for name in names}
    own = (
        n
        for n, piece in enumerate(cells.pieces)
        if n in shown or piece.filled.sheet == fit.data_sheet
    )
    return StaleResult().among(cells, own)


def _gap(model: Mixture, other: Mixture) -> float:
    """Less what a float cannot resolve, for data far from zero. Infinite if not all are numbers."""
    gap = distance(as_theta(model), as_theta(other))
    if model.priors is not None and other.priors is not None:
        gap = np.maximum(gap, np.abs(model.priors - other.priors).max())
    resolution = 1e-14 * (np.abs(model.means) / model.sds).max()
    return gap - resolution if np.isfinite(gap) else np.inf
