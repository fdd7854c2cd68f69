"""Compile all the Python that the page runs. Only the page's own Python can make its bytecode.

Compiling at each start would take most of the time that the page needs to get ready.
"""

import importlib.util
import marshal
import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

Files = Iterator[tuple[str, bytes]]

_UNUSED_IN_PYTHON = re.compile(
    r"(_pyrepl|dbm|email|http|multiprocessing|unittest|wsgiref|xmlrpc|sqlite3|tomllib"
    r"|_pydatetime|_pyio|doctest|ftplib|imaplib|mailbox|optparse|pdb|pickletools|pydoc|smtplib)[/.]"
)
_UNUSED_IN_WHEELS = re.compile(
    r".*(\.dist-info|/tests|/_examples|/include|/__pycache__)/"
    r"|bin/|installed$|numpy/(f2py|testing|fft|_pyinstaller)/"
    r"|.*\.(pyi|pxd|a|md|yaml)$"
)


def compiled(files: Files) -> Files:
    for name, content in files:
        if name.endswith(".py"):
            code = compile(content, name, "exec", dont_inherit=True)
            yield f"{name}c", importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
        else:
            yield name, content


def standard_library() -> Files:
    with zipfile.ZipFile(next(path for path in sys.path if path.endswith(".zip"))) as library:
        for name in library.namelist():
            if not _UNUSED_IN_PYTHON.match(name):
                yield name, library.read(name)


def packages(project: Path) -> Files:
    wheels = project / "web" / ".wheels"
    for path in sorted(wheels.rglob("*")):
        name = path.relative_to(wheels).as_posix()
        if not _UNUSED_IN_WHEELS.match(name) and path.is_file():
            yield name, path.read_bytes()
    for path in sorted((project / "xlgmm").rglob("*.py")):
        yield path.relative_to(project).as_posix(), path.read_bytes()
    yield "bridge.py", (project / "web" / "src" / "python" / "bridge.py").read_bytes()


def write_zip(path: str, files: Files) -> None:
    """Not compressed, as the browser unpacks the whole far faster than Python would each file."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in compiled(files):
            archive.writestr(zipfile.ZipInfo(name), content)


def pack(project: str) -> dict[str, object]:
    """Writes /python.zip and /packages.zip, and returns what the page must know from the start."""
    write_zip("/python.zip", standard_library())
    write_zip("/packages.zip", packages(Path(project)))
    sys.dont_write_bytecode = True
    sys.path.append(project)
    from xlgmm import __version__
    from xlgmm.browser import limits

    return {
        "version": __version__,
        "maxMegabytes": limits.FILE_MEGABYTES,
        "largestTable": str(limits.TABLE),
        "largestWorkbook": str(limits.WORKBOOK),
    }
