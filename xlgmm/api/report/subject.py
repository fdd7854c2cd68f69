"""What figures and reports need to know of one fit."""

from dataclasses import dataclass
from typing import Any

from xlgmm.api.model import Model
from xlgmm.api.result_tables import TextTable
from xlgmm.mixture import Analysis


@dataclass(frozen=True)
class Subject:
    """`label` tells it from the others of a result. `fields` are those of its JSON, which for a
    shared fit include `by` and `groups`."""

    label: str
    model: Model
    analysis: Analysis
    fields: dict[str, Any]
    tables: list[TextTable]
