"""Which figures a fit has."""

import math
from itertools import combinations

from xlgmm.advice import advise
from xlgmm.api.report import charts
from xlgmm.api.report.histogram import histogram
from xlgmm.api.report.subject import Subject
from xlgmm.api.report.vega import NARROW, WIDE, Spec, complete, side_by_side
from xlgmm.errors import XlgmmError, printable

MOST_FITS = 100
_MOST_PAIRED_COLUMNS = 4


def figures_of(subject: Subject) -> dict[str, Spec]:
    """By name: any of "groups", "clusters", "counts" and "quantiles"."""
    found = {"groups": charts.shares_by_group(subject)} if "groups" in subject.fields else {}
    pictures = _pictures(subject, _MOST_PAIRED_COLUMNS)
    found["clusters"] = {"description": pictures[0]["description"]} | side_by_side(pictures, 2)
    if len(subject.fields["cells"]) > 2:
        found["counts"] = charts.observed_and_expected(subject)
        found["quantiles"] = charts.quantile_plot(subject)
    return {name: complete(spec) for name, spec in found.items()}


def plot_of(subjects: list[Subject]) -> Spec:
    """The one figure of a whole result."""
    check_count(subjects, "--plot")
    panels = []
    for subject in subjects:
        own = _pictures(
            subject, 2 if len(subjects) > 1 else _MOST_PAIRED_COLUMNS, len(subjects) > 1
        )
        if "groups" in subject.fields:
            own.insert(0, charts.shares_by_group(subject, NARROW))
        title = {"title": printable(subject.label)} if subject.label else {}
        panels += [panel | title for panel in own]
    across = 2 if "groups" in subjects[0].fields else math.ceil(math.sqrt(len(panels)))
    return complete(side_by_side(panels, across))


def check_count(subjects: list[Subject], option: str) -> None:
    if len(subjects) > MOST_FITS:
        raise XlgmmError(
            advise(
                f"{option} takes up to {MOST_FITS} groups; leave it out, or add --shared.",
                f"A figure or report takes up to {MOST_FITS} groups, unless they share clusters.",
            )
        )


def _pictures(subject: Subject, most_columns: int, is_small: bool = False) -> list[Spec]:
    pairs = list(combinations(range(min(subject.model.mixture.d, most_columns)), 2))
    width = NARROW if is_small or len(pairs) > 1 else WIDE
    return [charts.scatter(subject, pair, width) for pair in pairs] or [histogram(subject, width)]
