"""The zip of XML parts that a workbook file is, opened within limits."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser, fromstring
from xml.parsers.expat import ExpatError

from xlgmm import progress
from xlgmm.errors import XlgmmError

MAX_UNPACKED_BYTES = 2_000_000_000
MAX_PART_BYTES = 200_000_000  # of XML that must be held at once: a small part, or one row
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # how .xls files and encrypted workbooks begin
ZIP_FILE = b"PK\x03\x04"

_CHUNK_BYTES = 1 << 15
_ESCAPED_CHARACTER = re.compile(r"_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ParseError,
    ExpatError,
    EOFError,
    LookupError,
    ValueError,
    OverflowError,
    NotImplementedError,
)


class Link(NamedTuple):
    """A relationship to another part. `kind` is the last word of its type, such as "table"."""

    kind: str
    part: str


class Package:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self.archive = archive
        self.name = name
        self._entries = {
            entry.filename.replace("\\", "/").lower(): entry for entry in archive.infolist()
        }

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._entries

    @property
    def parts(self) -> list[str]:
        names = (entry.filename.replace("\\", "/") for entry in self._entries.values())
        return [name for name in names if not name.endswith("/")]

    def entry(self, part: str) -> zipfile.ZipInfo:
        return self._entries[part.lower()]

    def open(self, part: str) -> IO[bytes]:
        return self.archive.open(self.entry(part))

    def holds(self, part: str, signs: list[bytes]) -> bool:
        """Whether any of the signs is among a part's bytes, which is far quicker than parsing."""
        chunk = b""
        with self.open(part) as stream:
            while more := stream.read(1 << 20):
                chunk = chunk[-max(map(len, signs)) :] + more
                if any(sign in chunk for sign in signs):
                    return True
        return False

    def tree(self, part: str) -> Element:
        self._check_held(self.entry(part).file_size)
        with self.open(part) as stream:
            return fromstring(stream.read())

    def links(self, part: str = "") -> dict[str, Link]:
        """The relationships of a part, or of the package itself, by their ids."""
        if links_part(part) not in self:
            return {}
        links = {}
        for link in self.tree(links_part(part)):
            target = posixpath.join("/", posixpath.dirname(part), unquote(link.attrib["Target"]))
            kind = link.attrib["Type"].rpartition("/")[2]
            links[link.attrib["Id"]] = Link(kind, posixpath.normpath(target).lstrip("/"))
        return links

    def linked(self, part: str, kind: str) -> list[str]:
        return [link.part for link in self.links(part).values() if link.kind == kind]

    @property
    def workbook_part(self) -> str:
        return self.linked("", "officeDocument")[0]

    def sheet_links(self) -> dict[str, Link]:
        """Every tab by its name, in order, chart sheets included."""
        links = self.links(self.workbook_part)
        return {
            unescape(tab.attrib["name"]): links[link_id(tab)]
            for tab in self.tree(self.workbook_part).iterfind("{*}sheets/{*}sheet")
        }

    def stream(self, part: str, parent: str) -> Iterator[Element]:
        """The children of the element at the path `parent`, without holding the whole part."""
        builder = TreeBuilder()
        document = builder.start("document", {})  # gives a view of the tree while it grows
        parser = XMLParser(target=builder)
        held = 0
        with self.open(part) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                parser.feed(chunk)
                held += len(chunk)
                self._check_held(held)
                container = document.find(parent)
                if container is not None and len(container) > 1:
                    yield from container[:-1]  # the last may be unfinished
                    del container[:-1]
                    held = 0
                progress.report(f"Reading {self.name}", stream.tell(), self.entry(part).file_size)
        parser.close()
        yield from document.iterfind(f"{parent}/*")

    def _check_held(self, size: int) -> None:
        if size > MAX_PART_BYTES:
            raise XlgmmError(
                f"{self.name} has a single item of over {MAX_PART_BYTES // 10**6} MB, which is "
                "past the limit; copy the sheets that matter into a new workbook."
            )


@contextmanager
def open_package(source: Path | IO[bytes], name: str) -> Iterator[Package]:
    """Open a zipped workbook. Damage met while it is open becomes an XlgmmError."""
    try:
        with zipfile.ZipFile(source) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
            if size > MAX_UNPACKED_BYTES:
                raise XlgmmError(
                    f"{name} unpacks to {size / 1e9:.1f} GB, past the limit of "
                    f"{MAX_UNPACKED_BYTES / 1e9:g} GB; copy the sheets that matter into a new "
                    "workbook."
                )
            package = Package(archive, name)
            if any(entry.flag_bits & 1 for entry in archive.infolist()) or _is_locked(package):
                raise encrypted(name)
            yield package
    except XlgmmError:
        raise
    except (*_DAMAGE, OSError) as error:
        raise damaged(name) from error


def _is_locked(package: Package) -> bool:
    manifest = "META-INF/manifest.xml"  # OpenDocument encrypts inside the zip
    return manifest in package and package.tree(manifest).find(".//{*}encryption-data") is not None


def first_bytes(path: Path, count: int) -> bytes:
    try:
        with path.open("rb") as file:
            return read_up_to(file, count)
    except FileNotFoundError:
        raise XlgmmError(f"There is no file {path}; check its name and folder.") from None
    except (OSError, ValueError) as error:
        if isinstance(error, OSError) and path.is_dir():
            raise XlgmmError(f"{path} is a folder; name a file in it.") from None
        raise XlgmmError(
            f"{path} cannot be opened; close it in other programs, and check that you may read it."
        ) from error


def read_up_to(stream: IO[bytes], count: int) -> bytes:
    """Read in pieces, since read(count) sets aside the memory for all of `count`."""
    pieces = []
    while count and (piece := stream.read(min(count, 1 << 20))):
        pieces.append(piece)
        count -= len(piece)
    return b"".join(pieces)


def has_password(content: bytes) -> bool:
    """Whether a compound file is the wrapper in which Excel keeps an encrypted workbook."""
    return "EncryptedPackage".encode("utf-16-le") in content


def damaged(name: str) -> XlgmmError:
    return XlgmmError(
        f"{name} is damaged or is not a workbook as Excel writes them; open it in Excel and save "
        "it again as .xlsx."
    )


def encrypted(name: str) -> XlgmmError:
    return XlgmmError(f"{name} is encrypted; save a copy without the password and use that.")


def links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def link_id(element: Element) -> str:
    return next((value for key, value in element.items() if key.endswith("}id")), "")


def unescape(text: str) -> str:
    """Undo the _x000D_ spelling of characters that XML cannot hold."""
    if "_x" not in text:
        return text
    return _ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), text)
