"""The files that can be downloaded from a fit."""

from typing import Literal

import xlgmm
from xlgmm.api.options import Target
from xlgmm.api.predicting import predicted, table_suffix
from xlgmm.api.report.choice import plot_of
from xlgmm.api.report.vega import Spec
from xlgmm.api.results import REPORT_SUFFIXES
from xlgmm.browser import limits
from xlgmm.browser.columns import overview, reading_options
from xlgmm.browser.downloads import download, scratch
from xlgmm.browser.fits import fitted
from xlgmm.browser.messages import Json

Kind = Literal["workbook", "report", "calls", "model"]


def fit_figures(file: str, options: Json, kind: Literal["figure", "report"]) -> list[Spec]:
    """What the page must draw for a download, as it has no vl-convert."""
    result, specs = fitted(file, options, with_intervals=True), list[Spec]()
    if kind == "figure":
        return [plot_of(result.subjects())]

    def noted(spec: Spec) -> str:
        specs.append(spec)
        return ""

    result.report_drawn_by(noted)
    return specs


def fit_file(file: str, options: Json, kind: Kind, drawings: list[str] | None = None) -> Json:
    """`drawings` are the report's `fit_figures`, as SVG."""
    if kind == "workbook":
        return _workbook(file, options)
    result = fitted(file, options, with_intervals=kind == "report")
    if kind == "model":
        with scratch(file, "-model.json") as path:
            return download(result.save(path))
    if kind == "calls":
        with scratch(file, "-calls" + table_suffix(file)) as path:
            predicted(result, file, path, **reading_options(options))
            return download(path)
    drawn = iter(drawings or ())
    with scratch(file, "-report.html") as path:
        content = result.report_drawn_by(lambda _: next(drawn))
        return download(Target.of(path, REPORT_SUFFIXES, force=False).write(content))


def _workbook(file: str, options: Json) -> Json:
    rows = overview(file, options)["rows"]
    limits.check(rows, limits.MAX_WORKBOOK_ROWS, "rows", "This workbook")
    shown = fitted(file, options).to_dict()["warnings"]
    with scratch(file, "-gmm.xlsx") as path:
        warnings = xlgmm.build(file, path, **options).warnings
        return download(path, *(text for text in warnings if text not in shown))
