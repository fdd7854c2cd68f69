"""Small changes to a formula, among which its correction is likely to be."""

import re
from collections import defaultdict
from collections.abc import Iterator

from xlgmm.audit.cells import Place
from xlgmm.audit.data import KERNELS
from xlgmm.sheet.address import Area, quote_sheet
from xlgmm.sheet.formula import Call, Literal, Node, Operation, Reference, Span, parse, walk

_SIGNS = ("+", "-", "*", "/", "^")
_FUNCTIONS = ("SQRT", "EXP", "LN", "SUM", "COUNT", "AVERAGE", "SUMPRODUCT", "MAX")
_MOST_NODES = 120


def spelling(sheet: str, area: Area, home: Place, like: Reference | None = None) -> str:
    """A reference as it would be typed in `home`, anchored like another or else fully."""
    fix_row, fix_column = like.fixed[:2] if like else (True, True)
    return ("" if sheet == home.sheet else quote_sheet(sheet) + "!") + area.a1(fix_row, fix_column)


def replaced(text: str, changes: list[tuple[Span, str]]) -> str:
    for (start, end), new in sorted(changes, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def edits(formula: str, home: Place, targets: list[tuple[str, Area]], n: float) -> Iterator[str]:
    """`targets` are the cells and ranges that the formula might have been meant to read."""
    text = formula[1:]
    nodes = list(walk(parse(text)))
    references: dict[object, list[Reference]] = {}
    for node in nodes:
        if isinstance(node, Reference):
            references.setdefault((node.sheet, node.area), []).append(node)
    few = nodes[:_MOST_NODES]
    changes = [change for node in few for change in _rewritten(text, node, n)]
    alike = defaultdict(list)
    for span, new in changes:
        alike[text[slice(*span)], new].append((span, new))
    yield from ("=" + replaced(text, [change]) for change in changes)
    yield from (
        "=" + replaced(text, same) for (old, _), same in alike.items() if len(same) > 1 < len(old)
    )
    ranges = [
        f"SUM({text[slice(*same[0].span)]})"
        for same in references.values()
        if same[0].area.size > 1
    ]
    cells = [spelling(sheet, area, home) for sheet, area in targets if area.size == 1]
    for node in few:
        if (
            isinstance(node, Operation)
            and node.operators[-1] == "/"
            and not isinstance(node.arguments[-1], Reference)
        ):
            span = node.arguments[-1].span
            yield from ("=" + replaced(text, [(span, divisor)]) for divisor in cells[:40] + ranges)
    repeated = sorted(references.values(), key=len, reverse=True)[:12]
    for same in repeated:
        written = text[slice(*same[0].span)]
        options = [f"SQRT({written})", f"{written}^2"] + [
            spelling(sheet, area, home, same[0])
            for sheet, area in targets
            if (area.size == 1) == (same[0].area.size == 1)
        ]
        for group in [same] + [[node] for node in same[:6] if len(same) > 1]:
            for option in options:
                yield "=" + replaced(text, [(node.span, option) for node in group])
    kernels = [node for node in few if isinstance(node, Call) and node.name in KERNELS]
    for sheet, area in targets:
        for node in [nodes[0], *kernels[:2]] if area.size == 1 else ():
            body, name = text[slice(*node.span)], spelling(sheet, area, home)
            body = (
                f"({body})" if isinstance(node, Operation) and node.operators[0] in "+-" else body
            )
            for sign in "*/":
                yield "=" + replaced(text, [(node.span, f"{body}{sign}{name}")])


def _rewritten(text: str, node: Node, n: float) -> Iterator[tuple[Span, str]]:
    start, end = node.span
    body = text[start:end]
    if start == 0 and end == len(text):
        yield node.span, f"SQRT({body})"
    if isinstance(node, Literal) and isinstance(node.value, bool | float):
        options = ["FALSE"] if node.value is True else ["2", "1", "0.5", "0", f"{n:.15g}"]
        yield from ((node.span, option) for option in options if option != body)
    elif isinstance(node, Call) and node.name == "NEG":
        yield node.span, body[1:]
    elif isinstance(node, Call) and node.name != "%":
        name = start, start + len(node.prefix + node.name)
        options = ["FALSE"] if node.name == "TRUE" else list(_FUNCTIONS)
        yield from ((name, option) for option in options if option != node.name)
        if node.name == "ABS":
            yield node.span, text[name[1] : end] + "^2"
    elif isinstance(node, Operation):
        first, last = node.arguments[0], node.arguments[-1]
        if node.operators == ["^"] and isinstance(first, Call) and first.name == "NEG":
            yield node.span, f"-({body[1:]})"
        if node.operators == ["-"]:
            yield node.span, f"({body})^2"
        for sign, left, right in zip(
            node.operators, node.arguments, node.arguments[1:][:20], strict=False
        ):
            gap = re.search(re.escape(sign), text[left.span[1] : right.span[0]])
            if gap and sign in _SIGNS:
                at = left.span[1] + gap.start()
                if right is last:
                    yield (at, end), ""
                yield from (((at, at + 1), other) for other in _SIGNS if other != sign)
