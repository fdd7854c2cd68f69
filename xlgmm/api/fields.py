"""A fit as the fields of its JSON."""

from typing import Any

import numpy as np

from xlgmm.api.cutoff_fields import cutoff_cautions, cutoff_fields
from xlgmm.api.finding import finding
from xlgmm.api.methods import methods
from xlgmm.api.model import Model, Record, finite, whole
from xlgmm.mixture import MIDDLE_95, Analysis, Doubt, Intervals, Sample, better_than, medians

_ROWS_AT_ONCE = 1 << 18  # to keep memory low for huge data
_NEED_N = ("n", "log_likelihood", "bic", "aic", "icl", "goodness", "better")


def fields_of(
    model: Model,
    analysis: Analysis,
    doubts: list[Doubt],
    intervals: Intervals | None,
    has_shares: bool,
    by: str | None = None,
) -> dict[str, Any]:
    """`by` names the column of the groups that share the fit."""
    observed, fitted, comparison = analysis.observed, analysis.fitted, analysis.comparison
    cutoffs = cutoff_fields(model, analysis, intervals, has_shares)
    counts, called = _counts_of_unknown(model, analysis)
    better = better_than(analysis.pooled.fitted, analysis.candidates)
    fields = {
        "n": whole(observed.total),
        "k": model.population.k,
        **model.parameters(),
        **_in_units(model),
        "log_likelihood": fitted.log_likelihood,
        "bic": fitted.bic,
        "aic": fitted.aic,
        "icl": finite(fitted.icl),
        "converged": analysis.solution.converged,
        "classes": _classes(model, called, intervals),
        "cutoffs": cutoffs,
        "warnings": doubts + cutoff_cautions(model, analysis, cutoffs, intervals),
        "columns": model.columns,
        "covariance": model.mixture.covariance,
        "log": model.log,
        "counts": counts,
        "outliers": _outliers(observed.only(analysis.wild)),
        "censored": _censored(model, observed.only(~analysis.wild)),
        "known": _known(analysis),
        "goodness": comparison and Record(comparison.test._asdict()),
        "cells": _cells(model, analysis),
        "k_tests": [Record(test._asdict()) for test in analysis.size_tests],
        "intervals": intervals and _intervals(model, intervals),
        "candidates": [_record(row) for row in analysis.candidates],
        "better": better and _record(better),
    }
    if has_shares:
        fields |= dict.fromkeys(_NEED_N)
        fields |= {"counts": [None] * len(counts), "candidates": [], "cells": []}
        fields["classes"] = _classes(model, [None] * len(called), None)
    return (
        {"finding": finding(fields, analysis)} | fields | {"methods": methods(fields, analysis, by)}
    )


def group_fields(
    overall: dict[str, Any],
    model: Model,
    analysis: Analysis,
    group: int,
    intervals: Intervals | None,
) -> dict[str, Any]:
    """One group of a shared fit: the overall fields, with those that are its own replaced."""
    observed = analysis.observed
    assert observed.strata
    is_own = observed.strata.codes == group
    kept = observed.only(is_own & ~analysis.wild)
    counts, called = _counts(model, kept)
    fields = overall | dict.fromkeys(["bic", "aic", "icl", "goodness", "better", "skipped"])
    fields |= {name: [] for name in ("warnings", "notes", "known", "cells", "candidates")}
    fields |= {
        "n": whole(float(observed.masses @ is_own)),
        "weights": model.population.weights.tolist(),
        "log_likelihood": float(model.population.scored(kept)[1] @ kept.masses) if kept.n else 0.0,
        "classes": _classes(model, _whole_each(called), intervals),
        "counts": _whole_each(counts),
        "outliers": _outliers(observed.only(is_own & analysis.wild)),
        "censored": _censored(model, kept),
        "intervals": intervals and _intervals(model, intervals),
    }
    return fields | {"finding": finding(fields, analysis)}


