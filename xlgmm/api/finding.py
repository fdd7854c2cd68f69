"""A fit's finding, in a sentence or three."""

from typing import Any

from xlgmm.api.figures import in_units
from xlgmm.mixture import Analysis
from xlgmm.tables import listed


def finding(fit: dict[str, Any], analysis: Analysis) -> str:
    subject = listed(fit["columns"]) + ", on a log scale" * fit["log"]
    classes, k = fit["classes"], fit["k"]
    if len(fit["columns"]) > 1:
        weights = listed([f"{weight:.1%}" for weight in fit["weights"]])
        return (
            f"{subject}: {f'{k} clusters, with weights of {weights}' if k > 1 else 'one cluster'}."
        )
    if len(classes) == 1:
        traced = f" {k} clusters only trace its shape." * (k > 1)
        centre = in_units(fit, classes[0]["median"])
        return (
            f"No separate groups: one peak in {subject}, with a median of {centre}.{traced} "
            "There is no cutoff."
        )
    if analysis.is_two_values:
        values = (
            f"{float(f'{c:.12g}'):g} ({w:.1%})"
            for c, w in zip(fit["centres"], fit["weights"], strict=True)
        )
        return f"{subject}: two piles, at {listed(list(values))}."
    groups = listed([_group(fit, one) for one in classes])
    noun = "clusters" if len(classes) == k else "classes"
    if analysis.has_gap is False:
        opening = f"No separate groups: no clear gap in {subject}. Its {k} clusters overlap"
    else:
        opening = f"{subject}: {len(classes)} {noun}"
    return f"{opening}, with {groups}.{_cutoffs(fit)}"


def _group(fit: dict[str, Any], one: dict[str, Any]) -> str:
    is_pile = not fit["sds"][one["clusters"][0] - 1]
    where = "piled at" if is_pile else "around"
    return f"{one['weight']:.1%} {where} {in_units(fit, one['median'], 10)}"


def _cutoffs(fit: dict[str, Any]) -> str:
    values = [in_units(fit, cutoff["value"]) for cutoff in fit["cutoffs"]]
    values = list(dict.fromkeys(value for value in values if value != "none"))
    if not values:
        return " There is no cutoff."
    return f" The cutoff{'s are' if values[1:] else ' is'} {listed(values)}."
