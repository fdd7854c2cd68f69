"""A report in words and small tables, for the terminal and the annotated copy alike."""

from collections.abc import Sequence
from typing import Any

from xlgmm.audit.findings import Finding, Parameters, Report

_FEWEST_DIGITS, _MOST_DIGITS = 6, 15


def headline(report: Report) -> str:
    """What follows the verdict, such as "2 errors, 1 warning; 30 values, 2 clusters, 5 steps"."""
    severities = [finding.severity for finding in report.findings]
    found = _counts({word: severities.count(word) for word in ("error", "warning")})
    size = _counts({"value": report.n, "cluster": report.k, "step": report.steps})
    if report.fits > 1:
        size += f" in the first of {report.fits} fits"
    return "; ".join(filter(None, (found, size)))


def ordered(report: Report) -> list[Finding]:
    return sorted(report.findings, key=lambda finding: finding.severity != "error")


def places(cells: Sequence[str], most: int = 6) -> str:
    more = f" and {len(cells) - most:,} more" if len(cells) > most else ""
    return ", ".join(cells[:most]) + more


def details(finding: Finding) -> dict[str, str]:
    """The facts that the finding has, by their labels."""
    found, expected = _told_apart(finding.found, finding.expected)
    facts = {
        "Formula": finding.formula,
        "Found": found,
        "Expected": expected,
        "Fix": finding.fix,
        "Effect": finding.impact,
    }
    return {label: text for label, text in facts.items() if text}


def fit_rows(report: Report) -> list[list[str]]:
    """A header, then each parameter of the sheet's fit beside that of the correct fit."""
    fits = {"In the sheet": report.sheet_fit, "Correct": report.correct_fit}
    columns = {title: _figures(fit) for title, fit in fits.items() if fit}
    rows = [
        [label, *(_shown(column.get(label), _FEWEST_DIGITS) for column in columns.values())]
        for label in max(columns.values(), key=len, default={})
    ]
    return [["Final fit", *columns], *rows] if rows else []


def _figures(fit: Parameters) -> dict[str, Any]:
    parameters = {"Weight": fit.weights, "Mean": fit.means, "Std deviation": fit.sds}
    figures = {
        f"{name} {cluster}": value
        for name, values in parameters.items()
        for cluster, value in enumerate(values, 1)
    }
    return figures | ({} if fit.log_likelihood is None else {"Log-likelihood": fit.log_likelihood})


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _counts(counts: dict[str, int | None]) -> str:
    return ", ".join(counted(n, noun) for noun, n in counts.items() if n)


def _told_apart(found: float | str | None, expected: float | str | None) -> tuple[str, str]:
    """Both values, with as many digits as it takes to see that they differ."""
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS + 1):
        shown = _shown(found, digits), _shown(expected, digits)
        if shown[0] != shown[1] or found == expected:
            break
    return shown


def _shown(value: Any, digits: int) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(_shown(item, digits) for item in value)
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    return "" if value is None else str(value)
