"""Formulas that differ from a suspect's by one slip, the likeliest first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, product

from xlgmm.audit.explain.suspect import Suspect
from xlgmm.audit.formulas import Range, is_recognisable, replaced, skeleton, slots, tokens
from xlgmm.audit.places import Move
from xlgmm.sheet.address import Area
from xlgmm.sheet.formula import Call, Literal, Name, Node, Operation, Reference, Span, parse, walk

Pool = list[tuple[str, Area]]
"""Cells and ranges nearby that a formula might have been meant to read."""
_Edit = tuple[object, Span, str]
"""Edits with the same first part are also tried together."""

_FUNCTIONS = (
    ("SUM", "AVERAGE", "COUNT", "MAX", "SUMPRODUCT", "SUMSQ"),
    ("COUNT", "COUNTA", "ROWS"),
    ("MAX", "MIN"),
    ("SQRT", "EXP", "LN", "ABS", "LOG10", "LOG"),
    ("BYROW", "BYCOL"),
)
_SIGNS = ("+-*/^", ("<", ">", "<=", ">="))
_WRAPS = ("SQRT({0})", "{1}^2", "{1}/2", "2*{1}", "-{1}", "1/{1}", "1-{1}", "LN({0})", "EXP({0})")
_MOST_NODES, _MOST_EXCHANGED = 400, 12
_NEAR = (1, -1, 2, -2)


def _results(text: str, edits: Iterable[_Edit]) -> Iterator[str]:
    groups: dict[object, list[tuple[Span, str]]] = defaultdict(list)
    for key, span, new in edits:
        groups[key].append((span, new))
    yield from (replaced(text, group) for group in groups.values())
    yield from (
        replaced(text, [one]) for group in groups.values() if len(group) > 1 for one in group[:40]
    )


def _nodes(suspect: Suspect) -> list[tuple[Node, Node | None]]:
    """Each with its parent."""
    if not suspect.tree:
        return []
    inner = [node for node in walk(suspect.tree) if isinstance(node, Call | Operation)]
    pairs = [(part, node) for node in inner for part in node.arguments]
    return [(suspect.tree, None), *pairs[:_MOST_NODES]]


def enclosed(text: str, node: Node) -> str:
    source = text[slice(*node.span)]
    is_loose = isinstance(node, Operation) or (isinstance(node, Call) and node.name == "NEG")
    return f"({source})" if is_loose else source


def fitted(new: str, text: str, node: Node, parent: Node | None) -> str:
    """In brackets, unless it stands alone where the node stood, or is a call."""
    first, last = node.span
    is_alone = text[first - 1 : first] in "(," and text[last : last + 1] in "),"
    is_term = (
        isinstance(parent, Operation)
        and parent.operators[0] in "+-"
        and not new.startswith(("-", "1-"))
    )
    is_call = (
        new.startswith(("SQRT(", "LN(", "EXP("))
        and new.endswith(")")
        and new.count(")") == text[first:last].count(")") + 1
    )
    return (
        new
        if is_alone or is_call or (is_term and "+" not in new[len(text[first:last]) :])
        else f"({new})"
    )


def swaps(suspect: Suspect) -> Iterator[str]:
    """Another operator, function or constant, or one less."""
    text, trace = suspect.text, suspect.trace
    sizes = trace.course.points.total, float(trace.k)

    def edits(node: Node, parent: Node | None) -> Iterator[_Edit]:
        source = text[slice(*node.span)]
        if isinstance(node, Literal) and isinstance(node.value, bool):
            yield "flip", node.span, str(not node.value).upper()
        elif isinstance(node, Literal) and isinstance(value := node.value, float):
            for number in dict.fromkeys(
                [value - 1, value + 1, value / 2, value * 2, 0.5, 1, 2, *sizes]
            ):
                yield (value, number), node.span, f"{number:.15g}"
        elif isinstance(node, Call) and node.name in ("TRUE", "FALSE"):
            yield "flip", node.span, "FALSE" if node.name == "TRUE" else "TRUE"
        elif isinstance(node, Call) and node.arguments:
            span = node.span[0], node.span[0] + source.find("(")
            for other in (
                o for own in _FUNCTIONS if node.name in own for o in own if o != node.name
            ):
                yield (node.name, other), span, node.prefix + other
            if len(node.arguments) == 1:
                inner = enclosed(text, node.arguments[0])
                yield (node.name, "bare"), node.span, inner
                yield (node.name, "squared"), node.span, fitted(f"{inner}^2", text, node, parent)
            for at in range(1, len(node.arguments)) if node.name.startswith("SUM") else ():
                kept = [
                    text[slice(*one.span)] for one in node.arguments[:at] + node.arguments[at + 1 :]
                ]
                yield (node.name, at), node.span, f"{node.name}({','.join(kept)})"
        elif isinstance(node, Operation):
            parts, shape = [enclosed(text, one) for one in node.arguments], skeleton(source)
            for at, (sign, left) in enumerate(zip(node.operators, node.arguments, strict=False)):
                spot = text.index(sign, left.span[1])
                end = (
                    node.span[1]
                    if at + 1 == len(node.operators)
                    else text.index(node.operators[at + 1], node.arguments[at + 1].span[1])
                )
                yield (shape, at, "dropped"), (spot, end), ""
                for other in (o for own in _SIGNS if sign in own for o in own if o != sign):
                    yield (shape, at, other), (spot, spot + len(sign)), other
                if not at:
                    yield (shape, "first dropped"), (node.span[0], spot + len(sign)), ""
                if sign in "/-":
                    turned = [*parts[:at], parts[at + 1], parts[at], *parts[at + 2 :]]
                    joined = "".join(
                        a + b for a, b in zip(turned, [*node.operators, ""], strict=True)
                    )
                    yield (shape, at, "turned"), node.span, joined

    texts = _results(text, (edit for pair in _nodes(suspect) for edit in edits(*pair)))
    return (new for new in texts if is_recognisable(text, new))


def wraps(suspect: Suspect) -> Iterator[str]:
    """A root, a square, a half or a sign that was left out."""
    text = suspect.text
    edits = (
        (
            (form, source if isinstance(node, Reference | Name) and by_name else skeleton(source)),
            node.span,
            fitted(form.format(source, enclosed(text, node)), text, node, parent),
        )
        for by_name in (False, True)
        for node, parent in _nodes(suspect)
        if not isinstance(node, Literal) and (source := text[slice(*node.span)])
        if not by_name or isinstance(node, Reference | Name)
        for form in _WRAPS
        if not (source.startswith("EXP(") and form in _WRAPS[:2])  # mend the exponent instead
    )
    return _results(text, edits)


def moves(suspect: Suspect) -> Iterator[str]:
    """A reference to the next cell or step, or a range that ends elsewhere."""
    step = suspect.trace.step_move
    ways = [way for n in _NEAR for way in ((n, 0), (0, n))]
    ways += [(n * step.rows, n * step.columns) for n in _NEAR] if step and not step.sheets else []
    n, edits = suspect.trace.table.n, list[_Edit]()
    for token in slots(suspect.text):
        if not (own := suspect.read(token)):
            continue

        def add(key: object, other: Range, span: Span = token.span) -> None:
            edits.append((key, span, suspect.references.spell(other, suspect.home)))

        for way in ways:
            add((token.text, way), own.moved(*way))
            add(("row", own.area.top, way), own.moved(*way))
            add(("column", own.area.left, way), own.moved(*way))
        lengths = {n - length for length in own.area.shape if n / 2 < length < 2 * n}
        for edge, by in product(range(4), {*_NEAR, *lengths, *(-gap for gap in lengths)} - {0}):
            if own.area.size > 1 or suspect.text[token.span[0] - 4 : token.span[0]] == "SUM(":
                other = own._replace(
                    area=Area(*(e + by * (at == edge) for at, e in enumerate(own.area)))
                )
                add((token.text, edge, by), other)
                add((own.area.shape, edge, by), other)
    return _results(suspect.text, edits)


def exchanges(suspect: Suspect) -> Iterator[str]:
    """Two cells that have each other's places: everywhere in the formula, or once."""
    own = [t for t in slots(suspect.text) if (read := suspect.read(t)) and read.area.size == 1]
    texts = list(dict.fromkeys(token.text for token in own))[:_MOST_EXCHANGED]
    for a, b in combinations(texts, 2):
        yield suspect.with_tokens({t: a if t.text == b else b for t in own if t.text in (a, b)})
    for one, other in combinations(own[-_MOST_EXCHANGED:], 2):
        yield suspect.with_tokens({one: other.text, other: one.text})


