"""Atomic saving that replaces only files which xlgmm wrote and nobody has changed since.

A saved file carries a seal: a digest of the rest, in a place that its format ignores. Any
program that saves the file again drops the seal or breaks the digest.
"""

import hashlib
import os
import secrets
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from xlgmm.errors import XlgmmError

_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"


def _png_text(mark: bytes) -> bytes:
    chunk = b"tEXtSeal\0" + mark
    return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + _PNG_END


_WORKBOOKS = (".xlsx", ".xlsm")
# For each other format: how an unsealed file ends, and the ending that takes its place.
_ENDINGS: dict[str, tuple[bytes, Callable[[bytes], bytes]]] = {
    ".json": (b"\n}\n", lambda mark: b',\n  "seal": "%s"\n}\n' % mark),
    ".png": (_PNG_END, _png_text),
    ".svg": (b"\n", lambda mark: b"\n<!-- %s -->\n" % mark),
    ".html": (b"\n", lambda mark: b"\n<!-- %s -->\n" % mark),
    ".pdf": (b"%%EOF\n", lambda mark: b"%" + mark + b"\n%%EOF\n"),
}


def can_seal(suffix: str) -> bool:
    return suffix in (*_WORKBOOKS, *_ENDINGS)


def _mark(content: bytes) -> bytes:
    return b"xlgmm " + hashlib.sha256(content).hexdigest().encode()


def _sealed(content: bytes, suffix: str) -> bytes:
    if suffix in _WORKBOOKS:
        from xlgmm.sheet import workbook_seal

        return workbook_seal.sealed(content)
    if suffix not in _ENDINGS or not content.endswith(_ENDINGS[suffix][0]):
        return content
    plain, sealed = _ENDINGS[suffix]
    return content.removesuffix(plain) + sealed(_mark(content))


def _has_intact_seal(content: bytes, suffix: str) -> bool:
    if suffix in _WORKBOOKS:
        from xlgmm.sheet import workbook_seal

        return workbook_seal.is_intact(content)
    if suffix not in _ENDINGS:
        return False
    plain, sealed = _ENDINGS[suffix]
    return _sealed(content[: -len(sealed(_mark(b"")))] + plain, suffix) == content


def check_folder(target: Path) -> None:
    """Refuse a place where no file can be written."""
    destination = Path(os.path.realpath(target))
    try:
        if any(path.is_symlink() for path in (destination, *destination.parents)):
            raise XlgmmError(f"{target} is a link that leads back to itself; choose another name.")
        folder = next((parent for parent in destination.parents if parent.exists()), destination)
    except OSError as error:
        raise _cannot_write(target, error) from error
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise XlgmmError(f"Cannot write {target}; choose a folder that you may write to.")


def check_target(
    target: Path, *, force: bool, inputs: Sequence[Path] = (), content: bytes | None = None
) -> None:
    """Refuse a target that must not be replaced. Call it early, before long work."""
    check_folder(target)
    try:
        if not target.exists():
            return
        if not target.is_file():
            raise XlgmmError(f"{target} is not an ordinary file; give the name of a file to write.")
        if any(source.exists() and target.samefile(source) for source in inputs):
            raise XlgmmError(f"{target} is the input file; choose another name for the output.")
        if target.with_name(f"~${target.name}").exists() and not force:
            raise XlgmmError(f"{target} is open in Excel; close it, or choose another name.")
        if force:
            return
        if not target.stat().st_mode & 0o200:
            raise XlgmmError(
                f"{target} is read-only; choose another name, or replace it with --force."
            )
        present = target.read_bytes()
    except OSError as error:
        raise _cannot_write(target, error) from error
    if present != content and not _has_intact_seal(present, target.suffix.lower()):
        raise XlgmmError(
            f"{target} already exists and may hold someone's work; "
            "choose another name, or replace it with --force."
        )


def save(content: bytes, target: Path, *, force: bool, inputs: Sequence[Path] = ()) -> None:
    """Write the whole file or nothing."""
    content = _sealed(content, target.suffix.lower())
    check_target(target, force=force, inputs=inputs, content=content)
    replace_file(content, target)


def replace_file(content: bytes, target: Path) -> None:
    destination = target.resolve()  # write through a link, not over it
    draft = destination.with_name(f".xlgmm-{secrets.token_hex(6)}.tmp")
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        # A file that its owner made private stays private.
        mode = destination.stat().st_mode & 0o777 if destination.exists() else 0o666
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(destination)
    except OSError as error:
        raise _cannot_write(target, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def save_beside(content: bytes, target: Path) -> Path:
    """Write under the first of NAME, NAME-2 and so on that is free or has these very bytes."""
    sealed = _sealed(content, target.suffix.lower())
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            path = target.with_stem(f"{target.stem}-{number}") if number > 1 else target
            try:
                path.touch(exist_ok=False)  # claims the name against a run at the same moment
                break
            except FileExistsError:
                with suppress(OSError):
                    if path.stat().st_size == len(sealed) and path.read_bytes() == sealed:
                        return path
    except OSError as error:
        raise _cannot_write(target, error) from error
    try:
        replace_file(sealed, path)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return path


def _cannot_write(target: Path, error: OSError) -> XlgmmError:
    advice = (
        "close it if it is open in Excel, or choose a folder that you may write to"
        if isinstance(error, PermissionError)
        else "free some space or choose another folder"
    )
    return XlgmmError(f"Cannot write {target} ({error.strerror}); {advice}.")
