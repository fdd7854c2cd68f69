"""A fit as the fields of its JSON."""

from statistics import NormalDist
from typing import Any

import numpy as np

from xlgmm.api.finding import finding
from xlgmm.api.model import Model, Record, finite
from xlgmm.mixture import Analysis, Doubt, Intervals, better_than, deviance, medians, plural

_ROWS_AT_ONCE = 1 << 18  # to keep memory low for huge data
_MIDDLE_95 = NormalDist().inv_cdf(0.975)


def fields_of(
    model: Model,
    analysis: Analysis,
    doubts: list[Doubt],
    intervals: Intervals | None,
    has_shares: bool,
) -> dict[str, Any]:
    observed, fitted = analysis.observed, analysis.fitted
    cutoffs, (counts, called) = _cutoffs(model, intervals), _counts(model, analysis)
    cautions = [said for one in cutoffs for said in _cautions(model, analysis, one, intervals)]
    better, goodness = better_than(fitted, analysis.candidates), deviance(analysis.solution)
    wild = observed.only(analysis.wild & (observed.masses > 0))
    fields = {
        "n": _whole(observed.total),
        "k": model.population.k,
        **model.parameters(),
        **_in_units(model),
        "log_likelihood": fitted.log_likelihood,
        "bic": fitted.bic,
        "aic": fitted.aic,
        "converged": analysis.solution.converged,
        "classes": _classes(model, called, intervals),
        "cutoffs": cutoffs,
        "warnings": doubts + [Doubt("cutoff", said) for said in cautions],
        "columns": model.columns,
        "covariance": model.mixture.covariance,
        "log": model.log,
        "counts": counts,
        "outliers": Record(
            count=_whole(wild.total),
            values=(wild.values[:, 0] if wild.d == 1 else wild.values).tolist(),
        ),
        "censored": _censored(analysis),
        "goodness": goodness and Record(goodness._asdict()),
        "intervals": intervals and _intervals(model, intervals),
        "candidates": [_record(row) for row in analysis.candidates],
        "better": better and _record(better),
    }
    if has_shares:
        fields |= dict.fromkeys(["n", "log_likelihood", "bic", "aic", "goodness", "better"])
        fields |= {"counts": [None] * len(counts), "candidates": []}
        fields["classes"] = _classes(model, [None] * len(called), None)
    return {"finding": finding(fields, analysis)} | fields


def _in_units(model: Model) -> dict[str, Any]:
    """Each cluster's median, and the range of its middle 95%."""
    population, curves = model.population, model.mixture
    places = curves.means + curves.sds * np.array([0, -_MIDDLE_95, _MIDDLE_95])[:, None, None]
    found = model.to_units(places)
    if curves.d == 1:
        piles = np.array([pile.value for pile in population.pile_places.values()])
        found = population.by_cluster(found[..., 0], piles)
    ranges = np.moveaxis(found[1:], 0, -1)
    return {"centres": finite(found[0].tolist()), "ranges": finite(ranges.tolist())}


def _classes(model: Model, called: list[Any], intervals: Intervals | None) -> list[Record]:
    population = model.population
    weights, centres = population.by_class(population.weights), medians(population)
    ends = intervals.class_weights if intervals else np.full((len(weights), 2), np.nan)
    return [
        Record(
            name=f"{population.noun} {j + 1}",
            clusters=[cluster + 1 for cluster in one.clusters],
            weight=float(weights[j]),
            low=finite(float(ends[j, 0])),
            high=finite(float(ends[j, 1])),
            median=finite(centres[j].item() if population.d == 1 else centres[j].tolist()),
            count=called[j],
        )
        for j, one in enumerate(population.classes)
    ]


def _cutoffs(model: Model, intervals: Intervals | None) -> list[Record]:
    rule, records = str(model.rule), []
    for pair, cutoff in enumerate(model.cutoffs):
        record = Record(cutoff, low=None, high=None, resamples_without_cutoff=None)
        if intervals:
            low, high = finite(model.to_units(intervals.cutoffs[rule][pair]).tolist())
            without = int(intervals.without_cutoff[rule][pair])
            record.update(low=low, high=high, resamples_without_cutoff=without)
        records.append(record)
    return records


def _cautions(
    model: Model, analysis: Analysis, cutoff: Record, intervals: Intervals | None
) -> list[str]:
    second, values = cutoff.second_crossing, analysis.solution.survey.points.levels[0]
    low, high = model.to_units(values[[0, -1]])
    crosses_again = second is not None and low <= second <= high
    is_notable = cutoff.outside_means or crosses_again or (cutoff.note and second is None)
    said = [cutoff.note] if is_notable else []
    if intervals and cutoff.resamples_without_cutoff:
        lower, upper = cutoff.between
        said.append(
            f"{cutoff.resamples_without_cutoff:,} of {intervals.resamples:,} resamples had no "
            f"cutoff between {plural(model.population.noun)} {lower} and {upper}; the interval "
            "leaves them out."
        )
    return said


def _intervals(model: Model, intervals: Intervals) -> Record:
    def of_clusters(ends: np.ndarray) -> Any:
        if model.mixture.d == 1:
            ends = model.population.by_cluster(ends[:, 0].T, np.nan).T
        return finite(ends.tolist())

    return Record(
        resamples=intervals.resamples,
        failed=intervals.failed,
        weights=finite(intervals.weights.tolist()),
        means=of_clusters(intervals.means),
        sds=of_clusters(intervals.sds),
    )


def _counts(model: Model, analysis: Analysis) -> tuple[list[float], list[float]]:
    """Of the values that were not set aside: how many have each cluster as their most probable
    one, and how many are called each class."""
    population, kept = model.population, analysis.observed.only(~analysis.wild)
    counts, called = np.zeros(population.k), np.zeros(len(population.classes))
    for first in range(0, kept.n, _ROWS_AT_ONCE):
        part = kept.only(slice(first, first + _ROWS_AT_ONCE))
        scores = model.scores(part)
        counts += np.bincount(scores.clusters.argmax(axis=1), part.counts, len(counts))
        called += np.bincount(scores.calls - 1, part.counts, len(called))
    return list(map(_whole, counts.tolist())), list(map(_whole, called.tolist()))


def _censored(analysis: Analysis) -> Record:
    sample = analysis.solution.survey.sample
    if sample.bounds is None:
        return Record(below=0, above=0)
    # On a log scale a bin that starts at 0 has no lower end, but it is no limit.
    observed = analysis.observed.only(~analysis.wild)
    observed = observed.only(~analysis.population.is_piled(observed))
    is_open = np.isinf(sample.bounds)
    is_open[:, 0] &= np.isinf(observed.ends[:, 0]) | (observed.ends[:, 1] <= 0)
    below, above = (sample.masses @ is_open).tolist()
    return Record(below=_whole(below), above=_whole(above))


def _record(row: object) -> Record:
    return Record({name: finite(value) for name, value in vars(row).items()})


def _whole(count: float) -> float:
    return int(count) if count.is_integer() else count
