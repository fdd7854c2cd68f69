"""Replies to Excel's threaded comments.

A cell with a thread also has an old-style comment, but Excel shows only the thread.
"""

import uuid

from xlgmm.sheet.address import Area
from xlgmm.sheet.editing import Editor, add, children, xml_text

_PERSON = uuid.uuid5(uuid.NAMESPACE_OID, "xlgmm")


def reply(editor: Editor, part: str, author: str, texts: dict[Area, str]) -> None:
    """Add each text to the thread on its cell of the sheet, if the cell has one."""
    package = editor.package
    people = package.linked(package.workbook_part, "person")
    for threads in map(editor.root, package.linked(part, "threadedComment") if people else ()):
        by_cell = {cell.a1(): text for cell, text in texts.items()}
        comments = children(threads, "threadedComment")
        for first in (one for one in comments if not one.hasAttribute("parentId")):
            cell, parent = first.getAttribute("ref"), first.getAttribute("id")
            if cell not in by_cell:
                continue
            _introduce(editor, people[0], author)
            last = [one for one in comments if one.getAttribute("ref") == cell][-1]
            own = uuid.uuid5(_PERSON, last.getAttribute("id"))
            # Dated as the comment before it, so that the same input gives the same file.
            when = f' dT="{xml_text(last.getAttribute("dT"))}"' * last.hasAttribute("dT")
            ids = f'personId="{_braced(_PERSON)}" id="{_braced(own)}" parentId="{xml_text(parent)}"'
            text = f"<text>{xml_text(by_cell[cell])}</text>"
            added = add(
                threads, f'<threadedComment ref="{cell}"{when} {ids}>{text}</threadedComment>'
            )
            if later := comments[comments.index(last) + 1 :]:
                threads.insertBefore(added, later[0])
            if first.hasAttribute("done"):
                first.removeAttribute("done")  # Excel greys out a thread that was resolved


def _introduce(editor: Editor, part: str, author: str) -> None:
    people, own = editor.root(part), _braced(_PERSON)
    if all(person.getAttribute("id") != own for person in children(people)):
        person = f'<person displayName="{author}" id="{own}" userId="{author}" providerId="None"/>'
        add(people, person, before=("extLst",))


def _braced(identifier: uuid.UUID) -> str:
    return f"{{{str(identifier).upper()}}}"
