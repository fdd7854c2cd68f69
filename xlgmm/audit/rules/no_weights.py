"""Responsibilities from the densities alone."""

import re
from collections.abc import Iterator

import numpy as np

from xlgmm.audit.calculate.graph import BELLS
from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.recognise.roles import WEIGHTS, Quantity, Role
from xlgmm.sheet.formula import Call

_SAYS_PLAIN = re.compile(r"dens|pdf|lik|^[fN] ?[(_\d]", re.IGNORECASE)
_SAYS_WEIGHTED = re.compile(r"weight|joint|numer|prior|[*×·π]|^(w|pi?)[ _\d]", re.IGNORECASE)


class NoWeights(Rule):
    kind, rank, is_method = "no-weights-in-e-step", 64, True
    message = "The E step leaves out the clusters' weights."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        label = suspect.trace.cells.label(suspect.corner)
        is_density = bool(suspect.pieces) and suspect.trace.has_quantity(
            suspect.pieces[0], Quantity.DENSITY
        )
        if is_density and _SAYS_PLAIN.search(label) and not _SAYS_WEIGHTED.search(label):
            return iter(())
        weights = sum(role.quantity in WEIGHTS for _, role in suspect.roles)
        bells = sum(isinstance(node, Call) and node.name in BELLS for node in suspect.nodes)
        if 0 < bells <= weights:  # each has a weight, if perhaps the wrong one
            return iter(())
        return suspect.with_each_bell(
            lambda j: suspect.cells_with(Role(Quantity.WEIGHT, suspect.step - 1, j)), "{1}*{0}"
        )

    def names(self, mend: Mend) -> bool:
        if not mend.is_in_e_step or (mend.step > mend.before.last_step + 1):
            return False
        if any(role.quantity in WEIGHTS for role in mend.added_roles):
            return True
        return not mend.swaps and mend.shows_in_e_step(
            lambda e: e.log_densities - np.log(e.theta.weights)[:, None]
        )