def _in_units(model: Model) -> dict[str, Any]:
    """Each cluster's median, and the range of its middle 95%."""
    population, curves = model.population, model.mixture
    places = curves.means + curves.sds * np.array([0, -MIDDLE_95, MIDDLE_95])[:, None, None]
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
    edges = [None, *(cutoff.value for cutoff in model.cutoffs), None]
    return [
        Record(
            name=population.name(j),
            clusters=[cluster + 1 for cluster in one.clusters],
            weight=float(weights[j]),
            low=finite(float(ends[j, 0])),
            high=finite(float(ends[j, 1])),
            median=finite(centres[j].item() if population.d == 1 else centres[j].tolist()),
            count=called[j],
            range=[one.pile.value] * 2 if one.pile else edges[j : j + 2] if model.cutoffs else None,
        )
        for j, one in enumerate(population.classes)
    ]


def _outliers(wild: Sample) -> Record:
    wild = wild.only(wild.masses > 0)
    values = wild.values[:, 0] if wild.d == 1 else wild.values
    return Record(count=whole(wild.total), values=values.tolist())


def _known(analysis: Analysis) -> list[Record]:
    if not (analysis.study and (strata := analysis.observed.strata)):
        return []
    counts = strata.totals(analysis.observed.masses)[len(strata.groups) :].tolist()
    rows = zip(strata.labels, analysis.study.homes, counts, strict=True)
    return [Record({"label": text, "class": j + 1, "count": whole(n)}) for text, j, n in rows]


def _cells(model: Model, analysis: Analysis) -> list[Record]:
    if not (comparison := analysis.comparison):
        return []
    edges = [None, *model.to_units(comparison.edges).tolist(), None]
    observed, expected = (counts.tolist() for counts in comparison.counts)
    return [
        Record(low=edges[j], high=edges[j + 1], observed=whole(count), expected=expected[j])
        for j, count in enumerate(observed)
    ]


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


def unknown_rows(model: Model, analysis: Analysis) -> list[tuple[Model, Sample]]:
    """The values that were neither set aside nor known, each group with its own weights."""
    kept = analysis.observed.only(~analysis.wild)
    if not (analysis.study and (strata := kept.strata)):
        return [(model, kept)]
    weights = analysis.study.weights[: len(strata.groups)]
    return [
        (model.with_weights(own), kept.only(strata.codes == j)) for j, own in enumerate(weights)
    ]


def _counts_of_unknown(model: Model, analysis: Analysis) -> tuple[list[float], list[float]]:
    parts = unknown_rows(model, analysis)
    counts, called = zip(*(_counts(*part) for part in parts), strict=True)
    return _whole_each(np.sum(counts, axis=0)), _whole_each(np.sum(called, axis=0))


def _counts(model: Model, rows: Sample) -> tuple[np.ndarray, np.ndarray]:
    """How many have each cluster as their most probable one, and how many are called each class."""
    counts, called = np.zeros(model.population.k), np.zeros(len(model.population.classes))
    for first in range(0, rows.n, _ROWS_AT_ONCE):
        part = rows.only(slice(first, first + _ROWS_AT_ONCE))
        scores = model.scores(part)
        counts += np.bincount(scores.clusters.argmax(axis=1), part.counts, len(counts))
        called += np.bincount(scores.calls - 1, part.counts, len(called))
    return counts, called


def _censored(model: Model, kept: Sample) -> Record:
    """On a log scale a value of 0 is below a limit, but a bin that starts at 0 is no limit."""
    if kept.d > 1 or (kept.bounds is None and not model.log):
        return Record(below=0, above=0)
    kept = kept.only(~model.population.is_piled(kept))
    is_open = np.isinf(kept.ends)
    is_open[:, 0] |= (kept.ends[:, 1] <= 0) & model.log
    below, above = (kept.masses @ is_open).tolist()
    return Record(below=whole(below), above=whole(above))


def _record(row: object) -> Record:
    return Record({name: finite(value) for name, value in vars(row).items()})


def _whole_each(counts: np.ndarray) -> list[float]:
    return list(map(whole, counts.tolist()))
