"""A spread from the distances themselves."""

import numpy as np

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.recognise.textbook import Expectation, Maximisation
from xlgmm.sheet.arrays import Array


class DeviationNotSquared(Rule):
    kind, rank, is_method = "deviation-not-squared", 67, True
    message = "The deviations are not squared."

    def names(self, mend: Mend) -> bool:
        def variances(_: Expectation | None, m: Maximisation) -> list[Array]:
            absolute = (m.masses[..., None] * np.abs(m.deviations)).sum(axis=1) / m.sizes[:, None]
            return [absolute, absolute**2]

        is_squared = (
            any(new.endswith("^2") for _, new in mend.differences) and not mend.is_in_e_step
        )
        was_nil = (
            abs(mend.before.world.number(mend.places[0])) < 1e-6
            or mend.role is None
            or mend.role.quantity is Quantity.TERM
        )
        return mend.shows_in_variance(variances) or (
            is_squared and was_nil and len(mend.differences) <= 2
        )
