"""A workbook's seal: a digest of its other parts, kept as a custom document property.

Excel keeps the property when it saves the file, but rewrites the parts, so the seal breaks.
"""

import hashlib
import io
import zipfile

from xlgmm.errors import XlgmmError
from xlgmm.package import Package, open_package
from xlgmm.sheet.editing import Editor, add, children

_NAME = "xlgmm seal"
_CUSTOM = "docProps/custom.xml"
_CHANGED_BY_SEALING = {_CUSTOM.lower(), "[content_types].xml", "_rels/.rels"}
_SCHEMAS = "http://schemas.openxmlformats.org/officeDocument/2006"
_USER_DEFINED = "{D5CDD505-2E9C-101B-9397-08002B2CF9AE}"


def sealed(content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        editor = Editor(package := Package(archive, "the workbook"))
        if _CUSTOM not in package:
            empty = f'<Properties xmlns="{_SCHEMAS}/custom-properties"/>'
            editor.add_part(_CUSTOM, "custom-properties+xml", empty)
            editor.link("", "custom-properties", _CUSTOM)
        properties = editor.root(_CUSTOM)
        for old in children(properties):
            if old.getAttribute("name") == _NAME:
                properties.removeChild(old)
        number = max((int(one.getAttribute("pid")) for one in children(properties)), default=1) + 1
        text = f'<vt:lpwstr xmlns:vt="{_SCHEMAS}/docPropsVTypes">{_digest(package)}</vt:lpwstr>'
        head = f'<property fmtid="{_USER_DEFINED}" pid="{number}" name="{_NAME}">'
        add(properties, f"{head}{text}</property>")
        return editor.content()


def is_intact(content: bytes) -> bool:
    try:
        with open_package(io.BytesIO(content), "the workbook") as package:
            seal = package.tree(_CUSTOM).findtext(f"*[@name='{_NAME}']/*")
            return seal == _digest(package)
    except XlgmmError:
        return False


def _digest(package: Package) -> str:
    """From the checksums that the zip already has, so that nothing need be unpacked."""
    parts = sorted(part for part in package.parts if part.lower() not in _CHANGED_BY_SEALING)
    listing = [(part, package.entry(part).CRC, package.entry(part).file_size) for part in parts]
    return hashlib.sha256(repr(listing).encode()).hexdigest()
