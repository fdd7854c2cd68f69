"""The cells and ranges near a suspect that it may have been meant to read."""

from xlgmm.audit.explain import edits
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.places import Place, places_in
from xlgmm.sheet.address import Area

_MOST_IN_POOL = 14


def pool_of(suspect: Suspect, others: list[Suspect]) -> edits.Pool:
    trace, cells, graph = suspect.trace, suspect.trace.cells, suspect.trace.graph
    steps = (suspect.step - 1, suspect.step)
    held = [
        p
        for role, own in (*trace.holders.items(), *trace.start.items())
        if role.step in steps
        for p in sorted(own, key=suspect.distance_to)[:1]
    ]
    near = {n for one in others for n in one.pieces[:1]}
    near |= {other for n in near for other in graph.needs[n] | graph.users[n]}
    spans = {(graph.pieces[n].filled.sheet, graph.pieces[n].area) for n in near} | {
        r for n in near for r in graph.reads[n]
    }
    spans |= {
        span
        for column in (*trace.table.columns, trace.table.counts)
        if column
        for span in column.ranges
    }
    singles, lines, beside = [], set(), set()
    for sheet, area in spans:
        is_upright = area.shape[0] >= area.shape[1]
        if max(area.shape) < trace.run.flow.many:
            singles += places_in(sheet, area)[:12]
            continue
        for line in range(min(*area.shape, 8)):
            own = (
                Area.at(area.top, area.left + line, area.shape[0])
                if is_upright
                else Area.at(area.top + line, area.left, 1, area.shape[1])
            )
            lines.add((sheet, own))
            beside.add(Place(sheet, *own[:2]))
            aligned = (
                Place(sheet, suspect.corner.row, own.left)
                if is_upright
                else Place(sheet, own.top, suspect.corner.column)
            )
            if own.top <= aligned.row <= own.bottom and own.left <= aligned.column <= own.right:
                beside.add(aligned)
    is_line = (
        max(suspect.area.shape) >= trace.run.flow.many
        or suspect.pieces[0] not in trace.run.flow.sums
    )
    groups = (held, singles, beside if is_line else ())
    chosen = [
        sorted(
            (p for p in set(own) if cells.actual.value(p) is not None),
            key=lambda p: (suspect.distance_to(p), p),
        )[: _MOST_IN_POOL + 6 * (own is held)]
        for own in groups
    ]
    ranges = sorted(
        lines,
        key=lambda one: (
            Place(one[0], *one[1][:2]) not in trace.run.flow.data or one[0] != suspect.corner.sheet,
            suspect.distance_to(Place(one[0], *one[1][:2])),
            one,
        ),
    )
    data = [
        span
        for column in (*trace.table.columns, trace.table.counts)
        if column
        for span in column.ranges[:1]
    ]
    return list(
        dict.fromkeys(
            [
                *((p.sheet, p.area) for own in chosen for p in own),
                *data,
                *ranges[:_MOST_IN_POOL],
            ]
        )
    )
