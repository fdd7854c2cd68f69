"""Responsibilities from the densities alone."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.recognise.roles import WEIGHTS, Quantity, Role


class NoWeights(Rule):
    kind, rank, is_method = "no-weights-in-e-step", 64, True
    message = "The E step leaves out the clusters' weights."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        return suspect.with_each_bell(Role(Quantity.WEIGHT, suspect.step - 1), "{1}*{0}")

    def names(self, mend: Mend) -> bool:
        if not mend.is_in_e_step or (mend.step > mend.before.last_step + 1):
            return False
        if mend.after and any(role.quantity in WEIGHTS for role in mend.added_roles):
            return True
        return not mend.swaps and mend.shows_in_e_step(
            lambda e: e.log_densities - np.log(e.theta.weights)[:, None]
        )
