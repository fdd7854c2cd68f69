"""A fit's JSON fields as small tables of text, for the terminal and for notebooks."""

from dataclasses import dataclass
from html import escape
from typing import Any

from xlgmm.advice import advise, choice
from xlgmm.api.cutoff_fields import RATES
from xlgmm.api.figures import (
    figure,
    in_units,
    is_named,
    p_value,
    quoted_rate,
    share_of_known,
    typical_spread,
)
from xlgmm.errors import printable
from xlgmm.tables import listed


@dataclass(frozen=True)
class TextTable:
    caption: str
    headers: list[str]
    rows: list[list[str]]

    def __str__(self) -> str:
        lines = [self.headers, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]

        def spaced(line: list[str]) -> str:
            cells = (cell.rjust(width) for cell, width in zip(line[1:], widths[1:], strict=True))
            return "  ".join(["", line[0].ljust(widths[0]), *cells]).rstrip()

        return "\n".join(map(printable, [*self.caption.split("\n"), *map(spaced, lines)]))

    def html(self) -> str:
        def row(cells: list[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        body = row(self.headers, "th") + "".join(row(cells, "td") for cells in self.rows)
        return f"<table><caption>{escape(self.caption)}</caption>{body}</table>"


def tables_of(fit: dict[str, Any]) -> list[TextTable]:
    size = "shares" if fit["n"] is None else f"{fit['n']:,} values"
    caption = (
        f"{', '.join(fit['columns'])}{' (natural log)' * fit['log']}: {size}, "
        f"{fit['k']} cluster{'s' * (fit['k'] > 1)}, {fit['covariance']} covariance"
    )
    if fit["n"] is not None:
        caption += "\nlog-likelihood {log_likelihood:.4f}, BIC {bic:.2f}, AIC {aic:.2f}".format(
            **fit
        )
        caption += _what_was_seen(fit)
    if len(fit["columns"]) > 1:
        return [_several_columns(caption, fit), *_size_tests(fit)]
    tables = [_clusters(caption, fit)]
    tables += [_classes(fit)] if 1 < len(fit["classes"]) < fit["k"] else []
    tables += [_cutoffs(fit)] if fit["cutoffs"] else []
    tables += [_known(fit)] if any(cutoff["known"] for cutoff in fit["cutoffs"]) else []
    return tables + _size_tests(fit) + ([_candidates(fit)] if fit["better"] else [])


def group_table(by: str, fits: dict[str, dict[str, Any]]) -> TextTable:
    first = next(iter(fits.values()))
    scale = ", on a log scale" * first["log"]
    return _side_by_side(f"{', '.join(first['columns'])}, by {by}{scale}", by, fits)


def column_table(fits: dict[str, dict[str, Any]]) -> TextTable:
    labelled = {name + " (log scale)" * fit["log"]: fit for name, fit in fits.items()}
    return _side_by_side("Each column on its own", "column", labelled)


def _side_by_side(caption: str, header: str, fits: dict[str, dict[str, Any]]) -> TextTable:
    rows = []
    for label, fit in fits.items():
        cutoffs = ", ".join(_cutoff(fit, cutoff) for cutoff in fit["cutoffs"])
        weights = ", ".join(
            f"{one['weight']:.1%}" + f" {one['name']}" * is_named(fit, one)
            for one in fit["classes"]
        )
        rows.append([label, _count(fit["n"]), str(fit["k"]), weights, cutoffs or "none"])
    mark = _interval_mark(next(iter(fits.values())))
    return TextTable(caption, [header, "values", "k", "weights", "cutoffs" + mark], rows)


def shared_table(by: str, groups: dict[str, dict[str, Any]], overall: dict[str, Any]) -> TextTable:
    def share(one: dict[str, Any]) -> str:
        ends = "" if one["low"] is None else f" ({100 * one['low']:.1f} to {100 * one['high']:.1f})"
        return f"{one['weight']:.1%}{ends}"

    together = overall | {"n": sum(fit["n"] for fit in groups.values())}
    rows = [
        [label, _count(fit["n"]), *map(share, fit["classes"])]
        for label, fit in (*groups.items(), ("all groups", together))
    ]
    caption = (
        f"{', '.join(overall['columns'])} by {by}: each group's weights{_interval_mark(overall)}"
    )
    return TextTable(caption, [by, "values", *(one["name"] for one in overall["classes"])], rows)


def _label(fit: dict[str, Any], number: int) -> str:
    """A class's name, or under a header that says what it is, its number."""
    one = fit["classes"][number - 1]
    return one["name"] if is_named(fit, one) else str(number)


def _cluster_label(fit: dict[str, Any], number: int) -> str:
    return _label(fit, number) if len(fit["classes"]) == fit["k"] else str(number)


def _between(fit: dict[str, Any], cutoff: dict[str, Any]) -> str:
    return " and ".join(_label(fit, number) for number in cutoff["between"])


def _what_was_seen(fit: dict[str, Any]) -> str:
    counts = {
        "below a limit": fit["censored"]["below"],
        "above a limit": fit["censored"]["above"],
        "known, and in no weight or count below": sum(one["count"] for one in fit["known"]),
        "set aside, and in no count below": fit["outliers"]["count"],
    }
    lines = [", ".join(f"{count:,} {what}" for what, count in counts.items() if count)]
    if (test := fit["goodness"]) and test["p"] is not None:
        lines.append(
            "deviance {statistic:.2f} on {df} degrees of freedom, ".format(**test)
            + p_value(test["p"])
        )
    return "".join(f"\n{line}" for line in lines if line)


def _count(count: float | None) -> str:
    return "unknown" if count is None else f"{count:,}"


def _interval_mark(fit: dict[str, Any]) -> str:
    return " (95% interval)" * bool(fit["intervals"])


def _with_interval(value: float | None, ends: list[Any] | None, spread: float) -> str:
    shown = figure(value, spread)
    if not ends or None in ends:
        return shown
    return f"{shown} ({figure(ends[0], spread * 10)} to {figure(ends[1], spread * 10)})"


def _clusters(caption: str, fit: dict[str, Any]) -> TextTable:
    """Where clusters are the classes, their counts are given once, unless the cutoffs differ."""
    intervals, spread, rows = fit["intervals"], typical_spread(fit), []
    called = [one["count"] for one in fit["classes"]]
    counts = {"count": called} if len(called) == fit["k"] else {}
    if counts and called != fit["counts"]:
        counts = {"most probable for": fit["counts"], "called by the cutoffs": called}
    for j, centre in enumerate(fit["centres"]):
        weight, mean, sd = (
            _with_interval(fit[name][j], intervals and intervals[name][j], scale)
            for name, scale in (("weights", 1), ("means", spread), ("sds", spread))
        )
        cells = [mean, sd]
        if fit["log"]:
            cells = [in_units(fit, centre), _span(fit, fit["ranges"][j]), mean, sd]
        if not fit["sds"][j]:
            cells = [f"{centre:.10g}", "a pile", *[""] * (len(cells) - 2)]
        rows.append(
            [
                _cluster_label(fit, j + 1),
                weight,
                *cells,
                *(_count(own[j]) for own in counts.values()),
            ]
        )
    names = (
        ["median", "middle 95%", "mean of ln", "sd of ln"]
        if fit["log"]
        else ["mean", "std deviation"]
    )
    return TextTable(caption, ["cluster", f"weight{_interval_mark(fit)}", *names, *counts], rows)


def _classes(fit: dict[str, Any]) -> TextTable:
    rows = [
        [
            _label(fit, number),
            ", ".join(map(str, one["clusters"])),
            _with_interval(one["weight"], [one["low"], one["high"]], 1),
            in_units(fit, one["median"]),
            _count(one["count"]),
        ]
        for number, one in enumerate(fit["classes"], 1)
    ]
    headers = [
        "class",
        "clusters",
        f"weight{_interval_mark(fit)}",
        "median",
        "called by the cutoffs",
    ]
    return TextTable("Classes: clusters with no gap between them are one", headers, rows)


def _span(fit: dict[str, Any], ends: list[float | None]) -> str:
    if ends == [None, None]:
        return "none"
    return " to ".join("open" if end is None else in_units(fit, end, 10) for end in ends)


def _cutoff(fit: dict[str, Any], cutoff: dict[str, Any]) -> str:
    value = cutoff["value"]
    if cutoff["rule"].startswith("fixed") and value is not None:
        return f"{value:.10g}"
    if value is None or cutoff["low"] is None or cutoff["high"] is None:
        return in_units(fit, value)
    return f"{in_units(fit, value)} ({_span(fit, [cutoff['low'], cutoff['high']])})"


def _cutoffs(fit: dict[str, Any]) -> TextTable:
    rows = []
    for cutoff in fit["cutoffs"]:
        observed, expected = cutoff["grey_observed"], cutoff["grey_expected"]
        rows.append(
            [
                _between(fit, cutoff),
                _cutoff(fit, cutoff),
                *(quoted_rate(cutoff, rate) for rate in RATES),
                _span(fit, cutoff["grey_zone"]),
                "" if observed is None else f"{observed:,.0f} ({expected:,.0f})",
            ]
        )
    headers = ["between", f"cutoff{_interval_mark(fit)}", *RATES, "grey zone", "in it (expected)"]
    rules = listed(list(dict.fromkeys(cutoff["rule"] for cutoff in fit["cutoffs"])))
    caption = f"Cutoffs by the {rules} rule{', in the original units' * fit['log']}"
    if any(cutoff["sensitivity_range"] for cutoff in fit["cutoffs"]):
        caption += "\nThe curves miss the counts, so their rates are given only as ranges."
    return TextTable(caption, headers, rows)


def _known(fit: dict[str, Any]) -> TextTable:
    rows = [
        [_between(fit, cutoff), rate, share_of_known(seen), quoted_rate(cutoff, rate)]
        for cutoff in fit["cutoffs"]
        for rate, seen in (cutoff["known"] or {}).items()
        if seen
    ]
    headers = ["between", "rate", "on known samples (exact 95% interval)", "by the model"]
    return TextTable("How the cutoffs do on the known samples", headers, rows)


def _size_tests(fit: dict[str, Any]) -> list[TextTable]:
    rows = [
        [f"{test['k']} against {test['k'] + 1}", f"{test['statistic']:.2f}", f"{test['p']:.3f}"]
        for test in fit["k_tests"]
    ]
    caption = "Bootstrap tests of one curve more (a small p calls for it)"
    return [TextTable(caption, ["curves", "statistic", "p"], rows)] if rows else []


def _candidates(fit: dict[str, Any]) -> TextTable:
    """The best fit on each scale and with each kind of spread."""
    best: dict[tuple[bool, str], dict[str, Any]] = {}
    for row in sorted((row for row in fit["candidates"] if row["usable"]), key=lambda r: r["bic"]):
        best.setdefault((row["log"], row["covariance"]), row)
    rows = []
    for (log, covariance), row in best.items():
        options = advise(
            f"--{'' if log else 'no-'}log --covariance {covariance} -k {row['k']}",
            "",
            choice("Fit this", log=log, covariance=covariance, k=row["k"]),
        )
        is_used = (log, covariance) == (fit["log"], fit["covariance"])
        scale, spreads = "log" if log else "as measured", "equal" if covariance == "tied" else "own"
        rows.append(
            [
                scale,
                spreads,
                str(row["k"]),
                f"{row['bic']:.1f}",
                "used here" if is_used else options,
            ]
        )
    caption = "Another model fits better, by BIC (lower is better)"
    return TextTable(caption, ["scale", "spreads", "k", "BIC", "to fit it"], rows)


def _several_columns(caption: str, fit: dict[str, Any]) -> TextTable:
    rows = [
        ["weight", *(f"{weight:.3f}" for weight in fit["weights"])],
        ["count", *map(_count, fit["counts"])],
    ]
    for a, name in enumerate(fit["columns"]):
        spread = max(sds[a] for sds in fit["sds"])
        pairs = zip(fit["means"], fit["sds"], strict=True)
        cells = (f"{figure(mean[a], spread)} ({figure(sd[a], spread)})" for mean, sd in pairs)
        rows.append([f"{name}: mean (sd)", *cells])
    return TextTable(caption, ["cluster", *(_label(fit, j) for j in range(1, fit["k"] + 1))], rows)
