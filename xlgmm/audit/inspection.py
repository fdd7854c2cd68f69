"""Check one run of EM from its start to its results."""

from dataclasses import dataclass, field

import numpy as np

from xlgmm.audit.causes import Causes
from xlgmm.audit.cells import Place, closure
from xlgmm.audit.cutoffs import Cutoffs
from xlgmm.audit.dead_ends import DeadEnds
from xlgmm.audit.faults import Fault
from xlgmm.audit.fits import Fit
from xlgmm.audit.odd_points import OddPoints
from xlgmm.audit.opening import (
    Opening,
    given_start,
    later_holders,
    open_with,
    read_start,
    start_by_position,
)
from xlgmm.audit.program import CELL, COLUMN, INPUT, Node, ancestors
from xlgmm.audit.quantities import LIKELIHOODS, Quantity
from xlgmm.audit.replay import Replay, distance
from xlgmm.audit.results import Results
from xlgmm.audit.start import Holders
from xlgmm.audit.steps import Run


@dataclass
class Inspection:
    """`nodes` are those that were checked, and `checked` says so in words."""

    run: Run
    replay: Replay
    faults: list[Fault]
    nodes: set[Node]
    checked: list[str] = field(default_factory=list)


def inspect(fit: Fit, hints: dict[Quantity, Place]) -> Inspection | None:
    opening = _best_opening(fit, hints) if fit.variables else None
    if opening is None:
        return None
    run = Run(fit, opening)
    run.follow()
    needed = run.checked()
    results = [Results(run, record, needed) for record in run.records if not record.missing]
    late = [fault for result in results for fault in result.faults()]
    judged = {lane: what for result in results for lane, what in result.checked.items()}
    causes = Causes(run, set(judged))
    faults = OddPoints(run, set(judged)).faults() + causes.faults()
    faults += DeadEnds(run, set(judged)).faults(faults)
    faults = _with_first_step(run, faults) + _start_faults(run)
    replay = Replay(run)
    if not faults:
        faults += replay.disagreements()
    is_sound = (
        not any(fault.severity == "error" for fault in faults)
        and replay.records
        and replay.readable
    )
    cutoffs = Cutoffs(replay, needed) if replay.records and replay.readable else None
    faults += late + list(cutoffs.faults() if cutoffs else ())
    if is_sound and not run.records[-1].missing:
        faults += replay.cautions()
    return Inspection(
        run,
        replay,
        faults,
        causes.checked,
        _summary(run, replay, judged, bool(cutoffs and cutoffs.checked)),
    )


def _best_opening(fit: Fit, hints: dict[Quantity, Place]) -> Opening | None:
    options: list[tuple[tuple[int, ...], bool, int, int | None, Opening]] = []
    for counts in fit.count_options:
        fit.counts = counts
        if len(fit.kept) > 1 and (opening := _opening(fit, hints)):
            options.append(
                (Run(fit, opening).first_view().rank, counts is None, len(options), counts, opening)
            )
            if options[-1][0][0]:
                break
    if not options:
        return None
    *_, fit.counts, opening = max(options, key=lambda option: option[:3])
    return opening


def _opening(fit: Fit, hints: dict[Quantity, Place]) -> Opening | None:
    start = given_start(fit, hints) if hints else read_start(fit)
    opening = open_with(fit, start) if start else None
    if hints:
        return opening
    if opening is None or Run(fit, opening).first_view().missing:
        start = read_start(fit, lenient=True)
        if start and len(start.theta.weights) > (len(opening.theta.weights) if opening else 0):
            opening = open_with(fit, start) or opening
    if opening is None:
        return None
    later = later_holders(fit, opening) or (
        _outputs(fit, opening) if len(fit.variables) == 1 else {}
    )
    placed = start_by_position(fit, opening.start, later)
    other = open_with(fit, placed) if placed else None
    return other if other and not _same(other, opening) else opening


def _same(placed: Opening, read: Opening) -> bool:
    """Whether the cells that the layout points to hold just what the formulas were read to use."""
    order = [_cluster_of(placed, j, read) for j in range(len(placed.theta.weights))]
    if sorted(order) != list(range(len(read.theta.weights))):
        return False
    has_weights = any(key.kind == "weight" for key in read.start.holders)
    return all(
        nodes[0] in read.start.holders.get(Quantity(key.kind, (order[key.at[0]], *key.at[1:])), ())
        or (
            key.kind == "weight"
            and has_weights
            and np.isclose(read.world.number(nodes[0]), read.theta.weights[order[key.at[0]]])
        )
        for key, nodes in placed.start.holders.items()
    )


def _cluster_of(placed: Opening, j: int, read: Opening) -> int:
    node = placed.start.holders.get(Quantity("mean", (j, 0)), [None])[0]
    return next(
        (
            key.at[0]
            for key, nodes in read.start.holders.items()
            if key.kind == "mean" and node in nodes
        ),
        -1,
    )


