"""The package's sentences as the page shows them: with buttons in place of options."""

import re
from typing import Any

from xlgmm import advice
from xlgmm.api.result_tables import TextTable
from xlgmm.errors import printable

Json = dict[str, Any]

_UPLOAD_FOLDER = re.compile(r"/uploads/\d+/")


def message(text: str, with_choices: bool = True) -> Json:
    found = {said: one for said, one in advice.heard_so_far().items() if said in text}
    in_order = [found[said] for said in sorted(found, key=text.index)]
    for said, one in found.items():
        text = text.replace(said, one.plain)
    choices = [choice._asdict() for one in in_order for choice in one.choices]
    return {
        "text": printable(_UPLOAD_FOLDER.sub("", text)),
        "choices": choices if with_choices else [],
        "rows": [row._asdict() for row in next((one.rows for one in in_order if one.rows), [])],
    }


def table(shown: TextTable, with_choices: bool = True) -> Json:
    """A cell that gives advice is a message."""
    heard = advice.heard_so_far()
    rows = [
        [message(cell, with_choices) if cell in heard else cell for cell in row]
        for row in shown.rows
    ]
    title, *remarks = shown.caption.split("\n")
    return {"title": title, "remarks": remarks, "headers": shown.headers, "rows": rows}
