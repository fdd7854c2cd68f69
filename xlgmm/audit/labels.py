"""What a cell's label says it is. Labels only settle what values cannot."""

import re

from xlgmm.audit.recognise.roles import Quantity

CUTOFF = re.compile(r"cut.?off|threshold|boundary|cross|intersect|seuil|grenz|umbral|corte", re.I)
NOT_A_CUTOFF = re.compile(
    r"mid|half|average|\bat\b|above|below|error|gap|diff|check|sensi|speci|\bz\b|ratio", re.I
)
POSTERIOR = re.compile(
    r"posterior|chance|respons[ia]b|member|γ|gamma|\bPr?\s?[([](?![xy]\b|data|obs)", re.I
)
PROBABILITY = re.compile(rf"{POSTERIOR.pattern}|prob(?!.*dens)", re.I)
CALL = re.compile(rf"{PROBABILITY.pattern}|\bclass|\bcall|verdict", re.I)
FINAL = re.compile(r"final|\blast\b|converged|\bfitted", re.I)
EARLIER = re.compile(
    r"start|init|guess|first|prev|before|\bold|\bprior|(step|iter\w*|pass|round|after)\W*\d", re.I
)
LIKELIHOOD = re.compile(r"log.?lik|\bLL\b|\b(log|ln) ?\(?L\b", re.I)
_SPREADS = {
    Quantity.VARIANCE: re.compile(r"var|²|\^2|sigma ?2|\bs2|方差|(?-i:Σ)", re.I),
    Quantity.SD: re.compile(r"\bsd|std|dev|sigma|σ|vol", re.I),
}


def spread_named(label: str) -> Quantity | None:
    return next((form for form, words in _SPREADS.items() if words.search(label)), None)
