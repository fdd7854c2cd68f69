"""Groups' labels as names for their sheets."""

import re
from collections.abc import Iterable, Iterator

from xlgmm.layouts.analyst.pages import DATA as DATA_ENDING
from xlgmm.layouts.analyst.pages import WORKINGS, Group
from xlgmm.sheet.lint import MAX_SHEET_NAME, utf16_length

_RESERVED = ("overview", "method", "not fitted", "history")
_SEPARATORS = re.compile(r"[:/\\]")
# Excel forbids the first four. The rest have a meaning in a reference, a footer or the XML.
_AWKWARD = re.compile(r"""[][*?'"!,&#]|_(?=x[0-9A-Fa-f]{4}_)""")


def groups_of(labels: Iterable[str]) -> Iterator[Group]:
    taken = set(_RESERVED)
    for number, label in enumerate(labels, 1):
        printable = "".join(c if c.isprintable() else " " for c in label)
        plain = " ".join(_AWKWARD.sub(" ", _SEPARATORS.sub("-", printable)).split())
        tab, tried = _shortened(plain or f"Group {number}", ""), number
        while not taken.isdisjoint(_sheet_names(tab)):
            tab, tried = _shortened(plain or "Group", f" ({tried})"), tried + 1
        taken.update(_sheet_names(tab))
        yield Group(label, tab, number)


def _sheet_names(tab: str) -> list[str]:
    return [(tab + ending).casefold() for ending in ("", DATA_ENDING, WORKINGS)]


def _shortened(name: str, ending: str) -> str:
    """Long labels often differ only at one end, so the middle is what goes."""
    room = MAX_SHEET_NAME - len(WORKINGS + ending)
    kept = MAX_SHEET_NAME
    short = name
    while utf16_length(short) > room:
        kept -= 1
        short = name[: kept - kept // 2] + "…" + name[-(kept // 2) :]
    return short + ending
