"""Responsibilities from the densities alone."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.explain.references import References
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.recognise.roles import WEIGHTS, Quantity, Role
from xlgmm.audit.trace import Trace

_SAYS_PLAIN = re.compile(r"dens|pdf|lik|^[fN] ?[(_\d]", re.IGNORECASE)
_SAYS_WEIGHTED = re.compile(r"weight|joint|numer|prior|[*×·π]|^(w|pi?)[ _\d]", re.IGNORECASE)


class NoWeights(Rule):
    kind, rank, is_method = "no-weights-in-e-step", 64, True
    message = "The E step leaves out the clusters' weights."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        """Weights that an iteration does not read are outside its loop, and so seem to be fixed."""
        graph, last = trace.graph, trace.last_step
        if not (trace.cells.values.passes and trace.course.variant.fixed_weights and last):
            return
        real = [
            n
            for n in graph.in_order(trace.run.fed)
            if trace.cells.corner(n).sheet not in trace.cells.values.passes
        ]
        free, references = trace.course.m_steps[last].free.weights, References(trace.cells.book)
        cells = {
            j: p
            for n in real
            for p in graph.places(n)
            for j in range(trace.k)
            if np.isclose(trace.world.number(p), free[j], 1e-8)
        }
        changes = []
        for number in (
            (n for n in real if trace.has_quantity(n, Quantity.PLAIN_SHARE, last))
            if len(cells) == trace.k
            else ()
        ):
            suspect = Suspect(
                trace,
                references,
                trace.cells.corner(number),
                graph.pieces[number].area,
                (number,),
                last,
            )
            changes += map(
                suspect.change, islice(suspect.with_each_bell(lambda j: [cells[j]], "{1}*{0}"), 1)
            )
        if changes:
            yield Claim(
                self, [place for one in changes for place in one.places], changes=changes, step=last
            )

    def corrections(self, suspect: Suspect) -> Iterator[str]:
        label = suspect.trace.cells.label(suspect.corner)
        is_density = bool(suspect.pieces) and suspect.trace.has_quantity(
            suspect.pieces[0], Quantity.DENSITY
        )
        if is_density and _SAYS_PLAIN.search(label) and not _SAYS_WEIGHTED.search(label):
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
