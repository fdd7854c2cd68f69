"""A result that rests on an earlier step, or on the start, as if the fit had ended there."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from xlgmm.audit import labels
from xlgmm.audit.calculate.world import World
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.explain.references import References
from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import Token, skeleton, slots
from xlgmm.audit.places import Place
from xlgmm.audit.recognise.roles import Quantity, Role
from xlgmm.audit.trace import Trace

_MOST_FORMULAS = 200


class EarlierResult(Rule):
    kind, rank, is_additional = "wrong-iteration", 29, True
    message = "This result does not come from the last step."

    def claims(self, trace: Trace) -> Iterator[Claim]:
        if trace.last_step > 1 and not (trace.has_stopping_rule or trace.cells.values.passes):
            yield from self._repeats(trace)
            yield from self._readers(trace)
            yield from self._classes(trace)
            yield from self._likelihood(trace)

    def _repeats(self, trace: Trace) -> Iterator[Claim]:
        """A cell that gives one step's figure again, where no others give the other steps'."""
        graph, repeats, latest = (
            trace.graph,
            defaultdict[Role, list[tuple[Role, Place]]](list),
            dict[Role, Role](),
        )
        for role in sorted(trace.holders, key=lambda role: role.step):
            if role.parameter or role.quantity is Quantity.LIKELIHOOD:
                latest[key := role._replace(step=0)] = role
                repeats[key] += [(role, place) for place in trace.holders[role][1:]]
        for key, own in repeats.items():
            loose = [(r, p) for r, p in own if trace.cells.owner(p) not in trace.in_steps]
            for role, place in loose:
                lines = {p: r.step for r, p in loose if _are_in_line(p, place)}
                if len(set(lines.values())) > 1 or trace.holds(place, latest[key]):
                    continue
                number = graph.owners([place]).pop()
                if _is_meant_as_final(trace, number, place, role.step, latest[key].step):
                    progress = partial(trace.share_held, {place: latest[key]})
                    yield Claim(self, [place], Strength.HUNCH, progress)

    def _readers(self, trace: Trace) -> Iterator[Claim]:
        """A formula of an earlier step's parameters that has no like for the later steps."""
        graph, references, last = trace.graph, References(trace.cells.book), trace.last_step
        roles = {p: r for p, r in trace.parameter_cells.items() if trace.moves(r._replace(step=1))}
        means = [p for p, r in roles.items() if r.quantity is Quantity.MEAN and r.step < last - 1]
        readers = graph.readers_of(means) - trace.in_steps - trace.run.flow.pointwise
        later = {_shape(trace, n) for n in trace.run.fed if trace.levels[n] >= last - 1}
        for number in graph.in_order(n for n in readers if _shape(trace, n) not in later)[
            :_MOST_FORMULAS
        ]:
            cell = Suspect.of_piece(trace, references, number, last)
            step = trace.levels.get(number, 0)
            if graph.is_link(number) and step:
                continue
            if not _is_meant_as_final(trace, number, cell.corner, step, last):
                continue
            if new := _at_the_last_step(cell):
                change = cell.change(cell.with_tokens(new))
                yield Claim(self, change.places, Strength.HUNCH, changes=[change])

    def _from_the_last_step(self, trace: Trace, number: int) -> Claim | None:
        """With the correction to each formula on the way from the parameters to that piece."""
        graph, references = trace.graph, References(trace.cells.book)
        numbers = graph.in_order(graph.upstream([number]) - trace.in_steps)
        cells = (Suspect.of_piece(trace, references, n, trace.last_step) for n in numbers)
        edits = ((cell, _at_the_last_step(cell)) for cell in cells)
        changes = [cell.change(cell.with_tokens(new)) for cell, new in edits if new]
        places = [place for change in changes for place in change.places]
        return Claim(self, places, Strength.HUNCH, changes=changes) if changes else None

    def _likelihood(self, trace: Trace) -> Iterator[Claim]:
        """The only one that the sheet works out."""
        held = {r: own[0] for r, own in trace.holders.items() if r.quantity is Quantity.LIKELIHOOD}
        if len({role.step for role in held}) != 1:
            return
        (role, place), last = next(iter(held.items())), trace.last_step
        number, label = trace.graph.owners([place]).pop(), trace.cells.label(place)
        is_used = bool(trace.graph.users[number]) and not labels.EARLIER.search(label)
        if role.step < last - 1 and (
            is_used or _is_meant_as_final(trace, number, place, role.step, last)
        ):
            progress = partial(_is_late_enough, trace, place, role)
            yield self._from_the_last_step(trace, number) or Claim(
                self, [place], Strength.HUNCH, progress
            )

    def _classes(self, trace: Trace) -> Iterator[Claim]:
        """The only classes that the sheet gives its points."""
        graph, last, move = trace.graph, trace.last_step, trace.step_move
        lines = list(filter(trace.is_labelling, trace.run.fed - trace.in_steps))
        if not lines or max(trace.levels[n] for n in lines) >= last - 1:
            return
        for number in graph.in_order(lines)[:1]:
            cell = Suspect.of_piece(trace, References(trace.cells.book), number, last)
            if labels.EARLIER.search(trace.cells.label(cell.corner)):
                continue
            if claim := self._from_the_last_step(trace, number):
                yield claim
                continue
            for steps in (last - trace.levels[number] - behind for behind in (0, 1) if move):
                assert move
                new = {
                    token: cell.redirected(read, place)
                    for token, role in cell.roles
                    if (read := cell.read(token))
                    and (place := trace.cells.moved(read.corner, move.times(steps)))
                    and trace.role_at(place) == role._replace(step=role.step + steps)
                }
                if new and len(new) == len(cell.roles):
                    change = cell.change(cell.with_tokens(new))
                    yield Claim(self, change.places, Strength.HUNCH, changes=[change])
                    break


def _is_late_enough(trace: Trace, place: Place, role: Role, world: World) -> float:
    steps = (trace.last_step, trace.last_step - 1)
    return float(any(trace.holds(place, role._replace(step=step), world) for step in steps))


def _shape(trace: Trace, number: int) -> str:
    return skeleton(trace.graph.pieces[number].filled.block.text)


def _are_in_line(one: Place, other: Place) -> bool:
    return one.sheet == other.sheet and (one.row == other.row or one.column == other.column)


def _is_meant_as_final(trace: Trace, number: int, place: Place, step: int, last: int) -> bool:
    """The start and the first step are often shown for their own sake, and the last but one may
    be where the final table comes from. Otherwise only a comparison wants an earlier step."""
    graph, label = trace.graph, trace.cells.label(place)
    following = graph.downstream([number])
    if labels.EARLIER.search(label) or any(trace.levels.get(n, 0) > step for n in following):
        return False
    said = [label, *(trace.cells.label(trace.cells.corner(n)) for n in sorted(following)[:20])]
    if labels.FINAL.search(label) or 1 < step < last - 1:
        return True
    is_a_call = any(labels.CUTOFF.search(text) or labels.CALL.search(text) for text in said)
    return step < last - 1 and is_a_call and not any(map(labels.EARLIER.search, said))


def _at_the_last_step(cell: Suspect) -> dict[Token, str]:
    """Nothing, unless each parameter has a cell there."""
    new = {}
    for token in slots(cell.text):
        read = cell.read(token)
        role = cell.trace.parameter_cells.get(read.corner) if read else None
        if read and role and cell.trace.moves(role._replace(step=1)):
            if not (places := cell.trace.holders.get(role._replace(step=cell.step))):
                return {}
            new[token] = cell.redirected(read, places[0])
    return new
