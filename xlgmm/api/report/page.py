"""The report: one HTML page that needs no other file, no script and no network."""

from collections.abc import Callable, Iterator
from html import escape
from itertools import count
from typing import Any

from xlgmm import __version__
from xlgmm.api.figures import in_units, p_value
from xlgmm.api.report.choice import check_count, figures_of
from xlgmm.api.report.subject import Subject
from xlgmm.api.report.vega import Spec
from xlgmm.api.result_tables import TextTable
from xlgmm.errors import printable
from xlgmm.layouts import theme
from xlgmm.mixture import MISFIT
from xlgmm.tables import listed

Draw = Callable[[Spec], str]
"""Turns a specification into SVG."""

_MOST_OUTLIERS = 200
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = f"""
body {{ font: 15px/1.5 Arial, Helvetica, sans-serif; color: {theme.INK}; background: white;
  max-width: 900px; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word; }}
h1, h2, h3 {{ color: {theme.NAVY}; line-height: 1.2; break-after: avoid; }}
h2 {{ border-bottom: 1px solid {theme.HAIRLINE}; padding-bottom: .2em; margin-top: 1.6em; }}
.finding {{ font-size: 1.15em; }}
.warning {{ color: {theme.CAUTION.colour}; background: {theme.CAUTION.fill}; padding: .5em .8em;
  margin: .4em 0; }}
.figures {{ display: flex; flex-wrap: wrap; gap: 0 2em; }}
figure {{ margin: 1em 0; break-inside: avoid; flex: 1 1 360px; }}
svg {{ max-width: 100%; height: auto; }}
figcaption, caption, footer {{ color: {theme.GREY}; font-size: .9em; text-align: left; }}
caption {{ white-space: pre-line; padding-bottom: .4em; }}
.table {{ overflow-x: auto; margin: 1.4em 0; }}
table {{ border-collapse: collapse; font-size: .9em; min-width: 60%;
  font-variant-numeric: tabular-nums; }}
th, td {{ padding: .25em .6em; text-align: right; border-bottom: 1px solid {theme.HAIRLINE}; }}
th {{ border-bottom-color: {theme.NAVY}; vertical-align: bottom; }}
td {{ white-space: nowrap; }}
th:first-child, td:first-child {{ text-align: left; padding-left: 0; }}
footer {{ margin-top: 3em; }}
@media print {{ body {{ font-size: 11px; margin: 0; }} }}
"""


def page(
    subjects: list[Subject],
    overview: TextTable | None,
    warnings: list[str],
    notes: list[str],
    draw: Draw,
) -> str:
    """`warnings` and `notes` are those of the whole result that no one fit has."""
    check_count(subjects, "--report")
    columns = dict.fromkeys(name for subject in subjects for name in subject.fields["columns"])
    title = _text(f"Gaussian mixture for {listed(list(columns))}")
    numbers = count(1)

    def figure(spec: Spec) -> str:
        said = _text(spec["description"])
        picture = f'<div role="img" aria-label="{said}">{draw(spec)}</div>'
        return f"<figure>{picture}<figcaption>Figure {next(numbers)}. {said}</figcaption></figure>"

    body = [
        f"<h1>{title}</h1>",
        *([_table(overview)] if overview else []),
        *map(_warning, warnings),
    ]
    body += _list(notes)
    for subject in subjects:
        body += [f"<h2>{_text(subject.label)}</h2>"] * bool(subject.label)
        body += _section(subject, figure, "h3" if subject.label else "h2")
    head = [
        '<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{_STYLE}</style>",
    ]
    footer = f"<footer>Written by xlgmm {__version__}.</footer>"
    lines = ["<!DOCTYPE html>", '<html lang="en"><head>', *head, "</head><body>", *body, footer]
    return "\n".join([*lines, "</body></html>\n"])


def _section(subject: Subject, figure: Callable[[Spec], str], level: str) -> Iterator[str]:
    def heading(text: str) -> str:
        return f"<{level}>{text}</{level}>"

    fit, figures, tables = subject.fields, figures_of(subject), subject.tables
    yield f'<p class="finding">{_text(fit["finding"])}</p>'
    yield from map(_warning, fit["warnings"])
    if "groups" in figures:
        yield figure(figures["groups"]) + _table(tables[0])
        tables = tables[1:]
    yield figure(figures["clusters"])
    yield from map(_table, tables)
    yield heading("Methods") + f"<p>{_text(fit['methods'])}</p>"
    yield heading("What was set aside")
    yield from _list(_set_aside(fit)) or ["<p>Nothing: every row was used.</p>"]
    if "counts" in figures:
        yield heading("Does the model fit?") + f"<p>{_text(fit_verdict(fit['goodness']))}</p>"
        both = figure(figures["counts"]) + figure(figures["quantiles"])
        yield f'<div class="figures">{both}</div>'
        yield _table(_cells(fit))
    if len(fit["candidates"]) > 1:
        yield heading("Other models") + _table(_candidates(fit))


def _set_aside(fit: dict[str, Any]) -> list[str]:
    if not (values := fit["outliers"]["values"]):
        return list(fit["notes"])
    each = [f"{v:.10g}" if isinstance(v, float) else str(tuple(v)) for v in sorted(values)]
    return [f"Outliers, far from every cluster: {listed(each, _MOST_OUTLIERS)}.", *fit["notes"]]


def fit_verdict(test: dict[str, Any]) -> str:
    if test["p"] is None:
        return "There are too few cells to test so many parameters."
    said = "miss the counts by more than" if test["p"] < MISFIT else "follow the counts as well as"
    figures = f"{test['statistic']:,.1f} on {test['df']} degrees of freedom, {p_value(test['p'])}"
    return f"The curves {said} chance would have it (deviance {figures})."


def _cells(fit: dict[str, Any]) -> TextTable:
    rows = [
        [
            str(number),
            *("" if cell[end] is None else in_units(fit, cell[end]) for end in ("low", "high")),
            f"{cell['observed']:,.0f}",
            f"{cell['expected']:,.1f}",
        ]
        for number, cell in enumerate(fit["cells"], 1)
    ]
    return TextTable(
        "Observed and expected counts", ["cell", "from", "to", "observed", "expected"], rows
    )


def _candidates(fit: dict[str, Any]) -> TextTable:
    rows = [
        [
            "log" if row["log"] else "as measured",
            row["covariance"],
            str(row["k"]),
            *(f"{row[name]:,.1f}" for name in ("log_likelihood", "bic", "aic", "icl")),
        ]
        for row in fit["candidates"]
        if row["usable"] and row["icl"] is not None
    ]
    pooled = " They leave groups and known samples out of account." * bool(
        "groups" in fit or fit["known"]
    )
    headers = ["scale", "covariance", "k", "log-likelihood", "BIC", "AIC", "ICL"]
    return TextTable(
        f"Lower criteria are better; ICL also charges for overlap.{pooled}", headers, rows
    )


def _text(text: str) -> str:
    return escape(printable(text))


def _warning(text: str) -> str:
    return f'<p class="warning"><b>Warning.</b> {_text(text)}</p>'


def _list(items: list[str]) -> list[str]:
    return ["<ul>", *(f"<li>{_text(item)}</li>" for item in items), "</ul>"] * bool(items)


def _table(table: TextTable) -> str:
    return f'<div class="table">{table.html()}</div>'
