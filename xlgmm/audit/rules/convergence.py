"""Whether the fit is at an optimum, and at the best one."""

from collections.abc import Iterator

import numpy as np

from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.optimum import Optimum, optimum_of
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.roles import Quantity
from xlgmm.audit.tolerances import CONVERGED
from xlgmm.audit.trace import Trace


class Collapsed(Rule):
    kind, message = (
        "collapsed",
        "A cluster has shrunk onto one value, so it is no finding about the data.",
    )

    def cautions(self, trace: Trace) -> Iterator[Claim]:
        if not trace.today.course.reaches(trace.last_step + 1):
            yield Claim(self, trace.final_means, Strength.CAUTION)


class SameStart(Rule):
    kind = "identical-clusters"
    message = "Two clusters start alike, so EM can never separate them. Give them other means."

    def cautions(self, trace: Trace) -> Iterator[Claim]:
        if theta := trace.today.course.thetas.get(1):
            rows = np.hstack([theta.means, theta.sds]) / np.tile(trace.today.points.spread, 2)
            if len(np.unique(rows.round(9), axis=0)) < trace.k:
                yield Claim(
                    self,
                    [own[0] for role, own in trace.start.items() if role.quantity is Quantity.MEAN],
                    Strength.CAUTION,
                )


class NotConverged(Rule):
    kind, message = "not-converged", "The fit stops short of its optimum."

    def cautions(self, trace: Trace) -> Iterator[Claim]:
        return self.about(
            optimum_of(trace),
            trace.final_means,
            "More steps" if trace.last_step else "Running Solver again",
        )

    def about(
        self, optimum: Optimum | None, places: list[Place], remedy: str = "More steps"
    ) -> Iterator[Claim]:
        if optimum and optimum.gap > CONVERGED:
            yield Claim(
                self,
                places,
                Strength.CAUTION,
                detail=f"{remedy} would move a parameter by {optimum.gap:.2g} deviations.",
            )


class LocalOptimum(Rule):
    kind, message = "local-optimum", "A better fit exists."

    def cautions(self, trace: Trace) -> Iterator[Claim]:
        return self.about(optimum_of(trace), trace.final_means)

    def about(self, optimum: Optimum | None, places: list[Place]) -> Iterator[Claim]:
        if optimum and optimum.better:
            theta, measure, best, reached = optimum.better
            means = ", ".join(f"{mean:.4g}" for mean in theta.sorted().means[:, 0])
            detail = f"Its means are {means}, and its {measure} is {best:.6g}; "
            detail += f"this start leads to {reached:.6g}."
            yield Claim(self, places, Strength.CAUTION, detail=detail)
