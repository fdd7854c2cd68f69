"""References in one workbook's formulas, whether they are spelled out or named."""

import re
from collections.abc import Container, Iterator, Sequence

from xlgmm.audit.formulas import Range, as_range, replaced, skeleton, slots, tokens
from xlgmm.audit.places import Place
from xlgmm.sheet.address import Area
from xlgmm.sheet.model import Workbook

_WHOLE_NUMBER = re.compile(r"(?<![\d.])(\d+)(?![\d.])")


class References:
    def __init__(self, book: Workbook, data: Container[Place] = ()) -> None:
        self._data = data
        self._sheets = [sheet.name for sheet in book.sheets]
        named = {name: as_range(text) for name, text in book.names.items()}
        self._ranges = {
            name.lower(): one for name, one in named.items() if one and all(one.anchors)
        }
        self._names = {one[:2]: name for name, one in named.items() if one and all(one.anchors)}

    def read(self, text: str, home: str) -> Range | None:
        found = as_range(text) or self._ranges.get(text.lower())
        return (
            found._replace(sheet=found.sheet or home)
            if found and (found.sheet or home) in self._sheets
            else None
        )

    def spell(self, found: Range, home: str) -> str:
        if all(found.anchors) and found[:2] in self._names:
            return self._names[found[:2]]
        return str(found._replace(sheet=None) if found.sheet == home else found)

    def _coordinates(self, found: Range) -> list[int]:
        return [self._sheets.index(str(found.sheet)), *found.area]

    def _made(self, like: Range, coordinates: Sequence[int], home: str) -> str:
        if not 0 <= coordinates[0] < len(self._sheets):
            return "#REF!"
        return self.spell(
            Range(self._sheets[coordinates[0]], Area(*coordinates[1:]), like.anchors), home
        )

    def extrapolated(
        self, near: tuple[str, str], far: tuple[str, str], steps: float, home: str
    ) -> str | None:
        """From two formulas of one shape, each with its sheet: the one so many times their
        difference beyond the first. Numbers within names and texts go on in the same way."""
        ours, theirs, edits = tokens(near[0]), tokens(far[0]), []
        if len(ours) != len(theirs):
            return None
        for one, other in zip(ours, theirs, strict=True):
            first, second = self.read(one.text, near[1]), self.read(other.text, far[1])
            if one.is_slot and first and second:
                pairs = zip(self._coordinates(first), self._coordinates(second), strict=True)
                edits.append(
                    (
                        one.span,
                        self._made(first, [round(a + (a - b) * steps) for a, b in pairs], home),
                    )
                )
            elif one.text != other.text:
                parts, others = _WHOLE_NUMBER.split(one.text), _WHOLE_NUMBER.split(other.text)
                if parts[::2] != others[::2]:
                    return None
                pairs = zip(map(int, parts[1::2]), map(int, others[1::2]), strict=True)
                parts[1::2] = [str(round(a + (a - b) * steps)) for a, b in pairs]
                edits.append((one.span, "".join(parts)))
        return replaced(near[0], edits)

    def transplants(self, old: str, new: str, at: Place, copy: str, to: Place) -> Iterator[str]:
        """The change from `old` to `new`, made to a formula of the same skeleton elsewhere. A new
        reference keeps its distance from an old one, and each result takes another for that."""
        if skeleton(old) != skeleton(copy):
            return
        pairs = [(a.text, b.text) for a, b in zip(slots(old), slots(copy), strict=True)]
        is_in_place = skeleton(old) == skeleton(new)
        read = [(self.read(a, at.sheet), self.read(b, to.sheet)) for a, b in pairs]
        bases = [(a, b) for a, b in dict.fromkeys(read) if a and b]
        loose = (False,) * 4
        bases.append((Range(at.sheet, at.area, loose), Range(to.sheet, to.area, loose)))
        for choice in range(min(len(bases), 4) + 1):
            edits = []
            for index, token in enumerate(slots(new)):
                own, same = self.read(token.text, at.sheet), dict(pairs).get(token.text)
                if is_in_place and token.text == pairs[index][0]:
                    same = pairs[index][1]
                elif own and same is None and not self._is_the_data(own):
                    ranked = sorted(bases, key=lambda pair: self._remoteness(own, pair[0]))
                    if is_in_place and (first := read[index][0]) and (second := read[index][1]):
                        ranked.insert(0, (first, second))
                    base, other = ranked[choice] if choice < min(len(bases), 4) else (own, own)
                    shifts = [
                        b - a
                        for a, b in zip(
                            self._coordinates(base), self._coordinates(other), strict=True
                        )
                    ]
                    if own.area.shape != base.area.shape:  # only its like grows as it does
                        shifts[3:] = shifts[1:3]
                    moved = [a + b for a, b in zip(self._coordinates(own), shifts, strict=True)]
                    same = self._made(own, moved, to.sheet)
                edits.append((token.span, same or token.text))
            yield replaced(new, edits)

    def _is_the_data(self, one: Range) -> bool:
        return all(one.anchors) and one.corner in self._data

    def _remoteness(self, one: Range, other: Range) -> tuple[bool, bool, int]:
        gap = abs(one.area.top - other.area.top) + abs(one.area.left - other.area.left)
        return one.sheet != other.sheet, one.area.shape != other.area.shape, gap
