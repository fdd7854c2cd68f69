"""The sheet's own numbers, step by step, beside the engine's."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial

import numpy as np

from xlgmm.audit.cells import Cells, Place, closure
from xlgmm.audit.faults import Fault, number_at
from xlgmm.audit.findings import Parameters
from xlgmm.audit.program import SUM, Node, ancestors
from xlgmm.audit.quantities import Quantity, Step, Theta, parameter_kinds
from xlgmm.audit.start import assemble
from xlgmm.audit.steps import Record, Run
from xlgmm.errors import XlgmmError
from xlgmm.mixture import COVARIANCES, Mixture, Sample, em_step, fit_mixture
from xlgmm.sheet.model import CellError

_FORMS = ("weight", "mean", "variance", "sd", "correlation")
_SELECTIONS = ("IF", "CHOOSE", "INDEX", "SMALL", "LARGE", "MIN", "MAX", "VLOOKUP", "HLOOKUP")
_COLLAPSED = 1e-3  # of the data's own spread


def shown(theta: Theta, likelihood: float | None) -> Parameters:
    order = np.argsort(theta.means[:, 0], kind="stable")
    means, sds = (
        part[order] if part.shape[1] > 1 else part[order, 0] for part in (theta.means, theta.sds)
    )
    return Parameters(theta.weights[order].tolist(), means.tolist(), sds.tolist(), likelihood)


class Replay:
    """`states[t]` are the parameters that the sheet has after t steps, and `proper[t]` those
    that the engine gives from `states[t - 1]`."""

    def __init__(self, run: Run) -> None:
        self.run, self.fit, self.points = run, run.fit, run.fit.points
        self.sample = Sample(self.points.x, None if self.fit.counts is None else self.points.counts)
        self.records = [record for record in run.records if record.updates and not record.missing]
        self.states = [run.opening.start.theta]
        self.proper = list(self.states)
        self.readable = True
        self.length = run.length
        for number, record in enumerate(self.records):
            if number > 1 and self._has_stopped(record):
                self.records, self.length = self.records[:number], number
                break
            self.proper.append(self.engine_step(self.states[-1]))
            values = {
                key: self.fit.actual.number(nodes[-1]) for key, nodes in _parameters(record).items()
            }
            self.readable = all(np.isfinite(list(values.values())))
            self.states.append(assemble(values, self.proper[-1]))

    def _has_stopped(self, record: Record) -> bool:
        """Some sheets leave their rows blank once the steps have converged."""
        shown = [self.fit.cells.value(nodes[0].places[0]) for nodes in _parameters(record).values()]
        return all(isinstance(value, str) for value in shown) and distance(*self.states[-2:]) < 0.05

    def final_in(self, cells: Cells) -> Theta | None:
        """The last parameters as a workbook has them, if they are all numbers."""
        held = _parameters(self.records[-1]) if self.records else {}
        values = {key: cells.number(nodes[-1].places[0]) for key, nodes in held.items()}
        final = assemble(values, self.proper[-1])
        return final if np.isfinite([*values.values(), *final.sds.flat]).all() else None

    def _mixture(self, theta: Theta) -> Mixture:
        spreads = self.run.variant.spreads
        scales = theta.sds[0] / theta.sds[0, 0] if spreads == "spherical" else None
        return Mixture(*theta, spreads if spreads in COVARIANCES else "full", scales)

    def engine_step(self, theta: Theta) -> Theta:
        if not theta.usable:
            return theta
        model, _ = em_step(self.sample, self._mixture(theta))
        weights, spreads = self.run.variant
        return Theta(
            model.weights if weights == "updated" else theta.weights,
            model.means,
            model.covariances if spreads in COVARIANCES else theta.covariances,
        )

    def likelihood(self, theta: Theta) -> float | None:
        value = em_step(self.sample, self._mixture(theta))[1] if theta.usable else np.nan
        return value if np.isfinite(value) else None

    @cached_property
    def correct(self) -> Theta:
        """Plain EM from the sheet's start, for as many steps as the sheet takes."""
        theta = self.states[0]
        for _ in range(self.length):
            following = self.engine_step(theta)
            theta = following if following.usable else theta
        return theta

    def step(self, level: int) -> Step:
        theta = self.states[min(max(level // 2 - 1, 0), len(self.states) - 1)]
        return Step(self.points, theta, self.run.variant, self.states[0])

    def expected(self, fault: Fault) -> float | None:
        if fault.quantity is None:
            return fault.expected
        row = min(int(np.searchsorted(self.fit.kept, fault.point)), len(self.points.x) - 1)
        return number_at(self.step(fault.level).value(fault.quantity), row)

    def disagreements(self) -> Iterator[Fault]:
        """The first place where right formulas give other numbers on the sheet's own data."""
        for number, record in enumerate(self.records, 1):
            proper = self.proper[number]
            if self._collapsed(proper).any() or not self.states[number - 1].usable:
                return
            right = parameter_kinds(proper)
            for key, nodes in _parameters(record).items():
                j = key.at[0]
                expected = float(right[key.kind][key.at])
                unit = {
                    "mean": proper.sds[j].max(),
                    "sd": expected,
                    "variance": proper.sds[j].max() ** 2,
                }
                gap = abs(self.fit.actual.number(nodes[-1]) - expected) / unit.get(key.kind, 1)
                if isinstance(self.fit.cells.value(nodes[-1].places[0]), CellError):
                    return  # the cell where the error arises is reported instead
                if not gap <= 1e-6 + 1e-13 * (np.abs(proper.means).max() / proper.sds.min()) ** 2:
                    guards = self.run.world.guards & ancestors(nodes[-1:])
                    is_mild = gap < 1e-3 or (gap > 0 and bool(guards) and self._is_modest(guards))
                    kind, severity = ("safeguard", "warning") if is_mild else ("mismatch", "error")
                    detail = (
                        ""
                        if is_mild
                        else "Its formula has the right form, but goes astray on these data."
                    )
                    yield Fault(
                        kind,
                        nodes[-1].places,
                        record.level,
                        expected=expected,
                        detail=detail,
                        severity=severity,
                    )
                    return

    def _is_modest(self, guards: set[Node]) -> bool:
        floors = [
            self.fit.actual.number(a)
            for g in guards
            if g.op == "MAX"
            for a in g.args
            if not a.level
        ]
        spread = self.points.x.std(axis=0).max()
        return max(floors, default=0) < 0.5 * max(spread, spread**2)

    def _collapsed(self, theta: Theta) -> np.ndarray:
        scaled = theta.covariances / np.outer(*[self.points.x.std(axis=0)] * 2)
        return np.linalg.eigvalsh(np.nan_to_num(scaled))[:, 0] < _COLLAPSED**2

    def cautions(self) -> Iterator[Fault]:
        """What a reader should know about a fit whose arithmetic is right."""
        final, cells = self.states[-1], _parameters(self.records[-1])
        places = [
            node.places[0]
            for key, nodes in cells.items()
            if key.kind == "mean"
            for node in nodes[:1]
        ]

        def caution(kind: str, detail: str = "") -> Fault:
            return Fault(kind, places, detail=detail, severity="warning")

        weights, spreads = self.run.variant
        has_weights = any(key.kind in ("new weight", "size") for key in self.records[-1].cells)
        is_idle = not has_weights or (
            len(self.records) == 1 and not any(key.kind == "weight" for key in cells)
        )
        if (weights != "updated" or is_idle) and len(final.weights) > 1:
            yield caution("fixed-weights")
        if spreads not in COVARIANCES:
            yield caution("fixed-spreads")
        if self._collapsed(self.proper[-1]).any():
            yield caution("collapsed")
            return
        if weights == "updated" and spreads in COVARIANCES:
            yield from optimum_cautions(self.sample, self._mixture(final), places)
        else:
            yield from _unless_converged(final, self.engine_step(final), places)


def optimum_cautions(sample: Sample, final: Mixture, places: list[Place]) -> Iterator[Fault]:
    """Whether more steps would move the fit, and whether another start leads to a better one."""
    is_scaled = final.covariance == "spherical" and np.ptp(final.sds[0]) > 1e-9 * final.sds.max()
    refit = partial(fit_mixture, sample, final.k, final.covariance, standardize=bool(is_scaled))
    limit, gain = em_step(sample, final)[0], None
    with suppress(XlgmmError):
        reached = refit(init=final)
        limit, best = reached.model, refit(avoid_ties=True)
        if not best.collapsed and best.log_likelihood > reached.log_likelihood + 0.01:
            found, better = reached.log_likelihood, best.log_likelihood
            gain = f"Its log-likelihood is {better:.6g}; this start leads to {found:.6g}."
    yield from _unless_converged(as_theta(final), as_theta(limit), places)
    if gain:
        yield Fault("local-optimum", places, detail=gain, severity="warning")


def _unless_converged(final: Theta, limit: Theta, places: list[Place]) -> Iterator[Fault]:
    if (gap := distance(final, limit)) > 0.01:
        detail = f"More steps would move a parameter by {gap:.2g} deviations."
        yield Fault("not-converged", places, detail=detail, severity="warning")


def as_theta(model: Mixture | Theta) -> Theta:
    return Theta(model.weights, model.means, model.covariances)


def distance(first: Theta, second: Theta) -> float:
    """The largest change of a weight, or of a mean or a deviation in units of the deviation."""
    one, other = (
        Theta(*(part[np.argsort(theta.means[:, 0])] for part in theta)) for theta in (first, second)
    )
    gaps = (
        one.weights - other.weights,
        (one.means - other.means) / other.sds,
        one.sds / other.sds - 1,
    )
    return float(max(np.abs(gap).max() for gap in gaps))


def _parameters(record: Record) -> dict[Quantity, list[Node]]:
    """Cells that sort or choose among the clusters may hold another cluster on the sheet's data."""
    parameters = {}
    for key, nodes in record.cells.items():
        if key.kind.startswith("new ") and key.kind.removeprefix("new ") in _FORMS:
            own = [node for node in nodes[1:] if not node.is_copy and not _chooses(node)]
            parameters[Quantity(key.kind.removeprefix("new "), key.at)] = nodes[:1] + own
    return parameters


def _chooses(cell: Node) -> bool:
    terms = closure([cell], lambda n: n.args if n.level == cell.level and n.op != SUM else ())
    return any(
        term.op in _SELECTIONS and sum(part.level > 0 for part in term.args) > 1 for term in terms
    )