def variables(suspect: Suspect) -> Iterator[str]:
    """Another of LET's names, in place of a name or of a lookup."""
    text = suspect.text
    names = dict.fromkeys(token.text for token in tokens(text) if token.text.startswith("_xlpm."))
    sites = [
        n
        for n, _ in _nodes(suspect)
        if isinstance(n, Name) or (isinstance(n, Call) and n.name == "INDEX")
    ]
    for node, name in product(sites, names):
        if text.find(name) < node.span[0] != text.find(text[slice(*node.span)]) or isinstance(
            node, Call
        ):
            yield replaced(text, [(node.span, name)])


def borrowings(suspect: Suspect) -> Iterator[str]:
    """The further arguments, such as criteria, that a neighbour gives to the same function."""
    cells, text = suspect.trace.cells, suspect.text
    calls = [
        node for node, _ in _nodes(suspect) if isinstance(node, Call) and node.name.endswith("IFS")
    ]
    for way in product((0, *_NEAR), repeat=2) if calls else ():
        place = cells.moved(suspect.corner, Move(0, *way))
        other = place and cells.formula(place, suspect.corner)
        for node in (
            walk(parse(other)) if other and "IFS(" in other and "#REF!" not in other else ()
        ):
            if other and isinstance(node, Call) and len(node.arguments) > 1:
                rest = other[node.arguments[0].span[1] : node.span[1]]
                yield replaced(
                    text,
                    [
                        ((own.arguments[0].span[1], own.span[1]), rest)
                        for own in calls
                        if own.name == node.name
                    ],
                )


