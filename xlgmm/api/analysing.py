"""The work on one set of rows, in order: the pooled fit, the test of k, the strata, the names."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from xlgmm.advice import advise, choice
from xlgmm.api.options import Settings
from xlgmm.errors import XlgmmError
from xlgmm.mixture import (
    Analysis,
    Doubt,
    joined_by_labels,
    plural,
    size_kept,
    size_tests,
    studied,
)
from xlgmm.tables import counted, listed, name_key

Pooled = Callable[[int | str, bool], Analysis]
"""Fits k clusters, and may join them into classes if told so."""


def analysed(pooled: Pooled, settings: Settings) -> tuple[Analysis, list[Doubt]]:
    """With a warning if the names or the known samples overruled the data's choice of k."""
    first = analysis = pooled(settings.k, False)
    strata, names, doubts = first.observed.strata, settings.class_names, []
    labels = strata.labels if strata else ()
    is_free = settings.k == "auto" and settings.is_searched

    def with_size(k: int, joins: bool = False) -> Analysis:
        return replace(pooled(k, joins), candidates=first.candidates)

    tests = size_tests(first.solution, not is_free, settings.seed) if settings.test_k else []
    chosen_by = (
        "likelihood-ratio tests at the 5% level" if tests else "BIC" * (settings.k == "auto")
    )
    if tests and is_free and (kept := size_kept(tests)) != first.solution.model.k:
        analysis = with_size(kept + len(first.population.piles), joins=True)
    if is_free and labels and not settings.plain:
        analysis = joined_by_labels(analysis)
    found = len(analysis.population.classes)
    wanted = len(names) or max(found, len(labels), 2 * bool(labels))
    if is_free and wanted != found:
        analysis, chosen_by = with_size(wanted), ""
        if found > 1:  # where there is but one, other warnings say so
            sentence = f"The values alone show {found} classes; {wanted} were fitted to match the "
            doubts = [Doubt("class-count", sentence + ("names." if names else "known samples."))]
    _check_counts(analysis, names, labels)
    if strata:
        in_strata = partial(
            studied,
            searches=settings.is_searched,
            iterations=settings.iterations,
            seed=settings.seed,
        )
        # With a single curve in each class, no curve can stray into another.
        study = in_strata(analysis) or in_strata(with_size(len(analysis.population.classes)))
        if not study:
            advice = advise("give -k", "choose the number of clusters")
            raise XlgmmError(
                f"These groups or known samples leave the classes in no order; {advice}."
            )
        analysis = study
    population = replace(analysis.population, names=_names(analysis, names, labels))
    chosen_by *= settings.k == "auto"
    analysis = replace(analysis, size_tests=tuple(tests), chosen_by=chosen_by)
    return replace(analysis, population=population), doubts


def _check_counts(analysis: Analysis, names: tuple[str, ...], labels: tuple[str, ...]) -> None:
    count, noun = len(analysis.population.classes), analysis.population.noun
    has = f"the fit has {count} {plural(noun) if count > 1 else noun}"
    if names and len(names) != count:
        given = advise(
            f"--names gives {len(names)}",
            f"You gave {counted(len(names), 'name')}",
            choice("Let the names set the number of clusters", k=None),
            choice("Do without names", names=None),
        )
        raise XlgmmError(f"{given}, and {has}; give one name for each.")
    if len(labels) > count:
        advice = advise(
            "Pass --missing for a label that is to count as unknown, or raise -k.",
            "Let a label count as unknown, or fit more clusters.",
            *(choice(f"Count {label!r} as unknown", missing=[label]) for label in labels),
            choice("Let the labels set the number of clusters", k=None, names=None),
        )
        raise XlgmmError(
            f"The known samples have {len(labels)} labels ({listed(list(map(repr, labels)))}), and "
            f"{has}. {advice}"
        )


def _names(analysis: Analysis, given: tuple[str, ...], labels: tuple[str, ...]) -> tuple[str, ...]:
    """The names that were given, or else the labels."""
    homes = analysis.study.homes if analysis.study else ()
    keys = list(map(name_key, given))
    for label, home in zip(labels, homes, strict=True):
        if name_key(label) in keys and keys.index(name_key(label)) != home:
            called = advise("that --names calls", "that you have called")
            raise XlgmmError(
                f"The samples known as {label!r} lie in the class {called} "
                f"{given[home]!r}. Give the names in the order of rising values."
            )
    if given or not labels:
        return given
    taken = dict(zip(homes, labels, strict=True))
    return tuple(taken.get(j, "") for j in range(len(analysis.population.classes)))
