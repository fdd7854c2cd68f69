"""A fit's cutoffs as JSON fields, with the evidence for and against their modelled rates."""

import math

import numpy as np

from xlgmm.advice import advise
from xlgmm.api.model import Model, Record, finite, whole
from xlgmm.mixture import MISFIT, Analysis, Doubt, Intervals, exact_interval

RATES = ("sensitivity", "specificity")
_EMPTY = (
    *("low", "high", "resamples_without_cutoff", "grey_observed", "grey_expected", "grey_p"),
    *("sensitivity_range", "specificity_range", "known"),
)


def cutoff_fields(
    model: Model, analysis: Analysis, intervals: Intervals | None, has_shares: bool
) -> list[Record]:
    records, called = [], _calls_of_known(model, analysis)
    for pair, cutoff in enumerate(model.cutoffs):
        record = Record(cutoff, **dict.fromkeys(_EMPTY))
        if intervals and not cutoff.rule.startswith("fixed"):
            low, high = finite(model.to_units(intervals.cutoffs[str(model.rule)][pair]).tolist())
            without = int(intervals.without_cutoff[str(model.rule)][pair])
            record.update(low=low, high=high, resamples_without_cutoff=without)
        if cutoff.value is not None and called.any():
            above, below = called[pair + 1 :], called[: pair + 1]
            record["known"] = Record(
                sensitivity=_share(above[:, pair + 1 :].sum(), above.sum()),
                specificity=_share(below[:, : pair + 1].sum(), below.sum()),
            )
        if cutoff.value is not None and not has_shares:
            record.update(_grey_counts(model, analysis, pair))
            record.update(rate_ranges(model, analysis, pair, [cutoff])[0])
        records.append(record)
    return records


def _calls_of_known(model: Model, analysis: Analysis) -> np.ndarray:
    """How many known samples of each class (rows) the cutoffs call each class (columns)."""
    count, known = len(model.population.classes), analysis.observed.only(analysis.observed.is_known)
    called = np.zeros((count, count))
    if analysis.study and known.strata and known.n:
        homes = np.take(analysis.study.homes, known.strata.codes - len(known.strata.groups))
        np.add.at(called, (homes, model.scores(known).calls - 1), known.masses)
    return called


def _share(right: float, total: float) -> Record | None:
    if not total:
        return None
    low, high = exact_interval(right := float(right), total := float(total))
    return Record(value=right / total, low=low, high=high, right=whole(right), of=whole(total))


def _curves_below(model: Model, analysis: Analysis, pair: int) -> int | None:
    """How many lie below a cutoff, if it has curves on both sides to compare with the data."""
    lower = sum(len(one.curves) for one in model.population.classes[: pair + 1])
    return lower if analysis.comparison and 0 < lower < model.mixture.k else None


def _grey_counts(model: Model, analysis: Analysis, pair: int) -> dict[str, float]:
    zone = model.cutoffs[pair].grey_zone
    if not (analysis.comparison and _curves_below(model, analysis, pair)) or None in zone:
        return {}
    ends = model.population.scale.to_fitted(np.array(zone))
    observed, expected, p = analysis.comparison.crowding(*ends)
    return {"grey_observed": whole(round(observed, 6)), "grey_expected": expected, "grey_p": p}


def rate_ranges(
    model: Model, analysis: Analysis, pair: int, cutoffs: list[Record]
) -> list[dict[str, list[float]]]:
    """For each value that a cutoff might have. Where the curves are denied, a rate is only good to
    within the rows near the cutoff that they fail to explain, and to a whole percent."""
    comparison, lower = analysis.comparison, _curves_below(model, analysis, pair)
    grey = _grey_counts(model, analysis, pair)
    if not (comparison and lower and (comparison.test.is_misfit or grey.get("grey_p", 1) < MISFIT)):
        return [{} for _ in cutoffs]
    at = model.population.scale.to_fitted(np.array([cutoff.value for cutoff in cutoffs]))
    unexplained = np.maximum(
        abs(comparison.observed_below(at) - comparison.expected_below(at)),
        abs(grey.get("grey_observed", 0) - grey.get("grey_expected", 0)),
    )
    sizes = comparison.curves.weights * comparison.sample.total
    sides = dict(zip(RATES, (sizes[lower:].sum(), sizes[:lower].sum()), strict=True))
    return [
        {f"{rate}_range": _percents(cutoff[rate], rows / size) for rate, size in sides.items()}
        for cutoff, rows in zip(cutoffs, unexplained, strict=True)
    ]


def _percents(rate: float, doubt: float) -> list[float]:
    high = max(1, math.ceil(100 * rate))
    return [max(0, min(high - 1, math.floor(100 * (rate - doubt)))) / 100, high / 100]


def cutoff_cautions(
    model: Model, analysis: Analysis, cutoffs: list[Record], intervals: Intervals | None
) -> list[Doubt]:
    doubts = []
    for cutoff in cutoffs:
        pair = model.population.pair_name(*(number - 1 for number in cutoff.between))
        if _is_notable(model, analysis, cutoff):
            doubts.append(Doubt("cutoff", cutoff.note))
        if intervals and cutoff.resamples_without_cutoff:
            sentence = (
                f"{cutoff.resamples_without_cutoff:,} of {intervals.resamples:,} resamples had no "
                f"cutoff between {pair}; the interval leaves them out."
            )
            doubts.append(Doubt("cutoff", sentence))
        if cutoff.grey_p is not None and cutoff.grey_p < MISFIT:
            sentence = (
                f"The curves expect {cutoff.grey_expected:,.0f} values in the grey zone between "
                f"{pair}, and {cutoff.grey_observed:,.0f} lie there, so they overrate the cutoff."
            )
            doubts.append(Doubt("misfit", sentence))
        for rate in RATES:
            if (seen := cutoff.known and cutoff.known[rate]) and _denies(seen, cutoff[rate]):
                sentence = (
                    f"On the known samples the {rate} between {pair} is {seen.value:.1%} "
                    f"({seen.right:,} of {seen.of:,}), which is less than the curves promise."
                )
                doubts.append(Doubt("known-samples", sentence))
    if model.rule.name == "fixed" and not any(one.rule == str(model.rule) for one in cutoffs):
        sentence = (
            f"The cutoff of {model.rule.level:.10g} was not judged, since that takes one column "
            "with a class of curves on each side. "
            + advise("Give -k.", "Choose the number of clusters.")
        )
        doubts.append(Doubt("cutoff", sentence))
    return doubts


def _is_notable(model: Model, analysis: Analysis, cutoff: Record) -> bool:
    second, values = cutoff.second_crossing, analysis.solution.survey.points.levels[0]
    low, high = model.to_units(values[[0, -1]])
    crosses_again = second is not None and low <= second <= high
    return bool(cutoff.outside_means or crosses_again or (cutoff.note and second is None))


def _denies(seen: Record, promised: float) -> bool:
    return exact_interval(seen.right, seen.of, MISFIT)[1] < promised