def anchors(text: str, suspect: Suspect) -> Iterator[str]:
    """Other dollar signs, for the formula of a filled block's first cell."""
    edits: list[_Edit] = [
        (
            key,
            token.span,
            str(
                own._replace(sheet=None if own.sheet == suspect.home else own.sheet).anchored(
                    *signs
                )
            ),
        )
        for token in slots(text)
        if (own := suspect.read(token))
        for signs in product((True, False), repeat=2)
        for key in (
            (token.text, signs),
            (own.area.top, own.anchors, signs),
            (own.anchors, own.area.left, signs),
        )
    ]
    return _results(text, edits)


def replacements(suspect: Suspect, pool: Pool) -> Iterator[str]:
    """Another cell altogether, in place of a reference or of a typed number."""
    typed = [
        n
        for n, _ in _nodes(suspect)
        if isinstance(n, Literal) and type(n.value) is float and n.value not in (0, 1, 2)
    ]
    sites = [
        (t.text, t.span, own.area.size > 1 if (own := suspect.read(t)) else None)
        for t in slots(suspect.text)
    ]
    sites += [(suspect.text[slice(*node.span)], node.span, False) for node in typed]
    edits = (
        ((source, new), span, new)
        for sheet, area in pool
        for new in suspect.spellings(sheet, area)
        for source, span, is_range in sites
        if is_range in (None, area.size > 1)
    )
    return _results(suspect.text, edits)


def insertions(suspect: Suspect, pool: Pool) -> Iterator[str]:
    """A factor, a term or an argument that was left out."""
    text = suspect.text
    for (sheet, area), (node, parent) in product(pool, _nodes(suspect)):
        source, inner = text[slice(*node.span)], enclosed(text, node)
        is_sum = isinstance(node, Call) and node.name in ("SUM", "SUMPRODUCT", "SUMSQ")
        is_term = parent is None or (
            isinstance(node, Call | Operation) and not isinstance(parent, Operation)
        )
        is_term |= (
            isinstance(parent, Operation)
            and parent.operators[0] in "+-"
            and not isinstance(node, Literal)
        )
        for new in suspect.spellings(sheet, area):
            forms = []
            if area.size > 1 and is_sum:
                forms = [f"SUMPRODUCT({new},{source[source.index('(') + 1 :]}"]
            elif area.size == 1 and (is_term or is_sum or isinstance(node, Call)):
                forms = [f"{new}*{inner}", f"{inner}/{new}"]
                if isinstance(node, Operation) and node.operators[0] in "+-":
                    forms += [
                        f"{source}+{new}",
                        f"{source}-{new}",
                        f"{source}+LN({new})",
                        f"{source}-LN({new})",
                    ]
                elif is_term:
                    forms += [f"{source}+{new}"]
            yield from (
                replaced(text, [(node.span, fitted(form, text, node, parent))]) for form in forms
            )
