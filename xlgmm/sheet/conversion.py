"""Any workbook as .xlsx: older and other formats go through LibreOffice."""

import io
import os
import shutil
import sys
from functools import lru_cache
from pathlib import Path

from xlgmm import progress
from xlgmm.errors import XlgmmError
from xlgmm.package import (
    COMPOUND_FILE,
    MAX_PART_BYTES,
    ZIP_FILE,
    damaged,
    encrypted,
    first_bytes,
    has_password,
    open_package,
)

TIME_LIMIT_SECONDS = 120

_SETTINGS = [
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "MacroSecurityLevel", "3"),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    ("Calc/Content/Update", "Link", "1"),  # never
    ("Calc/Formula/Load", "ODFRecalcMode", "1"),  # only where it must
    ("Calc/Formula/Load", "OOXMLRecalcMode", "1"),
]


def as_xlsx(path: Path) -> Path | io.BytesIO:
    """The file itself if it is .xlsx or .xlsm inside, whatever its name, or a converted copy."""
    start = first_bytes(path, len(ZIP_FILE))
    if start == ZIP_FILE:
        with open_package(path, path.name) as package:
            if "content.xml" in package:
                kind = "ods"
            elif package.workbook_part.endswith(".bin"):
                kind = "xlsb"
            else:
                return path
    elif start == COMPOUND_FILE:
        if has_password(first_bytes(path, MAX_PART_BYTES)):
            raise encrypted(path.name)
        kind = "xls"
    elif path.suffix.lower() in (".csv", ".tsv", ".txt"):
        raise XlgmmError(f"{path.name} is text and holds no formulas; use the .xlsx workbook.")
    else:
        raise damaged(path.name)
    status = path.stat()
    return io.BytesIO(_convert(path.resolve(), kind, (status.st_mtime_ns, status.st_size)))


def find_libreoffice() -> str | None:
    windows = [os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)")]
    candidates = [
        "soffice",
        "libreoffice",
        *(Path(folder, "LibreOffice", "program", "soffice.exe") for folder in windows if folder),
        *(
            Path(folder, "Applications/LibreOffice.app/Contents/MacOS/soffice")
            for folder in ("/", os.environ.get("HOME", "/"))
        ),
    ]
    return next(filter(None, (shutil.which(str(candidate)) for candidate in candidates)), None)


@lru_cache(maxsize=1)  # a file is read to check it, and again to annotate it
def _convert(path: Path, kind: str, version: tuple[int, int]) -> bytes:
    import tempfile

    program = find_libreoffice()
    if not program:
        raise XlgmmError(
            f"{path.name} is an .{kind} file, whose formulas need LibreOffice to be read; "
            "open it in Excel and save it as .xlsx."
        )
    progress.report(f"Converting {path.name} with LibreOffice")
    with tempfile.TemporaryDirectory(prefix="xlgmm-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        copy = str(folder / f"book.{kind}")
        shutil.copyfile(path, copy)  # so that no lock file appears beside the original
        profile = f"-env:UserInstallation={_private_profile(folder).as_uri()}"
        command = [program, profile, "--headless", "--convert-to", "xlsx", "--outdir", name, copy]
        try:
            _run(command)
            return (folder / "book.xlsx").read_bytes()
        except OSError as error:
            raise XlgmmError(
                f"LibreOffice could not convert {path.name}, which may be damaged, too large or "
                "locked with a password; open it in Excel and save it as .xlsx."
            ) from error


def _run(command: list[str]) -> None:
    """The command is only a launcher, so giving up must also end the processes under it."""
    import signal
    from subprocess import DEVNULL, Popen, TimeoutExpired, run

    process = Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
    try:
        process.wait(TIME_LIMIT_SECONDS)
    except TimeoutExpired as error:
        raise TimeoutError from error
    finally:
        if process.poll() is None:
            if sys.platform == "win32":
                run(["taskkill", "/f", "/t", "/pid", str(process.pid)], capture_output=True)
            else:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _private_profile(folder: Path) -> Path:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{group}"><prop oor:name="{name}" oor:op="fuse">'
        f"<value>{value}</value></prop></item>"
        for group, name, value in _SETTINGS
    )
    settings = folder / "profile" / "user" / "registrymodifications.xcu"
    settings.parent.mkdir(parents=True)
    settings.write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>', "utf-8"
    )
    return folder / "profile"