def _outputs(fit: Fit, opening: Opening) -> Holders:
    """The results of a lone step, which are there to be pasted over its start."""
    cells = Run(fit, opening).first_view().cells
    outputs = {
        Quantity(key.kind.removeprefix("new "), key.at): nodes
        for key, nodes in cells.items()
        if key.kind in ("new weight", "new mean", "new sd", "new variance", "new correlation")
        and len(nodes) == 1
    }
    kinds = {key.kind for key in outputs}
    k = len(opening.theta.weights)
    is_whole = all(Quantity("mean", (j, 0)) in outputs for j in range(k)) and kinds & {
        "sd",
        "variance",
    }
    starts = (node for nodes in opening.start.holders.values() for node in nodes)
    if any(node.is_copy for node in starts):
        return {}
    return outputs if is_whole and not {"sd", "variance"} <= kinds else {}


def _with_first_step(run: Run, faults: list[Fault]) -> list[Fault]:
    """Equal weights, say, can hide in the first step a mistake that the second one shows."""
    cells = run.fit.cells
    early = [
        node for level in (1, 2) for node in run.fit.at(level) if node.op == CELL and node.filled
    ]
    for fault in faults:
        if fault.level == 4 and fault.nodes and (filled := fault.nodes[0].filled):
            is_method = fault.kind in ("variance-as-sd", "no-weights-in-e-step") and any(
                other.kind == fault.kind and other.level == 6 for other in faults
            )
            twins = [
                node
                for node in early
                if node.level == fault.nodes[0].level - 2
                and node.filled
                and (
                    node.filled is filled
                    or (is_method and cells.shape(node.filled) == cells.shape(filled))
                )
            ]
            fault.places += [place for node in twins for place in node.places]
    return faults


def _start_faults(run: Run) -> list[Fault]:
    start, cells = run.opening.start, run.fit.cells
    empty = [n for held in start.holders.values() for n in held if cells.value(n.places[0]) is None]
    if empty:
        readers = closure(empty, lambda node: () if node.op == CELL else node.users)
        places = [place for node in sorted(readers) if node.op == CELL for place in node.places]
        return [Fault("empty-reference", places, detail=f"The empty cell is {empty[0].places[0]}.")]
    weights = [nodes[0] for key, nodes in start.holders.items() if key.kind == "weight"]
    total = float(start.theta.weights.sum())
    if abs(total - 1) <= 0.02 or not weights:
        return []
    has_likelihood = any(key.kind in LIKELIHOODS for key in run.records[0].cells)
    detail = f"The starting weights add up to {total:.4g}, not to 1."
    places = [node.places[0] for node in weights]
    return [
        Fault("mismatch", places, detail=detail, severity="error" if has_likelihood else "warning")
    ]


def _summary(run: Run, replay: Replay, judged: dict[Node, str], has_cutoff: bool) -> list[str]:
    fit, lifted = run.fit, run.fit.lifted
    lines = [lifted.table.columns[variable.column][0] for variable in fit.variables]
    where = ", ".join(f"{line.sheet}!{line.area(fit.cells).a1()}" for line in lines)
    steps, k = len(replay.records), len(replay.states[0].weights)
    checked = [
        f"{len(replay.points.x):,} points in {where}, and {k} cluster{'s' * (k > 1)}",
        f"{steps} EM step{'s' * (steps != 1)}, each from the sheet's own previous values",
        "the same formulas on other data and from a nudged start",
    ]
    if any(key.kind in LIKELIHOODS for record in run.records for key in record.cells):
        checked.append("the log-likelihood")
    checked += [
        f"each point's final {what}"
        for what in ("probabilities", "clusters")
        if what in judged.values()
    ]
    return checked + ["the cutoff"] * has_cutoff


def pasted_between(first: Inspection, second: Inspection) -> Fault | None:
    """A run that starts where another ends is the same run, with values pasted in between."""
    start, ends = second.replay.states[0], first.replay.states[1:]
    if not np.array_equal(first.replay.points.x, second.replay.points.x) or not ends:
        return None
    ends = [ends[-1], first.replay.engine_step(ends[-1])]
    if not any(
        end.means.shape == start.means.shape and distance(start, end) < 1e-3 for end in ends
    ):
        return None
    held = ancestors(node for nodes in second.run.opening.start.holders.values() for node in nodes)
    own = {variable.column for variable in second.run.fit.variables}
    typed = [n for n in sorted(held) if n.op == INPUT or (n.op == COLUMN and n.data not in own)]
    is_by_hand = len(first.replay.records) == len(second.replay.records) == 1
    places = [place for node in typed for place in node.places]
    return (
        Fault("pasted-value", places, severity="warning" if is_by_hand else "error")
        if places
        else None
    )
