"""Weights that an iteration works out and does not read. Outside its loop, they seem fixed."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.claims import Claim, Rule
from xlgmm.audit.explain.references import References
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import slots
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.trace import Trace


class UnusedWeights(Rule):
    kind, rank, is_method = "no-weights-in-e-step", 12, True
    message = "The E step does not use the weights that the M step works out."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        graph, cells, last = trace.graph, trace.cells, trace.last_step
        if not (cells.values.passes and trace.course.variant.fixed_weights and last):
            return
        real = [
            n
            for n in graph.in_order(trace.run.fed)
            if cells.corner(n).sheet not in cells.values.passes
        ]
        references = References(cells.book)
        free = trace.course.m_steps[last].free.weights
        weights = {
            j: place
            for number in real
            for place in graph.places(number)
            for j in range(trace.k)
            if np.isclose(trace.world.number(place), free[j], 1e-8)
        }
        suspects = (
            Suspect.of_piece(trace, references, n, last)
            for n in real
            if n in trace.proven or trace.has_quantity(n, Quantity.SHARE, last)
        )
        changes = [
            one.change(text)
            for one in suspects
            if len(weights) == trace.k
            for text in _with(one, weights)
        ]
        if changes:
            yield Claim(
                self, [place for one in changes for place in one.places], changes=changes, step=last
            )


def _with(suspect: Suspect, weights: dict[int, Place]) -> Iterator[str]:
    """In place of the starting weights, or else beside each density."""
    trace, new = suspect.trace, {}
    starts = {
        p: r.cluster for r, own in trace.start.items() for p in own if r.quantity is Quantity.WEIGHT
    }
    for token in slots(suspect.text):
        own = suspect.read(token)
        if own and (j := starts.get(own.corner)) is not None:
            new[token] = suspect.redirected(own, weights[j])
    if new:
        yield suspect.with_tokens(new)
    elif trace.has_quantity(suspect.pieces[0], Quantity.PLAIN_SHARE, suspect.step):
        texts = suspect.with_each_bell(lambda j: [weights[j]], "{1}*{0}")
        yield from sorted(texts, key=lambda text: text.count("$"))[-1:]
