"""Changing some parts of a workbook file, and copying all the others as they are."""

import io
import posixpath
import re
import shutil
import zipfile
from html import escape
from itertools import count
from typing import cast
from xml.dom.minidom import Document, Element, parseString

from xlgmm.package import Package, links_part

WORKBOOK_TYPES = {
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
}
_TYPES = "[Content_Types].xml"
_NO_LINKS = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_STRICT_LINKS = "http://purl.oclc.org/ooxml/officeDocument/relationships"
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument."
_ROWS_START = re.compile(rb"<((?:\w+:)?sheetData)\s*>")
_WORTH_SQUEEZING = 8_000_000  # bytes; packing harder saves 5% and takes twice as long
_ROWS_MARK = b"<!--rows-->"
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff\ud800-\udfff]|_(?=x[0-9A-Fa-f]{4}_)")


class Editor:
    """Uses a DOM, which keeps the namespace prefixes that Excel's extensions refer to by name."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.rows: dict[str, bytes] = {}
        """The cells of each opened worksheet, which are too many to go into its DOM."""
        self._changed: dict[str, Document | bytes | None] = {}
        self.namespace = package.tree(package.workbook_part).tag.partition("}")[0].lstrip("{")
        self.link_namespace = _STRICT_LINKS if "purl.oclc.org" in self.namespace else _LINKS

    @property
    def workbook(self) -> Element:
        return self.root(self.package.workbook_part)

    def read(self, part: str) -> bytes:
        with self.package.open(part) as stream:
            return stream.read()

    def write(self, part: str, content: bytes) -> None:
        self._changed[part] = content

    def root(self, part: str) -> Element:
        """The part's root element. Changes to it are saved."""
        if part not in self._changed:
            content = self.read(part)
            if start := _ROWS_START.search(content):
                end = content.rindex(b"</" + start[1])
                self.rows[part] = content[start.end() : end]
                content = content[: start.end()] + _ROWS_MARK + content[end:]
            self._changed[part] = parseString(content)
        return cast(Element, cast(Document, self._changed[part]).documentElement)

    def add_part(self, pattern: str, content_type: str, xml: str) -> str:
        """A new part, named by the first number that makes `pattern` unused."""
        names = (pattern.format(number) for number in count(1))
        part = next(n for n in names if n not in self.package and n not in self._changed)
        self._changed[part] = parseString(xml)
        self.set_content_type(part, _CONTENT_TYPE + content_type)
        return part

    def remove_part(self, part: str) -> None:
        self._changed[part] = self._changed[links_part(part)] = None
        self.set_content_type(part, None)

    def set_content_type(self, part: str, content_type: str | None) -> None:
        types = self.root(_TYPES)
        for override in children(types, "Override"):
            if override.getAttribute("PartName").lower() == f"/{part.lower()}":
                types.removeChild(override)
        if content_type:
            add(types, f'<Override PartName="/{part}" ContentType="{content_type}"/>')

    def set_format(self, suffix: str) -> None:
        """Excel refuses a file whose name and content type disagree."""
        if WORKBOOK_TYPES[suffix].encode() not in self.read(_TYPES):
            self.set_content_type(self.package.workbook_part, WORKBOOK_TYPES[suffix])

    def remove_linked(self, source: str, kind: str) -> None:
        """Remove the parts of one kind, and the links to them."""
        for name, link in self.package.links(source).items():
            if link.kind == kind:
                links = self.root(links_part(source))
                links.removeChild(next(e for e in children(links) if e.getAttribute("Id") == name))
                self.remove_part(link.part)

    def link(self, source: str, kind: str, target: str) -> str:
        """Relate two parts, and return the attributes by which an element refers to the link."""
        part = links_part(source)
        if part not in self.package and part not in self._changed:
            self._changed[part] = parseString(_NO_LINKS)
        taken = {link.getAttribute("Id") for link in children(self.root(part))}
        name = next(name for number in count(1) if (name := f"rId{number}") not in taken)
        path = posixpath.relpath(f"/{target}", f"/{posixpath.dirname(source)}")
        kind = f"{self.link_namespace}/{kind}"
        add(self.root(part), f'<Relationship Id="{name}" Type="{kind}" Target="{path}"/>')
        return f'xmlns:r="{self.link_namespace}" r:id="{name}"'

    def content(self) -> bytes:
        result = io.BytesIO()
        changed = {part.lower(): part for part in self._changed}
        new_parts = [part for part in self._changed if part not in self.package]
        with zipfile.ZipFile(result, "w") as archive:
            for part in [*self.package.parts, *new_parts]:
                if part.lower() not in changed:
                    self._copy(part, archive)
                    continue
                part = changed[part.lower()]
                content = self._changed[part]
                if isinstance(content, Document):
                    content = content.toxml("UTF-8", standalone=True)
                    content = content.replace(_ROWS_MARK, self.rows.get(part, b""), 1)
                if content is not None:
                    archive.writestr(_entry(part), content)
        return result.getvalue()

    def _copy(self, part: str, archive: zipfile.ZipFile) -> None:
        with self.package.open(part) as old:
            if self.package.entry(part).file_size <= _WORTH_SQUEEZING:
                archive.writestr(_entry(part), old.read(_WORTH_SQUEEZING), compresslevel=9)
                return
            with archive.open(_entry(part), "w") as new:
                shutil.copyfileobj(old, new)


def _entry(part: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(part)
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry


def children(parent: Element, name: str = "") -> list[Element]:
    elements = (child for child in parent.childNodes if isinstance(child, Element))
    return [element for element in elements if name in ("", element.localName)]


def add(parent: Element, xml: str, before: tuple[str, ...] = ()) -> Element:
    """Insert XML, in the parent's namespace, ahead of the first child named in `before`."""
    holder = parseString(f'<holder xmlns="{parent.namespaceURI}">{xml}</holder>')
    element = children(cast(Element, holder.documentElement))[0]
    if parent.prefix:
        element.setAttribute("xmlns", parent.namespaceURI or "")
    following = (child for child in children(parent) if child.localName in before)
    parent.insertBefore(element, next(following, None))
    return element


def child(parent: Element, name: str, before: tuple[str, ...] = ()) -> Element:
    """The first child of that name, which is added if there is none."""
    return next(iter(children(parent, name)), None) or add(parent, f"<{name}/>", before)


def xml_text(text: str) -> str:
    """Text as a workbook spells it, for an element or a quoted attribute."""
    return escape(_UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text))
