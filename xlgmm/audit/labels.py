"""What a cell's label says it is. Labels only settle what values cannot."""

import re

from xlgmm.audit.recognise.roles import Quantity

CUTOFF = re.compile(r"cut.?off|threshold|boundary|cross|intersect|seuil|grenz|umbral|corte", re.I)
LIKELIHOOD = re.compile(r"log.?lik|\bLL\b|\b(log|ln) ?\(?L\b", re.I)
_SPREADS = {
    Quantity.VARIANCE: re.compile(r"var|²|\^2|sigma ?2|\bs2|方差", re.I),
    Quantity.SD: re.compile(r"\bsd|std|dev|sigma|σ|vol", re.I),
}


def spread_named(label: str) -> Quantity | None:
    return next((form for form, words in _SPREADS.items() if words.search(label)), None)
