"""Change one reference, operator, function or constant of a sheet, and see what verify says."""

import random
import re
from dataclasses import dataclass, replace

import numpy as np

from xlgmm.audit.audit import audit
from xlgmm.sheet.address import Area
from xlgmm.sheet.calculator import calculate
from xlgmm.sheet.formula import Call, Literal, Operation, Reference, parse, walk
from xlgmm.sheet.references import relative_form, shift

SWAPS = {
    "SUM": ["AVERAGE", "COUNT", "MAX"],
    "AVERAGE": ["SUM", "MAX"],
    "COUNT": ["SUM"],
    "SQRT": ["ABS", "LN"],
    "EXP": ["ABS", "SQRT"],
    "LN": ["LOG10", "SQRT"],
    "SUMPRODUCT": ["SUM"],
    "FALSE": ["TRUE"],
}


def changes(text, rng):
    """Every place in a formula that can be mutated, each with one random replacement."""
    for node in walk(parse(text)):
        start, end = node.span
        if isinstance(node, Reference):
            sheet, _, cells = text[start:end].rpartition("!")
            move = rng.choice([(0, 1), (0, -1), (1, 0), (-1, 0), (0, 2), (-2, 0)])
            corners = cells.split(":")
            for corner in rng.choice([[0], [-1], range(len(corners))]):
                dollars = re.match(r"(\$?)[A-Z]+(\$?)", corners[corner]).groups()
                row, column = np.add(Area.parse(corners[corner])[:2], move).clip(0)
                corners[corner] = Area.at(row, column).a1(bool(dollars[1]), bool(dollars[0]))
            yield start, end, (sheet and sheet + "!") + ":".join(corners)
        elif isinstance(node, Literal) and isinstance(node.value, bool):
            yield start, end, str(not node.value).upper()
        elif isinstance(node, Literal) and isinstance(node.value, float):
            yield start, end, f"{rng.choice([node.value + 1, node.value * 2, node.value / 2]):g}"
        elif isinstance(node, Call) and node.name in SWAPS:
            yield start, start + len(node.name), rng.choice(SWAPS[node.name])
        elif isinstance(node, Operation):
            for sign, left in zip(node.operators, node.arguments, strict=False):
                if sign in "+-*/^":
                    at = text.index(sign, left.span[1])
                    yield at, at + 1, rng.choice([other for other in "+-*/" if other != sign])


def outcome(draft):
    values = calculate(draft.book(), strict=False)
    return np.array([values.numbers(key[0], Area.at(*key[1:])).item() for key in draft.results])


@dataclass
class Trial:
    cell: str
    before: str
    after: str
    verdict: str
    located: bool
    innocent: int
    findings: list


def cells_of(names):
    spots = [name.rpartition("!") for name in names]
    return {(sheet, *cell) for sheet, _, area in spots for cell in Area.parse(area).cells()}


def blame(report, guilty):
    """Whether an error's leading cells name a guilty one, and how many others the errors name."""
    errors = [finding for finding in report.findings if finding.severity == "error"]
    named = cells_of(cell for finding in errors for cell in finding.cells)
    return any(cells_of(one.cells[:1]) & guilty for one in errors), len(named - guilty)


def trials(draft, seed, count, filled=False):
    """Mutations that change the final parameters. With `filled`, in every copy of the formula."""
    rng, clean = random.Random(seed), outcome(draft)
    families = {}
    for key, value in draft.cells.items():
        if str(value).startswith("=") and key not in draft.starts:
            families.setdefault((key[0], relative_form(value[1:], *key[1:])), []).append(key)
    while count:
        family = rng.choice(list(families.values()))
        key = family[0] if filled else rng.choice(family)
        text = draft.cells[key][1:]
        start, end, new = rng.choice(list(changes(text, rng)) or [(0, 0, "")])
        mutated, keys = text[:start] + new + text[end:], family if filled else [key]
        cells = {at: "=" + shift(mutated, at[1] - key[1], at[2] - key[2]) for at in keys}
        broken = replace(draft, cells=draft.cells | cells)
        if np.allclose(outcome(broken), clean, 1e-9, 0, equal_nan=True):
            continue
        count -= 1
        report = audit(broken.book())
        reasons = [f for f in report.findings if f.severity == "error" or f.kind == "not-checked"]
        marked = {
            (at[0], *cell) for at in keys for cell in draft.arrays.get(at, Area.at(*at[1:])).cells()
        }
        cell = f"{key[0]}!{Area.at(*key[1:]).a1()}"
        yield Trial(cell, text, mutated, report.verdict, *blame(report, marked), reasons)


def wrecked(draft, rng):
    """The draft with several cells mutated, cleared or typed over."""
    cells = dict(draft.cells)
    for key in rng.sample(sorted(cells.keys() - draft.arrays.keys()), rng.randint(1, 12)):
        text = str(cells.pop(key))
        if (
            text.startswith("=")
            and (options := list(changes(text[1:], rng)))
            and rng.random() < 0.6
        ):
            start, end, new = rng.choice(options)
            cells[key] = text[: start + 1] + new + text[end + 1 :]
        elif rng.random() < 0.7:
            cells[key] = rng.choice([0.0, -1.0, 1e99, 1e-200, "text", "3", True, "=1/0", "=A1:B9"])
    return replace(draft, cells=cells)
