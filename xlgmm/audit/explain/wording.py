"""Faults and claims as findings."""

import math
from collections.abc import Iterable

from xlgmm.audit.calculate.cells import Cells
from xlgmm.audit.claims import Claim, Rule, Strength
from xlgmm.audit.explain.mend import Mend
from xlgmm.audit.findings import Finding
from xlgmm.audit.formulas import as_typed, skeleton
from xlgmm.audit.places import Place, spelled
from xlgmm.sheet.model import CellError


def of_claim(cells: Cells, claim: Claim) -> Finding:
    is_error = claim.strength is Strength.WITNESS
    places, rule = list(dict.fromkeys(map(cells.real, claim.places))), claim.rule
    message = " ".join(filter(None, (rule.message, claim.detail)))
    kind = rule.kind
    if claim.strength is Strength.OPEN and kind != "not-checked":
        kind, message = "not-checked", f"This could not be followed. {message}"
    is_valued = bool(places) and (is_error or claim.expected is not None)
    found, expected = _values(cells, places[0], claim.expected) if is_valued else (None, None)
    formula = (
        _formula(cells, places[0]) if places and (is_valued or kind == "not-checked") else None
    )
    fix = next((as_typed(c.content) for c in claim.changes if isinstance(c.content, str)), None)
    return Finding(
        "error" if is_error else "warning",
        kind,
        spelled(places),
        message,
        found,
        expected,
        fix,
        formula,
    )


def causes(faults: list[tuple[Rule, Mend]]) -> list[tuple[Rule, list[Mend]]]:
    """One for a mistake of method, for the copies of a formula, for cells side by side, and for a
    correction that had to be corrected."""
    found: list[tuple[Rule, list[Mend]]] = []
    for rule, mend in faults:
        for other, own in found:
            is_again = any(set(mend.places) <= set(one.places) for one in own)
            if is_again or (other.kind == rule.kind and (rule.is_method or _is_alike(mend, own))):
                own.append(mend)
                break
        else:
            found.append((rule, [mend]))
    return found


def _is_alike(mend: Mend, others: Iterable[Mend]) -> bool:
    first = mend.places[0]
    for other in others:
        if (
            mend.old
            and mend.new
            and [skeleton(text or "") for text in (mend.old, mend.new)]
            == [skeleton(text or "") for text in (other.old, other.new)]
        ):
            return True
        if any(
            p.sheet == first.sheet and abs(p.row - first.row) + abs(p.column - first.column) <= 1
            for p in other.places
        ):
            return True
    return False


def of_cause(
    cells: Cells, mended: Cells, rule: Rule, mends: list[Mend], impact: str | None
) -> Finding:
    """`mended` has every correction made."""
    mend = min(mends, key=lambda one: cells.position(cells.real(one.places[0])))
    places = list(
        dict.fromkeys(cells.real(place) for one in (mend, *mends) for place in one.places)
    )
    if mend.new:
        places = [p for p in places if cells.formula(p) != mended.formula(p)] or places
    claim, role = mend.claim, mend.role
    if mend.after:
        right = mended.actual.value(places[0])
        expected = right if isinstance(right, float | str) else None
    elif mend.places[0] == claim.places[0]:
        role = claim.role
        expected = mend.before.today.figure(role) if role else claim.expected
    else:
        expected = None
    is_telling = role and role.is_telling
    parts = (
        rule.message,
        rule.detail(mend),
        claim.detail * (rule is claim.rule),
        f"It should hold {role}." * bool(is_telling),
    )
    found, expected = _values(cells, places[0], expected)
    trace = mend.after or mend.before
    moves_the_fit = claim.step is not None or not trace.proven.isdisjoint(
        trace.graph.downstream(trace.graph.owners(places[:1]) or trace.graph.readers_of(places[:1]))
        - trace.graph.owners(places[:1])
    )
    return Finding(
        "error",
        rule.kind,
        spelled(places),
        " ".join(filter(None, parts)),
        found,
        expected,
        _formula(mended, places[0]) if mend.new else None,
        _formula(cells, places[0]),
        impact if moves_the_fit else None,
    )


def _values(
    cells: Cells, place: Place, expected: float | str | None
) -> tuple[float | str | None, float | str | None]:
    found = cells.actual.value(place)
    if isinstance(found, float) and isinstance(expected, float) and math.isclose(found, expected):
        return None, None  # it is right today, by luck
    return (str(found) if isinstance(found, CellError | bool) else found), expected


def _formula(cells: Cells, place: Place) -> str | None:
    return as_typed(text) if (text := cells.formula(place)) else None
