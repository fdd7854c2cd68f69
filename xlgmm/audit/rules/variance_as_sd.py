"""A variance and a standard deviation, taken for each other."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from xlgmm.audit.claims import Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.labels import spread_named
from xlgmm.audit.recognise.roles import SPREADS, Quantity, Role
from xlgmm.audit.recognise.textbook import Expectation
from xlgmm.sheet.arrays import Array
from xlgmm.sheet.formula import Call


class VarianceAsSd(Rule):
    kind, rank, is_method = "variance-as-sd", 60, True
    message = "A variance is used where a standard deviation belongs, or the reverse."

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        """The cell that makes it or the formula that uses it can be mended. Labels decide."""
        role, tree = suspect.trace.role_at(suspect.corner), suspect.tree
        if role and tree and role.quantity in (Quantity.VARIANCE, Quantity.SD):
            if _is_meant(suspect, role):
                return
            if role.quantity is Quantity.VARIANCE:
                yield f"SQRT({suspect.text})"
            elif isinstance(tree, Call) and tree.name == "SQRT":
                yield suspect.text[slice(*tree.arguments[0].span)]
            else:
                yield f"({suspect.text})^2"
            return
        for quantity, form in ((Quantity.VARIANCE, "SQRT({})"), (Quantity.SD, "{}^2")):
            own = [token for token, role in suspect.roles if role.quantity is quantity]
            new = suspect.with_tokens({token: form.format(token.text) for token in own})
            yield re.sub(
                r"SQRT\(SQRT\(([^()]*)\)\)\^2|SQRT\(([^()^*]*)\^2\)|SQRT\(([^()]*)\)\^2",
                lambda m: m[1] or m[2] or m[3],
                new,
            )

    def names(self, mend: Mend) -> bool:
        forms = {Quantity.VARIANCE, Quantity.SD}
        if (
            (was := mend.before.role_at(mend.places[0]))
            and mend.role
            and {was.quantity, mend.role.quantity} == forms
        ):
            return True
        return any(mend.shows_in_e_step(partial(_with_power, power)) for power in (2, 0.5))


def _is_meant(suspect: Suspect, role: Role) -> bool:
    trace = suspect.trace
    forms = (role._replace(quantity=form) for form in (Quantity.VARIANCE, Quantity.SD))
    if all(form in trace.holders for form in forms):  # each has a cell, so the wrong one is read
        return True
    starts = [
        p for own, places in trace.start.items() if own.quantity in SPREADS for p in places[:1]
    ]
    labels = map(trace.cells.label, [suspect.corner, *starts])
    said = " ".join([*labels, *(trace.cells.formula(place) or "" for place in starts)])
    return spread_named(said) is role.quantity


def _with_power(power: float, e: Expectation) -> Array:
    return Expectation(
        e.points, e.theta._replace(covariances=np.abs(e.theta.covariances) ** power)
    ).log_densities
