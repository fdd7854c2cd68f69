"""Fills and comments added to the cells of an existing workbook."""

import re
from collections.abc import Sequence
from typing import cast
from xml.dom.minidom import Element

from xlgmm.sheet import comment_threads
from xlgmm.sheet.address import Area, column_number
from xlgmm.sheet.editing import Editor, add, child, children, xml_text
from xlgmm.sheet.look import Style

_AUTHOR = "xlgmm"
_CELL_TAG = re.compile(rb"""<(?:\w+:)?c(?=\s)[^>]*?\sr=["']([A-Z]+)(\d+)["'][^>]*>""")
_STYLE_NUMBER = re.compile(rb"""\ss=["'](\d+)["']""")
_AFTER_DRAWING = (
    *("legacyDrawingHF", "drawingHF", "picture", "oleObjects", "controls"),
    *("webPublishItems", "tableParts", "extLst"),
)
_PLAIN_STYLES = (
    '<styleSheet xmlns="{}"><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills><borders><border/></borders>'
    "<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/></cellXfs></styleSheet>"
)
_VML = " ".join(
    f'xmlns:{prefix}="urn:schemas-microsoft-com:{name}"'
    for prefix, name in (("v", "vml"), ("o", "office:office"), ("x", "office:excel"))
)
_NOTE_TYPE = (
    '<v:shapetype {} id="_x0000_t202" coordsize="21600,21600" o:spt="202" '
    'path="m,l,21600r21600,l21600,xe"><v:stroke joinstyle="miter"/>'
    '<v:path gradientshapeok="t" o:connecttype="rect"/></v:shapetype>'
)


class Styles:
    """Adds cell formats to those that the workbook has, and gives their numbers."""

    def __init__(self, editor: Editor) -> None:
        book = editor.package.workbook_part
        part = next(iter(editor.package.linked(book, "styles")), None)
        if part is None:
            plain = _PLAIN_STYLES.format(editor.namespace)
            part = editor.add_part("xl/styles{}.xml", "spreadsheetml.styles+xml", plain)
            editor.link(book, "styles", part)
        self._root = editor.root(part)
        self._numbers: dict[object, int] = {}

    def new(self, style: Style) -> int:
        if style not in self._numbers:
            font = self._append(
                "fonts",
                f'<font>{"<b/>" * style.bold}<sz val="{style.size or 11}"/>'
                f'<color rgb="FF{style.colour[1:] or "000000"}"/><name val="Calibri"/></font>',
            )
            self._numbers[style] = self._append(
                "cellXfs",
                f'<xf numFmtId="49" fontId="{font}" fillId="{self._fill(style.fill)}" borderId="0" '
                'applyNumberFormat="1" applyFont="1" applyFill="1" applyAlignment="1">'
                f'<alignment horizontal="{style.align or "left"}" vertical="top" '
                f'wrapText="{style.wrap:d}"/></xf>',
            )
        return self._numbers[style]

    def filled(self, number: int, colour: str) -> int:
        """A format like an existing one, with another fill."""
        if (number, colour) not in self._numbers:
            formats = children(child(self._root, "cellXfs"))
            copy = cast(Element, formats[number if number < len(formats) else 0].cloneNode(True))
            copy.setAttribute("fillId", str(self._fill(colour)))
            copy.setAttribute("applyFill", "1")
            self._numbers[number, colour] = self._append("cellXfs", copy)
        return self._numbers[number, colour]

    def _fill(self, colour: str) -> int:
        if colour and colour not in self._numbers:
            pattern = f'<patternFill patternType="solid"><fgColor rgb="FF{colour[1:]}"/>'
            self._numbers[colour] = self._append("fills", f"<fill>{pattern}</patternFill></fill>")
        return self._numbers.get(colour, 0)

    def _append(self, group: str, item: str | Element) -> int:
        items = children(self._root, group)[0]
        if isinstance(item, str):
            add(items, item)
        else:
            items.appendChild(item)
        total = len(children(items))
        items.setAttribute("count", str(total))
        return total - 1


