"""The files that can be downloaded from a fit."""

from typing import Literal

import xlgmm
from xlgmm.api.model_file import model_bytes
from xlgmm.api.report.choice import plot_of
from xlgmm.api.report.vega import Spec
from xlgmm.browser import limits
from xlgmm.browser.columns import overview, reading_options
from xlgmm.browser.downloads import download, scratch, written
from xlgmm.browser.fits import fitted
from xlgmm.browser.messages import Json
from xlgmm.browser.scoring import score_file

Kind = Literal["workbook", "report", "calls", "model"]


def fit_figures(file: str, options: Json, kind: Literal["figure", "report"]) -> list[Spec]:
    """What the page must draw for a download, as it has no vl-convert."""
    if kind == "figure":  # only the figure of groups that share a fit shows intervals
        return [plot_of(fitted(file, options, bool(options.get("shared"))).subjects())]
    result, specs = fitted(file, options, with_intervals=True), list[Spec]()

    def noted(spec: Spec) -> str:
        specs.append(spec)
        return ""

    result.report_drawn_by(noted)
    return specs


def fit_file(file: str, options: Json, kind: Kind, drawings: list[str] | None = None) -> Json:
    """`drawings` are the report's `fit_figures`, as SVG."""
    if kind == "workbook":
        return _workbook(file, options)
    if kind == "calls":
        is_large = overview(file, options)["extent"].exceeds(limits.WORKBOOK)
        suffix = ".csv" if is_large or file.lower().endswith(".csv") else ".xlsx"
        return score_file(
            {"file": file, "options": options}, file, reading_options(options), suffix
        )
    if kind == "model":
        return written(file, "-model.json", model_bytes(fitted(file, options).stored()))
    drawn, result = iter(drawings or ()), fitted(file, options, with_intervals=True)
    return written(file, "-report.html", result.report_drawn_by(lambda _: next(drawn)))


def _workbook(file: str, options: Json) -> Json:
    limits.check_workbook(overview(file, options)["extent"])
    shown = fitted(file, options).to_dict()["warnings"]
    with scratch(file, "-gmm.xlsx") as path:
        warnings = xlgmm.build(file, path, **options).warnings
        return download(path, *(text for text in warnings if text not in shown))
