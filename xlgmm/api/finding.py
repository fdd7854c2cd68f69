"""A fit's finding, in a sentence or three."""

from typing import Any

from xlgmm.api.figures import in_units, is_named
from xlgmm.mixture import Analysis
from xlgmm.tables import listed


def finding(fit: dict[str, Any], analysis: Analysis) -> str:
    subject = listed(fit["columns"]) + ", on a log scale" * fit["log"]
    classes, k = fit["classes"], fit["k"]
    if len(fit["columns"]) > 1:
        weights = listed([_share(fit, one) for one in classes])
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


def finding_by_group(fit: dict[str, Any], by: str, groups: dict[str, dict[str, Any]]) -> str:
    """The overall finding, and how far the groups differ in the class that varies most."""
    if len(groups) == 1 or len(fit["classes"]) == 1:
        return fit["finding"]
    shares = [
        {label: group["classes"][j]["weight"] for label, group in groups.items()}
        for j in range(len(fit["classes"]))
    ]
    spans = [round(max(own.values()) - min(own.values()), 9) for own in shares]
    j = max(reversed(range(len(spans))), key=spans.__getitem__)
    low, high = (extreme(shares[j], key=shares[j].__getitem__) for extreme in (min, max))
    return (
        f"{fit['finding']} By {by}, the share of {fit['classes'][j]['name']} runs from "
        f"{shares[j][low]:.1%} ({low}) to {shares[j][high]:.1%} ({high})."
    )


def _group(fit: dict[str, Any], one: dict[str, Any]) -> str:
    is_pile = not fit["sds"][one["clusters"][0] - 1]
    where = "piled at" if is_pile else "around"
    return f"{_share(fit, one) or one['name']} {where} {in_units(fit, one['median'], 10)}"


def _share(fit: dict[str, Any], one: dict[str, Any]) -> str:
    """There is none to give if every row is a known sample."""
    is_estimated = fit["n"] != sum(label["count"] for label in fit["known"])
    return " ".join([f"{one['weight']:.1%}"] * is_estimated + [one["name"]] * is_named(fit, one))


def _cutoffs(fit: dict[str, Any]) -> str:
    values = [in_units(fit, cutoff["value"]) for cutoff in fit["cutoffs"]]
    values = list(dict.fromkeys(value for value in values if value != "none"))
    if not values:
        return " There is no cutoff."
    return f" The cutoff{'s are' if values[1:] else ' is'} {listed(values)}."
