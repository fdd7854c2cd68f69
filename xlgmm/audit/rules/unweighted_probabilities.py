"""Final probabilities from the densities alone."""

from collections.abc import Iterator

from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.trace import Trace


class UnweightedProbabilities(Rule):
    kind = "unweighted-probabilities"
    message = (
        "These probabilities leave out the weights, "
        "so they hold only if the clusters are equally common."
    )

    def cautions(self, trace: Trace) -> Iterator[Claim]:
        graph, rest = (
            trace.graph,
            trace.graph.in_order(trace.run.fed - trace.proven - trace.unexplained),
        )
        weighted = {
            graph.pieces[n].area[::2] for n in rest if trace.has_quantity(n, Quantity.SHARE)
        }
        plain = [
            n
            for n in rest
            if trace.has_quantity(n, Quantity.PLAIN_SHARE)
            and not trace.has_quantity(n, Quantity.SHARE)
        ]
        # Beside Bayes' own, they are there on purpose.
        if places := [
            p for n in plain if graph.pieces[n].area[::2] not in weighted for p in graph.places(n)
        ]:
            yield Claim(self, places, Strength.CAUTION)
