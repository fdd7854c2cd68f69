"""A fit's JSON fields as small tables of text, for the terminal and for notebooks."""

import math
from dataclasses import dataclass
from html import escape
from typing import Any

from xlgmm.errors import printable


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


def figure(value: float | None, spread: float) -> str:
    """The value, to as many places as show `spread` to four digits."""
    if value is None:
        return "none"
    decimals = 3 - math.floor(math.log10(spread))
    return f"{value:.{max(decimals, 0)}f}" if -10 < decimals < 10 else f"{value:.6g}"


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
    if len(fit["columns"]) > 1:
        return [_several_columns(caption, fit)]
    return [_one_column(caption, fit), *([_cutoffs(fit)] if fit["cutoffs"] else [])]


def group_table(by: str, fits: dict[str, dict[str, Any]]) -> TextTable:
    rows = []
    for label, fit in fits.items():
        cutoffs = ", ".join(_cutoff(fit, cutoff) for cutoff in fit["cutoffs"])
        weights = ", ".join(f"{weight:.1%}" for weight in fit["weights"])
        rows.append([label, _count(fit["n"]), str(fit["k"]), weights, cutoffs or "none"])
    first = next(iter(fits.values()))
    headers = [
        by,
        "values",
        "k",
        "weights",
        "cutoffs" + " (95% interval)" * bool(first["intervals"]),
    ]
    return TextTable(f"{', '.join(first['columns'])}, by {by}", headers, rows)


def _count(count: float | None) -> str:
    return "unknown" if count is None else f"{count:,}"


def _with_interval(value: float | None, ends: list[Any] | None, spread: float) -> str:
    shown = figure(value, spread)
    if not ends or None in ends:
        return shown
    return f"{shown} ({figure(ends[0], spread * 10)} to {figure(ends[1], spread * 10)})"


def _one_column(caption: str, fit: dict[str, Any]) -> TextTable:
    intervals, spread = fit["intervals"], _spread(fit)
    rows = []
    for j in range(fit["k"]):
        cells = [
            _with_interval(fit[name][j], intervals and intervals[name][j], scale)
            for name, scale in (("weights", 1), ("means", spread), ("sds", spread))
        ]
        rows.append([str(j + 1), *cells, _count(fit["counts"][j])])
    mark = " (95% interval)" * bool(intervals)
    return TextTable(caption, ["cluster", f"weight{mark}", "mean", "std deviation", "count"], rows)


def _spread(fit: dict[str, Any]) -> float:
    return max(min(fit["sds"]), max(fit["sds"]) / 100)


def _units_spread(fit: dict[str, Any], cutoff: dict[str, Any]) -> float:
    return (cutoff["value"] or 1) * min(1, 3 * _spread(fit)) if fit["log"] else _spread(fit)


def _cutoff(fit: dict[str, Any], cutoff: dict[str, Any]) -> str:
    ends = [cutoff["low"], cutoff["high"]]
    return _with_interval(cutoff["value"], ends, _units_spread(fit, cutoff))


def _cutoffs(fit: dict[str, Any]) -> TextTable:
    rows = []
    for cutoff in fit["cutoffs"]:
        rates = [cutoff["sensitivity"], cutoff["specificity"]]
        ends = (figure(end, 10 * _units_spread(fit, cutoff)) for end in cutoff["grey_zone"])
        zone = " to ".join(ends).replace("none to none", "none").replace("none", "open")
        rows.append(
            [
                "{} and {}".format(*cutoff["between"]),
                _cutoff(fit, cutoff),
                *("" if rate is None else f"{rate:.2%}" for rate in rates),
                zone,
            ]
        )
    mark = " (95% interval)" * bool(fit["intervals"])
    headers = ["between", f"cutoff{mark}", "sensitivity", "specificity", "grey zone"]
    units = ", in the original units" * fit["log"]
    return TextTable(f"Cutoffs by the {fit['cutoffs'][0]['rule']} rule{units}", headers, rows)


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
    return TextTable(caption, ["cluster", *map(str, range(1, fit["k"] + 1))], rows)
