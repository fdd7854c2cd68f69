"""Random changes to a sheet that keep every value, so that a correct sheet stays correct."""

import re
from dataclasses import replace

from xlgmm.audit.formulas import Range, as_range, replaced, slots
from xlgmm.sheet.address import Area
from xlgmm.sheet.formula import Call, Operation, parse, walk
from xlgmm.sheet.references import relative_form, shift

_DEPENDS_ON_PLACE = re.compile(
    r"ROW|COLUMN|OFFSET|INDIRECT|INDEX|LOOKUP|MMULT|STACK|[{\[]|\w:\$?[A-Z]+\b"
)
ALGEBRA = [
    (r"NORM\.?DIST", 4, "(EXP(-0.5*((({0})-({1}))/({2}))^2)/(({2})*SQRT(2*PI())))"),
    ("SQRT", 1, "(({0})^0.5)"),
    ("EXP", 1, "(1/EXP(-({0})))"),
    ("LN", 1, "(LOG10({0})*LN(10))"),
    ("AVERAGE", 1, "(SUM({0})/COUNT({0}))"),
]


def _formulas(draft):
    return {key: text[1:] for key, text in draft.cells.items() if str(text).startswith("=")}


def is_plain(draft):
    """Whether its formulas mean the same wherever they stand."""
    texts = [*_formulas(draft).values(), *draft.names.values()]
    return not (
        draft.tables or draft.arrays or draft.iterates or any(map(_DEPENDS_ON_PLACE.search, texts))
    )


def _placed(draft, area_of, anchors_of):
    def text_of(text):
        ranges = ((token.span, as_range(token.text)) for token in slots(text))
        new = (
            (span, Range(r.sheet, area_of(r.area), anchors_of(r.anchors)))
            for span, r in ranges
            if r
        )
        return replaced(text, [(span, str(own)) for span, own in new])

    def key_of(key):
        return key[0], *area_of(Area.at(*key[1:]))[:2]

    formulas = {key: "=" + text_of(text) for key, text in _formulas(draft).items()}
    return replace(
        draft,
        cells={key_of(key): value for key, value in (draft.cells | formulas).items()},
        names={name: text_of(text) for name, text in draft.names.items()},
        results=list(map(key_of, draft.results)),
    )


def moved(draft, rng):
    down, across = rng.randint(1, 40), rng.randint(1, 20)
    return _placed(
        draft, lambda a: Area.at(a.top + down, a.left + across, *a.shape), lambda own: own
    )


def transposed(draft, rng):
    def turned(edges):
        return edges[1], edges[0], edges[3], edges[2]

    return _placed(draft, lambda area: Area(*turned(area)), turned)


def _in_every_copy(draft, key, new):
    """The new formulas for a cell and for each that was filled from it."""
    formulas = _formulas(draft)
    form = relative_form(formulas[key], *key[1:])
    copies = [
        k for k, text in formulas.items() if k[0] == key[0] and relative_form(text, *k[1:]) == form
    ]
    return {k: "=" + shift(new, k[1] - key[1], k[2] - key[2]) for k in copies}


def inlined(draft, rng):
    formulas = _formulas(draft)
    sites = [
        (key, token.span, source)
        for key, text in formulas.items()
        for token in slots(text)
        if (own := as_range(token.text)) and not own.sheet and own.area.size == 1
        if (source := (key[0], *own.area[:2])) in formulas and "SUM(" + token.text not in text
    ]
    if not sites:
        return draft
    key, span, source = rng.choice(sites)
    new = "=" + replaced(formulas[key], [(span, f"({formulas[source]})")])
    return replace(draft, cells=draft.cells | {key: new})


def split(draft, rng):
    """Part of a formula goes into a cell of its own, far to the right."""
    formulas = _formulas(draft)
    sites = [
        (key, node.span)
        for key, text in formulas.items()
        if ":" not in text and not draft.names and "_xlpm" not in text
        for node in list(walk(parse(text)))[1:]
        if isinstance(node, Call | Operation)
    ]
    if not sites:
        return draft
    key, span = rng.choice(sites)
    helper = key[0], key[1], 2 + max(column for *_, column in draft.cells)
    new = "=" + replaced(formulas[key], [(span, Area.at(*helper[1:]).a1())])
    return replace(draft, cells=draft.cells | {key: new, helper: "=" + formulas[key][slice(*span)]})


def reworked(draft, rng):
    """Other algebra, in every copy of one formula."""
    sites = [
        (key, text, node, form)
        for key, text in _formulas(draft).items()
        for node in walk(parse(text))
        for name, count, form in ALGEBRA
        if isinstance(node, Call) and re.fullmatch(name, node.name) and len(node.arguments) == count
        if count < 4 or text[slice(*node.arguments[3].span)].startswith(("FALSE", "0"))
    ]
    if not sites:
        return draft
    key, text, node, form = rng.choice(sites)
    new = form.format(*(text[slice(*one.span)] for one in node.arguments))
    return replace(
        draft, cells=draft.cells | _in_every_copy(draft, key, replaced(text, [(node.span, new)]))
    )


def rewritten(draft, rng, times=3):
    for rewrite in rng.choices([moved, transposed, inlined, split, reworked], k=times):
        draft = rewrite(draft, rng)
    return draft