def fill_cells(
    editor: Editor, styles: Styles, part: str, fills: Sequence[tuple[Area, str]]
) -> None:
    """Colour the cells that the file has in each area. The first area to hold a cell wins."""
    by_column: dict[int, list[tuple[Area, str]]] = {}
    for area, colour in fills:
        for column in range(area.left, area.right + 1):
            by_column.setdefault(column, []).append((area, colour))

    def restyled(tag: re.Match[bytes]) -> bytes:
        for area, colour in by_column.get(column_number(tag[1].decode()), ()):
            if area.top < int(tag[2]) <= area.bottom + 1:
                old = _STYLE_NUMBER.search(tag[0])
                name, rest = _STYLE_NUMBER.sub(b"", tag[0]).split(maxsplit=1)
                return b'%s s="%d" %s' % (
                    name,
                    styles.filled(int(old[1]) if old else 0, colour),
                    rest,
                )
        return tag[0]

    editor.root(part)
    if part in editor.rows:
        editor.rows[part] = _CELL_TAG.sub(restyled, editor.rows[part])


def add_comments(editor: Editor, part: str, texts: dict[Area, str]) -> None:
    """Comment on single cells. A cell's own comment keeps its text, and ours follows it."""
    comments_part = next(iter(editor.package.linked(part, "comments")), None)
    if comments_part is None:
        empty = f'<comments xmlns="{editor.namespace}"/>'
        comments_part = editor.add_part("xl/comments{}.xml", "spreadsheetml.comments+xml", empty)
        editor.link(part, "comments", comments_part)
    authors = child(editor.root(comments_part), "authors")
    comments = child(editor.root(comments_part), "commentList")
    author = len(children(authors))
    add(authors, f"<author>{_AUTHOR}</author>")
    present = {comment.getAttribute("ref"): comment for comment in children(comments)}
    for cell, text in texts.items():
        if comment := present.get(cell.a1()):
            text = f"\n\n{_AUTHOR}: {text}"
        else:
            comment = add(comments, f'<comment ref="{cell.a1()}" authorId="{author}"/>')
        body = child(comment, "text")
        for plain in children(body, "t"):  # readers take either plain text or runs, not both
            add(body, "<r/>", before=("t",)).appendChild(plain)
        run = f'<r><t xml:space="preserve">{xml_text(text)}</t></r>'
        add(body, run, before=("rPh", "phoneticPr"))
    comment_threads.reply(editor, part, _AUTHOR, texts)
    _add_boxes(editor, part, {cell: t for cell, t in texts.items() if cell.a1() not in present})


def _add_boxes(editor: Editor, part: str, texts: dict[Area, str]) -> None:
    """Excel shows a comment only if the sheet's VML drawing has a box for it."""
    sheet = editor.root(part)
    if existing := children(sheet, "legacyDrawing"):
        link = existing[0].getAttributeNS(editor.link_namespace, "id")
        drawing_part = editor.package.links(part)[link].part
        drawing, namespaces = editor.read(drawing_part), _VML  # often not well-formed XML
    else:
        drawing_part = editor.add_part("xl/drawings/vmlDrawing{}.vml", "vmlDrawing", "<xml/>")
        link = editor.link(part, "vmlDrawing", drawing_part)
        add(sheet, f"<legacyDrawing {link}/>", before=_AFTER_DRAWING)
        drawing, namespaces = f"<xml {_VML}></xml>".encode(), ""
    last = max(map(int, re.findall(rb"_x0000_s(\d+)", drawing)), default=1024)
    shapes = [] if b'id="_x0000_t202"' in drawing else [_NOTE_TYPE.format(namespaces)]
    for number, ((row, column, _, _), text) in enumerate(texts.items(), last + 1):
        lines = 1 + sum(1 + len(line) // 55 for line in text.splitlines())
        shapes.append(
            f'<v:shape {namespaces} id="_x0000_s{number}" type="#_x0000_t202" fillcolor="#ffffe1" '
            f'style="position:absolute;width:300pt;height:{15 * lines}pt;visibility:hidden">'
            '<v:fill color2="#ffffe1"/><v:textbox/><x:ClientData ObjectType="Note">'
            "<x:MoveWithCells/><x:SizeWithCells/><x:AutoFill>False</x:AutoFill>"
            f"<x:Row>{row}</x:Row><x:Column>{column}</x:Column></x:ClientData></v:shape>"
        )
    end = drawing.rindex(b"</")
    editor.write(drawing_part, drawing[:end] + "".join(shapes).encode() + drawing[end:])
