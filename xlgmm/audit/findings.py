"""What a check of a workbook reports."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Verdict = Literal["pass", "fail", "inconclusive"]


@dataclass(frozen=True)
class Finding:
    """One cause. `cells` are spelled "Sheet name!B7" or "Sheet name!C2:C9", without quotes.

    `formula`, `found`, `expected` and `fix` describe the first of the cells. `impact` says in
    words how far the cause moves the final answer.
    """

    severity: Literal["error", "warning"]
    kind: str
    cells: list[str]
    message: str
    found: float | str | None = None
    expected: float | str | None = None
    fix: str | None = None
    formula: str | None = None
    impact: str | None = None


@dataclass(frozen=True)
class Parameters:
    """A fit as the report shows it. With several columns, means and sds have a row a cluster."""

    weights: list[float]
    means: list[Any]
    sds: list[Any]
    log_likelihood: float | None = None


@dataclass(frozen=True)
class Repair:
    """A repaired copy: the `cells` that were changed, and the `verdict` and `findings` on it."""

    file: str
    cells: list[str]
    verdict: Verdict
    findings: list[Finding]
    notes: list[str]


@dataclass(frozen=True)
class Report:
    """`checked` says in words what was checked; `correct_fit` is plain EM from the same start.

    `fits` counts the separate runs of EM in the workbook; the other figures describe the first.
    """

    verdict: Verdict
    n: int | None = None
    k: int | None = None
    steps: int | None = None
    findings: list[Finding] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    sheet_fit: Parameters | None = None
    correct_fit: Parameters | None = None
    fits: int = 0
    data_match: bool | None = None
    repair: Repair | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
